"""Adds the licences of what a repaired wheel carries: its libraries, and what was compiled in.

Usage: add_licences.py CONDA_PREFIX WHEEL...
"""

import json
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from auditwheel.wheeltools import InWheel

# The packages that have no library of their own in the wheel's folder of libraries.
OTHER_PACKAGES = {"cli11", "eigen", "libgomp", "libstdcxx", "nlohmann_json", "opencl-headers"}


def licences(prefix: Path, libraries: list[Path]) -> Iterator[tuple[str, bytes]]:
    # auditwheel has put a hash into each name.
    files = {"lib/" + re.sub(r"-[0-9a-f]{8}\.so", ".so", each.name) for each in libraries}
    missing = files | OTHER_PACKAGES
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        if not (owned := missing & {package["name"], *package["files"]}):
            continue
        folder = Path(package["extracted_package_dir"])
        for text in filter(Path.is_file, folder.glob("*/licenses/**/*")):
            missing -= owned
            yield f"{package['name']}-{text.name}", text.read_bytes()
    if missing:
        sys.exit(f"no licence was found for {', '.join(sorted(missing))}")
    # GCC's libraries come with their exception to this licence, but without its text.
    yield "GPL-3", Path("/usr/share/common-licenses/GPL-3").read_bytes()
    nanobind = {file.name: file for file in metadata.files("nanobind") or []}
    yield "nanobind", nanobind["LICENSE"].read_binary()
    yield "robin-map", nanobind["robin_map.h"].read_binary().partition(b"#ifndef")[0]


def add_to(path: Path, prefix: Path) -> None:
    with InWheel(path, path) as wheel:
        (info,) = wheel.glob("*.dist-info")
        folder = info / "licenses" / "bundled"
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in licences(prefix, list(wheel.glob("*.libs/*"))):
            (folder / name).write_bytes(text)


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        add_to(Path(argument), Path(sys.argv[1]))
