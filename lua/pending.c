/* Looking at pending events. A visitor may not raise, and any allocation may run a finalizer that changes the
 * bus. So handles are gathered first, and arguments are copied before they become tables. */
#include "state.h"

typedef struct gathering {
    evql_search search;
    evq_handle *handles;
    size_t count, capacity;
} gathering;

static bool gather_handle(const evq_pending *pending, void *user) {
    gathering *found = user;
    if (found->search.matches && !found->search.matches(&pending->event, found->search.user)) return true;
    if (found->count < found->capacity) found->handles[found->count] = pending->event.handle;
    found->count++;
    return true;
}

const evq_handle *evql_push_handles(lua_State *L, evql_search search) {
    gathering found = {.search = search, .count = 8};
    lua_pushnil(L);
    while (found.count > found.capacity) {
        found.capacity = found.count;
        found.count = 0;
        found.handles = evql_new_userdata(L, (found.capacity + 1) * sizeof(evq_handle), 0);
        lua_replace(L, -2);
        evq_bus *bus = evql_check_open(L)->bus;
        if (search.is_everywhere) {
            evq_visit_pending(bus, gather_handle, &found);
        } else {
            evq_visit_target(bus, search.target, gather_handle, &found);
        }
    }
    found.handles[found.count] = (evq_handle){0};
    return found.handles;
}

bool evql_push_pending(lua_State *L, evq_handle handle, evq_pending *pending) {
    void *copy = NULL;
    lua_pushnil(L);
    for (size_t capacity = 0; evq_get_pending(evql_check_open(L)->bus, handle, pending);) {
        const evq_type_info info = *evql_type_of(&pending->event);
        const size_t size = evq_glue_copy_args(&info.args, pending->event.args, copy, capacity);
        if (size <= capacity) {
            evql_push_args(L, evql_binding_of(L), &info, copy);
            lua_replace(L, -2);
            pending->event.args = NULL;
            return true;
        }
        copy = evql_push_block(L, capacity = size);
        lua_replace(L, -2);
    }
    lua_pop(L, 1);
    return false;
}
