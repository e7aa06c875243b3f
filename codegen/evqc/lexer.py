"""Splits a source into tokens, and sets its doc comments aside."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from . import limits
from .diagnostics import Report
from .source import Source, Token

# Every position matches, so the scan never backs up and is linear. \x1a ends old DOS files.
_TOKEN = re.compile(
    r"""[\s\ufeff\u200b\x1a]*(?:
      (?P<name>[^\W0-9]\w*)
    | (?P<number>\.?[0-9](?:[eEpP][+-]|'?\w|\.)*)
    | (?P<punctuation>[{}\[\]();:,=@.*<>|+-])
    | (?P<comment>//[^\n]*|\#[^\n]*|/\*.*?\*/)
    | (?P<string>"(?:[^"\\\n]|\\[^\n])*")
    | (?P<character>'(?:[^'\\\n]|\\[^\n])*')
    | (?P<end>\Z)
    | (?P<invalid>/\*.*|["'][^\n;]*|[\u201c\u201d][^\n;]*|[^\s\w{}\[\]();,]+)
    )""",
    re.VERBOSE | re.DOTALL,
)
_C_INCLUDE = re.compile(r'#include\s*["<]')


@dataclass
class Tokens:
    items: list[Token] = field(default_factory=list)  # the last one is `end`
    docs_before: dict[int, list[str]] = field(default_factory=dict)  # by the index of a token
    docs_after: dict[int, list[str]] = field(default_factory=dict)


def tokenize(source: Source, report: Report) -> Tokens:
    tokens = Tokens()
    for match in _TOKEN.finditer(source.text):
        kind = match.lastgroup or ""
        text = match[kind]
        token = Token(text if kind == "punctuation" else kind, text, source, match.start(kind))
        if kind == "comment":
            _take_comment(token, tokens, report)
            continue
        if kind == "invalid":
            report.error(token, *_explain_invalid(text))
        elif kind == "name" and (len(text) > limits.NAME_LENGTH or not text.isascii()):
            report.error(token, *_explain_name(text))
            token = token._replace(kind="invalid")
        tokens.items.append(token)
        if kind == "end":
            break
    return tokens


def _explain_name(text: str) -> tuple[str, str]:
    if len(text) > limits.NAME_LENGTH:
        return f"this name is longer than the limit of {limits.NAME_LENGTH} characters", "shorten it"
    return f"the name `{text}` is not ASCII", "names become C identifiers: use A-Z, a-z, 0-9 and _"


def _explain_invalid(text: str) -> tuple[str, str]:
    if text.startswith("/*"):
        return "this comment never ends", "close it with `*/`"
    if text[0] in "\"'":
        return "this quote is never closed", f"add {text[0]} before the end of the line"
    if text[0] in "\u201c\u201d":
        return "this is a typographic quote", 'write a plain "'
    if text[0].isprintable():
        return f"unexpected character `{text[0]}`", "remove it; comments start with `//`, `/*` or `#`"
    return f"unexpected character U+{ord(text[0]):04X}", "a schema is a text file, in UTF-8 or UTF-16"


def _take_comment(comment: Token, tokens: Tokens, report: Report) -> None:
    if _C_INCLUDE.match(comment.text):
        hint = 'write `include "file.def";`, or start the line with `//` to leave it out'
        report.error(comment, "`#` starts a comment, so this includes nothing", hint)
    lines = _doc_lines(comment.text)
    if lines is None:
        return
    index = len(tokens.items)
    if index and _describes_previous(comment, tokens.items[-1]):
        tokens.docs_after.setdefault(index - 1, []).extend(lines)
    else:
        tokens.docs_before.setdefault(index, []).extend(lines)


def _describes_previous(comment: Token, previous: Token) -> bool:
    if comment.text[3:4] == "<":
        return True
    on_same_line = comment.source.text.find("\n", previous.end, comment.start) < 0
    return on_same_line and comment.text.startswith("///") and previous.kind != "{"


def _doc_lines(text: str) -> list[str] | None:
    """The text of a `///` or `/** */` comment, or None for any other."""
    if text.startswith("///") and not text.startswith("////"):
        return [text[3:].removeprefix("<").removeprefix(" ").rstrip()]
    if text.startswith("/**") and not text.startswith(("/***", "/**/")):
        lines = text[3:-2].removeprefix("<").split("\n")
        return [line.strip().removeprefix("*").removeprefix(" ") for line in lines]
    return None
