"""Handles a PyTorch tensor's gradient, its lazy negation and conjugation, and its version."""

from __future__ import annotations

import functools
import sys
import weakref
from collections.abc import Callable
from typing import Any

from sparsum import _core


def detached(tensor: Any) -> Any:
    """Refuses a tensor whose gradient would be lost."""
    if not tensor.requires_grad:
        return tensor
    if sys.modules["torch"].is_grad_enabled():
        raise ValueError(
            "the tensor requires a gradient, which Sparsum does not compute; "
            "use its detach(), or torch.no_grad()"
        )
    return tensor.detach()


def as_stored(tensor: Any, *, may_copy: bool) -> Any:
    """Returns a dense tensor whose memory holds its values.

    PyTorch negates and conjugates lazily, by setting a flag on the tensor.
    """
    tensor = detached(tensor)
    if not (tensor.is_neg() or tensor.is_conj()):
        return tensor
    if not may_copy:
        bit, method = ("negative", "neg") if tensor.is_neg() else ("conjugate", "conj")
        raise ValueError(
            f"the tensor has its {bit} bit set, so it cannot be used without a copy; "
            f"use its resolve_{method}()"
        )
    return tensor.resolve_conj().resolve_neg()


def _count_write(tensor: Any) -> None:
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)


def write_counter(tensor: Any) -> Callable[[], None]:
    """Returns a function that reports a write to autograd.

    Autograd then refuses to compute a gradient from the changed tensor.
    """
    return functools.partial(_count_write, tensor)


def count_writes(tensor: Any, memory: _core.Array) -> None:
    """Reports Sparsum's writes to `memory` to autograd, for a dense tensor that borrows `memory`.

    The reports continue while the tensor or an alias of it is alive.
    """
    counter = tensor.detach()
    counter.data = tensor.new_empty(0)  # Shares the tensor's version counter, but not its memory.
    watch = [memory.on_write(write_counter(counter))]
    weakref.finalize(tensor.untyped_storage(), watch.clear)


def pin(x: Any) -> None:
    """Makes PyTorch refuse to resize a CPU tensor whose memory Sparsum continues to use."""
    if x.device.type == "cpu" and not (x.is_neg() or x.is_conj()):
        x.detach().as_strided((0,), (1,)).view(sys.modules["torch"].uint8).numpy()
