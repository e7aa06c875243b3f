"""Turns a syntax tree into the checked model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from . import limits, model, syntax, values
from .attributes import Attributes, read_attributes
from .diagnostics import CompileError, Report
from .model import BUILTINS
from .source import Source, Token
from .wire import stable_id

_Node = TypeVar("_Node", bound=syntax.Named)
_Result = TypeVar("_Result")

_SPELLINGS = {
    **BUILTINS,
    **{f"int{bits}_t": BUILTINS[f"i{bits}"] for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": BUILTINS[f"u{bits}"] for bits in (8, 16, 32, 64)},
    "float": BUILTINS["f32"],
    "double": BUILTINS["f64"],
    "_Bool": BUILTINS["bool"],
}
_UNSIZED = {
    "int": "`i32`",
    "signed": "`i32`",
    "unsigned": "`u32`",
    "uint": "`u32`",
    "short": "`i16`",
    "long": "`i64` or `i32`",
    "size_t": "`u64` or `u32`",
    "char": "`u8` or `i8`, or `string` for text",
    "byte": "`u8`",
}
_HEADER = re.compile(r"[^<>\"'\\\x00-\x1f\x7f]+")


def check(tree: syntax.Tree, sources: list[Source], report: Report) -> model.Schema:
    """If it reports errors, the model lacks whatever they spoiled."""
    return _Checker(tree, sources, report).check()


class _Checker:
    def __init__(self, tree: syntax.Tree, sources: list[Source], report: Report) -> None:
        self.tree = tree
        self.sources = sources
        self.report = report
        self.defaults = values.Defaults()
        self.former_places: dict[model.Named, tuple[Token, ...]] = {}
        self.type_nodes = self.index(tree.types, "type")
        self.event_nodes = self.index(tree.events, "event")
        self.phases: dict[str, model.Phase] = {}
        # Declarations are checked on first use. None marks one that could not be.
        self.types: dict[str, model.Alias | model.Enum | model.Struct | None] = {}
        self.events: dict[str, model.Event | None] = {}
        self.depths: dict[str, int] = {}
        self.open_types: list[Token] = []
        self.open_events: list[Token] = []

    def check(self) -> model.Schema:
        namespace = self.check_namespace()
        self.check_phases(namespace.where)
        for name, node in self.type_nodes.items():
            if name in _SPELLINGS:
                self.report.error(node.name, f"`{name}` is a built-in type", "choose another name")
            else:
                self.declared_type(node.name)
        events = [event for node in self.event_nodes.values() if (event := self.event(node.name))]
        self.check_former_names(events)
        self.check_ids(events)
        types = [type_ for type_ in self.types.values() if type_]
        phases = list(self.phases.values())
        return model.Schema(namespace, phases, bool(self.tree.phases), types, events, self.sources)

    # ---- Names ----

    def index(self, nodes: Iterable[_Node], what: str) -> dict[str, _Node]:
        """The nodes by name, without any that repeats one."""
        found: dict[str, _Node] = {}
        for node in nodes:
            first = found.setdefault(node.name.text, node)
            if first is not node:
                message = f"the {what} `{node.name.text}` is declared twice"
                self.report.error(
                    node.name, message, "rename or remove one", (first.name, "first declared here")
                )
        return found

    def attempt(self, action: Callable[[], _Result], fallback: _Result) -> _Result:
        try:
            return action()
        except CompileError as failure:
            self.report.add(*failure.diagnostics)
            return fallback

    def apply_was(self, item: model.Named, attributes: Attributes) -> None:
        if attributes.former_names:
            item.former_names = tuple(name.text for name in attributes.former_names)
            self.former_places[item] = attributes.former_names

    def read_member_attributes(self, item: model.Named, node: syntax.Named) -> None:
        if node.attributes:
            self.apply_was(item, read_attributes(node, "member", self.report))

    def check_former_names(self, scope: Iterable[model.Named], inherited: Iterable[model.Named] = ()) -> None:
        """An old name must lead to one thing."""
        if not self.former_places:
            return
        taken = {t.text: t for item in inherited for t in (item.where, *self.former_places.get(item, ()))}
        items = list(scope)
        for name in [item.where for item in items] + [
            t for i in items for t in self.former_places.get(i, ())
        ]:
            other = taken.setdefault(name.text, name)
            if other is not name:
                hint = "a name in an old save must mean one thing: remove the @was, or choose another name"
                self.report.error(
                    name, f"the name `{name.text}` is claimed twice", hint, (other, "also here")
                )

    def check_namespace(self) -> model.Named:
        root = self.sources[0]
        nodes = sorted(self.tree.namespaces, key=lambda node: node.name.source is not root)
        if not nodes:
            start = Token("end", "", root, 0)
            if "namespace" not in self.report.skipped_words:
                hint = "start it with `namespace game;`: every generated name begins with that word"
                self.report.error(start, "the schema has no namespace", hint)
            return model.Named("game", start, "", ())
        first = nodes[0].name
        for node in nodes:
            read_attributes(node, "namespace", self.report)
            if node.name.text != first.text:
                hint = "an included file may repeat the namespace or leave it out"
                note = (first, f"`{first.text}` is declared here")
                self.report.error(node.name, "a schema has one namespace", hint, note)
        return model.Named(first.text, first, nodes[0].doc, ())

    def check_phases(self, namespace: Token) -> None:
        for name, node in self.index(self.tree.phases, "phase").items():
            if len(self.phases) == limits.PHASES:
                message = f"this is past the limit of {limits.PHASES} phases"
                self.report.error(node.name, message, "order events within a phase with @priority")
            self.phases[name] = model.Phase(name, node.name, node.doc, ())
            self.read_member_attributes(self.phases[name], node)
        self.check_former_names(self.phases.values())
        if not self.phases:
            self.phases["main"] = model.Phase("main", namespace, "", ())

    def check_ids(self, events: list[model.Event]) -> None:
        owners: dict[int, model.Event] = {}
        for event in events:
            other = owners.setdefault(event.id, event)
            if other is not event:
                message = f"`{event.name}` and `{other.name}` hash to the same stable id, {event.id:#010x}"
                hint = "rename either; with @was(its old name), saves that hold it still load"
                self.report.error(event.where, message, hint, (other.where, "the other is here"))

    def can_open(self, name: Token, stack: list[Token], verb: str, hint: str) -> bool:
        """Whether a declaration can be checked now, or is one of those that are waiting for it."""
        names = [token.text for token in stack]
        if name.text not in names:
            return True
        cycle = " -> ".join([*names[names.index(name.text) :], name.text])
        self.report.error(name, f"`{name.text}` {verb} itself: {cycle}", hint)
        return False

    # ---- Types ----

    def resolve(self, name: Token) -> tuple[model.Type | None, model.Alias | None]:
        """The type that a name stands for, and the alias that it went through."""
        if name.text in _SPELLINGS:
            return _SPELLINGS[name.text], None
        if name.text in self.type_nodes:
            type_ = self.declared_type(name)
            return (type_.target, type_) if isinstance(type_, model.Alias) else (type_, None)
        if name.text in _UNSIZED:
            message = f"`{name.text}` is not a schema type: a width must be the same on every platform"
            self.report.error(name, message, f"write {_UNSIZED[name.text]}")
        elif name.text in self.event_nodes:
            hint = "declare a struct for the shared arguments, or derive from the event with `:`"
            self.report.error(name, f"`{name.text}` is an event, not a type", hint)
        else:
            hint = "declare it with `struct`, `enum` or `alias`, or include the file that does"
            self.report.unknown(name, "type", [*_SPELLINGS, *self.type_nodes], hint)
        return None, None

    def declared_type(self, name: Token) -> model.Alias | model.Enum | model.Struct | None:
        if name.text not in self.types:
            if not self.can_open(
                name, self.open_types, "contains", "refer to the inner one by an index or id"
            ):
                return None
            if len(self.open_types) > limits.NESTING:
                self.report_nesting(self.open_types[0])
            self.open_types.append(name)
            self.types[name.text] = self.check_type(self.type_nodes[name.text])
            self.open_types.pop()
        depth = self.depths.setdefault(name.text, 1)
        if depth > limits.NESTING:
            self.report_nesting(self.type_nodes[name.text].name)
        if self.open_types:
            user = self.open_types[-1].text
            self.depths[user] = max(self.depths.get(user, 1), depth + 1)
        return self.types[name.text]

    def report_nesting(self, name: Token) -> None:
        """This one ends the run: every type around it would only repeat it."""
        self.report.error(
            name, f"`{name.text}` is nested deeper than the limit of {limits.NESTING}", "flatten it"
        )
        self.report.stop_if_failed()

    def check_type(
        self, node: syntax.Alias | syntax.Enum | syntax.Struct
    ) -> model.Alias | model.Enum | model.Struct | None:
        read_attributes(node, "type", self.report)
        if isinstance(node, syntax.Enum):
            return self.check_enum(node)
        if isinstance(node, syntax.Struct):
            return self.check_struct(node)
        target, _ = self.resolve(node.target)
        return model.Alias(node.name.text, node.name, node.doc, (), target) if target else None

    def check_enum(self, node: syntax.Enum) -> model.Enum | None:
        storage = self.resolve(node.storage)[0] if node.storage else BUILTINS["i32"]
        if not isinstance(storage, model.Builtin) or not storage.is_integer:
            if storage and node.storage:
                hint = "write one of `i8` to `i64` or `u8` to `u64`"
                self.report.error(node.storage, "an enum is stored in an integer", hint)
            return None
        if not node.members:
            self.report.error(node.name, f"the enum `{node.name.text}` has no members", "add one")
            return None
        members: list[model.EnumMember] = []
        owners: dict[int, model.EnumMember] = {}
        for name, written in self.index(node.members, "member").items():
            value = self.enum_value(written, storage, members[-1].value if members else -1)
            member = model.EnumMember(name, written.name, written.doc, (), value or 0)
            self.read_member_attributes(member, written)
            if value is None:
                return None
            if (other := owners.setdefault(value, member)) is not member:
                hint = (
                    "saves and JSON store a value by its name, so give each its own; @was keeps an old name"
                )
                message = f"`{name}` and `{other.name}` both have the value {value}"
                self.report.error(written.name, message, hint, (other.where, "the other is here"))
            members.append(member)
        self.check_former_names(members)
        return model.Enum(node.name.text, node.name, node.doc, (), storage, members)

    def enum_value(self, member: syntax.EnumMember, storage: model.Builtin, previous: int) -> int | None:
        if literal := member.value:
            what = f"`{storage.name}`"
            return self.attempt(lambda: values.integer(literal, what, storage.minimum, storage.maximum), None)
        if previous < storage.maximum:
            return previous + 1
        message = f"`{member.name.text}` would be {previous + 1}, which is out of range for `{storage.name}`"
        self.report.error(member.name, message, "give it a value, or widen the enum")
        return None

    def check_struct(self, node: syntax.Struct) -> model.Struct | None:
        fields = self.check_fields(node.fields, "member", [])
        if len(fields) < len(node.fields) or not self.fits(node.name, fields):
            return None
        struct = model.Struct(node.name.text, node.name, node.doc, (), fields)
        if node.header:
            struct.header = node.header.text[1:-1]
            self.check_extern(struct, node.header)
        return struct

    def check_extern(self, struct: model.Struct, header: Token) -> None:
        path = header.text[1:-1]
        bare = path[1:-1] if path.startswith("<") and path.endswith(">") else path
        if not _HEADER.fullmatch(bare) or any(part in bare for part in ("//", "/*", "??")):
            hint = 'write "folder/file.h", or "<folder/file.h>" for angle brackets'
            self.report.error(header, "C cannot include a header by this name", hint)
        if not struct.fields:
            self.report.error(struct.where, "an extern struct cannot be empty", "list all of its members")
        for field in struct.fields:
            if field.shape == "variable" or (isinstance(field.type, model.Struct) and not field.type.header):
                message = f"the type of `{field.name}` is generated, so `{path}` cannot have used it"
                hint = "an extern struct holds built-in types, enums, extern structs and fixed arrays"
                self.report.error(field.where, message, hint)

    # ---- Fields ----

    def check_fields(
        self, nodes: list[syntax.Field], what: str, inherited: list[model.Field]
    ) -> list[model.Field]:
        own = self.index(nodes, what)
        for field in inherited:
            if repeat := own.pop(field.name, None):
                note = (field.where, "inherited from here")
                self.report.error(
                    repeat.name, f"`{field.name}` is already inherited", "rename or remove it", note
                )
        fields = [checked for node in own.values() if (checked := self.check_field(node))]
        self.check_former_names(fields, inherited)
        return fields

    def check_field(self, node: syntax.Field) -> model.Field | None:
        type_, alias = self.resolve(node.type)
        if not type_:
            return None
        field = model.Field(node.name.text, node.name, node.doc, (), type_, alias)
        self.read_member_attributes(field, node)
        if length := node.length:
            field.shape = "fixed"
            field.length = self.attempt(lambda: values.integer(length, "a length", 1, limits.ARRAY_LENGTH), 0)
            if not field.length:
                return None
        elif node.is_array:
            field.shape = "variable"
        if default := node.default:
            field.has_default = True
            field.default = self.attempt(lambda: self.defaults.evaluate(default, field), None)
        return field

    def fits(self, name: Token, fields: list[model.Field]) -> bool:
        if len(fields) > limits.FIELDS:
            message = f"`{name.text}` has {len(fields)} fields, past the limit of {limits.FIELDS}"
            self.report.error(name, message, "group them in structs or arrays")
            return False
        if (size := sum(field.size for field in fields)) > limits.RECORD_BYTES:
            message = f"`{name.text}` takes {size} bytes, past the limit of {limits.RECORD_BYTES}"
            self.report.error(name, message, "make its large arrays `[]`, which are not held in place")
            return False
        return True

    # ---- Events ----

    def event(self, name: Token) -> model.Event | None:
        if name.text in self.events:
            return self.events[name.text]
        if name.text not in self.event_nodes:
            if name.text in self.type_nodes:
                hint = f"make it an argument: `{name.text} value;`"
                self.report.error(name, f"`{name.text}` is a type, and only an event can be a base", hint)
            else:
                self.report.unknown(
                    name, "event", self.event_nodes, "declare it, or include the file that does"
                )
            return None
        if not self.can_open(name, self.open_events, "derives from", "remove one of these bases"):
            return None
        if len(self.open_events) > limits.LINEAGE:
            self.report_lineage(self.open_events[0])
        self.open_events.append(name)
        self.events[name.text] = self.check_event(self.event_nodes[name.text])
        self.open_events.pop()
        return self.events[name.text]

    def report_lineage(self, name: Token) -> None:
        """This one ends the run: every descendant would only repeat it."""
        message = f"`{name.text}` makes a chain longer than the limit of {limits.LINEAGE} events"
        self.report.error(name, message, "derive it from an earlier ancestor")
        self.report.stop_if_failed()

    def check_event(self, node: syntax.Event) -> model.Event | None:
        attributes = read_attributes(node, "event", self.report)
        base = self.event(node.base) if node.base else None
        if base and len(base.lineage) == limits.LINEAGE:
            self.report_lineage(node.name)
        inherited = base.fields if base else []
        own = self.check_fields(node.fields, "argument", inherited)
        event = model.Event(
            node.name.text,
            node.name,
            node.doc,
            (),
            base=base,
            own_fields=own,
            fields=inherited + own,
            id=stable_id(node.name.text),
            priority=self.priority(attributes.priority, base),
            phase=self.phase(attributes.phase, base),
            is_abstract=node.is_abstract,
            is_local=attributes.is_local or bool(base and base.is_local),
        )
        self.apply_was(event, attributes)
        if (node.base and not base) or not self.fits(node.name, event.fields):
            return None
        for field in own:
            if field.holds_ptr and not event.is_local:
                message = f"`{field.name}` holds a `ptr`, which cannot be saved or sent to a peer"
                self.report.error(field.where, message, f"write `@local event {event.name}`, or use an id")
        return event

    def priority(self, written: syntax.Literal | None, base: model.Event | None) -> int:
        if not written:
            return base.priority if base else 0
        i32 = BUILTINS["i32"]
        return self.attempt(lambda: values.integer(written, "a priority", i32.minimum, i32.maximum), 0)

    def phase(self, written: Token | None, base: model.Event | None) -> model.Phase:
        if written and written.text in self.phases:
            return self.phases[written.text]
        if written:
            self.report.unknown(written, "phase", self.phases, f"declare it: `phase {written.text};`")
        return base.phase if base else next(iter(self.phases.values()))
