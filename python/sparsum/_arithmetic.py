"""Element-wise arithmetic on sparse and dense operands, and reductions of dense ones."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import Array, dense_handle, dense_out, dense_result
from sparsum._exchange import is_sparse, sparse_handle, sparse_out, sparse_result
from sparsum._types import is_number, number, optional_type_name

_NORMS = {1: _core.Norm.one, 2: _core.Norm.two, math.inf: _core.Norm.infinity}


def dense_operand(x: Any) -> Any:
    return number(x) if is_number(x) else dense_handle(x)


def add(
    a: Any,
    b: Any,
    *,
    alpha: complex | None = None,
    beta: complex | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """alpha · a + beta · b.

    Two sparse matrices give the union of their patterns, on which cancellations stay. With a dense
    array the sum is dense. Dense arrays and numbers broadcast.

    >>> A = sps.SparseMatrix.from_dense([[0, 2], [0, 0]])
    >>> sps.add(A, A.T, beta=-1).toarray()
    array([[ 0,  2],
           [-2,  0]])
    """
    options = number(alpha), number(beta), optional_type_name(dtype)
    if is_sparse(a) and is_sparse(b):
        total = _core.add_sparse(sparse_handle(a), sparse_handle(b), *options, sparse_out(out))
        return sparse_result(total, a, b, out=out)
    for matrix, other, factor in ((a, b, alpha), (b, a, beta)):
        if is_sparse(matrix) and is_number(other):
            if other != 0:  # Python's sum starts from 0.
                raise TypeError("add: a number would fill the sparse matrix; use its to_dense()")
            return multiply(matrix, True if factor is None else factor, dtype=dtype, out=out)
    left, right = (
        sparse_handle(x).to_dense(None, None, None) if is_sparse(x) else dense_operand(x)
        for x in (a, b)
    )
    return dense_result(_core.add_dense(left, right, *options, dense_out(out)), out)


def minus_one(*operands: Any) -> int:
    """What negates in the type that these promote to. Unsigned integers wrap."""
    types = [x.dtype for x in operands if isinstance(getattr(x, "dtype", None), np.dtype)]
    is_unsigned = len(types) > 0 and np.result_type(*types) == np.uint32
    return (
        2**32 - 1
        if is_unsigned and not any(isinstance(x, float | complex) for x in operands)
        else -1
    )


def subtract(a: Any, b: Any, out: Any = None) -> Any:
    a, b = (x if is_sparse(x) or is_number(x) else Array(dense_handle(x)) for x in (a, b))
    a, b = (number(x) if is_number(x) else x for x in (a, b))
    return add(a, b, beta=minus_one(a, b), out=out)


def _scale(divides: bool, a: Any, b: Any, dtype: str | None, out: Any) -> Any:
    if not is_sparse(a):
        return dense_result(
            _core.scale_dense(divides, dense_operand(a), dense_operand(b), dtype, dense_out(out)),
            out,
        )
    scaled = _core.scale_sparse(divides, sparse_handle(a), dense_operand(b), dtype, sparse_out(out))
    return sparse_result(scaled, a, out=out)


def multiply(a: Any, b: Any, *, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """a · b, element by element.

    Two sparse matrices give the intersection of their patterns. A number or a dense array scales
    the entries of one: an m × 1 array by rows, a vector by columns.

    >>> sps.multiply(sps.identity(2), np.array([3.0, 4.0])).toarray()
    array([[3., 0.],
           [0., 4.]])
    """
    name = optional_type_name(dtype)
    if not is_sparse(b):
        return _scale(False, a, b, name, out)
    if not is_sparse(a):
        return _scale(False, b, a, name, out)
    product = _core.multiply_sparse(sparse_handle(a), sparse_handle(b), name, sparse_out(out))
    return sparse_result(product, a, b, out=out)


def divide(a: Any, b: Any, *, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """a / b for a dense or scalar b, as in `multiply`. Integers are divided in float64.

    >>> sps.divide(np.array([1, 3]), 2)
    array([0.5, 1.5])
    """
    if is_sparse(b):
        raise TypeError("divide: the divisor is sparse; use its to_dense()")
    return _scale(True, a, b, optional_type_name(dtype), out)


def _scalar_result(handle: _core.Array, out: Any) -> Any:
    result = dense_result(handle, out)
    return result[0] if out is None and handle.on_cpu() else result


def reduce(x: Any, *, op: str = "plus", dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """All elements of a dense array combined by "plus", "times", "min" or "max".

    Like `dot` and `norm`, it gives a NumPy scalar on the CPU. Elsewhere it gives an `Array` of one
    element, which broadcasts like a scalar, so that nothing waits until its `item` is asked for.

    >>> int(sps.reduce(np.array([3, 9, 4]), op="max"))
    9
    """
    return _scalar_result(
        _core.reduce(dense_handle(x), op, optional_type_name(dtype), dense_out(out)), out
    )


def dot(x: Any, y: Any, *, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """The sum of conj(x) · y over two dense arrays of one shape.

    >>> float(sps.dot([1.0, 2.0], [3.0, 4.0]))
    11.0
    """
    return _scalar_result(
        _core.dot(dense_handle(x), dense_handle(y), optional_type_name(dtype), dense_out(out)), out
    )


def norm(x: Any, *, order: float = 2, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """The norm of all elements of a dense array as one vector. The order is 1, 2 or infinity.

    >>> float(sps.norm([3.0, 4.0]))
    5.0
    """
    if order not in _NORMS:
        raise ValueError(f"norm: the order is 1, 2 or infinity, not {order!r}")
    return _scalar_result(
        _core.norm(dense_handle(x), _NORMS[order], optional_type_name(dtype), dense_out(out)), out
    )
