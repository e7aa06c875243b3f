"""Reads a schema and the files that it includes into one syntax tree, and each import into another."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from . import limits, syntax
from .diagnostics import CompileError, Diagnostic, Report, did_you_mean
from .parser import parse
from .source import Source, Token, decode

_Module = tuple[syntax.Tree, list[Source]]


def load(
    path: str, report: Report, overlay: Mapping[str, str] | None = None, folders: Sequence[str] = ()
) -> _Module:
    """The tree, and every file that went into it, starting with `path`.

    `overlay` holds an editor's unsaved text by path, which is read in place of those files. An import that is
    not beside the file that names it is looked for in `folders`.
    """
    loader = _Loader(report, overlay or {}, folders)
    module = loader.read_module(path, None, depth=0)
    if loader.is_incomplete:  # checking would only report all that the missing file declares
        report.stop_if_failed()
    return module


def file_identity(path: str) -> str:
    """The same for every path to one file."""
    return os.path.normcase(os.path.realpath(path))


class _Loader:
    def __init__(self, report: Report, overlay: Mapping[str, str], folders: Sequence[str]) -> None:
        self.report = report
        self.overlay = {file_identity(path): text for path, text in overlay.items()}
        self.folders = folders
        self.modules: dict[str, _Module] = {}  # these two by file_identity
        self.importers: dict[str, str] = {}  # the paths that are waiting for their imports, outermost first
        self.bytes_left = limits.TEXT_BYTES
        self.is_incomplete = False

    def read_module(self, path: str, named_at: Token | None, depth: int) -> _Module:
        identity = file_identity(path)
        if named_at and identity in self.importers:
            self.report_cycle(identity, named_at)
        if identity in self.modules:
            return self.modules[identity]
        tree, _ = module = self.modules[identity] = (syntax.Tree(), [])
        self.read_file(path, named_at, depth, module, set())
        self.importers[identity] = path
        for each in tree.imports:
            each.tree, each.sources = self.read_module(self.find_import(each.path), each.path, depth + 1)
        del self.importers[identity]
        return module

    def report_cycle(self, identity: str, named_at: Token) -> None:
        paths = list(self.importers.values())[list(self.importers).index(identity) :]
        names = [os.path.basename(path) for path in (*paths, paths[0])]
        hint = "move what they share into a schema that imports none of them"
        self.is_incomplete = True
        self.report.error(named_at, f"`{names[0]}` imports itself: {' -> '.join(names)}", hint)

    def find_import(self, name: Token) -> str:
        beside = path_beside(name)
        for path in (beside, *(os.path.join(folder, _written_path(name)) for folder in self.folders)):
            if os.path.exists(path) or file_identity(path) in self.overlay:
                return path
        return beside

    def read_file(
        self, path: str, named_at: Token | None, depth: int, module: _Module, seen: set[str]
    ) -> None:
        identity = file_identity(path)
        if identity in seen:
            return
        seen.add(identity)
        try:
            source = decode(path, self.read_bytes(path, named_at or path, depth))
        except CompileError as failure:
            self.is_incomplete = True
            self.report.add(*failure.diagnostics)
            return

        def include(name: Token) -> None:
            self.read_file(path_beside(name), name, depth + 1, module, seen)

        tree, sources = module
        sources.append(source)
        parse(source, tree, self.report, include)

    def read_bytes(self, path: str, where: Token | str, depth: int) -> bytes:
        if depth > limits.INCLUDE_DEPTH:
            message = f"includes and imports are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
            raise CompileError(Diagnostic(where, message, "name the files in the main one, innermost first"))
        try:
            if (unsaved := self.overlay.get(file_identity(path))) is not None:
                data = unsaved.encode("utf-8-sig", "replace")
            else:
                with open(path, "rb") as file:
                    data = file.read(self.bytes_left + 1)
        except OSError as error:
            hint = _similar_file(path) or ("a path is relative to the file that names it" if depth else "")
            raise CompileError(Diagnostic(where, f"cannot read `{path}`: {error.strerror}", hint)) from None
        if len(data) > self.bytes_left:
            message = f"`{path}` takes the schema past the limit of {limits.TEXT_BYTES >> 20} MiB"
            raise CompileError(Diagnostic(where, message, "is it the right file?"))
        self.bytes_left -= len(data)
        return data


def _written_path(name: Token) -> str:
    """As in C, a path has no escapes. Windows users' backslashes work everywhere."""
    path = name.text[1:-1].replace("\\\\", "/").replace("\\", "/").replace("\0", "?")
    return os.fsdecode(path.encode())  # UTF-8 in any locale


def path_beside(name: Token) -> str:
    return os.path.join(os.path.dirname(name.source.path), _written_path(name))


def _similar_file(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return did_you_mean(name, sorted(set(os.listdir(folder or ".")) - {name}))
    except OSError:
        return ""
