#include "base/names.h"

#include <string.h>

#include "base/error.h"
#include "base/fields.h"
#include "base/schema.h"

enum { LONGEST_SHOWN = 48 };

bool evqi_join_names(char full_name[EVQI_FULL_NAME_SIZE], const char *module, const char *name) {
    const size_t length = strlen(module), size = strlen(name) + 1;
    full_name[0] = 0;
    if (length + 1 + size > EVQI_FULL_NAME_SIZE) return false;
    memcpy(full_name, module, length + 1);
    full_name[length] = '.';
    memcpy(full_name + length + 1, name, size);
    return true;
}

void evqi_error_append_text(evq_error *error, const char *text, size_t length) {
    evqi_error_append(error, "`");
    for (size_t i = 0; i < length && i < LONGEST_SHOWN; i++) {
        const unsigned char byte = (unsigned char)text[i];
        evqi_error_append(error, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    evqi_error_append(error, length > LONGEST_SHOWN ? "...`" : "`");
}

/* Unlike tolower, this does not depend on the locale. */
static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Whether at most `edits` insertions, deletions, changes or swaps make one name the other, in any case. */
static bool is_within(const char *a, const char *b, int edits) {
    while (*a && lower(*a) == lower(*b)) a++, b++;
    if (!*a && !*b) return true;
    if (!edits--) return false;
    if ((*a && is_within(a + 1, b, edits)) || (*b && is_within(a, b + 1, edits))) return true;
    if (!*a || !*b) return false;
    const bool is_swap = lower(a[0]) == lower(b[1]) && lower(a[1]) == lower(b[0]);
    return is_within(a + 1, b + 1, edits) || (is_swap && is_within(a + 2, b + 2, edits));
}

void evqi_error_append_unknown(evq_error *error, const char *name, const void *table, size_t count,
                               size_t entry_size) {
    const size_t length = strlen(name);
    evqi_error_append_text(error, name, length);
    for (int edits = 0; error && edits <= 2 && (size_t)edits * 3 <= length; edits++) {
        for (size_t i = 0; i < count; i++) {
            const char *known = *(const char *const *)(const void *)((const char *)table + i * entry_size);
            if (!is_within(name, known, edits)) continue;
            evqi_error_append(error, "; did you mean `%s`?", known);
            return;
        }
    }
}

const evq_type_info *evqi_type_named(const evq_schema *schema, const char *name, evq_error *error) {
    const evq_type type = evq_find_type(schema, name);
    if (type != EVQ_NO_TYPE) return &schema->types[type];
    const char *end = strchr(name, '.');
    const bool lacks_module = end && !evqi_find_module(schema, name, (size_t)(end - name)).schema;
    evqi_error_set(error, EVQ_ERROR_NAME,
                   lacks_module ? "schema `%s` lacks the module of the event " : "schema `%s` has no event ",
                   schema->name);
    for (evq_type added = 0; added < schema->type_count; added++) {
        const char *dot = strchr(schema->types[added].name, '.');
        if (!dot || strcmp(dot + 1, name) != 0) continue;
        evqi_error_append_text(error, name, strlen(name));
        evqi_error_append(error, "; did you mean `%s`?", schema->types[added].name);
        return NULL;
    }
    evqi_error_append_unknown(error, name, schema->types, schema->type_count, sizeof *schema->types);
    return NULL;
}

const evq_phase_info *evqi_phase_named(const evq_schema *schema, const char *name, evq_error *error) {
    const evq_phase phase = evq_find_phase(schema, name);
    if (phase != EVQ_NO_PHASE) return &schema->phases[phase];
    evqi_error_set(error, EVQ_ERROR_NAME, "schema `%s` has no phase ", schema->name);
    evqi_error_append_unknown(error, name, schema->phases, schema->phase_count, sizeof *schema->phases);
    return NULL;
}

const evq_field *evqi_field_named(const evq_struct_info *info, const char *name, const evqi_path *path,
                                  evq_error *error) {
    const evq_field *field = evqi_find_field(info, name);
    if (field) return field;
    evqi_error_at_path(error, EVQ_ERROR_NAME, path, " has no %s ", path->parent ? "member" : "argument");
    evqi_error_append_unknown(error, name, info->fields, info->field_count, sizeof *info->fields);
    return NULL;
}

const evq_enum_member *evqi_member_named(const evq_enum_info *info, const char *name, const evqi_path *path,
                                         evq_error *error) {
    const evq_enum_member *member = evqi_find_member(info, name);
    if (member) return member;
    evqi_error_at_path(error, EVQ_ERROR_NAME, path, " takes a member of `%s`, not ", info->name);
    evqi_error_append_unknown(error, name, info->members, info->member_count, sizeof *info->members);
    return NULL;
}
