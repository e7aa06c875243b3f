/* The private part of evq.hpp: how it knows events by their argument structs, and keeps and calls handlers.
 */
#ifndef EVQ_GLUE_HPP
#define EVQ_GLUE_HPP

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "glue.h"

EVQ_BEGIN_HEADER

/* What a generated header says an argument struct is: an abstract event, an ordinary one, or a query. */
template <uint64_t Key, auto...>
struct evq_glue_event {
    static constexpr uint64_t key = Key;
    static constexpr bool is_abstract = true;
    static constexpr bool is_query = false;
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

template <uint64_t Key, auto Ask>
struct evq_glue_event<Key, nullptr, nullptr, Ask> : evq_glue_event<Key> {
    static constexpr bool is_abstract = std::is_null_pointer_v<decltype(Ask)>;
    static constexpr bool is_query = true;

    template <typename Args>
    static evq_flow ask(evq_bus *bus, evq_target target, [[maybe_unused]] Args &args) {
        if constexpr (std::is_invocable_v<decltype(Ask), evq_bus *, evq_target>) {
            return Ask(bus, target);
        } else {
            return Ask(bus, target, &args);
        }
    }
};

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

/* The event's key, or 0 for any other type. A template that depends on the key takes it as a parameter, which
 * puts it in the name that the linker sees. Otherwise a plug-in that was built when a struct had another
 * layout could be given its host's instantiation, and pass for up to date. */
template <typename Args, typename = void>
inline constexpr uint64_t key_of = 0;
template <typename Args>
inline constexpr uint64_t key_of<Args, std::void_t<traits<Args>>> = traits<Args>::key;

template <typename Args>
inline constexpr bool is_event = key_of<Args> != 0;

template <typename Args, typename = void>
inline constexpr bool is_query = false;
template <typename Args>
inline constexpr bool is_query<Args, std::void_t<traits<Args>>> = traits<Args>::is_query;

/* Each check gives one message. Its caller then compiles nothing more, so that no other error follows. */
template <typename Args>
constexpr bool check_event() {
    static_assert(is_event<Args>,
                  "evq: this type is not an event's argument struct, such as game_damage_args");
    return is_event<Args>;
}

template <typename Args>
constexpr bool check_postable() {
    if constexpr (is_query<Args>) {
        static_assert(!is_query<Args>, "evq: a query cannot be posted or sent: call ask");
    } else if constexpr (check_event<Args>()) {
        static_assert(!traits<Args>::is_abstract, "evq: an abstract event cannot be posted or sent");
        return !traits<Args>::is_abstract;
    }
    return false;
}

template <typename Args>
constexpr bool check_askable() {
    if constexpr (is_query<Args>) {
        static_assert(!traits<Args>::is_abstract, "evq: an abstract query cannot be asked");
        return !traits<Args>::is_abstract;
    } else {
        static_assert(is_query<Args>, "evq: ask takes a query's argument struct, which must not be const");
        return false;
    }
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
/* NOLINTBEGIN(bugprone-macro-parentheses): these are not expressions */
#define EVQ_SIGNATURE(qualifiers)                                                                            \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers);                           \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers &);                         \
    template <typename Result, typename Class, typename... Parameters>                                       \
    last_of<Parameters...> signature(Result (Class::*)(Parameters...) qualifiers &&);
/* NOLINTEND(bugprone-macro-parentheses) */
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
evq_flow verdict_of(Handler &handler, Values &...values) {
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

/* Only a query's handlers may write its arguments. */
template <typename Args>
using delivered = std::conditional_t<is_query<Args>, Args, const Args>;

template <typename Args>
delivered<Args> &args_in(const evq_event &event) {
    return *static_cast<Args *>(const_cast<void *>(event.args));
}

template <typename Args, typename Handler, typename... Before>
constexpr bool takes_args() {
    if constexpr (std::is_same_v<Args, any_args>) {
        return false;
    } else {
        return std::is_invocable_v<Handler &, const Before &..., delivered<Args> &>;
    }
}

template <typename Args, typename Handler>
evq_flow call(Handler &handler, const evq_event &event) {
    if constexpr (takes_args<Args, Handler, evq_event>()) {
        return detail::verdict_of(handler, event, detail::args_in<Args>(event));
    } else if constexpr (takes_args<Args, Handler>()) {
        return detail::verdict_of(handler, detail::args_in<Args>(event));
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

/* Calls a visitor that returns void, or false to stop. */
template <typename Visitor>
bool visit(const evq_pending *pending, void *user) noexcept {
    Visitor &visitor = *static_cast<Visitor *>(user);
    if constexpr (std::is_void_v<decltype(visitor(*pending))>) {
        visitor(*pending);
        return true;
    } else {
        return visitor(*pending);
    }
}

/* A handler in the bus's memory. Its connection holds it, or once that is detached its listener does. So does
 * each call under way, because a handler may end its own connection and go on using its captures. */
struct closure {
    void drop() {
        if (--holders == 0) destroy(this);
    }
    static void drop_for_listener(void *user) noexcept {
        static_cast<closure *>(user)->drop();
    }
    void (*destroy)(closure *);
    evq_bus *bus;
    unsigned holders;
};

/* A `#pragma pack` of the includer's shrinks the alignment of max_align_t, but not of long double. */
union like_malloc {
    std::max_align_t any;
    long double widest;
};

template <typename Args, typename Handler>
struct closure_of : closure {
    static_assert(alignof(Handler) <= alignof(like_malloc),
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
        auto *self = static_cast<closure_of *>(static_cast<closure *>(user));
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

EVQ_END_HEADER

#endif
