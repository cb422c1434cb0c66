"""The functions of `scipy.sparse.csgraph` whose answers do not depend on the method.

Predecessors and the labels of strong components depend on it, and are left to SciPy.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix, issparse, sparray

import sparsum as sps
from sparsum.scipy._operands import Stored, arrays_of, is_finite, require, without_zeros


def _stored(graph: Any, dtype: Any) -> Stored:
    require(issparse(graph), "not a sparse matrix")
    require(graph.ndim == 2 and graph.shape[0] == graph.shape[1], "not square")
    require(graph.format != "bsr", "the format bsr")  # SciPy's versions differ on its zeros.
    require(graph.dtype.kind in "biuf", "the type")
    return Stored(graph.tocsr(), dtype)


def components(
    csgraph: Any, directed: Any = True, connection: Any = "weak", return_labels: Any = True
) -> Any:
    require(connection == "weak" or (connection == "strong" and not directed), "strong components")
    graph = sps.SparseMatrix(_stored(csgraph, None).summed())
    smallest = np.asarray(sps.graph.components(graph))
    # SciPy numbers the components in the order of their smallest vertices.
    numbers = np.cumsum(smallest == np.arange(len(smallest)), dtype=np.int32)
    return (int(numbers[-1]), numbers[smallest] - 1) if return_labels else int(numbers[-1])


def _weighted(graph: Any) -> sps.SparseMatrix:
    stored = _stored(graph, np.float64)
    require(is_finite(stored.values), "values that are not finite")
    return sps.SparseMatrix(stored.sorted())


def distances(
    csgraph: Any,
    directed: Any = True,
    indices: Any = None,
    return_predecessors: Any = False,
    unweighted: Any = False,
    limit: Any = math.inf,
    min_only: Any = False,
) -> Any:
    require(not return_predecessors, "predecessors")
    require(limit == math.inf, "a limit")  # SciPy then visits only a part of the graph.
    graph = _weighted(csgraph)
    require(graph.nnz > 0 and sps.reduce(graph, op="min").item() >= 0, "negative weights")
    count = graph.shape[0]
    sources = np.arange(count) if indices is None else np.asarray(indices)
    require(sources.dtype.kind in "iu" and sources.ndim <= 1 and sources.size > 0, "the indices")
    require(sources.min() >= 0 and sources.max() < count, "the indices")
    if not directed:
        graph = sps.add(graph, graph.T, op="min")
    if unweighted:
        graph = graph.with_values(None)
    if min_only or sources.ndim == 0:
        return np.asarray(sps.graph.sssp(graph, sources.ravel().tolist()))
    return np.asarray(sps.graph.distances(graph, sources.tolist()))


def plain_distances(
    csgraph: Any,
    directed: Any = True,
    indices: Any = None,
    return_predecessors: Any = False,
    unweighted: Any = False,
) -> Any:
    return distances(csgraph, directed, indices, return_predecessors, unweighted)


def spanning_tree(csgraph: Any, overwrite: Any = False) -> Any:
    """SciPy takes equal weights in the order of the entries. That is Sparsum's order of the edges,
    if each edge is first stored above the diagonal."""
    require(not overwrite, "overwrite")
    stored = _stored(csgraph, np.float64)
    require(is_finite(stored.values), "values that are not finite")
    graph = sps.SparseMatrix(stored.in_order())
    upper, mirrored = sps.triu(graph, offset=1), sps.tril(graph, offset=-1).T
    both = sps.multiply(upper, mirrored, op="le")
    require(both.count_nonzero() == mirrored.nnz, "an edge that is lighter below the diagonal")
    forest = without_zeros(sps.graph.spanning_forest(upper)._handle)
    source = csgraph.tocsr()
    make = csr_array if isinstance(csgraph, sparray) else csr_matrix
    return make(arrays_of(forest, np.int32, source), shape=graph.shape)
