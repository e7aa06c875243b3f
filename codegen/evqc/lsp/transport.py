"""Connects the server to standard input and output. No other module needs the JSON-RPC library."""

from __future__ import annotations

import gc
import logging
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pylsp_jsonrpc.endpoint import Endpoint
from pylsp_jsonrpc.exceptions import JsonRpcException
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

from .protocol import Json, Refusal
from .server import Server

_REQUEST_FAILED = -32803
_IDLE_SECONDS = 2  # between looks at the files on disk
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def serve() -> int:
    """A thread reads ahead, so that a burst of keystrokes is checked once, when it is over."""
    gc.disable()  # it would walk each syntax tree many times, while someone waits for the result
    logging.getLogger("pylsp_jsonrpc.endpoint").addFilter(_is_fault)
    server = Server()
    handlers = {method: partial(_answer, handler) for method, handler in server.handlers.items()}
    endpoint = Endpoint(handlers, JsonRpcStreamWriter(sys.stdout.buffer).write)
    inbox: queue.Queue[Json] = queue.Queue()
    threading.Thread(target=_read, args=(inbox,), daemon=True).start()
    while not server.has_exited:
        with suppress(queue.Empty):
            endpoint.consume(inbox.get(timeout=_IDLE_SECONDS))
        if inbox.empty() and not server.is_shut_down:
            for params in server.changed_diagnostics():
                endpoint.notify("textDocument/publishDiagnostics", params)
        if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
            gc.collect()
    return 0 if server.is_shut_down else 1


def _read(inbox: queue.Queue[Json]) -> None:
    try:
        JsonRpcStreamReader(sys.stdin.buffer).listen(inbox.put)
    finally:
        inbox.put({"jsonrpc": "2.0", "method": "exit"})


def _answer(handler: Callable[[Json], object], params: Json) -> object:
    try:
        return handler(params)
    except Refusal as refusal:
        raise JsonRpcException(str(refusal), _REQUEST_FAILED) from None


def _is_fault(record: logging.LogRecord) -> bool:
    """Editors show the log as errors, and a refusal or a notification that we do not use is none."""
    return record.exc_info is not None and not isinstance(record.exc_info[1], JsonRpcException)
