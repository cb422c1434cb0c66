"""Times whole programs that know nothing of Sparsum, with `python -m sparsum.scipy` and without.

The programs are in the folder `programs`. Each loads its input from a file, and prints one number,
which must agree. A time is that of the whole process, from its start to its exit.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse
import scipy.spatial
from benchmark import compared, summarised

import sparsum as sps


def write_documents(path: Path, size: int) -> None:
    """Words follow Zipf's law without its 100 commonest. A tenth depend on the topic, of ten."""
    random, words, length = np.random.default_rng(0), max(size // 4, 100), 200
    documents = np.repeat(np.arange(size := size // 2, dtype=np.int32), length)
    picks = (100 * (words / 100 + 1) ** random.random(documents.size)).astype(np.int32) - 100
    is_topical = random.random(picks.size) < 0.1
    picks = (picks + is_topical * (documents % 10) * (words // 100)) % words
    counts = sps.SparseMatrix.from_coo(documents, picks, np.ones(picks.size), shape=(size, words))
    scipy.sparse.save_npz(path, counts.to_scipy(), compressed=False)


def write_neighbours(path: Path, size: int) -> None:
    """Each point of a box is joined to its ten nearest."""
    points = np.random.default_rng(0).random((max(size // 5, 100), 3)) * [1, 1.3, 1.7]
    _, nearest = scipy.spatial.KDTree(points).query(points, 10, workers=-1)
    rows = np.repeat(np.arange(len(points)), 10)
    graph = sps.SparseMatrix.from_coo(
        rows, nearest.ravel(), np.ones(rows.size), shape=(len(points),) * 2
    )
    scipy.sparse.save_npz(path, (0.5 * (graph + graph.T)).to_scipy(), compressed=False)


def write_mesh(path: Path, size: int) -> None:
    """A cube that is held at one face, with conductivities from 1 to 10."""
    side = round((2.5 * size) ** (1 / 3))
    nodes = np.arange((side + 1) ** 3).reshape([side + 1] * 3)
    corners = [nodes[i:, j:, k:][:side, :side, :side] for i, j, k in np.ndindex(2, 2, 2)]
    cells = np.stack(corners, -1).reshape(-1, 8)
    conductivity = np.random.default_rng(0).uniform(1, 10, len(cells))
    np.savez(path, cells=cells, conductivity=conductivity, free=nodes[1:].ravel())


def write_links(path: Path, size: int) -> None:
    links = sps.generate(f"rmat:{int(math.log2(size)) + 4}")
    scipy.sparse.save_npz(path, links.to_scipy(), compressed=False)


INPUTS: dict[str, Callable[[Path, int], None]] = {
    "cosine_neighbours": write_documents,
    "truncated_svd": write_documents,
    "logistic": write_documents,
    "spectral": write_neighbours,
    "mesh_cg": write_mesh,
    "pagerank": write_links,
}


def timed(*words: str | Path) -> tuple[float, float]:
    """Returns the seconds that Python took, and the number that it printed."""
    start = time.perf_counter()
    printed = subprocess.run([sys.executable, *words], check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, float(printed)


def measure(name: str, given: Path, rounds: int) -> dict[str, float]:
    program = Path(__file__).with_name("programs") / f"{name}.py"
    ours, theirs = zip(
        *(
            (timed("-m", "sparsum.scipy", program, given), timed(program, given))
            for _ in range(rounds)
        ),
        strict=True,
    )
    if not math.isclose(ours[0][1], theirs[0][1], rel_tol=1e-3):
        raise RuntimeError(f"{name} printed {ours[0][1]}, and without Sparsum {theirs[0][1]}")
    return compared(name, *(statistics.median(run[0] for run in runs) for runs in (ours, theirs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"some of {', '.join(INPUTS)}")
    parser.add_argument("--size", type=int, default=200_000, help="200 gives tiny inputs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.programs or INPUTS:
            given = Path(folder, f"{INPUTS[name].__name__}.npz")
            if not given.exists():
                INPUTS[name](given, arguments.size)
            table[name] = measure(name, given, arguments.rounds)
    figures = summarised(f"SciPy {scipy.__version__} on {sps.thread_count()} threads", table)
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
