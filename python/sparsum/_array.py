"""Dense arrays on any device."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

import sparsum
from sparsum import _core, _cuda_interface, _dlpack
from sparsum._adapters import adapter_of
from sparsum._device import CPU, Device, DeviceLike, device_handle
from sparsum._operators import Arithmetic
from sparsum._types import DTYPES, integer, is_number, number, type_name

_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
}

ShapeLike = SupportsIndex | tuple[SupportsIndex, ...]
Key = SupportsIndex | slice | tuple[SupportsIndex | slice, SupportsIndex | slice]


class Array(Arithmetic):
    """A dense array of one or two dimensions on a device.

    Create an Array with `asarray`, `full` or `empty`. The operators + - * / ** broadcast as in
    NumPy, and @ is the matrix product. An Array supports DLPack and, on CUDA,
    `__cuda_array_interface__`. Operations return an Array for a result on a GPU, and a NumPy array
    for a result on the CPU.

    >>> x = sps.asarray([1.0, 2.0], device=sps.Device.best())
    >>> x += 2 * x
    >>> x.numpy()
    array([3., 6.])
    """

    __slots__ = ("_exported", "_handle", "_loan")

    def __init__(self, handle: _core.Array, /) -> None:
        if not isinstance(handle, _core.Array):
            raise TypeError("an Array is made by asarray, full or empty")
        self._handle = handle
        # While this array holds a loan, plans see writes through it, as they do for a NumPy view.
        self._loan: _core.Hold | None = None

    def _view(self, handle: _core.Array) -> Array:
        view = Array(handle)
        view._loan = self._loan
        return view

    @property
    def device(self) -> Device:
        """The device that holds the array."""
        return Device(self._handle.device().name())

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return DTYPES[self._handle.dtype()]

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension."""
        return tuple(self._handle.shape())

    @property
    def ndim(self) -> int:
        """The number of dimensions, which is one or two."""
        return len(self._handle.shape())

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._handle.size()

    @property
    def T(self) -> Array:
        """A view with the dimensions swapped."""
        return self._view(self._handle.T())

    def reshape(self, *shape: Any) -> Array:
        """Returns a view of the elements, in row-major order, with a new shape.

        One length may be -1, and is then inferred from the others.
        """
        lengths = np.broadcast_to(False, self.size).reshape(*shape).shape
        return self._view(self._handle.reshape(lengths))

    def copy(self) -> Array:
        """Returns a copy that shares no values with this array."""
        return Array(self._handle.copy())

    def to(self, device: DeviceLike) -> Array:
        """Returns the array on `device`. The elements are copied only if they are elsewhere."""
        return Array(self._handle.to(device_handle(device)))

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """Returns a copy of the array, converted to `dtype`.

        With `copy=False`, an array that already has that type is not copied.
        """
        return asarray(self, dtype=dtype, copy=copy or None)

    def numpy(self) -> NDArray[Any]:
        """Returns a NumPy array: a view if this array is on the CPU, and otherwise a copy."""
        view: NDArray[Any] = self._handle.to(CPU).numpy(False)
        return view

    def item(self) -> Any:
        """Returns the array's only element as a Python number."""
        return self.numpy().item()

    def to_torch(self) -> Any:
        """Returns a PyTorch tensor that shares this array's memory. A read-only array is copied."""
        return sparsum._exchange.dense_to_torch(self._handle)

    def to_cupy(self) -> Any:
        """Returns a CuPy array that shares this array's memory. A read-only array is copied."""
        return sparsum._exchange.dense_to_cupy(self._handle)

    def _rows(self, key: SupportsIndex | slice) -> Array:
        if isinstance(key, slice):
            picked = range(len(self))[key]
            if picked.step != 1:
                raise IndexError("an Array's slices have no step")
            return self._view(self._handle.slice(picked.start, picked.start + len(picked)))
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is outside an array of length {len(self)}")
        index %= len(self)
        return self._view(self._handle.slice(index, index + 1)).reshape(-1)

    def _part(self, key: Key) -> tuple[Array, bool]:
        """Returns a view of the selected elements, and whether the key selects a single one."""
        if not isinstance(key, tuple):
            return self._rows(key), self.ndim == 1 and not isinstance(key, slice)
        if len(key) != 2 or self.ndim != 2:
            raise IndexError(f"{len(key)} indices do not suit an array of shape {self.shape}")
        return self.T._rows(key[1]).T._part(key[0])

    def __getitem__(self, key: Key) -> Any:
        """Returns a view of some rows or columns, as in `x[2:5]` or `x[:, 0]`, or one element."""
        part, is_element = self._part(key)
        return part.numpy()[0] if is_element else part

    def __setitem__(self, key: Key, values: Any) -> None:
        """Writes a number, or an array of the selected shape, to the selected elements."""
        source = values if is_number(values) else asarray(values, device=self.device)
        sparsum.assign(self._part(key)[0], source)

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __iadd__(self, other: Any) -> Any:
        return sparsum.add(self, other, out=self)

    def __isub__(self, other: Any) -> Any:
        return sparsum._numpy_rules.subtract(self, other, out=self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Runs a NumPy ufunc on views of CPU arrays.

        On any device, a NumPy scalar may also be the left operand of +, -, * or /.
        """
        reflected = _REFLECTED.get(ufunc) if method == "__call__" and not options else None
        if reflected is not None and is_number(inputs[0]):
            return getattr(self, reflected)(inputs[0])

        def viewed(items: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(np.asarray(x) if isinstance(x, Array) else x for x in items)

        if "out" in options:
            options["out"] = viewed(options["out"])
        return getattr(ufunc, method)(*viewed(inputs), **options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if not self._handle.on_cpu():
            raise TypeError(f"the array is on {self.device}; numpy() copies it to the CPU")
        if copy is False and dtype is not None and dtype != self.dtype:
            raise ValueError(f"{self.dtype} needs a copy to become {np.dtype(dtype)}")
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self._handle)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack.lend(self._handle, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device.kind != "cuda":
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        if not self._handle.read_only():
            self._loan = self._loan or self._handle.loan()
            return _cuda_interface.describe(self._handle)
        # CuPy ignores the flag for read-only memory, which other matrices may share.
        if not hasattr(self, "_exported"):
            self._exported = empty(self.shape, dtype=self.dtype, device=self.device)
        self._exported[:] = self
        return self._exported.__cuda_array_interface__

    def __reduce__(self) -> tuple[Any, ...]:
        return sparsum._pickles.restore, (1, "array", str(self.device), self.numpy())

    def __repr__(self) -> str:
        return f"<Array of shape {self.shape}, {self.dtype}, on {self.device}>"


def dense_handle(x: Any, *, may_copy: bool = True) -> _core.Array:
    """Returns a handle on any library's array, on its own device. NumPy converts other objects."""
    if type(x) is np.ndarray:
        return _dlpack.borrow_numpy(x, may_copy=may_copy)
    if isinstance(x, Array):
        return x._handle
    if isinstance(x, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; use its filled()")
    if not isinstance(x, np.ndarray):
        if hasattr(x, "__dlpack__"):
            return _dlpack.borrow(x, may_copy=may_copy)
        if hasattr(x, "__cuda_array_interface__"):
            return _cuda_interface.borrow(x)
        if not may_copy or (elements := np.asarray(x)).dtype.kind in "OSU":
            advice = "; use its toarray(), or read_array for a file" if hasattr(x, "nnz") else ""
            raise TypeError(f"a dense array is needed, not {type(x).__name__}{advice}")
        x = elements
    return _dlpack.borrow_numpy(np.asarray(x), may_copy=may_copy)


def dense_on(x: Any, device: _core.Device | None, *, may_copy: bool = True) -> _core.Array:
    """Like `dense_handle`, but copies the array to `device` if that is given and differs."""
    handle = dense_handle(x, may_copy=may_copy)
    if device is None or handle.device().name() == device.name():
        return handle
    if not may_copy:
        raise ValueError(f"an array on {handle.device().name()} needs a copy to {device.name()}")
    return handle.to(device)


def indices_on(x: Any, device: _core.Device | None, *, may_copy: bool = True) -> _core.Array:
    """Like `dense_on`, for indices. Also accepts any NumPy integer type, and an empty list."""
    if may_copy and isinstance(x, np.ndarray | list | tuple | range):
        x = np.asanyarray(x)
        if x.dtype.kind == "u" or x.size == 0:
            x = x.astype(np.int64)
    return dense_on(x, device, may_copy=may_copy)


def dense_out(out: Any) -> _core.Array | None:
    return None if out is None else dense_handle(out, may_copy=False)


def dense_result(handle: _core.Array, out: Any = None) -> Any:
    if out is not None:
        return out
    if not handle.on_cpu() or handle.dtype() == "bfloat16":
        return Array(handle)
    if not handle.read_only():
        return handle.numpy(False)
    # Other matrices may share the memory, and PyTorch ignores NumPy's flag for read-only arrays.
    own = handle.copy().numpy(False)
    own.flags.writeable = False
    return own


def lent_result(handle: _core.Array) -> Any:
    """Like `dense_result`, for memory that plans may have read and that the caller may write."""
    result = dense_result(handle)
    if isinstance(result, Array) and not handle.read_only():
        result._loan = handle.loan()
    return result


def asarray(
    x: Any,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Array:
    """Returns an `Array` made from any library's array, or from a list.

    - `dtype` is the result's type. The default is the type of `x`.
    - `device` is the result's device. The default is the device of `x`.
    - `copy=None` shares the memory of `x` unless the type or the device has to change. `copy=True`
      always copies. `copy=False` raises an error if a copy is needed.

    >>> sps.asarray([[1, 2], [3, 4]], dtype="float32")
    <Array of shape (2, 2), float32, on cpu>
    """
    if dtype is not None and copy is not False and isinstance(x, np.ndarray | list | tuple):
        x = np.asanyarray(x, "float32" if type_name(dtype) == "bfloat16" else dtype)
    place = None if device is None else device_handle(device)
    handle = dense_on(x, place, may_copy=copy is not False)
    if dtype is not None and type_name(dtype) != handle.dtype():
        if copy is False:
            raise ValueError(f"asarray: {handle.dtype()} needs a copy to become {type_name(dtype)}")
        return Array(handle.astype(type_name(dtype)))
    if copy:
        return Array(handle.copy())
    adapter_of(x.__class__).pin(x)
    return Array(handle)


def from_dlpack(x: Any, /) -> Array:
    """Returns a view of any CPU or CUDA array that has `__dlpack__`. The view keeps `x` alive.

    >>> x = np.zeros(2)
    >>> view = sps.from_dlpack(x)
    >>> view += 1
    >>> x
    array([1., 1.])
    """
    return asarray(x, copy=False)


def _lengths(shape: ShapeLike) -> list[int]:
    return [integer("a length", n) for n in (shape if isinstance(shape, tuple | list) else [shape])]


def empty(shape: ShapeLike, *, dtype: DTypeLike = "float64", device: DeviceLike = "cpu") -> Array:
    """Returns an uninitialised array with the given `shape` and `dtype`, on `device`."""
    return Array(_core.Array.empty(_lengths(shape), type_name(dtype), device_handle(device)))


def full(
    shape: ShapeLike, value: complex, *, dtype: DTypeLike | None = None, device: DeviceLike = "cpu"
) -> Array:
    """Returns an array of the given `shape` on `device`, with every element set to `value`.

    `dtype` is the type of the elements. The default is the type of `value`.

    >>> sps.full(3, 0.5).numpy()
    array([0.5, 0.5, 0.5])
    """
    if not is_number(value):
        raise TypeError(f"full: a number is needed, not {type(value).__name__}")
    name = type_name(np.result_type(value) if dtype is None else dtype)
    return Array(_core.Array.full(_lengths(shape), number(value), name, device_handle(device)))
