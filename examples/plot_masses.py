#!/usr/bin/env python3
"""Plots the effective masses of a file that `quarkline spectrum --out FILE.json` wrote.

Usage: plot_masses.py FILE.json PICTURE [CHANNEL...]
"""

import json
import math
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def plot(spectrum: Path, picture: Path, channels: list[str]) -> None:
    """Draws the first half of the slices: the second has the states that run backward."""
    result = json.loads(spectrum.read_text())
    masses = result["effective_masses"]
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for channel in channels or [name for name in ("pion", "rho", "nucleon") if name in masses]:
        half = masses[channel][: len(masses[channel]) // 2]
        axes.plot([math.nan if mass is None else mass for mass in half], "o-", label=channel)
    axes.set(xlabel=f"{result['slices']} / a", ylabel="a m_eff")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    plot(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
