"""NetworkX's shortest paths. Its results list the nodes from the nearest to the farthest."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from sparsum import graph
from sparsum._networkx.edges import Edges, require

__all__ = [
    "all_pairs_bellman_ford_path_length",
    "all_pairs_dijkstra_path_length",
    "all_pairs_shortest_path_length",
    "ancestors",
    "descendants",
    "multi_source_dijkstra",
    "multi_source_dijkstra_path",
    "multi_source_dijkstra_path_length",
    "single_source_bellman_ford",
    "single_source_bellman_ford_path",
    "single_source_bellman_ford_path_length",
    "single_source_dijkstra",
    "single_source_dijkstra_path",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path",
    "single_source_shortest_path_length",
    "single_target_shortest_path_length",
]

Lengths = dict[Any, Any]

# The distances from a batch of sources take about this many numbers.
_BATCH = 1 << 22


class _Search:
    """Searches along the lightest of parallel edges. Without a `weight`, each edge weighs one."""

    def __init__(self, G: Any, weight: Any, cutoff: Any = None, *, signed: bool = False) -> None:
        self.G = G
        self.edges = Edges.of(G)
        self.cutoff = math.inf if cutoff is None else cutoff
        require(self.cutoff >= 0, "a negative cutoff")
        self.matrix = self.edges.pattern
        self.is_whole = True
        if weight is not None:
            weights = self.edges.weights(weight)
            require(signed or not (weights < 0).any(), "negative weights")
            self.matrix = self.edges.matrix(weights, np.minimum)
            total = np.abs(weights.astype(np.float64)).sum()
            self.is_whole = weights.dtype.kind != "f"
            require(total < (2**53 if self.is_whole else math.inf), "weights this large")

    def lengths(self, sources: Iterable[Any]) -> Lengths:
        return self._by_node(self._run(graph.sssp, self._vertices(sources)))

    def paths(self, sources: Iterable[Any], target: Any = None) -> tuple[Any, Any]:
        """Returns the lengths and the paths to all nodes, or those to the `target`."""
        distances, tree = self._run(graph.sssp, self._vertices(sources), parents=True)
        lengths, nodes, parents = self._by_node(distances), self.edges.nodes, tree.tolist()
        known: dict[int, list[Any]] = {}

        def path_to(node: Any) -> list[Any]:
            end = vertex = self.edges.numbers[node]
            last_steps = []
            while vertex not in known and parents[vertex] != vertex:
                last_steps.append(nodes[vertex])
                vertex = parents[vertex]
            known[end] = known.get(vertex, [nodes[vertex]]) + last_steps[::-1]
            return known[end]

        if target is None:
            return lengths, {node: path_to(node) for node in lengths}
        if target not in lengths:
            raise nx.NetworkXNoPath(f"No path to {target}.")
        return lengths[target], path_to(target)

    def all_lengths(self) -> Iterator[tuple[Any, Lengths]]:
        nodes = self.edges.nodes
        step = _BATCH // (len(nodes) + 1) + 1
        for first in range(0, len(nodes), step):
            table = self._run(graph.distances, range(len(nodes))[first : first + step])
            yield from zip(nodes[first : first + step], map(self._by_node, table), strict=True)

    def _vertices(self, sources: Iterable[Any]) -> list[int]:
        nodes = list(sources)
        if not nodes:
            raise ValueError("sources must not be empty")
        for node in nodes:
            if node not in self.G:
                raise nx.NodeNotFound(f"Source {node} is not in G")
        return [self.edges.numbers[node] for node in nodes]

    def _run(self, algorithm: Any, sources: Iterable[int], **options: Any) -> Any:
        try:
            return algorithm(self.matrix, sources, **options)
        except ValueError as error:  # The sources and the weights have been checked.
            raise nx.NetworkXUnbounded("Negative cycle detected.") from error

    def _by_node(self, distances: NDArray[Any]) -> Lengths:
        reached = np.flatnonzero(np.isfinite(distances) & (distances <= self.cutoff))
        reached = reached[np.argsort(distances[reached], kind="stable")]
        lengths = distances[reached].astype(np.int64 if self.is_whole else np.float64)
        return dict(zip(self.edges.named(reached), lengths.tolist(), strict=True))


def _hops(G: Any, cutoff: Any, *, backwards: bool = False) -> _Search:
    """NetworkX searches one more level while the current one is below the cutoff."""
    search = _Search(G, None, None if cutoff is None else np.ceil(cutoff))
    if backwards and G.is_directed():
        search.matrix = search.matrix.T
    return search


def single_source_shortest_path_length(G: Any, source: Any, cutoff: Any = None) -> Lengths:
    return _hops(G, cutoff).lengths([source])


def single_target_shortest_path_length(G: Any, target: Any, cutoff: Any = None) -> Lengths:
    if target not in G:
        raise nx.NodeNotFound(f"Target {target} is not in G")
    return _hops(G, cutoff, backwards=True).lengths([target])


def single_source_shortest_path(G: Any, source: Any, cutoff: Any = None) -> Any:
    return _hops(G, cutoff).paths([source])[1]


def all_pairs_shortest_path_length(G: Any, cutoff: Any = None) -> Iterator[tuple[Any, Lengths]]:
    return _hops(G, cutoff).all_lengths()


def _relatives(G: Any, source: Any, backwards: bool) -> set[Any]:
    if source not in G:
        raise nx.NetworkXError(f"The node {source} is not in the graph.")
    search = _hops(G, None, backwards=backwards)
    levels = graph.bfs(search.matrix, search.edges.numbers[source])
    return set(search.edges.named(np.flatnonzero(levels > 0)))


def descendants(G: Any, source: Any) -> set[Any]:
    return _relatives(G, source, backwards=False)


def ancestors(G: Any, source: Any) -> set[Any]:
    return _relatives(G, source, backwards=True)


def multi_source_dijkstra(
    G: Any, sources: Any, target: Any = None, cutoff: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    return _Search(G, weight, cutoff).paths(sources, target)


def multi_source_dijkstra_path(
    G: Any, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    return _Search(G, weight, cutoff).paths(sources)[1]


def multi_source_dijkstra_path_length(
    G: Any, sources: Any, cutoff: Any = None, weight: Any = "weight"
) -> Lengths:
    return _Search(G, weight, cutoff).lengths(sources)


def single_source_dijkstra(
    G: Any, source: Any, target: Any = None, cutoff: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    return multi_source_dijkstra(G, [source], target, cutoff, weight)


def single_source_dijkstra_path(
    G: Any, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Any:
    return multi_source_dijkstra_path(G, [source], cutoff, weight)


def single_source_dijkstra_path_length(
    G: Any, source: Any, cutoff: Any = None, weight: Any = "weight"
) -> Lengths:
    return multi_source_dijkstra_path_length(G, [source], cutoff, weight)


def all_pairs_dijkstra_path_length(
    G: Any, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[tuple[Any, Lengths]]:
    return _Search(G, weight, cutoff).all_lengths()


def single_source_bellman_ford(
    G: Any, source: Any, target: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    if source == target and source in G:
        return 0, [source]
    return _Search(G, weight, signed=True).paths([source], target)


def single_source_bellman_ford_path(G: Any, source: Any, weight: Any = "weight") -> Any:
    return _Search(G, weight, signed=True).paths([source])[1]


def single_source_bellman_ford_path_length(G: Any, source: Any, weight: Any = "weight") -> Lengths:
    return _Search(G, weight, signed=True).lengths([source])


def all_pairs_bellman_ford_path_length(
    G: Any, weight: Any = "weight"
) -> Iterator[tuple[Any, Lengths]]:
    return _Search(G, weight, signed=True).all_lengths()
