"""evq_add_events by itself. The runtime is only its headers here, which keeps these builds quick."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from projects import CMAKE, IS_WIDE, Project

from toolchain import run, succeed

HEADERS_ONLY = """
add_library(evq::evq INTERFACE IMPORTED)
target_include_directories(evq::evq INTERFACE "${CMAKE_SOURCE_DIR}/third party/evq/include")
include("third party/evq/cmake/evqAddEvents.cmake")
include("third party/evq/cmake/evqAddEvents.cmake") # as when two parts of a project each find evq
"""
GENERATORS = ["Ninja", "Unix Makefiles"]


def make_project(folder, commands="evq_add_events(game_events events.def)"):
    project = Project(folder, HEADERS_ONLY + commands)
    project.write("events.def", "namespace game; event A {}\n")
    return project


def is_idle(project):
    log = project.build()
    return not any(word in log for word in ("Generating", "Building", "Linking", "Comparing"))


@pytest.mark.parametrize("generator", GENERATORS)
def test_it_regenerates_after_any_edit_and_only_then(tmp_path, generator):
    project = make_project(
        tmp_path, "evq_add_events(game_events events.def TEMPLATE names.j2 OUTPUT lua/names.lua)"
    )
    header, names = project.tree / "game_events_generated/game_events.h", project.tree / "lua/names.lua"
    project.write("names.j2", "{{ events | join(' ', 'name') }}")
    project.write("more events/b.def", "event B {}")
    project.append("events.def", 'include "more events/b.def";')
    project.configure(generator=generator)
    project.build()
    assert is_idle(project)

    edits = [
        ("more events/b.def", "event Included {}", header, "game_post_included"),
        ("names.j2", " -- edited", names, "A B Included -- edited"),
        (project.evq / "codegen/evqc/templates/types.h.j2", "/* edited */\n", header, "/* edited */"),
        (
            project.evq / "codegen/evqc/wire.py",
            "fingerprint = lambda _: 0xED17\n",
            header.with_suffix(".c"),
            "0ed17",
        ),
    ]
    # One depfile names all four, so CI tries the rest with one generator.
    for name, addition, output, expected in edits if IS_WIDE or generator == "Ninja" else edits[:1]:
        project.append(name, addition)
        project.build()
        assert expected in output.read_text()
        assert is_idle(project)

    project.append("events.def", "// changes no output")
    header.unlink()
    project.build()
    assert header.exists()
    assert is_idle(project)

    project.write("events.def", "namespace game; event A {}")
    shutil.rmtree(project.source / "more events")
    project.build()
    assert "game_post_included" not in header.read_text()
    assert is_idle(project)


def test_an_include_is_watched_where_cmake_reads_no_depfile(tmp_path):
    """The function is told of a generator that this machine lacks, and Make then runs what it sets up."""
    pretence = 'set(CMAKE_GENERATOR "Visual Studio 16 2019")\nset(CMAKE_VERSION 3.20.0)\n'
    project = make_project(tmp_path, pretence + "evq_add_events(game_events events.def)")
    project.write("b.def", "")
    project.append("events.def", 'include "b.def";')
    project.configure(generator="Unix Makefiles")
    project.build()
    assert "Building" not in project.build()
    project.append("b.def", "event Included {}")
    assert "Building" in project.build()


MODULES = """
evq_add_events(mod mod.def TEMPLATE markdown OUTPUT mod.md IMPORTS dlc)
evq_add_events(core "the engine/engine.def")
add_library(game::core ALIAS core)
evq_add_events(audio audio.def)
evq_add_events(dlc dlc.def IMPORTS game::core audio)
"""


def test_editing_a_module_recompiles_only_what_includes_it(tmp_path):
    project = make_project(tmp_path, MODULES)
    project.write("the engine/engine.def", "namespace engine; event Hit {}")
    project.write("audio.def", "namespace audio;")
    project.write(
        "dlc.def", 'namespace dlc; import "engine.def"; import "audio.def"; event A : engine.Hit {}'
    )
    project.write("mod.def", 'namespace mod; import "dlc.def"; import "engine.def"; event B : dlc.A {}')
    project.configure()
    project.build()
    project.append("the engine/engine.def", "// changes no output")
    for name, expected in (("mod.def", {"mod"}), ("audio.def", {"audio", "dlc", "mod"})):
        project.append(name, "event C {}")
        assert set(re.findall(r"Building C object .*/(\w+)\.c\.o", project.build())) == expected


@pytest.mark.parametrize(
    ("options", "is_pic"), [([], True), (["-DCMAKE_POSITION_INDEPENDENT_CODE=OFF"], False)]
)
def test_it_is_position_independent_unless_the_project_says_otherwise(tmp_path, options, is_pic):
    project = make_project(tmp_path)
    project.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    assert ("-fPIC" in (project.tree / "compile_commands.json").read_text()) == is_pic


def test_a_mistake_fails_every_build_until_it_is_mended(tmp_path):
    project = make_project(
        tmp_path, "evq_add_events(game_events events.def TEMPLATE markdown OUTPUT events.md)"
    )
    project.append("events.def", "event B { u33 b; }")
    project.configure()
    for _ in range(2):
        assert "events.def:2:11: error: unknown type" in run(CMAKE, "--build", project.tree).stdout
    project.append("events.def", "alias u33 = u32;")
    project.build()
    assert "## B" in (project.tree / "events.md").read_text()


def test_wrong_arguments_are_explained(tmp_path):
    result = make_project(tmp_path, "evq_add_events(game_events events.def more.def)").try_configure()
    assert "Usage: evq_add_events" in result.stdout


def test_a_projects_own_template_may_be_named_lua(tmp_path):
    project = make_project(tmp_path, "evq_add_events(game_events events.def TEMPLATE lua OUTPUT out.txt)")
    project.write("lua", "mine")
    project.configure()
    project.build()
    assert (project.tree / "out.txt").read_text() == "mine"


def test_imports_takes_no_file(tmp_path):
    result = make_project(tmp_path, "evq_add_events(dlc dlc.def IMPORTS events.def)").try_configure()
    assert "IMPORTS takes the target" in result.stdout


def test_the_python_with_jinja2_is_taken_unless_the_user_chooses(tmp_path):
    project = make_project(tmp_path)
    good, bad, tools = tmp_path / "with/python3", tmp_path / "without/python3", tmp_path / "tools"
    for path, flags in ((good, ""), (bad, "-I -S")):  # -S hides every installed package
        path.parent.mkdir()
        path.write_text(f'#!/bin/sh\necho used > "$0.log"\nexec "{sys.executable}" {flags} "$@"\n')
        path.chmod(0o755)
    tools.mkdir()
    for name in ("ninja", "as", "ld", "ar", "ranlib", "uname"):
        (tools / name).symlink_to(shutil.which(name))

    def configure(pythons, *options):
        path = os.pathsep.join(map(str, [*(python.parent for python in pythons), tools]))
        variables = {"PATH": path, "CC": shutil.which(os.environ.get("CC", "cc"))}
        return project.try_configure(*options, env=os.environ | variables)

    assert "python3-jinja2" in configure([bad]).stdout
    assert configure([bad, good]).returncode == 0
    assert Path(f"{good}.log").exists()
    for variable in ("Python3_EXECUTABLE", "EVQ_PYTHON"):
        assert "python3-jinja2" in configure([good], f"-D{variable}={bad}").stdout
        assert configure([bad], f"-D{variable}={good}").returncode == 0


def test_a_cross_build_runs_only_the_hosts_python(tmp_path):
    project = make_project(tmp_path)
    project.write("root/usr/bin/python3", '#!/bin/sh\ntouch "$0.ran"\n')
    (project.source / "root/usr/bin/python3").chmod(0o755)
    project.write(
        "cross.cmake",
        """set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_FIND_ROOT_PATH "${CMAKE_CURRENT_LIST_DIR}/root")
        set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM BOTH)""",
    )
    result = project.try_configure(f"-DCMAKE_TOOLCHAIN_FILE={project.source}/cross.cmake")
    assert result.returncode == 0, result.stdout
    project.build()
    assert not (project.source / "root/usr/bin/python3.ran").exists()
    succeed(
        sys.executable,
        project.evq / "codegen/launch.py",
        "generate",
        project.source / "events.def",
        "-o",
        tmp_path,
    )
    for name in ("game_events.h", "game_events.c"):
        assert (project.tree / "game_events_generated" / name).read_bytes() == (tmp_path / name).read_bytes()


KEEPING = """
enable_testing()
include("third party/evq/cmake/CommittedEvents.cmake")
evq_add_events(game_events events.def)
evq_keep_generated(game_events generated)
"""


@pytest.mark.parametrize("generator", GENERATORS)
def test_the_committed_copy_is_kept_fresh_or_reported(tmp_path, generator):
    project = make_project(tmp_path, KEEPING)
    kept = project.source / "generated/game_events.h"
    project.configure(generator=generator)
    for spoil in (lambda: None, kept.unlink, lambda: kept.write_text("edited")):
        spoil()
        project.build()
        assert "game_post_a" in kept.read_text()
    project.build()  # Ninja may look once more at the files that the command itself wrote
    assert is_idle(project)
    succeed(CMAKE, "--build", project.tree, "--target", "test")

    project.configure("-DEVQ_UPDATE_GENERATED=OFF", generator=generator)
    project.append("events.def", "event B {}")
    project.build()
    assert "game_post_b" not in kept.read_text()
    assert run(CMAKE, "--build", project.tree, "--target", "test").returncode != 0


def test_an_unwritable_copy_does_not_fail_the_build(tmp_path):
    project = make_project(tmp_path, KEEPING)
    project.write("generated", "A file in the folder's place stops even root from writing there.")
    project.configure()
    assert "is not writable" in project.build()
