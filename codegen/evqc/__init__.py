"""evqc: the schema compiler of evq. Its interface is the command line; these modules are private.

source -> lexer -> parser -> loader -> checker -> model -> lower -> cmodel -> render
"""

import sys

if sys.version_info < (3, 9):  # noqa: UP036 - the other modules would fail with a traceback
    sys.exit("evqc: error: it needs Python 3.9 or later")

__version__ = "1.1.0"
