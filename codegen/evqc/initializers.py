"""Writes defaults as C initializers."""

from __future__ import annotations

from . import ctext
from .cmodel import CEnum, CField, CRecord, CType
from .model import BUILTINS, Builtin, Constant, EnumMember, Flags, Value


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

    def of_constant(self, constant: Constant, type_: CType) -> str:
        """What its macro expands to. An integer also serves in `#if`."""
        value = constant.value
        if isinstance(value, (EnumMember, Flags)):
            text = self._of_enum(value, type_)
        elif isinstance(value, int) and constant.type.size == 8 and ctext.fits_int(value):
            text = f"{type_.name.removesuffix('_t').upper()}_C({value})"
        else:
            assert isinstance(constant.type, Builtin)
            text = _scalar(value, constant.type)
        return f"({text})" if text[0] != '"' and ("|" in text or "-" in text) else text

    def _of_enum(self, value: EnumMember | Flags, enum: CType) -> str:
        assert isinstance(enum, CEnum)
        members = value.members if isinstance(value, Flags) else (value,)
        nothing = f"EVQ_CAST({enum.name}, 0)" if enum.is_distinct else "0"
        return " | ".join(self._constants[member] for member in members) or nothing

    def _of_item(self, field: CField, value: Value) -> str:
        type_ = field.field.type
        if isinstance(value, (EnumMember, Flags)):
            # An extern struct's member may have the engine's own enum type.
            is_foreign = field.owner.form == "extern"
            text = self._of_enum(value, field.item)
            return f"({field.item.name})({text})" if is_foreign else text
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
