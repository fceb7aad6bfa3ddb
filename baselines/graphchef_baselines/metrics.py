"""Judging explanations, whichever method made them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from graphchef.arrays import Array
from graphchef.errors import GraphChefError

TIE = 1e-9  # relative: scores this close differ only by rounding


def precision(scores: ArrayLike, truth: ArrayLike) -> float:
    """The share of the ground truth among the `n` items of largest magnitude, `n` being its size.

    Items tied for the last places count by their expected value, so equal scores do as well as chance.
    """
    sizes, is_true = np.abs(np.asarray(scores, float)).ravel(), np.asarray(truth, bool).ravel()
    if sizes.shape != is_true.shape or not is_true.any() or not np.isfinite(sizes).all():
        raise GraphChefError("Precision needs a finite score for each item, and at least one true item.")
    n = int(is_true.sum())
    last = np.partition(sizes, -n)[-n]
    is_tied = np.isclose(sizes, last, rtol=TIE, atol=0)
    is_above = (sizes > last) & ~is_tied
    return float(is_true[is_above].sum() + (n - is_above.sum()) * is_true[is_tied].mean()) / n


def pooled_auc(scored: Sequence[tuple[Array, Array]]) -> float | None:
    """One ROC AUC over the scores and truths of all instances. None unless some are true and some false."""
    from sklearn.metrics import roc_auc_score

    if not scored:
        return None
    scores, truth = map(np.concatenate, zip(*scored, strict=True))
    return float(roc_auc_score(truth, scores)) if 0 < truth.sum() < len(truth) else None
