"""Makes a graph from columns of ids that are in memory."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparsum import _core
from sparsum._array import dense_handle
from sparsum._device import DeviceLike
from sparsum._matrix import SparseMatrix
from sparsum._types import choice


def _has_nulls(column: Any) -> bool:
    """Asks Arrow, pandas or NumPy, since the conversion to an array may put values in the gaps."""
    return bool(
        getattr(column, "null_count", 0)
        or (hasattr(column, "isna") and column.isna().any())
        or np.ma.is_masked(column)
    )


def _column(role: str, column: Any) -> NDArray[Any]:
    if _has_nulls(column):
        raise ValueError(f"from_edges: an id is missing among the {role}")
    if isinstance(column, list | tuple) and not all(type(item) is int for item in column):
        # NumPy would turn numbers among strings into strings, and tuples into rows.
        return np.fromiter(column, object, len(column))
    array = np.asarray(column)
    if array.ndim != 1:
        raise ValueError(f"from_edges: the {role} must have one dimension, not {array.ndim}")
    if isinstance(column, list | tuple) and array.dtype.kind == "f":
        return np.array(column, object)  # No integer type holds all of these.
    return _signed(array)


def _signed(array: NDArray[Any]) -> NDArray[Any]:
    """Converts uint64 to int64 if every element fits."""
    fits = array.dtype == np.uint64 and array.max(initial=0) < 2**63
    return array.astype(np.int64) if fits else array


def _is_missing(item: Any) -> bool:
    """Recognises None, NaN, NaT and pandas' NA. The last three are not equal to themselves."""
    is_same = item == item
    return item is None or not isinstance(is_same, bool | np.bool_) or not is_same


def _numbered(ends: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the distinct ids in ascending order, and the place of each end among them."""
    if ends.dtype != object:
        ids, places = np.unique(ends, return_inverse=True)
        if ids.size > 0 and _is_missing(ids[-1]):
            raise ValueError(f"from_edges: an id is missing, as {ids[-1]!r}")
        return ids, places
    numbers: dict[Any, int] = {}
    first_seen = np.fromiter(
        (numbers.setdefault(end, len(numbers)) for end in ends), np.int64, len(ends)
    )
    for item in filter(_is_missing, numbers):
        raise ValueError(f"from_edges: an id is missing, as {item!r}")
    try:
        ordered = sorted(numbers)
    except TypeError as error:
        raise TypeError(f"from_edges: the ids must be of one kind; {error}") from None
    places = np.argsort(np.fromiter((numbers[item] for item in ordered), np.int64, len(ordered)))
    return np.fromiter(ordered, object, len(ordered)), places[first_seen]


def _weights(column: Any) -> _core.Array:
    weights = np.asarray(column)
    if _has_nulls(column) or (weights.dtype == object and any(map(_is_missing, weights.flat))):
        raise ValueError("from_edges: a weight is missing")
    if weights.dtype == object:
        weights = np.array(weights.tolist())
    if weights.dtype.kind not in "biufc":
        raise TypeError("from_edges: the weights must be integers, floats or complex numbers")
    return dense_handle(_signed(weights))


def from_edges(
    sources: Any,
    targets: Any,
    weights: Any = None,
    *,
    undirected: bool = False,
    combine: str | None = None,
    device: DeviceLike = "cpu",
) -> tuple[SparseMatrix, NDArray[Any]]:
    """Returns `(A, ids)` for the graph whose edge e goes from `sources[e]` to `targets[e]`.

    The columns may be lists, or NumPy, pandas or Arrow arrays. The ids may be numbers, strings or
    any other objects that can be hashed and sorted. Vertex i has the id `ids[i]`, and the ids
    ascend. A missing id or weight is an error. Each option means what it does in `read_graph`.

    >>> A, ids = sps.from_edges(["oak", "ash"], ["elm", "oak"], [2.0, 3.0])
    >>> ids.tolist(), A.toarray().tolist()
    (['ash', 'elm', 'oak'], [[0.0, 0.0, 3.0], [0.0, 0.0, 0.0], [0.0, 2.0, 0.0]])
    """
    ends = [_column("sources", sources), _column("targets", targets)]
    if len(ends[0]) != len(ends[1]):
        raise ValueError(f"from_edges: there are {len(ends[0])} sources and {len(ends[1])} targets")
    names = None
    if not all(end.dtype.kind in "iu" and np.can_cast(end.dtype, np.int64) for end in ends):
        # A common type could round the ids, or turn numbers into strings.
        is_plain = ends[0].dtype.kind == ends[1].dtype.kind != "U"
        names, places = _numbered(
            np.concatenate(ends if is_plain else [end.astype(object) for end in ends])
        )
        ends = np.split(places, 2)
    handle, ids = _core.from_edges(
        dense_handle(ends[0]),
        dense_handle(ends[1]),
        None if weights is None else _weights(weights),
        bool(undirected),
        None if combine is None else choice("combine", combine, _core.Combine),
    )
    return SparseMatrix(handle).to(device), np.asarray(ids) if names is None else names
