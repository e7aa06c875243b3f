// lua: post events and deliver them to one Lua listener. It is built once for each Lua, named by LUA_NAME.
//
// The rival is a typed C listener on the same bus that builds the same table. It does the least that works:
// it makes no traceback, and a lack of memory would unwind through the bus.
#include "harness/bus.hpp"
#include "harness/workload.hpp"

#include "scripted_events.h"

#include <evq/lua.h>
#include <lua.hpp>

namespace {

constexpr uint32_t events_a_frame = 1000, frames_a_round = 200;

void set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void set_integer(lua_State *L, const char *name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

void set_string(lua_State *L, const char *name, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, name);
}

// Two arguments.
struct Small {
    static constexpr const char *name = "Hit";
    static constexpr const char *listener = "function(args) sum = sum + args.amount + #args.weapon end";
    static constexpr auto listen = scripted_on_hit;
    using Args = scripted_hit_args;

    static void post(evq_bus *bus, uint32_t i) {
        scripted_post_hit(bus, i, Args{static_cast<float>(i), "sword"}, evq_asap());
    }

    static int push(lua_State *L, const evq_event *, const Args *args) {
        lua_createtable(L, 0, 2);
        set_number(L, "amount", args->amount);
        set_string(L, "weapon", args->weapon);
        return 1;
    }
};

// The same, for a listener that also reads the event's target and time.
struct WithEvent : Small {
    static constexpr const char *listener =
        "function(args, event) sum = sum + args.amount + event.target + event.time end";

    static int push(lua_State *L, const evq_event *event, const Args *args) {
        Small::push(L, event, args);
        lua_createtable(L, 0, 2);
        set_integer(L, "target", static_cast<lua_Integer>(event->target));
        set_integer(L, "time", event->time);
        return 2;
    }
};

// Seven arguments, with a struct and an enum among them.
struct Nested {
    static constexpr const char *name = "Damage";
    static constexpr const char *listener =
        "function(args) sum = sum + args.amount + args.at.y + #args.element end";
    static constexpr auto listen = scripted_on_damage;
    using Args = scripted_damage_args;

    static void post(evq_bus *bus, uint32_t i) {
        const Args args{i,     i + 1,  static_cast<float>(i), {1, 2, 3}, static_cast<scripted_element>(i % 3),
                        false, "sword"};
        scripted_post_damage(bus, i, args, evq_asap());
    }

    static int push(lua_State *L, const evq_event *, const Args *args) {
        static const char *const elements[] = {"physical", "fire", "poison"};
        lua_createtable(L, 0, 7);
        set_integer(L, "attacker", args->attacker);
        set_integer(L, "victim", args->victim);
        set_number(L, "amount", args->amount);
        lua_createtable(L, 0, 3);
        set_number(L, "x", args->at.x);
        set_number(L, "y", args->at.y);
        set_number(L, "z", args->at.z);
        lua_setfield(L, -2, "at");
        set_string(L, "element", elements[args->element]);
        lua_pushboolean(L, args->is_critical);
        lua_setfield(L, -2, "is_critical");
        set_string(L, "weapon", args->weapon);
        return 1;
    }
};

template <typename Load>
class Scripted : public Contender {
protected:
    Scripted() {
        luaL_openlibs(L);
        run(std::string("local sum = 0; function total() return sum end; listener = ") + Load::listener);
    }

    void run(const std::string &script) {
        if (luaL_dostring(L, script.c_str())) throw std::runtime_error(lua_tostring(L, -1));
    }

    Bus bus{scripted_schema};
    std::unique_ptr<lua_State, void (*)(lua_State *)> state{luaL_newstate(), lua_close};
    lua_State *L = state.get();

private:
    uint64_t run_round() override {
        for (uint32_t frame = 0; frame < frames_a_round; frame++) {
            for (uint32_t i = 0; i < events_a_frame; i++) Load::post(bus, i);
            evq_dispatch(bus, ++now);
        }
        return frames_a_round * events_a_frame;
    }

    uint64_t checksum() override {
        run("return total()");
        const auto sum = static_cast<uint64_t>(lua_tonumber(L, -1));
        lua_pop(L, 1);
        require(sum != 0, "the listener heard nothing");
        return sum;
    }

    evq_time now = 0;
};

template <typename Load>
class OnBinding : public Scripted<Load> {
public:
    OnBinding() {
        require(evq_lua_open(this->L, this->bus) == EVQ_OK, "could not open the binding");
        this->run(std::string("evq.on('") + Load::name + "', evq.ALL, listener)");
    }
};

template <typename Load>
class ByHand : public Scripted<Load> {
public:
    ByHand() {
        lua_getglobal(this->L, "listener");
        reference = luaL_ref(this->L, LUA_REGISTRYINDEX);
        Load::listen(this->bus, EVQ_ALL, hear, this);
    }

private:
    static evq_flow hear(const evq_event *event, const typename Load::Args *args, void *user) {
        const ByHand &self = *static_cast<ByHand *>(user);
        lua_State *L = self.L;
        lua_rawgeti(L, LUA_REGISTRYINDEX, self.reference);
        const bool is_consumed = !lua_pcall(L, Load::push(L, event, args), 1, 0) && lua_toboolean(L, -1);
        lua_pop(L, 1);
        return is_consumed ? EVQ_CONSUME : EVQ_PASS;
    }

    int reference;
};

template <typename Load>
Workload delivery(const char *name) {
    return {std::string("lua/" LUA_NAME "/") + name,
            "event",
            {entry<OnBinding<Load>>("evq"), entry<ByHand<Load>>("hand-written glue")},
            {"hand-written glue"},
            at_least(0.8)};
}

} // namespace

Workloads all_workloads() {
    return {delivery<Small>("small"), delivery<WithEvent>("with-event"), delivery<Nested>("nested")};
}
