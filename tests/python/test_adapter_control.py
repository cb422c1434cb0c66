"""How `sparsum.scipy` is started and stopped, what it reports, and which threads it uses."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg
from scipy.sparse.linalg import spsolve_triangular
from scipy.sparse.linalg import svds as alias
from support import needs, run

import sparsum as sps
import sparsum.scipy as adapter

PRODUCT = """
import numpy as np, scipy.sparse
A = scipy.sparse.eye_array(300_000, format="csr")
x = np.ones(300_000)
"""


@pytest.fixture(autouse=True)
def _disabled_afterwards():
    yield
    adapter.disable()


def launch(*words, cwd=None):
    command = [sys.executable, "-m", "sparsum.scipy", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)


def everything_in_scipy():
    modules = [module for name, module in sys.modules.items() if name.startswith("scipy.sparse")]
    return [dict(vars(each)) for each in (*modules, *sp.csr_array.__mro__, *sp.coo_array.__mro__)]


def test_disable_restores_scipy():
    before, original = everything_in_scipy(), spsolve_triangular
    adapter.enable(min_entries=0)
    adapter.enable(min_entries=0)
    held = spsolve_triangular
    assert held is not original
    assert alias is linalg.svds
    assert pickle.loads(pickle.dumps(held)) is held
    assert held.__doc__ == original.__doc__
    adapter.disable()
    assert spsolve_triangular is original
    assert everything_in_scipy() == before
    held(sp.eye_array(2, format="csr"), np.ones(2))
    assert adapter.served() == {}


def test_errors_and_warnings_are_scipys():
    adapter.enable(min_entries=0)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        spsolve_triangular(sp.csr_array([[1.0, 0], [1, 0]]), np.ones(2))
    with pytest.raises(TypeError, match="unexpected keyword"):
        linalg.eigsh(sp.eye_array(9), colour=1)
    with pytest.warns(sp.SparseEfficiencyWarning) as caught:
        spsolve_triangular(sp.eye_array(2, format="coo"), np.ones(2))
    assert caught[0].filename == __file__


def test_an_unknown_entry_point_is_left_alone(monkeypatch):
    def changed(self, other, more=None):
        return "changed"

    changed.__module__ = "scipy.sparse._compressed"
    monkeypatch.setattr(sp._compressed._cs_matrix, "_matmul_vector", changed)
    adapter.enable(min_entries=0)
    assert sp.eye_array(2, format="csr") @ np.ones(2) == "changed"
    assert adapter.report().count("is not recognised") == 1


def test_small_calls_go_to_scipy():
    adapter.enable(timed=True)
    sp.eye_array(100, format="csr") @ np.ones(100)
    assert adapter.served() == {}
    assert "passed on: small" in adapter.report()


def test_a_script_runs_as_python_runs_it(tmp_path):
    (tmp_path / "beside.py").write_text("NAME = 'beside'")
    (tmp_path / "script.py").write_text(
        "import sys, beside\n"
        "print(__name__, beside.NAME, sys.argv[1:], 'numpy' in sys.modules)\n"
        "from scipy.sparse import eye_array, csgraph\n"
        "print(csgraph.connected_components(eye_array(200_000))[0])\n"
        "sys.exit(3)"
    )
    for start in (["--report", tmp_path / "script.py"], ["--report", "-m", "script"]):
        done = launch(*start, "--", "--report", "-m", cwd=tmp_path if "-m" in start else None)
        assert done.stdout == "__main__ beside ['--', '--report', '-m'] False\n200000\n"
        assert done.returncode == 3
        assert "connected_components" in done.stderr.splitlines()[2]
    assert launch("script.py", "script.py", cwd=tmp_path).stdout.count("['script.py']") == 1
    assert "cannot open nothing.py" in launch("nothing.py").stderr


def test_a_script_stays_the_main_module_until_the_exit(tmp_path):
    (tmp_path / "script.py").write_text("""
import atexit, os, pickle
from concurrent.futures import ProcessPoolExecutor
class Mine: pass
def task(n): open(f"{n}.done", "w").close()
if __name__ == "__main__":
    unclosed = open("out.txt", "w")
    unclosed.write(str(os.path.isabs(__file__)))
    atexit.register(pickle.dumps, Mine)
    pool = ProcessPoolExecutor(1)
    for n in range(8):
        pool.submit(task, n)""")
    done = launch("script.py", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "out.txt").read_text() == "True"
    assert len(list(tmp_path.glob("*.done"))) == 8


def test_tiny_matrices_do_not_load_the_library():
    program = """
import sparsum.scipy, sys
sparsum.scipy.enable()
import scipy.sparse
scipy.sparse.eye_array(9).tocsr() @ scipy.sparse.eye_array(9)
print("sparsum._core" in sys.modules)"""
    assert run(program) == "False"


def test_threadpoolctl_limits_the_threads():
    needs("threadpoolctl")
    if sps.thread_count() == 1:
        pytest.skip("needs two cores")
    program = f"""
import sparsum.scipy
sparsum.scipy.enable()
import threadpoolctl
{PRODUCT}
with threadpoolctl.threadpool_limits(1):
    A @ x
print(sparsum.scipy.served())
A @ x
print(sparsum.scipy.served())"""
    assert run(program) == "{}\n{'sparse @ vector': 1}"


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_joblibs_workers_start_no_threads(backend):
    needs("joblib")
    program = f"""
import os, joblib, sparsum.scipy
{PRODUCT}
sparsum.scipy.enable(min_entries=0)
scipy.sparse.eye_array(2, format="csr") @ np.ones(2)
def work():
    before = len(os.listdir("/proc/self/task"))
    assert (A @ x).sum() == len(x) and sparsum.scipy.served()["sparse @ vector"] > 1
    return len(os.listdir("/proc/self/task")) - before
print(max(joblib.Parallel(2, "{backend}")(joblib.delayed(work)() for _ in range(4))))"""
    # The pool of memory has one thread, which sleeps.
    assert int(run(program, OMP_NUM_THREADS="8")) <= 1


def test_threads_are_counted_together():
    a = sp.eye_array(50, format="csr")
    adapter.enable(min_entries=0)
    threads = [
        threading.Thread(target=lambda: [a @ np.ones(50) for _ in range(200)]) for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert adapter.served() == {"sparse @ vector": 800}


def test_a_sample_of_the_peers_own_tests(tmp_path):
    needs("sklearn")
    suites = [
        "scipy.sparse.csgraph",
        "scipy.sparse.tests.test_construct",
        "scipy.sparse.tests.test_matrix_io",
        "scipy.sparse.linalg._eigen.arpack",
        "sklearn.decomposition.tests.test_truncated_svd",
        "sklearn.manifold.tests.test_spectral_embedding",
    ]
    words = ["--min-entries", 0, "--report", "-m", "pytest", "-q", "-m", "not slow", "--pyargs"]
    done = launch(*words, *suites, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-3000:]
    served = {line.split("  ")[0] for line in done.stderr.splitlines() if line.endswith(" served")}
    assert served >= {"eigsh", "svds", "dijkstra", "assemble", "sparse @ dense"}
