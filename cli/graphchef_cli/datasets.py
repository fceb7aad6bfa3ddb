"""The commands that look at data."""

from __future__ import annotations

from typing import Any

import click

import graphchef
from graphchef import progress
from graphchef.errors import listing
from graphchef_cli import options
from graphchef_cli.printing import print_json, print_table

SHOWN = ("target", "positive", "smiles", "id_column", "from_column", "to_column", "graph_id")


@click.command()
@click.argument("data")
@options.reading
@options.as_json
@options.quiet
def inspect(data: str, as_json: bool, **choices: Any) -> None:
    """Say what is read from DATA, and what was guessed."""
    from graphchef.data.summary import described, summarise

    with progress.bar("Reading"):
        graphs = graphchef.load(data, **options.take_reading(choices))
    found = summarise(graphs)
    if as_json:
        print_json(found)
        return
    rows = [
        ["name", found["name"]],
        ["task", f"{found['task']} classification"],
        *([key, f"{found[key]:,}"] for key in ("graphs", "nodes")),
        ["edges", f"{found['edges']:,}, {'directed' if found['directed'] else 'undirected'}"],
        ["classes", ", ".join(f"{name} ({count:,})" for name, count in found["classes"].items()) or "none"],
        *([key, f"{found[key]:,}"] for key in ("unlabelled", "skipped", "groups") if found[key]),
        *([key.replace("_", " "), found["reading"][key]] for key in SHOWN if key in found["reading"]),
        ["features", listing(found["features"], most=12)],
        *([f"  ({kind})", listing(names, most=12)] for kind, names in _uncategorised(found).items()),
        *([f"  {name}", listing(names, most=20)] for name, names in found["categories"].items()),
        *([key.replace("_", " "), listing(found[key])] for key in ("constant", "edge_columns") if found[key]),
        ["ground truth", "yes" if found["ground_truth"] else "no"],
        *(["note", note] for note in found["notes"]),
        *(["left out", described(row)] for row in graphs.left_out),
    ]
    print_table(rows, text_columns=2)


def _uncategorised(found: dict[str, Any]) -> dict[str, list[str]]:
    """For a table, whose columns' kinds were guessed: those that are numeric, and those that are boolean."""
    kinds = ("numeric", "boolean") if found["reading"] else ()
    names = {kind: [name for name, own in found["kinds"].items() if own == kind] for kind in kinds}
    return {kind: each for kind, each in names.items() if each}


@click.command()
@options.as_json
def datasets(as_json: bool) -> None:
    """List the datasets that can be given by name."""
    from graphchef.data import catalogue

    known = {
        entry.name: {
            "task": entry.task,
            "source": catalogue.availability(entry),
            "description": entry.description,
        }
        for entry in catalogue.entries()
    }
    if as_json:
        print_json({"datasets": known})
        return
    rows = [[name, *facts.values()] for name, facts in known.items()]
    print_table([["name", "task", "source", "description"], *rows], text_columns=4)
