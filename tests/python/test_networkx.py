"""The NetworkX back end, against NetworkX's own code and its own tests."""

import copy
import functools
import os
import pickle
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from support import run

from sparsum import _networkx
from sparsum._networkx.edges import Edges

# The modules of NetworkX that test what the back end serves.
THEIR_TESTS = """
    approximation.tests.test_kcomponents centrality.tests.test_betweenness_centrality_subset
    centrality.tests.test_betweenness_centrality community.tests.test_leiden
    community.tests.test_quality components link_analysis.tests.test_pagerank
    shortest_paths.tests.test_unweighted shortest_paths.tests.test_weighted tests.test_cluster
    tests.test_core tests.test_dag tree.tests.test_mst
"""
SERVED = [
    name
    for module in (_networkx.components, _networkx.forests, _networkx.paths, _networkx.scores)
    for name in module.__all__
]


def sample(kind):
    """Has mixed names, parallel edges, missing and zero weights, and several components."""
    random = np.random.default_rng(5)
    names = [f"v{n}" if n % 2 else (n, "x") for n in random.permutation(40).tolist()]
    G = kind()
    G.add_nodes_from(names)
    for u, v, weight in random.integers(0, [36, 36, 6], (90, 3)).tolist():
        if u != v:
            G.add_edge(names[u], names[v], **({"weight": weight} if weight < 5 else {}))
    return G


def arguments(name, G):
    nodes = list(G)
    if name == "modularity":
        return [[nodes[:9], nodes[9:]]]
    if name.startswith("multi_source"):
        return [nodes[:2]]
    return nodes[:1] if name.startswith(("single", "node", "ancestors", "descendants")) else []


def comparable(name, G, result):
    """Paths of equal length may differ, and so may the order of strong components."""
    if name.endswith("path"):
        hops = "shortest" in name
        return {
            (node, path[-1]): len(path) if hops else nx.path_weight(weighted(G), path, "weight")
            for node, path in result.items()
        }
    if name.endswith(("dijkstra", "ford")):
        return result[0], comparable("path", G, result[1])
    if name.endswith("tree"):
        return dict(result.nodes), result.adj
    if name == "strongly_connected_components":
        return set(map(frozenset, result))
    if name in ("pagerank", "betweenness_centrality", "modularity", "average_clustering"):
        return pytest.approx(result, 1e-12)
    return list(result) if hasattr(result, "__next__") else result


def weighted(G):
    G = G.copy()
    for *_, attributes in G.edges(data=True):
        attributes.setdefault("weight", 1)
    return G


@pytest.mark.parametrize("name", sorted(set(SERVED) - {"leiden_communities"}))
def test_each_function_gives_networkxs_result(name):
    function = getattr(nx, name, None) or getattr(nx.community, name)
    served = 0
    for kind in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph):
        G = sample(kind)
        try:
            found = function(G, *arguments(name, G), backend="sparsum")
        except (NotImplementedError, nx.NetworkXNotImplemented):
            continue
        wanted = comparable(name, G, function(G, *arguments(name, G)))
        found = comparable(name, G, found)
        assert getattr(found, "expected", found) == wanted, kind
        served += 1
    assert served > 0


def test_a_sample_for_betweenness_is_networkxs():
    G = sample(nx.Graph)
    for options in ({"k": 7}, {"k": 1}, {"k": 7, "normalized": False}):
        found = nx.betweenness_centrality(G, seed=1, backend="sparsum", **options)
        assert found == pytest.approx(nx.betweenness_centrality(G, seed=1, **options), nan_ok=True)


def test_a_conversion_is_reused_but_no_change_is_missed():
    G = nx.path_graph("abc")
    view = G.subgraph("abc")

    def distances(graph):
        return nx.single_source_dijkstra_path_length(graph, "a", backend="sparsum")

    assert distances(G) == distances(view) == {"a": 0, "b": 1, "c": 2}
    edges = Edges.of(G)
    G["b"]["c"]["weight"] = 2.5
    assert distances(G) == distances(view) == {"a": 0, "b": 1, "c": 3.5}
    assert Edges.of(G) is edges
    twin = copy.copy(G)
    G.add_edge("a", "c")
    assert distances(G) == distances(view) == distances(twin) == {"a": 0, "b": 1, "c": 1}


def test_edges_count_while_they_are_being_added():
    G = nx.empty_graph(3)
    pairs = [(0, 1), (1, 2), (0, 2)]
    component = functools.partial(nx.node_connected_component, G, backend="sparsum")
    G.add_edges_from((u, v) for u, v in pairs if v not in component(u))
    assert list(G.edges) == pairs[:2]


def test_pagerank_stops_where_networkx_does():
    G = nx.gnm_random_graph(3000, 6000, seed=1, directed=True)
    for option in ("personalization", "nstart", "dangling"):
        found = nx.pagerank(G, backend="sparsum", **{option: {5: 1, 6: 3}})
        assert found == pytest.approx(nx.pagerank(G, **{option: {5: 1, 6: 3}}), 1e-11)


def test_small_searches_stay_with_networkx():
    G = nx.path_graph(100, nx.DiGraph)
    for name, small, large in ("descendants", 97, 3), ("ancestors", 3, 97):
        assert _networkx.should_run(name, (G, large), {}) is True
        assert "only a part" in _networkx.should_run(name, (G, small), {})


def test_a_saved_graph_holds_nothing_of_ours():
    G = sample(nx.Graph)
    ranks = nx.pagerank(G, backend="sparsum")
    saved = pickle.dumps(G)
    assert b"Edges" not in saved
    assert nx.pagerank(pickle.loads(saved), backend="sparsum") == ranks


@pytest.mark.parametrize("weight", [Fraction(1, 3), None, "2", 2**60, 2**70, np.inf, -1, [1, 2]])
def test_unusual_weights_are_declined(weight):
    G = nx.DiGraph([(0, 1, {"weight": weight}), (1, 2, {"weight": 1})])
    with pytest.raises(NotImplementedError):
        nx.single_source_dijkstra_path_length(G, 0, backend="sparsum")


def test_the_priority_serves_what_it_can():
    program = """if True:
        import networkx as nx
        G = nx.karate_club_graph()
        nx.betweenness_centrality(G, weight="weight"), nx.clustering(G, 0)
        print(len(nx.community.leiden_communities(G, seed=0)), "sparsum" in G.__networkx_cache__)
    """
    assert run(program, NETWORKX_BACKEND_PRIORITY="sparsum") == "4 True"


def test_networkxs_own_tests_pass(tmp_path):
    modules = [f"networkx.algorithms.{module}" for module in THEIR_TESTS.split()]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--pyargs", *modules]
    settings = {"NETWORKX_TEST_BACKEND": "sparsum", "NETWORKX_FALLBACK_TO_NX": "True"}
    ended = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 0, ended.stdout[-5000:]
