"""Times calls on a GPU whose cost is mostly that of their launches: an iteration of CG beside
CuPy's, and SpMM on PyTorch's tensors beside `torch.sparse`."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from benchmark import Table, matrices, summarised

import sparsum as sps

SYSTEMS = ["poisson:12", "poisson:24", "nos3.mtx.gz", "bcsstk13.mtx.gz", "bcsstk15.mtx.gz"]
GRAPHS = [
    "uniform:1000:10",
    "rmat:13",
    "stencil27:16",
    "uniform:100000:10",
    "graphs/wiki-Vote.txt.gz*1",
    "graphs/facebook_combined.txt.gz*1",
    "graphs/email-Enron.txt.gz*1",
]
RTOL = 1e-8


def race(name: str, *contenders: tuple[Callable[[], Any], int], rounds: int) -> dict[str, float]:
    """Each contender is some work that waits for the device, and the number of steps in it."""
    samples = [[timeit.timeit(run, number=1) / n for run, n in contenders] for _ in range(rounds)]
    mine, peer = (statistics.median(column) for column in zip(*samples, strict=True))
    print(f"{name:<26}{1e6 * mine:8.1f} µs{1e6 * peer:8.1f} µs{peer / mine:8.2f}x", flush=True)
    return {"sparsum": mine, "peer": peer}


def systems() -> Iterator[tuple[str, sps.SparseMatrix]]:
    for name in SYSTEMS:
        if ":" in name:
            yield name, sps.generate(name)
        elif "SPARSUM_DATA" in os.environ:
            yield name.split(".")[0], sps.read(Path(os.environ["SPARSUM_DATA"], "matrices", name))


def cg_iteration(name: str, matrix: sps.SparseMatrix, rounds: int) -> dict[str, float]:
    """The time of a whole solve with Jacobi, divided by its iterations."""
    cupy: Any = importlib.import_module("cupy")
    sparse = importlib.import_module("cupyx.scipy.sparse")
    linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
    S = sparse.csr_matrix(matrix.to_scipy())
    b = S @ cupy.asarray(np.random.default_rng(1).uniform(0.5, 1.5, S.shape[0]))
    solver = sps.Solver(matrix.to("cuda"), method="cg", preconditioner="jacobi")
    jacobi = sparse.diags(1 / S.diagonal()).tocsr()

    def ours() -> sps.SolveResult:
        result = solver(b, rtol=RTOL)
        cupy.cuda.Device().synchronize()
        return result

    def theirs(callback: object = None) -> Any:
        x, _ = linalg.cg(S, b, M=jacobi, rtol=RTOL, atol=0, callback=callback)
        cupy.cuda.Device().synchronize()
        return x

    steps: list[None] = []
    result = ours()
    for x in (cupy.from_dlpack(result.x), theirs(lambda _: steps.append(None))):
        if not cupy.linalg.norm(b - S @ x) <= 1.01 * RTOL * cupy.linalg.norm(b):
            raise RuntimeError(f"{name}: a solution is wrong")
    label = f"{name}, {result.iterations} steps"
    return race(label, (ours, result.iterations), (theirs, len(steps)), rounds=rounds)


def spmm(name: str, S: Any, width: int, rounds: int) -> dict[str, float]:
    """`A @ X` in float32, from one tensor to a new one."""
    torch: Any = importlib.import_module("torch")
    A = sps.from_scipy(S).astype("float32").to("cuda")
    T = A.copy().to_torch()
    X = torch.rand(S.shape[1], width, device="cuda")
    torch.testing.assert_close((A @ X).to_torch(), T @ X, rtol=1e-4, atol=1e-4)
    calls = 200

    def repeated(matrix: Any) -> tuple[Callable[[], None], int]:
        def run() -> None:
            for _ in range(calls):
                matrix @ X
            torch.cuda.synchronize()

        return run, calls

    return race(name, repeated(A), repeated(T), rounds=rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    rounds = arguments.rounds
    print(sps.Device("cuda").model)
    report: dict[str, Table] = summarised(
        "CG iteration", {name: cg_iteration(name, A, rounds) for name, A in systems()}
    )
    report |= summarised(
        "SpMM, 32 wide", {name: spmm(name, S, 32, rounds) for name, S in matrices(GRAPHS)}
    )
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
