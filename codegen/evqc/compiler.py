"""The front half of every command: from a path to a schema that is known to compile."""

from __future__ import annotations

from .checker import check
from .cmodel import CSchema
from .diagnostics import Report
from .loader import load
from .lower import lower


def compile_schema(path: str) -> CSchema:
    """Raises CompileError with every mistake that it finds."""
    report = Report()
    tree, sources = load(path, report)
    return lower(check(tree, sources, report), report)
