"""A plan or a solver follows the matrix's values, or refuses in all its methods."""

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_dense, host, on_each_device

import sparsum as sps

M = sps.SparseMatrix.from_dense


def assert_follows(plan, solver, value):
    assert_dense(plan.matvec([1.0]), np.array([value]))
    assert_dense(plan.rmatvec([1.0]), np.array([value]))
    result = solver(sps.full(1, 1.0, device=plan.device))
    assert result.converged
    assert_dense(host(result.x), np.array([1 / value]))


@on_each_device
def test_a_view_of_the_values_is_followed(device):
    A = M([[1.0]], device=device)
    early = A.values
    plan, solver = sps.SpmvPlan(A), sps.Solver(A, preconditioner="jacobi")
    early[:] = 2
    assert_follows(plan, solver, 2.0)
    early[:] = 4
    del early
    assert_follows(plan, solver, 4.0)
    A.values[:] = 8
    assert_follows(plan, solver, 8.0)
    A.values *= 2
    assert_follows(plan, solver, 16.0)
    A.values = [32.0]
    assert_follows(plan, solver, 32.0)
    A.values[0] = 64
    plan.update(A)
    solver.update(A)
    assert_follows(plan, solver, 64.0)


@on_each_device
def test_after_a_write_of_sparsums_every_method_refuses(device):
    A = M([[1.0]], device=device)
    plan, solver = sps.SpmvPlan(A), sps.Solver(A)
    A *= 2
    one = sps.full(1, 1.0, device=device)
    for method in (plan, plan.__matmul__, plan.matvec, plan.rmatvec, solver):
        with pytest.raises(ValueError, match="call update"):
            method(one)
    plan.update(A)
    solver.update(A)
    assert_follows(plan, solver, 2.0)


def test_every_way_to_share_values_is_followed():
    values = np.ones(1)
    borrower = sps.identity(1).with_values(values, copy=False)
    A, B = M([[1.0]]), M([[1.0]])
    for matrix, view in [
        (borrower, lambda: values),
        (A, lambda: A.T.to_scipy(copy=False).data),
        (B, lambda: np.from_dlpack(sps.asarray(B.values))),
    ]:
        plan, solver = sps.SpmvPlan(matrix), sps.Solver(matrix)
        view()[...] = 2
        assert_follows(plan, solver, 2.0)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
@pytest.mark.parametrize("dtype", ["float64", "int8"])
def test_scipys_matrices_are_followed(layout, dtype):
    S = sp.csr_array(np.ones((1, 1), dtype)).asformat(layout)
    plan, solver = sps.SpmvPlan(S, dtype="float64"), sps.Solver(S, preconditioner="jacobi")
    through_plan = sps.Solver(plan, preconditioner="jacobi")
    for value in (2.0, 4.0):
        if layout in ("lil", "dok"):
            S[0, 0] = value
        elif value == 2:
            S.data[...] = value
        else:
            S.data = S.data * 2
        assert_follows(plan, through_plan, value)
        assert_follows(plan, solver, value)


def test_a_changed_pattern_is_refused():
    S = sp.csr_array([[1.0, 2], [0, 3]])
    plan, solver = sps.SpmvPlan(S), sps.Solver(S)
    S.data[1] = 0
    S.eliminate_zeros()
    for method in (plan, plan.rmatvec, solver):
        with pytest.raises(ValueError, match="3 entries"):
            method([1.0, 1])


def laplacian(order):
    return sp.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(order, order), format="csr")


@pytest.mark.parametrize("form", ["plan", "updated plan", "function"])
def test_a_solver_measures_the_rows_of_a_changed_operator_again(form):
    A = sps.from_scipy(laplacian(100))
    plan = sps.SpmvPlan(A)
    solver = sps.Solver((lambda x: A @ x) if form == "function" else plan)
    assert solver(np.ones(100))
    if form == "updated plan":
        A[0, 0] = 1e30
        plan.update(A)
    else:
        A.values[0] = 1e30
    result = solver(1e30 * np.eye(100)[0])
    assert result
    np.testing.assert_allclose(result.x, 1 - np.arange(100) / 100, rtol=1e-5)


def test_a_failed_solve_gives_the_residual_of_the_present_values():
    A, b = sps.from_scipy(laplacian(100) + sp.eye_array(100)), np.ones(100)

    def double(iterations, _):
        if iterations == 3:
            A.values *= 2

    result = sps.solve(A, b, method="cg", max_iterations=6, callback=double)
    assert (result.reason, result.iterations) == ("iteration_limit", 6)
    assert result.residual == pytest.approx(np.linalg.norm(b - A @ result.x))


def test_a_solver_refuses_indices_that_were_overwritten():
    S = sp.csr_array([[1.0, 0], [0, 4]])
    solver = sps.Solver(S)
    S.indices[:] = [1, 0]
    with pytest.raises(ValueError, match="another pattern"):
        solver([1.0, 1])
