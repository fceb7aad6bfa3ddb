"""Which instances train, validate and test."""

from __future__ import annotations

from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, VALIDATION, Graphs
from graphchef.data.grouping import count_divided, group_folds, set_groups_aside
from graphchef.data.loading import load
from graphchef.errors import GraphChefError, listing, warn

TEST_SHARE = 0.1
VALIDATION_SHARE = 0.2  # of what is not test data
PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of instances in a `Graphs`. Nothing is fitted to or chosen by those in `test`."""

    train: Array
    validation: Array
    test: Array = field(default_factory=lambda: np.zeros(0, np.int64))

    def __post_init__(self) -> None:
        for part in PARTS:
            given = np.asarray(getattr(self, part))
            if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
                raise GraphChefError(f"A split's {part} part must be a list of positions or a mask.")
            positions = np.flatnonzero(given) if given.dtype == bool else given.astype(np.int64)
            object.__setattr__(self, part, positions)

    @classmethod
    def random(cls, graphs: Any, *, seed: int = 0, test: float = TEST_SHARE) -> Split:
        """A stratified split of what has a label, with the share `test` held out. Groups stay whole.

        `graphs` is a `Graphs`, or anything that `graphchef.load` reads.
        """
        if not isinstance(test, Real) or not 0 <= test < 1:
            raise GraphChefError(f"The test share must be a number, at least 0 and below 1, not {test}.")
        require_classes(graphs := _loaded(graphs))
        labelled = np.flatnonzero(graphs.labels != UNLABELLED)
        split = cls.around(graphs, *_divide(graphs, labelled, test, seed), seed)
        if not len(split.validation) and len(cls.around(graphs, labelled, labelled[:0], seed).validation):
            raise GraphChefError(
                f"A test share of {test:g} leaves only {len(split.train):,} of the {len(labelled):,} "
                f"labelled {graphs.task}s to train and validate. Lower it with --test-share."
            )
        return split

    @classmethod
    def around(cls, graphs: Graphs, rest: Array, test: Array, seed: int) -> Split:
        """Keep `test` as it is, and draw the validation instances from `rest`."""
        return cls(*_divide(graphs, rest, VALIDATION_SHARE, seed), test)

    @classmethod
    def given(cls, graphs: Any, *, seed: int = 0) -> Split:
        """The split that came with the data. Without a validation part, one is drawn from training."""
        if (graphs := _loaded(graphs)).given_split is None:
            raise GraphChefError(f"{graphs.name} comes with no split of its own. Use a random one.")
        parts = np.where(graphs.labels == UNLABELLED, -1, graphs.given_split)
        train, validation, test = (np.flatnonzero(parts == part) for part in (TRAIN, VALIDATION, TEST))
        warn_if_divided(graphs, [train, validation, test])
        return cls(train, validation, test) if len(validation) else cls.around(graphs, train, test, seed)

    def to_lists(self) -> dict[str, list[int]]:
        return {part: getattr(self, part).tolist() for part in PARTS}

    def check(self, graphs: Graphs) -> None:
        require_classes(graphs)
        used = np.concatenate([self.train, self.validation, self.test])
        if len(outside := used[(used < 0) | (used >= len(graphs))]):
            raise GraphChefError(
                f"The split names position {outside[0]}, but {graphs.name} has 0 to {len(graphs) - 1}. "
                "Use the split with the data that it was made for."
            )
        if len(repeated := np.flatnonzero(np.bincount(used) > 1)):
            raise GraphChefError(f"The split names position {repeated[0]} twice. Put it in one part only.")
        if len(unlabelled := used[graphs.labels[used] == UNLABELLED]):
            raise GraphChefError(
                f"The split names position {unlabelled[0]}, which has no label. Leave it out of the split."
            )
        if len(np.unique(graphs.labels[self.train])) < 2:
            raise GraphChefError("The training data has fewer than two classes. Put more data in it.")
        if not len(self.validation):
            raise GraphChefError(
                f"No {graphs.task} is left for validation beside the {len(self.train)} that train. "
                f"Label more {graphs.task}s."
            )


def _loaded(data: Any) -> Graphs:
    return data if isinstance(data, Graphs) else load(data)


def _check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise GraphChefError(f"The seed must be a whole number from 0 to {2**32 - 1:,}, not {seed!r}.")


def require_classes(graphs: Graphs) -> None:
    graphs.check_target()
    present = [name for name, count in zip(graphs.classes, graphs.class_counts, strict=True) if count]
    if not present:
        raise GraphChefError(f"{graphs.name} has no labels. Label some {graphs.task}s with their classes.")
    if len(present) == 1:
        remedy = "Give another --threshold, or add" if "threshold" in graphs.reading else "Add"
        raise GraphChefError(
            f"{graphs.name} has only one class, {listing(present)}. {remedy} {graphs.task}s of another class."
        )


def warn_if_divided(graphs: Graphs, parts: list[Array]) -> None:
    if graphs.groups is not None and (n := count_divided(graphs.groups, parts)):
        members = "groups" if graphs.smiles is None else "groups or repeated molecules"
        warn(f"The given split is kept, but it divides {members} ({n:,}), which can flatter the scores.")


def _divide(graphs: Graphs, pool: Array, share: float, seed: int) -> tuple[Array, Array]:
    _check_seed(seed)
    if graphs.groups is None:
        return set_aside(graphs.labels, pool, share, seed)
    return set_groups_aside(graphs.labels, graphs.groups, pool, share, seed)


def set_aside(labels: Array, pool: Array, share: float, seed: int) -> tuple[Array, Array]:
    """Divide `pool` into the rest and about `share` of each class. Every class keeps a member in the rest."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(pool)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    spare = np.delete(by_class, np.unique(labels[by_class], return_index=True)[1])
    wanted = min(len(spare), int(np.ceil(round(share * len(pool), 6))))
    aside = spare[((np.arange(wanted) + 0.5) * len(spare) / max(wanted, 1)).astype(np.int64)]
    return np.setdiff1d(pool, aside), np.sort(aside)


def folds_of(graphs: Graphs, folds: int, seed: int) -> list[Split]:
    """`StratifiedKFold(folds, shuffle=True, random_state=seed)` over the labelled instances in order.

    Data with groups gets `StratifiedGroupKFold` instead.
    """
    from sklearn.model_selection import StratifiedKFold

    require_classes(graphs)
    _check_seed(seed)
    if not isinstance(folds, Integral):
        raise GraphChefError(f"The number of folds must be a whole number, not {folds!r}.")
    if folds < 2:
        raise GraphChefError(f"Cross-validation needs at least 2 folds, not {folds}.")
    fewest, name = min(
        (count, name) for count, name in zip(graphs.class_counts, graphs.classes, strict=True) if count
    )
    if fewest < folds:
        remedy = f"Use --folds {fewest}, or label" if fewest > 1 else "Label"
        raise GraphChefError(
            f"Class {name!r} has only {fewest} of the {graphs.task}s, fewer than the {folds} folds. "
            f"{remedy} more {graphs.task}s of that class."
        )
    labelled = np.flatnonzero(graphs.labels != UNLABELLED)
    labels = graphs.labels[labelled]
    if graphs.groups is None:
        parts = StratifiedKFold(folds, shuffle=True, random_state=seed).split(labelled, labels)
    else:
        parts = group_folds(labels, graphs.groups[labelled], folds, seed)
    return [Split.around(graphs, labelled[rest], labelled[test], seed) for rest, test in parts]
