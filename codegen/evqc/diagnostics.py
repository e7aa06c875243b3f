"""Collects mistakes, and prints each with its source line, a caret and a hint."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from . import limits
from .source import Token

_Result = TypeVar("_Result")
_COLOURS = {"error": "1;31", "note": "1;36", "hint": "1;32", "place": "1", "gutter": "1;34"}
_EXCERPT_WIDTH = 120


@dataclass
class Diagnostic:
    where: Token | str  # a place in a file, or the name of a whole file
    message: str
    hint: str = ""
    related: Sequence[tuple[Token, str]] = ()  # other places that matter, each with a note
    severity: str = "error"


class CompileError(Exception):
    """Ends a command. Its diagnostics are all that the user sees."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics


class Mistake(CompileError):
    """Abandons one value. It has no diagnostics if its cause has been reported already."""


class Report:
    """The errors of one run. Every stage carries on after one, so that a run shows as many as it can."""

    def __init__(self) -> None:
        self._errors: list[Diagnostic] = []
        self.skipped_words: set[str] = set()  # in text that did not parse, so perhaps declared there

    @property
    def count(self) -> int:
        return len(self._errors)

    def error(self, where: Token, message: str, hint: str, *related: tuple[Token, str]) -> None:
        self.add(Diagnostic(where, message, hint, related))

    def add(self, error: Diagnostic) -> None:
        self._errors.append(error)
        if len(self._errors) >= limits.ERRORS:
            stop = Diagnostic("evqc", f"stopped after {limits.ERRORS} errors", severity="note")
            raise CompileError(*in_reading_order(self._errors), stop)

    def unknown(self, name: Token, what: str, known: Iterable[str], hint: str) -> None:
        """Reports a name that nothing has, unless a syntax error may have hidden its declaration."""
        if name.text not in self.skipped_words:
            self.error(name, f"unknown {what} `{name.text}`", did_you_mean(name.text, known) or hint)

    def attempt(self, action: Callable[[], _Result], fallback: _Result) -> _Result:
        """Runs an action that raises its mistakes, and collects them."""
        try:
            return action()
        except Mistake as failure:
            for diagnostic in failure.diagnostics:
                self.add(diagnostic)
            return fallback

    def stop_if_failed(self) -> None:
        if self._errors:
            raise CompileError(*in_reading_order(self._errors))


def in_reading_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    def place(diagnostic: Diagnostic) -> tuple[str, int]:
        where = diagnostic.where
        return (where, 0) if isinstance(where, str) else (where.source.path, where.start)

    return sorted(diagnostics, key=place)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the closest known word, or "" if none is close."""
    guess = closest(word, known)
    return f"did you mean `{guess}`?" if guess else ""


def closest(word: str, known: Iterable[str]) -> str | None:
    import difflib  # only failing runs pay for it

    spellings = {name.lower(): name for name in known}
    for spelling, name in spellings.items():
        if spelling.endswith(f".{word.lower()}"):  # only its namespace is missing
            return name
    matches = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=0.65)
    return spellings[matches[0]] if matches else None


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    def entry(where: Token | str, severity: str, message: str) -> list[str]:
        heading = f"{paint(severity + ':', severity)} {_printable(message)}"
        if isinstance(where, str):
            return [f"{paint(_printable(where) + ':', 'place')} {heading}"]
        line, column = where.source.position(where.start)
        text, indent, width = _excerpt(where, column - 1)
        return [
            f"{paint(f'{_printable(where.source.path)}:{line}:{column}:', 'place')} {heading}",
            f"{paint(f'{line:5} |', 'gutter')} {text}".rstrip(),
            f"{paint(' ' * len(f'{line:5}') + ' |', 'gutter')} {' ' * indent}{paint('^' * width, severity)}",
        ]

    lines = entry(diagnostic.where, diagnostic.severity, diagnostic.message)
    for where, note in diagnostic.related:
        lines += entry(where, "note", note)
    if diagnostic.hint:
        lines.append(f"      {paint('= hint:', 'hint')} {_printable(diagnostic.hint)}")
    return "\n".join(lines) + "\n"


def _excerpt(where: Token, column: int) -> tuple[str, int, int]:
    """The part of the line around a token, and the indent and width of its carets."""
    line = where.source.line_at(where.start)
    before, marked = line[:column], line[column : column + min(len(where.text), _EXCERPT_WIDTH)]
    after = line[column + len(marked) :]
    if len(before) > _EXCERPT_WIDTH:
        before = "..." + before[-_EXCERPT_WIDTH // 2 :]
    if len(after) > _EXCERPT_WIDTH:
        after = after[: _EXCERPT_WIDTH // 2] + "..."
    before, marked, after = _printable(before), _printable(marked), _printable(after)
    return before + marked + after, _columns(before), max(_columns(marked), 1)


def _printable(text: str) -> str:
    """Keeps a file's control characters from acting on the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text.replace("\t", "    ").replace("\xa0", " "))


def _columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
