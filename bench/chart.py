"""Draws each workload's speed against its rival, beside its target, as SVG."""

from __future__ import annotations

import math
from dataclasses import dataclass
from html import escape

from results import Result, number

WIDTH, LEFT, RIGHT = 880, 400, 70
TOP, ROW, BOTTOM = 70, 26, 34
INK, FAINT, GRID, MET, MISSED = "#1f2328", "#59636e", "#e1e4e8", "#2b7bba", "#d9730d"


@dataclass
class Bar:
    workload: str
    rival: str
    speed: float
    target: float | None


def bars_of(results: list[Result]) -> list[Bar]:
    speeds = [(result.name, result.figures[0]) for result in results]
    return [Bar(name, f.label.partition(" against ")[2], f.value, f.at_least) for name, f in speeds]


class Axis:
    """Logarithmic, from one power of two to another."""

    def __init__(self, values: list[float]) -> None:
        self.first = math.floor(math.log2(min(values)) - 0.1)
        self.last = math.ceil(math.log2(max(values)))

    def x(self, value: float) -> float:
        return LEFT + (math.log2(value) - self.first) / (self.last - self.first) * (WIDTH - LEFT - RIGHT)


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def draw_grid(axis: Axis, bottom: float) -> list[str]:
    shapes = []
    for power in range(axis.first, axis.last + 1):
        x = axis.x(2.0**power)
        label = f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        shapes.append(box(x - 0.5, TOP - 4, 1, bottom - TOP + 4, GRID if power else FAINT))
        shapes.append(text(x, bottom + 18, label, "middle", FAINT))
    return shapes


def draw_bar(bar: Bar, axis: Axis, y: float) -> list[str]:
    start, end = sorted((axis.x(1), axis.x(bar.speed)))
    return [
        text(16, y + 16, bar.workload),
        text(170, y + 16, bar.rival, colour=FAINT),
        box(start, y + 5, max(end - start, 1), 14, MISSED if bar.target and bar.speed < bar.target else MET),
        *([box(axis.x(bar.target) - 1.5, y + 2, 3, 20, INK)] if bar.target else []),
        text(WIDTH - 16, y + 16, f"{number(bar.speed)}x", "end"),
    ]


def draw_heading(cc: str) -> list[str]:
    return [
        '<g font-size="16" font-weight="bold">',
        text(16, 28, f"How many times as fast evq is as code written for each load alone, with {cc}"),
        "</g>",
        box(16, 39, 3, 16, INK),
        text(26, 52, "target", colour=FAINT),
        box(86, 41, 14, 12, MISSED),
        text(106, 52, "below its target", colour=FAINT),
    ]


def draw(results: list[Result], cc: str) -> str:
    bars = bars_of(results)
    axis = Axis([1, *(value for bar in bars for value in (bar.speed, bar.target or 1))])
    bottom = TOP + ROW * len(bars)
    height = bottom + BOTTOM
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="13">',
        box(0, 0, WIDTH, height, "#ffffff"),
        *draw_heading(cc),
        *draw_grid(axis, bottom),
        *(shape for i, bar in enumerate(bars) for shape in draw_bar(bar, axis, TOP + ROW * i)),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
