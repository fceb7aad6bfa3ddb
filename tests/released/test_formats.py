"""Recipes and run folders of format version 1 open whole, and predict as they did."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphchef
import twins
from graphchef.dish.dish import Dish
from graphchef.workflow.run_folder import RunFolder
from graphchef_cli.main import main

V1 = Path(__file__).parent / "v1"
PEOPLE = [V1 / "people.csv", "--edges", V1 / "links.csv"]
DATA = {"people": PEOPLE, "molecules": [V1 / "molecules.csv"], "generated": ["ba-shapes"]}
pytestmark = pytest.mark.filterwarnings("ignore::graphchef.errors.GraphChefWarning")


def succeeds(*arguments):
    return main([str(each) for each in arguments]) == 0


def test_the_samples_are_as_they_were_released():
    files = sorted(file.relative_to(V1).as_posix() for file in V1.rglob("[!.]*") if file.is_file())
    digest = hashlib.sha256(b"".join(name.encode() + (V1 / name).read_bytes() for name in files))
    assert digest.hexdigest() == "6543607b3ded1fe91fcc2b1a8d6f117f4a540afa07067dc669fcdabb0c6a9eb0"


@pytest.mark.parametrize("name", [*DATA, "every-key.json"])
def test_it_predicts_as_it_did(name, tmp_path):
    assert succeeds("predict", V1 / name, *DATA.get(name, PEOPLE), "-o", tmp_path / "now.csv")
    then = pd.read_csv(V1 / "expected" / f"{Path(name).stem}.csv")
    columns = [column for column in then if column != "reason"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "now.csv")[columns], then[columns])


def test_the_stored_predictions_are_what_the_format_means():
    recipe = graphchef.Recipe.load(V1 / "every-key.json")
    expected = twins.probabilities(recipe, recipe.fitting(V1 / "people.csv", edges=V1 / "links.csv"))
    then = pd.read_csv(V1 / "expected" / "every-key.csv")
    assert then.filter(like="p_").to_numpy() == pytest.approx(expected, abs=1e-3)
    assert then.prediction.tolist() == [recipe.classes[each] for each in (expected * [1, 2.5, 1]).argmax(1)]


@pytest.mark.parametrize(
    "file",
    [file for file in sorted(V1.rglob("*.json")) if b'"graphchef-recipe"' in file.read_bytes()],
    ids=lambda file: file.relative_to(V1).as_posix(),
)
def test_a_recipe_keeps_its_names_levels_and_reading(file, tmp_path):
    stored, recipe = json.loads(file.read_bytes()), graphchef.Recipe.load(file)
    assert [list(layer.states) for layer in recipe.layers] == [layer["states"] for layer in stored["layers"]]
    assert [len(recipe.level(n).rules) for n in range(len(recipe.levels))] == [
        sum("counts" in node for node in level["decoder"]) for level in stored["levels"]
    ]
    assert dict(recipe.encoding.reading) == stored["encoding"].get("reading", {})
    recipe.save(tmp_path / "again.json")
    assert graphchef.Recipe.load(tmp_path / "again.json") == recipe


@pytest.mark.parametrize("name", DATA)
def test_a_run_carries_on_from_every_stage_and_has_the_scores_that_it_had(name, tmp_path):
    run = RunFolder(shutil.copytree(V1 / name, tmp_path / "run"))
    then = json.loads((V1 / name / "report.json").read_bytes())["stages"]
    assert list(run.reports()) == list(then)
    assert succeeds("refine", run.path, "--data", *DATA[name], "--effort", 0.01)

    graphs = run.data()
    test = graphs[run.split().test]
    dish = Dish.load(run.file_of("dish"))
    answers = np.array(dish.classes)[dish.predict_proba(test).argmax(axis=1)]
    assert (answers == test.y).mean() == pytest.approx(then["dish"]["test"]["accuracy"])
    for stage in list(then)[1:]:
        found = graphchef.score(graphchef.Recipe.load(V1 / name / f"{stage}.json"), test)
        assert found.accuracy == pytest.approx(then[stage]["test"]["accuracy"])
    assert succeeds("prune", run.path)
    assert succeeds("distill", run.path)


def test_a_stored_split_is_used_again(tmp_path):
    options = ["--target", "party", "--layers", 1, "--states", 2, "--epochs", 1, "--seed", 5]
    assert succeeds("train", *PEOPLE, *options, "--split", V1 / "people" / "split.csv", "-o", tmp_path)
    assert RunFolder(tmp_path).split().to_lists() == json.loads((V1 / "people" / "split.json").read_bytes())
