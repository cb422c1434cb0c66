"""The algorithms of `sparsum.graph`."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import dense_on, dense_result
from sparsum._exchange import sparse_handle
from sparsum._types import (
    integer,
    optional_integer,
    optional_real,
    optional_type_name,
    real,
    type_name,
)


def _vertex(source: int) -> int:
    try:
        return integer("the source", source)
    except ValueError:
        raise IndexError(f"the source {source} is no vertex") from None


def bfs(a: Any, /, source: int, *, parents: bool = False) -> Any:
    """The level of each vertex in a breadth-first search: 0 for the source, and -1 if unreached.

    With `parents`, a pair of the levels and the parents. A parent is the smallest vertex of the
    level before that has an edge to this one, and the source is its own.

    >>> sps.graph.bfs(scipy.sparse.eye_array(3, k=1), 0, parents=True)
    (array([0, 1, 2], dtype=int32), array([0, 0, 1], dtype=int32))
    """
    levels, tree = _core.bfs(sparse_handle(a), _vertex(source), bool(parents))
    if tree is None:
        return dense_result(levels)
    return dense_result(levels), dense_result(tree)


def sssp(a: Any, /, source: int, *, dtype: DTypeLike | None = None) -> Any:
    """The length of the shortest path from the source to each vertex, or infinity.

    Weights may be zero or negative, and are one if the matrix has no values. A negative cycle that
    the source reaches is a ValueError. `dtype` is float64, or float32 for float32 weights.

    >>> A = sps.SparseMatrix.from_coo([0, 0, 1], [1, 2, 2], [4, 3, -2], shape=(4, 4))
    >>> sps.graph.sssp(A, 0)
    array([ 0.,  4.,  2., inf])
    """
    distances = _core.sssp(sparse_handle(a), _vertex(source), optional_type_name(dtype))
    return dense_result(distances)


def pagerank_options(
    device: _core.Device,
    damping: float,
    tolerance: float | None,
    iterations: int | None,
    personalization: Any,
    weighted: bool,
    dtype: DTypeLike,
) -> tuple[Any, ...]:
    """As the extension takes them, for one device and across ranks alike."""
    jumps = None if personalization is None else dense_on(personalization, device)
    ends = optional_real("tolerance", tolerance), optional_integer("iterations", iterations)
    return real("damping", damping), *ends, jumps, bool(weighted), type_name(dtype)


def pagerank(
    a: Any,
    /,
    *,
    damping: float = 0.85,
    tolerance: float | None = None,
    iterations: int | None = None,
    personalization: Any = None,
    weighted: bool = False,
    dtype: DTypeLike = "float64",
) -> Any:
    """The share of its time that a random walk spends at each vertex.

    The walk follows an edge with the chance `damping`, by the edges' values if `weighted`.
    Otherwise, and from a vertex without edges, it jumps: to any vertex, or by the weights in
    `personalization`. The iteration ends when the ranks change by less than `tolerance` in all
    (1e-8 by default), or else after a fixed count of `iterations`.

    >>> sps.graph.pagerank(scipy.sparse.eye_array(3, k=1), personalization=[1, 0, 0]).round(2)
    array([0.39, 0.33, 0.28])
    """
    handle = sparse_handle(a)
    options = pagerank_options(
        handle.device(), damping, tolerance, iterations, personalization, weighted, dtype
    )
    return dense_result(_core.pagerank(handle, *options))


def triangles(a: Any, /, *, per_vertex: bool = False) -> Any:
    """The count of triangles. Directions and self loops are ignored.

    With `per_vertex`, a pair of that and the triangles that each vertex is a corner of.

    >>> sps.graph.triangles(sps.SparseMatrix.from_dense(np.ones((4, 4))), per_vertex=True)
    (4, array([3, 3, 3, 3]))
    """
    total, counts = _core.triangles(sparse_handle(a), bool(per_vertex))
    return total if counts is None else (total, dense_result(counts))


def components(a: Any, /) -> Any:
    """For each vertex, the smallest vertex of its weakly connected component.

    >>> sps.graph.components(sps.SparseMatrix.from_coo([3, 2], [1, 0], shape=(5, 5)))
    array([0, 1, 0, 1, 4], dtype=int32)
    """
    return dense_result(_core.components(sparse_handle(a)))
