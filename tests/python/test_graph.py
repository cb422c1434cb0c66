"""The graph algorithms, against SciPy's csgraph and dense NumPy."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph
from support import assert_dense, host, on_each_device, ours, pattern

import sparsum as sps


@st.composite
def graphs(draw, lowest=0):
    """CSR or CSC with stored zeros, and a source."""
    n = draw(st.integers(1, 40))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    present = random.random((n, n)) < draw(st.sampled_from([0.05, 0.1, 0.5, 0]))
    S = sp.csr_array(present).asformat(draw(st.sampled_from(["csr", "csc"])))
    S.data = random.integers(lowest, 12, S.nnz).astype(float)
    return S, draw(st.integers(0, n - 1))


@on_each_device
@given(graphs())
def test_levels_and_parents(device, case):
    S, source = case
    hops = csgraph.shortest_path(pattern(S), indices=source)
    wanted = np.where(np.isfinite(hops), hops, -1).astype(np.int32)
    A = ours(S, device)
    assert_dense(sps.graph.bfs(A, source), wanted)
    levels, parents = map(host, sps.graph.bfs(A, source=np.int64(source), parents=True))
    assert_dense(levels, wanted)
    later = levels > 0
    assert (levels[parents[later]] == levels[later] - 1).all()
    assert pattern(S).toarray()[parents[later], later.nonzero()[0]].all()


@on_each_device
@given(st.one_of(graphs(), graphs(lowest=-1)))
def test_shortest_paths(device, case):
    S, source = case
    try:
        wanted = csgraph.bellman_ford(S, indices=source)
    except csgraph.NegativeCycleError:
        with pytest.raises(ValueError, match="negative cycle"):
            sps.graph.sssp(ours(S, device), source)
    else:
        assert_dense(sps.graph.sssp(ours(S, device), source), wanted)


@on_each_device
@given(graphs(), st.booleans())
def test_ranks_solve_the_linear_system(device, case, weighted):
    S, favourite = case
    jumps = np.ones(S.shape[0])
    jumps[favourite] = 9
    walk = (S if weighted else pattern(S)).toarray()
    walk[walk.sum(axis=1) == 0] = jumps
    walk /= walk.sum(axis=1, keepdims=True)
    wanted = np.linalg.solve(np.eye(len(walk)) - 0.7 * walk.T, 0.3 * jumps / jumps.sum())
    options = {"damping": 0.7, "personalization": jumps, "weighted": weighted, "tolerance": 1e-12}
    np.testing.assert_allclose(host(sps.graph.pagerank(ours(S, device), **options)), wanted, 1e-8)


@on_each_device
@given(graphs())
def test_triangles_and_components(device, case):
    S, _ = case
    simple = (pattern(S) + pattern(S).T).toarray().astype(bool).astype(np.int64)
    np.fill_diagonal(simple, 0)
    corners = np.diag(simple @ simple @ simple) // 2
    A = ours(S, device)
    total, counts = sps.graph.triangles(A, per_vertex=True)
    assert_dense(counts, corners)
    assert sps.graph.triangles(A) == total == corners.sum() // 3
    labels = csgraph.connected_components(pattern(S), connection="weak")[1]
    least = np.unique(labels, return_index=True)[1][labels]
    assert_dense(sps.graph.components(A), least.astype(np.int32))


def test_scipys_matrices_give_numpys_arrays():
    S = sp.eye_array(3, k=1, dtype=np.float32)
    assert_dense(sps.graph.sssp(S, 1), np.array([np.inf, 0, 1], np.float32))
    assert_dense(sps.graph.sssp(S, 1, dtype=float), np.array([np.inf, 0, 1]))
    assert sps.graph.pagerank(S, iterations=2, dtype="float32").dtype == np.float32
    assert type(sps.graph.triangles(S)) is int


@pytest.mark.parametrize(
    ("source", "error"), [(3, IndexError), (-1, IndexError), (2**70, IndexError), (1.0, TypeError)]
)
def test_a_source_must_be_a_vertex(source, error):
    for search in (sps.graph.bfs, sps.graph.sssp):
        with pytest.raises(error):
            search(sp.eye_array(3), source)
