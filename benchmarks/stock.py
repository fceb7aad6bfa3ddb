"""GraphChef for graph tasks, with the paper's settings, written the ordinary way: what speed.py times.

It uses PyG's DataLoader and message passing, scikit-learn's trees, and prunes by running them again. Where a
researcher would save work, it does: a cut reruns only the trees after it, and on validation data first. It
trains once and makes no lossy levels, although the paper does both.
"""

from __future__ import annotations

import copy
from itertools import permutations

import numpy as np
import torch
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import SimpleConv, global_add_pool

STATES, WIDTH, BATCH_SIZE, LEAVES = 10, 16, 128, 50
EPOCHS, PATIENCE = 1500, 100
PAIRS = np.array(list(permutations(range(STATES), 2))).T


def update(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs)
    )


class Dish(nn.Module):
    def __init__(self, features: int, classes: int, layers: int = 5) -> None:
        super().__init__()
        self.encoder, self.neighbours = update(features, STATES), SimpleConv("sum")
        self.layers = nn.ModuleList(update(2 * STATES, STATES) for _ in range(layers))
        self.decoder = update((layers + 1) * STATES, classes)

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        states = [self.choose(self.encoder(batch.x))]
        for layer in self.layers:
            states.append(
                self.choose(layer(torch.cat([states[-1], self.neighbours(states[-1], batch.edge_index)], 1)))
            )
        return self.decoder(global_add_pool(torch.cat(states, 1), batch.batch)), states

    def choose(self, logits: Tensor) -> Tensor:
        if self.training:
            return nn.functional.gumbel_softmax(logits, hard=True)
        return nn.functional.one_hot(logits.argmax(1), STATES).float()


def train(dish: Dish, training: list[Data], validation: list[Data], epochs: int = EPOCHS) -> int:
    """Leaves the best weights in `dish`, and returns the epochs run."""
    loader, held_out = DataLoader(training, BATCH_SIZE, shuffle=True), Batch.from_data_list(validation)
    optimiser, best = torch.optim.Adam(dish.parameters(), 0.01), (np.inf, 0, None)
    for epoch in range(1, epochs + 1):
        dish.train()
        for batch in loader:
            optimiser.zero_grad()
            nn.functional.cross_entropy(dish(batch)[0], batch.y).backward()
            optimiser.step()
        with torch.no_grad():
            loss = float(nn.functional.cross_entropy(dish.eval()(held_out)[0], held_out.y))
        if loss < best[0]:
            best = loss, epoch, copy.deepcopy(dish.state_dict())
        if epoch - best[1] >= PATIENCE:
            break
    dish.load_state_dict(best[2])
    return epoch


class Part:
    """Some graphs as arrays, with each tree's latest output on them."""

    def __init__(self, graphs: list[Data]) -> None:
        self.batch = batch = Batch.from_data_list(graphs)
        n, (source, target) = batch.num_nodes, batch.edge_index.numpy()
        self.adjacency = sparse.csr_array((np.ones(len(source), np.float32), (target, source)), shape=(n, n))
        self.pool = sparse.csr_array((np.ones(n, np.float32), (batch.batch.numpy(), np.arange(n))))
        self.outputs: list[np.ndarray] = []

    def features(self, outputs: list[np.ndarray], is_decoder: bool) -> np.ndarray:
        """For the tree that follows `outputs`: states, counts and deltas."""
        if not outputs:
            return self.batch.x.numpy()
        one_hot = [
            np.eye(STATES, dtype=np.float32)[each] for each in (outputs if is_decoder else outputs[-1:])
        ]
        counts = [(self.pool if is_decoder else self.adjacency) @ each for each in one_hot]
        deltas = [each[:, PAIRS[0]] > each[:, PAIRS[1]] for each in counts]
        return np.hstack([*([] if is_decoder else one_hot), *counts, *deltas], dtype=np.float32)

    def run(self, trees: list[DecisionTreeClassifier], start: int = 0) -> list[np.ndarray]:
        outputs = self.outputs[:start]
        for tree in trees[start:]:
            outputs.append(tree.predict(self.features(outputs, tree is trees[-1]), check_input=False))
        return outputs

    def accuracy(self, outputs: list[np.ndarray]) -> float:
        return float((outputs[-1] == self.batch.y.numpy()).mean())


def distil(dish: Dish, training: Part) -> list[DecisionTreeClassifier]:
    with torch.no_grad():
        logits, states = dish.eval()(training.batch)
    trees, outputs = [], []
    for wanted in (*states, logits):
        features = training.features(outputs, wanted is logits)
        trees.append(
            DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0).fit(
                features, wanted.argmax(1).numpy()
            )
        )
        outputs.append(trees[-1].predict(features))
    return trees


def decisions(tree: DecisionTreeClassifier, node: int = 0) -> list[int]:
    left, right = tree.tree_.children_left[node], tree.tree_.children_right[node]
    return [] if left < 0 else [node, *decisions(tree, left), *decisions(tree, right)]


def prune(trees: list[DecisionTreeClassifier], training: Part, validation: Part) -> None:
    """Make every lossless cut, from the least covered decision up, by the same rule as graphchef."""
    for part in (training, validation):
        part.outputs = part.run(trees)
    has_changed = True
    while has_changed:
        sites = [
            (tree.tree_.n_node_samples[node], -number, -node)
            for number, tree in enumerate(trees)
            for node in decisions(tree)
        ]
        has_changed = False
        for _, number, node in sorted(sites):
            has_changed |= try_cut(trees, -number, -node, training, validation)


def try_cut(
    trees: list[DecisionTreeClassifier], number: int, node: int, training: Part, validation: Part
) -> bool:
    fitted = trees[number].tree_
    branches = fitted.children_left[node], fitted.children_right[node]
    fitted.children_left[node] = fitted.children_right[node] = -1
    validated = validation.run(trees, number)
    if (score := validation.accuracy(validated)) >= validation.accuracy(validation.outputs):
        trained = training.run(trees, number)
        if training.accuracy(trained) >= min(score, training.accuracy(training.outputs)):
            training.outputs, validation.outputs = trained, validated
            return True
    fitted.children_left[node], fitted.children_right[node] = branches
    return False
