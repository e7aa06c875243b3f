"""The command line. A command imports what only it needs, since start-up is much of a run's time."""

from __future__ import annotations

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NoReturn

from . import __version__, output
from .cmodel import CSchema
from .compiler import compile_schema
from .diagnostics import CompileError, Diagnostic, render
from .loader import file_identity
from .source import escape_controls


def run() -> None:
    gc.disable()  # nearly everything lives until the exit, so collecting only costs time
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        status = 3
        if not isinstance(error, BrokenPipeError):
            kind = "error" if isinstance(error, (OSError, MemoryError)) else "internal error"
            print(escape_controls(f"evqc: {kind}: {type(error).__name__}: {error}"), file=sys.stderr)
    sys.stderr.flush()
    os._exit(status)  # without freeing the model piece by piece


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        status: int = options.command(options)
    except CompileError as failure:
        _show(failure.diagnostics, options.color)
        return 1
    return status


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escape_controls(message))


def _parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(prog="evqc", description="The schema compiler of evq.")
    parser.add_argument("--version", action="version", version=f"evqc {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    generate = commands.add_parser("generate", help="write a schema's C header and source")
    generate.set_defaults(command=_generate)
    generate.add_argument("-o", "--output", metavar="DIR", default=".", help="where to write (default: here)")
    generate.add_argument(
        "--name", type=_file_name, help="what to call the output (default: NAMESPACE_events)"
    )
    generate.add_argument(
        "--template", metavar="FILE", help="render this Jinja2 template, `markdown` or `lua`, not C"
    )
    generate.add_argument(
        "--import-name",
        metavar="SCHEMA=NAME",
        type=_import_name,
        action="append",
        default=[],
        help="the --name that an imported schema is generated with",
    )
    generate.add_argument("--depfile", metavar="FILE", help="also write a Make rule that lists the inputs")

    check = commands.add_parser("check", help="report a schema's mistakes and write nothing")
    check.set_defaults(command=_check)
    check.add_argument("--against", metavar="OLD", help="also fail if saves made with OLD might not load")
    check.add_argument("-v", "--verbose", action="store_true", help="list every change to packets")

    describe = commands.add_parser("describe", help="print the checked schema as JSON")
    describe.set_defaults(command=_describe)

    lsp = commands.add_parser("lsp", help="run the language server on standard input and output")
    lsp.set_defaults(command=_lsp, color="never")

    for command in (generate, check, describe):
        command.add_argument("schema", help="a schema file, such as events.def")
        command.add_argument(
            "-I", dest="folders", metavar="DIR", action="append", default=[], help="look for imports here too"
        )
        command.add_argument("--color", choices=("auto", "always", "never"), default="auto")
    return parser


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .+-]*", name):
        raise argparse.ArgumentTypeError("give a plain file name, and choose its folder with -o")
    return name


def _import_name(text: str) -> tuple[str, str]:
    path, _, name = text.rpartition("=")
    if not path:
        raise argparse.ArgumentTypeError("write a schema's path, `=`, and a name")
    return file_identity(path), _file_name(name)


def _show(diagnostics: Iterable[Diagnostic], when: str) -> None:
    is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    colour = when == "always" or (when == "auto" and is_terminal and not os.environ.get("NO_COLOR"))
    sys.stderr.write("\n".join(render(diagnostic, colour) for diagnostic in diagnostics))


def _generate(options: argparse.Namespace) -> int:
    c = compile_schema(options.schema, folders=options.folders)
    texts, templates = _render(c, options.template, options.name, dict(options.import_name))
    inputs = [*(source.path for each in (c, *c.modules) for source in each.schema.sources), *templates]
    files = {os.path.join(options.output, name): text for name, text in texts.items()}
    if options.depfile:
        files[options.depfile] = output.depfile(next(iter(files)), inputs)
    output.write_files(files, inputs)
    return 0


def _render(
    c: CSchema, template: str | None, name: str | None, import_names: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    """The output by file name, and the user's templates that went into it."""
    try:
        from .render import render_c
    except ImportError as error:
        hint = f"install it with `apt install python3-jinja2` or `{sys.executable} -m pip install jinja2`"
        raise CompileError(Diagnostic("evqc", f"generating needs Jinja2: {error}", hint)) from None
    if template is None:
        imports = [
            import_names.get(file_identity(each.schema.sources[0].path), f"{each.prefix}_events")
            for each in c.imports
        ]
        return render_c(c, name or f"{c.prefix}_events", imports), []

    from .user_templates import UserTemplate

    user_template = UserTemplate(template)
    text = user_template.render(c)
    return {name or user_template.output_name: text}, user_template.paths


def _check(options: argparse.Namespace) -> int:
    new = compile_schema(options.schema, folders=options.folders).schema
    if options.against is None:
        return 0

    from .compatibility import compare

    folders = [_counterpart(each, options.schema, options.against) for each in options.folders]
    old = compile_schema(options.against, folders=folders + options.folders).schema
    findings = compare(old, new, options.verbose)
    _show(findings, options.color)
    return int(any(finding.severity == "error" for finding in findings))


def _counterpart(folder: str, new: str, old: str) -> str:
    """The folder that lies beside the old schema as this one does beside the new, as in another checkout."""
    try:
        way = os.path.relpath(folder, os.path.dirname(os.path.abspath(new)))
    except ValueError:  # it is on another drive
        return folder
    return os.path.normpath(os.path.join(os.path.dirname(old), way))


def _describe(options: argparse.Namespace) -> int:
    import json

    from .describe import describe

    print(json.dumps(describe(compile_schema(options.schema, folders=options.folders)), indent=2))
    return 0


def _lsp(_options: argparse.Namespace) -> int:
    from . import lsp

    gc.enable()  # unlike the other commands, it runs for hours
    return lsp.main()
