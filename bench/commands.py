"""Running the compilers and generators."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Union

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[Union[str, Path]]


@dataclass
class Tools:
    cc: str
    cxx: str
    python: str  # one that can run evqc
    folder: Path
    programs: dict[str, Path]  # the one that holds each workload


def output_of(command: Command, folder: Path | None = None) -> str:
    """Ends the run if the command fails."""
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}This failed: {' '.join(map(str, command))}")
    return done.stdout


def build(cc: str) -> Tools:
    path = Path(cc)
    cxx = str(path.with_name(path.name.replace("clang", "clang++").replace("gcc", "g++")))
    folder = ROOT / "build-bench" / path.name
    print(f"Building in {folder}", file=sys.stderr)
    compilers = [f"-DCMAKE_C_COMPILER={cc}", f"-DCMAKE_CXX_COMPILER={cxx}"]
    output_of(["cmake", "-S", ROOT / "bench", "-B", folder, "-G", "Ninja", *compilers])
    output_of(["cmake", "--build", folder])
    programs = [folder / f"evq-{part}" for part in ("loads", "micro", "scaling", "lua5.4", "luajit")]
    holders = {name: program for program in programs for name in output_of([program]).split()}
    return Tools(cc, cxx, (folder / "python.txt").read_text().strip(), folder, holders)
