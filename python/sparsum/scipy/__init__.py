"""Runs unchanged SciPy and scikit-learn programs on all cores.

Start a program with `python -m sparsum.scipy script.py`, or call `enable` in a notebook. The
program's objects stay SciPy's own. Sparsum serves the large calls behind them, and passes the
others on to SciPy.

>>> import sparsum.scipy
>>> sparsum.scipy.enable(min_entries=0)
>>> scipy.sparse.eye_array(2, format="csr") @ np.array([1.0, 2.0])
array([1., 2.])
>>> sparsum.scipy.disable()
>>> sparsum.scipy.served()["sparse @ vector"]
1
"""

from __future__ import annotations

import operator

from sparsum.scipy import _gates, _ledger

__all__ = ["disable", "enable", "report", "served"]


def enable(*, min_entries: int | None = None, timed: bool = False) -> None:
    """Starts to serve SciPy's calls, and sets the counts to zero.

    It also reaches the functions that modules have already imported by name. The calling thread's
    calls use all cores. Those of other threads and of forked processes use one.

    - `min_entries` serves each call on at least so many entries, even where SciPy would be faster.
      By default, each call has a limit of its own. Use 0 in tests.
    - `timed=True` also times the calls for `report`, which slows down tiny ones.
    """
    if min_entries is not None and operator.index(min_entries) < 0:
        raise ValueError(f"min_entries must be 0 or more, not {min_entries}")
    disable()
    _ledger.clear()
    _gates.open_all(min_entries, timed)


def disable() -> None:
    """Gives SciPy back all its own functions. The counts stay."""
    _gates.close_all()


def served() -> dict[str, int]:
    """Returns how often each kind of call has been served since `enable`."""
    return _ledger.served()


def report() -> str:
    """Returns a table of the calls that were served or passed on, with their times and reasons.

    Calls that are too small are listed only after `enable(timed=True)`.
    """
    return _ledger.table()
