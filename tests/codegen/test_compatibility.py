"""`evqc check --against`, stable ids and the wire fingerprint."""

import json

import pytest

from evqc.wire import stable_id
from toolchain import SCHEMAS

SAME, NEW_FINGERPRINT = "same", "new fingerprint"
NUMBERS = ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "string", "variant"]
WIDENINGS = {
    "i8": "i16 i32 i64 f32 f64",
    "i16": "i32 i64 f32 f64",
    "i32": "i64 f64",
    "u8": "u16 u32 u64 i16 i32 i64 f32 f64",
    "u16": "u32 u64 i32 i64 f32 f64",
    "u32": "u64 i64 f64",
    "f32": "f64",
}
USES_E, USES_S = " event A { E e; }", " event A { S s[]; }"

# The old schema, the new one, and the verdict or a part of the error.
CHANGES = [
    ("event A {} event B {}", "/// Doc\nevent B {} event A {}", SAME),
    ("event A { u8 a; }", "phase x, y; @priority(1) @phase(y) event A { u8 a = 1; }", SAME),
    ("event A { u8 a; }", "alias T = u8; event A { T a; } @local event B {} abstract event C {}", SAME),
    ("event A { u8 a; u8 b; }", "abstract event B { u8 a; } event A : B { u8 b; }", SAME),
    ("@local event A { u8 a; } abstract event B {}", "", SAME),
    ("@local event A { u8 a; }", "@local event A { string a; }", SAME),
    ("struct S { u8 a; }" + USES_S, "struct T { u8 a; } event A { T s[]; }", SAME),
    ("enum E { a, b }" + USES_E, "enum F { b = 1, a = 0 } event A { F e; }", SAME),
    ("enum E { a, b } event A {}", "enum E { a } event A {}", SAME),
    ("phase a, b;", "phase b, @was(a) c, d;", SAME),
    ("event A {}", "event A {} event B {}", NEW_FINGERPRINT),
    ("event A {}", "@was(A) event B {}", NEW_FINGERPRINT),
    ("event A {} event B {}", "@was(A) event B {}", NEW_FINGERPRINT),
    ("event A {}", "@local event A {}", NEW_FINGERPRINT),
    ("event A { u8 a; u8 b; }", "event A { u8 b; u8 a; }", NEW_FINGERPRINT),
    ("event A { u8 a; }", "event A { string b; }", NEW_FINGERPRINT),
    ("event A { u8 a; }", "event A { @was(a) u8 b; }", NEW_FINGERPRINT),
    ("event A { string a; u8 b; }", "event A { @was(a) u8 b; }", NEW_FINGERPRINT),
    ("event A { u8 a[2]; }", "event A { u8 a[3]; }", NEW_FINGERPRINT),
    ("event A { u8 a[2]; }", "event A { u16 a[]; }", NEW_FINGERPRINT),
    ("enum E { a, b }" + USES_E, "enum E { b, a }" + USES_E, NEW_FINGERPRINT),
    ("enum E { a }" + USES_E, "enum E : u8 { a }" + USES_E, NEW_FINGERPRINT),
    ("enum E { a }" + USES_E, "enum E { @was(a) b }" + USES_E, NEW_FINGERPRINT),
    ("enum E { a, b }" + USES_E, "enum E { a } event A {}", NEW_FINGERPRINT),
    ("struct S { u8 a; }" + USES_S, "struct S { u8 b; u16 a; }" + USES_S, NEW_FINGERPRINT),
    ("query A { u8 a; }", "query B { string a; }", SAME),
    ("event A { u32 a; }", "@target alias T = u32; event A { @c_name(b) @my.mark T a; }", SAME),
    ("@flags enum E { a, b }" + USES_E, "@flags enum E { b, @was(a) c }" + USES_E, NEW_FINGERPRINT),
    ("@flags enum E { a, b, all = a | b }" + USES_E, "@flags enum E { a, b }" + USES_E, NEW_FINGERPRINT),
    ("@flags enum E { a, b }" + USES_E, "@flags enum E { a }" + USES_E, "the member `b` of `E` is gone"),
    ("@flags enum E { a, b }" + USES_E, "enum E { a, b }" + USES_E, "from `@flags E` to `E`"),
    ("enum E { none, a }" + USES_E, "@flags enum E { none = 0, a, b }" + USES_E, NEW_FINGERPRINT),
    ("event A {}", "query A {}", "`A` is now a query"),
    ("event Damage {}", "event Damaged {}", "if it is now `Damaged`, put `@was(Damage)`"),
    ("event A {}", "abstract event A {}", "`A` is now abstract"),
    ("phase a, b;", "phase a;", "the phase `b` is gone"),
    ("phase a;", "", "the phase `a` is gone"),
    ("phase main, b;", "phase b;", "the phase `main` is gone"),
    (
        "enum E { a, b }" + USES_E,
        "enum E { a }" + USES_E + " event B : A {}",
        "the member `b` of `E` is gone",
    ),
    ("enum E : u8 { a }" + USES_E, "event A { u8 e; }", "from `E` to `u8`"),
    ("struct S { u16 a; }" + USES_S, "struct S { u8 a; }" + USES_S, "from `u16` to `u8`"),
    ("event A { u16 a; }", "event A { @was(a) u8 b; }", "`b` changes from `u16` to `u8`"),
    ("event A { u16 a; }", "@local event A { u8 a; }", "from `u16` to `u8`"),
    ("event A { u16 a; } event B : A {}", "event A { u8 a; } event B : A {}", "from `u16` to `u8`"),
    ("event A { u8 a[3]; }", "event A { u8 a[2]; }", "from `u8[3]` to `u8[2]`"),
    ("event A { u8 a[]; }", "event A { u8 a[9]; }", "from `u8[]` to `u8[9]`"),
    ("event A { u8 a; }", "event A { u8 a[]; }", "from `u8` to `u8[]`"),
    ("event A { u8 a[1]; }", "event A { u8 a; }", "from `u8[1]` to `u8`"),
]


@pytest.mark.parametrize(("old", "new", "verdict"), CHANGES)
def test_change(evqc, schema, old, new, verdict):
    status, _, errors = evqc("check", schema(new), "--against", schema(old, "old.def"))
    if verdict == SAME:
        assert (status, errors) == (0, "")
    elif verdict == NEW_FINGERPRINT:
        assert status == 0
        assert "saves still load" in errors
        assert "the wire fingerprint goes from" in errors
    else:
        assert (status, errors.count(": error: ")) == (1, 1)
        assert verdict in errors


@pytest.mark.parametrize("old", NUMBERS)
def test_only_lossless_widenings_load(evqc, schema, old):
    schema(f"event A {{ {old} a; }}", "old.def")
    loads = {
        n
        for n in NUMBERS
        if evqc("check", schema(f"event A {{ {n} a; }}"), "--against", "old.def").status == 0
    }
    assert loads == {old, *WIDENINGS.get(old, "").split()}


def test_a_note_says_what_changed(evqc, schema):
    old, new = (
        schema("event A { u8 a; u8 b; u8 c; }", "old.def"),
        schema("event A { @was(b) u8 d; u16 c; u8 e; }"),
    )
    expected = "`A` drops `a`, adds `e`, renames `b` to `d`, changes the type of `c`:"
    assert expected in evqc("check", new, "--against", old).err


def test_many_notes_are_summed_up_after_the_errors(evqc, schema):
    old = schema("event Gone {}" + "".join(f"event E{i} {{}}" for i in range(50)), "old.def")
    new = schema("".join(f"event E{i} {{ u8 a; }}" for i in range(52)))
    status, _, errors = evqc("check", new, "--against", old)
    assert (status, errors.count(": error: "), errors.count(": note: ")) == (1, 1, 2)
    assert (
        "52 events change in packets: 50 with other arguments (`E0`, `E1`, `E2`, ...), 2 new (`E50`, `E51`)"
        in errors
    )
    assert evqc("check", new, "--against", old, "--verbose").err.count(": note: ") == 53


def test_the_namespace_may_change(evqc, schema, tmp_path):
    (tmp_path / "old.def").write_text("namespace other; event A {}")
    assert evqc("check", schema("event A {}"), "--against", "old.def") == (0, "", "")


def test_ids_are_fnv1a():
    assert [stable_id(name) for name in ("", "a", "foobar")] == [0x811C9DC5, 0xE40C292C, 0xBF9CF968]


def test_the_fingerprint_is_the_same_in_every_release(evqc):
    assert json.loads(evqc("describe", SCHEMAS / "everything.def").out)["fingerprint"] == "0x305d2fa36f978d82"
