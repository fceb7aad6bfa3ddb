"""The commands that use a finished recipe. None of them imports torch."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import graphchef
from graphchef import GraphChefError, progress
from graphchef.errors import warn
from graphchef_cli import options
from graphchef_cli.printing import print_csv, print_json, print_stages, print_table

if TYPE_CHECKING:
    from graphchef import Recipe

recipe_argument = click.argument("path", metavar="RECIPE", type=options.path)


@click.command()
@recipe_argument
@options.level
@click.option("--trees/--no-trees", default=True, help="Whether to print the trees beside the words.")
def show(path: Path, level: int | None, trees: bool) -> None:
    """Print a recipe, its levels and, for a run, its accuracy."""
    from graphchef.recipe.outline import level_of, level_table
    from graphchef.recipe.words import describe
    from graphchef.workflow.run_folder import RunFolder

    recipe = load_recipe(path, level)
    click.echo(describe(recipe, trees=trees))
    if recipe.levels:
        shown = level_of(recipe) if level is None else level
        this = "" if shown is None else f"this is level {shown}; "
        click.echo(f"\nLevels, with their accuracy on the data that made them ({this}choose with --level)")
        print_table(level_table(recipe))
    if recipe == load_recipe(path, None) and RunFolder(path).delivered_reports():
        click.echo()
        print_stages(RunFolder(path))


@click.command()
@recipe_argument
@click.option(
    "-o",
    "--output",
    type=options.path,
    required=True,
    metavar="FILE",
    help="A .pdf, .html, .svg, .png, .dot or .md.",
)
@click.option("--data", metavar="DATA", help="Where to take examples from.  [default: a run's own data]")
@click.option("--no-examples", "examples", flag_value=False, default=True, help="Show nothing of the data.")
@options.target
@options.layout
@options.graph_labels
@options.level
@options.quiet
def render(
    path: Path, output: Path, data: str | None, examples: bool, level: int | None, **choices: Any
) -> None:
    """Draw a recipe, as a document, an interactive page or a picture."""
    from graphchef.report.formats import format_of
    from graphchef.workflow.rendering import render_run
    from graphchef.workflow.run_folder import RunFolder

    format_of(output)
    recipe, run, reading = load_recipe(path, level), RunFolder(path), options.take_reading(choices)
    if reading and data is None:
        raise click.UsageError("The options for reading need --data.")
    if data is not None and not examples:
        raise click.UsageError("Give only one of --data and --no-examples.")
    graphs = (
        None if data is None else options.read(lambda: recipe.fitting(data, **reading), needs_labels=False)
    )
    if run.is_run():
        render_run(run, recipe, [output], graphs, examples=examples)
    else:
        graphchef.render(recipe, output, data=graphs)
    progress.say(f"Wrote {output}")


@click.command()
@recipe_argument
@click.argument("data")
@click.option("-o", "--output", type=options.path, metavar="FILE.csv", help="[default: standard output]")
@options.layout
@options.level
@options.quiet
def predict(path: Path, data: str, output: Path | None, level: int | None, **choices: Any) -> None:
    """Classify every graph or node of DATA, as CSV."""
    from graphchef.files import write_atomically
    from graphchef.workflow.predictions import predictions_csv

    reading = options.take_reading(choices)
    refuse_to_overwrite(output, path, data, reading)
    if output and output.suffix.lower() in (".xlsx", ".xls", ".json", ".parquet", ".gz", ".tsv"):
        raise GraphChefError(f"Predictions are CSV, not {output.suffix}. End the name in .csv.")
    if output and output.is_file() and output.suffix.lower() != ".csv":
        raise GraphChefError(f"{output} exists and is no .csv file. Write the predictions to another file.")
    recipe = load_recipe(path, level)
    graphs = options.read(lambda: recipe.fitting(data, **reading), needs_labels=False)
    table = predictions_csv(recipe, graphs)
    if output is None:
        print_csv(table)
    else:
        write_atomically(output, table)
        progress.say(f"Wrote {len(graphs):,} predictions to {output}")


@click.command()
@recipe_argument
@click.argument("data")
@options.target
@options.layout
@options.graph_labels
@options.level
@options.as_json
@options.quiet
def score(path: Path, data: str, level: int | None, as_json: bool, **choices: Any) -> None:
    """Measure a recipe on labelled data that it has not seen."""
    from graphchef.workflow.metrics import score_fitting
    from graphchef.workflow.reports import METRIC_TITLES, figure
    from graphchef.workflow.run_folder import RunFolder, fingerprint

    recipe, run = load_recipe(path, level), RunFolder(path if path.is_dir() else path.parent)
    graphs = options.read(lambda: recipe.fitting(data, **options.take_reading(choices)))
    result = asdict(score_fitting(recipe, graphs)) | {"decisions": recipe.decisions}
    if run.is_run() and run.settings()[0].fingerprint == fingerprint(graphs):
        warn("The recipe was cooked from this data, so these scores flatter it. `show` has test scores.")
    if as_json:
        print_json(result)
        return
    figures = [figure(result[key]) for key in METRIC_TITLES]
    rows = [
        [f"{graphs.task}s", "decisions", *METRIC_TITLES.values()],
        [f"{result['instances']:,}", str(recipe.decisions), *figures],
    ]
    print_table(rows, text_columns=0)


def refuse_to_overwrite(output: Path | None, recipe: Path, data: str, reading: dict[str, Any]) -> None:
    from graphchef.workflow.run_folder import RunFolder

    if not output or not output.is_file():
        return
    if any(Path(file).exists() and output.samefile(file) for file in (data, reading.get("edges", data))):
        raise GraphChefError(f"{output} is the data itself. Write to another file.")
    if output.samefile(recipe) or RunFolder(output.parent).holds(output.name):
        raise GraphChefError(f"{output} is a recipe or part of its run. Write to another file.")


def load_recipe(path: Path, level: int | None) -> Recipe:
    recipe = graphchef.Recipe.load(path)
    return recipe if level is None else recipe.level(level)
