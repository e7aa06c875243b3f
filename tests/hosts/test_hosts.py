"""Builds one game under the flags and headers that engines use, with GCC and with Clang.

Nothing is optimised, which keeps this quick, unless EVQ_WIDE_TESTS is set, as scripts/portability does.
"""

import os
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from evqc import cli
from toolchain import ROOT, STRICT, succeed

HERE = Path(__file__).parent
LIBRARY = Path(os.environ["EVQ_LIBRARY"])
SINGLE_FILE = Path(os.environ["EVQ_SINGLE_FILE"])
BUILT_LIBRARY = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", *shlex.split(os.environ["EVQ_FLAGS"])]
IS_WIDE = "EVQ_WIDE_TESTS" in os.environ
COMMON = [*STRICT, "-O2" if IS_WIDE else "-O0"]
SOURCES = sorted(ROOT.glob("src/**/*.c"))
CPP_COMPILERS = {"gcc": "g++", "clang": "clang++"}

EXPECTED = """\
{"event":"Hit","time":7,"target":3,"args":{"kind":4,"amount":70000,"zone":"body","weapon":"bow"}}
{"event":"Blink","time":8,"target":3,"args":{}}
{"event":"Hit","time":1500,"target":1,"args":{"kind":2,"amount":1000,"zone":"body","weapon":"axe"}}
1000 at 1500
{"event":"Ray","time":2000,"target":1,"args":{"range":"Infinity","far_plane":"NaN","steps":[1,2],"tag":-5}}
"""


class Host(NamedTuple):
    flags: str = ""
    c: str = ""
    cpp: str = ""
    gcc_cpp: str = ""
    builds_evq: bool = False  # from the single file, under the same flags
    is_unity: bool = False


HOSTS = {
    "fast and bare": Host(
        flags="-ffast-math -funsigned-char -fno-pic -fvisibility=hidden -D_GNU_SOURCE -D_DEFAULT_SOURCE",
        cpp="-fno-exceptions -fno-rtti",
        builds_evq=True,
    ),
    "pragma pack in a unity build": Host(
        flags='-DPRELUDE="preludes/packed.h" -Wno-pragma-pack', is_unity=True
    ),
    "common macros": Host(flags='-DPRELUDE="preludes/macros.h"', c="-std=gnu11", cpp="-std=gnu++20"),
    "every warning": Host(
        flags="-Wcast-qual -Wcast-align -Wdouble-promotion -Wfloat-equal -Wformat=2 -Wmissing-declarations "
        "-Wredundant-decls -Wswitch-enum -Wswitch-default -Wvla",
        c="-Wstrict-prototypes -Wdeclaration-after-statement -Wbad-function-cast",
        cpp="-Wold-style-cast -Wzero-as-null-pointer-constant -Wextra-semi -Wnon-virtual-dtor",
        gcc_cpp="-Wuseless-cast -Weffc++",
    ),
}


@pytest.fixture(params=CPP_COMPILERS)
def compiler(request):
    if not shutil.which(CPP_COMPILERS[request.param]):
        pytest.skip(f"there is no {request.param}")
    return request.param


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    for schema in ("events.def", "engine.def"):
        assert cli.main(["generate", str(HERE / schema), "-o", str(folder)]) == 0
    return folder


def includes(generated, headers=ROOT / "include"):
    return [f"-I{folder}" for folder in (headers, generated, HERE)]


@pytest.mark.parametrize("name", HOSTS)
def test_the_game(name, compiler, generated, tmp_path, monkeypatch):
    host = HOSTS[name]
    monkeypatch.chdir(tmp_path)
    flags = [*COMMON, *host.flags.split()]
    sources = [HERE / "game.c", generated / "game_events.c"]
    if host.is_unity:
        members = [*sources, generated / "engine_events.c"]
        sources = [tmp_path / "unity.c"]
        sources[0].write_text("".join(f'#include "{member}"\n' for member in members))
    if host.builds_evq:
        succeed(compiler, "-std=c11", *flags, "-c", SINGLE_FILE)
    flags += includes(generated, SINGLE_FILE.parent if host.builds_evq else ROOT / "include")
    succeed(compiler, "-std=c11", *flags, *host.c.split(), "-c", *sources)

    flags += [*host.cpp.split(), *(host.gcc_cpp.split() if compiler == "gcc" else [])]
    succeed(CPP_COMPILERS[compiler], "-std=c++17", *flags, "-c", HERE / "game.cpp", "-o", "cpp.o")
    if host.builds_evq:
        succeed(CPP_COMPILERS[compiler], *COMMON, "-ffast-math", "-no-pie", *tmp_path.glob("*.o"))
    else:
        succeed(CPP_COMPILERS[compiler], *COMMON, *tmp_path.glob("*.o"), *BUILT_LIBRARY)
    assert succeed("./a.out") == EXPECTED


@pytest.mark.parametrize("level", ["-Og", "-O1"])
def test_generated_functions_can_be_called_through_pointers(level, compiler, generated, tmp_path):
    """At these levels GCC refuses such a call to a function that must always be inlined."""
    inputs = [*STRICT, level, *includes(generated), "-c", HERE / "pointers.c"]
    succeed(compiler, "-std=c11", *inputs, cwd=tmp_path)
    succeed(CPP_COMPILERS[compiler], "-std=c++17", "-x", "c++", *inputs, cwd=tmp_path)


def test_the_single_file_holds_every_source():
    held = re.findall(r"^/\* =+ (\S+\.c) =+", SINGLE_FILE.read_text(encoding="utf-8"), re.M)
    assert sorted(ROOT / name for name in held) == SOURCES


def test_no_two_sources_share_a_name():
    """A flat `cc -c` would keep only one of their objects."""
    assert [name for name, count in Counter(path.name for path in SOURCES).items() if count > 1] == []


if IS_WIDE:

    def test_the_documented_flat_build(tmp_path):
        page = (ROOT / "docs/integration.md").read_text(encoding="utf-8")
        [commands] = [text for text in re.findall(r"```sh\n(.*?)```", page, re.S) if "EVQ_BUILDING" in text]
        (tmp_path / "evq").symlink_to(ROOT)
        succeed("sh", "-ec", commands.replace("cc ", "cc -Werror ", 1), cwd=tmp_path)
        assert len(succeed("ar", "t", tmp_path / "libevq.a").split()) == len(SOURCES)


def test_an_exception_out_of_a_handler_ends_the_program(compiler, generated, tmp_path):
    flags = [*COMMON, *includes(generated)]
    succeed(compiler, *flags, "-c", generated / "game_events.c", cwd=tmp_path)
    inputs = [HERE / "thrower.cpp", "game_events.o", *BUILT_LIBRARY]
    succeed(CPP_COMPILERS[compiler], "-std=c++17", *flags, *inputs, cwd=tmp_path)
    for way in ("present", "timer", "broadcast", "any", "once", "traced", "send", "poll", "run"):
        assert succeed(tmp_path / "a.out", way) == "caught inside\ntraced\nterminated\n", way
