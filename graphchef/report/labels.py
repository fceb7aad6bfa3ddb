"""Ids made short enough for a picture."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from graphchef.recipe.text import printable

LONGEST = 14


def short_labels(ids: Sequence[object]) -> list[str]:
    """Long ids lose what they all share, then their middles, as far as that keeps different ones apart."""
    whole = texts = [printable(str(each)) for each in ids]
    if len(set(texts)) > 1 and max(map(len, texts)) > LONGEST:
        start = max(_shared(texts) - 2, 0)
        end = max(_shared([text[start:][::-1] for text in texts]) - 2, 0)
        texts = ["…" * bool(start) + text[start : len(text) - end] + "…" * bool(end) for text in texts]
    for room in (LONGEST, 2 * LONGEST, 4 * LONGEST):
        cut = [
            text if len(text) <= room else f"{text[: room // 2 + 1]}…{text[2 - room // 2 :]}"
            for text in texts
        ]
        if len(set(cut)) == len(set(whole)):
            break
    return cut


def _shared(texts: list[str]) -> int:
    """The length of the start that they all have."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))))
