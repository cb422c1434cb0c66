"""The graph algorithms of `sparsum.mpi`."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from sparsum import _core
from sparsum._collectives import own_part
from sparsum._distributed import (
    DistributedMatrix,
    DistributedVector,
    matrix_handle,
    ranks_in,
    vector_by,
    wrapped,
)
from sparsum._graph import pagerank_options, vertex
from sparsum._ranks import together


def bfs(a: DistributedMatrix, /, source: int, *, parents: bool = False) -> Any:
    """Returns the levels of `sparsum.graph.bfs`, as a `DistributedVector` of int64.

    With `parents=True`, the result is the pair (levels, parents).
    """
    ranks = ranks_in(a)
    found = together(ranks, lambda: matrix_handle(a).bfs(vertex(source), bool(parents)))
    vectors = tuple(wrapped(DistributedVector, ranks, x) for x in found if x is not None)
    return vectors if parents else vectors[0]


def components(a: DistributedMatrix, /) -> DistributedVector:
    """Returns, for each vertex, the smallest vertex of its weakly connected component, as int64."""
    return vector_by(ranks_in(a), lambda: matrix_handle(a).components())


def pagerank(
    a: DistributedMatrix,
    /,
    *,
    damping: float = 0.85,
    tolerance: float | None = None,
    iterations: int | None = None,
    personalization: Any = None,
    weighted: bool = False,
    dtype: DTypeLike = "float64",
) -> DistributedVector:
    """Returns the PageRank of each vertex, as a `DistributedVector`.

    The options are those of `sparsum.graph.pagerank`. `personalization` is a distributed vector, or
    a local array for this rank's `local_rows`.
    """

    def work() -> _core.DistributedVector:
        handle = matrix_handle(a)
        jumps = own_part(a, personalization)
        options = pagerank_options(
            handle.device(), damping, tolerance, iterations, jumps, weighted, dtype
        )
        return handle.pagerank(*options)

    return vector_by(ranks_in(a), work)
