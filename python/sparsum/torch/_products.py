"""The products of `sparsum.torch`. Complex ones are put together from real ones."""

from __future__ import annotations

import torch

import sparsum as sps
from sparsum.torch import _operators
from sparsum.torch._library import Tensor, define, sum_type
from sparsum.torch._matrix import Matrix
from sparsum.torch._operands import feature_type, node_axis, nodes_first
from sparsum.torch._recall import recalled_for_pair
from sparsum.torch._tables import indices_in, table_of

_DIVISIONS = {"sum": _operators.UNDIVIDED, "mean": _operators.MEAN}


def at_rows(a: Matrix, x: Tensor) -> Tensor:
    """Gives each edge its row's numbers from `x`."""
    ones = x.new_ones(a.shape[1], *x.shape[1:])
    return _operators.sddmm(a._table, a._flipped, x, ones, x.ndim - 1, x.dtype)


def over_rows(a: Matrix, values: Tensor, reduce: str = "sum") -> Tensor:
    """Reduces the values of each row's edges."""
    return _reduced(a, values, values.new_ones(a.shape[1], *values.shape[1:]), reduce)


def _reduced(a: Matrix, values: Tensor | None, x: Tensor, reduce: str) -> Tensor:
    if reduce in _DIVISIONS:
        return _operators.spmm(a._table, a._flipped, a._shape[0], values, x, _DIVISIONS[reduce])
    if reduce not in ("max", "min"):
        raise ValueError(f"reduce is one of sum, mean, max and min, not {reduce!r}")
    return _operators.extremes(a._table, a._flipped, a._shape[0], values, x, reduce == "max")[0]


def _pairs(x: Tensor) -> Tensor:
    return torch.view_as_real(x.resolve_conj())


def spmm(a: Matrix, x: Tensor, /, reduce: str = "sum", *, dim: int | None = None) -> Tensor:
    """Reduces each row's terms a[i, j] · x[j]. With the default, that is the product A X.

    - `x` has the shape (nodes, features), (nodes, heads, features) or (batch, nodes, features). If
      the values have heads, then `x` has the same heads. Float32 values keep the type of features
      of 16 bits, and other types are promoted.
    - `reduce` is "sum", "mean", "max" or "min". The mean divides by the number of the row's edges.
      Terms that tie for a maximum or a minimum share its gradient equally. An empty row gives zero.
    - `dim` is the dimension of `x` that has the nodes. It is needed only if the shape leaves doubt.
    """
    axis = node_axis("x", a, x, 1, dim)
    values = a.values
    if values is None or (values.dtype == torch.float32 and x.is_floating_point()):
        dtype = feature_type(x)
    else:
        dtype = feature_type(x, values)
    x = nodes_first(x, axis, dtype)
    if values is not None and values.shape[1:] != x.shape[1 : values.ndim]:
        heads, shape = tuple(values.shape[1:]), tuple(x.shape[1:])
        raise ValueError(f"the values have the heads {heads}, but each node of x has {shape}")

    if not dtype.is_complex:
        if values is not None and values.dtype != dtype:
            values = values.to(sum_type(dtype))
        y = _reduced(a, values, x, reduce)
    elif reduce in ("max", "min"):
        raise TypeError(f"complex numbers have no {reduce}")
    else:
        values = None if values is None else values.to(dtype)
        y = torch.view_as_complex(
            _reduced(a, None if values is None else values.real, _pairs(x), reduce)
        )
        if values is not None:
            y = y + torch.view_as_complex(_reduced(a, values.imag, _pairs(1j * x), reduce))
    return y.movedim(0, axis) if axis else y


def sddmm(a: Matrix, q: Tensor, k: Tensor, /, *, dim: int | None = None) -> Matrix:
    """Returns Q Kᵀ at the edges of `a`, as a matrix on the same pattern.

    The values of `a` are ignored. The dot products run over the last dimension of `q` and `k`. Any
    heads or batch become the heads of the result's values. `dim` is as in `spmm`.
    """
    axis = node_axis("q", a, q, 0, dim)
    node_axis("k", a, k, 1, axis)
    dtype = feature_type(q, k)
    q, k = nodes_first(q, axis, dtype), nodes_first(k, axis, dtype)
    if q.shape[1:] != k.shape[1:]:
        raise ValueError(f"a node has {tuple(q.shape[1:])} in q, but {tuple(k.shape[1:])} in k")
    head_dims = max(q.ndim - 2, 0)

    def sampled(left: Tensor, right: Tensor) -> Tensor:
        return _operators.sddmm(a._table, a._flipped, left, right, head_dims, left.dtype)

    if not dtype.is_complex:
        return a.with_values(sampled(q, k))
    parts = (sampled(_pairs(q), _pairs(turned)) for turned in (k.conj(), 1j * k.conj()))
    return a.with_values(torch.complex(*parts))


def _find_product(
    a: Tensor, a_flipped: bool, b: Tensor, b_flipped: bool, rows: int, depth: int, cols: int
) -> Tensor:
    def pattern(table: Tensor, flipped: bool, shape: tuple[int, int]) -> sps.SparseMatrix:
        return sps.SparseMatrix.from_coo(*indices_in(table, flipped, *shape), shape=shape)

    left, right = pattern(a, a_flipped, (rows, depth)), pattern(b, b_flipped, (depth, cols))
    product = sps.matmul(left, right, dtype=bool).to_torch()
    owners = torch.repeat_interleave(product.crow_indices().diff())
    return torch.stack([owners, product.col_indices()]).long()


_product_indices = define(
    "product_indices(Tensor a, bool a_flipped, Tensor b, bool b_flipped, SymInt rows,"
    " SymInt depth, SymInt cols) -> Tensor",
    _find_product,
    lambda a, *_: a.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.int64),
    waits=True,
)


def spgemm(a: Matrix, b: Matrix, /) -> Matrix:
    """Returns the product of two sparse matrices, which is also `a @ b`.

    Its edges are sorted by rows and columns, without repeats. Its pattern is found once for each
    pair of patterns. The values may have no heads.
    """
    (rows, depth), cols = a.shape, b.shape[1]
    if b.shape[0] != depth:
        raise ValueError(f"the shapes {a.shape} and {b.shape} cannot be multiplied")
    a._require_device("b", b)
    x = a._values_or_ones(None if b.values is None else b.values.dtype)
    y = b._values_or_ones(x.dtype)
    if x.ndim > 1 or y.ndim > 1:
        raise ValueError("a product of two sparse matrices takes no values with heads")
    dtype = feature_type(x, y)

    def find() -> Tensor:
        indices = _product_indices(a._table, a._flipped, b._table, b._flipped, rows, depth, cols)
        return table_of(indices, rows, cols)

    table = recalled_for_pair(a._table, b._table, (a._flipped, b._flipped), find)

    def sampled(left: Tensor, right: Tensor) -> Tensor:
        factors = a._table, a._flipped, left, b._table, not b._flipped, right
        return _operators.sample_sparse(table, False, rows, cols, depth, *factors)

    if dtype.is_complex:
        x, y = x.to(dtype), y.to(dtype)
        real = sampled(x.real, y.real) - sampled(x.imag, y.imag)
        values = torch.complex(real, sampled(x.real, y.imag) + sampled(x.imag, y.real))
    else:
        values = sampled(x.to(sum_type(dtype)), y.to(sum_type(dtype))).to(dtype)
    return Matrix(table, (rows, cols), False, values)
