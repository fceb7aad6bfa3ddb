"""What each stage achieved, as values and as tables of text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

from graphchef.workflow.metrics import Metrics

STAGES = ("dish", "distilled", "pruned", "refined")
METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced",
    "roc_auc": "ROC AUC",
    "majority_rate": "majority",
}
Rows = list[list[str]]  # the header first


@dataclass(frozen=True)
class StageReport:
    train: Metrics
    validation: Metrics
    test: Metrics | None
    decisions: int | None  # None for the dish
    states: list[int]  # the encoder's, then each layer's
    seconds: float

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> StageReport:
        """Raises KeyError, TypeError or ValueError if they are not a report's."""
        train, validation, test = (
            fields[part] and Metrics(**fields[part]) for part in ("train", "validation", "test")
        )
        report = cls(train, validation, test, fields["decisions"], fields["states"], fields["seconds"])
        figures = [report.decisions, *astuple(train), *astuple(validation), *(astuple(test) if test else ())]
        if not all(isinstance(each, int | float | None) for each in figures):
            raise ValueError(figures)
        return report


def figure(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def stage_table(reports: Mapping[str, StageReport]) -> Rows:
    """Accuracy on each part of the split, and the other metrics on test data."""
    others = list(METRIC_TITLES)[1:]
    rows = [
        [
            "stage",
            "decisions",
            "train",
            "validation",
            "test",
            *(f"test {METRIC_TITLES[key]}" for key in others),
        ]
    ]
    for stage, report in reports.items():
        accuracies = (
            part.accuracy if part else None for part in (report.train, report.validation, report.test)
        )
        on_test = (getattr(report.test, key, None) for key in others)
        rows.append([stage, figure(report.decisions, 0), *map(figure, (*accuracies, *on_test))])
    return rows


def fold_table(stages: Mapping[str, Mapping[str, Any]]) -> Rows:
    """The "stages" of a cross-validation."""
    titles = METRIC_TITLES | {"decisions": "decisions", "layers": "layers", "seconds": "seconds"}

    def cell(figures: Mapping[str, Any], key: str) -> str:
        mean, deviation = (
            figure(figures[each], 3 if key in METRIC_TITLES else 1) for each in (key, f"{key}_std")
        )
        return (
            mean
            if deviation == "-" or key in ("majority_rate", "layers", "seconds")
            else f"{mean} ± {deviation}"
        )

    rows = ([stage, *(cell(figures, key) for key in titles)] for stage, figures in stages.items())
    return [["model", *titles.values()], *rows]
