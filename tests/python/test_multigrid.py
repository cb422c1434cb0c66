"""Multigrid on hard systems. SciPy builds each one, and checks the solution's residual."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from support import host, on_fast_devices, ours

import sparsum as sps

SIDE = 24
ORDER = SIDE**3


def along_axes(line):
    unit = sp.identity(SIDE)
    return [
        sp.kron(sp.kron(*factors[:2]), factors[2])
        for factors in ((line, unit, unit), (unit, line, unit), (unit, unit, line))
    ]


def diffusion(weights=(1, 1, 1), coefficients=None, fixed=True):
    steps = sp.diags_array([-1.0, 1.0], offsets=[-1, 0], shape=(SIDE + 1, SIDE)).tocsr()
    resistance = np.ones(ORDER) if coefficients is None else 1 / coefficients
    total = 0
    for weight, D in zip(weights, along_axes(steps if fixed else steps[1:-1]), strict=True):
        total += weight * D.T @ sp.diags_array(abs(D) @ np.ones(ORDER) / (abs(D) @ resistance)) @ D
    return sp.csr_array(total)


def laplacian(edges):
    edges = ((edges + edges.T) != 0).astype(float)
    return sp.csr_array(sp.diags_array(edges @ np.ones(edges.shape[0])) - edges)


def on_one_face(value):
    return sp.diags_array(np.where(np.arange(ORDER) < SIDE**2, value, 0.0))


def with_unit_rows():
    rest = sp.diags_array(1 - on_one_face(1).diagonal())
    return rest @ diffusion(fixed=False) + on_one_face(1)


def checkerboard():
    boxes = np.indices((SIDE,) * 3).reshape(3, -1) * 4 // SIDE
    return diffusion(coefficients=np.where(boxes.sum(axis=0) % 2, 1e6, 1.0))


def upwind():
    line = sp.diags_array([-4.0, 5.0, -1.0], offsets=[-1, 0, 1], shape=(SIDE, SIDE))
    return sum(along_axes(line))


HARD = {
    "anisotropy": (lambda: diffusion((1, 1, 100)), 12),
    "two strong axes": (lambda: diffusion((1e4, 1, 1e4)), 14),
    "jumps": (checkerboard, 16),
    "rough": (
        lambda: diffusion(coefficients=10 ** np.random.default_rng(1).uniform(-3, 3, ORDER)),
        30,
    ),
    "neumann": (lambda: diffusion(fixed=False), 12),
    "floating parts": (
        lambda: sp.block_diag(
            [diffusion(fixed=False), sp.kron(sp.identity(300), [[1, -1], [-1, 1.0]])]
        ),
        12,
    ),
    "hubs and isolated vertices": (lambda: laplacian(sps.generate("rmat:14").to_scipy()), 20),
    "star": (
        lambda: laplacian(sp.coo_array(([1] * 4999, ([0] * 4999, range(1, 5000))), (5000, 5000))),
        8,
    ),
    "path": (lambda: laplacian(sp.eye_array(30000, k=1)), 25),
    "penalty": (lambda: diffusion(fixed=False) + on_one_face(1e30), 18),
    "unit rows": (with_unit_rows, 12),
    "isolated rows": (lambda: sp.block_diag([sp.identity(5000), diffusion()]), 12),
    "negative": (lambda: -diffusion(), 12),
    "dominant": (lambda: diffusion() + 100 * sp.identity(ORDER), 8),
    "convection": (upwind, 20),
    "complex shift": (lambda: diffusion() + 0.1j * sp.identity(ORDER), 20),
}


def solved(S, device="cpu", **options):
    S = sp.csr_array(S).sorted_indices()
    b = S @ np.random.default_rng(1).random(S.shape[0])
    result = sps.solve(ours(S, device), sps.asarray(b, device=device), **options)
    assert result.converged, result.message
    assert np.linalg.norm(b - S @ host(result.x)) <= 1.01e-8 * np.linalg.norm(b)
    return result


def complexity(result):
    return float(result.hierarchy.partition("operator complexity")[2].split()[0])


@on_fast_devices
@pytest.mark.parametrize("coarsening", ["aggregation", "classical"])
@pytest.mark.parametrize("name", HARD)
def test_hard_systems(device, name, coarsening):
    make, most_iterations = HARD[name]
    S = make()
    method = "cg" if abs(S - S.conj().T).max() == 0 else "gmres"
    result = solved(S, device, method=method, preconditioner=sps.Multigrid(coarsening=coarsening))
    assert result.iterations <= most_iterations, result.hierarchy
    assert complexity(result) <= (2.5 if coarsening == "aggregation" else 4.5), result.hierarchy


@on_fast_devices
@pytest.mark.parametrize("name", ["neumann", "floating parts", "hubs and isolated vertices"])
def test_singular_systems_in_single_precision(device, name):
    S = sp.csr_array(HARD[name][0]() / 3, dtype=np.float32).sorted_indices()
    b = S @ np.random.default_rng(1).standard_normal(S.shape[0], np.float32)
    result = sps.solve(ours(S, device), sps.asarray(b, device=device), preconditioner="multigrid")
    assert result.iterations <= 10
    assert np.linalg.norm(b - S @ host(result.x)) <= 2e-5 * np.linalg.norm(b)


@on_fast_devices
def test_unknowns_in_other_units(device):
    units = 10 ** np.random.default_rng(2).uniform(-3, 3, ORDER)
    S = sp.diags_array(units) @ diffusion() @ sp.diags_array(units)
    assert solved(S, device, preconditioner=sps.Multigrid(near_null=1 / units)).iterations <= 20


@on_fast_devices
def test_iterations_hardly_grow(device):
    small = solved(sps.generate("poisson:16").to_scipy(), device, preconditioner="multigrid")
    large = solved(sps.generate("poisson:96").to_scipy(), device, preconditioner="multigrid")
    assert large.iterations <= small.iterations + 4
    assert complexity(large) < 1.5


def test_solve_chooses_it_where_it_pays():
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(700, 700))
    assert solved(sp.kronsum(line, line)).preconditioner == "multigrid"
    assert solved(sp.kronsum(line, line) + sp.identity(700**2)).preconditioner == "jacobi"


@on_fast_devices
@pytest.mark.parametrize("width", [0.1, 1])
@pytest.mark.parametrize("peclet", [0.3, 1, 30])
def test_convection_in_a_jet_or_everywhere(device, width, peclet):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(200, 200))
    speeds = sp.diags_array(peclet * (abs(np.linspace(-1, 1, 200)) <= width).astype(float))
    S = sp.kronsum(line, line) + sp.kron(speeds, sp.identity(200) - sp.eye_array(200, k=-1))
    result = solved(S, device, method="gmres", preconditioner="multigrid")
    assert result.iterations <= 22, result.hierarchy
    assert ("classical" if peclet > 2 else "aggregation") in result.hierarchy.splitlines()[2]


def test_a_matrix_that_does_not_suit_stays_small():
    rng = np.random.default_rng(3)
    S = sp.random_array((20000, 20000), density=1e-3, rng=rng, data_sampler=rng.standard_normal)
    S = sp.csr_array(S + sp.identity(20000))
    for coarsening in ("aggregation", "classical"):
        assert sps.Multigrid(coarsening=coarsening).build(S).nnz <= 8 * S.nnz


def test_a_solver_follows_new_values():
    S = diffusion().sorted_indices()
    b = np.ones(ORDER)
    solver = sps.Solver(S, preconditioner="multigrid")
    for other in (3 * S, checkerboard(), diffusion((1, 100, 1)), S):
        solver.update(sp.csr_array(other).sorted_indices())
        result = solver(b, rtol=1e-6)
        assert result.iterations <= 20
        assert np.linalg.norm(b - other @ result.x) <= 1.01e-6 * np.linalg.norm(b)


def test_update_notices_what_would_spoil_the_interpolation():
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(150, 150))
    unit = sp.identity(150)
    L, flow = sp.kronsum(line, line), sp.kron(unit, unit - sp.eye_array(150, k=-1))
    b = np.random.default_rng(4).random(150**2)
    for series in (
        [sp.identity(150**2) + dt * L for dt in 10 ** np.arange(-1, 5, 0.5)],
        [L + peclet * flow for peclet in (0, 0.1, 0.5, 1, 3, 0)],
        [sp.kron(unit, line) + weight * sp.kron(line, unit) for weight in (1e-4, 0.06)],
    ):
        series = [sp.csr_array(S).sorted_indices() for S in series]
        solver = sps.Solver(series[0], preconditioner="multigrid")
        for S in series[1:]:
            solver.update(S)
            fresh = sps.solve(S, b, preconditioner="multigrid")
            assert solver(b).iterations <= 1.5 * fresh.iterations + 1


@on_fast_devices
def test_equations_in_other_units(device):
    S = sp.diags_array(10 ** np.random.default_rng(2).uniform(-3, 3, ORDER)) @ diffusion()
    assert solved(S, device, preconditioner="multigrid").iterations <= 20


def test_an_inconsistent_neumann_problem_ends_early():
    S = diffusion(fixed=False)
    b = S @ np.random.default_rng(5).random(ORDER)
    result = sps.solve(S, b + 1e-3, preconditioner="multigrid")
    assert (result.reason, result.iterations < 150) == ("inconsistent", True)
    assert len(result.history) == result.iterations + 1
    np.testing.assert_allclose(S @ result.x, b, atol=1e-6)


def test_scipy_takes_it_as_m():
    S, b = diffusion(), np.ones(ORDER)
    M = sps.Multigrid().build(S)
    assert str(M).splitlines()[2].split() == ["0", str(ORDER), str(S.nnz), "6.8", "aggregation"]
    steps = []
    x, info = spla.cg(S, b, M=M, rtol=1e-10, callback=steps.append)
    assert (info, len(steps) <= 16) == (0, True)
    np.testing.assert_allclose(S @ x, b, atol=1e-8)


# The counts are those of PyAMG 5.4.1's smoothed aggregation, for b = A times ones.
@pytest.mark.skipif("SPARSUM_DATA" not in os.environ, reason="SPARSUM_DATA names no folder")
@on_fast_devices
@pytest.mark.parametrize(
    ("name", "pyamg"),
    [
        ("airfoil", 6),
        ("bar", 13),
        ("dg_diffusion", 45),
        ("helmholtz_2D", 49),
        ("recirc_flow", 13),
        ("unit_square", 7),
    ],
)
def test_real_meshes(device, name, pyamg):
    def read(file):
        return scipy.io.mmread(
            Path(os.environ["SPARSUM_DATA"], "jobs/fem", f"{file}.mtx.gz"), spmatrix=False
        )

    choices = [{}]
    if name == "bar":
        choices = [{"near_null": read("bar_modes")}, {"coordinates": read("bar_vertices")[:200]}]
    method = "gmres" if name in ("helmholtz_2D", "recirc_flow") else "cg"
    for given in choices:
        description = sps.Multigrid(max_coarse=20, **given)
        assert description.build(read(name).tocsr()).levels[-1][0] <= 20
        result = solved(read(name), device, method=method, preconditioner=description)
        assert result.iterations <= 2 * pyamg
