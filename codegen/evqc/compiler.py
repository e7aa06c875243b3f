"""The front half of every command: from a path to a schema that is known to compile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .checker import check
from .cmodel import CSchema
from .diagnostics import Report
from .loader import load
from .lower import lower


def compile_schema(
    path: str, overlay: Mapping[str, str] | None = None, folders: Sequence[str] = ()
) -> CSchema:
    """Raises CompileError with every mistake that it finds."""
    report = Report()
    tree, sources = load(path, report, overlay, folders)
    return lower(check(tree, sources, report), report)
