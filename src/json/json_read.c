/* Reading a whole event: its type, whom it is for and when, and then its arguments. */
#include <evq/json.h>

#include <string.h>

#include "base/error.h"
#include "base/event.h"
#include "base/fields.h"
#include "base/names.h"
#include "base/utf8.h"
#include "object/object.h"
#include "json/json_values.h"

typedef enum document_key {
    EVENT,
    ARGS,
    TARGET,
    SENDER,
    PRIORITY,
    PHASE,
    HOPS,
    MISSED,
    TIME,
    DELAY,
    NEXT_FRAME,
    PERIOD,
    SKIPPING,
    REPLACING,
    UNIQUE,
    VERSION,
    META,
    KEY_COUNT
} document_key;

/* Each key is described as a field, so that its value is checked as an argument's is. */
static const evq_field keys[KEY_COUNT] = {
    [EVENT] = {.name = "event", .kind = EVQ_KIND_STRING},
    [ARGS] = {.name = "args"},
    [TARGET] = {.name = "target", .kind = EVQ_KIND_U64},
    [SENDER] = {.name = "sender", .kind = EVQ_KIND_U64},
    [PRIORITY] = {.name = "priority", .kind = EVQ_KIND_I32},
    [PHASE] = {.name = "phase", .kind = EVQ_KIND_STRING},
    [HOPS] = {.name = "hops", .kind = EVQ_KIND_U32},
    [MISSED] = {.name = "missed", .kind = EVQ_KIND_U64},
    [TIME] = {.name = "time", .kind = EVQ_KIND_I64},
    [DELAY] = {.name = "delay", .kind = EVQ_KIND_I64},
    [NEXT_FRAME] = {.name = "next_frame", .kind = EVQ_KIND_BOOL},
    [PERIOD] = {.name = "period", .kind = EVQ_KIND_I64},
    [SKIPPING] = {.name = "skipping", .kind = EVQ_KIND_BOOL},
    [REPLACING] = {.name = "replacing", .kind = EVQ_KIND_BOOL},
    [UNIQUE] = {.name = "unique", .kind = EVQ_KIND_BOOL},
    [VERSION] = {.name = "version", .kind = EVQ_KIND_U32},
    [META] = {.name = "meta"},
};

typedef struct document {
    evqi_json_reader reader;
    evqi_json whole;
    evqi_json values[KEY_COUNT]; /* `start` is NULL for a key that is not there */
    evq_event event;
    evq_when when;
} document;

static bool has(const document *d, document_key k) {
    return d->values[k].start != NULL;
}

static bool refuse_document(document *d, evqi_json where, evq_status status, const char *message) {
    evqi_error_set(&d->reader.error, status, "%s", message);
    return evqi_json_blame(&d->reader, where);
}

static bool refuse_key(document *d, evqi_json where) {
    char name[EVQI_NAME_SIZE];
    evqi_json_unescape(where, name, sizeof name);
    evqi_error_set(&d->reader.error, EVQ_ERROR_NAME,
                   "an event keeps its arguments in `args`, and has no key ");
    evqi_error_append_unknown(&d->reader.error, name, keys, KEY_COUNT, sizeof *keys);
    return evqi_json_blame(&d->reader, where);
}

/* Keys come in any order, so they are all found before any is read. */
static bool find_keys(document *d) {
    if (*d->whole.start != '{') {
        evqi_error_set(&d->reader.error, EVQ_ERROR_MALFORMED, "an event is a JSON object, not ");
        return evqi_json_blame_value(&d->reader, d->whole);
    }
    evqi_json name, value;
    for (evqi_json rest = d->whole; evqi_json_next(&rest, &name) && evqi_json_next(&rest, &value);) {
        int k = 0;
        while (k < KEY_COUNT && !evqi_json_is(name, keys[k].name)) k++;
        if (k == KEY_COUNT) return refuse_key(d, name);
        if (has(d, (document_key)k)) {
            evqi_error_set(&d->reader.error, EVQ_ERROR_MALFORMED, "`%s` is given twice", keys[k].name);
            return evqi_json_blame(&d->reader, name);
        }
        d->values[k] = value;
    }
    return true;
}

/* Leaves `*place` as it is if the key is not there. */
static bool read_key(document *d, document_key k, void *place) {
    const evqi_path path = {NULL, keys[k].name, EVQI_NO_INDEX};
    return !has(d, k) || evqi_json_read_item(&d->reader, &keys[k], d->values[k], place, &path);
}

static bool read_version(document *d) {
    uint32_t version = EVQ_JSON_VERSION;
    if (!read_key(d, VERSION, &version)) return false;
    if (version == EVQ_JSON_VERSION) return true;
    evqi_error_set(&d->reader.error, EVQ_ERROR_INCOMPATIBLE, "this library reads version %d, not ",
                   EVQ_JSON_VERSION);
    return evqi_json_blame_value(&d->reader, d->values[VERSION]);
}

static bool read_type(document *d, const evq_schema *schema) {
    if (!has(d, EVENT))
        return refuse_document(d, d->whole, EVQ_ERROR_MALFORMED,
                               "the key `event`, which names the type, is missing");
    if (!read_key(d, EVENT, NULL)) return false;
    char name[EVQI_FULL_NAME_SIZE + 1];
    evqi_json_unescape(d->values[EVENT], name, sizeof name);
    const evq_type_info *type = evqi_type_named(schema, name, &d->reader.error);
    if (!type || evqi_check_serializable(type, EVQ_ERROR_VALUE, &d->reader.error)) {
        return evqi_json_blame(&d->reader, d->values[EVENT]);
    }
    d->event = evqi_plain_event(schema, (evq_type)(type - schema->types), NULL);
    return true;
}

static bool read_phase(document *d) {
    if (!has(d, PHASE)) return true;
    if (!read_key(d, PHASE, NULL)) return false;
    char name[EVQI_NAME_SIZE + 1];
    evqi_json_unescape(d->values[PHASE], name, sizeof name);
    const evq_phase_info *phase = evqi_phase_named(d->event.schema, name, &d->reader.error);
    if (!phase) return evqi_json_blame(&d->reader, d->values[PHASE]);
    d->event.phase = (evq_phase)(phase - d->event.schema->phases);
    return true;
}

static bool read_envelope(document *d) {
    evq_event *event = &d->event;
    const bool is_for_all = has(d, TARGET) && evqi_json_is(d->values[TARGET], "all");
    return (is_for_all || read_key(d, TARGET, &event->target)) && read_key(d, SENDER, &event->sender) &&
           read_key(d, PRIORITY, &event->priority) && read_phase(d) && read_key(d, TIME, &event->time) &&
           read_key(d, HOPS, &event->hops) && read_key(d, MISSED, &event->missed);
}

static bool read_when(document *d) {
    evq_time period = 0;
    bool is_next_frame = false, is_skipping = false;
    if (!read_key(d, PERIOD, &period) || !read_key(d, NEXT_FRAME, &is_next_frame) ||
        !read_key(d, SKIPPING, &is_skipping)) {
        return false;
    }
    evq_time delay = period;
    if (!read_key(d, DELAY, &delay)) return false;
    if (has(d, TIME) + has(d, DELAY) + is_next_frame > 1) {
        return refuse_document(d, d->values[is_next_frame ? NEXT_FRAME : DELAY], EVQ_ERROR_TIME,
                               "give only one of `time`, `delay` and `next_frame`");
    }
    if (has(d, PERIOD) && period <= 0)
        return refuse_document(d, d->values[PERIOD], EVQ_ERROR_TIME, "`period` must be above 0");
    if (is_skipping && !period)
        return refuse_document(d, d->values[SKIPPING], EVQ_ERROR_TIME, "`skipping` needs a `period`");
    d->when = has(d, TIME) ? evq_at(d->event.time) : is_next_frame ? evq_next_frame() : evq_after(delay);
    if (period) d->when = evq_with_period(d->when, period);
    if (is_skipping) d->when = evq_with_skipping(d->when);
    return true;
}

static bool read_coalescing(document *d) {
    bool is_replacing = false, is_unique = false;
    if (!read_key(d, REPLACING, &is_replacing) || !read_key(d, UNIQUE, &is_unique)) return false;
    if (is_replacing && is_unique)
        return refuse_document(d, d->values[UNIQUE], EVQ_ERROR_VALUE,
                               "give only one of `replacing` and `unique`");
    if (is_replacing) d->when = evq_with_replacing(d->when);
    if (is_unique) d->when = evq_with_unique(d->when);
    return true;
}

/* With no block, this checks the arguments and leaves the size of one in the reader. */
static bool read_args(document *d, char *block) {
    const evq_type_info *type = &d->event.schema->types[d->event.type];
    const evqi_path root = {NULL, type->name, EVQI_NO_INDEX};
    d->reader.block = block;
    d->reader.used = type->args.size;
    if (block) evqi_init_struct(&type->args, block);
    if (!has(d, ARGS)) return true;
    if (*d->values[ARGS].start == '{')
        return evqi_json_read_struct(&d->reader, &type->args, d->values[ARGS], block, &root);
    evqi_error_set(&d->reader.error, EVQ_ERROR_VALUE, "`args` takes an object, not ");
    return evqi_json_blame_value(&d->reader, d->values[ARGS]);
}

static bool check_document(document *d, const evq_schema *schema) {
    if (evqi_json_check(&d->whole, keys[META].name, &d->reader.error))
        return evqi_json_blame(&d->reader, d->whole);
    return find_keys(d) && read_version(d) && read_type(d, schema) && read_envelope(d) && read_when(d) &&
           read_coalescing(d) && read_args(d, NULL);
}

/* Columns count characters, as editors do, and a line ends at LF, CRLF or CR. */
static void report_with_position(const evqi_json_reader *reader, const char *text, evq_error *error) {
    size_t line = 1, column = 1;
    for (const char *at = text; at < reader->fault; at++) {
        if (*at == '\r' || *at == '\n') {
            line += *at == '\r' || at == text || at[-1] != '\r';
            column = 1;
        } else if (!evqi_utf8_continues(*at)) {
            column++;
        }
    }
    evqi_error_set(error, reader->error.status, "line %zu, column %zu: %s", line, column,
                   reader->error.message);
}

static evq_object *make_object(document *d, const evq_allocator *allocator, evq_error *error) {
    evqi_memory memory;
    if (evqi_memory_from(&memory, allocator, error)) return NULL;
    evqi_block block;
    if (evqi_block_allocate(&block, &memory, d->reader.used, &d->event.schema->types[d->event.type], error))
        return NULL;
    read_args(d, block.bytes);
    d->event.args = block.bytes;
    evq_object *object = evq_object_copy(&d->event, allocator, error);
    evqi_block_release(&block, &memory);
    return object;
}

evq_object *evq_json_read(const evq_schema *schema, const char *text, size_t length, evq_when *when,
                          const evq_allocator *allocator, evq_error *error) {
    if (evqi_schema_check_version(schema, error)) return NULL;
    if (!text) {
        evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the text is NULL");
        return NULL;
    }
    const char *start = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    document d = {.whole = {start, text + length}};
    if (!check_document(&d, schema)) {
        report_with_position(&d.reader, start, error);
        return NULL;
    }
    evq_object *object = make_object(&d, allocator, error);
    if (object && when) *when = d.when;
    return object;
}
