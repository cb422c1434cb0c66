"""Times the readers beside SciPy's and pandas', each in its own process, from a cached file."""

from __future__ import annotations

import argparse
import importlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

import sparsum as sps

BYTES_AN_ENTRY = 34


def by_pandas(path: Path, engine: str) -> Any:
    table = importlib.import_module("pandas").read_csv(path, engine=engine)
    rows, columns, weights = (table[name].to_numpy() for name in table)
    order = max(rows.max(), columns.max()) + 1
    return scipy.sparse.coo_array((weights, (rows, columns)), shape=(order, order)).tocsr()


# For each kind of file. Sparsum comes first.
READERS: dict[str, dict[str, Callable[[Path], Any]]] = {
    ".mtx": {
        "sparsum": sps.read,
        "scipy": lambda path: scipy.io.mmread(path, spmatrix=False).tocsr(),
    },
    ".csv": {
        "sparsum": sps.read,
        "pandas": lambda path: by_pandas(path, "c"),
        "pandas with pyarrow": lambda path: by_pandas(path, "pyarrow"),
    },
    ".npz": {"sparsum": sps.read, "scipy": scipy.sparse.load_npz},
}


def memory(field: str) -> int:
    found = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(found[0])


def read_once(path: Path, reader: str) -> dict[str, Any]:
    """The peak is the growth of the resident memory, mapped files included."""
    if "pandas" in reader:
        importlib.import_module("pandas")
    before, start = memory("VmRSS"), time.perf_counter()
    matrix = READERS[path.suffix][reader](path)
    seconds, peak = time.perf_counter() - start, memory("VmHWM") - before
    size = 12 * matrix.nnz + 4 * matrix.shape[0]
    x = np.random.default_rng(1).random(matrix.shape[1])
    return {"seconds": seconds, "memory": peak / size, "digest": [matrix.nnz, x @ (matrix @ x)]}


def race(title: str, path: Path, rounds: int) -> dict[str, Any]:
    runs: dict[str, list[Any]] = {reader: [] for reader in READERS[path.suffix]}
    for _ in range(rounds):
        for reader, done in runs.items():
            command = [sys.executable, __file__, "--only", str(path), reader]
            done.append(json.loads(subprocess.check_output(command)))
            np.testing.assert_allclose(done[-1]["digest"], runs["sparsum"][0]["digest"], rtol=1e-10)
    table = {
        reader: {key: statistics.median(run[key] for run in done) for key in ("seconds", "memory")}
        for reader, done in runs.items()
    }
    print(f"{title}, {path.stat().st_size / 1e6:,.0f} MB")
    for reader, row in table.items():
        ratio = row["seconds"] / table["sparsum"]["seconds"]
        print(
            f"  {reader:<22}{row['seconds']:8.3f} s{ratio:7.2f}x{row['memory']:7.2f} of the matrix",
            flush=True,
        )
    path.unlink()
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="of each text file, roughly")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    parser.add_argument("--only", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.only:
        print(json.dumps(read_once(Path(arguments.only[0]), arguments.only[1])))
        return

    entries = arguments.megabytes * 10**6 // BYTES_AN_ENTRY
    mesh = sps.generate(f"stencil27:{round((entries / 27) ** (1 / 3)) + 1}").to_scipy()
    scattered = sps.generate(f"uniform:{entries // 16}:16").to_scipy()
    shuffled = scattered.tocoo()
    order = np.random.default_rng(2).permutation(shuffled.nnz)
    shuffled.row, shuffled.col, shuffled.data = (
        shuffled.row[order],
        shuffled.col[order],
        shuffled.data[order],
    )

    def as_csv(path: Path) -> None:
        columns = {"source": shuffled.row, "target": shuffled.col, "weight": shuffled.data}
        table = importlib.import_module("pyarrow").table(columns)
        importlib.import_module("pyarrow.csv").write_csv(table, path)

    files: dict[tuple[str, str], Callable[[Path], None]] = {
        ("A mesh by rows", ".mtx"): lambda path: scipy.io.mmwrite(path, mesh, symmetry="general"),
        ("A mesh by columns", ".mtx"): lambda path: scipy.io.mmwrite(
            path, mesh.tocsc(), symmetry="general"
        ),
        ("Scattered, in no order", ".mtx"): lambda path: scipy.io.mmwrite(
            path, shuffled, symmetry="general"
        ),
        ("The same as an edge list", ".csv"): as_csv,
        ("The same in CSR", ".npz"): lambda path: scipy.sparse.save_npz(
            path, scattered, compressed=False
        ),
    }
    print(f"SciPy {scipy.__version__}; {sps.thread_count()} threads of {sps.Device().model}")
    report = {}
    with tempfile.TemporaryDirectory() as folder:
        for (title, suffix), write in files.items():
            write(path := Path(folder, f"matrix{suffix}"))
            report[title] = race(title, path, arguments.rounds)
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
