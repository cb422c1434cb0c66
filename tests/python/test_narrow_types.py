"""float16 and bfloat16, which are only stored."""

import contextlib
import inspect
import itertools
import operator
import pickle

import numpy as np
import pytest
from support import needs, on_each_device

import sparsum as sps

DENSE = np.array([[2.0, 0, 1], [1, 3, 0], [0, 0, 4]], "float32")


@on_each_device
@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_products_keep_the_type(device, name):
    A = sps.SparseMatrix.from_dense(DENSE).astype(name).to(device)
    X = sps.asarray(DENSE.T, dtype=A.dtype, device=device)
    for found, wanted in ((A @ X, DENSE @ DENSE.T), (X @ A, DENSE.T @ DENSE)):
        assert found.dtype == A.dtype
        assert np.array_equal(sps.asarray(found, dtype="float32").numpy(), wanted)
    assert np.array_equal(
        sps.matmul(X, X, mask=A).astype("float32").toarray(), (DENSE @ DENSE).T * (DENSE != 0)
    )


def test_float16_rounds_as_in_numpy():
    x = np.random.default_rng(0).normal(size=1000).astype("float32") * np.logspace(
        -9, 4, 1000, dtype="float32"
    )
    assert np.array_equal(sps.asarray(x, dtype="float16").numpy(), x.astype("float16"))


def test_bfloat16_is_exchanged_with_pytorch():
    torch = needs("torch")
    x = torch.randn(3, 5)
    assert torch.equal(sps.asarray(x, dtype="bfloat16").to_torch(), x.bfloat16())
    y = sps.matmul(sps.identity(3).astype("bfloat16"), x.bfloat16())
    assert torch.equal(torch.from_dlpack(y), x.bfloat16())
    with pytest.raises(TypeError, match="NumPy has no bfloat16"):
        y.numpy()


def as_numbers(result):
    if isinstance(result, sps.SparseMatrix | sps.Array):
        result = result.astype("float64")
    return np.asarray(result.toarray() if hasattr(result, "toarray") else result)


def functions():
    """The package's functions, a matrix's methods, and some operators."""
    public = [getattr(module, name) for module in (sps, sps.graph) for name in module.__all__]
    methods = [m for name, m in inspect.getmembers(sps.SparseMatrix) if name[0] != "_"]
    left_out = ("set_thread_count", "write", "to_torch", "to_cupy")
    yield from (f for f in public + methods if inspect.isfunction(f) and f.__name__ not in left_out)
    yield from (operator.add, operator.mul, operator.iadd, operator.matmul, operator.neg)
    yield from (lambda a: a[1:, [0, 2]], lambda a: pickle.loads(pickle.dumps(a)))


def operands(letters, name):
    A, x = sps.SparseMatrix.from_dense(DENSE).astype(name), sps.asarray(DENSE[0]).astype(name)
    return [{"A": A, "x": x, "L": [A, A]}[letter] for letter in letters]


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_every_other_call_is_right_or_refused(name):
    compared = 0
    for function, letters in itertools.product(functions(), ["A", "x", "AA", "Ax", "xx", "L"]):
        try:
            wanted = as_numbers(function(*operands(letters, "float32")))
        except Exception:
            continue
        if wanted.dtype == object:
            continue
        compared += 1
        with contextlib.suppress(TypeError):
            assert np.array_equal(as_numbers(function(*operands(letters, name))), wanted), function
    assert compared > 50
    A = sps.identity(3)
    for make in (
        sps.identity,
        lambda n, dtype: sps.matmul(A, A, dtype=dtype),
        lambda n, dtype: sps.SparseVector.empty(n, dtype=dtype),
    ):
        with pytest.raises(TypeError, match="is only for"):
            make(3, dtype=name)
