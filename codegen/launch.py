"""Runs evqc from any folder, without PYTHONPATH and without writing bytecode beside its source."""

import os
import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    from evqc.cli import run

    run()
