/* Small modules made at run time, for tests that need many or need them to differ. */
#ifndef EVQ_TESTS_MODS_H
#define EVQ_TESTS_MODS_H

#include <evq/builder.h>

#include "saga_events.h"

#include "packet/fixtures.h"

enum { MOST_MODS = 256 };
static evq_builder *builders[MOST_MODS];
static size_t builder_count;

static inline evq_builder *begin_mod(const char *name) {
    assert_in_range(builder_count, 0, MOST_MODS - 1);
    return builders[builder_count++] = evq_builder_create(name, NULL, NULL, &error);
}

/* A module of one event, which has a u32 `n` unless it is given fields. */
static inline const evq_schema *finish_mod(evq_builder *builder, evq_event_spec spec) {
    static const evq_field n = {.name = "n", .kind = EVQ_KIND_U32};
    if (!spec.fields) spec.fields = &n, spec.field_count = 1;
    assert_ok(evq_builder_add_event(builder, &spec, &error));
    const evq_schema *schema = evq_builder_finish(builder, &error);
    assert_non_null(schema);
    return schema;
}

static inline const evq_schema *make_mod(const char *name, evq_event_spec spec) {
    return finish_mod(begin_mod(name), spec);
}

static inline const evq_schema *mod_with(const char *name, const char *event) {
    return make_mod(name, (evq_event_spec){.name = event});
}

/* It has nothing that is serialized. */
static inline const evq_schema *local_mod(const char *name, const char *event) {
    return make_mod(name, (evq_event_spec){.name = event, .is_local = true});
}

static inline int destroy_mods(void **state) {
    (void)state;
    while (builder_count) evq_builder_destroy(builders[--builder_count]);
    return 0;
}

static inline evq_bus *bus_with_all(const evq_schema *const *schemas) {
    evq_bus *bus = evq_create(*schemas, &(evq_config){.on_error = count_errors});
    while (*++schemas) assert_int_equal(evq_add_schema(bus, *schemas), EVQ_OK);
    return bus;
}

/* A bus with these schemas, added in this order. */
#define BUS_WITH(...) bus_with_all((const evq_schema *const[]){__VA_ARGS__, NULL})

static inline evq_handle post_named(evq_bus *bus, const char *name, uint32_t n) {
    const evq_handle handle = evq_post(bus, evq_find_type(evq_get_schema(bus), name), 1, &n, evq_after(5));
    assert_true(handle.id);
    return handle;
}

static inline const char *name_of(const evq_event *event) {
    return evq_type_name(event->schema, event->type);
}

/* Two cells, whose padding is full of `filler`. */
static inline void fill_cells(padded_cell cells[2], int filler) {
    memset(cells, filler, 2 * sizeof *cells);
    for (int i = 0; i < 2; i++) cells[i].tag = (uint8_t)(i + 1), cells[i].weight = 2.5;
}

static inline void assert_cell(const padded_cell *cell, int tag) {
    assert_int_equal((uintptr_t)cell % 64, 0);
    assert_true(cell->tag == tag && cell->weight == 2.5);
}

#endif
