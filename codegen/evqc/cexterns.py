"""The assertions that an engine's own struct is what the schema says it is, by the macros of <evq/externs.h>.

The tables take a C struct's offsets and size from its header, so it may be padded. C cannot read a C++
header. It uses the struct as the schema declares it, so that must be laid out exactly as the real one is.
"""

from __future__ import annotations

from . import limits, model
from .cmodel import CExtern, CField


def checks(extern: CExtern) -> list[tuple[str, str]]:
    """Conditions, each with its message."""
    name, title, pair = extern.name, extern.title, f"{extern.name}, {extern.layout}"
    if extern.language == "C":
        found = [
            (f"EVQ_ENDS_WITH({pair}, {extern.fields[-1].name})", f"{title} has another size in the schema"),
            (f"EVQ_ALIGNOF({name}) <= {limits.ALIGNMENT}", f"{title} needs more alignment than a bus gives"),
        ]
    else:
        found = [
            (f"EVQ_IS_COPYABLE({name})", f"{title} is not trivially copyable, and a bus copies it as bytes"),
            (
                f"EVQ_ALIGNOF({name}) == EVQ_ALIGNOF({extern.layout})",
                f"{title} has another alignment in the schema: give it with @align",
            ),
            (f"sizeof({name}) == sizeof({extern.layout})", f"{title} has another size in the schema"),
        ]
        if len(extern.fields) == 1 and extern.fields[0].field.shape == "fixed":
            return found  # the way to declare a class that keeps its data private, as matrices do
    end = "0"
    for field in extern.fields:
        is_loose = extern.language == "C" and end != "0"
        place = f"EVQ_FOLLOWS({pair}, {end}, " if is_loose else f"EVQ_SAME_PLACE({pair}, "
        found.append(
            (f"{place}{field.name})", f"{title}.{field.name} has another offset or size in the schema")
        )
        found.append((_type_test(field), f"{title}.{field.name} has another type in the schema"))
        end = f"EVQ_END_OF({name}, {field.name})"
    return found


def _type_test(field: CField) -> str:
    type_ = field.field.type
    item = f"EVQ_MEMBER({field.owner.name}, {field.name}{'[0]' if field.field.shape == 'fixed' else ''})"
    if isinstance(type_, model.Builtin) and type_.is_integer:
        return f"EVQ_IS_{'SIGNED' if type_.minimum else 'UNSIGNED'}({item}) && sizeof {item} == {type_.size}"
    if isinstance(type_, model.Enum):  # compilers disagree about the sign of a C enum
        return f"EVQ_IS_INTEGER({item}) && sizeof {item} == {type_.size}"
    if type_.kind == "ptr":  # it may point to anything
        return f"!EVQ_IS_INTEGER({item}) && sizeof {item} == sizeof(void *)"
    return f"(EVQ_IS({field.item.name}, {item}))"
