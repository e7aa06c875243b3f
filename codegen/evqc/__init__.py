"""evqc: the schema compiler of evq. Its interface is the command line; these modules are private.

source -> lexer -> parser -> loader -> checker -> model -> lower -> cmodel -> render
"""

__version__ = "1.0.0"
