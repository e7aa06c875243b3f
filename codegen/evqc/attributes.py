"""Checks the `@` attributes of a declaration.

A user's own attribute has a dot in its name and a built-in one has none, so a misspelt built-in one is always
an error, and a new one can never take a name that a schema uses.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from . import syntax
from .diagnostics import Report
from .source import Token


class Rule(NamedTuple):
    usage: str
    roles: tuple[str, ...]
    purpose: str  # completes "it is for"


RULES = {
    "was": Rule(
        "@was(old_name)", ("event", "query", "field", "member", "phase"), "events, members and phases"
    ),
    "priority": Rule("@priority(10)", ("event",), "events"),
    "phase": Rule("@phase(name)", ("event",), "events"),
    "local": Rule("@local", ("event", "query"), "events"),
    "flags": Rule("@flags", ("enum",), "enums"),
    "distinct": Rule("@distinct", ("enum", "namespace"), "enums, or a namespace with all its enums"),
    "target": Rule("@target", ("alias",), "aliases, as in `@target alias Entity = u32;`"),
    "c_name": Rule("@c_name(name)", ("field", "extern"), "arguments, struct members and extern structs"),
    "align": Rule("@align(16)", ("extern",), "extern structs"),
}


@dataclass
class Attributes:
    former_names: tuple[Token, ...] = ()
    given: dict[str, syntax.Attribute] = field(default_factory=dict)  # the rest by name, the user's too

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def argument(self, name: str) -> syntax.Literal | None:
        return self.given[name].arguments[0] if name in self.given else None


def read_attributes(node: syntax.Named, role: str, report: Report) -> Attributes:
    """`role` is namespace, phase, constant, alias, enum, member (of an enum), struct, extern, field, event or
    query."""
    result = Attributes()
    for attribute in node.attributes:
        name = attribute.name.text
        if "." not in name and not _is_valid(attribute, role, report):
            continue
        if name == "was":
            result.former_names += tuple(argument.where for argument in attribute.arguments)
        elif (first := result.given.setdefault(name, attribute)) is not attribute:
            note = (first.name, "first given here")
            report.error(attribute.name, f"`@{name}` is given twice", "keep one", note)
    return result


def _is_valid(attribute: syntax.Attribute, role: str, report: Report) -> bool:
    name = attribute.name.text
    if name not in RULES:
        hint = f"an attribute of your own has a dot in its name, as in `@my.{name}`"
        report.unknown(attribute.name, "attribute", RULES, hint)
        return False
    rule = RULES[name]
    if role not in rule.roles:
        reason = f"it is for {rule.purpose}"
        if name == "was":
            reason = "saves do not depend on this name"
        elif role == "query" and "event" in rule.roles:
            reason = "a query is never queued"
        report.error(attribute.name, f"`@{name}` does not apply here", f"remove it: {reason}")
        return False
    if _takes(name, role, attribute.arguments):
        return True
    report.error(attribute.name, f"`@{name}` has the wrong arguments", f"write `{rule.usage}`")
    return False


def _takes(name: str, role: str, arguments: list[syntax.Literal]) -> bool:
    if name == "was":  # only an event can have been in another namespace
        dots = int(role in ("event", "query"))
        return bool(arguments) and all(a.is_name and a.where.text.count(".") <= dots for a in arguments)
    if len(arguments) != ("(" in RULES[name].usage):
        return False
    if name == "c_name":
        argument = arguments[0]
        is_word = argument.is_name and "." not in argument.where.text
        return is_word or (argument.where.kind == "string" and len(argument.parts) == 1)
    return name != "phase" or arguments[0].is_name
