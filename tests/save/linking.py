"""What a program needs to link the library that CTest has built."""

import os
import shlex
from pathlib import Path

LIBRARY = Path(os.environ["EVQ_LIBRARY"])
FLAGS = [*shlex.split(os.environ.get("EVQ_FLAGS", "")), f"-Wl,-rpath,{LIBRARY.parent}"]
