/* What a command keeps for each type. Types are known by name, since a module that is added twice has two
 * sets of numbers, and one number can serve two modules. */
#ifndef EVQ_LOG_NAMES_H
#define EVQ_LOG_NAMES_H

#include <stddef.h>

/* Set `entry_size`, and leave the rest zero. An entry begins with its name, a `char *`. */
typedef struct name_table {
    size_t entry_size;
    void *entries; /* in order of first use; they move when one is added */
    size_t count;
    size_t *slots; /* open addressing, at most half full: an entry's index plus one, or 0 */
    size_t slot_count;
} name_table;

/* The index of the entry with this name. A new one has a copy of the name, and is otherwise zero. */
size_t name_table_index(name_table *table, const char *name);

void name_table_free(name_table *table);

#endif
