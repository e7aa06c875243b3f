/* Private: what generated code checks an engine's own structs with. Engine code must not use it. */
#ifndef EVQ_EXTERNS_H
#define EVQ_EXTERNS_H

#include <stddef.h>

#include "compiler.h"

#define EVQ_MEMBER(type, member) (((type *)0)->member)
#define EVQ_END_OF(type, member) (offsetof(type, member) + sizeof EVQ_MEMBER(type, member))

/* `layout` is the struct as the schema declares it. */
#define EVQ_SAME_PLACE(type, layout, member)                                                                 \
    (offsetof(type, member) == offsetof(layout, member) &&                                                   \
     sizeof EVQ_MEMBER(type, member) == sizeof EVQ_MEMBER(layout, member))

/* Whether only padding can lie between the offsets `end` and `next`. It can be longer than the schema's own
 * only in a struct that asks for more alignment than its members need. */
#define EVQ_IS_PADDING(type, layout, end, next)                                                              \
    (EVQ_ALIGNOF(type) > EVQ_ALIGNOF(layout) && (next) >= (end) &&                                           \
     (next) - (end) < (((next) | EVQ_ALIGNOF(type)) & (0 - ((next) | EVQ_ALIGNOF(type)))))

/* Whether `member`, of the right size, comes next after the offset `end`. */
#define EVQ_FOLLOWS(type, layout, end, member)                                                               \
    (EVQ_SAME_PLACE(type, layout, member) ||                                                                 \
     (sizeof EVQ_MEMBER(type, member) == sizeof EVQ_MEMBER(layout, member) &&                                \
      EVQ_IS_PADDING(type, layout, end, offsetof(type, member))))

/* Whether the struct holds nothing after its member `last`. */
#define EVQ_ENDS_WITH(type, layout, last)                                                                    \
    (sizeof(type) == sizeof(layout) || EVQ_IS_PADDING(type, layout, EVQ_END_OF(type, last), sizeof(type)))

/* `int` and `long` may both be 32 bits wide, so an integer is told by its sign here, and then by its size. */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#define EVQ_ALIGNAS(alignment) alignas(alignment)
#define EVQ_TYPE_OF(x) std::decay<decltype(x)>::type
#define EVQ_IS(type, x) std::is_same<type, EVQ_TYPE_OF(x)>::value
#define EVQ_IS_INTEGER(x) (std::is_integral<EVQ_TYPE_OF(x)>::value || std::is_enum<EVQ_TYPE_OF(x)>::value)
#define EVQ_IS_SIGNED(x) (EVQ_IS_INTEGER(x) && !std::is_unsigned<EVQ_TYPE_OF(x)>::value)
#define EVQ_IS_UNSIGNED(x) (EVQ_IS_INTEGER(x) && !std::is_signed<EVQ_TYPE_OF(x)>::value)
#define EVQ_IS_COPYABLE(type) std::is_trivially_copyable<type>::value
#else
#define EVQ_ALIGNAS(alignment) _Alignas(alignment)
#define EVQ_IS(type, x) _Generic((x), type : 1, default : 0) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format off */
#define EVQ_IS_SIGNED(x)                                                                                     \
    _Generic((x), char: (char)-1 < 1, signed char: 1, short: 1, int: 1, long: 1, long long: 1, default: 0)
#define EVQ_IS_UNSIGNED(x)                                                                                   \
    _Generic((x), char: (char)-1 > 0, unsigned char: 1, unsigned short: 1, unsigned: 1, unsigned long: 1,    \
             unsigned long long: 1, default: 0)
/* clang-format on */
#define EVQ_IS_INTEGER(x) (EVQ_IS_SIGNED(x) || EVQ_IS_UNSIGNED(x))
#define EVQ_IS_COPYABLE(type) 1
#endif

#endif
