"""Triangular solves, preconditioners, orderings and least squares, against SciPy and NumPy."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from support import host, on_each_device, ours

import sparsum as sps

S = sps.generate("poisson:7").to_scipy()
B = np.random.default_rng(1).standard_normal((343, 3))
DESCRIPTIONS = [
    sps.IncompleteLu(),
    sps.IncompleteLu(drop_tolerance=1e-2, ordering="rcm"),
    sps.IncompleteCholesky(),
    sps.Fsai(power=2),
    sps.Chebyshev(degree=3),
    sps.Multigrid(),
    sps.CompleteLu(),
]


@on_each_device
def test_triangular_solves(device):
    expected = spla.spsolve_triangular(sp.triu(S, format="csr"), B, lower=False)
    b = sps.asarray(B, device=device)
    np.testing.assert_allclose(
        host(sps.solve_triangular(ours(S, device), b, lower=False)), expected
    )
    np.testing.assert_allclose(host(sps.TriangularPlan(sps.tril(ours(S, device)).T)(b)), expected)


def test_a_triangular_plan_follows_a_scipy_matrix():
    L = sp.tril(S, format="csr")
    plan = sps.TriangularPlan(L)
    x = plan(B)
    L.data *= 2
    np.testing.assert_array_equal(2 * plan(B), x)
    L.data = L.data * 2
    np.testing.assert_array_equal(4 * plan(B), x)
    with pytest.raises(TypeError, match="lower must be"):
        sps.solve_triangular(L, B, lower="upper")


@pytest.mark.parametrize("description", DESCRIPTIONS, ids=repr)
@pytest.mark.parametrize("b", [B[:, 0], B[:, 0] + 1j * B[:, 1]], ids=["real", "complex"])
def test_scipy_takes_each_preconditioner(description, b):
    def iterations(M):
        steps = []
        x, info = spla.bicgstab(S, b, M=M, rtol=1e-10, callback=steps.append)
        assert info == 0
        np.testing.assert_allclose(S @ x, b, atol=1e-8)
        return len(steps)

    assert iterations(description.build(S)) < 0.7 * iterations(None)


def test_a_built_preconditioner_keeps_its_values_until_updated():
    matrix = S.copy()
    M = sps.Chebyshev().build(matrix)
    before = M @ B
    matrix.data *= 2
    np.testing.assert_array_equal(M @ B, before)
    M.update(matrix)
    np.testing.assert_allclose(2 * (M @ B), before)
    single = sps.IncompleteCholesky().build(S, dtype="float32")
    np.testing.assert_allclose(S @ sps.solve(S, B, preconditioner=single).x, B, atol=1e-7)
    with pytest.raises(TypeError, match="fill must be a real number"):
        sps.IncompleteLu(fill="3").build(S)


def test_the_result_names_the_choice():
    result = sps.solve(S, B[:, 0], method="minres", preconditioner=sps.Fsai(power=2))
    assert (result.method, result.preconditioner, result.message) == ("minres", "fsai:power=2", "")
    assert result.history.shape == (result.iterations + 1,)
    assert result.history[0] == pytest.approx(np.linalg.norm(B[:, 0]))
    assert sps.solve(S, B, method="cg").preconditioner == "none"
    assert sps.solve(S, B, preconditioner=None).preconditioner == "none"


@pytest.mark.parametrize("shape", [(80, 30), (30, 80)])
def test_lstsq_agrees_with_numpy(shape):
    A = sp.random_array(shape, density=0.2, rng=np.random.default_rng(1)).tolil()
    A[:, 3] = A[:, [4]]
    b = B[: shape[0]]
    result = sps.lstsq(A.tocsc(), b)
    assert result
    np.testing.assert_allclose(result.x, np.linalg.lstsq(A.toarray(), b)[0], atol=1e-6)


def test_lstsq_finishes_a_small_ill_conditioned_problem():
    random = np.random.default_rng(0)
    A = (
        np.linalg.qr(random.normal(size=(120, 60)))[0]
        * np.geomspace(1, 2e-5, 60)
        @ np.linalg.qr(random.normal(size=(60, 60)))[0]
    )
    b = random.normal(size=120)
    result = sps.lstsq(sps.SparseMatrix.from_dense(A), b)
    assert result.converged
    assert result.iterations > 1000
    np.testing.assert_allclose(A @ result.x, A @ np.linalg.lstsq(A, b)[0], atol=1e-3)


def test_amd_keeps_superlu_sparse():
    def fill(matrix, ordering):
        return spla.splu(sp.csc_array(matrix), permc_spec=ordering, diag_pivot_thresh=0).nnz

    order = sps.ordering(S, "amd")
    assert fill(S[order][:, order], "NATURAL") < 1.15 * fill(S, "MMD_AT_PLUS_A")
    with pytest.raises(ValueError, match="rcm, amd, color"):
        sps.ordering(S, "metis")
