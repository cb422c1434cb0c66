"""What the layers share: their graphs, their linear maps and their common arguments."""

from __future__ import annotations

from typing import Any

import torch
from torch.fx import Proxy

from sparsum.torch._library import Tensor
from sparsum.torch._matrix import Matrix, plain, triplets_of
from sparsum.torch._recall import recalled
from sparsum.torch._tables import table_of, with_new_loops

_REDUCTIONS = {"add": "sum", "sum": "sum", "mean": "mean", "max": "max", "min": "min"}


def reduction_named(option: str, name: Any) -> str:
    if not isinstance(name, str) or name not in _REDUCTIONS:
        raise ValueError(f"{option} is one of {', '.join(_REDUCTIONS)}, not {name!r}")
    return _REDUCTIONS[name]


def require_usual_flow(flow: str) -> None:
    if flow != "source_to_target":
        raise ValueError(f"flow can only be source_to_target, not {flow!r}; flip the edge index")


class Layer(torch.nn.Module):  # type: ignore[misc]
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        # `to_hetero` would take the layer for a function of the edges, and return a wrong model.
        if isinstance(arguments[1] if len(arguments) > 1 else keywords.get("edge_index"), Proxy):
            raise TypeError(
                "torch.fx cannot trace this layer; use HeteroConv in place of to_hetero"
            )
        return super().__call__(*arguments, **keywords)


class Graph:
    """A layer's graph, from an edge index, a sparse tensor or a Matrix."""

    def __init__(self, given: Any, targets: int | None, sources: int) -> None:
        self.is_tensor = isinstance(given, torch.Tensor) and given.layout != torch.strided
        self.is_edge_index = not (self.is_tensor or isinstance(given, Matrix))
        if self.is_edge_index:
            self._given, self.weights = plain(given), None
            self.shape = (sources if targets is None else targets, sources)
            return
        self._given, self.weights = triplets_of(given) if self.is_tensor else (given, given.values)
        self.shape = (given.shape[0] if targets is None else targets, sources)
        if tuple(given.shape[:2]) != self.shape:
            raise ValueError(
                f"the graph has {given.shape[0]} targets and {given.shape[1]} sources, "
                f"but the features have {self.shape[0]} and {sources}"
            )

    def indices(self) -> Tensor:
        """Returns both ends of each edge. The targets come first, except in an edge index."""
        a = self._given
        return (
            recalled(a._table, ("indices", a._flipped), a.indices) if isinstance(a, Matrix) else a
        )

    def matrix(self, loops: int | None = None) -> Matrix:
        """Returns the pattern, with its loops changed as in `table_of`."""
        given = self._given
        if not isinstance(given, Matrix):
            rows, cols = self.shape[::-1] if self.is_edge_index else self.shape
            return Matrix(table_of(given, rows, cols, loops), self.shape, self.is_edge_index, None)
        if loops is None:
            return given.with_values(None)
        table = with_new_loops(given._table, given._flipped, *self.shape, loops)
        return Matrix(table, self.shape, False, None)


def nodes_in(x: Any) -> Any:
    if not isinstance(x, torch.Tensor):
        raise TypeError(f"features must be a tensor, not {type(x).__name__}")
    if x.ndim < 2:
        raise ValueError(f"x must have the shape (nodes, features), not {tuple(x.shape)}")
    return x.shape[-2]


def both_sides(x: Any, size: Any) -> tuple[Tensor, Tensor | None, int | None]:
    """Returns the features of the sources and of the targets, and the number of targets."""
    source, target = x if isinstance(x, (tuple, list)) else (x, x)
    counts = (nodes_in(source), None if target is None else nodes_in(target))
    for given, count in zip(size or (None, None), counts, strict=True):
        if given is not None and count is not None and given != count:
            raise ValueError(f"size is {tuple(size)}, but the features have {counts} nodes")
    return source, target, size[1] if size and target is None else counts[1]


class _Glorot(torch.nn.Linear):  # type: ignore[misc]
    def reset_parameters(self) -> None:
        torch.nn.init.xavier_uniform_(self.weight)


class _Lazy(torch.nn.LazyLinear):  # type: ignore[misc]
    def reset_parameters(self) -> None:
        # PyTorch's own method skips weights that were loaded before the first call.
        if not self.has_uninitialized_params() and self.weight.numel():
            self.cls_to_become.reset_parameters(self)


class _LazyGlorot(_Lazy):
    cls_to_become = _Glorot


def glorot_linear(inputs: int, outputs: int) -> Any:
    """Returns a linear map without a bias. With -1 inputs, its first call decides their number."""
    return _Glorot(inputs, outputs, bias=False) if inputs > 0 else _LazyGlorot(outputs, bias=False)


def linear(inputs: int, outputs: int, bias: bool) -> Any:
    return torch.nn.Linear(inputs, outputs, bias) if inputs > 0 else _Lazy(outputs, bias)


def is_bare(layer: Any, x: Tensor) -> bool:
    """Says whether a linear map is just a product, which may be reordered or fused.

    Pruning, adapters and sharding work through hooks or other classes, so their maps are called.
    A map that has no size yet takes it from `x`.
    """
    if isinstance(layer, _Lazy):
        layer(torch.empty(0, x.shape[-1], dtype=x.dtype, device=x.device))
    return (
        type(layer) in (_Glorot, torch.nn.Linear)
        and not (layer._forward_pre_hooks or layer._forward_hooks)
        and not (layer._backward_pre_hooks or layer._backward_hooks)
    )


def weight_of(layer: Any, x: Tensor) -> Tensor:
    """Returns the matrix of a linear map, after any hooks have made or changed it."""
    if not is_bare(layer, x):
        layer(x[..., :0, :])
    return layer.weight


def optional_bias(is_wanted: bool, size: int) -> Any:
    return torch.nn.Parameter(torch.zeros(size)) if is_wanted else None
