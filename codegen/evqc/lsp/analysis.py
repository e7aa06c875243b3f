"""What the compiler makes of one schema, with as much as it could read if that has mistakes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from .. import limits, syntax
from ..checker import check
from ..cmodel import CSchema
from ..diagnostics import CompileError, Diagnostic, Report
from ..loader import file_identity, load, path_beside
from ..lower import name_in_c
from ..source import Source, Token
from .symbols import Index


class Link(NamedTuple):
    """An include or an import."""

    written: Token
    file: str  # by its identity; it may not exist


class Outcome(NamedTuple):
    diagnostics: Sequence[Diagnostic]
    compiled: Callable[[], CSchema] | None = None  # if there are no mistakes


class _PatientReport(Report):
    """Puts off a stop that is asked for while loading, so that the syntax trees are not lost with it."""

    def __init__(self) -> None:
        super().__init__()
        self.is_loading = True
        self.is_stopped = False

    def add(self, error: Diagnostic) -> None:
        if self.is_loading and self.count == limits.ERRORS - 1:
            self.is_stopped = True
        else:
            super().add(error)

    def stop_if_failed(self) -> None:
        if self.is_loading:
            self.is_stopped = True
        else:
            super().stop_if_failed()


class Analysis:
    """It reads its files at once. Checking and indexing wait until they are asked for."""

    def __init__(self, path: str, overlay: Mapping[str, str], folders: Sequence[str]) -> None:
        self.path = path
        self._report = _PatientReport()
        self._tree, self._own_sources = load(path, self._report, overlay, folders)
        self._report.is_loading = False
        self.own_files = {file_identity(source.path) for source in self._own_sources}
        self.sources: dict[str, Source] = {}  # by identity, with those of its imports
        self.links: list[Link] = []
        self._modules: dict[syntax.Tree, str] = {}  # each with its main file, and after its imports
        self._gather(self._tree, self._own_sources, set())

    def _gather(self, tree: syntax.Tree, sources: list[Source], seen: set[syntax.Tree]) -> None:
        seen.add(tree)
        for source in sources:
            self.sources.setdefault(file_identity(source.path), source)
        self.links += [Link(name, file_identity(path_beside(name))) for name in tree.includes]
        for each in tree.imports:
            found = each.sources[0].path if each.sources else path_beside(each.path)
            self.links.append(Link(each.path, file_identity(found)))
            if each.tree not in seen:
                self._gather(each.tree, each.sources, seen)
        if sources:
            self._modules[tree] = sources[0].path

    @property
    def unparsed_words(self) -> set[str]:
        return self._report.skipped_words

    @property
    def is_cut_short(self) -> bool:
        """Whether a missing file or a flood of mistakes keeps it from being checked."""
        return self._report.is_stopped

    @cached_property
    def index(self) -> Index:
        return Index(self._modules)

    @cached_property
    def outcome(self) -> Outcome:
        report = self._report
        try:
            if self.is_cut_short:
                report.stop_if_failed()
            lowering = name_in_c(check(self._tree, self._own_sources, report), report)
            return Outcome((), cache(lowering.complete))
        except CompileError as failure:
            return Outcome(failure.diagnostics)
        except Exception as error:  # the next keystroke may well cure it, so the server goes on
            return Outcome([Diagnostic(self.path, f"internal error: {type(error).__name__}: {error}")])

    def reached_from(self, file: str) -> set[str]:
        """The file, and all that it includes or imports, directly or not."""
        reached, waiting = {file}, [file]
        while waiting:
            source = self.sources.get(waiting.pop())
            found = {link.file for link in self.links if link.written.source is source} - reached
            reached |= found
            waiting += found
        return reached
