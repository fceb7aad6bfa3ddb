"""A comparison as tables: for a terminal, and as Markdown, LaTeX and CSV."""

from __future__ import annotations

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphchef.data.formulas import as_text
from graphchef.recipe.text import aligned, counted, printable
from graphchef.report import markdown as md
from graphchef_baselines.comparison.models import RECIPE
from graphchef_baselines.comparison.trial import Arena

COLUMNS = {
    "auc": "AUC",
    "precision": "precision",
    "fidelity_plus": "fidelity+",
    "fidelity_minus": "fidelity-",
    "sparsity": "sparsity",
    "stability": "stability",
    "fit_seconds": "fit (s)",
    "seconds_per_instance": "each (s)",
}
METRICS = (*COLUMNS, "node_precision", "fidelity_plus_accuracy", "fidelity_minus_accuracy", "own_sparsity")
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
Summary = Mapping[str, Any]
Trials = Mapping[str, list[dict[str, Any]]]


def rows_of(summary: Summary) -> list[list[str]]:
    """The header, and a row for each method that ran. A metric that applies to none is left out."""
    done = {name: each for name, each in summary["methods"].items() if each["status"] == "done"}
    keys = [key for key in COLUMNS if any(each[key] is not None for each in done.values())]

    def cell(figures: Summary, key: str) -> str:
        if (value := figures[key]) is None:
            return "-"
        digits, deviation = 1 if key == "fit_seconds" else 3, figures[f"{key}_std"]
        spread = "" if deviation is None or key == "sparsity" else f" ± {deviation:.{digits}f}"
        return f"{round(value, digits) + 0:.{digits}f}{spread}"

    def explains(name: str, figures: Summary) -> str:
        is_itself = figures["explains"] == RECIPE and (
            name == "graphchef" or summary["model"]["name"] != RECIPE
        )
        return "itself" if is_itself else printable(figures["explains"])

    rows = (
        [printable(name), explains(name, each), *(cell(each, key) for key in keys)]
        for name, each in done.items()
    )
    return [["method", "explains", *(COLUMNS[key] for key in keys)], *rows]


def heading_of(summary: Summary) -> str:
    protocol = summary["protocol"]
    scored = counted(len(protocol["instances"]), summary["task"])
    return (
        f"Explainers on {printable(summary['dataset'])}: {scored}, mean ± deviation over "
        f"{counted(protocol['repeats'], 'seed')}"
    )


def notes_of(summary: Summary) -> list[str]:
    """The models and the protocol, and why a method has no row."""
    stopped = (
        printable(f"{name} {each['status']}: {each['reason']}")
        for name, each in summary["methods"].items()
        if each["status"] != "done"
    )
    return [*_on_the_models(summary), _on_the_protocol(summary), *stopped]


def _on_the_models(summary: Summary) -> Iterator[str]:
    model, recipe, name = summary["model"], summary["recipe"], printable(summary["model"]["name"])
    given = " It was given, so it may have been trained on the test data."
    yield (
        f"The {name} has accuracy {model['accuracy']:.3f} on "
        f"{counted(model['instances'], 'test ' + summary['task'])} "
        f"(majority class {model['majority_rate']:.3f}).{given * (model['seconds'] is None)}"
    )
    if name == RECIPE:
        yield f"Every method explains that recipe, of {counted(recipe['decisions'], 'decision')}."
    elif recipe:
        yield (
            f"GraphChef explains itself, while the others explain the {name}. So its fidelities are of "
            f"another model: a recipe of {counted(recipe['decisions'], 'decision')} with accuracy "
            f"{recipe['accuracy']:.3f}."
            + (given if recipe["seconds"] is None else " Its time to fit is that of cooking the recipe.")
        )


def _on_the_protocol(summary: Summary) -> str:
    protocol = summary["protocol"]
    by_edges = protocol["removal"] == "edges"
    within = f" within {protocol['hops']} steps" if protocol["hops"] else ""
    sentences = [
        f"Each method selects its best {1 - protocol['sparsity']:.0%} of the "
        f"{'edges' if by_edges else 'nodes'}{within}.",
        "Fidelity is the drop in the predicted class's probability when those (+, high is good) or the rest "
        f"(-, low is good) {'are deleted' if by_edges else 'have their features zeroed'}.",
    ]
    if any(each["fit_seconds"] for name, each in summary["methods"].items() if name != "graphchef"):
        n, is_inductive = len(protocol["learnt_from"]), protocol["inductive"]
        learnt = counted(n, "other instance") if is_inductive else counted(n, "instance")
        learnt += "" if is_inductive else ", the scored ones among them"
        if summary["methods"].get("coge", {}).get("status") == "done":
            learnt += f", but CoGE compares with {counted(protocol['contrasted'], 'training graph')}"
        sentences.append(f"Learnt explainers train on {learnt}.")
    sentences.append(f"The effort is {protocol['effort']:g}, and seeds vary the explainers, not the models.")
    return " ".join(sentences)


def text(summary: Summary) -> str:
    notes = (textwrap.fill(note, 110, break_on_hyphens=False) for note in notes_of(summary))
    return "\n".join([heading_of(summary), *aligned(rows_of(summary), text_columns=2), "", *notes])


def markdown(summary: Summary) -> str:
    blocks = [
        f"**{md.escaped(heading_of(summary))}**",
        md.table(rows_of(summary)),
        *map(md.escaped, notes_of(summary)),
    ]
    return "\n\n".join(blocks) + "\n"


def latex(summary: Summary) -> str:
    """It needs the packages booktabs and graphicx."""

    def escaped(plain: str) -> str:
        return re.sub(r"[\\~^±<>|\[\]*&%$#_{}]", lambda found: LATEX.get(found[0], "\\" + found[0]), plain)

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in rows_of(summary))
    caption = escaped(" ".join([heading_of(summary) + ".", *notes_of(summary)]))
    layout = "ll" + "r" * (len(rows_of(summary)[0]) - 2)
    lines = [
        *(
            r"% Needs \usepackage{booktabs, graphicx}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption}}}",
        ),
        *(
            r"\resizebox{\linewidth}{!}{%",
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
        ),
        *(r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def summary_csv(summary: Summary) -> str:
    keys = ["explains", "status", *(each for key in METRICS for each in (key, f"{key}_std")), "reason"]
    return _csv(
        [
            ["method", *keys],
            *([name, *(each[key] for key in keys)] for name, each in summary["methods"].items()),
        ]
    )


def instances_csv(arena: Arena, trials: Trials) -> str:
    keys = [key for key in METRICS if key not in ("auc", "fit_seconds")]
    rows = (
        [*start, record["prediction"], *(record[key] for key in keys)]
        for start, record in _records(arena, trials)
    )
    return _csv([["method", "seed", "index", "id", "prediction", *keys], *rows])


def scores_csv(arena: Arena, trials: Trials) -> Iterator[str]:
    """In pieces: a line for each candidate node and edge."""
    ids, ends = arena.graphs.node_ids, arena.graphs.edges
    yield _csv([["method", "seed", "index", "id", "kind", "item", "to", "score"]])
    for start, record in _records(arena, trials):
        nodes = zip(ids[record["nodes"]].tolist(), record["node_scores"], strict=True)
        edges = zip(*ids[ends[:, record["edges"]]].tolist(), record["edge_scores"], strict=True)
        yield _csv([*start, "node", node, "", score] for node, score in nodes)
        yield _csv([*start, "edge", *edge] for edge in edges)


def _records(arena: Arena, trials: Trials) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    rows = arena.graphs.input_rows
    for name, results in trials.items():
        for seed, result in zip(arena.protocol.seeds, results, strict=True):
            for record in result.get("instances", ()):
                yield (
                    [name, seed, rows[record["position"]], str(arena.graphs.ids[record["position"]])],
                    record,
                )


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    cells = ([as_text(each) if isinstance(each, str) else each for each in row] for row in rows)
    csv.writer(written := io.StringIO()).writerows(cells)
    return written.getvalue()
