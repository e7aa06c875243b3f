"""Whole projects that build evq as part of themselves, in folders with spaces in their names."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import build, check_tour, configure, copy_checkout, copy_tour, modified_times, run

OPENING = "cmake_minimum_required(VERSION 3.20)\nproject(game {})\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_two_trees_build_the_contract_at_once_from_one_read_only_source(copy_evq, tmp_path):
    source = copy_tour(tmp_path / "my game")
    setting = f"-DEVQ_SOURCE_DIR={copy_evq(source / 'third party/evq')}"
    before = modified_times(source)

    def build_and_run(generator):
        check_tour(build(source, tmp_path / generator, setting, generator=generator) / "tour")

    run("chmod", "-R", "a-w", source)
    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(build_and_run, ["Ninja", "Unix Makefiles"]))
    finally:
        run("chmod", "-R", "u+w", source)
    assert modified_times(source) == before  # root can write there regardless


CPP_PROJECT = {
    "CMakeLists.txt": OPENING.format("CXX")
    + "enable_testing()\nadd_subdirectory(fetch)\nadd_subdirectory(app)\nadd_subdirectory(events)",
    "fetch/CMakeLists.txt": """include(FetchContent)
        FetchContent_Declare(evq SOURCE_DIR "${CMAKE_SOURCE_DIR}/third party/evq")
        FetchContent_MakeAvailable(evq)""",
    "events/CMakeLists.txt": "evq_add_events(my_events events.def)",
    "events/events.def": "namespace game; event A { u8 a; }",
    "app/CMakeLists.txt": "add_executable(app app.cpp)\ntarget_link_libraries(app PRIVATE my_events)",
    "app/app.cpp": """#include "my_events.h"
        int main() {
            evq_bus *bus = evq_create(&game_schema, nullptr);
            return game_post_a(bus, 1, game_make_a(2), evq_asap()).id ? 0 : 1;
        }""",
}


def test_a_cpp_project_fetches_evq_in_one_folder_and_uses_it_in_others(copy_evq, tmp_path):
    source = write(tmp_path / "my game", CPP_PROJECT)
    copy_evq(source / "third party/evq")
    folder = build(source, tmp_path / "my build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    run(folder / "app/app")

    commands = json.loads((folder / "compile_commands.json").read_text())
    app = next(entry["command"] for entry in commands if entry["file"].endswith("app.cpp"))
    assert not any(flag in app for flag in (" -W", " -O", " -f", " -D", " -std"))
    assert not any("add_test" in path.read_text() for path in folder.rglob("CTestTestfile.cmake"))


@pytest.mark.parametrize("top", ["evq", "."])
def test_the_runtime_alone_needs_no_python(evq, top, tmp_path):
    source = write(tmp_path / "my game", {"CMakeLists.txt": OPENING.format("C") + "add_subdirectory(evq)"})
    copy_checkout(source / "evq")
    settings = ("-DEVQ_BUILD_TESTS=OFF", "-DEVQ_PYTHON=/nowhere/python3")
    folder = configure(source / top, tmp_path / "my build", *settings, generator="Ninja", PATH=evq.bare_path)
    assert "launch.py" not in (folder / "build.ninja").read_text()
