"""`evqc check --against`: which changes stop old saves loading. The save loader follows the same rules."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from . import limits, wire
from .diagnostics import Diagnostic, closest
from .model import Builtin, Enum, Event, Field, Named, Schema, Struct, Type

_Item = TypeVar("_Item", bound=Named)


def compare(old: Schema, new: Schema) -> list[Diagnostic]:
    """An error for each change that breaks saves, then notes on those that only alter the fingerprint."""
    comparison = _Comparison(old, new)
    comparison.compare_phases()
    comparison.compare_events()
    before, after = wire.fingerprint(old), wire.fingerprint(new)
    if before != after:
        message = (
            f"the wire fingerprint goes from {before:#018x} to {after:#018x}, so peers must update together"
        )
        comparison.notes.append(Diagnostic(new.sources[0].path, message, severity="note"))
    return comparison.errors + comparison.notes


def _by_any_name(items: Iterable[_Item]) -> dict[str, _Item]:
    """The checker has made sure that no name, present or former, is claimed twice."""
    return {name: item for item in items for name in (item.name, *item.former_names)}


def _holds_every_value(new: Builtin, old: Builtin) -> bool:
    if old.is_integer and new.is_integer:
        return new.minimum <= old.minimum and old.maximum <= new.maximum
    return old is new or (new.is_float and (old.is_integer or old.is_float) and old.size < new.size)


def _holds_every_item(new: Field, old: Field) -> bool:
    if old.shape == "fixed":
        return new.shape == "variable" or (new.shape == "fixed" and new.length >= old.length)
    return new.shape == old.shape


def _spelling(field: Field) -> str:
    return field.type.name + field.brackets


class _Comparison:
    def __init__(self, old: Schema, new: Schema) -> None:
        self.old, self.new = old, new
        self.errors: list[Diagnostic] = []
        self.notes: list[Diagnostic] = []
        self.layouts = wire.Layouts(old), wire.Layouts(new)
        # A type or an inherited field is reported once, however many events use it.
        self.verdicts: dict[tuple[Field, Field] | tuple[Type, Type], bool] = {}

    def report_gone(self, item: Named, what: str, olds: Iterable[Named], news: Iterable[Named]) -> None:
        hint = f"if it was renamed, put `@was({item.name})` on its new name; otherwise keep it"
        if len(self.errors) < limits.ERRORS:  # each guess looks at every name
            added = {each.name for each in news} - {each.name for each in olds}
            if guess := closest(item.name, sorted(added)):
                hint = f"if it is now `{guess}`, put `@was({item.name})` on that; otherwise keep it"
        message = f"{what} is gone, so a save that holds it will not load"
        self.errors.append(Diagnostic(item.where, message, hint))

    def report_change(self, old: Named, new: Named, change: str, hint: str) -> None:
        message = f"`{new.name}` {change}, so a save that holds it may not load"
        self.errors.append(Diagnostic(new.where, message, hint, [(old.where, "it was declared here")]))

    def note(self, item: Named, change: str) -> None:
        message = f"`{item.name}` {change}: saves still load, but the wire fingerprint changes"
        self.notes.append(Diagnostic(item.where, message, severity="note"))

    def compare_phases(self) -> None:
        if [phase.name for phase in self.old.phases] == ["main"]:
            return  # it loads into the first phase if none has its name
        phases = _by_any_name(self.new.phases)
        for phase in self.old.phases:
            if phase.name not in phases:
                self.report_gone(phase, f"the phase `{phase.name}`", self.old.phases, self.new.phases)

    def compare_events(self) -> None:
        events = _by_any_name(self.new.events)
        matched = set()
        for old in self.old.events:
            if not old.is_serialized:
                continue
            if new := events.get(old.name):
                matched.add(new)
                self.compare_event(old, new)
            else:
                self.report_gone(old, f"the event `{old.name}`", self.old.events, self.new.events)
        for new in self.new.events:
            if new.is_serialized and new not in matched:
                self.note(new, "is new to packets")

    def compare_event(self, old: Event, new: Event) -> None:
        if new.is_abstract:
            self.report_change(
                old, new, "is now abstract", "keep it postable, and add an abstract base for it"
            )
        elif not self.fields_load(old.fields, new.fields):
            return
        elif new.is_local:
            self.note(new, "is now @local")
        elif new.name != old.name:
            self.note(new, f"was named `{old.name}`")
        elif self.layouts[0].of_event(old) != self.layouts[1].of_event(new):
            self.note(new, self.explain_layout(old, new))

    def explain_layout(self, old: Event, new: Event) -> str:
        pairs = _pair_fields(old.fields, new.fields)
        changes = [f"drops `{field.name}`" for field in old.fields if field not in pairs.values()]
        changes += [f"adds `{field.name}`" for field in new.fields if field not in pairs]
        for after, before in pairs.items():
            if before.name != after.name:
                changes.append(f"renames `{before.name}` to `{after.name}`")
            if self.layouts[0].of_type(before) != self.layouts[1].of_type(after):
                changes.append(f"changes the type of `{after.name}`")
        return ", ".join(changes) or "reorders its arguments"

    def fields_load(self, olds: list[Field], news: list[Field]) -> bool:
        verdicts = []
        for new, old in _pair_fields(olds, news).items():
            if (old, new) not in self.verdicts:
                self.verdicts[old, new] = self.field_loads(old, new)
            verdicts.append(self.verdicts[old, new])
        return all(verdicts)

    def field_loads(self, old: Field, new: Field) -> bool:
        if isinstance(old.type, Builtin) and isinstance(new.type, Builtin):
            type_fits = _holds_every_value(new.type, old.type)
        else:
            type_fits = old.type.kind == new.type.kind
        if not type_fits or not _holds_every_item(new, old):
            change = f"changes from `{_spelling(old)}` to `{_spelling(new)}`"
            hint = "use a type that holds every old value, or a new name without @was to drop the old values"
            self.report_change(old, new, change, hint)
            return False
        if (old.type, new.type) not in self.verdicts:
            self.verdicts[old.type, new.type] = self.members_load(old.type, new.type)
        return self.verdicts[old.type, new.type]

    def members_load(self, old: Type, new: Type) -> bool:
        if isinstance(old, Struct) and isinstance(new, Struct):
            return self.fields_load(old.fields, new.fields)
        if isinstance(old, Enum) and isinstance(new, Enum):
            members = _by_any_name(new.members)
            gone = [member for member in old.members if member.name not in members]
            for member in gone:
                self.report_gone(
                    member, f"the member `{member.name}` of `{old.name}`", old.members, new.members
                )
            return not gone
        return True


def _pair_fields(olds: list[Field], news: list[Field]) -> dict[Field, Field]:
    """The old field that each new one is loaded from: its namesake, or else the first that its @was names."""
    by_name = {field.name: field for field in olds}
    pairs = {}
    for new in news:
        if names := [name for name in (new.name, *new.former_names) if name in by_name]:
            pairs[new] = by_name[names[0]]
    return pairs
