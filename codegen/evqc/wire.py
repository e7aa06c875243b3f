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
    layouts = Layouts()
    lines = sorted(
        f"{event.name}{layouts.of_event(event)}\n" for event in schema.events if event.is_serialized
    )
    return int(_digest("".join(lines)), 16)


class Layouts:
    """Text that is equal for two events exactly when their bytes mean the same.

    Fields' names are part of it, or swapping two of one type would go unnoticed. Types' names are not.
    """

    def __init__(self) -> None:
        self._digests: dict[Type, str] = {}

    def of_event(self, event: Event) -> str:
        return self._of_fields(event.fields)

    def of_type(self, field: Field) -> str:
        if field.type not in self._digests:
            self._digests[field.type] = self._of_item(field.type)
        return self._digests[field.type] + field.brackets

    def _of_item(self, type_: Type) -> str:
        if isinstance(type_, Struct):
            return _digest(self._of_fields(type_.fields))
        if isinstance(type_, Enum):
            members = sorted(f"{member.name}={member.value};" for member in type_.members)
            return _digest(f"{'flags ' if type_.is_flags else ''}{type_.storage.name}({''.join(members)})")
        return type_.name

    def _of_fields(self, fields: list[Field]) -> str:
        return "{" + "".join(f"{field.name}:{self.of_type(field)};" for field in fields) + "}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
