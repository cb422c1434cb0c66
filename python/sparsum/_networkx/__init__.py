"""The NetworkX back end. NetworkX finds each function here by its name.

A function declines what it cannot do by raising NotImplementedError before it returns anything.
NetworkX then runs its own code, unless the caller has asked for this back end by name.
"""

from __future__ import annotations

import inspect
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


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    arguments = _arguments(name, args, kwargs)
    if any(arguments.get(option) is not None for option in ("cutoff", "target", "nodes")):
        return "NetworkX visits only a part of the graph for this call"
    return True
