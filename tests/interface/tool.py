"""Runs a use of each command and flag of the tool, and compares the keys of its JSON.

Usage: tool.py SPARSUM, or tool.py MPIRUN -n 1 SPARSUM-MPI
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CAPTURE = Path(__file__).parents[1] / "captures" / "h100-spgemm.tar.xz"
FILES = {
    "a.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 2\n2 1 1\n2 2 3\n",
    "d.txt": "u|v|w\n1|1|2\n2|2|3\n",
    "x.txt": "1 2\n",
    "p.txt": "0 1\n",
    "e.txt": "u|v|w\n1|1|2\n2|1|1\n2|2|3\n",
    "v.txt": "a|b\n0|1\n1|2\n",
    "c.txt": "x|y\n0|1\n",
    "s.svm": "1 1:2\n2 2:3\n",
}


def packed(member: str, suffix: str = "") -> str:
    options = {"format": "tar", "member": member, "layout": "i32-i32-f64", "decimal": "."}
    return " ".join(["all.tar", *(f"--{name}{suffix} {value}" for name, value in options.items())])


def table(file: str, columns: str, suffix: str = "") -> str:
    return f"{file} --separator{suffix} | --header{suffix} yes --columns{suffix} {columns}"


def inside(key: str, keys: str) -> str:
    return " ".join([key, *(f"{key}.{inner}" for inner in keys.split())])


A = f"{packed('a.bin')} --size-limit 1M"
EDGES = f"{table('e.txt', 'u,v,w')} --base 1"
RUN = "--device cpu --threads 1 --output out"
WRITE = "--output-format npz --output-layout coo --symmetry general"
GRAPH = f"{A} {RUN} --undirected --relabel --output-format tsv"
X = f"--x {packed('x.bin', '-x')}"
VECTORS = f"--rhs {packed('x.bin', '-rhs')} --guess {packed('x.bin', '-guess')}"
PRODUCT = f"{RUN} --dtype float32 --alpha 2 --repeat 1"
LIMITS = "--memory-limit 1G --top-k 1 --threshold 0"
TOLERANCES = "--rtol 1e-5 --atol 0 --max-iterations 9 --dtype float64"
GMRES = f"--method gmres --restart 2 {TOLERANCES}"
SEARCH = f"{RUN} --k 1 --rtol 1e-5 --max-iterations 9 --seed 1 --dtype float64 --values-output w"
WALK = "--damping 0.5 --weighted --personalization p.txt --dtype float32 --top 1"

WRITTEN = "rows cols nnz dtype dense"
TIMED = "device dtype seconds first_seconds"
COUNTED = f"{TIMED} rows cols nnz"
MULTIPLIED = f"{COUNTED} scratch_bytes"
PLAN = inside("plan", "seconds bytes layout")
SUBSTITUTED = (
    "device dtype method preconditioner converged reason residual relative_residual seconds sum"
)
SOLVED = f"{SUBSTITUTED} iterations backward_error"
LEVELS = f"{SOLVED} hierarchy"
SPECTRUM = "device dtype method converged iterations values residuals seconds"
EIGEN = f"{SPECTRUM} preconditioner"
ORDERED = "bandwidth_before bandwidth_after seconds"
SEARCHED = "device seconds vertices edges"
PATHS = "source reached farthest max_distance"
CENTRAL = f"{SEARCHED} sources {inside('top', 'vertex betweenness')}"
CONNECTED = f"{SEARCHED} components {inside('largest', 'component size')}"
DIVIDED = f"{SEARCHED} communities modularity weighted {inside('largest', 'community size')}"
RANKED = f"{SEARCHED} dtype {inside('top', 'vertex rank')}"
LAUNCHES = inside(
    "launches", "number operation kernel device model groups group_size bytes finished"
)
REPLAYED = (
    f"{LAUNCHES} device first_difference stopped {inside('arguments', 'name type value')} "
    f"{inside('launches', 'outcome seconds')} "
    + inside("launches.differences", "buffer element recorded replayed count")
)
DESCRIBED = (
    "rows cols nnz dtype sum pattern_symmetric symmetric skew_symmetric hermitian bandwidth "
    "lower_bandwidth upper_bandwidth empty_rows min_row_length max_row_length "
    f"{inside('row_lengths', 'min max rows')} "
    + inside("file", "format separator header columns ignored base layout repeats vector")
)
GRAPH_COMMANDS = (
    *(f"{search} --source 0" for search in ("bfs", "sssp", "distances")),
    "pagerank",
    "components",
    "forest",
    "betweenness",
    "cores",
    "triangles",
    "clustering",
    "communities",
    "label-propagation",
)
RANKS = f"ranks {inside('most_per_rank', 'nnz halo_size resident_bytes')}"

# Each call with its keys. None stands for one that is understood, and then fails.
ALONE: dict[str, str | None] = {
    "devices": f"{inside('devices', 'name model total_bytes')} default missing",
    "check --device cpu": "sparsum system processor device driver "
    + inside("checks", "name outcome remark seconds"),
    "run --report no-such-program": None,
    "convert x.txt out --dense --sparse --dtype float64": WRITTEN,
    f"convert {A} out {WRITE} --pattern": WRITTEN,
    f"convert {A} out --combine min": WRITTEN,
    f"generate poisson:2 --output out {WRITE} --dtype int32": WRITTEN,
    "generate poisson:2 -o out --pattern": WRITTEN,
    f"info {A} --spy out.png": DESCRIBED,
    f"info {EDGES} --bipartite": DESCRIBED,
    f"convert {EDGES} --bipartite out.svm --vector {packed('x.bin', '-vector')}": WRITTEN,
    f"convert s.svm o.svm --vector {table('v.txt', 'b', '-vector')} --vector-output y": WRITTEN,
    f"spmv {EDGES} --bipartite --device cpu --x {table('v.txt', 'b', '-x')}": f"{TIMED} sum",
    f"spgemm {EDGES} --bipartite {table('e.txt', '0,1', '-b')} --base-b 1 --bipartite-b "
    "--count --device cpu": MULTIPLIED,
    f"solve {EDGES} --bipartite --device cpu --rhs {table('v.txt', 'b', '-rhs')} "
    f"--guess {table('v.txt', 'a', '-guess')}": SOLVED,
    f"pagerank {EDGES} --device cpu "
    f"--personalization {table('v.txt', 'a,b', '-personalization')}": RANKED,
    f"pagerank a.mtx --device cpu --personalization {packed('p.txt', '-personalization')}": RANKED,
    # A graph has one set of vertices.
    **{f"{command} {EDGES} --bipartite": None for command in GRAPH_COMMANDS},
    f"spmv {A} {X} {PRODUCT} --output-format npy --transpose": f"{TIMED} sum",
    "spmv a.mtx --device cpu --adjoint --plan": f"{TIMED} sum {PLAN}",
    f"spgemm {A} {packed('a.bin', '-b')} {PRODUCT} {WRITE} {LIMITS}": f"{MULTIPLIED} sum",
    "spgemm a.mtx --device cpu --transpose-a --adjoint-b --count": MULTIPLIED,
    "spgemm a.mtx --device cpu --adjoint-a --transpose-b --verify reference": f"{MULTIPLIED} "
    f"sum {inside('plan', 'symbolic_seconds numeric_seconds bytes')} "
    + inside("verify", "against offsets indices values"),
    f"solve {A} {VECTORS} {RUN} {GMRES} --output-format npy --jacobi": SOLVED,
    "solve gen:poisson:2 --device cpu --block-jacobi 2": SOLVED,
    "solve gen:poisson:2 --device cpu --preconditioner jacobi --plot": f"{SOLVED} history",
    f"solve a.mtx --device cpu --near-null {packed('x.bin', '-near-null')}": LEVELS,
    f"solve a.mtx --device cpu --near-null {table('v.txt', 'b', '-near-null')}": LEVELS,
    f"solve a.mtx --device cpu --coordinates {table('c.txt', 'x,y', '-coordinates')}": LEVELS,
    f"solve a.mtx --device cpu --coordinates {packed('x.bin', '-coordinates')}": LEVELS,
    "solve a.mtx --device cpu --triangle lower --unit-diagonal": SUBSTITUTED,
    f"lstsq {A} {VECTORS} {RUN} {TOLERANCES} --output-format npy --damp 1": SOLVED,
    f"lstsq {EDGES} --bipartite --device cpu --rhs {table('v.txt', 'b', '-rhs')} "
    f"--guess {table('v.txt', 'a', '-guess')} --plot": f"{SOLVED} history",
    f"eigs {packed('d.bin')} --size-limit 1M {SEARCH} --output-format npy --near 1 "
    f"--mass {packed('d.bin', '-mass')} --preconditioner none": EIGEN,
    f"eigs {table('d.txt', 'u,v,w')} --base 1 --bipartite --device cpu -k 2 --which largest "
    f"--mass {table('d.txt', 'u,v,w', '-mass')} --base-mass 1 --bipartite-mass": EIGEN,
    **{
        f"eigs d.bin -k 1 --device cpu --which smallest --{name} {file}": EIGEN
        for name, columns in (("near-null", "b"), ("coordinates", "a,b"))
        for file in (packed("x.bin", f"-{name}"), table("v.txt", columns, f"-{name}"))
    },
    "eigs a.mtx -k 1 --device cpu": f"{EIGEN} imaginary_parts",
    f"svd {A} {SEARCH} --output-format npy --transpose --vt-output v --scores-output s": SPECTRUM,
    f"svd {EDGES} --bipartite -k 1 --device cpu --adjoint --center --scale "
    "--method randomized": f"{SPECTRUM} explained_variance explained_variance_ratio",
    f"order {A} --method amd --output out --output-format npy --matrix-output o.mtx": ORDERED,
    f"order {EDGES} --bipartite": ORDERED,
    f"bfs {GRAPH} --source 0 --parents": f"{SEARCHED} source reached max_level level_sizes",
    f"sssp {GRAPH} --source 0 --parents --combine max --dtype float32": f"{SEARCHED} dtype {PATHS}",
    f"distances {GRAPH} --source 0 --combine max --dtype float32": f"{SEARCHED} dtype "
    f"{inside('searches', PATHS)}",
    f"forest {GRAPH} --combine max --top 1": f"{SEARCHED} trees forest_edges sum "
    f"{inside('top', 'source target weight')}",
    f"pagerank {GRAPH} {WALK} --combine plus --tolerance 1e-3": RANKED,
    "pagerank a.mtx --device cpu --iterations 1": RANKED,
    f"betweenness {GRAPH} --source 0 --normalized --top 1": CENTRAL,
    "betweenness a.mtx --device cpu --samples 1 --seed 1": CENTRAL,
    f"cores {GRAPH} --top 1": f"{SEARCHED} max_core max_core_size {inside('top', 'vertex core')}",
    f"triangles {GRAPH} --top 1": f"{SEARCHED} triangles {inside('top', 'vertex triangles')}",
    f"clustering {GRAPH} --top 1": f"{SEARCHED} mean {inside('top', 'vertex clustering')}",
    f"components {GRAPH} --top 1": CONNECTED,
    "components a.mtx --device cpu --strong": CONNECTED,
    f"communities {GRAPH} --combine max --resolution 2 --seed 1 --top 1": DIVIDED,
    "communities a.mtx --device cpu --unweighted": DIVIDED,
    f"label-propagation {GRAPH} --iterations 1 --top 1": DIVIDED,
    "replay h100-spgemm": f"{LAUNCHES} stopped",
    "replay h100-spgemm --launch 1 --emit text --arch 90 --output out": "",
    "replay h100-spgemm --launch 1 --kernel wrong.cl --repeat 1 --device opencl:0": REPLAYED,
    "replay h100-spgemm --all --device opencl:99": None,
}

GRAPHS_ON_RANKS = ("pagerank", "bfs", "components")
ON_RANKS: dict[str, str | None] = {
    use: f"{keys} {RANKS}"
    for use, keys in ALONE.items()
    if keys
    and use.split()[0] in ("spmv", "spgemm", "solve", "eigs", "svd", *GRAPHS_ON_RANKS)
    and "imaginary_parts" not in keys
    and not re.search("--triangle|--strong", use)
} | {use: None for use, keys in ALONE.items() if use.startswith(GRAPHS_ON_RANKS) and keys is None}


def keys_of(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            if key != "missing":  # Its keys follow the machine.
                yield from keys_of(item, f"{prefix}{key}.")


def differences(tool: list[str], uses: dict[str, str | None], folder: Path) -> Iterator[str]:
    def run(arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*tool, *arguments.split()]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

    for use, wanted in uses.items():
        ended = run(f"{use} --json")
        if "CI" not in os.environ and "there is no opencl" in ended.stderr:
            continue
        failure = 127 if "no-such-program" in ended.stderr else 1
        if ended.returncode != (failure if wanted in (None, REPLAYED) else 0):
            yield f"{use}\nends with {ended.returncode}: {ended.stderr}"
        elif wanted is not None and (
            odd := set(keys_of(json.loads(ended.stdout))) ^ set(wanted.split())
        ):
            yield f"{use}\nhas gained or lost the keys {sorted(odd)}"

    commands = re.findall(r"^  ([a-z][\w-]+)  ", run("--help").stdout, re.MULTILINE)
    if odd := set(commands) ^ {use.split()[0] for use in uses}:
        yield f"the commands {sorted(odd)} have no use, or no help"
    for command in commands:
        flags = re.findall(
            r"^ +(?:-\w, ?)?(--[\w-]+)", run(f"{command} --help").stdout, re.MULTILINE
        )
        words = " ".join(use for use in uses if use.split()[0] == command).split()
        common = ["--help"] if command == "run" else ["--help", "--json"]
        if odd := set(flags) ^ {*common, *(word for word in words if word[:2] == "--")}:
            yield f"the flags {sorted(odd)} of {command} have no use, or no help"


def prepare(folder: Path) -> None:
    for file, text in FILES.items():
        (folder / file).write_text(text)
    (folder / "a.bin").write_bytes(struct.pack("<8i3d", 2, 3, 0, 1, 3, 0, 0, 1, 2, 1, 3))
    (folder / "x.bin").write_bytes(struct.pack("<6i2d", 1, 2, 0, 2, 0, 1, 1, 2))
    (folder / "d.bin").write_bytes(struct.pack("<7i2d", 2, 2, 0, 1, 2, 0, 1, 2, 3))
    members = "a.bin", "d.bin", "x.bin", "p.txt"
    subprocess.run(["tar", "cf", "all.tar", *members], cwd=folder, check=True)
    subprocess.run(["tar", "xf", CAPTURE], cwd=folder, check=True)
    # Only a launch that differs from its recording has all the keys.
    recorded = (path.read_bytes() for path in sorted(folder.glob("h100-spgemm/data-*")))
    fill = next(text for text in recorded if b"KERNEL fill(" in text)
    (folder / "wrong.cl").write_bytes(fill.replace(b"] = value;", b"] = value + 1;"))


def main(tool: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name))
        found = list(differences(tool, ON_RANKS if tool[-1].endswith("-mpi") else ALONE, folder))
    print(*found, sep="\n")
    return int(len(found) > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
