/* The hello, by which peers learn whether their packets mean the same.
 *
 * It covers the modules that have packets, in order of name. Version 1 is one fingerprint, of the only such
 * module or of them all. Version 2 lists them after it, so that a mismatch can be named. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/event.h"
#include "base/names.h"
#include "base/schema.h"
#include "base/sink.h"
#include "base/source.h"
#include "packet/packet.h"

enum { MAGIC_SIZE = 4, FINGERPRINT_SIZE = 8, LIST_SIZE_SIZE = 4, MOST_IMPORTS = 256 };
static const uint8_t hello_magic[MAGIC_SIZE] = {'E', 'V', 'Q', 'P'};

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* ---- This side's modules ---- */

/* `modules` is in order of name: a bus's own list, or else `gathered`, which is a schema and all that it
 * imports. */
typedef struct greeting {
    const evq_module *modules;
    uint32_t count;
    uint32_t listed; /* how many have packets */
    size_t list_size;
    uint64_t fingerprint;
    evq_module gathered[MOST_IMPORTS + 1];
} greeting;

static evq_status gather_modules(greeting *g, const evq_schema *schema, evq_error *error) {
    const evq_status status = evqi_schema_check_version(schema, error);
    if (status) return status;
    const evq_schema so_far = {.modules = g->gathered, .module_count = g->count};
    const uint32_t at = evqi_module_position(&so_far, schema->name, strlen(schema->name));
    if (at < g->count && !strcmp(g->gathered[at].schema->name, schema->name)) return EVQ_OK;
    if (g->count > MOST_IMPORTS) {
        return evqi_error_set(error, EVQ_ERROR_SCHEMA,
                              "a hello can follow %d imports at most: give it evq_get_schema(bus)",
                              MOST_IMPORTS);
    }
    memmove(&g->gathered[at + 1], &g->gathered[at], (g->count++ - at) * sizeof *g->gathered);
    g->gathered[at] = (evq_module){schema, 0};
    for (uint32_t i = 0; i < schema->import_count; i++) {
        if (gather_modules(g, schema->imports[i], error)) return EVQ_ERROR_SCHEMA;
    }
    return EVQ_OK;
}

/* The first module with packets from `*at` on, which moves past it, or NULL. */
static const evq_schema *next_listed(const greeting *g, uint32_t *at) {
    while (*at < g->count) {
        const evq_schema *schema = g->modules[(*at)++].schema;
        if (evqi_schema_is_serialized(schema)) return schema;
    }
    return NULL;
}

static void put_list(const greeting *g, evqi_sink *sink) {
    uint32_t at = 0;
    for (const evq_schema *schema; (schema = next_listed(g, &at)) != NULL;) {
        evqi_sink_bytes(sink, schema->name, strlen(schema->name) + 1);
        evqi_sink_number(sink, schema->fingerprint, FINGERPRINT_SIZE);
    }
}

static bool hash_list(const void *data, size_t size, void *user) {
    uint64_t *hash = user;
    for (size_t i = 0; i < size; i++) *hash = (*hash ^ ((const uint8_t *)data)[i]) * FNV_PRIME;
    return true;
}

static evq_status prepare_greeting(greeting *g, const evq_schema *schema, evq_error *error) {
    evq_status status = evqi_schema_check_version(schema, error);
    if (status) return status;
    g->count = schema->module_count;
    g->modules = g->count ? schema->modules : g->gathered;
    if (!g->count && (status = gather_modules(g, schema, error)) != EVQ_OK) return status;
    g->listed = 0;
    g->fingerprint = evqi_first_module(schema).schema->fingerprint;
    uint32_t at = 0;
    for (const evq_schema *each; (each = next_listed(g, &at)) != NULL; g->listed++)
        g->fingerprint = each->fingerprint;
    uint64_t hash = FNV_BASIS;
    evqi_sink sink = {.output = {hash_list, &hash}};
    put_list(g, &sink);
    g->list_size = (size_t)evqi_sink_size(&sink);
    if (g->listed > 1) g->fingerprint = hash;
    return EVQ_OK;
}

/* ---- Writing ---- */

static evq_status check_apart(const evq_schema *a, const evq_schema *b, evq_error *error) {
    for (const evq_type_info *info = a->types; info < a->types + a->type_count; info++) {
        const evq_type twin = evqi_type_is_serialized(info) ? evq_find_type(b, info->name) : EVQ_NO_TYPE;
        if (twin == EVQ_NO_TYPE || b->types[twin].id != info->id || !evqi_type_is_serialized(&b->types[twin]))
            continue;
        return evqi_error_set(
            error, EVQ_ERROR_SCHEMA,
            "the packets of `%s.%s` and `%s.%s` have one id: rename one, or give one module an import",
            a->name, info->name, b->name, info->name);
    }
    return EVQ_OK;
}

/* A module without imports makes its ids from its events' names alone, and its own decoder would take another
 * module's event of the same name for one of them. */
static evq_status check_ids(const greeting *g, evq_error *error) {
    for (uint32_t a = 0; a < g->count; a++) {
        for (uint32_t b = a + 1; !g->modules[a].schema->import_count && b < g->count; b++) {
            if (!g->modules[b].schema->import_count &&
                check_apart(g->modules[a].schema, g->modules[b].schema, error))
                return EVQ_ERROR_SCHEMA;
        }
    }
    return EVQ_OK;
}

evq_status evq_encode_hello(evq_writer *writer, const evq_schema *schema, evq_error *error) {
    greeting g;
    evq_status status = evqi_check_writer(writer, error);
    if (!status) status = prepare_greeting(&g, schema, error);
    if (!status) status = check_ids(&g, error);
    if (status) return status;
    const size_t room = writer->data ? writer->capacity - writer->size : SIZE_MAX;
    /* A program written for one schema has a buffer of exactly that size, and must go on working. */
    const bool has_list = g.listed > 1 && room != EVQ_HELLO_SIZE;
    const size_t size = EVQ_HELLO_SIZE + (has_list ? LIST_SIZE_SIZE + g.list_size : 0);
    if (size > room)
        return evqi_error_set(error, EVQ_ERROR_SPACE, "a hello needs %zu bytes and the buffer has %zu left",
                              size, room);
    evqi_sink sink = {0};
    if (writer->data) sink.buffer = evq_make_writer(writer->data + writer->size, size);
    evqi_sink_bytes(&sink, hello_magic, MAGIC_SIZE);
    evqi_sink_number(&sink, has_list ? 2 : 1, 4);
    evqi_sink_number(&sink, g.fingerprint, FINGERPRINT_SIZE);
    if (has_list) {
        evqi_sink_number(&sink, g.list_size, LIST_SIZE_SIZE);
        put_list(&g, &sink);
    }
    writer->size += size;
    return EVQ_OK;
}

/* ---- Reading ---- */

static evq_status refuse_lacking(const evq_schema *module, evq_error *error) {
    return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the peer lacks the module `%s`", module->name);
}

static evq_status compare_list(const greeting *g, const uint8_t *next, const uint8_t *end, evq_error *error) {
    uint32_t at = 0;
    while (next < end) {
        const char *name = (const char *)next;
        const uint8_t *name_end = memchr(name, 0, (size_t)(end - next));
        if (!name_end || end - name_end <= FINGERPRINT_SIZE)
            return evqi_error_set(error, EVQ_ERROR_MALFORMED, "the hello's list of modules is cut short");
        next = name_end + 1;
        const uint64_t fingerprint = evqi_get_number(&next, FINGERPRINT_SIZE);
        const evq_schema *own = next_listed(g, &at);
        const int order = own ? strcmp(name, own->name) : -1;
        if (order > 0) return refuse_lacking(own, error);
        if (order < 0) {
            evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "this side lacks the peer's module ");
            evqi_error_append_text(error, name, strlen(name));
            return EVQ_ERROR_INCOMPATIBLE;
        }
        if (fingerprint == own->fingerprint) continue;
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "the module `%s` has fingerprint %016" PRIx64 " at the peer and %016" PRIx64
                              " here",
                              own->name, fingerprint, own->fingerprint);
    }
    const evq_schema *own = next_listed(g, &at);
    return own ? refuse_lacking(own, error) : EVQ_OK;
}

/* With one fingerprint to go by, a module can be named only if the peer has exactly one of this side's. */
static evq_status refuse_fingerprint(const greeting *g, const evq_schema *schema, uint64_t fingerprint,
                                     evq_error *error) {
    const evq_schema *shared = NULL, *lacking = NULL;
    uint32_t at = 0;
    for (const evq_schema *each; (each = next_listed(g, &at)) != NULL;)
        *(each->fingerprint == fingerprint && !shared ? &shared : &lacking) = each;
    if (shared && lacking) return refuse_lacking(lacking, error);
    evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE, "the peer's schema has fingerprint %016" PRIx64 " and `%s`",
                   fingerprint, lacking ? lacking->name : schema->name);
    at = 0;
    for (const evq_schema *each; (each = next_listed(g, &at)) != NULL && each != lacking;)
        evqi_error_append(error, " with `%s`", each->name);
    evqi_error_append(error, " has %016" PRIx64, g->fingerprint);
    return EVQ_ERROR_INCOMPATIBLE;
}

/* Adds the list to `*size`, which is that of the hello so far. */
static evq_status read_list(const greeting *g, const evq_reader *reader, size_t *size, evq_error *error) {
    evq_status status = evqi_check_reader(reader, *size + LIST_SIZE_SIZE, "a hello", error);
    if (status) return status;
    const uint8_t *at = reader->data + reader->position + *size;
    const size_t list_size = (size_t)evqi_get_number(&at, LIST_SIZE_SIZE);
    if (list_size > INT32_MAX)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED,
                              "the hello's list of modules has an impossible size");
    *size += LIST_SIZE_SIZE + list_size;
    status = evqi_check_reader(reader, *size, "a hello", error);
    return status ? status : compare_list(g, at, at + list_size, error);
}

evq_status evq_decode_hello(evq_reader *reader, const evq_schema *schema, evq_error *error) {
    greeting g;
    evq_status status = prepare_greeting(&g, schema, error);
    if (!status) status = evqi_check_reader(reader, EVQ_HELLO_SIZE, "a hello", error);
    if (status) return status;
    const uint8_t *at = reader->data + reader->position;
    if (memcmp(at, hello_magic, MAGIC_SIZE) != 0)
        return evqi_error_set(error, EVQ_ERROR_MALFORMED, "there is no evq hello at byte %zu",
                              reader->position);
    at += MAGIC_SIZE;
    const uint64_t version = evqi_get_number(&at, 4), fingerprint = evqi_get_number(&at, FINGERPRINT_SIZE);
    if (!version || version > EVQ_PACKET_VERSION) {
        return evqi_error_set(error, EVQ_ERROR_INCOMPATIBLE,
                              "the peer's packets are version %" PRIu64
                              " and this library reads up to version %d",
                              version, EVQ_PACKET_VERSION);
    }
    size_t size = EVQ_HELLO_SIZE;
    if (version > 1 && (status = read_list(&g, reader, &size, error)) != EVQ_OK) return status;
    if (fingerprint != g.fingerprint) return refuse_fingerprint(&g, schema, fingerprint, error);
    reader->position += size;
    return EVQ_OK;
}
