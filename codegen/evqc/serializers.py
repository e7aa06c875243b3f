"""Plans the straight-line encoders and decoders, as chains of the steps in <evq/wire.h>.

They are inline in the header, so a program compiles only those that it calls: a C compiler takes several
milliseconds over each, and a large schema has thousands. Events that are laid out alike share their chains,
which keeps the header quick to parse.
"""

from __future__ import annotations

from dataclasses import dataclass

from . import ctext, model
from .cmodel import CEnum, CEvent, CExtern, CField, CRecord, CSchema

_COUNT_SIZE = 4


@dataclass(frozen=True)
class _Item:
    """How one value of a type is stored."""

    size: int  # on the wire; the least, if it varies
    varies: bool
    step: str  # its function, with {} for `pack` or `unpack`; none for a number


@dataclass(frozen=True)
class EnumCodec:
    type: CEnum
    size: int
    cases: list[str]
    all_flags: str  # for a @flags enum, which has no cases


@dataclass(frozen=True)
class StructCodec:
    type: CRecord
    view: str  # the struct that names its members
    pack: list[str]
    unpack: list[str]


@dataclass(frozen=True)
class EventCodec:
    events: list[CEvent]  # laid out alike; the steps are spelled for the first
    pack: list[str]
    unpack: list[str]


def _layout(event: model.Event) -> object:
    """Equal for events whose argument structs differ only in their names."""
    return tuple(tuple((f.type, f.shape, f.length) for f in each.own_fields) for each in event.lineage)


class Serializers:
    def __init__(self, c: CSchema) -> None:
        self._c = c
        self._items: dict[model.Type, _Item] = {}
        self.enums: list[EnumCodec] = []
        self.structs: list[StructCodec] = []  # each after those that it uses
        alike: dict[object, list[CEvent]] = {}
        self.empty_events: list[CEvent] = []
        for event in c.events:
            if event.event.is_serialized and event.args.paths:
                alike.setdefault(_layout(event.event), []).append(event)
            elif event.event.is_serialized:
                self.empty_events.append(event)
        self.events = [self._plan_events(events) for events in alike.values()]
        self.by_id = [event.constant for event in sorted(c.events, key=lambda event: event.event.id)]

    def _plan_events(self, events: list[CEvent]) -> EventCodec:
        paths = events[0].args.paths
        stable_id = "id" if len(events) > 1 else f"{events[0].event.id:#010x}"
        start = f"{stable_id}, {self._run(paths, 0)})"
        return EventCodec(
            events,
            [f"evq_pack_begin(&out, writer, {start}", *self._chain(paths, "pack", "&out", "args.")],
            [f"evq_unpack_begin(&in, reader, {start}", *self._chain(paths, "unpack", "&in", "decoded.")],
        )

    def _item(self, type_: model.Type) -> _Item:
        if type_ not in self._items:
            if isinstance(type_, model.Struct):
                self._items[type_] = self._plan_struct(type_)
            elif isinstance(type_, model.Enum):
                self._items[type_] = self._plan_enum(type_)
            elif type_.is_integer or type_.is_float:
                self._items[type_] = _Item(type_.size, False, "")
            else:
                self._items[type_] = _Item(1, type_.name != "bool", f"evq_{{}}_{type_.name}")
        return self._items[type_]

    def _plan_enum(self, source: model.Enum) -> _Item:
        enum = self._c.by_model[source]
        assert isinstance(enum, CEnum)
        all_flags = (
            ctext.bits(model.Flags(tuple(source.members)).value, source.storage) if enum.is_flags else ""
        )
        cases = [] if enum.is_flags else [constant.name for constant in enum.constants]
        self.enums.append(EnumCodec(enum, source.size, cases, all_flags))
        return _Item(source.size, False, f"{enum.private}_{{}}_")

    def _plan_struct(self, source: model.Struct) -> _Item:
        record = self._c.by_model[source]
        assert isinstance(record, CRecord)
        paths = record.paths
        if not paths:
            return _Item(1, False, "evq_{}_empty")
        varies = any(self._varies(field) for field in source.fields)
        pack = self._chain(paths, "pack", "out", "members->")
        unpack = self._chain(paths, "unpack", "in", "members->")
        if varies and (run := self._run(paths, 0)):  # a struct of fixed size is part of its user's run
            pack.insert(0, f"evq_pack_room(out, {run})")
            unpack.insert(0, f"evq_unpack_room(in, {run})")
        view = record.layout if isinstance(record, CExtern) and record.language != "C" else record.name
        self.structs.append(StructCodec(record, view, pack, unpack))
        return _Item(sum(map(self._size, source.fields)), varies, f"{record.private}_{{}}_")

    def _varies(self, field: model.Field) -> bool:
        return field.shape == "variable" or self._item(field.type).varies

    def _size(self, field: model.Field) -> int:
        return _COUNT_SIZE if field.shape == "variable" else self._item(field.type).size * field.length

    def _run(self, paths: list[tuple[str, CField]], start: int) -> int:
        """The size of the fields from `start` up to the next whose size varies."""
        size = 0
        for _, field in paths[start:]:
            if self._varies(field.field):
                break
            size += self._size(field.field)
        return size

    def _chain(self, paths: list[tuple[str, CField]], verb: str, cursor: str, owner: str) -> list[str]:
        """The steps for some fields, given that there is room for the first run."""
        steps = []
        for index, (path, field) in enumerate(paths):
            steps.append(self._step(field, verb, cursor, owner + path))
            if self._varies(field.field) and (run := self._run(paths, index + 1)):
                steps.append(f"evq_{verb}_room({cursor}, {run})")
        return steps

    def _step(self, field: CField, verb: str, cursor: str, place: str) -> str:
        item, shape = self._item(field.field.type), field.field.shape
        step = item.step.format(verb)
        if shape == "single":
            return (
                f"{step}({cursor}, &{place})"
                if step
                else f"evq_{verb}_number({cursor}, &{place}, {item.size})"
            )
        size = f"sizeof({field.item.name})"
        if shape == "fixed":
            return f"evq_{verb}_items({cursor}, {place}, {size}, {field.field.length}, {step or 'NULL'})"
        if verb == "unpack":
            size += f", EVQ_ALIGNOF({field.item.name})"
        return f"evq_{verb}_array({cursor}, &{place}, {size}, {item.size}, {step or 'NULL'})"
