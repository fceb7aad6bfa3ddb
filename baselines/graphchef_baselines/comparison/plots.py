"""Fidelity against sparsity."""

from __future__ import annotations

import io
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure

from graphchef.recipe.text import printable
from graphchef_baselines.comparison.methods import CONTROLS
from graphchef_baselines.comparison.tables import Summary

COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#7a6400")
MARKERS = "os^vDPX<>*"
TITLES = {"fidelity_plus": "fidelity+ (high is good)", "fidelity_minus": "fidelity- (low is good)"}
STYLE = {"font.size": 9, "text.parse_math": False, "pdf.fonttype": 42}


def fidelity_plot(summary: Summary, kind: str) -> bytes:
    done = {name: each for name, each in summary["methods"].items() if each["status"] == "done"}
    with matplotlib.rc_context(matplotlib.rcParamsDefault | STYLE):  # type: ignore[arg-type]
        figure = Figure((9, 3.6), layout="constrained")
        for axes, (key, title) in zip(figure.subplots(1, 2), TITLES.items(), strict=True):
            lines = []
            for (name, each), colour, marker in zip(done.items(), cycle(COLOURS), cycle(MARKERS)):
                is_apart = each["explains"] != summary["model"]["name"]
                look = (
                    {"color": "#999999", "linestyle": ":"}
                    if name in CONTROLS
                    else {"color": colour, "linestyle": "--" if is_apart else "-"}
                )
                lines += axes.plot(
                    summary["protocol"]["sparsities"], each["curve"][key], marker=marker, ms=4, lw=1.2, **look
                )
            axes.axvline(summary["protocol"]["sparsity"], color="#eeeeee", linewidth=6, zorder=0)
            axes.set(xlabel="sparsity", ylabel=title)
            axes.spines[["top", "right"]].set_visible(False)
        labels = [
            printable(name)[:40] + " (on itself)" * (each["explains"] != summary["model"]["name"])
            for name, each in done.items()
        ]
        figure.legend(lines, labels, loc="outside right center", frameon=False)
        figure.suptitle(
            printable(f"{summary['dataset'][:60]}, explaining the {summary['model']['name'][:40]}"),
            x=0.01,
            ha="left",
        )
        figure.savefig(
            written := io.BytesIO(),
            format=kind,
            dpi=150,
            metadata={"CreationDate": None} if kind == "pdf" else None,
        )
    return written.getvalue()
