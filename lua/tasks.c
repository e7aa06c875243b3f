/* Tasks: coroutines that wait in the bus's time.
 *
 * A task that waits is held only by its listeners: one for the event that it waits for, one for its timer, or
 * both. However they end, the coroutine is left to the collector.
 *
 * A timer is a local evq.Wake for a target of its own. That is made from its handle, so that a replay makes
 * the same one. */
#include "state.h"

/* Timers' targets count down from here. It is far from any id or address, so that what a game does to its own
 * targets leaves them alone. */
#define TIMER_TARGETS UINT64_C(0xe7c35a1dffffffff)

typedef struct script_task {
    evq_listener awaited, timer;
    evq_listener sentry; /* on its owner while it runs, so that it shows if that is forgotten meanwhile */
    evq_target timer_target;
    evq_target owner; /* or EVQ_ALL */
    evq_phase phase;
    int mod;
    bool is_waiting, has_ended;
} script_task;

/* The task of the coroutine at `index`, or NULL. */
static script_task *task_at(lua_State *L, int index) {
    lua_rawgeti(L, EVQL_STORE, EVQL_TASKS);
    lua_pushvalue(L, index);
    lua_rawget(L, -2);
    script_task *task = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return task;
}

/* ---- Timers ---- */

static bool note_timer(const evq_pending *pending, void *is_there) {
    (void)pending;
    *(bool *)is_there = true;
    return false;
}

bool evql_has_timer(evq_bus *bus, evq_target timer) {
    bool is_there = false;
    evq_visit_target(bus, timer, note_timer, &is_there);
    return is_there;
}

static bool has_lost_timer(const evql_listener *listener, const void *user) {
    (void)user;
    listener->binding->timers_until_sweep++;
    return listener->timer && !evql_has_timer(listener->bus, listener->timer);
}

/* A load, a restore or a cancel can take a timer away, and nothing tells its listener. So those are looked
 * for, once in half as many timers as there were listeners last time, which costs each timer a constant. */
static void sweep_lost_timers(evql_binding *binding) {
    if (binding->timers_until_sweep) {
        binding->timers_until_sweep--;
    } else {
        evql_unlisten_where(binding, has_lost_timer, NULL);
        binding->timers_until_sweep = binding->timers_until_sweep / 2 + 8;
    }
}

/* After a load or a restore, handles are issued again, and no listener may be left to hear the new timer. */
static evq_target new_timer_target(evql_shared *shared) {
    const uint64_t handle = evq_glue_next_handle(shared->bus);
    for (evql_binding *each = shared->bindings; each && handle <= shared->last_timer; each = each->next)
        evql_unlisten_where(each, has_lost_timer, NULL);
    shared->last_timer = handle;
    return TIMER_TARGETS - handle;
}

/* ---- Running ---- */

static void end_wait(evq_bus *bus, script_task *task) {
    if (!task->is_waiting) return;
    task->is_waiting = false;
    if (task->timer.id && evql_has_timer(bus, task->timer_target)) evq_cancel_target(bus, task->timer_target);
    evq_unlisten(bus, task->awaited);
    evq_unlisten(bus, task->timer);
    task->awaited = task->timer = (evq_listener){0};
}

static evq_flow stand_sentry(const evq_event *event, void *user) {
    (void)event, (void)user;
    return EVQ_PASS;
}

static evq_type wake_type(const evq_bus *bus) {
    return evq_find_type(evq_get_schema(bus), "evq.Wake");
}

/* Gives the thread the `count` values on top of the stack, and runs it until it waits or ends. */
static void run_task(lua_State *L, lua_State *thread, script_task *task, int count) {
    evql_binding *binding = evql_binding_of(L);
    if (!lua_checkstack(thread, count)) evql_raise(L, "a task has no room for its arguments");
    const int is_new = lua_status(thread) != LUA_YIELD; /* and then the first value is its function */
    lua_xmove(L, thread, count);
    if (task->owner != EVQ_ALL)
        task->sentry = evq_on(binding->bus, wake_type(binding->bus), task->owner, stand_sentry, NULL);
    binding->nesting++;
    const int status = evql_resume(thread, L, count - is_new);
    binding->nesting--;
    if (binding->bus && task->sentry.id) evq_unlisten(binding->bus, task->sentry);
    task->sentry = (evq_listener){0};
    if (!binding->bus || (status == LUA_YIELD && (task->is_waiting || task->has_ended))) return;
    task->has_ended = true;
    end_wait(binding->bus, task);
    if (status == LUA_YIELD) {
        lua_pushliteral(L, "a task yielded, but only evq.wait and evq.wait_for let it go on later");
    } else if (status) {
        lua_xmove(thread, L, 1);
    }
    if (status && status != LUA_ERRMEM) evql_push_traceback(L, thread);
    if (status) evql_report(L, binding->bus, status);
}

/* The body of both of a task's listeners. */
static void wake_task(lua_State *L, evql_call *call) {
    lua_State *thread = lua_tothread(L, 1);
    script_task *task = task_at(L, 1);
    const bool is_timer = call->listener->timer != 0;
    if (is_timer) call->flow = EVQ_CONSUME; /* it is nobody else's business */
    end_wait(call->listener->bus, task);
    if (lua_status(thread) != LUA_YIELD) return;
    if (!is_timer) {
        evql_push_args(L, evql_binding_of(L), evql_type_of(call->event), call->event->args);
        evql_push_event(L, call->event, call);
    }
    run_task(L, thread, task, is_timer ? 0 : 2);
}

static int script_spawn(lua_State *L) {
    static const char *const names[] = {"owner", "phase"};
    const evql_binding *binding = evql_check_open(L);
    script_task made = {.owner = EVQ_ALL, .mod = binding->mod};
    if (lua_istable(L, 1)) {
        evql_check_keys(L, 1, "options", names, EVQL_COUNT(names), 0);
        evql_integer_option(L, 1, "owner", EVQ_KIND_U64, &made.owner);
        if (evql_push_option(L, 1, "phase")) {
            made.phase = evql_check_phase(L, lua_gettop(L));
            lua_pop(L, 1);
        }
        lua_remove(L, 1);
    }
    evql_check_type(L, 1, LUA_TFUNCTION, "task");
    evql_check_nesting(L);
    const int count = lua_gettop(L);
    lua_State *thread = lua_newthread(L);
    lua_insert(L, 1);
    lua_rawgeti(L, EVQL_STORE, EVQL_TASKS);
    lua_pushvalue(L, 1);
    script_task *task = evql_new_userdata(L, sizeof *task, 0);
    *task = made;
    lua_rawset(L, -3);
    lua_pop(L, 1);
    run_task(L, thread, task, count);
    lua_settop(L, 1);
    return 1;
}

static int script_kill(lua_State *L) {
    evq_bus *bus = evql_check_open(L)->bus;
    lua_settop(L, 1);
    script_task *task = task_at(L, 1);
    if (!task && !lua_isnil(L, 1))
        evql_raise(L, "`task` takes what evq.spawn returned, not a %s", luaL_typename(L, 1));
    if (!task) return 0;
    task->has_ended = true;
    end_wait(bus, task);
    return 0;
}

/* ---- Waiting ---- */

/* Pushes the running coroutine. Returns its task, or NULL if that is to stop here for good. */
static script_task *begin_wait(lua_State *L) {
    evql_binding *binding = evql_check_open(L);
    lua_pushthread(L);
    script_task *task = task_at(L, lua_gettop(L));
    if (!task) evql_raise(L, "only a task can wait: wrap this code in evq.spawn(function() ... end)");
    if (!lua_isyieldable(L)) evql_raise(L, "a task cannot wait inside a function that was called from C");
    end_wait(binding->bus, task);
    sweep_lost_timers(binding);
    task->has_ended |= !evql_is_mod_loaded(L, task->mod);
    task->has_ended |= task->sentry.id && !evq_is_listening(binding->bus, task->sentry);
    return task->has_ended ? NULL : task;
}

/* The coroutine is on top of the stack. */
static evql_listener *listen_for_task(lua_State *L, script_task *task, evq_listener *id, evq_type type,
                                      evq_target target) {
    evql_listener *listener = evql_listen(L, lua_gettop(L), type, target, wake_task);
    task->is_waiting = true;
    *id = listener->id;
    if (task->owner != EVQ_ALL && evq_set_listener_owner(listener->bus, *id, task->owner))
        evql_raise_refusal(L);
    return listener;
}

static void start_timer(lua_State *L, script_task *task, evq_time delay) {
    evql_shared *shared = evql_binding_of(L)->shared;
    const evq_type wake = wake_type(shared->bus);
    if (wake == EVQ_NO_TYPE)
        evql_raise(L, "a task cannot wait: the game has removed the schema `evq` from the bus");
    const evq_target target = task->timer_target = new_timer_target(shared);
    listen_for_task(L, task, &task->timer, wake, target)->timer = target;
    const evq_when when = evq_with_phase(evq_after(delay), task->phase);
    if (evq_set_listener_order(shared->bus, task->timer, INT32_MIN) ||
        !(evq_post)(evql_bus_from_here(L), wake, target, NULL, when).id) {
        evql_raise_refusal(L);
    }
}

static int script_wait(lua_State *L) {
    const evq_time delay = (evq_time)evql_check_integer(L, 1, EVQ_KIND_I64, "ticks");
    script_task *task = begin_wait(L);
    if (task) start_timer(L, task, delay);
    return lua_yield(L, 0);
}

static int script_wait_for(lua_State *L) {
    const evq_type type = evql_check_event_type(L, 1);
    const evq_target target = evql_check_target(L, 2);
    const bool has_timeout = !lua_isnoneornil(L, 3);
    const evq_time timeout = has_timeout ? (evq_time)evql_check_integer(L, 3, EVQ_KIND_I64, "timeout") : 0;
    script_task *task = begin_wait(L);
    if (task) listen_for_task(L, task, &task->awaited, type, target);
    if (task && has_timeout) start_timer(L, task, timeout);
    return lua_yield(L, 0);
}

const luaL_Reg evql_tasks[] = {
    {"spawn", script_spawn},       {"kill", script_kill}, {"wait", script_wait},
    {"wait_for", script_wait_for}, {NULL, NULL},
};
