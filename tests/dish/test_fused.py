import copy

import numpy as np
import pytest
import torch
from torch import nn

from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.dish import fused, kernels
from graphchef.dish.autograd import Autograd
from graphchef.dish.fused import Fused
from graphchef.dish.network import Network, Shape
from graphchef.scaling import Scaling
from randomised import random_graphs


@pytest.mark.parametrize("seed", range(24))
def test_its_losses_gradients_and_steps_are_those_of_autograd(seed, monkeypatch):
    monkeypatch.setattr(fused, "SPARSE", seed % 2)
    rng = np.random.default_rng(seed)
    graphs, weights = random_graphs(rng, instances=40), rng.random(40) * (np.arange(40) < 30)
    colours = Colours(graphs, Encoding.fit(graphs[:30]), graphs.nodes_around(np.arange(30)))
    scaling = Scaling.fit(colours)
    features, states = scaling.apply(colours), (3, 5, 4, 4)[: 1 + seed % 4]
    torch.manual_seed(seed)
    network = Network(
        Shape(states, features.shape[1], colours.blocks, len(graphs.classes), seed % 3 == 0, seed % 5 > 0)
    ).double()
    for values in (
        *network.buffers(),
        *(each for name, each in network.named_parameters() if "shift" in name),
    ):
        nn.init.normal_(values, std=0.3)  # a shift of 0 would put constant rows on ReLU's corner
    twin = copy.deepcopy(network)
    ours, theirs = Fused(network, 0.02, 0.0, rng), Autograd(twin, 0.02, 0.0)
    rows, tensors = ours.batch(colours, scaling, weights), theirs.batch(colours, scaling, weights)
    for _ in range(3):
        ours.step(rows)
        theirs.step(tensors)
        assert ours.gradient == pytest.approx(
            torch.cat([each.grad.flatten() for each in twin.parameters()]).numpy(), abs=1e-5
        )
        assert ours.losses(rows) == pytest.approx(theirs.losses(tensors), abs=1e-5)
    torch.testing.assert_close(network.state_dict(), twin.state_dict(), atol=1e-4, rtol=0)


def test_full_noise_samples_states_with_their_softmax_probabilities():
    probabilities, draws = (
        np.array([0.6, 0.3, 0.1]),
        np.random.default_rng(0).integers(2**16, size=60_000, dtype=np.uint16),
    )
    drawn = kernels.choose(np.zeros((3, 20_000)), np.log(probabilities), fused.NOISE, draws)
    assert np.bincount(drawn) / 20_000 == pytest.approx(probabilities, abs=0.015)
