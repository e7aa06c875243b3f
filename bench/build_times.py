"""The build workloads: a schema of 1,000 events of 5 arguments, beside the same in the peers' languages.

generate: run the generator. compile: compile the generated source. include-c and include-c++: compile a file
that only includes the header, beside the header that 1.0 generates, which is taken from the git history.
cliffs/1e4-types: all of evq's stages for 10,000 events, against 1,000; it is so long that it runs only once.
"""

from __future__ import annotations

import resource
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from commands import ROOT, Command, Tools, output_of
from results import CLIFFS, Figure, Result

# Each as evq and Protocol Buffers spell it. Events take five in a row, from different starts.
TYPES = [
    ("u32", "uint32"),
    ("f32", "float"),
    ("string", "string"),
    ("bool", "bool"),
    ("i64", "int64"),
    ("i32", "int32"),
    ("f64", "double"),
]
EVENTS = 1000
MOST_FOR_TEN_TIMES = 13
RELEASE_1_0 = "7244644"
GROWTH = f"{CLIFFS}1e4-types"


@dataclass
class Stage:
    evq: Command
    rival_name: str
    rival: Command
    at_least: float
    rival_set_up: Sequence[Command] = ()


def write_schemas(folder: Path, events: int) -> None:
    evq, proto = ["namespace big;"], ['syntax = "proto3";']
    for event in range(events):
        fields = [(n, TYPES[(event + n) % len(TYPES)]) for n in range(1, 6)]
        evq += [f"event Event{event} {{", *(f"{names[0]} field{n};" for n, names in fields), "}"]
        proto += [f"message Event{event} {{", *(f"{names[1]} field{n} = {n};" for n, names in fields), "}"]
    for name, lines in (("big.def", evq), ("big.proto", proto)):
        (folder / name).write_text("\n".join(lines) + "\n")
    (folder / "user.c").write_text("#include <big_events.h>\n")


def stages(tools: Tools, folder: Path) -> dict[str, Stage]:
    """Their commands run in `folder`, where 1.0's codegen/ and include/ are unpacked."""
    flags = ["-O2", "-DNDEBUG", "-c"]
    cc, cxx = [tools.cc, *flags], [tools.cxx, "-std=c++17", "-xc++", *flags]
    today, then = [f"-I{ROOT / 'include'}", "-Itoday"], ["-Iinclude", "-Ithen"]
    evqc: Command = [tools.python, ROOT / "codegen/launch.py", "generate", "big.def", "-o", "today"]
    get_1_0: list[Command] = [
        ["git", "-C", ROOT, "archive", "-o", folder / "1.0.tar", RELEASE_1_0, "codegen", "include"],
        ["tar", "-xf", "1.0.tar"],
        [tools.python, "codegen/launch.py", "generate", "big.def", "-o", "then"],
    ]

    def include(compiler: list[str]) -> Stage:
        return Stage([*compiler, *today, "user.c"], "evq 1.0", [*compiler, *then, "user.c"], 2, get_1_0)

    return {
        "build/generate": Stage(evqc, "nanopb", ["protoc", "--nanopb_out=.", "big.proto"], 3),
        "build/compile": Stage(
            [*cc, *today, "today/big_events.c"],
            "protobuf-c",
            [*cc, "big.pb-c.c"],
            1.5,
            [["protoc", "--c_out=.", "big.proto"]],
        ),
        "build/include-c": include(cc),
        "build/include-c++": include(cxx),
    }


def processor_nanoseconds(folder: Path, commands: Sequence[Command]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        output_of(command, folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1e9


def medians(entries: dict[str, tuple[Path, list[Command]]], rounds: int) -> dict[str, float]:
    times = [{name: processor_nanoseconds(*entry) for name, entry in entries.items()} for _ in range(rounds)]
    return {name: statistics.median(row[name] for row in times) for name in entries}


def measure_stage(name: str, tools: Tools, folder: Path, rounds: int, only: str | None) -> Result:
    write_schemas(folder, EVENTS)
    stage = stages(tools, folder)[name]
    for command in (stages(tools, folder)["build/generate"].evq, *stage.rival_set_up):
        output_of(command, folder)

    entries = {"evq": (folder, [stage.evq]), stage.rival_name: (folder, [stage.rival])}
    if only in entries:
        return Result(name, "run", rounds, medians({only: entries[only]}, rounds), [])
    if only:
        sys.exit(f"'{only}' is not one of: {', '.join(entries)}")
    times = medians(entries, rounds)
    speed = Figure(
        f"speed against {stage.rival_name}", times[stage.rival_name] / times["evq"], stage.at_least
    )
    return Result(name, "run", rounds, times, [speed])


def measure_growth(tools: Tools, folder: Path) -> Result:
    commands = [stage.evq for stage in stages(tools, folder).values()]
    entries = {}
    for events in (10 * EVENTS, EVENTS):
        (folder / str(events)).mkdir()
        write_schemas(folder / str(events), events)
        entries[f"evq, {events:,} events"] = (folder / str(events), commands)
    times = medians(entries, 1)
    large, small = times.values()
    growth = Figure("time against a tenth of the events", large / small, at_most=MOST_FOR_TEN_TIMES)
    return Result(GROWTH, "run", 1, times, [growth])


def names(tools: Tools) -> list[str]:
    return [*stages(tools, Path()), GROWTH]


def measure(name: str, tools: Tools, rounds: int, only: str | None) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        if name == GROWTH:
            return measure_growth(tools, Path(folder))
        return measure_stage(name, tools, Path(folder), rounds, only)
