#include "core/directory.h"

#include <string.h>

#include "base/check.h"
#include "base/sort.h"

static size_t directory_size(size_t pages) {
    return sizeof(evqi_directory) + pages * sizeof(evqi_directory_page *);
}

static bool turn_is_less(void *directory, size_t a, size_t b) {
    return evqi_turn_is_before(evqi_directory_turn(directory, a), evqi_directory_turn(directory, b));
}

static void swap_turns(void *directory, size_t a, size_t b) {
    const evqi_turn kept = evqi_directory_turn(directory, a);
    evqi_directory_set_turn(directory, a, evqi_directory_turn(directory, b));
    evqi_directory_set_turn(directory, b, kept);
}

static evqi_directory *add_page(evqi_directory *old, evqi_heap *heap) {
    evqi_directory_page *page = evqi_heap_allocate(heap, sizeof *page, EVQI_FOR_BUS);
    evqi_directory *directory = old;
    if (page && (!old || old->page_count == old->page_capacity)) {
        const uint32_t capacity = old ? 2 * old->page_capacity : 2;
        directory = evqi_heap_allocate(heap, directory_size(capacity), EVQI_FOR_BUS);
        if (directory) {
            *directory = (evqi_directory){0};
            if (old) memcpy(directory, old, directory_size(old->page_count));
            directory->page_capacity = capacity;
            evqi_heap_release(heap, old);
        }
    }
    if (page && directory) {
        directory->pages[directory->page_count++] = page;
        return directory;
    }
    evqi_heap_release(heap, page);
    return NULL;
}

static void release_spare_pages(evqi_directory *directory, evqi_heap *heap) {
    while (directory->page_count * EVQI_TURNS_A_PAGE >= directory->count + EVQI_TURNS_A_PAGE)
        evqi_heap_release(heap, directory->pages[--directory->page_count]);
}

/* Drops the turns of listeners that have gone. With `reads_orders`, it also brings the others up to date. */
static void purge(evqi_directory *directory, evqi_heap *heap, evqi_finder finder, bool reads_orders) {
    uint32_t count = 0, sorted = 0;
    for (uint32_t first = 0; first < directory->count; first += EVQI_TURNS_A_PAGE) {
        const evqi_directory_page *page = directory->pages[first / EVQI_TURNS_A_PAGE];
        const uint32_t left = directory->count - first,
                       turns = left < EVQI_TURNS_A_PAGE ? left : EVQI_TURNS_A_PAGE;
        const evqi_listener *found[EVQI_TURNS_A_PAGE];
        finder.find(finder.user, page->ids, turns, found);
        for (uint32_t at = 0; at < turns; at++) {
            if (!found[at]) continue;
            evqi_directory_set_turn(
                directory, count++,
                (evqi_turn){page->ids[at], reads_orders ? found[at]->order : page->orders[at]});
            sorted += first + at < directory->sorted;
        }
    }
    directory->count = count;
    directory->sorted = sorted;
    release_spare_pages(directory, heap);
}

bool evqi_directory_enlarge(evqi_directory **directory, evqi_heap *heap, evqi_finder finder) {
    evqi_directory *old = *directory, *larger = add_page(old, heap);
    if (larger) {
        *directory = larger;
        return true;
    }
    if (!old || old->count - old->live <= old->count / EVQI_URGENT_SHARE) return false;
    purge(old, heap, finder, false);
    return !evqi_directory_is_full(old) || evqi_directory_enlarge(directory, heap, finder);
}

void evqi_directory_shrink(evqi_directory **directory, evqi_heap *heap, evqi_finder finder) {
    evqi_directory *d = *directory;
    if (d->live) {
        purge(d, heap, finder, false);
        return;
    }
    d->count = 0;
    release_spare_pages(d, heap);
    evqi_heap_release(heap, d);
    *directory = NULL;
}

void evqi_directory_sort(evqi_directory *directory, evqi_heap *heap, evqi_finder finder) {
    if (directory->is_stale) purge(directory, heap, finder, true);
    evqi_sort((evqi_sequence){directory, turn_is_less, swap_turns}, directory->count);
    directory->sorted = directory->count;
    directory->is_stale = false;
}

uint32_t evqi_directory_search(const evqi_directory *directory, evqi_turn after) {
    uint32_t low = 0;
    for (uint32_t high = after.id ? directory->sorted : 0; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (evqi_turn_is_before(after, evqi_directory_turn(directory, middle))) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void evqi_directory_validate(const evqi_directory *directory, evqi_finder finder) {
    uint32_t live = 0;
    for (uint32_t at = 0; at < directory->count; at++) {
        const evqi_turn turn = evqi_directory_turn(directory, at);
        const evqi_listener *listener;
        finder.find(finder.user, &turn.id, 1, &listener);
        EVQI_ASSERT(!listener || directory->is_stale || listener->order == turn.order);
        EVQI_ASSERT(!at || at >= directory->sorted ||
                    evqi_turn_is_before(evqi_directory_turn(directory, at - 1), turn));
        live += listener != NULL;
    }
    EVQI_ASSERT(live && live == directory->live && directory->sorted <= directory->count);
    EVQI_ASSERT(directory->page_count == (directory->count - 1) / EVQI_TURNS_A_PAGE + 1);
}
