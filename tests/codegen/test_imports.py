"""Schemas that import others: what names mean, which phases there are, and what old saves load as."""

import json
from pathlib import Path

import pytest

from evqc import limits

ENGINE = """namespace engine;
phase play, ui;
const u32 SLOTS = 4;
@target alias Entity = u32;
struct Vec3 { f32 x, y, z; }
@priority(3) @phase(ui) event Damage { Entity by; }
"""


def write(**texts):
    for name, text in texts.items():
        Path(f"{name}.def").write_text(text if text.startswith("namespace") else f"namespace {name}; {text}")


def test_imported_things_go_by_their_namespace(describe):
    write(engine=ENGINE)
    model = describe("""import "engine.def"; struct Vec3 {}
        event Damage : engine.Damage { engine.Vec3 theirs[engine.SLOTS]; Vec3 ours; game.Vec3 also[]; }""")
    (event,) = model["events"]
    assert (event["base"], event["priority"], event["phase"]) == ("engine.Damage", 3, "ui")
    assert [(f["type"], f["alias"], f["c_type"], f["declared_in"]) for f in event["fields"]] == [
        ("u32", "engine.Entity", "engine_entity", "engine.Damage"),
        ("engine.Vec3", None, "engine_vec3", "Damage"),
        ("Vec3", None, "game_vec3", "Damage"),
        ("Vec3", None, "game_vec3", "Damage"),
    ]
    assert (event["fields"][0]["is_target"], event["fields"][1]["length"]) == (True, 4)
    assert [struct["name"] for struct in model["structs"]] == ["Vec3"]


def test_an_import_is_described_as_it_is_alone(evqc, describe):
    write(engine=ENGINE)
    alone = json.loads(evqc("describe", "engine.def").out)
    (imported,) = describe('import "engine.def"; event A { engine.Vec3 path[]; }')["modules"]
    assert {"version": 1, **imported, "modules": []} == alone


def test_a_diamond_is_read_once_however_tall(describe):
    write(left0="event Root {}", right0="")
    for i in range(1, 30):
        both = f'import "left{i - 1}.def"; import "./right{i - 1}.def";'
        write(**{f"left{i}": both, f"right{i}": both})
    model = describe('import "left29.def"; import "left29.def"; event A : left0.Root {}')
    assert (model["imports"], len(model["modules"])) == (["left29"], 59)


def test_imports_nest_no_deeper_than_includes(evqc):
    write(m0="", **{f"m{i}": f'import "m{i - 1}.def";' for i in range(1, limits.INCLUDE_DEPTH + 2)})
    assert evqc("check", f"m{limits.INCLUDE_DEPTH}.def").status == 0
    assert f"limit of {limits.INCLUDE_DEPTH}" in evqc("check", f"m{limits.INCLUDE_DEPTH + 1}.def").err


def test_a_mistake_in_an_import_is_reported_once(evqc, schema):
    write(engine="struct Broken { u33 x; }")
    errors = evqc("check", schema('import "engine.def"; event A { engine.Broken b; }')).err
    assert errors.startswith("engine.def:1:") and errors.count(": error: ") == 1


def test_two_imports_must_not_need_one_c_name(evqc, schema):
    shared = 'extern struct Point from "point.h" { f32 x; }'
    write(ui=shared + "struct MenuItem {}", ui_menu=shared + "struct Item {}")
    errors = evqc("check", schema(f'import "ui.def"; import "ui_menu.def"; {shared}')).err
    assert "both need the C name `ui_menu_item`" in errors and errors.count(": error: ") == 1


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("", "play ui mix"),
        ("phase late;", "play ui mix late"),
        ("phase ui, late;", "play ui mix late"),
        ("phase input, mix, play, ui;", "input mix play ui"),
    ],
)
def test_imported_phases_come_first_unless_all_are_listed(describe, own, expected):
    write(engine=ENGINE, audio="phase mix, play;", plain="event Base {}")
    model = describe(f"""import "plain.def"; import "engine.def"; import "audio.def"; {own}
        event A : plain.Base {{}} @phase(engine.ui) event B {{}} @phase(mix) event C {{}}""")
    assert [phase["name"] for phase in model["phases"]] == expected.split()
    assert [event["phase"] for event in model["events"]] == [expected.split()[0], "ui", "mix"]


def test_an_import_is_found_beside_its_file_and_then_in_given_folders(evqc, schema):
    Path("sdk").mkdir()
    write(**{"sdk/engine": ENGINE})
    schema('import "engine.def";')
    assert "cannot read `engine.def`" in evqc("check", "events.def").err
    options = ("-I", "sdk", "--import-name", "sdk/engine.def=core", "--depfile", "deps")
    assert evqc("generate", "events.def", *options) == (0, "", "")
    assert '#include "core.h"' in Path("game_events.h").read_text()
    assert "sdk/engine.def" in Path("deps").read_text()
    write(engine="")
    assert evqc("generate", "events.def", *options) == (0, "", "")
    assert '#include "engine_events.h"' in Path("game_events.h").read_text()


# The events of `a` and `b` after the split, those that stay in `game`, and a part of any error.
SPLITS = [
    ("event Hit { u8 n; }", "", "", None),
    ("@was(Hit) event Blow { u16 n; }", "", "", None),
    ("event Hit { string n; }", "", "event Hit { u8 n; }", None),
    ("event Hit { string n; }", "@was(game.Hit) event Hit { u8 n; }", "", None),
    ("event Hit { u8 n; }", "event Hit { u8 n; }", "", "put `@was(game.Hit)` on the right one"),
    ("@was(game.Hit) event A {}", "@was(game.Hit) event B {}", "", "could now be `a.A` or `b.B`"),
    ("event Hit { string n; }", "", "", "from `u8` to `string`"),
    ("", "", "", "the event `Hit` is gone"),
]


@pytest.mark.parametrize(("a", "b", "kept", "error"), SPLITS)
def test_a_schema_split_into_modules(evqc, schema, a, b, kept, error):
    write(a=a, b=b)
    new = schema(f'import "a.def"; import "b.def"; {kept}')
    status, _, errors = evqc("check", new, "--against", schema("event Hit { u8 n; }", "old.def"))
    assert (status, errors.count(": error: ")) == ((1, 1) if error else (0, 0))
    assert (error or "peers must update together") in errors


@pytest.mark.parametrize(
    ("engine", "game", "message"),
    [
        ("struct V { u16 x; } event Tick {}", "event Tick {}", ""),
        ("struct V { u8 x; } event Tick {}", "event Tick {}", "error: `x` changes from `u16` to `u8`"),
        ("struct V { u16 x; }", "event Tick {}", "error: the event `engine.Tick` is gone"),
        ("struct V { u16 x; } event Tick {}", "", "error: the event `Tick` is gone"),
        (
            "struct V { u16 x; }",
            "event Tick {} @was(engine.Tick) event Beat {}",
            "`Beat` was named `engine.Tick`",
        ),
        (
            "struct V { u16 x; } event Tick { u8 n; }",
            "event Tick {}",
            "these imports differ in the hello: `engine`",
        ),
    ],
)
def test_imports_are_compared_too(evqc, schema, engine, game, message):
    Path("old").mkdir()
    write(engine=engine, **{"old/engine": "namespace engine; struct V { u16 x; } event Tick {}"})
    shared = 'import "engine.def"; event Moved { engine.V to; }'
    old = schema(f"{shared} event Tick {{}}", "old/events.def")
    status, _, errors = evqc("check", schema(f"{shared} {game}"), "--against", old)
    assert status == message.startswith("error")
    assert message in errors and bool(message) == bool(errors)


def test_the_old_schema_imports_from_its_own_checkout(evqc, schema):
    Path("sdk").mkdir()
    write(**{"sdk/sdk": "namespace sdk;"})
    for checkout, events in {"today": "", "tags/v1": "event Tick {}"}.items():
        for folder in ("game", "engine"):
            Path(checkout, folder).mkdir(parents=True)
        write(**{f"{checkout}/engine/engine": f"namespace engine; {events}"})
        schema('import "engine.def"; import "sdk.def";', f"{checkout}/game/events.def")
    folders = ("-I", "today/engine", "-I", "sdk")
    result = evqc("check", "today/game/events.def", "--against", "tags/v1/game/events.def", *folders)
    assert result.status == 1
    assert "the event `engine.Tick` is gone" in result.err
    assert "the same file for `sdk`, so" in result.err


def test_a_module_has_packet_ids_of_its_own(describe):
    write(engine="event Tick {}")
    model = describe('import "engine.def"; event Tick {}')
    assert model["events"][0]["id"] != model["modules"][0]["events"][0]["id"]
    assert model["fingerprint"] != describe("event Tick {}")["fingerprint"]
