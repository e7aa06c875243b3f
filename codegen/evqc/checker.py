"""Turns a syntax tree into the checked model."""

from __future__ import annotations

from functools import partial
from typing import Union

from . import enums, limits, model, syntax, values
from .annotator import Annotator
from .attributes import Attributes
from .diagnostics import Mistake, Report
from .externs import check_extern
from .fields import Fields
from .model import BUILTINS
from .phases import Phases
from .scope import Scope, gather_modules, index, report_unknown
from .source import Source, Token
from .wire import packet_id

_TypeNode = Union[syntax.Alias, syntax.Enum, syntax.Struct]
_Declared = Union[model.Alias, model.Enum, model.Struct]

SPELLINGS = {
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


def check(tree: syntax.Tree, sources: list[Source], report: Report) -> model.Schema:
    """If it reports errors, the model lacks whatever they spoiled."""
    return _check_module(tree, sources, report, {})


def _check_module(
    tree: syntax.Tree, sources: list[Source], report: Report, done: dict[syntax.Tree, model.Schema]
) -> model.Schema:
    if tree not in done:
        errors = report.count
        imports = [(each.path, _check_module(each.tree, each.sources, report, done)) for each in tree.imports]
        if report.count > errors:  # every use of what they spoiled would be another
            report.stop_if_failed()
        done[tree] = _Checker(tree, sources, imports, report).check()
    return done[tree]


class _Checker:
    def __init__(
        self,
        tree: syntax.Tree,
        sources: list[Source],
        imports: list[tuple[Token, model.Schema]],
        report: Report,
    ) -> None:
        self.tree = tree
        self.sources = sources
        self.report = report
        self.namespace = self.check_namespace()
        self.imports = list(dict.fromkeys(schema for _, schema in imports))
        self.modules = gather_modules(self.namespace, imports, report)
        self.namespaces = [self.namespace.name, *(module.namespace.name for module in self.modules)]
        self.types: Scope[_TypeNode, _Declared] = Scope(
            self.namespace.name,
            index(tree.types, "type", report),
            (type_ for module in self.modules for type_ in module.types),
            self.check_type,
            lambda use, cycle: report.error(
                use, f"`{use.text}` contains itself: {cycle}", "refer to the inner one by an index or id"
            ),
        )
        self.events: Scope[syntax.Event, model.Event] = Scope(
            self.namespace.name,
            index(tree.events, "event", report),
            (event for module in self.modules for event in module.events),
            self.check_event,
            lambda use, cycle: report.error(
                use, f"`{use.text}` derives from itself: {cycle}", "remove one of these bases"
            ),
        )
        self.constants: Scope[syntax.Constant, model.Constant] = Scope(
            self.namespace.name,
            index(tree.constants, "constant", report),
            (constant for module in self.modules for constant in module.constants),
            self.check_constant,
            lambda use, cycle: report.error(
                use, f"`{use.text}` is made from itself: {cycle}", "give one of these a value"
            ),
        )
        self.values = values.Values(self.find_constant, self.constants.names)
        self.annotator = Annotator(report)
        self.fields = Fields(self.resolve, self.values, self.annotator, report)
        self.phases = Phases(self.namespace, self.modules, report)
        self.has_distinct_enums = False

    def check(self) -> model.Schema:
        for node in self.tree.namespaces:
            self.has_distinct_enums |= "distinct" in self.annotator.annotate(
                self.namespace, node, "namespace"
            )
        self.phases.declare(self.tree.phases, self.imports, self.annotator)
        self.types.check_all()
        constants = self.constants.check_all()
        events = self.events.check_all()
        self.annotator.check_former_names(events)
        self.check_ids(events)
        self.annotator.evaluate_user_attributes(self.values)
        return model.Schema(
            namespace=self.namespace,
            imports=self.imports,
            modules=self.modules,
            phases=list(self.phases.by_name.values()),
            declares_phases=self.phases.are_declared,
            constants=constants,
            types=self.types.in_order_of_use(),
            events=events,
            sources=self.sources,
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
            if node.name.text != first.text:
                hint = "an included file may repeat the namespace or leave it out; use `import` for another"
                note = (first, f"`{first.text}` is declared here")
                self.report.error(node.name, "a schema has one namespace", hint, note)
        return model.Named(first.text, first, nodes[0].doc, ())

    def check_ids(self, events: list[model.Event]) -> None:
        owners: dict[int, model.Event] = {}
        for event in events:
            other = owners.setdefault(event.id, event)
            if other is not event:
                message = f"`{event.name}` and `{other.name}` hash to the same stable id, {event.id:#010x}"
                hint = "rename either; with @was(its old name), saves that hold it still load"
                self.report.error(event.where, message, hint, (other.where, "the other is here"))

    def report_nesting(self, name: Token) -> None:
        """This one ends the run: everything around it would only repeat it."""
        message = f"`{name.text}` is nested deeper than the limit of {limits.NESTING}"
        self.report.error(name, message, "flatten it")
        self.report.stop_if_failed()

    # ---- Constants ----

    def find_constant(self, name: Token) -> model.Constant | None:
        if name.text not in self.constants:
            if name.text in self.report.skipped_words and "const" in self.report.skipped_words:
                raise Mistake
            return None
        if not (constant := self.constants.get(name)):
            raise Mistake
        return constant

    def check_constant(self, node: syntax.Constant) -> model.Constant | None:
        if len(self.constants.open) > limits.NESTING:
            self.report_nesting(self.constants.open[0])
        if node.name.text in values.WORDS:
            self.report.error(node.name, f"`{node.name.text}` is a built-in value", "choose another name")
            return None
        type_, alias = self.resolve(node.type)
        if not type_:
            return None
        if isinstance(type_, model.Struct) or type_.kind in ("variant", "ptr"):
            hint = "a constant is a number, a bool, a string or an enum"
            self.report.error(node.type, f"a constant cannot be of type `{node.type.text}`", hint)
            return None
        constant = model.Constant(node.name.text, node.name, node.doc, (), type_, alias, None)
        self.annotator.annotate(constant, node, "constant")
        constant.value = self.report.attempt(lambda: self.values.scalar(node.value, constant.type), None)
        return None if constant.value is None else constant

    # ---- Types ----

    def resolve(self, name: Token) -> tuple[model.Type | None, model.Alias | None]:
        """The type that a name stands for, and the alias that it went through."""
        if name.text in SPELLINGS:
            return SPELLINGS[name.text], None
        if name.text in self.types:
            type_ = self.types.get(name)
            return (type_.target, type_) if isinstance(type_, model.Alias) else (type_, None)
        if name.text in _UNSIZED:
            message = f"`{name.text}` is not a schema type: a width must be the same on every platform"
            self.report.error(name, message, f"write {_UNSIZED[name.text]}")
        elif name.text in self.events:
            hint = "declare a struct for the shared arguments, or derive from the event with `:`"
            self.report.error(name, f"`{name.text}` is an event, not a type", hint)
        else:
            hint = "declare it with `struct`, `enum` or `alias`, or include the file that does"
            report_unknown(
                name, "type", [*SPELLINGS, *self.types.names()], hint, self.namespaces, self.report
            )
        return None, None

    def check_type(self, node: _TypeNode) -> _Declared | None:
        if node.name.text in SPELLINGS:
            self.report.error(node.name, f"`{node.name.text}` is a built-in type", "choose another name")
            return None
        if len(self.types.open) > limits.NESTING + 1:
            self.report_nesting(self.types.open[0])
        type_: _Declared | None
        if isinstance(node, syntax.Enum):
            type_ = self.check_enum(node)
        elif isinstance(node, syntax.Struct):
            type_ = self.check_struct(node)
        else:
            type_ = self.check_alias(node)
        if type_ and type_.depth > limits.NESTING:
            self.report_nesting(node.name)
        return type_

    def check_alias(self, node: syntax.Alias) -> model.Alias | None:
        target, inner = self.resolve(node.target)
        if not target:
            return None
        alias = model.Alias(node.name.text, node.name, node.doc, (), target, (inner or target).depth + 1)
        alias.is_target = "target" in self.annotator.annotate(alias, node, "alias") or bool(
            inner and inner.is_target
        )
        if alias.is_target and not (isinstance(target, model.Builtin) and target.is_integer):
            self.report.error(
                node.target, "a target is an integer", "write `u32` or `u64`, or remove @target"
            )
        return alias

    def check_enum(self, node: syntax.Enum) -> model.Enum | None:
        enum = model.Enum(node.name.text, node.name, node.doc, (), BUILTINS["i32"], [])
        attributes = self.annotator.annotate(enum, node, "enum")
        enum.is_flags = "flags" in attributes
        enum.is_distinct = "distinct" in attributes or self.has_distinct_enums
        if not self.choose_storage(enum, node.storage):
            return None
        if not node.members:
            self.report.error(node.name, f"the enum `{node.name.text}` has no members", "add one")
            return None
        for name, written in index(node.members, "member", self.report).items():
            value = self.report.attempt(partial(enums.next_value, enum, written, self.values), None)
            enum.members.append(model.EnumMember(name, written.name, written.doc, (), value or 0))
            self.annotator.annotate(enum.members[-1], written, "member")
            if value is None:
                return None
        enums.check_values(enum, self.report)
        self.annotator.check_former_names(enum.members)
        return enum

    def choose_storage(self, enum: model.Enum, written: Token | None) -> bool:
        if not written:
            enum.storage = BUILTINS["u32" if enum.is_flags else "i32"]
            return True
        storage, _ = self.resolve(written)
        if isinstance(storage, model.Builtin) and storage.is_integer:
            enum.storage = storage
            if enum.is_flags and storage.minimum:
                hint = f"write `u{storage.size * 8}`"
                self.report.error(written, "flags are stored in an unsigned integer", hint)
            return not (enum.is_flags and storage.minimum)
        if storage:
            hint = "write one of `i8` to `i64` or `u8` to `u64`"
            self.report.error(written, "an enum is stored in an integer", hint)
        return False

    def check_struct(self, node: syntax.Struct) -> model.Struct | None:
        fields = self.fields.check_all(node.fields, "member", [])
        struct = model.Struct(node.name.text, node.name, node.doc, (), fields)
        attributes = self.annotator.annotate(struct, node, "extern" if node.header else "struct")
        if len(fields) < len(node.fields) or not self.fields.fits(node.name, fields):
            return None
        if node.header:
            check_extern(struct, node, attributes, self.values, self.report)
        return struct

    # ---- Events ----

    def find_base(self, name: Token) -> model.Event | None:
        if name.text in self.events:
            return self.events.get(name)
        if name.text in self.types:
            hint = f"make it an argument: `{name.text} value;`"
            self.report.error(name, f"`{name.text}` is a type, and only an event can be a base", hint)
        else:
            hint = "declare it, or include the file that does"
            report_unknown(name, "event", self.events.names(), hint, self.namespaces, self.report)
        return None

    def report_lineage(self, name: Token) -> None:
        """This one ends the run: every descendant would only repeat it."""
        message = f"`{name.text}` makes a chain longer than the limit of {limits.LINEAGE} events"
        self.report.error(name, message, "derive it from an earlier ancestor")
        self.report.stop_if_failed()

    def check_event(self, node: syntax.Event) -> model.Event | None:
        if len(self.events.open) > limits.LINEAGE + 1:
            self.report_lineage(self.events.open[0])
        base = self.find_base(node.base) if node.base else None
        if base and len(base.lineage) == limits.LINEAGE:
            self.report_lineage(node.name)
        keyword = "query" if node.is_query else "event"
        if node.base and base and base.is_query != node.is_query:
            message = f"`{node.base.text}` is {'a query' if base.is_query else 'an event'}, and this is not"
            self.report.error(node.base, message, "queries derive from queries, and events from events")
        inherited = base.fields if base else []
        own = self.fields.check_all(node.fields, "argument", inherited)
        event = model.Event(
            node.name.text,
            node.name,
            node.doc,
            (),
            base=base,
            own_fields=own,
            fields=inherited + own,
            id=packet_id(node.name.text, self.namespace.name, bool(self.imports)),
            priority=base.priority if base else 0,
            phase=self.phases.default_for(base),
            is_abstract=node.is_abstract,
            is_local=bool(base and base.is_local),
            is_query=node.is_query,
        )
        if node.attributes:
            self.apply_event_attributes(event, self.annotator.annotate(event, node, keyword))
        if (node.base and not base) or not self.fields.fits(node.name, event.fields):
            return None
        for field in own:
            if field.holds_ptr and not event.is_local:
                message = f"`{field.name}` holds a `ptr`, which cannot be saved or sent to a peer"
                self.report.error(
                    field.where, message, f"write `@local {keyword} {event.name}`, or use an id"
                )
        return event

    def apply_event_attributes(self, event: model.Event, attributes: Attributes) -> None:
        event.is_local |= "local" in attributes
        if priority := attributes.argument("priority"):
            i32 = BUILTINS["i32"]
            evaluate = partial(self.values.integer, priority, "a priority", i32.minimum, i32.maximum)
            event.priority = self.report.attempt(evaluate, 0)
        if phase := attributes.argument("phase"):
            event.phase = self.phases.find(phase.where) or event.phase
