"""Diagnostics, definitions, hovers and the outline."""

import os
import random
import re
import sys
from pathlib import Path

import pytest

from evqc import cli
from evqc.lsp.protocol import Refusal, path_of, uri_of
from toolchain import ROOT, run

SCHEMAS = Path(__file__).parent / "schemas"


@pytest.fixture
def modules(editor):
    for name in ("engine.def", "dlc.def"):
        editor.write(name, (SCHEMAS / name).read_text(encoding="utf-8"))
        editor.open(name)
    return editor


# ---- Diagnostics ----


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mistake_is_marked_and_cleared_in_a_buffer_that_was_never_saved(editor, newline):
    text = newline.join(
        ["\ufeffnamespace game;", "struct Point {}", "/* é😀\u2028\f */ event A { Pont to; }"]
    )
    editor.open("new.def", text)
    assert editor.problems() == {"new.def": [("Pont", "unknown type `Pont`")]}
    assert editor.shown["new.def"][0]["message"].endswith("did you mean `Point`?")
    editor.change("new.def", text.replace("Pont", "Point"))
    assert editor.problems() == {}
    (found,) = editor.ask("definition", "new.def", "Point$ to")
    assert found["range"]["start"] == {"line": 1, "character": 7}


def test_an_included_file_is_checked_as_part_of_its_schema(editor):
    editor.write("game.def", 'namespace game; alias Entity = u32; include "parts/all.def";')
    editor.write("parts/all.def", 'include "deep\\\\hit.def"; include "../game.def";', "utf-16")
    editor.open("parts/deep/hit.def", "event Hit { Entity by; }")
    assert editor.problems() == {}
    editor.change("parts/deep/hit.def", "event Hit { Entty by; }")
    assert editor.problems()["parts/deep/hit.def"] == [("Entty", "unknown type `Entty`")]
    assert editor.problems()["game.def"] == [('"parts/all.def"', "in `parts/all.def`: unknown type `Entty`")]
    editor.call("didClose", "parts/deep/hit.def")
    assert editor.problems() == {}


def test_an_include_in_a_comment_does_not_own_a_file(editor):
    editor.write("game.def", 'namespace game; // include "other.def";\nevent Broken {')
    editor.open("other.def", "namespace other;")
    assert editor.problems() == {}


def test_an_unsaved_import_is_read_in_place_of_its_file(modules):
    assert modules.problems() == {}
    modules.change("engine.def", modules.texts["engine.def"].replace("event Damage", "event Hurt"))
    assert modules.problems() == {"dlc.def": [("engine.Damage", "unknown event `engine.Damage`")]}
    modules.call("didClose", "engine.def")
    assert modules.problems() == {}


def test_a_shared_mistake_is_shown_once(modules):
    modules.change("engine.def", modules.texts["engine.def"] + "event Odd { Nope x; }")
    assert modules.problems() == {
        "engine.def": [("Nope", "unknown type `Nope`")],
        "dlc.def": [('"engine.def"', "in `engine.def`: unknown type `Nope`")],
    }


def test_files_that_change_on_the_disk_are_noticed(editor):
    editor.open("game.def", 'namespace game; include "types.def"; event Hit { Entity by; }')
    ((marked, message),) = editor.problems()["game.def"]
    assert (marked, message[:11]) == ('"types.def"', "cannot read")
    editor.write("types.def", "")
    assert editor.problems() == {"game.def": [("Entity", "unknown type `Entity`")]}
    editor.write("types.def", "alias Entity = u32;")
    assert editor.problems() == {}


def test_an_import_is_sought_in_the_given_folders_and_then_the_nearest(editor):
    for folder, event in (("a", "Far"), ("mods/base", "Near"), (".sdk", "Given")):
        editor.write(f"{folder}/engine.def", f"namespace engine; event {event} {{}}")
    editor.open("mods/dlc/dlc.def", 'namespace dlc; import "engine.def"; event Burn : engine.Near {}')
    assert editor.problems() == {}
    editor.start(importFolders=[".sdk"])
    editor.open("mods/dlc/dlc.def", 'namespace dlc; import "engine.def"; event Burn : engine.Given {}')
    assert editor.problems() == {}


def test_a_flood_of_mistakes_leaves_the_rest_usable(editor):
    editor.open("game.def", "namespace game;\n" + "? ;\n" * 80 + "struct Point {}\nevent Moved { Point to; }")
    assert 40 < len(editor.problems()["game.def"]) < 60
    assert editor.ask("definition", "game.def", "Po$int to")[0]["range"]["start"]["line"] == 81


@pytest.mark.parametrize("name", ["a b#c?d%41+é😀.def", os.fsdecode(b"caf\xe9.def")])
def test_any_path_survives_as_a_uri(tmp_path, name):
    assert path_of(uri_of(str(tmp_path / name))) == str(tmp_path / name)


def test_answers_spell_a_uri_as_the_editor_did(editor):
    for uri in (f"file:{editor.folder.as_uri()[7:]}/%61.def", "untitled:Untitled-1"):
        editor.server.handlers["textDocument/didOpen"]({"textDocument": {"uri": uri, "text": "event A {}"}})
        assert [each["uri"] for each in editor.server.changed_diagnostics()] == [uri]


# ---- Definitions, hovers and the outline ----


@pytest.mark.parametrize(
    ("near", "name", "declared"),
    [
        (": engine.Dam$age", "engine.def", "event $Damage"),
        (": eng$ine.Damage", "engine.def", "namespace $engine"),
        ("dlc.$Shot", "dlc.def", "struct $Shot"),
        ("@phase(u$i)", "engine.def", "play, $ui"),
        ("[engine.SLOTS$]", "engine.def", "u32 $SLOTS"),
        ("USUAL = fire | i$ce", "engine.def", "fire, $ice"),
        ("{.$y", "engine.def", "x, $y"),
        ("{i$ce, USUAL}", "engine.def", "fire, $ice"),
        ("{ice, US$UAL}", "dlc.def", "Harm $USUAL"),
        ("{.harms = {f$ire}", "engine.def", "{ $fire"),
        ('"eng$ine.def"', "engine.def", "$namespace"),
    ],
)
def test_definition(modules, near, name, declared):
    (found,) = modules.ask("definition", "dlc.def", near)
    assert modules.name(found["uri"]) == name
    start = modules.texts[name].index(declared.replace("$", "")) + declared.index("$")
    assert modules.offsets(name, found["range"])[0] == start


def test_references_reach_schemas_that_are_not_open(modules):
    modules.call("didClose", "dlc.def")
    found = modules.ask("references", "engine.def", "u32 $SLOTS", context={"includeDeclaration": False})
    assert [modules.name(each["uri"]) for each in found] == ["dlc.def", "engine.def"]


def hover(editor, name, near):
    return editor.ask("hover", name, near)["contents"]["value"]


def test_hover(modules):
    event = hover(modules, "dlc.def", "engine.$Damage")
    assert event.startswith("```evq\n@priority(3) event Damage {\n    /// Before armour.\n")
    assert "\n\nSomeone is \\*hurt\\*.\n\n```c\nENGINE_EVENT_DAMAGE // phase play, priority 3\n" in event
    assert "engine_make_damage(float amount)\nengine_post_damage, " in event
    assert hover(modules, "engine.def", "$class") == (
        "```evq\ni32 class = 0\n```\n\n```c\nint32_t class_; // in engine_damage_args\n```"
    )
    assert "ENGINE_HARM_BOTH = 3" in hover(modules, "engine.def", "$both")
    assert modules.ask("hover", "engine.def", "Some$one") is None


def test_hover_keeps_the_c_names_through_a_mistake(modules):
    assert modules.problems() == {}
    modules.change("engine.def", modules.texts["engine.def"] + "event Half {")
    assert "engine_ask_modify" in hover(modules, "engine.def", "$Modify")


def test_every_declaration_hovers_with_names_that_the_header_has(modules):
    pytest.importorskip("jinja2")
    assert cli.main(["generate", str(modules.folder / "engine.def"), "-o", str(modules.folder)]) == 0
    header = set(re.findall(r"\w+", (modules.folder / "engine_events.h").read_text(encoding="utf-8")))
    for outer in modules.call("documentSymbol", "engine.def"):
        for symbol in (outer, *outer["children"]):
            text = modules.call("hover", "engine.def", position=symbol["selectionRange"]["start"])
            names = re.findall(r"(?i)\bengine_\w+|Quat", text["contents"]["value"].split("```c")[1])
            assert names
            assert set(names) <= header


def test_outline(editor):
    editor.write("more.def", "event Elsewhere {}")
    declarations = [
        "namespace game;",
        "abstract event Hit : Base { u8 code[2] = {1, 2}, last; }",
        "const game.Id FIRST = 1;",
        'extern "C++" struct V from "v.h" {}',
        "event Unclosed { u32 count;",
        "enum Team { red = 1, blue }",
    ]
    editor.open("game.def", "\n".join([*declarations, 'include "more.def";']))
    symbols = editor.call("documentSymbol", "game.def")
    assert [each["name"] for each in symbols] == ["game", "Hit", "FIRST", "V", "Unclosed", "Team"]
    assert [editor.text_in("game.def", each["range"]) for each in symbols] == declarations
    members = [(each["detail"], editor.text_in("game.def", each["range"])) for each in symbols[1]["children"]]
    assert members == [("u8[2]", "code[2] = {1, 2}"), ("u8", "last")]


# ---- Robustness ----


def test_half_typed_text_never_fails_a_request(modules):
    chance = random.Random(int(os.environ.get("EVQ_SEED", "1")))
    modules.write("awkward.def", (SCHEMAS / "awkward.def").read_text(encoding="utf-8"))
    modules.open("awkward.def")
    whole = dict(modules.texts)
    scraps = [
        "",
        "",
        *"{}[]();,.=@|:\"'\n\0😀\ud83d",
        "/*",
        "event ",
        "\nenum ",
        "const ",
        "engine.",
        'import "',
    ]
    for _ in range(int(os.environ.get("EVQ_EXAMPLES", "120"))):
        name = chance.choice(sorted(whole))
        cut = chance.randrange(len(whole[name]))
        before = whole[name][:cut] + chance.choice(scraps)
        modules.change(name, before + whole[name][cut + chance.choice([0, 1, 5, 40, 10_000]) :])
        assert "internal error" not in str(modules.server.changed_diagnostics())
        for outer in modules.call("documentSymbol", name):
            for symbol in outer["children"]:
                assert tuple(symbol["range"]["end"].values()) <= tuple(outer["range"]["end"].values())
        for method in ("completion", "definition", "hover"):
            modules.ask(method, name, before + "$")
        try:
            modules.ask("rename", name, before + "$", newName="renamed")
        except Refusal as refusal:
            assert "internal error" not in str(refusal)
        modules.change(name, whole[name])


def test_a_missing_transport_is_named():
    result = run(sys.executable, "-S", ROOT / "codegen/launch.py", "lsp", env={})
    assert result.returncode == 1
    assert "apt install python3-pylsp-jsonrpc" in result.stdout
    assert "Traceback" not in result.stdout
