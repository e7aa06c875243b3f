"""Builds the benchmarks, runs them, and prints each figure beside its target."""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import build_times
import report
from commands import Tools, build, output_of
from results import CLIFFS, Result, Run, duration, number

EPILOG = """\
A workload is a name such as game/2000, or a group such as game. The default is all but the cliffs.
Missing a target does not fail the run; checksums that differ do.

To profile one contender: perf record build-bench/gcc/evq-loads game/2000 20 evq"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__, epilog=EPILOG, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("workloads", nargs="*", metavar="workload")
    parser.add_argument("--cc", default="gcc", help="gcc (the default) or clang, or one such as clang-16")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="timed rounds (default: 7)")
    parser.add_argument("--only", metavar="CONTENDER", help="run one contender alone, such as evq")
    parser.add_argument("--json", type=Path, metavar="FILE", help="store the results, for bench/report.py")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--list", action="store_true", help="build, and name the workloads")
    mode.add_argument("--callgrind", action="store_true", help="count one round's instructions, not its time")
    mode.add_argument("--publish", action="store_true", help="run gcc and clang; rewrite docs/performance.md")
    arguments = parser.parse_intermixed_args()
    if not 1 <= arguments.rounds <= 1000:
        parser.error("--rounds must be from 1 to 1000")
    if not re.search("gcc|clang", Path(arguments.cc).name) or not shutil.which(arguments.cc):
        parser.error(f"--cc must be an installed gcc or clang, and '{arguments.cc}' is not")
    if arguments.json and not arguments.json.resolve().parent.is_dir():
        parser.error(f"--json: there is no folder {arguments.json.parent}")
    if arguments.publish and (arguments.workloads or arguments.only or arguments.json):
        parser.error("--publish takes no workload, --only or --json")
    if arguments.callgrind and (not arguments.workloads or arguments.json):
        parser.error("--callgrind needs a workload, and takes no --json")
    return arguments


def select(tools: Tools, wanted: list[str]) -> list[str]:
    names = all_names(tools)
    if not wanted:
        return [name for name in names if not name.startswith(CLIFFS)]
    selected: list[str] = []
    for group in wanted:
        members = [name for name in names if f"{name}/".startswith(f"{group}/")]
        if not members:
            sys.exit(f"There is no workload '{group}'. There are: {', '.join(names)}")
        selected += members
    return list(dict.fromkeys(selected))


def all_names(tools: Tools) -> list[str]:
    return [*tools.programs, *build_times.names(tools)]


def describe_processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"


def measure(name: str, tools: Tools, rounds: int, only: str | None) -> Result:
    if name not in tools.programs:
        return build_times.measure(name, tools, rounds, only)
    # A process for each, so that none inherits another's heap.
    line = output_of([tools.programs[name], name, str(rounds), *([only] if only else [])])
    return Result.from_json(json.loads(line))


def count_instructions(name: str, tools: Tools, contender: str) -> None:
    if name not in tools.programs:
        sys.exit(f"--callgrind cannot measure {name}")
    profile = tools.programs[name].with_name(f"callgrind.{name.replace('/', '-')}")
    options = ["--tool=callgrind", "-q", "--toggle-collect=*timed_round*", f"--callgrind-out-file={profile}"]
    line = output_of(["valgrind", *options, tools.programs[name], name, "1", contender])
    result = Result.from_json(json.loads(line))
    if not result.count:
        sys.exit(f"--callgrind cannot measure {name}, which has no rounds")
    total = int(profile.read_text().rpartition("totals:")[2])
    each = number(total / result.count)
    print(f"{name}, {contender}: {each} instructions each {result.unit}, of {result.count:,}")
    print(f"    callgrind_annotate {profile}")


def show(result: Result) -> None:
    times = ", ".join(f"{name} {duration(time)}" for name, time in result.nanoseconds.items())
    print(f"{result.name}, each {result.unit}: {times}" if times else result.name)
    for figure in result.figures:
        print(
            f"    {figure.label:<52}{number(figure.value):>7}  {figure.target:<14}{figure.verdict}".rstrip()
        )
    sys.stdout.flush()


def run(tools: Tools, arguments: argparse.Namespace) -> Run:
    results = []
    for name in select(tools, arguments.workloads):
        results.append(measure(name, tools, arguments.rounds, arguments.only))
        show(results[-1])
    verdicts = [figure.verdict for result in results for figure in result.figures if figure.verdict]
    if verdicts:
        print(f"{verdicts.count('met')} of {len(verdicts)} targets met")
    cc = Path(tools.cc).name
    version = re.findall(r"\d+\.\d+\.\d+", output_of([tools.cc, "--version"]))[0]
    return Run(cc, f"{cc} {version}", describe_processor(), arguments.rounds, results)


def publish(arguments: argparse.Namespace) -> None:
    runs = []
    for tools in [build("gcc"), build("clang")]:
        runs.append(run(tools, arguments))
        runs[-1].write(tools.folder / "run.json")
    report.publish(runs)


def main() -> None:
    arguments = parse_arguments()
    if arguments.publish:
        publish(arguments)
        return
    tools = build(arguments.cc)
    if arguments.list:
        print("\n".join(all_names(tools)))
    elif arguments.callgrind:
        for name in select(tools, arguments.workloads):
            count_instructions(name, tools, arguments.only or "evq")
    else:
        results = run(tools, arguments)
        if arguments.json:
            results.write(arguments.json)


if __name__ == "__main__":
    main()
