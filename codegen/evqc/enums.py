"""Gives the members of an enum their values."""

from __future__ import annotations

from . import literals, model, syntax
from .diagnostics import Report
from .literals import mistake
from .values import Values


def next_value(enum: model.Enum, member: syntax.EnumMember, values: Values) -> int:
    """The value of a member that follows those which the enum has so far. Raises Mistake."""
    storage, literal = enum.storage, member.value
    if literal and enum.is_flags and _names_flags(literal, enum):
        return values.flags(literal, enum).value
    if literal:
        return values.integer(literal, f"`{storage.name}`", storage.minimum, storage.maximum)
    if enum.is_flags and member.name.text in ("none", "None", "NONE"):
        name = member.name.text
        raise mistake(
            member.name, f"`{name}` would be a flag like any other", f"write `{name} = 0` for the empty set"
        )
    if enum.is_flags:
        value = next((each.value << 1 for each in reversed(enum.members) if each.is_one_bit), 1)
    else:
        value = enum.members[-1].value + 1 if enum.members else 0
    if value > storage.maximum:
        message = f"`{member.name.text}` would be {value}, which is out of range for `{storage.name}`"
        raise mistake(member.name, message, "give it a value, or widen the enum")
    return value


def _names_flags(literal: syntax.Literal, enum: model.Enum) -> bool:
    """Whether it is made of earlier members, and is not a number or a constant."""
    is_union = literals.read(literal) is None and not literal.is_name
    return is_union or any(member.name == literal.where.text for member in enum.members)


def check_values(enum: model.Enum, report: Report) -> None:
    """Saves and JSON store a value by names, so every value must have exactly one spelling there."""
    owners: dict[int, model.EnumMember] = {}
    for member in enum.members:
        if (other := owners.setdefault(member.value, member)) is not member:
            hint = "saves and JSON store a value by its name, so give each its own; @was keeps an old name"
            message = f"`{member.name}` and `{other.name}` both have the value {member.value}"
            report.error(member.where, message, hint, (other.where, "the other is here"))
    if not enum.is_flags:
        return
    bits = model.Flags(tuple(member for member in enum.members if member.is_one_bit)).value
    for member in enum.members:
        if stray := member.value & ~bits:
            message = f"`{member.name}` holds the bit {stray & -stray:#x}, which has no name of its own"
            report.error(
                member.where, message, "a flag is one bit, or other flags, as in `both = fire | ice`"
            )
    if not any(member.value for member in enum.members):
        report.error(enum.where, f"`{enum.name}` has no flags", "add a member that is not 0")
