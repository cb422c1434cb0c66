"""Registers the operators with PyTorch, and hands their tensors to the extension."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch.autograd import forward_ad

from sparsum import _core
from sparsum._streams import TORCH

Tensor: TypeAlias = Any

_LIBRARY = torch.library.Library("sparsum", "DEF")
_TYPE_NAMES = {
    getattr(torch, name): name for name in ("float16", "bfloat16", "float32", "float64", "int64")
}


def _refuse_gradient(*_: Any) -> Any:
    raise RuntimeError("sparsum.torch has no second derivatives of attention, max and min")


def _call(operator: Any, *arguments: Any) -> Any:
    # PyTorch would drop a tangent without a word, and so give a derivative of zero.
    if forward_ad._current_level >= 0 and any(
        forward_ad.unpack_dual(x).tangent is not None for x in arguments if torch.is_tensor(x)
    ):
        raise NotImplementedError("sparsum.torch has no forward-mode derivatives")
    return operator(*arguments)


def define(
    schema: str,
    run: Callable[..., Any],
    fake: Callable[..., Any],
    save: Callable[..., None] | None = None,
    backward: Callable[..., Any] = _refuse_gradient,
    *,
    waits: bool = False,
) -> Any:
    """Returns a new operator. `fake` gives its results without their elements.

    An operator that `waits` for the device is kept out of the compiler's CUDA graphs.
    """
    tags = [torch.Tag.pt2_compliant_tag, *([torch.Tag.cudagraph_unsafe] if waits else [])]
    name = _LIBRARY.define(schema, tags=tags)
    for key in ("CPU", "CUDA"):
        _LIBRARY.impl(name, run, key)
    torch.library.register_fake(f"sparsum::{name}", fake, lib=_LIBRARY)
    torch.library.register_autograd(f"sparsum::{name}", backward, setup_context=save, lib=_LIBRARY)
    return functools.partial(_call, getattr(torch.ops.sparsum, name).default)


def sum_type(dtype: Any) -> Any:
    """Returns the type in which features of this type are summed."""
    return torch.float64 if dtype == torch.float64 else torch.float32


@functools.cache
def _device(index: int | None) -> _core.Device:
    return _core.Device("cpu" if index is None else f"cuda:{index}")


class Call:
    """Describes tensors to the extension, and keeps their copies and the scratch for one call.

    PyTorch reuses that memory only for later work on the same stream, so it may be dropped as soon
    as the call has been queued.
    """

    __slots__ = ("_held", "setting")

    def __init__(self, table: Tensor, heads: int = 1) -> None:
        held: list[Tensor] = []

        def allocate(size: int) -> int:
            held.append(table.new_empty(size, dtype=torch.uint8))
            return int(held[-1].data_ptr())

        index = table.get_device() if table.is_cuda else None
        stream = None if index is None else TORCH.current_stream(index)
        self._held = held
        self.setting = (_device(index), stream, max(heads, 1), allocate)

    def __call__(self, x: Tensor | None) -> Any:
        """Returns a view of `x` with two dimensions. A result must be contiguous."""
        if x is None:
            return None
        x = x.contiguous()
        self._held.append(x)
        rows, *others = x.shape
        return x.data_ptr(), rows, math.prod(others), _TYPE_NAMES[x.dtype]
