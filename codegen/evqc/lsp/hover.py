"""A declaration as it is written, its doc comment, and its names in C."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from .. import model, syntax
from ..cmodel import CEnum, CEvent, CRecord, CSchema, CType
from .extents import Extents, spell_attributes
from .symbols import Symbol

_MOST_LINES = 20


def explain(symbol: Symbol, compiled: CSchema | None) -> str:
    """Markdown. `compiled` may be older than the symbol, so they are matched by name."""
    in_c = _in_c(symbol, compiled) if compiled else []
    doc = re.sub(r"([\\`*_\[\]<>#&|~])", r"\\\1", symbol.node.doc)  # it is plain text
    return "\n\n".join(filter(None, (_code("evq", _written(symbol)), doc, _code("c", in_c))))


def _code(language: str, lines: list[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}" if lines else ""


def _written(symbol: Symbol) -> list[str]:
    node = symbol.node
    first, _, rest = Extents(node.name.source).of(symbol).text.partition("\n")
    if isinstance(node, syntax.Field):
        first = f"{node.type.text} {first}"
    elif symbol.kind == "phase":
        first = f"phase {first}"
    lines = [spell_attributes(node) + first, *textwrap.dedent(rest).splitlines()]
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 2], "    // ...", lines[-1]]


def _in_c(symbol: Symbol, c: CSchema) -> list[str]:
    if symbol.kind == "namespace":
        return [f"{c.prefix}_schema"]
    if symbol.kind in ("phase", "constant"):
        items: Iterable[model.Named] = c.schema.phases if symbol.kind == "phase" else c.schema.constants
        constants = zip(items, c.phases if symbol.kind == "phase" else c.constants)
        return [f"{each.name} = {each.value}" for item, each in constants if item.name == symbol.name]
    outer = symbol.parent or symbol
    if isinstance(outer.node, syntax.Event):
        event = next((each for each in c.events if each.event.name == outer.name), None)
        if not event:
            return []
        return _fields(event.args, symbol.name) if symbol.parent else _event(event)
    for type_ in c.schema.types:
        if type_.name == outer.name:
            lowered = c.by_model[type_]
            return _member(type_, lowered, symbol.name) if symbol.parent else [lowered.name]
    return []


def _member(type_: model.Named, lowered: CType, name: str) -> list[str]:
    if isinstance(type_, model.Enum) and isinstance(lowered, CEnum):
        pairs = zip(type_.members, lowered.constants)
        return [f"{constant.name} = {member.value}" for member, constant in pairs if member.name == name]
    return _fields(lowered, name) if isinstance(lowered, CRecord) else []


def _fields(record: CRecord, name: str) -> list[str]:
    return [f"{each.declaration}; // in {record.name}" for each in record.fields if each.field.name == name]


def _event(lowered: CEvent) -> list[str]:
    event, functions = lowered.event, lowered.functions
    lines = [lowered.constant, lowered.args.name, lowered.handler]
    if not event.is_query:
        lines[0] += f" // phase {event.phase.name}, priority {event.priority}"
    if not event.is_abstract:
        lines.append(f"{functions['make']}({', '.join(lowered.parameters)})")
    verbs = [*([] if event.is_abstract else ["ask"] if event.is_query else ["post", "send"]), "on", "as"]
    lines.append(", ".join(functions[verb] for verb in verbs))
    if event.is_serialized:
        lines.append(f"{functions['encode']}, {functions['decode']}")
    return lines
