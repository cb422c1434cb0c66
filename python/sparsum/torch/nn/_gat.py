from __future__ import annotations

import math
from typing import Any

import torch
from torch.nn import functional

from sparsum.torch._attention import attention, softmax
from sparsum.torch._library import Tensor
from sparsum.torch._matrix import Matrix
from sparsum.torch._products import at_rows, over_rows, spmm
from sparsum.torch.nn._parts import (
    Graph,
    Layer,
    both_sides,
    glorot_linear,
    optional_bias,
    reduction_named,
    require_usual_flow,
    weight_of,
)


def _scorer(*vectors: Tensor) -> Tensor:
    """Returns the block-diagonal map from all heads' features to a score for each vector and head.

    Unlike a product and a sum, it needs no temporary of the size of the features.
    """
    _, heads, width = vectors[0].shape
    own = torch.eye(heads, dtype=vectors[0].dtype, device=vectors[0].device)
    return (torch.cat(vectors)[:, None] * own[:, :, None]).view(-1, heads * width)


class GATConv(Layer):
    """Graph attention (Veličković and others, 2018), which stores no message for each edge.

    - `in_channels` is one number, or a pair for sources and targets. With -1, the first call
      decides it.
    - `concat=False` takes the mean of the heads.
    - `dropout` applies to the attention's weights during training.
    - `add_self_loops` replaces the graph's loops by one at each node.
    - `edge_dim` is the number of features of an edge, or -1. Those of a new loop are `fill_value`.
      That is a number, a tensor, or "mean", "add", "sum", "max" or "min" over the node's edges.
    - `residual` adds a linear map of the target's features.
    """

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        negative_slope: float = 0.2,
        dropout: float = 0.0,
        add_self_loops: bool = True,
        edge_dim: int | None = None,
        fill_value: Any = "mean",
        bias: bool = True,
        residual: bool = False,
        *,
        aggr: str = "add",
        flow: str = "source_to_target",
    ) -> None:
        super().__init__()
        require_usual_flow(flow)
        if reduction_named("aggr", aggr) != "sum":
            raise ValueError(f"attention adds its terms, so aggr cannot be {aggr!r}")
        self.in_channels, self.out_channels = in_channels, out_channels
        self.heads, self.concat, self.residual = heads, concat, residual
        self.negative_slope, self.dropout = negative_slope, dropout
        self.add_self_loops, self.edge_dim = add_self_loops, edge_dim
        is_named = isinstance(fill_value, str)
        self.fill_value = reduction_named("fill_value", fill_value) if is_named else fill_value

        def vector() -> Any:
            return torch.nn.Parameter(torch.empty(1, heads, out_channels))

        width = heads * out_channels
        self.lin: Any = None
        if isinstance(in_channels, int):
            self.lin = glorot_linear(targets := in_channels, width)
        else:
            self.lin_src = glorot_linear(in_channels[0], width)
            self.lin_dst = glorot_linear(targets := in_channels[1], width)
        self.att_src, self.att_dst = vector(), vector()
        self.lin_edge = None if edge_dim is None else glorot_linear(edge_dim, width)
        self.att_edge = None if edge_dim is None else vector()
        outputs = width if concat else out_channels
        self.res = glorot_linear(targets, outputs) if residual else None
        self.bias = optional_bias(bias, outputs)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws new weights."""
        for layer in self.children():
            layer.reset_parameters()
        bound = math.sqrt(6 / (self.heads + self.out_channels))
        for vector in (self.att_src, self.att_dst, self.att_edge):
            if vector is not None:
                torch.nn.init.uniform_(vector, -bound, bound)
        if self.bias is not None:
            torch.nn.init.zeros_(self.bias)

    def _project(self, source: Tensor, target: Tensor | None, targets: int) -> tuple[Tensor, ...]:
        """Returns the targets' scores, the sources' scores, and the sources' features by heads."""
        v = (self.lin_src if self.lin is None else self.lin)(source)
        if self.lin is not None and target is source:
            q, k = functional.linear(v, _scorer(self.att_dst, self.att_src)).chunk(2, 1)
        else:
            k = functional.linear(v, _scorer(self.att_src))
            if target is None:
                q = k.new_zeros(targets, self.heads)
            else:
                projected = (self.lin_dst if self.lin is None else self.lin)(target)
                q = functional.linear(projected, _scorer(self.att_dst))
        return q, k, v.view(-1, self.heads, self.out_channels)

    def _edge_scores(self, graph: Graph, features: Tensor | None, loops: int) -> Tensor | None:
        """Returns a score for each given edge, and then for each new loop."""
        if features is None or self.lin_edge is None:
            return None
        features = features[:, None] if features.ndim == 1 else features
        if self.add_self_loops:
            if isinstance(self.fill_value, str):
                others = graph.matrix(loops=0)
                others._require_edges("edge_attr", features)
                fill = over_rows(others, features, self.fill_value)[:loops]
            elif isinstance(self.fill_value, torch.Tensor):
                fill = self.fill_value.to(features)
            else:
                fill = features.new_full((), self.fill_value)
            features = torch.cat([features, fill.expand(loops, features.shape[1])])
        return functional.linear(
            features, _scorer(self.att_edge) @ weight_of(self.lin_edge, features)
        )

    def _weights(self, graph: Graph, loops: int, q: Tensor, k: Tensor, bias: Any) -> Matrix:
        """Returns the matrix of the attention's weights, for a caller who wants to see them."""
        if not graph.is_edge_index:
            raise ValueError("return_attention_weights needs an edge index")
        indices = graph.indices()
        if self.add_self_loops:
            stays = functional.pad(indices[0] != indices[1], (0, loops), value=True)
            nodes = torch.arange(loops, device=indices.device, dtype=indices.dtype)
            indices = torch.cat([indices, nodes.expand(2, -1)], 1)[:, stays]
            bias = None if bias is None else bias[stays]
        a = Matrix.from_edge_index(indices, shape=graph.shape)
        scores = at_rows(a, q) + at_rows(a.T, k) + (0 if bias is None else bias)
        weights = softmax(a.with_values(functional.leaky_relu(scores, self.negative_slope))).values
        return a.with_values(functional.dropout(weights, self.dropout, self.training))

    def forward(
        self,
        x: Any,
        edge_index: Any,
        edge_attr: Tensor | None = None,
        size: Any = None,
        return_attention_weights: bool | None = None,
    ) -> Any:
        """`x` is a tensor, or a pair for sources and targets. `size` has their numbers.

        With `return_attention_weights`, the result is (output, (edge index, weights)).
        """
        source, target, targets = both_sides(x, size)
        if source.ndim != 2:
            raise ValueError(f"GATConv takes no batch, but x has the shape {tuple(source.shape)}")
        graph = Graph(edge_index, targets, source.shape[0])
        loops = min(graph.shape) if self.add_self_loops else 0
        q, k, v = self._project(source, target, graph.shape[0])
        bias = self._edge_scores(graph, edge_attr, loops)
        if return_attention_weights:
            weights = self._weights(graph, loops, q, k, bias)
            out = spmm(weights, v, dim=0)
        else:
            out = attention(
                graph.matrix(loops if self.add_self_loops else None),
                q,
                k,
                v,
                score="additive",
                bias=bias,
                negative_slope=self.negative_slope,
                dropout=self.dropout if self.training else 0.0,
                dim=0,
            )
        out = out.flatten(1) if self.concat else out.mean(1)
        if self.res is not None and target is not None:
            out = out + self.res(target)
        # The gradient of attention needs its output, which the caller may change in place.
        out = out.clone() if self.bias is None else out + self.bias
        return (
            (out, (weights.indices().flip(0), weights.values)) if return_attention_weights else out
        )

    def __repr__(self) -> str:
        return f"GATConv({self.in_channels}, {self.out_channels}, heads={self.heads})"
