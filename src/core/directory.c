#include "core/directory.h"

#include <string.h>

#include "base/check.h"
#include "base/sort.h"

static size_t directory_size(size_t pages) {
    return sizeof(evqi_directory) + pages * sizeof(evqi_directory_page *);
}

static void set_turn(evqi_directory *directory, size_t at, evqi_turn turn) {
    evqi_directory_page *page = directory->pages[at / EVQI_TURNS_A_PAGE];
    page->ids[at % EVQI_TURNS_A_PAGE] = turn.id;
    page->orders[at % EVQI_TURNS_A_PAGE] = turn.order;
}

static bool turn_is_less(void *directory, size_t a, size_t b) {
    return evqi_turn_is_before(evqi_directory_turn(directory, a), evqi_directory_turn(directory, b));
}

static void swap_turns(void *directory, size_t a, size_t b) {
    const evqi_turn kept = evqi_directory_turn(directory, a);
    set_turn(directory, a, evqi_directory_turn(directory, b));
    set_turn(directory, b, kept);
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
    for (uint32_t at = 0; at < directory->count; at++) {
        const evqi_turn turn = evqi_directory_turn(directory, at);
        const evqi_listener *listener = finder.find(finder.user, turn.id);
        if (!listener) continue;
        set_turn(directory, count++, reads_orders ? evqi_turn_of(listener) : turn);
        sorted += at < directory->sorted;
    }
    directory->count = count;
    directory->sorted = sorted;
    release_spare_pages(directory, heap);
}

bool evqi_directory_add(evqi_directory **directory, evqi_heap *heap, evqi_finder finder, evqi_turn turn) {
    evqi_directory *d = *directory;
    if (!d || d->count == d->page_count * EVQI_TURNS_A_PAGE) d = add_page(d, heap);
    if (!d) {
        d = *directory;
        if (!d || d->count - d->live <= d->count / EVQI_URGENT_SHARE) return false;
        purge(d, heap, finder, false);
        return evqi_directory_add(directory, heap, finder, turn);
    }
    const uint32_t at = d->count++;
    set_turn(d, at, turn);
    d->sorted += d->sorted == at && (!at || turn_is_less(d, at - 1, at));
    d->live++;
    *directory = d;
    return true;
}

void evqi_directory_remove(evqi_directory **directory, evqi_heap *heap, evqi_finder finder) {
    evqi_directory *d = *directory;
    if (--d->live) {
        if (d->count > 2 * (size_t)d->live + EVQI_TURNS_A_PAGE / 2) purge(d, heap, finder, false);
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
        const evqi_listener *listener = finder.find(finder.user, turn.id);
        EVQI_ASSERT(!listener || directory->is_stale || listener->order == turn.order);
        EVQI_ASSERT(!at || at >= directory->sorted ||
                    evqi_turn_is_before(evqi_directory_turn(directory, at - 1), turn));
        live += listener != NULL;
    }
    EVQI_ASSERT(live && live == directory->live && directory->sorted <= directory->count);
    EVQI_ASSERT(directory->page_count == (directory->count - 1) / EVQI_TURNS_A_PAGE + 1);
}
