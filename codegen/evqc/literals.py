"""Reads C's number, character and string literals."""

from __future__ import annotations

import math
import re

from . import limits, syntax
from .diagnostics import Diagnostic, Mistake
from .source import Token

_INTEGER = re.compile(r"(0x[0-9a-f]+|0b[01]+|[0-9]+)(?:u?l{0,2}|l{1,2}u)")
_FLOAT = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?)[fl]?")
_HEX_FLOAT = re.compile(r"(0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[+-]?[0-9]+)[fl]?")
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))")
_SIMPLE_ESCAPES = dict(zip(b"abefnrtv\\'\"?", b"\a\b\x1b\f\n\r\t\v\\'\"?"))
_LONGEST_NUMBER = 400  # the largest f64 has 309 digits


def mistake(where: Token, message: str, hint: str) -> Mistake:
    return Mistake(Diagnostic(where, message, hint))


def read(literal: syntax.Literal) -> int | float | str | None:
    """What a literal stands for, or None if it is a name. Raises Mistake."""
    token = literal.parts[0]
    if token.kind == "number":
        return -_number(token) if literal.is_negative else _number(token)
    if token.kind == "character":
        return _character(token)
    return _string(literal) if token.kind == "string" else None


def _number(token: Token) -> int | float:
    text = token.text.lower().replace("'", "")
    if len(text) > _LONGEST_NUMBER:
        raise mistake(token, "this number has too many digits", "no type is that precise")
    if match := _INTEGER.fullmatch(text):
        is_octal = text[0] == "0" and match[1].isdigit()
        if is_octal and not set(match[1]).isdisjoint("89"):
            raise mistake(token, f"`{token.text}` is not an octal number", "leave out the leading 0")
        return int(match[1], 8 if is_octal else 0)
    try:
        if match := _HEX_FLOAT.fullmatch(text):
            return float.fromhex(match[1])
    except OverflowError:
        return math.inf
    if match := _FLOAT.fullmatch(text):
        return float(match[1])
    raise mistake(token, f"`{token.text}` is not a number", "write it as in C: 42, 0x2a, 1.5 or 1e-3")


def _character(token: Token) -> int:
    data = _unescape(token)
    if len(data) != 1:
        raise mistake(token, "single quotes hold one ASCII character", "write a string in double quotes")
    return data[0]


def _string(literal: syntax.Literal) -> str:
    data = b"".join(_unescape(part) for part in literal.parts)
    if 0 in data:
        raise mistake(literal.where, "a string cannot hold a zero byte", "use `u8 name[]` for bytes")
    if len(data) > limits.STRING_BYTES:
        message = f"this string is longer than the limit of {limits.STRING_BYTES} bytes"
        raise mistake(literal.where, message, "pass it as an argument instead")
    try:
        return data.decode()
    except UnicodeDecodeError:
        hint = "write a character as itself or as \\u00e9, or use `u8 name[]` for bytes"
        raise mistake(literal.where, "this string is not valid UTF-8", hint) from None


def _unescape(token: Token) -> bytes:
    def replace(match: re.Match[bytes]) -> bytes:
        octal, hexadecimal, short, long, other = match.groups()
        try:
            if octal or hexadecimal:
                return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])
            return (
                chr(int(short or long, 16)).encode() if short or long else bytes([_SIMPLE_ESCAPES[other[0]]])
            )
        except (KeyError, ValueError, OverflowError):
            escape = match[0][:12].decode(errors="replace")
            raise mistake(token, f"`{escape}` is not a valid escape", "write a backslash as `\\\\`") from None

    if token.source.is_guessed and not token.text.isascii():
        raise mistake(token, "this file's encoding is unknown, so this text is too", "save the file as UTF-8")
    return _ESCAPE.sub(replace, token.text[1:-1].encode())
