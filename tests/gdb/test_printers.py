"""The printers in real gdb, on a running program and on its core files."""

import os
import re

import pytest

from toolchain import ROOT, run

STOPS = ("everything", "module", "few", "crowd", "repeat")


def gdb(*commands, core=()):
    """What each command prints."""
    words = [word for command in commands for word in ("-ex", "echo <command>", "-ex", command)]
    script = ROOT / "debuggers/gdb/evq_gdb.py"
    output = run(
        os.environ["GDB"], "-nx", "-batch", "-x", script, *words, os.environ["EVQ_DEBUGGEE"], *core
    ).stdout
    if "ptrace: Operation not permitted" in output:
        pytest.skip("gdb may not run programs here")
    assert "Python Exception" not in output
    assert "Traceback" not in output
    return [re.sub(r"^\$\d+ = ", "", text).strip() for text in output.split("<command>")[1:]]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """For each stop, its core file, gdb's list of pending events, and what the program then prints."""
    cores = {stop: tmp_path_factory.mktemp("core") / stop for stop in STOPS}
    steps = [step for core in cores.values() for step in (f"gcore {core}", "evq-pending bus", "continue")]
    outputs = gdb("set print elements unlimited", "break stop", "run", *steps)[3:]
    assert "exited normally" in outputs[-1]
    return {stop: (cores[stop], *outputs[3 * at + 1 : 3 * at + 3]) for at, stop in enumerate(STOPS)}


@pytest.fixture
def at(live):
    return lambda stop, *commands: gdb(*commands, core=[live[stop][0]])


def test_an_event_shows_every_kind_of_argument(at):
    event, cut, _, _, raw = at(
        "everything",
        "print *event",
        "with print elements 3 -- print *event",
        "set print raw-values on",
        "frame",
        "print *event",
    )
    assert event == (
        "Everything(amount = 0.1, harm = fire | poison, yes = true, small = -128, code = {65, 255}, "
        "least = -9223372036854775808, most = 18446744073709551615, third = 0.3333333333333333, "
        r'text = "a \"b\"\n", values = {nothing, true, -7, 0.5, "five"}, team = red, none = 0, '
        'drops = {{item = 1, names = {"x", "y"}}, {item = 2, names = {}}}, nowhere = 0x0)'
        " = {target = 7, time = 5, phase = play, sender = 9, priority = 2, handle = 1}"
    )
    assert cut.startswith("Everything(amount = 0.1, harm = fire | poison, yes = true, ...) = {")
    assert raw.startswith("{type = 2, ")


def test_a_backtrace_names_the_event_of_a_module(at):
    frame, event = at("module", "backtrace 1", "print event")
    assert re.search(r"event=0x\w+ dlc.Burn\(amount = 2.5, harm = fire \| poison, turns = 3\)", frame)
    assert event.endswith(" = {target = EVQ_ALL, time = 10, phase = play}")


def test_a_bus_shows_its_clocks_and_counts(at):
    assert at("few", "print *bus", "evq-pending *bus") == [
        "a bus of dlc, game, mod = {clocks = {play = 10, ui = 10}, pending = 4, listeners = 0, "
        "posted = 5, delivered = 1, sent = 1, cancelled = 0, unheard = 0}",
        "play, at 10: 3 pending\n"
        "  in 0: Tick(number = 2) for all, priority -1, handle 6\n"
        "  in 20: dlc.Burn(amount = 1, harm = fire | poison, turns = 2) for 3, "
        "from 8, every 20, skipping, handle 5\n"
        "  paused, in 3: Tick(number = 1) for 2, handle 3\n"
        "ui, at 10: 1 pending\n"
        "  next frame: mod.Cast(mana = -4) for 1, handle 2",
    ]


@pytest.mark.parametrize("stop", ["crowd", "repeat"])
def test_pending_events_are_listed_as_the_bus_visits_them(live, at, stop):
    _, listing, printed = live[stop]
    visited = re.findall(r"^visited: (.*) (\d+)$", printed, re.M)
    assert len(visited) > 200
    assert re.findall(r"^  (.*): .* handle (\d+)$", listing, re.M) == visited
    whole, cut = at(stop, "with print elements unlimited -- evq-pending event->bus", "evq-pending bus")
    assert whole == listing
    assert f"And {len(visited) - 200} more" in cut


def test_what_is_no_event_or_no_bus(at):
    answers = {
        "print event": "(const evq_event *) 0x0",
        "print (evq_event *)8": "0x8",
        "print *(evq_event *)bus": "{type = ",
        "evq-pending": "Name a bus",
        "evq-pending event": "is not an evq_bus",
        "evq-pending (evq_bus *)0": "is NULL",
        "evq-pending nonsense": 'No symbol "nonsense"',
    }
    for output, answer in zip(at("few", *answers), answers.values()):
        assert answer in output
    assert at("module", "evq-pending bus") == ["Nothing is pending."]
