"""Writes stored runs, one for each compiler, into docs/performance.md and its chart."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

import chart
from commands import ROOT
from results import Figure, Result, Run, duration, number

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/images/performance.svg"
LOADS = ("game", "hold", "emulator", "battle")


def row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def table(headings: list[str], rows: list[str]) -> list[str]:
    return [row(*headings), "|" + "---|" * len(headings), *rows]


def plain(text: str) -> str:
    return re.sub(r"[\\|<*`\[]", r"\\\g<0>", text)


def shown(figure: Figure) -> str:
    return f"{number(figure.value)} (missed)" if figure.verdict == "missed" else number(figure.value)


def side_by_side(runs: list[Run]) -> list[tuple[Result, ...]]:
    return list(zip(*(run.results for run in runs)))


def ratios(runs: list[Run], workloads: list[tuple[Result, ...]]) -> list[str]:
    rows = []
    for results in workloads:
        first = results[0]
        for i, figures in enumerate(zip(*(result.figures for result in results))):
            if i > 0 and not figures[0].target:
                continue
            time = f"{duration(first.nanoseconds['evq'])} / {first.unit}" if i == 0 and first.unit else ""
            measure = plain(" or ".join(dict.fromkeys(figure.label for figure in figures)))
            rows.append(row(first.name, measure, figures[0].target, *map(shown, figures), time))
    return table(["Workload", "Measure", "Target", *(run.cc for run in runs), f"evq with {runs[0].cc}"], rows)


def losses(runs: list[Run]) -> list[str]:
    """Every workload on which some rival that is not evq itself is faster, with any compiler."""
    lost: dict[tuple[str, str], dict[str, list[float]]] = {}
    for run in runs:
        for result in run.results:
            group = result.name.partition("/")[0]
            for rival, time in result.nanoseconds.items():
                if not rival.startswith("evq") and time < result.nanoseconds["evq"]:
                    speeds = lost.setdefault((group, rival), {}).setdefault(result.name, [])
                    speeds.append(time / result.nanoseconds["evq"])
    rows = []
    for (_, rival), members in lost.items():
        speeds = [speed for member in members.values() for speed in member]
        span = " to ".join(dict.fromkeys(f"{speed:.2f}" for speed in (min(speeds), max(speeds))))
        rows.append(row(", ".join(members), plain(rival), span))
    return table(["On", "evq is slower than", "Its speed against that"], rows) if rows else ["None."]


def growth(runs: list[Run]) -> list[str]:
    lines = []
    for run in runs:
        scenes = [result for result in run.results if result.is_scaling]
        counts = [number(sum(scene.figures[i].value for scene in scenes)) for i in range(4)]
        lines.append("- With {}, {} of {} means grow, and {} of {} single calls.".format(run.cc, *counts))
        for scene in scenes:
            grown = scene.figures[len(counts) :][: int(scene.figures[0].value)]
            lines += [f"  - {scene.name}: {plain(figure.label)}" for figure in grown]
    return lines


def machine(runs: list[Run]) -> list[str]:
    compilers = " and ".join(run.compiler for run in runs)
    rounds = f"A time is the median of {runs[0].rounds} rounds."
    return [plain(f"The figures are from {runs[0].processor}, with {compilers}. {rounds}")]


def sections(runs: list[Run]) -> dict[str, list[str]]:
    workloads = [results for results in side_by_side(runs) if not results[0].is_scaling]
    loads = [results for results in workloads if results[0].name.startswith(LOADS)]
    return {
        "loads": ratios(runs, loads),
        "losses": losses(runs),
        "floors": ratios(runs, [results for results in workloads if results not in loads]),
        "scaling": growth(runs),
        "machine": machine(runs),
    }


def publish(runs: list[Run]) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- end -->`, for each section."""
    if len({tuple(result.name for result in run.results) for run in runs}) != 1:
        sys.exit("The runs are not of the same workloads.")
    page = PAGE.read_text(encoding="utf-8")
    for name, lines in sections(runs).items():
        place = re.search(f"<!-- {name} -->(.*?)<!-- end -->", page, re.DOTALL)
        if not place:
            sys.exit(f"{PAGE} has no place marked <!-- {name} -->")
        page = "\n".join([page[: place.start(1)], "", *lines, "", page[place.end(1) :]])
    drawing = chart.draw([result for result in runs[0].results if result.name.startswith(LOADS)], runs[0].cc)
    PAGE.write_text(page, encoding="utf-8")
    CHART.write_text(drawing, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="JSON", help="from scripts/bench --json")
    try:
        runs = [Run.read(path) for path in parser.parse_args().runs]
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"That is not a file from scripts/bench --json: {error!r}")
    publish(runs)


if __name__ == "__main__":
    main()
