"""Times each call that the drop-in serves beside cuSPARSE's own, in one process and on the same
CuPy arrays. Buffers are allocated, and descriptors made, off the clock."""

from __future__ import annotations

import argparse
import ctypes
import functools
import importlib
import json
import statistics
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmark import Table, matrices, summarised

SUITE = ["stencil7:200", "fem3:56", "band:8388608:4:3000", "uniform:4194304:16", "rmat:21"]
INT32, FLOAT64 = 2, 1  # As cusparseIndexType_t and cudaDataType number them.
COO_ALG2, CSR_ALG2, SPMM_ALG3 = 4, 3, 12  # The algorithms whose bits repeat.

# A call's name, what starts it, and the arrays that it writes.
Job = tuple[str, Callable[[], None], list[Any]]


class Library:
    """cuSPARSE or the drop-in, with a handle."""

    def __init__(self, path: str) -> None:
        self.cupy: Any = importlib.import_module("cupy")
        self.library = ctypes.CDLL(path)
        self.handle = self.made("Create")

    def bound(self, name: str, *arguments: Any) -> Callable[[], None]:
        function = getattr(self.library, f"cusparse{name}")
        plain = [ctypes.c_void_p(x.data.ptr) if hasattr(x, "dtype") else x for x in arguments]

        def call(_kept: Any = arguments) -> None:
            if status := function(*plain):
                raise RuntimeError(f"cusparse{name} gave status {status}")

        return call

    def made(self, name: str, *arguments: Any, sizes: tuple[int, ...] = ()) -> ctypes.c_void_p:
        descriptor = ctypes.c_void_p()
        self.bound(name, ctypes.byref(descriptor), *map(ctypes.c_int64, sizes), *arguments)()
        return descriptor

    def buffer(self, name: str, *arguments: Any) -> Any:
        size = ctypes.c_size_t()
        self.bound(name, self.handle, *arguments, ctypes.byref(size))()
        return self.cupy.empty(size.value, "uint8")

    def dense(self, x: Any) -> ctypes.c_void_p:
        return self.made("CreateDnVec", x, FLOAT64, sizes=(x.size,))


def scalar(value: float) -> Any:
    return ctypes.byref(ctypes.c_double(value))


def rescaled(values: Any, multiply: Callable[[], None]) -> None:
    """Every value changes before the product, on the clock for both."""
    values *= -1
    multiply()


def products(lib: Library, A: Any, base: int) -> Iterator[Job]:
    sizes = (*A.shape, A.nnz)
    x, y = lib.cupy.linspace(1, 2, A.shape[1]), lib.cupy.empty(A.shape[0])
    offsets, rows, columns = A.indptr + base, A.tocoo().row + base, A.indices + base
    values = A.data.copy()
    for name, op, algorithm in [
        ("SpMV", 0, 0),
        ("SpMV ALG2", 0, CSR_ALG2),
        ("SpMV preprocessed", 0, 0),
        ("SpMV COO", 0, 0),
        ("SpMV COO ALG2", 0, COO_ALG2),
        ("SpMV T preprocessed", 1, 0),
    ]:
        if "COO" in name:
            a = lib.made("CreateCoo", rows, columns, values, INT32, base, FLOAT64, sizes=sizes)
        else:
            a = lib.made(
                "CreateCsr", offsets, columns, values, INT32, INT32, base, FLOAT64, sizes=sizes
            )
        arguments = (op, scalar(1), a, lib.dense(x), scalar(0), lib.dense(y), FLOAT64, algorithm)
        buffer = lib.buffer("SpMV_bufferSize", *arguments)
        if "preprocessed" in name:
            lib.bound("SpMV_preprocess", lib.handle, *arguments, buffer)()
        multiply = lib.bound("SpMV", lib.handle, *arguments, buffer)
        yield name, multiply, [y]
        if op:
            yield f"{name}, new values", functools.partial(rescaled, values, multiply), [y]
        lib.bound("DestroySpMat", a)()


def dense_products(lib: Library, A: Any, base: int) -> Iterator[Job]:
    """SpMM and SDDMM, 32 wide. cuSPARSE's SDDMM and its third algorithm for SpMM are repeatable."""
    cupy, (m, n), width = lib.cupy, A.shape, 32
    arrays = A.indptr + base, A.indices + base
    for order, layout in ((2, "rows"), (1, "columns")):

        def dense(x: Any, rows: int, order: int = order) -> ctypes.c_void_p:
            pitch = width if order == 2 else rows
            return lib.made("CreateDnMat", x, FLOAT64, order, sizes=(rows, width, pitch))

        values, y = A.data.copy(), cupy.empty(m * width)
        x = cupy.linspace(1, 2, n * width)
        a = lib.made("CreateCsr", *arrays, values, INT32, INT32, base, FLOAT64, sizes=(m, n, A.nnz))
        X, Y = dense(x, n), dense(y, m)
        for name, label, arguments, result in (
            ("SpMM", "", (0, 0, scalar(1), a, X, scalar(0), Y, FLOAT64, 0), y),
            ("SpMM", " ALG3", (0, 0, scalar(1), a, X, scalar(0), Y, FLOAT64, SPMM_ALG3), y),
            ("SDDMM", "", (0, 1, scalar(1), X, X, scalar(0), a, FLOAT64, 0), values),
        ):
            buffer = lib.buffer(f"{name}_bufferSize", *arguments)
            lib.bound(f"{name}_preprocess", lib.handle, *arguments, buffer)()
            call = lib.bound(name, lib.handle, *arguments, buffer)
            yield f"{name}{label} by {layout}", call, [result]
        lib.bound("DestroySpMat", a)()


def conversions(lib: Library, A: Any, base: int) -> Iterator[Job]:
    cupy, (m, n), nnz = lib.cupy, A.shape, A.nnz
    a = (A.data, A.indptr + base, A.indices + base)
    t = [cupy.empty(nnz), cupy.empty(n + 1, "int32"), cupy.empty(nnz, "int32")]
    turning = (m, n, nnz, *a, *t, FLOAT64, 1, base, 1)
    buffer = lib.buffer("Csr2cscEx2_bufferSize", *turning)
    yield "Csr2cscEx2", lib.bound("Csr2cscEx2", lib.handle, *turning, buffer), t

    kind, count = lib.made("CreateMatDescr"), ctypes.byref(ctypes.c_int())
    lib.bound("SetMatIndexBase", kind, base)()
    c = [cupy.zeros(2 * nnz), cupy.empty(m + 1, "int32"), cupy.zeros(2 * nnz, "int32")]
    adding = (m, n, scalar(1), kind, nnz, *a, scalar(2), kind, nnz, *t, kind, *c)
    buffer = lib.buffer("Dcsrgeam2_bufferSizeExt", *adding)
    counting = (m, n, kind, nnz, *a[1:], kind, nnz, *t[1:], kind, c[1], count, buffer)
    yield "Xcsrgeam2Nnz", lib.bound("Xcsrgeam2Nnz", lib.handle, *counting), [c[1]]
    yield "Dcsrgeam2", lib.bound("Dcsrgeam2", lib.handle, *adding, buffer), c

    rows = A.tocoo().row + base
    yield "Xcoo2csr", lib.bound("Xcoo2csr", lib.handle, rows, nnz, m, c[1], base), [c[1]]


def movements(lib: Library, A: Any, base: int) -> Iterator[Job]:
    cupy, nnz = lib.cupy, A.nnz
    order = cupy.empty(nnz, "int32")
    yield (
        "IdentityPermutation",
        lib.bound("CreateIdentityPermutation", lib.handle, nnz, order),
        [order],
    )

    # The transposed positions, which are put back before each sort, on the clock for both.
    given = cupy.stack([A.indices, A.tocoo().row, order])
    sorting = given.copy()
    positions = (*A.shape, nnz, sorting[0], sorting[1])
    buffer = lib.buffer("Xcoosort_bufferSizeExt", *positions)
    sort = lib.bound("XcoosortByRow", lib.handle, *positions, sorting[2], buffer)

    def sort_afresh() -> None:
        sorting[...] = given
        sort()

    yield "XcoosortByRow", sort_afresh, [sorting]

    places, picked, spread = sorting[2] + base, cupy.empty(nnz), cupy.empty(nnz)
    picks = lib.made("CreateSpVec", places, picked, INT32, base, FLOAT64, sizes=(nnz, nnz))
    yield "Gather", lib.bound("Gather", lib.handle, lib.dense(A.data), picks), [picked]
    yield "Scatter", lib.bound("Scatter", lib.handle, picks, lib.dense(spread)), [spread]


def race(ours: Job, theirs: Job, cupy: Any, rounds: int) -> dict[str, float]:
    def seconds(job: Job, calls: int) -> float:
        def work() -> None:
            for _ in range(calls):
                job[1]()
            cupy.cuda.Device().synchronize()

        cupy.cuda.Device().synchronize()
        return timeit.timeit(work, number=1) / calls

    counts = [int(0.005 / min(seconds(job, 1), seconds(job, 1))) + 1 for job in (ours, theirs)]
    for mine, peer in zip(ours[2], theirs[2], strict=True):
        if not cupy.allclose(mine, peer, rtol=1e-10, atol=0):
            raise RuntimeError(f"{ours[0]}: the results differ")
    samples = [(seconds(ours, counts[0]), seconds(theirs, counts[1])) for _ in range(rounds)]
    mine, peer = (statistics.median(column) for column in zip(*samples, strict=True))
    return {"sparsum": mine, "peer": peer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libsparsum_cusparse.so")
    parser.add_argument("matrices", nargs="*", default=SUITE, help="square ones")
    parser.add_argument("--real", default="libcusparse.so.12")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    sparse = importlib.import_module("cupyx.scipy.sparse")
    theirs, ours = Library(arguments.real), Library(str(arguments.library.resolve()))

    tables: dict[str, Table] = {}
    for name, matrix in matrices(arguments.matrices):
        A = sparse.csr_matrix(matrix)
        for base in (0, 1):
            for jobs in (products, dense_products, conversions, movements):
                for mine, peer in zip(jobs(ours, A, base), jobs(theirs, A, base), strict=True):
                    table = tables.setdefault(f"{mine[0]}, base {base}", {})
                    table[name] = race(mine, peer, ours.cupy, arguments.rounds)
    for title, table in tables.items():
        print(
            *(
                f"{1e3 * t['sparsum']:.3g} ms {t['peer'] / t['sparsum']:.2f}x"
                for t in table.values()
            ),
            sep=" | ",
        )
        summarised(title, table)
    if arguments.json:
        arguments.json.write_text(json.dumps(tables, indent=1))


if __name__ == "__main__":
    main()
