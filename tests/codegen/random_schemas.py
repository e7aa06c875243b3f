"""A Hypothesis strategy for schemas that use the whole language, with names chosen to cause trouble."""

import os

from hypothesis import seed, settings
from hypothesis import strategies as st

from evqc.model import BUILTINS
from evqc.names import snake_case

EXAMPLES = int(os.environ.get("EVQ_EXAMPLES", "16"))
seeded = seed(int(os.environ.get("EVQ_SEED", "1")))
settings.register_profile("evq", database=None, deadline=None)
settings.load_profile("evq")

_TROUBLE = """
    class const errno near type time target bus args when user event handler base items count unused new this
    size data error reader writer value result status i j at cursor memcpy size_t uint8_t NULL true linux
    Count Schema PostBan Ban Args Make On Type Phase HTTPRequest2D game_schema evq_variant evq_post camelCase
    _under x_ Vector3 offsetof strlen bool_ Array Fields Defaults Info
    query import flags Ask Tag Keys slots emit lib lib_schema LibPoint
"""
_NAME = st.sampled_from(_TROUBLE.split()) | st.builds(
    "{}{}".format, st.sampled_from(["a", "Zz", "b_"]), st.integers(0, 99)
)
_TEXT = st.text(
    st.characters(blacklist_categories=["Cs"], blacklist_characters="\0") | st.sampled_from('?/*\\"%'),
    max_size=8,
)
_INTEGERS = [name for name, builtin in BUILTINS.items() if builtin.is_integer]
_MARKS = st.sampled_from(["", "", "", "@my.mark ", '@my.range(-1, 0.5, "a", word) '])
_LITERAL_NAMES = {*BUILTINS, "uint8_t"}


def _names(low, high):
    return st.lists(_NAME, min_size=low, max_size=high, unique_by=snake_case)


def _integers(kind):
    low, high = BUILTINS[kind].minimum, BUILTINS[kind].maximum
    return st.sampled_from([low, high]) | st.integers(low, high)


def _quoted(text):
    return '"' + "".join(c if c.isprintable() and c not in '\\"' else f"\\U{ord(c):08x}" for c in text) + '"'


def _literals(kind):
    if kind in _INTEGERS:
        return _integers(kind).flatmap(lambda value: st.sampled_from([str(value), hex(value)]))
    if kind in ("f32", "f64"):
        return st.floats(width=int(kind[1:]), allow_nan=False, allow_infinity=False).map(repr)
    if kind == "variant":
        return st.one_of(st.just("nothing"), *map(_literals, ("bool", "i64", "f64", "string")))
    return (
        _TEXT.map(_quoted)
        if kind == "string"
        else st.sampled_from(["true", "false"] if kind == "bool" else ["NULL"])
    )


def _braces(items):
    return "{" + ", ".join(items) + "}"


class _Builder:
    """Types only use earlier ones, so there are no cycles; the declarations are shuffled afterwards."""

    def __init__(self, draw, library=None):
        self.draw = draw
        self.literals = {kind: _literals(kind) for kind in BUILTINS if kind != "ptr"}
        self.literals["Vector3"] = st.lists(_literals("f32"), max_size=3).map(_braces)
        self.declarations = ['extern struct Vector3 from "engine.h" { f32 x, y, z; }']
        self.scalars = [kind for kind in self.literals if kind not in ("variant", "Vector3")]
        self.lengths = {"1": 1, "3": 3}
        self.constants = {}  # by type
        self.phases = []
        self.bases = {"event": {None: set()}, "query": {None: set()}}  # each with its arguments' names
        if library:
            self.add_import(library)

    def add_import(self, library):
        self.declarations.append('import "lib.def";')
        self.literals |= {f"lib.{k}": values for k, values in library.literals.items() if k not in BUILTINS}
        self.lengths |= {f"lib.{name}": n for name, n in library.lengths.items() if not name.isdigit()}
        self.phases += library.phases
        for keyword, bases in library.bases.items():
            self.bases[keyword] |= {f"lib.{name}": names for name, names in bases.items() if name}

    def doc(self):
        """What may precede any declaration."""
        lines = self.draw(st.just("") | _TEXT).splitlines()
        return "".join(f"\n/// {line}\n" for line in lines) + self.draw(_MARKS)

    def add_constants(self):
        self.lengths["LENGTH"] = self.draw(st.integers(1, 3))
        self.declarations.append(f"const u16 LENGTH = {self.lengths['LENGTH']};")
        for kind in self.draw(st.lists(st.sampled_from(self.scalars), max_size=3, unique=True)):
            name = f"USUAL_{len(self.declarations)}"
            self.declarations.append(f"{self.doc()}const {kind} {name} = {self.draw(self.literals[kind])};")
            self.constants[kind] = name

    def field(self, name, is_local):
        """Its declaration, and a strategy for its values."""
        own_types = [kind for kind in self.literals if kind not in BUILTINS]
        kind = self.draw(st.sampled_from([*self.literals, *own_types * 3, *["ptr"] * is_local]))
        values = _literals(kind) if kind == "ptr" else self.literals[kind]
        length = self.draw(st.sampled_from([None, None, None, "", "", *self.lengths]))
        if length is not None:
            values = st.lists(values, max_size=self.lengths.get(length, 2)).map(_braces)
        brackets = "" if length is None else f"[{length}]"
        default = f" = {self.draw(values)}" if self.draw(st.booleans()) else ""
        if default and length is None and kind in self.constants:
            default = f" = {self.constants[kind]}"
        c_name = f"@c_name(my_{snake_case(name)}) " if self.draw(st.integers(0, 9)) == 9 else ""
        return f"{self.doc()}{c_name}{kind} {name}{brackets}{default};", values

    def enum(self):
        """Its attributes, what follows its name, and a strategy for its values."""
        marks, members = self.draw(st.sampled_from(["", "@distinct "])), self.draw(_names(1, 4))
        count = {"min_size": len(members), "max_size": len(members), "unique": True}
        storage = self.draw(st.sampled_from(_INTEGERS))
        if storage.startswith("i") or self.draw(st.integers(0, 3)) == 3:
            values, literals = self.draw(st.lists(_integers(storage), **count)), st.sampled_from(members)
        else:
            marks += "@flags "
            values = [1 << bit for bit in self.draw(st.lists(st.integers(0, int(storage[1:]) - 1), **count))]
            literals = st.lists(st.sampled_from(members), max_size=3).map(
                lambda names: " | ".join(names) or "0"
            )
        return marks, f": {storage} " + _braces(f"{a} = {b}" for a, b in zip(members, values)), literals

    def add_type(self, name):
        form, marks = self.draw(st.sampled_from(["struct", "struct", "enum", "enum", "alias"])), ""
        if form == "alias":
            target = self.draw(st.sampled_from(list(self.literals)))
            marks = "@target " if target in _INTEGERS else ""
            text, literals = f"= {target};", self.literals[target]
        elif form == "enum":
            marks, text, literals = self.enum()
            self.scalars.append(name)
        else:
            fields = [self.field(member, False) for member in self.draw(_names(0, 4))]
            text = "{" + " ".join(declaration for declaration, _ in fields) + "}"
            literals = st.just("{}") | st.tuples(*(values for _, values in fields)).map(_braces)
        self.declarations.append(f"{self.doc()}{marks}{form} {name} {text}")
        self.literals[name] = literals

    def add_event(self, name):
        keyword = self.draw(st.sampled_from(["event", "event", "event", "query"]))
        bases = self.bases[keyword]
        base = self.draw(st.sampled_from(list(bases)))
        marks = ["", "", "", "@local ", "abstract ", f"@was(Old{name}, old.{name}) "]
        if keyword == "event":
            marks += ["@priority(-7) ", *(f"@phase({phase}) " for phase in self.phases)]
        mark = self.draw(st.sampled_from(marks))
        own = [argument for argument in self.draw(_names(0, 8)) if argument not in bases[base]]
        bases[name] = bases[base].union(own)
        body = " ".join(self.field(argument, mark == "@local ")[0] for argument in own)
        self.declarations.append(
            f"{self.doc()}{mark}{keyword} {name}{f' : {base}' if base else ''} {{ {body} }}"
        )

    def build(self, most):
        for name in self.draw(_names(2, most)):
            if name not in _LITERAL_NAMES and name not in ("Vector3", "const"):
                self.add_type(name)
        self.add_constants()
        phases = self.draw(_names(0, 2))
        self.declarations += [f"phase {phase};" for phase in phases]
        self.phases += phases
        for name in self.draw(_names(3, most)):
            self.add_event(name)
        return "\n".join(self.draw(st.permutations(self.declarations)))


@st.composite
def schemas(draw):
    """The declarations of lib.def, if any, and of a schema that imports it, both without their namespaces.

    They are valid unless two of their C names clash.
    """
    library = _Builder(draw) if draw(st.booleans()) else None
    return library.build(3) if library else "", _Builder(draw, library).build(6)
