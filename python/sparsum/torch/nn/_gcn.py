from __future__ import annotations

from typing import Any

import torch

from sparsum.torch import _operators
from sparsum.torch._library import Tensor, sum_type
from sparsum.torch._matrix import Matrix
from sparsum.torch._operands import feature_type, node_axis, nodes_first
from sparsum.torch._products import over_rows, spmm
from sparsum.torch._recall import recalled
from sparsum.torch.nn._parts import (
    Graph,
    Layer,
    glorot_linear,
    is_bare,
    nodes_in,
    optional_bias,
    reduction_named,
    require_usual_flow,
)


def _normalized(a: Matrix, weights: Tensor) -> Tensor:
    """Divides each weight by the square roots of the degrees at its two ends."""
    degrees = over_rows(a, weights)
    is_alone = degrees == 0
    roots = degrees.masked_fill(is_alone, 1).rsqrt().masked_fill(is_alone, 0)
    return weights * _operators.sddmm(a._table, a._flipped, roots, roots, 0, roots.dtype)


def _with_loop_weights(graph: Graph, weights: Tensor, fill: float) -> Tensor:
    """Appends a weight for each node's loop: that of its last given loop, or else `fill`.

    A sparse tensor's loops get `fill` on top of their own weights.
    """
    edges, nodes = weights.shape[0], graph.shape[0]
    first, second = graph.indices().long()
    places = torch.arange(edges + nodes, device=weights.device)
    loops = places[:edges].masked_fill(first != second, -1)
    last = loops.new_full((nodes,), -1).scatter_reduce(0, first, loops, "amax")
    absent, added = (0, fill) if graph.is_tensor else (fill, 0)
    choices = torch.cat([weights, weights.new_full((nodes,), absent)])
    return torch.cat([weights, choices[torch.where(last < 0, places[edges:], last)] + added])


class GCNConv(Layer):
    """The graph convolution of Kipf and Welling (2017): D^(-1/2) (A + I) D^(-1/2) X W + b.

    - `in_channels` may be -1, and the first call then decides it.
    - `improved` gives the added loops a weight of 2, in a graph that has weights.
    - `cached` keeps the first call's normalised graph for all later calls.
    - `add_self_loops` gives a loop to each node that has none. In a sparse tensor, it adds
      to the whole diagonal. The default follows `normalize`.
    - `aggr` is "add", "sum", "mean", "max" or "min".
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        improved: bool = False,
        cached: bool = False,
        add_self_loops: bool | None = None,
        normalize: bool = True,
        bias: bool = True,
        *,
        aggr: str = "add",
        flow: str = "source_to_target",
    ) -> None:
        super().__init__()
        require_usual_flow(flow)
        if add_self_loops and not normalize:
            raise ValueError("add_self_loops needs normalize")
        self.in_channels, self.out_channels = in_channels, out_channels
        self.improved, self.cached, self.normalize = improved, cached, normalize
        self.add_self_loops = normalize if add_self_loops is None else add_self_loops
        self.aggr = reduction_named("aggr", aggr)
        self.lin = glorot_linear(in_channels, out_channels)
        self.bias = optional_bias(bias, out_channels)
        self._cached_matrix: Matrix | None = None

    def reset_parameters(self) -> None:
        """Draws new weights, and forgets the cached graph."""
        self.lin.reset_parameters()
        if self.bias is not None:
            torch.nn.init.zeros_(self.bias)
        self._cached_matrix = None

    def _matrix(self, graph: Graph, weights: Tensor | None, x: Tensor) -> Matrix:
        """A matrix without values is still to be normalised, which `_propagate` does."""
        a = graph.matrix(graph.shape[0] if self.add_self_loops else None)
        if weights is not None:
            edges = a.nnz - graph.shape[0] if self.add_self_loops else a.nnz
            if weights.shape not in ((edges,), (edges, 1)):
                raise ValueError(f"{edges} edges cannot have the weights {tuple(weights.shape)}")
            a._require_device("edge_weight", weights)
            weights = weights.flatten()
        if not self.normalize:
            return a.with_values(weights)
        dtype = sum_type(x.dtype)
        if weights is None and self.aggr == "sum" and not x.is_complex():
            return a
        if weights is None:
            key = ("gcn", a._flipped, dtype)
            return a.with_values(
                recalled(a._table, key, lambda: _normalized(a, a._values_or_ones(dtype)))
            )
        weights = weights.to(dtype)
        if self.add_self_loops:
            weights = _with_loop_weights(graph, weights, 2 if self.improved else 1)
        return a.with_values(_normalized(a, weights))

    def _propagate(self, a: Matrix, x: Tensor) -> Tensor:
        if not self.normalize or a._values is not None:
            return spmm(a, x, self.aggr, dim=-2)
        axis = node_axis("x", a, x, 1, -2)
        x = nodes_first(x, axis, feature_type(x))
        y = _operators.spmm(a._table, a._flipped, a.shape[0], None, x, _operators.SYMMETRIC)
        return y.movedim(0, axis) if axis else y

    def forward(self, x: Tensor, edge_index: Any, edge_weight: Tensor | None = None) -> Tensor:
        """`x` has the shape (nodes, features), after any batch."""
        if isinstance(x, (tuple, list)):
            raise ValueError(
                "GCNConv takes one tensor of features; for two kinds of node, use SAGEConv"
            )
        a = self._cached_matrix
        if a is None:
            nodes = nodes_in(x)
            graph = Graph(edge_index, nodes, nodes)
            if edge_weight is not None and graph.weights is not None:
                raise ValueError("the graph has its own values, so it takes no edge_weight")
            a = self._matrix(graph, graph.weights if edge_weight is None else edge_weight, x)
            if self.cached and self.normalize:
                self._cached_matrix = a
        lin = self.lin
        # A sum commutes with the linear map. If the map comes last, it adds the bias in passing.
        if (
            self.aggr in ("sum", "mean")
            and is_bare(lin, x)
            and x.layout == torch.strided
            and x.shape[-1] == lin.in_features <= lin.out_features
            and lin.weight.dtype == x.dtype == feature_type(x)
        ):
            return torch.nn.functional.linear(self._propagate(a, x), lin.weight, self.bias)
        out = self._propagate(a, lin(x))
        return out if self.bias is None else out + self.bias

    def __repr__(self) -> str:
        return f"GCNConv({self.in_channels}, {self.out_channels})"
