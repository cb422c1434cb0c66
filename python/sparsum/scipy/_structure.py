"""Conversions, assembly and subscripts."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from sparsum import _core
from sparsum.scipy._operands import (
    LIMIT,
    Stored,
    arrays_of,
    index_type_of,
    lent,
    lent_whole,
    like,
    require,
)


def other_format(a: Any, copy: bool = False) -> Any:
    stored = Stored(a, a.dtype)
    index_type = index_type_of(a, most=max(stored.nnz, stored.shape[0]))
    make = a._csc_container if a.format == "csr" else a._csr_container
    result = make(arrays_of(stored.checked().T().to_csr(), index_type, a), shape=a.shape)
    result.has_sorted_indices = True
    return result


def _caller() -> str:
    frame = inspect.currentframe()
    while frame and frame.f_globals["__name__"].startswith("sparsum."):
        frame = frame.f_back
    return frame.f_code.co_name if frame else ""


def assemble(coo: Any, swap: Any, copy: bool = False) -> Any:
    """SciPy's own step leaves repeats. Its conversions and constructors then add them up."""
    require(coo.ndim == 2 and 0 < min(coo.shape) <= max(*coo.shape, coo.nnz) <= LIMIT, "the shape")
    shape, (major, minor) = swap(coo.shape), map(lent_whole, swap(coo.coords))
    handle = _core.Matrix.from_coo(shape, major, minor, lent_whole(coo.data), 0, None)
    adds_up = _caller() in ("tocsr", "tocsc", "__init__") and not coo.has_canonical_format
    require(adds_up or handle.nnz() == coo.nnz, "repeated entries")
    index_type = coo._get_index_dtype(coo.coords, maxval=max(coo.nnz, shape[1]))
    return *arrays_of(handle, index_type)[::-1], coo.shape


def to_dense(a: Any, order: Any = None, out: Any = None) -> Any:
    own_order = "C" if a.format == "csr" else "F"
    require(out is None and order in (None, own_order), "another order, or out")
    stored = Stored(a, a.dtype)
    dense = np.empty(a.shape, a.dtype, own_order)  # type: ignore[call-overload]
    stored.summed().to_dense(None, None, lent(dense if a.format == "csr" else dense.T))
    return dense


def sort_rows(a: Any) -> None:
    require(not getattr(a, "_has_sorted_indices", False), "sorted already")
    require(a.data.flags.writeable and a.indices.flags.writeable, "read-only arrays")
    stored = Stored(a, a.dtype)
    if not stored.is_canonical():
        data, indices, _ = arrays_of(stored.sorted(), "int32", a)
        a.indices[: stored.nnz], a.data[: stored.nnz] = indices, data
    a.has_sorted_indices = True


def _part(a: Any, rows: Any, columns: Any, index_type: Any) -> Any:
    """`rows` and `columns` are slices or lists, which SciPy has checked."""
    stored = Stored(a, a.dtype)
    picks = [
        each.indices(length) if isinstance(each, slice) else lent_whole(np.ravel(each), "int64")
        for each, length in zip((rows, columns), stored.shape, strict=True)
    ]
    part = _core.extract(stored.in_order(), *picks)
    require(min(part.shape()) > 0 and part.nnz() <= LIMIT, "an empty or a huge result")
    return like(a, part, index_type)


def pick_rows(a: Any, idx: Any) -> Any:
    return _part(a, idx, slice(None), index_type_of(a))


def pick_columns(a: Any, idx: Any) -> Any:
    return _part(a, slice(None), idx, index_type_of(a))


def cut(a: Any, major: Any = None, minor: Any = None, copy: bool = False) -> Any:
    ranges = [slice(None) if each is None else each for each in (major, minor)]
    require(a.ndim == 2 and all(isinstance(each, slice) for each in ranges), "one row or column")
    shape = a.shape if a.format == "csr" else a.shape[::-1]
    kept = tuple(len(range(length)[each]) for each, length in zip(ranges, shape, strict=True))
    require(kept != shape and all(each.step in (None, 1) for each in ranges), "the whole matrix")
    return _part(a, ranges[0], ranges[1], index_type_of(a))


def pick_entries(a: Any, row: Any, col: Any) -> Any:
    major, minor = map(np.asarray, (row, col) if a.format == "csr" else (col, row))
    picks = (lent_whole(each.ravel(), "int64") for each in (major, minor))
    values = Stored(a, a.dtype).in_order().get_entries(*picks).numpy(True)
    return a._ascontainer(values) if major.ndim == 1 else a.__class__(values.reshape(major.shape))
