"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from graphchef.workflow.run_folder import RunFolder


def notify(message: str) -> None:
    from graphchef.recipe.text import printable

    # Looked up at each call: while a progress bar shows, it stands in for the stream.
    print(printable(message), file=sys.stderr, flush=True)


def print_json(content: object) -> None:
    click.echo(json.dumps(content, indent=2, allow_nan=False))


def print_csv(text: str) -> None:
    """As bytes where the stream takes them, so that no system changes its line ends."""
    click.echo(text.encode() if hasattr(sys.stdout, "buffer") else text, nl=False)


def print_table(rows: Sequence[Sequence[str]], *, text_columns: int = 1) -> None:
    from graphchef.recipe.text import aligned

    click.echo("\n".join(aligned(rows, text_columns=text_columns)))


def print_stages(run: RunFolder) -> None:
    """Each finished stage's accuracy, and last that of the delivered recipe on test data."""
    from graphchef.recipe.text import counted
    from graphchef.workflow.reports import figure, stage_table

    if not (reports := run.reports()):
        return
    last = list(reports.values())[-1]
    click.echo("Accuracy at each stage")
    print_table(stage_table(reports))
    if "refined" in reports:
        click.echo("Refinement trains on the validation data too.")
    if last.test and last.decisions is not None:
        click.echo(
            f"\nTest accuracy {last.test.accuracy:.3f} on {last.test.instances:,} held-out instances "
            f"(majority class {last.test.majority_rate:.3f}), with {counted(last.decisions, 'decision')}."
        )
        if last.test.recall is not None:
            click.echo(
                f"Positive class: recall {last.test.recall:.3f}, precision {figure(last.test.precision)}."
            )
