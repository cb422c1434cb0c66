"""What the Python layer adds to semirings and masks: kinds of operand, operators and errors."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_dense, on_each_gpu

import sparsum as sps

DENSE = np.array([[1.0, 0, -2], [0, 0, 3], [4, 5, 0]])
ENTRIES = np.array([2.0, 0, -4])
X = np.array([1.0, 2, 4])


@pytest.fixture
def A():
    return sps.SparseMatrix.from_dense(DENSE)


@pytest.fixture
def v():
    return sps.SparseVector.from_dense(ENTRIES)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda A, v: sps.matmul(A, A, fill=0), TypeError, "fill is only for .* dense"),
        (lambda A, v: sps.matmul(v, A, fill=0), TypeError, "fill is only for"),
        (lambda A, v: sps.matmul(A, X, direction="push"), TypeError, "direction is only for"),
        (lambda A, v: sps.matmul(A, A, direction="pull"), TypeError, "direction is only for"),
        (lambda A, v: sps.matmul(A, v, memory_limit=9), TypeError, "memory_limit is only for"),
        (lambda A, v: sps.matmul(X, A, memory_limit=9), TypeError, "memory_limit is only for"),
        (lambda A, v: sps.matmul(A, v, direction="up"), ValueError, "push, pull, not 'up'"),
        (lambda A, v: sps.matmul(A, v, out=X), TypeError, "a SparseVector is needed"),
        (lambda A, v: sps.matmul(A, X, out=v), TypeError, "a dense array is needed"),
        (lambda A, v: sps.matmul(A, v, semiring="minplus"), ValueError, "such as min_plus"),
        (lambda A, v: sps.matmul(A, v, semiring=("min", "plus")), TypeError, "or a Semiring"),
        (lambda A, v: sps.matmul(A, v, mask=A), ValueError, "mask"),
        (lambda A, v: sps.matmul(A, v, mask=True), TypeError, "a mask is .* not bool"),
        (lambda A, v: v @ v, TypeError, "multiplied only by a sparse matrix"),
        (lambda A, v: A + v, TypeError, "add: a sparse matrix does not go with a sparse vector"),
        (lambda A, v: v * A, TypeError, "multiply: a sparse vector does not go with"),
        (lambda A, v: v + 1, TypeError, "would fill"),
        (lambda A, v: sps.add(A, 0, op="max"), TypeError, "would fill"),
        (lambda A, v: X / v, TypeError, "divisor is sparse"),
        (lambda A, v: A**0, ValueError, "would fill"),
        (lambda A, v: A**X, TypeError, "must be a number"),
        (lambda A, v: sps.asarray(X) ** v, TypeError, "exponent is sparse"),
        (lambda A, v: bool(v), ValueError, "nnz"),
        (lambda A, v: sps.apply(A, np.exp), TypeError, "an operator is a string"),
        (lambda A, v: sps.Operator(abs), TypeError, "from a string"),
        (lambda A, v: sps.apply(A, "exp(x - z)"), ValueError, r"character 9(.|\n)*\n {10}\^"),
        (lambda A, v: sps.apply(A, sps.Operator("m[i]", m=v)), TypeError, "not SparseVector"),
        (lambda A, v: sps.reduce(A, op=sps.Operator("x + y")), TypeError, "or a Monoid"),
        (lambda A, v: sps.reduce(A, op=sps.Monoid("x + y", None)), TypeError, "identity"),
        (lambda A, v: sps.reduce(A, axis=2), ValueError, "a matrix has no axis 2"),
        (lambda A, v: sps.reduce(v, axis=1), ValueError, "a vector has no axis 1"),
        (lambda A, v: sps.reduce(A, mask=v), TypeError, "needs a matrix and an axis"),
        (lambda A, v: sps.count_different(A, None), TypeError, "a number is needed"),
        (lambda A, v: sps.assign([1, 2], 3), TypeError, "not list"),
        (lambda A, v: sps.assign(None, 3), TypeError, "not None"),
        (lambda A, v: sps.assign(sp.coo_array(DENSE), 3), ValueError, "the target must be CSR"),
        (lambda A, v: sps.assign(A, sps.identity(3)), ValueError, "cannot grow"),
        (lambda A, v: sps.accumulate(A, A), TypeError, "two vectors"),
        (lambda A, v: sps.accumulate(v, 1), TypeError, "two vectors"),
        (lambda A, v: sps.extract(A, columns=3), IndexError, "column 3 is outside"),
    ],
)
def test_errors(A, v, call, error, message):
    with pytest.raises(error, match=message):
        call(A, v)
    assert_dense(A.toarray(), DENSE)
    assert_dense(v.toarray(), ENTRIES)


def test_operators_of_vectors(A, v):
    other = np.array([0.0, 1, 3])
    w = sps.SparseVector.from_dense(other)
    for result, expected in [
        (A @ v, DENSE @ ENTRIES),
        (v @ A, ENTRIES @ DENSE),
        (sp.csr_array(DENSE) @ v, DENSE @ ENTRIES),
        (v @ sp.csr_array(DENSE), ENTRIES @ DENSE),
        (sum([v, w]), ENTRIES + other),
        (v - w, ENTRIES - other),
        (v * w, ENTRIES * other),
        (X * v, X * ENTRIES),
        (np.float64(2) * -v, -2 * ENTRIES),
        (v / X, ENTRIES / X),
        (abs(v) ** 3, abs(ENTRIES) ** 3),
    ]:
        assert isinstance(result, sps.SparseVector)
        assert_dense(result.toarray(), expected)
    assert_dense(X - v, X - ENTRIES)
    assert_dense(v - sps.asarray(X), ENTRIES - X)


def test_powers_and_magnitudes_as_in_scipy(A):
    S = A.to_scipy()
    for result, expected in [(abs(A), abs(S)), (A**2, S**2), (A.power(-1), S.power(-1))]:
        np.testing.assert_allclose(result.toarray(), expected.toarray(), rtol=1e-15)
    assert_dense(abs(sps.asarray(DENSE)), abs(DENSE))
    assert_dense(sps.asarray(DENSE) ** X, DENSE**X)


def test_operands_keep_their_order(A):
    present = DENSE != 0
    assert_dense(sps.multiply(10, A, op="minus").toarray(), (10 - DENSE) * present)
    assert_dense(sps.multiply(A, X, op="minus").toarray(), (DENSE - X) * present)


def test_a_vector_changes_in_place(A, v):
    w = sps.SparseVector.empty(3)
    alias, apart = w.to("cpu"), w.copy()
    assert (w.nnz, w.dtype, w.shape) == (0, np.float64, (3,))
    sps.assign(w, v)
    w *= 2
    assert_dense(alias.toarray(), 2 * ENTRIES)
    assert sps.matmul(A, w, out=w) is w
    assert_dense(alias.toarray(), 2 * DENSE @ ENTRIES)
    assert sps.select(w, "negative", out=w) is w
    assert (list(alias.indices), alias.nnz, apart.nnz) == ([1], 1, 0)


@pytest.mark.parametrize(
    "kind", [np.ndarray.tolist, np.array, sps.asarray, sp.csc_array, sp.coo_matrix]
)
def test_any_matrix_is_a_mask(A, kind):
    allowed = DENSE.T != 0
    square = DENSE @ DENSE
    assert_dense(sps.matmul(A, A, mask=kind(allowed)).toarray(), square * allowed)
    others = sps.Mask(kind(DENSE.T), where="x > 2", complement=True)
    assert_dense(sps.matmul(A, A, mask=others).toarray(), square * (DENSE.T <= 2))


@pytest.mark.parametrize("wrap", [lambda mask: mask, sps.Mask])
def test_no_result_keeps_a_mask_of_the_call(wrap):
    ones = np.ones((3, 3))
    A = sps.SparseMatrix.from_dense(ones)
    mask = sp.csr_array(DENSE)
    results = [sps.matmul(A, A, mask=wrap(mask)), sps.apply(A, "3 * x", mask=wrap(mask))]
    mask.indices[:] = 0
    for result in results:
        assert_dense(result.toarray(), 3.0 * (DENSE != 0))

    mask = sps.SparseMatrix.from_dense(DENSE)
    sps.matmul(sp.csr_array(ones), sp.csr_array(ones), mask=wrap(mask)).indices[:] = 0
    assert_dense(mask.toarray(), DENSE)


def test_scipy_gives_scipy_and_is_written_in_place():
    S = sp.csr_array(DENSE)
    for result, expected in [
        (sps.apply(S, "identity"), DENSE),
        (sps.select(S, "triu"), np.triu(DENSE)),
        (sps.add(S, S, op="max"), DENSE),
        (sps.transpose(S, op="negate"), -DENSE.T),
    ]:
        assert type(result) is sp.csr_array
        assert_dense(result.toarray(), expected)
        result.data[:] = result.indices[:] = 0
    assert_dense(sps.extract(S, rows=-1).toarray(), DENSE[-1])
    sps.assign(S, 2, op="min")
    assert_dense(S.toarray(), np.minimum(DENSE, 2))


def test_axes_are_numpys(A, v):
    assert_dense(sps.reduce(A, axis=-1, initial=10), DENSE.sum(1) + 10)
    assert_dense(sps.reduce(DENSE, op="min", axis=-2), DENSE.min(0))
    assert_dense(sps.reduce(v, op="times", axis=0), np.float64(-8))


def test_bound_arrays_are_read_at_each_call(A):
    scales = np.ones(3)
    op = sps.Operator("text * x * s[j]", text=2, s=scales)
    assert_dense(sps.apply(A, op).toarray(), 2 * DENSE)
    scales[:] = X
    assert_dense(sps.apply(A, op).toarray(), 2 * DENSE * X)


def test_descriptions_pickle(A, v):
    ring = sps.Semiring(sps.Monoid("max(x, y)", -np.inf), sps.Operator("x + a * y", a=2))
    options = pickle.loads(pickle.dumps({"semiring": ring, "mask": sps.Mask(v, where="negative")}))
    assert_dense(sps.matmul(A, X, fill=0, **options), np.array([0.0, 0, 9]))


@on_each_gpu
def test_masks_and_bound_arrays_are_not_moved(A, device):
    with pytest.raises(ValueError, match=r"\bto\b"):
        sps.apply(A.to(device), "abs", mask=A)
    with pytest.raises(ValueError, match=r"\bto\b"):
        sps.apply(A.to(device), sps.Operator("x * s[i]", s=X))
