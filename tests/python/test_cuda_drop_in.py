"""Scripts that know nothing of Sparsum, run with cuSPARSE and under `sparsum run`."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sparsum as sps

TOOL = Path(sps.__file__).with_name("sparsum")

START = """
import sys, numpy as np, scipy.sparse
S = scipy.sparse.random_array((900, 900), density=0.02, format="csr", rng=1)
"""
CUPY = """
import cupy, cupyx.scipy.sparse
A, x = cupyx.scipy.sparse.csr_matrix(S), cupy.linspace(0, 1, 900)
with cupy.cuda.Stream():
    matrices = [A @ A, A + A.T.tocsr(), A.T.tocoo().tocsr()]
    results = [A @ x, A.T @ x, matrices[0] @ cupy.ones((900, 3))]
    results += [part for M in matrices for part in (M.indptr, M.indices, M.data)]
    np.savez(sys.argv[1], *(result.get() for result in results))
"""
TORCH = """
import torch
A = torch.tensor(S.toarray(), device="cuda").to_sparse_csr()
x = torch.linspace(0, 1, 900, dtype=torch.float64, device="cuda")
coo = A.to_sparse_coo()
matrices = [A @ A, A + A @ A, torch.sparse.mm(coo, coo).to_sparse_csr()]
results = [A @ x, matrices[0] @ torch.ones(900, 3, dtype=torch.float64, device="cuda")]
results += [part for M in matrices for part in (M.crow_indices(), M.col_indices(), M.values())]
np.savez(sys.argv[1], *(result.cpu().numpy() for result in results))
"""


@pytest.mark.parametrize(
    ("script", "served"),
    [
        (CUPY, ["SpGEMM_compute", "SpMV", "Dcsrgeam2", "Csr2cscEx2", "SpMM"]),
        (TORCH, ["SpGEMM_compute", "Dcsrgeam2", "SpMM"]),
    ],
    ids=["cupy", "torch"],
)
def test_the_results_are_the_same(script, served, tmp_path):
    def results(name, *starter, **environment):
        command = [*starter, sys.executable, "-c", START + script, tmp_path / name]
        subprocess.run(command, env=os.environ | environment, check=True)
        with np.load(tmp_path / name) as saved:
            return list(saved.values())

    log = tmp_path / "log"
    ours = results("ours.npz", TOOL, "run", SPARSUM_CUSPARSE_LOG=str(log))
    for actual, expected in zip(ours, results("theirs.npz"), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-12, strict=True)
    lines = log.read_text().splitlines()
    assert {f"cusparse{name} sparsum" for name in served} <= set(lines)
    assert "cusparseSpMM_bufferSize cusparse" in lines


TAICHI = """
import taichi as ti
ti.init(ti.cuda, enable_fallback=False)
S = S.tocoo()
builder = ti.linalg.SparseMatrixBuilder(900, 900, max_num_triplets=S.nnz)

@ti.kernel
def fill(
    to: ti.types.sparse_matrix_builder(),
    rows: ti.types.ndarray(),
    columns: ti.types.ndarray(),
    values: ti.types.ndarray(),
):
    for n in rows:
        to[rows[n], columns[n]] += values[n]

fill(builder, S.row, S.col, S.data.astype("float32"))
A, x = builder.build(), ti.ndarray(ti.f32, 900)
x.from_numpy(np.ones(900, "float32"))
found = ((A @ A + A.transpose()) @ x).to_numpy()
np.testing.assert_allclose(found, (S @ S + S.T).sum(axis=1), rtol=1e-4)
"""


def test_taichi_opens_the_drop_in_by_name(tmp_path):
    if importlib.util.find_spec("taichi") is None:
        pytest.skip("needs taichi")
    script = tmp_path / "script.py"  # Taichi reads the source of its kernels.
    script.write_text(START + TAICHI)
    command = [TOOL, "run", "--report", sys.executable, script]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.search(r"cusparseSpGEMM_compute +\d+ served", done.stderr), done.stderr
