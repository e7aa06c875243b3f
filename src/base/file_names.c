#include "base/file_names.h"

#include <string.h>

const char *evqi_keep_file_name(evqi_file_names *names, const char *name,
                                void *(*allocate)(size_t size, void *user), void *user) {
    const size_t size = strlen(name) + 1;
    /* Paths share their beginnings and their extensions, so the letter before those tells most apart. */
    const size_t hash = size + (size > 3 ? (unsigned char)name[size - 4] * 7U : 0);
    evqi_file_name **chain = &names->chains[hash % EVQI_NAME_CHAINS];
    for (const evqi_file_name *kept = *chain; kept; kept = kept->next) {
        if (strcmp(kept->text, name) == 0) return kept->text;
    }
    evqi_file_name *kept = allocate(sizeof *kept + size, user);
    if (!kept) return NULL;
    kept->next = *chain;
    kept->size = sizeof *kept + size;
    *chain = kept;
    return memcpy(kept->text, name, size);
}
