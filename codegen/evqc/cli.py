"""The command line."""

from __future__ import annotations

import argparse
import gc
import os
import sys

from . import output
from .compiler import compile_schema
from .diagnostics import CompileError, render
from .render import render_c


def run() -> None:
    gc.disable()
    parser = argparse.ArgumentParser(prog="evqc")
    parser.add_argument("command", choices=["generate", "check"])
    parser.add_argument("schema")
    parser.add_argument("-o", "--output", default=".")
    parser.add_argument("--name")
    parser.add_argument("--depfile")
    options = parser.parse_args()
    try:
        c = compile_schema(options.schema)
        if options.command == "generate":
            texts = render_c(c, options.name or f"{c.prefix}_events")
            files = {os.path.join(options.output, name): text for name, text in texts.items()}
            if options.depfile:
                files[options.depfile] = output.depfile(next(iter(files)), [s.path for s in c.schema.sources])
            output.write_files(files)
    except CompileError as failure:
        sys.exit("\n".join(render(each) for each in failure.diagnostics))
