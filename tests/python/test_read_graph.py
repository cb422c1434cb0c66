"""Graphs from files, and their ids as Python sees them."""

import numpy as np
import pytest

import sparsum as sps


@pytest.fixture
def saved(tmp_path):
    def save(content: bytes):
        (tmp_path / "edges.csv").write_bytes(content)
        return tmp_path / "edges.csv"

    return save


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[0, 3], [2, 0]]),
        ({"combine": "plus"}, [[0, 8], [2, 0]]),
        ({"undirected": True}, [[0, 2], [2, 0]]),
    ],
)
def test_repeats_combine(saved, options, expected):
    assert sps.read_graph(saved(b"0,1,5\n0,1,3\n1,0,2\n"), **options).toarray().tolist() == expected


@pytest.mark.parametrize(
    ("content", "dtype", "expected"),
    [
        (b"10 -5\n", np.int64, [-5, 10]),
        (b"18446744073709551615 9\n", np.uint64, [9, 2**64 - 1]),
        ('from,to\nZürich,"Bonn, DE"\n'.encode(), object, ["Bonn, DE", "Zürich"]),
        (b"caf\xe9 bar\n", object, ["bar", "caf\udce9"]),
    ],
)
def test_relabelling_returns_the_ids(saved, content, dtype, expected):
    A, ids = sps.read_graph(saved(content), relabel=True)
    assert (ids.dtype, ids.tolist()) == (dtype, expected)
    assert A.toarray().tolist() == [[0, 0], [1, 0]]


def test_the_graph_goes_to_the_device(saved):
    device = sps.devices()[-1]
    assert sps.read_graph(str(saved(b"0 1\n")), device=device).device == device


def test_errors_name_their_cause(saved):
    with pytest.raises(ValueError, match=r"read_graph: .*line 1: .*relabel"):
        sps.read_graph(saved(b"ann,bob,1\n"))
    with pytest.raises(ValueError, match="combine is one of"):
        sps.read_graph(saved(b"0 1\n"), combine="mean")
    with pytest.raises(FileNotFoundError, match="no such file"):
        sps.read_graph("no such file")
