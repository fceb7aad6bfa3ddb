"""The plot of size against accuracy."""

from __future__ import annotations

import io

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from graphchef.recipe.outline import majority_rate
from graphchef.recipe.recipe import Recipe
from graphchef.report.drawing import POINTS_PER_INCH, Drawing
from graphchef.report.palette import INKS

SIZE = (330, 210)  # points
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 8, "font.family": "DejaVu Sans"}


def size_plot(recipe: Recipe, test_accuracy: float | None) -> Drawing:
    sizes = [recipe.level(number).decisions for number in range(len(recipe.levels))]
    with matplotlib.rc_context(matplotlib.rcParamsDefault | STYLE):  # type: ignore[arg-type]
        figure = Figure([each / POINTS_PER_INCH for each in SIZE], layout="constrained")  # type: ignore[arg-type]
        axes = figure.subplots()
        axes.axvline(recipe.decisions, color="#dddddd", linewidth=6, label="this recipe", zorder=0)
        for part, line, colour in zip(("training", "validation"), ("o-", "s--"), INKS, strict=False):
            accuracies = [getattr(level, f"{part}_accuracy") for level in recipe.levels]
            axes.plot(sizes, accuracies, line, color=colour, ms=3.5, label=part)
        if test_accuracy is not None:
            axes.plot(recipe.decisions, test_accuracy, "k*", ms=9, label="test")
        axes.axhline(majority_rate(recipe), color="#777777", linestyle=":", label="majority class")
        axes.set(xlabel="decisions", ylabel="accuracy", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="best")
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return Drawing(text.getvalue(), *SIZE)
