#include "core/queue/lane.h"

#include <string.h>

#include "base/args.h"

/* Every page keeps room for the marker that ends it. */
static size_t usable_size(const evqi_pool *pool) {
    return pool->page_size - sizeof(evqi_record);
}

static evqi_ref page_of(evqi_ref ref) {
    return ref & ~(evqi_ref)EVQI_OFFSET_MASK;
}

static void set_tail(evqi_lane *lane, const evqi_pool *pool, evqi_ref tail) {
    lane->last_page = page_of(tail);
    lane->open->tail = evqi_pool_at(pool, tail);
    lane->open->end = (char *)evqi_pool_at(pool, lane->last_page) + usable_size(pool);
}

bool evqi_lane_init(evqi_lane *lane, evq_glue_lane *open, evqi_pool *pool) {
    *lane = (evqi_lane){.open = open, .head = evqi_pool_take_block(pool, pool->page_size), .pages = 1};
    if (lane->head) set_tail(lane, pool, lane->head);
    return lane->head != 0;
}

void evqi_lane_relink(evqi_lane *lane, evq_glue_lane *open, const evqi_pool *pool) {
    lane->open = open;
    const size_t unused = (size_t)((uintptr_t)lane->open->end - (uintptr_t)lane->open->tail);
    set_tail(lane, pool, lane->last_page + (evqi_ref)((usable_size(pool) - unused) / EVQI_WORD));
}

bool evqi_lane_extend(evqi_lane *lane, evqi_pool *pool) {
    const evqi_ref page = evqi_pool_take_block(pool, pool->page_size);
    if (!page) return false;
    evqi_record *marker = (evqi_record *)(void *)lane->open->tail;
    marker->state = EVQI_PAGE_END;
    marker->type = page;
    set_tail(lane, pool, page);
    lane->pages++;
    return true;
}

static void free_page(evqi_lane *lane, evqi_pool *pool, evqi_ref ref) {
    evqi_pool_give_block(pool, page_of(ref));
    lane->pages--;
}

evqi_record *evqi_lane_peek(evqi_lane *lane, evqi_pool *pool) {
    while (!evqi_lane_is_empty(lane, pool)) {
        evqi_record *record = evqi_record_at(pool, lane->head);
        if (record->state == EVQI_GONE) {
            lane->gone_size -= (size_t)record->room * EVQI_WORD;
            evqi_lane_pop(lane, record);
        } else if (record->state == EVQI_PAGE_END) {
            const evqi_ref next = record->type;
            if (lane->first_fresh == lane->head) lane->first_fresh = 0;
            free_page(lane, pool, lane->head);
            lane->head = next;
        } else {
            return record;
        }
    }
    lane->head = lane->last_page;
    lane->open->tail = evqi_pool_at(pool, lane->head);
    lane->first_fresh = 0;
    return NULL;
}

evqi_record *evqi_lane_seek(const evqi_lane *lane, const evqi_pool *pool, evqi_ref *place) {
    for (;;) {
        evqi_record *record = evqi_record_at(pool, *place);
        if ((char *)record == lane->open->tail) return NULL;
        if (record->state < EVQI_GONE) return record;
        *place = record->state == EVQI_GONE ? *place + record->room : record->type;
    }
}

static void move_record(const evq_schema *schema, evqi_record *from, evqi_record *to) {
    const uintptr_t old_args = (uintptr_t)evqi_record_args(from);
    memmove(to, from, (size_t)from->room * EVQI_WORD);
    evqi_args_rebase(&schema->types[to->type].args, evqi_record_args(to), old_args);
}

void evqi_lane_compact(evqi_lane *lane, evqi_pool *pool, const evq_schema *schema) {
    /* Pages are chained only by their end markers, which moving overwrites. So the pages that reading has
     * left are strung together, in order, through the page table, for writing to use next. */
    evqi_ref to = lane->head;
    for (evqi_ref from = lane->head; (char *)evqi_record_at(pool, from) != lane->open->tail;) {
        evqi_record *record = evqi_record_at(pool, from);
        if (record->state == EVQI_PAGE_END) {
            pool->pages[from >> EVQI_OFFSET_BITS].scratch = record->type;
            from = record->type;
            continue;
        }
        const uint32_t words = record->room;
        from += words;
        if (record->state == EVQI_GONE) continue;
        if (((to & EVQI_OFFSET_MASK) + words) * EVQI_WORD > usable_size(pool)) {
            evqi_record *marker = evqi_record_at(pool, to);
            uint32_t *next = &pool->pages[to >> EVQI_OFFSET_BITS].scratch;
            marker->state = EVQI_PAGE_END;
            marker->type = to = *next;
            *next = 0;
        }
        move_record(schema, record, evqi_record_at(pool, to));
        to += words;
    }
    uint32_t *unused = &pool->pages[to >> EVQI_OFFSET_BITS].scratch;
    while (*unused) {
        const evqi_ref page = *unused;
        *unused = pool->pages[page >> EVQI_OFFSET_BITS].scratch;
        free_page(lane, pool, page);
    }
    set_tail(lane, pool, to);
    lane->first_fresh = 0;
    lane->gone_size = 0;
}
