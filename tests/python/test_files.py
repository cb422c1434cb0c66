"""Files that pass between Sparsum, SciPy and NumPy, in both directions."""

import io
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from support import ALL_TYPES, assert_dense, assert_sparse, dense, on_each_device, ours, sparse

import sparsum as sps

any_type = st.sampled_from(ALL_TYPES)
any_matrix = any_type.flatmap(sparse)
any_array = any_type.flatmap(lambda dtype: dense((3, 4), dtype))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@given(S=any_matrix, layout=st.sampled_from([None, "csr", "csc", "coo"]))
def test_scipy_loads_our_npz(folder, S, layout):
    sps.write(folder / "a.npz", S, layout=layout)
    loaded = sp.load_npz(folder / "a.npz")
    assert loaded.format == (layout or S.format)
    assert_sparse(sps.from_scipy(loaded), S)
    assert_sparse(sps.read(folder / "a.npz"), S)


@given(S=any_matrix, layout=st.sampled_from(["csr", "csc", "coo"]), compressed=st.booleans())
def test_we_read_scipys_npz(folder, S, layout, compressed):
    sp.save_npz(folder / "a.npz", S.asformat(layout), compressed)
    assert_sparse(sps.read(folder / "a.npz"), S)


@given(x=any_array, order=st.sampled_from("CF"))
def test_npy_passes_both_ways(folder, x, order):
    np.save(folder / "x.npy", np.asarray(x, order=order))
    assert_dense(sps.read_array(folder / "x.npy"), x)
    assert_dense(sps.read(folder / "x.npy").toarray(), x)
    sps.write(folder / "x.npy", x[::2, 1:].T)
    assert_dense(np.load(folder / "x.npy"), x[::2, 1:].T)


@given(
    S=st.sampled_from(["int64", "float64", "complex128"]).flatmap(lambda t: sparse(t, 7, 7)),
    symmetry=st.sampled_from(["general", "symmetric", "skew", "hermitian"]),
)
def test_scipy_reads_each_variant_of_matrix_market(folder, S, symmetry):
    mirror = {"general": 0 * S, "symmetric": S.T, "skew": -S.T, "hermitian": S.T.conj()}[symmetry]
    whole = (S + mirror).toarray()
    for content in (sp.csr_array(whole), whole):
        sps.write(folder / "a.mtx", content, symmetry=symmetry)
        theirs = scipy.io.mmread(folder / "a.mtx", spmatrix=False)
        np.testing.assert_array_equal(sp.csr_array(theirs).toarray(), whole)
        assert_dense(sps.read_array(folder / "a.mtx"), whole)


@on_each_device
@pytest.mark.parametrize("name", ["a.mtx.gz", "a.npz", "a.npz.xz", "a.bin", "a.csv", "a.txt.zst"])
def test_round_trips_are_exact(tmp_path, device, name):
    S = sp.random_array((50, 50), density=0.2, rng=1, format="csr") + sp.eye_array(50)
    sps.write(tmp_path / name, ours(S, device))
    A = sps.read(tmp_path / name, device=device)
    assert str(A.device) == device
    assert_sparse(A, S)


def test_columns_of_numbers(tmp_path):
    x = np.random.default_rng(1).random((5, 3))
    np.savetxt(tmp_path / "x.txt", x, header="a b c")
    assert_dense(sps.read_array(tmp_path / "x.txt"), x)
    sps.write(tmp_path / "x.csv", x[:, 0])
    assert_dense(np.loadtxt(tmp_path / "x.csv"), x[:, 0])
    assert_dense(sps.read_array(tmp_path / "x.csv"), x[:, 0])


def test_a_decimal_mark_may_be_named(tmp_path):
    np.savetxt(tmp_path / "x.csv", [[1.234, 5.0]], fmt="%.3f", delimiter=";")
    assert_dense(sps.read_array(tmp_path / "x.csv", decimal="."), np.array([[1.234, 5.0]]))


def test_options_choose_a_member_a_format_and_a_limit(tmp_path):
    saved = io.BytesIO()
    sp.save_npz(saved, sp.eye_array(3, format="csr"))
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("three.npz", saved.getvalue())
        archive.writestr("edges.csv", "from,to\n0,1\n")
    with pytest.raises(ValueError, match=r'one of "three\.npz", "edges\.csv"'):
        sps.read(tmp_path / "two.zip")
    assert sps.read(tmp_path / "two.zip", member="three.npz").nnz == 3
    assert sps.read_graph(tmp_path / "two.zip", member="edges.csv", undirected=True).nnz == 2
    with pytest.raises(MemoryError, match="size limit of 5 bytes"):
        sps.read(tmp_path / "two.zip", member="edges.csv", size_limit=5)
    with pytest.raises(TypeError, match="members"):
        sps.read(tmp_path / "two.zip", members="edges.csv")

    sps.write(tmp_path / "matrix", sp.eye_array(3), format="bin")
    assert sps.read(tmp_path / "matrix", format="bin").nnz == 3
    with pytest.raises(OSError, match="cannot write"):
        sps.write(tmp_path / "no" / "a.mtx", sp.eye_array(3))
