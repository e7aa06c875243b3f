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

#include <type_traits>
#include <utility>

#include "glue.hpp"

EVQ_BEGIN_HEADER

namespace evq {

/* Owns a listener and its handler. It ends, removing both, when it is destroyed, assigned to or disconnected,
 * or when the evq::bus that made it is destroyed. Any of that may happen inside its own handler. */
class [[nodiscard]] connection {
public:
    connection() = default;
    connection(const connection &) = delete;
    connection &operator=(const connection &) = delete;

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
        evq_unlisten(closure_->bus, listener_);
        leave()->drop();
    }

    /* Lets the listener go on without this connection, and returns it. The handler is then destroyed when the
     * listener ends, however it does. On failure it disconnects, and returns a null listener. */
    evq_listener detach() noexcept {
        const evq_listener listener = listener_;
        if (*this &&
            evq_set_listener_release(closure_->bus, listener, detail::closure::drop_for_listener) == EVQ_OK) {
            leave();
            return listener;
        }
        disconnect();
        return {};
    }

    /* For evq_set_listener_order and its kin. Null if listening failed or the connection has ended. */
    operator evq_listener() const noexcept {
        return listener_;
    }

    /* False once it has ended or been detached, or something else has removed its listener. */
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

    /* Leaves the list and becomes empty. The caller gets its hold on the handler. */
    detail::closure *leave() noexcept {
        *link_ = next_;
        if (next_) next_->link_ = link_;
        listener_ = {};
        return std::exchange(closure_, nullptr);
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
    bus(const bus &) = delete;
    bus &operator=(const bus &) = delete;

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
        /* A capture's destructor must not make another connection meanwhile. */
        if (is_owner_) evq_destroy(std::exchange(bus_, nullptr));
    }

    /* For the C functions, and for `if (bus)`. */
    operator evq_bus *() const &noexcept {
        return bus_;
    }
    operator evq_bus *() && = delete;              /* the pointer would dangle */
    friend void evq_destroy(const bus &) = delete; /* the destructor does that */

    /* Posts the event whose argument struct this is, as its generated function does. */
    template <typename Args, uint64_t = detail::key_of<Args>>
    evq_handle post(evq_target target, const Args &args, evq_when when = evq_asap(),
                    detail::site caller = detail::site()) const noexcept {
        if constexpr (detail::check_postable<Args>()) {
            return detail::traits<Args>::post(from(caller), target, args, when);
        }
        return {};
    }

    /* Sends it, likewise. */
    template <typename Args, uint64_t = detail::key_of<Args>>
    evq_flow send(evq_target target, const Args &args, detail::site caller = detail::site()) const noexcept {
        if constexpr (detail::check_postable<Args>()) {
            return detail::traits<Args>::send(from(caller), target, args);
        }
        return EVQ_FAILED;
    }

    /* Delivers a query at once. Its handlers leave their answer in `args`. */
    template <typename Args, uint64_t = detail::key_of<Args>>
    evq_flow ask(evq_target target, Args &args, detail::site caller = detail::site()) const noexcept {
        if constexpr (detail::check_askable<Args>()) {
            return detail::traits<Args>::ask(from(caller), target, args);
        }
        return EVQ_FAILED;
    }

    /* Listens with a lambda, a function or any other callable, which is moved into the bus's memory.
     * Returns an ended connection on failure.
     *
     * The handler takes (const evq_event &, const Args &), one of them or nothing. It returns an evq_flow, or
     * void for EVQ_PASS. Its last parameter says which event it is for; where that cannot, name the struct:
     * on<game_blink_args>(target, [] {}). A query's handler may take `Args &`. An exception that leaves a
     * handler ends the program. */
    template <typename Args = detail::from_handler, typename Handler,
              uint64_t Key = detail::key_of<typename detail::args_of<Args, Handler>::type>>
    connection on(evq_target target, Handler handler) & {
        return listen_to<Key, Args, Handler>(target, handler);
    }

    /* The same with a member function. `object` must outlive the connection, so make that its member. */
    template <typename Args = detail::from_handler, typename Method, typename Object,
              uint64_t Key = detail::key_of<typename detail::args_of<Args, Method>::type>>
    connection on(evq_target target, Method method, Object *object) & {
        detail::bound_method<Method, Object> handler = {method, object};
        return listen_to<Key, Args, Method>(target, handler);
    }

    /* These listen to every type. The handler takes (const evq_event &) or nothing. */
    template <typename Handler>
    connection on_any(evq_target target, Handler handler) & {
        return listen<0, detail::any_args>(target, handler);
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

    /* evq_visit_pending and evq_visit_target, with any callable that takes (const evq_pending &). It returns
     * void, or false to stop. */
    template <typename Visitor>
    void visit_pending(Visitor visitor) const {
        evq_visit_pending(bus_, detail::visit<Visitor>, &visitor);
    }

    template <typename Visitor>
    void visit_target(evq_target target, Visitor visitor) const {
        evq_visit_target(bus_, target, detail::visit<Visitor>, &visitor);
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

    template <uint64_t Key, typename Named, typename Signature, typename Handler>
    connection listen_to(evq_target target, Handler &handler) {
        using args = typename detail::args_of<Named, Signature>::type;
        if constexpr (std::is_same_v<Named, detail::from_handler> && !detail::is_event<args>) {
            static_assert(sizeof(Signature) == 0,
                          "evq: the handler's last parameter does not say which event it "
                          "is for: take a const game_x_args &, or call on<game_x_args>");
        } else if constexpr (detail::check_event<args>()) {
            return listen<Key, args>(target, handler);
        }
        return {};
    }

    template <uint64_t Key, typename Args, typename Handler>
    connection listen(evq_target target, Handler &handler) {
        using closure = detail::closure_of<Args, Handler>;
        closure *made = closure::make(bus_, std::move(handler));
        if (!made) return {};
        detail::closure *stored = made;
        /* The bus refuses a null handler, and says so. */
        const evq_handler run = detail::is_null(made->handler) ? nullptr : closure::run;
        evq_listener listener;
        if constexpr (std::is_same_v<Args, detail::any_args>) {
            listener = evq_on_any(bus_, target, run, stored);
        } else {
            listener = evq_glue_on(bus_, Key, evq_glue_traits<Args>::name, target, closure::thunk,
                                   reinterpret_cast<evq_glue_function>(run), stored);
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
template <typename Args, uint64_t = detail::key_of<Args>>
const Args *as(const evq_event &event) noexcept {
    if constexpr (detail::check_event<Args>()) {
        return static_cast<const Args *>(evq_glue_as(&event, detail::traits<Args>::key));
    }
    return nullptr;
}

} // namespace evq

EVQ_END_HEADER

#endif
