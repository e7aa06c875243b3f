/* A builder's life, its memory, its index and its names. */
#include "builder/builder.h"

#include <string.h>

#include "base/args.h"
#include "base/error.h"
#include "base/event.h"
#include "base/hash.h"
#include "base/names.h"
#include "builder/identity.h"
#include "object/object.h"

/* A block of memory, which follows this header, or an entry of the index. */
struct evqi_allocation {
    evqi_allocation *older;
    size_t size;
    evqi_allocation *next_in_bucket;
    evqi_scope scope;
    uint32_t call_number;
    const char *name;
    uint64_t number;
    void *value;
};

bool evqi_builder_fail(evq_builder *builder, evq_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    evqi_error_set_list(&builder->error, status, format, values);
    va_end(values);
    return false;
}

/* ---- Memory ---- */

static void *builder_take(evq_builder *builder, size_t size) {
    void *memory = size < SIZE_MAX / 2 ? evqi_memory_allocate(&builder->memory, size) : NULL;
    if (memory) return memset(memory, 0, size);
    evqi_builder_fail(builder, EVQ_ERROR_MEMORY, "out of memory to build a schema");
    return NULL;
}

static evqi_allocation *push_allocation(evq_builder *builder, size_t size) {
    evqi_allocation *allocation = builder_take(builder, size);
    if (!allocation) return NULL;
    allocation->older = builder->newest;
    allocation->size = size;
    return builder->newest = allocation;
}

void *evqi_builder_allocate(evq_builder *builder, size_t count, size_t size) {
    const size_t header = evqi_round_up(sizeof(evqi_allocation), _Alignof(evqi_max_align));
    const size_t total = count < SIZE_MAX / 2 / size ? header + count * size : SIZE_MAX;
    char *allocation = (char *)push_allocation(builder, total);
    return allocation ? allocation + header : NULL;
}

/* ---- The index ---- */

static evqi_allocation **bucket_for(const evq_builder *builder, const char *name, uint64_t number) {
    return &builder
                ->buckets[evqi_hash(number + (name ? evqi_packet_id(NULL, name) : 0), builder->bucket_count)];
}

static void link_entry(evq_builder *builder, evqi_allocation *entry) {
    evqi_allocation **bucket = bucket_for(builder, entry->name, entry->number);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

static void unlink_entry(evq_builder *builder, const evqi_allocation *entry) {
    evqi_allocation **link = bucket_for(builder, entry->name, entry->number);
    while (*link != entry) link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    builder->entry_count--;
}

static void release_buckets(evq_builder *builder) {
    evqi_memory_release(&builder->memory, builder->buckets, builder->bucket_count * sizeof(void *));
}

static bool grow_buckets(evq_builder *builder) {
    const uint32_t count = builder->bucket_count * 2 + 16;
    evqi_allocation **buckets = builder_take(builder, count * sizeof(void *));
    if (!buckets) return false;
    release_buckets(builder);
    builder->buckets = buckets;
    builder->bucket_count = count;
    for (evqi_allocation *entry = builder->newest; entry; entry = entry->older) {
        if (entry->scope) link_entry(builder, entry);
    }
    return true;
}

bool evqi_builder_index(evq_builder *builder, evqi_scope scope, const char *name, uint64_t number,
                        void *value) {
    if (builder->entry_count == builder->bucket_count && !grow_buckets(builder)) return false;
    evqi_allocation *entry = push_allocation(builder, sizeof *entry);
    if (!entry) return false;
    entry->scope = scope;
    entry->call_number = builder->call_number;
    entry->name = name;
    entry->number = number;
    entry->value = value;
    link_entry(builder, entry);
    builder->entry_count++;
    return true;
}

void *evqi_builder_find(const evq_builder *builder, evqi_scope scope, const char *name, uint64_t number) {
    if (!builder->entry_count) return NULL;
    for (evqi_allocation *entry = *bucket_for(builder, name, number); entry; entry = entry->next_in_bucket) {
        if (entry->scope != scope || entry->number != number || (name && strcmp(entry->name, name) != 0))
            continue;
        if (scope != EVQI_COPY_BY_ADDRESS || entry->call_number == builder->call_number) return entry->value;
    }
    return NULL;
}

/* ---- Calls ---- */

static void unwind_to(evq_builder *builder, const evqi_allocation *kept) {
    while (builder->newest != kept) {
        evqi_allocation *allocation = builder->newest;
        builder->newest = allocation->older;
        if (allocation->scope) unlink_entry(builder, allocation);
        evqi_memory_release(&builder->memory, allocation, allocation->size);
    }
}

bool evqi_builder_begin(evq_builder *builder, const void *argument) {
    if (!builder) return false;
    builder->call_start = builder->newest;
    builder->call_number++;
    builder->error.status = EVQ_OK;
    if (builder->is_finished)
        return evqi_builder_fail(builder, EVQ_ERROR_BUSY, "schema `%s` is finished", builder->schema.name);
    return argument || evqi_builder_fail(builder, EVQ_ERROR_ARGUMENT, "the name or the declaration is NULL");
}

evq_status evqi_builder_end(evq_builder *builder, evq_error *error) {
    if (!builder) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the builder is NULL");
    if (!builder->error.status) return EVQ_OK;
    unwind_to(builder, builder->call_start);
    if (error) *error = builder->error;
    return builder->error.status;
}

/* ---- Names ---- */

static bool is_ascii_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* The length of the identifier that `text` begins with, counted no further than one past the limit. */
static size_t identifier_length(const char *text) {
    size_t length = 0;
    for (; length <= EVQI_MAX_NAME_LENGTH; length++) {
        const char c = text[length];
        if (!is_ascii_letter(c) && c != '_' && !(length && c >= '0' && c <= '9')) break;
    }
    return length;
}

/* The first `start` characters have been checked. */
static bool keep_name_from(evq_builder *builder, const char **name, size_t start, const char *what) {
    if (!*name) return evqi_builder_fail(builder, EVQ_ERROR_ARGUMENT, "%s has no name", what);
    const size_t length = identifier_length(*name + start);
    if (!length || length > EVQI_MAX_NAME_LENGTH || (*name)[start + length]) {
        evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "%s cannot be named ", what);
        evqi_error_append_text(&builder->error, *name, strlen(*name));
        evqi_error_append(&builder->error,
                          ": a name has 1 to %d ASCII letters, digits and `_`, and no digit first",
                          EVQI_MAX_NAME_LENGTH);
        return false;
    }
    char *copy = evqi_builder_allocate(builder, start + length + 1, 1);
    if (copy) *name = memcpy(copy, *name, start + length + 1);
    return copy != NULL;
}

bool evqi_builder_keep_name(evq_builder *builder, const char **name, const char *what) {
    return keep_name_from(builder, name, 0, what);
}

bool evqi_builder_keep_former_names(evq_builder *builder, const char *const **names, bool may_be_qualified) {
    if (!*names) return true;
    size_t count = 0;
    while ((*names)[count]) count++;
    const char **copies = evqi_builder_allocate(builder, count + 1, sizeof *copies);
    if (!copies) return false;
    for (size_t i = 0; i < count; i++) {
        copies[i] = (*names)[i];
        const size_t length = may_be_qualified ? identifier_length(copies[i]) : 0;
        const size_t start =
            length && length <= EVQI_MAX_NAME_LENGTH && copies[i][length] == '.' ? length + 1 : 0;
        if (!keep_name_from(builder, &copies[i], start, "what was renamed")) return false;
    }
    *names = copies;
    return true;
}

/* ---- Creating and destroying ---- */

static bool keep_namespace(evq_builder *builder, const char *name) {
    if (!evqi_builder_keep_name(builder, &name, "a schema")) return false;
    builder->schema.name = name;
    if (builder->host && strcmp(name, builder->host->name) == 0)
        return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA, "a schema cannot be named `%s`, as its host is",
                                 name);
    if (strcmp(name, "evq") != 0) return true;
    return evqi_builder_fail(builder, EVQ_ERROR_SCHEMA,
                             "a schema cannot be named `evq`, which the library uses");
}

evq_builder *evq_builder_create(const char *name, const evq_schema *host, const evq_allocator *allocator,
                                evq_error *error) {
    static const evq_phase_info only_phase = {.name = "main"};
    evq_builder first = {.schema = {.abi_version = EVQ_ABI_VERSION, .phases = &only_phase, .phase_count = 1},
                         .host = host};
    if (host && evqi_schema_check_version(host, error)) return NULL;
    if (evqi_memory_from(&first.memory, allocator, error)) return NULL;
    if (host) {
        first.schema.phases = host->phases;
        first.schema.phase_count = host->phase_count;
    }
    evq_builder *builder = keep_namespace(&first, name) ? builder_take(&first, sizeof first) : NULL;
    if (builder) *builder = first;
    evqi_builder_end(&first, error);
    return builder;
}

void evq_builder_destroy(evq_builder *builder) {
    if (!builder) return;
    unwind_to(builder, NULL);
    release_buckets(builder);
    evqi_memory memory = builder->memory;
    evqi_memory_release(&memory, builder, sizeof *builder);
}
