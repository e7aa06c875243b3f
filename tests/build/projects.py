"""Makes and builds CMake projects that use a copy of evq, in folders with spaces in their names."""

import compileall
import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from toolchain import ROOT, run, succeed

CMAKE = shutil.which(os.environ.get("CMAKE", "cmake"))
IS_WIDE = "EVQ_WIDE_TESTS" in os.environ  # set by scripts/portability, which has time for every combination
_SCRATCH = tempfile.TemporaryDirectory(prefix="evq-build-")


@functools.cache
def prepared_evq():
    """Only what evq_add_events needs. evqc runs dozens of times, and starts sooner from bytecode."""
    folder = Path(_SCRATCH.name)
    for name in ("cmake", "codegen", "include"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder / "codegen/evqc", quiet=1)
    return folder


class Project:
    def __init__(self, folder, commands):
        self.source, self.tree = folder / "my game", folder / "my build"
        self.evq = shutil.copytree(prepared_evq(), self.source / "third party/evq")
        self.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\nproject(game C)\n{commands}\n")

    def write(self, name, text):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def append(self, name, text):
        self.write(name, (self.source / name).read_text() + text)

    def try_configure(self, *options, generator="Ninja", **keywords):
        return run(CMAKE, "-S", self.source, "-B", self.tree, "-G", generator, *options, **keywords)

    def configure(self, *options, **keywords):
        result = self.try_configure(f"-DEVQ_PYTHON={sys.executable}", *options, **keywords)
        assert result.returncode == 0, result.stdout
        assert "Warning" not in result.stdout

    def build(self, *options):
        return succeed(CMAKE, "--build", self.tree, "--parallel", "4", *options)
