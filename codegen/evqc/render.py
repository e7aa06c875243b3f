"""Lays out the C model, and renders users' templates, with Jinja2."""

from __future__ import annotations

import os
import re
from functools import cache

import jinja2

from . import ctext, reserved
from .cmodel import CSchema
from .names import snake_case
from .serializers import Serializers

TEMPLATES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "templates")


def make_environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    return jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


@cache
def _c_environment() -> jinja2.Environment:
    """It keeps the compiled templates, which cost more than a small schema does."""
    environment = make_environment(jinja2.FileSystemLoader(TEMPLATES))
    environment.filters.update(comment=ctext.comment, wrap=ctext.wrap)
    return environment


def render_c(c: CSchema, name: str, imports: list[str]) -> dict[str, str]:
    """The header and the source, by file name. `imports` has the `name` of each of the schema's."""
    environment = _c_environment()
    words = snake_case(re.sub(r"[^A-Za-z0-9]", "_", name))
    context = {
        "c": c,
        "serializers": Serializers(c),
        "prefix": c.prefix,
        "PREFIX": c.prefix.upper(),
        "name": name,
        "imports": imports,
        "has_cpp_suffix": any("either" in each.headers.values() for each in (c, *c.modules)),
        "hidden": [(word, where) for word in c.member_names if (where := reserved.may_be_macro(word))],
        "guard": f"{c.prefix}_{words.removeprefix(c.prefix + '_')}_h_".upper(),
        "origin": re.sub(r"[^\w .+-]", "_", os.path.basename(c.schema.sources[0].path), flags=re.ASCII),
    }
    return {f"{name}.{kind}": environment.get_template(f"events.{kind}.j2").render(context) for kind in "hc"}
