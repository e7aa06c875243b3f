#include "base/event.h"

#include "base/error.h"
#include "base/schema.h"

evq_status evqi_schema_check_version(const evq_schema *schema, evq_error *error) {
    return schema && schema->abi_version == EVQ_ABI_VERSION ? EVQ_OK : evqi_schema_check(schema, error);
}

evq_status evqi_event_check(const evq_event *event, evq_error *error) {
    if (!event) return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the event is NULL");
    const evq_status status = evqi_schema_check_version(event->schema, error);
    if (status) return status;
    if (event->type == EVQ_NO_TYPE && event->schema->modules)
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT,
                              "the event has no type: its module has been removed");
    if (event->type >= event->schema->type_count) {
        return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "schema `%s` has no type %lu", event->schema->name,
                              (unsigned long)event->type);
    }
    const evq_type_info *type = &event->schema->types[event->type];
    if (event->args || !type->args.field_count) return EVQ_OK;
    return evqi_error_set(error, EVQ_ERROR_ARGUMENT, "the arguments of `%s` are NULL", type->name);
}

evq_status evqi_check_serializable(const evq_type_info *type, evq_status status, evq_error *error) {
    if (!type->is_abstract && !type->is_local) return EVQ_OK;
    return evqi_error_set(error, status, "`%s` is %s, so it is never serialized", type->name,
                          type->is_local ? "@local" : "abstract");
}
