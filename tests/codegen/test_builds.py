"""Several builds of one namespace in a program, and the keys that tell their types apart."""

import os
import re
import shlex
from pathlib import Path

import pytest

from toolchain import STRICT, succeed

HOST = """namespace game;
event Gold { u32 coins; }
event Changed { string text; u8 code[2] = {1, 2}; }
event Hit { f32 force; }
"""
PART = """namespace game;
event Hit { f32 force; }
event Changed { f64 number; u8 code[2] = {3, 4}; }
event Missing {}
"""
PART_CODE = r"""
#include <stdio.h>
#include "game_events.h"
static evq_flow on_hit(const evq_event *event, const game_hit_args *hit, void *how) {
    printf("%s %g %d, ", (const char *)how, (double)hit->force, game_as_hit(event) == hit);
    return EVQ_PASS;
}
static evq_flow on_changed(const evq_event *event, const game_changed_args *args, void *user) {
    (void)event, (void)args, (void)user;
    printf("confused, ");
    return EVQ_PASS;
}
static evq_flow on_any(const evq_event *event, void *user) {
    (void)user;
    if (game_as_changed(event)) printf("confused, ");
    return game_dispatch(event, &(game_handlers){.on_hit = on_hit, .on_changed = on_changed}, "dispatched");
}
void start(evq_bus *bus);
void start(evq_bus *bus) {
    game_on_hit(bus, 1, on_hit, "heard");
    evq_on_any(bus, EVQ_ALL, on_any, NULL);
    game_post_hit(bus, 1, game_make_hit(2.5f), evq_asap());

    const game_changed_args changed = game_make_changed(1);
    if (!game_post_changed(bus, 1, changed, evq_asap()).id && !game_on_changed(bus, 1, on_changed, NULL).id)
        printf("%d ", strstr(evq_last_error(bus)->message, "Changed") != NULL);
    printf("%d ", game_send_missing(bus, 1) == EVQ_FAILED);
    char packet[32];
    evq_writer writer = evq_make_writer(packet, sizeof packet), sizer = evq_make_sizer();
    game_encode_changed(&writer, changed, NULL);
    game_encode_hit(&sizer, game_make_hit(1), NULL);
    printf("%d ", game_encode_changed(&sizer, changed, NULL) == EVQ_ERROR_SCHEMA);
    printf("%d %d %d, ", changed.code[1], (int)writer.size, (int)sizer.size);
}
"""
HOST_CODE = r"""
#include <stdio.h>
#include "game_events.h"
void start(evq_bus *bus);
static void be_quiet(const evq_error *error, void *user) {
    (void)error, (void)user;
}
int main(void) {
    evq_bus *bus = evq_create(&game_schema, &(evq_config){.on_error = be_quiet});
    start(bus);
    game_post_gold(bus, 1, game_make_gold(7), evq_asap());
    game_post_changed(bus, 1, game_make_changed("text"), evq_asap());
    evq_dispatch(bus, 0);
    evq_destroy(bus);
    evq_writer sizer = evq_make_sizer();
    game_encode_changed(&sizer, game_make_changed("text"), NULL);
    printf("%d", (int)sizer.size);
}
"""


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_a_library_built_from_another_version_gets_only_the_types_that_match(evqc, toolchain, linking):
    Path("part").mkdir()
    for name, text in {"host.def": HOST, "part/part.def": PART, "part/part.c": PART_CODE}.items():
        Path(name).write_text(text)
    evqc("generate", "host.def")
    evqc("generate", "part/part.def", "-o", "part")
    succeed(*toolchain.c, *STRICT, "-fPIC", "-c", "part.c", "game_events.c", cwd="part")
    objects, library = ["part/part.o", "part/game_events.o"], toolchain.folder / "library"
    if linking == "static":
        succeed("ar", "rcs", library, *objects)
    else:  # it binds to the program's copy of every symbol that both have
        flags = shlex.split(os.environ.get("EVQ_FLAGS", ""))
        succeed(*toolchain.c, *flags, "-shared", *objects, os.environ["EVQ_LIBRARY"], "-o", library)
    output = toolchain.run_program(HOST_CODE, "game_events.c", library)
    assert output == "1 1 1 4 14 8, heard 2.5 1, dispatched 2.5 1, 11"


HEADER_ONLY_CODE = r"""
#include <stdio.h>
#include "game_events.h"
static evq_flow on_hit(const evq_event *event, const game_hit_args *hit, void *user) {
    (void)event, (void)user;
    printf("heard %g, ", (double)hit->force);
    return EVQ_PASS;
}
static evq_flow on_changed(const evq_event *event, const game_changed_args *args, void *user) {
    (void)event, (void)args, (void)user;
    printf("confused, ");
    return EVQ_PASS;
}
void start(evq_bus *bus);
void start(evq_bus *bus) {
    game_on_hit(bus, 1, on_hit, NULL);
    game_post_hit(bus, 1, game_make_hit(2.5f), evq_asap());
    if (!game_on_changed(bus, 1, on_changed, NULL).id)
        printf("%d, ", strstr(evq_last_error(bus)->message, "game.Changed") != NULL);
}
"""


def test_stale_code_that_links_with_another_versions_source_is_refused_by_name(evqc, toolchain):
    Path("part").mkdir()
    for name, text in {"host.def": HOST, "part/part.def": PART, "part/part.c": HEADER_ONLY_CODE}.items():
        Path(name).write_text(text)
    evqc("generate", "host.def")
    evqc("generate", "part/part.def", "-o", "part")
    succeed(*toolchain.c, *STRICT, "-c", "part.c", cwd="part")
    assert toolchain.run_program(HOST_CODE, "game_events.c", "part/part.o") == "1, heard 2.5, 11"


@pytest.mark.parametrize(
    ("text", "is_same"),
    [
        ("event Z {} @priority(1) @was(Old) event A : B { /// Doc\n T t = {y}; }", True),
        ("alias U = T; event A : B { @c_name(other) U t; }", True),
        ("event A : B { T u; }", False),
        ("event A : B { T t[1]; }", False),
        ("event A { u8 b; T t; }", False),
        ("event C { u8 b; } event A : C { T t; }", False),
        ("struct U { F e; } enum F { x, z } event A : B { U t; }", False),
        ("struct U { F e; } enum F : u32 { x, y } event A : B { U t; }", False),
    ],
)
def test_a_key_stands_for_a_name_and_a_layout(generate, text, is_same):
    def key(declarations):
        generate("enum E { x, y } struct T { E e; } event B { u8 b; }" + declarations)
        return re.search(r'(0x\w+), "game.A"', Path("game_events.h").read_text())[1]

    assert (key(text) == key("event A : B { T t; }")) == is_same
