import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from pypdf import PdfReader

import graphchef
from planted import chains, write_tu

QUICK = ("--layers", 1, "--states", 6, "--effort", 0.02)


def test_cook_prints_the_recipe_and_its_true_test_accuracy(command, tmp_path):
    data = write_tu(chains(noise=0.3), tmp_path / "data")
    status, out, err = command(
        "cook", data, "-o", tmp_path / "run", "--no-refine", "--layers", 1, "--states", 6
    )
    recipe, test = (
        graphchef.Recipe.load(tmp_path / "run"),
        json.loads((tmp_path / "run/split.json").read_text())["test"],
    )
    graphs = graphchef.load(data)[test]
    accuracy = f"{(recipe.predict(graphs) == graphs.y).mean():.3f}"

    assert status == 0
    assert out.startswith(str(recipe))
    assert f"Test accuracy {accuracy} on 12 " in out
    assert [line.split()[0] for line in out.splitlines()[-5:-2]] == ["dish", "distilled", "pruned"]
    assert (
        f"{(recipe.predict(graphs) == graphs.y).mean():.1%}"
        in PdfReader(tmp_path / "run/recipe.pdf").pages[0].extract_text()
    )
    assert "Read chains: 120 graphs" in err


def test_the_stages_one_by_one_give_what_cook_gives(command, data, cooked, tmp_path):
    for arguments in (("train", data, "-o"), ("distill",), ("prune",), ("refine", "--effort", 0.02)):
        status, _, err = command(*arguments, tmp_path, "--quiet")
        assert (status, err) == (0, "")
    for name in ("split.json", "distilled.json", "pruned.json", "recipe.json"):
        assert (tmp_path / name).read_bytes() == (cooked / name).read_bytes()


def test_show_prints_a_level(command, cooked):
    recipe = graphchef.Recipe.load(cooked / "pruned.json")
    assert command("show", cooked / "pruned.json").out.startswith(str(recipe))
    out = command("show", cooked / "pruned.json", "--level", 9).out
    assert out.startswith(str(recipe.level(9)))
    assert "Test accuracy" not in out


def test_an_edited_recipe_is_not_shown_with_the_scores_of_the_original(command, run):
    assert "Test accuracy" in command("show", run).out
    graphchef.Recipe.load(run / "pruned.json").level(9).save(run / "recipe.json")
    assert "Test accuracy" not in command("show", run).out


def test_render_needs_no_system_graphviz(command, cooked, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert command("render", cooked / "recipe.json", "-o", tmp_path / "r.pdf").status == 0
    assert "Decoder" in "".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)


def test_predict_writes_a_row_per_graph_and_needs_no_labels(command, cooked, tmp_path):
    new = chains(seed=5, n=20)
    folder = write_tu(new, tmp_path / "new")
    (folder / "chains_graph_labels.txt").unlink()
    assert command("predict", cooked, folder, "-o", tmp_path / "p.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    rules = graphchef.Recipe.load(cooked).rules

    assert list(rows[0]) == ["id", "prediction", "p_0", "p_1", "rule"]
    assert [(int(row["id"]), int(row["prediction"])) for row in rows] == list(enumerate(new.labels))
    assert [float(row["p_1"]) for row in rows] == [
        rules[int(row["rule"]) - 1].probabilities[1] for row in rows
    ]
    assert (
        command("predict", cooked, folder).out.splitlines() == (tmp_path / "p.csv").read_text().splitlines()
    )


def test_a_directed_recipe_reads_new_files_as_directed(command, tmp_path):
    graphs = chains(n=60)
    folder = write_tu(graphs, tmp_path / "data")
    forwards = np.random.default_rng(0).random(60) < 0.5
    stars = [
        (6 * g + 1, 6 * g + leaf)[:: 1 if forwards[g] else -1] for g in range(60) for leaf in range(2, 7)
    ]
    np.savetxt(folder / "chains_A.txt", stars, fmt="%d", delimiter=", ")
    np.savetxt(folder / "chains_graph_labels.txt", forwards, fmt="%d")
    assert command("cook", folder, "-o", tmp_path / "run", "--directed", *QUICK).status == 0
    assert json.loads(command("score", tmp_path / "run/recipe.json", folder, "--json").out)["accuracy"] == 1


def test_new_files_for_a_known_dataset_may_have_any_name(command, tmp_path):
    known = write_tu(chains(), tmp_path / "known", name="Mutagenicity")
    assert "atom is" in command("cook", known, "-o", tmp_path / "run", *QUICK).out
    _, out, err = command(
        "score", tmp_path / "run", write_tu(chains(seed=3), tmp_path / "new", "mine"), "--json"
    )
    assert json.loads(out)["accuracy"] == 1
    assert "Warning: The codes in mine are taken to mean what they do in Mutagenicity." in err


def test_score_warns_when_given_the_training_data(command, cooked, data):
    _, out, err = command("score", cooked, data, "--json", "--quiet")
    assert json.loads(out)["instances"] == 120
    assert err.startswith("Warning: The recipe was cooked from this data")


def test_evaluate_gives_the_fixed_keys_whatever_the_jobs(command, tmp_path):
    data = write_tu(chains(noise=0.3), tmp_path)
    arguments = ("evaluate", data, "--folds", 4, "--layers", 1, "--states", 4, "--epochs", 30, "--no-refine")
    serial = json.loads(command(*arguments, "--json").out)
    parallel = json.loads(command(*arguments, "--json", "--jobs", 2, "--only-folds", "1,3").out)

    assert list(serial["stages"]) == ["dish", "distilled", "pruned"]
    assert all({"accuracy", "decisions", "seconds"} <= set(stage) for stage in serial["stages"].values())
    assert serial["stages"]["dish"]["decisions"] is None
    for key in ("accuracy", "balanced_accuracy", "roc_auc", "decisions"):
        assert serial["recipe"][key] == pytest.approx(np.mean(serial["recipe"][f"{key}_per_fold"]))
        assert parallel["recipe"][f"{key}_per_fold"] == serial["recipe"][f"{key}_per_fold"][1::2]
    assert f"{serial['recipe']['accuracy']:.3f} ± " in command(*arguments).out.splitlines()[-1]


def test_evaluate_reports_refinement_beside_the_papers_stages_and_the_references(command, tmp_path):
    arguments = ("evaluate", write_tu(chains(), tmp_path), "--only-folds", 0, *QUICK, "--baselines")
    found = json.loads(command(*arguments, "--max-decisions", 6, "--json").out)
    assert list(found["stages"]) == ["dish", "distilled", "pruned", "refined"]
    assert found["recipe"]["decisions"] == found["stages"]["refined"]["decisions"] <= 6
    # Every chain has the same atoms and degrees, so only a model that follows edges can tell them apart.
    accuracies = {name: figures["accuracy"] for name, figures in found["baselines"].items()}
    assert max(accuracies["tree"], accuracies["tree_degrees"]) < 0.7
    assert accuracies["gin"] == accuracies["colour_logistic"] == found["recipe"]["accuracy"] == 1
    rows = command(*arguments).out.splitlines()[2:]
    assert [row.split()[0] for row in rows] == [*found["stages"], *found["baselines"]]


def test_inspect_says_what_was_read(command, data):
    found = json.loads(command("inspect", data, "--json").out)
    active = int((chains().labels == 0).sum())
    expected = {
        "task": "graph",
        "graphs": 120,
        "nodes": 720,
        "edges": 600,
        "features": ["node_label"],
        "skipped": 0,
    }
    assert found.items() >= (expected | {"classes": {"0": active, "1": 120 - active}}).items()
    assert "600, undirected" in command("inspect", data).out


def test_datasets_lists_what_a_name_can_be(command):
    rows = {line.split()[0]: line.split()[1:3] for line in command("datasets").out.splitlines()}
    assert (rows["ba-shapes"], rows["MUTAG"][0]) == (["node", "generated"], "graph")


@pytest.mark.parametrize("name", ["--help", "predict", "show"])
def test_light_commands_import_nothing_heavy(name, cooked, data):
    arguments = {"--help": [], "predict": [cooked, data], "show": [cooked]}[name]
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "graphchef_cli", name, *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "torch_geometric", "sklearn", "shap", "numba", "matplotlib"}


def test_a_run_renders_with_its_own_data_or_without_any(command, refusal, run, data, tmp_path):
    def rendered(*arguments):
        result = command("render", *arguments, "-o", tmp_path / "r.md")
        assert result.status == 0
        text = (tmp_path / "r.md").read_text("utf-8")
        return "Signs" in text, "test accuracy" in text, "no examples" in result.err

    assert rendered(run) == (True, True, False)
    assert rendered(run, "--no-examples") == (False, True, False)
    assert rendered(run / "recipe.json") == (False, False, False)
    assert rendered(run / "recipe.json", "--data", data) == (True, False, False)
    settings = json.loads((run / "settings.json").read_text())
    settings["source"]["data"] = str(tmp_path / "gone")
    (run / "settings.json").write_text(json.dumps(settings))
    assert rendered(run) == (False, True, True)
    assert rendered(run, "--data", data) == (True, True, False)
    assert "need --data" in refusal("render", run, "-o", tmp_path / "r.md", "--target", "y")
