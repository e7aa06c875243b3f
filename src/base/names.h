/* Looking up names that a person typed. A failure is EVQ_ERROR_NAME, and suggests the nearest name. */
#ifndef EVQI_NAMES_H
#define EVQI_NAMES_H

#include "base/path.h"

/* Room for any name in a schema, with its terminator, and for one with its namespace in front. */
enum { EVQI_NAME_SIZE = 256, EVQI_FULL_NAME_SIZE = 2 * EVQI_NAME_SIZE };

/* Makes "module.name", or returns false and makes "" if that is too long. */
bool evqi_join_names(char full_name[EVQI_FULL_NAME_SIZE], const char *module, const char *name);

/* Each returns NULL on failure. `path` leads to the struct, or to the value of the enum. */
const evq_type_info *evqi_type_named(const evq_schema *schema, const char *name, evq_error *error);
const evq_phase_info *evqi_phase_named(const evq_schema *schema, const char *name, evq_error *error);
const evq_field *evqi_field_named(const evq_struct_info *info, const char *name, const evqi_path *path,
                                  evq_error *error);
const evq_enum_member *evqi_member_named(const evq_enum_info *info, const char *name, const evqi_path *path,
                                         evq_error *error);

/* Adds the unknown `name`, and a suggestion from a table whose entries each begin with their name. */
void evqi_error_append_unknown(evq_error *error, const char *name, const void *table, size_t count,
                               size_t entry_size);

/* Adds a user's text in backquotes, shortened, as one line of ASCII. */
void evqi_error_append_text(evq_error *error, const char *text, size_t length);

#endif
