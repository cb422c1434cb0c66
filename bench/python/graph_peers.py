"""The peers of graphs.py that are Python packages."""

from __future__ import annotations

import importlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import graphblas_graphs
import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

nk = importlib.import_module("networkit")
igraph = importlib.import_module("igraph")

ITERATIONS = 20


@dataclass
class Contender:
    name: str
    job: str
    run: Callable[[int], Any]  # From a source, which some jobs ignore.
    convert: Callable[[Any], Any] = lambda result: result
    tolerance: float = 1e-9
    samples: list[float] = field(default_factory=list)

    def lap(self, sources: list[int]) -> Any:
        """Adds a sample of the seconds for a source, and returns the last result."""
        start = time.perf_counter()
        for source in sources:
            result = self.run(source)
        self.samples.append((time.perf_counter() - start) / len(sources))
        return result

    def check(self, result: Any, wanted: Any) -> None:
        np.testing.assert_allclose(self.convert(result), wanted, self.tolerance, err_msg=self.name)


def least_members(labels: Any) -> Any:
    _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[numbers]


def scipys(S: Any) -> Iterator[Contender]:
    """As directed graphs, which spares SciPy a transpose. Its search gives no levels."""

    def levels(order: Any) -> Any:
        found = csgraph.dijkstra(S, indices=order[0], unweighted=True)
        assert len(order) == np.isfinite(found).sum()
        return np.where(np.isfinite(found), found, -1)

    def search(source: int) -> Any:
        return csgraph.breadth_first_order(S, source, return_predecessors=False)

    yield Contender("scipy", "bfs", search, levels)
    yield Contender("scipy", "sssp", lambda source: csgraph.dijkstra(S, indices=source))
    for kind in ("weak", "strong"):
        yield Contender(
            f"scipy {kind}",
            "components",
            lambda _, kind=kind: csgraph.connected_components(S, connection=kind),  # type: ignore[misc]
            lambda result: least_members(result[1]),
        )


def networkits(S: Any) -> Iterator[Contender]:
    upper = scipy.sparse.triu(S, format="coo")
    ends = upper.row.astype(np.uint64), upper.col.astype(np.uint64)
    plain, indexed, weighted = (nk.Graph(S.shape[0], flag) for flag in (False, False, True))
    plain.addEdges(ends)
    indexed.addEdges(ends)
    weighted.addEdges((upper.data, ends))
    indexed.indexEdges()

    def distances(unreached: float) -> Callable[[Any], Any]:
        return lambda done: np.where((x := np.array(done.getDistances())) < 1e300, x, unreached)

    def ranks(_: int) -> Any:
        sinks = nk.centrality.SinkHandling.DistributeSinks
        algorithm = nk.centrality.PageRank(plain, 0.85, 0, distributeSinks=sinks)
        algorithm.maxIterations = ITERATIONS
        return algorithm.run()

    def normalised(done: Any) -> Any:
        assert done.numberOfIterations() == ITERATIONS
        return np.array(done.scores()) / sum(done.scores())

    search, paths = nk.distance.BFS, nk.distance.Dijkstra
    yield Contender("networkit", "bfs", lambda s: search(plain, s, False).run(), distances(-1))
    yield Contender(
        "networkit", "sssp", lambda s: paths(weighted, s, False).run(), distances(np.inf)
    )
    # It takes its own way to the same limit.
    yield Contender("networkit", "pagerank", ranks, normalised, tolerance=1e-2)
    yield Contender(
        "networkit",
        "triangles",
        lambda _: nk.sparsification.TriangleEdgeScore(indexed).run(),
        lambda done: sum(done.scores()) // 3,
    )
    pairs = (degrees := np.diff(S.indptr).astype(float)) * (degrees - 1) / 2
    yield Contender(
        "networkit turbo",
        "triangles",
        lambda _: nk.centrality.LocalClusteringCoefficient(plain, True).run(),
        lambda done: round(pairs @ np.array(done.scores()) / 3),
    )
    for kind in ("ConnectedComponents", "ParallelConnectedComponents"):
        yield Contender(
            f"networkit {kind}",
            "components",
            lambda _, kind=kind: getattr(nk.components, kind)(plain).run(),  # type: ignore[misc]
            lambda done: least_members(done.getPartition().getVector()),
        )


def graphblas(S: Any) -> Iterator[Contender]:
    G = graphblas_graphs.Graph(S)

    def paths(width: float) -> Contender:
        name = f"graphblas, width {width:.0f}"
        return Contender(name, "sssp", lambda s: G.sssp(s, width), lambda x: G.dense(x, np.inf))

    def triangles(by_degree: bool, by_dots: bool) -> Contender:
        name = f"graphblas {'dots' if by_dots else 'rows'}{', by degree' * by_degree}"
        return Contender(name, "triangles", lambda _: G.triangles(by_degree, by_dots))

    yield Contender("graphblas", "bfs", G.bfs, lambda levels: G.dense(levels, -1))
    yield from (paths(factor * 128 * G.n / S.nnz) for factor in (2, 8, 32))
    yield Contender("graphblas", "pagerank", lambda _: G.pagerank(ITERATIONS), G.dense)
    yield from (
        triangles(by_degree, by_dots) for by_degree in (True, False) for by_dots in (True, False)
    )
    yield Contender("graphblas", "components", lambda _: G.components(0))
    yield Contender("graphblas, sampled", "components", lambda _: G.components(2))


def networkit_analyses(S: Any, directed: Any) -> Iterator[Contender]:
    upper, arcs = scipy.sparse.triu(S, format="coo"), directed.tocoo()
    weighted, one_way = nk.Graph(S.shape[0], True), nk.Graph(S.shape[0], False, True)
    weighted.addEdges((upper.data, (upper.row.astype(np.uint64), upper.col.astype(np.uint64))))
    one_way.addEdges((arcs.row.astype(np.uint64), arcs.col.astype(np.uint64)))

    def partition(done: Any) -> Any:
        return least_members(done.getPartition().getVector())

    strong, cores = nk.components.StronglyConnectedComponents, nk.centrality.CoreDecomposition
    yield Contender("networkit", "strong", lambda _: strong(one_way).run(), partition)
    yield Contender("networkit", "cores", lambda _: cores(weighted).run(), lambda x: x.scores())
    yield Contender(
        "networkit",
        "forest",
        lambda _: nk.graph.KruskalMSF(weighted).run(),
        lambda done: done.getTotalWeight(),
    )
    leiden = nk.community.ParallelLeiden
    yield Contender("networkit", "communities", lambda _: leiden(weighted).run(), partition)


def igraphs(S: Any, directed: Any) -> Iterator[Contender]:
    upper = scipy.sparse.triu(S, format="coo")
    G = igraph.Graph(S.shape[0], np.transpose(upper.coords))
    one_way = igraph.Graph(S.shape[0], np.transpose(directed.tocoo().coords), directed=True)
    weights = upper.data.tolist()
    # The base class has the same methods, without the Python objects around their results.
    base = igraph.GraphBase
    yield Contender("igraph", "strong", lambda _: base.connected_components(one_way), least_members)
    yield Contender("igraph", "cores", lambda _: G.coreness())
    yield Contender(
        "igraph",
        "forest",
        lambda _: G.spanning_tree(weights, return_tree=False),
        lambda edges: upper.data[edges].sum(),
    )
    yield Contender(
        "igraph",
        "communities",
        lambda _: G.community_leiden("modularity", weights),
        lambda done: least_members(done.membership),
    )
