"""Every declaration of a schema and of its imports, and every use of one.

It works on the syntax trees, because the checked model lacks whatever a mistake has spoiled, and while
someone is typing there nearly always is one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from .. import syntax
from ..source import Source, Token


@dataclass(eq=False)
class Symbol:
    kind: str  # a role, as in attributes.py
    nodes: list[syntax.Named]  # several only for a namespace or a phase, which other files may repeat
    module: Module
    parent: Symbol | None = None
    members: dict[str, Symbol] = field(default_factory=dict)

    @property
    def node(self) -> syntax.Named:
        return self.nodes[0]

    @property
    def name(self) -> str:
        return self.node.name.text


@dataclass(eq=False)
class Module:
    path: str
    namespace: str
    declarations: list[Symbol] = field(default_factory=list)
    scopes: dict[str, dict[str, Symbol]] = field(
        default_factory=lambda: {"types": {}, "events": {}, "constants": {}}
    )


def _kind_of(node: syntax.Named) -> str:
    if isinstance(node, syntax.Event):
        return "query" if node.is_query else "event"
    if isinstance(node, syntax.Struct):
        return "extern" if node.header else "struct"
    return {syntax.Alias: "alias", syntax.Enum: "enum", syntax.Constant: "constant"}[type(node)]


class Index:
    def __init__(self, trees: Mapping[syntax.Tree, str]) -> None:
        """Takes each module's tree and main file, imports first."""
        self.modules: list[Module] = []
        self.namespaces: dict[str, Symbol] = {}
        self.phases: dict[str, Symbol] = {}  # modules share them, by name
        self.mentions: list[tuple[Token, Symbol]] = []  # declarations too
        for tree, path in trees.items():
            self._declare_module(tree, path)
        for module in self.modules:
            for symbol in module.declarations:
                self._resolve(symbol)

    # ---- Looking up ----

    def at(self, source: Source, offset: int) -> tuple[Token, Symbol] | None:
        for token, symbol in self.mentions:
            if token.source is source and token.start <= offset <= token.end:
                return token, symbol
        return None

    def find(self, scope: str, name: str, module: Module) -> Symbol | None:
        """What `Name` or `namespace.Name` means in `module`."""
        qualifier, _, name = name.rpartition(".")
        if qualifier:
            if qualifier not in self.namespaces:
                return None
            module = self.namespaces[qualifier].module
        return module.scopes[scope].get(name)

    def type_named(self, name: str, module: Module) -> Symbol | None:
        """The enum or struct that a name stands for, past any aliases."""
        symbol, seen = self.find("types", name, module), set()
        while symbol and isinstance(symbol.node, syntax.Alias):
            if symbol in seen:
                return None
            seen.add(symbol)
            symbol = self.find("types", symbol.node.target.text, symbol.module)
        return symbol

    def type_of(self, member: Symbol) -> Symbol | None:
        node = member.node
        return self.type_named(node.type.text, member.module) if isinstance(node, syntax.Field) else None

    # ---- Declarations ----

    def _declare_module(self, tree: syntax.Tree, path: str) -> None:
        module = Module(path, tree.namespaces[0].name.text if tree.namespaces else "")
        self.modules.append(module)
        for kind, shared, repeatable in (
            ("namespace", self.namespaces, tree.namespaces),
            ("phase", self.phases, tree.phases),
        ):
            for node in repeatable:
                module.declarations.append(Symbol(kind, [node], module))
                symbol = shared.setdefault(node.name.text, Symbol(kind, [], module))
                symbol.nodes.append(node)
                self.mentions.append((node.name, symbol))
        scopes: Mapping[str, Iterable[syntax.Named]]
        scopes = {"types": tree.types, "events": tree.events, "constants": tree.constants}
        for scope, nodes in scopes.items():
            for node in nodes:
                symbol = self._declare(Symbol(_kind_of(node), [node], module), module.scopes[scope])
                module.declarations.append(symbol)
                for kind, member in _members_of(node):
                    self._declare(Symbol(kind, [member], module, symbol), symbol.members)

    def _declare(self, symbol: Symbol, scope: dict[str, Symbol]) -> Symbol:
        scope.setdefault(symbol.name, symbol)
        self.mentions.append((symbol.node.name, symbol))
        return symbol

    # ---- Uses ----

    def _use(self, scope: str, name: Token | None, module: Module) -> None:
        if name:
            self._mention(name, self.find(scope, name.text, module))

    def _mention(self, name: Token, symbol: Symbol | None) -> None:
        qualifier, dot, plain = name.text.rpartition(".")
        if qualifier in self.namespaces:
            self.mentions.append((name._replace(text=qualifier), self.namespaces[qualifier]))
        if symbol:
            self.mentions.append((name._replace(text=plain, start=name.start + len(qualifier + dot)), symbol))

    def _resolve(self, symbol: Symbol) -> None:
        node, module = symbol.node, symbol.module
        for attribute in node.attributes:
            self._resolve_attribute(attribute, module)
        if isinstance(node, syntax.Event):
            self._use("events", node.base, module)
        elif isinstance(node, syntax.Alias):
            self._use("types", node.target, module)
        elif isinstance(node, syntax.Enum):
            self._use("types", node.storage, module)
        elif isinstance(node, syntax.EnumMember):
            self._resolve_enum_value(node, symbol)
        elif isinstance(node, syntax.Constant):
            self._use("types", node.type, module)
            self._resolve_value(node.value, self.type_named(node.type.text, module), module)
        elif isinstance(node, syntax.Field):
            self._use("types", node.type, module)
            self._resolve_value(node.length, None, module)
            self._resolve_field_value(node.default, symbol, module)
        for member in symbol.members.values():
            self._resolve(member)

    def _resolve_attribute(self, attribute: syntax.Attribute, module: Module) -> None:
        for argument in attribute.arguments:
            if attribute.name.text == "phase":
                self._mention(argument.where, self.phases.get(argument.where.text.rpartition(".")[2]))
            elif attribute.name.text not in ("was", "c_name"):
                self._resolve_value(argument, None, module)

    def _resolve_enum_value(self, node: syntax.EnumMember, member: Symbol) -> None:
        """A flag may be made of earlier ones. Any other name is a constant."""
        assert member.parent
        is_flags = any(each.name.text == "flags" for each in member.parent.node.attributes)
        for name in node.value.parts if node.value else []:
            flag = member.parent.members.get(name.text)
            if is_flags and flag and flag.node.name.start < node.name.start:
                self.mentions.append((name, flag))
            elif name.kind == "name":
                self._use("constants", name, member.module)

    def _resolve_field_value(
        self, value: syntax.Literal | syntax.BraceList | None, member: Symbol, module: Module
    ) -> None:
        if value and is_array(member) and isinstance(value, syntax.BraceList):
            for _, item in value.items:
                self._resolve_value(item, self.type_of(member), module)
        elif value:
            self._resolve_value(value, self.type_of(member), module)

    def _resolve_value(
        self, value: syntax.Literal | syntax.BraceList | None, type_: Symbol | None, module: Module
    ) -> None:
        if isinstance(value, syntax.Literal):
            for name in value.parts:
                if type_ and type_.kind == "enum" and name.text in type_.members:
                    self.mentions.append((name, type_.members[name.text]))
                elif name.kind == "name":
                    self._use("constants", name, module)
        elif value and type_:
            names, position = list(type_.members), 0
            for designator, item in value.items:
                if designator and designator.text in type_.members:
                    self.mentions.append((designator, type_.members[designator.text]))
                    position = names.index(designator.text)
                if position < len(names):
                    self._resolve_field_value(item, type_.members[names[position]], module)
                position += 1


def is_array(member: Symbol) -> bool:
    return isinstance(member.node, syntax.Field) and member.node.is_array


def _members_of(node: syntax.Named) -> Iterator[tuple[str, syntax.Named]]:
    if isinstance(node, syntax.Enum):
        yield from (("member", member) for member in node.members)
    elif isinstance(node, (syntax.Struct, syntax.Event)):
        yield from (("field", member) for member in node.fields)
