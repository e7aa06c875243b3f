/* Modules on the heap, as a plug-in's are in its library. AddressSanitizer sees any use after they are freed.
 */
#ifndef CORE_TABLES_H
#define CORE_TABLES_H

#include <evq/evq.h>

enum { MOST_IMPORTS = 2, MOST_TABLE_TYPES = 50 };

/* Its types are E00, E01 and so on, and each has one u32. Two with one name are copies of one schema. */
typedef struct tables {
    evq_schema schema;
    evq_type_info types[MOST_TABLE_TYPES], base;
    evq_type_name_entry entries[MOST_TABLE_TYPES];
    evq_phase_info phase;
    const evq_schema *imports[MOST_IMPORTS];
    char name[16], base_name[24], type_names[MOST_TABLE_TYPES][4];
} tables;

tables *make_tables(const char *name, uint32_t type_count);
void add_import(tables *module, const tables *import);

/* Makes E00 derive from another module's E00. */
void set_base(tables *module, const tables *other);

/* Overwrites them first, for builds without a sanitizer. */
void unload(tables *module);

#endif
