"""Turns the JSON from `scripts/bench --json` into Markdown tables, on standard output, and a chart."""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

import chart
from results import Result, duration, number


def row(*cells: str) -> str:
    return "| " + " | ".join(re.sub(r"[\\|<*`\[]", r"\\\g<0>", cell) for cell in cells) + " |"


def table(headings: list[str], rows: list[str]) -> list[str]:
    return [row(*headings), "|" + "---|" * len(headings), *rows, ""] if rows else []


def targets(results: list[Result]) -> list[str]:
    rows = [
        row(result.name, figure.label, number(figure.value), figure.target, figure.verdict)
        for result in results
        for figure in result.figures
        if figure.verdict
    ]
    return table(["Workload", "Measure", "Result", "Target", "Verdict"], rows)


def times(results: list[Result]) -> list[str]:
    rows = []
    for result in results:
        (_, evq), *others = result.nanoseconds.items()
        peers = ", ".join(f"{name} {duration(time)}" for name, time in others)
        notes = "; ".join(f"{f.label}: {number(f.value)}" for f in result.figures if not f.verdict)
        rows.append(row(result.name, result.unit, duration(evq), peers, notes))
    return table(["Workload", "For each", "evq", "Others", "Also measured"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("--chart", type=Path, metavar="SVG", help="where to write the chart")
    arguments = parser.parse_args()
    try:
        run = json.loads(arguments.json.read_text())
        results = [Result.from_json(result) for result in run["results"]]
        caption = f"{run['processor']}; {run['compiler']} at -O2; the median of {run['rounds']} rounds."
        if arguments.chart:
            arguments.chart.write_text(chart.draw(results), encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"{arguments.json} is not from scripts/bench --json: {error!r}")

    cliffs = [result for result in results if result.is_cliff]
    workloads = [result for result in results if not result.is_cliff]
    print("\n".join([caption, "", *targets(workloads), *times(workloads), *times(cliffs)]), end="")


if __name__ == "__main__":
    main()
