"""Times multigrid to a residual of 1e-8, with its set-up, for b = A x with a random x.

- "times" times a solve, a build and an update, beside Jacobi and `solve(A, b)`.
- "pyamg" races the faster of PyAMG's two methods, on one thread.
- "save" writes the systems for `sparsum-bench-mpi multigrid`, which races hypre and PETSc.
"""

from __future__ import annotations

import argparse
import functools
import importlib
import json
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from benchmark import race, summarised
from solve_suite import LARGE, RTOL, right_side, solves
from systems import coordinates, system

import sparsum as sps


def times(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    device = sps.Device(arguments.device)
    S = system(name)
    b = right_side(S)
    A, right = sps.from_scipy(S).to(device).copy(), sps.asarray(b, device=device)
    description = sps.Multigrid(coordinates=coordinates(name))

    def milliseconds(work: Callable[[], Any]) -> float:
        def finished() -> None:
            work()
            device.synchronize()

        samples = timeit.repeat(finished, number=1, repeat=arguments.rounds + 1)
        return 1e3 * statistics.median(samples[1:])

    device.trim()
    device.reset_peak()
    result = sps.solve(A, right, preconditioner=description)
    peak = device.memory().peak
    figures = {
        "solve": milliseconds(lambda: sps.solve(A, right, preconditioner=description)),
        "build": milliseconds(lambda: description.build(A)),
        "update": milliseconds(functools.partial(description.build(A).update, A)),
        "default": milliseconds(lambda: sps.solve(A, right)),
        "jacobi": milliseconds(lambda: sps.solve(A, right, preconditioner="jacobi")),
    }
    chosen = sps.solve(A, right).preconditioner
    if not solves(S, b, sps.asarray(result.x).numpy()):
        raise RuntimeError(f"{name}: {result.message}")
    columns = "".join(f"{key:>8}{value:8.1f}" for key, value in figures.items())
    print(f"{name:<16}{columns}{result.iterations:4} iterations{peak / 1e9:6.2f} GB  {chosen}")
    facts = {"iterations": result.iterations, "peak": peak, "hierarchy": result.hierarchy}
    return figures | facts | {"chosen": chosen}


def rigid_motions(nodes: Any) -> Any:
    turns = [np.cross(axis, nodes).ravel() for axis in np.eye(3)]
    return np.column_stack([np.tile(np.eye(3), (len(nodes), 1)), *turns])


def pyamg(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    peer = importlib.import_module("pyamg")
    sps.set_thread_count(1)
    S, nodes = sp.csr_matrix(system(name)), coordinates(name)
    b = right_side(S)
    is_symmetric = abs(S - S.T).max() <= 1e-12 * abs(S).max()
    setups = {"classical": lambda: peer.ruge_stuben_solver(S)}
    if nodes is None:
        symmetry = "symmetric" if is_symmetric else "nonsymmetric"
        setups["aggregation"] = lambda: peer.smoothed_aggregation_solver(S, symmetry=symmetry)
    else:
        blocks, modes = S.tobsr((3, 3)), rigid_motions(nodes)
        setups = {"aggregation": lambda: peer.smoothed_aggregation_solver(blocks, B=modes)}

    def theirs(method: str) -> Any:
        return setups[method]().solve(b, tol=RTOL, accel="cg" if is_symmetric else "bicgstab")

    def ours() -> Any:
        return sps.solve(S, b, preconditioner=sps.Multigrid(coordinates=nodes)).x

    seconds = {}
    for method in setups:
        start = timeit.default_timer()
        if solves(S, b, theirs(method)):
            seconds[method] = timeit.default_timer() - start
    if not solves(S, b, ours()):
        raise RuntimeError(f"{name} was not solved")
    if not seconds:
        print(f"{name:<22}only Sparsum solves it")
        return {}
    best = min(seconds, key=seconds.__getitem__)
    return race(name, ours, functools.partial(theirs, best), arguments.rounds) | {"against": best}


def save(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    arguments.folder.mkdir(parents=True, exist_ok=True)
    sp.save_npz(arguments.folder / f"{name}.npz", system(name), compressed=False)
    if (nodes := coordinates(name)) is not None:
        np.save(arguments.folder / f"{name}.npy", nodes)
    return {}


def main() -> None:
    suites = {suite.__name__: suite for suite in (times, pyamg, save)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("systems", nargs="*", help="in place of the suite's")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("systems"), help="where to save")
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    rows = {name: suites[arguments.suite](name, arguments) for name in arguments.systems or LARGE}
    table = {name: row for name, row in rows.items() if row}
    if arguments.suite == "pyamg":
        summarised("multigrid against PyAMG", table)
    if arguments.json:
        arguments.json.write_text(json.dumps(table, indent=1))


if __name__ == "__main__":
    main()
