"""The protocol's methods, on plain dictionaries."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from .. import __version__
from ..loader import file_identity
from ..source import Source, Token
from .analysis import Analysis
from .completion import complete
from .hover import explain
from .outline import outline
from .problems import problems
from .protocol import Json, Refusal, offset_of, path_of, range_of
from .rename import check_renamable, find_everywhere, mentions, rename
from .symbols import Symbol
from .workspace import Workspace

_CAPABILITIES = {
    "textDocumentSync": {"openClose": True, "change": 1, "save": True},  # 1: a change holds the whole text
    "definitionProvider": True,
    "referencesProvider": True,
    "hoverProvider": True,
    "completionProvider": {"triggerCharacters": ["@", ".", '"', "/"]},
    "documentSymbolProvider": True,
    "renameProvider": {"prepareProvider": True},
}


class _Cursor(NamedTuple):
    analysis: Analysis
    source: Source
    offset: int

    def mention(self) -> tuple[Token, Symbol] | None:
        return self.analysis.index.at(self.source, self.offset)


class Server:
    def __init__(self) -> None:
        self.workspace = Workspace()
        self.is_shut_down = False
        self.has_exited = False
        self._published: dict[str, list[Json]] = {}
        self.handlers: dict[str, Callable[[Json], object]] = {
            "initialize": self._initialize,
            "shutdown": self._shutdown,
            "exit": self._exit,
            "textDocument/didOpen": self._open,
            "textDocument/didChange": self._change,
            "textDocument/didSave": lambda _: self.workspace.rescan(),
            "textDocument/didClose": self._close,
            "textDocument/definition": self._definition,
            "textDocument/references": self._references,
            "textDocument/hover": self._hover,
            "textDocument/completion": self._completion,
            "textDocument/documentSymbol": self._outline,
            "textDocument/prepareRename": self._prepare_rename,
            "textDocument/rename": self._rename,
        }

    def changed_diagnostics(self) -> list[Json]:
        """Checks what has changed, and returns the notifications that bring the editor up to date."""
        before, self._published = (
            self._published,
            {buffer.uri: [] for buffer in self.workspace.buffers.values()},
        )
        self._published.update(problems(self.workspace))
        gone: dict[str, list[Json]] = {uri: [] for uri in before if before[uri]}
        return [
            {"uri": uri, "diagnostics": diagnostics}
            for uri, diagnostics in (gone | self._published).items()
            if diagnostics != before.get(uri)
        ]

    # ---- Notifications, and the server's life ----

    def _initialize(self, params: Json) -> Json:
        uris = [folder["uri"] for folder in params.get("workspaceFolders") or []] or [params.get("rootUri")]
        roots = [path_of(uri) for uri in uris if uri]
        folders = (params.get("initializationOptions") or {}).get("importFolders") or []
        self.workspace = Workspace(
            roots, [os.path.abspath(os.path.join(*roots[:1], each)) for each in folders]
        )
        return {"capabilities": _CAPABILITIES, "serverInfo": {"name": "evqc", "version": __version__}}

    def _shutdown(self, _params: Json) -> None:
        self.is_shut_down = True

    def _exit(self, _params: Json) -> None:
        self.has_exited = True

    def _open(self, params: Json) -> None:
        self._edit(params, params["textDocument"]["text"])
        self.workspace.rescan()

    def _change(self, params: Json) -> None:
        for change in params["contentChanges"]:
            self._edit(params, change["text"])

    def _edit(self, params: Json, text: str) -> None:
        uri = params["textDocument"]["uri"]
        self.workspace.edit(uri, text)
        self._published[uri] = [{}]  # an editor moves its marks with the text, so it is told again

    def _close(self, params: Json) -> None:
        self.workspace.close(params["textDocument"]["uri"])
        self.workspace.rescan()

    # ---- Requests ----

    def _cursor(self, params: Json) -> _Cursor:
        path = path_of(params["textDocument"]["uri"])
        file = file_identity(path)
        analysis = self.workspace.owner(file)
        if file not in analysis.sources:
            raise Refusal(analysis.outcome.diagnostics[0].message)
        source = analysis.sources[file]
        return _Cursor(analysis, source, offset_of(source, params["position"]) if "position" in params else 0)

    def _location(self, token: Token) -> Json:
        return {"uri": self.workspace.uri(token.source.path), "range": range_of(token)}

    def _definition(self, params: Json) -> list[Json]:
        analysis, source, offset = cursor = self._cursor(params)
        if mention := cursor.mention():
            return [self._location(mention[1].node.name)]
        return [
            self._location(Token("end", "", analysis.sources[file], 0))
            for written, file in analysis.links
            if written.source is source and written.start <= offset < written.end and file in analysis.sources
        ]

    def _references(self, params: Json) -> list[Json]:
        if not (mention := self._cursor(params).mention()):
            return []
        locations = [self._location(token) for token in mentions(find_everywhere(self.workspace, mention[1]))]
        if params["context"]["includeDeclaration"]:
            return locations
        declarations = [self._location(node.name) for node in mention[1].nodes]
        return [location for location in locations if location not in declarations]

    def _hover(self, params: Json) -> Json | None:
        if not (mention := self._cursor(params).mention()):
            return None
        token, symbol = mention
        compiled = self.workspace.last_compiled(symbol.module.path)
        return {
            "contents": {"kind": "markdown", "value": explain(symbol, compiled)},
            "range": range_of(token),
        }

    def _completion(self, params: Json) -> list[Json]:
        analysis, source, offset = self._cursor(params)
        return complete(analysis.index, source, offset)

    def _outline(self, params: Json) -> list[Json]:
        analysis, source, _ = self._cursor(params)
        return outline(analysis.index, source)

    def _prepare_rename(self, params: Json) -> Json | None:
        if not (mention := self._cursor(params).mention()):
            return None
        check_renamable(mention[1])
        return range_of(mention[0])

    def _rename(self, params: Json) -> Json:
        self.workspace.rescan()  # a use that it missed would be left broken
        if not (mention := self._cursor(params).mention()):
            raise Refusal("there is nothing to rename here")
        return {"changes": rename(self.workspace, mention[1], params["newName"])}
