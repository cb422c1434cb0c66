"""Distributed vectors and matrices, of which each rank holds one block of rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

import sparsum
from sparsum import _core
from sparsum._array import Array, dense_handle, dense_result
from sparsum._device import Device, DeviceLike, device_handle
from sparsum._matrix import arrays_on, combination
from sparsum._numpy_rules import widened
from sparsum._ranks import ranks_of, together
from sparsum._types import DTYPES, integer, is_number, number, pair, type_name

Wrapper = TypeVar("Wrapper", "DistributedVector", "DistributedMatrix")


class DistributedVector:
    """A dense vector of which each rank holds one contiguous block.

    - `local` is this rank's block, which is not copied. The blocks are joined in rank order.
    - `comm` is an mpi4py communicator. The default is COMM_WORLD.

    Vectors can be added and subtracted, and multiplied by a number. The result has the blocks of
    the left operand.
    """

    __slots__ = ("_handle", "_ranks")
    __array_ufunc__ = None  # So that a NumPy number on the left defers to this class.

    def __init__(self, local: Any, /, *, comm: Any = None) -> None:
        self._ranks = ranks = ranks_of(comm)
        self._handle = together(
            ranks, lambda: _core.DistributedVector.make(ranks, dense_handle(local))
        )

    @staticmethod
    def from_coo(indices: Any, values: Any, *, size: int, comm: Any = None) -> DistributedVector:
        """Adds up values at global indices, as for the loads of elements. Any rank may pass any.

        `comm` is an mpi4py communicator. The default is COMM_WORLD.
        """

        def zeros() -> Array:
            places = sparsum.asarray(indices)
            if len(places.shape) != 1 or places.shape != sparsum.asarray(values).shape:
                raise ValueError("from_coo: indices and values must be vectors of one length")
            return sparsum.full(places.shape, 0, dtype="int64", device=places.device)

        columns = together(ranks_of(comm), zeros)
        a = DistributedMatrix.from_coo(indices, columns, values, shape=(size, 1), comm=comm)
        rows, _, sums = a.local_entries()

        def block() -> _core.DistributedVector:
            local = np.zeros(len(a.local_rows), a.dtype)
            local[rows - a.local_rows.start] = sums
            return _core.DistributedVector.make(
                a._ranks, dense_handle(sparsum.asarray(local, device=a.device))
            )

        return vector_by(a._ranks, block)

    @property
    def size(self) -> int:
        """The number of elements on all ranks."""
        return self._handle.size()

    @property
    def shape(self) -> tuple[int]:
        """The length of the whole vector, as a tuple."""
        return (self.size,)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return DTYPES[self._handle.local().dtype()]

    @property
    def device(self) -> Device:
        """The device that holds this rank's elements."""
        return Device(self._handle.local().device().name())

    @property
    def local_range(self) -> range:
        """The range of the indices of this rank's elements."""
        return range(*self._handle.local_range())

    @property
    def local(self) -> Any:
        """This rank's own elements."""
        return dense_result(self._handle.local())

    @local.setter
    def local(self, elements: Any) -> None:
        Array(self._handle.local())[:] = elements

    def __add__(self, other: DistributedVector) -> DistributedVector:
        return sparsum.mpi.add(self, other)

    def __sub__(self, other: DistributedVector) -> DistributedVector:
        return vector_by(self._ranks, lambda: self._handle.subtract(vector_handle(other)))

    def __mul__(self, factor: complex) -> DistributedVector:
        def work() -> _core.DistributedVector:
            if not is_number(factor):
                raise TypeError(
                    f"a DistributedVector is multiplied by a number, not {type(factor).__name__}"
                )
            return self._handle.multiply(number(factor), widened(self, factor))

        return vector_by(self._ranks, work)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<DistributedVector of {self.size}, with {self.local_range} here>"


class DistributedMatrix:
    """A sparse matrix of which each rank holds one contiguous block of rows.

    Create one with `from_coo`, `from_csr`, `mpi.read` or `mpi.generate`. The matrix supports the
    operators @, + and -.
    """

    __slots__ = ("_handle", "_ranks")
    _handle: _core.DistributedMatrix
    _ranks: _core.Communicator

    def __init__(self) -> None:
        raise TypeError("a DistributedMatrix is made by from_coo, from_csr, read or generate")

    @staticmethod
    def from_coo(
        rows: Any,
        columns: Any,
        values: Any = None,
        *,
        shape: tuple[int, int],
        comm: Any = None,
        device: DeviceLike | None = None,
        base: int = 0,
        combine: str | None = None,
    ) -> DistributedMatrix:
        """Builds a matrix from triplets with global indices. Any rank may pass any triplet.

        The rows are divided so that all ranks hold about the same number of entries.

        - `shape` is the shape of the whole matrix.
        - `comm` is an mpi4py communicator. The default is COMM_WORLD.
        - `device` holds this rank's block. The default is the device of the indices.
        - `base` and `combine` are as in `SparseMatrix.from_coo`.
        """
        ranks = ranks_of(comm)

        def work() -> _core.DistributedMatrix:
            arrays = arrays_on(None, (rows, columns), values)
            options = integer("base", base, bits=32), combination(combine), _place(device)
            return _core.DistributedMatrix.from_coo(ranks, pair("shape", shape), *arrays, *options)

        return matrix_by(ranks, work)

    @staticmethod
    def from_csr(
        offsets: Any,
        indices: Any,
        values: Any = None,
        *,
        cols: int,
        comm: Any = None,
        device: DeviceLike | None = None,
    ) -> DistributedMatrix:
        """Builds a matrix from the CSR arrays of each rank's rows. The rows stay on their rank.

        - `indices` are global column indices, and `cols` is the whole matrix's column count.
        - `comm` is an mpi4py communicator. The default is COMM_WORLD.
        - `device` holds this rank's block. The default is the device of the indices.
        """
        ranks = ranks_of(comm)

        def work() -> _core.DistributedMatrix:
            arrays = arrays_on(None, (offsets, indices), values)
            width = integer("cols", cols)
            return _core.DistributedMatrix.from_csr(ranks, width, *arrays, _place(device))

        return matrix_by(ranks, work)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns of the whole matrix."""
        return self._handle.shape()

    @property
    def nnz(self) -> int:
        """The number of stored entries on all ranks."""
        return self._handle.nnz()

    @property
    def local_nnz(self) -> int:
        """The number of entries in this rank's rows."""
        return self._handle.local_nnz()

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """The type of the values, or None for a matrix without values."""
        name = self._handle.dtype()
        return None if name is None else DTYPES[name]

    @property
    def device(self) -> Device:
        """The device that holds this rank's rows."""
        return Device(self._handle.device().name())

    @property
    def local_rows(self) -> range:
        """The range of rows that this rank holds, which is its block of y in y = A x."""
        return range(*self._handle.local_rows())

    @property
    def local_columns(self) -> range:
        """The range of columns that is this rank's block of x in y = A x."""
        return range(*self._handle.local_columns())

    @property
    def T(self) -> DistributedMatrix:
        """A view of the transpose."""
        return wrapped(DistributedMatrix, self._ranks, self._handle.T())

    @property
    def H(self) -> DistributedMatrix:
        """A view of the conjugate transpose."""
        return wrapped(DistributedMatrix, self._ranks, self._handle.H())

    def local_entries(self) -> tuple[Any, Any, Any]:
        """Returns the rows, columns and values of the entries that this rank stores.

        The arrays are copies on the CPU, and the indices are global. The values are None if the
        matrix has no values.
        """
        rows, columns, values = together(self._ranks, self._handle.local_entries)
        return dense_result(rows), dense_result(columns), _optional(values)

    def local_values(self) -> Any:
        """Returns a copy of this rank's values on the matrix's device, or None if it has none."""
        return _optional(together(self._ranks, self._handle.local_values))

    def halo_size(self) -> int:
        """Returns the number of elements of x that this rank receives for each product A x."""
        return together(self._ranks, self._handle.halo_size)

    def with_values(self, values: Any) -> DistributedMatrix:
        """Returns a matrix with the same pattern and a copy of `values`.

        Each rank passes its values in the order of `local_entries`. None gives a matrix without
        values.
        """
        return matrix_by(
            self._ranks,
            lambda: self._handle.with_values(None if values is None else dense_handle(values)),
        )

    def astype(self, dtype: DTypeLike) -> DistributedMatrix:
        """Returns the matrix with its values converted to `dtype`."""
        return matrix_by(self._ranks, lambda: self._handle.astype(type_name(dtype)))

    def to(self, device: DeviceLike) -> DistributedMatrix:
        """Returns the matrix with this rank's block on `device`. Each rank names its own device."""
        return matrix_by(self._ranks, lambda: self._handle.to(device_handle(device)))

    def __matmul__(self, other: Any) -> Any:
        return sparsum.mpi.matmul(self, other)

    def __add__(self, other: DistributedMatrix) -> DistributedMatrix:
        return sparsum.mpi.add(self, other)

    def __sub__(self, other: DistributedMatrix) -> DistributedMatrix:
        return sparsum.mpi.add(self, other, beta=-1)

    def __repr__(self) -> str:
        rows, cols = self.shape
        return f"<DistributedMatrix {rows} x {cols}, {self.nnz} entries, {self.local_rows} here>"


def _optional(values: _core.Array | None) -> Any:
    return None if values is None else dense_result(values)


def _place(device: DeviceLike | None) -> _core.Device | None:
    return None if device is None else device_handle(device)


def wrapped(kind: type[Wrapper], ranks: _core.Communicator, handle: Any) -> Wrapper:
    wrapper = object.__new__(kind)
    wrapper._ranks, wrapper._handle = ranks, handle
    return wrapper


def matrix_by(
    ranks: _core.Communicator, work: Callable[[], _core.DistributedMatrix]
) -> DistributedMatrix:
    return wrapped(DistributedMatrix, ranks, together(ranks, work))


def vector_by(
    ranks: _core.Communicator, work: Callable[[], _core.DistributedVector]
) -> DistributedVector:
    return wrapped(DistributedVector, ranks, together(ranks, work))


def matrix_handle(a: Any) -> _core.DistributedMatrix:
    if not isinstance(a, DistributedMatrix):
        raise TypeError(f"a DistributedMatrix is needed, not {type(a).__name__}")
    return a._handle


def vector_handle(x: Any) -> _core.DistributedVector:
    if not isinstance(x, DistributedVector):
        raise TypeError(f"a DistributedVector is needed, not {type(x).__name__}")
    return x._handle


def ranks_in(operand: Any) -> _core.Communicator:
    """Returns the communicator of `operand`. A call runs on the ranks of its first operand."""
    if not isinstance(operand, DistributedMatrix | DistributedVector):
        raise TypeError(f"a distributed operand is needed, not {type(operand).__name__}")
    return operand._ranks
