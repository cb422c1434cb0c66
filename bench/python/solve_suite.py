"""Times `solve(A, b)` with its default options, and with its set-up, for b = A x with a random x.

- "real" races SciPy's `spsolve`, and its `gmres` with `spilu`, on the real systems.
- "large" gives the time and the choice on large systems.
- "columns" races an iteration on 16 right-hand sides against 16 iterations on one.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import statistics
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse.linalg as linalg
from benchmark import Table, race, summarised
from systems import real_systems, system

import sparsum as sps

RTOL = 1e-8
LARGE = [
    *(f"poisson:{side}" for side in (32, 64, 128)),
    *(f"{name}:96" for name in ("laplace27", "anisotropic", "jumps", "convection")),
    "beam:16",
    *(("luxembourg_osm", "Cornell5") if "SPARSUM_DATA" in os.environ else ()),
]


def right_side(S: Any, *width: int) -> Any:
    return S @ np.random.default_rng(1).standard_normal((S.shape[0], *width))


def solves(S: Any, b: Any, x: Any) -> bool:
    return bool(np.linalg.norm(b - S @ x) <= 1.01 * RTOL * np.linalg.norm(b))


def scipy_solvers(S: Any, b: Any) -> dict[str, Callable[[], Any]]:
    by_columns = S.tocsc()

    def with_spilu() -> Any:
        M = linalg.LinearOperator(S.shape, linalg.spilu(by_columns).solve, dtype=S.dtype)
        return linalg.gmres(S, b, M=M, rtol=RTOL, restart=30, maxiter=33)[0]

    return {"spsolve": lambda: linalg.spsolve(by_columns, b), "spilu": with_spilu}


def fastest_peer(S: Any, b: Any) -> tuple[str, Callable[[], Any]] | None:
    """The faster of SciPy's ways, among those that solve the system."""
    seconds = {}
    solvers = scipy_solvers(S, b)
    for name, solver in solvers.items():
        start = timeit.default_timer()
        try:
            is_solved = solves(S, b, solver())
        except RuntimeError:
            continue
        once = timeit.default_timer() - start
        if is_solved:
            seconds[name] = once if once > 1 else min(timeit.repeat(solver, number=1, repeat=3))
    best = min(seconds, key=seconds.__getitem__, default=None)
    return None if best is None else (best, solvers[best])


def real(names: list[str], _: sps.Device, rounds: int) -> dict[str, Any]:
    table: dict[str, Any] = {}
    warnings.simplefilter("ignore", linalg.MatrixRankWarning)
    for name, S in real_systems():
        if names and name not in names:
            continue
        b = right_side(S)
        result = sps.solve(S, b)
        if not solves(S, b, result.x):
            raise RuntimeError(f"{name}: {result.message}")
        if (peer := fastest_peer(S, b)) is None:
            print(f"{name:<22}only Sparsum solves it")
            continue
        is_slow = timeit.timeit(peer[1], number=1) > 1
        times = race(name, functools.partial(sps.solve, S, b), peer[1], 1 if is_slow else rounds)
        table[name] = times | {"against": peer[0], "method": result.method}
    return summarised("solve against SciPy", table) if table else {}


def large(names: list[str], device: sps.Device, rounds: int) -> dict[str, Any]:
    def measure(name: str) -> dict[str, Any]:
        S = system(name)
        b = right_side(S)
        A, right = sps.from_scipy(S).to(device).copy(), sps.asarray(b, device=device)
        result = sps.solve(A, right)
        seconds = statistics.median(
            timeit.repeat(lambda: sps.solve(A, right), number=1, repeat=rounds)
        )
        # The check comes last, because NumPy's threads go on spinning after it.
        if not solves(S, b, sps.asarray(result.x).numpy()):
            raise RuntimeError(f"{name}: {result.message}")
        choice = f"{result.method} with {result.preconditioner}"
        print(f"{name:<22}{1e3 * seconds:10.1f} ms{result.iterations:7} iterations, {choice}")
        return {"seconds": seconds, "iterations": result.iterations, "choice": choice}

    return {f"solve on {device.model}": {name: measure(name) for name in names or LARGE}}


def columns(names: list[str], device: sps.Device, rounds: int) -> dict[str, Table]:
    """Takes the difference of two iteration limits, which leaves out the work at both ends."""

    def measure(name: str) -> dict[str, float]:
        S = system(name)
        solver = sps.Solver(
            sps.from_scipy(S).to(device).copy(), method="cg", preconditioner="jacobi"
        )
        many = right_side(S, 16)

        def iteration(b: Any) -> float:
            short, long = (
                timeit.timeit(functools.partial(solver, b, rtol=1e-14, max_iterations=n), number=1)
                for n in (10, 60)
            )
            return (long - short) / 50

        sides = [sps.asarray(b, device=device) for b in (many, many[:, 0].copy())]
        samples = [[iteration(b) for b in sides] for _ in range(rounds + 1)][1:]
        together, alone = (statistics.median(column) for column in zip(*samples, strict=True))
        times = f"{1e3 * together:10.3f} ms{16e3 * alone:10.3f} ms"
        print(f"{name:<22}{times}{16 * alone / together:8.2f}x")
        return {"sparsum": together, "peer": 16 * alone}

    names = names or (
        ["beam:16", "poisson:100", "poisson:160"]
        if device.kind == "cpu"
        else ["beam:32", "poisson:160"]
    )
    return summarised("16 right-hand sides", {name: measure(name) for name in names})


def main() -> None:
    suites = {suite.__name__: suite for suite in (real, large, columns)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("systems", nargs="*", help="in place of the suite's")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    if arguments.suite == "real" and "SPARSUM_DATA" not in os.environ:
        print("The real systems are skipped: SPARSUM_DATA names no folder.")
        return
    report = suites[arguments.suite](
        arguments.systems, sps.Device(arguments.device), arguments.rounds
    )
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
