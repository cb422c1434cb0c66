"""Times the graph algorithms on the CPU, beside SciPy, NetworKit and SuiteSparse:GraphBLAS.

Each library holds the graph in its own form before the clock starts, and gives its own kind of
result. That is converted afterwards, and must agree with Sparsum's.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import graphblas_graphs
import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

import sparsum as sps

nk = importlib.import_module("networkit")

GRAPHS = ["rmat:19", "uniform:524288:16", "grid:1024", "graphs/Cornell5.mtx.gz"]
JOBS = ["bfs", "sssp", "pagerank", "triangles", "components"]
SOURCES = 4
ITERATIONS = 20
# A contender that is this many times slower than the best peer is sampled only once.
HOPELESS = 2


@dataclass
class Contender:
    name: str
    job: str
    run: Callable[[int], Any]  # From a source, which some jobs ignore.
    convert: Callable[[Any], Any] = lambda result: result
    tolerance: float = 1e-9
    samples: list[float] = field(default_factory=list)


def graph_of(specification: str) -> sps.SparseMatrix:
    """Undirected, without self loops, and with weights from 1 to 255."""
    if specification.startswith("grid:"):
        side = int(specification[5:])
        path, one = sps.from_diagonal(np.ones(side - 1), offset=1), sps.identity(side)
        A = sps.kron(path, one) + sps.kron(one, path)
    elif ":" in specification:
        A = sps.generate(specification)
    else:
        A = sps.read(Path(os.environ["SPARSUM_DATA"], specification))
    upper = sps.triu(A.with_values(None) + A.with_values(None).T, offset=1)
    upper = upper.with_values(np.random.default_rng(1).integers(1, 256, upper.nnz).astype(float))
    both_ways: sps.SparseMatrix = upper + upper.T
    return both_ways


def least_members(labels: Any) -> Any:
    _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[numbers]


def ours(A: sps.SparseMatrix) -> Iterator[Contender]:
    yield Contender("sparsum", "bfs", lambda source: sps.graph.bfs(A, source))
    yield Contender("sparsum", "sssp", lambda source: sps.graph.sssp(A, source))
    yield Contender("sparsum", "pagerank", lambda _: sps.graph.pagerank(A, iterations=ITERATIONS))
    yield Contender("sparsum", "triangles", lambda _: sps.graph.triangles(A))
    yield Contender("sparsum", "components", lambda _: sps.graph.components(A))


def scipys(S: Any) -> Iterator[Contender]:
    """As directed graphs, which spares SciPy a transpose. Its search gives no levels."""

    def levels(order: Any) -> Any:
        found = csgraph.dijkstra(S, indices=order[0], unweighted=True)
        assert len(order) == np.isfinite(found).sum()
        return np.where(np.isfinite(found), found, -1)

    def search(source: int) -> Any:
        return csgraph.breadth_first_order(S, source, return_predecessors=False)

    yield Contender("scipy", "bfs", search, levels)
    yield Contender("scipy", "sssp", lambda source: csgraph.dijkstra(S, indices=source))
    for kind in ("weak", "strong"):
        yield Contender(
            f"scipy {kind}",
            "components",
            lambda _, kind=kind: csgraph.connected_components(S, connection=kind),  # type: ignore[misc]
            lambda result: least_members(result[1]),
        )


def networkits(S: Any) -> Iterator[Contender]:
    upper = scipy.sparse.triu(S, format="coo")
    ends = upper.row.astype(np.uint64), upper.col.astype(np.uint64)
    plain, indexed, weighted = (nk.Graph(S.shape[0], flag) for flag in (False, False, True))
    plain.addEdges(ends)
    indexed.addEdges(ends)
    weighted.addEdges((upper.data, ends))
    indexed.indexEdges()

    def distances(unreached: float) -> Callable[[Any], Any]:
        return lambda done: np.where((x := np.array(done.getDistances())) < 1e300, x, unreached)

    def ranks(_: int) -> Any:
        sinks = nk.centrality.SinkHandling.DistributeSinks
        algorithm = nk.centrality.PageRank(plain, 0.85, 0, distributeSinks=sinks)
        algorithm.maxIterations = ITERATIONS
        return algorithm.run()

    def normalised(done: Any) -> Any:
        assert done.numberOfIterations() == ITERATIONS
        return np.array(done.scores()) / sum(done.scores())

    search, paths = nk.distance.BFS, nk.distance.Dijkstra
    yield Contender("networkit", "bfs", lambda s: search(plain, s, False).run(), distances(-1))
    yield Contender(
        "networkit", "sssp", lambda s: paths(weighted, s, False).run(), distances(np.inf)
    )
    # It takes its own way to the same limit.
    yield Contender("networkit", "pagerank", ranks, normalised, tolerance=1e-2)
    yield Contender(
        "networkit",
        "triangles",
        lambda _: nk.sparsification.TriangleEdgeScore(indexed).run(),
        lambda done: sum(done.scores()) // 3,
    )
    pairs = (degrees := np.diff(S.indptr).astype(float)) * (degrees - 1) / 2
    yield Contender(
        "networkit turbo",
        "triangles",
        lambda _: nk.centrality.LocalClusteringCoefficient(plain, True).run(),
        lambda done: round(pairs @ np.array(done.scores()) / 3),
    )
    for kind in ("ConnectedComponents", "ParallelConnectedComponents"):
        yield Contender(
            f"networkit {kind}",
            "components",
            lambda _, kind=kind: getattr(nk.components, kind)(plain).run(),  # type: ignore[misc]
            lambda done: least_members(done.getPartition().getVector()),
        )


def graphblas(S: Any) -> Iterator[Contender]:
    G = graphblas_graphs.Graph(S)

    def paths(width: float) -> Contender:
        name = f"graphblas, width {width:.0f}"
        return Contender(name, "sssp", lambda s: G.sssp(s, width), lambda x: G.dense(x, np.inf))

    def triangles(by_degree: bool, by_dots: bool) -> Contender:
        name = f"graphblas {'dots' if by_dots else 'rows'}{', by degree' * by_degree}"
        return Contender(name, "triangles", lambda _: G.triangles(by_degree, by_dots))

    yield Contender("graphblas", "bfs", G.bfs, lambda levels: G.dense(levels, -1))
    yield from (paths(factor * 128 * G.n / S.nnz) for factor in (2, 8, 32))
    yield Contender("graphblas", "pagerank", lambda _: G.pagerank(ITERATIONS), G.dense)
    yield from (
        triangles(by_degree, by_dots) for by_degree in (True, False) for by_dots in (True, False)
    )
    yield Contender("graphblas", "components", lambda _: G.components(0))
    yield Contender("graphblas, sampled", "components", lambda _: G.components(2))


def race(contenders: list[Contender], sources: list[int], rounds: int) -> dict[str, float]:
    """The median seconds for a source, by name. The first contender gives the right answer."""
    wanted = contenders[0].run(sources[-1])
    for lap in range(rounds):
        best = min(min(other.samples, default=0) for other in contenders[1:])
        for contender in contenders:
            if (
                contender is not contenders[0]
                and lap > 0
                and contender.samples[0] > HOPELESS * best
            ):
                continue
            time.sleep(0.05)  # The libraries have their own threads, which spin for a while.
            start = time.perf_counter()
            for source in sources:
                result = contender.run(source)
            contender.samples.append((time.perf_counter() - start) / len(sources))
            if lap == 0:
                found = contender.convert(result)
                np.testing.assert_allclose(
                    found, wanted, contender.tolerance, err_msg=contender.name
                )
    return {contender.name: statistics.median(contender.samples) for contender in contenders}


def measure(specification: str, jobs: list[str], rounds: int) -> dict[str, Any]:
    A = graph_of(specification)
    S = A.to_scipy()
    labels = sps.graph.components(A)
    members = np.flatnonzero(labels == np.bincount(labels).argmax())
    sources = [int(members[len(members) * n // SOURCES]) for n in range(SOURCES)]
    everyone = [*ours(A), *scipys(S), *networkits(S), *graphblas(S)]
    table = {}
    for job in jobs:
        contenders = [contender for contender in everyone if contender.job == job]
        fresh = next(other for other in ours(sps.from_scipy(S)) if other.job == job)
        start = time.perf_counter()
        fresh.run(sources[0])
        first = time.perf_counter() - start
        contenders[0].run(sources[0])
        seconds = race(contenders, sources if job in ("bfs", "sssp") else sources[:1], rounds)
        mine = seconds.pop("sparsum")
        peer = min(seconds, key=seconds.__getitem__)
        table[job] = {
            "seconds": mine,
            "first": first,
            "ratio": seconds[peer] / mine,
            "peers": seconds,
        }
        figures = f"{1e3 * mine:10.2f} ms{1e3 * first:10.2f} ms at first{table[job]['ratio']:8.2f}x"
        print(f"{specification:<24}{job:<12}{figures} {peer}", flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help="generators, or files below SPARSUM_DATA")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    print(
        f"SciPy {scipy.__version__}, NetworKit {nk.__version__}, GraphBLAS "
        f"{graphblas_graphs.VERSION}; {sps.thread_count()} threads of {sps.Device().model}"
    )
    graphs = arguments.graphs or [
        name for name in GRAPHS if ":" in name or "SPARSUM_DATA" in os.environ
    ]
    report = {name: measure(name, arguments.jobs, arguments.rounds) for name in graphs}
    for job in arguments.jobs:
        ratios = [table[job]["ratio"] for table in report.values()]
        mean = statistics.geometric_mean(ratios)
        print(f"{job}: geometric mean {mean:.2f}, worst {min(ratios):.2f}")
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
