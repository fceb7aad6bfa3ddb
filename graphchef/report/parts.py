"""Cutting a tree into numbered parts that each fit a page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from graphchef.recipe.outline import Point

Fits = Callable[[Point], bool]
POINTER = "see part "


def parts_of(root: Point, fits: Fits) -> list[Point]:
    """The tree's parts, the one with the root first. A branch that is cut off ends in "see part N"."""
    if fits(root):
        return [root]
    cut_off: dict[Point, Point] = {}  # by the pointer that stands in its place
    parts: list[Point] = []

    def number(part: Point) -> int:
        position = len(parts)
        parts.append(part)
        parts[position] = linked(part)
        return position + 1

    def linked(point: Point) -> Point:
        if point in cut_off:
            return replace(point, text=f"{POINTER}{number(cut_off[point])}")
        return replace(point, branches=tuple(map(linked, point.branches)))

    number(_trimmed(root, fits, cut_off))
    return parts


def part_meant(point: Point) -> int | None:
    """The number of the part that a pointer leads to."""
    return None if point.branches or point.leaf is not None else int(point.text.removeprefix(POINTER))


def _trimmed(point: Point, fits: Fits, cut_off: dict[Point, Point]) -> Point:
    """From the leaves up, the larger branch goes first, which keeps the parts few and full."""
    branches = [_trimmed(branch, fits, cut_off) for branch in point.branches]
    for side in sorted(range(len(branches)), key=lambda side: -_size(branches[side])):
        if not branches[side].branches or fits(replace(point, branches=tuple(branches))):
            break
        pointer = Point(f"{POINTER}00", branches[side].detail)
        cut_off[pointer], branches[side] = branches[side], pointer
    return replace(point, branches=tuple(branches))


def _size(point: Point) -> int:
    return 1 + sum(map(_size, point.branches))
