"""Draws the README's chart from the benchmarks' JSON.

Usage: draw_chart.py FOLDER > chart.svg   (FOLDER holds SUITE-gpu.json and SUITE-cpu.json)
"""

import json
import math
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

# For each kind of device: its peers, its colour, and a (label, suite, comparison) for each bar.
PANELS = {
    "gpu": (
        "cuSPARSE",
        "#2a9d8f",
        [
            ("SpGEMM", "spgemm", "whole"),
            ("SpGEMM again, with a plan", "spgemm", "reuse"),
            ("SpMV with a plan", "spmv", "plan:any"),
            ("The same, if values repeat", "repeats", "plan:any"),
            ("Transposed, with a plan", "spmv", "plan T"),
            ("SpMV without a plan", "spmv", "no plan"),
            ("Triplets to CSR", "assembly", "assemble"),
            ("Transpose", "assembly", "transpose"),
            ("A + Aᵀ", "assembly", "add"),
            ("Small: SpGEMM", "small-spgemm", "whole"),
            ("Small: SpGEMM with a plan", "small-spgemm", "reuse"),
            ("Small: SpMV with a plan", "small-spmv", "plan:any"),
            ("Small: SpMV without a plan", "small-spmv", "no plan"),
        ],
    ),
    "cpu": (
        "the best of MKL, GraphBLAS, Eigen and PETSc",
        "#4c78c8",
        [
            ("SpGEMM", "spgemm", "whole"),
            ("SpGEMM again, with a plan", "spgemm", "reuse"),
            ("SpMV with a plan", "spmv", "plan"),
            ("SpMV without a plan", "spmv", "no plan"),
            ("Triplets to CSR", "assembly", "assemble"),
            ("Transpose", "assembly", "transpose"),
            ("A + Aᵀ", "assembly", "add"),
            ("Small: SpMV with a plan", "small-spmv", "plan"),
            ("Small: SpMV without a plan", "small-spmv", "no plan"),
        ],
    ),
}
TICKS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64]
WIDTH, LEFT, RIGHT, LINE = 760, 280, 736, 22
INK, FAINT, LOSS = "#24292f", "#d0d7de", "#cf222e"


def across(ratio: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log(ratio / TICKS[0], TICKS[-1] / TICKS[0])


def put(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> None:
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:.4g}"
        for name, value in attributes.items()
    }
    SubElement(parent, tag, written).text = text


def draw_bar(svg: Element, y: float, colour: str, mean: float, ratios: dict[str, float]) -> None:
    put(svg, "text", f"{mean:.2f}×", x=LEFT - 12, y=y + 4, text_anchor="end", font_weight="bold")
    start, end = sorted([across(1), across(mean)])
    put(svg, "rect", x=start, y=y - 7, width=end - start, height=14, fill=colour, opacity=0.55)
    for ratio in ratios.values():
        put(svg, "circle", cx=across(ratio), cy=y, r=2.2, fill=INK if ratio >= 1 else LOSS)


def draw_panel(svg: Element, top: float, folder: Path, kind: str) -> float:
    """Returns where the next panel starts."""
    peers, colour, bars = PANELS[kind]
    reports = {
        suite: json.loads((folder / f"{suite}-{kind}.json").read_bytes()) for _, suite, _ in bars
    }
    first = reports[bars[0][1]]
    # A device's name starts with its maker and its model.
    models = dict.fromkeys(" ".join(r["device"].split()[:2]) for r in reports.values())
    model = " or ".join(models).replace("(R)", "")
    machine = model if kind == "gpu" else f"{first['threads']} {model} cores"
    put(svg, "text", f"{machine}, against {peers}", x=12, y=top, font_weight="bold")
    bottom = top + LINE * (len(bars) + 0.5)
    for tick in TICKS:
        x = across(tick)
        put(svg, "line", x1=x, x2=x, y1=top + 10, y2=bottom, stroke=INK if tick == 1 else FAINT)
        put(svg, "text", f"{tick:g}×", x=x, y=bottom + 14, text_anchor="middle")
    for line, (label, suite, comparison) in enumerate(bars, 1):
        report = reports[suite]
        ratios = {
            name: matrix["ratios"][comparison]["ratio"]
            for name, matrix in report["matrices"].items()
            if comparison in matrix["ratios"]
        }
        y = top + LINE * line
        put(svg, "text", label, x=12, y=y + 4)
        draw_bar(svg, y, colour, report["summary"][comparison]["geometric_mean"], ratios)
    return bottom + 2 * LINE


def main() -> None:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", fill=INK)
    svg.attrib |= {"font-family": "sans-serif", "font-size": "13"}
    put(svg, "rect", width="100%", height="100%", fill="white")
    top = float(LINE)
    for kind in PANELS:
        top = draw_panel(svg, top, Path(sys.argv[1]), kind)
    key = "A bar is a geometric mean and a dot is one matrix, red where a peer is faster."
    put(svg, "text", key, x=12, y=top - 6)
    svg.attrib |= {"width": str(WIDTH), "viewBox": f"0 0 {WIDTH} {top + 6:g}"}
    indent(svg)
    sys.stdout.buffer.write(tostring(svg, "utf-8") + b"\n")


if __name__ == "__main__":
    main()
