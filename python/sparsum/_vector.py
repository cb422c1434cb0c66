"""The sparse vector."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import sparsum
from sparsum import _core
from sparsum._array import (
    Array,
    asarray,
    dense_handle,
    dense_on,
    dense_out,
    dense_result,
    indices_on,
)
from sparsum._device import Device, DeviceLike, device_handle
from sparsum._matrix import combination
from sparsum._operators import Arithmetic
from sparsum._types import DTYPES, integer, number, optional_type_name, type_name


class SparseVector(Arithmetic):
    """A vector in which each entry is present or absent. Without values, each is one.

    It has the operators of a `SparseMatrix`. As `out`, or the target of `assign` or `accumulate`,
    it gains and loses entries in place.

    >>> v = sps.SparseVector.from_coo([3, 1], [7.0, 5.0], size=4)
    >>> (v @ sps.identity(4) + v).toarray()
    array([ 0., 10.,  0., 14.])
    """

    __slots__ = ("_handle",)
    __array_ufunc__ = None
    ndim = 1

    def __init__(self, handle: _core.Vector, /) -> None:
        if not isinstance(handle, _core.Vector):
            raise TypeError("a SparseVector is made by empty, from_coo or from_dense")
        self._handle = handle

    @staticmethod
    def empty(
        size: int, *, dtype: DTypeLike = "float64", device: DeviceLike = "cpu"
    ) -> SparseVector:
        """A vector without entries."""
        return SparseVector(
            _core.Vector.empty(integer("size", size), type_name(dtype), device_handle(device))
        )

    @staticmethod
    def from_coo(
        indices: Any,
        values: Any = None,
        *,
        size: int,
        device: DeviceLike | None = None,
        base: int = 0,
        combine: str | None = None,
    ) -> SparseVector:
        """From indices in any order, as for `SparseMatrix.from_coo`."""
        places = indices_on(indices, None if device is None else device_handle(device))
        given = None if values is None else dense_on(values, places.device())
        options = integer("base", base, bits=32), combination(combine)
        return SparseVector(_core.Vector.from_coo(integer("size", size), places, given, *options))

    @staticmethod
    def from_dense(
        x: Any, /, *, fill: complex | None = None, device: DeviceLike | None = None
    ) -> SparseVector:
        """The elements that differ from `fill`, which by default is zero."""
        return SparseVector(
            _core.Vector.from_dense(asarray(x, device=device)._handle, number(fill))
        )

    @property
    def device(self) -> Device:
        return Device(self._handle.device().name())

    @property
    def shape(self) -> tuple[int]:
        return (self.size,)

    @property
    def size(self) -> int:
        """The length, with absent entries."""
        return self._handle.size()

    @property
    def nnz(self) -> int:
        return self._handle.nnz()

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """None for a vector without values."""
        name = self._handle.dtype()
        return None if name is None else DTYPES[name]

    @property
    def indices(self) -> Any:
        """Read-only; int32, ascending."""
        return dense_result(self._handle.indices())

    @property
    def values(self) -> Any:
        """Read-only, in the order of `indices`; or None. After an update, ask for both again."""
        values = self._handle.values()
        return None if values is None else dense_result(values)

    def copy(self) -> SparseVector:
        return SparseVector(self._handle.copy())

    def to(self, device: DeviceLike) -> SparseVector:
        """This vector if it is on `device` already, else a copy there."""
        return SparseVector(self._handle.to(device_handle(device)))

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> SparseVector:
        """These entries with converted values; ones, if it has none.

        Without `copy`, this vector if it has that type already.
        """
        name = type_name(dtype)
        if name == self._handle.dtype():
            return self.copy() if copy else self
        return SparseVector(self._handle.astype(name))

    def to_dense(
        self, *, fill: complex | None = None, dtype: DTypeLike | None = None, out: Any = None
    ) -> Any:
        """A dense array on the vector's device, with `fill`, or zero, for absent entries."""
        return dense_result(
            self._handle.to_dense(number(fill), optional_type_name(dtype), dense_out(out)), out
        )

    def toarray(self) -> NDArray[Any]:
        """A NumPy array, from any device."""
        return Array(self._handle.to_dense(None, None, None)).numpy()

    def __bool__(self) -> bool:
        raise ValueError("a vector is neither true nor false; ask for its nnz")

    def __reduce__(self) -> tuple[Any, ...]:
        host = self.to("cpu")
        return sparsum._pickles.restore, (
            1,
            "vector",
            str(self.device),
            self.size,
            host.indices,
            host.values,
        )

    def __repr__(self) -> str:
        size, kind = self.size, self._handle.dtype() or "no values"
        return f"<SparseVector of {size:,} with {self.nnz:,} present, {kind}, on {self.device}>"


def vector_handle(v: Any) -> _core.Vector:
    if not isinstance(v, SparseVector):
        raise TypeError(f"a SparseVector is needed, not {type(v).__name__}")
    return v._handle


def gather(x: Any, at: SparseVector, /) -> SparseVector:
    """The elements of the dense x at the positions that `at` holds.

    >>> sps.gather([10, 20, 30], sps.SparseVector.from_coo([2], size=3)).toarray()
    array([ 0,  0, 30])
    """
    return SparseVector(_core.gather(dense_handle(x), vector_handle(at)))


def scatter(y: Any, v: SparseVector, /) -> None:
    """Writes the entries of v into the dense y, whose other elements stay."""
    _core.scatter(dense_handle(y, may_copy=False), vector_handle(v))
