"""Products of sparse matrices, sparse vectors and dense arrays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._algebra import (
    Mask,
    Operator,
    Semiring,
    optional_mask,
    optional_operator,
    optional_semiring,
)
from sparsum._array import dense_handle, dense_out, dense_result
from sparsum._exchange import is_sparse, sparse_handle, sparse_out, sparse_result
from sparsum._matrix import SparseMatrix
from sparsum._operands import result_of
from sparsum._types import (
    byte_count,
    choice,
    integer,
    number,
    optional_integer,
    optional_real,
    optional_type_name,
)
from sparsum._vector import SparseVector, vector_handle

# The options of every kind of product: semiring, mask, alpha, beta, accumulate and dtype.
Rules = tuple[Any, Any, Any, Any, Any, Any]

_ONLY_FOR = {
    "fill": "a product of a sparse matrix with a dense array",
    "direction": "a product with a SparseVector",
    "winners": "a product of a sparse matrix with a dense array",
    "memory_limit": "a product whose result is a sparse matrix",
    "top_k": "a product of two sparse matrices",
    "threshold": "a product of two sparse matrices",
}


def matmul(
    a: Any,
    b: Any,
    /,
    *,
    semiring: Semiring | str | None = None,
    mask: Any = None,
    alpha: complex | None = None,
    beta: complex | None = None,
    accumulate: Operator | str | None = None,
    fill: complex | None = None,
    direction: str | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    memory_limit: float | None = None,
    top_k: int | None = None,
    threshold: float | None = None,
    winners: Any = None,
) -> Any:
    """Returns the matrix product alpha · a @ b + beta · out.

    The operands may come from any library, and are borrowed for the call. They decide the kind of
    result:

    - A sparse matrix and a dense array, in either order, give a dense array.
    - A sparse matrix and a `SparseVector`, in either order, give a `SparseVector`.
    - Two sparse matrices give a sparse matrix with sorted rows. If both are SciPy's, so is the
      result.
    - Two dense arrays and a sparse `mask` give a sparse matrix with the mask's entries (SDDMM).
    - Two dense arrays without a mask give a dense array, and two vectors give a number. This
      product is tuned for tall, thin arrays. It takes no `semiring` or `accumulate`.

    These options apply to every product:

    - `semiring` is a `Semiring`, or a name such as "min_plus". The default is "plus_times".
    - `mask` limits the sums that are computed. See `Mask`.
    - `alpha` scales the product, and `beta` scales the previous contents of `out`. They are 1 and 0
      by default, and are only for "plus_times".
    - `accumulate` is an operator that combines `out` with the product, for any semiring.
    - `dtype` is the type to compute in. By default, the operands' types are promoted.
    - `out` receives the result. A matrix must have the product's pattern. With `beta` or
      `accumulate`, it may have any pattern that includes the product's.

    These options apply only to some products:

    - `fill` is the value of a masked or empty sum in a dense result. The default is the identity of
      the semiring's addition.
    - `winners=True` returns the pair (result, winners), for a dense result whose semiring adds by
      "min" or "max". Each winner is the index k of the product a[i, k] · b[k, j] that was chosen.
      The lowest k wins a tie, and -1 means that no product was chosen. Pass an int32 array instead
      of True to receive the winners in that array.
    - `direction` is "push" or "pull", for a product with a `SparseVector`. It affects only the
      speed. By default, Sparsum chooses.
    - `memory_limit` is the most bytes of scratch memory, for a result that is a sparse matrix. For
      two sparse matrices, the default is the size of the operands and the result, plus 64 MB.
    - `threshold` keeps only the entries that are at least this large, and `top_k` keeps only this
      many of the largest entries in each row. Both are for two sparse matrices.

    >>> S = scipy.sparse.csr_array([[0.0, 1.0], [2.0, 0.0]])
    >>> sps.matmul(S, np.array([1.0, 10.0]))
    array([10.,  2.])
    >>> sps.matmul(S, S, semiring="min_plus", mask=[[1, 1], [0, 0]]).toarray()
    array([[3., 0.],
           [0., 0.]])
    """
    left: Any
    right: Any
    rules: Rules = (None, None, None, None, None, None)
    if not (semiring is mask is alpha is beta is accumulate is dtype is None):  # type: ignore[comparison-overlap]
        rules = (
            optional_semiring(semiring),
            optional_mask(mask),
            number(alpha),
            number(beta),
            optional_operator(accumulate),
            optional_type_name(dtype),
        )
    matrix_leads = type(a) is SparseMatrix or is_sparse(a)
    matrix_follows = type(b) is not np.ndarray and is_sparse(b)
    if matrix_leads == matrix_follows:
        if not (fill is direction is winners is None):  # type: ignore[comparison-overlap]
            _refuse(fill=fill, direction=direction, winners=winners)
        if not matrix_leads and mask is None:
            _refuse(memory_limit=memory_limit, top_k=top_k, threshold=threshold)
            return _dense_product(a, b, rules, out)
        keeps = (sparse_out(out), *sparse_limits(memory_limit, top_k, threshold))
        if matrix_leads:
            right = sparse_handle(b)
            left = right if a is b else sparse_handle(a)
            matrix = _core.times_sparse(left, right, *rules, *keeps)
            return sparse_result(matrix, a, b, mask=mask, out=out, is_new=mask is None)
        matrix = _core.sampled_product(dense_handle(a), dense_handle(b), *rules, *keeps)
        return sparse_result(matrix, mask.source if isinstance(mask, Mask) else mask, out=out)
    if not (memory_limit is top_k is threshold is None):
        _refuse(memory_limit=memory_limit, top_k=top_k, threshold=threshold)
    if isinstance(b if matrix_leads else a, SparseVector):
        _refuse(fill=fill, winners=winners)
        return _with_vector(a, b, rules, direction, out)
    if direction is not None:
        _refuse(direction=direction)
    left = sparse_handle(a) if matrix_leads else dense_handle(a)
    right = dense_handle(b) if matrix_leads else sparse_handle(b)
    multiply: Any = _core.times_dense if matrix_leads else _core.dense_times
    if winners is None or winners is False:
        return dense_result(multiply(left, right, *rules, number(fill), dense_out(out), None), out)
    given = None if winners is True else winners
    shape = [*left.shape()[:-1], *right.shape()[1:]]
    ks = dense_out(given) or _core.Array.empty(shape, "int32", left.device())
    array = multiply(left, right, *rules, number(fill), dense_out(out), ks)
    return dense_result(array, out), dense_result(ks, given)


def attention(
    pattern: Any, q: Any, k: Any, v: Any, /, *, heads: int = 1, scale: float | None = None
) -> Any:
    """Returns softmax(scale · Q Kᵀ) V, where the softmax runs over each row's entries in `pattern`.

    The arrays have one real type, which may have 16 bits. Their columns fall into `heads` equal
    runs, which attend separately. `scale` defaults to one over the square root of a head's width in
    `q`. An empty row gives zeros. `sparsum.torch.attention` has gradients and more options.

    >>> S = scipy.sparse.csr_array([[1.0, 1.0]])
    >>> sps.attention(S, np.zeros((1, 1)), np.zeros((2, 1)), np.array([[2.0], [4.0]]))
    array([[3.]])
    """
    arrays = dense_handle(q), dense_handle(k), dense_handle(v)
    options = integer("heads", heads), optional_real("scale", scale)
    return dense_result(_core.attention(sparse_handle(pattern), *arrays, *options))


def sparse_limits(
    memory_limit: Any, top_k: Any, threshold: Any
) -> tuple[int | None, int | None, Any]:
    """Converts a sparse product's limits for the extension, for local and distributed calls."""
    return (
        byte_count("memory_limit", memory_limit),
        optional_integer("top_k", top_k),
        number(threshold),
    )


def _dense_product(a: Any, b: Any, rules: Rules, out: Any) -> Any:
    semiring, _, alpha, beta, accumulate, dtype = rules
    if isinstance(a, SparseVector) or isinstance(b, SparseVector):
        raise TypeError(
            "matmul: a SparseVector is multiplied only by a sparse matrix; "
            "A[i : i + 1] keeps a row a matrix"
        )
    if semiring is not None or accumulate is not None:
        raise TypeError("matmul: two dense arrays take a semiring or accumulate only with a mask")
    left, right = dense_handle(a), dense_handle(b)
    product = _core.gemm(left, right, alpha, beta, dtype, dense_out(out))
    is_a_number = out is None and len(left.shape()) == len(right.shape()) == 1
    return product.item() if is_a_number else dense_result(product, out)


def _with_vector(a: Any, b: Any, rules: Rules, direction: str | None, out: Any) -> Any:
    way = choice("direction", "automatic" if direction is None else direction, _core.Direction)
    target = None if out is None else vector_handle(out)
    if isinstance(b, SparseVector):
        vector = _core.times_vector(sparse_handle(a), b._handle, *rules, way, target)
    else:
        vector = _core.vector_times(a._handle, sparse_handle(b), *rules, way, target)
    return result_of(vector, out=out)


def _refuse(**options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise TypeError(f"matmul: {name} is only for {_ONLY_FOR[name]}")
