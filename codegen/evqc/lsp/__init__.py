"""`evqc lsp`: the language server.

transport -> server -> workspace -> analysis -> symbols
The server takes its answers from problems, hover, completion, outline and rename.
"""

from __future__ import annotations

import sys

from ..diagnostics import CompileError, Diagnostic


def main() -> int:
    try:
        from .transport import serve
    except ImportError as error:
        pip = f"{sys.executable} -m pip install python-lsp-jsonrpc"
        hint = f"install it with `apt install python3-pylsp-jsonrpc` or `{pip}`"
        message = f"the language server needs python-lsp-jsonrpc: {error}"
        raise CompileError(Diagnostic("evqc", message, hint)) from None
    return serve()
