"""Limits on the process, and its floating-point mode. Each case has a process of its own."""

import pytest
from support import DEVICES, needs, run

LIMIT = """
import resource, numpy as np, sparsum as sps
def limit(room=None, total=None):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (total or used + room, resource.RLIM_INFINITY))
"""


def test_the_pool_leaves_room_under_a_limit():
    program = """
limit(total=2**31)
sps.empty(100_000_000)
np.empty(150_000_000)
print(*sps.Device().memory()[:3])
"""
    assert run(LIMIT + program, OPENBLAS_NUM_THREADS="1") == f"{2**31} 0 0"


def test_threads_that_cannot_start_are_done_without():
    program = """
sps.set_thread_count(1)
A, x = sps.generate("poisson:40"), np.ones(64000)
limit(room=60 << 20)
sps.set_thread_count(200)
print((A @ x).sum())
"""
    assert run(LIMIT + program) == "9600.0"


def test_an_idle_pool_gives_its_memory_back():
    program = """
import time, resource, sparsum as sps
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before = resident()
arrays = [sps.full(2_000_000, 1.0) for _ in range(20)]
del arrays
print(resident() - before > 300e6)
while sps.Device().memory().cached > 0 or resident() - before > 50e6:
    time.sleep(0.1)
"""
    assert run(program) == "True"


@pytest.mark.parametrize("device", [name for name in DEVICES if name.startswith("opencl")])
def test_opencl_on_the_host_runs_out_with_an_error(device):
    if "NVIDIA" in run(f"import sparsum; print(sparsum.Device('{device}').model)"):
        pytest.skip("the device has memory of its own")
    program = f"""
x = np.ones(50_000_000)
sps.asarray(x[:1], device="{device}")
limit(room=200 << 20)
try:
    sps.asarray(x, device="{device}")
except MemoryError:
    print(sps.asarray(x[:5], device="{device}").numpy().sum())
"""
    assert run(LIMIT + program) == "5.0"
    program = f"""
arrays = []
try:
    while len(arrays) < 8:
        arrays.append(sps.empty(25_000_000, device="{device}"))
except MemoryError:
    print(len(arrays))
"""
    assert run(LIMIT + program, POCL_MEMORY_LIMIT="1") == "5"


def test_flush_to_zero_gives_the_same_bits_on_any_threads():
    needs("torch")
    program = """
import numpy as np, torch, sparsum as sps
A, x = 1e-300 * sps.identity(2**18), np.full(2**18, 1e-10)
for flushes in (False, True, False):
    torch.set_flush_denormal(flushes)
    for threads in (4, 1):
        sps.set_thread_count(threads)
        print(np.count_nonzero((A @ x).view(np.int64)) // 2**8, end=" ")
"""
    assert run(program) == "1024 1024 0 0 1024 1024"


def test_a_sum_that_is_flushed_has_the_same_sign_on_any_threads():
    needs("torch")
    program = """
import numpy as np, torch, sparsum as sps
A = sps.generate("rmat:13")
A = A.with_values(np.random.default_rng(0).choice([-3.1e-308, 3e-308], A.nnz))
torch.set_flush_denormal(True)
results = []
for threads in (4, 1):
    sps.set_thread_count(threads)
    results.append((A @ np.ones(2**13)).view(np.int64))
print(np.array_equal(*results))
"""
    assert run(program) == "True"
