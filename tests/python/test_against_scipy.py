"""Each operation against SciPy's or NumPy's, on seeded random operands."""

import os

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from support import (
    GPUS,
    assert_dense,
    assert_sparse,
    dense,
    host,
    lengths,
    on_each_device,
    ours,
    pattern,
    sparse,
    types_for,
)

import sparsum as sps

pytestmark = on_each_device
offsets = st.integers(-13, 13)


def operands(data, device):
    dtype = data.draw(types_for(device))
    S = data.draw(sparse(dtype))
    return dtype, S, ours(S, device)


@pytest.fixture(autouse=True)
def ci_has_opencl():
    assert GPUS or "CI" not in os.environ or "SPARSUM_TEST_DEVICES" in os.environ


@given(st.data())
def test_dense_products(device, data):
    dtype, S, A = operands(data, device)
    extra = data.draw(st.sampled_from([(), (1,), (3,)]))
    x = data.draw(dense((S.shape[1], *extra), dtype))
    y = data.draw(dense((*extra, S.shape[0]), dtype))
    assert_dense(A @ sps.asarray(x, device=device), S @ x)
    assert_dense(sps.asarray(y, device=device) @ A, y @ S)
    assert_dense(A.rmatvec(y.T), S.conj().T.astype(dtype) @ y.T)
    assert_dense(sps.SpmvPlan(A).matvec(x), S @ x)


@given(st.data())
def test_sparse_products(device, data):
    dtype, S, A = operands(data, device)
    T = data.draw(sparse(dtype, rows=S.shape[1]))
    B = ours(T, device)
    positions = pattern(S) @ pattern(T)
    assert_sparse(A @ B, S @ T, positions)
    assert_sparse(sps.SpgemmPlan(A, B)(A, B), S @ T, positions)
    assert sps.SpgemmPlan.count(A, B) == positions.nnz


@given(st.data())
def test_sparse_arithmetic(device, data):
    dtype, S, A = operands(data, device)
    T = data.draw(sparse(dtype, *S.shape))
    B = ours(T, device)
    assert_sparse(A + B, S + T, pattern(S) + pattern(T))
    assert_sparse(A * B, S * T, pattern(S) * pattern(T))
    if dtype != "bool":
        assert_sparse(A - B, S - T, pattern(S) + pattern(T))
        assert_sparse(-A, -S)
        assert_dense((2 * A).toarray(), 2 * S.toarray())
        assert_dense((A / 2).toarray(), S.toarray() / 2)
    x = data.draw(dense(data.draw(st.sampled_from([S.shape, (S.shape[0], 1), S.shape[1:]])), dtype))
    assert_dense((A * sps.asarray(x, device=device)).toarray(), S.toarray() * x)
    assert_dense(sps.asarray(x, device=device) + A, x + S.toarray())


@given(st.data())
def test_sums_and_diagonals(device, data):
    dtype, S, A = operands(data, device)
    total = "int64" if np.dtype(dtype).kind in "biu" else dtype
    for axis in (None, 0, 1, -1):
        assert_dense(A.sum(axis), S.toarray().sum(axis, total))
    k = data.draw(offsets)
    assert_dense(A.diagonal(k), np.diagonal(S.toarray(), k))
    x = data.draw(dense(data.draw(lengths), dtype))
    assert_dense(sps.from_diagonal(x, offset=k, device=device).toarray(), np.diag(x, k))


@given(st.data())
def test_structure(device, data):
    dtype, S, A = operands(data, device)
    T = data.draw(sparse(dtype, cols=S.shape[1]))
    B = ours(T, device)
    k = data.draw(offsets)
    assert_sparse(sps.transpose(A), S.T)
    assert_sparse(A.H, S.conj().T.astype(dtype))
    assert_sparse(sps.tril(A, offset=k), sp.tril(S, k))
    assert_sparse(sps.triu(A, offset=k), sp.triu(S, k))
    assert_sparse(sps.prune(A), sp.csr_array(S.toarray()))
    assert_sparse(sps.vstack([A, B]), sp.vstack([S, T]))
    assert_sparse(sps.hstack([A.T, B.T]), sp.hstack([S.T, T.T]))
    assert_dense(sps.kron(A, B).toarray(), np.kron(S.toarray(), T.toarray()))


@given(st.data())
def test_conversions(device, data):
    dtype, S, A = operands(data, device)
    assert_sparse(A.to_csr(), S)
    assert_sparse(A.to_csc(), S)
    assert (A.to_csr().format, A.to_csc().format) == ("csr", "csc")
    assert_dense(A.to_dense(), S.toarray())
    assert_sparse(sps.SparseMatrix.from_coo(*A.to_coo(), shape=S.shape), S)
    assert_sparse(
        sps.SparseMatrix.from_dense(S.toarray(), device=device), sp.csr_array(S.toarray())
    )
    block = (max(S.shape[0], 1), 1)
    blocks = sps.SparseMatrix.from_bsr(*A.to_bsr(block), shape=S.shape, block=block)
    assert_dense(blocks.toarray(), S.toarray())
    if "complex" not in dtype:
        assert_sparse(A.astype("float64"), S.astype("float64"))


@given(st.data())
def test_assembly(device, data):
    dtype = data.draw(types_for(device))
    cells = data.draw(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), max_size=40))
    rows, cols = np.array(cells, int).reshape(-1, 2).T
    values = data.draw(dense(len(cells), dtype))
    expected = sp.coo_array((values, (rows, cols)), shape=(4, 5)).tocsr()
    assert_sparse(
        sps.SparseMatrix.from_coo(rows, cols, values, shape=(4, 5), device=device), expected
    )
    plan = sps.AssemblyPlan(rows + 1, cols + 1, shape=(4, 5), device=device, base=1)
    assert_sparse(plan(sps.asarray(values, device=device)), expected)
    assert_dense(expected.indices[host(plan.entries())].astype(int), cols)


def subscripts(length):
    ends = st.none() | st.integers(-14, 14)
    indices = st.integers(-length, length - 1)
    return (
        st.builds(slice, ends, ends, st.sampled_from([None, 2, -1, -3]))
        | indices
        | st.lists(indices, min_size=3, max_size=3)
        | st.lists(st.booleans(), min_size=length, max_size=length).map(np.array)
    )


@given(st.data())
def test_subscripts(device, data):
    S = data.draw(sparse(data.draw(types_for(device)), 7, 9))
    A = ours(S, device)
    for _ in range(6):
        key = data.draw(st.tuples(subscripts(7), subscripts(9)))
        try:
            expected = S.toarray()[key]
        except IndexError:
            with pytest.raises(IndexError):
                A[key]
            continue
        part = A[key]
        assert_dense(part.toarray() if hasattr(part, "nnz") else part, expected)
    assert_dense(A[np.ix_([3, 0], [8, 8, 1])].toarray(), S.toarray()[np.ix_([3, 0], [8, 8, 1])])
    assert_dense(A[2:4].toarray(), S.toarray()[2:4])


@given(st.data())
def test_dense_arithmetic(device, data):
    dtype = data.draw(types_for(device).filter(lambda name: name != "bool"))
    x = data.draw(dense((3, 4), dtype))
    y = data.draw(dense(4, dtype))
    X, Y = (sps.asarray(z, device=device) for z in (x, y))
    assert_dense(X + Y, x + y)
    assert_dense(X - Y, x - y)
    assert_dense(5 - X, 5 - x)
    assert_dense(-X.T * 2, -x.T * 2)
    assert_dense(X[1:] / 4, x[1:] / 4)
    assert sps.reduce(X).item() == x.sum(dtype="int64" if "int" in dtype else dtype)
    assert sps.dot(X[0], Y).item() == np.vdot(x[0], y)
    for order in (1, 2, np.inf):
        assert sps.norm(Y, order=order).item() == pytest.approx(np.linalg.norm(y, order), 1e-6)


@given(st.data())
def test_sparse_vectors(device, data):
    dtype = data.draw(types_for(device))
    x, y = (data.draw(dense(9, dtype)) for _ in range(2))
    v = sps.SparseVector.from_dense(x, device=device)
    assert_dense(v.indices, np.flatnonzero(x).astype("int32"))
    assert_dense(v.toarray(), x)
    target = sps.asarray(y, device=device, copy=True)
    assert_dense(sps.gather(target, v).values, y[x != 0])
    sps.scatter(target, v)
    assert_dense(target, np.where(x != 0, x, y))
