from collections import Counter

import numpy as np
import pytest

import twins
from graphchef.colours import Colours
from graphchef.data.encoding import Encoding
from graphchef.data.loading import load
from randomised import random_graphs


def partition(keys):
    first = {}
    return [first.setdefault(key, index) for index, key in enumerate(keys)]


@pytest.mark.parametrize("seed", range(30))
def test_colours_are_those_of_plain_weisfeiler_leman(seed):
    graphs = random_graphs(np.random.default_rng(seed))
    encoding = Encoding.fit(graphs)
    colours = Colours(graphs, encoding)
    around = [twins.neighbours(graphs, relation) for relation in encoding.relations]
    nodes = range(graphs.n_nodes)

    expected = partition(str([column.values[node] for column in graphs.columns]) for node in nodes)
    for number in range(4):
        assert partition(colours[number].colour_of) == expected
        assert sorted(colours[number].cover) == sorted(Counter(expected).values())
        seen = [[tuple(sorted(expected[other] for other in each[node])) for each in around] for node in nodes]
        expected = partition((expected[node], *seen[node]) for node in nodes)


def test_a_collision_is_noticed_and_new_keys_are_drawn(monkeypatch):
    graphs = random_graphs(np.random.default_rng(3))
    expected = partition(Colours(graphs, Encoding.fit(graphs))[1].colour_of)
    honest = np.random.default_rng(0)

    class CollidesOnce:
        draws = 0

        def integers(self, *args, **kwargs):
            keys = honest.integers(*args, **kwargs)
            CollidesOnce.draws += 1
            keys[..., 0] *= CollidesOnce.draws > 1
            return keys

    monkeypatch.setattr(np.random, "default_rng", lambda seed: CollidesOnce())
    assert partition(Colours(graphs, Encoding.fit(graphs))[1].colour_of) == expected
    assert CollidesOnce.draws == 2


def test_mutagenicity_has_the_known_numbers_of_colours(real_data):
    graphs = load(real_data / "Mutagenicity" / "Mutagenicity.zip")
    colours = Colours(graphs, Encoding.fit(graphs))
    assert [len(colours[number]) for number in range(6)] == [14, 274, 4327, 18309, 38013, 55650]
