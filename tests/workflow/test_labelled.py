import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Batch, Data

from graphchef.workflow.labelled import labelled, sorted_classes

Y = [10, 2, 2, 10]


def pair(y=None):
    return Data(
        edge_index=torch.tensor([[0, 1], [1, 0]]), y=None if y is None else torch.tensor(y), num_nodes=2
    )


@pytest.mark.parametrize(
    "y",
    [
        torch.tensor(Y),
        torch.tensor(Y)[:, None],
        list(torch.tensor(Y)),
        list(torch.tensor(Y)[:, None]),
        [np.array(each) for each in Y],
        pd.Series(list(torch.tensor(Y)), dtype=object),
        pd.Series(Y, index=[7, 5, 3, 1]),
        pd.DataFrame({"y": Y}),
    ],
)
def test_labels_are_plain_values_however_they_are_wrapped(y):
    graphs = labelled([pair()] * 4, y)
    assert (graphs.classes, graphs.y.tolist()) == (("2", "10"), Y)
    assert sorted_classes(graphs, y).tolist() == [2, 10]


@pytest.mark.parametrize("y", [[True, None, False, True], ["b", None, "a", "b"], [2.0, np.nan, 1.0, 2.0]])
def test_classes_keep_their_type_and_leave_out_what_is_unlabelled(y):
    classes = sorted_classes(labelled([pair()] * 4, y), y).tolist()
    assert (classes, type(classes[0])) == ([y[2], y[0]], type(y[0]))


@pytest.mark.parametrize("own", [[0.37], [[1.0, 0.0, 1.0]], [0, 1], [5]])
@pytest.mark.parametrize("collect", [list, Batch.from_data_list])
def test_an_explicit_y_wins(own, collect):
    assert labelled(collect([pair(own)] * 4), Y).y.tolist() == Y


def test_it_wins_on_the_nodes_of_one_graph_too():
    for graph in (pair([0.5, 0.25]), [pair([0.5, 0.25])], pair([1]), nx.path_graph(2)):
        graphs = labelled(graph, ["a", "b"])
        assert (graphs.task, graphs.y.tolist()) == ("node", ["a", "b"])


def test_labels_that_count_must_be_classes(refused):
    for X, y in (
        ([pair([0.37])] * 4, None),
        ([pair()] * 2, list(torch.tensor([0.5, 1]))),
        ([pair()] * 2, [[0, 1], [1, 0]]),
    ):
        with refused("class"):
            labelled(X, y)


@pytest.mark.parametrize("collect", [tuple, pd.Series, pd.Series.to_numpy])
def test_any_collection_of_graphs_has_a_label_for_each(collect):
    network = nx.path_graph(2)
    nx.set_node_attributes(network, {0: "C", 1: "N"}, "label")
    graphs = labelled(collect(pd.Series([network] * 4)), Y)
    assert (graphs.task, [column.name for column in graphs.columns]) == ("graph", ["label"])
