"""The installed static library, its packages, and the evqc launcher."""

import re
import shutil
import sys

import pytest
from harness import (
    QUICK_CC,
    ROOT,
    TOUR,
    VERSION,
    as_tour,
    attempt,
    build,
    check_tour,
    copy_tour,
    defined_symbols,
    documented,
    find_and_build_tour,
    make_tour,
    public_functions,
    run,
)


@pytest.fixture(scope="module")
def tour(evq):
    return find_and_build_tour(evq.prefix, evq.work)


def test_find_package(tour):
    check_tour(tour)


def test_no_installed_text_names_where_it_was_built(evq):
    # Only whole paths count, or a clone at /evq would be found in include/evq.
    paths = "|".join(re.escape(str(path)) for path in (evq.work, evq.build, ROOT, "/usr/local"))
    result = attempt("grep", "-rIlP", rf"(?<![\w.}})>])({paths})(?![\w.])", evq.prefix)
    assert (result.returncode, result.stdout) == (1, "")


def test_generating_writes_nothing_into_the_installed_tree(evq, tour):
    assert not list(evq.prefix.rglob("__pycache__"))


def test_a_program_that_uses_the_core_links_no_other_part(evq, tour):
    linked = defined_symbols(tour)
    assert "evq_dispatch" in linked
    for part in ("json", "object", "save", "snapshot", "trace", "log", "worker"):
        functions = public_functions([evq.prefix / f"include/evq/{part}.h"])
        assert functions
        assert not functions & linked
    prefixes = ("evqi_json", "evqi_save", "evqi_trace", "evqi_log")
    assert not [name for name in linked if name.startswith(prefixes)]


def test_the_archive_keeps_to_its_own_names(evq):
    [archive] = evq.prefix.rglob("libevq.a")
    names = defined_symbols("--extern-only", archive)
    public = {name for name in names if not name.startswith(("evqi_", "__"))}
    assert public == public_functions(evq.prefix.glob("include/evq/*.h"))


def test_a_cpp_project_links_it_into_a_shared_library(evq, tmp_path):
    (tmp_path / "plugin.cpp").write_text(
        '#include "game_events.h"\nevq_bus *start() { return evq_create(&game_schema, nullptr); }\n'
    )
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(plugin CXX)
        find_package(evq 99 QUIET)
        if(evq_FOUND)
          message(FATAL_ERROR "evq claims to be version 99")
        endif()
        find_package(evq 1.0 REQUIRED)
        find_package(evq REQUIRED)
        evq_add_events(game_events "{TOUR}/events.def")
        add_library(plugin SHARED plugin.cpp)
        target_link_libraries(plugin PRIVATE game_events)""")
    plugin = build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={evq.prefix}") / "libplugin.so"
    assert "evq_create" in defined_symbols(plugin)
    assert "evq_create" not in defined_symbols("--dynamic", plugin)


def test_makefile_with_pkg_config(evq, tmp_path):
    folder, environment = make_tour(evq.prefix, tmp_path)
    check_tour(folder / "tour")
    assert run("pkg-config", "--modversion", "evq", **environment) == f"{VERSION}\n"
    run("make", "--question", cwd=folder, **environment)
    with (folder / "events.def").open("a") as schema:
        schema.write("event Added {}\n")
    run("make", "CFLAGS=-O0", cwd=folder, **environment)
    assert "game_post_added" in (folder / "game_events.h").read_text()


def test_committed_generated_files_need_no_python(evq, tmp_path):
    lines = "find_package(evq REQUIRED)\n" + as_tour(documented("cmake", "generated/game_events.c"))
    folder = copy_tour(tmp_path / "tour", lines)
    run(evq.prefix / "bin/evqc", "generate", "events.def", "-o", "generated", cwd=folder)
    build(folder, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={evq.prefix}", PATH=evq.bare_path)
    check_tour(tmp_path / "build/tour")


def test_the_single_file_needs_nothing_else(evq, tmp_path):
    folder = copy_tour(tmp_path / "tour")
    shutil.copytree(evq.prefix / "share/evq/single-file", folder / "third_party/single-file")
    run(evq.prefix / "bin/evqc", "generate", "events.def", cwd=folder)
    command = as_tour(documented("sh", "single-file/evq.c")).replace("cc", QUICK_CC, 1)
    run("sh", "-ec", command, cwd=folder)
    check_tour(folder / "tour")


def test_evq_log_is_installed(evq):
    assert "dump" in run(evq.prefix / "bin/evq-log", "--help")


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_tarball(evq, tmp_path):
    [tarball] = evq.packages.glob("*.tar.gz")
    run("tar", "-xf", tarball, "-C", tmp_path)
    [prefix] = tmp_path.iterdir()
    assert files_under(prefix) == files_under(evq.prefix)
    check_tour(find_and_build_tour(prefix, tmp_path, as_tour(documented("cmake", "find_package"))))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="building a .deb needs dpkg-dev")
def test_deb(evq, tmp_path):
    [deb] = evq.packages.glob("*.deb")
    assert run("dpkg-deb", "--field", deb, "Version") == f"{VERSION}\n"
    depends = {entry.split()[0] for entry in run("dpkg-deb", "--field", deb, "Depends").split(",")}
    assert depends == {"libc6", "libc6-dev", "python3", "python3-jinja2"}
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    folder, _ = make_tour(tmp_path / "root/usr", tmp_path)
    check_tour(folder / "tour")


# ---- The evqc launcher ----


def wrap_python(folder, options=""):
    folder.mkdir()
    (folder / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" {options} "$@"\n')
    (folder / "python3").chmod(0o755)
    return folder


def test_evqc_takes_the_python_that_has_jinja2(evq, tmp_path):
    lacking = wrap_python(tmp_path / "lacking", "-I -S")
    having = wrap_python(tmp_path / "having it")
    output = tmp_path / "out put"
    run(evq.prefix / "bin/evqc", "generate", TOUR / "events.def", "-o", output, PATH=f"{lacking}:{having}")
    assert files_under(output) == ["game_events.c", "game_events.h"]


def test_evqc_says_what_to_install(evq, tmp_path):
    lacking = wrap_python(tmp_path / "lacking", "-I -S")
    result = attempt(evq.prefix / "bin/evqc", "--version", PATH=lacking)
    assert result.returncode == 3
    assert f"Tried: [{lacking}/python3]" in result.stderr
    assert "apt install python3-jinja2" in result.stderr


def test_the_language_server_takes_the_python_that_has_its_library(evq, tmp_path):
    for name, modules in (("generator", "jinja2"), ("server", "pylsp_jsonrpc")):
        (tmp_path / name).mkdir()
        python = tmp_path / name / "python3"
        python.write_text(
            f'#!/bin/sh\ncase $2 in *{modules}*|*"sys, sys"*) ;; lsp) echo {name} ;; *) exit 1 ;; esac\n'
        )
        python.chmod(0o755)
    evqc = evq.prefix / "bin/evqc"
    assert run(evqc, "lsp", PATH=f"{tmp_path}/generator:{tmp_path}/server") == "server\n"
    assert run(evqc, "lsp", PATH=tmp_path / "generator") == "generator\n"


def test_evqc_honours_the_users_choice(evq):
    evqc = evq.prefix / "bin/evqc"
    assert run(evqc, "--version", PATH=evq.bare_path, EVQ_PYTHON=sys.executable) == f"evqc {VERSION}\n"
    assert "Tried: [/no/python]" in attempt(evqc, "--version", EVQ_PYTHON="/no/python").stderr


def test_evqc_works_through_links_and_passes_on_its_status(evq, tmp_path):
    (tmp_path / "absolute").symlink_to(evq.prefix / "bin/evqc")
    (tmp_path / "relative").symlink_to("absolute")
    (tmp_path / "bad.def").write_text("event {")
    result = attempt(tmp_path / "relative", "check", tmp_path / "bad.def")
    assert result.returncode == 1
    assert "bad.def:1:" in result.stderr
