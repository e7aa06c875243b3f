/* The turns of one type's listeners on all targets, by which a broadcast calls them in order.
 *
 * It holds a turn for each of its `live` listeners, and until they are the most, those of listeners that have
 * gone. The first `sorted` are in calling order. It is cut into pages, so that it grows without being copied
 * and needs no large piece of memory. */
#ifndef EVQI_DIRECTORY_H
#define EVQI_DIRECTORY_H

#include "core/listener_array.h"

enum { EVQI_TURNS_A_PAGE = 32 };

typedef struct evqi_directory_page {
    uint64_t ids[EVQI_TURNS_A_PAGE];
    int32_t orders[EVQI_TURNS_A_PAGE];
} evqi_directory_page;

typedef struct evqi_directory {
    uint32_t count, live, sorted;
    uint32_t page_count, page_capacity;
    bool is_stale; /* a listener's order may differ from its turn's */
    evqi_directory_page *pages[];
} evqi_directory;

/* Finds a listener by its id, or returns NULL if it has gone. */
typedef struct evqi_finder {
    evqi_listener *(*find)(void *user, uint64_t id);
    void *user;
} evqi_finder;

/* Adds the newest listener's turn. `*directory` may be NULL, and may move. False if there is no memory. */
bool evqi_directory_add(evqi_directory **directory, evqi_heap *heap, evqi_finder finder, evqi_turn turn);

/* Notes that one of its listeners has gone. After the last, `*directory` is NULL. */
void evqi_directory_remove(evqi_directory **directory, evqi_heap *heap, evqi_finder finder);

void evqi_directory_sort(evqi_directory *directory, evqi_heap *heap, evqi_finder finder);

/* The position of the first sorted turn after `after`. */
uint32_t evqi_directory_search(const evqi_directory *directory, evqi_turn after);

void evqi_directory_validate(const evqi_directory *directory, evqi_finder finder);

static inline bool evqi_directory_is_sorted(const evqi_directory *directory) {
    return directory->sorted == directory->count && !directory->is_stale;
}

static inline evqi_turn evqi_directory_turn(const evqi_directory *directory, size_t at) {
    const evqi_directory_page *page = directory->pages[at / EVQI_TURNS_A_PAGE];
    return (evqi_turn){page->ids[at % EVQI_TURNS_A_PAGE], page->orders[at % EVQI_TURNS_A_PAGE]};
}

#endif
