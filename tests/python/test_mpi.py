"""sparsum.mpi against SciPy. The test starts this file under mpirun."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from support import on_each_gpu

import sparsum as sps
from sparsum import mpi

LEAVE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMP_NUM_THREADS": "1",
}
EXAMPLE = Path(__file__).parents[2] / "examples" / "distributed.py"


def mpirun(ranks, *arguments):
    if not shutil.which("mpirun") and "CI" not in os.environ:
        pytest.skip("needs mpirun")
    command = ["mpirun", "-n", str(ranks), sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | LEAVE, capture_output=True, text=True, timeout=600, check=False
    )


def launch(ranks, *arguments):
    ended = mpirun(ranks, "-m", "mpi4py", *arguments)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@on_each_gpu
def test_on_a_gpu(device):
    assert launch(2, __file__, "--device", device).count("done") == 2


@pytest.mark.parametrize("ranks", [1, 3])
def test_on_ranks(ranks, tmp_path):
    assert launch(ranks, __file__, tmp_path).count("done") == ranks


def test_the_example():
    assert "converged" in launch(2, EXAMPLE)


def test_mpi_that_allows_one_thread_gets_one():
    program = """
import sparsum as sps
sps.set_thread_count(2)
sps.mpi.DistributedVector([1.0])
print(sps.thread_count())
"""
    assert launch(1, "-rc", "thread_level=single", "-c", program).strip() == "1"


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (
            "sps.mpi.solve(A, b, callback=lambda *_: not is_last or os.kill(os.getpid(), 9))",
            "signal 9",
        ),
        ("is_last and 1 / 0; sps.mpi.solve(A, b)", "ZeroDivisionError"),
    ],
    ids=["killed", "uncaught"],
)
def test_a_rank_that_dies_ends_the_job(ending, words):
    program = f"""
import os, signal, numpy as np, sparsum as sps
signal.alarm(120)
A = sps.mpi.generate("poisson:9")
b = sps.mpi.DistributedVector(np.ones(len(A.local_rows)))
is_last = A.local_rows.stop == A.shape[0]
{ending}
print("survived")
"""
    ended = mpirun(3, "-c", program)
    assert ended.returncode != 0
    assert words in ended.stderr
    assert "survived" not in ended.stdout
    assert "signal 14" not in ended.stderr, "the ranks hung until their alarm"


def assert_same(A, S):
    rows, columns, values = A.local_entries()
    own = S.tocsr()[A.local_rows.start : A.local_rows.stop].sorted_indices().tocoo()
    np.testing.assert_array_equal(rows, own.row + A.local_rows.start)
    np.testing.assert_array_equal(columns, own.col)
    np.testing.assert_allclose(values, own.data, rtol=1e-13)


def check_operations(comm, folder):
    S = scipy.sparse.random_array((90, 90), density=0.1, rng=1) + 9 * scipy.sparse.eye_array(90)
    entries, mine = S.tocoo(), slice(comm.rank, None, comm.size)
    A = mpi.DistributedMatrix.from_coo(
        entries.row[mine], entries.col[mine], entries.data[mine], shape=S.shape, comm=comm
    )
    assert_same(A + A - A.T, 2 * S - S.T)
    assert_same(mpi.add(A, mpi.transpose(A), alpha=2), 2 * S + S.T)
    assert_same(A @ A.T, S @ S.T)
    plan = mpi.SpgemmPlan(A, A)
    C = plan(A, A)
    assert plan(A.with_values(3 * A.local_values()), A, out=C) is C
    assert_same(C, 3 * S @ S)
    mpi.write(folder / "a.mtx", A)
    assert_same(mpi.balance(mpi.read(folder / "a.mtx", comm=comm)), S)

    if comm.rank == 0:
        band = scipy.sparse.tril(scipy.sparse.triu(S, -9), 9)
        for matrix in (S.tobsr((2, 3)), band.todia(), S.tocoo()):
            scipy.sparse.save_npz(folder / f"{matrix.format}.npz", matrix)
    comm.Barrier()
    for path in sorted(folder.glob("*.npz")):
        assert_same(mpi.read(path, comm=comm), sps.read(path).to_scipy())

    whole = np.linspace(1, 2, 90)
    x = mpi.DistributedVector(whole[A.local_columns], comm=comm)
    y = A @ x
    np.testing.assert_allclose(y.local, (S @ whole)[y.local_range])
    assert mpi.dot(x, y) == pytest.approx(whole @ S @ whole)
    loads = mpi.DistributedVector.from_coo(
        entries.row[mine], entries.data[mine], size=90, comm=comm
    )
    mixed = y - np.float64(2) * loads + x * 3
    np.testing.assert_allclose(
        mixed.local, (S @ (whole - 2) + 3 * whole)[y.local_range], atol=1e-13
    )
    result = mpi.solve(A, y, method="gmres", preconditioner=lambda r: r / 9, rtol=1e-12)
    assert result.converged
    np.testing.assert_allclose(mpi.gather(result.x), whole if comm.rank == 0 else [])
    out = mpi.DistributedVector(np.zeros(len(A.local_rows)), comm=comm)
    again = mpi.solve(
        A, y, method="gmres", guess=mpi.redistribute(x, x.size * (comm.rank == 0)), out=out
    )
    assert again.iterations == 0
    np.testing.assert_array_equal(out.local, whole[out.local_range])
    ranks = mpi.pagerank(A)
    np.testing.assert_allclose(ranks.local, sps.graph.pagerank(S)[ranks.local_range])
    found = *mpi.bfs(A, 1, parents=True), mpi.components(A)
    wanted = *sps.graph.bfs(S, 1, parents=True), sps.graph.components(S)
    for part, whole in zip(found, wanted, strict=True):
        np.testing.assert_array_equal(part.local, whole[part.local_range])


def check_vector_types(comm):
    """Arithmetic gives NumPy's types and values."""
    for dtype, last in (("uint32", 2), ("complex64", np.inf), ("float32", 2)):
        a, b = np.array([1, 0, 3], dtype), np.array([2, 1, last], dtype)
        x, y = mpi.DistributedVector(a, comm=comm), mpi.DistributedVector(b, comm=comm)
        for found, wanted in (
            (x - y, a - b),
            (x * 2, a * 2),
            (x * np.float64(3), a * np.float64(3)),
        ):
            np.testing.assert_array_equal(found.local, wanted, strict=True)
    flags = mpi.DistributedVector([True], comm=comm)
    with pytest.raises(TypeError, match="no difference"):
        flags - flags
    if comm.size == 1:
        return
    two = 2.0 if comm.rank else 2
    A = mpi.generate("poisson:3", comm=comm).astype("int64")
    for call in (
        lambda: mpi.DistributedVector([1], comm=comm) * two,
        lambda: mpi.add(A, A, alpha=two),
        lambda: mpi.matmul(A, A, alpha=two),
    ):
        with pytest.raises(ValueError, match="the same options"):
            call()


def check_failures(comm):
    is_last = comm.rank == comm.size - 1
    with pytest.raises(TypeError, match="dense array is needed"):
        mpi.DistributedVector(None if is_last else [1.0])
    with pytest.raises(IndexError, match="from_coo"):
        mpi.DistributedMatrix.from_coo([9 if is_last else 0], [0], shape=(2, 2))
    A = mpi.generate("poisson:3")
    b = mpi.DistributedVector(np.ones(len(A.local_rows)))
    for own in (ZeroDivisionError("mine"), ValueError("mine"), KeyboardInterrupt("mine")):

        def trouble(x, *_, own=own):
            if is_last:
                raise own
            return x

        for option in ("callback", "preconditioner"):
            with pytest.raises(type(own) if is_last else ValueError, match="mine") as raised:
                mpi.solve(A, b, **{option: trouble})
            assert (raised.value is own) == is_last
    with pytest.raises(ValueError, match="must have length 27"):
        b - mpi.DistributedVector([1.0])
    with pytest.raises(TypeError, match="by a number"):
        b * (None if is_last else 2)
    if comm.size > 1:
        with pytest.raises(ValueError, match="the same options"):
            b * comm.rank
    with pytest.raises(ValueError, match="different communicators"):
        b - mpi.DistributedVector(b.local, comm=comm.Dup())
    with pytest.raises(ValueError, match="different communicators"):
        A @ mpi.DistributedVector(b.local, comm=comm.Dup())
    assert mpi.solve(A, b).converged
    b.local *= 2
    assert (b.local == 2).all()


def check_spectra(comm):
    A = mpi.generate("poisson:5", comm=comm)
    exact = np.linalg.eigvalsh(sps.generate("poisson:5").toarray())
    e = mpi.eigsh(A, 4, which="smallest", mass=A @ A)
    np.testing.assert_allclose(e.values, 1 / exact[:-5:-1])
    assert e.vectors.shape == (len(A.local_rows), 4)
    np.testing.assert_allclose(mpi.svds(A, 4).values, exact[:-5:-1])


def check_device(comm, device):
    """The ranks share the device. OpenCL gets fewer jobs, since PoCL compiles slowly."""
    S = sps.generate("poisson:12").to_scipy()
    A = mpi.generate("poisson:12", comm=comm).to(device)
    whole = np.linspace(1, 2, S.shape[0])
    x = mpi.DistributedVector(sps.asarray(whole[A.local_columns], device=device), comm=comm)

    def assert_close(found, wanted):
        assert found.device == sps.Device(device)
        np.testing.assert_allclose(mpi.gather(found), wanted if comm.rank == 0 else [], rtol=1e-8)

    b = A @ x
    assert_close(b + 2 * x, S @ whole + 2 * whole)
    assert_close(mpi.solve(A, b, preconditioner="jacobi", rtol=1e-12).x, whole)
    if device.startswith("opencl"):
        return
    assert_same(A @ A.T - A, S @ S.T - S)
    for preconditioner in ("auto", "incomplete_lu", "multigrid"):
        assert_close(mpi.solve(A, b, preconditioner=preconditioner, rtol=1e-12).x, whole)
    exact = np.linalg.eigvalsh(S.toarray())
    np.testing.assert_allclose(mpi.eigsh(A, 4, which="smallest").values, exact[:4])
    np.testing.assert_allclose(mpi.svds(A, 4).values, exact[:-5:-1])
    assert_close(mpi.bfs(A, 1), scipy.sparse.csgraph.shortest_path(S != 0, indices=1))


def check_communicators(comm):
    """MPI gives a new communicator the lowest free number, so a leak shows in that."""

    def lowest_free():
        probe = comm.Dup()
        number = probe.py2f()
        probe.Free()
        return number

    gc.collect()
    before = lowest_free()
    for _ in range(3):
        own = comm.Dup()
        x = mpi.DistributedVector([1.0], comm=own)
        own.Free()
        assert mpi.dot(x, x) == comm.size
    del x
    others = [comm.Dup() for _ in range(3)]
    assert sorted(other.py2f() for other in others) == list(range(before, before + 3))


if __name__ == "__main__":
    from mpi4py import MPI

    if sys.argv[1] == "--device":
        check_device(MPI.COMM_WORLD, sys.argv[2])
    else:
        check_communicators(MPI.COMM_WORLD)
        check_operations(MPI.COMM_WORLD.Dup(), Path(sys.argv[1]))
        check_vector_types(MPI.COMM_WORLD)
        check_spectra(MPI.COMM_WORLD)
        check_failures(MPI.COMM_WORLD)
    print("done")
