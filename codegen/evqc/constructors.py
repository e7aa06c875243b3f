"""Plans the function that makes an event's arguments from those that have no default."""

from __future__ import annotations

from .cmodel import CEvent, CField
from .initializers import Initializers
from .names import Identifiers


def build_constructor(event: CEvent, names: Identifiers, initializers: Initializers) -> None:
    args = event.args
    taken = {field.name for _, field in args.paths}
    while event.local in taken or event.local in names:
        event.local = f"new_{event.local}"
    root, root_path = args, event.local
    while root.base:
        root, root_path = root.base, f"{root_path}.base"
    if not root.fields:
        event.statements.append(f"{root_path}.unused = 0;")
    is_flat = not args.base and all(field.field.shape != "fixed" for field in args.fields)
    for path, field in args.paths:
        place, source, name = f"{event.local}.{path}", field.field, field.name
        while name in names or (name != field.name and name in taken):  # it was spelled by another schema
            name += "_"
        value = _default(field, initializers) if source.has_default else name
        if is_flat:
            event.values.append(value)
        elif source.shape != "fixed":
            event.statements.append(f"{place} = {value};")
        else:
            # The cast tells a C++ compiler that bytes are meant, even for a class with constructors.
            items = f"(void *){place}" if source.type.kind == "struct" else place
            if not source.has_default:
                event.statements.append(f"memset({items}, 0, sizeof {place});")
            guard = "" if source.has_default else f"if ({name}) "
            event.statements.append(f"{guard}memcpy({items}, {value}, sizeof {place});")
        if not source.has_default:
            event.parameters.append(_parameter(field, name))


def _parameter(field: CField, name: str) -> str:
    if field.field.shape == "fixed":
        return field.written.declare_const(name + field.field.brackets)
    return f"{field.array} {name}" if field.array else field.written.declare(name)


def _default(field: CField, initializers: Initializers) -> str:
    """Compound defaults are written in the source file, as no one initializer suits both C and C++17."""
    source = field.field
    if source.shape == "single" and source.type.kind not in ("struct", "variant"):
        return initializers.of_field(field, source.default)
    field.owner.shares_defaults = True
    return f"{field.owner.private}_defaults_.{field.name}"
