"""The commands that say why: explain, and rename for the states that it speaks of."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from graphchef import GraphChefError, progress
from graphchef_cli import options
from graphchef_cli.printing import print_csv, print_json
from graphchef_cli.recipes import load_recipe, recipe_argument, refuse_to_overwrite

PICTURES = (".png", ".svg", ".pdf")


@click.command()
@recipe_argument
@click.argument("data")
@click.option("--index", type=int, help="The input's row, from 0, skipped rows included.")
@click.option("--id", "name", metavar="ID", help="The graph's or node's id.")
@click.option("--all", "everything", is_flag=True, help="The importances of every instance, as CSV.")
@click.option("--class", "for_class", metavar="CLASS", help="Score for this class.  [default: the predicted]")
@click.option(
    "-o",
    "--output",
    type=options.path,
    metavar="FILE",
    help="A picture (.png, .svg, .pdf), .txt, .json or .csv.",
)
@options.layout
@options.level
@options.as_json
@options.quiet
def explain(
    path: Path,
    data: str,
    index: int | None,
    name: str | None,
    everything: bool,
    for_class: str | None,
    output: Path | None,
    level: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Say why a graph or node gets its class: the exact trace, and importances."""
    from graphchef.attribution.explanation import explain_fitting
    from graphchef.attribution.many import importances_csv
    from graphchef.files import write_atomically

    if (index is not None) + (name is not None) + everything > 1:
        raise click.UsageError("Give only one of --index, --id and --all.")
    if everything and as_json:
        raise click.UsageError("--all writes CSV. Leave --json out, or choose one instance.")
    suffixes, reading = (
        (".csv",) if everything else (*PICTURES, ".txt", ".json"),
        options.take_reading(choices),
    )
    if output and output.suffix.lower() not in suffixes:
        raise GraphChefError(f"Cannot write this to {output}. End the name in one of {', '.join(suffixes)}.")
    refuse_to_overwrite(output, path, data, reading)
    recipe = load_recipe(path, level)
    graphs = options.read(lambda: recipe.fitting(data, **reading), needs_labels=False)
    if index is None and name is None and not everything and len(graphs) > 1:
        raise click.UsageError("Give one of --index, --id and --all.")
    if everything:
        pieces = importances_csv(recipe, graphs, for_class)
        if output:
            write_atomically(output, pieces)
        else:
            for piece in pieces:
                print_csv(piece)
    else:
        found = explain_fitting(recipe, graphs, index, name, for_class)
        if output and output.suffix.lower() in PICTURES:
            found.draw(output)
        elif output:
            is_json = output.suffix.lower() == ".json"
            write_atomically(output, f"{json.dumps(found.to_dict(), indent=2) if is_json else found}\n")
        if as_json:
            print_json(found.to_dict())
        else:
            click.echo(str(found))
    if output:
        progress.say(f"Wrote {output}")


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@recipe_argument
@click.argument("pairs", metavar="STATE NAME [STATE NAME]...", nargs=-1, required=True)
@options.level
@options.quiet
def rename(path: Path, pairs: tuple[str, ...], level: int | None) -> None:
    """Give states your own names, and save them. STATE is a code such as 1a, or a name; NAME "" undoes it."""
    from graphchef.workflow.renaming import rename_states

    if len(pairs) % 2:
        raise click.UsageError("Give a new name after each state, in quotes if it has spaces.")
    for file in rename_states(path, dict(zip(pairs[::2], pairs[1::2], strict=True)), level):
        progress.say(f"Wrote {file}")
