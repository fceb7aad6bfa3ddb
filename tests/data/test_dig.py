import json
import pickle

import numpy as np
import pytest

from graphchef.data.options import Options
from graphchef.data.readers.dig import is_dig, read_dig

FEATURES = np.arange(10, dtype=np.float32).reshape(5, 2)
SENTENCES = {
    "node_features.pkl": pickle.dumps(FEATURES),
    "edge_index.txt": "1 0\n1 2\n3\t4\n",
    "node_indicator.txt": "1\n1\n1\n2\n2\n",
    "graph_labels.txt": "1\n0\n",
    "split_indices.txt": "2\n0\n",
    "sentence_tokens.json": json.dumps({"1": ["dull", "."], "0": ["très", "very", "very"]}),
}


def write(folder, changes=None):
    (folder / "raw").mkdir(parents=True)
    for part, data in (SENTENCES | (changes or {})).items():
        if data is not None:
            (folder / "raw" / f"Reviews_{part}").write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


@pytest.mark.parametrize("inside", ["", "raw", "raw/Reviews_graph_labels.txt"])
def test_sentences_keep_their_tokens_as_node_names(tmp_path, content, inside):
    path = write(tmp_path) / inside
    assert is_dig(path)
    graphs = read_dig(path, Options())
    assert (graphs.name, graphs.y.tolist(), graphs.given_split.tolist()) == ("Reviews", [1, 0], [2, 0])
    assert [graph.node_ids.tolist() for graph in graphs] == [["très", "very", "very"], ["dull", "."]]
    assert content(graphs)["edges"] == [(0, 1), (1, 2), (3, 4)]
    assert content(read_dig(path, Options(directed=True)))["edges"] == [(1, 0), (1, 2), (3, 4)]


def test_a_tu_dataset_is_not_taken_for_it(tmp_path, write_tu):
    assert not is_dig(write_tu(tmp_path))
    assert not is_dig(tmp_path / "TOY_graph_labels.txt")


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize(("kind", "order"), [("<f4", "C"), (">f8", "F"), ("<i2", "F")])
def test_features_are_the_same_however_they_were_pickled(tmp_path, protocol, kind, order):
    x = (np.random.default_rng(protocol).normal(size=(5, 3)) * 100).astype(kind, order=order)
    graphs = read_dig(write(tmp_path, {"node_features.pkl": pickle.dumps(x, protocol)}), Options())
    assert np.column_stack([column.values for column in graphs.columns]).tolist() == x.tolist()


def test_a_pickle_cannot_run_code(tmp_path, refused):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with refused("could run code"):
        read_dig(write(tmp_path, {"node_features.pkl": pickle.dumps(Touch())}), Options())
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"node_features.pkl": None}, "lacks 'Reviews_node_features.pkl'"),
        ({"node_features.pkl": pickle.dumps(FEATURES[:4])}, "has 4 rows, but there are 5 nodes"),
        ({"node_features.pkl": pickle.dumps(FEATURES)[:-20]}, "cut short"),
        ({"node_features.pkl": pickle.dumps(FEATURES.astype(object))}, "other than numbers"),
        ({"node_indicator.txt": "0\n0\n0\n1\n1\n"}, "in order from 1"),
        ({"edge_index.txt": "2 3\n"}, "Keep each edge inside one graph"),
        ({"edge_index.txt": "4 5\n"}, "outside the range"),
        ({"graph_labels.txt": "1\n"}, "has 1 rows, but there are 2 graphs"),
        ({"split_indices.txt": "0\n3\n"}, "the code 3"),
        ({"sentence_tokens.json": '{"0": ["a", "b", "c"], "1": ["d"]}'}, "no list of 2 tokens for graph 1"),
        ({"sentence_tokens.json": '{"0": ['}, "cut short"),
    ],
)
def test_files_that_disagree_are_refused(tmp_path, refused, change, message):
    with refused(message):
        read_dig(write(tmp_path, change), Options())
