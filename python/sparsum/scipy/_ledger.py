"""Counts and times the calls that were served, and those that were passed on."""

from __future__ import annotations

import threading
import time
from collections import Counter

SERVED = "served"

# Each thread has a book of its own, so no lock is needed, which a fork could leave held.
_books: list[_Book] = []
_local = threading.local()


class _Book:
    """A line for each call's name and outcome. The outcome is SERVED, or a reason."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.seconds: dict[tuple[str, str], float] = {}
        self.booked = 0.0

    def clock(self) -> float:
        """Stands still during calls that have been noted, so an outer call omits its inner ones."""
        return time.perf_counter() - self.booked

    def note(self, name: str, outcome: str, start: float) -> None:
        line, seconds = (name, outcome), self.clock() - start
        self.counts[line] += 1
        self.seconds[line] = self.seconds.get(line, 0.0) + seconds
        self.booked += seconds


def own_book() -> _Book:
    book: _Book | None = getattr(_local, "book", None)
    if book is None:
        _local.book = book = _Book()
        _books.append(book)
    return book


def clear() -> None:
    global _local
    _local = threading.local()
    _books.clear()


def _totals() -> dict[tuple[str, str], tuple[int, float]]:
    totals: dict[tuple[str, str], tuple[int, float]] = {}
    for book in list(_books):
        for line, seconds in dict(book.seconds).items():
            count, before = totals.get(line, (0, 0.0))
            totals[line] = count + book.counts[line], before + seconds
    return totals


def served() -> dict[str, int]:
    return {name: count for (name, outcome), (count, _) in _totals().items() if outcome == SERVED}


def table() -> str:
    lines = sorted(_totals().items(), key=lambda line: (line[0][1] != SERVED, -line[1][1]))
    ours = sum(seconds for (_, outcome), (_, seconds) in lines if outcome == SERVED)
    theirs = sum(seconds for _, (_, seconds) in lines) - ours
    rows = [
        f"sparsum.scipy: {ours:.3f} s in served calls, {theirs:.3f} s in calls passed on to SciPy",
        f"{'call':<24}{'count':>9}{'seconds':>10}  outcome",
    ]
    for (name, outcome), (count, seconds) in lines:
        said = outcome if outcome == SERVED else f"passed on: {outcome}"
        rows.append(f"{name:<24}{count:>9}{seconds:>10.3f}  {said}")
    return "\n".join(rows)
