"""Devices, matrices and comparisons that the tests share."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import sparsum as sps

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ALL_TYPES = ["bool", "int32", "uint32", "int64", "float32", "float64", "complex64", "complex128"]
FLOATING_TYPES = ALL_TYPES[4:]
DEVICES = os.environ.get("SPARSUM_TEST_DEVICES", ",".join(map(str, sps.devices()))).split(",")
GPUS = [device for device in DEVICES if device != "cpu"]

on_each_device = pytest.mark.parametrize("device", DEVICES)
on_each_gpu = pytest.mark.parametrize("device", GPUS)
# For whole algorithms. Their kernels are tested on OpenCL from C++, and PoCL would take minutes.
on_fast_devices = pytest.mark.parametrize(
    "device", [device for device in DEVICES if not device.startswith("opencl")]
)
lengths = st.integers(0, 12)


def needs(library):
    """Imports it. Without it the test is skipped, except in CI, where it fails."""
    if importlib.util.find_spec(library) is None and "CI" not in os.environ:
        pytest.skip(f"needs {library}", allow_module_level=True)
    return importlib.import_module(library)


def data(name):
    """A Matrix Market file of the public data, as SciPy reads it."""
    if "SPARSUM_DATA" not in os.environ and "CI" not in os.environ:
        pytest.skip("needs SPARSUM_DATA")
    matrix = scipy.io.mmread(Path(os.environ["SPARSUM_DATA"], name), spmatrix=False)
    return sp.csr_array(matrix.astype(np.result_type(matrix.dtype, float)))


def run(program, **settings):
    """What a program prints, in a process of its own that must end well."""
    result = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, f"status {result.returncode}: {result.stderr}"
    return result.stdout.strip()


def types_for(device):
    """Each type costs a GPU back end seconds of compiling, and the C++ tests cover them there."""
    return st.sampled_from(ALL_TYPES if device == "cpu" else ["float64"])


def numbers(random, shape, dtype):
    """Small whole numbers, so that every sum is exact in any order."""
    kind = np.dtype(dtype).kind
    x = random.integers(-3 if kind in "ifc" else 0, 4, shape)
    return (x + 1j * random.integers(-3, 4, shape) if kind == "c" else x).astype(dtype)


@st.composite
def dense(draw, shape, dtype):
    return numbers(np.random.default_rng(draw(st.integers(0, 999))), shape, dtype)


@st.composite
def sparse(draw, dtype, rows=None, cols=None):
    """Canonical CSR or CSC, with stored zeros."""
    shape = [draw(lengths) if n is None else n for n in (rows, cols)]
    random = np.random.default_rng(draw(st.integers(0, 999)))
    present = random.random(shape) < draw(st.sampled_from([0.4, 0.1, 1, 0]))
    matrix = sp.csr_array(present).asformat(draw(st.sampled_from(["csr", "csc"])))
    matrix.data = numbers(random, matrix.nnz, dtype)
    return matrix


def ours(matrix, device):
    return sps.from_scipy(matrix).to(device)


def pattern(matrix):
    ones = matrix.copy()
    ones.data = np.ones(ones.nnz)
    return ones


def host(x):
    return x.numpy() if isinstance(x, sps.Array) else x


def assert_dense(actual, expected):
    np.testing.assert_array_equal(host(actual), expected, strict=True)


def assert_sparse(actual, expected, positions=None):
    """SciPy drops some zeros that Sparsum keeps, so the positions may be given apart."""
    result = actual.to_scipy()
    assert_dense(result.toarray(), expected.toarray())
    assert_dense(
        pattern(result).toarray(), pattern(expected if positions is None else positions).toarray()
    )
