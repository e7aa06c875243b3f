"""The `lua` template's annotations, as the Lua language server reads them."""

import json
import re
import shutil

import pytest

from evqc import cli
from toolchain import ROOT, run


@pytest.fixture
def check(tmp_path):
    """Returns the server's warnings about the scripts in tmp_path/mod, by line."""
    (tmp_path / "mod").mkdir()

    def warnings(schema):
        assert (
            cli.main(["generate", str(ROOT / schema), "--template", "lua", "-o", str(tmp_path / "mod")]) == 0
        )
        report = tmp_path / "report.json"
        paths = {"check": "mod", "logpath": "log", "metapath": "meta", "check_out_path": report.name}
        options = [f"--{name}={tmp_path / path}" for name, path in paths.items()]
        result = run("lua-language-server", "--checklevel=Warning", "--check_format=json", *options)
        assert "Diagnosis complete" in result.stdout
        found = json.loads(report.read_text()) or {}
        return {
            each["range"]["start"]["line"] + 1: each["message"] for file in found.values() for each in file
        }

    return warnings


def test_the_manual_has_no_warning(check, tmp_path):
    page = (ROOT / "docs/scripting.md").read_text(encoding="utf-8")
    for number, block in enumerate(re.findall(r"```lua\n(.*?)```", page, re.S)):
        (tmp_path / f"mod/example{number}.lua").write_text(block)
    assert check("tests/lua/events.def") == {}


def test_the_boss_has_no_warning(check, tmp_path):
    shutil.copy(ROOT / "examples/arcade/mods/boss.lua", tmp_path / "mod")
    assert check("examples/arcade/events.def") == {}


def test_mistakes_are_marked(check, tmp_path):
    mistakes = {
        "amuont": 'evq.on("Damage", 1, function(args) print(args.amuont) end)',
        "tagret": 'evq.on("Damage", 1, function(_, event) print(event.tagret) end)',
        "cuont": 'evq.on("Everything", 1, function(args) print(args.drops[1].cuont) end)',
        "amont": 'print(evq.ask("ModifyDamage", 1).amont)',
        "number": 'evq.post("Damage", 1, { amount = "much" })',
        "play": 'evq.post("Damage", 1, {}, { phase = "paly" })',
    }
    (tmp_path / "mod/mod.lua").write_text("\n".join(mistakes.values()))
    warnings = check("tests/lua/events.def")
    for line, word in enumerate(mistakes, 1):
        assert word in warnings[line]
