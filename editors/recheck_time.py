"""Times `evqc lsp` on a schema of 1,000 events, from an edit to its diagnostics. scripts/editors runs it."""

from __future__ import annotations

import queue
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

LAUNCHER = Path(__file__).resolve().parents[1] / "codegen/launch.py"
EVENTS = 1000
EDITS = 20
GOAL_MS = 300
# What is typed at the end of the schema, and how many mistakes that makes.
CASES = {
    "no mistake": ("event Typed{} {{ u32 count; }}", 0),
    "unknown name": ("event Typed{} : Evnt7 {{}}", 1),
    "half typed": ("event Typed{} {{ u32 ", 1),
}


def schema() -> str:
    lines = ["namespace game;", "phase play, ui;", "alias Entity = u32;", "struct Vec3 { f32 x, y, z; }"]
    lines += ["enum Kind : u8 { physical, fire, poison }", "abstract event Base { Entity source; }"]
    for number in range(EVENTS):
        heading = f"@phase(ui) event Event{number} : Base" if number % 4 == 0 else f"event Event{number}"
        lines += [f"/// What happens in case {number}.", heading + " {", "    Entity target;", "    Vec3 at;"]
        lines += ["    string name;" if number % 2 else "    f32 amount;", "    Kind kind = fire;", "}"]
    return "\n".join(lines) + "\n"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def session(uri: str, texts: list[str], mistakes: int) -> tuple[list[float], float]:
    """Opens a sound schema and edits it. Returns each edit's wait, and the server's whole processor time."""
    used = children_seconds()
    server = subprocess.Popen(
        [sys.executable, LAUNCHER, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    inbox: queue.Queue[dict[str, dict[str, list[object]]]] = queue.Queue()
    threading.Thread(target=JsonRpcStreamReader(server.stdout).listen, args=(inbox.put,), daemon=True).start()
    writer = JsonRpcStreamWriter(server.stdin)

    def wait_for(method: str, params: object, expected: int) -> float:
        start = time.perf_counter()
        writer.write({"jsonrpc": "2.0", "method": f"textDocument/{method}", "params": params})
        if len(diagnostics := inbox.get(timeout=60)["params"]["diagnostics"]) != expected:
            sys.exit(f"expected {expected} diagnostics, and got {diagnostics}")
        return time.perf_counter() - start

    writer.write({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    inbox.get(timeout=60)
    wait_for("didOpen", {"textDocument": {"uri": uri, "text": schema()}}, 0)
    changes = [{"textDocument": {"uri": uri}, "contentChanges": [{"text": text}]} for text in texts]
    waits = [wait_for("didChange", change, mistakes) for change in changes]
    writer.close()
    server.wait()
    return waits, children_seconds() - used


def main() -> None:
    print(f"Rechecking {EVENTS:,} events ({len(schema()) // 1000} kB), in ms; the goal is {GOAL_MS}")
    print(f"{'':14}{'median':>8}{'worst':>8}{'processor':>11}")
    with tempfile.TemporaryDirectory() as folder:
        uri = (Path(folder) / "game/events.def").as_uri()
        _, start_up = session(uri, [], 0)
        for name, (typed, mistakes) in CASES.items():
            waits, used = session(uri, [schema() + typed.format(edit) for edit in range(EDITS)], mistakes)
            median, worst, processor = statistics.median(waits), max(waits), (used - start_up) / EDITS
            print(f"{name:14}{median * 1000:8.0f}{worst * 1000:8.0f}{processor * 1000:11.0f}")


if __name__ == "__main__":
    main()
