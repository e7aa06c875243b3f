/* Sequences: named steps whose whole state is one pending event, so that saves and snapshots hold it.
 *
 * The event's `step` names the step that comes next, and its other arguments are the sequence's variables.
 * For a step that waits for another event, it is the timeout; if there is none, it is parked: paused. While a
 * step runs, that event or a copy stands in for the run, so that whatever cancels, pauses or saves runs finds
 * it.
 *
 * The listeners' slots hold one table: each step by its position, and each position by the step's name. */
#include "state.h"

typedef struct sequence_step {
    evq_time delay; /* or the timeout */
    bool waits_for_event, has_delay;
    bool has_own_target;
    evq_type awaited;
    uint64_t awaited_key; /* since its number is given out again if its module goes */
    evq_target target;
} sequence_step;

static bool is_parked(const sequence_step *plan) {
    return plan->waits_for_event && !plan->has_delay;
}

/* A step is a table of these. */
enum { STEP_NAME = 1, STEP_FUNCTION, STEP_PLAN };

/* In every body, the table of steps is here. */
enum { STEPS = 1 };

static void push_part(lua_State *L, int steps, int position, int part) {
    lua_rawgeti(L, steps, position);
    lua_rawgeti(L, -1, part);
    lua_replace(L, -2);
}

static const sequence_step *plan_of(lua_State *L, int steps, int position) {
    push_part(L, steps, position, STEP_PLAN);
    const sequence_step *plan = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return plan;
}

static const char *name_of_step(lua_State *L, int position) {
    push_part(L, STEPS, position, STEP_NAME);
    const char *name = lua_tostring(L, -1);
    lua_pop(L, 1);
    return name;
}

/* Or 0 if there is no such step. */
static int position_of_step(lua_State *L, const char *name) {
    lua_getfield(L, STEPS, name);
    const int position = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return position;
}

static int find_step(lua_State *L, const evq_event *event, const char *name) {
    const int position = position_of_step(L, name);
    if (position) return position;
    const size_t count = evql_length(L, STEPS);
    const char **names = evql_new_userdata(L, count * sizeof *names, 0);
    for (size_t i = 0; i < count; i++) names[i] = name_of_step(L, (int)i + 1);
    const char *opening = lua_pushfstring(L, "sequence `%s` has no step", evql_type_of(event)->name);
    evql_raise_unknown(L, opening, name, names, count, sizeof *names);
}

static const char *step_in(const evq_event *event) {
    const evq_field *field = evq_glue_find_field(&evql_type_of(event)->args, "step");
    return *(const char *const *)(const void *)((const char *)event->args + field->offset);
}

/* ---- Running ---- */

/* Posts `event` again for a step, with the table at `args`. `delay` is the index of one that overrides, or 0.
 */
static void schedule_step(lua_State *L, const evq_event *event, int args, int position, int delay,
                          bool is_paused) {
    sequence_step plan = *plan_of(L, STEPS, position);
    if (delay && is_parked(&plan)) {
        evql_raise(L, "step `%s` of sequence `%s` has no `timeout` for the returned number to replace",
                   name_of_step(L, position), evql_type_of(event)->name);
    }
    if (delay) plan.delay = (evq_time)evql_check_integer(L, delay, EVQ_KIND_I64, "ticks");
    lua_pushliteral(L, "step");
    push_part(L, STEPS, position, STEP_NAME);
    lua_rawset(L, args);
    evql_scratch scratch;
    evq_event next = *event;
    next.args = evql_read_args_back(L, args, evql_type_of(event), &scratch);
    evq_bus *bus = evql_bus_from_here(L);
    const evq_handle handle = (evq_repost)(bus, &next, event->target, evq_after(plan.delay));
    if (!handle.id || ((is_parked(&plan) || is_paused) && evq_pause(bus, handle))) evql_raise_refusal(L);
}

/* `event` is the sequence's own, whose arguments are on top of the stack. The call's is that, or one awaited.
 */
static void run_step(lua_State *L, const evql_call *call, const evq_event *event, int position) {
    const int args = lua_gettop(L);
    const bool was_awaited = event != call->event;
    push_part(L, STEPS, position, STEP_FUNCTION);
    lua_pushvalue(L, args);
    evql_push_event(L, event, NULL);
    if (was_awaited) {
        evql_push_args(L, evql_binding_of(L), evql_type_of(call->event), call->event->args);
        evql_push_event(L, call->event, call);
    }
    lua_call(L, was_awaited ? 4 : 2, 2);
    evq_pending run = {.is_paused = false};
    if (call->stand_in.id && !evq_get_pending(call->listener->bus, call->stand_in, &run)) return;
    evq_cancel(call->listener->bus, call->stand_in);
    const int choice = args + 1, delay = args + 2;
    if (lua_type(L, choice) == LUA_TSTRING) {
        schedule_step(L, event, args, find_step(L, event, lua_tostring(L, choice)),
                      lua_isnil(L, delay) ? 0 : delay, run.is_paused);
    } else if ((lua_toboolean(L, choice) || lua_isnil(L, choice)) &&
               (size_t)position < evql_length(L, STEPS)) {
        schedule_step(L, event, args, position + 1, 0, run.is_paused);
    }
}

/* The body of the listener to the sequence's own event. */
static void step_is_due(lua_State *L, evql_call *call) {
    const evq_event *event = call->event;
    const char *name = step_in(event);
    const int position = *name ? find_step(L, event, name) : 1;
    const sequence_step *plan = plan_of(L, STEPS, position);
    const bool is_starting = !*name && (plan->has_delay || plan->waits_for_event);
    const bool was_resumed = is_parked(plan); /* as by evq_resume_target */
    evql_push_args(L, evql_binding_of(L), evql_type_of(event), event->args);
    if (is_starting || was_resumed) {
        schedule_step(L, event, lua_gettop(L), position, 0, false);
    } else {
        /* On a full bus the step goes without, since it may be the last or make room. */
        call->stand_in = (evq_repost)(evql_bus_from_here(L), event, event->target, evq_asap());
        run_step(L, call, event, position);
    }
}

/* ---- Waiting for events ---- */

static bool do_targets_meet(evq_target a, evq_target b) {
    return a == b || a == EVQ_ALL || b == EVQ_ALL;
}

/* Whether `event` ends the wait of a run for `run_target` at this step. */
static bool ends_wait(const sequence_step *plan, evq_target run_target, const evq_event *event) {
    const evq_schema *schema = evq_get_schema(event->bus);
    return plan->waits_for_event && evq_type_is(schema, event->type, plan->awaited) &&
           schema->types[plan->awaited].key == plan->awaited_key &&
           do_targets_meet(plan->has_own_target ? plan->target : run_target, event->target);
}

/* The body that lets one run go on, if it was waiting for the call's event. */
static void stop_waiting(lua_State *L, evql_call *call) {
    evq_bus *bus = call->listener->bus;
    if (!evq_is_listening(bus, call->listener->id)) return; /* another run's step has unloaded the mod */
    for (const evql_call *outer = call->outer; outer; outer = outer->outer) {
        if (outer->stand_in.id == call->subject.id) return;
    }
    evq_pending pending;
    if (!evq_get_pending(bus, call->subject, &pending)) return;
    const evq_target run_target = pending.event.target;
    const int position = position_of_step(L, step_in(&pending.event));
    if (!position || !ends_wait(plan_of(L, STEPS, position), run_target, call->event)) return;
    if (!evql_push_pending(L, call->subject, &pending)) return;
    call->stand_in = call->subject;
    if (is_parked(plan_of(L, STEPS, position)))
        evq_resume(bus, call->subject); /* so that a pause will show */
    pending.event.time = evq_now(bus, pending.event.phase);
    run_step(L, call, &pending.event, position);
}

static bool is_run_of(const evq_event *event, const void *listener) {
    return evq_type_is(evq_get_schema(event->bus), event->type,
                       ((const evql_listener *)listener)->sequence.type);
}

/* Each goes on in a call of its own, so that an error in one does not hold up the others. */
static void wake_runs(const evql_call *call, const evq_handle *handle) {
    for (; handle->id; handle++)
        evql_run(&(evql_call){
            .listener = call->listener, .event = call->event, .body = stop_waiting, .subject = *handle});
}

/* The body of the listener to what steps wait for. That is on EVQ_ALL, so that no evq_forget removes it. The
 * runs are gathered before any goes on, so that one event ends only one wait of each. */
static void awaited_has_come(lua_State *L, evql_call *call) {
    const evql_listener *listener = call->listener;
    const evq_schema *schema = evq_get_schema(listener->bus);
    const evq_type type = listener->sequence.type;
    if (type >= schema->type_count || schema->types[type].key != listener->sequence.key) return;

    evql_search search = {.target = call->event->target, .matches = is_run_of, .user = listener};
    bool is_awaited = false;
    for (int position = (int)evql_length(L, STEPS); position; position--) {
        const sequence_step *plan = plan_of(L, STEPS, position);
        if (!ends_wait(plan, EVQ_ALL, call->event)) continue;
        is_awaited = true;
        search.is_everywhere |= plan->has_own_target || search.target == EVQ_ALL;
    }
    if (!is_awaited) return;
    const evq_handle *first = evql_push_handles(L, search);
    search.target = EVQ_ALL;
    const evq_handle *second = search.is_everywhere ? NULL : evql_push_handles(L, search);
    wake_runs(call, first);
    if (second) wake_runs(call, second);
}

/* Whether a step needs no listener of its own, since another's hears all that it would. So no event reaches
 * two. */
static bool is_heard_for(lua_State *L, int steps, int position) {
    const evq_schema *schema = evq_get_schema(evql_binding_of(L)->bus);
    const evq_type awaited = plan_of(L, steps, position)->awaited;
    for (int other = (int)evql_length(L, steps); other; other--) {
        const sequence_step *plan = plan_of(L, steps, other);
        if (!plan->waits_for_event) continue;
        if (plan->awaited == awaited ? other < position : evq_type_is(schema, awaited, plan->awaited))
            return true;
    }
    return false;
}

/* ---- Declaring ---- */

static sequence_step check_plan(lua_State *L, int given, const char *name) {
    sequence_step plan = {.target = EVQ_ALL};
    uint64_t delay = 0;
    const int awaited = evql_push_option(L, given, "wait_for");
    const bool has_after = evql_integer_option(L, given, "after", EVQ_KIND_I64, &delay);
    const bool has_timeout = evql_integer_option(L, given, "timeout", EVQ_KIND_I64, &delay);
    plan.has_own_target = evql_integer_option(L, given, "target", EVQ_KIND_U64, &plan.target);
    if (awaited && has_after)
        evql_raise(L, "step `%s` has both `after` and `wait_for`: did you mean `timeout`?", name);
    if (!awaited && (has_timeout || plan.has_own_target))
        evql_raise(L, "step `%s` has a `timeout` or a `target`, but no `wait_for`", name);
    if (awaited) plan.awaited = evql_check_event_type(L, awaited);
    if (awaited) plan.awaited_key = evq_get_schema(evql_binding_of(L)->bus)->types[plan.awaited].key;
    plan.waits_for_event = awaited != 0;
    plan.has_delay = has_after || has_timeout;
    plan.delay = (evq_time)delay;
    return plan;
}

/* Copies a step to the table at `steps`, which no script can change afterwards. */
static void add_step(lua_State *L, int given, int steps, int position) {
    static const char *const options[] = {"after", "wait_for", "timeout", "target"};
    evql_check_keys(L, given, "step", options, EVQL_COUNT(options), 2);
    lua_rawgeti(L, given, STEP_NAME);
    const char *name = evql_check_string(L, lua_gettop(L), "step[1]");
    if (!*name || evql_push_option(L, steps, name))
        evql_raise(L, "each step needs a name of its own, not `%s`", name);
    lua_pushinteger(L, position);
    lua_setfield(L, steps, name);
    const sequence_step plan = check_plan(L, given, name);

    lua_createtable(L, STEP_PLAN, 0);
    lua_pushstring(L, name);
    lua_rawseti(L, -2, STEP_NAME);
    lua_rawgeti(L, given, STEP_FUNCTION);
    evql_check_type(L, lua_gettop(L), LUA_TFUNCTION, "step[2]");
    lua_rawseti(L, -2, STEP_FUNCTION);
    *(sequence_step *)evql_new_userdata(L, sizeof plan, 0) = plan;
    lua_rawseti(L, -2, STEP_PLAN);
    lua_rawseti(L, steps, position);
}

static bool serves_sequence(const evql_listener *listener, const void *type) {
    const bool is_sequence = listener->body == step_is_due || listener->body == awaited_has_come;
    return is_sequence && listener->sequence.type == *(const evq_type *)type;
}

/* Both would hear the derived one's event, and each would post the next step. */
static void refuse_related_sequence(lua_State *L, evq_type type) {
    const evql_binding *binding = evql_binding_of(L);
    const evq_schema *schema = evq_get_schema(binding->bus);
    for (const evql_listener *each = binding->listeners; each; each = each->next) {
        if (each->body != step_is_due || !evq_is_listening(binding->bus, each->id)) continue;
        const evq_type other = each->sequence.type;
        if (other != type && (evq_type_is(schema, type, other) || evq_type_is(schema, other, type)))
            evql_raise(L, "`%s` cannot be a sequence: `%s` is one, and one derives from the other",
                       schema->types[type].name, schema->types[other].name);
    }
}

static int script_sequence(lua_State *L) {
    enum { GIVEN = 2, COPY };
    const evq_type type = evql_check_event_type(L, 1);
    evql_binding *binding = evql_binding_of(L);
    const evq_type_info info = evq_get_schema(binding->bus)->types[type];
    const evq_field *field = evq_glue_find_field(&info.args, "step");
    if (info.is_query || !field || field->kind != EVQ_KIND_STRING || field->shape != EVQ_SHAPE_SINGLE)
        evql_raise(L,
                   "`%s` cannot be a sequence: that takes an event with the argument {\"step\", \"string\"}",
                   info.name);
    refuse_related_sequence(L, type);
    evql_check_type(L, GIVEN, LUA_TTABLE, "steps");
    const int count = (int)evql_length(L, GIVEN);
    evql_check_keys(L, GIVEN, "steps", NULL, 0, (size_t)count);
    if (!count) evql_raise(L, "sequence `%s` has no steps", info.name);
    lua_settop(L, GIVEN);
    lua_createtable(L, count, count);
    for (int position = 1; position <= count; position++) {
        lua_rawgeti(L, GIVEN, position);
        add_step(L, COPY + 1, COPY, position);
        lua_settop(L, COPY);
    }

    evql_unlisten_where(binding, serves_sequence, &type); /* two would each post the next step */
    for (int position = 0; position <= count; position++) {
        const sequence_step *plan = position ? plan_of(L, COPY, position) : NULL;
        if (plan && (!plan->waits_for_event || is_heard_for(L, COPY, position))) continue;
        evql_listener *listener = plan ? evql_listen(L, COPY, plan->awaited, EVQ_ALL, awaited_has_come)
                                       : evql_listen(L, COPY, type, EVQ_ALL, step_is_due);
        listener->sequence.type = type;
        listener->sequence.key = info.key;
    }
    return 0;
}

const luaL_Reg evql_sequences[] = {{"sequence", script_sequence}, {NULL, NULL}};
