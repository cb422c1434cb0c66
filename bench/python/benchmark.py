"""Times the Python package beside SciPy and CuPy, conversions included."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import sparsum as sps

# A file's name is followed by the entries that it is tiled to, as in the C++ suites.
SPMV = ["stencil7:160", "fem3:64", "band:1048576:48:2000", "uniform:2000000:16", "rmat:21"] + [
    f"{name}.gz*20000000"
    for name in (
        "matrices/bcsstk16.mtx",
        "matrices/cage11.mtx",
        "matrices/rajat01.mtx",
        "matrices/BOYD2_A.mtx",
        "graphs/email-Enron.txt",
        "graphs/luxembourg_osm.mtx",
    )
]
REAL_GRAPHS = ["graphs/Cornell5.mtx.gz*1", "graphs/email-Enron.txt.gz*1"]
SPGEMM = [
    "stencil7:128",
    "fem3:32",
    "uniform:500000:8",
    "rmat:15",
    "matrices/cage11.mtx.gz*1",
    "matrices/bcsstk33.mtx.gz*1",
    *REAL_GRAPHS,
]
GPU_SPGEMM = [
    "stencil7:160",
    "stencil27:96",
    "fem3:32",
    "fem3:64",
    "band:1048576:24:200",
    "uniform:2097152:8",
    "rmat:16",
    "rmat:18",
    "matrices/bcsstk16.mtx.gz*10000000",
    "matrices/cage11.mtx.gz*10000000",
    "graphs/ct2010.mtx.gz*10000000",
    *REAL_GRAPHS,
]

Table = dict[str, dict[str, float]]


def matrices(specifications: list[str]) -> Iterator[tuple[str, Any]]:
    """As SciPy's CSR. Files are skipped without SPARSUM_DATA."""
    for specification in specifications:
        file, _, entries = specification.partition("*")
        if not entries:
            yield specification, sps.generate(specification).to_scipy()
        elif "SPARSUM_DATA" in os.environ:
            tile = sps.read(Path(os.environ["SPARSUM_DATA"], file)).with_values(None)
            tiled = sps.kron(sps.identity(-(-int(entries) // tile.nnz)), tile)
            values = np.random.default_rng(1).uniform(0.5, 1.5, tiled.nnz)
            yield Path(file).name.partition(".")[0], tiled.with_values(values).to_scipy()


def race(
    name: str, ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int, pause: float = 0
) -> dict[str, float]:
    """Medians of interleaved runs. The callers have warmed both up, in checking their results.

    A `pause` before each run lets the other contender's threads stop spinning.
    """
    rest = (lambda: time.sleep(pause)) if pause else "pass"
    samples = [
        [timeit.timeit(run, rest, number=1) for run in (ours, theirs)] for _ in range(rounds)
    ]
    return compared(name, *(statistics.median(column) for column in zip(*samples, strict=True)))


def compared(name: str, mine: float, peer: float) -> dict[str, float]:
    print(f"{name:<22}{1e3 * mine:10.3f} ms{1e3 * peer:10.3f} ms{peer / mine:8.2f}x", flush=True)
    return {"sparsum": mine, "peer": peer}


def summarised(title: str, table: Table) -> dict[str, Table]:
    ratios = [row["peer"] / row["sparsum"] for row in table.values()]
    mean = statistics.geometric_mean(ratios)
    print(f"{title}: geometric mean {mean:.2f}, worst {min(ratios):.2f}\n")
    return {title: table}


def scipy_spmv(name: str, S: Any) -> dict[str, float]:
    x = np.random.default_rng(2).random(S.shape[1])
    np.testing.assert_allclose(sps.matmul(S, x), S @ x, rtol=1e-10)
    return race(name, lambda: sps.matmul(S, x), lambda: S @ x, 9)


def scipy_spgemm(name: str, S: Any) -> dict[str, float]:
    def sorted_product() -> Any:
        C = S @ S
        C.sort_indices()
        return C

    ours, theirs = sps.matmul(S, S), sorted_product()
    np.testing.assert_array_equal(ours.indices, theirs.indices)
    np.testing.assert_allclose(ours.data, theirs.data, rtol=1e-12)
    del ours, theirs
    return race(name, lambda: sps.matmul(S, S), sorted_product, 3)


def against_scipy() -> dict[str, Table]:
    print(f"SciPy {scipy.__version__} and {sps.thread_count()} threads of {sps.Device().model}")
    return summarised(
        "matmul(S, x)", {name: scipy_spmv(name, S) for name, S in matrices(SPMV)}
    ) | summarised("matmul(S, S)", {name: scipy_spgemm(name, S) for name, S in matrices(SPGEMM)})


def cupy_spgemm(cupy: Any, name: str, S: Any) -> dict[str, float] | None:
    matrix = importlib.import_module("cupyx.scipy.sparse").csr_matrix(S)
    x = cupy.random.rand(S.shape[1])

    def finished(product: Any) -> Any:
        cupy.cuda.Device().synchronize()
        return product

    def ours() -> Any:
        A = sps.from_cupy(matrix)
        return finished((A @ A).to_cupy())

    cupy.testing.assert_allclose(ours() @ x, matrix @ (matrix @ x), rtol=1e-10)
    try:
        cupy.testing.assert_allclose((matrix @ matrix) @ x, matrix @ (matrix @ x), rtol=1e-10)
    except (AssertionError, MemoryError, RuntimeError) as error:
        print(f"{name:<22}CuPy fails: {str(error).strip().splitlines()[0]}")
        return None
    return race(name, ours, lambda: finished(matrix @ matrix), 3)


def against_cupy() -> dict[str, Table]:
    cupy = importlib.import_module("cupy")
    print(f"CuPy {cupy.__version__} on {sps.Device('cuda').model}")
    table = {}
    for name, S in matrices(GPU_SPGEMM):
        if row := cupy_spgemm(cupy, name, S):
            table[name] = row
        cupy.get_default_memory_pool().free_all_blocks()
        sps.Device("cuda").trim()
    return summarised("A @ A", table)


def import_seconds(modules: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)
    return time.perf_counter() - start


def overhead() -> dict[str, Table]:
    """Whole calls on a matrix of one entry, which bounds what Python adds to any."""
    A = sps.identity(1)
    S, plan, x, y = A.to_scipy(), sps.SpmvPlan(A), np.ones(1), np.ones(1)
    calls: dict[str, Callable[[], Any]] = {
        "A @ x": lambda: A @ x,
        "plan(x, out=y)": lambda: plan(x, out=y),
        "A @ A": lambda: A @ A,
        "matmul(S, x)": lambda: sps.matmul(S, x),
        "SciPy's S @ x": lambda: S @ x,
    }
    seconds = {
        name: min(timeit.repeat(call, number=2000, repeat=9)) / 2000 for name, call in calls.items()
    }
    added = [import_seconds("numpy, sparsum") - import_seconds("numpy") for _ in range(15)]
    seconds["import, after NumPy"] = statistics.median(added)
    for name, value in seconds.items():
        print(f"{name:<22}{1e6 * value:10.2f} µs")
    return {"overhead": {"seconds": seconds}}


def main() -> None:
    suites = {"overhead": overhead, "scipy": against_scipy, "cupy": against_cupy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    report = {title: table for name in arguments.suites for title, table in suites[name]().items()}
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
