"""The methods that can be compared, and their settings."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from torch_geometric.explain import ExplainerAlgorithm

from graphchef.errors import GraphChefError, listing
from graphchef.pyg import GraphChefExplainer
from graphchef_baselines import explainers
from graphchef_baselines.comparison.protocol import Protocol
from graphchef_baselines.explainers.probe import Embed

Maker = Callable[..., ExplainerAlgorithm]
GRAPHCHEF, CONTROLS = "graphchef", ("random", "degree")
METHODS: dict[str, Maker] = {
    GRAPHCHEF: GraphChefExplainer,
    "subgraphx": explainers.SubgraphX,
    "pgexplainer": explainers.PGExplainer,
    "coge": explainers.CoGE,
    "rgexplainer": explainers.RGExplainer,
    "gnnexplainer": explainers.GNNExplainer,
    "pgmexplainer": explainers.PGMExplainer,
    "gradient": explainers.GradientExplainer,
    "occlusion": explainers.OcclusionExplainer,
    "random": explainers.RandomExplainer,
    "degree": explainers.DegreeExplainer,
}
_PG = ("learning_rate", "epochs", "size", "entropy", "temperature", "noise")
# What the methods' authors use on these datasets.
PUBLISHED: dict[str, dict[str, dict[str, Any]]] = {
    "pgexplainer": {
        name: dict(zip(_PG, values, strict=False))
        for name, values in {
            "ba-shapes": (0.003, 10, 0.05, 1.0, (1.0, 0.05)),
            "ba-community": (0.003, 20, 0.05, 1.0, (1.0, 1.0), False),
            "tree-cycles": (0.003, 20, 0.0001, 0.01, (5.0, 5.0)),
            "tree-grid": (0.01, 30, 0.01, 1.0, (5.0, 5.0)),
            "ba-2motifs": (0.003, 10, 0.0, 0.0, (1.0, 1.0)),
            "mutagenicity": (0.01, 10, 0.01, 0.01, (5.0, 1.0)),
        }.items()
    },
    "subgraphx": {name: {"first": "high"} for name in ("ba-shapes", "ba-community", "ba-2motifs")},
    "rgexplainer": {"tree-grid": {"radius": 0.0}},
    "coge": {"reddit-binary": {"learning_rate": 0.01}},
}
EXPLAINED_CLASS = {"mutagenicity": "mutagen"}  # its ground truth is evidence for that class only
BUDGET = 2e7  # of SubgraphX at an effort of 1: a second or two for each instance
RG_BATCH, PGM_SAMPLES = 32, 500


def chosen_methods(given: str | Iterable[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    """By name: a built-in method's name, or a user's explainer or what makes one. The controls are added."""
    if given is None:
        given = list(METHODS)
    names = given.split(",") if isinstance(given, str) else given
    chosen = (
        dict(given)
        if isinstance(given, Mapping)
        else {name: name for each in names if (name := str(each).strip().lower())}
    )
    for name, method in chosen.items():
        if isinstance(method, str) and method not in METHODS:
            raise GraphChefError(f"Unknown method {method!r}. Choose from {listing(METHODS, len(METHODS))}.")
        if not isinstance(method, str) and not callable(method):
            raise GraphChefError(
                f"The method {name!r} must be a PyG ExplainerAlgorithm, or a function that makes one."
            )
    return chosen | {name: name for name in CONTROLS if name not in chosen}


def settings_of(method: str, dataset: str, protocol: Protocol, own: Mapping[str, Any]) -> dict[str, Any]:
    """The authors', with the costly ones scaled by the effort, and then the user's `own`."""
    effort = protocol.effort
    scaled: dict[str, dict[str, Any]] = {
        "subgraphx": {
            "budget": BUDGET * effort,
            "max_nodes": 1 - protocol.sparsity,
            "removal": protocol.removal,
        },
        "rgexplainer": {"batch_size": max(round(RG_BATCH * effort), 2)},
        "pgmexplainer": {"samples": max(round(PGM_SAMPLES * effort), 16)},
    }
    settings = {**scaled.get(method, {}), **PUBLISHED.get(method, {}).get(dataset.lower(), {}), **own}
    known = [name for name in inspect.signature(METHODS[method]).parameters if name not in ("args", "kwargs")]
    if unknown := [name for name in settings if name not in known]:
        raise GraphChefError(f"{method} has no setting {listing(unknown)}. Choose from {listing(known, 20)}.")
    METHODS[method](**settings)  # so that a bad value is refused before any work
    return settings


def made(
    method: Any, settings: Mapping[str, Any], seed: int, hops: int, embed: Embed | None
) -> ExplainerAlgorithm:
    """A fresh explainer. What makes one gets each of the further arguments that it names."""
    if isinstance(method, ExplainerAlgorithm):
        algorithm = copy.deepcopy(method)
        if hasattr(algorithm, "seed"):
            algorithm.seed = seed
        return algorithm
    maker = METHODS[method] if isinstance(method, str) else method
    offered = {"seed": seed, "hops": hops, "embed": embed, "verbose": False}
    takes = inspect.signature(maker).parameters
    return maker(**{name: value for name, value in offered.items() if name in takes} | dict(settings))
