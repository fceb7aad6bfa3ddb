"""What the benchmarks share."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

RESULTS = Path(os.environ.get("GRAPHCHEF_RESULTS") or Path(__file__).parent / "results")


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown."""
    titles = list(header)
    for cells in (titles, ["---"] * len(titles), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
