/* Macros that wrap the functions of the same name, to pass on the caller's file and line for tracing and to
 * check handlers' types. The functions are still there for taking their address. Included by evq.h. */
#ifndef EVQ_SITE_H
#define EVQ_SITE_H

EVQ_BEGIN_HEADER
#ifdef __cplusplus
extern "C" {
#endif

/* Private. */
typedef struct evq_site {
    const char *file;
    int line;
} evq_site;

/* Private: the first member of every bus. */
typedef struct evq_bus_head {
    bool is_observed; /* by something that wants the site */
    evq_site site;
    evq_handle posted; /* see glue.h */
} evq_bus_head;

/* Attributes the next post, send or forward on `bus` to a place in the source, and returns `bus`. Wrappers
 * and script bindings can use it to name their own caller. `file` must stay valid while tracing uses it. */
EVQ_INLINE evq_bus *evq_called_from(evq_bus *bus, const char *file, int line) {
    evq_bus_head *head = (evq_bus_head *)(void *)bus;
    if (head && EVQ_UNLIKELY(head->is_observed)) {
        head->site.file = file;
        head->site.line = line;
    }
    return bus;
}

#ifdef __cplusplus
}
#endif
EVQ_END_HEADER

#define EVQ_HERE(bus) evq_called_from(bus, __FILE__, __LINE__)

#ifndef EVQ_BUILDING
#define evq_post(bus, ...) evq_post(EVQ_HERE(bus), __VA_ARGS__)
#define evq_send(bus, ...) evq_send(EVQ_HERE(bus), __VA_ARGS__)
#define evq_ask(bus, ...) evq_ask(EVQ_HERE(bus), __VA_ARGS__)
#define evq_forward(bus, ...) evq_forward(EVQ_HERE(bus), __VA_ARGS__)
#define evq_repost(bus, ...) evq_repost(EVQ_HERE(bus), __VA_ARGS__)
#ifndef __cplusplus
#define evq_on(bus, type, target, handler, ...)                                                              \
    evq_on(bus, type, target, EVQ_EXACTLY(evq_handler, handler), __VA_ARGS__)
#define evq_on_any(bus, target, handler, ...)                                                                \
    evq_on_any(bus, target, EVQ_EXACTLY(evq_handler, handler), __VA_ARGS__)
#endif
#endif

#endif
