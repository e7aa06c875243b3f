"""Lowers the checked model to the C model.

An import is lowered first and by itself, so that its names are those of its own header. The schema then
borrows what it uses: a copy with the same public names, for which it writes its own tables and serializers.
"""

from __future__ import annotations

from dataclasses import replace

from . import cexterns, ctext, model, reserved, tables, wire
from .cmodel import MOST_STRINGS, CConstant, CEnum, CEvent, CExtern, CField, CRecord, CSchema, CType
from .constructors import build_constructor
from .diagnostics import Report
from .initializers import Initializers
from .names import Identifiers

_C_NAMES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
    "f32": "float",
    "f64": "double",
    "string": "const char *",
    "variant": "evq_variant",
    "ptr": "void *",
}
_SCHEMA_NAMES = ("schema", "event_type", "handlers", "dispatch", "encode", "decode", "peek_type")
_SCHEMA_CONSTANTS = ("num_events", "num_phases", "handler")
# Each is claimed for every event, so that making one abstract or @local and back cannot cause a clash.
_EVENT_VERBS = ("make", "post", "send", "on", "as", "encode", "decode")
_QUERY_VERBS = ("make", "ask", "on", "as")
_LANGUAGES = ("C", "either", "C++")  # each says more of a header than the one before


def lower(schema: model.Schema, report: Report) -> CSchema:
    return name_in_c(schema, report).complete()


def name_in_c(schema: model.Schema, report: Report) -> Lowering:
    """The half of lowering that finds mistakes, which is all that an editor waits for."""
    done: dict[str, CSchema] = {}

    def begin(module: model.Schema) -> Lowering:
        modules = {each.namespace.name: done[each.namespace.name] for each in module.modules}
        lowering = Lowering(module, modules, report)
        lowering.name()
        return lowering

    for module in schema.modules:
        done[module.namespace.name] = begin(module).complete()
    return begin(schema)


class Lowering:
    def __init__(self, schema: model.Schema, modules: dict[str, CSchema], report: Report) -> None:
        self.schema = schema
        self.modules = modules
        self.report = report
        self.names = Identifiers(schema.namespace, [module.names for module in modules.values()], report)
        self.types: dict[model.Type | model.Alias, CType] = {
            builtin: CType(_C_NAMES[name], name) for name, builtin in model.BUILTINS.items()
        }
        self.members: dict[model.EnumMember, str] = {}
        self.initializers = Initializers(self.members)
        self.events: dict[model.Event, CEvent] = {}  # with borrowed bases
        self.bases_first: dict[model.Event, CEvent] = {}
        self.phases: dict[model.Phase, CConstant] = {}
        self.constants: dict[model.Constant, CConstant] = {}
        self.layouts = wire.Layouts()
        self.hashes: dict[model.Event, int] = {}
        self.languages: dict[str, str] = {}  # by header

    def name(self) -> None:
        """Names come first, because a field must give way to any of them."""
        self.name_everything()
        for struct in self.structs():
            if self.is_own(struct):
                self.spell_fields(self.record(struct), struct.fields)
        for event in self.schema.events:
            self.spell_event(event)
        self.report.stop_if_failed()

    def structs(self) -> list[model.Struct]:
        return [type_ for type_ in self.types if isinstance(type_, model.Struct)]

    def complete(self) -> CSchema:
        """Call it once, after `name`."""
        for struct in self.structs():
            self.complete_record(self.record(struct), struct.name)
        for lowered in self.bases_first.values():
            self.complete_event(lowered)
        own_types = [self.types[type_] for type_ in self.schema.types]
        return CSchema(
            schema=self.schema,
            names=self.names,
            modules=list(self.modules.values()),
            imports=[self.modules[module.namespace.name] for module in self.schema.imports],
            fingerprint=wire.fingerprint(self.schema),
            tag=self.make_tag(),
            name_rows=tables.name_rows([self.events[event] for event in self.schema.events]),
            headers={h if h.startswith("<") else f'"{h}"': each for h, each in self.languages.items()},
            phases=list(self.phases.values()),
            phase_rows=[tables.named_row(phase) for phase in self.schema.phases],
            constants=list(self.constants.values()),
            other_arrays=[each for key, each in self.types.items() if each.array and not self.is_own(key)],
            types=own_types,
            events=[self.events[event] for event in self.schema.events],
            events_bases_first=[each for event, each in self.bases_first.items() if self.is_own(event)],
            borrowed_bases=[each for event, each in self.bases_first.items() if not self.is_own(event)],
            by_model=self.types,
            by_event=self.events,
        )

    def make_tag(self) -> str:
        parts = [str(self.events[event].hash) for event in self.schema.events]
        for type_, lowered in self.types.items():
            parts += (
                lowered.name,
                self.layouts.of_item(type_.target if isinstance(type_, model.Alias) else type_),
            )
        for each in self.events.values():
            parts += (*each.parameters, *each.args.defaults)
        return wire.digest("\n".join(parts))[:8]

    def hash_of(self, event: model.Event) -> int:
        if event not in self.hashes:
            self.hashes[event] = self.layouts.key(event, self.hash_of(event.base) if event.base else 0)
        return self.hashes[event]

    def is_own(self, item: model.Builtin | model.Named) -> bool:
        return isinstance(item, model.Named) and item.namespace == self.schema.namespace.name

    def record(self, struct: model.Struct) -> CRecord:
        record = self.types[struct]
        assert isinstance(record, CRecord)
        return record

    # ---- Names at file scope ----

    def name_everything(self) -> None:
        for name in _SCHEMA_NAMES:
            self.names.lower(name, None)
        for name in _SCHEMA_CONSTANTS:
            self.names.upper(name, None)
        for index, phase in enumerate(self.schema.phases if self.schema.declares_phases else []):
            constant = self.names.upper(f"phase_{self.names.stem(phase)}", phase)
            self.phases[phase] = CConstant(constant, str(index), phase.doc)
        for type_ in self.schema.types:
            if isinstance(type_, model.Struct) and type_.header:
                known = self.languages.get(type_.header, "C")
                self.languages[type_.header] = max(known, type_.language, key=_LANGUAGES.index)
        for type_ in self.schema.types:
            if isinstance(type_, model.Struct):
                self.borrow_types(type_.fields)
            self.types[type_] = self.name_type(type_)
            if isinstance(type_, model.Struct):
                self.name_arrays(type_.fields)
        for event in self.schema.events:
            self.events[event] = self.name_event(event)
            self.borrow_types(event.own_fields)
            self.name_arrays(event.own_fields)
            if event.base and not self.is_own(event.base):
                self.borrow_event(event.base)
        for each in self.schema.constants:
            value = self.initializers.of_constant(each, self.type_of(each.type))
            self.constants[each] = CConstant(self.names.upper(self.names.stem(each), each), value, each.doc)

    def name_type(self, type_: model.Alias | model.Enum | model.Struct) -> CType:
        stem = self.names.stem(type_)
        name = self.names.lower(stem, type_)
        if isinstance(type_, model.Alias):
            return CType(name, stem, type_.doc, "alias", self.type_of(type_.target).declare(name))
        if isinstance(type_, model.Enum):
            return self.name_enum(type_, CEnum(name, stem, type_.doc, "enum", private=name))
        if not type_.header:
            return CRecord(name, stem, type_.doc, "struct", private=name)
        return CExtern(
            name if type_.c_name else self.names.extern(type_),
            stem,
            type_.doc,
            "extern",
            definition=f"{type_.c_name} {name}" if type_.c_name else "",
            private=name,
            title=type_.name,
            layout=f"{name}_layout_",
            language=self.languages[type_.header],
            alignment=type_.alignment,
        )

    def name_enum(self, source: model.Enum, enum: CEnum) -> CEnum:
        enum.storage = self.types[source.storage].name
        enum.is_flags, enum.is_distinct = source.is_flags, source.is_distinct
        enum.needs_macros = not all(ctext.fits_int(member.value) for member in source.members)
        for member in source.members:
            name = self.members[member] = self.names.upper(f"{enum.stem}_{self.names.stem(member)}", member)
            storage = source.storage if enum.needs_macros else model.BUILTINS["i32"]
            value = (ctext.bits if source.is_flags else ctext.integer)(member.value, storage)
            enum.constants.append(CConstant(name, value, member.doc))
        tables.reflect_enum(enum, source)
        return enum

    def name_arrays(self, fields: list[model.Field]) -> None:
        for field in fields:
            if field.shape == "variable" and not (item := self.types[field.alias or field.type]).array:
                owner = model.Named(
                    f"{self.schema.name_of(field.alias or field.type)}[]", field.where, "", ()
                )
                item.array = self.names.lower(f"{item.stem}_array", owner)

    def name_event(self, event: model.Event) -> CEvent:
        stem = self.names.stem(event)
        constant = self.names.upper(f"event_{stem}", event)
        args = self.names.lower(f"{stem}_args", event)
        verbs = _QUERY_VERBS if event.is_query else _EVENT_VERBS
        return CEvent(
            event,
            stem,
            constant,
            CRecord(args, f"{stem}_args", event.doc, "args", private=args),
            handler=self.names.lower(f"{stem}_handler", event),
            functions={verb: self.names.lower(f"{verb}_{stem}", event) for verb in verbs},
            hash=self.hash_of(event),
        )

    # ---- What comes from imports ----

    def type_of(self, type_: model.Type | model.Alias) -> CType:
        """An own type has been named by now, since each comes after those that it uses."""
        if type_ not in self.types:
            assert isinstance(type_, model.Named)
            module = self.modules[type_.namespace]
            original = module.by_model[type_]
            private = self.names.borrowed(original.private or original.name, type_)
            copy = replace(original, stem=f"{module.prefix}_{original.stem}", private=private, array="")
            copy.is_reflected = False
            if isinstance(copy, CRecord):
                self.borrow_fields(copy)
            if isinstance(copy, CEnum) and isinstance(type_, model.Enum):
                self.members.update(zip(type_.members, (constant.name for constant in copy.constants)))
                tables.reflect_enum(copy, type_)
            self.types[type_] = copy
        return self.types[type_]

    def borrow_types(self, fields: list[model.Field]) -> None:
        for field in fields if self.modules else ():
            self.type_of(field.type)
            self.type_of(field.alias or field.type)

    def borrow_event(self, event: model.Event) -> CEvent:
        if event not in self.events:
            original = self.modules[event.namespace].by_event[event]
            args = replace(original.args, private=self.names.borrowed(original.args.name, event))
            args.base = self.borrow_event(event.base).args if event.base else None
            args.is_reflected = args.shares_defaults = False
            self.borrow_fields(args)
            self.events[event] = self.bases_first[event] = replace(original, args=args)
        return self.events[event]

    def borrow_fields(self, record: CRecord) -> None:
        record.fields = [replace(f, item=self.type_of(f.field.type), owner=record) for f in record.fields]
        record.paths = _inherited_paths(record) + [(field.name, field) for field in record.fields]

    # ---- Fields ----

    def spell_event(self, event: model.Event) -> CEvent:
        lowered = self.events[event]
        if event not in self.bases_first:
            lowered.args.base = self.spell_event(event.base).args if event.base else None
            self.spell_fields(lowered.args, event.own_fields)
            self.bases_first[event] = lowered
        return lowered

    def spell_fields(self, record: CRecord, fields: list[model.Field]) -> None:
        record.paths = _inherited_paths(record)
        taken = {field.name: field.field for _, field in record.paths}  # they share a constructor
        for field in fields:
            name = self.spell_member(record, field)
            if (other := taken.setdefault(name, field)) is not field:
                self.names.clash(name, field, other)
            written = self.types[field.alias or field.type]
            array = written.array if field.shape == "variable" else ""
            declaration = f"{array} {name}" if array else written.declare(name + field.brackets)
            record.fields.append(
                CField(field, name, self.types[field.type], written, array, declaration, record)
            )
            record.paths.append((name, record.fields[-1]))

    def spell_member(self, record: CRecord, field: model.Field) -> str:
        if field.c_name:
            return self.names.chosen_member(field.c_name, record.form == "extern", bool(record.base))
        if record.form != "extern":
            return "base_" if record.base and field.name == "base" else self.names.member(field)
        if field.name in reserved.KEYWORDS:
            message = f"`{field.name}` is a keyword, so it cannot be a member of an extern struct"
            self.report.error(field.where, message, "spell each member as the header does")
        return field.name

    # ---- Defaults, constructors and tables ----

    def complete_record(self, record: CRecord, name: str) -> None:
        record.defaults = [
            f".{field.name} = {self.initializers.of_field(field, field.field.default)}"
            for field in record.fields
            if field.field.has_default
        ]
        if isinstance(record, CExtern):
            record.checks = cexterns.checks(record)
        tables.reflect_record(record, name)

    def complete_event(self, lowered: CEvent) -> None:
        event = lowered.event
        self.complete_record(lowered.args, event.name)
        tables.mark_reflected(lowered.args)
        base = self.events[event.base] if event.base else None
        if not self.is_own(event):
            lowered.args.field_rows = []  # its descendants list its fields, and need only its defaults
            lowered.info_row = tables.stub_row(lowered, base)
            return
        phase = self.phases[event.phase].name if event.phase is not self.schema.phases[0] else None
        lowered.info_row = tables.event_row(lowered, base, phase, self.names.prefix)
        lowered.strings = paths = lowered.args.find_strings()
        if paths:
            unused = MOST_STRINGS - len(paths) if len(paths) > 1 else 0
            lowered.strings = [f"&args.{path}" for path in paths] + ["NULL"] * unused
        own_base = base if base and self.is_own(base.event) else None
        lowered.handler_members = [f"on_{lowered.stem}", *(own_base.handler_members if own_base else ())]
        if not event.is_abstract:
            build_constructor(lowered, self.names, self.initializers)


def _inherited_paths(record: CRecord) -> list[tuple[str, CField]]:
    return [(f"base.{path}", field) for path, field in record.base.paths] if record.base else []
