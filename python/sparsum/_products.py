"""The product of a sparse matrix and anything, and of two arrays under a mask."""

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
from sparsum._types import byte_count, choice, number, optional_integer, optional_type_name
from sparsum._vector import SparseVector, vector_handle

# What every kind of product takes: semiring, mask, alpha, beta, accumulate and dtype.
Rules = tuple[Any, Any, Any, Any, Any, Any]

_ONLY_FOR = {
    "fill": "a product with a dense array",
    "direction": "a product with a SparseVector",
    "winners": "a product with a dense array",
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
    """alpha · a @ b + beta · out, for a sparse matrix and an array, a `SparseVector` or another.

    The operands may be any library's, and are borrowed for the call. Sums outside `mask` are not
    computed. `alpha` and `beta` belong to "plus_times"; with any `semiring`, the operator
    `accumulate` combines `out` with the product.

    - An array gives an array. `fill`, or the identity, stands for sums that are masked or empty.
      With "min" or "max", `winners=True` returns the result and the k of each sum's winning term:
      the lowest on ties, or -1. An int32 array as `winners` is where those go.
    - A `SparseVector` gives one. The `direction`, "push" or "pull", changes only the time taken.
    - Two matrices give one with sorted rows, which is SciPy's if both are. Its `out` has the
      product's pattern or, with `beta` or `accumulate`, any that includes it. `memory_limit` bounds
      the bytes of scratch; by default, to those of the operands and the result, and 64 MB.
      `threshold` keeps the entries that are at least that, and `top_k` the largest of each row.
    - Two arrays and a sparse `mask` give a matrix of the sums at the mask's entries.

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
        keeps = (sparse_out(out), *sparse_limits(memory_limit, top_k, threshold))
        if matrix_leads:
            right = sparse_handle(b)
            left = right if a is b else sparse_handle(a)
            matrix = _core.times_sparse(left, right, *rules, *keeps)
            return sparse_result(matrix, a, b, mask=mask, out=out, is_new=mask is None)
        if mask is None:
            kinds = f"{type(a).__name__} and {type(b).__name__}"
            raise TypeError(
                "matmul: one operand must be a sparse matrix, or a mask must be sparse, "
                f"but the operands are {kinds}"
            )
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


def sparse_limits(
    memory_limit: Any, top_k: Any, threshold: Any
) -> tuple[int | None, int | None, Any]:
    """As the extension takes them, for one device and across ranks alike."""
    return (
        byte_count("memory_limit", memory_limit),
        optional_integer("top_k", top_k),
        number(threshold),
    )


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
