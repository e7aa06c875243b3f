"""Lowers the checked model to the C model."""

from __future__ import annotations

from . import ctext, model, reserved, tables, wire
from .cmodel import CConstant, CEnum, CEvent, CField, CRecord, CSchema, CType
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
_VERBS = ("make", "post", "send", "on", "as", "encode", "decode")


def lower(schema: model.Schema, report: Report) -> CSchema:
    return _Lowering(schema, report).lower()


class _Lowering:
    def __init__(self, schema: model.Schema, report: Report) -> None:
        self.schema = schema
        self.report = report
        self.names = Identifiers(schema.namespace, report)
        self.types: dict[model.Type | model.Alias, CType] = {
            builtin: CType(_C_NAMES[name], name) for name, builtin in model.BUILTINS.items()
        }
        self.constants: dict[model.EnumMember, str] = {}
        self.initializers = Initializers(self.constants)
        self.events: dict[model.Event, CEvent] = {}
        self.bases_first: dict[model.Event, CEvent] = {}
        self.phases: dict[model.Phase, CConstant] = {}

    def lower(self) -> CSchema:
        """Names come first, because a field must give way to any of them."""
        self.name_everything()
        structs = [type_ for type_ in self.schema.types if isinstance(type_, model.Struct)]
        for struct in structs:
            self.spell_fields(self.record(struct), struct.fields)
        for event in self.schema.events:
            self.spell_event(event)
        self.report.stop_if_failed()
        for struct in structs:
            self.complete_record(self.record(struct), struct.name)
        for lowered in self.bases_first.values():
            self.complete_event(lowered)
        headers = dict.fromkeys(struct.header for struct in structs if struct.header)
        return CSchema(
            schema=self.schema,
            prefix=self.names.prefix,
            fingerprint=wire.fingerprint(self.schema),
            headers=[header if header.startswith("<") else f'"{header}"' for header in headers],
            phases=list(self.phases.values()),
            phase_rows=[tables.named_row(phase) for phase in self.schema.phases],
            builtin_arrays=[self.types[each] for each in model.BUILTINS.values() if self.types[each].array],
            types=[self.types[type_] for type_ in self.schema.types],
            events=list(self.events.values()),
            events_bases_first=list(self.bases_first.values()),
            by_model=self.types,
        )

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
            self.types[type_] = self.name_type(type_)
            if isinstance(type_, model.Struct):
                self.name_arrays(type_.fields)
        for event in self.schema.events:
            self.events[event] = self.name_event(event)
            self.name_arrays(event.own_fields)

    def name_type(self, type_: model.Alias | model.Enum | model.Struct) -> CType:
        stem = self.names.stem(type_)
        name = self.names.lower(stem, type_)
        if isinstance(type_, model.Alias):
            return CType(name, stem, type_.doc, "alias", self.types[type_.target].declare(name))
        if isinstance(type_, model.Enum):
            return self.name_enum(type_, CEnum(name, stem, type_.doc, "enum"))
        if not type_.header:
            return CRecord(name, stem, type_.doc, "struct", private=name)
        return CRecord(self.names.extern(type_), stem, type_.doc, "extern", private=name)

    def name_enum(self, source: model.Enum, enum: CEnum) -> CEnum:
        enum.definition = self.types[source.storage].declare(enum.name)
        enum.needs_macros = not all(ctext.fits_int(member.value) for member in source.members)
        for member in source.members:
            name = self.constants[member] = self.names.upper(f"{enum.stem}_{self.names.stem(member)}", member)
            storage = source.storage if enum.needs_macros else model.BUILTINS["i32"]
            enum.constants.append(CConstant(name, ctext.integer(member.value, storage), member.doc))
        tables.reflect_enum(enum, source)
        return enum

    def name_arrays(self, fields: list[model.Field]) -> None:
        for field in fields:
            if field.shape == "variable" and not (item := self.types[field.alias or field.type]).array:
                owner = model.Named(f"{(field.alias or field.type).name}[]", field.where, "", ())
                item.array = self.names.lower(f"{item.stem}_array", owner)

    def name_event(self, event: model.Event) -> CEvent:
        stem = self.names.stem(event)
        constant = self.names.upper(f"event_{stem}", event)
        args = self.names.lower(f"{stem}_args", event)
        return CEvent(
            event,
            stem,
            constant,
            CRecord(args, f"{stem}_args", event.doc, "args", private=args),
            handler=self.names.lower(f"{stem}_handler", event),
            functions={verb: self.names.lower(f"{verb}_{stem}", event) for verb in _VERBS},
        )

    # ---- Fields ----

    def spell_event(self, event: model.Event) -> CEvent:
        lowered = self.events[event]
        if event not in self.bases_first:
            lowered.args.base = self.spell_event(event.base).args if event.base else None
            self.spell_fields(lowered.args, event.own_fields)
            self.bases_first[event] = lowered
        return lowered

    def spell_fields(self, record: CRecord, fields: list[model.Field]) -> None:
        if record.base:
            record.paths = [(f"base.{path}", field) for path, field in record.base.paths]
        taken = {field.name: field.field for _, field in record.paths}  # they share a constructor
        for field in fields:
            name = self.spell_member(record, field)
            if (other := taken.setdefault(name, field)) is not field:
                self.names.clash(name, field, other)
            written = self.types[field.alias or field.type]
            is_variable = field.shape == "variable"
            declaration = f"{written.array} {name}" if is_variable else written.declare(name + field.brackets)
            record.fields.append(CField(field, name, self.types[field.type], written, declaration, record))
            record.paths.append((name, record.fields[-1]))

    def spell_member(self, record: CRecord, field: model.Field) -> str:
        if record.form != "extern":
            return "base_" if record.base and field.name == "base" else self.names.member(field)
        if field.name in reserved.KEYWORDS:
            message = f"`{field.name}` is a keyword, so it cannot be a member of an extern struct"
            self.report.error(field.where, message, "spell each member as the header does")
        return field.name

    # ---- Defaults, constructors and tables ----

    def complete_record(self, record: CRecord, name: str) -> None:
        for field in record.fields:
            if field.field.has_default:
                record.defaults.append(
                    f".{field.name} = {self.initializers.of_field(field, field.field.default)}"
                )
            if record.form == "extern":
                field.type_test = _type_test(field)
        tables.reflect_record(record, name)

    def complete_event(self, lowered: CEvent) -> None:
        event = lowered.event
        self.complete_record(lowered.args, event.name)
        tables.mark_reflected(lowered.args)
        base = self.events[event.base] if event.base else None
        if event.phase is not self.schema.phases[0]:
            lowered.phase = self.phases[event.phase].name
        lowered.priority = ctext.integer(event.priority, model.BUILTINS["i32"])
        lowered.info_row = tables.event_row(lowered, base, self.names.prefix)
        lowered.handler_members = [f"on_{lowered.stem}", *(base.handler_members if base else ())]
        if not event.is_abstract:
            self.build_constructor(lowered)

    def build_constructor(self, lowered: CEvent) -> None:
        taken = {field.name for _, field in lowered.args.paths}
        while lowered.local in taken or lowered.local in self.names:
            lowered.local = f"new_{lowered.local}"
        root, root_path = lowered.args, lowered.local
        while root.base:
            root, root_path = root.base, f"{root_path}.base"
        if not root.fields:
            lowered.statements.append(f"{root_path}.unused = 0;")
        is_flat = not lowered.args.base and all(field.field.shape != "fixed" for field in lowered.args.fields)
        for path, field in lowered.args.paths:
            place, source, name = f"{lowered.local}.{path}", field.field, field.name
            value = self.default_expression(field) if source.has_default else name
            if is_flat:
                lowered.values.append(value)
            elif source.shape != "fixed":
                lowered.statements.append(f"{place} = {value};")
            elif source.has_default:
                lowered.statements.append(f"memcpy({place}, {value}, sizeof {place});")
            else:
                lowered.statements.append(f"memset({place}, 0, sizeof {place});")
                lowered.statements.append(f"if ({name}) memcpy({place}, {name}, sizeof {place});")
            if not source.has_default:
                is_array = source.shape == "fixed"
                lowered.parameters.append(
                    field.written.declare_const(name + source.brackets) if is_array else field.declaration
                )

    def default_expression(self, field: CField) -> str:
        """Compound defaults are written in the source file, as no one initializer suits both C and C++17."""
        source = field.field
        if source.shape == "single" and source.type.kind not in ("struct", "variant"):
            return self.initializers.of_field(field, source.default)
        field.owner.shares_defaults = True
        return f"{field.owner.private}_defaults_.{field.name}"


def _type_test(field: CField) -> str:
    type_ = field.field.type
    item = f"EVQ_MEMBER_({field.owner.name}, {field.name}{'[0]' if field.field.shape == 'fixed' else ''})"
    if isinstance(type_, model.Builtin) and type_.is_integer:
        return f"EVQ_IS_{'SIGNED' if type_.minimum else 'UNSIGNED'}_({item}) && sizeof {item} == {type_.size}"
    if isinstance(type_, model.Enum):  # compilers disagree about the sign of a C enum
        return f"EVQ_IS_INTEGER_({item}) && sizeof {item} == {type_.size}"
    if type_.kind == "ptr":  # it may point to anything
        return f"!EVQ_IS_INTEGER_({item}) && sizeof {item} == sizeof(void *)"
    return f"EVQ_IS_({field.item.name}, {item})"
