"""Times the dense products of tall arrays beside NumPy's or CuPy's, and beside a plain sum."""

from __future__ import annotations

import argparse
import functools
import importlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from benchmark import race, summarised

import sparsum as sps

# The widths of the basis and of the block, as in Lanczos and in LOBPCG.
WIDTHS = [(32, 1), (64, 4), (128, 8), (36, 12)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", type=Path, help="where to write all figures")
    arguments = parser.parse_args()
    device = sps.Device(arguments.device)
    peer: Any = np if device.kind == "cpu" else importlib.import_module("cupy")
    random = peer.random.default_rng(0)

    def finished(work: Any, *operands: Any, **options: Any) -> None:
        work(*operands, **options)
        device.synchronize()

    table = {}
    for order in "FC":
        for wide, thin in WIDTHS:
            v, w, c = (
                peer.asarray(random.random(shape), order=order)
                for shape in ((arguments.rows, wide), (arguments.rows, thin), (wide, thin))
            )
            for name, a, b, out in ("V.T @ W", v.T, w, c.copy()), ("V @ C", v, c, w.copy(order)):
                peer.testing.assert_allclose(sps.matmul(a, b, out=out), a @ b, rtol=1e-11)
                runs = (
                    functools.partial(finished, f, a, b, out=out) for f in (sps.matmul, peer.matmul)
                )
                label = f"{name} {wide}x{thin} {order}"
                table[label] = race(label, next(runs), next(runs), arguments.rounds)
                table[label]["bytes"] = v.nbytes + w.nbytes
    summarised("dense products", table)
    flat = v.ravel()
    reading = race(
        "dot", lambda: finished(sps.dot, flat, flat), lambda: finished(peer.dot, flat, flat), 7
    )
    print(f"reading: {flat.nbytes / min(reading.values()) / 1e9:.1f} GB/s")
    for label, row in table.items():
        print(f"{label:<22}{row['bytes'] / row['sparsum'] / 1e9:8.1f} GB/s")
    if arguments.json:
        arguments.json.write_text(json.dumps(table, indent=1))


if __name__ == "__main__":
    main()
