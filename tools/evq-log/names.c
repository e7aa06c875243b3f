#include "names.h"

#include <stdlib.h>

#include "base/crc.h"
#include "input.h"

enum { FEWEST_SLOTS = 64 };

static char **name_at(const name_table *table, size_t index) {
    return (char **)(void *)((char *)table->entries + index * table->entry_size);
}

static size_t *slot_for(const name_table *table, const char *name) {
    size_t at = evqi_crc(0, name, strlen(name)) % table->slot_count;
    while (table->slots[at] && strcmp(*name_at(table, table->slots[at] - 1), name) != 0)
        at = (at + 1) % table->slot_count;
    return &table->slots[at];
}

static void grow(name_table *table) {
    free(table->slots);
    table->slot_count = 2 * table->slot_count + FEWEST_SLOTS;
    table->slots = allocate_zeroed(table->slot_count, sizeof *table->slots);
    table->entries = reallocate(table->entries, table->slot_count / 2, table->entry_size);
    for (size_t index = 0; index < table->count; index++)
        *slot_for(table, *name_at(table, index)) = index + 1;
}

size_t name_table_index(name_table *table, const char *name) {
    if (table->count == table->slot_count / 2) grow(table);
    size_t *slot = slot_for(table, name);
    if (!*slot) {
        const size_t size = strlen(name) + 1;
        char **entry = name_at(table, table->count);
        memset((void *)entry, 0, table->entry_size);
        *entry = memcpy(allocate_zeroed(size, 1), name, size);
        *slot = ++table->count;
    }
    return *slot - 1;
}

void name_table_free(name_table *table) {
    for (size_t index = 0; index < table->count; index++) free(*name_at(table, index));
    free(table->entries);
    free(table->slots);
}
