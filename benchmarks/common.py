"""What the benchmarks share."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from graphchef.files import write_atomically

RESULTS = Path(os.environ.get("GRAPHCHEF_RESULTS") or Path(__file__).parent / "results")


def kept(file: Path, compute: Callable[[], Any]) -> Any:
    if not file.exists():
        write_atomically(file, json.dumps(compute()))
    return json.loads(file.read_text())


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown."""
    titles = list(header)
    for cells in (titles, ["---"] * len(titles), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
