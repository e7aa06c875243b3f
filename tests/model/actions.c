/* The calls that a game makes, from its loop and from its handlers. */
#include <stdlib.h>

#include "game.h"
#include "payload.h"

static evq_type kind_of(const evq_event *event) {
    evq_type kind = 0;
    while (kind < KINDS - 1 && game.types[kind] != event->type) kind++;
    return kind;
}

void review_types(void) {
    for (evq_type kind = 0; kind < KINDS; kind++) {
        game.types[kind] = game.calls->bus_type(game.bus, schema_of(kinds[kind].module), kinds[kind].own);
        OBSERVE(game.types[kind] != EVQ_NO_TYPE);
    }
}

/* ---- What the bus calls ---- */

void observe_event(const evq_event *event) {
    const evq_type kind = kind_of(event);
    OBSERVE(*(const uint64_t *)event->args);
    OBSERVE(kind | event->phase << 8 | event->hops << 16 | (uint64_t)(uint32_t)event->priority << 32);
    OBSERVE(event->time);
    OBSERVE(event->target);
    OBSERVE(event->sender);
    OBSERVE(event->missed);
    OBSERVE(game.calls->now(game.bus, event->phase));
    OBSERVE(game.calls->pending_count(game.bus));
    if (!is_real()) return;
    payload_check(event, kind);
    game.result.digest = game.result.digest * 31 + event->handle.id;
}

static evq_flow handle_event(const evq_event *event, void *user) {
    OBSERVE((uintptr_t)user);
    observe_event(event);
    OBSERVE(game.released);
    const evq_type kind = kind_of(event);
    game.nesting++;
    game.handlers++;
    while (one_in(game.kind.listeners / 4 + 1 + 2 * game.nesting)) act(event);
    game.handlers--;
    game.nesting--;
    if (is_query(kind)) {
        sim_price_args *answer = (sim_price_args *)event->args;
        OBSERVE(answer->total = answer->total * 3 + (uintptr_t)user);
    }
    if (is_real()) payload_check(event, kind); /* whatever the handler did, its arguments stayed put */
    if (!one_in(12)) return EVQ_PASS;
    return one_in(4) ? EVQ_FAILED : EVQ_CONSUME;
}

/* What it does comes to the same in whatever order listeners are released. */
static void release_user(void *user) {
    uint64_t number = (uintptr_t)user;
    const uint64_t bits = random_bits(&number);
    assert_int_equal(game.handlers, 0);
    game.released += bits;
    if (bits % 3 == 0)
        game.calls->cancel(game.bus, game.handles[(game.handle_count - 1 - bits % 7) % HANDLES]);
    if (bits % 5 == 0) game.calls->unlisten(game.bus, game.listeners[bits % LISTENERS]);
}

static void observe_pending(const evq_pending *pending) {
    observe_event(&pending->event);
    OBSERVE(pending->time_left);
    OBSERVE(pending->period);
    OBSERVE(pending->is_paused | pending->is_next_frame << 1 | pending->is_skipping << 2);
}

bool look_at(const evq_pending *pending, void *user) {
    (void)user;
    observe_pending(pending);
    game.nesting++;
    game.visitors++;
    if (one_in(20 * game.nesting)) act(NULL);
    game.visitors--;
    game.nesting--;
    return !one_in(200);
}

/* ---- Posting and sending ---- */

static void keep(evq_handle handle) {
    OBSERVE(handle.id != 0);
    game.handles[game.handle_count++ % HANDLES] = handle;
}

static evq_handle post_to(evq_bus *bus, evq_type kind, evq_target target, evq_when when, uint64_t id) {
    payload args;
    payload_make(&args, kind, id);
    return is_real() ? payload_post(bus, kind, game.types[kind], target, &args, when)
                     : model.post(bus, kind, target, &args, when);
}

static void post_for(const evq_event *event, evq_target target) {
    enum { MOST_WAITING = 32 };
    const evq_type kind = some_concrete_kind();
    const evq_when when = some_when();
    const uint64_t id = game.next_id++;
    evq_handle handle = {0};
    if (event && one_in(8)) {
        if (UNLESS_FULL(handle = game.calls->repost(game.bus, event, target, when))) keep(handle);
    } else if (game.workers[0] && game.waiting < MOST_WAITING && one_in(30)) {
        game.waiting++;
        keep(post_to(game.workers[below(WORKERS)], kind, target, when, id));
        OBSERVE(game.wakes);
    } else if (UNLESS_FULL(handle = post_to(game.bus, kind, target, when, id))) {
        keep(handle);
    }
}

static void send_one(const evq_event *event) {
    /* A visitor's sends are copied, which a full bus may refuse, and the model cannot know when. */
    if (game.visitors && game.kind.config.memory_cap) return;
    const evq_type kind = some_concrete_kind();
    const evq_target target = some_target();
    payload args;
    payload_make(&args, kind, game.next_id++);
    if (event && one_in(2)) {
        OBSERVE(game.calls->forward(game.bus, event, target));
    } else if (one_in(is_query(kind) ? 2 : 100)) {
        OBSERVE(is_real() && kind == PRICE ? sim_ask_price(game.bus, target, &args.price)
                                           : game.calls->ask(game.bus, game.types[kind], target, &args));
    } else {
        OBSERVE(is_real() ? payload_send(game.bus, kind, game.types[kind], target, &args)
                          : model.send(game.bus, kind, target, &args));
    }
    if (is_query(kind)) OBSERVE(args.price.total);
}

/* ---- Listeners ---- */

static evq_status adjust_listener(evq_listener listener, uint32_t how, evq_target owner, int32_t order) {
    switch (how) {
    case 0: return game.calls->set_listener_once(game.bus, listener);
    case 1: return game.calls->set_listener_owner(game.bus, listener, owner);
    case 2:
    case 3: return game.calls->set_listener_release(game.bus, listener, release_user);
    default: return game.calls->set_listener_order(game.bus, listener, order);
    }
}

static void change_listener(evq_listener listener) {
    const uint32_t how = below(8);
    const evq_target owner = some_target();
    const int32_t order = (int32_t)below(5) - 2;
    evq_status status = EVQ_OK;
    if (how == 7) {
        OBSERVE(game.calls->unlisten(game.bus, listener));
    } else if (UNLESS_FULL(status = adjust_listener(listener, how, owner, order))) {
        OBSERVE(status);
    }
    OBSERVE(game.released);
}

static evq_flow handle_plain(const evq_event *event, const sim_plain_args *args, void *user) {
    assert_ptr_equal(args, event->args);
    return handle_event(event, user);
}

static evq_listener listen_to(evq_type kind, evq_target target, void *user) {
    if (is_real() && kind == PLAIN && game.seed % 5)
        return sim_on_plain(game.bus, target, handle_plain, user);
    return game.calls->on(game.bus, game.types[kind], target, handle_event, user);
}

static void add_listener(void) {
    if (game.calls->get_stats(game.bus).listeners >= game.kind.listeners) return;
    const bool is_simple = !one_in(game.kind.variety);
    const evq_target target = is_simple && game.seed % 3 ? EVQ_ALL : some_target();
    const evq_type kind = is_simple ? PLAIN : some_kind();
    const bool is_any = !is_simple && game.seed % 7 < 4 && one_in(8);
    void *user = (void *)(uintptr_t)++game.next_listener; /* NOLINT(performance-no-int-to-ptr) */
    evq_listener listener = {0};
    if (!UNLESS_FULL(listener = is_any ? game.calls->on_any(game.bus, target, handle_event, user)
                                       : listen_to(kind, target, user))) {
        return;
    }
    game.listeners[below(LISTENERS)] = listener;
    if (one_in(3)) change_listener(listener);
}

/* ---- Pending events ---- */

static void move_one(void) {
    const evq_handle handle = some_handle();
    const evq_when when = some_when();
    const uint32_t how = below(5);
    evq_status status = EVQ_OK;
    if (how < 2
            ? UNLESS_FULL(status = game.calls->reschedule(game.bus, handle, when))
            : UNLESS_FULL(status = (how == 2 ? game.calls->pause : game.calls->resume)(game.bus, handle))) {
        OBSERVE(status);
    }
}

static void stream_out(void) {
    evq_target targets[3];
    const size_t count = below(4);
    for (size_t i = 0; i < count; i++) targets[i] = some_target();
    evq_save_info *info = &game.parcel_info;
    free(game.parcel);
    game.parcel = NULL;
    if (!UNLESS_FULL(game.calls->save_targets(game.bus, targets, count, NULL, 0, info))) return;
    void *parcel = malloc((size_t)info->size + 1);
    if (UNLESS_FULL(game.calls->save_targets(game.bus, targets, count, parcel, (size_t)info->size, info))) {
        OBSERVE(info->events);
        game.parcel = parcel;
    } else {
        free(parcel);
    }
}

static bool is_kept(const evq_pending *pending, void *user) {
    (void)user;
    return (*(const uint64_t *)pending->event.args + (uint64_t)pending->time_left) % 5 != 0;
}

static evq_target next_target(evq_target saved, void *user) {
    (void)user;
    return (saved + 1) % game.kind.targets;
}

static void keep_merged(evq_handle saved, evq_handle merged, void *user) {
    (void)saved, (void)user;
    game.handles[game.handle_count++ % HANDLES] = merged;
}

static void stream_in(void) {
    static const evq_merge_options options = {
        .drop_unloadable = true, .filter = is_kept, .map = next_target, .on_merged = keep_merged};
    if (!game.parcel ||
        game.calls->pending_count(game.bus) + game.parcel_info.events > game.kind.population + 100)
        return;
    evq_save_info info = {0};
    if (UNLESS_FULL(game.calls->merge(game.bus, game.parcel, (size_t)game.parcel_info.size, &options, &info)))
        OBSERVE(info.events << 16 | info.left_out);
}

static void touch_many(void) {
    const evq_type type = game.types[some_kind()];
    switch (below(22)) {
    case 0: OBSERVE(game.calls->cancel_type(game.bus, type)); break;
    case 1: OBSERVE(game.calls->cancel_target(game.bus, some_target())); break;
    case 2: OBSERVE(game.calls->cancel_sender(game.bus, below(4))); break;
    case 3: OBSERVE(one_in(4) ? game.calls->cancel_all(game.bus) : 0); break;
    case 4:
    case 5: OBSERVE(game.calls->cancel_type_target(game.bus, type, some_target())); break;
    case 6:
    case 7: OBSERVE(game.calls->pause_target(game.bus, some_target())); break;
    case 8:
    case 9:
    case 10:
    case 11: OBSERVE(game.calls->resume_target(game.bus, some_target())); break;
    case 12:
    case 13:
        if (game.nesting < 2) game.calls->visit_target(game.bus, some_target(), look_at, NULL);
        break;
    case 14:
    case 15:
        if (game.nesting < 2) game.calls->visit_pending(game.bus, look_at, NULL);
        break;
    case 16: stream_out(); break;
    case 17: stream_in(); break;
    default: game.calls->forget(game.bus, some_target()); break;
    }
}

/* What evq_get_pending gives may be passed on, even though that cancels it. */
static void inspect_one(void) {
    evq_pending pending;
    const bool is_found = game.calls->get_pending(game.bus, some_handle(), &pending);
    OBSERVE(is_found);
    if (!is_found) return;
    observe_pending(&pending);
    if (one_in(4) && !game.kind.config.memory_cap) {
        OBSERVE(game.calls->forward(game.bus, &pending.event, some_target()));
    } else if (one_in(3) && is_rare_turn()) {
        const evq_when when = evq_with_replacing(some_when());
        evq_handle handle = {0};
        if (UNLESS_FULL(handle = game.calls->repost(game.bus, &pending.event, pending.event.target, when)))
            keep(handle);
    }
}

void observe_stats(void) {
    const evq_stats stats = game.calls->get_stats(game.bus);
    OBSERVE(stats.posted);
    OBSERVE(stats.delivered);
    OBSERVE(stats.sent);
    OBSERVE(stats.cancelled);
    OBSERVE(stats.unheard);
    OBSERVE(stats.peak_pending);
    OBSERVE(stats.listeners);
    OBSERVE(game.released);
}

static void inquire(void) {
    evq_time time = 0;
    switch (below(6)) {
    case 0: OBSERVE(game.calls->is_pending(game.bus, some_handle())); break;
    case 1: OBSERVE(game.calls->time_left(game.bus, some_handle())); break;
    case 2: observe_stats(); break;
    case 3: inspect_one(); break;
    case 4: OBSERVE(game.calls->is_listening(game.bus, game.listeners[below(LISTENERS)])); break;
    default: OBSERVE(game.calls->next_time(game.bus, some_phases(), &time) ? time : -1); break;
    }
}

/* ---- The whole ---- */

static void change_modules(void) {
    const evq_schema *schema = schema_of(below(MODULES));
    evq_status status = EVQ_OK;
    if (one_in(2)) {
        OBSERVE(game.calls->remove_schema(game.bus, schema));
    } else if (UNLESS_FULL(status = game.calls->add_schema(game.bus, schema))) {
        OBSERVE(status);
    }
    review_types();
}

static void try_to_dispatch(void) {
    OBSERVE(one_in(2) ? game.calls->step(game.bus)
                      : game.calls->dispatch_some(game.bus, EVQ_ALL_PHASES, game.now, 1));
}

void act(const evq_event *event) {
    game.result.operations++;
    const uint32_t choice = below(100);
    if (choice < 56) {
        if (game.calls->pending_count(game.bus) < game.kind.population) post_for(event, some_target());
    } else if (choice < 68) {
        OBSERVE(game.calls->cancel(game.bus, some_handle()));
    } else if (choice < 75) {
        move_one();
    } else if (choice < 81) {
        send_one(event);
    } else if (choice < 86) {
        add_listener();
    } else if (choice < 89) {
        change_listener(game.listeners[below(LISTENERS)]);
    } else if (choice < 94) {
        inquire();
    } else if (choice < 98) {
        if (is_rare_turn()) touch_many();
    } else if (choice == 98) {
        /* Removing the module of a polled event ends that event. */
        const bool is_safe = game.nesting || !event || kinds[kind_of(event)].module == SIM;
        if (game.kind.has_modules && is_safe && is_rare_turn()) change_modules();
    } else if (one_in(2)) {
        game.calls->stop(game.bus);
    } else if (game.nesting) {
        try_to_dispatch();
    }
}

/* A run of cancels or forgets among posts and listens, with few questions. */
void churn(void) {
    enum { VICTIMS = 12 }; /* targets past the usual ones, so that the game's own events survive */
    const bool is_forgetting = one_in(2) && is_rare_turn();
    uint32_t listens = game.calls->get_stats(game.bus).listeners < game.kind.listeners + 8 ? 4 : 0;
    for (uint32_t steps = below(60); steps--; game.result.operations++) {
        const evq_target target = one_in(200) ? below(game.kind.targets) : game.kind.targets + below(VICTIMS);
        if (is_forgetting) {
            game.calls->forget(game.bus, target);
        } else {
            OBSERVE(
                game.calls->cancel(game.bus, game.handles[(game.handle_count - 1 - below(400)) % HANDLES]));
        }
        for (uint32_t posts = below(is_forgetting ? 3 : 2); posts--;)
            post_for(NULL, game.kind.targets + below(VICTIMS));
        if (is_forgetting && listens && one_in(4)) {
            evq_listener listener = {0};
            if (UNLESS_FULL(listener = listen_to(PLAIN, target, NULL)))
                game.listeners[below(LISTENERS)] = listener;
            listens--;
        }
        if (one_in(25)) act(NULL);
    }
}
