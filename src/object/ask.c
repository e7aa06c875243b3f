/* Asking a query by name. It is apart from the rest, which needs no bus. */
#include "core/bus.h"
#include "object/object.h"

static evq_flow refuse_to_ask(evq_bus *bus, const evqi_type *type, const evq_error *cause) {
    evqi_fail(bus, cause->status, "cannot ask %s: %s", evqi_info_of(bus, type->number)->name, cause->message);
    return EVQ_FAILED;
}

/* Handlers write to a copy, and may leave pointers to their own strings in it. So the answer is a copy of
 * that, and the object changes only once it is whole. */
evq_flow evq_object_ask(evq_bus *bus, evq_object *object, evq_target target) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_FAILED;
    if (!object) {
        evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_object_ask: the object is NULL");
        return EVQ_FAILED;
    }
    evq_phase phase;
    const evqi_type *type = evqi_check_event_type(bus, evq_object_event(object), &phase, "ask");
    if (!type) return EVQ_FAILED;
    evq_error error;
    evq_object question = *object;
    if (evqi_object_move(&question, 0, &error)) return refuse_to_ask(bus, type, &error);
    evq_flow flow = evq_ask(bus, type->number, target, question.block.bytes);
    evq_object answer = question;
    if (flow != EVQ_FAILED && evqi_object_move(&answer, 0, &error)) flow = refuse_to_ask(bus, type, &error);
    evqi_block_release(&question.block, &object->memory);
    if (flow == EVQ_FAILED) return flow;
    evqi_block_release(&object->block, &object->memory);
    object->block = answer.block;
    object->event.args = answer.event.args;
    return flow;
}
