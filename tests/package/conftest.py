import os
import shutil
import tempfile
from types import SimpleNamespace

import pytest
from harness import IS_WIDE, build, copy_checkout, path_without_python, run


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """CTest's folder for scratch files may lie inside the checkout, and these builds must not."""
    scratch = tempfile.TemporaryDirectory(prefix="evq-package-")
    config.add_cleanup(scratch.cleanup)
    config.option.basetemp = scratch.name


@pytest.fixture(scope="session")
def evq(tmp_path_factory):
    """The static library, packaged, installed and then moved.

    It comes from the build under test if that will do, and otherwise from a copy that is then deleted.
    """
    work = tmp_path_factory.mktemp("evq")
    bare_path = path_without_python(work / "bin")
    folder = None if IS_WIDE else os.environ.get("EVQ_STATIC_BUILD")
    if not folder:
        source = copy_checkout(work / "own/the source")
        settings = ("-DEVQ_BUILD_TESTS=OFF", "-DCMAKE_C_FLAGS=-Werror -D_DEFAULT_SOURCE")
        folder = build(source, work / "own/build", *settings, PATH=bare_path)
    run("cmake", "--install", folder, "--prefix", work / "first")
    run("cpack", "-B", work / "packages", cwd=folder)
    shutil.rmtree(work / "own", ignore_errors=True)
    prefix = (work / "first").rename(work / "moved here")
    return SimpleNamespace(
        prefix=prefix, packages=work / "packages", bare_path=bare_path, work=work, build=folder
    )


@pytest.fixture(scope="session")
def copy_evq(evq):
    """Copies the checkout for a test of its CMake, with a library that is quicker to compile.

    That is the single file if its flags matter, and otherwise one source and the installed objects.
    """

    def copy(destination, *, flags_matter=False):
        copy_checkout(destination)
        if IS_WIDE:
            return destination
        for part in destination.glob("src/*/CMakeLists.txt"):
            part.write_text("")
        base = destination / "src/base"
        if flags_matter:
            sources = [base / "whole.c"]
            sources[0].write_text(f"#include <{evq.prefix}/share/evq/single-file/evq.c>\n")
        else:
            [archive] = evq.prefix.rglob("libevq.a")
            run("ar", "x", archive, cwd=base)
            (base / "error.c.o").unlink()
            sources = [base / "error.c", *base.glob("*.o")]
        names = " ".join(source.name for source in sources)
        (base / "CMakeLists.txt").write_text(f"target_sources(evq PRIVATE {names})\n")
        return destination

    return copy
