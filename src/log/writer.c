#include "log/writer.h"

#include <errno.h>
#include <inttypes.h>

#include "base/schema.h"
#include "core/modules.h"
#include "core/visit.h"
#include "log/module_blocks.h"
#include "packet/values.h"
#include "save/save.h"

enum { SLACK = EVQI_LONGEST_HEAD + EVQI_LONGEST_QUICK_ARGS, SMALLEST_BLOCK = 2 * SLACK };

/* ---- Blocks ---- */

static void fail_output(evqi_log_writer *writer) {
    writer->status = evqi_fail(writer->bus, EVQ_ERROR_IO, "recording stops after %" PRIu64 " bytes: %s",
                               writer->blocks.size, writer->is_file ? strerror(errno) : "the output failed");
}

static uint8_t *payload_of(const evqi_log_writer *writer) {
    return writer->block.data + EVQI_BLOCK_HEADER_SIZE;
}

static size_t room_left(const evqi_log_writer *writer) {
    return (size_t)(writer->block.data + writer->block.size - writer->at);
}

static void write_block(evqi_log_writer *writer, evqi_block_kind kind) {
    const uint32_t size = (uint32_t)(writer->at - payload_of(writer));
    writer->at = payload_of(writer);
    if (writer->status == EVQ_OK && !evqi_write_block(&writer->blocks, kind, writer->block.data, size))
        fail_output(writer);
}

void evqi_log_flush(evqi_log_writer *writer) {
    if (writer->at != payload_of(writer)) write_block(writer, EVQI_BLOCK_RECORDS);
}

void evqi_log_finish(evqi_log_writer *writer) {
    evqi_log_flush(writer);
    write_block(writer, EVQI_BLOCK_LOG_END);
}

static void require_version(evqi_log_writer *writer, uint32_t version) {
    if (writer->blocks.version >= version) return;
    evqi_log_flush(writer);
    if (writer->status == EVQ_OK && !evqi_write_later_version(&writer->blocks, version)) fail_output(writer);
    writer->blocks.version = version;
}

/* Enlarges the block, which must be empty, to hold `size` bytes of payload. */
static bool grow_block(evqi_log_writer *writer, size_t size) {
    size += EVQI_BLOCK_HEADER_SIZE;
    uint8_t *larger = size <= EVQI_LARGEST_BLOCK ? evqi_allocate(writer->bus, size) : NULL;
    if (!larger) {
        writer->status = evqi_fail_for_memory(writer->bus, "record", "a block of the log");
        return false;
    }
    evqi_release(writer->bus, writer->block.data, writer->block.size);
    writer->block.data = larger;
    writer->block.size = size;
    writer->at = payload_of(writer);
    writer->limit = larger + size - SLACK;
    return true;
}

/* Makes room for a head and `size` bytes. */
static bool reserve(evqi_log_writer *writer, size_t size) {
    size += EVQI_LONGEST_HEAD;
    if (size > room_left(writer)) evqi_log_flush(writer);
    return writer->status == EVQ_OK && (size <= room_left(writer) || grow_block(writer, size + size / 2));
}

/* ---- Events ---- */

/* The slot that holds a file, or else the one whose turn it is to be reused. */
static uint32_t slot_for(const evqi_log_writer *writer, const char *file) {
    for (uint32_t slot = 0; slot < EVQI_FILE_SLOTS && writer->files[slot]; slot++) {
        if (writer->files[slot] == file) return slot;
    }
    return writer->next_slot;
}

static void write_site(evqi_log_writer *writer, evq_type type, evq_site site) {
    evqi_written_type *written = &writer->types[type];
    if (written->file == site.file && written->line == site.line) return;
    const uint32_t slot = slot_for(writer, site.file);
    const size_t name_size = site.file && writer->files[slot] != site.file ? strlen(site.file) + 1 : 0;
    if (!reserve(writer, name_size)) return;
    uint8_t *at = writer->at;
    *at++ = EVQI_ITEM_SITE | (name_size ? EVQI_TAG_NAME : 0);
    at = evqi_put_varint(at, type);
    at = evqi_put_varint(at, site.file ? slot + 1 : 0);
    at = evqi_put_varint(at, (uint32_t)site.line);
    if (name_size) {
        memcpy(at, site.file, name_size);
        writer->files[slot] = site.file;
        writer->next_slot = (slot + 1) % EVQI_FILE_SLOTS;
    }
    writer->at = at + name_size;
    written->file = site.file;
    written->line = site.line;
}

static uint8_t *put_options(uint8_t *at, const evq_pending *pending, bool is_from_worker) {
    const evq_event *event = &pending->event;
    const evq_type_info *type = &event->schema->types[event->type];
    const unsigned options =
        (event->priority != type->priority ? EVQI_OPTION_PRIORITY : 0U) |
        (event->phase != type->phase ? EVQI_OPTION_PHASE : 0U) |
        (event->sender != EVQ_NO_SENDER ? EVQI_OPTION_SENDER : 0U) |
        (pending->period ? EVQI_OPTION_PERIOD : 0U) | (event->hops ? EVQI_OPTION_HOPS : 0U) |
        (event->missed ? EVQI_OPTION_MISSED : 0U) | (pending->is_next_frame ? EVQI_OPTION_NEXT_FRAME : 0U) |
        (pending->is_skipping ? EVQI_OPTION_SKIPPING : 0U) | (pending->is_paused ? EVQI_OPTION_PAUSED : 0U) |
        (is_from_worker ? EVQI_OPTION_WORKER : 0U);
    if (!options) return at;
    const uint64_t numbers[EVQI_NUMBERED_OPTIONS] = {evqi_zigzag((uint64_t)event->priority),
                                                     event->phase,
                                                     event->sender,
                                                     (uint64_t)pending->period,
                                                     event->hops,
                                                     event->missed};
    at = evqi_put_varint(at, options);
    for (unsigned i = 0; i < EVQI_NUMBERED_OPTIONS; i++) {
        if (options >> i & 1) at = evqi_put_varint(at, numbers[i]);
    }
    return at;
}

/* Writes a record up to its arguments at `writer->at`, and returns where they go. It changes no state, since
 * they may not fit. */
static uint8_t *put_head(const evqi_log_writer *writer, evqi_item_kind kind, const evq_pending *pending,
                         uint64_t clock) {
    const evq_event *event = &pending->event;
    unsigned tag = kind;
    uint8_t *at = writer->at + 1;
    if (clock != writer->clock) {
        tag |= EVQI_TAG_CLOCK;
        at = evqi_put_varint(at, evqi_zigzag(clock - writer->clock));
    }
    if (event->handle.id != (kind == EVQI_ITEM_POST ? writer->last_handle + 1 : 0)) {
        tag |= EVQI_TAG_HANDLE;
        at = evqi_put_varint(at, evqi_zigzag(event->handle.id - writer->last_handle));
    }
    at = evqi_put_varint(at, event->type);
    at = evqi_put_varint(at, event->target + 1);
    at = evqi_put_varint(at, (uint64_t)pending->time_left);
    uint8_t *end = put_options(at, pending, kind == EVQI_ITEM_POST && evqi_is_admitting(writer->bus));
    *writer->at = (uint8_t)(end == at ? tag : tag | EVQI_TAG_OPTIONS);
    return end;
}

/* Arguments that no reader would accept are left out, as an @local event's are, rather than end the log. */
static void lose_args(evqi_log_writer *writer, const evq_type_info *type, const void *args) {
    if (writer->has_lost_args) return;
    writer->has_lost_args = true;
    evq_error error;
    evq_writer sizer = evq_make_sizer();
    evqi_values_write(&sizer, 0, type, args, &error);
    evqi_fail(writer->bus, error.status, "the log leaves out the arguments of such events: %s",
              error.message);
}

/* False if the arguments do not fit in the block. */
static bool try_event(evqi_log_writer *writer, evqi_item_kind kind, const evq_pending *pending) {
    const evq_event *event = &pending->event;
    const evq_type_info *type = &event->schema->types[event->type];
    const uint64_t clock = (uint64_t)event->time - (uint64_t)pending->time_left;
    uint8_t *at = put_head(writer, kind, pending, clock);
    evq_writer args = evq_make_writer(at, room_left(writer) - (size_t)(at - writer->at));
    const bool has_args = !type->is_local && (kind == EVQI_ITEM_POST || kind == EVQI_ITEM_SEND);
    const evq_status status = has_args ? evqi_values_write(&args, 0, type, event->args, NULL) : EVQ_OK;
    if (status == EVQ_ERROR_SPACE) return false;
    if (!has_args || status != EVQ_OK) *writer->at |= EVQI_TAG_NO_ARGS;
    writer->at = at + args.size;
    writer->clock = clock;
    if (kind == EVQI_ITEM_POST) writer->last_handle = event->handle.id;
    if (status != EVQ_OK) lose_args(writer, type, event->args);
    return true;
}

static void write_logged_event(evqi_log_writer *writer, evqi_item_kind kind, const evq_pending *pending) {
    evqi_log_room(writer);
    if (try_event(writer, kind, pending)) return;
    const evq_event *event = &pending->event;
    evq_writer sizer = evq_make_sizer();
    evqi_values_write(&sizer, 0, &event->schema->types[event->type], event->args, NULL);
    if (reserve(writer, sizer.size)) try_event(writer, kind, pending);
}

void evqi_log_write_answer(evqi_log_writer *writer, const evq_event *event, evqi_outcome outcome) {
    const evq_type_info *type = &event->schema->types[event->type];
    evq_writer sizer = evq_make_sizer();
    const bool can_store = !type->is_local && evqi_values_write(&sizer, 0, type, event->args, NULL) == EVQ_OK;
    EVQI_ASSERT(!can_store || writer->blocks.version >= EVQI_LOG_MODULES_VERSION);
    const bool has_room = can_store && reserve(writer, sizer.size);
    evqi_log_write_end(writer, outcome);
    if (has_room) {
        evq_writer args = evq_make_writer(writer->at, room_left(writer));
        evqi_values_write(&args, 0, type, event->args, NULL);
        writer->at[-1] |= EVQI_TAG_ANSWER;
        writer->at += args.size;
    } else if (!can_store && !type->is_local) {
        lose_args(writer, type, event->args);
    }
}

/* ---- Modules ---- */

static bool learn_types(evqi_log_writer *writer, evq_module module) {
    const evq_schema *schema = evq_get_schema(writer->bus);
    const size_t kept = writer->type_storage.size;
    const uint64_t needed = (uint64_t)schema->type_count * sizeof(evqi_written_type);
    if (needed > kept) {
        if (evqi_buffer_reserve(&writer->type_storage, needed + kept, kept, NULL) != EVQ_OK) return false;
        writer->types = (evqi_written_type *)(void *)writer->type_storage.data;
    }
    for (evq_type type = module.first_type; type < module.first_type + module.schema->type_count; type++) {
        const evq_type_info *info = &schema->types[type];
        size_t size;
        const bool is_quick =
            !info->is_local && evqi_values_are_plain(info, &size) && size <= EVQI_LONGEST_QUICK_ARGS;
        writer->types[type] = (evqi_written_type){.plain_size = is_quick ? (uint32_t)size : UINT32_MAX};
    }
    return true;
}

static void write_module(evqi_log_writer *writer, evq_module module, evqi_block_kind kind) {
    require_version(writer, EVQI_LOG_MODULES_VERSION);
    evqi_log_flush(writer);
    if (writer->status != EVQ_OK) return;
    const bool is_added = kind == EVQI_BLOCK_ADD_MODULE;
    evq_error error;
    evqi_sink sink = {0};
    evq_status status = evqi_module_block_write(writer->bus, module, is_added, &sink, &error);
    if (status == EVQ_OK && reserve(writer, (size_t)evqi_sink_size(&sink))) {
        sink = (evqi_sink){.buffer = evq_make_writer(writer->at, room_left(writer))};
        status = evqi_module_block_write(writer->bus, module, is_added, &sink, &error);
        writer->at += sink.buffer.size;
    }
    if (status != EVQ_OK) {
        writer->status = evqi_fail(writer->bus, status, "cannot record module `%s`: %s", module.schema->name,
                                   error.message);
    }
    write_block(writer, kind);
}

bool evqi_log_add_module(evqi_log_writer *writer, evq_module module) {
    if (learn_types(writer, module)) {
        write_module(writer, module, EVQI_BLOCK_ADD_MODULE);
        return true;
    }
    evqi_log_flush(writer);
    if (writer->status == EVQ_OK) writer->status = evqi_fail_for_memory(writer->bus, "record", "a module");
    return false;
}

/* Files are known by their names' addresses, and the module's library may leave its own to another. So every
 * site is written afresh. */
void evqi_log_remove_module(evqi_log_writer *writer, evq_module module) {
    static const char no_such_file[1];
    write_module(writer, module, EVQI_BLOCK_REMOVE_MODULE);
    const uint32_t count = evq_get_schema(writer->bus)->type_count;
    for (evq_type type = 0; type < count; type++) writer->types[type].file = no_such_file;
    for (uint32_t slot = 0; slot < EVQI_FILE_SLOTS; slot++) writer->files[slot] = NULL;
    writer->next_slot = 0;
}

/* ---- Saves ---- */

static bool write_save_bytes(const void *data, size_t size, void *user) {
    evqi_log_writer *writer = user;
    for (const uint8_t *bytes = data; size;) {
        if (!room_left(writer)) write_block(writer, EVQI_BLOCK_SAVE_PART);
        const size_t part = size < room_left(writer) ? size : room_left(writer);
        memcpy(writer->at, bytes, part);
        writer->at += part;
        bytes += part;
        size -= part;
    }
    return true; /* the writer reports its own failure */
}

static bool write_if_local(const evqi_entry *entry, void *user) {
    evqi_log_writer *writer = user;
    const evq_schema *schema = evq_get_schema(writer->bus);
    if (!schema->types[entry->type].is_local) return true;
    const evq_pending pending = evqi_pending_of(entry, evqi_clock(writer->bus, entry->phase), schema);
    write_logged_event(writer, EVQI_ITEM_LOCAL, &pending);
    return true;
}

/* Returns whether it left out any @local events. */
static bool write_save(evqi_log_writer *writer) {
    evqi_log_flush(writer);
    if (writer->status != EVQ_OK) return false;
    evq_save_info info = {0};
    evq_error error;
    /* Every type is kept, since even one that is never saved can be the base that evq-log is asked about. */
    const evqi_numbering all = {.schema = evq_get_schema(writer->bus)};
    if (evqi_save_run_numbered(writer->bus, &all, (evq_output){write_save_bytes, writer}, &info, &error) !=
        EVQ_OK)
        writer->status = evqi_fail(writer->bus, error.status, "cannot record a save: %s", error.message);
    write_block(writer, EVQI_BLOCK_SAVE_END);
    writer->last_handle = evqi_next_serial(writer->bus) - 1;
    return info.left_out != 0;
}

static void write_locals(evqi_log_writer *writer) {
    evqi_visit_in_order(writer->bus, write_if_local, writer);
}

/* ---- Other calls ---- */

void evqi_log_write_handle(evqi_log_writer *writer, evqi_item_kind kind, evq_handle handle) {
    uint8_t *at = evqi_log_room(writer);
    *at = (uint8_t)kind;
    writer->at = evqi_put_varint(at + 1, writer->last_handle - handle.id);
}

static void write_filter(evqi_log_writer *writer, evqi_item_kind kind, const evqi_filter *filter) {
    uint8_t *at = evqi_log_room(writer);
    *at++ = (uint8_t)(kind | (filter->has_target ? EVQI_TAG_TARGET : 0U) |
                      (filter->has_sender ? EVQI_TAG_SENDER : 0U));
    at = evqi_put_varint(at, (uint32_t)(filter->type + 1));
    if (filter->has_target) at = evqi_put_varint(at, filter->target + 1);
    if (filter->has_sender) at = evqi_put_varint(at, filter->sender + 1);
    writer->at = at;
}

static void write_dispatch(evqi_log_writer *writer, const evqi_item *item) {
    uint8_t *at = evqi_log_room(writer);
    *at++ = (uint8_t)(item->kind == EVQI_ITEM_POLL ? EVQI_ITEM_DISPATCH | EVQI_TAG_POLL : item->kind);
    if (item->kind != EVQI_ITEM_DISPATCH_END) {
        at = evqi_log_put_clock(writer, at, item->now);
        at = evqi_put_varint(at, (uint32_t)(item->phase + 1));
        at = evqi_put_varint(at, item->budget + 1);
    }
    writer->at = at;
}

static void write_run(evqi_log_writer *writer, const evqi_item *item) {
    require_version(writer, EVQI_LOG_MODULES_VERSION);
    uint8_t *at = evqi_log_room(writer);
    const unsigned end = item->budget == 1 ? EVQI_TAG_STEP : item->now == EVQ_FOREVER ? EVQI_TAG_FOREVER : 0U;
    *at++ = (uint8_t)(EVQI_ITEM_DISPATCH | EVQI_TAG_RUN | end);
    writer->at = end ? at : evqi_log_put_clock(writer, at, item->now);
}

void evqi_log_write_item(evqi_log_writer *writer, const evqi_item *item) {
    switch (item->kind) {
    case EVQI_ITEM_POST:
    case EVQI_ITEM_SEND:
        if (item->kind == EVQI_ITEM_SEND) writer->running = NULL;
        write_site(writer, item->subject->now.event.type, item->subject->site);
        write_logged_event(writer, item->kind, &item->subject->now);
        break;
    case EVQI_ITEM_RESCHEDULE:
    case EVQI_ITEM_PAUSE:
    case EVQI_ITEM_RESUME: write_logged_event(writer, item->kind, &item->subject->now); break;
    case EVQI_ITEM_CANCEL: evqi_log_write_handle(writer, item->kind, item->subject->now.event.handle); break;
    case EVQI_ITEM_CANCEL_MATCHING:
    case EVQI_ITEM_FORGET: write_filter(writer, item->kind, &item->filter); break;
    case EVQI_ITEM_SAVE:
        if (write_save(writer)) write_locals(writer);
        break;
    case EVQI_ITEM_RUN: write_run(writer, item); break;
    default: write_dispatch(writer, item); break;
    }
}

/* ---- Life cycle ---- */

/* An answer comes in the middle of a delivery, which is too late to change the version. */
static uint32_t first_version_for(const evq_schema *schema) {
    bool needs_later = schema->module_count != 0;
    for (evq_type type = 0; type < schema->type_count; type++)
        needs_later |= schema->types[type].is_query && !schema->types[type].is_local;
    return needs_later ? EVQI_LOG_MODULES_VERSION : EVQI_LOG_FIRST_VERSION;
}

evq_status evqi_log_writer_init(evqi_log_writer *writer, evq_bus *bus, evq_output output, bool is_file,
                                size_t block_size) {
    const evq_module first = evqi_first_module(evq_get_schema(bus));
    *writer =
        (evqi_log_writer){.bus = bus,
                          .type_storage = {.memory = &bus->memory},
                          .blocks = {.output = output, .version = first_version_for(evq_get_schema(bus))},
                          .is_file = is_file};
    if (!learn_types(writer, first)) return evqi_fail_for_memory(bus, "start", "recording");
    if (!grow_block(writer, block_size < SMALLEST_BLOCK ? SMALLEST_BLOCK : block_size)) return writer->status;
    if (!evqi_write_log_header(&writer->blocks)) fail_output(writer);
    const bool has_locals = write_save(writer);
    for (uint32_t at = 0; at < evqi_module_count(bus); at++) {
        const evq_module module = evqi_module_at(bus, at);
        if (module.schema != first.schema) evqi_log_add_module(writer, module);
    }
    if (has_locals) write_locals(writer);
    return writer->status;
}

void evqi_log_writer_destroy(evqi_log_writer *writer) {
    evqi_buffer_release(&writer->type_storage);
    evqi_release(writer->bus, writer->block.data, writer->block.size);
}
