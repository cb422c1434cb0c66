"""Products, slices and orthonormalisation of dense arrays, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLOATING_TYPES, assert_dense, dense, host, on_each_device, types_for

import sparsum as sps

sides = st.sampled_from([0, 1, 3, 17, 70, 300])


@on_each_device
@settings(max_examples=60)
@given(data=st.data())
def test_products(device, data):
    dtype, (m, k, n) = data.draw(types_for(device)), data.draw(st.tuples(sides, sides, sides))
    a = data.draw(dense(data.draw(st.sampled_from([(m, k), (k,)])), dtype))
    b = data.draw(dense(data.draw(st.sampled_from([(k, n), (k,)])), dtype))
    A, B = sps.asarray(a.T.copy(), device=device).T, sps.asarray(b, device=device)
    assert_dense(A @ B, a @ b)
    if b.ndim == 2:
        assert_dense(sps.gram(B), b.conj().T @ b)


@on_each_device
def test_out_may_be_an_operand(device):
    x, q = np.arange(60.0).reshape(20, 3), np.arange(9.0).reshape(3, 3)
    X = sps.asarray(x, device=device, copy=True)
    assert sps.matmul(X, sps.asarray(q, device=device), alpha=2, beta=-1, out=X) is X
    assert_dense(X, 2 * x @ q - x)


@on_each_device
def test_columns_are_views(device):
    x = np.arange(20.0).reshape(4, 5)
    X = sps.asarray(x, device=device, copy=True)
    for key in np.s_[:, 1:3], np.s_[:, -1], np.s_[1:, :2], np.s_[2, 3], np.s_[2, 1:], np.s_[:, 5:]:
        assert_dense(X[key], x[key])
    X[:, 1:3] = x[:, 1:3] = -1
    assert_dense(X, x)
    with pytest.raises(IndexError):
        X[:, 5]


@pytest.mark.parametrize("dtype", FLOATING_TYPES)
def test_orthonormalize_takes_any_rank_and_scale(dtype):
    random, info = np.random.default_rng(0), np.finfo(dtype)
    x = random.normal(size=(500, 80)) * (1 + 1j if np.dtype(dtype).kind == "c" else 1)
    graded = x @ np.diag(np.logspace(0, -20, 80)) @ random.normal(size=(80, 80))
    wild = x * float(info.max) ** np.linspace(-0.8, 0.8, 80)
    for given_x in (
        x,
        graded,
        wild,
        0 * x,
        x[:, [0] * 80],
        np.vander(np.linspace(0, 1, 30)),
        x[:, :0],
    ):
        q, r = sps.orthonormalize(given_x.astype(dtype))
        np.testing.assert_allclose(q.conj().T @ q, np.eye(len(r)), atol=50 * info.eps)
        assert (abs(q @ r - given_x) <= 300 * info.eps * abs(given_x).max(axis=0)).all()
        assert (np.triu(r) == r).all()
        assert (np.diag(r).real >= 0).all()


@on_each_device
def test_column_norms_neither_overflow_nor_underflow(device):
    sizes = np.array([1e300, 1, 1e-300, 0] * 3)
    x = sps.asarray(np.outer([3, 4], sizes), device=device)
    np.testing.assert_allclose(host(sps.column_norms(x)), 5 * sizes)


def test_errors():
    x = np.ones((2, 3))
    with pytest.raises(ValueError, match=r"shapes \(2, 3\) and \(2, 3\) cannot be multiplied"):
        sps.matmul(x, x)
    with pytest.raises(TypeError, match="semiring"):
        sps.matmul(x, x.T, semiring="min_plus")
    with pytest.raises(ValueError, match="3 columns of length 2"):
        sps.orthonormalize(x)
    with pytest.raises(ValueError, match="not finite"):
        sps.orthonormalize(x.T * np.nan)
