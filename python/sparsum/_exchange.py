"""Converts sparse matrices to and from SciPy, CuPy and PyTorch, which are imported only on use."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any

import sparsum
from sparsum import _core
from sparsum._adapters import SCIPY, TORCH, adapter_of
from sparsum._array import Array, asarray, dense_handle, indices_on
from sparsum._device import CPU
from sparsum._matrix import Shape, SparseMatrix


def is_sparse(x: Any) -> bool:
    return isinstance(x, SparseMatrix) or adapter_of(x.__class__).is_sparse(x)


def sparse_handle(x: Any, *, copy: bool | None = None) -> _core.Matrix:
    """Returns a handle on any library's sparse matrix, on the matrix's own device.

    By default, the arrays are borrowed where possible.
    """
    if isinstance(x, SparseMatrix):
        return x._handle.copy() if copy else x._handle
    adapter = adapter_of(x.__class__)
    if adapter is SCIPY and not copy and x.format in ("csr", "csc"):
        try:  # Fast path for the usual case. The code below converts or reports whatever fails.
            return _core.Matrix.borrow(x.format == "csc", x.shape, x.indptr, x.indices, x.data)
        except (TypeError, ValueError):
            pass
    if not is_sparse(x):
        raise TypeError(f"a sparse matrix is needed, not {type(x).__name__}")
    if len(x.shape) != 2:
        raise ValueError(f"a sparse matrix has two dimensions, but the shape is {tuple(x.shape)}")
    layout, arrays = adapter.compressed(x)
    return _from_arrays(layout, (x.shape[0], x.shape[1]), arrays, copy)


def on_own_pattern(handle: _core.Matrix) -> _core.Matrix:
    """Returns a matrix with the same values, on a pattern that no other library can change."""
    return handle.with_values(None, False).copy().with_values(handle.values(), False)


def _from_arrays(
    layout: str, shape: Shape, arrays: tuple[Any, Any, Any], copy: bool | None
) -> _core.Matrix:
    if copy is False and layout not in ("csr", "csc"):
        raise ValueError(f"only CSR and CSC can be borrowed, not {layout.upper()}")
    first, second = (indices_on(array, None) for array in arrays[:2])
    values = dense_handle(arrays[2], may_copy=copy is not False)
    if layout == "coo":
        return _core.Matrix.from_coo(shape, first, second, values, 0, None)
    make = functools.partial(_core.Matrix.from_compressed, layout == "csc", shape, first)
    if not copy:
        try:
            return make(_narrowed(second), values, False, True)
        except (TypeError, ValueError):
            if copy is False:
                raise
    return make(second, values, True, True)


def _narrowed(indices: _core.Array) -> _core.Array:
    """Converts int64 indices to int32 if all fit. Otherwise the C++ side reports the bad index."""
    if indices.dtype() != "int64":
        return indices
    low, high = (sparsum.reduce(Array(indices), op=op).item() for op in ("min", "max"))
    return indices.astype("int32") if low >= 0 and high < 2**31 else indices


def sparse_out(out: Any, role: str = "out") -> _core.Matrix | None:
    try:
        return None if out is None else sparse_handle(out, copy=False)
    except ValueError as error:
        raise ValueError(f"{role} must be CSR or CSC with sorted indices; {error}") from None


def sparse_result(
    handle: _core.Matrix, *operands: Any, mask: Any = None, out: Any = None, is_new: bool = False
) -> Any:
    """Wraps a sparse result, as a SciPy matrix if all the sparse operands are SciPy's.

    A SciPy result gets a copy of the pattern, unless `is_new` says that nothing else shares it.
    """
    if out is not None:
        return out
    sparse = [x for x in operands if is_sparse(x)]
    if {adapter_of(x.__class__) for x in sparse} != {SCIPY}:
        source = mask.source if isinstance(mask, sparsum.Mask) else mask
        if any(adapter_of(x.__class__).is_sparse(x) for x in (*sparse, source)):
            # The result may share a pattern that was borrowed only for this call.
            handle = on_own_pattern(handle)
        return SparseMatrix(handle)
    kind = "matrix" if isinstance(sparse[0], sys.modules["scipy.sparse"].spmatrix) else "array"
    offsets, indices, values = (array.numpy(True) for array in _arrays(handle))
    if not is_new:
        offsets, indices = offsets.copy(), indices.copy()
    return _make("scipy.sparse", kind, handle, (offsets, indices, values))


def _arrays(handle: _core.Matrix) -> tuple[_core.Array, _core.Array, _core.Array]:
    """Returns the arrays as other libraries need them: with values, and with one index type."""
    values = handle.values() or handle.astype("float64").values()
    assert values is not None
    if values.read_only():
        values = values.copy()
    index_type = "int32" if handle.nnz() < 2**31 else "int64"
    return handle.offsets().astype(index_type), handle.indices().astype(index_type), values


def _make(module: str, kind: str, handle: _core.Matrix, arrays: tuple[Any, ...]) -> Any:
    make = getattr(importlib.import_module(module), f"{'csc' if handle.is_csc() else 'csr'}_{kind}")
    matrix = make(arrays[::-1], shape=handle.shape(), copy=False)
    matrix.has_canonical_format = True
    return matrix


def _export(module: str, handle: _core.Array) -> Any:
    """Exports a dense array to a library. Read-only memory, such as a pattern's, is copied."""
    from_dlpack = importlib.import_module(module).from_dlpack
    if handle.read_only():
        return from_dlpack(Array(handle.copy()))
    exported = from_dlpack(Array(handle))
    adapter_of(exported.__class__).lent(exported, handle)
    return exported


def dense_to_cupy(handle: _core.Array) -> Any:
    if not handle.device().name().startswith("cuda"):
        raise ValueError(f"to_cupy: the data is on {handle.device().name()}; move it with to")
    return _export("cupy", handle)


def dense_to_torch(handle: _core.Array) -> Any:
    return _export("torch", handle)


def to_scipy(handle: _core.Matrix, *, copy: bool) -> Any:
    if handle.dtype() in ("float16", "bfloat16"):
        raise TypeError(f"SciPy's matrices have no {handle.dtype()}; use astype for float32")
    own = copy or not handle.offsets().on_cpu()
    arrays = (a.copy() if copy and a.on_cpu() else a.to(CPU) for a in _arrays(handle))
    return _make("scipy.sparse", "array", handle, tuple(array.numpy(own) for array in arrays))


def to_cupy(handle: _core.Matrix) -> Any:
    if handle.nnz() >= 2**31:
        raise ValueError(f"to_cupy: CuPy cannot count {handle.nnz()} entries")
    arrays = tuple(dense_to_cupy(array) for array in _arrays(handle))
    return _make("cupyx.scipy.sparse", "matrix", handle, arrays)


def to_torch(handle: _core.Matrix) -> Any:
    torch = importlib.import_module("torch")
    arrays = _arrays(handle)
    tensor = torch.sparse_compressed_tensor(
        *(dense_to_torch(array) for array in arrays),
        handle.shape(),
        layout=torch.sparse_csc if handle.is_csc() else torch.sparse_csr,
        check_invariants=False,
    )
    TORCH.lent(tensor.values(), arrays[2])
    return tensor


def from_scipy(matrix: Any, /, *, copy: bool = True) -> SparseMatrix:
    """Returns a `SparseMatrix` made from a SciPy sparse array or matrix of any format.

    CSC stays CSC, and every other format becomes CSR. With `copy=False`, the arrays are borrowed.
    The matrix must then be CSR or CSC with sorted indices and no repeats, or the call fails.

    >>> sps.from_scipy(scipy.sparse.eye_array(3))
    <SparseMatrix 3 x 3 with 3 entries, float64, CSR, on cpu>
    """
    return SparseMatrix(sparse_handle(matrix, copy=copy))


def from_cupy(x: Any, /, *, copy: bool | None = None) -> Any:
    """Returns a `SparseMatrix` for a sparse CuPy matrix, or an `Array` for a dense CuPy array.

    A sparse matrix's pattern is always copied. `copy` decides what happens to the values:

    - None shares them where possible. The values of COO and of unsorted rows are copied.
    - False shares them, and raises an error if they would have to be copied.
    - True always copies them.
    """
    if not is_sparse(x):
        return asarray(x, copy=copy)
    handle = on_own_pattern(sparse_handle(x, copy=copy))
    if not copy:
        adapter_of(x.__class__).pin(x)
    return SparseMatrix(handle)


def from_torch(tensor: Any, /, *, copy: bool | None = None) -> Any:
    """Returns a `SparseMatrix` for a sparse PyTorch tensor, or an `Array` for a dense tensor.

    The tensor may be on the CPU or a GPU. `copy` is as in `from_cupy`. A tensor that requires a
    gradient is refused, except under `torch.no_grad()`.
    """
    if adapter_of(tensor.__class__) is not TORCH:
        raise TypeError(f"from_torch: a tensor is needed, not {type(tensor).__name__}")
    return from_cupy(tensor, copy=copy)
