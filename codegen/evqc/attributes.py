"""Checks the `@` attributes of a declaration."""

from __future__ import annotations

from dataclasses import dataclass

from . import syntax
from .diagnostics import Report
from .source import Token

_USAGE = {"was": "@was(old_name)", "priority": "@priority(10)", "phase": "@phase(name)", "local": "@local"}
_ALLOWED = {"event": tuple(_USAGE), "member": ("was",), "type": (), "namespace": ()}


@dataclass
class Attributes:
    former_names: tuple[Token, ...] = ()
    priority: syntax.Literal | None = None
    phase: Token | None = None
    is_local: bool = False


def read_attributes(node: syntax.Named, role: str, report: Report) -> Attributes:
    """`role` is event, type, namespace, or member for anything else that has a name."""
    result = Attributes()
    seen: dict[str, Token] = {}
    for attribute in node.attributes:
        name, arguments = attribute.name.text, attribute.arguments
        if not _is_valid(attribute, role, report):
            continue
        if name == "was":
            result.former_names += tuple(argument.where for argument in arguments)
        elif name in seen:
            report.error(
                attribute.name, f"`@{name}` is given twice", "keep one", (seen[name], "first given here")
            )
        elif name == "priority":
            result.priority = arguments[0]
        elif name == "phase":
            result.phase = arguments[0].where
        else:
            result.is_local = True
        seen[name] = attribute.name
    return result


def _is_valid(attribute: syntax.Attribute, role: str, report: Report) -> bool:
    name, arguments = attribute.name.text, attribute.arguments
    if name not in _USAGE:
        report.unknown(attribute.name, "attribute", _USAGE, "there are @priority, @phase, @local and @was")
        return False
    if name not in _ALLOWED[role]:
        reason = f"saves do not depend on the name of a {role}" if name == "was" else "it is for events"
        report.error(attribute.name, f"`@{name}` does not apply here", f"remove it: {reason}")
        return False
    has_right_count = bool(arguments) if name == "was" else len(arguments) == (name != "local")
    if has_right_count and (name == "priority" or all(each.where.kind == "name" for each in arguments)):
        return True
    report.error(attribute.name, f"`@{name}` has the wrong arguments", f"write `{_USAGE[name]}`")
    return False
