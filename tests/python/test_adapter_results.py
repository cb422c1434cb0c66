"""What `sparsum.scipy` serves, against SciPy's own result for the same call."""

import numpy as np
import pytest
import scipy
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csgraph, linalg
from support import data, needs, numbers

import sparsum as sps
import sparsum.scipy as adapter

TYPES = ["float64", "float32", "complex128", "int64", "int32", "bool", "int8"]
ORDER = 9


class Mine(sp.csr_array):
    pass


@pytest.fixture(autouse=True)
def _disabled_afterwards():
    yield
    adapter.disable()


def both(call, name=None):
    """Returns the results with the adapter and without. The call of that name must be served."""
    wanted = call()
    adapter.enable(min_entries=0)
    found = call()
    adapter.disable()
    assert name is None or name in adapter.served(), adapter.report()
    return found, wanted


def entries(a):
    coo = a.tocoo()
    order = np.lexsort((np.abs(coo.data), coo.data.real, coo.data.imag, *coo.coords))
    return *(each[order] for each in coo.coords), coo.data[order]


def assert_same(found, wanted):
    assert type(found) is type(wanted)
    if not sp.issparse(wanted):
        np.testing.assert_array_equal(found, wanted, strict=True)
        assert found.flags.writeable == wanted.flags.writeable
        assert found.flags.c_contiguous == wanted.flags.c_contiguous
        return
    assert found.shape == wanted.shape
    for ours, theirs in zip(entries(found), entries(wanted), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def matrix(random, dtype="float64", kind=sp.csr_array, index="int32", form="canonical"):
    lengths = random.integers(0, 6, ORDER)
    rows = [random.choice(ORDER, n, replace=form == "repeats") for n in lengths]
    indices = np.concatenate([np.sort(row) if form == "canonical" else row for row in rows])
    a = kind((ORDER, ORDER), dtype=dtype)
    a.data, a.indices = numbers(random, len(indices), dtype), indices.astype(index)
    a.indptr = np.cumsum([0, *lengths]).astype(index)
    return a


@st.composite
def matrices(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    a = matrix(
        random,
        draw(st.sampled_from(TYPES)),
        draw(st.sampled_from([sp.csr_array, sp.csc_array, sp.csr_matrix, sp.csc_matrix, Mine])),
        draw(st.sampled_from(["int32", "int64"])),
        draw(st.sampled_from(["canonical", "canonical", "unsorted", "repeats"])),
    )
    if a.dtype == np.float64 and a.nnz and draw(st.booleans()):
        a.data[0] = draw(st.sampled_from([np.inf, np.nan]))
    return a


def sorted_copy(a):
    a = a.copy()
    a.sort_indices()
    assert all((np.diff(row) >= 0).all() for row in np.split(a.indices, a.indptr[1:-1]))
    return a


X = np.arange(ORDER * 40.0).reshape(ORDER, 40) % 7 - 3
PICKS = np.array([4, 0, 8, 4, -1])
CALLS = [
    ("sparse @ vector", lambda a, b: a @ X[:, 0]),
    ("sparse @ vector", lambda a, b: X[:, 1].astype(a.dtype) @ a),
    ("sparse @ dense", lambda a, b: a @ X[:, :3]),
    ("sparse @ dense", lambda a, b: X[:, :7].T.astype("float32") @ a),
    ("sparse @ dense", lambda a, b: X.T @ a),
    ("sparse @ sparse", lambda a, b: a @ b),
    ("add, subtract, multiply", lambda a, b: a + b),
    ("add, subtract, multiply", lambda a, b: a - b),
    ("add, subtract, multiply", lambda a, b: a - a),
    ("add, subtract, multiply", lambda a, b: a.multiply(b)),
    ("sum", lambda a, b: a.sum(axis=1)),
    ("tocsc", lambda a, b: a.tocsc()),
    ("tocsr", lambda a, b: a.T.tocsr()),
    ("assemble", lambda a, b: a.tocoo().tocsc()),
    ("assemble", lambda a, b: type(a)((a.data, a.tocoo().coords), shape=a.shape)),
    ("toarray", lambda a, b: a.toarray()),
    ("sort_indices", lambda a, b: sorted_copy(a)),
    ("pick rows", lambda a, b: a[PICKS]),
    ("pick columns", lambda a, b: a[:, PICKS]),
    ("slice", lambda a, b: a[2:7, 1:]),
    ("pick entries", lambda a, b: a[PICKS, PICKS[::-1]]),
]


@pytest.mark.parametrize(("name", "call"), CALLS)
def test_a_plain_call_is_served(name, call):
    random = np.random.default_rng(0)
    a, b = (
        matrix(random, form="unsorted" if name == "sort_indices" else "canonical") for _ in "ab"
    )
    assert_same(*both(lambda: call(a, b), name))


@pytest.mark.filterwarnings("ignore:invalid value")
@settings(max_examples=150)
@given(matrices(), matrices())
def test_any_operands_give_scipys_result_and_stay_as_they_are(a, b):
    arrays = [each for x in (a, b) for each in (x.data, x.indices, x.indptr)]
    before = [each.copy() for each in arrays]
    for found, wanted in zip(*both(lambda: [call(a, b) for _, call in CALLS]), strict=True):
        assert_same(found, wanted)
        for name in ("data", "indices", "indptr") if sp.issparse(found) else ():
            ours, theirs = getattr(found, name), getattr(wanted, name)
            assert ours.flags.writeable
            assert all(np.shares_memory(ours, x) == np.shares_memory(theirs, x) for x in arrays)
    np.testing.assert_equal(arrays, before)


@pytest.mark.parametrize("name", ["stencil7:40", "rmat:15", "uniform:200000:2"])
@pytest.mark.parametrize("index", ["int32", "int64"])
def test_large_unsorted_products_and_transposes(name, index):
    random, a = np.random.default_rng(0), sps.generate(name).to_scipy()
    indices = (a.shape[1] - 1 - a.indices).astype(index)
    indices[1::5] = indices[:-1:5]
    a = sp.csr_array((numbers(random, a.nnz, float), indices, a.indptr.astype(index)), a.shape)
    for width in ((), (5,), (33,)):
        x = numbers(random, (a.shape[0], *width), float)
        assert_same(*both(lambda x=x: a @ x))
        assert_same(*both(lambda x=x: a.T @ x))
    found, wanted = both(lambda: a.tocsc(copy=False), "tocsc")
    np.testing.assert_equal(vars(found), vars(wanted))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("index", ["int32", "int64"])
def test_a_vector_product_adds_each_row_in_order(dtype, index):
    # SciPy's Krylov solvers can converge with one rounding and break down with another.
    random, a = np.random.default_rng(0), sps.generate("rmat:12").to_scipy()
    values, x = (random.standard_normal(n).astype(dtype) for n in (a.nnz, a.shape[1]))
    a = sp.csr_array((values, a.indices.astype(index), a.indptr.astype(index)), a.shape)
    rows = np.split(values * x[a.indices], a.indptr[1:-1])
    found, _ = both(lambda: a @ x, "sparse @ vector")
    assert found.tolist() == [np.cumsum(row)[-1] if len(row) else 0 for row in rows]


def test_writes_in_place_are_seen():
    a = sp.csr_array([[1.0, 0], [0, 2]])
    adapter.enable(min_entries=0)
    assert (a @ np.array([1.0, 10])).tolist() == [1, 20]
    a.data *= 2
    a.indices[:] = [1, 0]
    assert (a @ np.array([1.0, 10])).tolist() == [20, 4]


def test_read_only_arrays_are_served():
    a = matrix(np.random.default_rng(0))
    for each in (a.data, a.indices, a.indptr):
        each.flags.writeable = False
    assert_same(*both(lambda: a @ a, "sparse @ sparse"))


def test_setdiag_keeps_the_repeats_that_scipy_keeps():
    def call():
        a = sp.csr_array(([1.0, 2.0], [1, 1], [0, 2, 2, 2]), shape=(3, 3))
        a.setdiag(5)
        return a

    assert_same(*both(call))


def test_scikit_learns_dense_product():
    needs("sklearn")
    pairwise = needs("sklearn.metrics.pairwise")
    random = np.random.default_rng(0)
    a, b = matrix(random, form="repeats"), matrix(random, index="int64", form="unsorted")
    assert_same(*both(lambda: pairwise.linear_kernel(a, b), "sparse @ sparse to dense"))


def laplacian():
    random = np.random.default_rng(0)
    weights = sp.triu(sp.random_array((300, 300), density=0.03, rng=random), 1)
    return sp.csr_array(csgraph.laplacian(weights + weights.T))


@pytest.mark.parametrize(
    ("scale", "shift", "options"),
    [
        (1, -4, {}),
        (1, -4, {"which": "LA"}),
        (1, -4, {"which": "SA"}),
        (1, 0.5, {"which": "SM"}),
        (1, 0, {"sigma": -1e-5}),
        (-1, 0, {"sigma": 1.0}),
        (1, 1, {"sigma": 0, "M": sp.diags_array(np.linspace(1, 2, 300))}),
    ],
)
def test_eigsh(scale, shift, options):
    a = scale * laplacian() + shift * sp.eye_array(300)
    found, wanted = both(lambda: linalg.eigsh(a, 5, **options), "eigsh")
    np.testing.assert_allclose(found[0], wanted[0], atol=1e-12, strict=True)
    signs = np.sign((found[1] * wanted[1]).sum(0))
    np.testing.assert_allclose(found[1] * signs, wanted[1], atol=1e-10, strict=True)
    values = both(lambda: linalg.eigsh(a, 5, return_eigenvectors=False, **options), "eigsh")
    np.testing.assert_allclose(*values, atol=1e-12, strict=True)


def test_the_values_nearest_to_zero_come_in_arpacks_order():
    a = sp.block_diag([[[0, 0.3], [0.3, 0.1]], sp.diags_array(np.arange(1, 60) / 5)], "csr")
    values = both(lambda: linalg.eigsh(a, 5, which="SM", return_eigenvectors=False), "eigsh")
    np.testing.assert_allclose(*values)


@pytest.mark.parametrize("sigma", [3.0, -0.01])
def test_a_shift_within_the_spectrum_gives_the_nearest_values(sigma):
    a = laplacian() + 3 * sp.csr_array(np.eye(300)[::-1])
    values = both(lambda: linalg.eigsh(a, 3, sigma=sigma)[0])
    np.testing.assert_allclose(*values, atol=1e-12)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_svds(dtype):
    a = sp.random_array((80, 120), density=0.1, dtype=dtype, rng=np.random.default_rng(0))
    (u, s, vh), wanted = both(lambda: linalg.svds(a, 4), "svds")
    error = 1000 * np.finfo(dtype).eps
    np.testing.assert_allclose(s, wanted[1], atol=error, strict=True)
    np.testing.assert_allclose(u * s @ vh, wanted[0] * wanted[1] @ wanted[2], atol=error)
    assert linalg.svds(a, 4, return_singular_vectors="u")[2] is None


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("unit", [True, False])
@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_spsolve_triangular(lower, unit, layout):
    a = (sp.tril if lower else sp.triu)(laplacian() / 20 + sp.eye_array(300), format=layout)
    for b in (np.arange(300), np.ones((300, 2), "float32")):
        found, wanted = both(
            lambda b=b: linalg.spsolve_triangular(a, b, lower, unit_diagonal=unit),
            "spsolve_triangular",
        )
        np.testing.assert_allclose(found, wanted, strict=True)


@settings(max_examples=40)
@given(matrices(), st.booleans(), st.sampled_from([None, 3, [5, 0, 5], [2]]))
def test_graphs(a, directed, sources):
    if a.dtype.kind == "c":
        return
    a.data = np.abs(a.data)
    (count, labels), wanted = both(lambda: csgraph.connected_components(a, directed))
    assert count == wanted[0]
    assert_same(labels, wanted[1])
    for search in ("dijkstra", "shortest_path", "bellman_ford"):
        assert_same(
            *both(lambda s=search: getattr(csgraph, s)(a, directed=directed, indices=sources))
        )
    assert_same(*both(lambda: csgraph.dijkstra(a, directed, sources, False, True, min_only=True)))
    if a.indices.dtype == np.int64 and np.lib.NumpyVersion(scipy.__version__) < "1.17.0":
        return  # Its spanning tree refuses these indices.
    for graph in (a, a + a.T, sp.triu(a)):
        assert_same(*both(lambda graph=graph: csgraph.minimum_spanning_tree(graph)))


def test_a_road_network():
    roads = data("graphs/luxembourg_osm.mtx.gz")
    roads.data = np.random.default_rng(0).integers(1, 9, roads.nnz) / 7
    assert_same(*both(lambda: csgraph.dijkstra(roads, False, [7, 50_000]), "dijkstra"))
    roads = roads.minimum(roads.T)
    assert_same(*both(lambda: csgraph.minimum_spanning_tree(roads), "minimum_spanning_tree"))
