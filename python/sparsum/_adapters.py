"""One adapter for each library whose arrays and sparse matrices Sparsum takes.

The rest of the package asks an object's adapter, and does not test for a library by name. No
adapter imports its library: an object of a library's class shows that the library is loaded.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import sparsum
from sparsum import _core, _streams, _torch

if TYPE_CHECKING:
    from sparsum._array import Array

Arrays = tuple[Any, Any, Any]


def _is_among(kind: type, module: str, *names: str) -> bool:
    loaded = sys.modules.get(module)
    return any(issubclass(kind, getattr(loaded, name, ())) for name in names)


class Adapter:
    """The adapter of an unknown library, whose dense arrays follow a standard protocol."""

    # The library's current CUDA streams, if it has any.
    streams: _streams.Library | None = None
    # True if the library counts every write to an array, so that `version` detects all changes.
    counts_writes = False

    def owns(self, kind: type) -> bool:
        return False

    def is_sparse(self, x: Any) -> bool:
        return False

    def compressed(self, matrix: Any) -> tuple[str, Arrays]:
        """Returns a sparse matrix's format, and its arrays as CSR, CSC or COO, values last."""
        raise TypeError(f"a sparse matrix is needed, not {type(matrix).__name__}")

    def stored_arrays(self, matrix: Any) -> tuple[Any, ...]:
        """Returns the arrays to compare in order to detect a change, values first."""
        return self.compressed(matrix)[1][::-1]

    def version(self, x: Any) -> int | None:
        return None

    def copy(self, array: Any) -> Any:
        return array.copy()

    def as_stored(self, array: Any, *, may_copy: bool) -> Any:
        """Returns a dense array whose memory holds the values of `array`."""
        return array

    def cuda_capsule(self, array: Any) -> tuple[Any, int] | None:
        """Returns a CUDA array's capsule and device, if the library has a way that is quicker than
        `__dlpack__`. The library must have `streams`."""
        return None

    def on_write(self, array: Any) -> Callable[[], None] | None:
        """Returns the function to call whenever Sparsum writes to the borrowed array."""
        return None

    def pin(self, array: Any) -> None:
        """Keeps the library from moving values that Sparsum has borrowed and still uses."""

    def lent(self, array: Any, memory: _core.Array) -> None:
        """Is called when the library's `array` has borrowed writable memory from Sparsum."""

    def apply(self, function: Callable[[Any], Any], x: Array) -> Any:
        """Calls one of the library's operators on a solver's vector."""
        return function(x._handle.numpy(False) if x._handle.on_cpu() else x)

    def own_array(self, x: Array) -> Any:
        """Returns a result as the library's kind of dense array, which by default is NumPy's."""
        return x.numpy()


class _ScipyLike(Adapter):
    sparse_module: ClassVar[str]
    # The arrays of each format, except the formats that consist of Python objects.
    _ARRAYS: ClassVar = {
        "csr": ("data", "indices", "indptr"),
        "csc": ("data", "indices", "indptr"),
        "bsr": ("data", "indices", "indptr"),
        "coo": ("data", "row", "col"),
        "dia": ("data", "offsets"),
    }

    def owns(self, kind: type) -> bool:
        return _is_among(kind, self.sparse_module, "sparray", "spmatrix")

    def is_sparse(self, x: Any) -> bool:
        return True

    def compressed(self, matrix: Any) -> tuple[str, Arrays]:
        if matrix.format == "coo":
            return "coo", (matrix.row, matrix.col, matrix.data)
        stored = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
        return matrix.format, (stored.indptr, stored.indices, stored.data)

    def stored_arrays(self, matrix: Any) -> tuple[Any, ...]:
        names = self._ARRAYS.get(matrix.format)
        if names is None:
            return super().stored_arrays(matrix)
        return tuple(getattr(matrix, name) for name in names)


class _Scipy(_ScipyLike):
    sparse_module = "scipy.sparse"

    def apply(self, function: Callable[[Any], Any], x: Array) -> Any:
        return sparsum.asarray(function(x.numpy()), device=x.device)


class _Cupy(_ScipyLike):
    sparse_module = "cupyx.scipy.sparse"
    streams = _streams.CUPY

    def owns(self, kind: type) -> bool:
        return super().owns(kind) or _is_among(kind, "cupy", "ndarray")

    def is_sparse(self, x: Any) -> bool:
        return not _is_among(x.__class__, "cupy", "ndarray")

    def apply(self, function: Callable[[Any], Any], x: Array) -> Any:
        return function(x.to_cupy())

    def own_array(self, x: Array) -> Any:
        return x.to_cupy() if x.device.kind == "cuda" else sys.modules["cupy"].asarray(x.numpy())


class _Torch(Adapter):
    streams = _streams.TORCH
    counts_writes = True

    def owns(self, kind: type) -> bool:
        return _is_among(kind, "torch", "Tensor")

    def is_sparse(self, x: Any) -> bool:
        return x.layout is not sys.modules["torch"].strided and "sparse" in str(x.layout)

    def compressed(self, matrix: Any) -> tuple[str, Arrays]:
        tensor = _torch.detached(matrix)
        layout = str(tensor.layout).removeprefix("torch.sparse_")
        if layout == "csr":
            return layout, (tensor.crow_indices(), tensor.col_indices(), tensor.values())
        if layout == "csc":
            return layout, (tensor.ccol_indices(), tensor.row_indices(), tensor.values())
        triplets = tensor.to_sparse_coo()
        rows, cols = triplets._indices()
        return "coo", (rows, cols, triplets._values())

    def version(self, x: Any) -> int | None:
        return None if x.is_inference() else int(x._version)

    def copy(self, array: Any) -> Any:
        return array.clone()

    def as_stored(self, array: Any, *, may_copy: bool) -> Any:
        return _torch.as_stored(array, may_copy=may_copy)

    def cuda_capsule(self, array: Any) -> tuple[Any, int] | None:
        if not array.is_cuda or self.is_sparse(array):
            return None
        return sys.modules["torch"].utils.dlpack.to_dlpack(array), array.get_device()

    def on_write(self, array: Any) -> Callable[[], None] | None:
        return _torch.write_counter(array)

    def pin(self, array: Any) -> None:
        _torch.pin(self.compressed(array)[1][2] if self.is_sparse(array) else array)

    def lent(self, array: Any, memory: _core.Array) -> None:
        _torch.count_writes(array, memory)


UNKNOWN = Adapter()
SCIPY = _Scipy()
TORCH = _Torch()
# The adapters, by the top-level package that defines the library's sparse matrices and operators.
_BY_PACKAGE = {"scipy": SCIPY, "cupyx": _Cupy(), "torch": TORCH}


@functools.lru_cache(maxsize=256)
def adapter_of(kind: type) -> Adapter:
    """Returns the adapter for a class of array or sparse matrix. The cache keeps calls cheap."""
    return next((adapter for adapter in _BY_PACKAGE.values() if adapter.owns(kind)), UNKNOWN)


def operator_adapter(kind: type) -> Adapter:
    """Returns the adapter for a class of linear operator, which may be a user's subclass."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return next((adapter for name, adapter in _BY_PACKAGE.items() if name in packages), UNKNOWN)
