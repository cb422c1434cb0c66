from __future__ import annotations

from typing import Any

import torch

from sparsum.torch._library import Tensor
from sparsum.torch._products import spmm
from sparsum.torch.nn._parts import (
    Graph,
    Layer,
    both_sides,
    linear,
    reduction_named,
    require_usual_flow,
    weight_of,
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

    def forward(self, x: Any, edge_index: Any, size: Any = None) -> Tensor:
        """`x` is a tensor, or a pair for sources and targets. `size` has their numbers."""
        source, target, targets = both_sides(x, size)
        graph = Graph(edge_index, targets, source.shape[-2])
        a = graph.matrix().with_values(graph.weights)
        if self.project:
            source = self.lin(source).relu()
        # A sum commutes with the linear map, so it takes the narrower features.
        if self.aggr in ("sum", "mean") and self.out_channels < source.shape[-1]:
            narrow = torch.nn.functional.linear(source, weight_of(self.lin_l, source))
            out = spmm(a, narrow, self.aggr, dim=-2)
            out = out if self.lin_l.bias is None else out + self.lin_l.bias.to(out.dtype)
        else:
            out = self.lin_l(spmm(a, source, self.aggr, dim=-2))
        if self.root_weight and target is not None:
            out = out + self.lin_r(target)
        return torch.nn.functional.normalize(out, dim=-1) if self.normalize else out

    def __repr__(self) -> str:
        return f"SAGEConv({self.in_channels}, {self.out_channels}, aggr={self.aggr})"
