"""What can be typed at a place. The text there is unfinished, so this reads the tokens before it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from ..attributes import RULES
from ..loader import path_beside
from ..model import BUILTINS
from ..parser import KEYWORDS
from ..source import Source, Token
from .extents import begins_declaration, tokens_of
from .outline import summary
from .protocol import Json, span
from .symbols import Index, Module, Symbol, is_array

# The protocol's CompletionItemKind.
_KINDS = {
    "query": 3,
    "field": 5,
    "alias": 7,
    "attribute": 10,
    "enum": 13,
    "keyword": 14,
    "file": 17,
    "folder": 19,
    "phase": 20,
    "member": 20,
    "constant": 21,
    "struct": 22,
    "extern": 22,
    "event": 23,
}
_WORDS = {"bool": ("true", "false"), "variant": ("nothing", "true", "false"), "ptr": ("NULL",)}


def complete(index: Index, source: Source, offset: int) -> list[Json]:
    # With a letter added there is a word at the cursor, unless that is in a comment, a string or a number.
    before = tokens_of(Source(source.path, source.text[:offset] + "x"))[:-1]
    if not before or before[-1].end <= offset:
        return []
    word = before.pop()
    if word.text[0] == '"' and before and before[-1].text in ("include", "import"):
        return _files(word, source)
    if word.kind != "name":
        return []
    start = word.start
    while (
        len(before) >= 2 and before[-1].kind == "." and before[-2].kind == "name" and before[-1].end == start
    ):
        start = before[-2].start
        del before[-2:]
    qualifier = source.text[start : word.start]
    items = _Completer(index, index.modules[-1], qualifier).after(before)
    return [
        {**item, "label": item["label"][len(qualifier) :]}
        for item in items
        if item["label"].startswith(qualifier)
    ]


def _files(unclosed: Token, source: Source) -> list[Json]:
    """The token is `"folder/namex`, with the added letter."""
    folder = unclosed.text[: max(1, *(unclosed.text.rfind(slash) + 1 for slash in "/\\"))]
    replaced = span(source, unclosed.start + len(folder), unclosed.end - 1)
    items = []
    with suppress(OSError), os.scandir(path_beside(unclosed._replace(text=folder + '"'))) as entries:
        for entry in entries:
            is_offered = entry.name[0] != "." and entry.name.isprintable() and entry.path != source.path
            if is_offered and (entry.is_dir() or entry.name.endswith(".def")):
                kind = _KINDS["folder" if entry.is_dir() else "file"]
                items.append(
                    {
                        "label": entry.name,
                        "kind": kind,
                        "textEdit": {"range": replaced, "newText": entry.name},
                    }
                )
    return items


def _words(words: Iterable[str]) -> list[Json]:
    return [{"label": word, "kind": _KINDS["keyword"]} for word in words]


def _items(symbols: Iterable[Symbol], prefix: str = "") -> list[Json]:
    return [
        {
            "label": prefix + symbol.name,
            "kind": _KINDS[symbol.kind],
            "detail": summary(symbol),
            "documentation": symbol.node.doc,
        }
        for symbol in symbols
    ]


@dataclass
class _Place:
    """The words that lead up to the cursor, without attributes, and with each dotted name as one."""

    heading: list[str]  # of the declaration, up to its `{`
    member: list[str] | None = None  # of the field or enum member, within a body
    attribute: list[str] | None = None  # from the `@`, within an attribute

    def take(self, word: str) -> None:
        if self.attribute is not None:
            if len(self.attribute) == 1 or word == "(" or ("(" in self.attribute and word not in "{};"):
                self.attribute = None if word == ")" else [*self.attribute, word]
                return
            self.attribute = None
        if word == "@":
            self.attribute = [word]
        elif self.member is None:
            if word == "{":
                self.member = []
            else:
                self.heading = [] if word in (";", "}") else [*self.heading, word]
        elif word == "}" and self.member.count("{") == self.member.count("}"):
            self.heading, self.member = [], None
        elif word == ";" or (word == "," and self.heading[:1] == ["enum"]):
            self.member = []
        else:
            self.member.append(word)


def _place_after(tokens: list[Token]) -> _Place:
    first = next((at for at in reversed(range(len(tokens))) if begins_declaration(tokens[at])), 0)
    words: list[str] = []
    for at in range(first, len(tokens)):
        if at - first >= 2 and [each.kind for each in tokens[at - 2 : at + 1]] == ["name", ".", "name"]:
            words[-2:] = [f"{words[-2]}.{tokens[at].text}"]
        else:
            words.append(tokens[at].text)
    place = _Place([])
    for word in words:
        place.take(word)
    return place


class _Completer:
    def __init__(self, index: Index, module: Module, qualifier: str) -> None:
        self.index = index
        self.module = module
        self.qualifier = qualifier

    def after(self, tokens: list[Token]) -> list[Json]:
        place = _place_after(tokens)
        if place.attribute == ["@"]:
            return self.attributes(place)
        if place.attribute and "(" in place.attribute:
            name = place.attribute[1]
            if name == "phase":
                return _items(self.index.phases.values())
            return [] if name in ("was", "c_name") else self.scope("constants")
        if place.member is None:
            return self.in_heading(place.heading)
        if place.heading[:1] != ["enum"]:
            return self.in_field(place.member)
        if place.member[-1:] in (["="], ["|"]):
            return self.values(self.index.type_named("".join(place.heading[1:2]), self.module), "")
        return []

    def scope(self, scope: str, *kinds: str) -> list[Json]:
        items = []
        for module in reversed(self.index.modules):
            prefix = f"{module.namespace}." if self.qualifier or module is not self.module else ""
            symbols = module.scopes[scope].values()
            items += _items((symbol for symbol in symbols if not kinds or symbol.kind in kinds), prefix)
        return items

    def types(self) -> list[Json]:
        return _words(BUILTINS) + self.scope("types")

    def attributes(self, place: _Place) -> list[Json]:
        if place.member is not None:
            roles = {"member" if place.heading[:1] == ["enum"] else "field"}
        elif place.heading[:1] == ["phase"]:
            roles = {"phase"}
        else:
            roles = {role for rule in RULES.values() for role in rule.roles} - {"member", "field"}
        usages = {name: rule.usage for name, rule in RULES.items() if roles.intersection(rule.roles)}
        for _, symbol in self.index.mentions:
            names = (attribute.name.text for attribute in symbol.node.attributes)
            usages.update({name: f"@{name}" for name in names if "." in name})
        return [
            {"label": name, "kind": _KINDS["attribute"], "detail": usage} for name, usage in usages.items()
        ]

    def in_heading(self, words: list[str]) -> list[Json]:
        if not words:
            return _words(KEYWORDS)
        first, last = words[0], words[-1]
        if words == ["abstract"]:
            return _words(["event", "query"])
        if first == "extern":
            return _words(["struct"] if "struct" not in words else ["from"] * (words[-2] == "struct"))
        if words == ["const"] or (first, last) == ("alias", "="):
            return self.types()
        if first == "const" and last in ("=", "|"):
            return self.values(self.index.type_named(words[1], self.module), words[1])
        if (first, last) == ("enum", ":"):
            integers = (name for name, type_ in BUILTINS.items() if type_.is_integer)
            return _words(integers) + self.scope("types", "alias")
        if last == ":" and len(words) >= 3:
            return [item for item in self.scope("events", words[-3]) if item["label"] != words[-2]]
        return []

    def in_field(self, words: list[str]) -> list[Json]:
        if not words:
            return self.types()
        if words[-1] == "[":
            return self.scope("constants")
        is_in_braces = words.count("{") > words.count("}")
        if words[-1] not in (("=", "|", "{", ",", ".") if is_in_braces else ("=", "|")):
            return []
        return self.in_default(words)

    def in_default(self, words: list[str]) -> list[Json]:
        """Follows the braces of a default down through its type."""
        type_, is_list = self.index.type_named(words[0], self.module), False  # of the value that comes next
        braces: list[
            tuple[Symbol | None, bool, int]
        ] = []  # each one's type, and the item that it has reached
        for previous, word in zip(words, words[1:]):
            if word == "{":
                braces.append((type_, is_list, 0))
            elif word == "}" and braces:
                type_, is_list, _ = braces.pop()
            elif not braces:
                is_list = word == "[" or (is_list and word != ",")
            if not braces:
                continue
            outer, is_outer_list, position = braces[-1]
            names = list(outer.members) if outer and not is_outer_list else []
            position = names.index(word) if previous == "." and word in names else position + (word == ",")
            braces[-1] = outer, is_outer_list, position
            member = outer.members[names[position]] if outer and position < len(names) else None
            type_ = self.index.type_of(member) if member else outer if is_outer_list else None
            is_list = bool(member and is_array(member))
        if words[-1] == ".":
            return _items(outer.members.values()) if (outer := braces[-1][0]) else []
        return self.values(type_, words[0])

    def values(self, type_: Symbol | None, spelling: str) -> list[Json]:
        if type_:
            return _items(type_.members.values()) + self.scope("constants") if type_.kind == "enum" else []
        return _words(_WORDS.get(spelling, ())) + self.scope("constants")
