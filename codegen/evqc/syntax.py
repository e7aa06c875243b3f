"""The syntax tree: what a file says, before anything is looked up."""

from __future__ import annotations

from dataclasses import dataclass, field

from .source import Token


@dataclass
class Literal:
    """A number, character, name or run of strings."""

    where: Token
    parts: list[Token]  # without the sign
    is_negative: bool = False


@dataclass
class BraceList:
    where: Token
    items: list[tuple[Token | None, Literal | BraceList]]  # each with its `.member =`, if any


@dataclass
class Attribute:
    name: Token
    arguments: list[Literal]


@dataclass(eq=False)
class Named:
    name: Token
    doc: str
    attributes: list[Attribute]


@dataclass(eq=False)
class Field(Named):
    type: Token
    is_array: bool = False
    length: Literal | None = None
    default: Literal | BraceList | None = None


@dataclass(eq=False)
class EnumMember(Named):
    value: Literal | None


@dataclass(eq=False)
class Alias(Named):
    target: Token


@dataclass(eq=False)
class Enum(Named):
    storage: Token | None
    members: list[EnumMember]


@dataclass(eq=False)
class Struct(Named):
    header: Token | None  # for an extern struct
    fields: list[Field]


@dataclass(eq=False)
class Event(Named):
    is_abstract: bool
    base: Token | None
    fields: list[Field]


@dataclass
class Tree:
    """The declarations of a schema and of all that it includes, in reading order."""

    namespaces: list[Named] = field(default_factory=list)
    phases: list[Named] = field(default_factory=list)
    types: list[Alias | Enum | Struct] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
