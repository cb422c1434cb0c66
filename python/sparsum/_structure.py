"""Matrices made from parts of others. SciPy's matrices give SciPy's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._algebra import Operator, optional_operator
from sparsum._array import asarray, dense_on, dense_result
from sparsum._device import DeviceLike, device_handle
from sparsum._exchange import sparse_handle, sparse_result
from sparsum._matrix import SparseMatrix
from sparsum._operands import result_of
from sparsum._subscripts import part, resolve
from sparsum._types import integer, is_number, number, optional_type_name, real, type_name


def transpose(a: Any, /, *, conjugate: bool = False, op: Operator | str | None = None) -> Any:
    """The transpose, or adjoint, in CSR with values of its own. `a.T` is a view, at no cost.

    `op` is applied to each entry of the result, as by `apply`.

    >>> sps.transpose(sps.SparseMatrix.from_dense([[1, 2]]))
    <SparseMatrix 2 x 1 with 2 entries, int64, CSR, on cpu>
    """
    return sparse_result(
        _core.transpose(sparse_handle(a), bool(conjugate), optional_operator(op)), a
    )


def extract(a: Any, /, rows: Any = None, columns: Any = None) -> Any:
    """The matrix whose entry (i, j) is a[rows[i], columns[j]].

    Each is a slice, a mask, or a list in any order, with repeats; by default, all. A lone integer
    gives that row or column as a `SparseVector`.

    >>> sps.extract(sps.from_diagonal([1, 2, 3]), [2, 0], [2, 0]).toarray()
    array([[3, 0],
           [0, 1]])
    >>> sps.extract(sps.from_diagonal([1, 2, 3]), columns=1).toarray()
    array([0, 2, 0])
    """
    handle = sparse_handle(a)
    row_picks, column_picks = (
        resolve(slice(None) if key is None else key, length, axis)
        for key, length, axis in zip(
            (rows, columns), handle.shape(), ("row", "column"), strict=True
        )
    )
    return result_of(part(handle, row_picks, column_picks), a)


def diagonal(a: Any, /, *, offset: int = 0) -> Any:
    """The positions (i, i + offset) as a dense vector, with zeros for absent entries.

    >>> sps.diagonal(sps.identity(2))
    array([1., 1.])
    """
    return dense_result(_core.diagonal(sparse_handle(a), integer("offset", offset)))


def set_diagonal(a: Any, /, values: Any, *, offset: int = 0) -> None:
    """Rewrites a diagonal, all of whose entries must be stored, from a vector or one number."""
    handle = sparse_handle(a, copy=False)
    given = number(values) if is_number(values) else dense_on(values, handle.device())
    _core.set_diagonal(handle, given, integer("offset", offset))


def from_diagonal(
    values: Any, /, *, offset: int = 0, device: DeviceLike | None = None
) -> SparseMatrix:
    """The smallest square matrix with this diagonal. Zeros are stored too.

    >>> sps.from_diagonal([5], offset=1).toarray()
    array([[0, 5],
           [0, 0]])
    """
    return SparseMatrix(
        _core.from_diagonal(asarray(values, device=device)._handle, integer("offset", offset))
    )


def identity(
    order: int, /, *, dtype: DTypeLike = "float64", device: DeviceLike = "cpu"
) -> SparseMatrix:
    """The identity matrix."""
    return SparseMatrix(
        _core.identity(integer("the order", order), type_name(dtype), device_handle(device))
    )


def tril(a: Any, /, *, offset: int = 0) -> Any:
    """The entries on and below a diagonal.

    >>> sps.tril(sps.SparseMatrix.from_dense([[1, 2], [3, 4]]), offset=-1).toarray()
    array([[0, 0],
           [3, 0]])
    """
    return sparse_result(_core.tril(sparse_handle(a), integer("offset", offset)), a)


def triu(a: Any, /, *, offset: int = 0) -> Any:
    """The entries on and above a diagonal."""
    return sparse_result(_core.triu(sparse_handle(a), integer("offset", offset)), a)


def prune(a: Any, /, *, tolerance: float = 0.0) -> Any:
    """Drops the entries whose magnitude is at most the tolerance. NaN stays.

    >>> A = sps.identity(3)
    >>> (A - A).nnz, sps.prune(A - A).nnz
    (3, 0)
    """
    return sparse_result(_core.prune(sparse_handle(a), real("tolerance", tolerance)), a)


def vstack(parts: Iterable[Any], /, *, dtype: DTypeLike | None = None) -> Any:
    """The parts one below another.

    >>> sps.vstack([sps.identity(2), sps.identity(2)]).shape
    (4, 2)
    """
    parts = list(parts)
    return sparse_result(
        _core.vstack([sparse_handle(x) for x in parts], optional_type_name(dtype)), *parts
    )


def hstack(parts: Iterable[Any], /, *, dtype: DTypeLike | None = None) -> Any:
    """The parts side by side."""
    parts = list(parts)
    return sparse_result(
        _core.hstack([sparse_handle(x) for x in parts], optional_type_name(dtype)), *parts
    )


def kron(
    a: Any, b: Any, /, *, op: Operator | str | None = None, dtype: DTypeLike | None = None
) -> Any:
    """The Kronecker product: a[i, j] · b, or `op`, for each entry of a.

    >>> sps.kron(sps.identity(2), sps.SparseMatrix.from_dense([[1, 2]])).toarray()
    array([[1., 2., 0., 0.],
           [0., 0., 1., 2.]])
    """
    options = optional_operator(op), optional_type_name(dtype)
    return sparse_result(_core.kron(sparse_handle(a), sparse_handle(b), *options), a, b)
