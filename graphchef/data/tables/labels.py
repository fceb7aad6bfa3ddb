"""A table's target, split and group columns."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphchef.arrays import Array
from graphchef.data import remembering
from graphchef.data.graphs import TEST, TRAIN, UNLABELLED, UNUSED, VALIDATION
from graphchef.data.names import key_of
from graphchef.data.options import Options
from graphchef.data.tables import classes, qualifiers
from graphchef.data.tables.cells import MISSING, NO_VALUE, categories_of
from graphchef.data.tables.kinds import Profile, is_id_name
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing, warn

TARGET_NAMES = ("target", "label", "labels", "class", "y")
SPLIT_NAMES = ("split", "set", "subset", "partition")
PARTS = {
    **dict.fromkeys(("train", "training", "trn"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "tst", "holdout"), TEST),
    **dict.fromkeys(("unused", *NO_VALUE), UNUSED),
}
MOST_GUESSED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Labelling:
    """The arrays have an entry for each row of the table."""

    labels: Array
    classes: tuple[str, ...]
    positive: str | None
    given_split: Array | None
    groups: Array | None
    used: tuple[str, ...]  # the columns that these came from
    reading: Mapping[str, str]
    notes: tuple[str, ...]


def read_labels(table: Table, options: Options, *, reserved: Collection[str]) -> Labelling:
    """`reserved` are the columns that have another job, such as ids, and are not guessed to be the target.

    Where the target is left open, the rows are unlabelled, since predicting needs none. The reason is then
    in `reading`, and `Graphs.check_target` raises it for whatever needs labels.
    """
    ignored = [table.find(name, "--ignore") for name in options.ignore]
    free = [name for name in table.names if name not in reserved and name not in ignored]
    split = _split_column(table, options, free)
    group = options.group and table.find(options.group, "--group")
    target, reading, notes = _target(table, options, [name for name in free if name not in (split, group)])
    if target is not None and target in (*reserved, *ignored, split, group):
        raise GraphChefError(f"The column {target!r} cannot be the target and have another job. Choose one.")
    found = Labelling(
        labels=np.full(len(table), UNLABELLED, np.int32),
        classes=(),
        positive=None,
        given_split=_split(Profile(table, split)) if split else None,
        groups=_groups(Profile(table, group)) if group else None,
        used=tuple(name for name in (target, split, group) if name),
        reading=reading,
        notes=notes,
    )
    if found.given_split is not None:
        sizes = [int((found.given_split == part).sum()) for part in (TRAIN, VALIDATION, TEST)]
        note = "The column {!r} gives a split: {:,} training, {:,} validation and {:,} test."
        found = replace(found, notes=(*notes, note.format(split, *sizes)))
    if target is None:
        return found
    try:
        if _threshold(options) is not None:
            table, found = _qualified(table, found, target, [name for name in free if name not in found.used])
        return _with_classes(found, Profile(table, target, options.remembered.get("decimal")), options)
    except GraphChefError as error:
        if not remembering.is_for_recipe(options.remembered):
            raise
        return replace(found, reading={remembering.BAD_LABELS: str(error)})


def _target(
    table: Table, options: Options, free: list[str]
) -> tuple[str | None, dict[str, str], tuple[str, ...]]:
    """The column, with what to keep in `reading` and to note."""
    if options.target is not None:
        return table.find(options.target, "--target"), {}, ()
    if (before := options.remembered.get("target")) is not None:
        why = f"{table.name} has no column {before!r}, the recipe's target. Name its labels with --target."
        return (found, {}, ()) if (found := table.get(before)) else (None, {remembering.NO_TARGET: why}, ())
    profiles = [Profile(table, name) for name in free]
    named = [each for each in profiles if key_of(each.name) in TARGET_NAMES and _could_be_target(each, True)]
    possible = named or [each for each in profiles if _could_be_target(each, False)]
    fitting = [each for each in possible if _fits(each, options.threshold is not None)]
    if len(fitting) == 1:
        name = fitting[0].name
        return (
            name,
            {remembering.GUESSED_TARGET: name},
            (f"Took {name!r} as the target; --target names another.",),
        )
    why = _why_no_target(table, [each.name for each in possible], bool(fitting))
    return None, {remembering.NO_TARGET: why}, (why,) if possible and not options.remembered else ()


def _could_be_target(profile: Profile, is_named: bool) -> bool:
    """A column called "label" often holds a name to display."""
    if is_named and profile.n_distinct <= 2:
        return profile.n_distinct > 0
    return profile.useless_as is None and profile.n_distinct > 1 and not is_id_name(profile.name)


def _fits(profile: Profile, has_threshold: bool) -> bool:
    if classes.holds_measurements(profile):
        return has_threshold
    if has_threshold:
        return profile.is_numeric and profile.n_distinct > 2
    is_few = profile.n_distinct <= max(2, min(MOST_GUESSED_CLASSES, profile.n_filled / 2))
    return is_few or key_of(profile.name) in TARGET_NAMES


def _why_no_target(table: Table, possible: list[str], has_classes: bool) -> str:
    if not possible:
        return f"{table.name} has no column of classes. Add one, and name it with --target."
    remedy = (
        "Name one with --target." if has_classes else "Name one with --target, and a --threshold for numbers."
    )
    return f"The target in {table.name} could be {listing(possible, most=15)}. {remedy}"


def _qualified(table: Table, found: Labelling, target: str, free: list[str]) -> tuple[Table, Labelling]:
    qualifiers.warn_of_mixed_units(table, target, free)
    table, signs = qualifiers.with_signs(table, target, free)
    if signs is None:
        return table, found
    note = f"Took {signs!r} as the signs of {target!r}; --ignore reads every value as exact."
    return table, replace(found, used=(*found.used, signs), notes=(*found.notes, note))


def _with_classes(found: Labelling, profile: Profile, options: Options) -> Labelling:
    remembered = options.remembered
    known, title = remembering.classes_in(remembered), remembered.get("target", profile.name)
    threshold, positive = _threshold(options), options.positive or remembered.get("positive")
    reading = {**found.reading, "target": title}
    if threshold is None:
        if not known:
            _check_classes(profile)
        column, notes = classes.written_classes(profile, known)
        if not known and positive is None:
            _warn_of_odd_classes(profile, column.categories or ())
    else:
        column, notes = classes.threshold_classes(profile, threshold, title)
        if not remembered and (column.values == UNLABELLED).all():
            raise GraphChefError(
                f"{profile.name!r} holds no numbers to compare ({_examples(profile)}). Write each value "
                "without its unit or, if these are classes, leave out --threshold."
            )
        reading["threshold"] = repr(threshold)
        positive = positive and classes.side_named(positive, column.categories or ())
    labels, names = column.values, column.categories or ()
    if positive is not None:
        if options.positive is not None:
            positive = classes.find_class(positive, names, f"The column {profile.name!r}")
        labels, names = classes.with_positive(labels, names, positive, known)
        reading["positive"] = positive
    if unlabelled := int((labels == UNLABELLED).sum()):
        notes.append(f"Rows without a label in {profile.name!r}: {unlabelled:,}.")
    notes = [*found.notes, *notes]
    return replace(
        found, labels=labels, classes=names, positive=positive, reading=reading, notes=tuple(notes)
    )


def _threshold(options: Options) -> float | None:
    given = options.remembered.get("threshold") if options.threshold is None else options.threshold
    try:
        if given is None or math.isfinite(float(given)):
            return None if given is None else float(given)
    except ValueError:
        pass
    raise GraphChefError(f"The threshold is {given!r}. Give a finite number.")


def _examples(profile: Profile) -> str:
    return listing((text for text in profile.texts if text not in MISSING), most=3)


def _warn_of_odd_classes(profile: Profile, names: Sequence[str]) -> None:
    if classes.may_be_measurements(names):
        warn(
            f"Each of the {len(names):,} values of {profile.name!r} ({_examples(profile)}) is taken for a "
            "class. If they are measurements, give --threshold."
        )
    elif gaps := classes.like_gaps(names):
        warn(
            f"The classes of {profile.name!r} include {listing(gaps)}. "
            "If that means not measured, leave those cells empty."
        )


def _check_classes(profile: Profile) -> None:
    examples = _examples(profile)
    if classes.holds_measurements(profile):
        raise GraphChefError(
            f"The target {profile.name!r} holds measurements ({examples}), not classes. "
            "Give --threshold to divide them into low and high."
        )
    if profile.n_distinct > max(classes.MOST_NUMBERED_CLASSES, profile.n_filled / 2):
        raise GraphChefError(
            f"The target {profile.name!r} differs in most rows ({examples}), so it holds no classes. "
            "Name another with --target."
        )


def _split_column(table: Table, options: Options, free: list[str]) -> str | None:
    if options.split_column is not None:
        return table.find(options.split_column, "--split-column")
    for name in free:
        if key_of(name) in SPLIT_NAMES and name != table.get(options.target):
            parts = {PARTS.get(key_of(text)) for text in set(table.cells(name))}
            if None not in parts and parts != {UNUSED}:
                return name
    return None


def _split(profile: Profile) -> Array:
    for position, text in enumerate(profile.texts):
        if key_of(text) not in PARTS:
            raise GraphChefError(
                f"The split column {profile.name!r} has {text!r} on "
                f"{profile.table.place(profile.first_row(position))}. "
                "Write train, validation or test, or leave the cell empty."
            )
    return np.array([PARTS[key_of(text)] for text in profile.texts], np.int32)[profile.written.values]


def _groups(profile: Profile) -> Array:
    """A row without a group is one of its own."""
    column = categories_of(profile.written)[0]
    alone = column.values < 0
    return np.where(alone, len(column.categories or ()) + np.cumsum(alone) - 1, column.values).astype(
        np.int32
    )
