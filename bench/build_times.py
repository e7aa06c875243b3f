"""The build workloads: a schema of 1,000 events of 5 arguments, beside the same in the peers' languages.

generate: run the generator. include: compile a C++ file that only includes the header. compile: compile the
generated source. linear: all three for 10,000 events, against 1,000; it is so long that it runs only once.

evq's and FlatBuffers' serializers are inline, so `include` parses them and `compile` does not see them.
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
from results import Figure, Result

# Each as evq, Protocol Buffers and FlatBuffers spell it. Events take five in a row, from different starts.
TYPES = [
    ("u32", "uint32", "uint"),
    ("f32", "float", "float"),
    ("string", "string", "string"),
    ("bool", "bool", "bool"),
    ("i64", "int64", "long"),
    ("i32", "int32", "int"),
    ("f64", "double", "double"),
]
EVENTS = 1000
MOST_FOR_TEN_TIMES = 13


@dataclass
class Stage:
    evq: Command
    rival_name: str
    rival: Command
    at_least: float


def write_schemas(folder: Path, events: int) -> None:
    evq, proto, flat = ["namespace big;"], ['syntax = "proto3";'], ["namespace big;"]
    for event in range(events):
        fields = [(n, TYPES[(event + n) % len(TYPES)]) for n in range(1, 6)]
        evq += [f"event Event{event} {{", *(f"{names[0]} field{n};" for n, names in fields), "}"]
        proto += [f"message Event{event} {{", *(f"{names[1]} field{n} = {n};" for n, names in fields), "}"]
        flat += [f"table Event{event} {{", *(f"field{n}: {names[2]};" for n, names in fields), "}"]
    for name, lines in (("big.def", evq), ("big.proto", proto), ("big.fbs", flat)):
        (folder / name).write_text("\n".join(lines) + "\n")
    (folder / "evq.cpp").write_text('#include "big_events.h"\n')
    (folder / "flat.cpp").write_text('#include "big_generated.h"\n')


def stages(tools: Tools) -> dict[str, Stage]:
    flags = ["-O2", "-DNDEBUG", f"-I{ROOT / 'include'}", "-c"]
    cc, cxx = [tools.cc, *flags], [tools.cxx, "-std=c++17", *flags]
    evqc: Command = [tools.python, ROOT / "codegen/launch.py", "generate", "big.def", "-o", "."]
    return {
        "build/generate": Stage(evqc, "nanopb", ["protoc", "--nanopb_out=.", "big.proto"], 3),
        "build/include": Stage([*cxx, "evq.cpp"], "FlatBuffers", [*cxx, "flat.cpp"], 4),
        "build/compile": Stage([*cc, "big_events.c"], "protobuf-c", [*cc, "big.pb-c.c"], 1.5),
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
    output_of(stages(tools)["build/generate"].evq, folder)
    output_of(["flatc", "--cpp", "big.fbs"], folder)
    output_of(["protoc", "--c_out=.", "big.proto"], folder)

    stage = stages(tools)[name]
    entries = {"evq": (folder, [stage.evq]), stage.rival_name: (folder, [stage.rival])}
    if only in entries:
        return Result(name, "run", medians({only: entries[only]}, rounds), [])
    if only:
        sys.exit(f"'{only}' is not one of: {', '.join(entries)}")
    times = medians(entries, rounds)
    speed = times[stage.rival_name] / times["evq"]
    return Result(name, "run", times, [Figure(f"speed against {stage.rival_name}", speed, stage.at_least)])


def measure_growth(name: str, tools: Tools, folder: Path) -> Result:
    commands = [stage.evq for stage in stages(tools).values()]
    entries = {}
    for events in (10 * EVENTS, EVENTS):
        (folder / str(events)).mkdir()
        write_schemas(folder / str(events), events)
        entries[f"evq, {events:,} events"] = (folder / str(events), commands)
    times = medians(entries, 1)
    large, small = times.values()
    growth = Figure(
        "time against a tenth of the events, in one round", large / small, at_most=MOST_FOR_TEN_TIMES
    )
    return Result(name, "run", times, [growth])


def names(tools: Tools) -> list[str]:
    return [*stages(tools), "build/linear"]


def measure(name: str, tools: Tools, rounds: int, only: str | None) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        if name in stages(tools):
            return measure_stage(name, tools, Path(folder), rounds, only)
        return measure_growth(name, tools, Path(folder))
