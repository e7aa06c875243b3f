"""Writes defaults as C initializers."""

from __future__ import annotations

from . import ctext
from .cmodel import CField, CRecord
from .model import BUILTINS, Builtin, EnumMember, Value


class Initializers:
    def __init__(self, constants: dict[EnumMember, str]) -> None:
        self._constants = constants

    def of_field(self, field: CField, value: Value) -> str:
        if not isinstance(value, list):
            return self._of_item(field, value)
        items = [self._of_item(field, item) for item in value]
        if field.field.shape == "fixed":
            while len(items) > 1 and items[-1] in ("0", "0.0", "0.0f", "false", "NULL"):
                items.pop()
            return "{" + ", ".join(items) + "}"
        if not items:
            return "{NULL, 0}"
        array_type = field.written.declare_const("").rstrip() + "[]"
        return f"{{({array_type}){{{', '.join(items)}}}, {len(items)}}}"

    def _of_item(self, field: CField, value: Value) -> str:
        type_ = field.field.type
        if isinstance(value, EnumMember):
            # An extern struct's member may have the engine's own enum type.
            is_foreign = field.owner.form == "extern"
            return f"({field.item.name}){self._constants[value]}" if is_foreign else self._constants[value]
        if isinstance(value, dict):
            assert isinstance(field.item, CRecord)
            members = (f".{f.name} = {self.of_field(f, value[f.field.name])}" for f in field.item.fields)
            return "{" + (", ".join(members) or "0") + "}"
        assert isinstance(type_, Builtin)
        return _variant(value) if type_.name == "variant" else _scalar(value, type_)


def _scalar(value: Value, type_: Builtin) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return ctext.integer(value, type_)
    if isinstance(value, float):
        return ctext.real(value, type_)
    return ctext.string(value) if isinstance(value, str) else "NULL"


_VARIANTS: dict[type, tuple[str, str, str]] = {
    bool: ("BOOL", "boolean", "bool"),
    int: ("INT", "integer", "i64"),
    float: ("FLOAT", "real", "f64"),
    str: ("STRING", "string", "string"),
}


def _variant(value: Value) -> str:
    if value is None:
        return "{.kind = EVQ_VARIANT_NOTHING}"
    kind, member, builtin = _VARIANTS[type(value)]
    return f"{{.kind = EVQ_VARIANT_{kind}, .as.{member} = {_scalar(value, BUILTINS[builtin])}}}"
