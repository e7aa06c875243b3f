"""The C model: every name and expression that the templates lay out."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import model
from .names import Identifiers

_LARGEST_QUICK = 256  # EVQ_GLUE_LARGEST_QUICK in glue.h


def _padded_size(fields: list[model.Field]) -> int:
    """No less than the size of a C struct with these fields."""
    total = 0
    for member in fields:
        item = _padded_size(member.type.fields) if isinstance(member.type, model.Struct) else member.type.size
        total += (max(item, 1) * member.length + 7) // 8 * 8
    return total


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

    @property
    def is_small_and_plain(self) -> bool:
        """Whether it can be posted the quick way, on every platform."""
        fields = [member.field for _, member in self.paths]
        if self.has_indirect or sum(member.size for member in fields) > _LARGEST_QUICK:
            return False
        # An empty base takes a byte too.
        return _padded_size(fields) + (8 if self.base else 0) <= _LARGEST_QUICK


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
    handler_members: list[str] = field(default_factory=list)  # its own, then its ancestors'
    parameters: list[str] = field(default_factory=list)  # these four are the constructor's
    local: str = "args"
    statements: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # in place of the statements, if an initializer will do
    phase: str = "0"  # these two as C spells them
    priority: str = "0"
    info_row: list[str] = field(default_factory=list)

    @property
    def is_quick(self) -> bool:
        """Whether it is posted, sent and delivered the quick ways in glue.h."""
        return not self.event.is_abstract and self.args.is_small_and_plain


@dataclass(eq=False)
class CSchema:
    schema: model.Schema
    names: Identifiers
    modules: list[CSchema]  # these two as in model.Schema
    imports: list[CSchema]
    fingerprint: int
    headers: dict[str, str]  # of extern structs, with their quotes or brackets, and the language of each
    phases: list[CConstant]  # none for the implicit `main`
    phase_rows: list[list[str]]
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
