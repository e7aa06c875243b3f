/* Ends the program when a C++ exception leaves a handler, as `noexcept` would. Unwinding through a delivery
 * would leave the bus half way through it.
 *
 * Before it unwinds, a throw asks each frame's personality routine whether it catches. Ours answers with an
 * error, so the C++ runtime calls std::terminate with the thrower still on the stack. That takes no
 * instructions and no library, and leaves the unwind tables whole for debuggers and profilers. */
#ifndef EVQI_EXCEPTIONS_H
#define EVQI_EXCEPTIONS_H

/* 32-bit Arm, Windows, Apple's systems and WebAssembly describe their frames in other ways. */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && defined(__ELF__) && !defined(__arm__)
#define EVQI_CAN_STOP_EXCEPTIONS

#include <unwind.h>

__attribute__((visibility("hidden"))) _Unwind_Reason_Code
evqi_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                 struct _Unwind_Exception *exception, struct _Unwind_Context *context);

/* Goes just before a call that must not throw. It marks the whole frame that it ends up in, so that must be
 * an EVQ_NOINLINE function's, and the call must not be a tail call. 0x1b means a 32-bit relative address. The
 * operand shows a link-time optimiser that the routine is used. */
#define EVQI_STOP_EXCEPTIONS()                                                                               \
    __asm__ volatile(".cfi_personality 0x1b, evqi_personality" : : "X"(evqi_personality))
#else
#define EVQI_STOP_EXCEPTIONS() ((void)0)
#endif

#endif
