"""NetworkX's functions that give each node a score."""

from __future__ import annotations

from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from sparsum import graph, matmul
from sparsum._networkx.edges import Edges, require

__all__ = [
    "average_clustering",
    "betweenness_centrality",
    "clustering",
    "core_number",
    "pagerank",
    "transitivity",
    "triangles",
]


def _distribution(edges: Edges, weights: Any) -> NDArray[np.float64]:
    shares = np.ones(len(edges.nodes))
    if weights is not None:
        shares[:] = [weights.get(node, 0) for node in edges.nodes]
    return shares * (1 / float(shares.sum()))


def pagerank(
    G: Any,
    alpha: float = 0.85,
    personalization: Any = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Any = None,
) -> dict[Any, float]:
    """Takes NetworkX's own steps, because its tolerance stops them far from their limit."""
    if len(G) == 0:
        return {}
    edges = Edges.of(G)
    a = edges.summed(weight)
    outflows = matmul(a, np.ones(len(G)))
    dead_ends = np.flatnonzero(outflows == 0)
    outflows[dead_ends] = 1
    jumps = _distribution(edges, personalization)
    escapes = jumps if dangling is None else _distribution(edges, dangling)
    ranks = _distribution(edges, nstart)
    incoming = a.T
    for _ in range(max_iter):
        last = ranks
        inflows = matmul(incoming, last / outflows) + last[dead_ends].sum() * escapes
        ranks = alpha * inflows + (1 - alpha) * jumps
        if np.abs(ranks - last).sum() < len(G) * tol:
            return edges.by_node(ranks)
    raise nx.PowerIterationFailedConvergence(max_iter)


def betweenness_centrality(
    G: Any,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Any, float]:
    require(weight is None and not endpoints, "weight or endpoints")
    edges = Edges.of(G)
    n = len(G)
    sources = None
    if k is not None and k != n:
        require(k > 0, "this k")
        sources = [edges.numbers[node] for node in seed.sample(list(G), k)]
    sums = graph.betweenness(edges.pattern, sources)
    if n <= 2:
        return edges.by_node(sums)
    # The paths through a node start at the sources other than itself.
    starts = np.full(n, n - 1 if sources is None else len(sources), np.float64)
    if sources is not None:
        starts[sources] = len(sources) - 1 or np.nan
    ways = 1 if G.is_directed() else 2
    scales = 1 / (starts * (n - 2)) if normalized else (n - 1) / (starts * ways)
    return edges.by_node(sums * scales)


def _simple(G: Any) -> Edges:
    require(not G.is_directed() and not G.is_multigraph(), "directed graphs or multigraphs")
    return Edges.of(G)


def _of_nodes(G: Any, edges: Edges, scores: NDArray[Any], nodes: Any) -> Any:
    if nodes is None:
        return edges.by_node(scores)
    if nodes in G:
        return scores[edges.numbers[nodes]].item()
    return {node: scores[edges.numbers[node]].item() for node in G.nbunch_iter(nodes)}


def triangles(G: Any, nodes: Any = None) -> Any:
    edges = _simple(G)
    return _of_nodes(G, edges, graph.triangles(edges.pattern, per_vertex=True)[1], nodes)


def clustering(G: Any, nodes: Any = None, weight: Any = None) -> Any:
    require(weight is None, "weight")
    edges = _simple(G)
    return _of_nodes(G, edges, graph.clustering(edges.pattern), nodes)


def average_clustering(
    G: Any, nodes: Any = None, weight: Any = None, count_zeros: bool = True
) -> float:
    counted = [x for x in clustering(G, nodes, weight).values() if count_zeros or x > 0]
    return float(sum(counted) / len(counted))


def transitivity(G: Any) -> float:
    edges = _simple(G)
    degrees = np.bincount(edges.sources[edges.sources != edges.targets])
    return int(6 * graph.triangles(edges.pattern)) / max(int(degrees @ (degrees - 1)), 1)


def core_number(G: Any) -> dict[Any, int]:
    edges = _simple(G)
    if (edges.sources == edges.targets).any():
        raise nx.NetworkXNotImplemented("Input graph has self loops which is not permitted.")
    return edges.by_node(graph.core_numbers(edges.pattern))
