"""Memory and streams shared with CuPy and PyTorch."""

import gc
import importlib

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_dense

import sparsum as sps

DENSE = np.array([[1.0, 0, 2], [0, 0, 3], [4, 5, 0]])
LONG_SLEEP = 500_000_000  # Clock cycles.


@pytest.fixture
def torch():
    return importlib.import_module("torch")


@pytest.fixture
def cupy():
    importlib.import_module("cupyx.scipy.sparse")
    return importlib.import_module("cupy")


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_cupy(cupy, layout):
    matrix = getattr(importlib.import_module("cupyx.scipy.sparse"), f"{layout}_matrix")(
        sp.csr_array(DENSE)
    )
    A = sps.from_cupy(matrix)
    assert A.to_cupy().data.data.ptr == matrix.data.data.ptr
    square = (A @ A).to_cupy()
    y = cupy.empty(3)
    assert sps.matmul(matrix, cupy.ones(3), out=y) is y
    del A, matrix
    gc.collect()
    assert_dense(square.get().toarray(), DENSE @ DENSE)
    assert_dense(y.get(), DENSE.sum(1))
    assert sps.from_cupy(y).to_cupy().data.ptr == y.data.ptr


def test_borrowed_memory_lives_until_the_work_ends(torch):
    A = sps.identity(1 << 20, device="cuda")
    (A @ sps.full(1 << 20, 1.0, device="cuda")).numpy()
    side = torch.cuda.Stream()
    x = torch.full((1 << 20,), 3.0, dtype=torch.float64, device="cuda")
    with torch.cuda.stream(side):
        torch.cuda._sleep(LONG_SLEEP)
    with sps.stream(side):
        y = A @ x
    del x
    torch.full((1 << 20,), 4.0, dtype=torch.float64, device="cuda")  # It would get the same block.
    assert not side.query()
    assert (y.numpy() == 3).all()


def test_dlpack_orders_the_streams(torch):
    A = 2 * sps.identity(100, device="cuda")
    x = torch.zeros(100, dtype=torch.float64, device="cuda")
    (A @ x).to_torch().add(1).cpu()
    producer, consumer = torch.cuda.Stream(), torch.cuda.Stream()
    with torch.cuda.stream(producer):
        torch.cuda._sleep(LONG_SLEEP)
        x.fill_(5)
        y = A @ x
    with torch.cuda.stream(consumer):
        assert (torch.from_dlpack(y).add(1).cpu() == 11).all()


def test_a_kept_borrow_waits_for_its_producer(torch):
    A = sps.identity(100, device="cuda")
    x = torch.zeros(100, dtype=torch.float64, device="cuda")
    x.fill_(1)
    (A @ x).numpy()
    torch.cuda._sleep(LONG_SLEEP)
    x.fill_(5)
    kept = sps.from_torch(x)
    with sps.stream(torch.cuda.Stream()):
        assert ((A @ kept).numpy() == 5).all()


def test_work_goes_to_the_stream_of_the_caller(cupy):
    A = sps.identity(3, device="cuda")
    with cupy.cuda.Stream(non_blocking=True) as side, sps.stream(side):
        y = (A @ (cupy.arange(3.0) + 1)).to_cupy() * 2
        assert_dense(y.get(), np.array([2.0, 4, 6]))
    with pytest.raises(ValueError, match="cudaStreamPerThread"), sps.stream(cupy.cuda.Stream.ptds):
        pass


def test_memory_from_pytorch(torch):
    gpu = sps.Device("cuda")
    gpu.set_allocator(lambda count: torch.empty(count, dtype=torch.int32, device="cuda"))
    try:
        gpu.synchronize()  # This lets go of what earlier tests have borrowed.
        before = torch.cuda.memory_allocated()
        x = sps.full(1 << 20, 1.0, device=gpu)
        assert torch.cuda.memory_allocated() - before >= 8 << 20
        assert sps.reduce(x).item() == 1 << 20
    finally:
        gpu.set_allocator(None)


@pytest.mark.parametrize(
    "description", [sps.IncompleteCholesky(), sps.Fsai(), sps.Chebyshev(), sps.Multigrid()]
)
def test_cupy_solvers_take_a_preconditioner(cupy, description):
    linalg = importlib.import_module("cupyx.scipy.sparse.linalg")
    A = sps.generate("poisson:12").to("cuda").to_cupy()
    b = cupy.ones(A.shape[0])
    counts = []
    for M in (None, description.build(A)):
        steps = []
        x, info = linalg.cg(A, b, M=M, rtol=1e-10, callback=steps.append)
        assert info == 0
        cupy.testing.assert_allclose(A @ x, b, atol=1e-8)
        counts.append(len(steps))
    assert counts[1] < counts[0]
