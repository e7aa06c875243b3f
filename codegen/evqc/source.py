"""Schema files as text, and places in them."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

# C0, DEL and C1, and the characters that reverse the direction of what follows them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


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


def escape_controls(text: str) -> str:
    """Writes control characters as a schema would, so that they cannot act on whatever shows the text."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def decode(path: str, data: bytes) -> Source:
    encoding = json.detect_encoding(data)
    try:
        text, is_guessed = data.decode(encoding), False
    except UnicodeDecodeError:
        text, is_guessed = data.decode("cp1252" if encoding == "utf-8" else encoding, "replace"), True
    return Source(path, text.replace("\r\n", "\n").replace("\r", "\n"), is_guessed)
