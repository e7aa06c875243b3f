"""What a run measures, as it is stored in JSON, and how its numbers are written."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

CLIFFS = "cliffs/"


@dataclass
class Figure:
    label: str
    value: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def margin(self) -> float | None:
        """How many times better than its target it is, if it has one."""
        if self.at_least is not None:
            return self.value / self.at_least
        return None if self.at_most is None else self.at_most / self.value

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:g}"
        return "" if self.at_most is None else f"at most {self.at_most:g}"

    @property
    def verdict(self) -> str:
        if self.margin is None:
            return ""
        return "met" if self.margin >= 1 else "missed"


@dataclass
class Result:
    name: str
    unit: str
    nanoseconds: dict[str, float]  # each contender's median for one unit, evq first
    figures: list[Figure]

    @property
    def is_cliff(self) -> bool:
        return self.name.startswith(CLIFFS)

    @staticmethod
    def from_json(data: dict[str, Any]) -> Result:
        figures = [Figure(**figure) for figure in data["figures"]]
        return Result(data["name"], data["unit"], data["nanoseconds"], figures)


def number(value: float) -> str:
    """Three significant digits, or all of the whole ones."""
    decimals = 0 if value == int(value) else max(0, 2 - math.floor(math.log10(value)))
    return f"{value:,.{decimals}f}"


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= 10 * size or (unit == "s" and nanoseconds >= size):
            return f"{number(nanoseconds / size)} {unit}"
    return f"{number(nanoseconds)} ns"
