/* Ids, keys and fingerprints. The formulas are those of codegen/evqc/wire.py, and never change.
 * Every table here is one of a builder's own. */
#ifndef EVQI_IDENTITY_H
#define EVQI_IDENTITY_H

#include <evq/schema.h>

/* `salt` is the namespace of a schema that has imports, and NULL for any other. */
uint32_t evqi_packet_id(const char *salt, const char *name);

/* `members` is a copy of the enum's, which it reorders. */
uint64_t evqi_enum_digest(const evq_enum_info *info, evq_enum_member *members);
uint64_t evqi_struct_digest(const evq_struct_info *info);

/* `base` may be NULL, and may be of any schema. */
uint64_t evqi_type_key(const char *schema_name, const evq_type_info *type, const evq_type_info *base);

/* `scratch` has room for an entry for each type. */
uint64_t evqi_fingerprint(const evq_schema *schema, evq_type_name_entry *scratch);

#endif
