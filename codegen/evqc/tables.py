"""The rows of the reflection tables of <evq/schema.h>, as designated initializers without the zeros."""

from __future__ import annotations

from . import ctext, model
from .cmodel import CEnum, CEvent, CField, CRecord

_SHAPES = {"fixed": "EVQ_SHAPE_FIXED_ARRAY", "variable": "EVQ_SHAPE_VARIABLE_ARRAY"}


def named_row(item: model.Named) -> list[str]:
    row = [f'.name = "{item.name}"']
    if item.former_names:
        names = "".join(f'"{name}", ' for name in item.former_names)
        row.append(f".former_names = (const char *const[]){{{names}NULL}}")
    return row


def reflect_enum(enum: CEnum, source: model.Enum) -> None:
    cast = "(uint64_t)" if source.storage.minimum else ""
    enum.member_rows = [
        [*named_row(member), f".value = {cast if member.value < 0 else ''}{constant.name}"]
        for member, constant in zip(source.members, enum.constants)
    ]
    enum.info_row = [
        f'.name = "{source.name}"',
        f".members = {enum.private}_members_",
        f".member_count = {len(source.members)}",
        f".kind = EVQ_KIND_{source.storage.name.upper()}",
    ]
    if source.is_flags:
        enum.info_row.append(".is_flags = true")


def reflect_record(record: CRecord, name: str) -> None:
    record.field_rows = [_field_row(record, path, field) for path, field in record.paths]
    record.info_row = [f'.name = "{name}"']
    if record.paths:
        record.info_row += [f".fields = {record.private}_fields_", f".field_count = {len(record.paths)}"]
    record.info_row += [f".size = sizeof({record.name})", f".alignment = EVQ_ALIGNOF({record.name})"]
    if record.has_indirect:
        record.info_row.append(".has_indirect = true")


def mark_reflected(record: CRecord) -> None:
    """Tables are written only for what events use, since compilers warn about the rest."""
    record.is_reflected = True
    for field in record.fields:
        if isinstance(field.item, CEnum):
            field.item.is_reflected = True
        elif isinstance(field.item, CRecord) and not field.item.is_reflected:
            mark_reflected(field.item)


def _field_row(record: CRecord, path: str, field: CField) -> list[str]:
    source = field.field
    row = named_row(source)
    row += (f".kind = EVQ_KIND_{source.type.kind.upper()}", f".offset = offsetof({record.name}, {path})")
    if isinstance(field.item, CEnum):
        row.append(f".enum_info = &{field.item.private}_info_")
    elif isinstance(field.item, CRecord):
        row.append(f".struct_info = &{field.item.private}_info_")
    if source.shape != "single":
        row.append(f".shape = {_SHAPES[source.shape]}")
    if source.shape == "fixed":
        row.append(f".length = {source.length}")
    if source.is_target:
        row.append(".is_target = true")
    if source.has_default:
        row.append(f".default_value = &{field.owner.private}_defaults_.{field.name}")
    return row


def event_row(event: CEvent, base: CEvent | None, phase: str | None, prefix: str) -> list[str]:
    source = event.event
    row = [*named_row(source), f".key = {event.key}", f".id = {source.id:#010x}"]
    if base and base.event.namespace == source.namespace:
        row.append(f".base = &{prefix}_types_[{base.constant}]")
    elif base:
        row.append(f".base = &{base.args.private}_type_")
    if source.priority:
        row.append(f".priority = {ctext.integer(source.priority, model.BUILTINS['i32'])}")
    if phase:
        row.append(f".phase = {phase}")
    marks = {"is_abstract": source.is_abstract, "is_local": source.is_local, "is_query": source.is_query}
    return row + [f".{mark} = true" for mark, is_set in marks.items() if is_set]


def stub_row(event: CEvent, base: CEvent | None) -> list[str]:
    """What a bus needs to find an imported base."""
    row = [f'.name = "{event.event.full_name}"', f".key = {event.key}"]
    return [*row, f".base = &{base.args.private}_type_"] if base else row


def name_rows(events: list[CEvent]) -> list[tuple[str, str]]:
    """The checker has made sure that no name, present or former, is claimed twice."""
    return sorted(
        (name, each.constant) for each in events for name in (each.event.name, *each.event.former_names)
    )
