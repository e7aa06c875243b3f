"""What is offered in each place."""

import pytest

ENGINE = "namespace engine; phase play; struct Vec3 { f32 x, y; } event Tick {} const u8 MOST = 9;"
GAME = """namespace game;
import "engine.def";
phase ui;
const u32 SLOTS = 4;
@flags enum Harm { fire, ice }
alias Hurt = Harm;
struct Shot { engine.Vec3 at; Harm harms[2]; }
@editor.icon("x") event Hit {}
query Ask {}
"""
CONSTANTS = {"SLOTS", "engine.MOST"}
HARMS = {"fire", "ice", *CONSTANTS}


@pytest.fixture
def offered(editor):
    def run(typed):
        editor.write("engine.def", ENGINE)
        editor.write("parts/more.def", "")
        editor.write("parts/notes.txt", "")
        editor.write("game.def", GAME)
        editor.open("game.def", GAME + typed.replace("$", ""))
        return {item["label"] for item in editor.ask("completion", "game.def", GAME + typed)}

    return run


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("abstract $", {"event", "query"}),
        ("event New : $ {}", {"Hit", "engine.Tick"}),
        ("query New : A$", {"Ask"}),
        ("event New : engine.$", {"Tick"}),
        ("event New { engine.V$ec3 at; }", {"Vec3"}),
        ("event New { game.$", {"Harm", "Hurt", "Shot"}),
        ("@phase($) event New {}", {"play", "ui"}),
        ("@priority($", CONSTANTS),
        ("@editor.$", {"icon"}),
        ("enum New { a, @$", {"was", "editor.icon"}),
        ("event New { u8 items[$", CONSTANTS),
        ("event New { u8 count = $", CONSTANTS),
        ("event New { u8 a; @was(b) Hurt harm = $", HARMS),
        ("event New { Harm a[] = {}, harm = fire | $", HARMS),
        ("const Harm USUAL = $", HARMS),
        ("event New { Shot shot = {.$", {"at", "harms"}),
        ("event New { Shot shot = {.at = {.x = 1, .$", {"x", "y"}),
        ("event New { Shot shots[] = {{}, {{1, 2}, {fire, $", HARMS),
        ("event New { Shot shots[] = {{.harms = {}, .at = {.$", {"x", "y"}),
        ('include "$', {"engine.def", "parts"}),
        ('import "parts/m$";', {"more.def"}),
        ("event $", set()),
        ("event New { u32 $", set()),
        ("event New { u32 a, $", set()),
        ("@was($", set()),
        ("// event New : $", set()),
        ("/* event New : $ */", set()),
        ('event New { string text = "$', set()),
        ("event New { f32 x = 1.$", set()),
    ],
)
def test_exactly_these(offered, typed, labels):
    assert offered(typed) == labels


@pytest.mark.parametrize(
    ("typed", "among", "absent"),
    [
        ("$", {"event", "query", "const", "import"}, "u32"),
        ("@local @priority(1) ev$", {"event"}, "local"),
        ("@$", {"priority", "flags", "target", "editor.icon"}, "event"),
        ("event New { @$", {"was", "c_name"}, "priority"),
        ("event New { Shot a = {{1}}; $", {"u32", "string", "Shot", "engine.Vec3"}, "Hit"),
        ("event Unclosed { u32\nalias New = $", {"f32", "Harm"}, "event"),
        ("enum New : $", {"u8", "i64"}, "f32"),
        ("event New { bool on = $", {"true", "false"}, "NULL"),
    ],
)
def test_among_others(offered, typed, among, absent):
    labels = offered(typed)
    assert among <= labels
    assert absent not in labels
