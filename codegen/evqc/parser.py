"""A recursive-descent parser. After a mistake it skips to the next member or declaration and goes on."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from . import limits, syntax
from .diagnostics import Diagnostic, Report, did_you_mean
from .lexer import tokenize
from .source import Source, Token

_Item = TypeVar("_Item")
KEYWORDS = (
    *("namespace", "include", "import", "phase", "const", "alias", "enum", "struct", "extern"),
    *("abstract", "query", "event"),
)
_C_TYPE_WORDS = ("const", "unsigned", "signed", "long", "short", "struct", "enum")
_FIELD_HINT = "write `type name;`, as in `u32 count;`"


class _Mistake(Exception):
    """Abandons a member or a declaration."""

    def __init__(self, where: Token, message: str, hint: str) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(where, message, hint)


def parse(source: Source, tree: syntax.Tree, report: Report, include: Callable[[Token], None]) -> None:
    """Adds a file's declarations to `tree`, calling `include` with each included path where it stands."""
    _Parser(source, tree, report, include).parse_file()


class _Parser:
    def __init__(
        self, source: Source, tree: syntax.Tree, report: Report, include: Callable[[Token], None]
    ) -> None:
        self.tokens = tokenize(source, report)
        self.tree = tree
        self.report = report
        self.include = include
        self.index = 0
        self.token = self.tokens.items[0]

    # ---- Tokens ----

    def peek(self, distance: int) -> Token:
        return self.tokens.items[min(self.index + distance, len(self.tokens.items) - 1)]

    def advance(self) -> Token:
        token = self.token
        if token.kind != "end":
            self.index += 1
            self.token = self.tokens.items[self.index]
        return token

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.advance()
        return True

    def expect(self, kind: str, what: str, hint: str) -> Token:
        if self.token.kind != kind:
            raise self.unexpected(what, hint)
        return self.advance()

    def expect_dotted(self, what: str, hint: str) -> Token:
        """A name, or several with only dots between them, as one token."""
        name = self.expect("name", what, hint)
        while self.token.kind == "." and self.peek(1).kind == "name" and self.peek(1).start == name.end + 1:
            self.advance()
            name = name.through(self.advance())
        return name

    def expect_word(self, word: str, hint: str) -> None:
        if not self.accept(word):
            raise self.unexpected(f"`{word}`", hint)

    def unexpected(self, what: str, hint: str) -> _Mistake:
        if self.token.kind == "end":
            return _Mistake(self.after_previous(), f"expected {what}, found the end of the file", hint)
        return _Mistake(self.token, f"expected {what}, found `{self.token.text[:40]}`", hint)

    def after_previous(self) -> Token:
        return Token("end", "", self.token.source, self.peek(-1).end)

    def starts_line(self) -> bool:
        return self.token.source.text.find("\n", self.peek(-1).end, self.token.start) >= 0

    def end_statement(self, hint: str) -> None:
        """Takes a `;`. One that is only missing from the end of a line spoils nothing else."""
        if self.accept(";"):
            return
        if self.token.kind not in ("}", "end") and not self.starts_line():
            raise self.unexpected("`;`", hint)
        self.report.error(self.after_previous(), f"expected `;` after `{self.peek(-1).text[:40]}`", "add it")

    def doc(self, first: int, own: int) -> str:
        """The doc comments among the tokens from `first` to `own`, and after the latest token."""
        before, after = self.tokens.docs_before, self.tokens.docs_after
        if not before and not after:
            return ""
        lines = [line for index in range(first, own) for line in before.get(index, []) + after.get(index, [])]
        return "\n".join(lines + before.get(own, []) + after.get(self.index - 1, [])).strip()

    def separated(self, parse_item: Callable[[], _Item], closer: str, hint: str) -> list[_Item]:
        """Items between commas, up to and including `closer`. A trailing comma is fine."""
        items = []
        while not self.accept(closer):
            items.append(parse_item())
            if self.token.kind != closer and not self.accept(","):
                raise self.unexpected(f"`,` or `{closer}`", hint)
        return items

    # ---- Recovery ----

    def recover(self, mistake: _Mistake, first: int, is_member: bool) -> None:
        """Reports a mistake and skips the rest of the member or declaration that began at `first`."""
        if self.token.kind != "invalid":  # the lexer has explained those
            self.report.add(mistake.diagnostic)
        if self.index == first:
            self.advance()
        depth = sum((t.kind == "{") - (t.kind == "}") for t in self.tokens.items[first : self.index])
        while self.token.kind != "end" and not self.at_declaration():
            if is_member and depth <= 0 and (self.token.kind == "}" or self.peek(-1).kind == ";"):
                break
            if not is_member and depth <= 0 and self.peek(-1).kind in (";", "}") and self.starts_line():
                break
            depth += (self.token.kind == "{") - (self.token.kind == "}")
            self.advance()
        self.report.skipped_words.update(token.text for token in self.tokens.items[first : self.index])

    def at_declaration(self) -> bool:
        """Whether these tokens can only begin a declaration. Keywords are also valid names."""
        if self.token.text not in KEYWORDS or self.token.text == "const":  # which may begin a C type
            return False
        second, third = self.peek(1), self.peek(2)
        if second.text in ("event", "struct"):
            return third.kind == "name"
        return second.kind == "name" and third.kind in ("{", ":")

    # ---- Declarations ----

    def parse_file(self) -> None:
        while self.token.kind != "end":
            first = self.index
            try:
                if not self.accept(";"):
                    self.parse_declaration()
            except _Mistake as mistake:
                self.recover(mistake, first, is_member=False)

    def parse_declaration(self) -> None:
        first = self.index
        attributes = self.parse_attributes()
        keyword, own = self.token.text, self.index
        if keyword not in KEYWORDS:
            hint = did_you_mean(keyword, KEYWORDS) or f"one starts with {', '.join(KEYWORDS[:-1])} or event"
            raise self.unexpected("a declaration", hint)
        self.advance()
        if keyword in ("include", "import"):
            self.parse_path(keyword, attributes)
        elif keyword == "phase":
            self.parse_phases(attributes, first)
        else:
            declaration = self.parse_named(keyword, attributes)
            declaration.doc = self.doc(first, own)

    def parse_named(self, keyword: str, attributes: list[syntax.Attribute]) -> syntax.Named:
        if keyword == "namespace":
            hint = "write `namespace game;`"
            self.tree.namespaces.append(syntax.Named(self.expect("name", "a name", hint), "", attributes))
            self.end_statement(hint)
            return self.tree.namespaces[-1]
        if keyword in ("event", "query", "abstract"):
            self.tree.events.append(self.parse_event(keyword, attributes))
            return self.tree.events[-1]
        if keyword == "const":
            self.tree.constants.append(self.parse_constant(attributes))
            return self.tree.constants[-1]
        if keyword == "alias":
            self.tree.types.append(self.parse_alias(attributes))
        elif keyword == "enum":
            self.tree.types.append(self.parse_enum(attributes))
        else:
            self.tree.types.append(self.parse_struct(attributes, is_extern=keyword == "extern"))
        return self.tree.types[-1]

    def parse_path(self, keyword: str, attributes: list[syntax.Attribute]) -> None:
        hint = f'write `{keyword} "file.def";`'
        if attributes:
            self.report.error(attributes[0].name, f"an {keyword} takes no attributes", "remove it")
        path = self.expect("string", "a path in quotes", hint)
        if keyword == "include":
            self.tree.includes.append(path)
            self.include(path)
        else:
            self.tree.imports.append(syntax.Import(path))
        self.end_statement(hint)

    def parse_phases(self, attributes: list[syntax.Attribute], first: int) -> None:
        hint = "write `phase gameplay, ui;`"
        while True:
            attributes = attributes + self.parse_attributes()
            own = self.index
            name = self.expect("name", "the name of a phase", hint)
            is_last = not self.accept(",") or self.token.kind == ";"
            if is_last:
                self.end_statement(hint)
            self.tree.phases.append(syntax.Named(name, self.doc(first, own), attributes))
            if is_last:
                return
            attributes, first = [], self.index

    def parse_constant(self, attributes: list[syntax.Attribute]) -> syntax.Constant:
        hint = "write `const u32 SLOTS = 4;`"
        type_name = self.parse_type(hint)
        name = self.expect("name", "a type and a name", hint)
        self.expect_word("=", "a constant cannot be an array" if self.token.kind == "[" else hint)
        value = self.parse_literal()
        self.end_statement(hint)
        return syntax.Constant(name, "", attributes, type_name, value)

    def parse_alias(self, attributes: list[syntax.Attribute]) -> syntax.Alias:
        hint = "write `alias Entity = u32;`"
        name = self.expect("name", "a name", hint)
        self.expect_word("=", hint)
        target = self.parse_type(hint)
        self.end_statement("an alias cannot be an array: use a struct" if self.token.kind == "[" else hint)
        return syntax.Alias(name, "", attributes, target)

    def parse_enum(self, attributes: list[syntax.Attribute]) -> syntax.Enum:
        hint = "write `enum Kind : u8 { first, second = 5 }`"
        name = self.expect("name", "a name", hint)
        storage = self.parse_type(hint) if self.accept(":") else None
        self.expect_word("{", hint)
        members = []
        while not self.accept("}"):
            members.append(self.parse_enum_member(hint))
        return syntax.Enum(name, "", attributes, storage, members)

    def parse_enum_member(self, hint: str) -> syntax.EnumMember:
        first = self.index
        attributes = self.parse_attributes()
        own = self.index
        name = self.expect("name", "the name of a member", hint)
        value = self.parse_literal() if self.accept("=") else None
        if self.token.kind != "}" and not self.accept(","):
            raise self.unexpected("`,` or `}`", hint)
        return syntax.EnumMember(name, self.doc(first, own), attributes, value)

    def parse_struct(self, attributes: list[syntax.Attribute], is_extern: bool) -> syntax.Struct:
        hint = "write `struct Point { f32 x; f32 y; }`"
        is_cpp = is_extern and self.accept('"C++"')
        if is_extern:
            hint = 'write `extern struct Point from "point.h" { f32 x; f32 y; }`'
            self.expect_word("struct", hint)
        name, header = self.expect("name", "a name", hint), None
        if is_extern:
            self.expect_word("from", hint)
            header = self.expect("string", "a header in quotes", hint)
        return syntax.Struct(name, "", attributes, header, self.parse_body(hint), is_cpp)

    def parse_event(self, keyword: str, attributes: list[syntax.Attribute]) -> syntax.Event:
        is_abstract = keyword == "abstract"
        if is_abstract:
            keyword = "query" if self.token.text == "query" else "event"
            self.expect_word(keyword, "write `abstract event Name {}`")
        hint = f"write `{keyword} Name {{ u32 argument; }}`, or `{keyword} Name {{}}` if it has no arguments"
        name = self.expect("name", "a name", hint)
        base = self.expect_dotted("the name of an event", hint) if self.accept(":") else None
        if base and self.token.kind == ",":
            hint = "an event has one base at most"
        fields = self.parse_body(hint)
        return syntax.Event(name, "", attributes, is_abstract, base, fields, is_query=keyword == "query")

    def parse_attributes(self) -> list[syntax.Attribute]:
        attributes = []
        while self.accept("@"):
            hint = "write `@local`, `@priority(1)`, `@phase(name)` or `@was(name)`"
            name = self.expect_dotted("the name of an attribute", hint)
            if "." in name.text:
                hint = f'its arguments are values without names, as in `@{name.text}(0, "text")`'
            arguments = self.separated(self.parse_literal, ")", hint) if self.accept("(") else []
            attributes.append(syntax.Attribute(name, arguments))
        return attributes

    # ---- Fields ----

    def parse_body(self, hint: str) -> list[syntax.Field]:
        opener = self.expect("{", "`{`", hint)
        fields: list[syntax.Field] = []
        while not self.accept("}"):
            first = self.index
            try:
                attributes = self.parse_attributes()
                if self.token.kind == "end" or self.at_declaration():
                    self.report.error(opener, "this `{` is never closed", "add `}` after its last member")
                    break
                if attributes or not self.accept(";"):
                    fields += self.parse_fields(attributes, first)
            except _Mistake as mistake:
                self.recover(mistake, first, is_member=True)
                if self.token.kind == "end" or self.at_declaration():
                    break
        return fields

    def parse_fields(self, attributes: list[syntax.Attribute], first: int) -> list[syntax.Field]:
        """One statement, which as in C may declare several: `f32 x, y;`."""
        own = self.index
        type_name = self.parse_type(_FIELD_HINT)
        fields = [self.parse_declarator(type_name, attributes)]
        while self.accept(",") and self.token.kind != ";":
            if self.token.kind == "}" or self.peek(1).kind == "name":
                comma = self.peek(-1)
                self.report.error(comma, "expected `;`, found `,`", "each argument or member ends with `;`")
                return fields
            fields.append(self.parse_declarator(type_name, attributes))
        self.end_statement(_FIELD_HINT)
        doc = self.doc(first, own)
        for field in fields:
            field.doc = doc
        return fields

    def parse_type(self, hint: str) -> Token:
        name = self.expect_dotted("a type", hint)
        if self.token.kind == "*" or (name.text in _C_TYPE_WORDS and self.peek(1).kind in ("name", "*")):
            while self.token.kind == "*" or self.peek(1).kind in ("name", "*"):
                self.advance()
            spelling = name.through(self.peek(-1))
            raise _Mistake(spelling, "a type in a schema is one word", _c_type_hint(spelling.text))
        return name

    def parse_declarator(self, type_name: Token, attributes: list[syntax.Attribute]) -> syntax.Field:
        hint = "brackets follow the name, as in `u8 code[4];`" if self.token.kind == "[" else _FIELD_HINT
        field = syntax.Field(self.expect("name", "a name", hint), "", attributes, type_name)
        if self.accept("["):
            field.is_array = True
            field.length = None if self.token.kind == "]" else self.parse_literal()
            self.expect_word("]", "write `[4]` for a fixed length, or `[]` for any")
            if self.token.kind == "[":
                hint = "use one longer array, or an array of structs that each hold a row"
                raise _Mistake(self.token, "an array has one dimension", hint)
        if self.accept("="):
            field.default = self.parse_value(depth=1)
        return field

    # ---- Values ----

    def parse_value(self, depth: int) -> syntax.Literal | syntax.BraceList:
        def parse_item() -> tuple[Token | None, syntax.Literal | syntax.BraceList]:
            member = None
            if self.accept("."):
                member = self.expect("name", "the name of a member", hint)
                self.expect_word("=", hint)
            return member, self.parse_value(depth + 1)

        if self.token.kind != "{":
            return self.parse_literal()
        if depth > 2 * limits.NESTING + 1:  # each level of a type may be an array of structs
            raise _Mistake(self.token, "these braces are nested deeper than any type can be", "remove some")
        hint = "write `{1, 2}` or `{.x = 1, .y = 2}`"
        opener = self.advance()
        return syntax.BraceList(opener, self.separated(parse_item, "}", hint))

    def parse_literal(self) -> syntax.Literal:
        first = self.token
        if first.kind in ("-", "+"):
            self.advance()
            parts = [self.expect("number", "a number", "only a number takes a sign")]
        elif first.kind == "name":
            parts = [self.expect_dotted("a name", "")]
            while self.accept("|"):
                parts.append(self.expect_dotted("the name of a flag", "write `fire | ice`"))
        elif first.kind in ("number", "character", "string"):
            parts = [self.advance()]
            while first.kind == "string" and self.token.kind == "string":
                parts.append(self.advance())
        else:
            raise self.unexpected("a value", "write a number, a string or a name")
        if first.kind == "name" and self.token.kind in (".", ":"):
            raise _Mistake(first, "a value is one word", "write an enum's member without the enum's name")
        if self.token.kind in ("+", "-", "*", "<", ">", "|"):
            raise _Mistake(self.token, "a value cannot be an expression", "write its result")
        return syntax.Literal(first.through(parts[-1]), parts, first.kind == "-")


def _c_type_hint(spelling: str) -> str:
    if "*" in spelling:
        return "write `string` for text, `type name[]` for an array, or `ptr` in an @local event"
    if spelling.startswith(("const", "struct", "enum")):
        return f"leave out `{spelling.split()[0]}`"
    return "say the width, with one of `i8` to `i64` or `u8` to `u64`"
