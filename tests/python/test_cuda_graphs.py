"""Sparsum's calls in the CUDA graphs of PyTorch and CuPy."""

import gc
from contextlib import contextmanager

import numpy as np
import pytest
import scipy.sparse as sp
from support import needs

import sparsum as sps

torch = needs("torch")
cupy = pytest.importorskip("cupy")
RANDOM = np.random.default_rng(1)


class Torch:
    @staticmethod
    def array(x):
        return torch.tensor(x, device="cuda")

    view = staticmethod(torch.from_dlpack)

    @contextmanager
    def capture(self):
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            yield

    def replay(self):
        self.graph.replay()
        torch.cuda.synchronize()


class Cupy:
    array = staticmethod(cupy.asarray)
    view = staticmethod(cupy.from_dlpack)

    def __init__(self, non_blocking):
        self.stream = cupy.cuda.Stream(non_blocking=non_blocking)

    @contextmanager
    def capture(self):
        with self.stream:
            self.stream.begin_capture()
            yield
            self.graph = self.stream.end_capture()

    def replay(self):
        cupy.cuda.Device().synchronize()
        self.graph.launch(self.stream)
        self.stream.synchronize()


@pytest.fixture(params=["torch", "cupy", "cupy on a blocking stream"])
def library(request):
    return Torch() if request.param == "torch" else Cupy(request.param == "cupy")


def host(x):
    return sps.asarray(x).numpy()


def refill(library, array):
    new = RANDOM.random(tuple(array.shape))
    array[...] = library.array(new)
    return new


@pytest.mark.parametrize("name", ["rmat:11", "stencil7:80"])
def test_products_replay_with_new_values(library, name):
    S = sps.generate(name).to_scipy()
    A = sps.from_scipy(S).to("cuda")
    n = A.shape[0]
    plan, square = sps.SpmvPlan(A), sps.SpgemmPlan(A, A)
    samples, doubled, C = A.copy(), A.copy(), square(A, A)
    x, y, z, X, Y = (library.array(np.zeros(shape)) for shape in (n, n, n, (n, 5), (n, 5)))
    with library.capture():
        plan(x, out=y)
        sps.matmul(A, x, out=z)
        sps.matmul(A, X, out=Y)
        made = A @ X
        sps.matmul(X, X.T, mask=A, out=samples)
        sps.add(A, A, out=doubled)
        square(A, A, out=C)
    for _ in range(2):
        S.data = refill(library, library.view(A.values))
        v, V = refill(library, x), refill(library, X)
        library.replay()
        for result in (y, z):
            np.testing.assert_allclose(host(result), S @ v, rtol=1e-12)
        for result in (Y, made):
            np.testing.assert_allclose(host(result), S @ V, rtol=1e-12)
        dots = (V[S.tocoo().row] * V[S.indices]).sum(axis=1)
        np.testing.assert_allclose(host(samples.values), dots, rtol=1e-12)
        np.testing.assert_array_equal(host(doubled.values), 2 * S.data)
        np.testing.assert_allclose(C.to_scipy() @ v, S @ (S @ v), rtol=1e-11)


def test_a_refill_and_an_update_replay(library):
    rows, cols = RANDOM.integers(50, size=(2, 900))
    assembly = sps.AssemblyPlan(library.array(rows), library.array(cols), shape=(50, 50))
    values, x, y = (library.array(np.ones(length)) for length in (900, 50, 50))
    A = assembly(values)
    plan = sps.SpmvPlan(A)
    with library.capture():
        assembly(values, out=A)
        plan.update(A)
        plan(x, out=y)
    for _ in range(2):
        expected = sp.coo_array((refill(library, values), (rows, cols))) @ np.ones(50)
        library.replay()
        np.testing.assert_allclose(host(y), expected, rtol=1e-12)
        np.testing.assert_allclose(host(plan(x)), expected, rtol=1e-12)


def test_a_later_plan_follows_a_result_that_the_graph_rewrites(library):
    rows, cols = RANDOM.integers(50, size=(2, 900))
    assembly = sps.AssemblyPlan(library.array(rows), library.array(cols), shape=(50, 50))
    values, x = library.array(np.ones(900)), library.array(np.ones(50))
    with library.capture():
        A = assembly(values)
    library.replay()
    plan = sps.SpmvPlan(A)
    expected = sp.coo_array((refill(library, values), (rows, cols))) @ np.ones(50)
    library.replay()
    np.testing.assert_allclose(host(plan(x)), expected, rtol=1e-12)


def test_a_captured_plan_takes_other_values_only_after_the_graph(library):
    A = sps.generate("stencil7:9").to("cuda")
    plan = sps.SpmvPlan(A)
    x, y = library.array(np.ones(729)), library.array(np.zeros(729))
    with library.capture():
        plan(x, out=y)
    for other in (A.T, A * 2):
        with pytest.raises(ValueError, match="a CUDA graph reads"):
            plan.update(other)
    del library.graph
    plan.update(A * 2)
    np.testing.assert_allclose(host(plan(x)), 2 * host(A @ x), rtol=1e-12)


def test_a_call_that_waits_leaves_the_capture_intact(library):
    A = sps.generate("stencil7:9").to("cuda")
    x, y = library.array(np.ones(729)), library.array(np.zeros(729))
    expected = host(A @ x)
    dropped = [sps.asarray(library.array(np.ones(729))), sps.empty(1 << 20, device="cuda")]
    A @ dropped[0]
    with library.capture():
        sps.matmul(A, x, out=y)
        for call in (lambda: A @ A, lambda: sps.solve(A, x), lambda: A.T @ x, A.device.synchronize):
            with pytest.raises(ValueError, match="cannot be captured"):
                call()
        dropped.clear()
        A.device.trim()
    library.replay()
    np.testing.assert_array_equal(host(y), expected)


def test_a_graph_keeps_its_memory_until_it_is_destroyed(library):
    device = sps.Device("cuda")
    x, y = library.array(np.ones(729)), library.array(np.zeros(729))
    gc.collect()
    device.synchronize()
    before = device.memory().in_use
    A = sps.generate("stencil7:9").to(device)
    expected = host(A @ x)
    with library.capture():
        sps.matmul(A, x, out=y)
    del A
    device.synchronize()
    device.trim()
    library.replay()
    np.testing.assert_array_equal(host(y), expected)
    assert device.memory().in_use > before
    del library.graph
    # CUDA reports the end of a graph from a thread of its own.
    for _ in range(100_000):
        device.synchronize()
        if device.memory().in_use <= before:
            break
    assert device.memory().in_use <= before
