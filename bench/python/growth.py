"""Shows how the time and the memory of whole jobs grow when their input grows tenfold."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from spectra import counts

import sparsum as sps
from sparsum import graph


def mesh(rows: int) -> sps.SparseMatrix:
    return sps.generate(f"poisson:{round(rows ** (1 / 3))}")


def network(rows: int) -> sps.SparseMatrix:
    edges = sps.generate(f"uniform:{rows}:4")
    return edges + edges.T  # type: ignore[no-any-return]


def samples(rows: int) -> sps.SparseMatrix:
    return sps.from_scipy(counts(rows // 10))


def ones(a: sps.SparseMatrix, *width: int) -> Any:
    return np.ones((a.shape[0], *width))


JOBS: dict[str, tuple[Callable[[int], sps.SparseMatrix], Callable[[sps.SparseMatrix], object]]] = {
    "solve": (mesh, lambda a: sps.solve(a, ones(a)).x),
    "multigrid": (mesh, lambda a: sps.solve(a, ones(a), preconditioner="multigrid").x),
    "ILU(0)": (mesh, lambda a: sps.IncompleteLu().build(a)),
    "smallest eigenvalues": (mesh, lambda a: sps.eigsh(a, 4, which="smallest")),
    "PCA": (samples, lambda a: sps.svds(a, 10, center=True)),
    "shortest paths": (network, lambda a: graph.sssp(a, 0)),
    "strong components": (network, lambda a: graph.components(a, strong=True)),
    "cores": (network, graph.core_numbers),
    "betweenness": (network, lambda a: graph.betweenness(a, samples=4)),
    "spanning forest": (network, graph.spanning_forest),
    "communities": (network, graph.communities),
    "attention": (network, lambda a: sps.attention(a, *[ones(a, 16)] * 3)),
}


def cost(
    a: sps.SparseMatrix, job: Callable[[sps.SparseMatrix], object], rounds: int
) -> list[float]:
    """The entries, and the least time and the peak memory of a first call on a matrix."""
    seconds = []
    for _ in range(rounds):
        fresh = sps.from_scipy(a.to_scipy()).to(a.device)
        a.device.reset_peak()
        before, start = a.device.memory().in_use, time.perf_counter()
        job(fresh)
        seconds.append(time.perf_counter() - start)
    return [a.nnz, min(seconds), a.device.memory().peak - before]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000, help="of the smaller input")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("jobs", nargs="*", default=JOBS)
    options = parser.parse_args()
    print(f"{'':<22}{'ms':>10}{'MB':>8}{'entries':>9}{'time':>8}{'memory':>8}")
    for name in options.jobs:
        make, job = JOBS[name]
        small, large = (cost(make(n * options.rows), job, options.rounds) for n in (1, 10))
        growth = "".join(f"{ratio:7.1f}x" for ratio in np.divide(large, small))
        print(f"{name:<22}{1e3 * large[1]:10.0f}{large[2] / 1e6:8.0f} {growth}", flush=True)


if __name__ == "__main__":
    main()
