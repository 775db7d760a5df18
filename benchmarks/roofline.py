#!/usr/bin/env python3
"""Draw the report of `quarkline bench --json` against the limits measured with it."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import LogLocator

Row = dict[str, Any]

GROUPS = ["kernels", "solvers", "links", "forces", "gauge", "contractions", "correlators"]
PLAIN_ACTIONS = [None, "wilson", "clover", "hisq", "staggered"]
NAMED_KERNELS = ["hop", "schur", "set-up", "force", "symanzik-force", "heat-bath", "mesons"]


def rows_on_one_lattice(report: Row, lattice: str | None) -> list[Row]:
    """By default the lattice is the largest of those that have the most rows."""
    by_lattice: dict[tuple[int, ...], list[Row]] = {}
    for group in GROUPS:
        for row in report.get(group, []):
            if row["flops_per_site"] and row["action"] in PLAIN_ACTIONS:
                by_lattice.setdefault(tuple(row["lattice"]), []).append(row)
    if lattice:
        return by_lattice.get(tuple(int(extent) for extent in lattice.split("x")), [])
    return max(
        by_lattice.values(), key=lambda rows: (len(rows), math.prod(rows[0]["lattice"])), default=[]
    )


def intensity(row: Row) -> float:
    return float(row["flops_per_site"] / row["bytes_per_site"])


def label(row: Row) -> str | None:
    if row["kernel"] not in NAMED_KERNELS or row["precision"] == "half":
        return None
    if row["kernel"] == "schur" and row["action"] != "clover":
        return None
    if row["group"] == "kernels":
        return str(row["action"]) if row["batch"] == 1 else None
    return f"{row['action'] or ''} {row['kernel']}".strip()


def draw(axes: Any, rows: list[Row], bandwidth: float, peak: float) -> None:
    left, right = 0.25, 4 * max([peak / bandwidth, *map(intensity, rows)])
    axes.loglog([left, peak / bandwidth, right], [left * bandwidth, peak, peak], color="black")
    for colour, group in enumerate(GROUPS):
        own = [row for row in rows if row["group"] == group]
        points = [intensity(row) for row in own], [row["gflops"] for row in own]
        axes.scatter(*points, s=14, color=f"C{colour}", label=group)
    for row in rows:
        if text := label(row):
            at = intensity(row), row["gflops"]
            axes.annotate(text, at, xytext=(3, -7), textcoords="offset points", fontsize=7)
    axes.set_xlim(left, right)
    axes.set_xlabel("Operations for each byte")
    axes.set_ylabel("GF/s")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the JSON of quarkline bench")
    parser.add_argument("picture", help="a .png or .svg file to write")
    parser.add_argument("--lattice", help="as in 16x16x16x32")
    arguments = parser.parse_args()
    report = json.loads(arguments.report.read_text())
    rows = rows_on_one_lattice(report, arguments.lattice)
    if not rows:
        parser.error(f"{arguments.report} has no rows to draw on that lattice")
    figure, panels = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
    for axes, precision in zip(panels, ["double", "single"]):
        own = [row for row in rows if (row["precision"] == "double") == (precision == "double")]
        peak = report["flops"][precision] / 1e9
        draw(axes, own, report["bandwidth"] / 1e9, peak)
        axes.set_title(f"Arithmetic in {precision}: peak {peak:.0f} GF/s", fontsize=10)
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    extents = "x".join(str(extent) for extent in rows[0]["lattice"])
    device = report["device_description"].split(";")[0]
    figure.suptitle(f"{extents}; {device}; {report['bandwidth'] / 1e9:.0f} GB/s", fontsize=11)
    figure.savefig(arguments.picture, dpi=90)


if __name__ == "__main__":
    main()
