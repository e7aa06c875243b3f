/* What an engine's source file sees: the C library, whatever its own headers have left behind, and then evq.
 */
#include <stdio.h>
#include <string.h>

#ifdef PRELUDE
#include PRELUDE
#endif

#include <evq/binding.h>
#include <evq/builder.h>
#include <evq/json.h>
#include <evq/log.h>
#include <evq/object.h>
#include <evq/packet.h>
#include <evq/save.h>
#include <evq/snapshot.h>
#include <evq/trace.h>
#include <evq/wire.h>
#include <evq/worker.h>
#ifdef __cplusplus
#include <evq/evq.hpp>
#endif

#include "game_events.h"

#ifdef PACKS_TO_ONE_BYTE
struct packed_by_the_host {
    char first;
    int second;
};
EVQ_STATIC_ASSERT(sizeof(struct packed_by_the_host) == 5, "evq must put the host's packing back");
#endif
