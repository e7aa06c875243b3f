/* A game that runs commands from its input, so that a test can rebuild a plug-in between them.
 *
 *   load FILE    loads a plug-in and starts it
 *   unload       stops it and unloads it
 *   extend       adds a module of the game's own
 *   forget       forgets target 2
 *   frame        posts a Hit and a Ping, and moves on by 10 ticks
 *   inspect      reads all that the bus holds, which must not point into an unloaded plug-in
 *
 * It prints every event and error, and a full stop after each command. */
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <evq/builder.h>
#include <evq/evq.hpp>
#include <evq/json.h>
#include <evq/save.h>
#include <evq/trace.h>

#include "game_events.h"

namespace {

using entry_point = void (*)(evq_bus *);

#ifdef _WIN32
struct library {
    bool load(const char *path) {
        handle = LoadLibraryA(path);
        return handle;
    }
    entry_point find(const char *name) const {
        return reinterpret_cast<entry_point>(reinterpret_cast<void *>(GetProcAddress(handle, name)));
    }
    bool unload(const char *path) const {
        return FreeLibrary(handle) && !GetModuleHandleA(path);
    }
    HMODULE handle;
};
#else
struct library {
    bool load(const char *path) {
        handle = dlopen(path, RTLD_NOW);
        return handle;
    }
    entry_point find(const char *name) const {
        return reinterpret_cast<entry_point>(dlsym(handle, name));
    }
    bool unload(const char *path) const {
        return dlclose(handle) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    }
    void *handle;
};
#endif

void print_error(const evq_error *error, void *) {
    std::printf("error: %s\n", error->message);
}

void print_event(const evq_event &event) {
    char line[200];
    if (evq_json_write(&event, line, sizeof line, nullptr, nullptr) == EVQ_OK) std::puts(line);
}

void ignore_hit(const game_hit_args &) {}

void extend(evq_bus *bus) {
    static evq_builder *const builder = evq_builder_create("extra", &game_schema, nullptr, nullptr);
    evq_event_spec spec = {};
    spec.name = "Late";
    evq_builder_add_event(builder, &spec, nullptr);
    evq_add_schema(bus, evq_builder_finish(builder, nullptr));
}

bool read_causes(const evq_pending *pending, void *) {
    char text[400];
    evq_trace_format(pending->event.bus, pending->event.handle, text, sizeof text);
    if (std::strstr(text, "mod.c")) std::printf("(from mod.c) ");
    return true;
}

void inspect(evq_bus *bus) {
    static char save[4096];
    evq_save_info info;
    const evq_schema *schema = evq_get_schema(bus);
    for (evq_type type = 0; type < schema->type_count; type++) {
        if (*evq_type_name(schema, type)) std::printf("%s ", evq_type_name(schema, type));
    }
    evq_visit_pending(bus, read_causes, nullptr);
    evq_save(bus, save, sizeof save, &info);
    evq_load(bus, save, static_cast<size_t>(info.size), nullptr, nullptr);
    std::printf("with %d pending\n", static_cast<int>(evq_pending_count(bus)));
}

} // namespace

int main() {
    evq_config config = {};
    config.on_error = print_error;
    evq::bus bus(game_schema, config);
    evq_trace_start(bus, nullptr);
    const evq::connection printing = bus.on_any(EVQ_ALL, print_event);
    /* Instantiates the same templates as listener.cpp, for -rdynamic to offer to it. */
    const evq::connection hits = bus.on(1, ignore_hit);

    library plugin = {};
    char command[16];
    char path[256] = "";
    while (std::scanf("%15s", command) == 1) {
        if (std::strcmp(command, "load") == 0) {
            if (std::scanf("%255s", path) != 1 || !plugin.load(path)) return EXIT_FAILURE;
            plugin.find("plugin_start")(bus);
        } else if (std::strcmp(command, "unload") == 0) {
            plugin.find("plugin_stop")(bus);
            if (!plugin.unload(path)) std::puts("still loaded");
        } else if (std::strcmp(command, "extend") == 0) {
            extend(bus);
        } else if (std::strcmp(command, "forget") == 0) {
            evq_forget(bus, 2);
        } else if (std::strcmp(command, "frame") == 0) {
            bus.post(1, game_make_hit(7, "axe"));
            bus.post(1, game_make_ping(8));
            evq_dispatch(bus, evq_now(bus, 0) + 10);
        } else {
            inspect(bus);
        }
        std::puts(".");
        std::fflush(stdout);
    }
}
