"""Checks dense operands, and brings them into the type and the layout of the operators."""

from __future__ import annotations

from typing import Any

import torch

from sparsum.torch._library import Tensor
from sparsum.torch._matrix import Matrix


def node_axis(name: str, a: Matrix, x: Tensor, side: int, dim: int | None) -> int:
    """Returns the dimension of `x` that has a node for each row of `a` (side 0) or column (side 1).

    By default it is the first, before any heads, or else the one before the last, after a batch.
    """
    if not isinstance(a, Matrix):
        raise TypeError(
            f"a sparsum.torch.Matrix is needed, not {type(a).__name__}; Matrix.from_torch makes one"
        )
    if not isinstance(x, torch.Tensor) or x.layout != torch.strided or x.ndim == 0:
        raise TypeError(f"{name} must be a dense tensor with at least one dimension")
    a._require_device(name, x)
    if dim is not None and not -x.ndim <= dim < x.ndim:
        raise IndexError(f"dim is {dim}, but {name} has {x.ndim} dimensions")
    axes = [dim % x.ndim] if dim is not None else [0, x.ndim - 2] if x.ndim > 2 else [0]
    nodes = a.shape[side]
    fitting = [axis for axis in axes if x.shape[axis] == nodes]
    if not fitting:
        raise ValueError(f"{name} must have {nodes} nodes, but has the shape {tuple(x.shape)}")
    if len(fitting) > 1:
        raise ValueError(
            f"{name} has the shape {tuple(x.shape)}, which may be heads or a batch of {nodes} "
            "nodes; pass dim=0 for heads, or dim=-2 for a batch"
        )
    return fitting[0]


def nodes_first(x: Tensor, axis: int, dtype: Any) -> Tensor:
    x = x if x.dtype == dtype else x.to(dtype)
    return x.movedim(axis, 0) if axis else x


def feature_type(x: Tensor, *others: Tensor) -> Any:
    """Returns the type to which these operands are converted. Autocast applies, as to `matmul`."""
    dtype = x.dtype
    for other in others:
        dtype = dtype if other.dtype == dtype else torch.promote_types(dtype, other.dtype)
    if not (dtype.is_floating_point or dtype.is_complex) or dtype.itemsize < 2:
        raise TypeError(f"sparsum.torch computes in real or complex types, not in {dtype}")
    device = "cuda" if x.is_cuda else "cpu"
    if dtype.is_floating_point and dtype != torch.float64 and torch.is_autocast_enabled(device):
        return torch.get_autocast_dtype(device)
    return dtype
