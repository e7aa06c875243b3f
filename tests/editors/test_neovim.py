"""`evqc lsp` through Neovim's own client, set up as docs/editors.md says."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from toolchain import ROOT, succeed

ENGINE = "namespace engine;\nphase play, ui;\n/// Someone is hurt.\n/* 😀é */ event Damage { f32 amount; }\n"
DLC = 'namespace dlc;\r\nimport "../base/engine.def";\r\n/* 😀😀 */ event Burn : engine.Damage {}\r\n'


@pytest.fixture
def game(tmp_path):
    folder = tmp_path / "my game #1 100% [é]"
    for name, text in {"base/engine.def": ENGINE, "mods/dlc.def": DLC, "CMakeLists.txt": ""}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture
def neovim(game, tmp_path):
    """Runs Lua with dlc.def open, and returns its result. The server must log nothing meanwhile."""
    evqc = tmp_path / "evqc"
    evqc.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(ROOT / "codegen/launch.py")])} "$@"\n')
    evqc.chmod(0o755)

    def run(steps):
        environment = {
            **os.environ,
            "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
            "XDG_STATE_HOME": str(tmp_path),
            "PLUGIN": str(ROOT / "editors/vim"),
            "SCHEMA": "mods/dlc.def",
            "STEPS": steps,
        }
        command = [
            "nvim",
            "--clean",
            "-n",
            "--cmd",
            "set runtimepath+=$PLUGIN",
            "-l",
            Path(__file__).with_name("session.lua"),
        ]
        result = subprocess.run(
            command, cwd=game, env=environment, capture_output=True, text=True, timeout=120
        )
        assert result.returncode == 0, result.stderr
        assert not any("ERROR" in log.read_text() for log in tmp_path.glob("nvim/**/lsp.log"))
        return json.loads(result.stdout)

    return run


def test_diagnostics_follow_an_unsaved_import(neovim):
    steps = """
        local dlc = vim.fn.bufnr()
        open("base/engine.def")
        vim.cmd("%s/Damage/Damaged/")
        local broken = marked(dlc, 1)
        vim.cmd("%s/Damaged/Damage/")
        return { broken, marked(dlc, 0) }"""
    message = "unknown event `engine.Damage`\ndid you mean `engine.Damaged`?"
    assert neovim(steps) == [[["engine.Damage", message]], []]


def test_typing_a_letter_at_a_time(neovim):
    steps = """
        local typed = '@phase(ui) event Toast { string text = "a"; u8 code[2] = {1}; Nope last; }'
        for length = 1, #typed do
            vim.api.nvim_buf_set_lines(0, 3, 4, false, { typed:sub(1, length) })
            vim.cmd("normal! G$")
            assert(not request("completion").err and not request("hover").err)
        end
        await(function() return (vim.diagnostic.get(0)[1] or { message = "" }).message:find("Nope") end)
        return marked(0, 1)[1][1]"""
    assert neovim(steps) == "Nope"


def test_definition(neovim, game):
    steps = """
        go_to("Damage")
        vim.lsp.buf.definition()
        await(function() return vim.fn.expand("%:t") == "engine.def" end)
        return { vim.fn.expand("%:p"), vim.fn.getline("."):sub(vim.fn.col(".")) }"""
    assert neovim(steps) == [str(game / "base/engine.def"), "Damage { f32 amount; }"]


def test_hover(neovim):
    steps = """
        go_to("Damage")
        vim.lsp.buf.hover()
        await(function() return vim.b.lsp_floating_preview end)
        return lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))"""
    assert {"Someone is hurt.", "engine_make_damage(float amount)"} <= set(neovim(steps))


def test_completion_and_the_outline(neovim):
    steps = """
        go_to("Damage")
        local offered = vim.tbl_map(function(item) return item.label end, request("completion").result)
        vim.lsp.buf.document_symbol()
        await(function() return #vim.fn.getloclist(0) > 0 end)
        return { offered, vim.tbl_map(function(item) return item.text end, vim.fn.getloclist(0)) }"""
    assert neovim(steps) == [["Damage"], ["[Namespace] dlc", "[Event] Burn"]]


def test_rename(neovim, game, tmp_path):
    steps = """
        go_to("Damage")
        local refusal = request("rename", { newName = "not a name" }).err.message
        vim.lsp.buf.rename("Hurt")
        await(function() return vim.bo.modified end)
        vim.cmd("silent wall")
        return refusal"""
    assert "is not a name" in neovim(steps)
    assert (game / "mods/dlc.def").read_bytes().decode() == DLC.replace("Damage", "Hurt")
    renamed = ENGINE.replace("event Damage", "@was(Damage) event Hurt")
    assert (game / "base/engine.def").read_bytes().decode() == renamed
    (tmp_path / "old.def").write_bytes(ENGINE.encode())
    succeed(tmp_path / "evqc", "check", game / "base/engine.def", "--against", tmp_path / "old.def")


def test_the_server_exits_cleanly(neovim):
    steps = """
        vim.lsp.get_clients()[1]:stop()
        await(function() return server_status end)
        return server_status"""
    assert neovim(steps) == 0
