"""Each stage's time and peak memory on large data, as the table in docs/speed.md.

    python benchmarks/scale.py [CASE ...]

Each case is cooked in a process of its own, on one thread. Finished ones are kept in benchmarks/results/.
"""

from __future__ import annotations

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import graphchef
from common import RESULTS, kept, parser_of, print_table
from graphchef import progress
from graphchef.data.build import build_graphs
from graphchef.data.columns import unnamed_columns
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline

STAGES = ("read", "train", "distil", "prune", "refine", "render")
MUTATED = 0.02  # of the atoms, in a copy of a molecule


def arxiv_shaped(
    n: int = 169_343, edges: int = 1_166_243, features: int = 128, classes: int = 40
) -> graphchef.Graphs:
    """Classes of unequal size, features that say a little of the class, and citations mostly within it.

    A few papers get most of the citations.
    """
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(2, classes + 2)
    labels = np.sort(rng.choice(classes, n, p=shares / shares.sum()))
    x = (
        rng.standard_normal((n, features), np.float32)
        + 0.25 * rng.standard_normal((classes, features), np.float32)[labels]
    )
    sources, starts = rng.integers(n, size=edges), np.searchsorted(labels, np.arange(classes + 1))
    cited = np.where(rng.random(edges) < 0.65, labels[sources], labels[rng.integers(n, size=edges)])
    targets = starts[cited] + (np.diff(starts)[cited] * rng.random(edges) ** 3).astype(int)
    return build_graphs(
        name="Arxiv-shaped",
        n_nodes=n,
        edges=np.array([sources, targets]),
        directed=False,
        labels=labels,
        classes=[str(each) for each in range(classes)],
        task="node",
        columns=unnamed_columns(x),
    )


def mutagenicity_like(times: int) -> graphchef.Graphs:
    """Copies of its molecules in which some atoms take another's element, so that few copies are equal."""
    rng, graphs = np.random.default_rng(0), replace(graphchef.load("Mutagenicity"), truth=None)
    graphs = graphs[np.tile(np.arange(len(graphs)), times)]
    (atoms,) = graphs.columns
    values = np.where(rng.random(graphs.n_nodes) < MUTATED, rng.permutation(atoms.values), atoms.values)
    return replace(graphs, columns=(replace(atoms, values=values),))


CASES: dict[str, Callable[[], graphchef.Graphs]] = {
    "Mutagenicity-like-1": lambda: mutagenicity_like(1),
    "Mutagenicity-like-10": lambda: mutagenicity_like(10),
    "REDDIT-BINARY": lambda: graphchef.load("REDDIT-BINARY"),
    "COLLAB": lambda: graphchef.load("COLLAB"),
    "Arxiv-shaped": arxiv_shaped,
}


@contextmanager
def measured(into: dict[str, list[float]], stage: str) -> Iterator[None]:
    """Seconds, and the whole process's highest resident memory in GB, looked at every 10 ms."""
    process, is_over, start = psutil.Process(), threading.Event(), time.perf_counter()
    peaks = [process.memory_info().rss]

    def watch() -> None:
        while not is_over.wait(0.01):
            peaks.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    yield
    is_over.set()
    watcher.join()
    into[stage] = [time.perf_counter() - start, max(peaks) / 1e9]
    progress.say(f"{stage}: {into[stage][0]:.0f} s, {into[stage][1]:.2f} GB")


def cook(read: Callable[[], graphchef.Graphs], settings: Settings) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    with threadpool_limits(1), progress.shown(), tempfile.TemporaryDirectory() as folder:
        with measured(found, "read"):
            graphs = read()
        with measured(found, "train"):
            pipeline = Pipeline(graphs, split := graphchef.Split.random(graphs), settings)
            dish = pipeline.train()
        with measured(found, "distil"):
            recipe = pipeline.distill(dish)
        with measured(found, "prune"):
            recipe = pipeline.prune(recipe)
        with measured(found, "refine"):
            recipe = pipeline.refine(recipe, keep_best=False)
        with measured(found, "render"):
            for name in ("recipe.pdf", "recipe.html"):
                graphchef.render(recipe, Path(folder, name), data=graphs, split=split)
    return found | {"recipe": [graphchef.score(recipe, graphs[split.test]).accuracy, recipe.decisions]}


def warm_up() -> None:
    cook(lambda: graphchef.load("MUTAG"), Settings(effort=0.05))


def measure(case: str) -> dict[str, list[float]]:
    """After a small cook, so that importing does not flatter the growth with size."""
    warm_up()
    idle = psutil.Process().memory_info().rss / 1e9
    return cook(CASES[case], Settings()) | {"idle": [idle]}


def apart(case: str) -> dict[str, list[float]]:
    """Another process fills the cache of compiled loops, since compiling holds on to memory."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(warm_up).result()
        return pool.submit(measure, case).result()


def main() -> None:
    rows = []
    for case in parser_of(__doc__, list(CASES)).parse_args().datasets:
        found = kept(RESULTS / "scale" / f"{case}.json", lambda case=case: apart(case))
        stages = np.array([found[stage] for stage in STAGES])
        cells = (
            f"{seconds:.0f} / {memory:.2f}"
            for seconds, memory in (*stages, (stages[:, 0].sum(), stages[:, 1].max()))
        )
        rows.append([case, f"{found['idle'][0]:.2f}", *cells, "{:.3f} / {}".format(*found["recipe"])])
    print_table(["seconds / GB", "libraries", *STAGES, "in all", "accuracy / decisions"], rows)


if __name__ == "__main__":
    main()
