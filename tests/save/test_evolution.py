"""The loader, `evqc check --against` and the documented rules agree on random changes to random schemas.

EVQ_EXAMPLES and EVQ_SEED give more schemas, or others.
"""

import json
import os
import random
import struct
import zlib
from pathlib import Path

import pytest
from evolution import Refused, Schema, as_f32, migrate
from linking import FLAGS, LIBRARY

from evqc import cli
from toolchain import Toolchain, succeed

HERE = Path(__file__).parent
EXAMPLES = int(os.environ.get("EVQ_EXAMPLES", "20"))
CHANGES = 3  # of each schema


def same(actual, expected):
    """JSON gives the shortest digits that identify an f32, rather than its value."""
    if isinstance(expected, dict):
        return list(actual) == list(expected) and all(same(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(same, actual, expected))
    return actual == expected or (isinstance(actual, float) and expected in (as_f32(actual), actual))


def loads_as_documented(old, new, sample, line):
    """Checks the line that the loader printed, and returns whether the event loaded."""
    try:
        expected = migrate(old, new, sample)
    except Refused as refusal:
        assert line.startswith("refused: ") and refusal.args[0] in line, (sample, line)
        return False
    assert not line.startswith("refused: "), (sample, line)
    actual = json.loads(line)
    actual["args"] = actual["args"] and actual["args"]["args"]
    assert same(actual, expected), (sample, actual, expected)
    return True


def run_loader(folder, schemas, changes):
    """What happens to each sample of each change, from one program that holds every schema."""
    toolchain = Toolchain(folder)
    for n, schema in enumerate(schemas):
        path = toolchain.write(f"s{n}.def", schema.text(f"s{n}"))
        assert cli.main(["generate", str(path), "-o", str(folder)]) == 0
    includes = "".join(f'#include "s{n}_events.c"\n' for n in range(len(schemas)))
    table = ", ".join(f"&s{n}_schema" for n in range(len(schemas)))
    source = toolchain.write("schemas.c", f"{includes}const evq_schema *const schemas[] = {{{table}}};\n")
    succeed(*toolchain.c, "-c", source, "-o", folder / "schemas.o")
    lines = [f"{old} {new} {json.dumps(each)}\n" for old, new in changes for each in schemas[old].samples()]
    samples = toolchain.write("samples.txt", "".join(lines))
    succeed(*toolchain.c, *FLAGS, HERE / "evolve.c", folder / "schemas.o", LIBRARY, "-o", folder / "evolve")
    with samples.open() as file:
        return iter(succeed(folder / "evolve", stdin=file, encoding="utf-8").splitlines())


def test_saves_load_exactly_when_evqc_says_they_will(tmp_path, capsys):
    rng = random.Random(int(os.environ.get("EVQ_SEED", "1")))
    schemas, changes = [], []
    for _ in range(EXAMPLES):
        old = len(schemas)
        schemas.append(Schema(rng))
        schemas += [schemas[old].evolved() for _ in range(CHANGES)]
        changes += [(old, new) for new in range(old + 1, len(schemas))]
    lines = run_loader(tmp_path, schemas, changes)

    verdicts = []
    for old, new in changes:
        loaded = [
            loads_as_documented(schemas[old], schemas[new], each, next(lines))
            for each in schemas[old].samples()
        ]
        status = cli.main(
            ["check", str(tmp_path / f"s{new}.def"), "--against", str(tmp_path / f"s{old}.def")]
        )
        assert status == (0 if all(loaded) else 1), (old, new, capsys.readouterr())
        capsys.readouterr()
        verdicts.append(status)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


@pytest.mark.parametrize("path", sorted((HERE / "golden").iterdir()), ids=lambda path: path.name)
def test_the_crc_is_zlibs(path):
    save = path.read_bytes()
    version = int(path.stem.rpartition("-v")[2])
    assert struct.unpack_from("<8sIQI", save) == (b"\x89EVQSAV\n", version, len(save), zlib.crc32(save[:20]))
    assert int.from_bytes(save[-4:], "little") == zlib.crc32(save[:-4])
