"""A schema's phases, which it shares with its imports by name."""

from __future__ import annotations

from . import limits, model, syntax
from .annotator import Annotator
from .diagnostics import Report
from .scope import index, report_unknown
from .source import Token


class Phases:
    """`by_name` is in order, and never empty: a schema that declares none has `main`."""

    def __init__(self, namespace: model.Named, modules: list[model.Schema], report: Report) -> None:
        self.namespace = namespace
        self.modules = modules
        self.report = report
        self.by_name = {"main": model.Phase("main", namespace.where, "", ())}
        self.are_declared = False

    def declare(self, nodes: list[syntax.Named], imports: list[model.Schema], annotator: Annotator) -> None:
        """Imported ones come first, unless the schema lists them all."""
        own = {}
        for name, node in index(nodes, "phase", self.report).items():
            own[name] = model.Phase(name, node.name, node.doc, ())
            annotator.annotate(own[name], node, "phase")
        annotator.check_former_names(own.values())
        imported: dict[str, model.Phase] = {}
        for phase in (each for schema in imports if schema.declares_phases for each in schema.phases):
            imported.setdefault(phase.name, phase)
        if own or imported:
            self.by_name = own if imported.keys() <= own.keys() else imported | own
            self.are_declared = True
        if len(self.by_name) > limits.PHASES:
            message = f"this is past the limit of {limits.PHASES} phases"
            excess = list(self.by_name.values())[limits.PHASES]
            self.report.error(excess.where, message, "order events within a phase with @priority")

    def default_for(self, base: model.Event | None) -> model.Phase:
        """An imported base may be in the `main` of a schema that declares no phases."""
        first = next(iter(self.by_name.values()))
        return self.by_name.get(base.phase.name, first) if base else first

    def find(self, written: Token) -> model.Phase | None:
        """Phases are matched by name alone, so `engine.ui` is `ui`, given that `engine` has it."""
        names = list(self.by_name)
        if "." in written.text:
            names += [f"{self.namespace.name}.{name}" for name in self.by_name]
            modules = (module for module in self.modules if module.declares_phases)
            names += [
                f"{module.namespace.name}.{phase.name}" for module in modules for phase in module.phases
            ]
        if written.text in names:
            return self.by_name[written.text.rpartition(".")[2]]
        namespaces = [self.namespace.name, *(module.namespace.name for module in self.modules)]
        hint = f"declare it: `phase {written.text};`"
        report_unknown(written, "phase", names, hint, namespaces, self.report)
        return None
