"""What identifies events and schemas in packets and between libraries. None of these formulas may change."""

from __future__ import annotations

import hashlib

from .model import Enum, Event, Field, Schema, Struct, Type


def stable_id(name: str) -> int:
    """32-bit FNV-1a."""
    value = 0x811C9DC5
    for byte in name.encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def packet_id(name: str, namespace: str, has_imports: bool) -> int:
    """A schema that imports others shares a bus with them, and may repeat their events' names."""
    return stable_id(f"{namespace}.{name}" if has_imports else name)


def fingerprint(schema: Schema) -> int:
    layouts = Layouts()
    lines = sorted(
        f"{event.name}{layouts.of_event(event)}\n" for event in schema.events if event.is_serialized
    )
    salt = f"{schema.namespace.name}\n" if schema.imports else ""  # as its ids have
    return int(digest(salt + "".join(lines)), 16)


class Layouts:
    """Text that is equal for two events exactly when their bytes mean the same.

    Fields' names are part of it, or swapping two of one type would go unnoticed. Types' names are not.
    """

    def __init__(self) -> None:
        self._digests: dict[Type, str] = {}

    def of_event(self, event: Event) -> str:
        return self._of_fields(event.fields)

    def key(self, event: Event, base_key: int) -> int:
        """Its key in the tables, unless it holds an extern struct. With no base, `base_key` is 0."""
        keyword = "query" if event.is_query else "event"
        text = f"{keyword} {event.full_name}:{base_key:016x}{self._of_fields(event.own_fields)}"
        return int(digest(text), 16) >> 1 | 1  # never 0, even with a size added

    def of_type(self, field: Field) -> str:
        if field.type not in self._digests:
            self._digests[field.type] = self.of_item(field.type)
        return self._digests[field.type] + field.brackets

    def of_item(self, type_: Type) -> str:
        if isinstance(type_, Struct):
            return digest(self._of_fields(type_.fields))
        if isinstance(type_, Enum):
            members = sorted(f"{member.name}={member.value};" for member in type_.members)
            return digest(f"{'flags ' if type_.is_flags else ''}{type_.storage.name}({''.join(members)})")
        return type_.name

    def _of_fields(self, fields: list[Field]) -> str:
        return "{" + "".join(f"{field.name}:{self.of_type(field)};" for field in fields) + "}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
