"""Races `eigsh` and `svds` against the fastest peer that reaches the same residuals.

On the CPU the peers are SciPy's ARPACK, PROPACK and LOBPCG with PyAMG, and scikit-learn's PCA. On
CUDA they are CuPy's `eigsh`, `svds` and `lobpcg`. Set-up is counted on both sides.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import math
import signal
import statistics
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from benchmark import compared, race, summarised
from multigrid import rigid_motions
from spectra import LARGE, SMALL, Problem, centred

import sparsum as sps

RTOL = 1e-8
# SciPy's sparse LU is not tried on larger matrices, where it would take minutes.
MOST_ROWS_TO_FACTOR = 50_000

# A peer that takes longer than so many seconds is sampled only once.
SLOW = 2
# CuPy compiles its kernels at their first use, and which ones it needs depends on the problem.
# Each of its solvers therefore first runs untimed, for at most so many seconds.
WARM_UP = 20

Peer = Callable[[], tuple[Any, Any]]  # It returns values and vectors.
FAILURES = (RuntimeError, np.linalg.LinAlgError)  # A peer raises these where it breaks down.


def right_triplets(found: tuple[Any, Any, Any]) -> tuple[Any, Any]:
    return found[1], found[2].T


def lobpcg_with_pyamg(problem: Problem, tolerance: float) -> Any:
    pyamg, S = importlib.import_module("pyamg"), sp.csr_matrix(problem.matrix)
    if problem.nodes is None:
        levels = pyamg.smoothed_aggregation_solver(S)
    else:
        levels = pyamg.smoothed_aggregation_solver(S.tobsr((3, 3)), B=rigid_motions(problem.nodes))
    start = np.random.default_rng(0).normal(size=(S.shape[0], problem.k))
    inverse = levels.aspreconditioner()
    return spla.lobpcg(S, start, M=inverse, tol=tolerance, largest=False, maxiter=2000)


def cpu_peers(problem: Problem, tolerance: float) -> dict[str, Peer]:
    S, k = problem.matrix, problem.k
    if problem.kind == "largest":
        return {"ARPACK": lambda: spla.eigsh(S, k, which="LA", tol=RTOL, rng=0)}
    if problem.kind == "smallest":
        factored: dict[str, Peer] = {
            "ARPACK, shift-invert": lambda: spla.eigsh(S.tocsc(), k, sigma=0, tol=RTOL, rng=0)
        }
        return (factored if S.shape[0] <= MOST_ROWS_TO_FACTOR else {}) | {
            "LOBPCG with PyAMG": lambda: lobpcg_with_pyamg(problem, tolerance),
            # A vector that has met the tolerance is left alone, and may then drift above it.
            "LOBPCG, tight": lambda: lobpcg_with_pyamg(problem, tolerance / 10),
            "ARPACK": lambda: spla.eigsh(S, k, which="SA", tol=RTOL, rng=0),
        }

    def by_svds(solver: str, tol: float) -> Peer:
        return lambda: right_triplets(spla.svds(centred(S), k, tol=tol, solver=solver, rng=0))

    pca = importlib.import_module("sklearn.decomposition").PCA

    def by_scikit_learn() -> tuple[Any, Any]:
        fitted = pca(k, svd_solver="arpack", tol=math.sqrt(RTOL), random_state=0).fit(S)
        return fitted.singular_values_, fitted.components_.T

    # `svds` squares the tolerance that it gives to ARPACK. PROPACK's bounds the values' errors.
    return {
        "ARPACK": by_svds("arpack", math.sqrt(RTOL)),
        "PROPACK": by_svds("propack", RTOL),
        "PROPACK, tight": by_svds("propack", 0),
        "scikit-learn": by_scikit_learn,
    }


def cuda_peers(problem: Problem, tolerance: float) -> dict[str, Peer]:
    cupy = importlib.import_module("cupy")
    linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
    S, k = importlib.import_module("cupyx.scipy.sparse").csr_matrix(problem.matrix), problem.k
    if problem.kind == "pca":
        operator = centred(S, linalg.LinearOperator)
        return {"svds": lambda: right_triplets(linalg.svds(operator, k, tol=tolerance))}
    is_largest = problem.kind == "largest"
    start = cupy.random.default_rng(0).standard_normal((S.shape[0], k))
    return {
        "eigsh": lambda: linalg.eigsh(S, k, which="LA" if is_largest else "SA", tol=tolerance),
        "lobpcg": lambda: linalg.lobpcg(S, start, tol=tolerance, largest=is_largest, maxiter=3000),
    }


@contextlib.contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raises TimeoutError in the block after so many seconds, unless those are zero."""

    def expire(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def run(specification: str, arguments: argparse.Namespace) -> dict[str, Any]:
    problem, device = Problem.named(specification), sps.Device(arguments.device)
    A = sps.from_scipy(problem.matrix).to(device)
    name = f"{problem.kind} {Path(specification.split(',')[2]).name.partition('.')[0]}"

    def ours() -> tuple[Any, Any]:
        if problem.kind == "pca":
            s = sps.svds(A, problem.k, center=True)
            found = s.values, s.vt.T
        else:
            levels = "auto" if problem.nodes is None else sps.Multigrid(coordinates=problem.nodes)
            e = sps.eigsh(A, problem.k, which=problem.kind, preconditioner=levels)
            found = e.values, e.vectors
        device.synchronize()
        return found

    def on_host(found: tuple[Any, Any]) -> list[Any]:
        return [sps.asarray(x).numpy() for x in found]

    values, vectors = on_host(ours())
    if problem.residuals(values, vectors).max() > RTOL:
        raise RuntimeError(f"{name}: the residuals are too large")
    size = values.max() if problem.kind == "smallest" else abs(values).min()
    tolerance = RTOL * size ** (2 if problem.kind == "pca" else 1)
    peers = (cpu_peers if device.kind == "cpu" else cuda_peers)(problem, tolerance)

    mine = statistics.median(timeit.repeat(ours, number=1, repeat=arguments.rounds))
    limit = max(arguments.patience * mine, SLOW)
    seconds: dict[str, float] = {}
    for peer, find in peers.items():
        if device.kind != "cpu":
            with contextlib.suppress(TimeoutError, *FAILURES), within(WARM_UP):
                on_host(find())
        start = time.perf_counter()
        try:
            # PROPACK cannot pass on an exception, so it runs to its end.
            with within(0 if "PROPACK" in peer else min([limit, *seconds.values()])):
                theirs = on_host(find())
        except TimeoutError:
            seconds.setdefault("stopped", limit)
            continue
        except FAILURES:
            continue
        taken = time.perf_counter() - start
        agrees = np.allclose(np.sort(theirs[0]), np.sort(values), rtol=1e-6, atol=0)
        if agrees and problem.residuals(*theirs).max() <= 2 * RTOL:
            seconds[peer] = taken
    if not seconds:
        print(f"{name:<22}only Sparsum finds these values")
        return {}
    best = min(seconds, key=seconds.__getitem__)
    print(", ".join(f"{peer} {taken:.3g} s" for peer, taken in seconds.items()))
    if seconds[best] < SLOW:
        return race(name, ours, peers[best], arguments.rounds, pause=0.3) | {"against": best}
    return compared(name, mine, seconds[best]) | {"against": best}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help="such as largest,32,rmat:16, for the suite's")
    parser.add_argument("--small", action="store_true", help="run the small class")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--patience", type=float, default=100, help="stop a peer at this many times Sparsum's time"
    )
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # LOBPCG warns where it stops early.
    problems = arguments.problems or (SMALL if arguments.small else LARGE)
    table = {name: row for name in problems if (row := run(name, arguments))}
    summarised(f"eigenvalues with {sps.thread_count()} threads on {arguments.device}", table)
    if arguments.json:
        arguments.json.write_text(json.dumps(table, indent=1))


if __name__ == "__main__":
    main()
