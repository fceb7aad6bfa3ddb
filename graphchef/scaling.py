"""Features as a matrix of numbers of like size, for the models that are not trees."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphchef.arrays import Array
from graphchef.colours import Colours


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises numeric features. A missing value becomes 0, and sets a flag if training data had gaps."""

    centre: Array
    spread: Array
    gaps: Array

    @classmethod
    def fit(cls, colours: Colours) -> Scaling:
        seen = colours[0].cover > 0
        matrix, cover = _feature_matrix(colours)[seen], colours[0].cover[seen]
        known = ~np.isnan(matrix)
        matrix[~known] = 0
        is_binary = ((matrix == 0) | (matrix == 1)).all(axis=0)
        unit = np.where(
            is_binary, 1, np.abs(matrix).max(axis=0, initial=0)
        )  # so that squares cannot overflow
        matrix /= unit
        total = np.maximum(cover @ known, 1)
        mean = cover @ matrix / total
        deviation = np.sqrt(cover @ ((matrix - mean) ** 2 * known) / total)
        spread = np.where(is_binary | (deviation == 0), 1, deviation)
        return cls(np.where(is_binary, 0, mean * unit), spread * unit, np.asarray(~known.all(axis=0)))

    def apply(self, colours: Colours) -> Array:
        matrix = _feature_matrix(colours)
        scaled = np.nan_to_num((matrix - self.centre) / self.spread).clip(-1e4, 1e4)
        return np.column_stack([scaled, np.isnan(matrix[:, self.gaps])])


def _feature_matrix(colours: Colours) -> Array:
    """A column per number (NaN where missing) and per category; one constant if there are no features."""
    columns = [
        values[:, None] == np.arange(len(feature.categories)) if feature.kind == "categorical" else values
        for feature, values in zip(colours.encoding.features, colours.features, strict=True)
    ]
    return np.column_stack(columns).astype(np.float64) if columns else np.ones((len(colours[0]), 1))
