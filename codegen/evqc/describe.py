"""The checked model as plain data, for `evqc describe` and users' templates. Keys are only ever added."""

from __future__ import annotations

import json

from . import model
from .cmodel import CEnum, CEvent, CField, CRecord, CSchema, CType
from .source import escape_controls

FORMAT_VERSION = 1

_Data = dict[str, object]


def describe(c: CSchema) -> _Data:
    modules = [_Description(module).of_schema() for module in c.modules]
    return {"version": FORMAT_VERSION, **_Description(c).of_schema(), "modules": modules}


class _Description:
    """Of one schema. What it imports goes by the names that it would write, such as `engine.Vec3`."""

    def __init__(self, c: CSchema) -> None:
        self.c = c
        self.name_of = c.schema.name_of
        self.owners = {lowered.args: self.name_of(event) for event, lowered in c.by_event.items()}

    def of_schema(self) -> _Data:
        c, schema = self.c, self.c.schema
        types = list(zip(schema.types, c.types))
        phase_names = [phase.name for phase in c.phases] if c.phases else [None]
        return {
            "namespace": schema.namespace.name,
            "c_prefix": c.prefix,
            "doc": schema.namespace.doc,
            "attributes": _attributes(schema.namespace),
            "fingerprint": f"{c.fingerprint:#018x}",
            "imports": [module.namespace.name for module in schema.imports],
            "phases": [{**_named(phase), "c_name": name} for phase, name in zip(schema.phases, phase_names)],
            "constants": [self.of_constant(a, b.name) for a, b in zip(schema.constants, c.constants)],
            "aliases": [self.of_alias(a, b) for a, b in types if isinstance(a, model.Alias)],
            "enums": [_enum(a, b) for a, b in types if isinstance(a, model.Enum)],
            "structs": [self.of_struct(a, b) for a, b in types if isinstance(a, model.Struct)],
            "events": [self.of_event(event, index) for index, event in enumerate(c.events)],
        }

    def of_use(self, type_: model.Type, alias: model.Alias | None) -> _Data:
        return {
            "type": self.name_of(type_),
            "kind": type_.kind,
            "alias": self.name_of(alias) if alias else None,
        }

    def of_constant(self, constant: model.Constant, c_name: str) -> _Data:
        return {
            **_declared(constant, c_name),
            **self.of_use(constant.type, constant.alias),
            "value": _plain(constant.value),
            "value_text": _text(constant.value, constant.type),
        }

    def of_alias(self, alias: model.Alias, lowered: CType) -> _Data:
        return {
            **_declared(alias, lowered.name),
            "type": self.name_of(alias.target),
            "kind": alias.target.kind,
            "is_target": alias.is_target,
        }

    def of_struct(self, struct: model.Struct, lowered: CType) -> _Data:
        assert isinstance(lowered, CRecord)
        fields = [self.of_field(path, field) for path, field in lowered.paths]
        return {**_declared(struct, lowered.name), "header": struct.header, "fields": fields}

    def of_event(self, lowered: CEvent, index: int) -> _Data:
        event = lowered.event
        return {
            **_named(event),
            "index": index,
            "id": event.id,
            "c_name": lowered.constant,
            "c_args": lowered.args.name,
            "base": self.name_of(event.base) if event.base else None,
            "priority": event.priority,
            "phase": event.phase.name,
            "is_abstract": event.is_abstract,
            "is_local": event.is_local,
            "is_query": event.is_query,
            "fields": [
                {**self.of_field(path, field), "declared_in": self.owners[field.owner]}
                for path, field in lowered.args.paths
            ],
        }

    def of_field(self, path: str, lowered: CField) -> _Data:
        field = lowered.field
        return {
            **_named(field),
            "c_name": path,
            "c_type": lowered.written.name,
            "c_array": lowered.array or None,
            **self.of_use(field.type, field.alias),
            "is_target": field.is_target,
            "shape": field.shape,
            "length": field.length if field.shape == "fixed" else None,
            "has_default": field.has_default,
            "default": _plain(field.default),
            "default_text": _text(field.default, field.type) if field.has_default else None,
        }


def _attributes(item: model.Named) -> _Data:
    return {name: _plain(arguments) for name, arguments in item.attributes.items()}


def _named(item: model.Named) -> _Data:
    former_names = list(item.former_names)
    return {"name": item.name, "doc": item.doc, "former_names": former_names, "attributes": _attributes(item)}


def _declared(item: model.Named, c_name: str) -> _Data:
    return {"name": item.name, "doc": item.doc, "c_name": c_name, "attributes": _attributes(item)}


def _enum(enum: model.Enum, lowered: CType) -> _Data:
    assert isinstance(lowered, CEnum)
    return {
        **_declared(enum, lowered.name),
        "storage": enum.storage.name,
        "is_flags": enum.is_flags,
        "is_distinct": enum.is_distinct,
        "members": [
            {**_named(member), "c_name": constant.name, "value": member.value}
            for member, constant in zip(enum.members, lowered.constants)
        ],
    }


def _plain(value: model.Value) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, model.Flags):
        return [member.name for member in value.members]
    return value.name if isinstance(value, model.EnumMember) else value


def _text(value: model.Value, type_: model.Type) -> str:
    """As a schema would write it."""
    if isinstance(value, list):
        return "{" + ", ".join(_text(item, type_) for item in value) + "}"
    if isinstance(value, dict):
        assert isinstance(type_, model.Struct)
        return "{" + ", ".join(f".{f.name} = {_text(value[f.name], f.type)}" for f in type_.fields) + "}"
    if isinstance(value, model.Flags):
        return " | ".join(member.name for member in value.members) or "0"
    if isinstance(value, model.EnumMember):
        return value.name
    if value is None:
        return "NULL" if type_.kind == "ptr" else "nothing"
    return escape_controls(json.dumps(value, ensure_ascii=False))
