"""Checks what a schema says of a struct that the engine already has."""

from __future__ import annotations

import re

from . import limits, model, syntax
from .attributes import Attributes
from .diagnostics import Report
from .values import Values

_HEADER = re.compile(r"[^<>\"'\\\x00-\x1f\x7f-\x9f]+")
_CPP_SUFFIXES = (".hpp", ".hh", ".hxx", ".h++")
_C_TYPE = re.compile(r"(?:struct )?[A-Za-z_]\w*", re.ASCII)
_CPP_TYPE = re.compile(r"(?:::)?[A-Za-z_](?:\w|::)*(?:<[\w:<>, ]+>(?:::\w+)*)?", re.ASCII)


def check_extern(
    struct: model.Struct, node: syntax.Struct, attributes: Attributes, values: Values, report: Report
) -> None:
    assert node.header
    path = struct.header = node.header.text[1:-1]
    bare = path[1:-1] if path.startswith("<") and path.endswith(">") else path
    if not _HEADER.fullmatch(bare) or any(part in bare for part in ("//", "/*", "??")):
        hint = 'write "folder/file.h", or "<folder/file.h>" for angle brackets'
        report.error(node.header, "C cannot include a header by this name", hint)
    struct.language = "C++" if node.is_cpp else "either" if bare.endswith(_CPP_SUFFIXES) else "C"
    if c_name := attributes.argument("c_name"):
        _choose_name(struct, c_name, report)
    if alignment := attributes.argument("align"):
        _choose_alignment(struct, alignment, values, report)
    _check_members(struct, report)


def _choose_name(struct: model.Struct, written: syntax.Literal, report: Report) -> None:
    name = written.where.text.strip('"')
    if _C_TYPE.fullmatch(name):
        struct.c_name = name
    elif _CPP_TYPE.fullmatch(name):
        struct.c_name, struct.language = name, "C++"
    else:
        hint = 'write it as code does, as in `@c_name("glm::vec3")` or `@c_name("struct timespec")`'
        report.error(written.where, "this is not the name of a type", hint)


def _choose_alignment(struct: model.Struct, written: syntax.Literal, values: Values, report: Report) -> None:
    alignment = report.attempt(lambda: values.integer(written, "an alignment", 1, limits.ALIGNMENT), 0)
    if alignment & (alignment - 1):
        report.error(
            written.where, "an alignment is a power of two", "write what `alignof` gives for the type"
        )
    elif alignment and struct.language == "C":
        hint = 'remove it, or write `extern "C++" struct` if the type is a C++ one'
        report.error(written.where, "the alignment of a C struct comes from its header", hint)
    else:
        struct.alignment = alignment


def _check_members(struct: model.Struct, report: Report) -> None:
    if not struct.fields:
        report.error(struct.where, "an extern struct cannot be empty", "list all of its members")
    for field in struct.fields:
        if field.shape == "variable" or (isinstance(field.type, model.Struct) and not field.type.header):
            message = f"the type of `{field.name}` is generated, so `{struct.header}` cannot have used it"
            hint = "an extern struct holds built-in types, enums, extern structs and fixed arrays"
            report.error(field.where, message, hint)
