"""Compiles GPU programs with Intel's and AMD's compilers, which needs none of their hardware.

The programs are those that the small tests saved. The longest of each kind is compiled, with
float64 and without.
Usage: check_compilers.py PROGRAMS_FOLDER OCLOC CLANG
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# OpenCL guarantees this much, and AMD's driver allows no more.
PARAMETER_BYTES = 1024


def uses_float64(text: str) -> bool:
    return re.search(r"\bdouble", text) is not None


def samples(folder: Path) -> list[tuple[str, str]]:
    kinds = defaultdict(list)
    for path in folder.iterdir():
        files, _, text = path.read_text().split("\n", 2)
        kinds[files, uses_float64(text)].append(f"#define GROUP_SIZE 256\n#define NVIDIA 0\n{text}")
    return [(files, max(texts, key=len)) for (files, _), texts in sorted(kinds.items())]


def faults(files: str, text: str, ocloc: str, clang: str) -> list[str]:
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "a.cl").write_text(text)

        def run(name: str, *command: str) -> str:
            ended = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if ended.returncode != 0:
                found.append(f"{files}, for {name}:\n{(ended.stdout + ended.stderr)[:600]}")
            return ended.stdout

        # Arc has no float64, and Skylake has. Between them they cover both kinds of shuffle.
        device, options = (
            ("skl", "-cl-std=CL3.0 -w -DSUB_GROUP_SHUFFLE=sub_group_shuffle")
            if uses_float64(text)
            else ("dg2", "-cl-std=CL1.2 -w -DSUB_GROUP_SHUFFLE=intel_sub_group_shuffle")
        )
        run(device, ocloc, "compile", "-file", "a.cl", "-device", device, "-options", options)
        device = "gfx90a" if uses_float64(text) else "gfx1030"
        options = (
            f"-cl-std=CL1.2 -w -D__OPENCL_VERSION__=200 -target amdgcn-amd-amdhsa -mcpu={device} "
            "-nogpulib -O2 -S -o -"
        )
        assembly = run(device, clang, *options.split(), "a.cl")
    for kernel in assembly.split(".args:")[1:]:
        parameters = re.findall(
            r"\.size: +(\d+)\n(?:.*type_name.*\n)? +\.value_kind: +(?!hidden)(\w+)", kernel
        )
        # Our driver adds an offset to each buffer.
        total = sum(int(size) + 8 * (kind == "global_buffer") for size, kind in parameters)
        if not 0 < total <= PARAMETER_BYTES:
            found.append(f"{files} has a kernel with {total} bytes of parameters")
    return found


def main() -> int:
    folder, ocloc, clang = sys.argv[1:]
    programs = samples(Path(folder))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda kind: faults(kind[0], kind[1], ocloc, clang), programs))
    print(*(fault for found in results for fault in found), sep="\n")
    failed = sum(map(bool, results))
    print(f"{len(programs) - failed} passed, {failed} failed")
    return int(failed > 0 or not programs)


if __name__ == "__main__":
    sys.exit(main())
