"""Builds the contract's tour as an outside project would. Nothing here is built inside the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOUR = ROOT / "tests/contract"
IS_WIDE = "EVQ_WIDE_TESTS" in os.environ  # set by scripts/portability, which has time for no shortcuts
# For the single file, which Clang compiles in half the time. tests/hosts gives it to both compilers.
QUICK_CC = "clang" if shutil.which("clang") and not IS_WIDE else "cc"
VERSION = re.search(r"project\(evq VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]


def attempt(*command, cwd=None, **environment):
    """Runs a command with these additions to the environment, and captures what it prints."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "MAKE"))}
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**inherited, **{name: str(value) for name, value in environment.items()}},
        text=True,
        capture_output=True,
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"
    return result.stdout


def configure(source, folder, *settings, generator=None, **environment):
    """Without optimising, which keeps these tests quick."""
    generator = generator or ("Ninja" if shutil.which("ninja") else "Unix Makefiles")
    settings = ("-G", generator, "-DCMAKE_BUILD_TYPE=None", "--no-warn-unused-cli", *settings)
    result = attempt("cmake", "-S", source, "-B", folder, *settings, **environment)
    assert result.returncode == 0 and "Warning" not in result.stderr, result.stdout + result.stderr
    return folder


def build(source, folder, *settings, generator=None, **environment):
    configure(source, folder, *settings, generator=generator, **environment)
    run("cmake", "--build", folder, **environment)
    return folder


def copy_checkout(destination):
    def left_out(folder, names):
        builds = [name for name in names if Path(folder, name, "CMakeCache.txt").exists()]
        if Path(folder) == ROOT:  # the scripts' folders hold more than builds, such as Wine's link to /
            builds += [name for name in names if name.startswith("build")]
            builds += ["bench", "docs", "examples", "tests"]  # which a user's build must not need
        return [*builds, *(name for name in names if name.startswith(".") or name == "__pycache__")]

    return shutil.copytree(ROOT, destination, ignore=left_out, copy_function=shutil.copyfile)


def modified_times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def copy_tour(destination, cmake_lists=None):
    """The tour's files, with its own CMakeLists.txt or with these lines after the first two of one."""
    shutil.copytree(TOUR, destination, copy_function=shutil.copyfile)
    if cmake_lists:
        opening = "cmake_minimum_required(VERSION 3.20)\nproject(tour C)\n"
        (destination / "CMakeLists.txt").write_text(opening + cmake_lists)
    return destination


def documented(language, containing):
    """The one code block in docs/integration.md that holds this text."""
    page = (ROOT / "docs/integration.md").read_text()
    [block] = [b for b in re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S) if containing in b]
    return block


def as_tour(block):
    """The documentation builds `game` from main.c."""
    return re.sub(r"\bgame\b", "tour", block).replace("main.", "tour.")


def check_tour(program, **environment):
    assert run(program, **environment) == (TOUR / "expected.txt").read_text()


def find_and_build_tour(prefix, work, cmake_lists=None):
    folder = build(
        copy_tour(work / "tour", cmake_lists), work / "tour build", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    assert f"evq_DIR:PATH={prefix}/" in (folder / "CMakeCache.txt").read_text()
    return folder / "tour"


def make_tour(prefix, work):
    """Builds with the documentation's Makefile, through pkg-config and the evqc on PATH."""
    tour = copy_tour(work / "made")
    (tour / "Makefile").write_text(as_tour(documented("make", "pkg-config")))
    [pc_file] = prefix.rglob("evq.pc")
    environment = {"PKG_CONFIG_LIBDIR": pc_file.parent, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    run("make", "CFLAGS=-O0", cwd=tour, **environment)
    return tour, environment


def path_without_python(folder):
    """A folder to use as PATH, which holds the build tools and no Python."""
    folder.mkdir()
    for name in ("ar", "as", "cc", "cmake", "ld", "make", "ninja", "ranlib", "sh", "uname"):
        if shutil.which(name):
            (folder / name).symlink_to(shutil.which(name))
    return folder


def defined_symbols(*arguments):
    lines = run("nm", "--defined-only", *arguments).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


def public_functions(headers):
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(r"^EVQ_API [^(;]*?(\w+)\(", text, re.M))
