import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from graphchef.data.loading import load


@pytest.fixture
def folder(tmp_path):
    """Six nodes. The test nodes are listed out of order, and node 4 between them has no row."""
    parts = {
        "x": sparse.csr_matrix([[1.0, 0]]),
        "y": np.array([[1, 0]]),
        "allx": sparse.csr_matrix([[1.0, 0], [0, 1], [1, 1]]),
        "ally": np.array([[1, 0], [0, 1], [1, 0]]),
        "tx": sparse.csr_matrix([[5.0, 0], [3, 0]]),
        "ty": np.asfortranarray([[0, 1], [1, 0]]),
        "graph": defaultdict(list, {0: [1, 1], 1: [0], 2: [2], 3: [], 4: [5], 5: [4]}),
    }
    for part, value in parts.items():
        replace(tmp_path, part, value)
    (tmp_path / "ind.toy.test.index").write_text("5\n3\n")
    return tmp_path


def replace(folder, part, value):
    (folder / f"ind.toy.{part}").write_bytes(pickle.dumps(value, protocol=4))


@pytest.mark.parametrize("file", ["", "ind.toy.x", "ind.toy.test.index"])
def test_test_rows_go_to_their_nodes_and_gaps_are_unlabelled(folder, content, file):
    graphs = load(folder / file)
    assert content(graphs)["columns"] == {"x0": [1, 0, 1, 3, 0, 5], "x1": [0, 1, 1, 0, 0, 0]}
    assert content(graphs)["edges"] == [(0, 1), (4, 5)]
    assert graphs.y.tolist() == [0, 1, 0, 0, None, 1]
    assert graphs.given_split.tolist() == [0, 1, 1, 2, -1, 2]


def test_a_pickle_cannot_call_anything(folder, refused):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (folder / "touched",)

    replace(folder, "graph", Toucher())
    with refused("could run code"):
        load(folder)
    assert not (folder / "touched").exists()


@pytest.mark.parametrize("part", ["allx", "ally", "graph"])
def test_a_pickle_cut_anywhere_is_refused(folder, refused, part):
    path = folder / f"ind.toy.{part}"
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with refused(f"ind.toy.{part} is cut short"):
            load(folder)


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("ally", np.eye(2), "allx and ally differ in length"),
        ("tx", sparse.csr_matrix(np.eye(2, 3)), "differ in width"),
        ("tx", sparse.csr_matrix(([1.0], [9], [0, 1, 1]), shape=(2, 2)), "damaged"),
        ("ty", np.array([[None]]), "other than numbers"),
        ("ty", [1, 2], "no matrix"),
        ("graph", [1, 2], "damaged"),
        ("graph", dict.fromkeys(range(6), (9,)), "edge to node 9"),
    ],
)
def test_bad_parts_are_refused(folder, refused, part, value, message):
    replace(folder, part, value)
    with refused(message):
        load(folder)


@pytest.mark.parametrize(("text", "message"), [("5\n", "length"), ("5\n5\n", "twice"), ("5\n1", "range")])
def test_a_bad_test_index_is_refused(folder, refused, text, message):
    (folder / "ind.toy.test.index").write_text(text)
    with refused(message):
        load(folder)


def test_a_missing_file_is_named(folder, refused):
    (folder / "ind.toy.ty").unlink()
    with refused("lacks 'ind.toy.ty'"):
        load(folder)
