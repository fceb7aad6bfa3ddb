"""What the benchmarks share."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from graphchef.errors import GraphChefError
from graphchef.files import write_atomically

RESULTS = Path(os.environ.get("GRAPHCHEF_RESULTS") or Path(__file__).parent / "results")


def parser_of(usage: str | None, datasets: Sequence[str], *, jobs: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("datasets", nargs="*", default=list(datasets))
    if jobs:
        parser.add_argument("--jobs", type=int, default=1)
    return parser


def at_hand(datasets: Iterable[str], read: Callable[[str], object]) -> Iterator[str]:
    """Those that can be read. Each other one is reported and left out, so that it costs only its own row."""
    for name in datasets:
        try:
            read(name)
        except GraphChefError as error:
            print(f"Leaving out {name}: {error} See 'The data' in docs/results.md.", file=sys.stderr)
        else:
            yield name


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
