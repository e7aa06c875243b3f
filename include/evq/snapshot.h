/* Snapshots, for rollback: everything that is pending and the clocks, @local events included.
 *
 * A snapshot is a copy of the events as they lie in memory, so taking one, and restoring it on the same bus,
 * cost little more than copying it. It is for this process only, and restoring trusts its contents: never
 * store one or send it anywhere. Use <evq/save.h> for that, and for a checksum.
 *
 * Restoring winds back every phase, so what must survive a rollback, such as the interface, belongs on a
 * second bus. It does not bring back listeners: a game that rolls back should listen on EVQ_ALL, or listen
 * again for the entities that come back. */
#ifndef EVQ_SNAPSHOT_H
#define EVQ_SNAPSHOT_H

#include "evq.h"

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* The bytes that a snapshot taken now needs. It holds until the next call on the bus. */
EVQ_API size_t evq_snapshot_size(evq_bus *bus);

/* Writes a snapshot to the caller's buffer, which need not be aligned and may be copied or moved afterwards.
 * It cannot fail for memory, and a handler may call it. EVQ_ERROR_SPACE if the buffer is too small. */
EVQ_API evq_status evq_snapshot(evq_bus *bus, void *buffer, size_t capacity);

/* Replaces what is pending and the clocks, or changes nothing. Listeners stay. `size` may be more than the
 * snapshot's. The bus may be another one, if it has the same first schema and those of the events.
 * EVQ_ERROR_MEMORY if listeners or workers have taken the room that the events had, or it is in pieces too
 * small for them.
 * Handles issued after the snapshot must be dropped, because they will be issued again. */
EVQ_API evq_status evq_restore(evq_bus *bus, const void *buffer, size_t size);

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#endif
