/* The macros with everyday names that an engine's headers leave defined. */
#include <assert.h>
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>
#ifndef __cplusplus
#include <complex.h>
#include <stdnoreturn.h>
#endif

#if __has_include(<X11/Xlib.h>)
#include <X11/Xlib.h>
#endif

/* Qt */
#define slots
#define signals public
#define emit
#define forever for (;;)
#define foreach(variable, container) for (variable : container)

/* Windows */
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define pascal
#define small char
#define hyper long long
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define ERROR 0
#define DELETE 0x10000

/* Unreal, and Apple's AssertMacros.h */
#define check(condition) assert(condition)
#define verify(condition) assert(condition)
#define ensure(condition) assert(condition)
#define require(condition, label) assert(condition)

/* Globals that parameters would shadow. The first is Windows'. */
typedef unsigned char byte;
extern int amount, target, when;
