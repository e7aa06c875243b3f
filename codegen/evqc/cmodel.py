"""The C model: every name and expression that the templates lay out."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import model
from .names import Identifiers

MOST_STRINGS = 3  # that evq_glue_put_strings copies; the tables serve for more


@dataclass(eq=False)
class CConstant:
    name: str
    value: str
    doc: str


@dataclass(eq=False)
class CType:
    """A built-in type or an alias, and the base of the rest."""

    name: str  # as C spells it
    stem: str  # for names made from it
    doc: str = ""
    form: str = "builtin"  # or alias, enum, struct, extern or args
    definition: str = ""  # for an alias, or an extern struct with @c_name: what follows `typedef`
    array: str = ""  # the struct for `[]` of it, if any field is one
    private: str = ""  # how its private identifiers start
    is_reflected: bool = False  # some event uses it

    def declare(self, declarator: str) -> str:
        return f"{self.name}{'' if self.name.endswith('*') else ' '}{declarator}"

    def declare_const(self, declarator: str) -> str:
        return (
            f"{self.name}const {declarator}" if self.name.endswith("*") else f"const {self.name} {declarator}"
        )


@dataclass(eq=False)
class CEnum(CType):
    storage: str = ""
    is_flags: bool = False
    is_distinct: bool = False
    constants: list[CConstant] = field(default_factory=list)
    needs_macros: bool = False  # a C enumerator is an int
    member_rows: list[list[str]] = field(default_factory=list)  # designated initializers
    info_row: list[str] = field(default_factory=list)


@dataclass(eq=False)
class CField:
    field: model.Field
    name: str  # as C spells it
    item: CType  # the type of one item, past any alias
    written: CType  # the same, or the alias
    array: str  # the struct that holds it, if it is a `[]` field
    declaration: str
    owner: CRecord  # where it is declared


@dataclass(eq=False)
class CRecord(CType):
    """A struct, or an event's arguments."""

    base: CRecord | None = None
    fields: list[CField] = field(default_factory=list)  # its own
    paths: list[tuple[str, CField]] = field(default_factory=list)  # all, as in `base.amount`, inherited first
    defaults: list[str] = field(default_factory=list)  # designated initializers for its own fields
    shares_defaults: bool = False  # constructors copy from them
    field_rows: list[list[str]] = field(default_factory=list)
    info_row: list[str] = field(default_factory=list)

    @property
    def has_indirect(self) -> bool:
        """Whether a copy must go deep."""
        return any(member.field.is_indirect for _, member in self.paths)

    def find_strings(self) -> list[str] | None:
        """The paths of its strings, or None if they are many or are not all that a copy must follow."""
        strings: list[str] = []
        for path, member in self.paths:
            if not member.field.is_indirect:
                continue
            # An extern struct may be packed, or spell a string in its own way.
            if (
                member.field.shape != "single"
                or member.field.type.kind == "variant"
                or member.item.form == "extern"
            ):
                return None
            inner = member.item.find_strings() if isinstance(member.item, CRecord) else [""]
            if inner is None or len(strings) + len(inner) > MOST_STRINGS:
                return None
            strings += [f"{path}.{rest}" if rest else path for rest in inner]
        return strings


@dataclass(eq=False)
class CExtern(CRecord):
    title: str = ""  # its name in the schema
    layout: str = ""  # the struct as the schema declares it
    language: str = "C"  # of its header, as in model.Struct
    alignment: int = 0
    checks: list[tuple[str, str]] = field(default_factory=list)


@dataclass(eq=False)
class CEvent:
    event: model.Event
    stem: str
    constant: str
    args: CRecord
    handler: str
    functions: dict[str, str]  # by verb: make, post, send, on, as, encode and decode, or ask for a query
    hash: int  # of its name and layout
    strings: list[str] | None = None  # what evq_glue_put_strings takes last, or None if it needs the tables
    handler_members: list[str] = field(default_factory=list)  # its own, then its ancestors'
    parameters: list[str] = field(default_factory=list)  # these four are the constructor's
    local: str = "args"
    statements: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # in place of the statements, if an initializer will do
    info_row: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """An extern struct's header can change its size without a change to the schema."""
        has_extern = any(field.holds_extern for field in self.event.fields)
        return f"{self.hash:#018x}" + (f" + sizeof({self.args.name})" if has_extern else "")

    @property
    def seen_args(self) -> str:
        """The type of the pointer that its handlers get."""
        return f"{'' if self.event.is_query else 'const '}{self.args.name} *"

    @property
    def verbs(self) -> tuple[str, ...]:
        """The ways to raise it."""
        return () if self.event.is_abstract else ("ask",) if self.event.is_query else ("post", "send")

    @property
    def tag(self) -> str:
        return f"{self.hash & 0xFFFFFFFF:08x}"


@dataclass(eq=False)
class CSchema:
    schema: model.Schema
    names: Identifiers
    modules: list[CSchema]  # these two as in model.Schema
    imports: list[CSchema]
    fingerprint: int
    tag: str  # changes with anything that the header's types and inline functions are made from
    headers: dict[str, str]  # of extern structs, with their quotes or brackets, and the language of each
    phases: list[CConstant]  # none for the implicit `main`
    phase_rows: list[list[str]]
    name_rows: list[tuple[str, str]]  # each name of an event in order, with its constant
    constants: list[CConstant]
    other_arrays: list[CType]  # built-in and imported types that are used with `[]`
    types: list[CType]  # its own, each after those that it uses
    events: list[CEvent]  # in declared order
    events_bases_first: list[CEvent]
    borrowed_bases: list[CEvent]
    by_model: dict[
        model.Type | model.Alias, CType
    ]  # with those that it borrows, each after those that it uses
    by_event: dict[model.Event, CEvent]

    @property
    def prefix(self) -> str:
        return self.names.prefix

    @property
    def reflected(self) -> list[CType]:
        """All that needs tables or defaults in the source file, each after what it refers to."""
        records = (event.args for event in (*self.borrowed_bases, *self.events_bases_first))
        return [type_ for type_ in (*self.by_model.values(), *records) if type_.is_reflected]

    @property
    def member_names(self) -> list[str]:
        """Of every generated struct that this schema's code mentions."""
        records = (*self.by_model.values(), *(event.args for event in self.by_event.values()))
        generated = (each for each in records if isinstance(each, CRecord) and each.form != "extern")
        return list(dict.fromkeys(field.name for record in generated for field in record.fields))
