"""Schemas as people really write them, and the limits on them."""

import os
import sys
from pathlib import Path

import pytest

from evqc import limits
from toolchain import ROOT, succeed

PLAIN = """namespace game;
phase play, ui;
enum Kind : u8 { a, b }
struct Point { f32 x; f32 y; }
/// D\u00e9g\u00e2ts
@was(Hurt, Ouch)
event Damage { u32 id; f64 amount; u8 code[2] = {1, 2}; }
"""

FORMS = {
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "Notepad": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "UTF-16 unmarked": PLAIN.encode("utf-16-le"),
    "UTF-16 big-endian unmarked": PLAIN.encode("utf-16-be"),
    "UTF-32": PLAIN.encode("utf-32"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "tabs": PLAIN.replace("; ", ";\t").replace("event ", "event\t").encode(),
    "no-break spaces": PLAIN.replace("; ", ";\u00a0").encode(),
    "no final newline": PLAIN.strip().encode(),
    "DOS end of file": PLAIN.encode() + b"\x1a",
    "trailing commas": PLAIN.replace("b }", "b, }")
    .replace("ui", "ui,")
    .replace("h)", "h,)")
    .replace("2}", "2,}")
    .encode(),
    "semicolons": PLAIN.replace("}\n", "};\n").replace("id;", "id;;").encode(),
    "comments": PLAIN.replace("; ", "; /* \u00e9\n */ ")
    .replace("}\n", "} # a\n// b\n//// c\n/**/\n")
    .encode(),
    "block doc": PLAIN.replace("///", "/**\n *").replace("ts\n", "ts\n */\n").encode(),
    "C spellings": PLAIN.replace("u32", "uint32_t").replace("f32", "float").replace("f64", "double").encode(),
    "several names": PLAIN.replace("x; f32 y", "x, y").encode(),
}


def generated(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """Made by another process, in the C locale and with another hash seed."""
    folder = tmp_path_factory.mktemp("with space")
    (folder / "events.def").write_text(PLAIN + 'include "\u00e9.def";', encoding="utf-8")
    (folder / os.fsdecode("\u00e9.def".encode())).touch()
    variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "1"}
    variables |= {"PYTHONPATH": str(ROOT / "codegen"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "evqc", "generate", folder / "events.def", "-o", folder / "out"]
    succeed(*command, env=os.environ | variables)
    assert "D\u00e9g\u00e2ts".encode() in generated(folder / "out")["game_events.h"]
    return generated(folder / "out")


@pytest.mark.parametrize("form", FORMS)
def test_the_output_is_the_same(evqc, reference, form):
    Path("events.def").write_bytes(FORMS[form])
    assert evqc("generate", "events.def", "-o", "out") == (0, "", "")
    assert generated("out") == reference


def test_a_string_in_an_unknown_encoding_is_not_guessed(evqc):
    Path("a.def").write_bytes(b'namespace game; event A { string s = "caf\xe9"; }')
    assert "save the file as UTF-8" in evqc("check", "a.def").err


def test_a_binary_file_is_refused(evqc):
    Path("a.def").write_bytes(b"\x7fELF\x02\x01\x01" + bytes(1000))
    assert "a schema is a text file" in evqc("check", "a.def").err


def test_includes_are_relative_and_read_once(describe):
    Path("my parts").mkdir()
    Path("my parts/a.def").write_text('include "b.def"; include "../events.def"; event A { B b; }')
    Path("my parts/b.def").write_text('namespace game; include "a.def"; struct B {}')
    Path("link.def").symlink_to("my parts/b.def")
    model = describe(
        'event Z {} include "my parts\\a.def"; include "./my parts/b.def"; include "link.def"; event Y {}'
    )
    assert [event["name"] for event in model["events"]] == ["Z", "A", "Y"]


def test_a_mistake_in_an_included_file_names_that_file(evqc, schema):
    Path("parts").mkdir()
    Path("parts/a.def").write_text("\nevent A {}")
    errors = evqc("check", schema('event A {} include "parts/a.def";')).err
    assert errors.startswith("parts/a.def:2:7: error:")
    assert "events.def:2:7: note:" in errors


def chain(first, link, count, order=1):
    return "\n".join([first, *(link.format(i, i - 1) for i in range(1, count))][::order])


def includes(depth):
    for i in range(depth):
        Path(f"{i}.def").write_text(f'include "{i + 1}.def";' if i + 1 < depth else "")
    return 'include "0.def";'


def fields(count):
    return "".join(f"u8 f{i};" for i in range(count))


LIMITED = {
    "includes": (limits.INCLUDE_DEPTH, includes),
    "structs": (limits.NESTING, lambda n: chain("struct S0 {}", "struct S{} {{ S{} s; }}", n)),
    "structs, outermost first": (
        limits.NESTING,
        lambda n: chain("struct S0 {}", "struct S{} {{ S{} s[]; }}", n, -1),
    ),
    "aliases": (limits.NESTING, lambda n: chain("alias S0 = u8;", "alias S{} = S{};", n, -1)),
    "lineage": (limits.LINEAGE, lambda n: chain("event E0 {}", "event E{} : E{} {{}}", n)),
    "lineage, youngest first": (
        limits.LINEAGE,
        lambda n: chain("event E0 {}", "event E{} : E{} {{}}", n, -1),
    ),
    "constants": (limits.NESTING, lambda n: chain("const u8 C0 = 1;", "const u8 C{} = C{};", n, -1)),
    "phases": (limits.PHASES, lambda n: chain("phase p0;", "phase p{};", n)),
    "fields": (limits.FIELDS, lambda n: f"event A {{ u8 a; }} event B : A {{ {fields(n - 1)} }}"),
    "array": (limits.ARRAY_LENGTH, lambda n: f"event A {{ u8 a[{n}]; }}"),
    "size": (limits.RECORD_BYTES, lambda n: f"struct S {{ u8 a[{n - 8}]; }} event A {{ S s; u64 b; }}"),
    "name": (limits.NAME_LENGTH, lambda n: f"event {'a' * n} {{}}"),
    "string": (limits.STRING_BYTES, lambda n: f'event A {{ string s = "{"a" * n}"; }}'),
}


@pytest.mark.parametrize("what", LIMITED)
def test_a_limit_is_exact_and_holds_far_past_it(evqc, schema, what):
    limit, make = LIMITED[what]
    assert evqc("check", schema(make(limit))) == (0, "", "")
    for size in (limit + 1, limit + 1100):
        errors = evqc("check", schema(make(size))).err
        assert errors.count(": error: ") == 1
        assert f" {limit}" in errors


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("event A { u8 a[] = " + "{" * 5000 + "}" * 5000 + "; }", "nested deeper"),
        ("event A { u8 a = " + "9" * 100_000 + "; }", "too many digits"),
        ("event A { u8 a[0xffffffffffffffffff]; }", "out of range"),
        (
            chain("struct S0 { u8 a[] = {1}; }", "struct S{} {{ S{} s[] = {{" + "{{}}," * 99 + "}}; }}", 30),
            "values",
        ),
    ],
    ids=["braces", "digits", "length", "defaults"],
)
def test_what_would_take_forever_is_refused(evqc, schema, text, message):
    assert message in evqc("check", schema(text)).err


def test_a_huge_file_is_refused_unread(evqc):
    with open("huge.def", "wb") as file:
        file.truncate(limits.TEXT_BYTES * 64)
    assert "past the limit of 16 MiB" in evqc("check", "huge.def").err
