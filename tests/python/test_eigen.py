"""`eigsh` and `eigs`. NumPy's dense solvers give the values, and SciPy checks the vectors."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLOATING_TYPES, data, host, on_fast_devices, ours, run

import sparsum as sps


def grid(side, dimensions=2, fixed=True):
    steps = sp.diags_array([-1.0, 1.0], offsets=[-1, 0], shape=(side + 1, side)).tocsr()
    steps = steps if fixed else steps[1:-1]
    total = line = steps.T @ steps
    for _ in range(dimensions - 1):
        total = sp.kronsum(total, line)
    return sp.csr_array(total)


def laplacian(edges):
    edges = ((edges + edges.T) != 0).astype(float)
    return sp.csr_array(sp.diags_array(edges @ np.ones(edges.shape[0])) - edges)


def wanted(values, k, which="magnitude", near=None):
    """The scores of the k most wanted values. Unlike the values, these do not depend on ties."""
    scores = {"magnitude": abs(values), "largest": values.real, "smallest": -values.real}[which]
    return np.sort(scores if near is None else -abs(values - near))[::-1][:k]


def checked(find, S, k, device="cpu", mass=None, exact=None, accuracy=1e-9, **options):
    """Runs the solver, and tests all that its result promises."""
    if mass is not None:
        options["mass"] = ours(mass, device)
    e = find(ours(S, device), k, **options)
    assert e, e.message
    X, M = host(e.vectors), sp.identity(S.shape[0]) if mass is None else mass
    wide = S.astype(np.result_type(S.dtype, float)).toarray()
    if exact is None and find is sps.eigs:
        exact = np.linalg.eigvals(wide)
    elif exact is None:
        exact = scipy.linalg.eigvalsh(wide, None if mass is None else mass.toarray())
    rank = {name: options[name] for name in ("which", "near") if name in options}
    epsilon = np.finfo(X.dtype).eps
    noise = 200 * epsilon * abs(exact).max()
    scores = [wanted(e.values[j : j + 1], 1, **rank)[0] for j in range(k)]
    size = abs(e.values).max()
    np.testing.assert_allclose(scores, wanted(exact, k, **rank), atol=accuracy * size + noise)

    residuals = np.linalg.norm(wide @ X - (M @ X) * e.values, axis=0)
    rounding = 100 * epsilon * np.linalg.norm(abs(wide) @ abs(X) + abs(M @ X) * size, axis=0)
    assert (abs(residuals - e.residuals) <= rounding).all()
    gram = X.conj().T @ (M @ X)
    errors = np.diag(gram) - 1 if find is sps.eigs else gram - np.eye(k)
    assert abs(errors).max() <= 1000 * epsilon
    # Rounding may decide between elements of one size, where the vectors are complex.
    assert (
        X.real.max(axis=0) >= abs(X).max(axis=0) * (1 - 8 * epsilon * (X.dtype.kind == "c"))
    ).all()
    return e


def random_matrix(random, order, dtype, density):
    S = sp.random_array((order, order), density=density, rng=random, data_sampler=random.normal)
    if np.dtype(dtype).kind == "c":
        S = S * np.exp(1j * random.normal(size=(order, 1)))
    return sp.csr_array(S.astype(dtype))


@st.composite
def problems(draw):
    order = draw(st.sampled_from([1, 2, 7, 41, 90, 200]))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    dtype = draw(st.sampled_from(FLOATING_TYPES))
    S = random_matrix(random, order, dtype, draw(st.sampled_from([0.1, 0.01, 0])))
    k = min(order, draw(st.sampled_from([1, 2, 6, 13, 200])))
    return S, k, 1e-4 if np.finfo(dtype).bits == 32 else 1e-9


ENDS = [{"which": "magnitude"}, {"which": "largest"}, {"which": "smallest"}, {"near": 0.3}]


@settings(max_examples=150)
@given(problems(), st.sampled_from([*ENDS, {"near": 0}]), st.booleans(), st.booleans())
def test_random_hermitian_problems(problem, end, has_mass, is_shifted):
    S, k, accuracy = problem
    unit = sp.identity(S.shape[0], S.dtype)
    mass = (unit + 0.3 * (sp.eye_array(S.shape[0], k=1) + sp.eye_array(S.shape[0], k=-1))).astype(
        S.dtype
    )
    S = sp.csr_array(S + S.conj().T + (2 * unit if is_shifted else 0 * unit))
    checked(
        sps.eigsh, S, k, mass=sp.csr_array(mass) if has_mass else None, accuracy=accuracy, **end
    )


@settings(max_examples=60)
@given(problems(), st.sampled_from([*ENDS, {"near": 0.5 + 0.5j}]))
def test_random_general_problems(problem, end):
    S, k, accuracy = problem
    # A random diagonal keeps the eigenvalues from being defective.
    S = sp.csr_array(S + sp.diags_array(np.linspace(-4, 5, S.shape[0]).astype(S.dtype)))
    e = checked(sps.eigs, S, k, accuracy=100 * accuracy, **end)
    assert e.values.dtype == e.vectors.dtype == np.result_type(S.dtype, np.complex64)


@pytest.mark.parametrize("side", [3, 30])
def test_a_row_without_stiffness_or_mass_is_named(side):
    L = sp.csr_array(sp.block_diag([grid(side, fixed=False), sp.csr_array((1, 1))]))
    with pytest.raises(ValueError, match=f"row {side**2} is zero in both"):
        sps.eigsh(L, 2, which="smallest", mass=sp.diags_array(L.diagonal()))


@on_fast_devices
@pytest.mark.parametrize("which", ["smallest", "largest"])
@pytest.mark.parametrize(
    "name",
    [
        "matrices/1138_bus.mtx",
        "matrices/bcsstk13.mtx.gz",
        "matrices/nos7.mtx",
    ]
    + ["matrices/jagmesh7.mtx", "matrices/zenios.mtx.gz", "graphs/netscience.mtx"]
    + [f"jobs/fem/{name}.mtx.gz" for name in ("bar", "airfoil", "dg_diffusion", "unit_square")],
)
def test_real_symmetric_matrices(name, which, device):
    checked(sps.eigsh, data(name), 8, device, which=which)


@on_fast_devices
@pytest.mark.parametrize("end", [{}, {"near": 0}])
@pytest.mark.parametrize(
    "name",
    [
        "jobs/fem/recirc_flow.mtx.gz",
        "jobs/nonsymmetric/orsirr_1.mtx.gz",
        "matrices/young1c.mtx",
        "jobs/nonsymmetric/hor_131.mtx.gz",
    ],
)
def test_real_general_matrices(name, end, device):
    checked(sps.eigs, data(name), 6, device, accuracy=1e-6, **end)


@on_fast_devices
@pytest.mark.parametrize(
    "options",
    [
        {"which": "smallest", "preconditioner": name}
        for name in ("auto", None, "multigrid", "jacobi")
    ]
    + [{"near": 0}],
)
@pytest.mark.parametrize("k", [3, 14, 25])
def test_each_component_gives_a_zero(options, k, device):
    parts = [grid(6, fixed=False)] * 9 + [grid(15, fixed=False), sp.csr_array((7, 7))]
    e = checked(sps.eigsh, sp.block_diag(parts, "csr"), k, device, **options)
    assert np.count_nonzero(abs(e.values) < 1e-10) == min(k, 17)


@pytest.mark.parametrize("find", [sps.eigsh, sps.eigs])
@pytest.mark.parametrize("k", [4, 10, 20])
def test_repeated_values_come_as_often_as_they_are_repeated(find, k):
    checked(find, grid(8, 3), k, which="largest")
    values = np.r_[[5.0] * 7, [4.0] * 5, np.linspace(0, 3.99, 500)]
    checked(find, sp.diags_array(values).tocsr(), k, exact=values)
    checked(find, sp.diags_array(np.round(values)).tocsr(), k, exact=np.round(values))


@pytest.mark.parametrize("preconditioner", ["auto", "multigrid", "complete_lu"])
@pytest.mark.parametrize("depth", [0.7, 1.5, 3.9])
def test_negative_values_under_a_positive_diagonal_are_found(preconditioner, depth):
    well = np.zeros((40, 40))
    well[18:21, 18:21] = depth
    S = sp.csr_array(grid(40) - sp.diags_array(well.ravel()))
    e = checked(sps.eigsh, S, 4, which="smallest", preconditioner=preconditioner)
    assert e.values[0] < 0
    assert e.preconditioner != "none"


@pytest.mark.parametrize("side", [6, 30])
@pytest.mark.parametrize("options", [{"which": "smallest"}, {"near": 0}])
def test_penalty_rows_do_not_hide_the_smallest_values(side, options):
    S = grid(side, fixed=False)
    exact = np.linalg.eigvalsh(S[side:, side:].toarray())
    S = S + sp.diags_array(np.where(np.arange(side**2) < side, 1e30, 0))
    np.testing.assert_allclose(sps.eigsh(S, 5, **options).values, exact[:5], rtol=1e-9)


@on_fast_devices
def test_multigrid_is_the_default_for_a_large_mesh(device):
    side = 32
    line = 2 - 2 * np.cos(np.pi * np.arange(1, side + 1) / (side + 1))
    exact = np.sort(np.add.outer(np.add.outer(line, line), line).ravel())[:10]
    for dtype, accuracy in ("float64", 1e-12), ("float32", 1e-5):
        A = sps.generate(f"poisson:{side}").astype(dtype).to(device)
        e = sps.eigsh(A, 10, which="smallest")
        assert (e.converged, e.method, e.preconditioner) == (True, "lobpcg", "multigrid")
        assert e.iterations <= 40
        np.testing.assert_allclose(e.values, exact, rtol=accuracy)


def test_the_rounding_of_a_hub_does_not_keep_single_precision_from_ending():
    order = 20_000
    spokes = sp.coo_array(
        (np.ones(order - 1), (np.zeros(order - 1), range(1, order))), (order, order)
    )
    L = laplacian(spokes + sp.eye_array(order, k=order // 2)).astype("float32")
    e = sps.eigsh(L, 2, which="smallest", preconditioner="multigrid", max_iterations=100)
    assert e, e.message
    np.testing.assert_allclose(e.values, [0, 1], atol=1e-3)


def test_a_singular_matrix_with_a_zero_diagonal_has_values_near_zero():
    edges = data("graphs/cs-stanford.mtx.gz")
    S = sp.csr_array(((edges + edges.T) != 0).astype(float))
    e = sps.eigsh(S, 4, near=0)
    assert e, e.message
    assert abs(S @ e.vectors).max() < 1e-10
    assert sps.CompleteLu().build(S + 1e-11 * sp.identity(S.shape[0])).shift < 1e-6


def test_a_filtered_run_finds_every_copy():
    line = 2 - 2 * np.cos(np.pi * np.arange(1, 21) / 21)
    exact = np.sort(np.add.outer(np.add.outer(line, line), line).ravel())[::-1]
    for result in sps.eigsh(grid(20, 3), 4), sps.svds(grid(20, 3), 6), sps.eigsh(grid(20, 3), 17):
        assert (result.converged, result.method) == (True, "filtered lanczos")
        np.testing.assert_allclose(result.values, exact[: len(result.values)], rtol=1e-12)


@pytest.mark.parametrize("name", ["graphs/netscience.mtx", "jobs/learning/citeseer.mtx.gz"])
@pytest.mark.parametrize("k", [6, 30])
def test_real_graphs_have_more_components_than_values_are_wanted(name, k):
    L = laplacian(data(name))
    degrees = L.diagonal()
    scaling = sp.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    normalised = scaling @ (sp.diags_array(degrees) - L) @ scaling
    for e, value in [
        (sps.eigsh(normalised, k, which="largest"), 1),
        (sps.eigsh(L, k, which="smallest", preconditioner=None), 0),
        (sps.eigsh(L, k, which="smallest", preconditioner="multigrid"), 0),
    ]:
        assert e, e.message
        np.testing.assert_allclose(e.values, value, atol=1e-12)


def test_a_shift_may_be_an_eigenvalue_of_a_matrix_that_is_not_normal():
    S = data("jobs/fem/recirc_flow.mtx.gz")
    exact = np.linalg.eigvals(S.toarray())
    for near in exact[::20]:
        checked(sps.eigs, S, 4, exact=exact, accuracy=1e-6, near=near)


def test_the_spectrum_may_begin_far_above_zero():
    checked(
        sps.eigsh,
        data("matrices/1138_bus.mtx") + 30000 * sp.identity(1138),
        4,
        which="smallest",
        rtol=1e-12,
    )


def test_a_slow_run_is_not_given_up_while_its_values_fall():
    checked(sps.eigsh, data("matrices/1138_bus.mtx"), 6, which="smallest", preconditioner="jacobi")


@pytest.mark.parametrize("k", [6, 100])
def test_lumped_masses_may_be_zero(k):
    K, masses = data("jobs/fem/bar.mtx.gz"), np.arange(600) % 3 / 2
    exact = 1 / scipy.linalg.eigvalsh(np.diag(masses), K.toarray())[: -k - 1 : -1]
    e = sps.eigsh(K, k, which="smallest", mass=sp.diags_array(masses))
    assert e, e.message
    np.testing.assert_allclose(e.values, exact, rtol=1e-9)
    masses[4] = -1
    with pytest.raises(ValueError, match="not positive definite"):
        sps.eigsh(K, k, which="smallest", mass=sp.diags_array(masses), preconditioner="multigrid")


def test_the_rounding_of_penalty_rows_does_not_pass_for_convergence():
    S = grid(20) + sp.diags_array(np.where(np.arange(400) < 20, 1e20, 0))
    e = sps.eigsh(S, 2, which="smallest", preconditioner=None)
    assert not e
    assert "preconditioner" in e.message


def test_a_shift_may_be_an_eigenvalue():
    values = np.arange(300.0)
    for find in sps.eigsh, sps.eigs:
        checked(find, sp.diags_array(values).tocsr(), 5, exact=values, near=100)
    checked(sps.eigsh, grid(20), 30, near=4)


@pytest.mark.parametrize(("dtype", "size"), [("float64", 1e200), ("float32", 1e25)])
@pytest.mark.parametrize("end", [*ENDS[1:3], {"near": 0}])
def test_values_of_any_size(dtype, size, end):
    expected = sps.eigsh(grid(12), 3, **end).values
    for factor in size, 1 / size:
        e = sps.eigsh((grid(12) * factor).astype(dtype), 3, **end)
        assert e, e.message
        np.testing.assert_allclose(e.values / factor, expected, rtol=1e-4)


def test_operators_serve_as_matrices_do():
    S, mass = grid(15), sp.diags_array(np.linspace(1, 2, 225)).tocsr()
    operator = spla.aslinearoperator
    for end in ENDS:
        expected = sps.eigsh(S, 4, mass=mass, **end).values
        for a, m in (operator(S), operator(mass)), (sps.SpmvPlan(S), mass), (S.dot, mass):
            np.testing.assert_allclose(sps.eigsh(a, 4, mass=m, **end).values, expected, rtol=1e-9)
    inverse = spla.factorized(S.tocsc())
    e = sps.eigsh(S.dot, 4, size=225, which="smallest", preconditioner=inverse)
    assert (e.converged, e.method, e.preconditioner) == (True, "lobpcg", "given")
    assert sps.eigs(operator(S * 1j), 1).values[0] == pytest.approx(1j * sps.eigsh(S, 1).values[0])


@pytest.mark.parametrize("options", [{}, {"which": "smallest"}, {"near": 1}])
def test_a_failure_is_reported_with_true_residuals(options):
    S = grid(40)
    e = sps.eigsh(S, 6, max_iterations=1, **options)
    assert not e
    assert "more iterations" in e.message
    residuals = np.linalg.norm(S @ e.vectors - e.vectors * e.values, axis=0)
    np.testing.assert_allclose(e.residuals, residuals, rtol=1e-6, atol=1e-13)


def test_errors():
    S, lopsided = grid(10), sp.csr_array(grid(10) + sp.eye_array(100, k=99) * 0.01)
    for a in (
        lopsided,
        spla.aslinearoperator(lopsided),
        S * (1 + 1j),
        lopsided[90:, :10] + sp.eye_array(10, k=1),
    ):
        with pytest.raises(ValueError, match=r"eigsh: A is not (symmetric|Hermitian); eigs takes"):
            sps.eigsh(a)
    for options, message in [
        ({"k": 0}, "k must be from 1 to 100"),
        ({"k": 101}, "k must be from 1 to 100"),
        ({"which": "LM"}, "which is one of magnitude, largest, smallest"),
        ({"which": "smallest", "near": 1}, "not both"),
        ({"near": 1j}, "must be real"),
        ({"near": np.nan}, "must be finite"),
        ({"rtol": -1}, "rtol"),
        ({"preconditioner": "jacobi"}, "serves only the smallest"),
        ({"mass": lopsided}, "the mass matrix is not symmetric"),
        ({"mass": -S}, "not positive definite"),
        ({"mass": -S, "which": "smallest"}, "not positive definite"),
        ({"mass": -S, "k": 100}, "not positive definite"),
        ({"mass": grid(9)}, "the mass matrix must be 100 x 100"),
    ]:
        with pytest.raises(ValueError, match=message):
            sps.eigsh(S, **options)
    for a, message in (S[:50], "square"), (S * np.inf, "not finite"), (S.dot, "its size"):
        with pytest.raises(ValueError, match=message):
            sps.eigs(a)


def test_the_bits_do_not_depend_on_the_threads():
    program = """if True:
        import hashlib, sparsum as sps
        A, G = sps.generate("poisson:30"), sps.generate("rmat:14")
        s = sps.svds(G, 12, center=True, scale=True)
        parts = [s.u, s.values, s.vt, sps.eigs(G, 4).vectors, sps.eigsh(G + G.T, 12).vectors]
        parts.append(sps.eigsh(A, 4, which="smallest").vectors)
        print(hashlib.sha256(b"".join(x.tobytes() for x in parts)).hexdigest())"""
    assert run(program, OMP_NUM_THREADS="1") == run(program, OMP_NUM_THREADS="5")


@pytest.mark.parametrize("k", [1, 6, 7, 12, 40])
def test_memory_stays_within_the_budget(k):
    order, cpu = 40_000, sps.Device()
    diagonal = 1 / np.arange(1.0, order + 1)
    for weights, options in (
        (diagonal, {}),
        (1 / diagonal, {"which": "smallest", "preconditioner": lambda r: r * diagonal}),
    ):
        before = cpu.memory().in_use
        cpu.reset_peak()
        assert sps.eigsh(lambda x, weights=weights: weights * x, k, size=order, **options)
        assert cpu.memory().peak - before <= 1.01 * max(6 * k, 40) * order * 8
