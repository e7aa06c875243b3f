"""A host unloads its game library and loads one rebuilt from an edited schema, and the timers run on."""

import sys

import pytest
from linking import FLAGS, LIBRARY

from evqc import cli
from toolchain import Toolchain, succeed

GAME = """
#include <stdio.h>
#include <stdlib.h>
#include <evq/save.h>
#include "game_events.c"

static evq_flow explode(const evq_event *event, void *user) {
    (void)user;
    const game_fuse_args *fuse = game_as_fuse(event);
    printf("%d: %s %g\\n", (int)event->time, fuse->NAME, (double)RADIUS);
    return EVQ_PASS;
}

/* Runs from the saved bytes, if there are any, until `now`, and saves again. */
void run(void **bytes, evq_save_info *info, evq_time now) {
    evq_bus *bus = evq_create(&game_schema, NULL);
    evq_on(bus, GAME_EVENT_FUSE, EVQ_ALL, explode, NULL);
    if (!*bytes) game_post_fuse(bus, 1, game_make_fuse("barrel"), evq_every(10));
    if (*bytes && evq_load(bus, *bytes, info->size, NULL, NULL) != EVQ_OK) exit(1);
    if (evq_dispatch(bus, now) != EVQ_OK || evq_measure_save(bus, info) != EVQ_OK) exit(1);
    *bytes = realloc(*bytes, info->size);
    if (evq_save(bus, *bytes, info->size, NULL) != EVQ_OK) exit(1);
    evq_destroy(bus);
}
"""

HOST = """
#include <dlfcn.h>
#include <stdlib.h>
#include <evq/save.h>

int main(int count, char **libraries) {
    void *bytes = NULL;
    evq_save_info info;
    for (int i = 1; i < count; i++) {
        void *game = dlopen(libraries[i], RTLD_NOW);
        void (*run)(void **, evq_save_info *, evq_time);
        if (!game || !(*(void **)&run = dlsym(game, "run"))) return 1;
        run(&bytes, &info, 25 * i);
        dlclose(game);
    }
    free(bytes);
}
"""


def build_game(folder, events, *defines):
    folder.mkdir()
    toolchain = Toolchain(folder)
    schema = toolchain.write("events.def", f"namespace game;\n{events}\n")
    assert cli.main(["generate", str(schema), "-o", str(folder)]) == 0
    source = toolchain.write("game.c", GAME)
    succeed(*toolchain.c, *FLAGS, *defines, "-shared", "-fPIC", source, LIBRARY, "-o", folder / "game.so")
    return folder / "game.so"


@pytest.mark.skipif(sys.platform == "win32", reason="it uses dlopen")
def test_timers_outlive_the_library_that_posted_them(tmp_path):
    first = build_game(tmp_path / "first", "event Fuse { string what; }", "-DNAME=what", "-DRADIUS=0")
    edited = "event Spark {} event Fuse { f32 radius = 2.5; @was(what) string name; }"
    second = build_game(tmp_path / "second", edited, "-DNAME=name", "-DRADIUS=fuse->radius")
    toolchain = Toolchain(tmp_path)
    succeed(*toolchain.c, *FLAGS, toolchain.write("host.c", HOST), "-ldl", "-o", tmp_path / "host")
    lines = succeed(tmp_path / "host", first, second).splitlines()
    assert lines == ["10: barrel 0", "20: barrel 0", "30: barrel 2.5", "40: barrel 2.5", "50: barrel 2.5"]
