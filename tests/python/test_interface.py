"""The guard of the public interface: a use of each name, and the signatures in interface.txt.

A change to a line of that file can break users' programs, and then belongs in CHANGELOG.md.
`python test_interface.py --list` prints what the file should hold.
"""

import contextlib
import copy
import importlib.util
import inspect
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from test_mpi import launch

import sparsum as sps
from sparsum import graph, mpi

DENSE = np.array([[2.0, 0], [1, 3]])


def public_names(module):
    """Each with what it stands for, and after a class its members."""
    for name in module.__all__:
        thing = getattr(module, name)
        yield f"{module.__name__}.{name}", thing
        for base in reversed(getattr(thing, "__mro__", [])):
            for member, value in vars(base).items() if "sparsum" in base.__module__ else []:
                if member[0] != "_" or (member.endswith("__") and is_written_here(value)):
                    yield f"{module.__name__}.{name}.{member}", getattr(thing, member)


def code_of(thing):
    return getattr(inspect.unwrap(getattr(thing, "fget", thing)), "__code__", None)


def is_written_here(thing):
    """Not by `dataclass` or `NamedTuple`, whose methods vary with Python's version."""
    return code_of(thing) and Path(code_of(thing).co_filename).parent == Path(sps.__file__).parent


def described(thing):
    if not inspect.isroutine(thing) and not inspect.isclass(thing):
        return ""
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return f": {', '.join(base.__name__ for base in thing.__bases__)}"
    parameters = [
        each.replace(
            annotation=each.empty, default=... if type(each.default) is object else each.default
        )
        for each in inspect.signature(thing).parameters.values()
    ]
    return str(inspect.Signature(parameters))


def listing():
    names = {name: thing for module in (sps, graph, mpi) for name, thing in public_names(module)}
    is_operator = {name: name.endswith("__") and "__call__" not in name for name in names}
    return [
        name + ("" if is_operator[name] else described(thing))
        for name, thing in sorted(names.items())
        if not name.endswith("__init__")
    ]


def unused_by(uses, *modules):
    ran = set()
    sys.setprofile(lambda frame, *_: ran.add(frame.f_code))
    try:
        for use in uses:
            use()
    finally:
        sys.setprofile(None)
    names = [pair for module in modules for pair in public_names(module)]
    return [name for name, thing in names if is_written_here(thing) and code_of(thing) not in ran]


def same(x, wanted):
    return np.array_equal(x.toarray() if hasattr(x, "toarray") else x, wanted)


def use_devices():
    cpu = sps.Device("cpu")
    assert cpu == sps.devices()[0] == cpu.name == cpu.kind == copy.copy(cpu)
    assert sps.Device.best() in set(sps.devices())
    assert (repr(cpu), bool(cpu.model), sps.why_missing("cpu")) == ("Device('cpu')", True, "")
    assert "cpu" not in sps.unusable_devices()
    cpu.set_allocator(None)
    cpu.synchronize()
    cpu.trim()
    cpu.reset_peak()
    assert cpu.memory().peak == cpu.memory().in_use
    sps.set_thread_count(0)
    assert sps.thread_count() > 0
    with pytest.raises(ValueError, match="no CUDA device"), sps.stream(0, cpu):
        pass


def use_arrays():
    x = sps.from_dlpack(DENSE).copy().to("cpu").astype("float32")
    assert (x.device, x.dtype, x.shape, x.ndim, x.size, len(x)) == (
        "cpu",
        "float32",
        (2, 2),
        2,
        4,
        2,
    )
    assert same(np.from_dlpack(x.T.copy().reshape(-1)[1:]), [1, 0, 3])
    x += 2
    x -= 1
    assert same(np.negative(copy.copy(x)), -DENSE - 1)
    assert x.__dlpack_device__() == (1, 0)
    one = sps.empty(1)
    one[:] = 1
    assert same(one, sps.full(1, 1))
    assert one.item() == bool(one) == int(one) == float(one) == complex(one)
    assert repr(sps.empty(3)) == "<Array of shape (3,), float64, on cpu>"


def use_matrices():
    make = sps.SparseMatrix
    A = make.from_dense(DENSE).copy().to("cpu").astype("float64")
    assert (A.device, A.shape, A.nnz, A.dtype, A.format) == ("cpu", (2, 2), 3, "float64", "csr")
    assert same(make.from_csr(A.offsets, A.indices, A.values, shape=A.shape), DENSE)
    assert same(make.from_csc(A.offsets, A.indices, A.values, shape=A.shape).to_csr(), DENSE.T)
    assert same(make.from_coo(*A.to_csc().to_coo(), shape=A.shape).T.H.conj(), DENSE)
    assert same(make.from_bsr(*A.to_bsr((2, 2)), shape=A.shape, block=(2, 2)).to_dense(), DENSE)
    assert same(sps.from_scipy(A.to_scipy()).power(2), DENSE**2)
    assert same(
        [A.diagonal(), A.sum(0), A.matvec([1, 0]), A.rmatvec([1, 0])],
        [[2, 3], [3, 3], [2, 1], [2, 0]],
    )
    A[1, 0] = 5
    assert copy.copy(A)[1, 0] == 5
    assert repr(A) == "<SparseMatrix 2 x 2 with 3 entries, float64, CSR, on cpu>"


def use_vectors():
    v = sps.SparseVector.from_coo([1], [5], size=2).copy().to("cpu").astype("float32")
    assert (v.device, v.shape, v.size, v.nnz, v.dtype) == ("cpu", (2,), 2, 1, "float32")
    assert same([v.indices, v.values], [[1], [5]])
    assert same(sps.SparseVector.from_dense(copy.copy(v).to_dense()), [0, 5])
    assert repr(sps.SparseVector.empty(2)) == "<SparseVector of 2 with 0 present, float64, on cpu>"
    x = np.array([1.0, 2])
    assert same(sps.gather(x, v), [0, 2])
    sps.scatter(x, v)
    assert same(x, [1, 5])


def use_operators():
    A, v = sps.SparseMatrix.from_dense(DENSE), sps.SparseVector.from_dense([0.0, 2])
    assert same((0 + A - (0 - A)) / 2 + abs(-A) ** 2 * 2, DENSE + 2 * DENSE**2)
    assert same([A @ [1, 0], [1, 0] @ A, 2 / sps.asarray([1, 2])], [[2, 1], [2, 0], [2, 1]])
    v *= 6
    v /= 4
    assert same(2 * v @ A, [6, 18])
    assert [x.nnz for x in (A == 2, A != 2, A < 2, A <= 2, A > 2, A >= 2)] == [1, 3, 2, 3, 1, 2]
    for ambiguous in (A, v):
        with pytest.raises(ValueError, match="nnz"):
            bool(ambiguous)


def use_statistics():
    A = sps.SparseMatrix.from_dense(DENSE)
    assert [A.max(), A.min(), A.argmax(), A.argmin(), A.mean(), A.trace()] == [3, 0, 3, 1, 1.5, 5]
    assert A.count_nonzero() == len(A.nonzero()[0]) == 3
    assert same(A.maximum(1).minimum(2), DENSE.clip(1, 2))
    assert same([A.multiply(A).sqrt().toarray(), np.rint(A).toarray()], [DENSE, DENSE])
    assert same(sps.normalize(A, order=1), [[1, 0], [0.25, 0.75]])
    A.setdiag(0)
    v = (A.transpose().real + round(A.imag))[0]
    v[0] = v[1]
    assert same(v.reshape(1, 2), [[1, 1]])


def use_other_libraries():
    """test_torch.py and test_cuda_libraries.py have the real ones."""
    with pytest.raises(TypeError, match="a tensor is needed"):
        sps.from_torch(DENSE)
    assert same(sps.from_cupy(DENSE), DENSE)
    assert not hasattr(sps.asarray(DENSE), "__cuda_array_interface__")
    for x in (sps.asarray(DENSE), sps.identity(2)):
        with pytest.raises(ValueError, match="to_cupy: the data is on cpu"):
            x.to_cupy()
        with (
            contextlib.nullcontext()
            if importlib.util.find_spec("torch")
            else pytest.raises(ImportError)
        ):
            x.to_torch()


def use_verbs():
    A, x = scipy.sparse.csr_array(DENSE), np.array([3.0, 4])
    greatest = sps.Semiring(sps.Monoid("max(x, y)", -np.inf), sps.Operator("a * x * y", a=2))
    assert same(
        sps.matmul(A, x, semiring=greatest, mask=sps.Mask(x, where="x > 3"), fill=0), [0, 24]
    )
    assert same(sps.select(sps.apply(A, "x + 1"), "x > 2"), [[3, 0], [0, 4]])
    assert [sps.reduce(A), sps.dot(x, x), sps.norm(x), sps.count_different(x, 3)] == [6, 25, 5, 1]
    sps.assign(x, 1)
    assert same(sps.accumulate(x, [0, 2]), [0, 3])
    sps.set_diagonal(A, 0)
    assert same(sps.prune(sps.tril(A)), sps.triu(sps.transpose(A)).toarray().T)
    assert same(sps.extract(sps.kron(A, sps.from_diagonal(x)), [3], [1]), [[3]])
    assert sps.vstack([A, A]).shape == sps.hstack([A, A]).shape[::-1]
    assert same(sps.block_diag([A, A]), sps.block_array([[A, None], [None, A]]).toarray())
    assert same(sps.permute(sps.diags([4, 5]), [1, 0]).reshape(4), [5, 0, 0, 4])


def use_plans_and_solvers():
    A = sps.SparseMatrix.from_dense(DENSE)
    times, square = sps.SpmvPlan(A), sps.SpgemmPlan(A, A)
    assemble = sps.AssemblyPlan([0, 0], [0, 0], shape=(1, 1))
    times.update(A)
    assert same(
        [times @ [1, 0], times.matvec([0, 1]), times.rmatvec([1, 0])], [[2, 1], [0, 3], [2, 0]]
    )
    assert times.nbytes <= sps.SpmvPlan.workspace_bytes(times.shape, A.nnz, times.dtype)
    assert same(square(A, A), DENSE @ DENSE)
    assert (square.nnz, square.nbytes >= 0) == (sps.SpgemmPlan.count(A, A), True)
    assert (same(assemble([4, 5]), [[9]]), same(assemble.entries(), [0, 0])) == (True, True)
    for plan in (times, square, assemble):
        assert (plan.device, type(plan).__name__ in repr(plan)) == ("cpu", True)
    assert sps.solve(A, [2, 4], method="gmres", preconditioner=sps.Jacobi(2)).iterations == 1
    solver = sps.Solver(sps.identity(2))
    solver.update(2 * sps.identity(2))
    result = solver([2, 4])
    assert result
    assert (same(result.x, [1, 2]), result.method, result.backward_error) == (True, "direct", 0)
    assert (result.preconditioner, len(result.history), result.message) == ("complete_lu", 2, "")
    assert sps.lstsq(A, [2, 4])


def use_solver_parts():
    A = sps.SparseMatrix.from_dense(DENSE)
    plan = sps.TriangularPlan(A)
    plan.update(A)
    assert same([plan([2, 4]), sps.solve_triangular(A, [2, 4])], [[1, 1], [1, 1]])
    M = sps.IncompleteLu(drop_tolerance=0, fill=0, ordering="auto", matching="no").build(A)
    M.update(A)
    assert same([M @ [2, 4], M([2, 4]), M.matvec([2, 4])], [[1, 1]] * 3)
    assert (M.specification in repr(M), M.shift, M.replaced_pivots, M.nnz) == (True, 0, 0, 3)
    for made in (plan, M):
        assert (made.device, made.shape, made.dtype) == ("cpu", (2, 2), "float64")
    for description in (
        sps.IncompleteCholesky(shift=0),
        sps.Fsai(power=1),
        sps.Chebyshev(degree=2),
        sps.CompleteLu(memory_limit=0),
    ):
        assert isinstance(description.build(A @ A.T), sps.BuiltPreconditioner)
    cycle = sps.Multigrid(max_coarse=2).build(A)
    assert (cycle.levels, cycle.hierarchy) == ([(2, 3)], str(cycle))
    scales, matching = sps.equilibrate(A), sps.match_diagonal(A)
    assert (type(scales), type(matching)) == (sps.Equilibration, sps.DiagonalMatching)
    assert same([matching.row_order, sps.ordering(A, "color")], [[0, 1], [0, 1]])
    assert same([scales.row_scales, scales.column_scales], [[0.5, 0.5], [0.5, 0.5]])


def use_spectra():
    assert same(sps.attention(sps.identity(2), DENSE, DENSE, DENSE, heads=2, scale=1), DENSE)
    A = sps.SparseMatrix.from_dense(DENSE)
    e, s = sps.eigs(A, 1), sps.svds(A, 1)
    assert (type(e), type(s), bool(e), bool(s)) == (sps.EigenResult, sps.SvdResult, True, True)
    assert np.allclose(sps.eigsh(A.T @ A, 1).values, sps.column_norms(s.scores) ** 2)
    assert np.allclose(sps.gram(sps.orthonormalize(DENSE)[0]), np.eye(2))


def use_files_and_graphs():
    assert sps.from_edges(["b"], ["a"])[1].tolist() == ["a", "b"]
    with tempfile.TemporaryDirectory() as folder:
        sps.write(path := Path(folder, "a.mtx"), sps.generate("poisson:2"))
        options = {"format": "mtx", "member": None, "layout": None, "size_limit": 1e3}
        assert same(sps.read(path, **options), sps.read_array(path, decimal="."))
        cube = abs(sps.read_graph(path))
    assert same(graph.bfs(cube, source=0), graph.sssp(cube, source=0))
    assert np.allclose(graph.pagerank(cube), 1 / 8)
    assert graph.triangles(cube) == graph.components(cube).max() == 0
    assert same(graph.distances(cube, sources=[0])[0], graph.bfs(cube, source=0))
    assert same(graph.core_numbers(cube), [3] * 8)
    assert same(graph.clustering(cube), graph.label_propagation(cube, iterations=0) * 0)
    assert np.allclose(graph.betweenness(cube), 5)
    assert graph.spanning_forest(cube).nnz == 7
    assert graph.modularity(cube, graph.communities(cube)) > 0


def use_one_rank():
    A = mpi.DistributedMatrix.from_coo([0, 1, 1], [0, 0, 1], [2, 1, 3], shape=(2, 2))
    A = mpi.balance(A.with_values(A.local_values()).astype("float64").to("cpu"))
    assert (A.shape, A.nnz, A.local_nnz, A.dtype, A.device) == ((2, 2), 3, 3, "float64", "cpu")
    assert (A.local_rows, A.local_columns, A.halo_size()) == (range(2), range(2), 0)
    assert same(mpi.gather(mpi.add(A + A.T - A.H, mpi.transpose(A))), DENSE + DENSE.T)
    assert same(mpi.SpgemmPlan(A, A)(A, A).local_entries()[2], [4, 5, 9])
    assert "1 x 2" in repr(mpi.DistributedMatrix.from_csr([0, 1], [1], cols=2))
    with pytest.raises(TypeError, match="made by from_coo"):
        mpi.DistributedMatrix()

    x = mpi.redistribute(mpi.DistributedVector([3.0, 4.0]), 2)
    loads = mpi.DistributedVector.from_coo([1, 1], [1.0, 2.0], size=2)
    assert (x - 2 * loads + loads * 3).local.tolist() == [3, 7]
    assert (x.shape, x.dtype, x.device, x.local_range) == ((2,), "float64", "cpu", range(2))
    assert (mpi.dot(x, A @ x), mpi.norm(x), "of 2" in repr(x)) == (78, 5, True)
    assert mpi.solve(A, x, method="gmres").converged
    assert all([mpi.eigs(A, 1), mpi.eigsh(A + A.T, 1), mpi.svds(A, 1)])
    assert same(mpi.pagerank(A, damping=0).local, [0.5, 0.5])
    assert same(mpi.bfs(A, source=1).local, [1, 0])
    assert same(mpi.components(A).local, [0, 0])
    with tempfile.TemporaryDirectory() as folder:
        mpi.write(path := Path(folder, "a.mtx"), mpi.generate("poisson:2"))
        assert mpi.read(path).nnz == 32
        path.with_suffix(".csv").write_text("from,to\nann,bob\n")
        G, ids = mpi.read_graph(path.with_suffix(".csv"), relabel=True, undirected=True)
        assert (G.nnz, list(ids)) == (2, ["ann", "bob"])


def test_names_and_signatures_are_as_listed():
    assert listing() == Path(__file__).with_name("interface.txt").read_text().splitlines()


@pytest.mark.parametrize("module", [sps, graph, mpi])
def test_no_other_name_is_public(module):
    others = {name for name in dir(module) if name[0] != "_"} - set(module.__all__)
    assert others <= {"scipy", "torch"}  # The second appears once the user has imported it.


def test_each_name_has_a_use():
    uses = [
        use_devices,
        use_arrays,
        use_matrices,
        use_vectors,
        use_operators,
        use_statistics,
        use_other_libraries,
        use_verbs,
        use_plans_and_solvers,
        use_solver_parts,
        use_spectra,
        use_files_and_graphs,
    ]
    assert unused_by(uses, sps, graph) == []


def test_each_distributed_name_has_a_use():
    assert launch(1, __file__) == "[]\n"


if __name__ == "__main__":
    print("\n".join(listing()) if "--list" in sys.argv else unused_by([use_one_rank], mpi))
