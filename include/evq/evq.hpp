/* evq for C++17: a bus that frees itself, posting by argument type, and lambdas and member functions as
 * listeners. It needs neither exceptions nor RTTI, and every rule of <evq/evq.h> holds.
 *
 *     evq::bus bus(game_schema);
 *     evq::connection hurt = bus.on(PLAYER, [&](const game_damage_args &hit) { health -= hit.amount; });
 *     bus.post(PLAYER, game_make_damage(9, 12.5f, "axe"), evq_after(evq_seconds(1)));
 *     evq_dispatch(bus, now);
 *
 * A bus converts to an evq_bus * and a connection to an evq_listener, so the C functions do the rest. */
#ifndef EVQ_EVQ_HPP
#define EVQ_EVQ_HPP

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "glue.h"

EVQ_BEGIN_HEADER

/* Private: an abstract event, and then any other. */
template <uint64_t Key, auto...>
struct evq_glue_event {
    static constexpr uint64_t key = Key;
    static constexpr bool is_abstract = true;
};

template <uint64_t Key, auto Post, auto Send>
struct evq_glue_event<Key, Post, Send> : evq_glue_event<Key> {
    static constexpr bool is_abstract = false;
    static constexpr bool has_args = !std::is_invocable_v<decltype(Send), evq_bus *, evq_target>;

    template <typename Args>
    static evq_handle post(evq_bus *bus, evq_target target, [[maybe_unused]] const Args &args,
                           evq_when when) {
        if constexpr (has_args) {
            return Post(bus, target, args, when);
        } else {
            return Post(bus, target, when);
        }
    }

    template <typename Args>
    static evq_flow send(evq_bus *bus, evq_target target, [[maybe_unused]] const Args &args) {
        if constexpr (has_args) {
            return Send(bus, target, args);
        } else {
            return Send(bus, target);
        }
    }
};

/* Private. The public part follows it. */
namespace evq::detail {

/* As a default argument, the place of the call. */
struct site {
    explicit constexpr site(const char *caller_file = EVQ_CALLER_FILE, int caller_line = EVQ_CALLER_LINE)
        : file(caller_file), line(caller_line) {}
    const char *file;
    int line;
};

template <typename Args>
using traits = typename evq_glue_traits<Args>::is;

template <typename Args, typename = void>
inline constexpr bool is_event = false;
template <typename Args>
inline constexpr bool is_event<Args, std::void_t<traits<Args>>> = true;

/* Each check gives one message. Its caller then compiles nothing more, so that no other error follows. */
template <typename Args>
constexpr bool check_event() {
    static_assert(is_event<Args>,
                  "evq: this type is not an event's argument struct, such as game_damage_args");
    return is_event<Args>;
}

template <typename Args>
constexpr bool check_postable() {
    if constexpr (check_event<Args>()) {
        static_assert(!traits<Args>::is_abstract, "evq: an abstract event cannot be posted or sent");
        return !traits<Args>::is_abstract;
    }
    return false;
}

/* ---- Finding the event from a handler's last parameter ---- */

struct from_handler;

template <typename... Parameters>
struct last_of {
    using type = void;
};
template <typename Last>
struct last_of<Last> {
    using type = std::remove_cv_t<std::remove_reference_t<Last>>;
};
template <typename First, typename Second, typename... Rest>
struct last_of<First, Second, Rest...> : last_of<Second, Rest...> {};

template <typename Result, typename... Parameters>
last_of<Parameters...> signature(Result (*)(Parameters...));

/* Each also matches its noexcept form. */
#define EVQ_SIGNATURE(qualifiers)                                                                            \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers);                           \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers &);                         \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers &&);
EVQ_SIGNATURE()
EVQ_SIGNATURE(const)
EVQ_SIGNATURE(volatile)
EVQ_SIGNATURE(const volatile)
#undef EVQ_SIGNATURE

template <typename Functor>
auto signature(const Functor &) -> decltype(detail::signature(&Functor::operator()));

template <typename Args, typename Handler, typename = void>
struct args_of {
    using type = Args;
};
template <typename Handler>
struct args_of<from_handler, Handler, std::void_t<decltype(detail::signature(std::declval<Handler>()))>>
    : decltype(detail::signature(std::declval<Handler>())) {};

/* ---- Calling a handler ---- */

template <typename Method, typename Object>
struct bound_method {
    /* An lvalue, unless the method is qualified with &&. */
    template <typename... Values>
    using self = std::conditional_t<std::is_invocable_v<Method, Object &, Values &...>, Object &, Object &&>;

    template <typename... Values>
    std::invoke_result_t<Method, self<Values...>, Values &...> operator()(Values &...values) const {
        return (static_cast<self<Values...>>(*object).*method)(values...);
    }
    explicit operator bool() const {
        return method && object;
    }
    Method method;
    Object *object;
};

/* A null pointer, or an empty std::function or the like. */
template <typename Handler>
bool is_null(const Handler &handler) {
    constexpr bool has_explicit_test =
        std::is_constructible_v<bool, const Handler &> && !std::is_convertible_v<const Handler &, bool>;
    if constexpr (std::is_pointer_v<Handler> || has_explicit_test) return !static_cast<bool>(handler);
    return false;
}

template <typename Handler, typename... Values>
evq_flow verdict_of(Handler &handler, const Values &...values) {
    using result = decltype(handler(values...));
    if constexpr (std::is_same_v<result, evq_flow>) {
        return handler(values...);
    } else {
        static_assert(std::is_void_v<result>, "evq: a handler must return void or evq_flow");
        handler(values...);
        return EVQ_PASS;
    }
}

/* Takes the place of the argument struct for a listener of any type. */
struct any_args;

template <typename Args, typename Handler, typename... Before>
constexpr bool takes_args() {
    if constexpr (std::is_same_v<Args, any_args>) {
        return false;
    } else {
        return std::is_invocable_v<Handler &, const Before &..., const Args &>;
    }
}

template <typename Args, typename Handler>
evq_flow call(Handler &handler, const evq_event &event) {
    if constexpr (takes_args<Args, Handler, evq_event>()) {
        return detail::verdict_of(handler, event, *static_cast<const Args *>(event.args));
    } else if constexpr (takes_args<Args, Handler>()) {
        return detail::verdict_of(handler, *static_cast<const Args *>(event.args));
    } else if constexpr (std::is_invocable_v<Handler &, const evq_event &>) {
        return detail::verdict_of(handler, event);
    } else if constexpr (std::is_invocable_v<Handler &>) {
        return detail::verdict_of(handler);
    } else {
        static_assert(sizeof(Handler) == 0,
                      "evq: a handler must take (const evq_event &, const Args &), one of "
                      "them or nothing, where Args is its event's argument struct");
        return EVQ_FAILED;
    }
}

/* A handler in the bus's memory. Its connection holds it, and so does each call under way, because a handler
 * may end its own connection and go on using its captures. */
struct closure {
    void drop() {
        if (--holders == 0) destroy(this);
    }
    void (*destroy)(closure *);
    evq_bus *bus;
    unsigned holders;
};

template <typename Args, typename Handler>
struct closure_of : closure {
    static_assert(alignof(Handler) <= alignof(std::max_align_t),
                  "evq: the handler's captures need more alignment than malloc gives; capture a pointer");

    closure_of(evq_bus *home, Handler &&source) : closure{release, home, 1}, handler(std::move(source)) {}

    /* Null on failure, which the bus reports. */
    static closure_of *make(evq_bus *home, Handler &&source) noexcept {
        void *place = evq_glue_allocate(home, sizeof(closure_of));
        return place ? ::new (place) closure_of(home, std::move(source)) : nullptr;
    }

    static void release(closure *base) {
        auto *self = static_cast<closure_of *>(base);
        evq_bus *home = self->bus;
        self->~closure_of();
        evq_glue_release(home, self, sizeof(closure_of));
    }

    /* noexcept, since an exception must not unwind through the bus. */
    static evq_flow run(const evq_event *event, void *user) noexcept {
        auto *self = static_cast<closure_of *>(user);
        self->holders++;
        const evq_flow flow = detail::call<Args>(self->handler, *event);
        self->drop();
        return flow;
    }

    static evq_flow thunk(const evq_event *event, evq_glue_function, void *user) noexcept {
        return run(event, user);
    }

    Handler handler;
};

} // namespace evq::detail

namespace evq {

/* Owns a listener and its handler. It ends, removing both, when it is destroyed, assigned to or disconnected,
 * or when the evq::bus that made it is destroyed. Any of that may happen inside its own handler. */
class [[nodiscard]] connection {
public:
    connection() = default;

    connection(connection &&other) noexcept {
        take(other);
    }

    connection &operator=(connection &&other) noexcept {
        /* The old handler goes last: its captures may own either connection. */
        connection incoming(std::move(other));
        connection old;
        old.take(*this);
        take(incoming);
        return *this;
    }

    ~connection() {
        disconnect();
    }

    /* Ends it now. Harmless if it has ended, or if its listener is already gone. */
    void disconnect() noexcept {
        if (!closure_) return;
        evq_unlisten(closure_->bus, std::exchange(listener_, {}));
        *link_ = next_;
        if (next_) next_->link_ = link_;
        std::exchange(closure_, nullptr)->drop();
    }

    /* For evq_set_listener_order and its kin. Null if listening failed or the connection has ended. */
    operator evq_listener() const noexcept {
        return listener_;
    }

    /* False once it has ended, or evq_forget, listen-once or evq_unlisten has removed its listener. */
    explicit operator bool() const noexcept {
        return closure_ && evq_is_listening(closure_->bus, listener_);
    }

private:
    friend class bus;

    connection(evq_listener listener, detail::closure *closure, connection **list) noexcept
        : listener_(listener), closure_(closure) {
        insert(list, *list);
    }

    void insert(connection **link, connection *next) noexcept {
        link_ = link;
        next_ = next;
        *link = this;
        if (next) next->link_ = &next_;
    }

    void take(connection &other) noexcept {
        if (!other.closure_) return;
        listener_ = std::exchange(other.listener_, {});
        closure_ = std::exchange(other.closure_, nullptr);
        insert(other.link_, other.next_);
    }

    evq_listener listener_ = {};
    detail::closure *closure_ = nullptr;
    connection **link_ = nullptr; /* what points here, in the list of its evq::bus */
    connection *next_ = nullptr;
};

/* Owns or borrows an evq_bus. It can be moved, and its connections follow it. */
class bus {
public:
    /* Null, like one that has been moved from. Calls on it fail. */
    bus() = default;

    /* Calls evq_create, and is null if that fails. The schema must outlive it. */
    explicit bus(const evq_schema &schema, const evq_config &config = {}) noexcept
        : bus_(evq_create(&schema, &config)), is_owner_(true) {}

    /* Wraps a bus or a worker that something else owns, and which must outlive the result. It is free. */
    [[nodiscard]] static bus borrow(evq_bus *existing) noexcept {
        bus borrowed;
        borrowed.bus_ = existing;
        return borrowed;
    }

    bus(bus &&other) noexcept {
        take(other);
    }

    bus &operator=(bus &&other) noexcept {
        bus incoming(std::move(other));
        bus old;
        old.take(*this);
        take(incoming);
        return *this;
    }

    /* Ends the connections that it made, then destroys the bus if it owns it. */
    ~bus() {
        while (connections_) connections_->disconnect();
        if (is_owner_) evq_destroy(bus_);
    }

    /* For the C functions, and for `if (bus)`. */
    operator evq_bus *() const &noexcept {
        return bus_;
    }
    operator evq_bus *() && = delete;              /* the pointer would dangle */
    friend void evq_destroy(const bus &) = delete; /* the destructor does that */

    /* Posts the event whose argument struct this is, as its generated function does. */
    template <typename Args>
    evq_handle post(evq_target target, const Args &args, evq_when when = evq_asap(),
                    detail::site caller = detail::site()) const noexcept {
        if constexpr (detail::check_postable<Args>()) {
            return detail::traits<Args>::post(from(caller), target, args, when);
        }
        return {};
    }

    /* Sends it, likewise. */
    template <typename Args>
    evq_flow send(evq_target target, const Args &args, detail::site caller = detail::site()) const noexcept {
        if constexpr (detail::check_postable<Args>()) {
            return detail::traits<Args>::send(from(caller), target, args);
        }
        return EVQ_FAILED;
    }

    /* Listens with a lambda, a function or any other callable, which is moved into the bus's memory.
     * Returns an ended connection on failure.
     *
     * The handler takes (const evq_event &, const Args &), one of them or nothing. It returns an evq_flow, or
     * void for EVQ_PASS. Its last parameter says which event it is for; where that cannot, name the struct:
     * on<game_blink_args>(target, [] {}). An exception that leaves a handler ends the program. */
    template <typename Args = detail::from_handler, typename Handler>
    connection on(evq_target target, Handler handler) & {
        return listen_to<Args, Handler>(target, handler);
    }

    /* The same with a member function. `object` must outlive the connection, so make that its member. */
    template <typename Args = detail::from_handler, typename Method, typename Object>
    connection on(evq_target target, Method method, Object *object) & {
        detail::bound_method<Method, Object> handler = {method, object};
        return listen_to<Args, Method>(target, handler);
    }

    /* These listen to every type. The handler takes (const evq_event &) or nothing. */
    template <typename Handler>
    connection on_any(evq_target target, Handler handler) & {
        return listen<detail::any_args>(target, handler);
    }

    template <typename Method, typename Object>
    connection on_any(evq_target target, Method method, Object *object) & {
        return on_any(target, detail::bound_method<Method, Object>{method, object});
    }

    template <typename Args = void, typename... Rest>
    connection on(evq_target, Rest &&...) && {
        static_assert(sizeof...(Rest) == 0, "evq: a temporary evq::bus would end the connection at once");
        return {};
    }

private:
    evq_bus *from(detail::site caller) const noexcept {
        return evq_called_from(bus_, caller.file, caller.line);
    }

    void take(bus &other) noexcept {
        bus_ = std::exchange(other.bus_, nullptr);
        is_owner_ = other.is_owner_;
        connections_ = std::exchange(other.connections_, nullptr);
        if (connections_) connections_->link_ = &connections_;
    }

    template <typename Named, typename Signature, typename Handler>
    connection listen_to(evq_target target, Handler &handler) {
        using args = typename detail::args_of<Named, Signature>::type;
        if constexpr (std::is_same_v<Named, detail::from_handler> && !detail::is_event<args>) {
            static_assert(sizeof(Signature) == 0,
                          "evq: the handler's last parameter does not say which event it "
                          "is for: take a const game_x_args &, or call on<game_x_args>");
        } else if constexpr (detail::check_event<args>()) {
            return listen<args>(target, handler);
        }
        return {};
    }

    template <typename Args, typename Handler>
    connection listen(evq_target target, Handler &handler) {
        using closure = detail::closure_of<Args, Handler>;
        closure *stored = closure::make(bus_, std::move(handler));
        if (!stored) return {};
        /* The bus refuses a null handler, and says so. */
        const evq_handler run = detail::is_null(stored->handler) ? nullptr : closure::run;
        evq_listener listener;
        if constexpr (std::is_same_v<Args, detail::any_args>) {
            listener = evq_on_any(bus_, target, run, stored);
        } else {
            listener = evq_glue_on(bus_, detail::traits<Args>::key, evq_glue_traits<Args>::name, target,
                                   closure::thunk, reinterpret_cast<evq_glue_function>(run), stored);
        }
        if (listener.id) return connection(listener, stored, &connections_);
        stored->drop();
        return {};
    }

    evq_bus *bus_ = nullptr;
    connection *connections_ = nullptr;
    bool is_owner_ = false;
};

/* The event's arguments if it is of that type or derives from it, or null. */
template <typename Args>
const Args *as(const evq_event &event) noexcept {
    if constexpr (detail::check_event<Args>()) {
        return static_cast<const Args *>(evq_glue_as(&event, detail::traits<Args>::key));
    }
    return nullptr;
}

} // namespace evq

EVQ_END_HEADER

#endif
