import copy

import numpy as np
import pytest
import torch
from torch import nn

import graphchef
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.dish import batching
from graphchef.dish.autograd import Autograd
from graphchef.dish.network import Network, Shape
from graphchef.dish.parts import InParts
from graphchef.scaling import Scaling
from randomised import random_graphs


def laid_out(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, "node", instances=60)
    graphs = graphs[rng.permutation(60)[:45]]  # not every node is an instance, nor are they in order
    nodes = Colours(graphs, Encoding.fit(graphs), compress=False)
    scaling = Scaling.fit(nodes)
    torch.manual_seed(seed)
    shape = Shape((3, 5, 4), scaling.apply(nodes).shape[1], nodes.blocks, len(graphs.classes), False, True)
    network = Network(shape).double()
    for name, values in network.named_parameters():
        if "shift" in name:
            nn.init.normal_(values, std=0.3)  # a shift of 0 would put constant rows on ReLU's corner
    weights = rng.random(45) * (np.arange(45) < 35)
    return rng, nodes, scaling, network, weights / weights.sum()


@pytest.mark.parametrize("seed", range(8))
def test_one_part_has_the_gradient_of_the_whole_graph(seed):
    rng, nodes, scaling, network, weights = laid_out(seed)
    theirs = Autograd(twin := copy.deepcopy(network), 0.02, 0.0)
    theirs.step(theirs.batch(nodes, scaling, weights))
    ours = InParts(network, 0.02, 0.0, rng)
    ours.step(*ours.parts(nodes, scaling, weights, [rng.permutation(60)]))
    expected = torch.cat([each.grad.flatten() for each in twin.parameters()]).numpy()
    assert ours.gradient == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_a_part_counts_its_neighbours_in_other_parts(seed, monkeypatch):
    rng, nodes, scaling, network, weights = laid_out(seed)
    trainer = InParts(network, 0.0, 0.0, rng)
    parts = trainer.parts(nodes, scaling, weights, np.array_split(rng.permutation(60), 3))
    count, first_states, counted = trainer._count, np.zeros(60, int), np.zeros((60, nodes.blocks * 3))

    def watched(batch, number, states, counts):
        count(batch, number, states, counts)
        if number == 1:
            first_states[part.nodes], counted[part.nodes] = states, counts.reshape(len(states), -1)

    monkeypatch.setattr(trainer, "_count", watched)
    for part in parts * 2:
        trainer.step(part)
    assert np.array_equal(counted, nodes.view(1, first_states, 3))


def test_it_learns_a_rule_that_reaches_across_parts(monkeypatch):
    monkeypatch.setattr(batching, "MANY_NODE_COLOURS", 0)
    sizes = {"nodes": 4000, "infected": 200, "probability": 0.001, "reach": 2}
    graphs, new = (graphchef.load("infection", seed=seed, sizes=sizes) for seed in (0, 1))
    dish = graphchef.train(graphs, layers=2, states=8, epochs=20)  # too few for steps on the whole graph
    assert (dish.predict_proba(new).argmax(axis=1) == new.labels).mean() >= 0.98
