"""Loads plug-ins into a running game, with every way of linking evq to the two.

With EVQ_WINE set to Wine's command, CC and CXX are MinGW's, and the plug-ins are DLLs.
"""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from evqc import cli
from toolchain import STRICT, succeed

HERE = Path(__file__).parent
SINGLE_FILE = Path(os.environ["EVQ_SINGLE_FILE"])
BUILT_LIBRARY = Path(os.environ.get("EVQ_LIBRARY", ""))
WINE = os.environ.get("EVQ_WINE", "").split()
CC, CXX = os.environ.get("CC", "cc"), os.environ.get("CXX", "c++")
GAME, OLD_GAME, MOD = ((HERE / f"{name}.def").read_text() for name in ("game", "old_game", "mod"))
SUFFIX = ".dll" if WINE else ".so"
LINK = ["-static"] if WINE else []


class Linkage(NamedTuple):
    is_shared: bool
    visibility: str = "default"
    host_flags: tuple = ()


LINKAGES = {"static": Linkage(False), "shared": Linkage(True)}
if not WINE:
    for name, linkage in list(LINKAGES.items()):
        LINKAGES[f"{name} rdynamic"] = linkage._replace(host_flags=("-rdynamic",))
        LINKAGES[f"{name} hidden"] = linkage._replace(visibility="hidden")


class Builder:
    """Makes each thing once, however many linkages use it."""

    def __init__(self, folders):
        self.new_folder = functools.partial(folders.mktemp, "built")
        for method in ("generate", "compile", "runtime", "host"):
            setattr(self, method, functools.cache(getattr(self, method)))

    def generate(self, game, mod):
        folder = self.new_folder()
        for name, text in (("game.def", game), ("mod.def", mod)):
            if text:
                (folder / name).write_text(text)
                assert cli.main(["generate", str(folder / name), "-o", str(folder)]) == 0
        return folder

    def compile(self, source, *flags):
        output = self.new_folder() / "object.o"
        compiler = [CXX, "-std=c++17"] if source.suffix == ".cpp" else [CC, "-std=c11"]
        if source == SINGLE_FILE and not WINE and shutil.which("clang"):
            compiler[0] = "clang"  # it takes half as long
        succeed(*compiler, *STRICT, "-fPIC", f"-I{SINGLE_FILE.parent}", *flags, "-c", source, "-o", output)
        return output

    def runtime(self, is_shared):
        """What to link for evq. A static one is a copy in the host and another in each plug-in."""
        if not is_shared and BUILT_LIBRARY.suffix == ".a" and "-fsanitize" not in os.environ["EVQ_FLAGS"]:
            return [BUILT_LIBRARY]
        if not is_shared:
            return [self.compile(SINGLE_FILE, "-fvisibility=hidden", "-DEVQ_CHECKS")]
        library = self.new_folder() / f"libevq{SUFFIX}"
        exported = self.compile(SINGLE_FILE, "-fvisibility=hidden", "-DEVQ_CHECKS", "-DEVQ_SHARED")
        succeed(CC, "-shared", exported, "-o", library)
        return [library]

    def environment(self, is_shared):
        return {**os.environ, "WINEPATH": str(self.runtime(is_shared)[0].parent)}

    def link(self, linkage, source, game, mod, *flags):
        folder = self.generate(game, mod)
        settings = [f"-I{folder}", f"-fvisibility={linkage.visibility}"]
        settings += ["-DEVQ_SHARED"] if linkage.is_shared and WINE else []  # elsewhere it changes nothing
        objects = [self.compile(file, *settings) for file in (HERE / source, *folder.glob("*.c"))]
        succeed(
            CXX if source.endswith(".cpp") else CC, *objects, *self.runtime(linkage.is_shared), *LINK, *flags
        )

    def host(self, linkage):
        program = self.new_folder() / "host.exe"
        self.link(
            linkage, "host.cpp", GAME, "", *linkage.host_flags, *([] if WINE else ["-ldl"]), "-o", program
        )
        return program


class Game:
    def __init__(self, builder, linkage, folder):
        self.builder, self.linkage, self.folder = builder, linkage, folder
        environment = builder.environment(linkage.is_shared)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([*WINE, builder.host(linkage)], cwd=folder, env=environment, **pipes)

    def build_and_load(self, source, game=GAME, mod=""):
        self.builder.link(self.linkage, source, game, mod, "-shared", "-o", self.folder / f"plugin{SUFFIX}")
        return self.do(f"load ./plugin{SUFFIX}")

    def do(self, command):
        """The lines that the command prints, with each event as its name, target and arguments."""
        print(command, file=self.process.stdin, flush=True)
        lines = []
        while (line := self.process.stdout.readline()) != ".\n":
            assert line, f"the game died with {self.process.wait()} after {lines}"
            lines.append(summary(json.loads(line)) if line.startswith("{") else line.rstrip())
        return lines


def summary(event):
    return " ".join(str(value) for value in (event["event"], event["target"], *event["args"].values()))


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    return Builder(tmp_path_factory)


@pytest.fixture(params=LINKAGES)
def game(request, builder, tmp_path):
    running = Game(builder, LINKAGES[request.param], tmp_path)
    with running.process:
        yield running
    assert running.process.returncode == 0


HOSTS_OWN = ["Hit 1 7 axe", "Ping 1 8"]
in_both_languages = pytest.mark.parametrize("source", ["listener.c", "listener.cpp"])


@in_both_languages
def test_a_plugin_from_the_same_schema(game, source):
    assert game.build_and_load(source) == []
    assert game.do("frame") == [
        *("Hit 2 2 dart", "Ping 2 3"),
        *("Hit 1 7 axe", "plug-in hears a hit of 7", "plug-in sees axe"),
        *("Ping 1 8", "plug-in hears ping 8"),
    ]
    assert game.do("unload") == []
    assert game.do("frame") == HOSTS_OWN


@in_both_languages
def test_a_stale_plugin_keeps_the_types_that_match_and_is_refused_the_rest(game, source):
    listening, posting = game.build_and_load(source, game=OLD_GAME)
    for refusal in (listening, posting):
        assert refusal.startswith("error: ") and "game.Hit" in refusal
    assert game.do("frame") == ["Ping 2 3", *HOSTS_OWN, "plug-in hears ping 8"]
    assert game.do("unload") == []


def test_a_module_built_on_a_stale_base_is_refused(game):
    [refusal] = game.build_and_load("mod.c", game=OLD_GAME, mod=MOD)
    assert refusal.startswith("error: ") and "Hit" in refusal
    assert game.do("inspect") == ["Spawned Hit Ping with 0 pending"]
    assert game.do("frame") == HOSTS_OWN


def test_a_module_is_rebuilt_while_the_game_runs(game):
    assert game.build_and_load("mod.c", mod=MOD) == []
    assert game.do("frame") == [*HOSTS_OWN, "mod.Burn 2 4 torch 3", "mod hears heat 3"]
    assert game.do("inspect") == ["Spawned Hit Ping mod.Burn (from mod.c) (from mod.c) with 2 pending"]

    assert game.do("unload") == ["released"]
    assert game.do("inspect") == ["Spawned Hit Ping with 1 pending"]
    assert game.do("frame") == [*HOSTS_OWN, "Ping 2 5"]

    edited = MOD.replace("event Burn", "event Smoke {}\nevent Burn").replace("u8 heat = 3", "u64 heat = 900")
    assert game.build_and_load("mod.c", mod=edited) == []
    assert game.do("frame") == [*HOSTS_OWN, "mod.Burn 2 4 torch 900", "mod hears heat 900"]
    assert game.do("inspect") == [
        "Spawned Hit Ping mod.Smoke mod.Burn (from mod.c) (from mod.c) with 2 pending"
    ]
    assert game.do("unload") == ["released"]


def test_the_host_releases_a_plugins_listener(game):
    assert game.build_and_load("mod.c", mod=MOD) == []
    assert game.do("forget") == ["released"]
    assert game.do("unload") == []


def test_nothing_points_into_a_module_that_has_been_unloaded(game):
    """The later module keeps its numbers, so the plug-in's are left vacant."""
    assert game.build_and_load("mod.c", mod=MOD) == []
    assert game.do("extend") == []
    assert game.do("unload") == ["released"]
    assert game.do("inspect") == ["Spawned Hit Ping extra.Late (from mod.c) with 1 pending"]


PARTS = {"its beginning": GAME, "its middle": GAME.replace("event Spawned { string name; }", "")}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("is_shared", [False, True], ids=["static", "shared"])
def test_a_library_built_from_part_of_the_schema_posts_the_right_events(builder, part, is_shared, tmp_path):
    """Both have the namespace `game`, so a linker may take the generated code of the game's alone."""

    def archive(folder):
        path = tmp_path / f"lib{folder.name}.a"
        succeed("ar", "rcs", path, builder.compile(folder / "game_events.c", f"-I{folder}"))
        return path

    known, whole = builder.generate(PARTS[part], ""), builder.generate(GAME + "event Added {}", "")
    engine = [builder.compile(HERE / "listener.c", f"-I{known}"), archive(known)]
    if is_shared:
        succeed(CC, "-shared", *engine, *builder.runtime(is_shared), "-o", tmp_path / f"engine{SUFFIX}")
        engine = [tmp_path / f"engine{SUFFIX}"]
    game = builder.compile(HERE / "linked.c", f"-I{whole}")
    succeed(
        CC,
        game,
        *engine[:1],
        archive(whole),
        *engine[1:],
        *builder.runtime(is_shared),
        "-o",
        tmp_path / "game.exe",
    )
    printed = succeed(*WINE, tmp_path / "game.exe", env=builder.environment(is_shared))
    assert printed.splitlines() == ["Hit", "Ping", "plug-in hears a hit of 7", "plug-in sees axe"]
