/* Every compiler extension that evq uses, each with a portable fallback. Not for engine code. */
#ifndef EVQ_COMPILER_H
#define EVQ_COMPILER_H

#include <stdint.h>

/* EVQ_SHARED is defined for the shared library and its users, EVQ_BUILDING for the library alone. */
#if defined(EVQ_SHARED) && defined(_WIN32) && defined(EVQ_BUILDING)
#define EVQ_API __declspec(dllexport)
#elif defined(EVQ_SHARED) && defined(_WIN32)
#define EVQ_API __declspec(dllimport)
#elif defined(EVQ_SHARED) && defined(__GNUC__)
#define EVQ_API __attribute__((visibility("default")))
#else
#define EVQ_API
#endif

/* Every public and generated header puts these around its declarations, after its includes. Between them,
 * structs are laid out as the library's were whatever `#pragma pack` the includer has left in force, and
 * warnings about C's own idioms in C++, or about hiding the includer's globals, are off. A macro expands
 * outside them, so it casts with EVQ_CAST. */
#if defined(_MSC_VER) && !defined(__clang__)
#define EVQ_BEGIN_HEADER __pragma(pack(push)) __pragma(pack())
#define EVQ_END_HEADER __pragma(pack(pop))
#elif defined(__GNUC__) || defined(__clang__)
#define EVQ_PRAGMA(text) _Pragma(#text)
#define EVQ_SILENCE(warning) EVQ_PRAGMA(GCC diagnostic ignored warning)
/* clang-format off */
#if defined(__cplusplus) && defined(__clang__)
#define EVQ_SILENCE_C_IDIOMS EVQ_SILENCE("-Wold-style-cast") EVQ_SILENCE("-Wzero-as-null-pointer-constant")
#elif defined(__cplusplus)
#define EVQ_SILENCE_C_IDIOMS                                                                                 \
    EVQ_SILENCE("-Wold-style-cast") EVQ_SILENCE("-Wzero-as-null-pointer-constant") EVQ_SILENCE("-Wuseless-cast")
#else
#define EVQ_SILENCE_C_IDIOMS EVQ_SILENCE("-Wdeclaration-after-statement")
#endif
#define EVQ_BEGIN_HEADER                                                                                     \
    EVQ_PRAGMA(pack(push)) EVQ_PRAGMA(pack())                                                                \
    EVQ_PRAGMA(GCC diagnostic push) EVQ_SILENCE("-Wshadow") EVQ_SILENCE_C_IDIOMS
#define EVQ_END_HEADER EVQ_PRAGMA(GCC diagnostic pop) EVQ_PRAGMA(pack(pop))
/* clang-format on */
#else
#define EVQ_BEGIN_HEADER
#define EVQ_END_HEADER
#endif

/* Begins a function defined in a public or generated header. In C++ it is not static, since a module's
 * interface may not lead to one that is. */
#if defined(__cplusplus) && defined(__GNUC__) && !defined(_WIN32)
#define EVQ_INLINE __attribute__((visibility("hidden"))) inline
#elif defined(__cplusplus)
#define EVQ_INLINE inline
#else
#define EVQ_INLINE static inline
#endif

/* These go around a generated header's inline functions. `tag` is a name that changes whenever they do, or a
 * C++ linker would keep one `game_post_hit` of two that were generated from different schemas. Between them,
 * EVQ_WRAPPER is EVQ_INLINE without its attribute, which is slow to parse thousands of times. */
#ifdef __cplusplus
/* clang-format off */
#if defined(__GNUC__) && !defined(_WIN32)
#define EVQ_BEGIN_INLINES(tag) extern "C++" { inline namespace tag { EVQ_PRAGMA(GCC visibility push(hidden))
#define EVQ_END_INLINES EVQ_PRAGMA(GCC visibility pop) } }
#else
#define EVQ_BEGIN_INLINES(tag) extern "C++" { inline namespace tag {
#define EVQ_END_INLINES } }
#endif
/* clang-format on */
#define EVQ_WRAPPER inline
#else
#define EVQ_BEGIN_INLINES(tag)
#define EVQ_END_INLINES
#define EVQ_WRAPPER static inline
#endif

/* A program may hold several builds of one namespace: a plug-in's, or a library's from part of a schema.
 * EVQ_SYMBOL ends a generated declaration, and adds to its name for the linker a tag that changes with the
 * layouts it depends on. EVQ_WEAK begins a definition that another build may have too. Windows' linkers do
 * not search a library for weak symbols, so there a mismatch between static libraries fails to link. */
#if defined(__GNUC__) || defined(__clang__)
#if defined(__APPLE__) || (defined(_WIN32) && defined(__i386__))
#define EVQ_SYMBOL(name, tag) __asm__("_" #name "_" #tag)
#else
#define EVQ_SYMBOL(name, tag) __asm__(#name "_" #tag)
#endif
#elif defined(_MSC_VER)
#define EVQ_SYMBOL(name, tag) __pragma(detect_mismatch(#name, #tag))
#else
#define EVQ_SYMBOL(name, tag)
#endif

#if defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define EVQ_WEAK __attribute__((weak))
#else
#define EVQ_WEAK
#endif

/* A function that only prefetches must be EVQ_ALWAYS_INLINE, or GCC drops calls to it as having no effect.
 * One whose address a user may take must not be: at -Og and -O1, GCC refuses a call through the pointer. */
#if defined(__GNUC__)
#define EVQ_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EVQ_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define EVQ_ALWAYS_INLINE EVQ_INLINE __attribute__((always_inline))
#define EVQ_NOINLINE __attribute__((noinline))
#define EVQ_PREFETCH(address) __builtin_prefetch(address)
#define EVQ_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#elif defined(_MSC_VER)
#define EVQ_LIKELY(condition) (condition)
#define EVQ_UNLIKELY(condition) (condition)
#ifdef __cplusplus
#define EVQ_ALWAYS_INLINE __forceinline
#else
#define EVQ_ALWAYS_INLINE static __forceinline
#endif
#define EVQ_NOINLINE __declspec(noinline)
#define EVQ_PREFETCH(address) ((void)(address))
#define EVQ_ASSUME(condition) ((void)0)
#else
#define EVQ_LIKELY(condition) (condition)
#define EVQ_UNLIKELY(condition) (condition)
#define EVQ_ALWAYS_INLINE EVQ_INLINE
#define EVQ_NOINLINE
#define EVQ_PREFETCH(address) ((void)(address))
#define EVQ_ASSUME(condition) ((void)0)
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define EVQ_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define EVQ_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define EVQ_PRINTF(format_at, values_at)
#endif

#ifdef __cplusplus
#define EVQ_STATIC_ASSERT(condition, message) static_assert(condition, message)
#define EVQ_ALIGNOF(type) alignof(type)
#define EVQ_CAST(type, value) static_cast<type>(value)
#define EVQ_LITERAL(type) type
#define EVQ_EXACTLY(type, value) (value)
/* Before a member's type, so that it is not sought among the members: in a very large struct that is slow. */
#define EVQ_GLOBAL ::
#else
#define EVQ_STATIC_ASSERT(condition, message) _Static_assert(condition, message)
#define EVQ_ALIGNOF(type) _Alignof(type)
#define EVQ_CAST(type, value) ((type)(value))
#define EVQ_LITERAL(type) (type)
#define EVQ_GLOBAL
/* C only warns about a pointer of the wrong type. This makes it an error. */
#define EVQ_EXACTLY(type, value) _Generic((value), type : (value)) /* NOLINT(bugprone-macro-parentheses) */
#endif

#if defined(__cplusplus) && (__cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L))
#define EVQ_HAS_CPP17 1
#else
#define EVQ_HAS_CPP17 0
#endif

/* As C++ default arguments, these give the place of the call, or NULL and 0 if the compiler cannot tell. */
#if defined(__has_builtin)
#if __has_builtin(__builtin_FILE)
#define EVQ_CALLER_FILE __builtin_FILE()
#endif
#elif (defined(__GNUC__) && !defined(__clang__)) || (defined(_MSC_VER) && _MSC_VER >= 1926)
#define EVQ_CALLER_FILE __builtin_FILE()
#endif
#ifdef EVQ_CALLER_FILE
#define EVQ_CALLER_LINE __builtin_LINE()
#else
#define EVQ_CALLER_FILE nullptr
#define EVQ_CALLER_LINE 0
#endif

#ifdef EVQ_BUILDING
#ifdef _MSC_VER
#include <intrin.h>
typedef double evqi_max_align; /* Microsoft's C library has max_align_t only in C++ */
#else
#include <stddef.h>
typedef max_align_t evqi_max_align;
#endif

/* The position of the highest set bit. `bits` must not be 0. */
static inline unsigned evqi_highest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return 63U ^ (unsigned)__builtin_clzll(bits);
#elif defined(_MSC_VER) && defined(_WIN64)
    unsigned long position;
    _BitScanReverse64(&position, bits);
    return position;
#else
    unsigned position = 0;
    while (bits >>= 1) position++;
    return position;
#endif
}

/* The position of the lowest set bit. `bits` must not be 0. */
static inline unsigned evqi_lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return (unsigned)__builtin_ctzll(bits);
#else
    return evqi_highest_bit(bits & (0 - bits));
#endif
}
#endif

#endif
