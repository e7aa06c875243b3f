/* What the files of the Lua binding share.
 *
 * A Lua error is a long jump, and any Lua call that allocates may raise one. So two rules hold throughout:
 *   - Code that the bus calls (a handler, a visitor, a release) raises nothing. A handler enters Lua by
 * evql_run.
 *   - Code that may raise holds nothing that the collector would not free.
 *
 * Every C function that Lua calls has two upvalues, the binding and its store, and any function here that
 * takes a lua_State may use them. Stack indexes are positive. Scripts' tables are read raw, so no metamethod
 * runs. */
#ifndef EVQL_STATE_H
#define EVQL_STATE_H

#include <evq/binding.h>
#include <evq/builder.h>

#include "versions.h"

typedef struct evql_binding evql_binding;
typedef struct evql_listener evql_listener;
typedef struct evql_call evql_call;

#define EVQL_COUNT(array) (sizeof(array) / sizeof *(array))

/* ---- States and buses (open.c) ---- */

/* A schema from evq.define. It is kept after it leaves the bus, until its namespace is defined again. */
typedef struct evql_definition {
    struct evql_definition *older;
    evq_builder *builder;
    const evq_schema *schema;
    uint64_t signature; /* a hash of the table that declared it */
    evql_binding *binding;
    int mod;
    bool is_replaceable; /* its state has closed, or its mod is being loaded again */
} evql_definition;

typedef struct evql_file {
    struct evql_file *next;
    char name[LUA_IDSIZE];
} evql_file;

/* What the states on one bus have in common. It is in the bus's memory, and lives as long. */
typedef struct evql_shared {
    evq_glue_attachment attachment;
    evq_bus *bus;
    evql_binding *bindings;
    evql_definition *definitions;
    evql_file *files;    /* scripts' names, which traces and logs point to */
    uint64_t last_timer; /* the handle of the latest that a task has set */
} evql_shared;

enum { EVQL_NAME_BITS = 10 };

/* One state's use of one bus. It is a userdata, whose finalizer closes it. */
struct evql_binding {
    evq_bus *bus; /* NULL once either has closed */
    evql_shared *shared;
    evql_binding *next;
    lua_State *lua; /* the thread that listeners run on */
    evql_listener *listeners;
    evql_call *call; /* the innermost under way, or NULL */
    uint64_t last_call;
    int enter, traceback;      /* the registry's references to the two functions that every call needs */
    int slot_count, free_slot; /* a free slot holds the number of the next, or 0 */
    int mod, last_mod;         /* the mod whose code is running, or 0 */
    int nesting;               /* of tasks and mods that are running */
    size_t timers_until_sweep;
    uint64_t name_tags[1 << EVQL_NAME_BITS]; /* of the names in the store: see push_args.c */
};

/* The store is a table. The registry holds it, through `enter`, for as long as the bus lives. */
enum {
    EVQL_THREAD = 1,
    EVQL_EVENT_META,
    EVQL_LISTENER_META,
    EVQL_BOX_META,
    EVQL_BOXES,   /* weak: see integers.c */
    EVQL_BOX_ALL, /* so that the commonest one is not looked up */
    EVQL_TASKS,   /* weak: a coroutine -> its task */
    EVQL_MODS,    /* a loaded mod's name -> its number, and that -> true */
    EVQL_ANSWERS, /* see evql_answer */
    EVQL_FIRST_NAME,
    EVQL_FIRST_SLOT =
        EVQL_FIRST_NAME + (1 << EVQL_NAME_BITS) /* each slot from here on holds what one listener calls */
};
#define EVQL_STORE lua_upvalueindex(2)

static inline evql_binding *evql_binding_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

/* The same, but raises if the bus is gone. */
evql_binding *evql_check_open(lua_State *L);

/* The userdata at `index` if it has the store's metatable `meta`, or NULL. */
void *evql_to_userdata(lua_State *L, int index, int meta);

extern const luaL_Reg evql_listening[], evql_verbs[], evql_tasks[], evql_sequences[], evql_mods[];

/* ---- Errors (errors.c) ---- */

/* Raises an error at the script's line. The format is lua_pushfstring's. */
_Noreturn void evql_raise(lua_State *L, const char *format, ...);

/* Raises the bus's latest failure. */
_Noreturn void evql_raise_refusal(lua_State *L);

/* Raises `opening`, the name, and a suggestion from a table whose entries begin with their names. */
_Noreturn void evql_raise_unknown(lua_State *L, const char *opening, const char *name, const void *table,
                                  size_t count, size_t entry_size);

/* Pushes the error that is on top of L, followed by the traceback of `thread`, as one line. */
void evql_push_traceback(lua_State *L, lua_State *thread);

/* Gives the text on top of the stack to the error hook. `status` is Lua's. It raises nothing. */
void evql_report(lua_State *L, evq_bus *bus, int status);

/* The bus, told which line of which script is calling it. */
evq_bus *evql_bus_from_here(lua_State *L);

/* ---- Parameters (parameters.c). These raise if the value is wrong. ---- */

const char *evql_check_string(lua_State *L, int index, const char *name);
void evql_check_type(lua_State *L, int index, int type, const char *name);
uint64_t evql_check_integer(lua_State *L, int index, evq_kind kind, const char *name);
evq_target evql_check_target(lua_State *L, int index);
evq_type evql_check_event_type(lua_State *L, int index);
evq_phase evql_check_phase(lua_State *L, int index);

/* A table whose keys are among `names` or from 1 to `length`. `owner` is what a message calls it. */
void evql_check_keys(lua_State *L, int index, const char *owner, const char *const *names, size_t count,
                     size_t length);

/* Pushes a table's field, and returns its index; or returns 0 and pushes nothing if it is nil. */
int evql_push_option(lua_State *L, int table, const char *name);

/* An integer option: false if it is nil. */
bool evql_integer_option(lua_State *L, int table, const char *name, evq_kind kind, uint64_t *value);
bool evql_bool_option(lua_State *L, int table, const char *name);

/* The options of a post, which may be nil. */
evq_when evql_check_when(lua_State *L, int index);

/* ---- Integers (integers.c) ---- */

/* From here on, a double may stand for several integers. */
#define EVQL_FIRST_INEXACT (INT64_C(1) << 53)

void evql_push_box(lua_State *L, uint64_t bits, bool is_negative);

static inline void evql_push_integer(lua_State *L, uint64_t bits, bool is_signed) {
#if EVQL_HAS_INTEGERS
    (void)is_signed;
    lua_pushinteger(L, (lua_Integer)bits);
#else
    const bool is_negative = is_signed && bits > INT64_MAX;
    if ((is_negative ? 0 - bits : bits) < EVQL_FIRST_INEXACT) {
        lua_pushnumber(L, (lua_Number)(int64_t)bits);
    } else {
        evql_push_box(L, bits, is_negative);
    }
#endif
}

/* Reads a number, or a box or literal of 64 bits. False if it is none of these. */
bool evql_to_number(lua_State *L, int index, evq_variant *value, bool *is_huge);

/* Whether a float is too large to be sure which integer was meant. */
bool evql_is_inexact(double number);

int evql_box_text(lua_State *L);

/* ---- Arguments (push_args.c, read_args.c) ---- */

/* Sets an event's arguments in the table on top of the stack, or in a new one. */
void evql_set_args(lua_State *L, evql_binding *binding, const evq_type_info *type, const void *args);

static inline void evql_push_args(lua_State *L, evql_binding *binding, const evq_type_info *type,
                                  const void *args) {
    lua_createtable(L, 0, (int)type->args.field_count);
    evql_set_args(L, binding, type, args);
}

/* Room for most arguments, at any alignment. */
typedef struct evql_scratch {
    char bytes[128 + EVQ_MAX_ALIGNMENT];
} evql_scratch;

/* Reads a table, or nil, as a type's arguments. It pushes one value, which keeps all that they point to
 * alive. */
void *evql_read_args(lua_State *L, int index, const evq_type_info *type, evql_scratch *scratch);

/* The same for a table that evql_push_args made, where nil is a variant's nothing and not its default. */
void *evql_read_args_back(lua_State *L, int index, const evq_type_info *type, evql_scratch *scratch);

/* Reads a field's default, which the table at `keeper` keeps alive. */
const void *evql_read_default(lua_State *L, int index, const char *owner, const evq_field *field, int keeper);

/* Reads one value of any kind but a struct, at `place`. */
void evql_read_scalar(lua_State *L, int index, const evq_field *field, void *place);

/* Pushes a userdata, and returns `size` bytes of it that are aligned for any field. */
void *evql_push_block(lua_State *L, size_t size);

/* ---- Events (events.c) ---- */

static inline const evq_type_info *evql_type_of(const evq_event *event) {
    return &event->schema->types[event->type];
}

/* Pushes what a script sees of an event besides its arguments. `call` is the one that delivers it, or NULL.
 */
void evql_push_event(lua_State *L, const evq_event *event, const evql_call *call);

/* Lets evq.forward, given the event on top of the stack, pass on the changes made to the table at `args`. */
void evql_tie_query(lua_State *L, int args);

/* Writes what has changed in the table at `args` to a query's own arguments. */
void evql_answer(lua_State *L, int args, const evq_event *query);

/* Lets go of what was answered in arguments that are about to go. */
void evql_drop_answers(lua_State *L, const evq_struct_info *info, void *args);

int evql_index_event(lua_State *L);
int evql_forward(lua_State *L);

/* ---- Pending events (pending.c) ---- */

typedef struct evql_search {
    bool is_everywhere; /* or else only among the events for `target` */
    evq_target target;
    bool (*matches)(const evq_event *event, const void *user); /* or NULL */
    const void *user;
} evql_search;

/* Pushes a block of the handles that it finds, which ends with a null one. */
const evq_handle *evql_push_handles(lua_State *L, evql_search search);

/* Pushes a pending event's arguments. If it is no longer pending, it returns false and pushes nothing. */
bool evql_push_pending(lua_State *L, evq_handle handle, evq_pending *pending);

/* ---- Listeners (listeners.c) ---- */

/* What a listener does, in protected mode. The value in its slot is alone on the stack. */
typedef void (*evql_body)(lua_State *L, evql_call *call);

/* It is in the bus's memory, and the bus releases it, which may be after its state has closed. */
struct evql_listener {
    evq_bus *bus;
    evql_binding *binding; /* NULL once that has closed */
    evql_listener *next, **link;
    evq_listener id;
    int slot;
    int mod;
    evql_body body;

    bool wants_event; /* false for a function that has no parameter for it */
    evq_target timer; /* the target of a task's timer, which ends with its listener; or 0 */
    struct {
        evq_type type;
        uint64_t key; /* since the type may be removed, and its number used again */
    } sequence;
};

struct evql_call {
    evql_listener *listener;
    const evq_event *event;
    evql_body body;
    evq_handle subject;  /* for the body's own use */
    evq_handle stand_in; /* for a sequence's run; cancelled as the call ends, even by an error */
    evq_flow flow;
    uint64_t number;
    evql_call *outer;
};

/* Adds a listener, to every type for EVQ_NO_TYPE, whose slot holds the value at `index`. */
evql_listener *evql_listen(lua_State *L, int index, evq_type type, evq_target target, evql_body body);

/* Removes those that `matches` chooses. It raises nothing. */
void evql_unlisten_where(evql_binding *binding, bool (*matches)(const evql_listener *, const void *),
                         const void *user);

/* Runs a call's body, reports any error, and returns the verdict. It raises nothing. */
evq_flow evql_run(evql_call *call);
int evql_enter(lua_State *L);

/* ---- Tasks, definitions and mods ---- */

bool evql_has_timer(evq_bus *bus, evq_target timer);

/* Builds the schema that the table at `index` declares (declarations.c). */
const evq_schema *evql_build_schema(lua_State *L, int index, const char *name, evq_builder *builder);

bool evql_is_mod_loaded(lua_State *L, int mod);

/* Raises if one more task or mod inside those that are running could overflow the C stack. */
void evql_check_nesting(lua_State *L);

#endif
