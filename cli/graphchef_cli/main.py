"""The entry point: gathers the commands, and turns a user's mistake into one line and exit status 2."""

from __future__ import annotations

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from graphchef import GraphChefError, GraphChefWarning, __version__
from graphchef_cli import comparing, cooking, datasets, explaining, recipes
from graphchef_cli.printing import notify

MISTAKE, INTERRUPTED = 2, 130


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="graphchef")
def graphchef() -> None:
    """Turn a graph dataset into a recipe: a few small decision trees that a person can read.

    \b
    Start with:  graphchef cook ba-shapes -o run

    DATA is a path or a dataset's name. RECIPE is a recipe file or a run folder.
    """


for _command in (
    *(cooking.cook, cooking.train, cooking.distill, cooking.prune, cooking.refine),
    *(recipes.show, recipes.render, recipes.predict, recipes.score),
    *(explaining.explain, explaining.rename),
    *(cooking.evaluate, comparing.compare, datasets.inspect, datasets.datasets),
):
    graphchef.add_command(_command)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream's default may lack the trees' lines
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    with warnings.catch_warnings():
        warnings.simplefilter("default", GraphChefWarning)
        warnings.showwarning = _show_warning
        return _run(arguments)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return int(graphchef.main(arguments, "graphchef", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "graphchef"
        notify(f"Error: {' '.join(error.format_message().split())} See `{command} --help`.")
    except GraphChefError as error:
        notify(f"Error: {error}")
    except OSError as error:
        notify(
            f"Error: {error.filename or 'the output'}: {error.strerror or error}. Check the path and disk."
        )
    except click.Abort:
        notify("Interrupted.")
        return INTERRUPTED
    return MISTAKE


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    notify(f"Warning: {message}")
