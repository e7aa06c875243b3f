"""Schema files as text, and places in them."""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from typing import NamedTuple

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


@dataclass(eq=False)
class Source:
    path: str
    text: str  # every line ends with \n alone
    is_guessed: bool = False  # it was not valid Unicode, so only its ASCII can be trusted

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def line_at(self, offset: int) -> str:
        end = self.text.find("\n", offset)
        return self.text[self.text.rfind("\n", 0, offset) + 1 : end if end >= 0 else None]


class Token(NamedTuple):
    """A piece of a source. Every diagnostic points at one."""

    kind: str  # name, number, string, character, invalid, end, or the punctuation itself
    text: str
    source: Source
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def through(self, last: Token) -> Token:
        return Token(last.kind, self.source.text[self.start : last.end], self.source, self.start)


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # A schema starts with ASCII, so a zero byte in its first character gives away unmarked UTF-16.
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"


def decode(path: str, data: bytes) -> Source:
    encoding = _encoding_of(data)
    try:
        text, is_guessed = data.decode(encoding), False
    except UnicodeDecodeError:
        text, is_guessed = data.decode("cp1252" if encoding == "utf-8" else encoding, "replace"), True
    return Source(path, text.replace("\r\n", "\n").replace("\r", "\n"), is_guessed)
