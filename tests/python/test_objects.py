"""Errors, pickles, DLPack and the rest of what makes the classes behave as Python's."""

import copy
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import assert_dense, on_each_device, on_each_gpu

import sparsum as sps

DENSE = np.array([[1.0, 0, 2], [0, 0, 3]])


@pytest.fixture
def A():
    return sps.SparseMatrix.from_dense(DENSE)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda A: A @ A, ValueError, "matmul: the shapes 2 x 3 and 2 x 3"),
        (lambda A: A @ np.ones(2), ValueError, "matmul: the matrix has 3 columns"),
        (lambda A: A @ np.ones((3, 1, 1)), ValueError, "one or two dimensions"),
        (lambda A: A @ np.ones(3, "uint64"), TypeError, "no type uint64"),
        (lambda A: A @ None, TypeError, "not NoneType"),
        (lambda A: A @ np.ma.ones(3), TypeError, "mask"),
        (lambda A: A + 1, TypeError, "would fill"),
        (lambda A: 1 / A, TypeError, "divisor is sparse"),
        (lambda A: A[2, 0], IndexError, "row 2 is outside the 2 rows"),
        (lambda A: A[0.5], IndexError, "integers"),
        (lambda A: A[0, 0, 0], IndexError, "two subscripts"),
        (lambda A: A.sum(2), ValueError, "no axis 2"),
        (lambda A: A.to("tpu"), ValueError, "tpu"),
        (lambda A: A.to("cuda:99"), sps.DeviceError, "cuda:99"),
        (lambda A: sps.matmul(DENSE, DENSE), ValueError, "cannot be multiplied"),
        (lambda A: sps.matmul(A, A.T, alpha="2"), TypeError, "a number is needed"),
        (lambda A: sps.matmul(A, A.T, memory_limit=10), MemoryError, "bytes of scratch"),
        (lambda A: sps.matmul(A, A.T, top_k=1.5), TypeError, "top_k must be an integer, not float"),
        (lambda A: sps.read("a", format="mxt"), ValueError, 'format option is "mxt"'),
        (lambda A: sps.read("a", fromat="mtx"), TypeError, "no option 'fromat'; a file's are"),
        (lambda A: sps.write(A, "a.mtx"), TypeError, "PathLike.*SparseMatrix"),
        (lambda A: sps.asarray("abc"), TypeError, "a dense array is needed, not str"),
        (lambda A: sps.from_torch(DENSE), TypeError, "a tensor is needed, not ndarray"),
        (lambda A: sps.SpmvPlan(A, memory_limit=np.nan), ValueError, "memory_limit must be a"),
        (lambda A: sps.graph.bfs(A, 1.5), TypeError, "the source must be an integer"),
        (lambda A: sps.empty(2**50), MemoryError, "bytes"),
        (lambda A: sps.read("no such file"), sps.FileError, "no such file"),
        (lambda A: sps.read("no such file"), FileNotFoundError, "no such file"),
        (bool, ValueError, "nnz"),
        (lambda A: A.with_values(np.ma.ones(3)), TypeError, "mask"),
        (lambda A: sps.asarray(np.ma.ones(3), dtype="float32"), TypeError, "mask"),
        (lambda A: sps.SparseMatrix(DENSE), TypeError, "from_scipy"),
        (lambda A: sps.SparseMatrix.from_coo([0], [3], shape=(2, 3)), IndexError, "triplet 0"),
        (
            lambda A: sps.SparseMatrix.from_coo([0], [0], shape=(1, 1), combine="x"),
            ValueError,
            "plus",
        ),
    ],
)
def test_errors(A, call, error, message):
    with pytest.raises(error, match=message):
        call(A)
    assert_dense(A.toarray(), DENSE)


def calls_with_options(A, folder):
    """Each is a function, its operands, and any options that it needs."""
    x, square, make = np.ones(3), A.T @ A, sps.SparseMatrix
    v = sps.SparseVector.from_dense(x)
    sps.write(file := folder / "a.mtx", square)
    shape = {"shape": A.shape}
    for function in (
        sps.add,
        sps.multiply,
        sps.kron,
        sps.matmul,
        sps.SpgemmPlan,
        sps.SpgemmPlan.count,
        sps.SpgemmPlan(square, square),
    ):
        yield function, (square, square), {}
    for function in (
        sps.diagonal,
        sps.prune,
        sps.reduce,
        sps.transpose,
        sps.tril,
        sps.triu,
        sps.extract,
        sps.from_scipy,
        sps.SpmvPlan,
        sps.Solver,
        sps.graph.pagerank,
        sps.graph.triangles,
    ):
        yield function, (square,), {}
    for function in (
        sps.asarray,
        sps.from_diagonal,
        sps.norm,
        v.from_dense,
        sps.SpmvPlan(A),
        sps.Solver(square),
        A.with_values,
    ):
        yield function, (x,), {}
    for function in (sps.matmul, sps.solve, sps.set_diagonal):
        yield function, (sps.identity(3), x), {}
    for function in (sps.empty, sps.identity, v.empty):
        yield function, (3,), {}
    yield from ((function, (file,), {}) for function in (sps.read, sps.read_array, sps.read_graph))
    yield from ((function, (square, 0), {}) for function in (sps.graph.bfs, sps.graph.sssp))
    yield from ((function, (), {}) for function in (A.to_dense, A.sum, A.diagonal, v.to_dense))
    yield from ((function, ([0], [0]), shape) for function in (make.from_coo, sps.AssemblyPlan))
    yield make.from_csr, (A.offsets, A.indices), shape
    yield make.from_bsr, A.to_bsr((1, 1)), shape | {"block": (1, 1)}
    yield A.to_bsr, ((1, 1),), {}
    yield v.from_coo, ([0],), {"size": 3}
    yield sps.matmul, (A, v), {}
    yield sps.full, (3, 1), {}
    yield sps.write, (folder / "b.mtx", A), {}
    yield sps.generate, ("poisson:2",), {}
    yield sps.SpmvPlan.workspace_bytes, (A.shape, 3, "float64"), {}


@pytest.mark.parametrize("odd", [1.5, 1j, "odd", (1, 2.5), -(2**70), None, object()], ids=type)
@pytest.mark.filterwarnings("ignore")
def test_no_argument_is_left_for_the_extension_to_refuse(A, tmp_path, monkeypatch, odd):
    monkeypatch.chdir(tmp_path)  # The odd string names a file too.
    messages = []
    for function, operands, needed in calls_with_options(A, tmp_path):
        function(*operands, **needed)
        names = list(inspect.signature(function).parameters)[len(operands) :]
        if names[-1:] == ["options"]:
            names[-1:] = ["format", "member", "layout", "size_limit", "decimal"]
        calls = [(operands, needed | {name: odd}) for name in names]
        calls += [((*operands[:n], odd, *operands[n + 1 :]), needed) for n in range(len(operands))]
        for positional, named in calls:
            try:
                function(*positional, **named)
            except (TypeError, ValueError, IndexError, MemoryError) as error:
                messages.append(str(error))
    assert len(messages) > 50
    assert [
        message for message in messages if "_core." in message or "incompatible" in message
    ] == []


def test_numpy_works_on_arrays_in_place():
    x, y = sps.asarray([1.0, 4.0]), np.zeros(2)
    alias = y
    y += x
    assert_dense(alias, np.array([1.0, 4]))
    assert_dense(np.sqrt(x), np.array([1.0, 2]))


@on_each_device
def test_copies_are_apart(A, device):
    A = A.to(device)
    for other in (A.conj(), sps.from_scipy(A)):
        other *= 2
    assert np.sum(A) == DENSE.sum()
    assert_dense(np.float64(2) * sps.asarray(DENSE, device=device), 2 * DENSE)
    A[np.ix_([0, 1], [2])] = [[5.0], [6.0]]
    assert_dense(A[[[0, 1]], [[2, 2]]], np.array([[5.0, 6]]))


def test_reading(tmp_path):
    path = tmp_path / "edges.txt"
    path.write_text("0 1\n1 2\n")
    graph = sps.read(path)
    assert (graph.dtype, graph.values, graph.sum(), graph[0, 1]) == (None, None, 2, 1)
    assert_dense((graph @ graph).to_scipy().toarray(), np.eye(3, k=2, dtype="int64"))
    assert graph.to_scipy().dtype == np.float64
    path.write_bytes(b"0 1\n1 \xff\xfe\n")
    with pytest.raises(ValueError, match="edges"):
        sps.read(path)


@on_each_gpu
def test_nothing_leaves_its_device_unasked(A, device):
    with pytest.raises(ValueError, match=r"\bto\b"):
        A.to(device) @ np.ones(3)
    x = sps.full(3, 1.0, device=device)
    assert (A.to(device) @ x).device == device
    with pytest.raises(TypeError, match=r"numpy\(\)"):
        np.asarray(x)
    assert_dense(np.from_dlpack(x, device="cpu"), np.ones(3))


@on_each_device
def test_writes_are_seen_by_views_and_plans(A, device):
    A = A.to(device)
    view, plan, apart = A.T, sps.SpmvPlan(A), A.astype("float64")
    A[0, -1] = 7
    A[[0, 1], [0, 2]] = [8.0, 9.0]
    A *= 2
    assert_dense(view.toarray(), np.array([[16.0, 0], [0, 0], [14, 18]]))
    assert_dense(apart.toarray(), DENSE)
    with pytest.raises(ValueError, match="call update"):
        plan.matvec(np.ones(3))
    plan.update(A)
    assert_dense(plan.matvec(np.ones(3)), np.array([30.0, 18]))
    square = sps.identity(2, device=device)
    sps.set_diagonal(square, [4.0, 5.0])
    assert_dense(square.diagonal(), np.array([4.0, 5]))


@on_each_device
def test_pickles(A, device):
    vector = sps.SparseVector.from_coo([1], [2.0], size=3)
    for original in (A, A.T, A.with_values(None), A[:0], vector, sps.asarray(DENSE.T)):
        for clone in (lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy):
            restored = clone(original.to(device))
            assert repr(restored) == repr(original.to(device))
            name = "numpy" if isinstance(original, sps.Array) else "toarray"
            assert_dense(getattr(restored, name)(), getattr(original, name)())
    assert pickle.loads(pickle.dumps(sps.Device(device))) == device


def test_a_pickle_of_format_1_opens():
    stored = b"csparsum._pickles\nrestore\n(I1\nVcsc\nVcpu\n(I2\nI1\nt(I0\nI1\nl(I1\nl(F2.5\nltR."
    assert_dense(pickle.loads(stored).toarray(), np.array([[0], [2.5]]))
    with pytest.raises(ValueError, match="later Sparsum"):
        pickle.loads(stored.replace(b"(I1\nV", b"(I2\nV"))


def test_dlpack_both_ways(A):
    x = np.arange(6.0).reshape(2, 3)
    back = np.from_dlpack(sps.from_dlpack(x).T)
    assert np.shares_memory(back, x)
    assert_dense(back, x.T)
    assert not np.shares_memory(np.from_dlpack(sps.from_dlpack(x), copy=True), x)
    assert not np.shares_memory(np.from_dlpack(sps.asarray(A.indices)), A.indices)
    assert not np.from_dlpack(sps.asarray(A.indices), copy=False).flags.writeable

    class Foreign:
        __dlpack__ = x[0].__dlpack__
        __dlpack_device__ = x.__dlpack_device__

    assert_dense(A @ Foreign(), DENSE @ x[0])


def test_an_allocator_of_the_caller(A):
    given = []

    def allocate(count):
        if count > 1000:
            raise MemoryError
        given.append(np.empty(count, "int32"))
        return given[-1]

    cpu = sps.Device()
    cpu.set_allocator(allocate)
    try:
        y = A @ np.ones(3)
        with pytest.raises(MemoryError, match="bytes are needed"):
            sps.empty(1000)
    finally:
        cpu.set_allocator(None)
    assert any(np.shares_memory(y, block) for block in given)


def test_the_command_comes_with_the_package():
    command = Path(sys.executable).with_name("sparsum")
    result = subprocess.run([command, "--version"], capture_output=True, text=True, check=True)
    assert result.stdout == f"sparsum {sps.__version__}\n"
