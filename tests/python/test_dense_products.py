"""SpMM with its winners, and SDDMM."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from support import assert_dense, on_each_device, ours

import sparsum as sps

EXAMPLE = Path(__file__).parents[2] / "examples" / "neighbours.py"
S = sp.csr_array(np.array([[1, 0, 2], [0, 0, 0], [3, 1, 1]], np.float32))
X = np.array([[1, -3, 4], [3, -5, 0], [0, -4, 2]], np.float32)


@on_each_device
def test_winners(device):
    A, x = ours(S, device), sps.asarray(X, device=device)
    best, winners = sps.matmul(A, x, semiring="max_times", fill=0, winners=True)
    assert_dense(best, np.array([[1, -3, 4], [0, 0, 0], [3, -4, 12]], np.float32))
    expected = np.array([[0, 0, 0], [-1, -1, -1], [0, 2, 0]], np.int32)
    assert_dense(winners, expected)
    assert_dense(sps.matmul(x.T, A.T, semiring="max_times", winners=True)[1], expected.T)


@on_each_device
def test_sampled_product(device):
    x = sps.asarray(X, device=device)
    product = sps.matmul(x, x.T, mask=ours(S, device))
    assert_dense(product.toarray(), (X @ X.T) * (S.toarray() != 0))


def test_a_scipy_mask_gives_a_scipy_result():
    product = sps.matmul(X, X, mask=sps.Mask(S))
    assert isinstance(product, sp.csr_array)
    assert_dense(product.toarray(), (X @ X) * (S.toarray() != 0))
    assert not np.shares_memory(product.indices, S.indices)


def test_options_of_other_products_are_refused():
    with pytest.raises(TypeError, match="top_k is only for"):
        sps.matmul(X, X, top_k=1)
    with pytest.raises(TypeError, match="winners is only for"):
        sps.matmul(S, S, winners=True)
    with pytest.raises(TypeError, match="top_k is only for"):
        sps.matmul(S, X, top_k=1)


@on_each_device
def test_the_neighbours_example(device):
    """On arrays that stand in for tensors; test_cuda_libraries.py runs it with PyTorch."""

    def place(x):
        return sps.asarray(x, device=device)

    targets, sources = S.nonzero()
    neighbours = runpy.run_path(EXAMPLE)["Neighbours"](place(sources), place(targets), 3)
    out, winners = place(np.empty_like(X)), place(np.empty((3, 3), np.int32))
    sums = (S.toarray() != 0) @ X
    neighbours.sum(place(X), out)
    assert_dense(out, sums)
    neighbours.mean(place(X), out)
    np.testing.assert_allclose(out.numpy(), sums / [[2], [1], [3]], rtol=1e-6)
    neighbours.max(place(X), out, winners)
    assert_dense(out, np.array([[1, -3, 4], [0, 0, 0], [3, -3, 4]], np.float32))
    assert_dense(winners, np.array([[0, 0, 0], [-1, -1, -1], [1, 0, 0]], np.int32))
