"""gdb's printers for evq, and the command `evq-pending`. Load it with `source`.

It only reads memory, so it works on a core file. Events are read through the public tables. A bus is read
through libevq's debug information, by the names in src/core.
"""

from __future__ import annotations

import heapq
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import gdb
import gdb.printing

# ---- Arguments ----

# These follow schema.h and variant.h. A compiler leaves out of the debug information what no variable uses.
_BOOL, _I64, _F32, _F64, _STRING, _VARIANT, _PTR, _ENUM, _STRUCT = 1, 5, 10, 11, 12, 13, 14, 15, 16
_INTEGERS = ("signed char", "short", "int", "long long")
_C_TYPES = dict(
    enumerate(
        (
            "unsigned char",
            *_INTEGERS,
            *(f"unsigned {name.removeprefix('signed ')}" for name in _INTEGERS),
            *("float", "double"),
        ),
        start=_BOOL,
    )
)
_VARIANT_KINDS = {1: _BOOL, 2: _I64, 3: _F64, 4: _STRING}
_FIXED_ARRAY, _VARIABLE_ARRAY = 1, 2
_NOBODY = 2**64 - 1  # EVQ_ALL and EVQ_NO_SENDER


def _c_type(kind: int) -> gdb.Type:
    if kind in (_STRING, _PTR):
        return gdb.lookup_type("char" if kind == _STRING else "void").pointer()
    return gdb.lookup_type(_C_TYPES[kind])


def _read(kind: int, address: int) -> gdb.Value:
    return gdb.Value(address).cast(_c_type(kind).pointer()).dereference()


def _name(table: gdb.Value) -> str:
    return str(table["name"].string("utf-8", "replace"))


def _most_items() -> int:
    return int(gdb.parameter("print elements") or 2**63)


def _enum_text(info: gdb.Value, number: int) -> str:
    members = (info["members"][index] for index in range(int(info["member_count"])))
    names = {int(member["value"]): member for member in members}
    if number % 2**64 in names:
        return _name(names[number % 2**64])
    bits = [bit for bit in sorted(names) if bit & number and bit & (bit - 1) == 0]
    if not info["is_flags"] or not bits:
        return str(number)
    unnamed = number - sum(bits)
    return " | ".join([*(_name(names[bit]) for bit in bits), *([hex(unnamed)] if unnamed else [])])


def _scalar_text(kind: int, address: int) -> str:
    if kind == _VARIANT:
        held = _VARIANT_KINDS.get(int(gdb.Value(address).cast(gdb.lookup_type("int").pointer())[0]))
        return _scalar_text(held, address + _c_type(_I64).alignof) if held else "nothing"
    value = _read(kind, address)
    if kind == _BOOL:
        return "true" if value else "false"
    if kind == _STRING:
        return str(value.format_string(address=False, symbols=False)) if value else "NULL"
    if kind in (_F32, _F64):
        return _shortest(float(value), "f" if kind == _F32 else "d")
    return hex(int(value)) if kind == _PTR else str(int(value))


def _shortest(number: float, width: str) -> str:
    """So that an f32 of 0.1 reads 0.1."""
    stored = struct.pack(width, number)
    for digits in range(6, 17):
        text = f"{number:.{digits}g}"
        if (width == "d" or abs(float(text)) <= 3.4028235e38) and struct.pack(width, float(text)) == stored:
            return text
    return f"{number:.17g}"


class _Arguments:
    """Writes one event's arguments. Like gdb's own arrays, they stop after `print elements` items."""

    def __init__(self) -> None:
        self._items_left = _most_items()

    def of_struct(self, info: gdb.Value, address: int) -> str:
        fields = (info["fields"][index] for index in range(int(info["field_count"])))
        return self._join(f"{_name(each)} = {self._of_field(each, address)}" for each in fields)

    def _join(self, items: Iterable[str]) -> str:
        texts = []
        for text in items:
            texts.append(text if self._items_left > 0 else "...")
            if self._items_left <= 0:
                break
            self._items_left -= 1
        return ", ".join(texts)

    def _of_field(self, field: gdb.Value, owner: int) -> str:
        address, shape = owner + int(field["offset"]), int(field["shape"])
        try:
            if shape == _FIXED_ARRAY:
                count = int(field["length"])
            elif shape == _VARIABLE_ARRAY:
                count = int(_read(_PTR, address + _c_type(_PTR).sizeof))
                address = int(_read(_PTR, address))
            else:
                return self._of_item(field, address)
            size = self._item_size(field)
            return "{" + self._join(self._of_item(field, address + at * size) for at in range(count)) + "}"
        except gdb.MemoryError:
            return "<unreadable>"

    def _of_item(self, field: gdb.Value, address: int) -> str:
        kind = int(field["kind"])
        if kind == _STRUCT:
            return "{" + self.of_struct(field["struct_info"], address) + "}"
        if kind == _ENUM:
            return _enum_text(field["enum_info"], int(_read(int(field["enum_info"]["kind"]), address)))
        return _scalar_text(kind, address)

    @staticmethod
    def _item_size(field: gdb.Value) -> int:
        kind = int(field["kind"])
        if kind == _STRUCT:
            return int(field["struct_info"]["size"])
        if kind == _VARIANT:
            return int(_c_type(_I64).alignof) + 8
        return int(_c_type(int(field["enum_info"]["kind"]) if kind == _ENUM else kind).sizeof)


def _event_text(schema: gdb.Value, type_: int, args: int) -> str:
    info = schema["types"][type_]
    return f"{_name(info)}({_Arguments().of_struct(info['args'], args)})"


# ---- Printers ----


class _Printer:
    def __init__(self, text: str, children: Iterable[tuple[str, object]]) -> None:
        self._text = text
        self._children = list(children)

    def to_string(self) -> str:
        return self._text

    def children(self) -> Iterator[tuple[str, object]]:
        return iter(self._children)


def _event_printer(event: gdb.Value) -> _Printer | None:
    schema, type_, phase = event["schema"], int(event["type"]), int(event["phase"])
    if not 0 < schema["abi_version"] < 256 or type_ >= schema["type_count"]:
        return None
    children = {
        "target": "EVQ_ALL" if int(event["target"]) == _NOBODY else event["target"],
        "time": event["time"],
        "phase": _name(schema["phases"][phase]) if phase < schema["phase_count"] else phase,
    }
    if int(event["sender"]) != _NOBODY:
        children["sender"] = event["sender"]
    optional = {name: event[name] for name in ("priority", "hops", "missed")} | {
        "handle": event["handle"]["id"]
    }
    children |= {name: value for name, value in optional.items() if value}
    text = _event_text(schema, type_, int(event["args"]))
    is_pointer = event.type.strip_typedefs().code == gdb.TYPE_CODE_PTR
    return _Printer(f"{int(event):#x} {text}" if is_pointer else text, children.items())


def _phases(bus: gdb.Value) -> list[tuple[str, gdb.Value]]:
    tables, queue = bus["schema"]["phases"], bus["queue"]
    return [(_name(tables[at]), queue["phases"][at]) for at in range(int(queue["phase_count"]))]


def _bus_printer(bus: gdb.Value) -> _Printer | None:
    if bus["port"]["is_worker"]:
        return _Printer(f"a worker of the bus at {int(bus['port']['bus']):#x}", [])
    if bus["port"]["bus"] != bus.address:
        return None
    schema = bus["schema"]
    modules = [schema["modules"][at]["schema"] for at in range(int(schema["module_count"]))] or [schema]
    clocks = ", ".join(f"{name} = {int(phase['clock'])}" for name, phase in _phases(bus))
    children = [
        ("clocks", f"{{{clocks}}}"),
        ("pending", bus["queue"]["pending"]),
        ("listeners", bus["listeners"]["count"]),
        *((name, bus[name]) for name in ("posted", "delivered", "sent", "cancelled", "unheard")),
    ]
    if (error := bus["port"]["error"])["status"]:
        children.append(("last_error", error["message"].cast(_c_type(_STRING)).format_string(address=False)))
    return _Printer(f"a bus of {', '.join(map(_name, modules))}", children)


def _tag(type_: gdb.Type) -> str | None:
    tag: str | None = type_.strip_typedefs().tag
    return tag


def _find_printer(value: gdb.Value) -> _Printer | None:
    """Whatever is not what its type says, such as a variable that is not yet set, is left to gdb."""
    type_ = value.type.strip_typedefs()
    try:
        if _tag(type_.target() if type_.code == gdb.TYPE_CODE_PTR else type_) == "evq_event":
            return _event_printer(value)
        return _bus_printer(value) if _tag(type_) == "evq_bus" else None
    except (gdb.error, KeyError):
        return None


# ---- Pending events ----


class _Pending(NamedTuple):
    """They sort as evq_visit_pending visits them."""

    phase: int
    is_paused: bool
    time_left: int
    urgency: int  # the priority, negated
    order: int
    handle: int
    is_next_frame: bool
    address: int


class _Queue:
    """Reads records as bytes, since a gdb.Value for each member of 100,000 would take a minute."""

    def __init__(self, bus: gdb.Value) -> None:
        self._bus = bus
        self._phases = _phases(bus)
        self._pointer = bus["queue"]["current"].type
        self._record = self._pointer.target().strip_typedefs()
        self._memory = gdb.selected_inferior().read_memory
        self._order = "<" if "little" in gdb.execute("show endian", to_string=True) else ">"
        self._constants = {
            name: int(gdb.parse_and_eval(f"(int)EVQI_{name}"))
            for name in (
                "IN_FIFO",
                "HAS_TAIL",
                "IS_SKIPPING",
                "IS_NEXT_FRAME",
                "IS_PAUSED",
                "GRAIN",
                "CHUNK_HEADER",
            )
        }

    def _unpacker(self, name: str, code: str) -> tuple[struct.Struct, int]:
        member = gdb.Value(0).cast(self._pointer)[name]
        return struct.Struct(self._order + code), int(member.address)

    def events(self) -> Iterator[_Pending]:
        """A pending record is in the index by handle, or else is new to a FIFO."""
        link = "Q" if self._pointer.sizeof == 8 else "I"
        codes = {
            "place": "B",
            "flags": "B",
            "phase": "B",
            "priority": "i",
            "order": "Q",
            "handle": "Q",
            "time": "q",
        }
        members = [self._unpacker(name, code) for name, code in codes.items()]
        clocks = [(int(phase["clock"]), int(phase["released"])) for _, phase in self._phases]
        in_fifo, next_frame, paused = (self._constants[n] for n in ("IN_FIFO", "IS_NEXT_FRAME", "IS_PAUSED"))
        index = self._bus["queue"]["index"]
        table = self._memory(int(index["by_handle"]), (int(index["handle_mask"]) + 1) * self._pointer.sizeof)
        chains = [first for (first,) in struct.iter_unpack(self._order + link, table.tobytes())]
        fifos = [
            int(phase[fifo]["list"]["first"])
            for _, phase in self._phases
            for fifo in ("present", "next_frame")
        ]
        records = self._walk(chains, self._unpacker("next_by_handle", link))
        for address, data in (records | self._walk(fifos, self._unpacker("next", link))).items():
            place, flags, phase, priority, order, handle, time = (
                s.unpack_from(data, at)[0] for s, at in members
            )
            (clock, released), is_held = clocks[phase], bool(flags & next_frame)
            if place <= in_fifo:
                is_held, time = is_held and order >= released, clock
            left = 0 if is_held else time if flags & paused else time - clock
            yield _Pending(phase, bool(flags & paused), left, -priority, order, handle, is_held, address)

    def _walk(self, firsts: list[int], link: tuple[struct.Struct, int]) -> dict[int, bytes]:
        """A crash may have left a list with a cycle."""
        records: dict[int, bytes] = {}
        for address in firsts:
            while address and address not in records:
                records[address] = self._memory(address, self._record.sizeof).tobytes()
                (address,) = link[0].unpack_from(records[address], link[1])
        return records

    def heading(self, phase: int, count: int) -> str:
        name, state = self._phases[phase]
        return f"{name}, at {int(state['clock'])}: {count} pending"

    def line(self, event: _Pending) -> str:
        record = gdb.Value(event.address).cast(self._pointer)
        grain, header = self._constants["GRAIN"], self._constants["CHUNK_HEADER"]
        size = (self._record.sizeof + header - 1) // grain * grain + header  # EVQI_RECORD_SIZE
        text = _event_text(
            self._bus["schema"], int(record["type"]), event.address + size + int(record["padding"])
        )
        period, sender = 0, _NOBODY
        if int(record["flags"]) & self._constants["HAS_TAIL"]:
            end = event.address + int(record["tag"]) // grain * grain
            period, sender = struct.unpack(self._order + "qQ", self._memory(end - 16, 16).tobytes())
        target = int(record["target"])
        notes = {
            f"from {sender}": sender != _NOBODY,
            f"priority {-event.urgency}": event.urgency,
            f"every {period}": period,
            "skipping": int(record["flags"]) & self._constants["IS_SKIPPING"],
            f"handle {event.handle}": True,
        }
        when = "next frame" if event.is_next_frame else f"in {event.time_left}"
        when = f"paused, {when}" if event.is_paused else when
        details = ", ".join(note for note, is_wanted in notes.items() if is_wanted)
        return f"  {when}: {text} for {'all' if target == _NOBODY else target}, {details}"


class _ListPending(gdb.Command):  # type: ignore[misc]
    """List the events that are pending on an evq bus, phase by phase, in order of delivery.
    Usage: evq-pending BUS
    It stops after as many events as `show print elements` says."""

    def __init__(self) -> None:
        super().__init__("evq-pending", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, _from_terminal: bool) -> None:
        self.dont_repeat()
        if not argument:
            raise gdb.GdbError("Name a bus, as in `evq-pending bus` or `evq-pending event->bus`.")
        try:
            self._list(_bus_named(argument))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None

    @staticmethod
    def _list(bus: gdb.Value) -> None:
        queue = _Queue(bus)
        events = list(queue.events())
        counts = Counter(event.phase for event in events)
        shown = heapq.nsmallest(_most_items(), events)
        for event in shown:
            if event.phase in counts:
                print(queue.heading(event.phase, counts.pop(event.phase)))
            print(queue.line(event))
        if len(shown) < len(events):
            print(f"And {len(events) - len(shown)} more, which `set print elements unlimited` would show.")
        if len(events) != (counted := int(bus["queue"]["pending"])):
            print(f"The bus counts {counted}, not {len(events)}: it stopped in the middle of a change.")
        elif not events:
            print("Nothing is pending.")


def _bus_named(expression: str) -> gdb.Value:
    value = gdb.parse_and_eval(expression)
    bus = value.dereference() if value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR else value
    if _tag(bus.type) != "evq_bus":
        raise gdb.GdbError(f"`{expression}` is not an evq_bus, but has the type {value.type}.")
    if not bus.type.strip_typedefs().fields():
        raise gdb.GdbError("Reading a bus needs libevq's debug information: build evq with -g.")
    if not bus.address:
        raise gdb.GdbError(f"`{expression}` is NULL.")
    if bus["port"]["is_worker"]:
        return bus["port"]["bus"].dereference()
    if bus["port"]["bus"] != bus.address:
        raise gdb.GdbError(f"`{expression}` does not point to a live bus.")
    return bus


_find_printer.name, _find_printer.enabled = "evq", True  # type: ignore[attr-defined]
gdb.printing.register_pretty_printer(None, _find_printer, replace=True)
_ListPending()
