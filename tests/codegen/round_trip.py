"""Writes a C program that takes random arguments of every event through a bus and through a packet."""

import random
import struct

from evqc.model import BUILTINS
from evqc.names import snake_case

_PROLOGUE = r"""
#include <stdio.h>
#include <stdlib.h>

#include "HEADER"

static int checks_passed;
static unsigned char packet[1 << 20], scratch[1 << 20];

static void check(bool holds, int line) {
    if (!holds) printf("the check on line %d failed\n", line);
    if (!holds) exit(EXIT_FAILURE);
}
#define CHECK(condition) check(condition, __LINE__)
"""
_VARIANTS = {
    bool: ("BOOL", "boolean", "bool"),
    int: ("INT", "integer", "i64"),
    float: ("FLOAT", "real", "f64"),
    str: ("STRING", "string", "string"),
}


def _scalar(kind, value):
    if kind == "string":
        return '"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"'
    if kind in ("f32", "f64"):
        return struct.unpack("f", struct.pack("f", value))[0].hex() + "f" if kind == "f32" else value.hex()
    if kind == "ptr":
        return "NULL" if value is None else "(void *)packet"
    return f"({value + 1}LL - 1)" if value < 0 else f"{int(value)}{'LL' if kind.startswith('i') else 'ULL'}"


def _qualified_types(module):
    """An import's structs and enums, named as its importer names them."""
    for struct_ in module["structs"]:
        for field in struct_["fields"]:
            if field["kind"] in ("struct", "enum"):
                field["type"] = f"{module['namespace']}.{field['type']}"
    return {f"{module['namespace']}.{each['name']}": each for each in module["structs"] + module["enums"]}


def _has_packet(event):
    return not event["is_local"] and not event["is_query"]


class Program:
    """`model` is what `evqc describe` prints. Values have the form of its defaults."""

    def __init__(self, model, seed):
        self.model = model
        self.prefix = model["c_prefix"]
        self.types = {each["name"]: each for each in model["structs"] + model["enums"]}
        for module in model["modules"]:
            self.types |= _qualified_types(module)
        self.random = random.Random(seed)
        self.events = [event for event in model["events"] if not event["is_abstract"]]

    @property
    def expected_output(self):
        return f"{sum(1 + _has_packet(event) for event in self.events)} intact\n"

    # ---- Making values ----

    def value(self, field):
        if field["shape"] == "single":
            return self.item(field["kind"], field["type"])
        return [
            self.item(field["kind"], field["type"])
            for _ in range(field["length"] or self.random.randrange(3))
        ]

    def item(self, kind, type_name=None):
        choice = self.random.choice
        if kind == "struct":
            return {field["name"]: self.value(field) for field in self.types[type_name]["fields"]}
        if kind == "enum":
            names = [member["name"] for member in self.types[type_name]["members"]]
            is_flags = self.types[type_name]["is_flags"]
            return (
                self.random.sample(names, self.random.randint(0, len(names))) if is_flags else choice(names)
            )
        if kind == "variant":
            return choice([None, *map(self.item, ("bool", "i64", "f64", "string"))])
        if kind == "string":
            return "".join(choice('ab"\\\u00e9\U0001f600') for _ in range(choice([0, 3, 200])))
        if kind in ("f32", "f64"):
            return self.random.uniform(-1, 1) * 10.0 ** self.random.randint(-30, 30)
        if kind in ("bool", "ptr"):
            return choice([True, False if kind == "bool" else None])
        low, high = BUILTINS[kind].minimum, BUILTINS[kind].maximum
        return choice([low, high, self.random.randint(low, high)])

    # ---- Writing them as C ----

    def constant(self, field, value):
        """A member's name, or a list of flags."""
        names = value if isinstance(value, list) else [value]
        members = self.types[field["type"]]["members"]
        return "(" + (" | ".join(m["c_name"] for m in members if m["name"] in names) or "0") + ")"

    def initializer(self, field, value):
        if field["shape"] == "single":
            return self.item_initializer(field, value)
        items = "{" + ", ".join(self.item_initializer(field, item) for item in value) + "}"
        if field["shape"] == "fixed":
            return items
        return f"{{({field['c_type']}[]){items}, {len(value)}}}" if value else "{NULL, 0}"

    def item_initializer(self, field, value):
        if field["kind"] == "struct":
            members = [self.initializer(f, value[f["name"]]) for f in self.types[field["type"]]["fields"]]
            return "{" + (", ".join(members) or "0") + "}"
        if field["kind"] == "variant" and value is None:
            return "{.kind = EVQ_VARIANT_NOTHING}"
        if field["kind"] == "variant":
            tag, member, kind = _VARIANTS[type(value)]
            return f"{{EVQ_VARIANT_{tag}, {{.{member} = {_scalar(kind, value)}}}}}"
        return self.constant(field, value) if field["kind"] == "enum" else _scalar(field["kind"], value)

    def argument(self, field, value):
        text = self.initializer(field, value)
        if not text.startswith("{"):
            return text
        return f"({field['c_array'] or field['c_type']}{'[]' if field['shape'] == 'fixed' else ''}){text}"

    def conditions(self, field, place, value):
        if field["shape"] == "single":
            yield from self.item_conditions(field, place, value)
            return
        if field["shape"] == "variable":
            yield f"{place}.count == {len(value)}"
            place += ".items"
        for index, item in enumerate(value):
            yield from self.item_conditions(field, f"{place}[{index}]", item)

    def item_conditions(self, field, place, value):
        if field["kind"] == "struct":
            for member in self.types[field["type"]]["fields"]:
                yield from self.conditions(member, f"{place}.{member['c_name']}", value[member["name"]])
        elif field["kind"] == "variant" and value is None:
            yield f"{place}.kind == EVQ_VARIANT_NOTHING"
        elif field["kind"] == "variant":
            tag, member, kind = _VARIANTS[type(value)]
            yield f"{place}.kind == EVQ_VARIANT_{tag}"
            yield from self.item_conditions({"kind": kind}, f"{place}.as.{member}", value)
        elif field["kind"] == "string":
            yield f"!strcmp({place}, {_scalar('string', value)})"
        else:
            yield f"{place} == {self.item_initializer(field, value)}"

    # ---- The program ----

    def event_functions(self, event):
        """Arguments with a default keep it, so the constructor is checked too."""
        stem, args, fields = snake_case(event["name"]), event["c_args"], event["fields"]
        values = [field["default"] if field["has_default"] else self.value(field) for field in fields]
        pairs = list(zip(fields, values))
        conditions = [
            c for field, value in pairs for c in self.conditions(field, f"args->{field['c_name']}", value)
        ]
        arguments = ", ".join(
            self.argument(field, value) for field, value in pairs if not field["has_default"]
        )
        made = f"{self.prefix}_make_{stem}({arguments}), " if fields else ""
        if event["is_query"]:
            ask = f"{self.prefix}_ask_{stem}(bus, 1{', &asked' if fields else ''})"
            raise_it = (f"{args} asked = {made[:-2]};" if fields else "") + f"CHECK({ask} == EVQ_PASS);"
        else:
            raise_it = (
                f"CHECK({self.prefix}_post_{stem}(bus, 1, {made}evq_after({self.random.randrange(3)})).id);"
            )
        const = "" if event["is_query"] else "const "
        packet = f"""
            evq_writer writer = evq_make_writer(packet, sizeof packet);
            CHECK({self.prefix}_encode_{stem}(&writer, {"*args, " if fields else ""}NULL) == EVQ_OK);
            evq_reader reader = evq_make_reader(packet, writer.size, scratch, sizeof scratch);
            static {args} decoded;
            CHECK({self.prefix}_decode_{stem}(&reader, {"&decoded, " if fields else ""}NULL) == EVQ_OK);
            CHECK(reader.position == writer.size);
            check_{stem}(&decoded);"""
        return f"""
            static void check_{stem}(const {args} *args) {{
                {"".join(f"CHECK({condition});{chr(10)}" for condition in conditions) or "(void)args;"}
                checks_passed++;
            }}
            static evq_flow hear_{stem}(const evq_event *event, {const}{args} *args, void *user) {{
                CHECK(!user && event->type == {event["c_name"]} && event->priority == {event["priority"]});
                check_{stem}(args);
                CHECK({self.prefix}_as_{stem}(event) == args);
                {packet if _has_packet(event) else ""}
                return EVQ_PASS;
            }}
            static void post_{stem}(evq_bus *bus) {{
                {raise_it}
            }}"""

    def text(self):
        stems = [snake_case(event["name"]) for event in self.events]
        handlers = "".join(f"handlers.on_{stem} = hear_{stem};\n" for stem in stems)
        return f"""{_PROLOGUE.replace("HEADER", f"{self.prefix}_events.h")}
            {"".join(map(self.event_functions, self.events))}
            static {self.prefix}_handlers handlers;
            static evq_flow hear(const evq_event *event, void *user) {{
                return {self.prefix}_dispatch(event, &handlers, user);
            }}
            int main(void) {{
                evq_bus *bus = evq_create(&{self.prefix}_schema, NULL);
                {handlers}
                evq_on_any(bus, EVQ_ALL, hear, NULL);
                {"".join(f"post_{stem}(bus);{chr(10)}" for stem in stems)}
                CHECK(evq_dispatch(bus, 2) == EVQ_OK);
                evq_destroy(bus);
                (void)packet, (void)scratch;
                printf("%d intact\\n", checks_passed);
            }}\n"""
