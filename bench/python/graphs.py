"""Times the graph algorithms on the CPU, beside GAP, SciPy, NetworKit, igraph and GraphBLAS.

Each library holds the graph in its own form before the clock starts, and gives its own kind of
result. That is converted afterwards, and must agree with Sparsum's.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gap_suite
import graph_peers as peers
import graphblas_graphs
import numpy as np
import scipy
from graph_peers import ITERATIONS, Contender

import sparsum as sps

# A file's name may be followed by the entries that it is tiled to.
GRAPHS = [
    "rmat:19",
    "uniform:524288:16",
    "grid:1024",
    "graphs/Cornell5.mtx.gz",
    "graphs/luxembourg_osm.mtx.gz*10000000",
]
SEARCHES = ["bfs", "parents", "sssp"]
BASICS = [*SEARCHES, "pagerank", "triangles", "components", "betweenness"]
ANALYSES = ["strong", "cores", "forest", "communities"]
SOURCES = 4
# A contender that is this many times slower than the best peer is sampled only once. So is a peer
# that takes more than so many seconds.
HOPELESS = 2
PATIENCE = 5
BRIEF = 0.1


def graph_of(specification: str) -> sps.SparseMatrix:
    """Undirected, without self loops, and with weights from 1 to 255."""
    if specification.startswith("grid:"):
        side = int(specification[5:])
        path, one = sps.from_diagonal(np.ones(side - 1), offset=1), sps.identity(side)
        A = sps.kron(path, one) + sps.kron(one, path)
    elif ":" in specification:
        A = sps.generate(specification)
    else:
        file, _, entries = specification.partition("*")
        A = sps.read(Path(os.environ["SPARSUM_DATA"], file))
        A = sps.kron(sps.identity(-(-int(entries or 1) // A.nnz)), A)
    upper = sps.triu(A.with_values(None) + A.with_values(None).T, offset=1)
    upper = upper.with_values(np.random.default_rng(1).integers(1, 256, upper.nnz).astype(float))
    both_ways: sps.SparseMatrix = upper + upper.T
    return both_ways


def one_way(S: Any) -> Any:
    """Keeps three in five of the entries, which leaves many strong components."""
    directed = S.copy()
    directed.data *= np.random.default_rng(2).random(S.nnz) < 0.6
    directed.eliminate_zeros()
    return directed


def ours(job: str, A: sps.SparseMatrix, sources: list[int]) -> Contender:
    graph = sps.graph
    runs: dict[str, Callable[[int], Any]] = {
        "bfs": lambda source: graph.bfs(A, source),
        "parents": lambda source: graph.bfs(A, source, parents=True)[1],
        "sssp": lambda source: graph.sssp(A, source),
        "pagerank": lambda _: graph.pagerank(A, iterations=ITERATIONS),
        "triangles": lambda _: graph.triangles(A),
        "components": lambda _: graph.components(A),
        "betweenness": lambda _: graph.betweenness(A, sources),
        "strong": lambda _: graph.components(A, strong=True),
        "cores": lambda _: graph.core_numbers(A),
        "forest": lambda _: graph.spanning_forest(A),
        "communities": lambda _: graph.communities(A),
    }
    if job == "forest":
        return Contender("sparsum", job, runs[job], lambda forest: forest.values.sum())
    return Contender("sparsum", job, runs[job])


def race(contenders: list[Contender], sources: list[int], rounds: int) -> dict[str, Any]:
    """Samples the contenders in turn, and returns their first results. Sparsum comes first."""
    results: dict[str, Any] = {}
    for lap in range(rounds):
        best = min((min(other.samples, default=0) for other in contenders[1:]), default=0)
        for contender in contenders:
            is_slow = lap > 0 and contender.samples[0] > min(HOPELESS * best, PATIENCE)
            if is_slow and contender is not contenders[0]:
                continue
            time.sleep(0.05)  # The libraries have their own threads, which spin for a while.
            results.setdefault(contender.name, contender.lap(sources))
            # GAP's second trial finds its threads awake, so the others' brief runs are repeated.
            if not isinstance(contender, gap_suite.Program) and contender.samples[-1] < BRIEF:
                contender.samples.pop()
                for _ in range(3):
                    contender.lap(sources)
    return results


def verify(
    contenders: list[Contender], results: dict[str, Any], A: sps.SparseMatrix, sources: list[int]
) -> dict[str, float]:
    """Checks the results. Communities may differ, so their modularities are returned instead."""
    job = contenders[0].job
    if job == "communities":
        return {c.name: sps.graph.modularity(A, c.convert(results[c.name])) for c in contenders}
    wanted = contenders[0].convert(results["sparsum"])
    if job == "betweenness":  # A path of k edges passes through k - 1 vertices.
        passes = sum(np.maximum(sps.graph.bfs(A, source) - 1, 0).sum() for source in set(sources))
        np.testing.assert_allclose(wanted.sum(), passes, 1e-9)
    for contender in contenders[1:]:
        contender.check(results[contender.name], wanted)
    return {}


def packages(S: Any, directed: Any, jobs: list[str]) -> Iterator[Contender]:
    if set(jobs) & set(BASICS):
        yield from (*peers.scipys(S), *peers.networkits(S), *peers.graphblas(S))
    if set(jobs) & set(ANALYSES):
        yield from (*peers.networkit_analyses(S, directed), *peers.igraphs(S, directed))


def measure(specification: str, arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    S = graph_of(specification).to_scipy()
    directed = one_way(S)
    labels = sps.graph.components(S)
    members = np.flatnonzero(labels == np.bincount(labels).argmax())
    sources = [int(members[len(members) * n // SOURCES]) for n in range(SOURCES)]
    everyone = [] if arguments.only_gap else list(packages(S, directed, arguments.jobs))
    if arguments.gap:
        everyone += gap_suite.programs(arguments.gap, S, sources, folder)
    everyone = [c for c in everyone if not re.fullmatch(arguments.without, f"{c.name} {c.job}")]
    table = {}
    for job in arguments.jobs:
        A = sps.from_scipy(directed if job == "strong" else S)
        contenders = [ours(job, A, sources), *(other for other in everyone if other.job == job)]
        for _ in range(2):
            contenders[0].lap(sources[:1])
        first = contenders[0].samples[0]
        contenders[0].samples.clear()
        results = race(contenders, sources if job in SEARCHES else sources[:1], arguments.rounds)
        modularities = verify(contenders, results, A, sources)
        seconds = {other.name: statistics.median(other.samples) for other in contenders}
        mine = seconds.pop("sparsum")
        table[job] = {"seconds": mine, "first": first, "peers": seconds, "modularity": modularities}
        line = f"{specification[-24:]:<25}{job:<12}"
        line += f"{1e3 * mine:10.2f} ms{1e3 * first:10.2f} ms at first"
        if seconds:
            peer = min(seconds, key=seconds.__getitem__)
            table[job]["ratio"] = seconds[peer] / mine
            line += f"{seconds[peer] / mine:8.2f}x {peer}"
        print(line, *(f"{name} {q:.4f}" for name, q in modularities.items()), sep="  ", flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help="generators, or files below SPARSUM_DATA")
    parser.add_argument("--jobs", nargs="+", choices=BASICS + ANALYSES, default=BASICS + ANALYSES)
    parser.add_argument("--gap", type=Path, help="the folder with the GAP suite's programs")
    parser.add_argument("--only-gap", action="store_true", help="leave out the other peers")
    parser.add_argument("--without", default="", help="a regular expression for 'PEER JOB'")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    print(
        f"SciPy {scipy.__version__}, NetworKit {peers.nk.__version__}, "
        f"igraph {peers.igraph.__version__}, GraphBLAS {graphblas_graphs.VERSION}; "
        f"{sps.thread_count()} threads of {sps.Device().model}"
    )
    graphs = arguments.graphs or [
        name for name in GRAPHS if ":" in name or "SPARSUM_DATA" in os.environ
    ]
    with tempfile.TemporaryDirectory() as folder:
        report = {name: measure(name, arguments, Path(folder)) for name in graphs}
    for job in arguments.jobs:
        if ratios := [table[job]["ratio"] for table in report.values() if "ratio" in table[job]]:
            mean = statistics.geometric_mean(ratios)
            print(f"{job}: geometric mean {mean:.2f}, worst {min(ratios):.2f}")
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
