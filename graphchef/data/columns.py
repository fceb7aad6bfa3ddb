"""Raw values as columns, classes and splits, the same way for every reader."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import TEST, TRAIN, UNUSED, VALIDATION, Column, encode_labels
from graphchef.data.remembering import BAD_LABELS
from graphchef.errors import GraphChefError


def is_whole(values: Array) -> Array:
    if values.dtype.kind != "f":
        return np.full(values.shape, values.dtype.kind in "iu")
    return np.asarray(np.isfinite(values) & (values == np.floor(values)))


def unnamed_columns(matrix: Array) -> tuple[Column, ...]:
    """The columns x0, x1, ... of a matrix with a row per node."""
    return tuple(Column(f"x{index}", values) for index, values in enumerate(np.ascontiguousarray(matrix.T)))


def categorical(name: str, values: Any) -> Column:
    return Column(name, *encode_labels(values))


def class_labels(where: str, y: Array) -> tuple[Array, tuple[str, ...]]:
    """Labels and classes from one value per instance, None or NaN where there is none."""
    if y.ndim > 1 and y.size != len(y):
        raise GraphChefError(
            f"{where} has {y.size // len(y):,} values for each instance, as multi-task or one-hot labels do. "
            "Give one class for each instance."
        )
    y = y.reshape(-1)
    numbers = y if y.dtype != object else np.array([v for v in y if isinstance(v, float | np.floating)])
    if numbers.dtype.kind == "f" and (odd := ~is_whole(numbers) & ~np.isnan(numbers)).any():
        raise GraphChefError(
            f"{where} holds {numbers[odd][0]:g}, which is not a class, and recipes do not do regression. "
            "Turn the values into classes first."
        )
    return encode_labels(y.astype(np.float64) if y.dtype.kind == "f" else y)


def labels_or_fault(
    read: Callable[[], tuple[Array | None, tuple[str, ...]]],
) -> tuple[Array | None, tuple[str, ...], dict[str, str]]:
    """The labels and classes that `read` gives, or else none and, for `Graphs.reading`, why it refused.

    Predicting uses no labels, so a reader leaves their faults for `load` and `Graphs.check_target` to raise.
    """
    try:
        return *read(), {}
    except GraphChefError as error:
        return None, (), {BAD_LABELS: str(error)}


def split_of(masks: Sequence[Array]) -> Array:
    """Split codes from the masks of the training, validation and test instances."""
    return np.select(masks, [TRAIN, VALIDATION, TEST], UNUSED)


def split_note(split: Array) -> str:
    train, validation, test = (int((split == part).sum()) for part in (TRAIN, VALIDATION, TEST))
    return f"The data comes with a split: {train:,} training, {validation:,} validation and {test:,} test."
