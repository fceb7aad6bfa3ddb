"""Turn a graph dataset into a recipe: a few small decision trees that a person can read.

Names are imported when first used, so that predicting never waits for torch or scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphchef.attribution.explanation import Explanation, explain
    from graphchef.data.graphs import Graphs
    from graphchef.data.loading import load
    from graphchef.data.splits import Split
    from graphchef.errors import GraphChefError, GraphChefWarning
    from graphchef.recipe.recipe import Recipe
    from graphchef.workflow.cross_validation import evaluate
    from graphchef.workflow.estimator import GraphChefClassifier
    from graphchef.workflow.metrics import score
    from graphchef.workflow.rendering import render
    from graphchef.workflow.stages import distill, prune, refine, train

__version__ = "0.1.0"
__all__ = [
    "Explanation",
    "GraphChefClassifier",
    "GraphChefError",
    "GraphChefWarning",
    "Graphs",
    "Recipe",
    "Split",
    "distill",
    "evaluate",
    "explain",
    "load",
    "prune",
    "refine",
    "render",
    "score",
    "train",
]
_HOMES = {
    "Explanation": "attribution.explanation",
    "GraphChefClassifier": "workflow.estimator",
    "GraphChefError": "errors",
    "GraphChefWarning": "errors",
    "Graphs": "data.graphs",
    "Recipe": "recipe.recipe",
    "Split": "data.splits",
    "distill": "workflow.stages",
    "evaluate": "workflow.cross_validation",
    "explain": "attribution.explanation",
    "load": "data.loading",
    "prune": "workflow.stages",
    "refine": "workflow.stages",
    "render": "workflow.rendering",
    "score": "workflow.metrics",
    "train": "workflow.stages",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphchef' has no attribute {name!r}")
    return getattr(import_module(f"graphchef.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
