"""What graphchef is measured against: reference models, post-hoc explainers, and the comparison."""

from graphchef_baselines.comparison.compare import compare
from graphchef_baselines.comparison.result import Comparison

__all__ = ["Comparison", "compare"]
