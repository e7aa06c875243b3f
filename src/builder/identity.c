#include "builder/identity.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/fields.h"
#include "base/format.h"
#include "builder/builder.h"
#include "builder/sha256.h"

static uint32_t add_fnv1a(uint32_t hash, const char *text) {
    while (*text) hash = (hash ^ (uint8_t)*text++) * UINT32_C(0x01000193);
    return hash;
}

uint32_t evqi_packet_id(const char *salt, const char *name) {
    const uint32_t start = UINT32_C(0x811c9dc5);
    return add_fnv1a(salt ? add_fnv1a(add_fnv1a(start, salt), ".") : start, name);
}

EVQ_PRINTF(2, 3) static void hash_text(evqi_sha256 *hash, const char *format, ...) {
    char text[2 * EVQI_MAX_NAME_LENGTH + 40];
    va_list values;
    va_start(values, format);
    evqi_format(text, sizeof text, format, values);
    va_end(values);
    evqi_sha256_add(hash, text);
}

static void hash_fields(evqi_sha256 *hash, const evq_struct_info *info, uint32_t first) {
    evqi_sha256_add(hash, "{");
    for (uint32_t i = first; i < info->field_count; i++) {
        const evq_field *field = &info->fields[i];
        const evqi_built_type *type = evqi_built_type_of(field);
        if (type) {
            hash_text(hash, "%s:%016" PRIx64, field->name, type->digest);
        } else {
            hash_text(hash, "%s:%s", field->name, evqi_kind_name((evq_kind)field->kind));
        }
        if (field->shape == EVQ_SHAPE_FIXED_ARRAY) hash_text(hash, "[%" PRIu32 "]", field->length);
        evqi_sha256_add(hash, field->shape == EVQ_SHAPE_VARIABLE_ARRAY ? "[];" : ";");
    }
    evqi_sha256_add(hash, "}");
}

/* evqc sorts whole lines, so a name is compared along with the character that follows it. */
static int compare_lines(const char *a, const char *b, char following) {
    while (*a && *a == *b) a++, b++;
    return (*a ? *a : following) - (*b ? *b : following);
}

static int compare_member_lines(const void *a, const void *b) {
    return compare_lines(((const evq_enum_member *)a)->name, ((const evq_enum_member *)b)->name, '=');
}

static int compare_event_lines(const void *a, const void *b) {
    return compare_lines(((const evq_type_name_entry *)a)->name, ((const evq_type_name_entry *)b)->name, '{');
}

uint64_t evqi_enum_digest(const evq_enum_info *info, evq_enum_member *members) {
    const evq_kind kind = (evq_kind)info->kind;
    qsort(members, info->member_count, sizeof *members, compare_member_lines);
    evqi_sha256 hash = evqi_sha256_start();
    hash_text(&hash, "%s%s(", info->is_flags ? "flags " : "", evqi_kind_name(kind));
    for (uint32_t i = 0; i < info->member_count; i++) {
        const char *format = evqi_kind_is_signed(kind) ? "%s=%" PRId64 ";" : "%s=%" PRIu64 ";";
        hash_text(&hash, format, members[i].name, members[i].value);
    }
    evqi_sha256_add(&hash, ")");
    return evqi_sha256_finish(&hash);
}

uint64_t evqi_struct_digest(const evq_struct_info *info) {
    evqi_sha256 hash = evqi_sha256_start();
    hash_fields(&hash, info, 0);
    return evqi_sha256_finish(&hash);
}

uint64_t evqi_type_key(const char *schema_name, const evq_type_info *type, const evq_type_info *base) {
    const uint64_t base_key = base ? base->key : 0;
    evqi_sha256 hash = evqi_sha256_start();
    hash_text(&hash, "%s %s.%s:%016" PRIx64, type->is_query ? "query" : "event", schema_name, type->name,
              base_key);
    hash_fields(&hash, &type->args, base ? base->args.field_count : 0);
    return evqi_sha256_finish(&hash) >> 1 | 1;
}

uint64_t evqi_fingerprint(const evq_schema *schema, evq_type_name_entry *scratch) {
    size_t count = 0;
    for (evq_type type = 0; type < schema->type_count; type++) {
        const evq_type_info *info = &schema->types[type];
        if (info->is_abstract || info->is_local || info->is_query) continue;
        scratch[count++] = (evq_type_name_entry){info->name, type};
    }
    qsort(scratch, count, sizeof *scratch, compare_event_lines);
    evqi_sha256 hash = evqi_sha256_start();
    if (schema->import_count) hash_text(&hash, "%s\n", schema->name);
    for (size_t i = 0; i < count; i++) {
        evqi_sha256_add(&hash, scratch[i].name);
        hash_fields(&hash, &schema->types[scratch[i].type].args, 0);
        evqi_sha256_add(&hash, "\n");
    }
    return evqi_sha256_finish(&hash);
}
