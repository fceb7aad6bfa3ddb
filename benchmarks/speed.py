"""Our pipeline beside the stock one of stock.py, on the first of ten folds, as the table in docs/speed.md.

    python benchmarks/speed.py [--threads 1] [DATASET ...]

Both run in this process, with the same threads, after a small cook has filled the caches. Run it on a quiet
machine. A finished dataset is kept in benchmarks/results/.
"""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from torch_geometric.data import Batch, Data

import graphchef
import stock
from common import RESULTS, kept, parser_of, print_table, timed
from graphchef.data.splits import folds_of
from graphchef.dish.training import train_dish
from graphchef.examples import Examples
from graphchef.fit.prune import prune_losslessly
from graphchef.pyg import to_pyg
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf, Tree
from graphchef.settings import Settings
from graphchef.workflow.pipeline import Pipeline
from graphchef.workflow.run_folder import RunFolder
from graphchef.workflow.runs import source_of, start_run
from graphchef_baselines.gin import GIN

EPOCHS, REPEATS = 10, 7  # timed for an epoch; of what takes about a second, of which the median counts
TITLES = {
    "paper": "Train, distil and prune",
    "cook": "The whole of `cook`",
    "epoch": "An epoch, at 3 layers of 10 states",
    "prune": "Pruning the stock's trees",
    "predict": "Predicting, beside a GIN's forward pass",
}


def as_recipe(trees: list[DecisionTreeClassifier], examples: Examples, like: graphchef.Graphs) -> Recipe:
    """The stock's trees, so that both pruners can be given the same."""

    def test_of(number: int, column: int, threshold: float) -> Any:
        if number == 0:
            return FeatureIn(like.columns[0].name, frozenset({like.columns[0].categories[column]}))
        is_decoder = number == len(trees) - 1
        places = (
            [("graph", layer) for layer in range(number)]
            if is_decoder
            else [("self", number - 1), ("neighbours", number - 1)]
        )
        block, state = divmod(column, stock.STATES)
        if block < len(places):
            return CountAtLeast(Count(*places[block], frozenset({state})), int(threshold) + 1)
        block, pair = divmod(column - len(places) * stock.STATES, stock.PAIRS.shape[1])
        return CountExceeds(
            *(
                Count(*places[block if is_decoder else 1], frozenset({each}))
                for each in stock.PAIRS[:, pair].tolist()
            )
        )

    def grow(number: int, node: int) -> Tree:
        fitted = trees[number].tree_
        if fitted.children_left[node] >= 0:
            test = test_of(number, int(fitted.feature[node]), fitted.threshold[node])
            return Decision(
                test, grow(number, fitted.children_right[node]), grow(number, fitted.children_left[node])
            )
        outcome, cover = (
            int(trees[number].classes_[fitted.value[node, 0].argmax()]),
            int(fitted.n_node_samples[node]),
        )
        if number < len(trees) - 1:
            return StateLeaf(outcome, cover)
        return ClassLeaf(tuple(cover * (each == outcome) for each in range(len(like.classes))), cover)

    layers = tuple(Layer(grow(number, 0), (None,) * stock.STATES) for number in range(len(trees) - 1))
    return Recipe(
        "graph", like.classes, (1.0,) * len(like.classes), examples.encoding, layers, grow(len(trees) - 1, 0)
    )


def median_seconds(work: Callable[[], object]) -> float:
    return float(np.median([timed(work)[0] for _ in range(REPEATS)]))


def cook(
    graphs: graphchef.Graphs, split: graphchef.Split, settings: Settings
) -> tuple[float, float, Recipe, Recipe]:
    """The seconds up to the pruned recipe and up to the reports, and the two recipes."""
    with tempfile.TemporaryDirectory() as folder:
        run, source = RunFolder(Path(folder)), source_of(graphs.name, {}, graphs)
        whole, _ = timed(
            lambda: start_run(run, source, Pipeline(graphs, split, settings), force=False, cook=True)
        )
        paper = sum(report.seconds for stage, report in run.reports().items() if stage != "refined")
        return paper, whole, Recipe.load(run.file_of("pruned")), Recipe.load(run.path)


def measure(name: str) -> dict[str, Any]:
    graphs = graphchef.load(name)
    split = folds_of(graphs, 10, 0)[0]
    items = [
        Data(torch.ones(each.num_nodes, 1) if each.x is None else each.x, each.edge_index, y=each.y)
        for each in to_pyg(graphs)
    ]
    training, validation, test = (
        [items[each] for each in part] for part in (split.train, split.validation, split.test)
    )
    sizes = items[0].num_features, len(graphs.classes)
    paper, whole, pruned, refined = cook(graphs, split, Settings())

    torch.manual_seed(0)
    dish = stock.Dish(*sizes)
    trained, epochs = timed(lambda: stock.train(dish, training, validation))
    gathered, parts = timed(lambda: [stock.Part(each) for each in (training, validation)])
    distilled, trees = timed(lambda: stock.distil(dish, parts[0]))
    unpruned = copy.deepcopy(trees)
    pruning, _ = timed(lambda: stock.prune(trees, *parts))
    total, tested = trained + gathered + distilled + pruning, stock.Part(test)

    examples = Examples.of(graphs, split, Settings())
    same = as_recipe(unpruned, examples, graphs)
    assert np.array_equal(same.labels_of(same.fire(graphs[split.test])), tested.run(unpruned)[-1])
    colouring, _ = timed(lambda: examples.colours[same.depth])
    small = prune_losslessly(same, examples)
    ours_pruning = median_seconds(lambda: prune_losslessly(same, examples))
    long = replace(Settings(), epochs=EPOCHS, patience=10**6)
    ours_epoch = timed(lambda: train_dish(examples, 3, stock.STATES, long))[0] / EPOCHS
    stock_epoch = timed(lambda: stock.train(stock.Dish(*sizes, 3), training, validation, EPOCHS))[0] / EPOCHS

    gin, batch = GIN(*sizes, "graph").eval(), Batch.from_data_list(items)
    with torch.inference_mode():
        forward = median_seconds(lambda: gin(batch.x, batch.edge_index, batch.batch))
    predicting = median_seconds(lambda: refined.predict(replace(graphs)))
    ours = (
        f"{graphchef.score(each, graphs[split.test]).accuracy:.3f} / {each.decisions}"
        for each in (pruned, refined)
    )
    left = sum(len(stock.decisions(each)) for each in trees)
    note = (
        f"Test accuracy / decisions: stock {tested.accuracy(tested.run(trees)):.3f} / {left} after {epochs} "
        f"epochs; ours {' pruned and '.join(ours)} refined. Of the stock's {same.decisions} decisions our "
        f"pruner leaves {small.decisions}; the colours that it shares with training took {colouring:.2f} s."
    )
    return {
        "seconds": {
            "paper": (total, paper),
            "cook": (total, whole),
            "epoch": (stock_epoch, ours_epoch),
            "prune": (pruning, ours_pruning),
            "predict": (forward, predicting),
        },
        "note": note,
    }


def main() -> None:
    parser = parser_of(__doc__, ["Mutagenicity", "REDDIT-BINARY"])
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    with threadpool_limits(options.threads):
        small = graphchef.load("MUTAG")
        cook(small, graphchef.Split.random(small), Settings(effort=0.1))
        for name in options.datasets:
            found = kept(
                RESULTS / "speed" / f"{name}-{options.threads}.json", lambda name=name: measure(name)
            )
            rows = (
                [TITLES[key], f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}"]
                for key, (theirs, ours) in found["seconds"].items()
            )
            print_table([name, "stock (s)", "ours (s)", "ratio"], rows)
            print(found["note"], end="\n\n")


if __name__ == "__main__":
    main()
