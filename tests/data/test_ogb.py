import gzip

import numpy as np
import pytest

from graphchef.data.options import Options
from graphchef.data.readers.ogb import is_ogb, read_ogb

PAPERS = {
    "raw/edge": [[0, 1], [1, 0], [3, 1], [2, 3]],
    "raw/node-feat": [[-0.05, 0.5], [0.25, 1], [1, -0.125], [2, 0], [3, 0]],
    "raw/node-label": [[4], [10], [4], [10], [4]],
    "raw/node_year": [[2010]] * 5,
    "raw/num-node-list": [[5]],
    "raw/num-edge-list": [[4]],
    "split/time/train": [[4], [1]],
    "split/time/valid": [[0]],
    "split/time/test": [[3]],
}


def write(folder, parts):
    for part, rows in parts.items():
        if rows is not None:
            (folder / part).parent.mkdir(parents=True, exist_ok=True)
            text = "".join(",".join(map(str, row)) + "\n" for row in rows)
            (folder / f"{part}.csv.gz").write_bytes(gzip.compress(text.encode()))
    return folder


@pytest.mark.parametrize("inside", ["", "raw", "raw/edge.csv.gz"])
def test_a_citation_network(tmp_path, content, inside):
    path = write(tmp_path / "papers", PAPERS) / inside
    assert is_ogb(path)
    graphs = read_ogb(path, Options())
    assert (graphs.name, graphs.task, graphs.y.tolist()) == ("papers", "node", [4, 10, 4, 10, 4])
    assert content(graphs)["edges"] == [(0, 1), (1, 3), (2, 3)]
    assert content(graphs)["columns"] == {"x0": [-0.05, 0.25, 1, 2, 3], "x1": [0.5, 1, -0.125, 0, 0]}
    assert graphs.given_split.tolist() == [1, 0, -1, 2, 0]
    assert "node_year.csv.gz is not used." in graphs.notes
    assert content(read_ogb(path, Options(directed=True)))["edges"] == [(0, 1), (1, 0), (2, 3), (3, 1)]


def test_other_tables_are_not_taken_for_it(tmp_path):
    write(tmp_path, PAPERS | {"raw/people": [[1]], "other/edge": [[0, 1]]})
    assert not is_ogb(tmp_path / "raw/people.csv.gz")
    assert not is_ogb(tmp_path / "other/edge.csv.gz")


@pytest.mark.parametrize("seed", range(8))
def test_many_graphs_count_their_nodes_from_zero(tmp_path, content, seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 7, 6).tolist()
    edges = [[(a, b) for a in range(n) for b in range(a + 1, n) if rng.random() < 0.5] for n in sizes]
    kinds, y = rng.integers(3, size=sum(map(len, edges))).tolist(), rng.integers(2, size=6).tolist()
    parts = {
        "raw/edge": [pair for graph in edges for pair in graph],
        "raw/edge-feat": [[kind] for kind in kinds],
        "raw/graph-label": [[label] for label in y],
        "raw/num-node-list": [[n] for n in sizes],
        "raw/num-edge-list": [[len(graph)] for graph in edges],
    }
    graphs = read_ogb(write(tmp_path, parts), Options(edge_type="edge_feat_0"))
    assert (graphs.y.tolist(), graphs.edge_type) == (y, "edge_feat_0")
    assert [(graph.n_nodes, content(graph)["edges"]) for graph in graphs] == list(
        zip(sizes, edges, strict=True)
    )
    assert content(graphs)["edge_columns"]["edge_feat_0"] == [str(kind) for kind in kinds]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"raw/edge": None}, "lacks 'edge.csv.gz'"),
        ({"raw/edge": [[0, 1]]}, "has 1 rows, but there are 4 edges"),
        ({"raw/edge": [[0, 1], [1, 5], [0, 2], [0, 3]]}, "Edge 2 .* joins 1 and 5"),
        ({"raw/node-feat": [[1.5]] * 4}, "has 4 rows, but there are 5 nodes"),
        ({"raw/node-label": [[0, 1]] * 5}, "multi-task"),
        ({"raw/num-node-list": [[-5]]}, "negative count"),
        ({"raw/num-node-list": [[2_000_000_000]]}, "there are 2,000,000,000 nodes"),
        ({"raw/num-node-list": [[10**9]], "raw/node-feat": None, "raw/node-label": None}, "that no file has"),
        ({"split/time/test": [[4]]}, "test.csv.gz has an id"),
        ({"split/time/test": [[5]]}, "outside 0 to 4"),
    ],
)
def test_files_that_disagree_are_refused(tmp_path, refused, change, message):
    with refused(message):
        read_ogb(write(tmp_path, PAPERS | change), Options()).check_target()
