"""Adds the licences of what a repaired wheel carries: its libraries, and what was compiled in.

Usage: add_licences.py WHEEL...
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from auditwheel.wheeltools import InWheel

HEADER_PACKAGES = ["libcli11-dev", "libeigen3-dev", "nlohmann-json3-dev", "opencl-c-headers"]


def package_of(library: Path) -> str:
    """auditwheel has put a hash into the name. Its own list of packages lacks those in /lib."""
    name = re.sub(r"-[0-9a-f]{8}\.so", ".so", library.name)
    owners = subprocess.check_output(["dpkg-query", "--search", f"*/{name}"], text=True)
    return owners.partition(":")[0]


def licences(packages: set[str]) -> Iterator[tuple[str, bytes]]:
    """Debian's files name the common licences, and leave their text out."""
    for package in sorted(packages):
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        yield package, text
        for name in re.findall(rb"/usr/share/common-licenses/([\w.-]*\w)", text):
            yield name.decode(), Path("/usr/share/common-licenses", name.decode()).read_bytes()
    nanobind = {file.name: file for file in metadata.files("nanobind") or []}
    yield "nanobind", nanobind["LICENSE"].read_binary()
    yield "robin-map", nanobind["robin_map.h"].read_binary().partition(b"#ifndef")[0]


def add_to(path: Path) -> None:
    with InWheel(path, path) as wheel:
        (info,) = wheel.glob("*.dist-info")
        folder = info / "licenses" / "bundled"
        folder.mkdir(parents=True, exist_ok=True)
        packages = {*map(package_of, wheel.glob("*.libs/*")), *HEADER_PACKAGES}
        for name, text in licences(packages):
            (folder / name).write_bytes(text)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        add_to(Path(argument))
