"""A rename must leave every schema sound, and every old save loadable."""

import json
from pathlib import Path

import pytest

from evqc import cli
from evqc.lsp.protocol import Refusal

SCHEMAS = Path(__file__).parent / "schemas"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("event $Hit {} event Crit : Hit {}", "@was(Hit) event New {} event Crit : New {}"),
        ("/// Doc\r\n@local abstract event $Hit {}", "/// Doc\r\n@local @was(Hit) abstract event New {}"),
        ("/* 😀 */ query $Ask {} struct Ask {}", "/* 😀 */ @was(Ask) query New {} struct Ask {}"),
        ("@was(A) event $B {}", "@was(B, A) event New {}"),
        ("@was(A) @was(New) event $B {}", "@was(B) @was(A) event New {}"),
        ("phase a, b; @phase($b) event E {}", "phase a, @was(b) New; @phase(New) event E {}"),
        ("phase $a, b;", "phase @was(a) New, b;"),
        ("enum K { $a } event E { K a = a; }", "enum K { @was(a) New } event E { K a = New; }"),
        ("@flags enum K { $a, b, c = a|b }", "@flags enum K { @was(a) New, b, c = New|b }"),
        (
            "struct P { u8 $x; } event E { P x = {.x = 1}; }",
            "struct P { @was(x) u8 New; } event E { P x = {.New = 1}; }",
        ),
        ("struct P { f32 $x, y, z; }", "struct P { @was(x) f32 New; f32 y, z; }"),
        ("struct P { f32 x,$y = 1, z; }", "struct P { f32 x; @was(y) f32 New = 1; f32 z; }"),
        (
            "struct P { @my.unit(1) f32 x, $y; }",
            "struct P { @my.unit(1) f32 x; @my.unit(1) @was(y) f32 New; }",
        ),
        ("struct P {\n/// Doc\nf32 x, $y; }", "struct P {\n/// Doc\nf32 x; /** Doc */ @was(y) f32 New; }"),
        ("struct P { f32 x, $y; /// Doc\n}", "struct P { f32 x; /**< Doc */ @was(y) f32 New; /// Doc\n}"),
        ("struct $P {} alias Q = game.P; // P", "struct New {} alias Q = game.New; // P"),
        (
            "const u8 $N = 2; @priority(N) event E { u8 a[N]; }",
            "const u8 New = 2; @priority(New) event E { u8 a[New]; }",
        ),
        ("struct $P {} event E { P p; Nope n; }", "struct New {} event E { New p; Nope n; }"),
    ],
)
def test_in_one_file(editor, before, after):
    editor.open("game.def", "namespace game; " + before.replace("$", ""))
    assert editor.rename("game.def", before, "New") == {"game.def": "namespace game; " + after}


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("event $A {}", "2x", "is not a name"),
        ("event $A {}", "A {} event B", "is not a name"),
        ("event $A {}", "x" * 201, "longer than the limit"),
        ("event $A {} event B {}", "B", "declared twice"),
        ("event $A {} event HitPoints {}", "hit_points", "both need the C name"),
        ("event $A {} @was(B) event C {}", "B", "claimed twice"),
        ("event A { u8 $a; } event B : A { u8 b; }", "b", "already inherited"),
        ("struct $P {}", "u32", "built-in type"),
        ("enum K { $a, b } const K C = b; event E { K k = C; }", "C", "would mean another"),
        ("struct $P {} event E { P p q; }", "Q", "may be hiding a use"),
        ('struct $P {} include "missing.def";', "Q", "may be hiding a use"),
        ("namespace $game;", "other", "by hand"),
        ("ev$ent A {}", "B", "nothing to rename"),
    ],
)
def test_refusals(editor, text, name, reason):
    editor.open("game.def", "namespace game; " + text.replace("$", ""))
    with pytest.raises(Refusal, match=reason):
        editor.rename("game.def", text, name)


def test_it_reaches_includers_and_importers_that_are_not_open(editor):
    editor.write("engine/engine.def", 'namespace engine; include "hit.def"; event Crit : Hit {}')
    editor.write("mods/dlc.def", 'namespace dlc; import "engine.def";\r\nevent Hit : engine.Hit {}', "utf-16")
    editor.write("mods/other.def", "namespace other; event Hit {}")
    editor.open("engine/hit.def", "event Hit {}")
    assert editor.rename("engine/hit.def", "$Hit", "Hurt") == {
        "engine/hit.def": "@was(Hit) event Hurt {}",
        "engine/engine.def": 'namespace engine; include "hit.def"; event Crit : Hurt {}',
        "mods/dlc.def": 'namespace dlc; import "engine.def";\r\nevent Hit : engine.Hurt {}',
    }


def test_a_phase_is_renamed_where_it_has_its_namespace_in_front(editor):
    editor.write("game.def", 'namespace game; import "engine.def"; @phase(engine.ui) event E {}')
    editor.open("engine.def", "namespace engine; phase ui;")
    assert "@phase(engine.hud)" in editor.rename("engine.def", "$ui", "hud")["game.def"]


def test_a_phase_is_renamed_in_every_module_that_shares_it(editor):
    editor.write("menus.def", "namespace menus; phase ui;")
    editor.write("game.def", 'namespace game; import "engine.def"; import "menus.def"; phase ui;')
    editor.open("engine.def", "namespace engine; phase ui;")
    texts = editor.rename("engine.def", "$ui", "hud")
    assert texts == {
        name: text.replace("phase ui", "phase @was(ui) hud") for name, text in editor.texts.items()
    }


def test_no_rename_breaks_a_save_or_changes_a_value(editor, tmp_path, capsys):
    def defaults(path):
        assert cli.main(["describe", str(path)]) == 0
        return [field["default_text"] for field in json.loads(capsys.readouterr().out)["events"][0]["fields"]]

    names = ("engine.def", "dlc.def")
    for name in names:
        editor.write(name, (SCHEMAS / name).read_text(encoding="utf-8"))
    before = defaults(SCHEMAS / "dlc.def")
    for name in names:
        for outer in editor.call("documentSymbol", name)[1:]:
            for symbol in (outer, *outer["children"]):
                start, _ = editor.offsets(name, symbol["selectionRange"])
                texts = editor.texts | editor.rename(name, editor.texts[name][:start] + "$", "renamed")
                for each in names:
                    (tmp_path / each).write_text(texts[each], encoding="utf-8")
                assert cli.main(["check", str(tmp_path / name), "--against", str(SCHEMAS / name)]) == 0
                after = defaults(tmp_path / "dlc.def")
                assert [text and text.replace("renamed", symbol["name"]) for text in after] == before
