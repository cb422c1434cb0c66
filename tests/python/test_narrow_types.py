"""float16 and bfloat16, which are only stored."""

import inspect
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


def calls(A, x):
    """Each function, method and operator, with each of a few lists of operands."""
    functions = [getattr(module, name) for module in (sps, sps.graph) for name in module.__all__]
    methods = [
        m for name, m in inspect.getmembers(sps.SparseMatrix, inspect.isfunction) if name[0] != "_"
    ]
    operators = [
        lambda a, b: a + b,
        lambda a, b: a * b,
        lambda a, b: a @ b,
        lambda a: a[1:, [0, 2]],
        lambda a: -a,
    ]
    copies = [lambda a: pickle.loads(pickle.dumps(a))]
    for function in [*filter(inspect.isfunction, functions), *methods, *operators, *copies]:
        if function.__name__ not in ("set_thread_count", "write", "to_torch", "to_cupy"):
            yield from (
                (function, given) for given in ((A,), (x,), (A, A), (A, x), (x, x), ([A, A],))
            )


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_every_other_call_is_right_or_refused(name):
    A, x = sps.SparseMatrix.from_dense(DENSE), sps.asarray(DENSE[0])
    compared = 0
    for (function, wide), (_, narrow) in zip(
        calls(A, x), calls(A.astype(name), x.astype(name)), strict=True
    ):
        try:
            wanted = as_numbers(function(*wide))
        except Exception:
            continue
        if wanted.dtype == object:
            continue
        compared += 1
        try:
            found = as_numbers(function(*narrow))
        except TypeError:
            continue
        assert np.array_equal(found, wanted), function
    assert compared > 50
    for make in (
        sps.identity,
        lambda n, dtype: sps.matmul(A, A, dtype=dtype),
        lambda n, dtype: sps.SparseVector(n, dtype=dtype),
    ):
        with pytest.raises(TypeError, match="is only for"):
            make(3, dtype=name)
