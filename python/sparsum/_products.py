"""The product of a sparse matrix and anything."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import dense_handle, dense_out, dense_result
from sparsum._exchange import is_sparse, sparse_handle, sparse_out, sparse_result
from sparsum._matrix import SparseMatrix
from sparsum._types import number, optional_type_name


def matmul(
    a: Any,
    b: Any,
    *,
    alpha: complex | None = None,
    beta: complex | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    memory_limit: int | None = None,
) -> Any:
    """alpha · a @ b + beta · out, where one or both are sparse.

    The operands may be any library's, and are borrowed for the call. The result is dense if either
    is. A sparse result has sorted rows, and is SciPy's if both operands are. Its `out` has the
    product's pattern or, with a `beta`, any that includes it. `memory_limit` bounds the bytes of
    scratch for it; by default, to those of the operands and the result, and 64 MB.

    >>> S = scipy.sparse.csr_array([[0.0, 1.0], [2.0, 0.0]])
    >>> sps.matmul(S, np.array([1.0, 10.0]))
    array([10.,  2.])
    >>> sps.matmul(S.T, S, alpha=0.5).toarray()
    array([[2. , 0. ],
           [0. , 0.5]])
    """
    options: tuple[Any, Any, str | None] = (None, None, None)
    if alpha is not None or beta is not None or dtype is not None:
        options = number(alpha), number(beta), optional_type_name(dtype)
    if type(b) is np.ndarray or not is_sparse(b):
        if type(a) is not SparseMatrix and not is_sparse(a):
            kinds = f"{type(a).__name__} and {type(b).__name__}"
            raise TypeError(f"matmul: one operand must be a sparse matrix, but they are {kinds}")
        return dense_result(
            _core.times_dense(sparse_handle(a), dense_handle(b), *options, dense_out(out)), out
        )
    right = sparse_handle(b)
    if not is_sparse(a):
        return dense_result(
            _core.dense_times(dense_handle(a), right, *options, dense_out(out)), out
        )
    left = right if a is b else sparse_handle(a)
    product = _core.times_sparse(left, right, *options, sparse_out(out), byte_count(memory_limit))
    return sparse_result(product, a, b, out=out, is_new=True)


def byte_count(limit: float | None) -> int | None:
    """A limit may be written as 1e9."""
    return None if limit is None else int(min(limit, 2**62))
