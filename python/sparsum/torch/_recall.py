"""Keeps what was derived from a tensor, for as long as the tensor lives and stays the same."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import torch
from torch.utils.weak import WeakTensorKeyDictionary

from sparsum._streams import TORCH
from sparsum.torch._library import Tensor


class _Kept(NamedTuple):
    value: Tensor
    version: int
    copies: list[Tensor]
    stream: int | None
    made: Any  # A CUDA event, for other streams to wait on.

    def fits(self, version: int, parts: Sequence[Tensor]) -> bool:
        return (
            self.version == version
            and len(self.copies) >= len(parts)
            and all(map(torch.equal, self.copies, parts))
        )

    def share_with(self, stream: Any) -> None:
        self.made.wait(stream)
        for tensor in (self.value, *self.copies):
            tensor.record_stream(stream)


_kept: dict[int, dict[Hashable, Any]] = {}


def _kept_for(owner: Tensor) -> dict[Hashable, Any]:
    """PyTorch's dictionary with weak keys would take as long as a small product does."""
    if id(owner) not in _kept:
        weakref.finalize(owner, _kept.pop, id(owner), None)
    return _kept.setdefault(id(owner), {})


def is_capturing(x: Tensor) -> bool:
    return bool(x.is_cuda and torch.cuda.is_current_stream_capturing())


def recalled(
    owner: Tensor,
    key: Hashable,
    make: Callable[[], Tensor],
    writable: Sequence[Tensor] = (),
    *,
    counts_writes: bool = True,
) -> Tensor:
    """Returns what `make` returned earlier for this owner and key, or else calls it.

    `writable` lists the parts of the owner that the caller may change. PyTorch counts most writes,
    but not those through NumPy, to an inference tensor, or by a compiled kernel. Where such writes
    are possible, the parts are compared with copies. A CUDA graph may be replayed after any write,
    so it makes its own value.
    """
    if torch.compiler.is_compiling():
        return make()
    captures = is_capturing(owner)
    if writable and captures:
        return make()
    is_cuda, is_inference = owner.is_cuda, owner.is_inference()
    compared = () if counts_writes and is_cuda and not is_inference else writable
    version = 0 if is_inference else owner._version
    stream = TORCH.current_stream(owner.get_device()) if is_cuda else None
    known = _kept_for(owner)
    kept = known.get(key)
    if kept and kept.stream != stream and not captures:
        kept.share_with(torch.cuda.current_stream(owner.device))
    if kept and kept.fits(version, compared):
        return kept.value
    if captures:
        return make()
    # A value that is made during inference must serve training too.
    if torch.is_inference_mode_enabled():
        make = torch.inference_mode(False)(make)
    value = make()
    copies = [part.clone() for part in compared]
    made = torch.cuda.current_stream(owner.get_device()).record_event() if is_cuda else None
    known[key] = _Kept(value, version, copies, stream, made)
    return value


def recalled_for_pair(first: Tensor, second: Tensor, key: Hashable, make: Callable[[], Any]) -> Any:
    """Like `recalled`, for a value that is kept only while two constant tensors both live."""
    if torch.compiler.is_compiling():
        return make()
    partners = _kept_for(first).setdefault("partners", WeakTensorKeyDictionary())
    return recalled(partners.setdefault(second, first.new_empty(0)), key, make)
