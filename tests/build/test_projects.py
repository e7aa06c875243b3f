"""Whole projects that build evq as part of themselves."""

import copy
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

from projects import Project, snapshot

from toolchain import ROOT, succeed

CONTRACT = ROOT / "tests/contract"


def test_two_trees_build_the_contract_at_once_from_one_read_only_source(tmp_path):
    project = Project(tmp_path, "")
    shutil.copytree(CONTRACT, project.source, dirs_exist_ok=True)
    before = snapshot(project.source)

    def build_and_run(generator):
        own = copy.copy(project)
        own.tree = tmp_path / generator
        own.configure(f"-DEVQ_SOURCE_DIR={project.evq}", generator=generator)
        own.build()
        return succeed(own.tree / "tour")

    succeed("chmod", "-R", "a-w", project.source)
    try:
        with ThreadPoolExecutor() as pool:
            outputs = list(pool.map(build_and_run, ["Ninja", "Unix Makefiles"]))
    finally:
        succeed("chmod", "-R", "u+w", project.source)
    assert outputs == [(CONTRACT / "expected.txt").read_text()] * 2
    assert snapshot(project.source) == before  # root can write there regardless


def test_a_cpp_project_fetches_evq_in_one_folder_and_uses_it_in_others(tmp_path):
    folders = "add_subdirectory(fetch)\nadd_subdirectory(app)\nadd_subdirectory(events)"
    project = Project(tmp_path, f"enable_testing()\n{folders}", "CXX")
    project.write(
        "fetch/CMakeLists.txt",
        """include(FetchContent)
        FetchContent_Declare(evq SOURCE_DIR "${CMAKE_SOURCE_DIR}/third party/evq")
        FetchContent_MakeAvailable(evq)""",
    )
    project.write("events/CMakeLists.txt", "evq_add_events(my_events events.def)")
    project.write("events/events.def", "namespace game; event A { u8 a; }")
    project.write(
        "app/CMakeLists.txt", "add_executable(app app.cpp)\ntarget_link_libraries(app PRIVATE my_events)"
    )
    project.write(
        "app/app.cpp",
        """#include "my_events.h"
        int main() {
            evq_bus *bus = evq_create(&game_schema, nullptr);
            return game_post_a(bus, 1, game_make_a(2), evq_asap()).id ? 0 : 1;
        }""",
    )
    project.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    project.build()
    succeed(project.tree / "app/app")

    commands = json.loads((project.tree / "compile_commands.json").read_text())
    app = next(entry["command"] for entry in commands if entry["file"].endswith("app.cpp"))
    assert not any(flag in app for flag in (" -W", " -O", " -f", " -D", " -std"))
    assert not any("add_test" in path.read_text() for path in project.tree.rglob("CTestTestfile.cmake"))


def test_the_runtime_alone_needs_no_python(tmp_path):
    project = Project(tmp_path, 'add_subdirectory("third party/evq")')
    project.configure("-DEVQ_PYTHON=/nowhere/python3", "--no-warn-unused-cli")
    assert "launch.py" not in (project.tree / "build.ninja").read_text()
