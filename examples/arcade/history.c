#include "history.h"

#include <stdlib.h>

#include <evq/snapshot.h>

/* Buffers are reused, so once the ring has gone round, recording hardly ever allocates. */
static bool reserve(moment *slot, size_t size) {
    if (size <= slot->capacity) return true;
    void *larger = realloc(slot->snapshot, size);
    if (!larger) return false;
    slot->snapshot = larger;
    slot->capacity = size;
    return true;
}

void history_record(history *past, evq_bus *bus, const arcade_world *world) {
    const evq_time now = evq_now(bus, ARCADE_PHASE_PLAY);
    if (past->count && now - past->moments[past->newest].time < evq_ms(16)) return;
    const size_t next = (past->newest + 1) % MAX_MOMENTS;
    moment *slot = &past->moments[next];
    if (!reserve(slot, evq_snapshot_size(bus))) return;
    if (evq_snapshot(bus, slot->snapshot, slot->capacity) != EVQ_OK) return;
    slot->time = now;
    slot->world = *world;
    past->newest = next;
    if (past->count < MAX_MOMENTS) past->count++;
}

void history_rewind(history *past, evq_bus *bus, arcade_world *world, evq_time span) {
    if (!past->count) return;
    const evq_time goal = evq_now(bus, ARCADE_PHASE_PLAY) - span;
    while (past->count > 1 && past->moments[past->newest].time > goal) {
        past->newest = (past->newest + MAX_MOMENTS - 1) % MAX_MOMENTS;
        past->count--;
    }
    /* The handles in the world go back with it, so they match the bus again. */
    const moment *slot = &past->moments[past->newest];
    if (evq_restore(bus, slot->snapshot, slot->capacity) == EVQ_OK) *world = slot->world;
}

void history_clear(history *past) {
    for (size_t i = 0; i < MAX_MOMENTS; i++) free(past->moments[i].snapshot);
    memset(past, 0, sizeof *past);
}
