"""The solvers' Python face: operators, callbacks and errors. The methods are tested in C++."""

import gc
import weakref

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from support import host, on_each_device, ours

import sparsum as sps

S = sp.diags_array(
    [-1.0, 2.5 + np.arange(60) % 5, -1.0], offsets=[-1, 0, 1], shape=(60, 60)
).tocsr()
B = np.arange(60.0)


def assert_solves(result, matrix=S):
    assert (result.converged, result.reason) == (True, "converged")
    residual = np.linalg.norm(B - matrix @ host(result.x))
    assert result.residual == pytest.approx(residual, abs=1e-11)
    assert residual <= 1e-8 * np.linalg.norm(B)


@on_each_device
def test_operators_and_preconditioners(device):
    A, b = ours(S, device), sps.asarray(B, device=device)
    weights = sps.asarray(1 / S.diagonal(), device=device)
    expected = sps.solve(A, b, preconditioner="jacobi")
    for a, preconditioner in [
        (sps.SpmvPlan(A), "jacobi"),
        (lambda x: A @ x, sps.Jacobi(matrix=A)),
        (spla.aslinearoperator(S), lambda r: weights * r),
        (A, spla.LinearOperator(S.shape, lambda r: r / S.diagonal())),
    ]:
        result = sps.solve(a, b, preconditioner=preconditioner)
        assert_solves(result)
        assert result.iterations == expected.iterations


@pytest.mark.parametrize("method", ["bicgstab", "gmres"])
def test_complex_systems_promote(method):
    C = S + 1j * sp.eye_array(60, k=2)
    for a in (C, spla.aslinearoperator(C)):
        assert_solves(sps.solve(a, B, method=method), C)
    with pytest.raises(TypeError, match="complex dtype"):
        sps.solve(lambda x: C @ x, B, method=method)


def test_callbacks_guess_and_out():
    seen, guess, out = [], np.ones(60), np.empty(60)
    result = sps.solve(S, B, guess=guess, out=out, callback=lambda n, _: seen.append(n))
    assert_solves(result)
    assert result.x is out
    assert (guess == 1).all()
    assert seen == list(range(1, result.iterations + 1))
    cut = sps.solve(S, B, method="cg", callback=lambda n, _: n < 3)
    assert (cut.converged, cut.reason, cut.iterations) == (False, "callback", 3)


def test_errors_pass_through():
    def interrupted(*_):
        raise KeyboardInterrupt

    for keyword in ("preconditioner", "callback"):
        with pytest.raises(KeyboardInterrupt):
            sps.solve(S, B, **{keyword: interrupted})
    with pytest.raises(ValueError, match="the operator was given"):
        sps.solve(lambda x: x[:1], B)
    with pytest.raises(ValueError, match="cg, minres, bicgstab, gmres"):
        sps.solve(S, B, method="lu")
    with pytest.raises(TypeError, match="not ndarray"):
        sps.solve(S.toarray(), B)


def test_a_solver_is_updated_and_collected():
    class Owner:
        def __init__(self):
            self.solver = sps.Solver(S, preconditioner=self.weigh)

        def weigh(self, r):
            return r / S.diagonal()

    owner = Owner()
    assert_solves(owner.solver(B))
    owner.solver.update(2 * S)
    assert_solves(owner.solver(B), 2 * S)
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


@on_each_device
def test_the_defaults_tell_the_truth(device):
    def solve(rows, b, **options):
        A = sps.SparseMatrix.from_dense(rows, device=device)
        return sps.solve(A, sps.asarray(b, device=device), **options)

    result = solve([[1.0, 2], [0, 1]], [[1.0], [1]])
    assert result
    assert (result.method, result.backward_error < 1e-15) == ("direct", True)
    np.testing.assert_allclose(host(result.x), [[-1], [1]])
    np.testing.assert_allclose(host(solve([[1e30, -1], [-1, 2]], [1e30, 0]).x), [1, 0.5])
    assert not solve([[0.0]], [1.0])


def test_single_precision_converges_by_default():
    A = sps.generate("poisson:40").astype("float32")
    result = sps.solve(A, np.ones(64000, "float32"))
    assert result.converged
    assert result.backward_error < np.finfo("float32").eps
    assert np.linalg.norm(A.to_scipy() @ result.x.astype("float64") - 1) < 3e-5 * 64000**0.5


@pytest.mark.parametrize("order", [4, 100])
def test_the_default_goes_on_where_cg_cannot(order):
    S = sp.diags_array([-1.0, 0.7, -1], offsets=[-1, 0, 1], shape=(order, order), format="csr")
    b = np.arange(order, dtype=float)
    assert sps.solve(S, b, method="cg").reason == "indefinite"
    result = sps.solve(S, b, preconditioner=None)
    assert (result.converged, result.method) == (True, "minres")
    np.testing.assert_allclose(result.x, np.linalg.solve(S.toarray(), b), rtol=1e-4, atol=1e-4)


def test_the_default_avoids_cg_with_a_nonsymmetric_preconditioner():
    A = sps.generate("poisson:6")
    gauss_seidel = np.linalg.inv(np.tril(A.toarray()))
    result = sps.solve(A, np.ones(216), preconditioner=lambda r: gauss_seidel @ r)
    assert (result.converged, result.method) == (True, "bicgstab")
