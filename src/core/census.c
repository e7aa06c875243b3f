#include "core/census.h"

#include <string.h>

#include "base/error.h"

enum { TYPES_TO_NAME = 3 };

/* A bus that stays full fails often, so it is counted again only once a sixteenth of it has changed. Returns
 * whether the tallies are exact. */
static bool refresh(evqi_census *census, evqi_queue *queue) {
    const size_t pending = evqi_queue_pending(queue);
    const uint64_t posts = queue->head.serial - census->serial;
    const uint64_t changes =
        posts + (pending > census->pending ? pending - census->pending : census->pending - pending);
    if (census->serial && changes <= pending / 16) return changes == 0;

    memset(census->tallies, 0, queue->schema->type_count * sizeof *census->tallies);
    evqi_queue_index_lanes(queue);
    evqi_index_walk walk = {0};
    for (evqi_ref ref; (ref = evqi_index_next(&queue->index, &queue->pool, &walk));) {
        const evqi_record *record = evqi_record_at(&queue->pool, ref);
        evqi_tally *tally = &census->tallies[record->type];
        tally->count++;
        tally->bytes += record->state == EVQI_IN_LANE ? (size_t)record->room * EVQI_WORD
                                                      : queue->pool.classes[record->room].size;
    }
    census->serial = queue->head.serial;
    census->pending = pending;
    return true;
}

void evqi_census_describe(evqi_census *census, evqi_queue *queue, evq_error *error) {
    const char *opening = refresh(census, queue) ? "; most of it is" : "; most of it is about";
    const evqi_tally *tallies = census->tallies;
    evq_type largest[TYPES_TO_NAME + 1];
    size_t found = 0;
    for (evq_type type = 0; type < queue->schema->type_count; type++) {
        if (!tallies[type].count) continue;
        size_t at = found;
        for (; at && tallies[largest[at - 1]].bytes < tallies[type].bytes; at--)
            largest[at] = largest[at - 1];
        largest[at] = type;
        if (found < TYPES_TO_NAME) found++;
    }
    for (size_t i = 0; i < found; i++) {
        evqi_error_append(error, "%s %zu %s (%zu bytes)", i ? "," : opening, tallies[largest[i]].count,
                          evq_type_name(queue->schema, largest[i]), tallies[largest[i]].bytes);
    }
}
