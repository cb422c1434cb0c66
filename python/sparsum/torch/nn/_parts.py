"""What the layers share: their graphs, their linear maps and their common arguments."""

from __future__ import annotations

from typing import Any

import torch

from sparsum.torch._library import Tensor
from sparsum.torch._matrix import Matrix, plain, triplets_of
from sparsum.torch._recall import recalled
from sparsum.torch._tables import table_of

_REDUCTIONS = {"add": "sum", "sum": "sum", "mean": "mean", "max": "max", "min": "min"}


def reduction_named(option: str, name: Any) -> str:
    if not isinstance(name, str) or name not in _REDUCTIONS:
        raise ValueError(f"{option} is one of {', '.join(_REDUCTIONS)}, not {name!r}")
    return _REDUCTIONS[name]


def require_usual_flow(flow: str) -> None:
    if flow != "source_to_target":
        raise ValueError(f"flow can only be source_to_target, not {flow!r}; flip the edge index")


class Graph:
    """A layer's graph as a list of edges.

    `indices` has the sources first if `flipped`, and otherwise the targets.
    """

    def __init__(self, given: Any, targets: int | None, sources: int) -> None:
        self.is_tensor = isinstance(given, torch.Tensor) and given.layout != torch.strided
        self.flipped = not (self.is_tensor or isinstance(given, Matrix))
        self.weights = None
        if self.flipped:
            self.indices = plain(given)
            self.shape = (sources if targets is None else targets, sources)
            return
        if self.is_tensor:
            self.indices, self.weights = triplets_of(given)
        else:
            self.indices = recalled(given._table, ("indices", given._flipped), given.indices)
            self.weights = given.values
        self.shape = (given.shape[0] if targets is None else targets, sources)
        if tuple(given.shape[:2]) != self.shape:
            raise ValueError(
                f"the graph has {given.shape[0]} targets and {given.shape[1]} sources, "
                f"but the features have {self.shape[0]} and {sources}"
            )

    def matrix(self, loops: int = 0, drops_loops: bool = False) -> Matrix:
        """Returns the pattern, with its loops changed as in `table_of`."""
        rows, cols = self.shape[::-1] if self.flipped else self.shape
        table = table_of(self.indices, rows, cols, loops, drops_loops)
        return Matrix(table, self.shape, self.flipped, None)


def both_sides(x: Any, size: Any) -> tuple[Tensor, Tensor | None, int | None]:
    """Returns the features of the sources and of the targets, and the number of targets."""
    source, target = (x, x) if isinstance(x, torch.Tensor) else x
    counts = (source.shape[-2], None if target is None else target.shape[-2])
    for given, count in zip(size or (None, None), counts, strict=True):
        if given is not None and count is not None and given != count:
            raise ValueError(f"size is {tuple(size)}, but the features have {counts} nodes")
    return source, target, size[1] if size and target is None else counts[1]


class _Glorot(torch.nn.Linear):  # type: ignore[misc]
    def reset_parameters(self) -> None:
        if self.weight.numel():
            torch.nn.init.xavier_uniform_(self.weight)


class _LazyGlorot(torch.nn.LazyLinear, _Glorot):  # type: ignore[misc]
    cls_to_become = _Glorot


def glorot_linear(inputs: int, outputs: int) -> Any:
    """Returns a linear map without a bias. With -1 inputs, its first call decides their number."""
    return _Glorot(inputs, outputs, bias=False) if inputs > 0 else _LazyGlorot(outputs, bias=False)


def linear(inputs: int, outputs: int, bias: bool) -> Any:
    return (
        torch.nn.Linear(inputs, outputs, bias) if inputs > 0 else torch.nn.LazyLinear(outputs, bias)
    )


def optional_bias(is_wanted: bool, size: int) -> Any:
    return torch.nn.Parameter(torch.zeros(size)) if is_wanted else None
