#include <evq/worker.h>

#if !defined(__STDC_NO_ATOMICS__) && !defined(EVQ_NO_THREADS)

#include <stdatomic.h>

#include "base/args.h"
#include "core/bus.h"

enum { DEFAULT_RING_SIZE = 1 << 20, GRAIN = 16, CACHE_LINE = 64 };

#define RECEIPT UINT64_MAX

/* One post in a ring, followed by its arguments. A size of 0 means that the next is at the ring's start. */
typedef struct message {
    uint32_t size;
    evq_type type;
    evq_target target;
    evq_when when;
    evq_site site;
} message;

#define MESSAGE_SIZE evqi_round_up(sizeof(message), GRAIN)

/* A ring with one writer, the worker's thread, and one reader, the bus's. Equal offsets mean it is empty. */
typedef struct evqi_worker {
    evq_bus stand_in; /* first, so that the public pointer is this struct's too */
    evq_bus *bus;
    struct evqi_worker *next;
    char *ring;
    size_t size;
    bool is_ended;
    atomic_size_t written;
    char apart[CACHE_LINE];
    atomic_size_t read;
} evqi_worker;

static message *message_at(const evqi_worker *worker, size_t offset) {
    return (message *)(void *)(worker->ring + offset);
}

/* Where a message of `size` bytes fits, or SIZE_MAX. A grain always stays free, for the marker. */
static size_t find_room(const evqi_worker *worker, size_t written, size_t size) {
    const size_t read = atomic_load_explicit(&worker->read, memory_order_acquire);
    if (size + GRAIN > worker->size / 2) return SIZE_MAX;
    if (written < read) return size < read - written ? written : SIZE_MAX;
    if (size + GRAIN <= worker->size - written) return written;
    return size < read ? 0 : SIZE_MAX;
}

static evq_handle post(evq_bus *stand_in, evq_type type, evq_target target, const void *args,
                       size_t args_size, const evq_when *when) {
    evqi_worker *worker = (evqi_worker *)stand_in;
    const evq_type_info *info = &stand_in->schema->types[type];
    const size_t size = MESSAGE_SIZE + evqi_round_up(args_size, GRAIN);
    const size_t written = atomic_load_explicit(&worker->written, memory_order_relaxed);
    const size_t offset = find_room(worker, written, size);
    if (offset == SIZE_MAX) {
        evqi_fail(stand_in, EVQ_ERROR_MEMORY,
                  "cannot post %s: its %zu bytes do not fit in the worker's ring of %zu", info->name, size,
                  worker->size);
        return (evq_handle){0};
    }
    if (offset != written) message_at(worker, written)->size = 0;
    *message_at(worker, offset) = (message){(uint32_t)size, type, target, *when, stand_in->head.site};
    stand_in->head.site = (evq_site){0};
    evqi_args_copy(&info->args, args, worker->ring + offset + MESSAGE_SIZE);
    atomic_store_explicit(&worker->written, offset + size, memory_order_release);
    return (evq_handle){RECEIPT};
}

/* Posts what a worker has written so far. False if the bus is full, and the rest must wait. */
static bool admit_from(evqi_worker *worker) {
    evq_bus *bus = worker->bus;
    const size_t written = atomic_load_explicit(&worker->written, memory_order_acquire);
    size_t read = atomic_load_explicit(&worker->read, memory_order_relaxed);
    while (read != written) {
        const message *next = message_at(worker, read);
        if (next->size) {
            bus->head.site = next->site;
            const evq_handle handle =
                evq_post(bus, next->type, next->target, (const char *)next + MESSAGE_SIZE, next->when);
            if (!handle.id && bus->error.status == EVQ_ERROR_MEMORY) break;
        }
        read = next->size ? read + next->size : 0;
    }
    atomic_store_explicit(&worker->read, read, memory_order_release);
    return read == written;
}

static void free_worker(evqi_worker **link) {
    evqi_worker *worker = *link;
    *link = worker->next;
    evqi_release(worker->bus, worker->ring, worker->size);
    evqi_release(worker->bus, worker, sizeof *worker);
}

static void admit(evq_bus *bus) {
    for (evqi_worker **link = &bus->workers; *link;) {
        if (admit_from(*link) && (*link)->is_ended) {
            free_worker(link);
        } else {
            link = &(*link)->next;
        }
    }
}

static void destroy_all(evq_bus *bus) {
    while (bus->workers) free_worker(&bus->workers);
}

static const evqi_worker_calls calls = {post, admit, destroy_all};

evq_bus *evq_worker_create(evq_bus *bus, size_t ring_size) {
    if (!evqi_check_bus(bus, __func__)) return NULL;
    const size_t size = ring_size ? ring_size : DEFAULT_RING_SIZE;
    evqi_worker *worker = evqi_allocate(bus, sizeof *worker);
    char *ring = worker ? evqi_allocate(bus, size) : NULL;
    if (!ring) {
        evqi_release(bus, worker, sizeof *worker);
        evqi_fail_for_memory(bus, "create", "a worker");
        return NULL;
    }
    *worker = (evqi_worker){
        .stand_in = {.schema = bus->schema,
                     .is_worker = true,
                     .worker_calls = &calls,
                     .on_error = bus->on_error,
                     .error_user = bus->error_user},
        .bus = bus,
        .ring = ring,
        .size = size,
    };
    evqi_worker **link = &bus->workers;
    while (*link) link = &(*link)->next;
    *link = worker;
    bus->worker_calls = &calls;
    return &worker->stand_in;
}

void evq_worker_destroy(evq_bus *worker) {
    if (!worker) return;
    if (!worker->is_worker) {
        evqi_fail(worker, EVQ_ERROR_ARGUMENT, "evq_worker_destroy was given a bus; use evq_destroy");
        return;
    }
    ((evqi_worker *)worker)->is_ended = true;
}

#endif
