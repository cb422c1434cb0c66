"""The operators of the products, with their gradients.

Features have a row for each node. Values have a row for each edge, and their other dimensions are
heads, with which the features' other dimensions begin. The gradients of `spmm`, `sddmm` and
`sample_sparse` are made of those same operators, so they have derivatives of any order.
"""

from __future__ import annotations

import math
from typing import Any

from sparsum import _core
from sparsum.torch._library import Call, Tensor, define, sum_type
from sparsum.torch._tables import by_rows, entries_in, offsets_in

_BY, _OF = _core.AggregateBy, _core.DegreesOf

# How `spmm` divides its terms by the numbers of edges in the rows. SYMMETRIC takes no values, and
# divides by the square roots at both ends. The negative numbers stand for the adjoints.
UNDIVIDED, MEAN, SYMMETRIC = range(3)
_DEGREES = {MEAN: _OF.row, -MEAN: _OF.column, SYMMETRIC: _OF.both, -SYMMETRIC: _OF.both}


def _heads(values: Tensor | None) -> int:
    return 1 if values is None else math.prod(values.shape[1:])


def _new_rows(table: Tensor, flipped: bool, rows: int, values: Any, x: Tensor, _: Any) -> Tensor:
    return x.new_empty((rows, *x.shape[1:]))


def _spmm(table: Tensor, flipped: bool, rows: int, values: Any, x: Tensor, division: int) -> Tensor:
    y, at = _new_rows(table, flipped, rows, values, x, division), Call(table, _heads(values))
    edges, degrees = by_rows(table, flipped, rows, cols := x.shape[0]), None
    if division:
        counted = edges if division > 0 else by_rows(table, not flipped, cols, rows)
        degrees = _DEGREES[division], counted
    _core.aggregate(at.setting, edges, _BY.sum, at(values), at(x), at(y), None, None, degrees)
    return y


def _save_spmm(ctx: Any, inputs: Any, output: Tensor) -> None:
    table, flipped, _, values, x, division = inputs
    ctx.form = flipped, x.shape[0], division
    ctx.save_for_backward(table, values, x if values is not None and values.requires_grad else None)


def _spmm_backward(ctx: Any, g: Tensor) -> Any:
    (table, values, x), (flipped, cols, division) = ctx.saved_tensors, ctx.form
    of_values = of_x = None
    g = g.contiguous()
    if x is not None and division:
        of_sum = sddmm(table, flipped, g, x, values.ndim - 1, sum_type(x.dtype))
        sides = (table, flipped, g.shape[0], cols)
        if division < 0:
            sides = (table, not flipped, cols, g.shape[0])
        shares = _shares_of_mean(*sides, of_sum.dtype).view(-1, *[1] * (values.ndim - 1))
        of_values = (of_sum * shares).to(values.dtype)
    elif x is not None:
        of_values = sddmm(table, flipped, g, x, values.ndim - 1, values.dtype)
    if ctx.needs_input_grad[4]:
        of_x = spmm(table, not flipped, cols, values, g, -division)
    return None, None, None, of_values, of_x, None


def _shares_of_mean(table: Tensor, flipped: bool, rows: int, cols: int, dtype: Any) -> Tensor:
    inverses = offsets_in(table, flipped, rows, cols).diff().to(dtype).reciprocal()
    return sddmm(table, flipped, inverses, inverses.new_ones(cols), 0, dtype)


spmm = define(
    "spmm(Tensor table, bool flipped, SymInt rows, Tensor? values, Tensor x, int division)"
    " -> Tensor",
    _spmm,
    _new_rows,
    _save_spmm,
    _spmm_backward,
)


def _new_edges(
    table: Tensor, flipped: bool, left: Tensor, right: Tensor, head_dims: int, dtype: Any
) -> Tensor:
    """The zeros are for edges that the table has dropped."""
    entries = entries_in(table, left.shape[0], right.shape[0])
    return left.new_zeros((entries, *left.shape[1 : 1 + head_dims]), dtype=dtype)


def _sddmm(table: Tensor, flipped: bool, left: Tensor, right: Tensor, *form: Any) -> Tensor:
    products = _new_edges(table, flipped, left, right, *form)
    at, edges = Call(table, _heads(products)), by_rows(table, flipped, len(left), len(right))
    _core.sample(at.setting, edges, at(left), at(right), at(products), None, None)
    return products


def _save_sddmm(ctx: Any, inputs: Any, output: Tensor) -> None:
    table, ctx.flipped, left, right, *_ = inputs
    ctx.save_for_backward(table, left, right)


def _sddmm_backward(ctx: Any, g: Tensor) -> Any:
    table, left, right = ctx.saved_tensors
    wanted = ctx.needs_input_grad
    of_left = spmm(table, ctx.flipped, left.shape[0], g, right, UNDIVIDED) if wanted[2] else None
    of_right = (
        spmm(table, not ctx.flipped, right.shape[0], g, left, UNDIVIDED) if wanted[3] else None
    )
    return None, None, of_left, of_right, None, None


sddmm = define(
    "sddmm(Tensor table, bool flipped, Tensor left, Tensor right, int head_dims, ScalarType dtype)"
    " -> Tensor",
    _sddmm,
    _new_edges,
    _save_sddmm,
    _sddmm_backward,
)


def _new_extremes(*arguments: Any) -> tuple[Tensor, Tensor]:
    y = _new_rows(*arguments)
    return y, y.new_empty(y.shape, dtype=sum_type(y.dtype))


def _extremes(
    table: Tensor, flipped: bool, rows: int, values: Tensor | None, x: Tensor, is_max: bool
) -> tuple[Tensor, Tensor]:
    y, ties = _new_extremes(table, flipped, rows, values, x, is_max)
    at, edges = Call(table, _heads(values)), by_rows(table, flipped, rows, len(x))
    by = _BY.max if is_max else _BY.min
    _core.aggregate(at.setting, edges, by, at(values), at(x), at(y), at(ties), None, None)
    return y, ties


def _save_extremes(ctx: Any, inputs: Any, output: Any) -> None:
    table, ctx.flipped, _, values, x, _ = inputs
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(table, values, x, *output)


def _extremes_backward(ctx: Any, g: Tensor, _: Tensor) -> Any:
    """The terms that tie for a result share its gradient equally."""
    table, values, x, y, ties = ctx.saved_tensors
    shares = (g / ties.clamp(min=1)).to(x.dtype)
    wants_values = ctx.needs_input_grad[3]
    of_values, of_x = _pass_to_extremes(table, ctx.flipped, values, x, y, shares, wants_values)
    return None, None, None, of_values if wants_values else None, of_x, None


extremes = define(
    "extremes(Tensor table, bool flipped, SymInt rows, Tensor? values, Tensor x, bool is_max)"
    " -> (Tensor, Tensor)",
    _extremes,
    _new_extremes,
    _save_extremes,
    _extremes_backward,
)


def _new_gradients(
    table: Tensor, flipped: bool, values: Any, x: Tensor, y: Tensor, g: Tensor, wants_values: bool
) -> tuple[Tensor, Tensor]:
    return values.new_zeros(values.shape) if wants_values else x.new_empty(0), x.new_empty(x.shape)


def _gradients_of_extremes(
    table: Tensor, flipped: bool, values: Any, x: Tensor, y: Tensor, g: Tensor, wants_values: bool
) -> tuple[Tensor, Tensor]:
    of_values, of_x = _new_gradients(table, flipped, values, x, y, g, wants_values)
    at = Call(table, _heads(values))
    only, weights = (at(x), at(y)), at(values)
    edges = by_rows(table, not flipped, len(x), len(y))
    _core.aggregate(at.setting, edges, _BY.sum, weights, at(g), at(of_x), None, only, None)
    if wants_values:
        edges = by_rows(table, flipped, len(y), len(x))
        _core.sample(at.setting, edges, at(g), only[0], at(of_values), only, weights)
    return of_values, of_x


_pass_to_extremes = define(
    "extremes_backward(Tensor table, bool flipped, Tensor? values, Tensor x, Tensor y, Tensor g,"
    " bool wants_values) -> (Tensor, Tensor)",
    _gradients_of_extremes,
    _new_gradients,
)


def _new_samples(table: Tensor, flipped: bool, rows: int, cols: int, *others: Any) -> Tensor:
    return others[-1].new_empty(entries_in(table, rows, cols))


def _sample_sparse(table: Tensor, flipped: bool, rows: int, cols: int, *others: Any) -> Tensor:
    depth, x_table, x_flipped, x, y_table, y_flipped, y = others
    products, at = _new_samples(table, flipped, rows, cols, *others), Call(table)
    left, right = by_rows(x_table, x_flipped, rows, depth), by_rows(y_table, y_flipped, cols, depth)
    edges = by_rows(table, flipped, rows, cols)
    _core.sample_sparse(at.setting, left, at(x), right, at(y), edges, at(products))
    return products


def _save_sample_sparse(ctx: Any, inputs: Any, output: Tensor) -> None:
    table, flipped, *ctx.sizes, x_table, x_flipped, x, y_table, y_flipped, y = inputs
    ctx.flips = flipped, x_flipped, y_flipped
    ctx.save_for_backward(table, x_table, x, y_table, y)


def _sample_sparse_backward(ctx: Any, g: Tensor) -> Any:
    """For X Yᵀ, the gradients are G Y at the entries of X, and Gᵀ X at those of Y."""
    table, x_table, x, y_table, y = ctx.saved_tensors
    (rows, cols, depth), (flipped, x_flipped, y_flipped) = ctx.sizes, ctx.flips
    of_x = of_y = None
    if ctx.needs_input_grad[7]:
        factors = table, flipped, g, y_table, not y_flipped, y
        of_x = sample_sparse(x_table, x_flipped, rows, depth, cols, *factors)
    if ctx.needs_input_grad[10]:
        factors = table, not flipped, g, x_table, not x_flipped, x
        of_y = sample_sparse(y_table, y_flipped, cols, depth, rows, *factors)
    return *[None] * 7, of_x, None, None, of_y


sample_sparse = define(
    "sample_sparse(Tensor table, bool flipped, SymInt rows, SymInt cols, SymInt depth,"
    " Tensor x_table, bool x_flipped, Tensor x, Tensor y_table, bool y_flipped, Tensor y)"
    " -> Tensor",
    _sample_sparse,
    _new_samples,
    _save_sample_sparse,
    _sample_sparse_backward,
)
