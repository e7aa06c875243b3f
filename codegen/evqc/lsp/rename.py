"""Renames a declaration in every schema that reads it, and keeps its old name in a @was for stored data."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits, syntax
from ..attributes import RULES
from ..loader import file_identity
from ..source import Source, Token
from .analysis import Analysis
from .extents import Extents, spell_attributes
from .protocol import Json, Refusal, span
from .symbols import Symbol
from .workspace import Workspace


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def find_everywhere(workspace: Workspace, symbol: Symbol) -> dict[Analysis, list[Symbol]]:
    """The same declaration in each schema that sees it. A phase may have more of them in those."""
    places = [_place(node.name) for node in symbol.nodes]
    found: dict[Analysis, list[Symbol]] = defaultdict(list)
    for place in places:  # which grows
        for analysis in workspace.dependents(place[0]):
            for token, same in analysis.index.mentions:
                if token.start == place[1] and _place(token) == place and same not in found[analysis]:
                    found[analysis].append(same)
                    places += {_place(node.name) for node in same.nodes} - set(places)
    return found


def mentions(found: dict[Analysis, list[Symbol]]) -> list[Token]:
    tokens = (
        token for each, same in found.items() for token, symbol in each.index.mentions if symbol in same
    )
    return [token for _, token in sorted({_place(token): token for token in tokens}.items())]


def _place(token: Token) -> tuple[str, int]:
    return file_identity(token.source.path), token.start


def check_renamable(symbol: Symbol) -> None:
    if symbol.kind == "namespace":
        raise Refusal(
            "a namespace begins every C name, and stored data knows a module's events by it: "
            f"change it by hand, and give each such event `@was({symbol.name}.Name)`"
        )


def rename(workspace: Workspace, symbol: Symbol, name: str) -> Json:
    """The edits by URI. Raises Refusal unless every schema is as sound afterwards as before."""
    check_renamable(symbol)
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise Refusal(f"`{name}` is not a name: use A-Z, a-z, 0-9 and _, and start with a letter")
    if name == symbol.name:
        return {}
    found = find_everywhere(workspace, symbol)
    sources: dict[str, Source] = {}
    edits: dict[str, set[_Edit]] = defaultdict(set)
    for token, edit in _edits(found, name):
        file = file_identity(token.source.path)
        sources[file] = token.source
        edits[file].add(edit)
    merged = {file: _merge(each) for file, each in edits.items()}
    texts = {file: _apply(sources[file].text, each) for file, each in merged.items()}
    for before in found:
        _check_effect(before, workspace.analyze(before.path, texts), symbol, name)
    return {
        workspace.uri(file): [{"range": span(sources[file], e.start, e.end), "newText": e.text} for e in each]
        for file, each in merged.items()
    }


# ---- Edits ----


def _edits(found: dict[Analysis, list[Symbol]], name: str) -> Iterator[tuple[Token, _Edit]]:
    for token in mentions(found):
        yield token, _Edit(token.start, token.end, name)
    for symbol in (each for same in found.values() for each in same if each.kind in RULES["was"].roles):
        for node in symbol.nodes:
            yield from ((node.name, edit) for edit in _keep_old_name(symbol, node, name))


def _keep_old_name(symbol: Symbol, node: syntax.Named, name: str) -> list[_Edit]:
    extents = Extents(node.name.source)
    was = f"@was({node.name.text}) "
    if isinstance(node, syntax.Field) and len(siblings := _declared_together(symbol, node)) > 1:
        return _split(node, siblings, was, extents)
    if formers := [each.where for old in node.attributes if old.name.text == "was" for each in old.arguments]:
        # A name that comes back stops being a former one. The latest goes first, since it is tried first.
        if revived := next((former for former in formers if former.text == name), None):
            rotated = [node.name.text, *(former.text for former in formers if former is not revived)]
            return [_Edit(former.start, former.end, text) for former, text in zip(formers, rotated)]
        return [_Edit(formers[0].start, formers[0].start, f"{node.name.text}, ")]
    if isinstance(node, syntax.Field):
        start = node.type.start
    else:
        start = extents.of(symbol).start if isinstance(node, syntax.Event) else node.name.start
    return [_Edit(start, start, was)]


def _declared_together(symbol: Symbol, field: syntax.Field) -> list[syntax.Field]:
    assert symbol.parent
    assert isinstance(symbol.parent.node, (syntax.Struct, syntax.Event))
    return [each for each in symbol.parent.node.fields if each.type is field.type]


def _split(field: syntax.Field, siblings: list[syntax.Field], was: str, extents: Extents) -> list[_Edit]:
    """In `f32 x, y, z;` a @was would be on all three, so one gets a statement of its own.

    Each new statement repeats the attributes and the doc comment that they shared.
    """
    text, position = field.name.source.text, siblings.index(field)
    attributes = spell_attributes(field)
    doc = field.doc.replace("*/", "* /").replace("\n", " ")
    end = extents.statement_end(siblings[-1].name)
    is_doc_after = re.compile(r"[ \t]*(///(?!/)|/\*\*<)").match(text, end)
    between = f"; /**< {doc} */" if doc and is_doc_after else f"; /** {doc} */" if doc else ";"
    edits = [] if position else [_Edit(field.type.start, field.type.start, was)]
    for first in siblings[max(position, 1) : position + 2]:
        comma, name = extents.before(first.name), first.name.start
        heading = f"{attributes}{was * (first is field)}{field.type.text} "
        edits += [
            _Edit(comma.start, comma.end, between + " " * (comma.end == name)),
            _Edit(name, name, heading),
        ]
    return edits


def _merge(edits: set[_Edit]) -> list[_Edit]:
    """Joins edits that touch, since editors disagree about their order."""
    merged: list[_Edit] = []
    for edit in sorted(edits):
        if merged and merged[-1].end == edit.start:
            merged[-1] = _Edit(merged[-1].start, edit.end, merged[-1].text + edit.text)
        else:
            merged.append(edit)
    return merged


def _apply(text: str, edits: list[_Edit]) -> str:
    parts, done = [], 0
    for edit in edits:
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(parts) + text[done:]


# ---- Their effect ----


def _check_effect(before: Analysis, after: Analysis, symbol: Symbol, new: str) -> None:
    old, kind = symbol.name, symbol.kind
    mistakes = before.outcome.diagnostics
    if mistakes and (old in before.unparsed_words or before.is_cut_short or len(mistakes) >= limits.ERRORS):
        raise Refusal(f"a mistake may be hiding a use of `{old}`, so fix it first: {mistakes[0].message}")
    known = [mistake.message for mistake in mistakes]
    added = [each.message for each in after.outcome.diagnostics if each.message not in known]
    if len(after.outcome.diagnostics) > len(mistakes):
        raise Refusal(f"cannot rename `{old}` to `{new}`: {(added or known)[0]}")
    if kind != "field" and not mistakes and _constant_uses(before) != _constant_uses(after):
        raise Refusal(f"cannot rename `{old}` to `{new}`: a value would mean another constant or enum member")


def _constant_uses(analysis: Analysis) -> int:
    """An enum's member hides a constant of its name, which changes a value and is no mistake."""
    return len({_place(token) for token, symbol in analysis.index.mentions if symbol.kind == "constant"})
