#include <evq/worker.h>

#if !defined(__STDC_NO_ATOMICS__) && !defined(EVQ_NO_THREADS)

#include <stdatomic.h>

#include "core/bus.h"

enum { DEFAULT_RING_SIZE = 1 << 20, CACHE_LINE = 64 };

#define RECEIPT UINT64_MAX

/* One post in a ring, followed by its arguments. A size of 0 means that the next is at the ring's start. */
typedef struct ring_message {
    uint32_t size;
    evq_type type; /* EVQ_NO_TYPE if its schema has been removed */
    evq_target target;
    evq_when when;
    evq_site site;
} ring_message;

#define MESSAGE_SIZE evqi_round_up(sizeof(ring_message), EVQI_GRAIN)

/* A ring with one writer, the worker's thread, and one reader, the bus's. Equal offsets mean it is empty. */
typedef struct evqi_worker {
    evqi_port port; /* first, so that the public pointer is this struct's too */
    struct evqi_worker *next;
    evq_worker_options options; /* with the ring's real size */
    char *ring;
    size_t reserved_end; /* of the message whose arguments are being written */
    bool is_ended;
    /* Each side sets its own and then reads the other's, so they never both go on. That takes only loads and
     * stores, which every processor has. */
    atomic_bool is_entered, is_held;
    atomic_size_t written;
    char apart[CACHE_LINE];
    atomic_size_t read;
} evqi_worker;

static evqi_worker *worker_of(evq_bus *worker) {
    return (evqi_worker *)(void *)worker;
}

static ring_message *message_at(const evqi_worker *worker, size_t offset) {
    return (ring_message *)(void *)(worker->ring + offset);
}

static size_t offset_after(const evqi_worker *worker, size_t offset) {
    const size_t size = message_at(worker, offset)->size;
    return size ? offset + size : 0;
}

static void *args_of_message(const ring_message *message, const evqi_type *type) {
    return evqi_align((char *)message + MESSAGE_SIZE, (size_t)type->alignment_mask + 1);
}

/* ---- On the worker's thread ---- */

static void leave_types(evq_bus *worker) {
    atomic_store_explicit(&worker_of(worker)->is_entered, false, memory_order_release);
}

static void enter_types(evq_bus *worker) {
    for (;;) {
        atomic_store(&worker_of(worker)->is_entered, true);
        if (!atomic_load(&worker_of(worker)->is_held)) return;
        leave_types(worker);
        while (atomic_load(&worker_of(worker)->is_held)) {
        }
    }
}

/* Where a message of `size` bytes fits, or SIZE_MAX. A grain always stays free, for the marker. */
static size_t find_room(const evqi_worker *worker, size_t written, size_t size) {
    const size_t ring_size = worker->options.ring_size;
    const size_t read = atomic_load_explicit(&worker->read, memory_order_acquire);
    if (size + EVQI_GRAIN > ring_size / 2) return SIZE_MAX;
    if (written < read) return size < read - written ? written : SIZE_MAX;
    if (size + EVQI_GRAIN <= ring_size - written) return written;
    return size < read ? 0 : SIZE_MAX;
}

static void *reserve_message(evq_bus *stand_in, const evqi_type *type, evq_target target, size_t args_size,
                             const evq_when *when) {
    evqi_worker *worker = worker_of(stand_in);
    const size_t size = MESSAGE_SIZE + (type->alignment_mask & ~(size_t)(EVQI_GRAIN - 1)) +
                        evqi_round_up(args_size, EVQI_GRAIN);
    const size_t written = atomic_load_explicit(&worker->written, memory_order_relaxed);
    const size_t offset = find_room(worker, written, size);
    if (offset == SIZE_MAX) {
        evqi_fail(stand_in, EVQ_ERROR_MEMORY,
                  "cannot post %s: its %zu bytes do not fit in the worker's ring of %zu",
                  evqi_info_of(stand_in, type->number)->name, size, worker->options.ring_size);
        return NULL;
    }
    if (offset != written) message_at(worker, written)->size = 0;
    *message_at(worker, offset) =
        (ring_message){(uint32_t)size, type->number, target, *when, worker->port.head.site};
    worker->port.head.site = (evq_site){0};
    worker->reserved_end = offset + size;
    return args_of_message(message_at(worker, offset), type);
}

static evq_handle commit_message(evq_bus *stand_in) {
    evqi_worker *worker = worker_of(stand_in);
    atomic_store_explicit(&worker->written, worker->reserved_end, memory_order_release);
    leave_types(stand_in);
    if (worker->options.wake) worker->options.wake(worker->options.user);
    return (evq_handle){RECEIPT};
}

/* ---- On the bus's thread ---- */

static void hold_all(evq_bus *bus) {
    for (evqi_worker *worker = bus->workers; worker; worker = worker->next) {
        atomic_store(&worker->is_held, true);
        while (atomic_load(&worker->is_entered)) {
        }
    }
}

static void let_all_go(evq_bus *bus) {
    for (evqi_worker *worker = bus->workers; worker; worker = worker->next)
        atomic_store(&worker->is_held, false);
}

/* The code that posted the others may be about to be unloaded too, with the names of its files. */
static void drop_types(evq_bus *bus, evq_type first, uint32_t count) {
    for (evqi_worker *worker = bus->workers; worker; worker = worker->next) {
        const size_t written = atomic_load_explicit(&worker->written, memory_order_acquire);
        size_t at = atomic_load_explicit(&worker->read, memory_order_relaxed);
        for (; at != written; at = offset_after(worker, at)) {
            ring_message *message = message_at(worker, at);
            if (!message->size) continue;
            if (message->type - first < count) message->type = EVQ_NO_TYPE;
            message->site = (evq_site){0};
        }
    }
}

/* Whether waiting could make room for a message. Listeners may stay for good, so a large one that needs their
 * room too would hold up all that come after it. */
static bool could_ever_fit(const evq_bus *bus, const ring_message *message) {
    if (bus->heap.cap == SIZE_MAX) return true;
    if (message->size <= EVQI_LARGEST_POOLED)
        return bus->queue.pending || bus->listeners.count || bus->observers;
    const size_t others = bus->heap.used - evqi_queue_bytes(&bus->queue);
    return bus->queue.pending && message->size <= bus->heap.cap - others;
}

/* False if the bus is full, and the message must wait. */
static bool admit_message(evqi_worker *worker, const ring_message *message, evq_phase phases, evq_time now) {
    evq_bus *bus = worker->port.bus;
    const evqi_type *type = &bus->types.slots[message->type];
    evq_when when = message->when;
    const evq_phase phase = when.flags & EVQ_WHEN_PHASE ? when.phase : type->phase;
    const bool reaches_now =
        phases == EVQ_NO_PHASE ? now != EVQ_FOREVER : phases == EVQ_ALL_PHASES || phases == phase;
    if (worker->options.counts_from_dispatch && reaches_now &&
        !(when.flags & (EVQ_WHEN_AT | EVQ_WHEN_NEXT_FRAME))) {
        const evq_time delay = when.time > 0 ? when.time : 0;
        when.time = now > INT64_MAX - delay ? INT64_MAX : now + delay;
        when.flags |= EVQ_WHEN_AT;
    }
    bus->port.head.site = message->site;
    if (evq_post(bus, message->type, message->target, args_of_message(message, type), when).id) return true;
    if (bus->port.error.status != EVQ_ERROR_MEMORY) return true;
    if (could_ever_fit(bus, message)) return false;
    evqi_fail(bus, EVQ_ERROR_MEMORY,
              "a worker's %s is dropped: its %lu bytes would not fit even with no event pending",
              evqi_info_of(bus, message->type)->name, (unsigned long)message->size);
    return true;
}

/* Posts what a worker has written so far, and says whether that was all of it. */
static bool admit_from(evqi_worker *worker, evq_phase phases, evq_time now) {
    const size_t written = atomic_load_explicit(&worker->written, memory_order_acquire);
    size_t read = atomic_load_explicit(&worker->read, memory_order_relaxed);
    for (; read != written; read = offset_after(worker, read)) {
        const ring_message *message = message_at(worker, read);
        if (message->size && message->type != EVQ_NO_TYPE && !admit_message(worker, message, phases, now))
            break;
    }
    atomic_store_explicit(&worker->read, read, memory_order_release);
    return read == written;
}

/* The loop has had its wake-up for these messages, and would otherwise sleep with them still waiting. */
static void wake_again(evq_bus *bus) {
    for (evqi_worker *worker = bus->workers; worker; worker = worker->next) {
        if (worker->options.wake && !worker->is_ended &&
            atomic_load(&worker->read) != atomic_load(&worker->written))
            worker->options.wake(worker->options.user);
    }
}

static void admit_all(evq_bus *bus, evq_phase phases, evq_time now) {
    bool is_full = false;
    bus->is_admitting = true;
    for (evqi_worker **link = &bus->workers, *worker; (worker = *link) != NULL;) {
        const bool is_emptied = admit_from(worker, phases, now);
        is_full |= !is_emptied;
        if (is_emptied && worker->is_ended) {
            *link = worker->next;
            evqi_release(bus, worker, 0);
        } else {
            link = &worker->next;
        }
    }
    bus->is_admitting = false;
    bus->has_left_posts = is_full;
    bus->removals_then = evqi_removals(bus);
    /* Only if this dispatch will make room, or the loop would spin. */
    evq_time next;
    if (is_full && evq_next_time(bus, phases == EVQ_NO_PHASE ? EVQ_ALL_PHASES : phases, &next) && next <= now)
        wake_again(bus);
}

static const evqi_worker_calls worker_calls = {enter_types,    leave_types, reserve_message,
                                               commit_message, hold_all,    let_all_go,
                                               drop_types,     admit_all,   wake_again};

static evq_bus *create_worker(evq_bus *bus, evq_worker_options options, const char *function) {
    if (!evqi_check_bus(bus, function)) return NULL;
    if (!options.ring_size) options.ring_size = DEFAULT_RING_SIZE;
    const size_t head_size = evqi_round_up(sizeof(evqi_worker), EVQI_GRAIN);
    evqi_worker *worker =
        options.ring_size < EVQI_LARGEST_CHUNK ? evqi_allocate(bus, head_size + options.ring_size) : NULL;
    if (!worker) {
        evqi_fail_for_memory(bus, "create", "a worker");
        return NULL;
    }
    bus->port.worker_calls = &worker_calls;
    *worker = (evqi_worker){
        .port = {.head = {.is_observed = true}, /* a trace may begin before its events enter */
                 .is_worker = true,
                 .worker_calls = &worker_calls,
                 .bus = bus,
                 .on_error = bus->port.on_error,
                 .error_user = bus->port.error_user},
        .options = options,
        .ring = (char *)worker + head_size,
    };
    evqi_worker **link = &bus->workers;
    while (*link) link = &(*link)->next;
    *link = worker;
    return (evq_bus *)(void *)worker;
}

evq_bus *evq_worker_create(evq_bus *bus, size_t ring_size) {
    return create_worker(bus, (evq_worker_options){.ring_size = ring_size}, __func__);
}

evq_bus *evq_worker_create_with(evq_bus *bus, const evq_worker_options *options) {
    return create_worker(bus, options ? *options : (evq_worker_options){0}, __func__);
}

void evq_worker_destroy(evq_bus *worker) {
    if (!worker) return;
    if (!worker->port.is_worker) {
        evqi_fail(worker, EVQ_ERROR_ARGUMENT, "evq_worker_destroy was given a bus; use evq_destroy");
        return;
    }
    worker_of(worker)->is_ended = true;
}

#endif
