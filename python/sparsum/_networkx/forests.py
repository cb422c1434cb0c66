"""NetworkX's spanning trees. They have the very edges that its Kruskal algorithm chooses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from sparsum import graph
from sparsum._matrix import SparseMatrix
from sparsum._networkx.edges import Edges, require

__all__ = [
    "maximum_spanning_edges",
    "maximum_spanning_tree",
    "minimum_spanning_edges",
    "minimum_spanning_tree",
]


def _forest(
    G: Any, algorithm: str, weight: Any, keys: bool, data: bool, ignore_nan: bool, heaviest: bool
) -> Iterator[tuple[Any, ...]]:
    require(algorithm == "kruskal", f"the algorithm {algorithm!r}")
    edges = Edges.of(G)
    weights = edges.weights(weight)
    require(ignore_nan or not np.isnan(weights).any(), "weights that are NaN")
    # Each edge weighs its place in a stable sort, so that ties are broken as in NetworkX.
    candidates = np.flatnonzero((edges.sources < edges.targets) & ~np.isnan(weights))
    if heaviest:
        candidates = candidates[::-1]
    order = candidates[np.argsort(weights[candidates], kind="stable")]
    if heaviest:
        order = order[::-1]
    ends = edges.sources[order], edges.targets[order]
    places = np.arange(len(order))
    ranked = SparseMatrix.from_coo(*ends, places, shape=edges.shape, combine="min")
    chosen = order[np.sort(graph.spanning_forest(ranked).values)]

    columns = [edges.named(edges.sources[chosen]), edges.named(edges.targets[chosen])]
    for is_wanted, items in (keys, edges.keys), (data, edges.attributes):
        if is_wanted and items is not None:
            columns.append(map(items.__getitem__, chosen.tolist()))
    return zip(*columns, strict=True)


def _tree(G: Any, weight: Any, algorithm: str, ignore_nan: bool, heaviest: bool) -> Any:
    if G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    edges = _forest(G, algorithm, weight, True, True, ignore_nan, heaviest)
    tree = nx.create_empty_copy(G)
    tree.add_edges_from(edges)
    return tree


def minimum_spanning_edges(
    G: Any,
    algorithm: str = "kruskal",
    weight: Any = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[tuple[Any, ...]]:
    return _forest(G, algorithm, weight, keys, data, ignore_nan, heaviest=False)


def maximum_spanning_edges(
    G: Any,
    algorithm: str = "kruskal",
    weight: Any = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[tuple[Any, ...]]:
    return _forest(G, algorithm, weight, keys, data, ignore_nan, heaviest=True)


def minimum_spanning_tree(
    G: Any, weight: Any = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, weight, algorithm, ignore_nan, heaviest=False)


def maximum_spanning_tree(
    G: Any, weight: Any = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, weight, algorithm, ignore_nan, heaviest=True)
