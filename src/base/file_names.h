/* Lasting copies of source files' names. Equal names give one pointer. */
#ifndef EVQI_FILE_NAMES_H
#define EVQI_FILE_NAMES_H

#include <stddef.h>

typedef struct evqi_file_name {
    struct evqi_file_name *next;
    size_t size; /* what was allocated */
    char text[];
} evqi_file_name;

enum { EVQI_NAME_CHAINS = 32 };

/* Start it at zero. Freeing the names is up to whoever allocates them. */
typedef struct evqi_file_names {
    evqi_file_name *chains[EVQI_NAME_CHAINS];
} evqi_file_names;

/* NULL if `allocate` gives NULL. */
const char *evqi_keep_file_name(evqi_file_names *names, const char *name,
                                void *(*allocate)(size_t size, void *user), void *user);

#endif
