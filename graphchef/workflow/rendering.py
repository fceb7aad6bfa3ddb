"""Rendering a recipe with its scores and examples: on its own, with data, or as part of a run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphchef.data.graphs import UNLABELLED, Graphs
from graphchef.data.splits import Split
from graphchef.errors import GraphChefError, require_type, warn
from graphchef.files import write_atomically
from graphchef.recipe.outline import majority_rate
from graphchef.recipe.qualities import nouns_of
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.text import counted, printable
from graphchef.report.formats import WITH_EXAMPLES, content_of, format_of
from graphchef.workflow.metrics import Metrics, score_fitting
from graphchef.workflow.reports import stage_table
from graphchef.workflow.run_folder import RunFolder, fingerprint

if TYPE_CHECKING:
    from graphchef.report.subject import Scores, Subject

Paths = Sequence[str | os.PathLike[str]]


def render(
    recipe: Recipe, path: str | os.PathLike[str], *, data: Any = None, split: Split | None = None
) -> None:
    """Write `recipe` as .pdf, .html, .svg, .png, .dot or .md, as the suffix of `path` says.

    With `data`, documents get scores and real examples. Give the `split` that the recipe was cooked with as
    well, and the scores are those of its test part.
    """
    require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
    format_of(path)
    if split is not None:
        require_type("split", split, Split, "Make one with Split(train, validation, test).")
        if data is None:
            raise GraphChefError("A split needs the data that it divides. Give that as `data`.")
    _write(_subject(recipe, None if data is None else recipe.fitting(data), split), [path])


def render_run(
    run: RunFolder, recipe: Recipe, paths: Paths, graphs: Graphs | None = None, *, examples: bool = True
) -> None:
    """Render the run's recipe, or a level of it, with the run's data unless other `graphs` are given."""
    reports = run.delivered_reports() if recipe == Recipe.load(run.path) else {}
    is_wanted = (examples or not reports) and any(format_of(path) in WITH_EXAMPLES for path in paths)
    if graphs is None and is_wanted:
        try:
            graphs = run.data()
        except GraphChefError as error:
            warn(f"There will be no {'examples' if examples else 'test scores'}. {error}")
    is_own = graphs is not None and fingerprint(graphs) == run.settings()[0].fingerprint
    test = [*reports.values()][-1].test if reports else None
    subject = _subject(
        recipe, graphs, run.split() if is_own else None, test, stage_table(reports) if reports else ()
    )
    _write(subject if examples else replace(subject, graphs=None, held_out=None), paths)


def _write(subject: Subject, paths: Paths) -> None:
    for path in paths:
        write_atomically(Path(path), content_of(subject, format_of(path)))


def _subject(
    recipe: Recipe,
    graphs: Graphs | None,
    split: Split | None,
    test: Metrics | None = None,
    stages: Sequence[Sequence[str]] = (),
) -> Subject:
    """`test` are the recipe's scores on its test data, if they are known."""
    from graphchef.report.subject import Subject

    held_out, given = None, None
    if graphs is not None and split is not None:
        split.check(graphs)
        held_out = graphs[split.test] if len(split.test) else None
        graphs = graphs[np.sort(np.concatenate([split.train, split.validation]))]
        test = test or (None if held_out is None else score_fitting(recipe, held_out))
    elif graphs is not None and not test and (graphs.labels != UNLABELLED).any():
        given = graphs
    scores = _scores(recipe, test, given)._replace(stages=stages)
    return Subject(recipe, scores, graphs, held_out, is_training=split is not None)


def _scores(recipe: Recipe, test: Metrics | None, given: Graphs | None) -> Scores:
    """Those on test data, or else on the labelled data `given`, or else what the recipe itself records."""
    from graphchef.report.subject import Figure, Scores, is_edited

    _, noun = nouns_of(recipe.encoding, recipe.task)
    if test:
        metrics, part = test, "test "
        basis = f"Scored on {counted(test.instances, f'held-out {noun}')}, unseen in cooking."
    elif given is not None:
        metrics, part = score_fitting(recipe, given), ""
        basis = (
            f"Scored on {counted(metrics.instances, noun)} of {printable(given.name)}. "
            "These are test scores only if the recipe was cooked from other data."
        )
    elif is_edited(recipe):
        return Scores(
            [Figure(f"{majority_rate(recipe):.1%}", "majority rate")],
            "The recipe has been edited, so its accuracy is not known. Labelled data would give it.",
        )
    else:
        right = sum(rule.counts[recipe.class_of(rule)] for rule in recipe.rules if rule.cover)
        figures = [
            Figure(f"{right / max(recipe.decoder.cover, 1):.1%}", "training accuracy"),
            Figure(f"{majority_rate(recipe):.1%}", "majority rate"),
        ]
        trained = counted(recipe.decoder.cover, noun)
        return Scores(
            figures,
            f"No test data is at hand. This is on the {trained} that made the recipe, so expect less.",
        )
    figures = [
        Figure(f"{metrics.accuracy:.1%}", f"{part}accuracy"),
        Figure(f"{metrics.majority_rate:.1%}", "majority rate"),
        Figure(f"{metrics.balanced_accuracy:.1%}", "balanced accuracy"),
        *([] if metrics.roc_auc is None else [Figure(f"{metrics.roc_auc:.3f}", "ROC AUC")]),
    ]
    majority = " Always giving the commonest class would score the majority rate."
    return Scores(figures, basis + majority, test.accuracy if test else None)
