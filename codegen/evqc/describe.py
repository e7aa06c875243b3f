"""The checked model as plain data, for `evqc describe` and users' templates. Keys are only ever added."""

from __future__ import annotations

import json

from . import model
from .cmodel import CEnum, CEvent, CField, CRecord, CSchema, CType

FORMAT_VERSION = 1


def describe(c: CSchema) -> dict[str, object]:
    schema = c.schema
    types = [(type_, c.by_model[type_]) for type_ in schema.types]
    constants = [phase.name for phase in c.phases] if c.phases else [None]
    owners = {event.args: event.event.name for event in c.events}
    return {
        "version": FORMAT_VERSION,
        "namespace": schema.namespace.name,
        "c_prefix": c.prefix,
        "doc": schema.namespace.doc,
        "fingerprint": f"{c.fingerprint:#018x}",
        "phases": [{**_named(phase), "c_name": name} for phase, name in zip(schema.phases, constants)],
        "aliases": [_alias(type_, lowered) for type_, lowered in types if isinstance(type_, model.Alias)],
        "enums": [_enum(type_, lowered) for type_, lowered in types if isinstance(type_, model.Enum)],
        "structs": [_struct(type_, lowered) for type_, lowered in types if isinstance(type_, model.Struct)],
        "events": [_event(event, index, owners) for index, event in enumerate(c.events)],
    }


def _named(item: model.Named) -> dict[str, object]:
    return {"name": item.name, "doc": item.doc, "former_names": list(item.former_names)}


def _type(type_: model.Named, lowered: CType) -> dict[str, object]:
    return {"name": type_.name, "doc": type_.doc, "c_name": lowered.name}


def _alias(alias: model.Alias, lowered: CType) -> dict[str, object]:
    return {**_type(alias, lowered), "type": alias.target.name, "kind": alias.target.kind}


def _enum(enum: model.Enum, lowered: CType) -> dict[str, object]:
    assert isinstance(lowered, CEnum)
    members = [
        {**_named(member), "c_name": constant.name, "value": member.value}
        for member, constant in zip(enum.members, lowered.constants)
    ]
    return {**_type(enum, lowered), "storage": enum.storage.name, "members": members}


def _struct(struct: model.Struct, lowered: CType) -> dict[str, object]:
    assert isinstance(lowered, CRecord)
    fields = [_field(path, field) for path, field in lowered.paths]
    return {**_type(struct, lowered), "header": struct.header, "fields": fields}


def _event(lowered: CEvent, index: int, owners: dict[CRecord, str]) -> dict[str, object]:
    event = lowered.event
    return {
        **_named(event),
        "index": index,
        "id": event.id,
        "c_name": lowered.constant,
        "c_args": lowered.args.name,
        "base": event.base.name if event.base else None,
        "priority": event.priority,
        "phase": event.phase.name,
        "is_abstract": event.is_abstract,
        "is_local": event.is_local,
        "fields": [{**_field(path, f), "declared_in": owners[f.owner]} for path, f in lowered.args.paths],
    }


def _field(path: str, lowered: CField) -> dict[str, object]:
    field = lowered.field
    return {
        **_named(field),
        "c_name": path,
        "c_type": lowered.written.name,
        "c_array": lowered.written.array if field.shape == "variable" else None,
        "type": field.type.name,
        "kind": field.type.kind,
        "alias": field.alias.name if field.alias else None,
        "shape": field.shape,
        "length": field.length if field.shape == "fixed" else None,
        "has_default": field.has_default,
        "default": _plain(field.default),
        "default_text": _text(field.default, field.type) if field.has_default else None,
    }


def _plain(value: model.Value) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return value.name if isinstance(value, model.EnumMember) else value


def _text(value: model.Value, type_: model.Type) -> str:
    """As a schema would write it."""
    if isinstance(value, list):
        return "{" + ", ".join(_text(item, type_) for item in value) + "}"
    if isinstance(value, dict):
        assert isinstance(type_, model.Struct)
        return "{" + ", ".join(f".{f.name} = {_text(value[f.name], f.type)}" for f in type_.fields) + "}"
    if value is None:
        return "NULL" if type_.kind == "ptr" else "nothing"
    return value.name if isinstance(value, model.EnumMember) else json.dumps(value, ensure_ascii=False)
