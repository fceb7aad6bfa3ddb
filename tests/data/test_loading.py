import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import pytest

from graphchef.data import catalogue
from graphchef.data.loading import load


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHCHEF_DATA", str(tmp_path / "datasets"))
    monkeypatch.chdir(tmp_path)


def test_graphs_are_returned_as_they_are():
    graphs = load("Tree_Grid")
    assert load(graphs, task="node", directed=False) is graphs


def test_known_codes_get_their_names_by_path_and_by_name(tmp_path, write_tu, content):
    path = write_tu(tmp_path / "datasets" / "Mutag" / "MUTAG.zip", name="MUTAG")
    named = content(load("mutag", edge_type="bond"))
    assert named == content(load(path))
    assert named["y"] == ["mutagen", "non-mutagen", "mutagen"]
    assert named["columns"]["atom"] == list("COCNCOO")
    assert named["edge_columns"] == {"bond": ["aromatic", "single", "single", "double"]}


@pytest.mark.parametrize("changes", [{"graph_labels": "0\n1\n0\n"}, {"node_labels": "9\n" * 7}])
def test_codes_that_do_not_fit_are_not_named(tmp_path, write_tu, changes):
    graphs = load(write_tu(tmp_path / "a", name="MUTAG", **changes))
    assert graphs.columns[0].name == "node_label"
    assert "mutagen" not in graphs.classes
    assert "stay codes" in graphs.notes[-1]


def test_a_generated_name_always_generates(tmp_path, write_tu):
    write_tu(tmp_path / "cycliq", name="cycliq")
    write_tu(tmp_path / "datasets" / "cycliq", name="cycliq")
    assert len(load("cycliq", sizes={"graphs": 10})) == 10
    assert len(load("./cycliq")) == 3


def test_a_local_dataset_hides_a_known_one_but_a_run_folder_does_not(tmp_path, write_tu):
    write_tu(tmp_path / "datasets" / "MUTAG", name="MUTAG")
    (tmp_path / "MUTAG").mkdir()
    np.savez(tmp_path / "MUTAG" / "split.npz", train=[0])
    assert load("MUTAG").class_counts.sum() == 3
    write_tu(tmp_path / "MUTAG", name="MUTAG", graph_labels=None)
    assert load("MUTAG").class_counts.sum() == 0


def test_any_folder_under_the_data_folder_has_a_name(tmp_path, write_tu):
    write_tu(tmp_path / "datasets" / "TOY")
    assert load("toy").name == "TOY"


def test_availability(tmp_path, write_tu):
    write_tu(tmp_path / "datasets" / "MUTAG", name="MUTAG")
    (tmp_path / "datasets" / "Cora").mkdir()
    found = {entry.name: catalogue.availability(entry) for entry in catalogue.entries()}
    expected = {"cycliq": "generated", "MUTAG": "on disk", "Cora": "download", "BAMultiShapes": "missing"}
    assert expected.items() <= found.items()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("mutagenicty", {}, "Did you mean 'Mutagenicity'"),
        ("zzz", {}, "graphchef datasets"),
        ("", {}, "no file, folder or dataset"),
        ("n" * 5000 + ".zip", {}, "no file or folder"),
        ("data/MUTAG.zip", {}, "no file or folder 'data/MUTAG.zip'"),
        ("BAMultiShapes", {}, "cannot be downloaded"),
        (".", {}, "holds no dataset"),
        ("ba-shapes", {"task": "edge"}, "no task 'edge'"),
        ("ba-shapes", {"target": "y"}, "'target' .* does not apply to the generated dataset"),
        ("ba-shapes", {"directed": True}, "directed=True cannot apply"),
        ("ba-shapes", {"edge_type": "bond"}, "edge_type='bond' cannot apply"),
        ("BAMultiShapes", {"seed": 1}, "'seed' is for generated datasets"),
        (nx.path_graph(2), {"sizes": {"nodes": 2}}, "'sizes' is for generated datasets"),
        ([], {}, "holds no graphs"),
        (None, {}, "type 'NoneType'"),
        (np.eye(2), {}, "type 'ndarray'"),
        ([nx.path_graph(2), 3], {}, "type 'Graph', 'int'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_sources_and_options_are_refused(refused, source, options, message):
    with refused(message):
        load(source, **options)


def test_files_that_are_no_dataset_are_refused(tmp_path, refused):
    (tmp_path / "notes.md").write_text("hello")
    with refused("no format that graphchef reads"):
        load("notes.md")
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.write("notes.md")
    with refused("holds no TU dataset"):
        load("notes.zip")


def test_files_and_generators_need_no_heavy_library(tmp_path, write_tu):
    write_tu(tmp_path / "toy.zip")
    np.savez(tmp_path / "toy.npz", edge_index=[[0], [1]], y=[0, 1])
    script = """
import sys
from graphchef.data.loading import load
load("ba-shapes")
print("pandas" in sys.modules)
load("toy.zip"), load("toy.npz")
print([m for m in ("torch", "torch_geometric", "sklearn", "numba", "shap", "networkx") if m in sys.modules])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["False", "[]"]
