"""Gives the model's items what any declaration may have: former names, and the user's own attributes."""

from __future__ import annotations

from collections.abc import Iterable

from . import model, syntax
from .attributes import Attributes, read_attributes
from .diagnostics import Report
from .source import Token
from .values import Values


class Annotator:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.former_places: dict[model.Named, tuple[Token, ...]] = {}
        self.annotated: list[tuple[model.Named, syntax.Attribute]] = []

    def annotate(self, item: model.Named, node: syntax.Named, role: str) -> Attributes:
        """Gives an item its former names and the user's attributes, and returns the rest."""
        attributes = read_attributes(node, role, self.report)
        if attributes.former_names:
            item.former_names = tuple(name.text for name in attributes.former_names)
            self.former_places[item] = attributes.former_names
        self.annotated += [(item, each) for name, each in attributes.given.items() if "." in name]
        return attributes

    def evaluate_user_attributes(self, values: Values) -> None:
        """They come last, so that one on an enum may name a constant of that enum."""

        def evaluate(argument: syntax.Literal) -> model.Value:
            return self.report.attempt(lambda: values.untyped(argument), None)

        for item, attribute in self.annotated:
            item.attributes[attribute.name.text] = [evaluate(each) for each in attribute.arguments]

    def check_former_names(self, scope: Iterable[model.Named], inherited: Iterable[model.Named] = ()) -> None:
        """An old name must lead to one thing."""
        if not self.former_places:
            return
        taken = {t.text: t for item in inherited for t in (item.where, *self.former_places.get(item, ()))}
        items = list(scope)
        for name in [item.where for item in items] + [
            t for i in items for t in self.former_places.get(i, ())
        ]:
            other = taken.setdefault(name.text, name)
            if other is not name:
                hint = "a name in an old save must mean one thing: remove the @was, or choose another name"
                self.report.error(
                    name, f"the name `{name.text}` is claimed twice", hint, (other, "also here")
                )
