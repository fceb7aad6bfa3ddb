"""What graphchef is measured against: reference models, post-hoc explainers, and the comparison.

Names are imported when first used, since they need torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphchef_baselines.comparison.compare import compare
    from graphchef_baselines.comparison.result import Comparison

__all__ = ["Comparison", "compare"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'graphchef_baselines' has no attribute {name!r}")
    return getattr(import_module("graphchef_baselines.comparison.compare"), name)
