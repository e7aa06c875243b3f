"""Checks the arguments of events and the members of structs."""

from __future__ import annotations

from collections.abc import Callable

from . import limits, model, syntax
from .annotator import Annotator
from .diagnostics import Report
from .scope import index
from .source import Token
from .values import Values


class Fields:
    def __init__(
        self,
        resolve: Callable[[Token], tuple[model.Type | None, model.Alias | None]],
        values: Values,
        annotator: Annotator,
        report: Report,
    ) -> None:
        self.resolve = resolve
        self.values = values
        self.annotator = annotator
        self.report = report

    def check_all(
        self, nodes: list[syntax.Field], what: str, inherited: list[model.Field]
    ) -> list[model.Field]:
        own = index(nodes, what, self.report)
        for field in inherited:
            if repeat := own.pop(field.name, None):
                note = (field.where, "inherited from here")
                self.report.error(
                    repeat.name, f"`{field.name}` is already inherited", "rename or remove it", note
                )
        fields = [checked for node in own.values() if (checked := self.check(node))]
        self.annotator.check_former_names(fields, inherited)
        return fields

    def check(self, node: syntax.Field) -> model.Field | None:
        type_, alias = self.resolve(node.type)
        if not type_:
            return None
        field = model.Field(node.name.text, node.name, node.doc, (), type_, alias)
        if node.attributes and (c_name := self.annotator.annotate(field, node, "field").argument("c_name")):
            field.c_name = c_name.where
        if length := node.length:
            field.shape = "fixed"
            field.length = self.report.attempt(
                lambda: self.values.integer(length, "a length", 1, limits.ARRAY_LENGTH), 0
            )
            if not field.length:
                return None
        elif node.is_array:
            field.shape = "variable"
        if default := node.default:
            field.has_default = True
            field.default = self.report.attempt(lambda: self.values.default(default, field), None)
        return field

    def fits(self, name: Token, fields: list[model.Field]) -> bool:
        if len(fields) > limits.FIELDS:
            message = f"`{name.text}` has {len(fields)} fields, past the limit of {limits.FIELDS}"
            self.report.error(name, message, "group them in structs or arrays")
            return False
        if (size := sum(field.size for field in fields)) > limits.RECORD_BYTES:
            message = f"`{name.text}` takes {size} bytes, past the limit of {limits.RECORD_BYTES}"
            self.report.error(name, message, "make its large arrays `[]`, which are not held in place")
            return False
        return True
