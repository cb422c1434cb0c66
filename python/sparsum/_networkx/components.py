"""NetworkX's connected components and communities."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx
import numpy as np
from networkx.algorithms.community.quality import NotAPartition

from sparsum import graph
from sparsum._networkx.edges import Edges, require

__all__ = [
    "connected_components",
    "is_connected",
    "is_strongly_connected",
    "is_weakly_connected",
    "leiden_communities",
    "modularity",
    "node_connected_component",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "strongly_connected_components",
    "weakly_connected_components",
]


def _count(G: Any, strong: bool) -> int:
    labels = graph.components(Edges.of(G).pattern, strong=strong)
    return int(np.count_nonzero(labels == np.arange(len(labels))))


def _is_one(G: Any, strong: bool) -> bool:
    if len(G) == 0:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return _count(G, strong) == 1


def connected_components(G: Any) -> Iterator[set[Any]]:
    edges = Edges.of(G)
    yield from edges.groups(graph.components(edges.pattern)).values()


def number_connected_components(G: Any) -> int:
    return _count(G, strong=False)


def is_connected(G: Any) -> bool:
    return _is_one(G, strong=False)


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Any) -> Iterator[set[Any]]:
    """As in NetworkX, a component comes after all those that it has an edge to."""
    edges = Edges.of(G)
    labels = graph.components(edges.pattern, strong=True)
    groups = edges.groups(labels)
    order = graphlib.TopologicalSorter[int](dict.fromkeys(groups, ()))
    links = labels[np.column_stack([edges.sources, edges.targets])]
    for source, target in links[links[:, 0] != links[:, 1]].tolist():
        order.add(source, target)
    yield from map(groups.__getitem__, order.static_order())


def number_strongly_connected_components(G: Any) -> int:
    return _count(G, strong=True)


def is_strongly_connected(G: Any) -> bool:
    return _is_one(G, strong=True)


def node_connected_component(G: Any, n: Any) -> set[Any]:
    edges = Edges.of(G)
    return set(edges.named(np.flatnonzero(graph.bfs(edges.pattern, edges.numbers[n]) >= 0)))


def leiden_communities(
    G: Any, weight: Any = "weight", resolution: float = 1, max_level: Any = None, seed: Any = None
) -> list[set[Any]]:
    require(max_level is None, "max_level")
    edges = Edges.of(G)
    a = edges.summed(weight)
    labels = graph.communities(a, resolution=resolution, seed=seed.getrandbits(63))
    return list(edges.groups(labels).values())


def modularity(
    G: Any, communities: Iterable[Any], weight: Any = "weight", resolution: float = 1
) -> float:
    require(not G.is_directed(), "directed graphs")
    require(0 <= resolution < np.inf, "this resolution")
    edges = Edges.of(G)
    a = edges.summed(weight)
    require(a.nnz > 0 and (a.values is None or np.any(a.values)), "graphs without weight")
    communities = list(communities)
    labels = np.full(len(G), -1)
    for community in communities:
        members = [edges.numbers[node] for node in community if node in G]
        labels[members] = min(members, default=0)
    if sum(map(len, communities)) != len(G) or (labels < 0).any():
        raise NotAPartition(G, communities)
    return graph.modularity(a, labels, resolution=resolution)
