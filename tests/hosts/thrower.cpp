/* Throws from a plain handler, reached in the way that the argument names, under a caller that would catch.
 */
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <unwind.h>

#include <evq/trace.h>

#include "game_events.h"

namespace {

void deliver(evq_bus *bus, std::string_view way);

/* Walks the stack as a crash reporter or a profiler does. */
[[noreturn]] void report() {
    const auto visit = [](_Unwind_Context *frame, void *) {
        if (_Unwind_GetRegionStart(frame) == reinterpret_cast<_Unwind_Ptr>(deliver)) std::puts("traced");
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, nullptr);
    std::puts("terminated");
    std::fflush(stdout);
    std::_Exit(0);
}

evq_flow throw_any(const evq_event *, void *) {
    try {
        throw 1;
    } catch (int) {
        std::puts("caught inside");
    }
    throw 2;
}

evq_flow throw_typed(const evq_event *event, const game_blink_args *, void *user) {
    return throw_any(event, user);
}

EVQ_NOINLINE void deliver(evq_bus *bus, std::string_view way) {
    if (way == "any") evq_on_any(bus, EVQ_ALL, throw_any, nullptr);
    const evq_listener typed = way == "any" ? evq_listener{} : game_on_blink(bus, 1, throw_typed, nullptr);
    if (way == "once") evq_set_listener_once(bus, typed);
    if (way == "traced") evq_trace_start(bus, nullptr);
    if (way == "send") game_send_blink(bus, 1);
    game_post_blink(bus, way == "broadcast" ? EVQ_ALL : 1, way == "timer" ? evq_at(5) : evq_asap());
    if (way == "poll") evq_poll(bus, EVQ_ALL_PHASES, 5);
    if (way == "run") evq_run(bus, 5);
    evq_dispatch(bus, 5);
    std::puts("delivered");
}

} // namespace

int main(int, char **arguments) {
    std::set_terminate(report);
    try {
        deliver(evq_create(&game_schema, nullptr), arguments[1]);
    } catch (int) {
        std::puts("caught outside");
    }
}
