"""One column as classes: as they are written, by a threshold, or one against the rest."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED, Column, name_of
from graphchef.data.names import matching
from graphchef.data.tables.cells import NO_VALUE, TRUTH, categories_of, plain
from graphchef.data.tables.kinds import Profile
from graphchef.data.tables.numbers import is_number, numbers_of, settler
from graphchef.errors import GraphChefError, listing

MOST_NUMBERED_CLASSES = 50
_BOUND = re.compile(r"(>=|<=|>>?|<<?|≥|≤|=|~|≈)? *(.*)", re.DOTALL)
_PLAIN_SIGN = {"≥": ">=", "≤": "<=", ">>": ">", "<<": "<", "≈": "~", None: "="}
_NOT_MEASURED = re.compile(
    r"n\.?[adt]\.?|n/[dt]|-+|[\u2013\u2014]|missing|untested|not[ _](tested|determined|measured|available)",
    re.IGNORECASE,
)
_SIDES = {"low": 0, "below": 0, "high": 1, "above": 1}


def _bounds(texts: Sequence[str]) -> tuple[Array, list[str]]:
    """Each text's sign of comparison, and what follows it."""
    parts = [match.groups() for text in texts if (match := _BOUND.fullmatch(text))]
    return np.array([_PLAIN_SIGN.get(sign, sign) for sign, _ in parts]), [rest for _, rest in parts]


def holds_measurements(profile: Profile) -> bool:
    """Fractions, or more numbers than could be classes. A few words among them change nothing."""
    numbers = [rest for rest in _bounds(profile.texts)[1] if is_number(rest)]
    if 2 * len(numbers) <= profile.n_distinct or profile.has_leading_zeros:
        return False
    if not all(re.fullmatch(r"[-+\u2212]?[0-9]+", plain(number)) for number in numbers):
        return True
    return len(numbers) > MOST_NUMBERED_CLASSES or len(numbers) > max(10, profile.n_filled / 4)


def may_be_measurements(names: Sequence[str]) -> bool:
    """Whether these classes are over five numbers that do not follow one another, as codes would."""
    numbers = {int(rest) for rest in _bounds(names)[1] if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", rest)}
    return len(numbers) > 5 and (max(numbers) - min(numbers) >= 2 * len(numbers) or min(numbers) > 1)


def like_gaps(names: Sequence[str]) -> list[str]:
    """The classes that read like "not measured". Beside +, or as one of two, - is an answer."""
    is_signed = any(name.startswith("+") for name in names)
    gaps = [name for name in names if _NOT_MEASURED.fullmatch(name) and not (is_signed and len(name) < 3)]
    return gaps if 2 <= len(names) - len(gaps) <= 5 else []


def written_classes(profile: Profile, known: Sequence[str]) -> tuple[Column, list[str]]:
    texts = profile.texts
    if profile.is_numeric or profile.truths is not None:
        texts = tuple("" if text.lower() in NO_VALUE else text.removeprefix("+") for text in texts)
    if profile.truths is not None and len(known) == 2:  # TRUE in a spreadsheet was 1 or yes before
        said = {TRUTH.get(name.lower()): name for name in known}
        texts = tuple(said.get(truth, text) for truth, text in zip(profile.truths, texts, strict=True))
    column, notes = categories_of(Column(profile.name, profile.written.values, texts), known)
    if profile.truths is not None and not known and len(column.categories or ()) > 2:
        return _as_two_truths(column)
    return column, notes


def _as_two_truths(column: Column) -> tuple[Column, list[str]]:
    """Y, yes and TRUE are one class, under the commonest spelling."""
    names = column.categories or ()
    counts = np.bincount(column.values[column.values >= 0], minlength=len(names))
    usual = {TRUTH[names[each].lower()]: names[each] for each in np.argsort(counts, kind="stable")}
    merged = (*(usual[TRUTH[name.lower()]] for name in names), "")
    note = f"In {column.name!r}, read {listing(names)} as just {listing(usual.values())}."
    return categories_of(Column(column.name, column.values % len(merged), merged))[0], [note]


def threshold_classes(profile: Profile, threshold: float, title: str) -> tuple[Column, list[str]]:
    """At most the threshold, or above it. A bound such as >10000 counts only if its side is certain."""
    signs, rests = _bounds(profile.texts)
    values = numbers_of(rests, settler(profile.table, profile.name, profile.decimal))
    low = np.isin(signs, ("=", "<", "<=")) & (values <= threshold)
    high = (np.isin(signs, ("=", ">=")) & (values > threshold)) | ((signs == ">") & (values >= threshold))
    sides = np.select([low, high], [0, 1], UNLABELLED).astype(np.int32)
    is_filled = np.array([text.lower() not in NO_VALUE for text in profile.texts])
    shown = name_of(float(threshold))
    remarks = {
        f"Bounds in {profile.name!r} that lie on one side of {shown}, used": (signs != "=") & (low | high),
        f"Values of {profile.name!r} on no certain side of {shown}, unlabelled": is_filled & ~(low | high),
    }
    notes = [
        f"{remark}: {profile.counts[mask].sum():,} ({listing(compress(profile.texts, mask), most=3)})."
        for remark, mask in remarks.items()
        if mask.any()
    ]
    if any(text.endswith("%") for text in profile.texts):
        notes.append(f"In {profile.name!r}, read percentages as fractions: 50% is --threshold 0.5.")
    classes = (f"{title} <= {shown}", f"{title} > {shown}")
    return Column(profile.name, sides[profile.written.values], classes), notes


def side_named(positive: str, classes: Sequence[str]) -> str:
    """A threshold's class from the shorthand low or high."""
    return classes[_SIDES[positive.lower()]] if positive.lower() in _SIDES else positive


def find_class(positive: str, classes: Sequence[str], where: str) -> str:
    if (found := matching(plain(positive), classes)) is None:
        raise GraphChefError(f"{where} has no class {positive!r}. Give --positive one of {listing(classes)}.")
    return found


def with_positive(
    labels: Array, classes: Sequence[str], positive: str, known: Sequence[str] = ()
) -> tuple[Array, tuple[str, ...]]:
    """Two classes, the positive one last. Several others, here or among the `known`, become "not" it."""
    others = [name for name in classes if name != positive]
    rest = f"not {positive}"
    if known and rest not in known:  # another class is new to the recipe, and not its negative one
        merged = (*others, positive)
    else:
        merged = (others[0] if len(others) == 1 and not known else rest, positive)
    codes = [merged.index(name) if name in merged else 0 for name in classes]
    return np.array([*codes, UNLABELLED], np.int32)[labels], merged
