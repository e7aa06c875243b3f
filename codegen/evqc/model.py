"""The checked model: a schema with every name resolved. It knows nothing of C."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass, field
from typing import ClassVar, Union

from .source import Source, Token


@dataclass(eq=False)
class Builtin:
    depth: ClassVar[int] = 0  # how many declared types lie within one another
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
    namespace: str = field(init=False, default="")  # of a type, an event or a constant
    attributes: dict[str, list[Value]] = field(init=False, default_factory=dict)  # the user's own

    @property
    def full_name(self) -> str:
        return f"{self.namespace}.{self.name}"


@dataclass(eq=False)
class Phase(Named):
    pass


@dataclass(eq=False)
class EnumMember(Named):
    value: int

    @property
    def is_one_bit(self) -> bool:
        return self.value > 0 and self.value & (self.value - 1) == 0


@dataclass(frozen=True)
class Flags:
    """A value of a @flags enum."""

    members: tuple[EnumMember, ...]  # as written

    @property
    def value(self) -> int:
        return functools.reduce(operator.or_, (member.value for member in self.members), 0)


@dataclass(eq=False)
class Enum(Named):
    kind: ClassVar[str] = "enum"
    depth: ClassVar[int] = 1
    storage: Builtin
    members: list[EnumMember]
    is_flags: bool = False  # then each member is one bit, or is made of those that are
    is_distinct: bool = False  # a type of its own in C++

    @property
    def size(self) -> int:
        return self.storage.size


@dataclass(eq=False)
class Alias(Named):
    target: Type  # never another alias
    depth: int
    is_target: bool = False  # its values are evq_targets, which a merge maps to new ids


@dataclass(eq=False)
class Constant(Named):
    type: Builtin | Enum
    alias: Alias | None
    value: Value


@dataclass(eq=False)
class Field(Named):
    """An argument of an event, or a member of a struct."""

    type: Type  # of one item
    alias: Alias | None  # if the type was written as one
    shape: str = "single"  # or "fixed" or "variable"
    length: int = 1  # how many items it holds, unless its shape is variable
    has_default: bool = False
    default: Value = None
    c_name: Token | None = None  # chosen by @c_name

    @property
    def is_target(self) -> bool:
        return bool(self.alias and self.alias.is_target)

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

    @property
    def holds_extern(self) -> bool:
        return isinstance(self.type, Struct) and (self.type.header is not None or self.type.has_extern)


@dataclass(eq=False)
class Struct(Named):
    kind: ClassVar[str] = "struct"
    fields: list[Field]
    header: str | None = None  # for an extern struct, as are the next three
    c_name: str | None = None  # chosen by @c_name
    language: str = "C"  # or "C++", or "either" if only the header's suffix suggests C++
    alignment: int = 0  # given by @align
    size: int = field(init=False)  # without padding
    depth: int = field(init=False)
    has_indirect: bool = field(init=False)
    has_ptr: bool = field(init=False)
    has_extern: bool = field(init=False)

    def __post_init__(self) -> None:
        self.size = max(sum(member.size for member in self.fields), 1)
        self.depth = 1 + max(((member.alias or member.type).depth for member in self.fields), default=0)
        self.has_indirect = any(member.is_indirect for member in self.fields)
        self.has_ptr = any(member.holds_ptr for member in self.fields)
        self.has_extern = any(member.holds_extern for member in self.fields)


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
    is_query: bool

    @property
    def lineage(self) -> list[Event]:
        """The event, then its ancestors, nearest first."""
        return [self, *self.base.lineage] if self.base else [self]

    @property
    def is_serialized(self) -> bool:
        """Whether it can be in a packet or a save."""
        return not (self.is_abstract or self.is_local or self.is_query)


@dataclass(eq=False)
class Schema:
    namespace: Named
    imports: list[Schema]  # those that it names itself
    modules: list[Schema]  # all that it imports, directly or not, each after its own imports
    phases: list[Phase]  # at least one; with those of its imports
    declares_phases: bool  # itself, or through an import
    constants: list[Constant]
    types: list[Alias | Enum | Struct]  # each after those that it uses
    events: list[Event]  # in declared order, with the queries
    sources: list[Source]  # its own

    def name_of(self, item: Builtin | Named) -> str:
        """A type's or an event's name, as this schema writes it."""
        if isinstance(item, Named) and item.namespace != self.namespace.name:
            return item.full_name
        return item.name


Type = Union[Builtin, Enum, Struct]

# A complete value. A list is an array and a dict is a struct. None is a null `ptr` or an empty variant.
Value = Union[None, bool, int, float, str, EnumMember, Flags, list["Value"], dict[str, "Value"]]
