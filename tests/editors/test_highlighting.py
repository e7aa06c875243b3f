"""Holds the TextMate grammar and the Vim syntax file to the parser, on every schema in the project."""

import dataclasses
import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from evqc import syntax
from evqc.diagnostics import Report
from evqc.lexer import tokenize
from evqc.loader import load
from evqc.source import Token
from toolchain import ROOT, succeed

HERE = Path(__file__).parent
EXTENSION = ROOT / "editors/vscode"
SCHEMAS = [
    path
    for pattern in ("events.def", "tests/**/*.def", "examples/**/*.def", "bench/schemas/*.def")
    for path in sorted(ROOT.glob(pattern))
    if "errors" not in path.relative_to(ROOT).parts
]

# For each role, how its TextMate scopes start, and its Vim groups.
ROLES = {
    "comment": (("comment",), ("evqComment", "evqDoc")),
    "keyword": (("keyword", "storage.modifier"), ("evqKeyword", "evqInclude", "evqFrom")),
    "attribute": (("entity.other.attribute-name",), ("evqAttribute",)),
    "declared": (("entity.name",), ("evqName",)),
    "type": (("storage.type", "support.type"), ("evqType",)),
    "field": (("variable.other.member",), ("evqFieldName", "evqMember")),
    "enumerator": (("variable.other.enummember",), ("evqEnumerator",)),
    "value": (("variable.other.constant", "constant.language"), ("evqConstant", "evqWord")),
    "number": (("constant.numeric",), ("evqNumber",)),
    "string": (("string", "constant.character"), ("evqString", "evqPath", "evqEscape")),
}
NAME_ROLES = {"Attribute": "attribute", "Field": "field", "Constant": "field", "EnumMember": "enumerator"}


def name_roles(item, role):
    """Each token in a syntax tree, with what it is if it is a name."""
    if isinstance(item, Token):
        yield item, role
    elif isinstance(item, syntax.Literal):
        yield from name_roles(item.parts, "value")
    elif isinstance(item, (list, tuple)):
        for each in item:
            yield from name_roles(each, role)
    elif dataclasses.is_dataclass(item):
        own = NAME_ROLES.get(type(item).__name__, role)
        roles = {"name": own, "items": "field", "phases": "enumerator"}
        for key, value in vars(item).items():
            usual = "declared" if isinstance(item, syntax.Tree) else "type"
            yield from name_roles(value, roles.get(key, usual))


def expected_roles(path):
    """The text, and the role of each character that has one."""
    tree, (source, *_) = load(str(path), Report())
    own = [(token, role) for token, role in name_roles(tree, None) if token.source is source]
    names = {offset: role for token, role in own for offset in range(token.start, token.end)}
    roles = {offset: "comment" for offset, character in enumerate(source.text) if not character.isspace()}
    for token in tokenize(source, Report()).items:
        literals = {"number": "number", "string": "string", "character": "string"}
        role = names.get(token.start, "keyword") if token.kind == "name" else literals.get(token.kind)
        roles.update(dict.fromkeys(range(token.start, token.end), role))
    return source, {offset: role for offset, role in roles.items() if role}


def assert_highlighted(path, lines, column):
    source, roles = expected_roles(path)
    found = [name for line in lines for name in (*line, "")]
    for offset, role in roles.items():
        assert found[offset].startswith(ROLES[role][column]), f"{path}:{source.position(offset)} is a {role}"
    return set(roles.values())


@pytest.fixture(params=["vim", "nvim"])
def vim(request, tmp_path):
    def run(paths):
        setup = "set nocompatible encoding=utf-8 noswapfile | let &runtimepath .= ',' . $PLUGIN | syntax on"
        command = [
            request.param,
            "-es",
            "-u",
            "NONE",
            "-i",
            "NONE",
            "--cmd",
            setup,
            "-S",
            HERE / "scopes.vim",
        ]
        environment = {**os.environ, "PLUGIN": str(ROOT / "editors/vim"), "RESULT": str(tmp_path / "result")}
        subprocess.run([*command, *paths], env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120)
        return json.loads((tmp_path / "result").read_text())

    return run


def test_the_textmate_grammar_agrees_with_the_parser():
    results = json.loads(succeed("node", HERE / "scopes.js", *SCHEMAS))
    seen = [assert_highlighted(path, lines, 0) for path, lines in zip(SCHEMAS, results)]
    assert set().union(*seen) == set(ROLES)


def test_the_vim_syntax_agrees_with_the_parser(vim):
    seen = [assert_highlighted(path, result["groups"], 1) for path, result in zip(SCHEMAS, vim(SCHEMAS))]
    assert set().union(*seen) == set(ROLES)


# Included files need no namespace.
OURS = [
    'include "more.def";',
    'import "engine.def";',
    "/* A licence.\n" + " *\n" * 100 + " */\nphase a, b;",
    "@priority(1) event Hit {}",
    "event Hit\r\n    : Base\r\n{\r\n}\r\n",
    "query Ask { f32 amount; }",
    "alias Entity = u32;",
    "const u32 SLOTS = 4;",
    "@flags enum Harm : u8 { fire };",
    "enum Team { red, blue } // no semicolon\n",
    "struct Point {\n    f32 x, y;\n};",
    'extern struct V from "v.h" { float x; };',
]
OTHERS = [
    "",
    "LIBRARY game\nEXPORTS\n    event @1\n    query\n    phase=other\n",
    "DEFINITION MODULE Events;\nIMPORT Queue;\nPROCEDURE Post;\nEND Events.\n",
    '#include "other.def"\n/* Use:\nnamespace game;\n*/\nDEFEVENT (HIT, "event Hit {}")\n#undef DEFEVENT\n',
    'entityDef monster {\n    "spawnclass" "idAI"\n    "event" "hit"\n}\nmodel monster {\n}\n',
    "Bootstrap: library\nFrom: debian\n%post\n    alias ll='ls -l';\n",
    "struct point { int x, y; };\nenum colour {\n    red\n};\nconst int slots = 4;\n",
    "namespace game {\nEVENT(Hit)\n}\n",
    "AutoGen Definitions options;\nflag = { name = event; };\n",
    "VERSION 5.8 ;\nDESIGN chip ;\nEND DESIGN\n",
]


@pytest.fixture
def samples(tmp_path):
    """Whether each of some files is a schema."""
    files = {}
    for index, text in enumerate(OURS + OTHERS):
        path = tmp_path / f"{index}.def"
        path.write_bytes(text.encode())
        files[path] = text in OURS
    return files


def test_vim_claims_only_schemas(vim, samples, tmp_path):
    (tmp_path / "other.fbs").write_text("namespace game;\n")
    samples[tmp_path / "other.fbs"] = False
    assert dict(zip(samples, (result["filetype"] == "evq" for result in vim(samples)))) == samples


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """The extension as VS Code would unpack it."""
    folder = tmp_path_factory.mktemp("packed")
    succeed("npm", "--prefix", EXTENSION, "run", "package", "--", "--out", folder / "evq.vsix")
    zipfile.ZipFile(folder / "evq.vsix").extractall(folder)
    return folder / "extension"


def test_the_packed_extension_is_whole(packed):
    manifest = json.loads((packed / "package.json").read_text())
    (language,), (grammar,) = (manifest["contributes"][key] for key in ("languages", "grammars"))
    assert json.loads((packed / language["configuration"]).read_text())["comments"]
    assert json.loads((packed / grammar["path"]).read_text())["scopeName"] == grammar["scopeName"]
    assert (packed / "node_modules/vscode-languageclient/node.js").exists()


def test_the_packed_extension_claims_only_schemas_and_starts_one_server(packed, samples, tmp_path):
    samples.update(dict.fromkeys(SCHEMAS, True))
    (tmp_path / "other.fbs").write_text("namespace game;\n")
    samples[tmp_path / "other.fbs"] = False
    result = json.loads(succeed("node", HERE / "activate.js", packed, *samples))
    assert dict(zip(samples, (language == "evq" for language in result["languages"]))) == samples
    assert result["servers"] == [{"command": "evqc", "args": ["lsp"]}]
