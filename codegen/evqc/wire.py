"""What identifies events and schemas in packets. Peers rely on both, so neither formula may change."""

from __future__ import annotations

import hashlib

from .model import Enum, Event, Field, Schema, Struct, Type


def stable_id(name: str) -> int:
    """32-bit FNV-1a."""
    value = 0x811C9DC5
    for byte in name.encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def fingerprint(schema: Schema) -> int:
    layouts = Layouts(schema)
    lines = sorted(
        f"{event.name}{layouts.of_event(event)}\n" for event in schema.events if event.is_serialized
    )
    return int(_digest("".join(lines)), 16)


class Layouts:
    """Text that is equal for two events exactly when their bytes mean the same.

    Fields' names are part of it, or swapping two of one type would go unnoticed. Types' names are not.
    """

    def __init__(self, schema: Schema) -> None:
        self._digests: dict[Type, str] = {}
        for type_ in schema.types:
            if isinstance(type_, Struct):
                self._digests[type_] = _digest(self._of_fields(type_.fields))
            elif isinstance(type_, Enum):
                members = sorted(f"{member.name}={member.value};" for member in type_.members)
                self._digests[type_] = _digest(f"{type_.storage.name}({''.join(members)})")

    def of_event(self, event: Event) -> str:
        return self._of_fields(event.fields)

    def of_type(self, field: Field) -> str:
        return self._digests.get(field.type, field.type.name) + field.brackets

    def _of_fields(self, fields: list[Field]) -> str:
        return "{" + "".join(f"{field.name}:{self.of_type(field)};" for field in fields) + "}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
