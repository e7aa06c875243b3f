"""Each errors/NAME.def must fail with exactly NAME.expected. EVQ_REFRESH=1 rewrites those."""

import os
import pty
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evqc import lexer, limits
from evqc.diagnostics import Report
from evqc.source import Source
from random_schemas import EXAMPLES, seeded
from toolchain import ROOT, SCHEMAS, run

ERRORS = Path(__file__).parent / "errors"


@pytest.mark.parametrize("path", sorted(ERRORS.glob("*.def")), ids=lambda path: path.stem)
def test_message(evqc, monkeypatch, path):
    monkeypatch.chdir(ERRORS)
    result = evqc("check", path.name)
    if os.environ.get("EVQ_REFRESH"):
        path.with_suffix(".expected").write_text(result.err, encoding="utf-8")
    assert (result.status, result.out) == (1, "")
    assert result.err == path.with_suffix(".expected").read_text(encoding="utf-8")
    assert result.err.count(": error: ") == result.err.count("= hint: ")


@pytest.mark.parametrize("before", ["\t", "/* \u00e9 */", "/* e\u0301 */", "/* \u6f22 */", "/*\x1b[2J*/"])
def test_the_caret_is_under_the_mistake(evqc, schema, before):
    _, line, carets = evqc("check", schema(f"event A {{ {before} u33 x; }}")).err.splitlines()[:3]
    on_screen = line.replace("\u6f22", "__").replace("\u0301", "")
    assert carets.index("^^^") == on_screen.index("u33")
    assert line.isprintable()


def test_a_long_line_is_cut_around_the_mistake(evqc, schema):
    padding = "/*" + "x" * 5000 + "*/"
    _, line, carets = evqc("check", schema(f"{padding} event A {{ u33 x; }} {padding}")).err.splitlines()[:3]
    assert len(line) < 200
    assert carets.index("^^^") == line.index("u33")


def test_a_flood_of_errors_stops(evqc, schema):
    errors = evqc("check", schema("? " * 100_000)).err
    assert errors.count(": error: ") == limits.ERRORS
    assert errors.endswith(f"stopped after {limits.ERRORS} errors\n")


@pytest.mark.parametrize(
    ("flags", "variables", "is_coloured"),
    [([], {}, True), ([], {"NO_COLOR": "1"}, False), (["--color", "never"], {}, False)],
)
def test_colour_on_a_terminal(schema, flags, variables, is_coloured):
    screen, terminal = pty.openpty()
    command = [sys.executable, ROOT / "codegen/launch.py", "check", schema("event"), *flags]
    run(*command, stderr=terminal, env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables})
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"error:" in shown
    assert (b"\x1b[" in shown) == is_coloured


def test_colour_in_a_pipe_only_if_asked(evqc, schema):
    assert "\x1b[" not in evqc("check", schema("event")).err
    assert "\x1b[" in evqc("check", schema("event"), "--color", "always").err


def sample_words():
    text = (SCHEMAS / "combat.def").read_text() + (SCHEMAS / "everything.def").read_text()
    tokens = lexer.tokenize(Source("", text.replace('include "combat.def";', "")), Report())
    return [token.text for token in tokens.items]


WORDS = sample_words()
STRAY = st.sampled_from(
    [*sorted(set(WORDS)), *"\"'\\#*-_\0\n", "/*", "///", "1e999", "0x", "''", "int", "const"]
)


@seeded
@settings(max_examples=EXAMPLES * 15, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(st.integers(0, len(WORDS)), st.integers(0, 2), st.lists(STRAY, max_size=2)), max_size=3
    )
)
def test_a_damaged_schema_gets_a_located_error_or_is_accepted(evqc, edits):
    words = list(WORDS)
    for position, removed, added in edits:
        words[position : position + removed] = added
    Path("damaged.def").write_text(" ".join(words))
    result = evqc("describe", "damaged.def")
    assert result.status == 0 or (result.err.startswith("damaged.def:") and "^" in result.err)
