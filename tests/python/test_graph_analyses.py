"""The graph algorithms on real graphs and small random ones, against NetworkX."""

import functools

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import data, host, on_each_device, on_fast_devices, ours

from sparsum import graph

GRAPHS = ["karate.mtx", "netscience.mtx", "cs-stanford.mtx.gz"]
on_each_graph = pytest.mark.parametrize("name", GRAPHS)
SOURCES = [3, 20, 33]


@functools.cache
def case(name):
    """The graph with self loops, zero weights and isolated vertices added, in three forms."""
    S = data(f"graphs/{name}")[:2500, :2500]
    loops = sp.diags_array(np.arange(S.shape[0]) % 7 == 0, dtype=float)
    S = sp.csr_array(sp.block_diag([S + loops, sp.csr_array((3, 3))]))
    S.eliminate_zeros()
    rows, columns = S.tocoo().coords
    S.data = ((rows + 1) * (columns + 1) % 11).astype(float)
    directed = nx.from_scipy_sparse_array(S, create_using=nx.DiGraph)
    return S, directed, nx.Graph(directed)


def without_loops(G):
    G = G.copy()
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    return G


def assert_by_node(found, wanted, missing=np.inf):
    found = host(found)
    np.testing.assert_allclose(found, [wanted.get(v, missing) for v in range(len(found))], 1e-11)


def smallest_members(groups):
    return {v: least for group in groups for least in [min(group)] for v in group}


@on_each_device
@on_each_graph
def test_paths(device, name):
    S, G, _ = case(name)
    A = ours(S, device)
    assert_by_node(graph.bfs(A, 3), nx.single_source_shortest_path_length(G, 3), -1)
    distances, parents = map(host, graph.sssp(A, SOURCES, parents=True))
    assert_by_node(distances, nx.multi_source_dijkstra_path_length(G, SOURCES))
    for v in np.setdiff1d(np.flatnonzero(np.isfinite(distances)), SOURCES):
        assert distances[v] == distances[parents[v]] + G[parents[v]][v]["weight"]
    for source, row in zip(SOURCES, host(graph.distances(A, SOURCES)), strict=True):
        assert_by_node(row, nx.single_source_dijkstra_path_length(G, source))
    wanted = nx.betweenness_centrality_subset(G, SOURCES, list(G))
    assert_by_node(graph.betweenness(A, SOURCES), wanted)


@on_each_device
@on_each_graph
def test_structure(device, name):
    S, G, U = case(name)
    A = ours(S, device)
    assert_by_node(graph.components(A), smallest_members(nx.connected_components(U)))
    strong = smallest_members(nx.strongly_connected_components(G))
    assert_by_node(graph.components(A, strong=True), strong)
    assert_by_node(graph.core_numbers(A), nx.core_number(without_loops(U)))
    assert_by_node(graph.triangles(A, per_vertex=True)[1], nx.triangles(U))
    assert_by_node(graph.clustering(ours(nx.to_scipy_sparse_array(U), device)), nx.clustering(U))
    ranks = nx.pagerank(G, tol=1e-15, max_iter=1000)
    np.testing.assert_allclose(host(graph.pagerank(A, weighted=True)), [*ranks.values()], 1e-5)
    forest, wanted = graph.spanning_forest(A), nx.minimum_spanning_tree(U)
    assert (forest.nnz, host(forest.values).sum()) == (wanted.size(), wanted.size("weight"))


@on_each_device
@on_each_graph
def test_communities(device, name):
    S, _, U = case(name)
    A = ours(S, device)
    labels = host(graph.communities(A))
    groups = [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]
    assert all(nx.is_connected(U.subgraph(group)) for group in groups)
    modularity = nx.community.modularity(U, groups)
    assert graph.modularity(A, labels) == pytest.approx(modularity, 1e-12)
    louvain = nx.community.louvain_communities(U, seed=0)
    assert modularity > 0.99 * nx.community.modularity(U, louvain)


@on_fast_devices
@settings(max_examples=150)
@given(
    st.sampled_from([1, 2, 5, 30]),
    st.sampled_from([0.1, 0.03, 1, 0]),
    st.booleans(),
    st.integers(0, 999),
)
def test_random_graphs(device, order, density, has_hub, seed):
    """They have self loops, ties, isolated vertices and edges in one direction."""
    random = np.random.default_rng(seed)
    present = random.random((order, order)) < density
    present[0] |= has_hub
    S = sp.csr_array(present * random.integers(1, 4, present.shape).astype(float))
    A, G = ours(S, device), nx.from_scipy_sparse_array(S, create_using=nx.DiGraph)
    U = nx.from_scipy_sparse_array(S.maximum(S.T))
    assert_by_node(graph.betweenness(A), nx.betweenness_centrality(G, normalized=False))
    assert_by_node(
        graph.components(A, strong=True), smallest_members(nx.strongly_connected_components(G))
    )
    assert_by_node(graph.core_numbers(A), nx.core_number(without_loops(U)))
    np.testing.assert_array_equal(
        host(graph.distances(A, range(order))), nx.floyd_warshall_numpy(G)
    )
    assert graph.spanning_forest(A).toarray().sum() == sp.csgraph.minimum_spanning_tree(S).sum()
    labels = host(graph.communities(A))
    groups = [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]
    assert_by_node(labels, smallest_members(groups))
    assert all(nx.is_connected(U.subgraph(group)) for group in groups)
    if S.nnz:
        modularity = nx.community.modularity(U, groups)
        assert graph.modularity(A, labels) == pytest.approx(modularity, abs=1e-12)
        assert modularity >= nx.community.modularity(U, [{v} for v in U]) - 1e-12


@pytest.mark.parametrize("name", GRAPHS[:2])
def test_exact_betweenness_is_normalised_as_in_networkx(name):
    S, _, U = case(name)
    assert_by_node(graph.betweenness(S, normalized=True), nx.betweenness_centrality(U))


def test_sources_are_one_vertex_or_any_collection():
    S = sp.eye_array(3, k=1)
    for sources in (1, np.int32(1), np.array(1), [1], {1}, range(1, 2), np.array([1, 1], np.uint8)):
        assert graph.sssp(S, sources).tolist() == [np.inf, 0, 1]
    for sources in ([0.5], "1", np.array([True, False]), [[0]]):
        with pytest.raises(TypeError, match="source"):
            graph.distances(S, sources)
    assert isinstance(graph.spanning_forest(S), sp.csr_array)
