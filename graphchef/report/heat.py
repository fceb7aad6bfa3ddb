"""Importance as a colour, from blue through white to orange, which colour-blind readers can tell apart."""

from __future__ import annotations

AGAINST, FOR = (0.31, 0.60, 0.86), (0.96, 0.52, 0.13)


def rgb_of(value: float) -> tuple[float, ...]:
    """`value` is from -1 to 1."""
    return tuple(1 - (1 - channel) * min(abs(value), 1) for channel in (FOR if value > 0 else AGAINST))


def colour_of(value: float) -> str:
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in rgb_of(value))
