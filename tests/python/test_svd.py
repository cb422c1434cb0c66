"""`svds` and PCA, against NumPy's SVD of the dense matrix."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLOATING_TYPES, data, host, on_fast_devices, ours

import sparsum as sps


def checked(S, k, device="cpu", **options):
    """Runs `svds`, and tests all that its result promises."""
    s = sps.svds(ours(S, device), k, **options)
    assert s, s.message
    U, Vt, epsilon = host(s.u), host(s.vt), np.finfo(s.values.dtype).eps
    X = given_values = S.astype(np.result_type(S.dtype, float)).toarray()
    freedom = max(len(X) - 1, 1)
    if options.get("center"):
        np.testing.assert_allclose(host(s.mean), X.mean(axis=0), atol=10 * epsilon * abs(X).max())
        X = X - X.mean(axis=0)
    if options.get("scale"):
        deviations = np.linalg.norm(X, axis=0) / np.sqrt(freedom)
        deviations[(X[0] == X).all(axis=0) & (deviations < 1e-13)] = 1
        np.testing.assert_allclose(host(s.scale), deviations, rtol=1e4 * epsilon)
        X, given_values = X / deviations, given_values / deviations
    exact = np.linalg.svd(X, compute_uv=False)
    noise = 200 * epsilon * np.linalg.norm(given_values, 2)
    np.testing.assert_allclose(s.values, exact[:k], rtol=100 * epsilon, atol=noise)
    for Q in U, Vt.T:
        np.testing.assert_allclose(Q.conj().T @ Q, np.eye(k), atol=1000 * epsilon)
    V = Vt.conj().T
    misfits = X @ V - U * s.values, X.conj().T @ U - V * s.values
    residuals = np.maximum(*(np.linalg.norm(misfit, axis=0) for misfit in misfits))
    np.testing.assert_allclose(s.residuals, residuals, atol=noise)
    assert (
        Vt.real.max(axis=1) >= abs(Vt).max(axis=1) * (1 - 8 * epsilon * (V.dtype.kind == "c"))
    ).all()
    if options.get("center") and exact[0] > noise:
        slack = 4 * noise / exact[0]
        variance = exact**2 / freedom
        np.testing.assert_allclose(s.explained_variance, variance[:k], atol=slack * variance[0])
        np.testing.assert_allclose(
            s.explained_variance_ratio, variance[:k] / variance.sum(), atol=slack
        )
    return s


sides = st.sampled_from([1, 3, 40, 90, 250])


@settings(max_examples=150)
@given(sides, sides, st.sampled_from([*FLOATING_TYPES, "int32"]), st.data())
def test_random_matrices(rows, cols, dtype, draws):
    random = np.random.default_rng(draws.draw(st.integers(0, 999)))
    density = draws.draw(st.sampled_from([0.2, 0.01, 0.001]))
    S = sp.random_array((rows, cols), density=density, rng=random) * 9
    S = S * np.exp(1j * random.normal(size=cols)) if np.dtype(dtype).kind == "c" else S
    S = S.astype(dtype).asformat(draws.draw(st.sampled_from(["csr", "csc"])))
    k = min(rows, cols, draws.draw(st.sampled_from([1, 6, 13, 41, 250])))
    checked(S, k, center=draws.draw(st.booleans()), scale=draws.draw(st.booleans()))


@on_fast_devices
def test_published_values_of_count_matrices(device):
    cells, stories = data("jobs/counts/cells_chr21.mtx.gz").T, data("jobs/counts/reuters.mtx.gz")
    for S, values in (
        (cells, [206.576713, 95.969005, 59.452990]),
        (stories, [96.003439, 89.372702, 81.680294]),
    ):
        np.testing.assert_allclose(checked(S, 3, device, center=True).values, values, atol=1e-6)
        checked(S, 50, device, center=True, scale=True)
        checked(S.astype("float32"), 10, device, center=True)


def with_values(values, rows=300):
    random = np.random.default_rng(1)
    left, right = (np.linalg.qr(random.normal(size=(n, len(values))))[0] for n in (rows, 200))
    return sp.csr_array(left * values @ right.T)


@pytest.mark.parametrize(
    "values",
    [
        1 - np.arange(200) * 1e-5,
        10.0 ** -np.arange(14),
        [3, 2, 1],
        np.ones(200),
        [2] * 9 + [1] * 50,
    ],
    ids=["flat", "graded", "rank three", "all equal", "repeated"],
)
def test_awkward_spectra(values):
    s = checked(with_values(values), 12)
    assert "lanczos" in s.method


def test_a_large_mean_and_a_constant_column_cost_no_accuracy():
    X = np.random.default_rng(2).poisson(0.2, (2000, 100)).astype(float)
    X[:, 0] += 1e6
    X[:, 1] = 0.1
    for scale in False, True:
        s = checked(sp.csr_array(X), 5, center=True, scale=scale)
        assert abs(s.vt[:, 1]).max() < 1e-8
    np.testing.assert_allclose(s.scores, (X - s.mean) / s.scale @ s.vt.T, atol=1e-6)


@pytest.mark.parametrize(("dtype", "size"), [("float64", 1e200), ("float32", 1e25)])
def test_values_of_any_size(dtype, size):
    S = with_values(np.linspace(1, 0, 50))
    for factor in size, 1 / size:
        s = sps.svds((S * factor).astype(dtype), 3)
        assert s, s.message
        np.testing.assert_allclose(s.values / factor, np.linspace(1, 0, 50)[:3], rtol=1e-5)
        scaled = (sps.svds(x, 3, center=True, scale=True) for x in (S, (S * factor).astype(dtype)))
        np.testing.assert_allclose(*(s.explained_variance_ratio for s in scaled), rtol=1e-4)


def test_the_randomized_method_says_when_it_is_inaccurate():
    assert checked(with_values(0.5 ** np.arange(40)), 5, method="randomized").iterations == 7
    s = sps.svds(with_values(1 - np.arange(200) * 1e-3), 5, method="randomized")
    assert (s.converged, s.method) == (False, "randomized")
    assert s.residuals.min() > 1e-4
    assert "more iterations" in s.message


def test_errors():
    S = with_values([1.0])
    for a, options, message in [
        (S, {"k": 201}, "k must be from 1 to 200"),
        (S, {"method": "arpack"}, "method is one of lanczos, randomized"),
        (S * np.nan, {}, "not finite"),
        (S * np.inf, {"center": True, "scale": True}, "not finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            sps.svds(a, **options)
    with pytest.raises(TypeError, match="scale must be True or False"):
        sps.svds(S, scale=np.ones(200))


@pytest.mark.parametrize(
    ("dtype", "factor"), [("float32", 1e4), ("float32", 1e6), ("float64", 1e13), ("float64", 1e15)]
)
def test_a_huge_column_does_not_hide_the_other_values(dtype, factor):
    X = sp.random_array((2000, 300), density=0.05, rng=0).toarray()
    # The other values are those of the other columns, without their parts along the first.
    first = X[:, :1] / np.linalg.norm(X[:, 0])
    wanted = np.linalg.svd(X[:, 1:] - first @ (first.T @ X[:, 1:]), compute_uv=False)[:3]
    X[:, 0] *= factor
    found = sps.svds(sp.csr_array(X.astype(dtype)), k=4)
    assert found.converged
    np.testing.assert_allclose(found.values[1:], wanted, rtol=1e-5)
