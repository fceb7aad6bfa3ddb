import numpy as np
import pytest

from graphchef.data.loading import load

PATH = {"edge_index": [[0, 1, 1, 2], [1, 0, 2, 1]], "x": np.eye(4, 2), "y": [0, 1, 1, 0]}


@pytest.fixture
def saved(tmp_path):
    def save(**changes):
        arrays = {key: value for key, value in (PATH | changes).items() if value is not None}
        np.savez(tmp_path / "toy.npz", **arrays)
        return tmp_path / "toy.npz"

    return save


def test_the_length_of_y_gives_the_task(saved, content):
    nodes = content(load(saved()))
    assert (nodes["task"], nodes["edges"], nodes["y"]) == ("node", [(0, 1), (1, 2)], [0, 1, 1, 0])
    assert nodes["columns"] == {"x0": [1, 0, 0, 0], "x1": [0, 1, 0, 0]}
    graphs = load(saved(node_graph=[0, 0, 0, 1], y=["b", "a"]))
    assert (graphs.task, graphs.y.tolist()) == ("graph", ["b", "a"])


def test_without_y_the_task_is_the_one_asked_for(saved):
    assert [len(load(saved(y=None), task=task)) for task in (None, "node", "graph")] == [4, 4, 1]


def test_edges_are_directed_only_if_one_lacks_its_reverse(saved):
    path = saved(edge_index=[[0, 1, 2], [1, 0, 1]])
    assert load(path).directed
    assert "without their reverse: 1" in load(path).notes[0]
    assert load(path, directed=False).n_edges == 2
    assert not load(saved(edge_index=[[0, 1, 2], [1, 0, 2]])).directed


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([0, -1, 1, 0], [0, None, 1, 0]),
        ([-1, 1, 1, -1], [-1, 1, 1, -1]),
        ([2.0, np.nan, 1.0, 2.0], [2, None, 1, 2]),
        ([[0], [1], [1], [0]], [0, 1, 1, 0]),
    ],
)
def test_ways_to_write_labels(saved, y, expected):
    assert load(saved(y=y)).y.tolist() == expected


def test_masks_become_the_given_split(saved):
    graphs = load(saved(train_mask=[1, 1, 0, 0], test_mask=[False, False, False, True]))
    assert graphs.given_split.tolist() == [0, 0, -1, 2]
    assert "2 training, 0 validation and 1 test" in graphs.notes[0]


def test_a_node_has_its_own_motif_as_truth(saved):
    path = saved(edge_index=[[0, 1, 2], [1, 2, 3]], edge_gt=[True, False, True])
    truth = load(path, directed=False).truth
    assert truth.nodes.toarray().tolist() == [[1, 1, 0, 0]] * 2 + [[0, 0, 1, 1]] * 2
    assert truth.edges.toarray().tolist() == [[1, 0, 0]] * 2 + [[0, 0, 1]] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edge_index": None}, "no array 'edge_index'; it has 'x', 'y'"),
        ({"edge_index": [[0], [4]]}, "edge to node 4"),
        ({"edge_index": [["a"], ["b"]], "x": None, "y": None}, "no ids"),
        ({"x": np.full((4, 1), np.inf)}, "infinite"),
        ({"x": np.zeros((4, 2, 2))}, "a row of features"),
        ({"x": np.array([{}] * 4)}, "pickled objects"),
        ({"y": [0, 1]}, "length 2"),
        ({"y": [0.5, 1, 1, 0]}, "regression"),
        ({"y": np.eye(4)}, "multi-task"),
        ({"node_graph": [0, 0, 1, 1], "y": [0, 1]}, "inside one graph"),
        ({"node_graph": [0, 0, 0, 10**9]}, "without gaps"),
        ({"edge_gt": [True]}, "edge_gt of toy has shape"),
        ({"train_mask": [0, 2]}, "not a mask"),
        ({"train_mask": [1, 1, 0, 0], "test_mask": [0, 1, 0, 0]}, "overlap"),
    ],
)
def test_bad_arrays_are_refused(saved, refused, changes, message):
    with refused(message):
        load(saved(**changes))


def test_a_file_cut_anywhere_is_refused(saved, refused):
    path = saved()
    whole = path.read_bytes()
    for length in range(0, len(whole), 11):
        path.write_bytes(whole[:length])
        with refused("cut short or damaged"):
            load(path)
