"""The NetworkX back end. NetworkX finds each function here by its name.

A function declines what it cannot do by raising NotImplementedError before it returns anything.
NetworkX then runs its own code, unless the caller has asked for this back end by name.
"""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterable
from typing import Any

import networkx as nx

from sparsum._networkx.components import *  # noqa: F403
from sparsum._networkx.forests import *  # noqa: F403
from sparsum._networkx.paths import *  # noqa: F403
from sparsum._networkx.scores import *  # noqa: F403


def convert_from_nx(G: Any, **_: Any) -> Any:
    """Returns the graph itself. `Edges.of` converts it, and knows which parts may be kept.

    NetworkX would cache this result, and then warn at each use that weights may be out of date.
    Taking away its store for this back end prevents both.
    """
    cache = getattr(G, "__networkx_cache__", None) or {}
    cache.get("backends", {}).pop("sparsum", None)
    return G


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result


def _arguments(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    return inspect.signature(globals()[name]).bind(*args, **kwargs).arguments


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Declines the options that a later NetworkX may have, and classes that redefine the edges."""
    try:
        kind = type(_arguments(name, args, kwargs)["G"])
    except TypeError as error:
        return str(error)
    if kind.adjacency is not nx.Graph.adjacency or kind.__getitem__ is not nx.Graph.__getitem__:
        return f"{kind.__name__} has its own definition of neighbours"
    return True


def _stays_local(G: Any, sources: Iterable[Any], backwards: bool) -> bool:
    """Whether a search ends before it has reached a sixteenth of the graph."""
    neighbours = G.predecessors if backwards and G.is_directed() else G.neighbors
    waiting = [node for node in sources if node in G]
    seen, most = set(waiting), len(G) // 16
    while waiting and len(seen) < most:
        found = set(neighbours(waiting.pop())) - seen
        seen |= found
        waiting += found
    return len(seen) < most


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """A call here costs time for the whole graph, and NetworkX pays only for what it visits."""
    given = _arguments(name, args, kwargs)
    reason = "NetworkX visits only a part of the graph for this call"
    backwards = name in ("ancestors", "single_target_shortest_path_length")
    limits = ("cutoff", "nodes") if backwards else ("cutoff", "nodes", "target")
    if any(given.get(option) is not None for option in limits):
        return reason
    sources = given.get("sources", [given[x] for x in ("source", "target", "n") if x in given])
    if (
        isinstance(sources, Collection)
        and len(sources) > 0
        and _stays_local(given["G"], sources, backwards)
    ):
        return reason
    return True
