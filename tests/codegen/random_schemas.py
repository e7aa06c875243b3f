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
"""
_NAME = st.sampled_from(_TROUBLE.split()) | st.builds(
    "{}{}".format, st.sampled_from(["a", "Zz", "b_"]), st.integers(0, 99)
)
_TEXT = st.text(
    st.characters(blacklist_categories=["Cs"], blacklist_characters="\0") | st.sampled_from('?/*\\"%'),
    max_size=8,
)
_INTEGERS = [name for name, builtin in BUILTINS.items() if builtin.is_integer]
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

    def __init__(self, draw):
        self.draw = draw
        self.literals = {kind: _literals(kind) for kind in BUILTINS if kind != "ptr"}
        self.literals["Vector3"] = st.lists(_literals("f32"), max_size=3).map(_braces)
        self.declarations = ['extern struct Vector3 from "engine.h" { f32 x, y, z; }']

    def doc(self):
        lines = self.draw(st.just("") | _TEXT).splitlines()
        return "".join(f"\n/// {line}\n" for line in lines)

    def field(self, name, is_local):
        """Its declaration, and a strategy for its values."""
        own_types = [kind for kind in self.literals if kind not in BUILTINS]
        kind = self.draw(st.sampled_from([*self.literals, *own_types * 3, *["ptr"] * is_local]))
        values = _literals(kind) if kind == "ptr" else self.literals[kind]
        length = self.draw(st.sampled_from([None, None, "", 1, 3]))
        if length is not None:
            values = st.lists(values, max_size=length or 2).map(_braces)
        brackets = "" if length is None else f"[{length}]"
        default = f" = {self.draw(values)}" if self.draw(st.booleans()) else ""
        return f"{self.doc()}{kind} {name}{brackets}{default};", values

    def add_type(self, name):
        form = self.draw(st.sampled_from(["struct", "struct", "enum", "alias"]))
        if form == "alias":
            target = self.draw(st.sampled_from(list(self.literals)))
            text, literals = f"= {target};", self.literals[target]
        elif form == "enum":
            storage, members = self.draw(st.sampled_from(_INTEGERS)), self.draw(_names(1, 4))
            values = self.draw(
                st.lists(_integers(storage), min_size=len(members), max_size=len(members), unique=True)
            )
            text = f": {storage} " + _braces(f"{member} = {value}" for member, value in zip(members, values))
            literals = st.sampled_from(members)
        else:
            fields = [self.field(member, False) for member in self.draw(_names(0, 4))]
            text = "{" + " ".join(declaration for declaration, _ in fields) + "}"
            literals = st.just("{}") | st.tuples(*(values for _, values in fields)).map(_braces)
        self.declarations.append(f"{self.doc()}{form} {name} {text}")
        self.literals[name] = literals

    def add_events(self, phases):
        inherited = {None: set()}
        for name in self.draw(_names(3, 6)):
            base = self.draw(st.sampled_from(list(inherited)))
            marks = ["", "", "", "@local ", "abstract ", "@priority(-7) ", f"@was(Old{name}) "]
            mark = self.draw(st.sampled_from(marks + [f"@phase({phase}) " for phase in phases]))
            own = [argument for argument in self.draw(_names(0, 8)) if argument not in inherited[base]]
            inherited[name] = inherited[base].union(own)
            body = " ".join(self.field(argument, mark == "@local ")[0] for argument in own)
            self.declarations.append(
                f"{self.doc()}{mark}event {name}{f' : {base}' if base else ''} {{ {body} }}"
            )


@st.composite
def schemas(draw):
    """Declarations without the namespace. They are valid unless two of their C names clash."""
    builder = _Builder(draw)
    for name in draw(_names(2, 6)):
        if name not in _LITERAL_NAMES and name not in ("Vector3", "const"):
            builder.add_type(name)
    phases = draw(_names(0, 2))
    builder.declarations += [f"phase {phase};" for phase in phases]
    builder.add_events(phases)
    return "\n".join(draw(st.permutations(builder.declarations)))
