"""The algorithms of `sparsum.graph`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._array import dense_on, dense_result, indices_on
from sparsum._exchange import sparse_handle, sparse_result
from sparsum._types import (
    integer,
    is_number,
    optional_integer,
    optional_real,
    optional_type_name,
    real,
    type_name,
)


def vertex(source: Any) -> int:
    try:
        return integer("the source", source)
    except ValueError:
        raise IndexError(f"the source {source} is no vertex") from None


def _vertices(sources: Any) -> list[int]:
    is_one = is_number(sources) or not isinstance(sources, Iterable) or isinstance(sources, str)
    if is_one or getattr(sources, "ndim", 1) == 0:
        return [vertex(sources)]
    return [vertex(source) for source in sources]


def _with_parents(result: _core.Array, parents: _core.Array | None) -> Any:
    if parents is None:
        return dense_result(result)
    return dense_result(result), dense_result(parents)


def bfs(a: Any, /, source: int, *, parents: bool = False) -> Any:
    """Returns the level of each vertex in a breadth-first search from the vertex `source`.

    The source has level 0, and a vertex that is not reached has level -1.

    With `parents=True`, the result is the pair (levels, parents). A vertex's parent is the smallest
    vertex of the previous level that has an edge to it. The source is its own parent, and a vertex
    that is not reached has the parent -1.

    >>> sps.graph.bfs(scipy.sparse.eye_array(3, k=1), 0, parents=True)
    (array([0, 1, 2], dtype=int32), array([0, 0, 1], dtype=int32))
    """
    return _with_parents(*_core.bfs(sparse_handle(a), vertex(source), bool(parents)))


def sssp(
    a: Any, /, source: int | Iterable[int], *, parents: bool = False, dtype: DTypeLike | None = None
) -> Any:
    """Returns the length of the shortest path from `source` to each vertex.

    `source` is a vertex, or several. With several, each path starts at the nearest of them.

    The length is infinite if there is no path. Weights may be zero or negative. If the matrix has
    no values, every weight is one. A negative cycle that a source reaches raises ValueError.

    With `parents=True`, the result is the pair (lengths, parents). A vertex's parent comes before
    it on a shortest path with the fewest edges. The start of a path is its own parent, and a vertex
    that is not reached has the parent -1.

    `dtype` is the type of the lengths. The default is float64, or float32 for float32 weights.

    >>> A = sps.SparseMatrix.from_coo([0, 0, 1], [1, 2, 2], [4, 3, -2], shape=(4, 4))
    >>> sps.graph.sssp(A, 0)
    array([ 0.,  4.,  2., inf])
    >>> sps.graph.sssp(A, [0, 3], parents=True)
    (array([0., 4., 2., 0.]), array([0, 0, 1, 3], dtype=int32))
    """
    starts, name = _vertices(source), optional_type_name(dtype)
    return _with_parents(*_core.sssp(sparse_handle(a), starts, bool(parents), name))


def distances(a: Any, /, sources: Iterable[int], *, dtype: DTypeLike | None = None) -> Any:
    """Returns an array with a row for each source. The row is the result of `sssp` for that source.

    >>> sps.graph.distances(scipy.sparse.eye_array(3, k=1), sources=[1, 0])
    array([[inf,  0.,  1.],
           [ 0.,  1.,  2.]])
    """
    starts, name = _vertices(sources), optional_type_name(dtype)
    return dense_result(_core.distances(sparse_handle(a), starts, name))


def pagerank_options(
    device: _core.Device,
    damping: float,
    tolerance: float | None,
    iterations: int | None,
    personalization: Any,
    weighted: bool,
    dtype: DTypeLike,
) -> tuple[Any, ...]:
    """Converts the PageRank options for the extension, for both local and distributed calls."""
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
    """Returns the PageRank of each vertex: the share of time that a random walk spends there.

    - `damping` is the probability that the walk follows an edge. Otherwise the walk jumps. The walk
      always jumps from a vertex without outgoing edges.
    - `tolerance` ends the iteration once the total change of the ranks is below it. The default is
      1e-8.
    - `iterations` runs a fixed number of iterations instead.
    - `personalization` has a weight for each vertex. Jumps end at a vertex in proportion to its
      weight. By default, all weights are equal.
    - `weighted=True` makes the walk follow edges in proportion to their values.
    - `dtype` is float32 or float64.

    >>> sps.graph.pagerank(scipy.sparse.eye_array(3, k=1), personalization=[1, 0, 0]).round(2)
    array([0.39, 0.33, 0.28])
    """
    handle = sparse_handle(a)
    options = pagerank_options(
        handle.device(), damping, tolerance, iterations, personalization, weighted, dtype
    )
    return dense_result(_core.pagerank(handle, *options))


def triangles(a: Any, /, *, per_vertex: bool = False) -> Any:
    """Returns the number of triangles in the graph. Edge directions and self loops are ignored.

    With `per_vertex=True`, the result is the pair (total, counts), where `counts` has the number of
    triangles that contain each vertex.

    >>> sps.graph.triangles(sps.SparseMatrix.from_dense(np.ones((4, 4))), per_vertex=True)
    (4, array([3, 3, 3, 3]))
    """
    total, counts = _core.triangles(sparse_handle(a), bool(per_vertex))
    return total if counts is None else (total, dense_result(counts))


def clustering(a: Any, /) -> Any:
    """Returns the local clustering coefficient of each vertex.

    The coefficient is the share of the ordered pairs of the vertex's neighbours that an edge joins.
    A neighbour has an edge to or from the vertex. Self loops and values are ignored. With fewer
    than two neighbours, the coefficient is zero.

    >>> A = sps.SparseMatrix.from_coo([0, 0, 0, 1], [1, 2, 3, 2], shape=(4, 4))
    >>> sps.graph.clustering(A + A.T).round(2)
    array([0.33, 1.  , 1.  , 0.  ])
    """
    return dense_result(_core.clustering(sparse_handle(a)))


def components(a: Any, /, *, strong: bool = False) -> Any:
    """Returns, for each vertex, the smallest vertex of its connected component.

    Edge directions are ignored. With `strong=True`, two vertices are in one component only if each
    has a path to the other.

    >>> A = sps.SparseMatrix.from_coo([3, 1, 2], [1, 3, 0], shape=(5, 5))
    >>> sps.graph.components(A)
    array([0, 1, 0, 1, 4], dtype=int32)
    >>> sps.graph.components(A, strong=True)
    array([0, 1, 2, 1, 4], dtype=int32)
    """
    return dense_result(_core.components(sparse_handle(a), bool(strong)))


def core_numbers(a: Any, /) -> Any:
    """Returns the core number of each vertex.

    That is the largest k for which the vertex lies in a subgraph whose vertices all have k or more
    neighbours in it. Edge directions, self loops and values are ignored.

    >>> sps.graph.core_numbers(sps.SparseMatrix.from_coo([0, 0, 0, 1], [1, 2, 3, 2], shape=(5, 5)))
    array([2, 2, 2, 1, 0], dtype=int32)
    """
    return dense_result(_core.core_numbers(sparse_handle(a)))


def betweenness(
    a: Any,
    /,
    sources: Iterable[int] | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    normalized: bool = False,
) -> Any:
    """Returns the betweenness of each vertex.

    That is the sum, over the ordered pairs of other vertices, of the share of their shortest paths
    that pass through it. An undirected graph thus counts each pair twice. The length of a path is
    its number of edges. The exact result takes one search from every vertex.

    - `sources` counts only the paths that begin at these vertices.
    - `samples` draws so many sources at random instead, with the `seed`. The sums are then scaled
      up to estimate the exact ones.
    - `normalized=True` divides each sum by the number of pairs that it runs over, as NetworkX does.

    >>> sps.graph.betweenness(scipy.sparse.eye_array(4, k=1))
    array([0., 2., 2., 0.])
    """
    starts = None if sources is None else _vertices(sources)
    drawing = optional_integer("samples", samples), integer("seed", seed)
    return dense_result(_core.betweenness(sparse_handle(a), starts, *drawing, bool(normalized)))


def spanning_forest(a: Any, /) -> Any:
    """Returns a minimum spanning forest, as a matrix with each edge once, above the diagonal.

    Edge directions and self loops are ignored. Among edges of equal weight, the forest prefers the
    smaller lower end, and then the smaller higher end.

    >>> A = sps.SparseMatrix.from_coo([0, 0, 2], [1, 2, 1], [4, 3, 1], shape=(3, 3))
    >>> sps.graph.spanning_forest(A).to_dense()
    array([[0, 0, 3],
           [0, 0, 1],
           [0, 0, 0]])
    """
    return sparse_result(_core.spanning_forest(sparse_handle(a)), a)


def label_propagation(a: Any, /, *, iterations: int = 10) -> Any:
    """Returns a label for each vertex, by the label propagation of LDBC Graphalytics.

    Each vertex starts as its own label. In each iteration, all vertices take the most frequent
    label among their neighbours, or the smallest of several. A neighbour with an edge in each
    direction counts twice. Self loops and values are ignored.

    >>> sps.graph.label_propagation(scipy.sparse.block_diag([np.ones((3, 3))] * 2))
    array([0, 0, 0, 3, 3, 3], dtype=int32)
    """
    count = integer("iterations", iterations)
    return dense_result(_core.label_propagation(sparse_handle(a), count))


def communities(a: Any, /, *, resolution: float = 1.0, weighted: bool = True, seed: int = 0) -> Any:
    """Finds communities of high `modularity` by the Leiden method.

    The result has a label for each vertex, which is the smallest vertex of its community. Each
    community is connected. `resolution` and `weighted` are as in `modularity`. The `seed` decides
    the order in which vertices move.

    >>> A = sps.SparseMatrix.from_coo([0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5], shape=(6, 6))
    >>> sps.graph.communities(A)
    array([0, 0, 0, 3, 3, 3], dtype=int32)
    """
    options = real("resolution", resolution), bool(weighted), integer("seed", seed)
    return dense_result(_core.communities(sparse_handle(a), *options))


def modularity(a: Any, labels: Any, /, *, resolution: float = 1.0, weighted: bool = True) -> float:
    """Returns the modularity of the communities that the labels describe.

    Each vertex has an integer label that is at least 0 and less than the number of vertices. Edge
    directions are ignored. Two vertices with an edge in each direction are joined by the larger
    weight.

    - A higher `resolution` favours smaller communities.
    - `weighted=False` gives each edge the weight one. Otherwise the values are the weights.

    >>> A = sps.SparseMatrix.from_coo([0, 2], [1, 3], shape=(4, 4))
    >>> sps.graph.modularity(A, [0, 0, 2, 2])
    0.5
    """
    handle = sparse_handle(a)
    options = real("resolution", resolution), bool(weighted)
    return _core.modularity(handle, indices_on(labels, handle.device()), *options)
