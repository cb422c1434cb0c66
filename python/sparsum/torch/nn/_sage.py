from __future__ import annotations

from typing import Any

import torch
from torch.nn import functional

from sparsum.torch._library import Tensor
from sparsum.torch._products import spmm
from sparsum.torch.nn._parts import (
    Graph,
    Layer,
    both_sides,
    is_bare,
    linear,
    reduction_named,
    require_usual_flow,
)


class SAGEConv(Layer):
    """GraphSAGE (Hamilton, Ying and Leskovec, 2017): W₁ x[i] + W₂ · the mean of its neighbours.

    - `in_channels` is one number, or a pair for sources and targets. With -1, the first call
      decides it.
    - `aggr` is "mean", "add", "sum", "max" or "min".
    - `normalize` scales each node's output to a length of one.
    - `root_weight=False` leaves out the node's own features.
    - `project` first puts the neighbours through a linear map and a rectifier.
    """

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        aggr: str = "mean",
        normalize: bool = False,
        root_weight: bool = True,
        project: bool = False,
        bias: bool = True,
        *,
        flow: str = "source_to_target",
    ) -> None:
        super().__init__()
        require_usual_flow(flow)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.aggr = reduction_named("aggr", aggr)
        self.normalize, self.root_weight, self.project = normalize, root_weight, project
        sources, targets = (in_channels,) * 2 if isinstance(in_channels, int) else in_channels
        if project:
            if sources <= 0:
                raise ValueError("project needs the number of in_channels")
            self.lin = linear(sources, sources, True)
        self.lin_l = linear(sources, out_channels, bias)
        if root_weight:
            self.lin_r = linear(targets, out_channels, False)

    def reset_parameters(self) -> None:
        """Draws new weights."""
        for layer in self.children():
            layer.reset_parameters()

    def _add_root(self, out: Tensor, target: Tensor, is_own: bool) -> Tensor:
        """Adds the product in place if `out` is a tensor that no hook has seen."""
        right = self.lin_r
        if is_own and is_bare(right, target) and out.ndim == target.ndim == 2:
            weight = right.weight
            if out.dtype == target.dtype == weight.dtype and target.layout == torch.strided:
                return out.addmm_(target, weight.t())
        return out + right(target)

    def forward(self, x: Any, edge_index: Any, size: Any = None) -> Tensor:
        """`x` is a tensor, or a pair for sources and targets. `size` has their numbers."""
        source, target, targets = both_sides(x, size)
        graph = Graph(edge_index, targets, source.shape[-2])
        a = graph.matrix()
        a = a if graph.weights is None else a.with_values(graph.weights)
        if self.project:
            source = self.lin(source).relu()
        left = self.lin_l
        if not (is_own := is_bare(left, source)):
            out = left(spmm(a, source, self.aggr, dim=-2))
        elif self.aggr in ("sum", "mean") and self.out_channels < source.shape[-1]:
            # A sum commutes with the linear map, so it takes the narrower features.
            out = spmm(a, functional.linear(source, left.weight), self.aggr, dim=-2)
            out = out if left.bias is None else out + left.bias.to(out.dtype)
        else:
            out = functional.linear(spmm(a, source, self.aggr, dim=-2), left.weight, left.bias)
        if self.root_weight and target is not None:
            out = self._add_root(out, target, is_own)
        return functional.normalize(out, dim=-1) if self.normalize else out

    def __repr__(self) -> str:
        return f"SAGEConv({self.in_channels}, {self.out_channels}, aggr={self.aggr})"
