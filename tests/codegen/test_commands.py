"""What the commands write, and what they leave alone."""

import cProfile
import os
import sys
from pathlib import Path

import pytest

from toolchain import ROOT, SCHEMAS, run

LAUNCH = [sys.executable, ROOT / "codegen/launch.py"]


def snapshot(folder):
    return {
        path.name: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in Path(folder).iterdir()
        if path.is_file()
    }


def test_files_are_named_by_the_namespace_or_by_name(evqc, schema, tmp_path):
    assert evqc("generate", tmp_path / schema("event A {}"), "-o", "new/folder").status == 0
    assert evqc("generate", "events.def", "-o", "new/folder", "--name", "2d-events").status == 0
    files = snapshot("new/folder")
    assert sorted(files) == ["2d-events.c", "2d-events.h", "game_events.c", "game_events.h"]
    assert not any(os.fsencode(tmp_path.name) in data for data, _ in files.values())
    assert evqc("generate", "events.def", "--name", "../up").status == 2


@pytest.mark.parametrize(("text", "status"), [("event A {} // the same", 0), ("event A { oops }", 1)])
def test_output_is_left_alone_when_unchanged_or_on_a_mistake(evqc, schema, text, status):
    evqc("generate", schema("event A {}"), "-o", "out")
    for path in Path("out").iterdir():
        os.utime(path, (0, 0))
    before = snapshot("out")
    assert evqc("generate", schema(text), "-o", "out").status == status
    assert snapshot("out") == before


def test_a_failed_write_changes_nothing(evqc, schema):
    Path("out/game_events.c").mkdir(parents=True)
    Path("out/game_events.h").write_text("earlier")
    before = snapshot("out")
    result = evqc("generate", schema("event A {}"), "-o", "out")
    assert result == (1, "", "out/game_events.c: error: cannot write it: Is a directory\n")
    assert snapshot("out") == before


def test_a_missing_schema_is_named(evqc, schema):
    schema("")
    errors = evqc("check", "event.def").err
    assert "cannot read `event.def`: No such file or directory" in errors
    assert "did you mean `events.def`?" in errors


def test_only_generating_needs_jinja2(schema, tmp_path):
    (tmp_path / "jinja2.py").write_text("raise ImportError('not here')")
    without = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert run(*LAUNCH, "check", schema("event A {}"), env=without).returncode == 0
    result = run(*LAUNCH, "generate", "events.def", env=without)
    assert result.returncode == 1
    assert "pip install jinja2" in result.stdout


def test_a_fault_in_evqc_is_one_line(schema, tmp_path):
    (tmp_path / "jinja2.py").write_text("raise ValueError('broken')")
    result = run(*LAUNCH, "generate", schema(""), env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert (result.returncode, result.stdout) == (3, "evqc: internal error: ValueError: broken\n")


def test_a_closed_pipe_is_quiet(schema):
    reader, writer = os.pipe()
    os.close(reader)
    result = run(*LAUNCH, "describe", schema(""), stdout=writer, stderr=-1)
    os.close(writer)
    assert (result.returncode, result.stderr) == (3, "")


def test_a_template_sees_the_model_and_its_neighbours(evqc, schema):
    Path("my templates").mkdir()
    Path("my templates/events.lua.j2").write_text(
        '{% for e in events %}\n{% include "row.j2" %}\n{% endfor %}\n'
    )
    Path("my templates/row.j2").write_text("{{ namespace }}.{{ e.name | snake_case }} = {{ e.index }}\n")
    arguments = ("--template", "my templates/events.lua.j2", "-o", "out", "--depfile", "deps")
    assert evqc("generate", schema("event LevelUp {} event B {}"), *arguments) == (0, "", "")
    assert list(snapshot("out")) == ["events.lua"]
    assert Path("out/events.lua").read_text() == "game.level_up = 0\ngame.b = 1\n"
    assert "my\\ templates/row.j2" in Path("deps").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{{ evnets }}", "t.j2:2:3: error: 'evnets' is undefined"),
        (b"{% for %}", "t.j2:2:3: error: Expected an expression"),
        (b"{{ 1 // 0 }}", "t.j2:2:3: error: integer division"),
        (b'{% include "gone" %}', "t.j2:2:3: error: cannot read `gone`"),
        (b"caf\xe9", "save it as UTF-8"),
    ],
)
def test_a_mistake_in_a_template_is_located(evqc, schema, line, message):
    Path("t.j2").write_bytes(b"fine\n  " + line + b"\n")
    result = evqc("generate", schema(""), "--template", "t.j2")
    assert result.status == 1
    assert message in result.err
    assert not Path("t").exists()


def test_a_template_is_never_replaced_by_its_output(evqc, schema):
    Path("events.lua").write_text("{{ namespace }}")
    assert "this is an input" in evqc("generate", schema(""), "--template", "events.lua").err
    assert Path("events.lua").read_text() == "{{ namespace }}"


def test_the_catalogue_lists_everything(evqc):
    assert evqc("generate", SCHEMAS / "everything.def", "--template", "markdown").status == 0
    lines = Path("catalogue.md").read_text(encoding="utf-8").splitlines()
    assert "| [Damage](#damage) | `physics` | 10 | Someone is hurt. |" in lines
    assert "| `amount` | `f32` |  | Before armour. |" in lines
    assert "- Derives from [Input](#input)." in lines
    assert "| `poison` | 7 |  |" in lines
    assert "| `count` | `u16` | 1 |  |" in lines


def test_text_stays_text_in_the_catalogue(evqc, schema):
    evqc(
        "generate", schema('event A { /// <b>|*x*\n/// _y_ a_b\n string s = "|"; }'), "--template", "markdown"
    )
    assert r'| `s` | `string` | "\|" | \<b\>\|\*x\* \_y\_ a_b |' in Path("catalogue.md").read_text()


def test_no_control_character_comes_out_raw(evqc, schema):
    controls = "\x01\x1b[2J\x7f\x9b\u202e"
    schema(f'/// {controls}\n@my.tip("{controls}") event A {{ string s = "{controls}"; }}')
    evqc("generate", "events.def")
    evqc("generate", "events.def", "--template", "markdown")
    evqc("generate", "events.def", "--template", "lua")
    names = ("catalogue.md", "annotations.lua", "game_events.h", "game_events.c")
    texts = [Path(name).read_text("utf-8") for name in names]
    texts += [
        evqc("describe", "events.def").out,
        evqc("check", controls).err,
        evqc("check", "a", controls).err,
    ]
    for text in texts:
        assert "[2J" in text
        assert text.replace("\n", "").isprintable()


def test_the_catalogue_shows_queries_constants_and_attributes(evqc, schema):
    schema("""const u8 SLOTS = 4; @flags enum Harm { fire, ice }
        @net.reliable query Hurt { /// Kinds\n @ui.range(0, 1) @ui.hidden Harm harm = fire | ice; }""")
    assert evqc("generate", "events.def", "--template", "markdown").status == 0
    lines = Path("catalogue.md").read_text().splitlines()
    assert "| [Hurt](#hurt) | (query) | |  |" in lines
    assert "- Marked @net.reliable." in lines
    assert r"| `harm` | `Harm` | fire \| ice | Kinds @ui.range(0, 1) @ui.hidden |" in lines
    assert "| `SLOTS` | `u8` | 4 |  |" in lines


def test_work_is_linear_in_the_number_of_events(evqc, schema):
    """Counts calls, not time. Start-up is subtracted, or it would hide a term that grows faster."""

    def calls(events):
        event = "/// Doc\n@was(Old{0}) event E{0} : Base {{ u32 a; f32 b = 1; string c; S{0} d[]; }}"
        event += " struct S{0} {{}}"
        schema("abstract event Base { u8 z; }\n" + "\n".join(event.format(i) for i in range(events)))
        with cProfile.Profile() as profile:
            assert evqc("generate", "events.def").status == 0
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # imports
    start_up, count = calls(1), int(os.environ.get("EVQ_EVENTS", "100"))
    assert calls(10 * count) - start_up <= 10.5 * (calls(count) - start_up)
