"""Renders a user's Jinja2 template, and reports its mistakes as a schema's are."""

from __future__ import annotations

import os
import re
import traceback

import jinja2

from .cmodel import CSchema
from .describe import describe
from .diagnostics import CompileError, Diagnostic
from .names import snake_case
from .render import TEMPLATES, make_environment
from .source import Source, Token, decode, escape_controls

_SHIPPED = {
    "markdown": os.path.join(TEMPLATES, "catalogue.md.j2"),
    "lua": os.path.join(TEMPLATES, "annotations.lua.j2"),
}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )")


def markdown(text: str) -> str:
    """Text on one line that Markdown shows as it is, even in a table."""
    return _MARKDOWN_SYNTAX.sub(lambda match: "\\" + match[0], escape_controls(" ".join(text.split())))


class UserTemplate:
    def __init__(self, path: str) -> None:
        is_users = path == "lua" and os.path.isfile(path)  # only `markdown` is a reserved name
        self._folder, self._name = os.path.split(path if is_users else _SHIPPED.get(path, path))
        self._sources: dict[str, Source] = {}
        self.output_name = re.sub(r"\.(j2|jinja2?)$", "", self._name)

    @property
    def paths(self) -> list[str]:
        """The template and those that it included."""
        return list(self._sources)

    def render(self, c: CSchema) -> str:
        environment = make_environment(jinja2.FunctionLoader(self._load))
        environment.filters.update(snake_case=snake_case, markdown=markdown)
        context = describe(c)
        try:
            return str(environment.get_template(self._name).render(context))
        except jinja2.TemplateSyntaxError as error:
            hint = "this is a Jinja2 template: see https://jinja.palletsprojects.com/templates/"
            raise CompileError(Diagnostic(self._place(error), str(error.message), hint)) from None
        except jinja2.TemplateNotFound as error:
            raise CompileError(Diagnostic(self._place(error), str(error.message))) from None
        except Exception as error:  # a template's expressions can raise anything
            hint = "`evqc describe` prints the data that a template is given"
            raise CompileError(Diagnostic(self._place(error), str(error) or repr(error), hint)) from None

    def _load(self, name: str) -> tuple[str, str, None]:
        path = os.path.join(self._folder, name)
        try:
            with open(path, "rb") as file:
                self._sources[path] = decode(path, file.read())
        except OSError as error:
            raise jinja2.TemplateNotFound(name, f"cannot read `{path}`: {error.strerror}") from None
        if self._sources[path].is_guessed:
            raise jinja2.TemplateNotFound(name, f"cannot read `{path}`: save it as UTF-8")
        return self._sources[path].text, path, None

    def _place(self, error: Exception) -> Token | str:
        """Jinja2 puts templates' lines in the traceback. It knows no columns, so the line is marked."""
        for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
            if source := self._sources.get(frame.f_code.co_filename):
                lines = source.text.split("\n")[:number]
                end = len("\n".join(lines))
                return Token("invalid", lines[-1].lstrip(), source, end - len(lines[-1].lstrip()))
        return os.path.join(self._folder, self._name)
