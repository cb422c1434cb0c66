"""SciPy's and NumPy's objects as operands, and ours as SciPy's operators."""

import gc
import weakref

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from support import assert_dense, on_each_device

import sparsum as sps

DENSE = np.array([[1.0, 0, 2], [0, 0, 3], [4, 5, 0]])


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_format_is_an_operand(layout, kind):
    S = getattr(sp, f"{layout}_{kind}")(DENSE)
    assert_dense(sps.matmul(S, [1.0, 2, 3]), DENSE @ [1, 2, 3])
    C = sps.matmul(S, S)
    assert type(C) is getattr(sp, f"csr_{kind}")
    assert_dense(C.toarray(), DENSE @ DENSE)
    assert isinstance(S @ sps.from_scipy(S), sps.SparseMatrix)


@pytest.mark.parametrize("index_type", ["int32", "int64"])
@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_canonical_values_are_borrowed_and_kept_alive(layout, index_type):
    S = sp.csr_array(DENSE).asformat(layout)
    S.data, S.indices, S.indptr = (
        S.data.copy(),
        S.indices.astype(index_type),
        S.indptr.astype(index_type),
    )
    A = sps.from_scipy(S, copy=False)
    assert np.shares_memory(A.values, S.data)
    assert np.shares_memory(A.to_scipy(copy=False).data, S.data)
    assert not np.shares_memory(sps.from_scipy(S).values, S.data)
    assert not np.shares_memory(A.to_scipy().data, S.data)
    values = weakref.ref(S.data)
    del S
    gc.collect()
    assert_dense(A.toarray(), DENSE)
    assert values() is not None
    del A
    assert values() is None


def test_unsorted_rows_are_left_as_they_are():
    S = sp.csr_array(([1.0, 2, 4], [1, 0, 1], [0, 3]), shape=(1, 2))
    S.data.flags.writeable = S.indices.flags.writeable = False
    assert_dense(sps.matmul(S, [1.0, 10]), np.array([52.0]))
    assert list(S.indices) == [1, 0, 1]
    with pytest.raises(ValueError, match="do not ascend"):
        sps.from_scipy(S, copy=False)


@pytest.mark.parametrize("column", [3, -1, 2**32])
def test_malformed_indices_are_named(column):
    S = sp.csr_array(DENSE)
    S.indices = S.indices.astype("int64" if column > 3 else "int32")
    S.indices[2] = column
    with pytest.raises(IndexError, match=f"column {column} at position 2"):
        sps.matmul(S, np.ones(3))


def test_results_belong_to_the_caller():
    S = sp.csr_array(DENSE)
    for result in (sps.matmul(S, S), sps.multiply(S, 2), sps.add(S, S), sps.transpose(S.tocsc())):
        result.data[:] = 0
        result.eliminate_zeros()
        assert result.nnz == 0
    assert_dense(S.toarray(), DENSE)


def test_no_result_keeps_an_operand_of_the_call():
    S = sp.csr_array(DENSE)
    total = S + sps.from_scipy(S)
    S.data[0] = 0
    S.eliminate_zeros()
    assert_dense(total.toarray(), 2 * DENSE)


def test_a_star_after_a_scipy_matrix_is_ambiguous():
    with pytest.raises(TypeError, match="use @ or multiply"):
        sp.csr_matrix(DENSE) * sps.identity(3)


def test_blocks_as_scipy_has_them():
    B = sp.bsr_array(DENSE, blocksize=(3, 1))
    A = sps.SparseMatrix.from_bsr(B.indptr, B.indices, B.data, shape=B.shape, block=B.blocksize)
    assert_dense(A.toarray(), DENSE)


def test_out_is_written_and_returned():
    S = sp.csr_array(DENSE)
    y = np.ones(6)
    view = y[::-2]
    assert sps.matmul(S, np.ones(3), beta=10, out=view) is view
    assert_dense(y, np.array([1.0, 19, 1, 13, 1, 13]))
    C = sps.matmul(S, S)
    assert sps.matmul(S, S, alpha=2, out=C) is C
    assert_dense(C.toarray(), 2 * DENSE @ DENSE)
    y.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        sps.matmul(S, np.ones(3), out=y[:3])
    with pytest.raises(ValueError, match="without a copy"):
        sps.matmul(S, np.ones(3), out=np.ones(3, ">f8"))
    with pytest.raises(TypeError, match="not list"):
        sps.matmul(S, np.ones(3), out=[0.0] * 3)


def test_arrays_as_numpy_has_them():
    A = sps.SparseMatrix.from_dense(DENSE)
    records = np.array([(0, 1), (0, 2), (0, 3)], [("tag", "u1"), ("x", "f8")])
    for x in (
        np.arange(1, 4, dtype="int8"),
        np.arange(1, 4, dtype=">f8"),
        records["x"],
        np.arange(3.0, 0, -1)[::-1],
    ):
        assert_dense(A @ x, DENSE @ [1, 2, 3])
    assert_dense(np.ones(3) @ A, DENSE.sum(0))
    assert_dense((np.float32(2) * A).toarray(), 2 * DENSE)
    assert_dense(sum([A, A]).toarray(), 2 * DENSE)


@on_each_device
@pytest.mark.parametrize("planned", [False, True])
def test_solvers_take_matrices_and_plans(device, planned):
    A = sps.generate("poisson:5", device=device)
    S = A.to_scipy()
    operator = sps.SpmvPlan(A) if planned else A
    b = np.ones(S.shape[0])
    for solve in (spla.cg, spla.gmres, spla.bicg, spla.minres):
        x, info = solve(operator, b, rtol=1e-10)
        assert info == 0
        np.testing.assert_allclose(S @ x, b, atol=1e-6)
    np.testing.assert_allclose(S @ spla.lsqr(operator, b, atol=1e-12, btol=1e-12)[0], b, atol=1e-6)
    largest = spla.eigsh(operator, k=1, v0=np.arange(1.0, 126), return_eigenvectors=False)
    np.testing.assert_allclose(largest, np.linalg.eigvalsh(S.toarray())[-1:])
