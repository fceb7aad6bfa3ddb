"""What the benchmarks share."""

from __future__ import annotations

import argparse
import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from graphchef.files import write_atomically

RESULTS = Path(os.environ.get("GRAPHCHEF_RESULTS") or Path(__file__).parent / "results")


def parser_of(usage: str | None, datasets: Sequence[str], *, jobs: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=list(datasets))
    if jobs:
        parser.add_argument("--jobs", type=int, default=1)
    return parser


def kept(file: Path, compute: Callable[[], Any]) -> Any:
    if not file.exists():
        write_atomically(file, json.dumps(compute()))
    return json.loads(file.read_text())


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    titles = list(header)
    for cells in chain([titles, ["---"] * len(titles)], rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(flush=True)
