"""Borrows other libraries' dense arrays and lends Sparsum's, and orders their CUDA streams."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from sparsum import _core, _device, _streams
from sparsum._adapters import adapter_of
from sparsum._types import DTYPES, holding_type

HOST = (1, 0)
_DEVICE_TYPES = {"cpu": 1, "cuda": 2, "opencl": 4}
# DLPack's device types that can be borrowed. 3 is pinned memory, and 13 is managed memory.
_KINDS = {1: "cpu", 2: "cuda", 3: "cpu", 13: "cuda"}

# This stream value tells the producer that the consumer orders the work itself.
_NO_STREAM = -1


def borrow_numpy(
    x: np.ndarray[Any, Any], *, may_copy: bool = True, on_write: Callable[[], None] | None = None
) -> _core.Array:
    """Returns a view of `x` if its type, byte order and alignment allow, and otherwise a copy."""
    try:
        handle = _core.Array.borrow(x, _device.CPU, on_write)
    except (TypeError, ValueError):
        handle = None
    if handle is not None:
        return handle
    dtype = holding_type(x.dtype)
    if x.ndim not in (1, 2):
        raise ValueError(f"an array has one or two dimensions, not {x.ndim}; ravel or reshape it")
    if not may_copy:
        raise ValueError(f"this {x.dtype} array cannot be used without a copy as aligned {dtype}")
    return borrow_numpy(np.array(x, dtype), may_copy=False)


def _required(handle: _core.Array | None, x: Any) -> _core.Array:
    if handle is None:
        raise TypeError(f"Sparsum has no type {x.dtype}; it has {', '.join(DTYPES)}")
    return handle


def borrow(x: Any, *, may_copy: bool = True) -> _core.Array:
    """Returns a view of any array that has `__dlpack__`, ready for use on the current stream."""
    adapter = adapter_of(x.__class__)
    x = adapter.as_stored(x, may_copy=may_copy)
    owner, on_write = adapter.streams, adapter.on_write(x)

    capsule, index = adapter.cuda_capsule(x) or (None, 0)
    if capsule is None:
        device_type, index = x.__dlpack_device__()
        if device_type not in _KINDS:
            raise ValueError(
                f"only CPU and CUDA memory can be borrowed, not DLPack's kind {device_type}"
            )
        if _KINDS[device_type] == "cpu" and "bfloat16" in str(getattr(x, "dtype", "")):
            return _required(_core.Array.borrow(x.__dlpack__(), _device.CPU, on_write), x)
        if _KINDS[device_type] == "cpu":
            return borrow_numpy(np.from_dlpack(x), may_copy=may_copy, on_write=on_write)
    # An array of another class may wrap one of any library.
    libraries = _streams.meet(index, [owner] if owner else _streams.started_libraries())
    if capsule is None:
        stream = _NO_STREAM if owner else _streams.working_stream(index) or _streams.LEGACY
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # An older producer rejects max_version.
            capsule = x.__dlpack__(stream=stream)
    handle = _required(_core.Array.borrow(capsule, _streams.cuda_device(index), on_write), x)
    handle.share(libraries, None, None)
    return handle


def device_of(handle: _core.Array) -> tuple[int, int]:
    kind, _, index = handle.device().name().partition(":")
    return _DEVICE_TYPES[kind], int(index or 0)


def lend(
    handle: _core.Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """Returns the capsule for `Array.__dlpack__`."""
    if dl_device is not None and tuple(dl_device) != device_of(handle):
        if tuple(dl_device) != HOST or copy is False:
            raise BufferError(f"an array on {handle.device().name()} can only be copied to the CPU")
        handle = handle.to(_device.CPU)
    elif copy or (copy is None and handle.read_only()):
        # PyTorch and CuPy ignore the flag for read-only memory, which other matrices may share.
        handle = handle.copy()

    device = handle.device().name()
    if device.startswith("opencl"):
        raise BufferError("no other library shares Sparsum's OpenCL context; use numpy()")
    place = device_of(handle)
    if handle.on_cpu() or stream == _NO_STREAM:
        return handle.lend(place).__dlpack__(max_version=max_version)

    consumer = _streams.normal(stream)
    started = _streams.started_libraries()
    suspects = [library for library in started if library.current_stream(place[1]) == consumer]
    is_per_thread = consumer == _streams.PER_THREAD
    with nullcontext() if is_per_thread else _streams.stream(consumer, device):
        handle.share(_streams.meet(place[1], suspects), None, consumer)
        view = handle.lend(place)
    if is_per_thread:  # No scope can name the per-thread stream, so the host waits instead.
        handle.device().synchronize()
    return view.__dlpack__(max_version=max_version)
