"""What evqc 1.0 printed. The files in golden/ are never made again."""

import json
from pathlib import Path

GOLDEN = Path(__file__).parent / "golden"


def without_additions(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: without_additions(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_additions, today, released))
    return today


def test_describe_only_adds_keys(evqc):
    """They are compared as text, in which 1, 1.0 and true differ."""
    released = json.loads((GOLDEN / "describe-v1.json").read_text(encoding="utf-8"))
    today = without_additions(json.loads(evqc("describe", GOLDEN / "v1.def").out), released)
    assert json.dumps(today, indent=1, sort_keys=True) == json.dumps(released, indent=1, sort_keys=True)


def test_a_template_file_named_lua_is_still_the_users(evqc):
    Path("lua").write_text("{{ namespace }}")
    assert evqc("generate", GOLDEN / "v1.def", "--template", "lua", "--name", "out").status == 0
    assert Path("out").read_text() == "game"
