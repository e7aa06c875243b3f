"""Checks the examples in the README and docs/. A block's opening line says what is done with it.

def                 a whole schema, which evqc must accept
def error           one that it must refuse
def file=name.def   one that later schemas can include
c, cpp              joined in order into one file a page, and compiled with warnings as errors
c file=name.c       joined with the other blocks of that name instead
c tracy             needs Tracy's header, so scripts/portability compiles it
lua, c lua          need Lua, so tests/lua and tests/package run them
def add, c add      the README's additions to the demo

Code is compiled against the page's last schema in namespace `game`, or else that of tests/contract. Code with
a `main` is also run. A `text` block that is the next after a `main` or a refused schema is its exact output.
"""

import os
import re
import shlex
from collections import defaultdict
from pathlib import Path

import pytest
from pages import PAGES, README

from evqc import cli
from toolchain import ROOT, STRICT, Toolchain, succeed

CHECKED = {"def": {"error", "file", "add"}, "c": {"file", "add", "tracy", "lua"}, "cpp": {"file"}}
UNCHECKED = {"text", "sh", "console", "cmake", "make", "json", "jinja", "lua"}
MAIN = re.compile(r"^int main\(", re.M)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def toolchain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Toolchain(tmp_path)


def generate(schema, toolchain):
    assert cli.main(["generate", str(toolchain.write("events.def", schema)), "-o", "."]) == 0


def run_program(compiler, *sources):
    """Builds with the library, and returns what the program prints on both streams."""
    library = Path(os.environ["EVQ_LIBRARY"])
    flags = [*STRICT, *shlex.split(os.environ.get("EVQ_FLAGS", ""))]
    succeed(*compiler, *flags, *sources, library, f"-Wl,-rpath,{library.parent}", "-o", "program")
    return succeed("./program")


def check_schemas(page, toolchain, capsys):
    """Returns the schema that the page's code is written for."""
    chosen = (ROOT / "tests/contract/events.def").read_text(encoding="utf-8")
    for block in page.blocks:
        if block.language != "def" or "add" in block.options:
            continue
        name = toolchain.write(block.options.get("file", "events.def"), block.text).name
        status, messages = cli.main(["check", name]), capsys.readouterr().err
        if "error" in block.options:
            assert status == 1, f"{page.name}:{block.line} is not refused"
            assert page.output_after(block) in (None, messages.rstrip("\n") + "\n")
        else:
            assert (status, messages) == (0, ""), f"{page.name}:{block.line}"
            if re.search(r"^namespace game;", block.text, re.M):
                chosen = block.text
    return chosen


def source_files(page):
    files = defaultdict(list)
    for block in page.blocks:
        if block.language in ("c", "cpp") and not {"add", "tracy", "lua"} & set(block.options):
            files[block.options.get("file", f"page.{block.language}")].append(block)
    return files


@every_page
def test_no_block_escapes_by_a_misspelt_label(page):
    assert "```" not in page.prose, "a fence is indented or left open"
    for block in page.blocks:
        assert block.language in {*CHECKED, *UNCHECKED}, f"{page.name}:{block.line}"
        assert set(block.options) <= CHECKED.get(block.language, set()), f"{page.name}:{block.line}"


@every_page
def test_examples(page, toolchain, capsys):
    schema = check_schemas(page, toolchain, capsys)
    files = source_files(page)
    if files:
        generate(schema, toolchain)
    for name, blocks in files.items():
        compiler = toolchain.cpp if name.endswith(".cpp") else toolchain.c
        source = toolchain.write(name, "".join(f'#line {b.line} "{page.name}"\n{b.text}' for b in blocks))
        main = next((block for block in blocks if MAIN.search(block.text)), None)
        if not main:
            succeed(*compiler, *STRICT, "-c", source)
            continue
        if not Path("game_events.o").exists():
            succeed(*toolchain.c, *STRICT, "-c", "game_events.c")
        output = run_program(compiler, source, "game_events.o")
        assert page.output_after(main) in (None, output)


def test_the_readme_adds_an_event_to_the_demo(toolchain):
    event, post = (block for block in README.blocks if "add" in block.options)
    schema = (ROOT / "events.def").read_text(encoding="utf-8")
    if event.text.split()[1] in schema:
        pytest.skip("this checkout has followed the README already")
    generate(schema + event.text, toolchain)
    demo = ROOT / "examples/demo"
    opening = "void scene_start(evq_bus *bus) {\n"
    scene = (demo / "scene.c").read_text(encoding="utf-8").replace(opening, opening + post.text)
    others = [path for path in demo.glob("*.c") if path.name != "scene.c"]
    output = run_program(
        toolchain.c, f"-I{demo}", toolchain.write("scene.c", scene), *others, "game_events.c"
    )
    assert README.output_after(post) in output
