"""The diagnostics that an editor should be showing, by URI."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ..diagnostics import Diagnostic
from ..loader import file_identity
from ..source import Source, Token
from .analysis import Analysis
from .protocol import Json, range_of
from .workspace import Workspace

_SEVERITIES = {"error": 1, "warning": 2, "note": 3}


def problems(workspace: Workspace) -> dict[str, list[Json]]:
    """Those of every schema with an open file. Schemas that share a file report its mistakes once."""
    found: dict[str, list[Json]] = defaultdict(list)
    uri = cache(workspace.uri)
    for analysis in dict.fromkeys(workspace.owner(file) for file in workspace.buffers):
        for diagnostic in (*workspace.check(analysis), *_at_links(analysis)):
            where = _place(diagnostic, analysis)
            message = "\n".join(filter(None, (diagnostic.message, diagnostic.hint)))
            item = {
                "range": range_of(where),
                "severity": _SEVERITIES[diagnostic.severity],
                "source": "evqc",
                "message": message.encode(errors="replace").decode(),  # a path need not be Unicode
                "relatedInformation": [
                    {"location": {"uri": uri(token.source.path), "range": range_of(token)}, "message": note}
                    for token, note in diagnostic.related
                ],
            }
            if item not in found[uri(where.source.path)]:
                found[uri(where.source.path)].append(item)
    return found


def _place(diagnostic: Diagnostic, analysis: Analysis) -> Token:
    where = diagnostic.where
    return where if isinstance(where, Token) else Token("end", "", Source(analysis.path, ""), 0)


def _at_links(analysis: Analysis) -> Iterator[Diagnostic]:
    """Marks each include or import that leads to a mistake, whose own file may not be on the screen."""
    first: dict[str, tuple[Token, str]] = {}
    for diagnostic in analysis.outcome.diagnostics:
        if isinstance(where := diagnostic.where, Token):
            first.setdefault(file_identity(where.source.path), (where, diagnostic.message))
    for link in analysis.links if first else []:
        reached = analysis.reached_from(link.file) - {file_identity(link.written.source.path)}
        if related := [mistake for file, mistake in first.items() if file in reached]:
            yield Diagnostic(link.written, f"in `{link.written.text[1:-1]}`: {related[0][1]}", "", related)
