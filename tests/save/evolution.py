"""Random schemas, random edits to them, and what docs/saves.md says that their events become."""

import copy
import itertools
import struct
from dataclasses import dataclass, field

INTEGERS = {f"u{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)}
INTEGERS |= {f"i{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)}
NUMBERS = [*INTEGERS, "f32", "f64"]
ZEROS = {**dict.fromkeys(NUMBERS, 0), "bool": False, "string": "", "variant": None}
SINGLE, VARIABLE = None, "[]"  # any other shape is a fixed length
SAMPLES = 6  # enough to use every phase and enum member, and both ends of every range


class Refused(Exception):
    """The event no longer fits. Its argument is a name that the message must hold."""


@dataclass(eq=False)
class Item:
    """A phase, enum, member, struct, event or field."""

    name: str
    was: list = field(default_factory=list)
    parts: list = field(default_factory=list)
    kind: object = None  # "enum" or "struct"; for a field, a built-in's name or one of those items
    shape: object = SINGLE
    value: object = None  # an enum's storage, a member's value, a field's default
    base: object = None
    mark: str = ""

    @property
    def label(self):
        return "".join(f"@was({name}) " for name in self.was)

    @property
    def fields(self):
        return (self.base.fields if self.base else []) + self.parts

    @property
    def is_local(self):
        return self.mark == "@local" or (self.base is not None and self.base.is_local)


def find(items, name):
    return next((item for item in items if name in (item.name, *item.was)), None)


class Schema:
    def __init__(self, rng):
        self.rng, self.numbers = rng, itertools.count()
        self.phases = [Item(self.name("p")) for _ in range(rng.choice([0, 0, 1, 3]))]
        self.types, self.events = [], []
        for kind in ("enum", "struct", "enum", "struct"):
            self.types.append(self.new_enum() if kind == "enum" else self.new_record("T", kind))
        for _ in range(3):
            self.add_event()
        self.events[-1].mark = rng.choice(["", "", "@local", "abstract"])

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def new_enum(self):
        enum = Item(self.name("T"), kind="enum", parts=[Item(self.name("m")) for _ in range(3)])
        self.renumber(enum)
        return enum

    def new_record(self, prefix, kind):
        fields = [self.new_field(self.types) for _ in range(self.rng.randrange(5))]
        return Item(self.name(prefix), kind=kind, parts=fields)

    def new_field(self, types):
        kind = self.rng.choice([*ZEROS, *types * 3])
        shape = self.rng.choice([SINGLE, SINGLE, SINGLE, VARIABLE, 2])
        has_default = kind in NUMBERS and shape is SINGLE and self.rng.random() < 0.5
        return Item(
            self.name("f"), kind=kind, shape=shape, value=self.rng.randrange(99) if has_default else None
        )

    def text(self, namespace):
        def declare(part):
            brackets = {SINGLE: "", VARIABLE: "[]"}.get(part.shape, f"[{part.shape}]")
            default = "" if part.value is None else f" = {part.value}"
            return f"{part.label}{getattr(part.kind, 'name', part.kind)} {part.name}{brackets}{default};"

        lines = [f"namespace {namespace};", *(f"phase {phase.label}{phase.name};" for phase in self.phases)]
        for item in self.types + self.events:
            if item.kind == "enum":
                head = f"enum {item.name} : {item.value}"
                body = ", ".join(f"{member.label}{member.name} = {member.value}" for member in item.parts)
            else:
                head = f"{item.label}{item.mark} {item.kind} {item.name}"
                head += f" : {item.base.name}" if item.base else ""
                body = " ".join(map(declare, item.parts))
            lines.append(f"{head} {{ {body} }}")
        return "\n".join(lines) + "\n"

    # ---- Edits ----

    def evolved(self):
        result = copy.deepcopy(self, {id(self.rng): self.rng, id(self.numbers): self.numbers})
        for _ in range(self.rng.randint(1, 8)):
            edits = [result.edit_fields] * 8 + [result.edit_enum, result.edit_events, result.edit_phases] * 2
            self.rng.choice(edits)()
        return result

    def edit_list(self, items, prefix, new_item, may_empty=True):
        """What can be done to any list: reorder, add, rename with or without @was, remove, merge."""
        edit = self.rng.choice(["reorder", "add", "rename", "rename", "forget", "remove", "merge"])
        if edit == "reorder":
            self.rng.shuffle(items)
        elif edit == "add" or not items:
            items.insert(self.rng.randint(0, len(items)), new_item())
        elif edit in ("rename", "forget"):
            item = self.rng.choice(items)
            item.was = [*item.was, item.name] if edit == "rename" else []
            item.name = self.name(prefix)
        elif len(items) > 1 or may_empty:
            gone = items.pop(self.rng.randrange(len(items)))
            if edit == "merge" and items:
                self.rng.choice(items).was.append(gone.name)

    def edit_fields(self):
        record = self.rng.choice([item for item in self.types + self.events if item.kind != "enum"])
        usable = self.types[: self.types.index(record)] if record in self.types else self.types
        edit = self.rng.choice(["list", "list", "type", "type", "shape", "move"])
        if edit == "list" or not record.parts:
            self.edit_list(record.parts, "f", lambda: self.new_field(usable))
            return
        part = self.rng.choice(record.parts)
        if edit == "type":
            is_mild = part.kind in NUMBERS and self.rng.random() < 0.8
            part.kind = self.rng.choice(NUMBERS + ["i64", "f64"] * 3 if is_mild else [*ZEROS, *usable])
            part.value = None
        elif edit == "shape":
            part.shape, part.value = self.rng.choice([SINGLE, VARIABLE, VARIABLE, 1, 3, 3]), None
        elif record.base:
            record.parts.remove(part)
            record.base.parts.append(part)

    def renumber(self, enum):
        enum.value = self.rng.choice(list(INTEGERS))
        lowest = max(INTEGERS[enum.value][0], -2)
        for member, value in zip(enum.parts, self.rng.sample(range(lowest, 12), len(enum.parts))):
            member.value = value

    def edit_enum(self):
        enum = self.rng.choice([item for item in self.types if item.kind == "enum"])
        enum.name = self.name("T")
        self.edit_list(enum.parts, "m", lambda: Item(self.name("m")), may_empty=False)
        self.renumber(enum)

    def add_event(self):
        event = self.new_record("E", "event")
        event.base = self.rng.choice([None, None, *self.events])
        self.events.append(event)

    def edit_events(self):
        if self.rng.random() < 0.25:
            self.rng.choice(self.events).mark = self.rng.choice(["", "@local", "abstract"])
            return
        self.edit_list(self.events, "E", lambda: self.new_record("E", "event"), may_empty=False)
        for event in self.events:
            if event.base not in self.events:
                event.base = None

    def edit_phases(self):
        self.edit_list(self.phases, "p", lambda: Item(self.name("p")))

    # ---- Events ----

    @property
    def all_phases(self):
        return self.phases or [Item("main")]

    def samples(self):
        """Events, as JSON has them."""
        for event, n in itertools.product(self.events, range(SAMPLES)):
            if not event.is_local and event.mark != "abstract":
                phase = self.all_phases[n % len(self.all_phases)]
                yield {"event": event.name, "phase": phase.name, "args": _sample_record(event, n)}


def _sample_record(record, n):
    def sample(part):
        if part.shape is SINGLE:
            return _sample_item(part.kind, n)
        return [
            _sample_item(part.kind, n) for _ in range((n + 1) % 7 if part.shape is VARIABLE else part.shape)
        ]

    return {part.name: sample(part) for part in record.fields}


def _sample_item(kind, n):
    if isinstance(kind, Item):
        return kind.parts[n % len(kind.parts)].name if kind.kind == "enum" else _sample_record(kind, n)
    if kind in INTEGERS:
        return [*INTEGERS[kind], 1, 2, 100, 0][n]
    choices = {"bool": [True, False], "string": ["é", "", "text"], "variant": [None, True, -7, 0.5, "v"]}
    values = choices.get(kind, [0.1 if kind == "f64" else 0.125, -1.5, 3.0])
    return values[n % len(values)]


def as_f32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def _start_field(part):
    if part.value is not None:
        return part.value
    if part.shape is SINGLE:
        return _start_item(part.kind)
    return [] if part.shape is VARIABLE else [_start_item(part.kind)] * part.shape


def _start_item(kind):
    if not isinstance(kind, Item):
        return ZEROS[kind]
    if kind.kind == "struct":
        return {part.name: _start_field(part) for part in kind.parts}
    return next((member for member in kind.parts if member.value == 0), kind.parts[0]).name


def _migrate_item(old, new, value):
    """`old` and `new` are fields."""
    if isinstance(old.kind, Item) and isinstance(new.kind, Item) and old.kind.kind == new.kind.kind:
        if new.kind.kind == "struct":
            return _migrate_record(old.kind, new.kind, value)
        if member := find(new.kind.parts, value):
            return member.name
    elif old.kind in INTEGERS and new.kind in INTEGERS:
        if INTEGERS[new.kind][0] <= value <= INTEGERS[new.kind][1]:
            return value
    elif old.kind in NUMBERS and new.kind in ("f32", "f64"):
        if (as_f32 if new.kind == "f32" else float)(value) == value:
            return value
    elif old.kind == new.kind:
        return value
    raise Refused(new.name)


def _migrate_field(old, new, value):
    if old.shape is SINGLE and new.shape is SINGLE:
        return _migrate_item(old, new, value)
    if old.shape is not SINGLE and new.shape is VARIABLE:
        return [_migrate_item(old, new, item) for item in value]
    if isinstance(old.shape, int) and isinstance(new.shape, int) and old.shape <= new.shape:
        return [_migrate_item(old, new, item) for item in value] + _start_field(new)[old.shape :]
    raise Refused(new.name)


def _migrate_record(old, new, values):
    stored = {part.name: part for part in old.fields}
    result = {}
    for part in new.fields:
        name = next((name for name in (part.name, *part.was) if name in stored), None)
        result[part.name] = _migrate_field(stored[name], part, values[name]) if name else _start_field(part)
    return result


def migrate(old, new, sample):
    """What a sample of the old schema is in the new, where an @local event shows no arguments."""
    event = find(new.events, sample["event"])
    if not event or event.mark == "abstract":
        raise Refused(event.name if event else sample["event"])
    args = _migrate_record(find(old.events, sample["event"]), event, sample["args"])
    phase = find(new.all_phases, sample["phase"]) if old.phases else new.all_phases[0]
    if not phase:
        raise Refused(sample["phase"])
    return {"event": event.name, "phase": phase.name, "args": None if event.is_local else args}
