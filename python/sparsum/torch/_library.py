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
_BACKENDS = (torch.DispatchKey.CPU, torch.DispatchKey.CUDA)
# For each set of dispatch keys, those below autograd, or None if only the device's is left.
_lower_keys: dict[int, Any] = {}
_TYPE_NAMES = {
    getattr(torch, name): name
    for name in ("float16", "bfloat16", "float32", "float64", "int32", "int64")
}


def _refuse_gradient(*_: Any) -> Any:
    raise RuntimeError("sparsum.torch has no second derivatives of attention, max and min")


def _refuse_tangent(*_: Any) -> Any:
    raise NotImplementedError("sparsum.torch has no forward-mode derivatives")


def _with_gradient(
    operator: Any,
    run: Callable[..., Any],
    save: Callable[..., None] | None,
    backward: Callable[..., Any],
) -> Callable[..., Any]:
    """Returns the kernel that PyTorch's dispatcher calls for automatic differentiation.

    That of `torch.library.register_autograd` goes through the dispatcher a second time, which is a
    fifth of a small layer's time. It also drops forward-mode tangents, and so gives zeros for them.
    """

    def go_on(keys: Any, arguments: tuple[Any, ...]) -> Any:
        bits = keys.raw_repr()
        if bits not in _lower_keys:
            lower = keys & torch._C._after_autograd_keyset
            _lower_keys[bits] = None if lower.highestPriorityTypeId() in _BACKENDS else lower
        if _lower_keys[bits] is None:
            return run(*arguments)
        with torch._C._AutoDispatchBelowAutograd():
            return operator.redispatch(_lower_keys[bits], *arguments)

    def forward(ctx: Any, *given: Any) -> Any:
        output = go_on(given[-1], arguments := given[:-1])
        if save:
            save(ctx, arguments, output)
        return output

    methods = {
        "forward": staticmethod(forward),
        "backward": staticmethod(lambda *given: (*backward(*given), None)),
        "jvp": staticmethod(_refuse_tangent),
    }
    function: Any = type(operator.name(), (torch.autograd.Function,), methods)

    def kernel(keys: Any, *arguments: Any) -> Any:
        if forward_ad._current_level >= 0 or (
            torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments)
        ):
            return function.apply(*arguments, keys)
        return go_on(keys, arguments)

    return kernel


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
    operator = getattr(torch.ops.sparsum, name).default
    _LIBRARY.impl(name, _with_gradient(operator, run, save, backward), "Autograd", with_keyset=True)
    return operator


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
