"""Runs a Python program with SciPy's large sparse calls served by Sparsum."""

from __future__ import annotations

import argparse
import atexit
import os
import runpy
import sys
from pathlib import Path

import sparsum.scipy


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m sparsum.scipy",
        usage="%(prog)s [options] (script.py | -m module) [arguments]",
        description=__doc__,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--report", action="store_true", help="at exit, print what was served and what was not"
    )
    parser.add_argument(
        "--min-entries", type=int, metavar="N", help="serve every call on N entries or more"
    )
    parser.add_argument("-m", action="store_true", help="run a module, as `python -m` does")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args(words)
    if not options.program:
        parser.error("give a script, or -m and a module")
    if not options.m and not Path(options.program[0]).exists():
        parser.error(f"cannot open {options.program[0]}")
    if (options.min_entries or 0) < 0:
        parser.error("--min-entries must be 0 or more")
    # argparse drops a "--" among the program's own arguments.
    options.program = words[
        words.index(options.program[0], len(words) - len(options.program) - 1) :
    ]
    return options


def _report_from(process: int) -> None:
    if os.getpid() == process:
        print(sparsum.scipy.report(), file=sys.stderr)


def main() -> None:
    options = _parse(sys.argv[1:])
    sparsum.scipy.enable(min_entries=options.min_entries, timed=options.report)
    if options.report:
        atexit.register(_report_from, os.getpid())
    sys.argv = options.program
    if options.m:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        return
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
