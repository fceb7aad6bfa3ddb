import networkx as nx
import pandas as pd
import pytest

from graphchef import Split, load
from graphchef.data.splits import folds_of

NETWORKS = [nx.Graph([(0, 1)], y=n % 2) for n in range(20)]


def test_whatever_load_reads_can_be_split():
    assert Split.random(NETWORKS).test.tolist() == Split.random(load(NETWORKS)).test.tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Split.random(NETWORKS, seed=-1), "The seed must be"),
        (lambda: Split.random(NETWORKS, seed=0.5), "The seed must be"),
        (lambda: Split.random(NETWORKS, test="0.2"), "The test share must be a number"),
        (lambda: Split.random(NETWORKS, test=0.99), "leaves only 2 of the 20 .* Lower it"),
        (lambda: Split.random(NETWORKS[:2]).check(load(NETWORKS[:2])), "Label more graphs"),
        (lambda: Split.given(NETWORKS), "no split of its own"),
        (lambda: folds_of(load(NETWORKS), 2.5, 0), "whole number"),
        (lambda: folds_of(load(NETWORKS), 2, -1), "The seed must be"),
    ],
)
def test_a_mistake_is_one_line(refused, call, message):
    with refused(message):
        call()


def test_an_open_target_is_named_as_the_cause(refused):
    nodes = pd.DataFrame({"id": list("abcdef"), "party": ["red", "blue"] * 3, "town": ["Bern", "Chur"] * 3})
    with refused("could be 'party', 'town'"):
        Split.random(load(nodes, edges=pd.DataFrame({"from": ["a"], "to": ["b"]})))
