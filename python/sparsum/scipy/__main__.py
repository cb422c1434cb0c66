"""Runs a Python program with SciPy's large sparse calls served by Sparsum."""

from __future__ import annotations

import argparse
import atexit
import builtins
import os
import pkgutil
import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import sparsum.scipy


def _parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns the options, and the program with its own arguments."""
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
    own = 0
    while own < len(words) and words[own].startswith("-"):
        own += 2 if words[own] == "--min-entries" else 1
    options, program = parser.parse_args([w for w in words[:own] if w != "--"]), words[own:]
    if not program:
        parser.error("give a script, or -m and a module")
    if not options.m and not Path(program[0]).exists():
        parser.error(f"cannot open {program[0]}")
    if (options.min_entries or 0) < 0:
        parser.error("--min-entries must be 0 or more")
    return options, program


def _run(target: str, is_module: bool) -> None:
    """Runs the program as Python does. `runpy.run_path` would take `__main__` away again when the
    last line ends, while the program's threads, pools and open files still need it."""
    sys.modules["__main__"] = module = ModuleType("__main__")
    vars(module)["__builtins__"] = builtins
    run_as_main = runpy._run_module_as_main  # type: ignore[attr-defined]
    if is_module:
        return run_as_main(target)  # type: ignore[no-any-return]
    path = Path(target).absolute()
    is_package = pkgutil.get_importer(str(path)) is not None
    if not getattr(sys.flags, "safe_path", False):
        sys.path[:1] = [] if is_package else [str(path.resolve().parent)]
    if is_package:
        sys.path.insert(0, str(path))
        return run_as_main("__main__", False)  # type: ignore[no-any-return]
    module.__file__, module.__loader__ = str(path), SourceFileLoader("__main__", str(path))
    return exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))


def _report_from(process: int) -> None:
    if os.getpid() == process:
        print(sparsum.scipy.report(), file=sys.stderr)


def main() -> None:
    options, program = _parse(sys.argv[1:])
    sparsum.scipy.enable(min_entries=options.min_entries, timed=options.report)
    if options.report:
        atexit.register(_report_from, os.getpid())
    sys.argv[:] = program
    _run(program[0], options.m)


if __name__ == "__main__":
    main()
