"""Where declarations start and end. The syntax tree keeps only their names."""

from __future__ import annotations

from ..diagnostics import Report
from ..lexer import tokenize
from ..parser import KEYWORDS
from ..source import Source, Token
from ..syntax import Named
from .symbols import Symbol


class _Silence(Report):
    def add(self, error: object) -> None:
        pass


def tokens_of(source: Source) -> list[Token]:
    return tokenize(source, _Silence()).items


def begins_declaration(token: Token) -> bool:
    """A guess from the layout, which keeps a missing `}` or `;` from spoiling the rest of the file."""
    return token.text in KEYWORDS and token.source.text[token.start - 1 : token.start] in ("", "\n")


def spell_attributes(node: Named) -> str:
    """On one line, with a space after each."""
    text = ""
    for attribute in node.attributes:
        arguments = ", ".join(each.where.text for each in attribute.arguments)
        text += f"@{attribute.name.text}({arguments}) " if arguments else f"@{attribute.name.text} "
    return text


class Extents:
    def __init__(self, source: Source) -> None:
        self._tokens = tokens_of(source)
        self._indices = {token.start: index for index, token in enumerate(self._tokens)}

    def before(self, token: Token) -> Token:
        return self._tokens[self._indices[token.start] - 1]

    def of(self, symbol: Symbol) -> Token:
        """From its keyword to its `;` or `}`. One of a list runs from its name to the end of its value."""
        first = last = self._indices[symbol.node.name.start]
        is_listed = symbol.kind in ("field", "member", "phase")
        depth = 0
        while True:
            token = self._tokens[last + 1]
            if token.kind == "end" or (begins_declaration(token) and self._tokens[last + 2].kind == "name"):
                break
            if is_listed and depth == 0 and token.kind in (",", ";", "}"):
                break
            last += 1
            depth += (token.kind == "{") - (token.kind == "}")
            if not is_listed and depth <= 0 and token.kind in (";", "}"):
                break
        if not is_listed:
            first = self._keyword_before(first, symbol.kind)
        return self._tokens[first].through(self._tokens[last])

    def _keyword_before(self, name: int, kind: str) -> int:
        if kind in ("constant", "extern"):  # a type, or `"C++" struct`, lies between
            keyword = "const" if kind == "constant" else "extern"
            return next(index for index in range(name - 2, -1, -1) if self._tokens[index].text == keyword)
        return name - 2 if name >= 2 and self._tokens[name - 2].text == "abstract" else name - 1

    def statement_end(self, token: Token) -> int:
        """The offset past the first `;` after a token."""
        index = self._indices[token.start]
        while self._tokens[index].kind not in (";", "end"):
            index += 1
        return self._tokens[index].end
