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

/* Finds the listeners with up to a page of ids, or NULL for those that have gone. Given many, it can wait for
 * memory for all of them at once. */
typedef struct evqi_finder {
    void (*find)(void *user, const uint64_t *ids, uint32_t count, const evqi_listener **found);
    void *user;
} evqi_finder;

/* Makes room for a turn in a directory that is full or NULL. It may move. False if there is no memory. */
bool evqi_directory_enlarge(evqi_directory **directory, evqi_heap *heap, evqi_finder finder);

/* For a directory that is wasteful. If it has no listeners left, it becomes NULL. */
void evqi_directory_shrink(evqi_directory **directory, evqi_heap *heap, evqi_finder finder);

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

static inline void evqi_directory_set_turn(evqi_directory *directory, size_t at, evqi_turn turn) {
    evqi_directory_page *page = directory->pages[at / EVQI_TURNS_A_PAGE];
    page->ids[at % EVQI_TURNS_A_PAGE] = turn.id;
    page->orders[at % EVQI_TURNS_A_PAGE] = turn.order;
}

static inline bool evqi_directory_is_full(const evqi_directory *directory) {
    return directory->count == directory->page_count * EVQI_TURNS_A_PAGE;
}

static inline bool evqi_directory_is_wasteful(const evqi_directory *directory) {
    return !directory->live || directory->count > 2 * (size_t)directory->live + EVQI_TURNS_A_PAGE / 2;
}

/* There must be room, and it must be the newest listener's turn. */
static inline void evqi_directory_append(evqi_directory *directory, evqi_turn turn) {
    const uint32_t at = directory->count++;
    directory->live++;
    if (directory->sorted == at && (!at || evqi_directory_turn(directory, at - 1).order <= turn.order))
        directory->sorted++;
    evqi_directory_set_turn(directory, at, turn);
}

#endif
