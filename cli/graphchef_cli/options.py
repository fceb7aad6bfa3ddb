"""Arguments and options that several commands share."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphchef import progress
from graphchef.errors import warn
from graphchef.settings import CRITERIA, PRESETS, SCORINGS

if TYPE_CHECKING:
    from graphchef import Graphs

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILES = ("edges", "graph_labels")
READING = (
    *("target", "threshold", "positive", "ignore", "group", "split_column", "smiles", "id_column"),
    *(*FILES, "from_column", "to_column", "graph_id", "directed", "edge_type"),
    *("separator", "decimal", "text_encoding", "header", "sheet"),
)
MOST_ROWS_SHOWN = 12


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _show_progress(context: click.Context, _: click.Parameter, quiet: bool) -> None:
    context.with_resource(progress.shown(not quiet))


path = click.Path(path_type=Path, readable=False)
quiet = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=_show_progress,
    help="Show no progress or notes.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option("--seed", type=int, help="Seeds the split and the fitting.  [default: 0]")
level = click.option("--level", type=int, help="Use this level, as `show` lists them; 0 is the largest.")
scoring = click.option(
    "--scoring",
    type=click.Choice(SCORINGS),
    help="What to maximise. auto is accuracy, but gives no class over three quarters of the weight.",
)
criterion = click.option(
    "--criterion",
    type=click.Choice(CRITERIA),
    help="The data on which a cut must lose nothing.  [default: both]",
)
refining = together(
    click.option("--effort", type=float, help="Scales refinement's number of steps.  [default: 1]"),
    click.option("--max-decisions", type=int, help="The most decisions that the refined recipe may have."),
)
no_refine = click.option(
    "--no-refine", "refine", flag_value=False, default=True, help="Deliver the paper's pruned recipe."
)
moved_data = together(
    click.option("--data", metavar="DATA", help="Where the run's data is, if it has moved."),
    click.option("--edges", metavar="FILE", help="Where its edge table is, likewise."),
    click.option("--graph-labels", metavar="FILE", help="Where its table of graphs is, likewise."),
)


def _column(flag: str, text: str, **more: Any) -> Decorator:
    return click.option(flag, metavar="COLUMN", help=text, **more)


target = _column("--target", "The column with the classes.")
graph_labels = click.option(
    "--graph-labels", metavar="FILE", help="A table with a row and a class per graph."
)
layout = together(  # what a new file may do differently from the one that a recipe was cooked from
    _column("--smiles", "The column with the structures."),
    _column("--id-column", "The column that names the rows."),
    click.option("--edges", metavar="FILE", help="The edge table; DATA is then the node table."),
    _column("--from-column", "The edge table's column with the node that an edge leaves."),
    _column("--to-column", "The edge table's column with the node that an edge reaches."),
    _column("--graph-id", "The column that says which graph a node or edge is in."),
    click.option("--separator", metavar="CHARACTER", help="What stands between cells; also tab or space."),
    click.option("--decimal", metavar="point|comma", help="The decimal mark of a number such as 1,234."),
    click.option("--encoding", "text_encoding", metavar="NAME", help="The text's encoding, such as gbk."),
    click.option("--header/--no-header", default=None, help="Whether DATA's first row names its columns."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)
reading = together(
    target,
    click.option("--threshold", type=float, help="Divide a numeric target: at most this, or above it."),
    click.option("--positive", metavar="CLASS", help="The class that matters; several others become one."),
    _column("--ignore", "Keep this column from being a feature. May be repeated.", multiple=True),
    _column("--group", "Keep rows with one value here on one side of a split."),
    _column("--split-column", "The column that says train, validation or test."),
    layout,
    graph_labels,
    click.option(
        "--directed/--undirected", default=None, help="Whether edges have a direction.  [default: as read]"
    ),
    _column("--edge-type", "Count neighbours separately by this edge column."),
)
shape = together(
    click.option(
        "--layers", type=int, help="Layers after the encoder.  [default: chosen on validation data]"
    ),
    click.option("--states", type=int, help="States in each layer.  [default: chosen on validation data]"),
    click.option("--epochs", type=int, help="The most epochs for each network.  [default: the preset's]"),
)
device = click.option("--device", help="The PyTorch device to train on, such as cuda.  [default: cpu]")
workers = together(
    click.option("--jobs", type=int, help="Jobs to run at once; -1 for one per core.  [default: 1]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask scheduler's cluster."),
)
training = together(
    shape,
    click.option(
        "--preset", type=click.Choice(tuple(PRESETS)), default="default", help="paper: the paper's settings."
    ),
    scoring,
    criterion,
    seed,
    device,
)


def take_reading(choices: dict[str, Any]) -> dict[str, Any]:
    """Remove the options for `load` from `choices`, and return those given, as a run stores them."""
    taken = {name: choices.pop(name, None) for name in READING}
    taken["ignore"] = list(taken["ignore"] or ()) or None
    taken |= {name: os.path.realpath(taken[name]) for name in FILES if taken[name]}
    return {name: value for name, value in taken.items() if value is not None}


def read(load: Callable[[], Graphs], *, needs_labels: bool = True) -> Graphs:
    """Load data, and say what the reader changed, guessed or left out."""
    from graphchef.recipe.text import counted, printable

    with progress.bar("Reading"):
        graphs = load()
    if needs_labels:
        graphs.check_target()
    sizes = (
        counted(graphs.n_graphs, "graph"),
        counted(graphs.n_nodes, "node"),
        counted(graphs.n_edges, "edge"),
    )
    for line in (f"Read {graphs.name}: {', '.join(sizes)}", *graphs.notes):
        progress.say(printable(line))
    _warn_of_left_out(graphs)
    return graphs


def _warn_of_left_out(graphs: Graphs) -> None:
    from graphchef.data.summary import described

    if graphs.left_out:
        shown = ", and `graphchef inspect` lists them all" * (graphs.skipped > MOST_ROWS_SHOWN)
        warn(f"Rows left out: {graphs.skipped:,}. They count from 0 below the header{shown}.")
    for row in graphs.left_out[:MOST_ROWS_SHOWN]:
        warn(f"Left out {described(row)}")
