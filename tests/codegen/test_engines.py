"""Generated code among an engine's own types and headers."""

import re
import shutil
from pathlib import Path

import pytest

from evqc import reserved
from toolchain import run

HEADER = '#include "game_events.h"\n'
SOURCE = '#include "game_events.c"\n'


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("int a; float b[2]; enum { X } c; const char *d; struct Node *e;", None),
        ("_Alignas(64) int a; float b[2]; enum { X } c; const char *d; void *e;", None),
        ("int a; _Alignas(16) float b[2]; _Alignas(32) enum { X } c; const char *d; void *e;", None),
        ("_Alignas(128) int a; float b[2]; enum { X } c; const char *d; void *e;", "needs more alignment"),
        ("int a; float b[2]; enum { X } c; const char *d; void *e; int more;", "Thing has another size"),
        (
            "_Alignas(16) int a; float b[2]; int c; const char *d; void *e; int more;",
            "Thing has another size",
        ),
        (
            "_Alignas(32) int a; int more[2]; float b[2]; int c; const char *d; void *e;",
            "Thing.b has another offset",
        ),
        ("float b[2]; int a; enum { X } c; const char *d; void *e;", "Thing.a has another offset"),
        ("unsigned a; float b[2]; enum { X } c; const char *d; void *e;", "Thing.a has another type"),
        ("int a; int b[2]; enum { X } c; const char *d; void *e;", "Thing.b has another type"),
        ("int a; float b[2]; float c; const char *d; void *e;", "Thing.c has another type"),
        ("int a; float b[2]; enum { X } c; const char *d; size_t e;", "Thing.e has another type"),
    ],
)
def test_a_c_struct_must_match_but_may_be_padded(generate, toolchain, members, message):
    Path("thing.h").write_text(f"typedef struct {{ {members} }} Thing;\n")
    generate("""enum E { x, y } @local event A { Thing t = {.c = y}; }
        extern struct Thing from "<thing.h>" { i32 a; f32 b[2]; E c; string d; ptr e; }""")
    if message:
        assert message in toolchain.errors(toolchain.c, "use.c", SOURCE)
    else:
        toolchain.check_c("game_events.c")
        toolchain.check_cpp("#define _Alignas alignas\n" + HEADER)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("struct alignas(16) Thing { float x = 1; Kind kind; Thing() = default; Thing(int) {} };", None),
        ("struct Thing { float x; Kind kind; };", "give it with @align"),
        ("struct alignas(16) Thing { float x; Kind kind; int more[3]; };", "Thing has another size"),
        ("struct alignas(16) Thing { Kind kind; float x; };", "Thing.x has another offset"),
        ("struct alignas(16) Thing { int x; Kind kind; };", "Thing.x has another type"),
        ("struct alignas(16) Thing { float x; Kind kind; ~Thing(); };", "not trivially copyable"),
    ],
)
def test_a_cpp_struct_must_be_laid_out_as_c_believes(generate, toolchain, definition, message):
    Path("thing.h").write_text(f"enum class Kind : unsigned char {{}};\n{definition}\n")
    generate("""@align(16) extern "C++" struct Thing from "thing.h" { f32 x; u8 kind; }
        event A { Thing one; Thing two[2]; Thing many[]; Thing usual = {2}; }
        event B { Thing one; Thing two[2]; Thing many[]; Thing usual; }""")
    if message:
        assert message in toolchain.errors(toolchain.cpp, "use.cpp", HEADER)
    else:
        toolchain.check_c("game_events.c")
        toolchain.check_cpp(HEADER)


def test_c_still_reads_an_hpp_that_is_c(generate, toolchain):
    Path("point.hpp").write_text("#pragma once\ntypedef struct { float x; } Point;\nfloat length(Point);\n")
    generate('extern struct Point from "point.hpp" { f32 x; } event A { Point at; }')
    toolchain.check_c("game_events.c")
    toolchain.check_c(toolchain.write("use.c", HEADER + "float f(game_a_args a) { return length(a.at); }\n"))


def test_a_struct_may_have_only_a_tag(generate, toolchain):
    Path("point.h").write_text("struct point { float x; };\n")
    generate(
        '@c_name("struct point") extern struct Point from "point.h" { @c_name(x) f32 east; }'
        " event A { Point at; }"
    )
    toolchain.check_c(toolchain.write("use.c", SOURCE + "struct point f(game_a_args a) { return a.at; }\n"))


@pytest.mark.skipif(not Path("/usr/include/glm").exists(), reason="GLM is not installed")
def test_glm_types_pass_through_a_bus_and_a_packet(generate, toolchain):
    generate("""
        @c_name("glm::vec3") extern struct Vec3 from "<glm/vec3.hpp>" { f32 x, y, z; }
        @c_name("glm::mat<4, 4, float>") extern struct Mat4 from "<glm/mat4x4.hpp>" { f32 cells[16]; }
        event Moved { u8 pad; Mat4 pose; Vec3 path[]; Vec3 up = {.y = 1}; }""")
    program = """
        #include <cstdio>
        static evq_flow show(const evq_event *event, const game_moved_args *, void *) {
            unsigned char packet[256], scratch[64];
            evq_writer writer = evq_make_writer(packet, sizeof packet);
            evq_encode(&writer, event, nullptr);
            evq_reader reader = evq_make_reader(packet, writer.size, scratch, sizeof scratch);
            game_moved_args moved;
            if (game_decode_moved(&reader, &moved, nullptr) != EVQ_OK) return EVQ_PASS;
            for (const glm::vec3 &point : moved.path) {
                std::printf("%g ", (point + moved.up).y * moved.pose[3][3]);
            }
            return EVQ_PASS;
        }
        int main() {
            evq_bus *bus = evq_create(&game_schema, nullptr);
            game_on_moved(bus, 1, show, nullptr);
            const glm::vec3 path[] = {glm::vec3(2), glm::vec3(3)};
            game_post_moved(bus, 1, game_make_moved(0, glm::mat4(10), {path, 2}), evq_after(1));
            evq_dispatch(bus, 1);
            evq_destroy(bus);
        }
    """
    assert toolchain.run_cpp_program(HEADER + program, "game_events.c") == "30 40 "


def test_a_distinct_enum_is_a_type_of_its_own_in_cpp(generate, toolchain):
    generate("""@distinct namespace game;
        enum Team : u8 { red } enum Wide : u64 { top = 0xffffffffffffffff }
        @flags enum Harm : u8 { fire, ice }
        const Harm ANY = fire | ice;
        event A { Team team; Harm harm; Harm none = 0; Harm both = ANY; Wide wide = top; Team all[]; }""")
    toolchain.check_c("game_events.c")
    toolchain.check_cpp(f"""{HEADER}
        #include <type_traits>
        constexpr game_harm thaw(game_harm harm) {{ return harm &= ~GAME_HARM_ICE; }}
        static_assert(thaw(GAME_ANY) == GAME_HARM_FIRE && (GAME_ANY ^ GAME_HARM_FIRE) == GAME_HARM_ICE);
        static_assert(sizeof(game_team) == 1 && std::is_same_v<decltype(GAME_ANY), game_harm>);
        static_assert(!std::is_convertible_v<int, game_team> && !std::is_convertible_v<game_harm, game_team>);
    """)


def test_constants_are_constant_expressions_of_their_types(generate, toolchain):
    generate("""const u32 SLOTS = 4; const i8 LOW = -128; const u64 ONE = 1;
        const i64 LEAST = -9223372036854775808;
        const f32 HALF = 0.5; const string NAME = "a|-b"; const bool ON = true;
        @flags enum Wide : u64 { low, top = 0x8000000000000000 } const Wide BOTH = low | top;""")
    program = f"""{HEADER}
        #if GAME_SLOTS != 4 || 1 -GAME_LOW != 129 || GAME_ONE << 40 == 0 || GAME_LEAST >= 0 || !GAME_ON
        #error
        #endif
        EVQ_STATIC_ASSERT(sizeof GAME_ONE == 8 && sizeof GAME_HALF == 4 && sizeof("x" GAME_NAME) == 6, "");
        EVQ_STATIC_ASSERT((GAME_BOTH & 3) == 1 && GAME_BOTH >> 63, "");\n"""
    toolchain.check_c(toolchain.write("use.c", program))
    toolchain.check_cpp(program)


def test_qts_keywords_are_hidden_from_the_header_and_then_restored(generate, toolchain):
    generate("struct S { u8 signals[2]; } event A { u32 slots; S s; bool emit; bool forever = true; }")
    qt = "#define slots\n#define signals public\n#define emit\n#define forever for (;;)\n"
    toolchain.check_c(toolchain.write("use.c", qt + SOURCE))
    toolchain.check_cpp(qt + HEADER + "class C { signals: void f() { forever emit f(); } public slots: };\n")


PLATFORMS = {
    "POSIX": (None, "dirent.h errno.h fcntl.h math.h net/if.h netdb.h signal.h stdio.h sys/stat.h termios.h"),
    "X11": (None, "X11/Xlib.h X11/Xutil.h"),
    "Windows": ("x86_64-w64-mingw32-gcc", "windows.h"),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_argument_may_be_named_like_any_macro_of(generate, toolchain, platform):
    """Of Windows' 20,000 it takes a sample. What makes one name another stays as it is, and is left out."""
    compiler, headers = PLATFORMS[platform]
    includes = "#define _GNU_SOURCE\n" + "".join(f"#include <{header}>\n" for header in headers.split())
    command = [compiler or toolchain.c[0], *toolchain.c[1:]]
    path = toolchain.write("platform.c", includes)
    if not shutil.which(command[0]) or (defined := run(*command, "-dM", "-E", path)).returncode:
        pytest.skip(f"the headers of {platform} are not installed")
    macros = re.findall(r"^#define ([A-Za-z]\w*)(?: (.*))?$", defined.stdout, re.M)
    names = sorted(name for name, text in macros if not re.match(r"[A-Za-z]\w*$|_", text))
    if compiler:
        mixed = [name for name in names if name[0].isupper() and not name.isupper()]
        mixed = [name for name in mixed if "_" not in name] + [name for name in mixed if "_" in name][::20]
        names = [n for n in names if n[0].islower()][::5] + [n for n in names if n.isupper()][::50] + mixed
    assert len(names) > 300 and not all(map(reserved.is_claimed, names))
    events = (" ".join(f"u8 {name};" for name in names[i : i + 100]) for i in range(0, len(names), 100))
    generate("".join(f"event E{number} {{ {fields} }}" for number, fields in enumerate(events)))
    assert toolchain.errors(command, "use.c", includes + SOURCE) == ""


def test_a_macro_that_renames_still_renames_on_windows(generate, toolchain):
    generate("event A { u8 GetMessage; }")
    program = "#define _WIN32\n#define GetMessage GetMessageW\n"
    program += f"{HEADER}int f(game_a_args a) {{ return a.GetMessage; }}\n"
    toolchain.check_c(toolchain.write("use.c", program))


def test_several_sources_make_one_unit_under_a_stray_packing(evqc, toolchain):
    Path("point.h").write_text("#pragma once\ntypedef struct { char tag; float x; } Point;\n")
    shared = 'extern struct Point from "point.h" { i8 tag; f32 x; } extern struct V from "v.hpp" { f32 x; }'
    shared += " enum Kind { a } event Hit { Kind kind; Point at; V v; u8 zone = 1; }"
    for name in ("first", "second"):
        Path(f"{name}.def").write_text(f"namespace {name}; {shared}")
        assert evqc("generate", f"{name}.def").status == 0
    unit = '#pragma pack(1)\n#include "first_events.c"\n#include "second_events.c"\n'
    unit += "struct after { char a; int b; };\n"
    unit += '_Static_assert(sizeof(first_hit_args) == 20 && sizeof(struct after) == 5, "");\n'
    toolchain.check_c(toolchain.write("unit.c", unit), "-fsigned-char", "-Wno-pragma-pack")
