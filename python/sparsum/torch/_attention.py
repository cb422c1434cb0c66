"""Softmax over the rows, and fused attention with its gradient."""

from __future__ import annotations

import math
from typing import Any

import torch

from sparsum import _core
from sparsum.torch._library import Call, Tensor, define, sum_type
from sparsum.torch._matrix import Matrix
from sparsum.torch._operands import feature_type, node_axis, nodes_first
from sparsum.torch._products import at_rows, over_rows
from sparsum.torch._tables import by_rows

_ARGUMENTS = (
    "Tensor table, bool flipped, Tensor q, Tensor k, Tensor v, Tensor? bias, Tensor? seed,"
    " bool is_additive, float scale, float slope, float dropout"
)


def _job(at: Call, arguments: Any) -> Any:
    _, _, q, k, v, bias, seed, is_additive, scale, slope, dropout = arguments
    return is_additive, at(q), at(k), at(v), scale, slope, at(bias), dropout, at(seed)


def _new_output(table: Tensor, flipped: bool, q: Tensor, k: Tensor, v: Tensor, *_: Any) -> Any:
    lines = (q.shape[0], *v.shape[1:-1])
    return v.new_empty((*lines, v.shape[-1])), v.new_empty((*lines, 2), dtype=sum_type(v.dtype))


def _attend(*arguments: Any) -> Any:
    table, flipped, q, k, v, *_ = arguments
    out, normalizers = _new_output(*arguments)
    at = Call(table, math.prod(v.shape[1:-1]))
    edges = by_rows(table, flipped, q.shape[0], k.shape[0])
    _core.attend(at.setting, edges, _job(at, arguments), at(out), at(normalizers))
    return out, normalizers


def _new_summaries(g: Tensor, out: Tensor, normalizers: Tensor, *_: Any) -> Tensor:
    return normalizers.new_empty((*normalizers.shape[:-1], 4))


def _summarize(g: Tensor, out: Tensor, normalizers: Tensor, *arguments: Any) -> Tensor:
    table, flipped, q, k, v, *_ = arguments
    summaries = _new_summaries(g, out, normalizers)
    at = Call(table, math.prod(v.shape[1:-1]))
    edges = by_rows(table, flipped, q.shape[0], k.shape[0])
    arrays = map(at, (out, normalizers, g, summaries))
    _core.summarize(at.setting, edges, _job(at, arguments), *arrays)
    return summaries


def _new_gradients(g: Tensor, summaries: Tensor, wants_bias: bool, *arguments: Any) -> Any:
    _, _, q, k, v, bias, *_ = arguments
    of_bias = bias.new_zeros(bias.shape) if wants_bias else v.new_empty(0)
    return *(x.new_empty(x.shape) for x in (q, k, v)), of_bias


def _differentiate(g: Tensor, summaries: Tensor, wants_bias: bool, *arguments: Any) -> Any:
    table, flipped, q, k, v, *_ = arguments
    gradients = of_q, of_k, of_v, of_bias = _new_gradients(g, summaries, wants_bias, *arguments)
    heads, edges = math.prod(v.shape[1:-1]), by_rows(table, flipped, q.shape[0], k.shape[0])
    transposed = by_rows(table, not flipped, k.shape[0], q.shape[0])
    pairs = summaries.new_empty((edges[2], heads))
    at = Call(table, heads)
    arrays = map(at, (g, summaries, of_q, of_k, of_v, of_bias if wants_bias else None, pairs))
    _core.differentiate(at.setting, edges, transposed, _job(at, arguments), *arrays)
    return gradients


_summaries_for_backward = define(
    f"summaries_for_backward(Tensor g, Tensor out, Tensor normalizers, {_ARGUMENTS}) -> Tensor",
    _summarize,
    _new_summaries,
)
_attention_backward = define(
    f"attention_backward(Tensor g, Tensor summaries, bool wants_bias, {_ARGUMENTS})"
    " -> (Tensor, Tensor, Tensor, Tensor)",
    _differentiate,
    _new_gradients,
)


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    table, ctx.flipped, q, k, v, bias, seed, *ctx.options = inputs
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(*output, table, q, k, v, bias, seed)


def _backward(ctx: Any, g: Tensor | None, _: None) -> Any:
    if g is None:
        return (None,) * 11
    out, normalizers, table, *arrays = ctx.saved_tensors
    arguments = table, ctx.flipped, *arrays, *ctx.options
    g = g.contiguous()
    summaries = _summaries_for_backward(g, out, normalizers, *arguments)
    # Unless the graph is retained, the gradients can now take the memory of the output.
    del out, normalizers
    ctx.maybe_clear_saved_tensors()
    wants_bias = ctx.needs_input_grad[5]
    *gradients, of_bias = _attention_backward(g, summaries, wants_bias, *arguments)
    return None, None, *gradients, of_bias if wants_bias else None, *[None] * 5


_attention = define(
    f"attention({_ARGUMENTS}) -> (Tensor, Tensor)", _attend, _new_output, _save, _backward
)


def softmax(a: Matrix, /) -> Matrix:
    """Returns a matrix whose values are the softmax of each row's values, for each head.

    Minus infinity masks an edge, whose value then becomes zero.
    """
    given = a._values_or_ones()
    if not given.is_floating_point():
        raise TypeError(f"softmax needs real values, not {given.dtype}")
    values = given.to(sum_type(given.dtype))
    largest = over_rows(a, values.detach(), "max").clamp(min=torch.finfo(values.dtype).min)
    powers = (values - at_rows(a, largest)).exp()
    totals = over_rows(a, powers)
    return a.with_values((powers / at_rows(a, totals.masked_fill(totals == 0, 1))).to(given.dtype))


def attention(
    a: Matrix,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    /,
    *,
    score: str = "dot",
    scale: float | None = None,
    bias: Tensor | None = None,
    negative_slope: float | None = None,
    dropout: float = 0.0,
    dim: int | None = None,
) -> Tensor:
    """Gives each row a mean of `v` at its edges, weighted by a softmax of the edges' scores.

    The values of `a` are ignored, and an empty row gives zeros. No weights are kept for the
    backward pass, which needs scratch of one number for each edge and head.

    - `v` has the shape (columns, features) or (columns, heads, features), or else a batch as in
      `spmm`. `q` has a node for each row, and `k` has one for each column.
    - `score` is "dot" for scale · q[i] · k[j] + bias. It is "additive" for GAT's
      leaky_relu(q[i] + k[j] + bias), where `q` and `k` have no dimension of features.
    - `scale` defaults to one over the square root of the features of `q`, or to 1 if additive.
    - `bias` has a row for each edge, and may have the heads. Minus infinity masks an edge.
    - `negative_slope` multiplies negative scores. It defaults to 0.2 if additive, and else to 1.
    - `dropout` is the probability of dropping a weight. The call draws a seed from PyTorch's
      generator. Pass 0 outside training.
    - `dim` is the dimension that has the nodes, as in `spmm`.
    """
    if score not in ("dot", "additive"):
        raise ValueError(f"score is dot or additive, not {score!r}")
    if not 0 <= dropout <= 1:
        raise ValueError(f"dropout must be from 0 to 1, not {dropout}")
    is_additive = score == "additive"
    axis = node_axis("v", a, v, 1, dim)
    node_axis("q", a, q, 0, axis)
    node_axis("k", a, k, 1, axis)
    dtype = feature_type(v) if is_additive else feature_type(v, q, k)
    if any(x is not None and x.is_complex() for x in (q, k, v, bias)):
        raise TypeError("attention needs real operands")
    v = nodes_first(v, axis, dtype)
    q, k = (nodes_first(x, axis, sum_type(dtype) if is_additive else dtype) for x in (q, k))
    heads = v.shape[1:-1]
    depth = 1 if is_additive else q.shape[-1]
    if (
        v.ndim < 2
        or q.shape[1:] != k.shape[1:]
        or q.shape[1:] != (heads if is_additive else (*heads, depth))
    ):
        shapes = ", ".join(str(tuple(x.shape[1:])) for x in (q, k, v))
        raise ValueError(f"a node has {shapes} in q, k and v, which do not suit {score} scores")
    if not (0 < depth <= _core.widest_head and 0 < v.shape[-1] <= _core.widest_head):
        raise ValueError(f"a head must have from 1 to {_core.widest_head} features")
    if bias is not None:
        a._require_edges("bias", bias)
        if bias.ndim > 1 and bias.shape[1:] != heads:
            raise ValueError(f"bias has the heads {tuple(bias.shape[1:])}, not {tuple(heads)}")
        if bias.ndim == 1:
            bias = bias.expand(*heads, -1).movedim(-1, 0)
        bias = bias.to(sum_type(dtype))

    seed = torch.randint(2**62, (1,), device=v.device) if dropout > 0 else None
    scale = depth**-0.5 if scale is None else scale
    slope = negative_slope if negative_slope is not None else 0.2 if is_additive else 1.0
    slope = slope or 1e-30  # A masked edge's score must stay minus infinity.
    out, _ = _attention(
        a._table, a._flipped, q, k, v, bias, seed, is_additive, scale, slope, dropout
    )
    return out.movedim(0, axis) if axis else out
