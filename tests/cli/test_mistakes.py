import json
from dataclasses import replace

import numpy as np
import pytest

from planted import chains, write_tu


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cook missing.zip -o out", "no file or folder 'missing.zip'"),
        ("cook ba-shape -o out", "Did you mean 'ba-shapes'"),
        ("cook ba-shapes", "Missing option '-o'"),
        ("cook ba-shapes -o out --layers 99", "from 0 to 12, not 99"),
        ("cook ba-shapes -o out --seed -1", "seed must be"),
        ("cook ba-shapes -o out --device abacus", "cannot use the device 'abacus'"),
        ("cook ba-shapes -o out --split given", "no split of its own"),
        ("cook ba-shapes -o out --test-share nan", "test share"),
        ("evaluate ba-shapes --folds 100", "'top' has only 80 of the nodes, fewer than the 100 folds"),
        ("evaluate ba-shapes --only-folds 10", "from 0 to 9"),
        ("evaluate ba-shapes --only-folds one", "such as 0,1"),
        ("evaluate ba-shapes --jobs 0", "at least 1"),
        ("distill out", "Run `graphchef train DATA -o out` first"),
        ("prune out", "Run `graphchef train DATA -o out` first"),
        ("show out", "Cannot read out"),
        ("bake", "No such command 'bake'"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(arguments, message, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in refusal(*arguments.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("part", "content", "message"),
    [
        ("A", "1, 2\n2, 1\n1, 9999\n", "names node 9999"),
        ("node_labels", "0\n1\n", "has 2 lines"),
        ("node_attributes", "inf\n" * 720, "infinite"),
        ("graph_labels", "1\n" * 120, "only one class"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_data_gets_one_line(part, content, message, refusal, tmp_path):
    (write_tu(chains(), tmp_path / "data") / f"chains_{part}.txt").write_text(content)
    assert message in refusal("cook", tmp_path / "data", "-o", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_data_that_does_not_fit_the_recipe_gets_one_line(refusal, cooked):
    assert "needs the node features 'node_label'" in refusal("predict", cooked, "ba-2motifs")
    assert "classifies graphs" in refusal("score", cooked, "ba-shapes")


def test_predictions_never_replace_an_input(refusal, run, data):
    before = (run / "recipe.json").read_bytes()
    (run / "notes.txt").write_text("mine")
    assert "is no .csv file" in refusal("predict", run, data, "-o", run / "notes.txt")
    assert "part of its run" in refusal("predict", run, data, "-o", run / "split.csv")
    assert "is a recipe" in refusal("predict", run, data, "-o", run / "recipe.json")
    assert "End the name in .csv" in refusal("predict", run, data, "-o", run / "new.xlsx")
    assert (run / "recipe.json").read_bytes() == before


def test_an_output_that_cannot_be_written_gets_one_line(refusal, cooked, data, tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot write" in refusal("predict", cooked, data, "-o", tmp_path / "file" / "p.csv")
    assert "is a file" in refusal("cook", data, "-o", tmp_path / "file")
    assert "Cannot write" in refusal("cook", data, "-o", tmp_path / "file" / "run")


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("settings.json", "prune"),
        ("split.json", "prune"),
        ("distilled.json", "prune"),
        ("dish.safetensors", "distill"),
        ("recipe.json", "show"),
    ],
)
def test_a_truncated_file_of_a_run_is_named_and_nothing_else_is_lost(name, stage, refusal, run):
    (run / name).write_bytes((run / name).read_bytes()[:100])
    assert name in refusal(stage, run)
    assert (run / "pruned.json").exists()


@pytest.mark.parametrize(("name", "stage"), [("settings.json", "prune"), ("recipe.json", "show")])
def test_a_newer_format_asks_for_an_upgrade(name, stage, refusal, run):
    (run / name).write_text(json.dumps(json.loads((run / name).read_text()) | {"version": 99}))
    assert "Upgrade graphchef" in refusal(stage, run)


def test_data_that_moved_or_changed_is_noticed(command, refusal, tmp_path):
    graphs, run = chains(), tmp_path / "run"
    assert command("train", write_tu(graphs, tmp_path / "data"), "-o", run, "--epochs", 1).status == 0
    assert "Run `graphchef distill" in refusal("prune", run)
    write_tu(replace(graphs, labels=np.roll(graphs.labels, 1)), tmp_path / "data")
    assert "is not the data that" in refusal("distill", run)
    write_tu(graphs, tmp_path / "data").rename(tmp_path / "moved")
    assert "Say where it is with --data" in refusal("distill", run)
    assert command("distill", run, "--data", tmp_path / "moved").status == 0
    assert command("prune", run).status == 0
