"""Reads a schema and the files that it includes into one syntax tree."""

from __future__ import annotations

import os
from collections.abc import Mapping

from . import limits, syntax
from .diagnostics import CompileError, Diagnostic, Report, did_you_mean
from .parser import parse
from .source import Source, Token, decode


def load(
    path: str, report: Report, overlay: Mapping[str, str] | None = None
) -> tuple[syntax.Tree, list[Source]]:
    """The tree, and every file that went into it, starting with `path`.

    `overlay` holds an editor's unsaved text by path, which is read in place of those files.
    """
    loader = _Loader(report, overlay or {})
    loader.read(path, None, depth=0)
    if loader.is_incomplete:  # checking would only report all that the missing file declares
        report.stop_if_failed()
    return loader.tree, loader.sources


def file_identity(path: str) -> str:
    """The same for every path to one file."""
    return os.path.normcase(os.path.realpath(path))


class _Loader:
    def __init__(self, report: Report, overlay: Mapping[str, str]) -> None:
        self.report = report
        self.overlay = {file_identity(path): text for path, text in overlay.items()}
        self.tree = syntax.Tree()
        self.sources: list[Source] = []
        self.seen: set[str] = set()
        self.bytes_left = limits.TEXT_BYTES
        self.is_incomplete = False

    def read(self, path: str, named_at: Token | None, depth: int) -> None:
        identity = file_identity(path)
        if identity in self.seen:
            return
        self.seen.add(identity)
        try:
            source = decode(path, self.read_bytes(path, named_at or path, depth))
        except CompileError as failure:
            self.is_incomplete = True
            self.report.add(*failure.diagnostics)
            return
        self.sources.append(source)
        parse(source, self.tree, self.report, lambda name: self.include(name, depth + 1))

    def include(self, name: Token, depth: int) -> None:
        # As in C, a path has no escapes. Windows users' backslashes work everywhere.
        relative = name.text[1:-1].replace("\\\\", "/").replace("\\", "/").replace("\0", "?")
        folder = os.path.dirname(name.source.path)
        self.read(os.path.join(folder, os.fsdecode(relative.encode())), name, depth)  # UTF-8 in any locale

    def read_bytes(self, path: str, where: Token | str, depth: int) -> bytes:
        if depth > limits.INCLUDE_DEPTH:
            message = f"includes are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
            raise CompileError(Diagnostic(where, message, "include the files from the main one"))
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


def _similar_file(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return did_you_mean(name, sorted(set(os.listdir(folder or ".")) - {name}))
    except OSError:
        return ""
