"""Products, sums and the operations on two matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import issparse

from sparsum import _core
from sparsum.scipy._operands import (
    Stored,
    index_type_of,
    is_finite,
    lent,
    lent_whole,
    like,
    require,
    without_zeros,
)

# The semiring, mask, alpha, beta, accumulate and dtype of a plain product.
_PLAIN = (None, None, None, None, None, None)


def _product_type(a: Any, b: Any) -> Any:
    require(not isinstance(b, np.ma.MaskedArray), "a masked array")
    return np.promote_types(a.dtype, b.dtype)


def _times_array(a: Any, x: Any, shape: tuple[int, ...]) -> Any:
    dtype = _product_type(a, x)
    stored = Stored(a, dtype)
    require(x.shape == (a.shape[1], *shape), "another shape")
    y = np.empty((a.shape[0], *shape), dtype)
    given, out = lent_whole(x, dtype), lent(y)
    is_real = dtype.kind == "f"
    if a.format == "csc":
        if is_real and _core.foreign_transposed_times(stored.as_foreign(), given, out):
            return y
        matrix = stored.checked().T().to_csr() if shape else stored.checked().T()
    elif is_real and not shape:
        _core.foreign_times_vector(stored.as_foreign(), given, out)
        return y
    else:  # Like SciPy, this trusts the indices. A check would take half as long as the product.
        matrix = stored.trusted()
    _core.times_dense(matrix, given, *_PLAIN, None, out, None)
    return y


def times_vector(a: Any, x: Any) -> Any:
    return _times_array(a, x, ())


def times_dense(a: Any, x: Any) -> Any:
    return _times_array(a, x, x.shape[-1:])


def times_sparse(a: Any, b: Any) -> Any:
    require(a.format in ("csr", "csc") and a.ndim == b.ndim == 2, "the format")
    b = a.__class__(b)
    dtype = _product_type(a, b)
    left, right = (Stored(x, dtype).sorted() for x in ((a, b) if a.format == "csr" else (b, a)))
    product = _core.times_sparse(left, right, *_PLAIN, None, None, None, None)
    require(product.nnz() > 0, "an empty result")
    return like(a, without_zeros(product), index_type_of(a, b, most=product.nnz()), b)


def times_sparse_to_dense(A: Any, B: Any, out: Any = None) -> Any:
    """Serves scikit-learn's own product, which its distances and kernels use."""
    require(issparse(A) and issparse(B) and out is None, "the arguments")
    require({A.format, B.format} <= {"csr", "csc"} and A.ndim == B.ndim == 2, "the format")
    require(
        A.dtype == B.dtype and A.dtype.kind == "f" and A.shape[1] == B.shape[0], "the arguments"
    )
    left, right = (Stored(x.tocsr(), x.dtype) for x in (A, B))
    left.is_canonical()
    right.is_canonical()
    product = np.empty((A.shape[0], B.shape[1]), A.dtype)
    _core.foreign_times_foreign(left.as_foreign(), right.as_foreign(), lent(product))
    return product


def entry_by_entry(a: Any, b: Any, op: str) -> Any:
    require(op in ("_plus_", "_minus_", "_elmul_"), "another operator")
    require(a.format in ("csr", "csc") and a.shape == b.shape, "the format")
    b = a.__class__(b)
    dtype = _product_type(a, b)
    require(op != "_minus_" or dtype.kind != "b", "the type bool")
    operands = Stored(a, dtype), Stored(b, dtype)
    # SciPy also multiplies where one entry is missing, so that an infinity gives NaN.
    if op == "_elmul_" or dtype.kind == "c":
        require(all(is_finite(x.values) for x in operands), "values that are not finite")
    left, right = (x.summed() for x in operands)
    if op == "_elmul_":
        result = _core.multiply(left, right, None, None, None, None)
    else:
        sign = -1 if op == "_minus_" else None
        result = _core.add(left, right, None, None, None, sign, None, None)
    assert isinstance(result, _core.Matrix)
    return like(a, without_zeros(result), index_type_of(a, b, most=a.nnz + b.nnz), b)


def sum_rows(a: Any, ufunc: Any, data: Any = None) -> Any:
    """Returns the stored rows that have entries, and their sums."""
    require(ufunc is np.add and data is None and a.dtype.kind in "fc", "another reduction")
    stored = Stored(a, a.dtype)
    require(stored.nnz == len(a.data), "inconsistent arrays")
    sums = _core.plain_product(stored.checked(), lent(np.ones(stored.shape[1], a.dtype)))
    require(is_finite(sums), "values that are not finite")  # NumPy warns of them.
    rows = np.flatnonzero(np.diff(a.indptr))
    return rows, sums.numpy(True)[rows]
