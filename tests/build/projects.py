"""Makes and builds CMake projects that use a copy of evq, in folders with spaces in their names."""

import os
import shutil
import sys

from toolchain import ROOT, run, succeed

CMAKE = shutil.which(os.environ.get("CMAKE", "cmake"))


def copy_evq(folder):
    """Only what evq_add_events needs."""
    for name in ("cmake", "codegen", "include"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


class Project:
    def __init__(self, folder, commands, languages="C"):
        self.source, self.tree = folder / "my game", folder / "my build"
        self.evq = copy_evq(self.source / "third party/evq")
        self.write(
            "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\nproject(game {languages})\n{commands}\n"
        )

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
