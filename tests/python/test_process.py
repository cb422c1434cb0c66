"""Threads, signals, fork and imports. What could hang runs in a process of its own."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import assert_dense, on_each_device

import sparsum as sps


def run(program):
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=300, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@on_each_device
def test_threads_share_matrices_and_plans(device):
    A = sps.generate("stencil7:12", device=device)
    S = A.to_scipy()
    plan = sps.SpmvPlan(A)

    def work(seed):
        x = np.random.default_rng(seed).random(S.shape[0])
        np.testing.assert_allclose(plan.matvec(x), S @ x)
        np.testing.assert_allclose(A.rmatvec(x), S.T @ x)
        return (A @ A).to_scipy().data

    with ThreadPoolExecutor(4) as pool:
        for values in pool.map(work, range(16)):
            assert_dense(values, (S @ S).sorted_indices().data)


@on_each_device
def test_ctrl_c_ends_a_long_product(device):
    """The signal comes from another thread, which runs only if the product lets go of the GIL."""
    program = f"""
import os, signal, threading, numpy as np, sparsum as sps
A = sps.SparseMatrix.from_dense(np.ones((3000, 3000)), device="{device}")
A[:1].astype("float64") @ A
B = sps.vstack([A] * 8)
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    C = B @ A
    C.device.synchronize()
    print("finished", flush=True)
except KeyboardInterrupt:
    print("interrupted", (sps.identity(3) @ sps.identity(3)).nnz, flush=True)
os._exit(0)
"""
    assert run(program) == "interrupted 3"


def test_a_forked_child_goes_on():
    program = """
import os, sparsum as sps
sps.set_thread_count(4)
A = sps.generate("stencil7:40")
total = (A @ A).sum()
if os.fork() == 0:
    os._exit(0 if (A @ A).sum() == total else 1)
print(os.wait()[1], (A @ A).sum() == total)
"""
    assert run(program) == "0 True"


def test_a_daemon_thread_may_be_in_a_call_at_exit():
    program = """
import threading, numpy as np, sparsum as sps
A, started = sps.generate("stencil7:10"), threading.Event()
def work():
    while True:
        A @ np.ones(1000)
        started.set()
threading.Thread(target=work, daemon=True).start()
print(started.wait())
"""
    assert run(program) == "True"


def test_numpy_is_the_only_import():
    program = """
import sys, sparsum as sps
sps.identity(2) @ [1.0, 2.0]
print(sorted({"scipy", "torch", "cupy"} & set(sys.modules)))
"""
    assert run(program) == "[]"
