"""Counts the message latencies that each distributed job waits for. Run it on a slow network.

The problems are so small that computing takes almost no time, so a job's time divided by the
latency of one message is the number of messages on its critical path.
"""

from __future__ import annotations

import importlib
import statistics
import time
from collections.abc import Callable

import numpy as np

from sparsum import mpi

WORLD = importlib.import_module("mpi4py.MPI").COMM_WORLD


def seconds(work: Callable[[], object], calls: int = 1) -> float:
    """The median of three samples, on the slowest rank."""
    samples: list[float] = []
    for _ in range(3):
        WORLD.Barrier()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        samples.append(max(WORLD.allgather(time.perf_counter() - start)) / calls)
    return statistics.median(samples)


def pass_around() -> None:
    WORLD.sendrecv(0, (WORLD.rank + 1) % WORLD.size, source=(WORLD.rank - 1) % WORLD.size)


def main() -> None:
    A = mpi.generate("poisson:20")
    b = mpi.DistributedVector(np.ones(len(A.local_rows)))
    solved = mpi.solve(A, b, preconditioner="multigrid")
    assert mpi.norm(b - A @ solved.x) <= 1e-8 * mpi.norm(b)

    def solve(preconditioner: str, iterations: int) -> float:
        options = {"method": "cg", "preconditioner": preconditioner, "max_iterations": iterations}
        return seconds(lambda: mpi.solve(A, b, **options))  # type: ignore[arg-type]

    whole, one = solve("multigrid", solved.iterations), solve("multigrid", 1)
    times = {
        "one message": seconds(pass_around, 50),
        "SpMV": seconds(lambda: A @ b, 20),
        "an iteration of CG": (solve("none", 21) - solve("none", 1)) / 20,
        "an iteration with multigrid": (whole - one) / (solved.iterations - 1),
        "a whole multigrid solve": whole,
    }
    if WORLD.rank == 0:
        print(solved.hierarchy, f"{solved.iterations} iterations", sep="\n")
        for job, taken in times.items():
            print(f"{job:<30}{1e3 * taken:10.2f} ms{taken / times['one message']:8.1f} latencies")


if __name__ == "__main__":
    main()
