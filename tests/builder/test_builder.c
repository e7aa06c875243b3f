#include <evq/builder.h>
#include <evq/json.h>
#include <stdio.h>
#include <stdlib.h>

#include "builder_dlc_events.h"
#include "support/testing.h"

#define COUNT(array) (uint32_t)(sizeof(array) / sizeof *(array))
#define FIELDS(...)                                                                                          \
    .fields = (const evq_field[]){__VA_ARGS__}, .field_count = COUNT(((const evq_field[]){__VA_ARGS__}))

/* An allocator that counts what is held, and fails once `allowed` runs out. */
typedef struct budget {
    size_t held;
    long allowed;
} budget;

static void *allocate_within(size_t size, void *user) {
    budget *limit = user;
    if (limit->allowed-- == 0) return NULL;
    limit->held += size;
    return malloc(size);
}

static void release_within(void *memory, size_t size, void *user) {
    ((budget *)user)->held -= size;
    free(memory);
}

/* ---- Beside evqc ---- */

/* The declaration of a generated event, which says no more than its schema did. */
static evq_event_spec spec_of(const evq_schema *schema, const evq_schema *host, const evq_type_info *info) {
    const evq_type_info *base = info->base;
    if (base && strchr(base->name, '.')) base = &host->types[evq_find_type(host, base->name)];
    const uint32_t inherited = base ? base->args.field_count : 0;
    const bool has_priority = info->priority != (base ? base->priority : 0);
    return (evq_event_spec){
        .name = info->name,
        .former_names = info->former_names,
        .fields = info->args.field_count ? info->args.fields + inherited : NULL,
        .field_count = info->args.field_count - inherited,
        .base = base ? info->base->name : NULL,
        .phase = info->phase != (base ? base->phase : 0) ? schema->phases[info->phase].name : NULL,
        .priority = has_priority ? info->priority : 0,
        .has_priority = has_priority,
        .is_abstract = info->is_abstract,
        .is_local = info->is_local && !(base && base->is_local),
        .is_query = info->is_query,
    };
}

static void assert_same_struct(const evq_struct_info *built, const evq_struct_info *generated) {
    assert_int_equal(built->size, generated->size);
    assert_int_equal(built->alignment, generated->alignment);
    assert_int_equal(built->has_indirect, generated->has_indirect);
    assert_int_equal(built->field_count, generated->field_count);
    for (uint32_t i = 0; i < built->field_count; i++) {
        const evq_field *a = &built->fields[i], *b = &generated->fields[i];
        assert_string_equal(a->name, b->name);
        assert_int_equal(a->offset, b->offset);
        assert_int_equal(a->is_target, b->is_target);
        if (b->struct_info) assert_same_struct(a->struct_info, b->struct_info);
    }
}

static void write_defaults(const evq_schema *schema, evq_type type, char *text, size_t size) {
    evq_object *object = evq_object_create(schema, evq_type_name(schema, type), NULL, NULL);
    assert_int_equal(evq_json_write(evq_object_event(object), text, size, NULL, NULL), EVQ_OK);
    evq_object_destroy(object);
}

static void assert_same_types(const evq_schema *built, const evq_schema *generated) {
    assert_int_equal(built->type_count, generated->type_count);
    for (evq_type type = 0; type < built->type_count; type++) {
        const evq_type_info *a = &built->types[type], *b = &generated->types[type];
        assert_int_equal(a->key, b->key);
        assert_int_equal(a->id, b->id);
        assert_int_equal(a->priority, b->priority);
        assert_int_equal(a->is_local, b->is_local);
        assert_string_equal(built->phases[a->phase].name, generated->phases[b->phase].name);
        assert_same_struct(&a->args, &b->args);
        if (a->is_local || a->is_abstract || a->is_query) continue;
        char from_built[1024], from_generated[1024];
        write_defaults(built, type, from_built, sizeof from_built);
        write_defaults(generated, type, from_generated, sizeof from_generated);
        assert_string_equal(from_built, from_generated);
    }
    assert_int_equal(built->fingerprint, generated->fingerprint);
}

static void every_kind_of_field_is_as_evqc_makes_it(void **state) {
    (void)state;
    /* Without a host there is one phase, so compare with a copy that has no other. */
    evq_type_info types[ENGINE_EVENT_HEAVY_ARMOUR + 1];
    evq_schema generated = engine_schema;
    generated.phases = &(evq_phase_info){.name = "main"};
    generated.types = memcpy(types, engine_schema.types, sizeof types);
    evq_builder *builder = evq_builder_create("engine", NULL, NULL, NULL);
    for (evq_type type = 0; type < COUNT(types); type++) {
        evq_event_spec spec = spec_of(&engine_schema, NULL, &engine_schema.types[type]);
        spec.phase = NULL;
        types[type].phase = 0;
        assert_int_equal(evq_builder_add_event(builder, &spec, NULL), EVQ_OK);
    }
    const evq_schema *built = evq_builder_finish(builder, NULL);
    assert_same_types(built, &generated);
    assert_int_equal(evq_find_type(built, "Crit"), ENGINE_EVENT_CRITICAL);
    evq_builder_destroy(builder);
}

/* Each call is tried again if it fails for memory. */
static evq_builder *build_dlc(const evq_schema *host, const evq_allocator *allocator) {
    evq_error error;
    evq_builder *builder;
    while (!(builder = evq_builder_create("dlc", host, allocator, &error)))
        assert_int_equal(error.status, EVQ_ERROR_MEMORY);
    for (evq_type type = 0; type < dlc_schema.type_count; type++) {
        const evq_event_spec spec = spec_of(&dlc_schema, host, &dlc_schema.types[type]);
        while (evq_builder_add_event(builder, &spec, &error))
            assert_int_equal(error.status, EVQ_ERROR_MEMORY);
    }
    while (!evq_builder_finish(builder, &error)) assert_int_equal(error.status, EVQ_ERROR_MEMORY);
    return builder;
}

static evq_flow note_fuel(const evq_event *event, const dlc_burn_args *args, void *user) {
    (void)event;
    snprintf(user, 16, "%s", args->fuel);
    return EVQ_PASS;
}

static evq_flow add_damage(const evq_event *event, const engine_damage_args *args, void *user) {
    *(double *)user += args->amount * event->priority;
    return EVQ_PASS;
}

static void generated_code_takes_an_equal_built_type_for_its_own(void **state) {
    (void)state;
    evq_bus *bus = evq_create(&engine_schema, NULL);
    evq_builder *builder = build_dlc(evq_get_schema(bus), NULL);
    const evq_schema *built = evq_builder_finish(builder, NULL);
    assert_same_types(built, &dlc_schema);
    assert_int_equal(evq_add_schema(bus, built), EVQ_OK);

    char fuel[16] = "";
    double damage = 0;
    dlc_on_burn(bus, EVQ_ALL, note_fuel, fuel);
    engine_on_damage(bus, EVQ_ALL, add_damage, &damage);
    assert_true(
        dlc_post_blaze(bus, 1, (dlc_blaze_args){.base = {.base.base.amount = 1, .fuel = "oil"}}, evq_asap())
            .id);
    assert_int_equal(evq_dispatch(bus, 0), EVQ_OK);
    assert_string_equal(fuel, "oil");
    assert_true(damage == 3);
    assert_int_equal(evq_remove_schema(bus, built), EVQ_OK);
    evq_builder_destroy(builder);
    evq_destroy(bus);
}

static void a_call_that_lacks_memory_can_be_made_again(void **state) {
    (void)state;
    budget limit = {0, -1};
    for (long failing = 0; limit.allowed < 0; failing++) {
        limit.allowed = failing;
        evq_builder *builder =
            build_dlc(&engine_schema, &(evq_allocator){allocate_within, release_within, &limit});
        assert_same_types(evq_builder_finish(builder, NULL), &dlc_schema);
        evq_builder_destroy(builder);
        assert_int_equal(limit.held, 0);
    }
}

/* ---- On its own ---- */

static void it_keeps_nothing_that_it_was_given(void **state) {
    (void)state;
    char name[] = "Summon", field[] = "who", text[] = "imp", member[] = "small";
    const char *pointer = text;
    evq_builder *builder = evq_builder_create("ritual", NULL, NULL, NULL);
    const evq_enum_info *size = evq_builder_add_enum(
        builder,
        &(evq_enum_info){"Size", &(evq_enum_member){.name = member, .value = 4}, 1, EVQ_KIND_U8, false},
        NULL);
    const evq_struct_info *shape = evq_builder_add_struct(
        builder, "Shape", &(evq_field){.name = "size", .kind = EVQ_KIND_ENUM, .enum_info = size}, 1, NULL);
    const evq_event_spec spec = {.name = name,
                                 FIELDS({.name = field, .kind = EVQ_KIND_STRING, .default_value = &pointer},
                                        {.name = "shape", .kind = EVQ_KIND_STRUCT, .struct_info = shape})};
    assert_int_equal(evq_builder_add_event(builder, &spec, NULL), EVQ_OK);
    name[0] = field[0] = text[0] = member[0] = 'X';
    char json[256];
    write_defaults(evq_builder_finish(builder, NULL), 0, json, sizeof json);
    assert_contains(json, "\"Summon\"");
    assert_contains(json, "{\"who\":\"imp\",\"shape\":{\"size\":\"small\"}}");
    evq_builder_destroy(builder);
}

static void a_type_is_found_through_the_index_of_names(void **state) {
    (void)state;
    enum { TYPES = 2000 };
    char name[32];
    evq_builder *builder = evq_builder_create("many", NULL, NULL, NULL);
    for (int i = 0; i < TYPES; i++) {
        snprintf(name, sizeof name, "E%d", i);
        assert_int_equal(evq_builder_add_event(builder, &(evq_event_spec){.name = name}, NULL), EVQ_OK);
    }
    const evq_schema *schema = evq_builder_finish(builder, NULL);
    assert_ptr_equal(schema->named_types, schema->types);
    assert_int_equal(schema->name_count, TYPES);
    for (int i = 0; i < TYPES; i++) {
        snprintf(name, sizeof name, "many.E%d", i);
        assert_int_equal(evq_find_type(schema, name), i);
    }
    evq_builder_destroy(builder);
}

/* ---- Refusals ---- */

static void assert_refused(evq_builder *builder, evq_event_spec spec, const char *part) {
    evq_error error = {0};
    assert_int_not_equal(evq_builder_add_event(builder, &spec, &error), EVQ_OK);
    assert_contains(error.message, part);
}

#define REFUSED(part, ...) assert_refused(builder, (evq_event_spec){__VA_ARGS__}, part)
#define REFUSED_FIELD(part, ...) REFUSED(part, .name = "Bad", FIELDS({.name = "x", __VA_ARGS__}))

static void a_bad_event_is_refused_and_changes_nothing(void **state) {
    (void)state;
    evq_builder *builder = evq_builder_create("mod", &engine_schema, NULL, NULL);
    const evq_event_spec first = {.name = "First", .former_names = (const char *[]){"Old", NULL}};
    assert_int_equal(evq_builder_add_event(builder, &first, NULL), EVQ_OK);
    assert_int_equal(evq_builder_add_event(builder, &(evq_event_spec){.name = "Erqqzus"}, NULL), EVQ_OK);
    char long_name[202] = "", long_text[4097] = "";
    memset(long_name, 'a', sizeof long_name - 1);
    memset(long_text, 'a', sizeof long_text - 1);

    REFUSED("an event has no name", .name = NULL);
    REFUSED("cannot be named ``", .name = "");
    REFUSED("cannot be named `2nd`", .name = "2nd");
    REFUSED("cannot be named `a.b`", .name = "a.b");
    REFUSED("cannot be named `a\\x0a`", .name = "a\n");
    REFUSED("1 to 200", .name = long_name);
    REFUSED("`mod.First` is declared twice", .name = "First");
    REFUSED("`mod.Old` is declared twice", .name = "Old");
    REFUSED("`mod.First` is declared twice", .name = "Bad", .former_names = (const char *[]){"First", NULL});
    REFUSED("hash to the same id", .name = "Ekxtofz");
    REFUSED("did you mean `Damage`", .name = "Bad", .base = "Damge");
    REFUSED("no event `Bad`", .name = "Bad", .base = "Bad");
    REFUSED("only one is a query", .name = "Bad", .base = "Armour");
    REFUSED("did you mean `render`", .name = "Bad", .phase = "rendr");
    REFUSED("are NULL", .name = "Bad", .field_count = 1);
    REFUSED("1024 fields", .name = "Bad", .fields = &(evq_field){0}, .field_count = 1025);
    REFUSED("`Bad.amount` is declared twice", .name = "Bad", .base = "Damage",
            FIELDS({.name = "amount", .kind = EVQ_KIND_U8}));
    REFUSED_FIELD("no valid kind", .kind = 99);
    REFUSED_FIELD("`enum_info`", .kind = EVQ_KIND_ENUM);
    REFUSED_FIELD("must be local", .kind = EVQ_KIND_PTR);
    REFUSED_FIELD("must be an integer", .kind = EVQ_KIND_F32, .is_target = true);
    REFUSED_FIELD("1 to 1048576 items", .kind = EVQ_KIND_U8, .shape = EVQ_SHAPE_FIXED_ARRAY);
    REFUSED_FIELD("1048576 bytes", .kind = EVQ_KIND_U16, .shape = EVQ_SHAPE_FIXED_ARRAY, .length = 1 << 20);
    REFUSED_FIELD("4095 bytes", .kind = EVQ_KIND_STRING, .default_value = &(const char *){long_text});
    REFUSED_FIELD("has no layout", .kind = EVQ_KIND_STRUCT, .struct_info = &(evq_struct_info){.name = "Raw"});
    evq_struct_info loop = {.name = "Loop", .field_count = 1, .size = sizeof(evq_array), .alignment = 8};
    loop.fields = &(evq_field){
        .name = "more", .kind = EVQ_KIND_STRUCT, .shape = EVQ_SHAPE_VARIABLE_ARRAY, .struct_info = &loop};
    REFUSED_FIELD("32 types within types", .kind = EVQ_KIND_STRUCT, .struct_info = &loop);

    assert_int_equal(evq_builder_add_event(builder, &(evq_event_spec){.name = "Bad"}, NULL), EVQ_OK);
    const evq_schema *schema = evq_builder_finish(builder, NULL);
    assert_int_equal(schema->type_count, 3);
    assert_int_equal(schema->name_count, 4);
    REFUSED("is finished", .name = "Late");
    evq_builder_destroy(builder);
}

static void assert_enum_refused(evq_builder *builder, evq_kind kind, bool is_flags, uint64_t second,
                                const char *part) {
    const evq_enum_member members[] = {{.name = "a", .value = 1}, {.name = "b", .value = second}};
    evq_error error = {0};
    assert_null(
        evq_builder_add_enum(builder, &(evq_enum_info){"Bad", members, 2, (uint8_t)kind, is_flags}, &error));
    assert_contains(error.message, part);
}

static void a_bad_enum_or_namespace_is_refused(void **state) {
    (void)state;
    evq_error error;
    assert_null(evq_builder_create("my mod", NULL, NULL, &error));
    assert_contains(error.message, "a schema cannot be named `my mod`");
    assert_null(evq_builder_create("engine", &engine_schema, NULL, &error));
    assert_contains(error.message, "its host");
    assert_int_equal(evq_builder_add_event(NULL, &(evq_event_spec){.name = "A"}, NULL), EVQ_ERROR_ARGUMENT);

    evq_builder *builder = evq_builder_create("mod", NULL, NULL, NULL);
    assert_enum_refused(builder, EVQ_KIND_F32, false, 2, "a kind of integer");
    assert_enum_refused(builder, EVQ_KIND_U8, false, 256, "`Bad.b` is out of range for `u8`");
    assert_enum_refused(builder, EVQ_KIND_U8, false, 1, "the same value");
    assert_enum_refused(builder, EVQ_KIND_I8, true, 2, "must be unsigned");
    assert_enum_refused(builder, EVQ_KIND_U8, true, 3, "no name of its own");
    const evq_field field = {.name = "x", .kind = EVQ_KIND_U8};
    assert_non_null(evq_builder_add_struct(builder, "Bad", &field, 1, NULL));
    assert_enum_refused(builder, EVQ_KIND_U8, false, 2, "`mod.Bad` is declared twice");
    evq_builder_destroy(builder);
}

static void sixteen_generations_are_the_most(void **state) {
    (void)state;
    evq_builder *builder = evq_builder_create("mod", &engine_schema, NULL, NULL);
    char name[16], base[16] = "Critical";
    for (int generation = 3; generation <= 16; generation++) {
        snprintf(name, sizeof name, "G%d", generation);
        assert_int_equal(evq_builder_add_event(builder, &(evq_event_spec){.name = name, .base = base}, NULL),
                         EVQ_OK);
        memcpy(base, name, sizeof base);
    }
    REFUSED("the limit of 16", .name = "G17", .base = base);
    evq_bus *bus = evq_create(&engine_schema, NULL);
    assert_int_equal(evq_add_schema(bus, evq_builder_finish(builder, NULL)), EVQ_OK);
    evq_destroy(bus);
    evq_builder_destroy(builder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_field_is_as_evqc_makes_it),
        cmocka_unit_test(generated_code_takes_an_equal_built_type_for_its_own),
        cmocka_unit_test(a_call_that_lacks_memory_can_be_made_again),
        cmocka_unit_test(it_keeps_nothing_that_it_was_given),
        cmocka_unit_test(a_type_is_found_through_the_index_of_names),
        cmocka_unit_test(a_bad_event_is_refused_and_changes_nothing),
        cmocka_unit_test(a_bad_enum_or_namespace_is_refused),
        cmocka_unit_test(sixteen_generations_are_the_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
