"""Everything that a user can choose about cooking, and the presets."""

from __future__ import annotations

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from graphchef.errors import GraphChefError, listing

SCORINGS = ("auto", "accuracy", "balanced")
CRITERIA = ("both", "training", "validation")
MAX_LAYERS = 12
MAX_STATES = 256
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "first_shape": (5, 10),
        "epochs": 1500,
        "patience": 100,
        "learning_rate": 0.01,
        "noise": 1.0,
        "batch_size": 128,
        "compress": False,
        "log_counts": False,
        "learn_encoder": True,
        "holdout": True,
        "scoring": "accuracy",
    },
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    tree_seed: int | None = None  # breaks ties in distilling; None: `seed`
    refine_seed: int | None = None  # likewise, for refinement
    device: str = "cpu"
    layers: int | None = None  # None: chosen on validation data
    states: int | None = None  # likewise
    first_shape: tuple[int, int] | None = None  # layers and states to start from, instead of deepening
    epochs: int = 600  # at most, for each network
    patience: int = 100  # epochs without a better validation loss
    learning_rate: float = 0.02
    noise: float = 0.3  # scale of the Gumbel noise
    batch_size: int | None = None  # graphs; None: all at once, unless they have very many colours
    compress: bool = True  # False: train node by node, so that each draws its own noise
    log_counts: bool = True  # the network sees log(1 + count), which tames hubs and keeps every order
    learn_encoder: bool = False  # even where the few kinds of node could be the first states
    holdout: bool = False  # stop early on half of the validation data, and prune on the other half
    scoring: str = "auto"  # see `class_weights`
    criterion: str = "both"  # the data on which a cut must be lossless
    refine: bool = True
    effort: float = 1.0  # scales refinement's steps
    max_decisions: int | None = None  # in the refined recipe

    @classmethod
    def of(cls, preset: str = "default", **choices: Any) -> Settings:
        """A preset, with every choice that is not None in place of its own."""
        _one_of("preset", preset, tuple(PRESETS))
        for name in choices:
            _one_of("setting", name, tuple(field.name for field in fields(cls)))
        return cls(**PRESETS[preset] | {name: value for name, value in choices.items() if value is not None})

    def __post_init__(self) -> None:
        _one_of("scoring", self.scoring, SCORINGS)
        _one_of("criterion", self.criterion, CRITERIA)
        for name, least, most in (
            ("seed", 0, 2**32 - 1),
            ("tree_seed", 0, 2**32 - 1),
            ("refine_seed", 0, 2**32 - 1),
            ("layers", 0, MAX_LAYERS),
            ("states", 2, MAX_STATES),
            ("epochs", 1, 10**6),
            ("max_decisions", 0, 10**6),
            ("patience", 1, 10**6),
            ("batch_size", 2, 10**9),
        ):
            value = getattr(self, name)
            if value is None and name in (
                "tree_seed",
                "refine_seed",
                "layers",
                "states",
                "batch_size",
                "max_decisions",
            ):
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise GraphChefError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
            object.__setattr__(self, name, int(value))
        for name in ("learning_rate", "noise", "effort"):
            if not isinstance(value := getattr(self, name), Real) or not 0 <= float(value) <= 100:
                raise GraphChefError(f"{name} must be a number from 0 to 100, not {value!r}.")
        if not self.refine and self.max_decisions is not None:
            raise GraphChefError(
                "Only refinement can hold to a number of decisions. Refine, or pick a level."
            )
        if self.first_shape is not None:
            object.__setattr__(self, "first_shape", tuple(self.first_shape))


def _one_of(what: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise GraphChefError(f"Unknown {what} {value!r}. Choose from {listing(allowed, most=len(allowed))}.")
