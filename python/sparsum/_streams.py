"""Chooses the CUDA stream on which a call runs.

Inside a `stream` block, a call runs on that block's stream. Otherwise it runs on the current stream
of the library with which Sparsum last exchanged an array. The C++ side also orders its work on
shared memory with the current stream of each library that shares that memory.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sparsum import _core
from sparsum._device import Device, DeviceLike

# The handles of CUDA's special streams, which are constants and not addresses.
DEFAULT, LEGACY, PER_THREAD = 0, 1, 2


class Library(NamedTuple):
    """A library that has a current stream for each thread and device."""

    place: int
    is_started: Callable[[], bool]
    current_stream: Callable[[int], int]


def normal(stream: int | None) -> int:
    """Maps the several names of the default stream to `DEFAULT`."""
    return DEFAULT if stream is None or stream == LEGACY else stream


TORCH: Library = Library(
    0,
    lambda: "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized(),
    # torch.cuda.current_stream takes microseconds to wrap the same number in an object.
    lambda index: sys.modules["torch"]._C._cuda_getCurrentRawStream(index),
)
CUPY: Library = Library(
    1,
    lambda: "cupy" in sys.modules,
    lambda index: normal(sys.modules["cupy"].cuda.get_current_stream(index).ptr),
)


class _Named(threading.local):
    def __init__(self) -> None:
        self.by_device: dict[int, int] = {}


_named = _Named()
# Maps a CUDA device's number to its handle and to the libraries that have shared memory on it, most
# recent first. The dictionary is replaced, never modified, as other threads iterate over it.
_partners: dict[int, tuple[_core.Device, tuple[Library, ...]]] = {}


def _forget_partners() -> None:
    global _partners
    _partners = {}


os.register_at_fork(after_in_child=_forget_partners)


def started_libraries() -> list[Library]:
    return [library for library in (TORCH, CUPY) if library.is_started()]


def cuda_device(index: int) -> _core.Device:
    return _partners[index][0] if index in _partners else _core.Device(f"cuda:{index}")


def meet(index: int, libraries: Iterable[Library]) -> int:
    """Records an exchange with `libraries` on a device, and returns them as a bit mask for C++."""
    global _partners
    bits = 0
    for library in libraries:
        bits |= 1 << library.place
        if not _partners:
            _core.follow_streams(_current_streams)
        device, known = _partners.get(index) or (cuda_device(index), ())
        if known[:1] != (library,):
            others = tuple(other for other in known if other is not library)
            _partners = {**_partners, index: (device, (library, *others))}
    return bits


def working_stream(index: int) -> int:
    """Returns the stream on which this thread's next call on a device will run."""
    if index in _named.by_device:
        return _named.by_device[index]
    theirs = _partners[index][1][0].current_stream(index) if index in _partners else DEFAULT
    # Other threads could not wait for work on the per-thread stream.
    return DEFAULT if theirs == PER_THREAD else theirs


def _current_streams() -> list[tuple[_core.Device, int | None, list[int | None]]]:
    """Returns each device's streams. The extension calls this function before each operation.

    A device is omitted if it has no `stream` block and all libraries use its default stream.
    """
    scopes: list[tuple[_core.Device, int | None, list[int | None]]] = []
    for index, (device, libraries) in _partners.items():
        theirs: list[int | None] = [None, None]
        for library in libraries:
            theirs[library.place] = library.current_stream(index)
        if index in _named.by_device:
            scopes.append((device, None, theirs))
        elif any(theirs):
            scopes.append((device, working_stream(index), theirs))
    return scopes


@contextmanager
def stream(stream: Any, /, device: DeviceLike | None = None) -> Iterator[None]:
    """Returns a context manager that runs this thread's CUDA work on the given stream.

    Sparsum follows the current streams of PyTorch and CuPy even without this function.

    - `stream` is a PyTorch or CuPy stream, any object with `__cuda_stream__`, or a stream's address
      as an integer.
    - `device` is the stream's device. The default is the device that the stream object names, or
      "cuda:0" if it names none.
    """
    if hasattr(stream, "__cuda_stream__"):
        address = stream.__cuda_stream__()[1]
    else:
        address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(address, int):
        raise TypeError(f"stream: {type(stream).__name__} is no CUDA stream")
    index = getattr(stream, "device_index", getattr(stream, "device_id", 0))
    place = Device(f"cuda:{max(index, 0)}" if device is None else device)
    if place.kind != "cuda":
        raise ValueError(f"stream: {place} is no CUDA device")

    scope = _core.OpenStream()
    outer = _named.by_device
    scope.begin(place._handle, address)
    _named.by_device = {**outer, int(place.name.partition(":")[2]): normal(address)}
    try:
        yield
    finally:
        _named.by_device = outer
        scope.end()
