"""Checks written values against their types, and fills in what a brace list leaves out."""

from __future__ import annotations

import math
import struct

from . import limits, literals, syntax
from .diagnostics import did_you_mean
from .literals import mistake
from .model import BUILTINS, Builtin, Enum, Field, Struct, Type, Value
from .source import Token

_NULLS = ("NULL", "nullptr")
_WORDS: dict[str, dict[str, Value]] = {
    "bool": {"true": True, "false": False},
    "string": dict.fromkeys(_NULLS, ""),
    "variant": {"true": True, "false": False, "nothing": None},
    "ptr": dict.fromkeys(_NULLS),
}
_EXAMPLES = {
    "bool": "write `true` or `false`",
    "string": "write text in double quotes",
    "variant": "write `nothing`, `true`, `false`, a number or a string",
    "ptr": "the only `ptr` that a schema can give is `NULL`",
}
_ZEROS: dict[str, Value] = {"bool": False, "f32": 0.0, "f64": 0.0, "string": "", "variant": None, "ptr": None}


def integer(literal: syntax.Literal, what: str, minimum: int, maximum: int) -> int:
    """Raises CompileError unless the literal is an integer in the range."""
    value = literals.read(literal)
    hint = f"write a whole number from {minimum} to {maximum}"
    if not isinstance(value, int):
        raise mistake(literal.where, f"expected an integer for {what}", hint)
    if not minimum <= value <= maximum:
        raise mistake(literal.where, f"`{literal.where.text}` is out of range for {what}", hint)
    return value


def to_f32(value: float) -> float:
    """The nearest f32. Raises OverflowError if there is none."""
    return float(struct.unpack("<f", struct.pack("<f", value))[0])


def _shortest_f32(value: float) -> float:
    """The shortest decimal that means the same f32, so that 0.1 still reads 0.1."""
    exact = to_f32(value)
    for digits in range(1, 9):
        short = float(f"{exact:.{digits}g}")
        if abs(short) <= 3.4028235e38 and to_f32(short) == exact:
            return short
    return float(f"{exact:.9g}")


def _real(value: float, type_: Builtin, where: Token) -> float:
    try:
        if math.isfinite(value):
            return _shortest_f32(value) if type_.name == "f32" else float(value)
    except OverflowError:
        pass
    largest = "3.4e38" if type_.name == "f32" else "1.7e308"
    raise mistake(where, f"`{where.text}` is out of range for `{type_.name}`", f"the largest is {largest}")


def _builtin(literal: syntax.Literal, type_: Builtin) -> Value:
    if type_.is_integer:
        return integer(literal, f"`{type_.name}`", type_.minimum, type_.maximum)
    value, words = literals.read(literal), _WORDS.get(type_.name, {})
    if literal.where.text in words:
        return words[literal.where.text]
    if isinstance(value, str) and type_.name in ("string", "variant"):
        return value
    if isinstance(value, (int, float)) and type_.is_float:
        return _real(value, type_, literal.where)
    if isinstance(value, (int, float)) and type_.name == "variant":
        return _builtin(literal, BUILTINS["i64" if isinstance(value, int) else "f64"])
    if isinstance(value, int) and type_.name == "bool" and value in (0, 1):
        return bool(value)
    hint = did_you_mean(literal.where.text, words) or _EXAMPLES.get(type_.name, "write a number")
    raise mistake(literal.where, f"expected a value of type `{type_.name}`", hint)


def _member(literal: syntax.Literal, enum: Enum) -> Value:
    text = literal.where.text
    for member in enum.members:
        if member.name == text:
            return member
    names = [member.name for member in enum.members]
    hint = did_you_mean(text, names) or f"write a member's name, such as `{names[0]}`"
    raise mistake(literal.where, f"`{text[:40]}` is not a member of `{enum.name}`", hint)


class Defaults:
    """Evaluates one schema's defaults. It counts what it makes, since a few braces can stand for a lot."""

    def __init__(self) -> None:
        self._values_left = limits.DEFAULT_VALUES

    def evaluate(self, written: syntax.Literal | syntax.BraceList, field: Field) -> Value:
        """Raises CompileError."""
        if field.shape == "single":
            return self._item(written, field.type)
        if isinstance(written, syntax.Literal):
            raise mistake(written.where, f"`{field.name}` is an array", "write its items in braces: `{1, 2}`")
        for position, (member, item) in enumerate(written.items):
            if member:
                raise mistake(member, "an array's items have no names", "list them in order")
            if field.shape == "fixed" and position == field.length:
                raise mistake(item.where, f"too many items for `{field.name}`", f"it holds {field.length}")
        items = [self._item(item, field.type) for _, item in written.items]
        if field.shape == "fixed":
            items += self._initial_items(field.type, field.length - len(items), written.where)
        return items

    def _item(self, written: syntax.Literal | syntax.BraceList, type_: Type) -> Value:
        if isinstance(type_, Struct):
            if isinstance(written, syntax.Literal):
                hint = "write its members in braces: `{1, 2}` or `{.x = 1}`"
                raise mistake(written.where, f"`{type_.name}` is a struct", hint)
            return self._struct(written, type_)
        if isinstance(written, syntax.BraceList):
            raise mistake(written.where, f"`{type_.name}` is a single value", "leave out the braces")
        return _member(written, type_) if isinstance(type_, Enum) else _builtin(written, type_)

    def _struct(self, written: syntax.BraceList, type_: Struct) -> Value:
        names = [field.name for field in type_.fields]
        given: dict[str, Value] = {}
        position = 0
        for member, item in written.items:
            if member and member.text not in names:
                hint = did_you_mean(member.text, names) or "name one of its members"
                raise mistake(member, f"`{type_.name}` has no member `{member.text}`", hint)
            position = names.index(member.text) if member else position
            if position == len(names):
                raise mistake(item.where, f"too many members for `{type_.name}`", f"it has {len(names)}")
            if names[position] in given:
                raise mistake(member or item.where, f"`{names[position]}` is given twice", "remove one")
            given[names[position]] = self.evaluate(item, type_.fields[position])
            position += 1
        return {
            f.name: given[f.name] if f.name in given else self._initial(f, written.where)
            for f in type_.fields
        }

    def _initial(self, field: Field, where: Token) -> Value:
        """What a field holds when nothing is said of it. The runtime follows the same rule."""
        if field.has_default:
            self._spend(_count(field.default), where)
            return field.default
        if field.shape == "variable":
            return []
        items = self._initial_items(field.type, field.length, where)
        return items if field.shape == "fixed" else items[0]

    def _initial_items(self, type_: Type, count: int, where: Token) -> list[Value]:
        self._spend(count, where)
        if isinstance(type_, Struct):
            return [{f.name: self._initial(f, where) for f in type_.fields} for _ in range(count)]
        if isinstance(type_, Enum):
            return [next((member for member in type_.members if member.value == 0), type_.members[0])] * count
        return [_ZEROS.get(type_.name, 0)] * count

    def _spend(self, count: int, where: Token) -> None:
        self._values_left -= count
        if self._values_left < 0:
            message = f"this takes the schema's defaults past the limit of {limits.DEFAULT_VALUES} values"
            raise mistake(where, message, "pass large values as arguments instead")


def _count(value: Value) -> int:
    if isinstance(value, (list, dict)):
        return 1 + sum(map(_count, value.values() if isinstance(value, dict) else value))
    return 1
