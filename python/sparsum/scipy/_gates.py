"""Puts a gate in front of each entry point of the table, which serves a call or passes it on."""

from __future__ import annotations

import contextlib
import functools
import importlib
import math
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

import sparsum
from sparsum.scipy import _ledger
from sparsum.scipy._imports import ImportWatch
from sparsum.scipy._table import ENTRIES, Entry

Function = Callable[..., Any]

# By default, the idle threads of OpenBLAS and of OpenMP spin for tens of milliseconds. A program
# that goes back and forth between NumPy and Sparsum would have each pool keep the other from the
# cores. With these settings, which a library reads as it loads, they spin for about 0.1 ms.
_SHORT_WAITS = {"OPENBLAS_THREAD_TIMEOUT": "17", "GOMP_SPINCOUNT": "3000"}


class DeclinedError(Exception):
    """A server leaves the call to SciPy, and has changed nothing. The message gives the reason."""


class Gate:
    """The state of one entry point. `function` stands in for `original`."""

    def __init__(self, entry: Entry, owner: Any, session: _Session) -> None:
        self.entry, self.owner, self.session = entry, owner, session
        self.original: Function = getattr(owner, entry.attribute)
        forced = session.min_entries
        self.least = entry.least if forced is None else forced
        # Smaller calls go straight to SciPy, unseen.
        self.least_seen: float = 0 if session.is_timed else self.least
        self.tiny = min(self.least_seen, 2000)  # So do matrices with fewer entries than this.
        self.function = functools.wraps(self.original)(_function_of(self))

    @functools.cached_property
    def _server(self) -> Function:
        module, name = self.entry.server.split(".")
        return getattr(importlib.import_module(f"sparsum.scipy.{module}"), name)  # type: ignore[no-any-return]

    def _reason_against(self, args: Any, kwargs: Any) -> str | None:
        entry = self.entry
        if self.least_seen < self.least and entry.work(*args, **kwargs) < self.least:
            return "small"
        if self.session.min_entries is not None:
            return None
        if reason := entry.unsuited(*args, **kwargs):
            return reason
        needed = entry.threads(*args, **kwargs) if callable(entry.threads) else entry.threads
        return (
            f"fewer than {needed} threads"
            if needed > 1 and needed > self.session.threads()
            else None
        )

    def attempt(self, args: Any, kwargs: Any) -> tuple[str, Any]:
        """Returns SERVED and the result, or the reason to pass the call on."""
        try:
            if reason := self._reason_against(args, kwargs):
                return reason, None
            server = self._server
            sparsum._core.work_alone(not self.session.has_all_cores())
            try:
                return _ledger.SERVED, server(*args, **kwargs)
            finally:
                sparsum._core.work_alone(False)
        except DeclinedError as declined:
            return str(declined), None
        # SciPy says what is wrong with the arguments, or else serves what Sparsum refuses.
        except (TypeError, ValueError, IndexError, RuntimeError, MemoryError) as error:
            return f"Sparsum raised {type(error).__name__}", None


def _function_of(gate: Gate) -> Function:
    original, name, work = gate.original, gate.entry.name, gate.entry.work

    def seen(*args: Any, **kwargs: Any) -> Any:
        if gate.least_seen and work(*args, **kwargs) < gate.least_seen:
            return original(*args, **kwargs)
        book = _ledger.own_book()
        start = book.clock()
        outcome, result = gate.attempt(args, kwargs)
        try:
            return result if outcome == _ledger.SERVED else original(*args, **kwargs)
        finally:
            book.note(name, outcome, start)

    # A tiny product takes two microseconds, so even packing its arguments would show.
    def of_two(self: Any, other: Any) -> Any:
        return original(self, other) if self.data.size < gate.tiny else seen(self, other)

    def of_any(self: Any, *args: Any, **kwargs: Any) -> Any:
        return (original if self.data.size < gate.tiny else seen)(self, *args, **kwargs)

    if not isinstance(gate.owner, type):
        # SciPy's warnings must name its caller. Python skips frames with these words in the name.
        hidden = "<sparsum.scipy, hidden from warnings like importlib._bootstrap>"
        seen.__code__ = seen.__code__.replace(co_filename=hidden)
        return seen
    return of_two if gate.entry.signatures == ("self, other",) else of_any


def _is_recognised(function: Any, entry: Entry) -> bool:
    import inspect  # It is slow to import, and by now SciPy has done that.

    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    is_foreign = not str(getattr(function, "__module__", "")).startswith(entry.package)
    return str(bare)[1:-1] in entry.signatures and not is_foreign


def _load_openmp() -> None:
    """Loads the library's OpenMP, which is much quicker than loading the library."""
    import ctypes

    bundled = f"{sparsum.__path__[0]}/libgomp.so.1"
    for name in (bundled, "libgomp.so.1"):
        with contextlib.suppress(OSError):
            ctypes.CDLL(name)
            return


def _rebind(replacements: list[tuple[Function, Function]], within: str = "") -> None:
    """Replaces functions wherever they were imported, in the modules whose names start so."""
    by_identity = {id(old): new for old, new in replacements}
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(within)]
    for module in modules if replacements else ():
        # A lazy module would load itself if it were asked in the usual way.
        is_module = issubclass(type(module), ModuleType)
        names = object.__getattribute__(module, "__dict__") if is_module else {}
        for name, value in list(names.items()):
            if id(value) in by_identity:
                names[name] = by_identity[id(value)]


class _Session:
    """The time from `enable` to `disable`."""

    def __init__(self, min_entries: int | None, is_timed: bool) -> None:
        self.min_entries, self.is_timed = min_entries, is_timed
        self._owner = os.getpid(), threading.get_ident()
        self._gates: list[Gate] = []
        is_chosen = {"GOMP_SPINCOUNT": "OMP_WAIT_POLICY" in os.environ}
        self._settings = [
            name for name in _SHORT_WAITS if name not in os.environ and not is_chosen.get(name)
        ]
        os.environ.update({name: _SHORT_WAITS[name] for name in self._settings})
        packages = dict.fromkeys(entry.package for entry in ENTRIES)
        self._is_watching = False
        self._watch = ImportWatch([*packages, "threadpoolctl"], self._open)
        self._is_watching = True

    def has_all_cores(self) -> bool:
        """Other threads and forked processes are workers that share the cores, as joblib's do."""
        return self._owner == (os.getpid(), threading.get_ident())

    def threads(self) -> int:
        # A single core is seen without loading the library.
        is_alone = not self.has_all_cores() or len(os.sched_getaffinity(0)) == 1
        return 1 if is_alone else sparsum._core.thread_count()

    def _open(self, package: ModuleType) -> None:
        if package.__name__ == "threadpoolctl":  # It limits only the libraries that are loaded.
            _load_openmp()
        gates = []
        for entry in ENTRIES:
            if entry.package != package.__name__:
                continue
            owner: Any = package
            for name in entry.path:
                owner = getattr(owner, name, None)
            if _is_recognised(getattr(owner, entry.attribute, None), entry):
                gates.append(Gate(entry, owner, self))
            elif not entry.is_optional:
                book = _ledger.own_book()
                book.note(entry.name, f"{entry.attribute} is not recognised", book.clock())
        for gate in gates:
            setattr(gate.owner, gate.entry.attribute, gate.function)
        # No other module can have imported from a package that has only just been loaded.
        within = package.__name__ if self._is_watching else ""
        _rebind([(g.original, g.function) for g in gates if not isinstance(g.owner, type)], within)
        self._gates += gates

    def close(self) -> None:
        self._watch.stop()
        for name in self._settings:
            if os.environ.get(name) == _SHORT_WAITS[name]:
                del os.environ[name]
        for gate in self._gates:
            gate.least_seen = math.inf  # For those who still hold the function.
            if getattr(gate.owner, gate.entry.attribute) is gate.function:
                setattr(gate.owner, gate.entry.attribute, gate.original)
        _rebind([(g.function, g.original) for g in self._gates if not isinstance(g.owner, type)])


_sessions: list[_Session] = []


def open_all(min_entries: int | None, is_timed: bool) -> None:
    _sessions.append(_Session(min_entries, is_timed))


def close_all() -> None:
    while _sessions:
        _sessions.pop().close()
