"""Fixtures for evqc's tests. CTest runs them, and tells them of the build through the environment.

EVQ_EXAMPLES=500   how many schemas the random tests make
EVQ_SEED=7         another seed for them
EVQ_EVENTS=1000    the scaling test compares this many events with ten times as many
EVQ_REFRESH=1      rewrites errors/*.expected from what evqc prints now
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

from evqc import cli
from toolchain import Toolchain


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def evqc(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = cli.main([os.fspath(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def schema(evqc):
    """Writes declarations to a file in namespace `game`, and returns its name."""

    def write(text, name="events.def"):
        Path(name).write_text(f"namespace game;\n{text}\n", encoding="utf-8")
        return name

    return write


@pytest.fixture
def describe(evqc, schema):
    def run(text):
        result = evqc("describe", schema(text))
        assert (result.status, result.err) == (0, "")
        return json.loads(result.out)

    return run


@pytest.fixture
def generate(evqc, schema):
    def run(text):
        assert evqc("generate", schema(text)) == (0, "", "")

    return run


@pytest.fixture
def toolchain(tmp_path):
    return Toolchain(tmp_path)
