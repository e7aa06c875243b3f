"""evq inside another project's build: static through add_subdirectory, and shared through FetchContent."""

import json
import re
import shutil

import pytest
from harness import (
    QUICK_CC,
    VERSION,
    as_tour,
    build,
    check_tour,
    copy_tour,
    defined_symbols,
    documented,
    find_and_build_tour,
    make_tour,
    modified_times,
    public_functions,
    run,
)

PARENT = """
enable_testing()
add_executable(unrelated unrelated.c)
install(TARGETS unrelated)

function(list_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  file(APPEND "${CMAKE_BINARY_DIR}/targets.txt" "${targets};")
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_targets("${child}")
  endforeach()
endfunction()
list_targets(.)
"""


@pytest.fixture(scope="module")
def parent(tmp_path_factory, copy_evq):
    work = tmp_path_factory.mktemp("parent")
    source = copy_tour(work / "my tour", as_tour(documented("cmake", "add_subdirectory")) + PARENT)
    (source / "unrelated.c").write_text("int main(void) { return 0; }\n")
    copy_evq(source / "third_party/evq")
    before = modified_times(source)
    folder = build(source, work / "my build", "-DCMAKE_BUILD_TYPE=", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    assert modified_times(source) == before, "the build wrote into the source tree"
    return folder


def test_add_subdirectory(parent):
    check_tour(parent / "tour")


def test_the_parent_gains_only_the_library(parent):
    targets = set((parent / "targets.txt").read_text().split(";")) - {""}
    assert targets == {"evq", "evq.lua", "game_events", "tour", "unrelated"}
    assert "Total Tests: 0" in run("ctest", "-N", cwd=parent)


def test_the_parent_gains_no_flags_or_settings(parent):
    commands = json.loads((parent / "compile_commands.json").read_text())
    flags = {entry["file"].rsplit("/")[-1]: re.findall(r' "?(-\w)', entry["command"]) for entry in commands}
    assert set(flags["unrelated.c"]) == {"-o", "-c"}
    assert set(flags["tour.c"]) == {"-o", "-c", "-I"}
    cache = (parent / "CMakeCache.txt").read_text()
    assert re.search(r"^CMAKE_BUILD_TYPE:\w+=$", cache, re.M)
    assert not re.findall(r"^(?:CPACK_|CMAKE_INSTALL_LIBDIR|BUILD_).*", cache, re.M)


def test_the_parent_installs_only_its_own_files(parent, tmp_path):
    run("cmake", "--install", parent, "--prefix", tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["unrelated"]


@pytest.fixture(scope="module")
def fetched(tmp_path_factory, copy_evq):
    work = tmp_path_factory.mktemp("fetched")
    repository = copy_evq(work / "repository", flags_matter=True)
    git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in ("init --initial-branch=main", "add .", "commit --message=evq"):
        run(*git, *command.split(), GIT_CONFIG_GLOBAL="/dev/null")
    lines = re.sub(r"https://\S+", repository.as_uri(), as_tour(documented("cmake", "FetchContent")))
    source = copy_tour(work / "tour", lines)
    settings = ("-DBUILD_SHARED_LIBS=ON", "-DEVQ_INSTALL=ON", "-DCMAKE_UNITY_BUILD=ON")
    folder = build(source, work / "build", *settings, CC=QUICK_CC)
    run("cmake", "--install", folder, "--prefix", work / "first")
    return folder


def test_fetch_content(fetched):
    check_tour(fetched / "tour")
    source = fetched / "_deps/evq-src"
    assert run("git", "-C", source, "status", "--short", "--ignored") == "", "the build wrote into its source"


@pytest.fixture(scope="module")
def library(fetched):
    """The installed shared library, in a tree that has been moved."""
    [library] = shutil.move(fetched.parent / "first", fetched.parent / "moved").rglob("libevq.so")
    return library


def prefix_of(library):
    return next(folder for folder in library.parents if folder.name == "moved")


def test_the_shared_library_exports_exactly_the_public_functions(library):
    public = public_functions(prefix_of(library).glob("include/evq/*.h"))
    assert "evq_create" in public
    assert defined_symbols("--dynamic", library) == public


def test_the_shared_library_is_versioned_and_needs_only_libc(library):
    entries = re.findall(r"\((SONAME|NEEDED|RUNPATH|RPATH)\).*\[(.*)\]", run("readelf", "-d", library))
    needs = [name for kind, name in entries if kind != "SONAME" and not name.startswith("ld-")]
    assert ("SONAME", "libevq.so." + VERSION.rsplit(".", 1)[0]) in entries
    assert [name.split(".")[0] for name in needs] == ["libc"]


def test_find_package_with_the_shared_library(library, tmp_path):
    tour = find_and_build_tour(prefix_of(library), tmp_path)
    assert "evq_create" not in defined_symbols(tour)
    check_tour(tour)


def test_pkg_config_with_the_shared_library(library, tmp_path):
    folder, environment = make_tour(prefix_of(library), tmp_path)
    assert "-DEVQ_SHARED" in run("pkg-config", "--cflags", "evq", **environment)
    check_tour(folder / "tour", LD_LIBRARY_PATH=library.parent)
