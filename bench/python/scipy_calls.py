"""Times each call that `sparsum.scipy` can serve, by size. Its table takes its limits from this.

A cell is SciPy's time divided by the time with the adapter, which here serves every size. The
first figure is for a mesh, and the second for a graph with hubs.
"""

from __future__ import annotations

import argparse
import math
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse import csgraph, linalg

import sparsum as sps
import sparsum.scipy


def calls_on(A: Any) -> dict[str, Callable[[], Any]]:
    random, rows = np.random.default_rng(0), A.shape[0]
    x, X, wide = (random.random((rows, *more)) for more in ((), (10,), (64,)))
    C, coo, B = A.tocsc(), A.tocoo(), A[random.permutation(rows)]
    long = scipy.sparse.csr_array((A.data, A.indices.astype(int), A.indptr.astype(int)), A.shape)
    order, picks = random.permutation(A.nnz), random.permutation(rows)[: rows // 2]
    triplets = coo.data[order], (coo.row[order], coo.col[order])
    diagonal = scipy.sparse.diags_array(x, format="csr")
    symmetric, few = A + A.T, A[: rows // 8]
    lower = scipy.sparse.tril(A, format="csr") + diagonal + 100 * diagonal.sign()
    return {
        "A @ x": lambda: A @ x,
        "A @ x, int64": lambda: long @ x,
        "x @ A": lambda: x @ A,
        "A @ X, 10": lambda: A @ X,
        "A.T @ X, 10": lambda: A.T @ X,
        "A.T @ X, 64": lambda: A.T @ wide,
        "D @ A": lambda: diagonal @ A,
        "A[:few] @ A": lambda: few @ A,
        "A + B": lambda: A + B,
        "A * B": lambda: A * B,
        "sum": lambda: A.sum(axis=1),
        "tocsr": lambda: C.tocsr(copy=False),
        "assemble": lambda: scipy.sparse.csr_array(triplets, A.shape),
        "assemble, sorted": lambda: scipy.sparse.csr_array((coo.data, coo.coords), A.shape),
        "A[picks]": lambda: A[picks],
        "A[:, picks]": lambda: A[:, picks],
        "A[:half]": lambda: A[: rows // 2],
        "A[i, j]": lambda: A[triplets[1]],
        "triangular": lambda: linalg.spsolve_triangular(lower, x),
        "components": lambda: csgraph.connected_components(A),
        "dijkstra": lambda: csgraph.dijkstra(A, indices=int(coo.row[A.nnz // 2])),
        "spanning tree": lambda: csgraph.minimum_spanning_tree(symmetric),
        "eigsh": lambda: linalg.eigsh(symmetric),
        "svds": lambda: linalg.svds(A),
    }


def seconds(call: Callable[[], Any]) -> float:
    once = timeit.timeit(call, number=1)
    return min([once, *timeit.repeat(call, number=1, repeat=min(int(0.05 / once), 30))])


def ratio(call: Callable[[], Any]) -> float:
    theirs = seconds(call)
    sparsum.scipy.enable(min_entries=0)
    call()
    ours = seconds(call)
    sparsum.scipy.disable()
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=float, nargs="*", default=[3e4, 1e5, 3e5, 1e6, 4e6])
    parser.add_argument("--spectra-up-to", type=float, default=3e5, metavar="ENTRIES")
    arguments = parser.parse_args()
    cells: dict[str, list[str]] = {}
    for entries in arguments.entries:
        names = (
            f"stencil7:{round((entries / 7) ** (1 / 3))}",
            f"rmat:{round(math.log2(entries / 14))}",
        )
        mesh, hubs = (calls_on(sps.generate(name).to_scipy()) for name in names)
        for name in mesh:
            if entries <= arguments.spectra_up_to or name not in ("eigsh", "svds"):
                cell = f"{ratio(mesh[name]):7.2f}{ratio(hubs[name]):6.2f}"
                cells.setdefault(name, []).append(cell)
    print(f"{f'{sps.thread_count()} threads':<17}", *(f"{n:13.0e}" for n in arguments.entries))
    for name, row in cells.items():
        print(f"{name:<17}", *row)


if __name__ == "__main__":
    main()
