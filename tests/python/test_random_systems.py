"""Solvers and multigrid on small awkward systems, against NumPy's dense solutions."""

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FLOATING_TYPES, host, on_fast_devices, ours

import sparsum as sps

DEFINITE = ["dominant", "laplacian", "arrow", "blocks"]


@st.composite
def systems(draw, kinds):
    """A nonsingular matrix in any units, and one or more right-hand sides."""
    order = draw(st.sampled_from([1, 2, 3, 17, 64, 150]))
    dtype = np.dtype(draw(st.sampled_from(FLOATING_TYPES)))
    kind = draw(st.sampled_from(kinds))
    random = np.random.default_rng(draw(st.integers(0, 999)))

    def numbers(*shape):
        return random.normal(size=shape) + (dtype.kind == "c") * 1j * random.normal(size=shape)

    present = random.random((order, order)) < draw(st.sampled_from([0.05, 0.5, 0.01, 0]))
    if kind == "arrow":
        present[0] = True
    if kind == "blocks":
        present &= np.equal.outer(np.arange(order) // 5, np.arange(order) // 5)
    A = numbers(order, order) * present * (1 - np.eye(order))
    if kind in (*DEFINITE, "indefinite"):
        A = -abs(A + A.T) if kind == "laplacian" else A + A.conj().T
    diagonal = abs(A).sum(axis=1) + (0.05 if kind == "laplacian" else 1)
    A = A + np.diag(diagonal * (random.choice([-1, 1], order) if kind == "indefinite" else 1))
    if kind == "shuffled":  # Most of the diagonal is then missing.
        A = random.permutation(A)
    b = numbers(order, *draw(st.sampled_from([(), (3,)]))) * draw(st.sampled_from([1, 1e-12, 0]))
    A = A * draw(st.sampled_from([1, 1e-10, 1e10]))
    A, b = (x.astype(dtype) if dtype.kind == "c" else x.real.astype(dtype) for x in (A, b))
    return sp.csr_array(A).asformat(draw(st.sampled_from(["csr", "csc"]))), b


def check(device, S, b, **options):
    result = sps.solve(ours(S, device), sps.asarray(b, device=device), **options)
    assert result, result.message
    A, x = S.toarray().astype(complex), host(result.x)
    assert (x.dtype, x.shape) == (b.dtype, b.shape)
    tolerance = 1e-5 if np.finfo(b.dtype).bits == 32 else 1e-8
    exact = np.linalg.solve(A, b)
    assert np.linalg.norm(x - exact) <= 2 * tolerance * np.linalg.cond(A) * np.linalg.norm(exact)
    rounding = 20 * np.finfo(b.dtype).eps * np.linalg.norm(abs(A) @ abs(exact))
    assert abs(result.residual - np.linalg.norm(b - A @ x)) <= rounding


@on_fast_devices
@settings(max_examples=300)
@given(
    systems([*DEFINITE, "indefinite", "general", "shuffled"]), st.sampled_from(["auto", "direct"])
)
def test_any_system(device, system, method):
    check(device, *system, method=method)


@on_fast_devices
@settings(max_examples=300)
@given(
    systems(DEFINITE),
    st.sampled_from(["cg", "minres", "bicgstab", "gmres", "fgmres"]),
    st.sampled_from(["jacobi:block_size=3", "incomplete_cholesky", "fsai", "chebyshev"]),
)
def test_each_method_and_preconditioner(device, system, method, preconditioner):
    check(device, *system, method=method, preconditioner=preconditioner)


@on_fast_devices
@settings(max_examples=300)
@given(
    systems([*DEFINITE, "general"]),
    st.sampled_from(["auto", "aggregation", "classical"]),
    st.sampled_from(["auto", "jacobi", "chebyshev"]),
)
def test_multigrid(device, system, coarsening, smoother):
    cycle = sps.Multigrid(coarsening=coarsening, smoother=smoother, max_coarse=4)
    check(device, *system, preconditioner=cycle)


@on_fast_devices
@settings(max_examples=100)
@given(systems(["general", "shuffled"]), st.sampled_from([0.3, 1]), st.booleans())
def test_least_squares(device, system, share, is_wide):
    S, b = system
    part = max(1, int(share * len(b)))
    S, b = (S[:part], b[:part]) if is_wide else (S[:, :part], b)
    result = sps.lstsq(ours(S, device), sps.asarray(b, device=device))
    assert result, result.message
    A = S.toarray().astype(complex)
    exact = np.linalg.lstsq(A, b, rcond=None)[0]
    tolerance = 1e-5 if np.finfo(b.dtype).bits == 32 else 1e-8
    scale = np.linalg.norm(exact) + np.linalg.norm(b.astype(complex)) / np.linalg.norm(A, 2)
    assert np.linalg.norm(host(result.x) - exact) <= 20 * tolerance * np.linalg.cond(A) ** 2 * scale
