"""The checked model: a schema with every name resolved. It knows nothing of C."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Union

from .source import Source, Token


@dataclass(eq=False)
class Builtin:
    name: str
    size: int  # in memory, on a 64-bit machine
    minimum: int = 0  # these two are for integers
    maximum: int = 0

    @property
    def kind(self) -> str:
        return self.name

    @property
    def is_integer(self) -> bool:
        return self.maximum > 0

    @property
    def is_float(self) -> bool:
        return self.name in ("f32", "f64")


BUILTINS = {
    builtin.name: builtin
    for builtin in (
        Builtin("bool", 1),
        *(Builtin(f"i{bits}", bits // 8, -(1 << bits - 1), (1 << bits - 1) - 1) for bits in (8, 16, 32, 64)),
        *(Builtin(f"u{bits}", bits // 8, 0, (1 << bits) - 1) for bits in (8, 16, 32, 64)),
        Builtin("f32", 4),
        Builtin("f64", 8),
        Builtin("string", 8),
        Builtin("variant", 16),
        Builtin("ptr", 8),
    )
}


@dataclass(eq=False)
class Named:
    name: str
    where: Token
    doc: str
    former_names: tuple[str, ...]


@dataclass(eq=False)
class Phase(Named):
    pass


@dataclass(eq=False)
class EnumMember(Named):
    value: int


@dataclass(eq=False)
class Enum(Named):
    kind: ClassVar[str] = "enum"
    storage: Builtin
    members: list[EnumMember]

    @property
    def size(self) -> int:
        return self.storage.size


@dataclass(eq=False)
class Alias(Named):
    target: Type  # never another alias


@dataclass(eq=False)
class Field(Named):
    """An argument of an event, or a member of a struct."""

    type: Type  # of one item
    alias: Alias | None  # if the type was written as one
    shape: str = "single"  # or "fixed" or "variable"
    length: int = 1  # how many items it holds, unless its shape is variable
    has_default: bool = False
    default: Value = None

    @property
    def size(self) -> int:
        return 16 if self.shape == "variable" else self.type.size * self.length

    @property
    def brackets(self) -> str:
        return "" if self.shape == "single" else "[]" if self.shape == "variable" else f"[{self.length}]"

    @property
    def is_indirect(self) -> bool:
        """Whether copying it means following a pointer."""
        if self.shape == "variable" or self.type.kind in ("string", "variant"):
            return True
        return isinstance(self.type, Struct) and self.type.has_indirect

    @property
    def holds_ptr(self) -> bool:
        return self.type.kind == "ptr" or (isinstance(self.type, Struct) and self.type.has_ptr)


@dataclass(eq=False)
class Struct(Named):
    kind: ClassVar[str] = "struct"
    fields: list[Field]
    header: str | None = None  # for an extern struct
    size: int = field(init=False)  # without padding
    has_indirect: bool = field(init=False)
    has_ptr: bool = field(init=False)

    def __post_init__(self) -> None:
        self.size = max(sum(member.size for member in self.fields), 1)
        self.has_indirect = any(member.is_indirect for member in self.fields)
        self.has_ptr = any(member.holds_ptr for member in self.fields)


@dataclass(eq=False)
class Event(Named):
    base: Event | None
    own_fields: list[Field]
    fields: list[Field]  # the inherited ones first
    id: int
    priority: int
    phase: Phase
    is_abstract: bool
    is_local: bool

    @property
    def lineage(self) -> list[Event]:
        """The event, then its ancestors, nearest first."""
        return [self, *self.base.lineage] if self.base else [self]

    @property
    def is_serialized(self) -> bool:
        """Whether it can be in a packet or a save."""
        return not self.is_abstract and not self.is_local


@dataclass(eq=False)
class Schema:
    namespace: Named
    phases: list[Phase]  # at least one
    declares_phases: bool
    types: list[Alias | Enum | Struct]  # each after those that it uses
    events: list[Event]  # in declared order
    sources: list[Source]


Type = Union[Builtin, Enum, Struct]

# A complete value. A list is an array and a dict is a struct. None is a null `ptr` or an empty variant.
Value = Union[None, bool, int, float, str, EnumMember, list["Value"], dict[str, "Value"]]
