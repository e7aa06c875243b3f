"""Places as the protocol writes them: files as URIs, lines from 0, and columns in UTF-16 units."""

from __future__ import annotations

import bisect
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from ..source import Source, Token

Json = dict[str, Any]


class Refusal(Exception):
    """Ends a request. The editor shows its message."""


def path_of(uri: str) -> str:
    """A buffer with no file, such as `untitled:1`, stands for a file of that name in the current folder."""
    match = re.fullmatch(r"file:(?://([^/]*))?(/.*)", uri)
    if not match:
        return os.path.abspath(uri)
    path = os.fsdecode(unquote_to_bytes(match[2]))
    if os.name == "nt":
        path = f"//{match[1]}{path}" if match[1] else path[1:]  # a share, or a drive
    return os.path.abspath(path)


def uri_of(path: str) -> str:
    return Path(path).as_uri()


@lru_cache(maxsize=16)
def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def _position(source: Source, offset: int) -> Json:
    starts = _line_starts(source.text)
    line = bisect.bisect_right(starts, offset) - 1
    return {"line": line, "character": len(source.text[starts[line] : offset].encode("utf-16-le")) // 2}


def span(source: Source, start: int, end: int) -> Json:
    return {"start": _position(source, start), "end": _position(source, end)}


def range_of(token: Token) -> Json:
    return span(token.source, token.start, token.end)


def offset_of(source: Source, position: Json) -> int:
    """A position past the end of its line, or of the file, means that end."""
    starts = _line_starts(source.text)
    if position["line"] >= len(starts):
        return len(source.text)
    start = starts[int(position["line"])]
    units = source.line_at(start).encode("utf-16-le")[: 2 * position["character"]]
    return start + len(units.decode("utf-16-le", "ignore"))
