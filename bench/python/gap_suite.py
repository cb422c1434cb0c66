"""Runs the programs of the GAP benchmark suite (github.com/sbeamer/gapbs) as peers of graphs.py.

Each program loads the graph, and then times its own trials. The fastest of them counts.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from graph_peers import Contender

import sparsum as sps


@dataclass
class Program(Contender):
    """`run` returns what the program prints. `convert` gives a number that it must contain."""

    def lap(self, sources: list[int]) -> Any:
        texts = [self.run(source) for source in sources]
        trials = (map(float, re.findall(r"Trial Time: +(\S+)", text)) for text in texts)
        seconds = sum(map(min, trials)) / len(sources)
        if seconds == 0:
            raise RuntimeError(f"the graph is too small for the clock of GAP's {self.job}")
        self.samples.append(seconds)
        return texts[-1]

    def check(self, result: Any, wanted: Any) -> None:
        assert self.convert(wanted) in result, f"{self.name} says\n{result}"


def write_graph(path: Path, S: Any, entries: Any) -> None:
    with path.open("wb") as file:
        file.write(b"\0")  # The graph is undirected.
        file.write(np.r_[S.nnz, S.shape[0], S.indptr].astype(np.int64).tobytes())
        file.write(entries.astype(np.int32).tobytes())


def programs(gap: Path, S: Any, sources: list[int], folder: Path) -> Iterator[Contender]:
    """The graph's files go into `folder`."""
    plain, weighted = folder / "graph.sg", folder / "graph.wsg"
    write_graph(plain, S, S.indices)
    write_graph(weighted, S, np.column_stack([S.indices, S.data]))
    environment = os.environ | {"OMP_NUM_THREADS": str(sps.thread_count())}

    def command(name: str, file: Path, *options: Any) -> Callable[[int], str]:
        words = [gap / name, "-a", "-f", file, "-n", 2, *options, "-r"]
        return lambda source: subprocess.check_output(
            [*map(str, words), str(source)], env=environment, text=True
        )

    def reached(levels: Any) -> str:
        return f"has {np.count_nonzero(levels >= 0)} nodes"

    for job in ("bfs", "parents"):
        yield Program("gap", job, command("bfs", plain), reached)

    def paths(width: int) -> Program:
        def says(distances: Any) -> str:
            return f"reaches {np.isfinite(distances).sum()} nodes"

        return Program(f"gap, width {width}", "sssp", command("sssp", weighted, "-d", width), says)

    yield from (paths(4**power) for power in range(8))
    yield Program(
        "gap", "components", command("cc", plain), lambda x: f"are {len(np.unique(x))} components"
    )
    yield Program("gap", "triangles", command("tc", plain), lambda x: f"\n{x} triangles")

    # A trial repeats one source as often as Sparsum's call has sources, so both allocate once. Its
    # scores are not checked, since its numbers of paths overflow on a grid.
    brandes = command("bc", plain, "-i", len(sources))
    yield Centrality("gap", "betweenness", brandes, lambda _: "Trial Time", sources=sources)


@dataclass(kw_only=True)
class Centrality(Program):
    sources: list[int]

    def lap(self, _: list[int]) -> Any:
        return super().lap(self.sources)
