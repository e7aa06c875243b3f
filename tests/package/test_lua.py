"""Follows the start of docs/scripting.md with an installed evq."""

import re

import pytest
from harness import ROOT, attempt, build, run


def first_block(label):
    page = (ROOT / "docs/scripting.md").read_text(encoding="utf-8")
    return re.search(rf"^```{label}\n(.*?)^```", page, re.M | re.S)[1]


@pytest.mark.skipif(attempt("sh", "-c", "pkg-config lua5.4").returncode != 0, reason="needs liblua5.4-dev")
def test_a_game_builds_and_runs_its_first_mod(evq, tmp_path):
    opening = "cmake_minimum_required(VERSION 3.20)\nproject(game C)\n"
    (tmp_path / "CMakeLists.txt").write_text(opening + first_block("cmake"))
    for name, label in {"events.def": "def", "main.c": "c lua", "mod.lua": "lua"}.items():
        (tmp_path / name).write_text(first_block(label))
    folder = build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={evq.prefix}")
    assert run(folder / "game", cwd=tmp_path) == first_block("text")
    assert "game.Damage" in (folder / "annotations.lua").read_text()
