"""Writes generated files: all of them or none, and only those that changed."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable

from .diagnostics import CompileError, Diagnostic


def write_files(files: dict[str, str], inputs: Iterable[str]) -> None:
    """Every file is written beside its place before any is moved there, so a full disk spoils nothing."""
    protected = {os.path.realpath(path) for path in inputs}
    for path in files:
        if os.path.realpath(path) in protected:
            hint = "choose another folder with -o or another name with --name"
            raise CompileError(Diagnostic(path, "this is an input, and the output would replace it", hint))
    staged: dict[str, str] = {}
    try:
        for path, text in files.items():
            data = text.encode(errors="surrogateescape")
            if _holds(path, data):
                continue
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            staged[path] = f"{path}.{os.getpid()}.tmp"
            with open(staged[path], "wb") as file:
                file.write(data)
        for path, temporary in staged.items():
            os.replace(temporary, path)
    except OSError as error:
        raise CompileError(Diagnostic(path, f"cannot write it: {error.strerror}")) from None
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                os.remove(temporary)


def _holds(path: str, data: bytes) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(data) + 1) == data
    except FileNotFoundError:
        return False


def depfile(target: str, inputs: Iterable[str]) -> str:
    """A Make rule which says that `target` depends on `inputs` and on evqc itself."""
    package = os.path.dirname(os.path.abspath(__file__))
    folders = (package, os.path.join(package, "templates"))
    own = [
        os.path.join(f, name)
        for f in folders
        for name in sorted(os.listdir(f))
        if name.endswith((".py", ".j2"))
    ]
    paths = dict.fromkeys(_escape(os.path.realpath(path)) for path in (*inputs, *own))
    return " \\\n  ".join([f"{_escape(target)}:", *paths]) + "\n"


def _escape(path: str) -> str:
    return path.replace(os.sep, "/").replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")
