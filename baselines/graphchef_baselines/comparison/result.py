"""`Comparison`: what was measured, and how."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from graphchef.files import write_atomically
from graphchef.workflow.cross_validation import summarise_folds
from graphchef_baselines.comparison import tables
from graphchef_baselines.comparison.trial import Arena

OF_TRIALS = ("auc", "fit_seconds")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`trials` has, for each method, a result per seed, with every instance's scores."""

    arena: Arena
    trials: Mapping[str, list[dict[str, Any]]]
    settings: Mapping[str, Mapping[str, Any]]
    models: Mapping[str, dict[str, Any] | None]

    def to_dict(self) -> dict[str, Any]:
        """What `graphchef compare --json` prints."""
        return json.loads(json.dumps(self._summary))  # type: ignore[no-any-return]

    @cached_property
    def _summary(self) -> dict[str, Any]:
        arena = self.arena
        rows = arena.graphs.input_rows
        protocol = asdict(arena.protocol) | {
            "hops": arena.protocol.hops if arena.graphs.task == "node" else None,
            "sparsities": arena.protocol.sparsities,
            "instances": rows[arena.chosen.scored].tolist(),
            "learnt_from": rows[arena.chosen.learnt_from].tolist(),
            "contrasted": len(arena.chosen.contrasted),
            "ground_truth": arena.marks is not None,
        }
        methods = {
            name: _summarised(trials) | {"settings": self.settings[name]}
            for name, trials in self.trials.items()
        }
        return {
            "dataset": arena.graphs.name,
            "task": arena.graphs.task,
            "protocol": protocol,
            **self.models,
            "methods": methods,
        }

    def to_markdown(self) -> str:
        return tables.markdown(self._summary)

    def to_latex(self) -> str:
        return tables.latex(self._summary)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, every instance's scores and the pictures."""
        from graphchef_baselines.comparison import pictures, plots

        contents = {
            "comparison.json": json.dumps(self._summary, indent=2) + "\n",
            "comparison.csv": tables.summary_csv(self._summary),
            "comparison.md": self.to_markdown(),
            "comparison.tex": self.to_latex(),
            "instances.csv": tables.instances_csv(self.arena, self.trials),
            "scores.csv": tables.scores_csv(self.arena, self.trials),
        }
        for name, content in contents.items():
            write_atomically(Path(folder, name), content)
        for kind in ("pdf", "png"):
            write_atomically(Path(folder, f"fidelity.{kind}"), plots.fidelity_plot(self._summary, kind))
            write_atomically(
                Path(folder, f"instance.{kind}"), pictures.instance_picture(self.arena, self.trials, kind)
            )

    def __str__(self) -> str:
        return tables.text(self._summary)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __repr__(self) -> str:
        return f"Comparison({self.arena.graphs.name!r}, methods={list(self.trials)})"


def _summarised(trials: list[dict[str, Any]]) -> dict[str, Any]:
    """Means over the instances, then their mean and deviation over the seeds."""
    if stopped := next((each for each in trials if each["status"] != "done"), None):
        return (
            stopped
            | {"explains": None, "curve": None}
            | summarise_folds([dict.fromkeys(tables.METRICS)], "seed")
        )
    per_seed = [
        {
            key: each[key] if key in OF_TRIALS else _mean(record[key] for record in each["instances"])
            for key in tables.METRICS
        }
        for each in trials
    ]
    plus, minus = np.mean(
        [record["curve"] for each in trials for record in each["instances"]], axis=0
    ).tolist()
    curve = {"fidelity_plus": plus, "fidelity_minus": minus}
    return {
        "status": "done",
        "reason": None,
        "explains": trials[0]["explains"],
        "curve": curve,
    } | summarise_folds(per_seed, "seed")


def _mean(values: Any) -> float | None:
    known = [each for each in values if each is not None]
    return float(np.mean(known)) if known else None
