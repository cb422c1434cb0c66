"""Dense algebra for tall, thin arrays. `matmul` and `@` give their products."""

from __future__ import annotations

from typing import Any

from sparsum import _core
from sparsum._array import dense_handle, dense_result


def gram(x: Any, y: Any = None, /) -> Any:
    """Returns Xᴴ Y, the inner products of the columns of `x` with those of `y`.

    The default `y` is `x`.

    >>> sps.gram([[1.0, 2.0], [0.0, 1.0], [1.0, 0.0]])
    array([[2., 2.],
           [2., 5.]])
    """
    return dense_result(_core.gram(dense_handle(x), None if y is None else dense_handle(y)))


def column_norms(x: Any, /) -> Any:
    """Returns the Euclidean norm of each column of the dense array `x`.

    >>> sps.column_norms([[3.0, 1.0], [4.0, 0.0]])
    array([5., 1.])
    """
    return dense_result(_core.column_norms(dense_handle(x)))


def orthonormalize(x: Any, /) -> tuple[Any, Any]:
    """Returns (q, r) with x = q @ r, where q has orthonormal columns and r is upper triangular.

    `x` must have finite values, and no more columns than rows. A column that depends on the earlier
    ones becomes some other direction, and its element on the diagonal of r is zero to rounding.

    >>> q, r = sps.orthonormalize([[3.0, 3.0], [4.0, 4.0], [0.0, 2.0]])
    >>> r.round(12)
    array([[5., 5.],
           [0., 2.]])
    """
    q, r = _core.orthonormalize(dense_handle(x))
    return dense_result(q), dense_result(r)
