import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from graphchef import Split
from graphchef.data.loading import load
from graphchef.data.split_files import read_split, split_csv
from graphchef.data.splits import PARTS
from graphchef.errors import GraphChefWarning

FRAME = pd.DataFrame(
    {
        "name": ["=1+1", "-1", "broken", "a, b", *(f"m{row}" for row in range(4, 30))],
        "smiles": ["C", "CO", "C1CC", *("C" * n + "O" for n in range(3, 30))],
        "first": [0, 1] * 15,
        "second": [None] * 6 + [0, 0, 1] * 8,
    }
)


def parts(split):
    return [getattr(split, part).tolist() for part in PARTS]


@pytest.fixture
def saved(tmp_path):
    graphs = load(FRAME, target="first")
    split = Split.random(graphs, test=0.3)
    (tmp_path / "split.csv").write_text(split_csv(graphs, split), newline="")
    (tmp_path / "split.json").write_text(json.dumps(dict(zip(PARTS, parts(split), strict=True))))
    return graphs, split


def test_the_csv_has_every_input_row_and_no_formula(saved):
    graphs, split = saved
    rows = list(csv.DictReader(io.StringIO(split_csv(graphs, split))))
    assert [row["row"] for row in rows] == [str(n) for n in range(30)]
    assert [row["id"] for row in rows[:4]] == ["'=1+1", "-1", "broken", "a, b"]
    assert rows[2] == {"row": "2", "id": "broken", "split": "unused", "smiles": "C1CC"}
    assert [row["smiles"] for row in rows if row["split"] == "test"] == graphs.smiles[split.test].tolist()


@pytest.mark.parametrize("name", ["", "split.csv", "split.json"])
def test_a_split_reads_back(tmp_path, saved, name):
    assert parts(read_split(saved[0], tmp_path / name)) == parts(saved[1])


def test_it_survives_sorting_either_file_and_serves_another_target(tmp_path, saved):
    graphs, split = saved
    pd.read_csv(tmp_path / "split.csv").sort_values("split").to_csv(
        tmp_path / "sorted.csv", sep=";", index=False
    )
    other = load(FRAME[::-1], target="second")
    tested = other.ids[read_split(other, tmp_path / "sorted.csv").test]
    assert set(tested) == set(graphs.ids[split.test]) & set(FRAME.name[6:])


def test_a_split_by_hand_gets_validation_data_and_warns_of_what_it_omits(tmp_path, saved):
    by_hand = pd.DataFrame({"id": FRAME.name, "split": ["train"] * 20 + ["test"] * 8 + [""] * 2})
    by_hand.to_csv(tmp_path / "own.csv", index=False)
    with pytest.warns(GraphChefWarning, match="not used: 2"):
        split = read_split(saved[0], tmp_path / "own.csv")
    assert (split.test.tolist(), len(split.validation)) == (list(range(19, 27)), 4)


@pytest.mark.parametrize("name", ["split.csv", "split.json"])
@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME[:20], "has 30 rows, but .* has 20"),
        (FRAME.replace({"m7": "other"}), "id on line 9 of split.csv is 'm7'"),
        (FRAME.replace({"CO": "CN"}), "smiles on line 3 of split.csv is 'CO'"),
    ],
)
def test_a_split_of_other_data_is_refused(tmp_path, saved, refused, name, frame, message):
    with refused(message):
        read_split(load(frame, target="first"), tmp_path / name)


def test_bare_positions_must_be_those_of_the_labelled(tmp_path, saved, refused):
    (tmp_path / "split.csv").unlink()
    assert parts(read_split(saved[0], tmp_path)) == parts(saved[1])
    with refused("divides other graphs"):
        read_split(load(FRAME, target="second"), tmp_path)
    with refused("There is no split at"):
        read_split(saved[0], tmp_path / "absent")


def test_nodes_and_selections(tmp_path):
    for graphs in (load("tree-cycles"), load(FRAME, target="first")[np.arange(25, 3, -1)]):
        split = Split.random(graphs)
        (tmp_path / "split.csv").write_text(split_csv(graphs, split), newline="")
        assert parts(read_split(graphs, tmp_path)) == parts(split)


@pytest.mark.parametrize(("name", "sizes"), [("ba-2motifs", {"graphs": 20}), ("tree-cycles", {})])
def test_serial_ids_do_not_make_another_dataset_fit(tmp_path, refused, name, sizes):
    graphs, other = (load(name, seed=seed, sizes=sizes) for seed in (0, 1))
    split = Split.random(graphs)
    (tmp_path / "split.csv").write_text(split_csv(graphs, split), newline="")
    assert parts(read_split(graphs.with_labels(np.roll(graphs.y, 1)), tmp_path)) == parts(split)
    with refused("The checksum on line .* Use a split with the data that it was made for"):
        read_split(other, tmp_path)


def test_a_split_fits_its_data_however_the_edges_are_read(tmp_path):
    nodes = pd.DataFrame({"id": range(1, 21), "label": ["a", "b"] * 10})
    edges = pd.DataFrame({"from": [1, 2, 2, 3], "to": [2, 1, 3, 4], "kind": list("xyxy")})
    graphs = load(nodes, edges=edges)
    split = Split.random(graphs)
    (tmp_path / "split.csv").write_text(split_csv(graphs, split), newline="")
    assert parts(read_split(load(nodes, edges=edges, directed=True, edge_type="kind"), tmp_path)) == parts(
        split
    )
