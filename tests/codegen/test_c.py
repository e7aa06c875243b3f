"""What compilers make of the generated code."""

import re
import shutil
from pathlib import Path

import pytest

from evqc import reserved
from toolchain import SCHEMAS, succeed

HEADER = '#include "game_events.h"\n'
AWKWARD = r"""
/// Ends early */ or /* nests, ??/
/// continues \
event Ban { u32 class; u32 const; i32 errno; f32 near; u8 type; i64 time; u64 target;
    ptr_t bus; u8 args; u8 when; }
event BanCount { u8 far[2]; u8 memcpy; u8 new_args; u8 args; u8 event; u8 user;
    string linux = "??/ \"%s\" */"; }
event Count {} event Schema {} event PostBan {} event Type {} event Handlers {} event Dispatch {}
event Derived : Count { u8 base; u8 unused; }
alias ptr_t = string;
struct Unused { Spare spare = one; } enum Spare { one }
struct Nothing {}
extern struct evq_handle from "<evq/evq.h>" { u64 id; }
event Timer { evq_handle evq_handle; }
enum Wide : i64 { least = -9223372036854775808, most = 9223372036854775807 }
enum Narrow { least = -2147483648 }
enum Phase : u32 { top = 0xffffffff }
@priority(-2147483648) @local event Extremes { Wide a = least; Narrow b; Phase c; Nothing d[2] = {};
    ptr e[] = {NULL}; f32 f = 1e-45; }
"""


@pytest.mark.parametrize(
    "text",
    [AWKWARD + "/// \u202e\x00\nevent Bidi {}", "", "abstract event A {}"],
    ids=["awkward", "empty", "abstract"],
)
def test_it_compiles_as_pedantic_c_and_cpp(generate, toolchain, text):
    generate(text)
    toolchain.check_c("game_events.c", "-O2")
    # <windows.h> defines the first two.
    platform = "#define near\n#define far\n#include <errno.h>\n"
    toolchain.check_c(toolchain.write("use.c", platform + HEADER), "-std=gnu11")
    toolchain.check_cpp(platform + HEADER + HEADER, "-std=gnu++17")


@pytest.mark.skipif(not shutil.which("x86_64-w64-mingw32-gcc"), reason="MinGW is not installed")
def test_it_compiles_after_windows_h(generate, toolchain):
    generate(AWKWARD + "event Windows { u8 small; u8 interface; u8 pascal; u8 ERROR; u8 min; u8 max; }")
    compiler = ["x86_64-w64-mingw32-gcc", *toolchain.c[1:]]
    assert toolchain.errors(compiler, "use.c", '#include <windows.h>\n#include "game_events.c"\n') == ""


def test_every_macro_that_the_header_brings_is_known_to_be_claimed(generate, toolchain):
    generate("")
    macros = succeed(*toolchain.c, "-std=gnu11", "-dM", "-E", "game_events.c")
    names = [
        name
        for name in re.findall(r"^#define (\w+)(?: |$)", macros, re.M)
        if not name.startswith(("_", "GAME_"))
    ]
    assert len(names) > 50
    assert [name for name in names if not reserved.is_claimed(name) and not name.startswith("EVQ_")] == []


def test_no_word_of_generated_code_hides_an_extern_struct(evqc, schema, generate, toolchain):
    """Two events with one layout share their serializers, which have more variables."""
    uses = "event A{1} {{ {0} p[]; {0} q[2]; }} event B{1} {{ {0} p[]; {0} q[2]; }}"
    generate(
        "enum E { m } struct S { E e; } query Q { string s; } event T { string s; }" + uses.format("S", "")
    )
    code = Path("game_events.h").read_text() + Path("game_events.c").read_text()
    words = set(
        re.findall(r"(?<![.>\w])[a-z]\w*", re.sub(r'/\*.*?\*/|"[^"]*"|#[^\n]*', "", code, flags=re.S))
    )
    declare = 'extern struct {0} from "words.h" {{ u8 x; }}'.format
    words = {word for word in words - set("empqs") if not word.startswith(("game_", "evq_"))}
    words = sorted(word for word in words if evqc("check", schema(declare(word))).status == 0)
    assert {"begin", "first", "key"} <= set(words)
    Path("words.h").write_text("".join(f"typedef struct {{ unsigned char x; }} {word};\n" for word in words))
    generate("".join(declare(word) + uses.format(word, number) for number, word in enumerate(words)))
    toolchain.check_c("game_events.c")
    toolchain.check_cpp(HEADER)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (
            "game_post_a(bus, 0, game_make_a(1), evq_asap())",
            "game_post_a(bus, 0, game_make_b(1), evq_asap())",
        ),
        ("game_send_a(bus, 0, game_make_a(1))", "game_send_a(bus, 0, game_make_b(1))"),
        ("game_on_a(bus, 0, on_a, 0)", "game_on_b(bus, 0, on_a, 0)"),
        ("game_handlers h = {GAME_HANDLER(a, on_a)}", "game_handlers h = {GAME_HANDLER(b, on_a)}"),
        ("game_ask_q(bus, 0, &(game_q_args){1})", "game_ask_q(bus, 0, &(game_a_args){1})"),
        ("game_ask_q(bus, 0, &(game_q_args){1})", "game_ask_q(bus, 0, &(const game_q_args){1})"),
        ("(void)game_ask_q", "(void)game_post_q"),
        ("game_decode_a(0, &(game_a_args){1}, 0)", "game_decode_b(0, &(game_a_args){1}, 0)"),
        ("(void)game_on_c", "(void)game_post_c"),
    ],
)
def test_a_wrong_type_is_an_error_without_any_flags(generate, toolchain, right, wrong):
    generate("event A { u8 x; } event B { u8 x; } abstract event C {} query Q { u8 x; }")
    program = (
        HEADER
        + "evq_flow on_a(const evq_event *, const game_a_args *, void *);\nvoid f(evq_bus *bus) { %s; }"
    )
    assert toolchain.errors(toolchain.c, "use.c", program % right) == ""
    assert "error" in toolchain.errors(toolchain.c, "use.c", program % wrong)


def test_another_runtime_is_refused(generate, toolchain):
    generate("")
    program = "#include <evq/evq.h>\n#undef EVQ_ABI_VERSION\n#define EVQ_ABI_VERSION 0\n" + HEADER
    assert "run evqc again" in toolchain.errors(toolchain.c, "use.c", program)


def test_a_module_that_was_generated_for_another_import_is_refused(evqc, generate, toolchain):
    Path("lib.def").write_text("namespace lib; struct V { u32 x; }")
    generate('import "lib.def"; event A { lib.V v; }')
    Path("lib.def").write_text("namespace lib; struct V { f32 x; }")
    evqc("generate", "lib.def")
    assert "another version of `lib`" in toolchain.errors(toolchain.c, "use.c", '#include "game_events.c"\n')


def test_an_enum_has_its_declared_width_under_short_enums(generate, toolchain):
    generate("enum Wide : u32 { a = 134 } enum Small : u8 { a = 134 }")
    program = HEADER + '_Static_assert(sizeof(game_wide) == 4 && sizeof(game_small) == 1, "");\n'
    for flag in ("-fshort-enums", "-fno-short-enums"):
        toolchain.check_c(toolchain.write("use.c", program), flag)


def test_cpp_can_find_an_event_from_its_arguments(evqc, toolchain):
    evqc("generate", SCHEMAS / "everything.def")
    assert "/** Someone is hurt. */\ntypedef struct game_damage_args {" in Path("game_events.h").read_text()
    toolchain.check_cpp(f"""{HEADER}
        #include <evq/evq.hpp>
        static_assert(evq::detail::traits<game_jump_args>::key != evq::detail::traits<game_input_args>::key);
        static_assert(evq::detail::traits<game_input_args>::is_abstract);
        static_assert(!evq::detail::traits<game_jump_args>::is_abstract);
    """)
