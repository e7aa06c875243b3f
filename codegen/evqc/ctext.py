"""Writes values and comments as C, so that users' text stays text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from .model import Builtin

WIDTH = 110
_STRING_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\n"): "\\n", ord("\t"): "\\t", ord("\r"): "\\r"}
_COMMENT_HAZARD = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=[=/'()!<>-])")
_INT_MAX = (1 << 31) - 1


def string(text: str) -> str:
    """ASCII only, so the compiler's idea of the file's encoding does not matter."""
    pieces = (_STRING_ESCAPES.get(b) or (chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in text.encode())
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(pieces)) + '"'  # ?? could start a trigraph


def fits_int(value: int) -> bool:
    return -_INT_MAX - 1 <= value <= _INT_MAX


def integer(value: int, type_: Builtin) -> str:
    bits = type_.size * 8
    if value == type_.minimum and value < -_INT_MAX:  # its magnitude is no literal of the type
        return f"INT{bits}_MIN"
    return str(value) if abs(value) <= _INT_MAX else f"{'' if type_.minimum else 'U'}INT{bits}_C({value})"


def bits(value: int, type_: Builtin) -> str:
    return hex(value) if value <= _INT_MAX else f"UINT{type_.size * 8}_C({value:#x})"


def real(value: float, type_: Builtin) -> str:
    return repr(value) + ("f" if type_.name == "f32" else "")


def comment(text: str, indent: str = "") -> str:
    """A doc comment and its line break, or nothing."""
    if not text:
        return ""
    visible = "".join(c if c == "\n" or unicodedata.category(c) not in ("Cc", "Cf") else " " for c in text)
    lines = [line.rstrip() for line in _COMMENT_HAZARD.sub(" ", visible).split("\n")]
    body = "\n".join([f"{indent}/** {lines[0]}", *(f"{indent} * {line}".rstrip() for line in lines[1:])])
    return body + " */\n"


def wrap(items: Iterable[str], opening: str, closing: str) -> str:
    """A comma-separated list, with any further lines aligned under its first item."""
    items = list(items)
    line = opening + ", ".join(items) + closing
    if len(line) <= WIDTH or not items:
        return line
    pieces = [item + "," for item in items[:-1]] + [items[-1] + closing]
    if len(opening) + max(map(len, pieces)) <= WIDTH:
        indent, lines = " " * len(opening), [opening + pieces[0]]
    else:
        indent = " " * (len(opening) - len(opening.lstrip()) + 4)
        lines = [opening, indent + pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += " " + piece
        else:
            lines.append(indent + piece)
    return "\n".join(lines)
