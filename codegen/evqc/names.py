"""Turns schema names into C identifiers, and finds those that would clash."""

from __future__ import annotations

import re
from collections.abc import Sequence

from . import reserved
from .diagnostics import Report
from .model import Named, Struct
from .source import Token

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])")


def snake_case(name: str) -> str:
    """`HTTPRequest2D` is `http_request2d`. The result never starts or ends with `_`."""
    return "_".join(filter(None, _WORD_START.sub("_", name).lower().split("_")))


class Identifiers:
    """The table of everything that generated code declares at file scope.

    Private identifiers need no entry. Each is a public one followed by a word and `_`, and no public one that
    starts with the namespace ends with `_`.
    """

    def __init__(self, namespace: Named, modules: Sequence[Identifiers], report: Report) -> None:
        """`modules` are the tables of all that the schema imports, directly or not."""
        self.namespace = namespace
        self.prefix = snake_case(namespace.name)
        self._report = report
        self._owners: dict[str, Named | None] = {}
        self._own: dict[str, Named] = {}  # what importers must avoid; the namespace stands for no owner
        self._blamed: set[Token] = set()
        if not self.prefix[:1].isalpha() or self.prefix.split("_")[0] in ("evq", "evqi"):
            hint = "start it with a letter, and not with `evq`, which the library uses"
            report.error(namespace.where, f"`{namespace.name}` cannot begin C names", hint)
            self.prefix = "game"
        self._imported: dict[str, Named] = {}
        for module in modules:
            for identifier in sorted(module._own.keys() & self._imported.keys()):
                self._check_imported(identifier, module._own[identifier])
            self._imported.update(module._own)

    def __contains__(self, identifier: str) -> bool:
        return identifier in self._owners or identifier in self._imported

    def local(self, name: str) -> str:
        """A variable's name, changed if it would hide an extern struct. reserved.LOCALS need no change."""
        return self.local(f"{name}_") if name in self else name

    def stem(self, owner: Named) -> str:
        """The part of C names that stands for `owner`."""
        stem = snake_case(owner.name)
        if not stem:
            self._blame(owner, f"`{owner.name}` makes no C name", "use a letter or a digit in it")
        return stem

    def lower(self, suffix: str, owner: Named | None) -> str:
        """Claims a function's or a type's name. With no owner it is one that every schema has."""
        return self._claim(f"{self.prefix}_{suffix}", owner)

    def upper(self, suffix: str, owner: Named | None) -> str:
        """Claims a constant's name."""
        return self._claim(f"{self.prefix}_{suffix}".upper(), owner)

    def extern(self, owner: Named) -> str:
        """Claims the name of a type that already exists, which may be one of evq's, such as evq_handle."""
        if owner.name in reserved.LOCALS:
            message = f"generated code uses `{owner.name}` as the name of a variable"
            self._blame(owner, message, "give the struct another name with a typedef")
        if owner.name.startswith("evq_"):
            self._owners[owner.name] = owner
            return owner.name
        return self._claim(owner.name, owner)

    def borrowed(self, identifier: str, owner: Named) -> str:
        """Claims how the private identifiers start that this schema makes for an imported type or event."""
        return self._claim(f"{identifier}_in_{self.prefix}", owner)

    def _check_imported(self, identifier: str, owner: Named) -> None:
        """Several schemas may each declare the same extern struct."""
        other = self._imported[identifier]
        if not all(isinstance(each, Struct) and each.name == identifier for each in (owner, other)):
            self.clash(identifier, owner, other)

    def _claim(self, identifier: str, owner: Named | None) -> str:
        if identifier not in self._owners:
            self._owners[identifier] = owner
            self._own[identifier] = owner or self.namespace
            if identifier in self._imported:
                self._check_imported(identifier, self._own[identifier])
            if owner and reserved.is_claimed(identifier):
                message = f"`{owner.name}` needs the C name `{identifier}`, which C, C++ or evq has taken"
                self._blame(owner, message, "rename it, or choose another namespace")
        elif owner and (other := self._owners[identifier]):
            self.clash(identifier, owner, other)
        elif owner:
            message = f"`{owner.name}` needs the C name `{identifier}`, which every schema generates"
            self._blame(owner, message, "rename it")
        return identifier

    def clash(self, identifier: str, owner: Named, other: Named) -> None:
        message = f"`{owner.name}` and `{other.name}` both need the C name `{identifier}`"
        self._blame(owner, message, "rename one of them", (other.where, "the other is here"))

    def member(self, owner: Named) -> str:
        """The C spelling of an argument or a struct member. Call it once the table is complete."""
        name = owner.name
        if reserved.belongs_to_compiler(name) or (
            name.lower().startswith(f"{self.prefix}_") and name.endswith("_")
        ):
            self._blame(owner, f"names like `{name}` are kept for compilers and generated code", "rename it")
        elif reserved.is_claimed(name) or name in self:
            name += "_"
            if name in self:
                self._blame(owner, f"`{owner.name}` needs the C name `{name}`, which is a type", "rename it")
        return name

    def chosen_member(self, written: Token, is_extern: bool, has_base: bool) -> str:
        """The name that @c_name gives. It is used as it is, or not at all."""
        name = written.text.strip('"')
        owner = Named(name, written, "", ())
        if not (name.isidentifier() and name.isascii()):
            self._blame(owner, "this is not a C identifier", "use A-Z, a-z, 0-9 and _")
            return name
        is_taken = name in reserved.KEYWORDS if is_extern else self.member(owner) != name
        if is_taken or (has_base and name == "base"):
            self._blame(owner, f"`{name}` is taken by C, a platform or generated code", "choose another name")
        return name

    def _blame(self, owner: Named, message: str, hint: str, *related: tuple[Token, str]) -> None:
        """One error for a declaration, however many of its identifiers clash."""
        if owner.where not in self._blamed:
            self._blamed.add(owner.where)
            self._report.error(owner.where, message, hint, *related)
