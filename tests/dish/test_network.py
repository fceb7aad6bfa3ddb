import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.nn import SimpleConv
from torch_geometric.utils import scatter

import twins
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.dish.inputs import Inputs
from graphchef.dish.network import Network, Shape
from graphchef.dish.operations import choose
from graphchef.scaling import Scaling
from randomised import random_graphs


def plain_update(update, rows, training):
    """The same weights through torch's own batch norm, whose statistics come from the training rows."""
    hidden = update.first(rows)
    inside = nn.functional.batch_norm(hidden[training], None, None, update.scale, update.shift, training=True)
    mean, variance = hidden[training].mean(0).detach(), hidden[training].var(0, correction=0).detach()
    normed = nn.functional.batch_norm(hidden, mean, variance, update.scale, update.shift)
    return update.second(normed.index_put((training,), inside).relu())


def hard(logits):
    soft = logits.softmax(dim=1)
    return nn.functional.one_hot(logits.argmax(dim=1), logits.shape[1]) + (soft - soft.detach())


def per_node(network, graphs, encoding, features, train):
    """The dish as one would write it with PyG, a row per node."""
    scaled = torch.log1p if network.shape.log_counts else torch.clone
    training = torch.as_tensor(graphs.nodes_around(train))
    edges = []
    for relation in encoding.relations:
        pairs = [
            (other, node) for node, near in enumerate(twins.neighbours(graphs, relation)) for other in near
        ]
        edges.append(torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T)
    states = [hard(plain_update(network.encoder, features, training))]
    for layer in network.layers:
        seen = torch.cat([states[-1], *(SimpleConv("sum")(states[-1], each) for each in edges)], dim=1)
        states.append(hard(plain_update(layer, scaled(seen), training)))
    together = torch.cat(states, dim=1)
    if graphs.task == "graph":
        together = scatter(together, torch.as_tensor(graphs.node_graph).long(), dim_size=len(graphs))
    trains = torch.as_tensor(np.isin(np.arange(len(graphs)), train))
    return plain_update(network.decoder, scaled(together), trains), states


@pytest.mark.parametrize("seed", range(24))
def test_on_colours_it_has_the_outputs_and_gradients_of_the_per_node_network(seed):
    graphs, train = random_graphs(np.random.default_rng(seed), instances=40), np.arange(30)
    encoding = Encoding.fit(graphs[train])
    colours = Colours(graphs, encoding, graphs.nodes_around(train))
    scaling = Scaling.fit(colours)
    features = torch.as_tensor(scaling.apply(Colours(graphs, encoding, compress=False)))
    torch.manual_seed(seed)
    shape = Shape((3, 5, 4, 4), features.shape[1], colours.blocks, len(graphs.classes), False, seed % 2 == 0)
    network = Network(shape).double()
    for update in (network.encoder, *network.layers):  # a shift of 0 would put constant rows on ReLU's corner
        nn.init.normal_(update.shift, std=0.3)

    def gradients(logits):
        loss = nn.functional.cross_entropy(logits[train], torch.as_tensor(graphs.labels[train]).long())
        return torch.autograd.grad(loss, list(network.parameters()))

    inputs, trains = Inputs(colours, 3, scaling, features), (torch.arange(40) < 30).double()
    fast = network.train()(inputs, trains)
    logits, states = per_node(network, graphs, encoding, features, train)

    torch.testing.assert_close(fast.logits, logits)
    for number, (ours, theirs) in enumerate(zip(fast.states, states, strict=True)):
        torch.testing.assert_close(ours[colours[number].colour_of], theirs)
    torch.testing.assert_close(gradients(fast.logits), gradients(logits))
    torch.testing.assert_close(network.eval()(inputs, torch.zeros(40)).logits, logits)


def test_full_noise_samples_states_with_their_softmax_probabilities():
    torch.manual_seed(0)
    probabilities = torch.tensor([0.6, 0.3, 0.1])
    drawn = choose(probabilities.log()[:, None].expand(3, 20_000), noise=1.0)
    torch.testing.assert_close(drawn.mean(dim=0), probabilities, atol=0.015, rtol=0)
