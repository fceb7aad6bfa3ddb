"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphchef import progress
from graphchef.settings import CRITERIA, PRESETS, SCORINGS

if TYPE_CHECKING:
    from graphchef import Graphs

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
READING = ("directed", "edge_type")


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
level = click.option("--level", type=int, help="Use this pruning level: 0 is lossless, 9 the smallest.")
scoring = click.option(
    "--scoring",
    type=click.Choice(SCORINGS),
    help="What to maximise. auto is accuracy, but gives no class over two thirds of the weight.",
)
criterion = click.option(
    "--criterion",
    type=click.Choice(CRITERIA),
    help="The data on which a cut must lose nothing.  [default: both]",
)
no_refine = click.option(
    "--no-refine",
    is_flag=True,
    expose_value=False,
    help="Deliver the paper's pruned recipe, as is the default.",
)
moved_data = click.option("--data", metavar="DATA", help="Where the run's data is, if it has moved.")
reading = together(
    click.option(
        "--directed/--undirected", default=None, help="Whether edges have a direction.  [default: as read]"
    ),
    click.option("--edge-type", metavar="COLUMN", help="Count neighbours separately by this edge column."),
)
training = together(
    click.option(
        "--layers", type=int, help="Layers after the encoder.  [default: chosen on validation data]"
    ),
    click.option("--states", type=int, help="States in each layer.  [default: chosen on validation data]"),
    click.option("--epochs", type=int, help="The most epochs for each network.  [default: the preset's]"),
    click.option(
        "--preset", type=click.Choice(tuple(PRESETS)), default="default", help="paper: the paper's settings."
    ),
    scoring,
    criterion,
    seed,
    click.option("--device", help="The PyTorch device to train on, such as cuda.  [default: cpu]"),
)


def take_reading(choices: dict[str, Any]) -> dict[str, Any]:
    """Remove the options for `load` from `choices`, and return those that were given."""
    taken = {name: choices.pop(name) for name in READING}
    return {name: value for name, value in taken.items() if value is not None}


def read(load: Callable[[], Graphs]) -> Graphs:
    """Load data, and say what the reader changed or guessed."""
    from graphchef.recipe.text import counted, printable

    with progress.bar("Reading"):
        graphs = load()
    sizes = (
        counted(graphs.n_graphs, "graph"),
        counted(graphs.n_nodes, "node"),
        counted(graphs.n_edges, "edge"),
    )
    for line in (f"Read {graphs.name}: {', '.join(sizes)}", *graphs.notes):
        progress.say(printable(line))
    return graphs
