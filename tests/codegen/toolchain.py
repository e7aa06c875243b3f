"""Compiles and runs generated code with the build's compilers."""

import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCHEMAS = ROOT / "tests/codegen/schemas"
_LONGEST_INSTRUMENTED = 100_000  # sanitizers make a longer main.c too slow to compile
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-pedantic-errors", "-Werror"]


def run(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace", **options}
    return subprocess.run([os.fspath(word) for word in command], check=False, **options)


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout[:8000]
    return result.stdout


class Toolchain:
    def __init__(self, folder):
        self.folder = folder
        includes = [f"-I{path}" for path in (folder, ROOT / "include", SCHEMAS)]
        self.c = [os.environ.get("CC", "cc"), "-std=c11", *includes]
        self.cpp = [os.environ.get("CXX", "c++"), "-std=c++17", *includes]

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def check_c(self, path, *flags):
        succeed(*self.c, *STRICT, *flags, "-c", path, "-o", self.folder / "checked.o")

    def check_cpp(self, text, *flags):
        succeed(*self.cpp, *STRICT, *flags, "-fsyntax-only", self.write("checked.cpp", text))

    def errors(self, compiler, name, text):
        """What a compiler with no warning flags says if it refuses the text, and "" if it takes it."""
        result = run(*compiler, "-fsyntax-only", self.write(name, text))
        return result.stdout if result.returncode else ""

    def run_program(self, text, *sources):
        main = self.write("main.c", text)
        if len(text) > _LONGEST_INSTRUMENTED:
            self.check_c(main)
            main = self.folder / "checked.o"
        return self._link_and_run(self.c, main, *sources)

    def run_cpp_program(self, text, c_source):
        self.check_c(c_source)
        return self._link_and_run(self.cpp, self.write("main.cpp", text), self.folder / "checked.o")

    def _link_and_run(self, compiler, *inputs):
        library, program = Path(os.environ["EVQ_LIBRARY"]), self.folder / "program"
        flags = [*shlex.split(os.environ.get("EVQ_FLAGS", "")), f"-Wl,-rpath,{library.parent}"]
        succeed(*compiler, *STRICT, *flags, *inputs, library, "-o", program)
        return succeed(program)
