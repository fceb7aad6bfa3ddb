"""The commands that fit: cook, its stages, and evaluate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import graphchef
from graphchef import progress
from graphchef.settings import Settings
from graphchef_cli import options
from graphchef_cli.printing import notify, print_json, print_stages, print_table

new_run = options.together(
    click.argument("data"),
    click.option(
        "-o", "--output", type=options.path, required=True, metavar="RUN", help="The run folder to write."
    ),
    click.option("--force", is_flag=True, help="Replace the run that is in that folder."),
    options.reading,
    click.option(
        "--split",
        metavar="random|scaffold|given|FILE",
        help="Stratified (the default), by scaffold, the data's own, or an earlier run's split.csv.",
    ),
    click.option("--test-share", type=float, help="The share that a random split holds out.  [default: 0.1]"),
    options.training,
)


@click.command()
@new_run
@options.no_refine
@options.refining
@options.quiet
def cook(output: Path, **choices: Any) -> None:
    """Train, distill, prune, refine and render, then print the recipe."""
    _start(output, cook=True, **choices)
    _print_recipe(output)


@click.command()
@new_run
@options.quiet
def train(output: Path, **choices: Any) -> None:
    """Train a dish GNN and start a run folder."""
    _start(output, cook=False, **choices)
    _print_next(output)


@click.command()
@click.argument("run", type=options.path)
@options.moved_data
@click.option("--seed", type=int, help="Breaks ties between equally good tests.  [default: the run's]")
@options.quiet
def distill(run: Path, data: str | None, seed: int | None, **moved: Any) -> None:
    """Turn the run's dish into trees."""
    from graphchef.workflow.run_folder import RunFolder
    from graphchef.workflow.runs import distill_run

    with _resumable(run):
        distill_run(RunFolder(run), data, tree_seed=seed, **moved)
    _print_next(run)


@click.command()
@click.argument("run", type=options.path)
@options.moved_data
@options.scoring
@options.criterion
@options.quiet
def prune(run: Path, data: str | None, **choices: Any) -> None:
    """Prune the run's trees, then print the recipe. Options that are left out stay as the run has them."""
    from graphchef.workflow.run_folder import RunFolder
    from graphchef.workflow.runs import prune_run

    with _resumable(run):
        prune_run(RunFolder(run), data, **choices)
    _print_recipe(run)


@click.command()
@click.argument("run", type=options.path)
@options.moved_data
@options.refining
@click.option("--seed", "refine_seed", type=int, help="Seeds the search.  [default: the run's]")
@options.quiet
def refine(run: Path, data: str | None, **choices: Any) -> None:
    """Improve the run's pruned recipe against the labels, then print it."""
    from graphchef.workflow.run_folder import RunFolder
    from graphchef.workflow.runs import refine_run

    with _resumable(run):
        refine_run(RunFolder(run), data, **choices)
    _print_recipe(run)


@click.command()
@click.argument("data")
@options.reading
@click.option(
    "--split", type=click.Choice(["random", "scaffold"]), help="scaffold: a scaffold stays in one fold."
)
@click.option("--baselines", is_flag=True, help="Also run the reference models, on the same folds.")
@click.option("--folds", type=int, default=10, show_default=True, help="The number of stratified folds.")
@click.option("--only-folds", metavar="0,1", help="Run only these of the folds, counted from 0.")
@click.option(
    "-o", "--output", "folder", type=options.path, metavar="FOLDER", help="Keep the finished folds here."
)
@options.workers
@options.training
@options.no_refine
@options.refining
@options.as_json
@options.quiet
def evaluate(
    data: str, split: str | None, only_folds: str | None, baselines: bool, as_json: bool, **choices: Any
) -> None:
    """Cross-validate every stage."""
    from graphchef.workflow.reports import fold_table
    from graphchef.workflow.splitting import scaffolded

    try:
        chosen = None if only_folds is None else [int(fold) for fold in only_folds.split(",")]
    except ValueError:
        raise click.UsageError(f"--only-folds takes numbers such as 0,1, not {only_folds!r}.") from None
    graphs = options.read(lambda: graphchef.load(data, **options.take_reading(choices)))
    graphs = scaffolded(graphs) if split == "scaffold" else graphs
    given = {name: value for name, value in choices.items() if value is not None}
    result = graphchef.evaluate(graphs, only_folds=chosen, **given)
    if baselines:
        from graphchef.workflow.cross_validation import chosen_folds
        from graphchef_baselines.references import evaluate_references

        folds, where = (
            given.pop("folds"),
            {key: given.pop(key) for key in ("jobs", "scheduler", "folder") if key in given},
        )
        settings = Settings.of(**given)
        splits = list(chosen_folds(graphs, folds, chosen, settings.seed).values())
        result["baselines"] = evaluate_references(graphs, splits, settings=settings, **where)
    if as_json:
        print_json(result)
        return
    click.echo(f"On test data: mean ± deviation over {len(result['only_folds'])} of {result['folds']} folds")
    print_table(fold_table(result["stages"] | result.get("baselines", {})))


def _start(
    output: Path,
    *,
    cook: bool,
    data: str,
    force: bool,
    split: str | None,
    test_share: float | None,
    **choices: Any,
) -> None:
    from graphchef.workflow.run_folder import RunFolder
    from graphchef.workflow.splitting import split_for

    run, reading = RunFolder(output), options.take_reading(choices)
    settings = Settings.of(**choices)
    run.check_free(force)
    graphs = options.read(lambda: graphchef.load(data, **reading))
    how = split or ("given" if "split_column" in reading else "random")
    parts = split_for(graphs, how, seed=settings.seed, test_share=test_share)

    from graphchef.workflow.pipeline import Pipeline
    from graphchef.workflow.runs import source_of, start_run

    pipeline = Pipeline(graphs, parts, settings)
    progress.say(
        f"Split the {graphs.task}s: {len(parts.train):,} train, {len(parts.validation):,} validate, "
        f"{len(parts.test):,} test"
    )
    with _resumable(output):
        start_run(run, source_of(data, reading, graphs), pipeline, force=force, cook=cook)


@contextmanager
def _resumable(path: Path) -> Iterator[None]:
    """On Ctrl-C, say what the run holds."""
    from graphchef.workflow.run_folder import RunFolder

    try:
        yield
    except KeyboardInterrupt:
        run = RunFolder(path)
        held = f"holds the stages {', '.join(run.finished())}. Next: {run.next_command()}"
        notify(f"{path} {held if run.finished() else 'holds no finished stage.'}")
        raise


def _print_recipe(path: Path) -> None:
    from graphchef.recipe.writing import RECIPE_FILE
    from graphchef.workflow.run_folder import DOCUMENTS, RunFolder

    progress.say(f"Wrote {path / RECIPE_FILE}, {' and '.join(str(path / name) for name in DOCUMENTS)}")
    click.echo(f"{graphchef.Recipe.load(path)}\n")
    print_stages(RunFolder(path))


def _print_next(path: Path) -> None:
    from graphchef.workflow.run_folder import RunFolder

    print_stages(RunFolder(path))
    progress.say(f"Next: {RunFolder(path).next_command()}")
