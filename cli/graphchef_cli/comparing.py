"""The command that compares explainers."""

from __future__ import annotations

import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

import graphchef
from graphchef import GraphChefError, progress
from graphchef_cli import options
from graphchef_cli.printing import print_json


@click.command()
@click.argument("data")
@click.option(
    "-o", "--output", type=options.path, metavar="FOLDER", help="Where to write tables, scores and pictures."
)
@click.option("--methods", metavar="a,b", help="Their names, or module:Class for your own.  [default: all]")
@click.option(
    "--model",
    default="gcn",
    show_default=True,
    metavar="gcn|gcn-sum|gin|recipe|module:name",
    help="The model to explain, or what makes your own.",
)
@click.option(
    "--recipe", type=options.path, metavar="RECIPE", help="GraphChef's recipe.  [default: cook one]"
)
@click.option("--instances", type=int, help="How many to explain.  [default: 20, or fewer if large]")
@click.option(
    "--repeats", type=int, default=3, show_default=True, help="The number of the explainers' seeds."
)
@click.option(
    "--truth", metavar="FILE", help="Ground truth: a table of id, from and to.  [default: the data's]"
)
@click.option("--class", "of_class", metavar="CLASS", help="Explain only instances of this class.")
@click.option(
    "--sparsity", type=float, default=0.7, show_default=True, help="The share that is not selected."
)
@click.option(
    "--removal",
    type=click.Choice(["edges", "features"]),
    help="Delete edges (the default), or zero features.",
)
@click.option("--stability", type=int, help="On how many instances to measure it.  [default: up to 5]")
@click.option(
    "--inductive", type=float, metavar="FRACTION", help="Learn from this share, and score the rest."
)
@click.option("--effort", type=float, help="Scales the costly explainers' work.  [default: 1]")
@options.reading
@options.shape
@options.no_refine
@options.seed
@options.device
@options.workers
@options.as_json
@options.quiet
def compare(
    data: str,
    output: Path | None,
    methods: str | None,
    model: str,
    recipe: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Compare GraphChef's explanations with those of post-hoc explainers."""
    from graphchef.workflow.run_folder import RunFolder, fingerprint

    graphs = options.read(lambda: graphchef.load(data, **options.take_reading(choices)))
    given = {name: value for name, value in choices.items() if value is not None}
    if recipe is not None:
        given["recipe"], run = graphchef.Recipe.load(recipe), RunFolder(recipe)
        if run.is_run() and run.settings()[0].fingerprint == fingerprint(graphs) and len(run.split().test):
            given["split"] = run.split()
    if methods is not None:
        names = [each.strip() for each in methods.split(",") if each.strip()]
        given["methods"] = dict(
            (each, _imported(each)) if ":" in each else (each.lower(),) * 2 for each in names
        )

    import graphchef_baselines

    explained = _own_model(model) if ":" in model else model.lower()
    result = graphchef_baselines.compare(graphs, model=explained, folder=output, **given)
    if as_json:
        print_json(result.to_dict())
    else:
        click.echo(str(result))
    progress.say(
        f"Wrote the tables, scores and pictures to {output}"
        if output
        else "With -o, it writes tables and pictures too."
    )


def _own_model(name: str) -> Any:
    from torch import nn

    found = _imported(name)
    try:
        return found if isinstance(found, nn.Module) else found()
    except TypeError as error:
        raise GraphChefError(
            f"{name} must be a trained model, or give one when called without arguments."
        ) from error


def _imported(name: str) -> Any:
    """As `python -m` would find it: in the working folder too."""
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise GraphChefError(f"Cannot import {name}: {error}. Give it as module:name.") from error
