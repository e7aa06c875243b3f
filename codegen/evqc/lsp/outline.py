"""A file's declarations, with their members."""

from __future__ import annotations

from .. import syntax
from ..source import Source
from .extents import Extents
from .protocol import Json, range_of, span
from .symbols import Index, Symbol

# The protocol's SymbolKind.
_KINDS = {
    "namespace": 3,
    "alias": 5,
    "field": 8,
    "enum": 10,
    "query": 12,
    "constant": 14,
    "phase": 22,
    "member": 22,
    "struct": 23,
    "extern": 23,
    "event": 24,
}


def outline(index: Index, source: Source) -> list[Json]:
    extents = Extents(source)

    def entry(symbol: Symbol) -> Json:
        whole = extents.of(symbol)
        # Among stray braces the two can disagree, and an editor refuses a child outside its parent.
        end = max([whole.end, *(extents.of(member).end for member in symbol.members.values())])
        return {
            "name": symbol.name,
            "detail": summary(symbol),
            "kind": _KINDS[symbol.kind],
            "range": span(source, whole.start, end),
            "selectionRange": range_of(symbol.node.name),
            "children": [entry(member) for member in symbol.members.values()],
        }

    own = [
        each for module in index.modules for each in module.declarations if each.node.name.source is source
    ]
    return [entry(symbol) for symbol in sorted(own, key=lambda symbol: symbol.node.name.start)]


def summary(symbol: Symbol) -> str:
    """The few words that go beside a name in a list."""
    node = symbol.node
    if isinstance(node, syntax.Field):
        return node.type.text + (
            f"[{node.length.where.text if node.length else ''}]" if node.is_array else ""
        )
    if isinstance(node, syntax.Constant):
        return f"const {node.type.text}"
    if isinstance(node, syntax.Alias):
        return f"alias of {node.target.text}"
    if isinstance(node, syntax.Event):
        return "abstract " * node.is_abstract + symbol.kind + (f" : {node.base.text}" if node.base else "")
    return "extern struct" if symbol.kind == "extern" else symbol.kind
