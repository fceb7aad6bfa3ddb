"""A table's columns as node features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from graphchef.data import remembering
from graphchef.data.graphs import Column
from graphchef.data.options import Options
from graphchef.data.tables.cells import NO_VALUE, TRUTH, categories_of
from graphchef.data.tables.kinds import MOST_CATEGORIES, Profile
from graphchef.data.tables.table import Table
from graphchef.errors import GraphChefError, listing


@dataclass(frozen=True)
class Features:
    columns: tuple[Column, ...]
    spare: tuple[Column, ...]  # for `Graphs.spare`
    reading: Mapping[str, str]
    notes: tuple[str, ...]


def read_features(table: Table, names: Iterable[str], options: Options) -> Features:
    """The columns `names` but for those in `options.ignore`, each as numbers, truth values or categories.

    For a recipe, they are instead the columns that it knows, under its names and as its kinds.
    """
    ignored = {table.get(name) for name in options.ignore}
    decimal = options.remembered.get("decimal")
    profiles = {name: Profile(table, name, decimal) for name in table.names if name not in ignored}
    reading = {"decimal": table.given_decimal} if table.given_decimal else {}
    if remembering.is_for_recipe(options.remembered):
        known = remembering.features_in(options.remembered)
        found = [(name, profiles[own]) for name in known if (own := table.get(name)) in profiles]
        if absent := [name for name in known if table.get(name) not in profiles]:
            raise GraphChefError(
                f"The recipe needs the columns {listing(absent)}, but {table.name} has "
                f"{listing(profiles, most=12)}. Add them; a cell may be empty."
            )
        return Features(tuple(read_as(each, name, *known[name]) for name, each in found), (), reading, ())
    columns, notes, useless = [], [], defaultdict(list)
    for profile in (profiles[name] for name in names if name in profiles):
        if profile.useless_as:
            useless[profile.useless_as].append(profile.name)
        else:
            column, changes = _feature(profile)
            columns.append(column)
            notes += changes
    notes += [f"Columns left out ({reason}): {listing(each, most=12)}." for reason, each in useless.items()]
    varied = {each.name for each in columns if len(profiles[each.name].texts) > 2 * MOST_CATEGORIES}
    spare = tuple(profile.written for name, profile in profiles.items() if name not in varied)
    return Features(tuple(columns), spare, reading, tuple(notes))


def read_as(profile: Profile, name: str, kind: str, categories: tuple[str, ...]) -> Column:
    """The column as the feature that a recipe knows, whatever these few cells look like."""
    codes = profile.written.values
    if kind == "categorical":
        return categories_of(Column(name, codes, profile.texts), categories)[0]
    values = profile.numbers.copy()
    for stray in profile.strays:
        if (truth := TRUTH.get(profile.texts[stray].lower())) is None or kind != "boolean":
            raise GraphChefError(
                f"The recipe needs {name!r} to be {'yes or no' if kind == 'boolean' else 'a number'}, but "
                f"{profile.table.place(profile.first_row(stray))} has {profile.texts[stray]!r}. "
                "Correct it, or leave the cell empty."
            )
        values[stray] = truth
    return Column(name, values[codes])


def _feature(profile: Profile) -> tuple[Column, list[str]]:
    name, codes = profile.name, profile.written.values
    if profile.truths is not None:
        return Column(name, profile.truths[codes]), []
    if profile.is_numeric:
        return Column(name, profile.numbers[codes]), _number_notes(profile)
    if profile.is_mostly_numeric:
        stray = profile.strays[0]
        raise GraphChefError(
            f"The column {name!r} holds numbers, but {profile.table.place(profile.first_row(stray))} has "
            f"{profile.texts[stray]!r}. Correct it, leave the cell empty, or give --ignore {name!r}."
        )
    return categories_of(profile.written)


def _number_notes(profile: Profile) -> list[str]:
    others = (profile.texts[position] for position in np.flatnonzero(~profile.is_number))
    notes = []
    if markers := [text for text in others if text and text.lower() in NO_VALUE]:
        notes.append(f"In {profile.name!r}, read {listing(markers)} as missing.")
    if any(text.endswith("%") for text in profile.texts):
        notes.append(f"In {profile.name!r}, read percentages as fractions: 50% is 0.5.")
    return notes
