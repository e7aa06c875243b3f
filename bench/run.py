"""Builds the benchmarks, runs them, and prints each figure beside its target."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import build_times
from commands import Tools, build, output_of
from results import CLIFFS, Result, duration, number

EPILOG = """\
A workload is a name such as timers/1e6, or a group such as timers. The default is all but the cliffs,
which have no targets. Missing a target does not fail the run; checksums that differ do.

To profile one contender: perf record build-bench/gcc/evq-bench timers/1e6 20 evq"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__, epilog=EPILOG, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", metavar="workload")
    parser.add_argument("--cc", default="gcc", help="gcc (the default) or clang, or one such as clang-16")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="timed rounds (default: 7)")
    parser.add_argument("--only", metavar="CONTENDER", help="run one contender alone, such as evq")
    parser.add_argument("--json", type=Path, metavar="FILE", help="store the results, for bench/report.py")
    parser.add_argument("--list", action="store_true", help="build, and name the workloads")
    arguments = parser.parse_intermixed_args()
    if not 1 <= arguments.rounds <= 1000:
        parser.error("--rounds must be from 1 to 1000")
    if not re.search("gcc|clang", Path(arguments.cc).name) or not shutil.which(arguments.cc):
        parser.error(f"--cc must be an installed gcc or clang, and '{arguments.cc}' is not")
    if arguments.json and not arguments.json.resolve().parent.is_dir():
        parser.error(f"--json: there is no folder {arguments.json.parent}")
    return arguments


def select(names: list[str], wanted: list[str]) -> list[str]:
    if not wanted:
        return [name for name in names if not name.startswith(CLIFFS)]
    selected: list[str] = []
    for group in wanted:
        members = [name for name in names if f"{name}/".startswith(f"{group}/")]
        if not members:
            sys.exit(f"There is no workload '{group}'. There are: {', '.join(names)}")
        selected += members
    return list(dict.fromkeys(selected))


def describe_machine(cc: str) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores",
        "compiler": output_of([cc, "--version"]).splitlines()[0],
    }


def measure(name: str, tools: Tools, rounds: int, only: str | None) -> Result:
    if name in build_times.names(tools):
        return build_times.measure(name, tools, rounds, only)
    # A process for each, so that none inherits another's heap.
    line = output_of([tools.program, name, str(rounds), *([only] if only else [])])
    return Result.from_json(json.loads(line))


def show(result: Result) -> None:
    times = ", ".join(f"{name} {duration(time)}" for name, time in result.nanoseconds.items())
    print(f"{result.name}, each {result.unit}: {times}")
    for figure in result.figures:
        print(
            f"    {figure.label:<52}{number(figure.value):>7}  {figure.target:<14}{figure.verdict}".rstrip()
        )
    sys.stdout.flush()


def main() -> None:
    arguments = parse_arguments()
    tools = build(arguments.cc)
    names = output_of([tools.program]).split() + build_times.names(tools)
    if arguments.list:
        print("\n".join(names))
        return

    results = []
    for name in select(names, arguments.workloads):
        results.append(measure(name, tools, arguments.rounds, arguments.only))
        show(results[-1])

    verdicts = [figure.verdict for result in results for figure in result.figures if figure.verdict]
    if verdicts:
        print(f"{verdicts.count('met')} of {len(verdicts)} targets met")
    if arguments.json:
        stored = [dataclasses.asdict(result) for result in results]
        run = {**describe_machine(arguments.cc), "rounds": arguments.rounds, "results": stored}
        arguments.json.write_text(json.dumps(run, indent=2) + "\n")


if __name__ == "__main__":
    main()
