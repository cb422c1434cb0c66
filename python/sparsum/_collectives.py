"""The operations of `sparsum.mpi`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from sparsum import _core, _solve
from sparsum._array import dense_result
from sparsum._distributed import (
    DistributedMatrix,
    DistributedVector,
    Wrapper,
    matrix_by,
    matrix_handle,
    ranks_in,
    vector_by,
    vector_handle,
    wrapped,
)
from sparsum._io import FileOptions, file_options, id_array
from sparsum._matrix import SparseMatrix, combination
from sparsum._products import sparse_limits
from sparsum._ranks import ranks_of, together
from sparsum._solve import SolveResult
from sparsum._types import choice, integer, number, text

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]


def read(
    path: Path, /, *, comm: Any = None, combine: str = "plus", **options: Unpack[FileOptions]
) -> DistributedMatrix:
    """Reads any file that `sparsum.read` does, with its options, into a `DistributedMatrix`.

    No rank holds the whole matrix. The ranks parse a Matrix Market file together. Rank 0 parses any
    other file in pieces, and sends them on.

    - `comm` is an mpi4py communicator. The default is COMM_WORLD.
    - `combine` merges repeated entries. It is "plus", "min", "max", "first" or "last".
    """
    ranks = ranks_of(comm)
    return matrix_by(
        ranks,
        lambda: _core.DistributedMatrix.read(
            ranks,
            os.fsencode(path),
            choice("combine", combine, _core.Combine),
            file_options(options, _core.FileDetails()),
        ),
    )


def read_graph(
    path: Path,
    /,
    *,
    comm: Any = None,
    undirected: bool = False,
    relabel: bool = False,
    combine: str | None = None,
    **options: Unpack[FileOptions],
) -> Any:
    """Reads a graph as `sparsum.read_graph` does, and shares it out over `comm` as `read` does.

    With `relabel=True`, the result is the pair (matrix, ids). Rank 0 gets the ids of all vertices,
    and the other ranks get None.
    """
    ranks = ranks_of(comm)
    ids = None

    def work() -> _core.DistributedMatrix:
        nonlocal ids
        how = bool(undirected), bool(relabel), combination(combine)
        file = file_options(options, _core.FileDetails())
        handle, ids = _core.DistributedMatrix.read_graph(ranks, os.fsencode(path), *how, file)
        return handle

    A = matrix_by(ranks, work)
    return (A, None if ids is None else id_array(ids)) if relabel else A


def generate(specification: str, /, *, comm: Any = None) -> DistributedMatrix:
    """Returns the matrix of `sparsum.generate`, distributed over the ranks of `comm`.

    Each rank generates its own rows, on the CPU. The default communicator is COMM_WORLD.
    """
    ranks = ranks_of(comm)
    return matrix_by(
        ranks,
        lambda: _core.DistributedMatrix.generate(ranks, text("the specification", specification)),
    )


def write(path: Path, a: DistributedMatrix, /) -> None:
    """Writes `a` as a Matrix Market file. A name such as "A.mtx.gz" selects compression."""
    together(ranks_in(a), lambda: matrix_handle(a).write(os.fsencode(path)))


def gather(x: DistributedMatrix | DistributedVector, /) -> Any:
    """Returns the whole matrix or vector on the CPU of rank 0. Other ranks get no rows."""
    ranks = ranks_in(x)
    if isinstance(x, DistributedMatrix):
        return SparseMatrix(together(ranks, x._handle.gather))
    return dense_result(together(ranks, x._handle.gather))


def redistribute(x: DistributedVector, /, local_size: int) -> DistributedVector:
    """Returns the vector `x` redistributed so that this rank holds `local_size` elements."""
    return vector_by(
        ranks_in(x), lambda: vector_handle(x).redistribute(integer("local_size", local_size))
    )


def balance(a: DistributedMatrix, /) -> DistributedMatrix:
    """Returns `a` redistributed so that all ranks hold about the same number of entries."""
    return matrix_by(ranks_in(a), lambda: matrix_handle(a).balance())


def dot(x: DistributedVector, y: DistributedVector, /) -> complex:
    """Returns the sum of conj(x) · y. The result is a float if both vectors are real."""
    total = together(ranks_in(x), lambda: vector_handle(x).dot(vector_handle(y)))
    return total if "c" in (x.dtype.kind, y.dtype.kind) else total.real


def norm(x: DistributedVector, /) -> float:
    """Returns the Euclidean norm of `x`."""
    return together(ranks_in(x), lambda: vector_handle(x).norm())


def matmul(
    a: DistributedMatrix,
    b: DistributedMatrix | DistributedVector,
    /,
    *,
    alpha: complex | None = None,
    beta: complex | None = None,
    out: DistributedVector | None = None,
    memory_limit: float | None = None,
    top_k: int | None = None,
    threshold: float | None = None,
) -> Any:
    """Returns alpha · a @ b + beta · out, where b is a distributed vector or matrix.

    - `alpha` scales the product. The default is 1.
    - `out` receives the result, and `beta` scales its previous contents. Both are only for a
      product with a vector. `out` must be distributed like `a.local_rows`.
    - `memory_limit`, `top_k` and `threshold` are as in `sparsum.matmul`, and are only for a product
      of two matrices. The memory limit applies to each rank's local product.
    """

    def with_matrix() -> _core.DistributedMatrix:
        if beta is not None or out is not None:
            raise TypeError("beta and out are only for a product with a vector; see SpgemmPlan")
        options = number(alpha), *sparse_limits(memory_limit, top_k, threshold)
        return matrix_handle(a).spgemm(matrix_handle(b), *options)

    def with_vector() -> _core.DistributedVector:
        if (memory_limit, top_k, threshold) != (None, None, None):
            raise TypeError("memory_limit, top_k and threshold are only for a product of matrices")
        target = None if out is None else vector_handle(out)
        return matrix_handle(a).spmv(vector_handle(b), number(alpha), number(beta), target)

    if isinstance(b, DistributedMatrix):
        return matrix_by(ranks_in(a), with_matrix)
    y = vector_by(ranks_in(a), with_vector)
    return y if out is None else out


class SpgemmPlan:
    """A plan for repeating the product a @ b with new values on the same patterns.

    The plan finds the product's pattern, and the rows that each rank must fetch, only once.
    """

    __slots__ = ("_handle", "_ranks")

    def __init__(self, a: DistributedMatrix, b: DistributedMatrix, /) -> None:
        self._ranks = ranks_in(a)
        self._handle = together(
            self._ranks, lambda: _core.DistributedPlan.make(matrix_handle(a), matrix_handle(b))
        )

    def __call__(
        self, a: DistributedMatrix, b: DistributedMatrix, /, *, out: DistributedMatrix | None = None
    ) -> DistributedMatrix:
        """Returns a @ b, for operands with the planned patterns and distribution.

        `out` is an earlier result of this plan, whose values are overwritten.
        """

        def work() -> _core.DistributedMatrix:
            target = None if out is None else matrix_handle(out)
            return self._handle.run(matrix_handle(a), matrix_handle(b), target)

        c = matrix_by(self._ranks, work)
        return c if out is None else out


def transpose(a: DistributedMatrix, /) -> DistributedMatrix:
    """Returns the transpose as a new matrix, stored by rows. `a.T` is a view that costs nothing."""
    return matrix_by(ranks_in(a), lambda: matrix_handle(a).transpose())


def add(
    a: Wrapper, b: Wrapper, /, *, alpha: complex | None = None, beta: complex | None = None
) -> Wrapper:
    """Returns alpha · a + beta · b for two matrices or two vectors, distributed like `a`.

    Both scalars are 1 by default.
    """
    ranks = ranks_in(a)
    handle: Any = vector_handle if isinstance(a, DistributedVector) else matrix_handle
    total = together(ranks, lambda: handle(a).add(handle(b), number(alpha), number(beta)))
    return wrapped(type(a), ranks, total)


def own_part(a: DistributedMatrix, x: Any) -> Any:
    """Returns this rank's part of `x` if `x` is distributed, and otherwise `x` itself."""
    return redistribute(x, len(a.local_rows)).local if isinstance(x, DistributedVector) else x


def solve(
    a: DistributedMatrix,
    b: DistributedVector,
    /,
    *,
    method: str = "auto",
    preconditioner: Any = "auto",
    restart: int | None = None,
    dtype: DTypeLike | None = None,
    rtol: float | None = None,
    atol: float = 0,
    max_iterations: int | None = None,
    guess: Any = None,
    callback: _solve.Callback | None = None,
    callback_interval: int = 1,
    out: Any = None,
) -> SolveResult:
    """Solves the distributed system A x = b, and returns a `SolveResult` with a distributed x.

    The options are those of `sparsum.solve`, with these differences:

    - `preconditioner` is local. Each rank passes its own, which acts on its `local_rows`. A
      description is built from the rank's diagonal block, except that `Multigrid` spans all ranks.
    - There is no direct solver, and b is one vector.
    - `guess` and `out` are distributed vectors, or local arrays for this rank's `local_rows`. A
      distributed `out` must be distributed like the matrix's rows.
    """
    facts: list[Any] = []

    def work() -> _core.DistributedVector:
        operands = _solve.Operands(None, preconditioner, borrow=True)
        how = operands.options(method, restart, dtype)
        if isinstance(out, DistributedVector) and out.local_range != a.local_rows:
            raise ValueError("solve: out must be in the blocks of the matrix's rows")
        options = _solve.options_of(
            rtol,
            atol,
            max_iterations,
            own_part(a, guess),
            callback,
            callback_interval,
            own_part(a, out),
        )
        fields = matrix_handle(a).solve(vector_handle(b), how, options)
        facts.extend(fields)
        return fields[0]

    x = vector_by(ranks_in(a), work)
    return _solve.result_of(x, tuple(facts))
