"""The editor's buffers, the schema files around them, and an analysis of each schema that is kept fresh."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..cmodel import CSchema
from ..diagnostics import Diagnostic
from ..loader import file_identity
from ..source import decode
from .analysis import Analysis
from .protocol import path_of, uri_of

_MOST_FOLDERS = 10_000  # someone will open their home folder
_LINK = re.compile(r'\b(include|import)\s*"(?:[^"\n]*[/\\])?([^"\n/\\]*)"')


class Buffer(NamedTuple):
    uri: str  # as the editor spells it
    path: str
    text: str


class Workspace:
    """`file` is always a file_identity, and `path` any way to reach one."""

    def __init__(self, roots: Iterable[str] = (), import_folders: Iterable[str] = ()) -> None:
        self.buffers: dict[str, Buffer] = {}  # by file
        self._roots = list(roots)
        self._import_folders = list(import_folders)
        self._paths: dict[str, str] = {}  # every .def around, by file
        self._is_scanned = False
        self._links: dict[str, set[tuple[str, str]]] = {}  # what each file seems to include and import
        self._analyses: dict[str, tuple[Analysis, dict[str, object]]] = {}  # each with its files' stamps
        self._last_compiled: dict[str, Callable[[], CSchema]] = {}

    # ---- Buffers ----

    def edit(self, uri: str, text: str) -> None:
        path = path_of(uri)
        file = file_identity(path)
        self.buffers[file] = Buffer(uri, path, text)
        self._links.pop(file, None)

    def close(self, uri: str) -> None:
        self.buffers.pop(file_identity(path_of(uri)), None)

    def uri(self, path: str) -> str:
        file = file_identity(path)
        return self.buffers[file].uri if file in self.buffers else uri_of(self._paths.get(file, file))

    # ---- The files around ----

    def rescan(self) -> None:
        """Forgets what it knows of the disk."""
        self._is_scanned = False
        self._links.clear()
        self._analyses.clear()

    def _known_paths(self) -> dict[str, str]:
        if not self._is_scanned:
            opened = [buffer.path for buffer in self.buffers.values()]
            beside = [os.path.dirname(path) for path in opened]
            near = dict.fromkeys([*beside, *map(os.path.dirname, beside)])
            found = [*_find_schemas(self._roots, descend=True), *_find_schemas(near, descend=False)]
            self._paths = {file_identity(path): path for path in (*found, *opened)}
            self._is_scanned = True
        return self._paths

    def _links_in(self, file: str) -> set[tuple[str, str]]:
        """Keywords and file names. It is quick and may find too many, so an analysis has the last word."""
        if file not in self._links:
            text = ""
            if file in self.buffers:
                text = self.buffers[file].text
            else:
                with suppress(OSError), open(file, "rb") as stream:
                    text = decode(file, stream.read()).text
            self._links[file] = {(word, os.path.normcase(name)) for word, name in _LINK.findall(text)}
        return self._links[file]

    def _may_reach(self, file: str, keywords: tuple[str, ...]) -> list[Analysis]:
        """The analyses of the file, and of those that may lead to it through such links."""
        paths = self._known_paths()
        found = [file]
        for target in found:  # which grows
            names = {os.path.normcase(os.path.basename(each)) for each in (target, paths.get(target, target))}
            wanted = {(keyword, name) for keyword in keywords for name in names}
            found += [each for each in paths if wanted & self._links_in(each) and each not in found]
        return [self.analysis(paths.get(each, each)) for each in found]

    # ---- Schemas ----

    def analyze(self, path: str, changes: Mapping[str, str]) -> Analysis:
        """A new analysis, as if some files held other text."""
        overlay = {file: buffer.text for file, buffer in self.buffers.items()}
        folders = {os.path.dirname(each) for each in self._known_paths().values()}
        nearest = sorted(folders, key=lambda folder: (-len(os.path.commonprefix([folder, path])), folder))
        return Analysis(path, {**overlay, **changes}, [*self._import_folders, *nearest])

    def analysis(self, path: str) -> Analysis:
        file = file_identity(path)
        if file in self._analyses:
            analysis, stamps = self._analyses[file]
            if all(self._stamp(each) == stamp for each, stamp in stamps.items()):
                return analysis
        analysis = self.analyze(path, {})
        files = [file, *(link.file for link in analysis.links)]
        self._analyses[file] = analysis, {each: self._stamp(each) for each in files}
        return analysis

    def _stamp(self, file: str) -> object:
        """Something that changes when the file's text does."""
        if file in self.buffers:
            return self.buffers[file].text
        try:
            status = os.stat(file)
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    def owner(self, file: str) -> Analysis:
        """The schema that a file is part of. An included file may use what its includer declares."""
        owners = _outermost(each for each in self._may_reach(file, ("include",)) if file in each.own_files)
        is_open = [each for each in owners if file_identity(each.path) in self.buffers]
        return next(iter(is_open or owners), None) or self.analysis(file)

    def dependents(self, file: str) -> list[Analysis]:
        """Every schema that reads a file."""
        return _outermost(
            each for each in self._may_reach(file, ("include", "import")) if file in each.sources
        )

    def check(self, analysis: Analysis) -> Sequence[Diagnostic]:
        if compiled := analysis.outcome.compiled:
            self._last_compiled[file_identity(analysis.path)] = compiled
        return analysis.outcome.diagnostics

    def last_compiled(self, path: str) -> CSchema | None:
        """A schema as it was when it last had no mistakes."""
        self.check(self.analysis(path))
        compiled = self._last_compiled.get(file_identity(path))
        return compiled() if compiled else None


def _outermost(analyses: Iterable[Analysis]) -> list[Analysis]:
    """Leaves out those whose main file another includes."""
    kept: list[Analysis] = []
    for analysis in sorted(analyses, key=lambda each: -len(each.own_files)):
        if not any(file_identity(analysis.path) in other.own_files for other in kept):
            kept.append(analysis)
    return kept


def _find_schemas(folders: Iterable[str], descend: bool) -> Iterator[str]:
    """Outer folders first, and none that is hidden, a link, npm's or a build's."""
    waiting = deque(folders)
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        with suppress(OSError), os.scandir(waiting.popleft()) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
            yield from (each.path for each in entries if each.name.endswith(".def") and each.is_file())
            if descend and not any(each.name == "CMakeCache.txt" for each in entries):
                inner = [each for each in entries if each.name[0] != "." and each.name != "node_modules"]
                waiting += [each.path for each in inner if each.is_dir(follow_symlinks=False)]
