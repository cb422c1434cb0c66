"""Solves with a triangular matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import dense_handle, dense_out, dense_result
from sparsum._device import Device
from sparsum._exchange import sparse_handle
from sparsum._matrix import Shape, SparseMatrix
from sparsum._sources import Source
from sparsum._types import DTYPES, optional_type_name


def _options(
    lower: bool | None, unit_diagonal: bool, dtype: DTypeLike | None
) -> _core.TriangularOptions:
    if not isinstance(lower, bool | np.bool_ | None):
        raise TypeError(f"lower must be True, False or None, not {type(lower).__name__}")
    return _core.TriangularOptions.make(
        None if lower is None else bool(lower), bool(unit_diagonal), optional_type_name(dtype)
    )


def solve_triangular(
    a: Any,
    b: Any,
    /,
    *,
    lower: bool | None = None,
    unit_diagonal: bool = False,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Any:
    """Solves A x = b for a triangular A, and returns x.

    - `a` is a sparse matrix. Give `a.T` or `a.H` to solve with the transpose or the adjoint.
    - `b` is a vector, or has one column for each right-hand side.
    - `lower` selects the lower or the upper triangle, and the other is then ignored. By default the
      matrix must be triangular, and its pattern tells which kind it is.
    - `unit_diagonal` makes every diagonal element count as one. Without it, a zero on the diagonal
      is an error.
    - `dtype` is the type to compute in. By default, the types of A and b are promoted.
    - `out` is an existing array that receives x. It may be b.

    >>> L = sps.SparseMatrix.from_dense([[2.0, 0.0], [1.0, 4.0]])
    >>> sps.solve_triangular(L, [2.0, 9.0])
    array([1., 2.])
    """
    how = _options(lower, unit_diagonal, dtype)
    x = _core.solve_triangular(sparse_handle(a), dense_handle(b), how, dense_out(out))
    return dense_result(x, out)


class TriangularPlan:
    """A triangular matrix that is analysed for many solves. Call the plan with each b.

    The arguments are those of `solve_triangular`. The default `dtype` is the type of A. The plan
    picks up changes that you or another library make to the matrix's values. After a Sparsum
    operation overwrites the values, the plan refuses to run until you call `update`.

    >>> L = sps.SparseMatrix.from_dense([[2.0, 0.0], [1.0, 4.0]])
    >>> plan = sps.TriangularPlan(L)
    >>> plan.update(2 * L)
    >>> plan([2.0, 9.0])
    array([0.5, 1. ])
    """

    __slots__ = ("__weakref__", "_handle", "_source")

    def __init__(
        self,
        a: Any,
        /,
        *,
        lower: bool | None = None,
        unit_diagonal: bool = False,
        dtype: DTypeLike | None = None,
    ) -> None:
        self._source = Source(a, compares_indices=True)
        how = _options(lower, unit_diagonal, dtype)
        self._handle = _core.TriangularPlan.make(self._source.handle, how)

    def __call__(self, b: Any, /, *, out: Any = None) -> Any:
        """Solves A x = b, and returns x. `out` receives x, and may be b."""
        if self._source.has_changed():
            self.update(self._source.matrix)
        return dense_result(self._handle.run(dense_handle(b), dense_out(out)), out)

    def update(self, a: Any, /) -> None:
        """Replaces the plan's values with those of `a`, which must have the planned pattern."""
        source = Source(a, compares_indices=True)
        self._handle.update(source.handle)
        self._source = source

    @property
    def device(self) -> Device:
        """The device that holds the plan."""
        return SparseMatrix(self._source.handle).device

    @property
    def shape(self) -> Shape:
        """The numbers of rows and columns of the plan's matrix."""
        return self._source.handle.shape()

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in which the plan computes."""
        return DTYPES[self._handle.dtype()]
