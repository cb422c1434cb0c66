"""Converts NetworkX's graphs to matrices."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from sparsum._matrix import SparseMatrix


def require(holds: Any, lacking: str) -> None:
    """Declines the call unless `holds` is true."""
    if not holds:
        raise NotImplementedError(f"Sparsum does not support {lacking} here")


class Edges:
    """A graph's nodes and edges, in NetworkX's order. An undirected edge appears both ways.

    Weights are not kept. They are read from the edges' own dictionaries at each call, because
    NetworkX cannot tell when a user changes one.
    """

    def __init__(self, G: Any) -> None:
        adjacency = dict(G.adjacency())
        self.nodes = list(adjacency)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        # The rows of a filtered view may misreport their lengths.
        rows = [row if type(row) is dict else dict(row.items()) for row in adjacency.values()]
        n = len(rows)
        self.sources = np.repeat(np.arange(n), np.fromiter(map(len, rows), np.int64, n))
        targets = map(self.numbers.__getitem__, chain.from_iterable(rows))
        self.targets = np.fromiter(targets, np.int64, len(self.sources))
        self.shape = n, n
        self.attributes = list(chain.from_iterable(row.values() for row in rows))
        self.size: tuple[int, int] | None = None
        self.keys: list[Any] | None = None
        if G.is_multigraph():
            bundles = self.attributes
            sizes = np.fromiter(map(len, bundles), np.int64, len(bundles))
            self.sources, self.targets = self.sources.repeat(sizes), self.targets.repeat(sizes)
            self.keys = list(chain.from_iterable(bundles))
            self.attributes = list(chain.from_iterable(bundle.values() for bundle in bundles))

    @staticmethod
    def of(G: Any) -> Edges:
        """Reuses the graph's last conversion. NetworkX drops that when a node or an edge changes.

        A view is frozen, and is not told when its graph changes, so it is always converted.
        """
        cache = getattr(G, "__networkx_cache__", None)
        if cache is None or nx.is_frozen(G) or not nx.config.cache_converted_graphs:
            return Edges(G)
        # NetworkX drops it only at the end of a call such as `add_edges_from`.
        size = len(G), G.number_of_edges()
        kept: Edges | None = cache.get("sparsum")
        edges = kept if kept is not None and kept.size == size else Edges(G)
        edges.size = size
        cache["sparsum"] = edges
        return edges

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a deep copy of the graph holds None instead, and so needs no Sparsum."""
        return type(None), ()

    def weights(self, name: Any) -> NDArray[Any]:
        """Returns the weight of each edge. An edge without the attribute weighs one."""
        require(not callable(name), "a function as the weight")
        if name is None or not self.attributes:
            return np.ones(len(self.attributes), np.int64)
        try:
            weights = np.array([attributes.get(name, 1) for attributes in self.attributes])
        except ValueError:
            weights = np.array([None])
        require(weights.ndim == 1 and weights.dtype.kind in "biuf", "weights that are not numbers")
        if weights.dtype.kind == "f" and (np.abs(weights[np.isfinite(weights)]) >= 2**53).any():
            kinds = {type(attributes.get(name, 1.0)) for attributes in self.attributes}
            require(len(kinds) == 1 and int not in kinds, "large weights of mixed types")
        return weights

    def matrix(self, weights: NDArray[Any], combine: np.ufunc) -> SparseMatrix:
        """Returns the graph with float64 weights, or without values if all weigh one."""
        require(np.isfinite(weights).all(), "weights that are not finite")
        if len(weights) == 0:
            return self.pattern
        order, firsts = self._entries
        values = weights[order].astype(np.float64, copy=False)
        if self.keys is not None:
            values = combine.reduceat(values, firsts)
        return self.pattern if (values == 1).all() else self.pattern.with_values(values)

    def summed(self, name: Any) -> SparseMatrix:
        """Returns the matrix in which parallel edges add their weights."""
        weights = self.weights(name)
        require(not (weights < 0).any(), "negative weights")
        return self.matrix(weights, np.add)

    @functools.cached_property
    def pattern(self) -> SparseMatrix:
        return SparseMatrix.from_coo(self.sources, self.targets, shape=self.shape)

    @functools.cached_property
    def _entries(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The edges in the matrix's order, and the first of them for each of its entries."""
        places = self.sources * len(self.nodes) + self.targets
        order = np.argsort(places, kind="stable")
        return order, np.flatnonzero(np.diff(places[order], prepend=-1))

    def named(self, vertices: NDArray[Any]) -> Iterable[Any]:
        return map(self.nodes.__getitem__, vertices.tolist())

    def by_node(self, values: NDArray[Any]) -> dict[Any, Any]:
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def groups(self, labels: NDArray[Any]) -> dict[int, set[Any]]:
        """Returns the nodes with each label, in ascending order of the labels."""
        groups: dict[int, set[Any]] = {label: set() for label in np.unique(labels).tolist()}
        for node, label in zip(self.nodes, labels.tolist(), strict=True):
            groups[label].add(node)
        return groups
