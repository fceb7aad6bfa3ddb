import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset

from graphchef.data.loading import load
from graphchef.pyg import from_pyg, to_pyg


def data(**attributes):
    return Data(**{key: torch.as_tensor(value) for key, value in attributes.items()})


def two_graphs():
    return [
        data(x=[[1.0], [2], [3]], edge_index=[[0, 2], [2, 0]], y=1, edge_type=[4, 4]),
        data(x=[[4.0], [5]], edge_index=[[0, 1], [1, 0]], y=0, edge_type=[2, 2]),
    ]


def dataset(items):
    result = InMemoryDataset()
    result.data, result.slices = InMemoryDataset.collate(items)
    return result


@pytest.mark.parametrize("container", [list, tuple, iter, Batch.from_data_list, dataset])
def test_every_container_reads_the_same(container, content):
    graphs = load(container(two_graphs()), edge_type="edge_type")
    assert content(graphs) == {
        "task": "graph",
        "directed": False,
        "n_graphs": 2,
        "node_graph": [0, 0, 0, 1, 1],
        "edges": [(0, 2), (3, 4)],
        "y": [1, 0],
        "columns": {"x0": [1, 2, 3, 4, 5]},
        "edge_columns": {"edge_type": ["4", "2"]},
    }
    assert graphs.node_ids.tolist() == [0, 1, 2, 0, 1]


def test_a_shuffled_dataset_is_read_in_its_own_order():
    assert load(dataset(two_graphs())[[1, 0]]).y.tolist() == [0, 1]


def test_nodes_may_be_classified_across_graphs():
    graphs = load([data(x=[[1], [2]], y=[0, 1]), data(x=[[3]], y=[1]), data(x=[[4], [5]])])
    assert (graphs.task, graphs.y.tolist()) == ("node", [0, 1, 1, None, None])


def test_unlabelled_data_takes_the_task_asked_for():
    assert [len(load(Data(num_nodes=3), task=task)) for task in ("node", "graph")] == [3, 1]


def test_awkward_tensors_are_read(content):
    x = torch.eye(2, dtype=torch.bfloat16, requires_grad=True)
    for features in (x, x.to_sparse()):
        assert content(from_pyg(Data(x=features)))["columns"] == {"x0": [1, 0], "x1": [0, 1]}


def test_what_is_not_used_is_noted():
    item = data(x=[[1], [2]], edge_index=[[0], [1]], edge_attr=[[0.5]], train_mask=[[1, 0], [0, 1]])
    graphs = load(item)
    assert graphs.directed
    assert graphs.given_split.tolist() == [0, -1]
    assert "Not used: 'edge_attr'." in graphs.notes
    assert "The masks hold several splits; the first is kept." in graphs.notes


@pytest.mark.parametrize("name", ["infection", "ba-community", "negative-evidence", "cycliq"])
def test_a_round_trip_keeps_structure_and_labels(name):
    graphs = load(name, sizes={"graphs": 30} if name == "cycliq" else None)
    back = from_pyg(to_pyg(graphs))
    assert (back.task, back.directed) == (graphs.task, graphs.directed)
    for part in ("edges", "node_graph", "labels"):
        np.testing.assert_array_equal(getattr(back, part), getattr(graphs, part))


def test_graphs_go_to_pyg_one_by_one(tmp_path, write_tu):
    items = to_pyg(load(write_tu(tmp_path, graph_labels="1\nnan\n-1\n"), edge_type="edge_label"))
    assert all(item.validate() for item in items)
    assert items[1].x.tolist() == [[0, 1, 0, 1234.5, 5], [1, 0, 0, 0.5, 6]]
    assert items[0].edge_index.tolist() == [[0, 1, 1, 2], [1, 2, 0, 1]]
    assert items[0].edge_type.tolist() == [0, 1, 0, 1]
    assert load(Batch.from_data_list(items)).y.tolist() == [1, None, 0]


def test_selecting_nodes_hides_the_other_labels_from_pyg():
    item = to_pyg(load(data(y=[0, 1, 1], train_mask=[True, True, False]))[[1, 2]])
    assert (item.y.tolist(), item.train_mask.tolist()) == ([-1, 1, 1], [False, True, False])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (HeteroData(), {}, "Cannot read a HeteroData"),
        (
            [data(x=[[1]], edge_index=[[0], [1]]), data(x=[[1]])],
            {},
            "Graph 0 of PyG data has an edge to node 1",
        ),
        ([data(x=[[1]]), data(x=[[1, 2]])], {}, "Graphs 0 and 1 .* differ"),
        ([data(x=[[1]]), Data(num_nodes=1)], {}, "Graphs 0 and 1 .* differ"),
        (Data(x=torch.ones(2, 1), num_nodes=3), {}, "2 rows for 3 nodes"),
        (data(x=[[1], [2], [3]], y=[0, 1]), {}, "y of length 2"),
        (data(x=[[1], [2]], y=[0.5]), {}, "regression"),
        (data(x=[[1], [2]], y=[[0, 1, 1]]), {}, "multi-task"),
        (data(x=[[1], [2]], y=[0, 1]), {"task": "graph"}, "task cannot be 'graph'"),
        (data(x=[[1], [2]], batch=[0, 1]), {}, "batch vector"),
        (data(x=[[1]], adj_t=[[0]]), {}, "as edge_index"),
        (data(x=[[1]]), {"target": "y"}, "'target' .* does not apply to PyG"),
    ],
)
def test_bad_objects_are_refused(refused, source, options, message):
    with refused(message):
        load(source, **options)
