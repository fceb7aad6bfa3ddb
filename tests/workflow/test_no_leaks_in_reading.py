"""What a reader guesses about the edges of test graphs has no way into the recipe."""

import networkx as nx
import numpy as np
import pytest
from torch_geometric.utils import from_networkx

import graphchef
from graphchef.data.encoding import Encoding
from graphchef.recipe.writing import to_json

SPLIT = graphchef.Split(np.arange(20), np.arange(20, 28), np.arange(28, 32))


def cooked(graphs):
    dish = graphchef.train(graphs, SPLIT, layers=1, states=3, epochs=10)
    return graphchef.prune(graphchef.distill(dish, graphs, SPLIT), graphs, SPLIT)


@pytest.mark.filterwarnings("error::graphchef.errors.GraphChefWarning")
def test_a_one_way_edge_in_a_test_graph_changes_no_recipe():
    graphs = [from_networkx(nx.cycle_graph(5) if n % 2 else nx.star_graph(4)) for n in range(32)]
    for n, graph in enumerate(graphs):
        graph.y = n % 2
    before = cooked(graphs)
    graphs[-1].edge_index = graphs[-1].edge_index[:, 1:]
    after = cooked(graphs)
    assert to_json(after) == to_json(before)
    assert after.predict(graphchef.load(graphs)).tolist() == before.predict(graphs).tolist()


def test_nor_does_a_directed_edge_in_a_test_graph_of_a_graph_file(tmp_path):
    graph = '<graph edgedefault="{}"><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>'
    (tmp_path / "g.graphml").write_text(
        f"<graphml>{graph.format('undirected')}{graph.format('directed')}</graphml>"
    )
    graphs = graphchef.load(tmp_path / "g.graphml")
    assert [Encoding.fit(graphs[n]).directed for n in (0, 1)] == [False, True]
