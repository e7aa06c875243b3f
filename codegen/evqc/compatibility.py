"""`evqc check --against`: which changes stop old saves loading. The save loader follows the same rules."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from . import limits, wire
from .diagnostics import Diagnostic, closest
from .loader import file_identity
from .model import Builtin, Enum, Event, Field, Named, Schema, Struct, Type

_Item = TypeVar("_Item", bound=Named)
_MOST_LISTED = 3  # more notes than this are summed up, so that they cannot bury the errors


class _Note(NamedTuple):
    """A change that leaves saves loading, but alters a fingerprint."""

    event: Event
    kind: str  # what a summary calls such events
    change: str


def compare(old: Schema, new: Schema, is_verbose: bool) -> list[Diagnostic]:
    """An error for each change that breaks saves, then notes on those that only alter packets."""
    comparison = _Comparison(old, new)
    comparison.compare_phases()
    comparison.compare_events()
    if is_verbose or len(comparison.notes) <= _MOST_LISTED:
        notes = [_list_note(note, new) for note in comparison.notes]
    else:
        notes = _sum_up(comparison.notes, new)
    return comparison.errors + notes + _note_shared_imports(old, new) + _compare_fingerprints(old, new)


def _list_note(note: _Note, new: Schema) -> Diagnostic:
    message = f"`{new.name_of(note.event)}` {note.change}: saves still load, but the wire fingerprint changes"
    return Diagnostic(note.event.where, message, severity="note")


def _sum_up(notes: list[_Note], new: Schema) -> list[Diagnostic]:
    kinds: dict[str, list[str]] = {}
    for note in notes:
        kinds.setdefault(note.kind, []).append(f"`{new.name_of(note.event)}`")
    parts = []
    for kind, names in kinds.items():
        more = ", ..." if len(names) > _MOST_LISTED else ""
        parts.append(f"{len(names)} {kind} ({', '.join(names[:_MOST_LISTED])}{more})")
    message = f"saves still load, but {len(notes)} events change in packets: {', '.join(parts)}"
    return [Diagnostic(new.sources[0].path, message, "--verbose lists each change", severity="note")]


def _note_shared_imports(old: Schema, new: Schema) -> list[Diagnostic]:
    """One file on both sides would pass whatever was done to it."""
    olds = {file_identity(module.sources[0].path) for module in old.modules}
    names = [each.namespace.name for each in new.modules if file_identity(each.sources[0].path) in olds]
    message = f"both schemas import the same file for `{'`, `'.join(names)}`, so changes to it are not seen"
    hint = "compare with a whole checkout of the release"
    return [Diagnostic(new.sources[0].path, message, hint, severity="note")] if names else []


def _compare_fingerprints(old: Schema, new: Schema) -> list[Diagnostic]:
    changes = []
    before, after = wire.fingerprint(old), wire.fingerprint(new)
    if before != after:
        changes.append(f"the wire fingerprint goes from {before:#018x} to {after:#018x}")
    olds, news = ({(m.namespace.name, wire.fingerprint(m)) for m in each.modules} for each in (old, new))
    if names := sorted({name for name, _ in olds ^ news}):
        changes.append(f"these imports differ in the hello: `{'`, `'.join(names)}`")
    message = f"{', and '.join(changes)}, so peers must update together"
    return [Diagnostic(new.sources[0].path, message, severity="note")] if changes else []


def _all_events(schema: Schema) -> list[Event]:
    return [event for module in (schema, *schema.modules) for event in module.events]


class _Successors:
    """Finds the event that one in an old save loads as."""

    def __init__(self, old: Schema, new: Schema) -> None:
        self._old_root, self._new_root = old.namespace.name, new.namespace.name
        self._old_imports = {event.full_name for module in old.modules for event in module.events}
        self._by_full_name: dict[str, list[Event]] = {}
        self._by_plain_name: dict[str, list[Event]] = {}
        for event in _all_events(new):
            for name in (event.name, *event.former_names):
                full_name = name if "." in name else f"{event.namespace}.{name}"
                self._by_full_name.setdefault(full_name, []).append(event)
                self._by_plain_name.setdefault(name, []).append(event)

    def of(self, old: Event) -> list[Event]:
        """More than one if the name is ambiguous."""
        if found := self._by_full_name.get(old.full_name):
            return [event for event in found if event.namespace == old.namespace][:1] or found
        if old.namespace != self._old_root:
            return []
        # The first schema may have been renamed, or split into modules.
        found = [e for e in self._by_plain_name.get(old.name, ()) if e.full_name not in self._old_imports]
        return [event for event in found if event.namespace == self._new_root] or found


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


def _is_flags(type_: Type) -> bool:
    return isinstance(type_, Enum) and type_.is_flags


def _spelling(field: Field) -> str:
    return ("@flags " if _is_flags(field.type) else "") + field.type.name + field.brackets


class _Comparison:
    def __init__(self, old: Schema, new: Schema) -> None:
        self.old, self.new = old, new
        self.errors: list[Diagnostic] = []
        self.notes: list[_Note] = []
        self.layouts = wire.Layouts()
        self.old_events, self.new_events = _all_events(old), _all_events(new)
        # A type or an inherited field is reported once, however many events use it.
        self.verdicts: dict[tuple[Field, Field] | tuple[Type, Type], bool] = {}

    def report_gone(
        self, item: Named, what: str, olds: Iterable[Named], news: Iterable[Named], former_name: str = ""
    ) -> None:
        was = f"`@was({former_name or item.name})`"
        hint = f"if it was renamed, put {was} on its new name; otherwise keep it"
        if len(self.errors) < limits.ERRORS:  # each guess looks at every name
            added = {each.name for each in news} - {each.name for each in olds}
            if guess := closest(item.name, sorted(added)):
                hint = f"if it is now `{guess}`, put {was} on that; otherwise keep it"
        message = f"{what} is gone, so a save that holds it will not load"
        self.errors.append(Diagnostic(item.where, message, hint))

    def report_ambiguous(self, old: Event, candidates: list[Event]) -> None:
        names = " or ".join(f"`{event.full_name}`" for event in candidates)
        message = f"`{old.name}` could now be {names}, so a save that holds it will not load"
        hint = f"put `@was({old.full_name})` on the right one, and on no other"
        related = [(event.where, f"`{event.full_name}` is here") for event in candidates]
        self.errors.append(Diagnostic(old.where, message, hint, related))

    def report_change(self, old: Named, new: Named, change: str, hint: str) -> None:
        message = f"`{new.name}` {change}, so a save that holds it may not load"
        self.errors.append(Diagnostic(new.where, message, hint, [(old.where, "it was declared here")]))

    def compare_phases(self) -> None:
        if [phase.name for phase in self.old.phases] == ["main"]:
            return  # it loads into the first phase if none has its name
        phases = _by_any_name(self.new.phases)
        for phase in self.old.phases:
            if phase.name not in phases:
                self.report_gone(phase, f"the phase `{phase.name}`", self.old.phases, self.new.phases)

    def compare_events(self) -> None:
        successors = _Successors(self.old, self.new)
        matched = set()
        for old in self.old_events:
            if not old.is_serialized:
                continue
            found, name = successors.of(old), self.old.name_of(old)
            matched.update(found)
            if len(found) > 1:
                self.report_ambiguous(old, found)
            elif found:
                self.compare_event(old, found[0])
            else:
                self.report_gone(old, f"the event `{name}`", self.old_events, self.new_events, name)
        for new in self.new_events:
            if new.is_serialized and new not in matched:
                self.notes.append(_Note(new, "new", "is new to packets"))

    def compare_event(self, old: Event, new: Event) -> None:
        if new.is_query:
            self.report_change(old, new, "is now a query", "keep the event, and give the query another name")
        elif new.is_abstract:
            hint = "keep it postable, and add an abstract base for it"
            self.report_change(old, new, "is now abstract", hint)
        elif not self.fields_load(old.fields, new.fields):
            return
        elif new.is_local:
            self.notes.append(_Note(new, "made @local", "is now @local"))
        elif self.new.name_of(new) != self.old.name_of(old):
            self.notes.append(_Note(new, "renamed or moved", f"was named `{self.old.name_of(old)}`"))
        elif self.layouts.of_event(old) != self.layouts.of_event(new):
            self.notes.append(_Note(new, "with other arguments", self.explain_layout(old, new)))

    def explain_layout(self, old: Event, new: Event) -> str:
        pairs = _pair_fields(old.fields, new.fields)
        changes = [f"drops `{field.name}`" for field in old.fields if field not in pairs.values()]
        changes += [f"adds `{field.name}`" for field in new.fields if field not in pairs]
        for after, before in pairs.items():
            if before.name != after.name:
                changes.append(f"renames `{before.name}` to `{after.name}`")
            if self.layouts.of_type(before) != self.layouts.of_type(after):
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
            type_fits = old.type.kind == new.type.kind and (_is_flags(new.type) or not _is_flags(old.type))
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
            saved = (member for member in old.members if member.is_one_bit or not old.is_flags)
            gone = [member for member in saved if member.name not in members]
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
