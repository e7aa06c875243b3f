"""What a run measures, as it is stored in JSON, and how its numbers are written."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

CLIFFS = "cliffs/"


@dataclass
class Figure:
    label: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:,g}"
        return "" if self.at_most is None else f"at most {self.at_most:,g}"

    @property
    def verdict(self) -> str:
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "missed"
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "missed"
        return ""


@dataclass
class Result:
    name: str
    unit: str  # empty for a workload that has figures but no contenders
    count: int  # of the units that were timed
    nanoseconds: dict[str, float]  # each contender's median for one unit, evq first
    figures: list[Figure]

    @property
    def is_scaling(self) -> bool:
        return self.name.startswith("scaling/")

    @staticmethod
    def from_json(data: dict[str, Any]) -> Result:
        figures = [Figure(**figure) for figure in data["figures"]]
        return Result(data["name"], data["unit"], data["count"], data["nanoseconds"], figures)


@dataclass
class Run:
    cc: str
    compiler: str  # with its version
    processor: str
    rounds: int
    results: list[Result]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @staticmethod
    def read(path: Path) -> Run:
        data = json.loads(path.read_text())
        return Run(**{**data, "results": [Result.from_json(result) for result in data["results"]]})


def number(value: float) -> str:
    """Three significant digits, or all of the whole ones."""
    decimals = 0 if value == int(value) else max(0, 2 - math.floor(math.log10(value)))
    return f"{value:,.{decimals}f}"


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= 10 * size or (unit == "s" and nanoseconds >= size):
            return f"{number(nanoseconds / size)} {unit}"
    return f"{number(nanoseconds)} ns"
