"""The C model: every name and expression that the templates lay out."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import model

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
    definition: str = ""  # what an alias or an enum is a typedef of
    array: str = ""  # the struct for `[]` of it, if any field is one

    def declare(self, declarator: str) -> str:
        return f"{self.name}{'' if self.name.endswith('*') else ' '}{declarator}"

    def declare_const(self, declarator: str) -> str:
        return (
            f"{self.name}const {declarator}" if self.name.endswith("*") else f"const {self.name} {declarator}"
        )


@dataclass(eq=False)
class CEnum(CType):
    constants: list[CConstant] = field(default_factory=list)
    needs_macros: bool = False  # a C enumerator is an int
    member_rows: list[list[str]] = field(default_factory=list)  # designated initializers
    info_row: list[str] = field(default_factory=list)
    is_reflected: bool = False  # some event uses it


@dataclass(eq=False)
class CField:
    field: model.Field
    name: str  # as C spells it
    item: CType  # the type of one item, past any alias
    written: CType  # the same, or the alias
    declaration: str
    owner: CRecord  # where it is declared
    type_test: str = ""  # in an extern struct: a constant expression that holds if the engine's type agrees


@dataclass(eq=False)
class CRecord(CType):
    """A struct, or an event's arguments."""

    private: str = ""  # how its private identifiers start
    base: CRecord | None = None
    fields: list[CField] = field(default_factory=list)  # its own
    paths: list[tuple[str, CField]] = field(default_factory=list)  # all, as in `base.amount`, inherited first
    defaults: list[str] = field(default_factory=list)  # designated initializers for its own fields
    shares_defaults: bool = False  # constructors copy from them
    field_rows: list[list[str]] = field(default_factory=list)
    info_row: list[str] = field(default_factory=list)
    is_reflected: bool = False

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
class CEvent:
    event: model.Event
    stem: str
    constant: str
    args: CRecord
    handler: str
    functions: dict[str, str]  # by verb: make, post, send, on, as, encode and decode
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
    prefix: str
    fingerprint: int
    headers: list[str]  # of extern structs, with their quotes or brackets
    phases: list[CConstant]  # those that the schema declares
    phase_rows: list[list[str]]
    builtin_arrays: list[CType]
    types: list[CType]  # each after those that it uses
    events: list[CEvent]  # in declared order
    events_bases_first: list[CEvent]
    by_model: dict[model.Type | model.Alias, CType]
