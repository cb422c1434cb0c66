"""Lends SciPy's arrays to Sparsum for one call, and gives Sparsum's results SciPy's form.

A handle always has the rows that SciPy stores, so that of a CSC matrix is the transpose. Nothing is
kept between calls, since the program may change any array in place.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from sparsum import _core
from sparsum._array import Array
from sparsum._dlpack import borrow_numpy
from sparsum._reductions import reduce
from sparsum.scipy._gates import DeclinedError

LIMIT = 2**31 - 1
TYPES = {
    np.dtype(name): name
    for name in ("bool", "int32", "int64", "float32", "float64", "complex64", "complex128")
}


def require(holds: Any, reason: str) -> None:
    if not holds:
        raise DeclinedError(reason)


def served_type(dtype: Any) -> str:
    if (name := TYPES.get(np.dtype(dtype))) is None:
        raise DeclinedError(f"the type {np.dtype(dtype)}")
    return name


def lent(x: Any, dtype: Any = None) -> _core.Array:
    """Returns a handle on an array, or on a copy of it in another type."""
    x = np.asarray(x)
    name = served_type(x.dtype if dtype is None else dtype)
    handle = borrow_numpy(x if x.dtype in TYPES else x.astype(name), may_copy=True)
    return handle if handle.dtype() == name else handle.astype(name)


def lent_whole(x: Any, dtype: Any = None) -> _core.Array:
    """Like `lent`, for a row-major array without gaps. NumPy would copy on one core."""
    handle = lent(x, dtype)
    return handle if np.asarray(x).flags.c_contiguous else handle.copy()


class Stored:
    """The arrays of a CSR or CSC matrix, as handles. Without a `dtype`, it has no values."""

    def __init__(self, a: Any, dtype: Any = None) -> None:
        require(a.format in ("csr", "csc"), f"the format {a.format}")
        require(a.ndim == 2, "one dimension")
        self.shape = rows, cols = a.shape if a.format == "csr" else a.shape[::-1]
        is_whole = a.indptr.shape == (rows + 1,) and a.indptr[0] == 0
        self.nnz = nnz = int(a.indptr[-1]) if is_whole else -1
        require(0 <= nnz <= min(len(a.indices), len(a.data)), "inconsistent arrays")
        require(min(rows, cols) > 0, "no rows or columns")
        require(max(rows, cols, nnz) <= LIMIT, "2^31 rows, columns or entries")
        require(a.indptr.dtype.kind == a.indices.dtype.kind == "i", "the type of the indices")
        self.offsets, self.indices = lent_whole(a.indptr), lent_whole(a.indices[:nnz])
        self.values = None if dtype is None else lent_whole(a.data[:nnz], dtype)

    def as_foreign(self) -> Any:
        return self.shape[1], self.offsets, self.indices, self.values

    def trusted(self) -> _core.Matrix:
        """Only products with dense arrays and the transpose take rows that are not canonical."""
        indices = self.indices.astype("int32")
        arrays = self.offsets, indices, self.values
        return _core.Matrix.from_compressed(False, self.shape, *arrays, False, False)

    def is_canonical(self) -> bool:
        """Also checks that the offsets and the indices are in range."""
        return _core.is_canonical(self.shape[1], self.offsets, self.indices)

    def checked(self) -> _core.Matrix:
        self.is_canonical()
        return self.trusted()

    def in_order(self) -> _core.Matrix:
        """For calls that cost less than a sort."""
        require(self.is_canonical(), "unsorted or repeated entries")
        return self.trusted()

    def summed(self) -> _core.Matrix:
        """Sorts the rows and adds up repeats, in a copy."""
        if self.is_canonical():
            return self.trusted()
        arrays = self.offsets, self.indices, self.values
        return _core.Matrix.from_compressed(False, self.shape, *arrays, True, True)

    def sorted(self) -> _core.Matrix:
        handle = self.summed()
        require(handle.nnz() == self.nnz, "repeated entries")
        return handle


def is_finite(values: Any) -> bool:
    """A sum that overflows counts as not finite."""
    return values.dtype()[0] not in "fc" or bool(np.isfinite(reduce(Array(values)).item()))


def without_zeros(handle: _core.Matrix) -> _core.Matrix:
    values = handle.values()
    assert values is not None
    return handle if _core.count_different(values, 0) == handle.nnz() else _core.prune(handle, 0.0)


def arrays_of(handle: _core.Matrix, index_type: Any, *operands: Any) -> tuple[Any, ...]:
    """Returns `data`, `indices` and `indptr`, which share no memory with the operands."""
    name, values = served_type(index_type), handle.values()
    assert values is not None
    parts = values, handle.indices().astype(name), handle.offsets().astype(name)
    given = [array for a in operands for array in (a.data, a.indices, a.indptr)]
    arrays = [part.numpy(True) for part in parts]
    return tuple(
        x.copy() if any(np.may_share_memory(x, theirs) for theirs in given) else x for x in arrays
    )


def like(a: Any, handle: _core.Matrix, index_type: Any, *others: Any) -> Any:
    """Returns a result in the class and the format of `a`."""
    shape = handle.shape() if a.format == "csr" else handle.shape()[::-1]
    return a.__class__(arrays_of(handle, index_type, a, *others), shape=shape)


def index_type_of(*operands: Any, most: int = 0) -> Any:
    arrays = [array for a in operands for array in (a.indptr, a.indices)]
    return operands[0]._get_index_dtype(arrays, maxval=most)
