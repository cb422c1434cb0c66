"""Sparsum's communicators, which are built on those of mpi4py."""

from __future__ import annotations

import functools
import importlib
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from sparsum import _core
from sparsum._errors import BY_KIND

Result = TypeVar("Result")


@functools.cache
def _mpi() -> Any:
    """Imports mpi4py.MPI at the first use, because the import starts MPI."""
    mpi = importlib.import_module("mpi4py.MPI")
    if mpi.COMM_WORLD.size > 1:
        sys.excepthook = functools.partial(_end_the_job, sys.excepthook)
    return mpi


def _end_the_job(report: Callable[..., object], *exception: object) -> None:
    """Makes an uncaught exception abort all ranks at exit. The failed rank would otherwise wait in
    MPI_Finalize for the others, while they wait for it in their next call."""
    importlib.import_module("mpi4py.run").set_abort_status(1)
    report(*exception)


# A rank may fail before its first distributed call, for example on opening its input.
if (_loaded := sys.modules.get("mpi4py.MPI")) and _loaded.Is_initialized():
    _mpi()


@functools.cache
def _key() -> int:
    return int(_mpi().Comm.Create_keyval())


def _free(comm: Any) -> None:
    if not _mpi().Is_finalized():
        comm.Free()


def _respect_thread_level() -> None:
    """Enforces MPI's thread level: a process may use other threads only if it has told MPI so."""
    level = _mpi().Query_thread()
    if level < _mpi().THREAD_SERIALIZED and not _mpi().Is_thread_main():
        name = threading.current_thread().name
        raise ValueError(f"MPI must have THREAD_SERIALIZED to be called from the thread {name}")
    if level < _mpi().THREAD_FUNNELED:
        _core.set_thread_count(1)


def ranks_of(comm: Any) -> _core.Communicator:
    """Returns the Sparsum communicator that is cached on `comm`, by default COMM_WORLD."""
    if comm is None:
        comm = _mpi().COMM_WORLD
    if not isinstance(comm, _mpi().Intracomm):
        raise TypeError(f"comm must be an mpi4py Intracomm, not {type(comm).__name__}")
    ranks: _core.Communicator | None = comm.Get_attr(_key())
    if ranks is None:
        _respect_thread_level()
        own = comm.Dup()  # A duplicate keeps Sparsum's messages apart from the program's.
        own.Set_errhandler(_mpi().ERRORS_ARE_FATAL)
        ranks = _core.Communicator.make(own, _mpi().Request.Waitall, _free)
        comm.Set_attr(_key(), ranks)
    return ranks


def _kind_of(error: BaseException) -> int:
    kinds = [kind for kind, known in enumerate(BY_KIND) if isinstance(error, known)]
    return max(kinds, default=0)


def _is_the_callers(error: BaseException) -> bool:
    """Returns True if `error` comes from a signal or the caller's code, not from our checks."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return not isinstance(error, BY_KIND) or frame.f_globals.get("__package__") != __package__


def together(ranks: _core.Communicator, work: Callable[[], Result]) -> Result:
    """Runs `work` as a collective call, so that an exception on one rank ends the call on all.

    An exception from the caller's own code is raised again unchanged on the rank that raised it.
    """
    results: list[Result] = []
    own: list[BaseException] = []

    def attempt() -> tuple[int, str] | None:
        try:
            results.append(work())
        except BaseException as error:
            if _is_the_callers(error):
                own.append(error)
            name = "" if isinstance(error, BY_KIND) else f"{type(error).__name__}: "
            return _kind_of(error), f"{name}{error}".encode(errors="replace").decode()
        return None

    try:
        ranks.together(attempt)
    except BY_KIND:
        if not own:
            raise
    if own:
        raise own.pop()
    return results[0]
