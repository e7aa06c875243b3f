"""Checks written values against their types, and fills in what a brace list leaves out."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterable

from . import limits, literals, syntax
from .diagnostics import did_you_mean
from .literals import mistake
from .model import BUILTINS, Builtin, Constant, Enum, EnumMember, Field, Flags, Struct, Type, Value
from .source import Token

_NULLS = ("NULL", "nullptr")
_WORDS: dict[str, dict[str, Value]] = {
    "bool": {"true": True, "false": False},
    "string": dict.fromkeys(_NULLS, ""),
    "variant": {"true": True, "false": False, "nothing": None},
    "ptr": dict.fromkeys(_NULLS),
}
WORDS = frozenset(word for words in _WORDS.values() for word in words)
_EXAMPLES = {
    "bool": "write `true` or `false`",
    "string": "write text in double quotes",
    "variant": "write `nothing`, `true`, `false`, a number or a string",
    "ptr": "the only `ptr` that a schema can give is `NULL`",
}
_ZEROS: dict[str, Value] = {"bool": False, "f32": 0.0, "f64": 0.0, "string": "", "variant": None, "ptr": None}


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


class Values:
    """Evaluates one schema's values. Every method raises Mistake.

    It counts what it makes, since a few braces can stand for a lot.
    """

    def __init__(
        self, find_constant: Callable[[Token], Constant | None], constant_names: Callable[[], Iterable[str]]
    ) -> None:
        self._find_constant = find_constant
        self._constant_names = constant_names
        self._values_left = limits.DEFAULT_VALUES

    # ---- Single values ----

    def integer(self, literal: syntax.Literal, what: str, minimum: int, maximum: int) -> int:
        value = self._read(literal)
        hint = f"write a whole number from {minimum} to {maximum}"
        if not isinstance(value, int) or isinstance(value, bool):
            hint += ", or the name of a `const`" if literal.is_name else ""
            raise mistake(literal.where, f"expected an integer for {what}", self._guess(literal, ()) or hint)
        if not minimum <= value <= maximum:
            raise mistake(literal.where, f"`{literal.where.text}` is out of range for {what}", hint)
        return value

    def scalar(self, literal: syntax.Literal, type_: Builtin | Enum) -> Value:
        if isinstance(type_, Builtin):
            return self._builtin(literal, type_)
        if type_.is_flags:
            return self.flags(literal, type_)
        if len(literal.parts) > 1 and literal.where.kind == "name":
            hint = f"write one member, or declare it `@flags enum {type_.name}`"
            raise mistake(literal.where, f"the members of `{type_.name}` cannot be combined", hint)
        return self._members(literal.where, type_)[0]

    def flags(self, literal: syntax.Literal, enum: Enum) -> Flags:
        if literal.where.kind == "name":
            members = (member for name in literal.parts for member in self._members(name, enum))
            return Flags(tuple(dict.fromkeys(members)))
        if literal.where.text != "0":
            hint = "write members' names with `|` between them, or 0 for none"
            raise mistake(literal.where, f"expected flags of `{enum.name}`", hint)
        return Flags(())

    def untyped(self, literal: syntax.Literal) -> Value:
        """An argument of a user's attribute. A name that is no constant stands for itself."""
        if literal.where.text in _WORDS["bool"]:
            return _WORDS["bool"][literal.where.text]
        value = self._read(literal)
        if isinstance(value, float):
            return _real(value, BUILTINS["f64"], literal.where)
        if value is None and not literal.is_name:
            raise mistake(literal.where, "an attribute's argument is one value", "separate them with commas")
        return literal.where.text if value is None else value

    def _read(self, literal: syntax.Literal) -> Value:
        """None for a name that is no constant."""
        if literal.is_name and (constant := self._find_constant(literal.where)):
            return constant.value
        return literals.read(literal)

    def _guess(self, literal: syntax.Literal, words: Iterable[str]) -> str:
        if not literal.is_name or self._find_constant(literal.where):
            return ""
        return did_you_mean(literal.where.text, [*words, *self._constant_names()])

    def _builtin(self, literal: syntax.Literal, type_: Builtin) -> Value:
        if type_.is_integer:
            return self.integer(literal, f"`{type_.name}`", type_.minimum, type_.maximum)
        words = _WORDS.get(type_.name, {})
        if literal.where.text in words:
            return words[literal.where.text]
        value = self._read(literal)
        if isinstance(value, bool):
            if type_.name in ("bool", "variant"):
                return value
        elif isinstance(value, str) and type_.name in ("string", "variant"):
            return value
        elif isinstance(value, (int, float)) and type_.is_float:
            return _real(value, type_, literal.where)
        elif isinstance(value, (int, float)) and type_.name == "variant":
            return self._builtin(literal, BUILTINS["i64" if isinstance(value, int) else "f64"])
        elif isinstance(value, int) and type_.name == "bool" and value in (0, 1):
            return bool(value)
        hint = self._guess(literal, words) or _EXAMPLES.get(type_.name, "write a number")
        raise mistake(literal.where, f"expected a value of type `{type_.name}`", hint)

    def _members(self, name: Token, enum: Enum) -> tuple[EnumMember, ...]:
        """The member with this name, or those that a constant of the enum holds."""
        for member in enum.members:
            if member.name == name.text:
                return (member,)
        if (constant := self._find_constant(name)) and constant.type is enum:
            assert isinstance(constant.value, (EnumMember, Flags))
            return constant.value.members if isinstance(constant.value, Flags) else (constant.value,)
        names = [member.name for member in enum.members]
        if name.text.rpartition(".")[2] in names:
            raise mistake(name, "a value is one word", "write an enum's member without the enum's name")
        hint = f"write a member's name, such as `{names[0]}`" if names else "declare it earlier in the enum"
        message = f"`{name.text[:40]}` is not a member of `{enum.name}`"
        raise mistake(name, message, did_you_mean(name.text, names) or hint)

    # ---- Defaults ----

    def default(self, written: syntax.Literal | syntax.BraceList, field: Field) -> Value:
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
        return self.scalar(written, type_)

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
            given[names[position]] = self.default(item, type_.fields[position])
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
        if isinstance(type_, Enum) and type_.is_flags:
            return [Flags(())] * count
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
