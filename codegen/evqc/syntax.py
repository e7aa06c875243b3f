"""The syntax tree: what a file says, before anything is looked up."""

from __future__ import annotations

from dataclasses import dataclass, field

from .source import Source, Token


@dataclass
class Literal:
    """A number, a character, a run of strings, a name, or names joined by `|`."""

    where: Token
    parts: list[Token]  # without the sign
    is_negative: bool = False

    @property
    def is_name(self) -> bool:
        return len(self.parts) == 1 and self.where.kind == "name"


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
    is_cpp: bool = False  # written `extern "C++"`


@dataclass(eq=False)
class Constant(Named):
    type: Token
    value: Literal


@dataclass(eq=False)
class Event(Named):
    is_abstract: bool
    base: Token | None
    fields: list[Field]
    is_query: bool = False


@dataclass(eq=False)
class Tree:
    """The declarations of a schema and of all that it includes, in reading order."""

    namespaces: list[Named] = field(default_factory=list)
    includes: list[Token] = field(default_factory=list)  # their paths
    imports: list[Import] = field(default_factory=list)
    phases: list[Named] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    types: list[Alias | Enum | Struct] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


@dataclass(eq=False)
class Import:
    """The loader fills in what the path leads to. Every import of one file shares one tree."""

    path: Token
    tree: Tree = field(default_factory=Tree)
    sources: list[Source] = field(default_factory=list)
