/* Assertions of evq's own invariants. They never test what a caller gave, and only a build with EVQ_CHECKS
 * has them, as evq's tests and fuzzers do. */
#ifndef EVQI_CHECK_H
#define EVQI_CHECK_H

#ifdef EVQ_CHECKS
#include <stdio.h>
#include <stdlib.h>

static inline void evqi_assertion_fails(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: evq's own check fails: %s\n", file, line, condition);
    abort();
}

#define EVQI_ASSERT(condition) ((condition) ? (void)0 : evqi_assertion_fails(__FILE__, __LINE__, #condition))
#else
#define EVQI_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
