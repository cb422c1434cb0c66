"""Other libraries' streams and array interfaces, with no `sps.stream` anywhere."""

import gc
from contextlib import ExitStack

import numpy as np
import pytest
from support import assert_dense, needs, run

import sparsum as sps

torch = needs("torch")
cupy = pytest.importorskip("cupy")
SLEEP = 2_000_000  # Clock cycles.


class OnlyTheInterface:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def zeros(library, count):
    if library is cupy:
        return cupy.zeros(count)
    return torch.zeros(count, dtype=torch.float64, device="cuda")


def side_stream(library):
    return (
        cupy.cuda.Stream(non_blocking=True)
        if library is cupy
        else torch.cuda.stream(torch.cuda.Stream())
    )


def hold_up(library):
    """Delays the library's current stream."""
    if library is cupy:
        cupy.RawKernel(
            'extern "C" __global__ void spin() {'
            f"for (long long t = clock64(); clock64() - t < {SLEEP};) {{}} }}",
            "spin",
        )((1,), (1,), ())
    else:
        torch.cuda._sleep(SLEEP)


def assert_ordered(libraries, wrap=lambda x: x, streams=None):
    """One library fills x and another reads y, each on its current stream."""
    A = sps.generate("poisson:60", device="cuda")
    writer, reader = libraries
    x, y = zeros(writer, A.shape[0]), zeros(reader, A.shape[0])
    torch.cuda.synchronize()
    with ExitStack() as stack:
        for stream in (
            [side_stream(library) for library in set(libraries)] if streams is None else streams
        ):
            stack.enter_context(stream)
        ours, out = wrap(x), wrap(y)
        sums = []
        for k in range(30):
            hold_up(writer)
            x[:] = k
            sps.matmul(A, ours, out=out)
            sums.append(y.sum())
        assert [float(total) for total in sums] == [6.0 * 60**2 * k for k in range(30)]


@pytest.mark.parametrize("wrap", [lambda x: x, sps.asarray, OnlyTheInterface, OnlyDlpack])
@pytest.mark.parametrize("libraries", [(torch, torch), (cupy, cupy), (torch, cupy), (cupy, torch)])
def test_side_streams(libraries, wrap):
    assert_ordered(libraries, wrap)


def test_other_mixtures_of_streams():
    assert_ordered((cupy, cupy), streams=[cupy.cuda.Stream.ptds])
    assert_ordered((cupy, cupy), streams=[side_stream(torch)])
    assert_ordered((torch, torch), streams=[sps.stream(torch.cuda.Stream())])


def test_a_side_stream_does_not_wait_for_the_default_one():
    A, x = sps.identity(100, device="cuda"), zeros(torch, 100)
    y = torch.empty_like(x)
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        sps.matmul(A, x, out=y)
    torch.cuda.synchronize()
    torch.cuda._sleep(500 * SLEEP)
    with torch.cuda.stream(side):
        sps.matmul(A, x, out=y)
    side.synchronize()
    assert not torch.cuda.default_stream().query()


@pytest.mark.parametrize("library", [torch, cupy])
def test_an_exported_array_follows_its_borrower(library):
    ours = sps.full(1 << 20, 0.0, device="cuda")
    theirs = library.from_dlpack(ours)
    torch.cuda.synchronize()
    with side_stream(library):
        for k in range(10):
            hold_up(library)
            theirs[:] = k
            ours += 1
            assert float(theirs.sum()) == (k + 1) << 20


def test_the_pool_waits_for_a_borrowers_stream():
    for _ in range(2):  # The first turn loads the kernels.
        with side_stream(torch):
            theirs = sps.full(1 << 20, 1.0, device="cuda").to_torch()
            torch.cuda._sleep(50 * SLEEP)
            total = theirs.sum()
            del theirs
        gc.collect()
        sps.full(1 << 20, 2.0, device="cuda")
        torch.cuda.synchronize()
        assert total.item() == 1 << 20


def test_the_interface_in_both_directions():
    dense = np.arange(6.0).reshape(2, 3)
    ours = sps.asarray(dense, device="cuda").T
    for theirs in (cupy.asarray(ours), torch.as_tensor(ours, device="cuda")):
        theirs += 1
        dense += 1
        assert_dense(ours, dense.T)
    base = cupy.asarray(dense)
    borrowed = sps.asarray(OnlyTheInterface(base[:, ::-2]), copy=False)
    borrowed *= 2
    dense[:, ::-2] *= 2
    assert_dense(base.get(), dense)
    assert sps.asarray(OnlyTheInterface(cupy.empty(0))).shape == (0,)
    with pytest.raises(TypeError, match="uint64"):
        sps.asarray(OnlyTheInterface(cupy.zeros(2, "uint64")))


def test_the_stream_in_an_interface_is_respected():
    """The stream is current nowhere, as Numba's are."""
    side, x = cupy.cuda.Stream(non_blocking=True), cupy.zeros(100)
    cupy.cuda.Device().synchronize()
    for k in range(5):
        with side:
            hold_up(cupy)
            x[:] = k
            offered = OnlyTheInterface(x)
        assert sps.reduce(offered).item() == 100 * k


def test_cupy_changes_no_second_matrix_and_is_followed_by_plans():
    dense = np.array([[1.0, 0], [2, 3]])
    A = sps.SparseMatrix.from_dense(dense, device="cuda")
    (2 * A).to_cupy().indices[:] = 0
    cupy.asarray(A.indices)[:] = 0
    assert_dense(A.toarray(), dense)
    plan = sps.SpmvPlan(A)
    cupy.asarray(A.values)[:] = 1
    assert_dense(plan.matvec([1.0, 1]), np.array([1.0, 2]))
    theirs = A.to_cupy()
    plan = sps.SpmvPlan(theirs)
    theirs.data *= 2
    assert_dense(plan.matvec([1.0, 1]), np.array([2.0, 4]))


def test_after_a_reset_new_arrays_work_and_old_ones_refuse():
    program = """
import ctypes, sparsum as sps
old = sps.identity(1000, device="cuda")
plan, x = sps.SpmvPlan(old), sps.full(1000, 1.0, device="cuda")
with sps.stream(0):
    plan(x).numpy()
for _ in range(2):
    assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxReset_v2(0) == 0
    new = sps.identity(1000, device="cuda")
    for call in (old.toarray, lambda: old + new, lambda: plan(x)):
        try:
            call()
        except sps.DeviceError as error:
            print("reset" in str(error), end=" ")
del old, plan, x
new.device.trim()
print((new + new).sum())
"""
    assert run(program) == "True " * 6 + "2000.0"
