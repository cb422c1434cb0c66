"""Libraries that bring an OpenMP runtime of their own, imported before Sparsum or after it."""

import pytest
from support import needs, run

OURS = """
import sparsum as sps
sps.set_thread_count(4)
A = sps.generate("poisson:40")
def ours():
    return int((A @ A).sum())
ours()
"""

THEIRS = {
    "torch": """
import torch
torch.set_num_threads(4)
def theirs():
    return int((torch.ones(1000, 1000, dtype=torch.float64) * 2).sum())
theirs()
""",
    "graphblas": """
import graphblas, numpy
graphblas.ss.config["nthreads"] = 4
def theirs():
    return int((graphblas.Vector.from_dense(numpy.ones(10**6)) * 2).reduce().new())
theirs()
""",
}

# The child leaves the other library alone, which need not survive a fork.
BOTH = """
import os, signal
ours(), theirs()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(0 if ours() == 10560 else 1)
print(os.wait()[1], ours(), theirs())
"""


# scikit-learn sets KMP_INIT_AT_FORK to FALSE. The tests' PyTorch has LLVM's OpenMP, which reads it.
@pytest.mark.parametrize("resets", ["TRUE", "FALSE"])
@pytest.mark.parametrize("first", ["ours", "theirs"])
@pytest.mark.parametrize("library", THEIRS)
def test_both_run_threads_around_a_fork(library: str, first: str, resets: str) -> None:
    needs(library)
    imports = OURS + THEIRS[library] if first == "ours" else THEIRS[library] + OURS
    assert run(imports + BOTH, KMP_INIT_AT_FORK=resets) == "0 10560 2000000"


def test_a_forked_child_does_not_wait_for_threads_that_openmp_has_parked():
    needs("torch")
    fewer = "torch.set_num_threads(1)\n"
    fork = BOTH.replace("ours(), theirs()\nif", "if")
    assert run(THEIRS["torch"] + OURS + fewer + fork, KMP_INIT_AT_FORK="FALSE") == "0 10560 2000000"


def test_a_forked_child_keeps_its_threads_where_openmp_can_start_them():
    needs("torch")
    fork = """
import os
if os.fork() == 0:
    os._exit(sps.thread_count())
print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert run(THEIRS["torch"] + OURS + fork, KMP_INIT_AT_FORK="TRUE") == "4"


def test_a_first_use_in_a_forked_child_of_a_program_that_ran_openmp():
    program = f"""
import ctypes, os, signal, numpy, sparsum
ctypes.CDLL("libgomp.so.1").GOMP_parallel(ctypes.CDLL(None).getpid, None, 4, 0)
if os.fork() == 0:
    signal.alarm(60)
    exec({OURS!r})
    os._exit(0)
print(os.wait()[1])"""
    assert run(program) == "0"
