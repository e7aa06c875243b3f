"""What a schema may not exceed. docs/schema.md lists the same figures."""

TEXT_BYTES = 16 << 20  # a schema with all that it includes and imports
INCLUDE_DEPTH = 64  # imports count too
NESTING = 32  # types within types, constants made from constants, and braces within braces
LINEAGE = 16  # an event and its ancestors; the runtime has the same limit
PHASES = 64  # EVQ_MAX_PHASES
FIELDS = 1024  # in one struct or event, inherited ones included
ARRAY_LENGTH = 1 << 20
RECORD_BYTES = 1 << 20  # arguments are passed by value, so they must fit on a stack
ALIGNMENT = 64  # of an extern struct; a bus gives no more
NAME_LENGTH = 200
STRING_BYTES = 4095  # the longest literal that every C compiler must take
DEFAULT_VALUES = 1 << 21  # in all of a schema's defaults, with omitted items filled in
ERRORS = 50
