import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import graphchef
from graphchef.fit.refining.annealing import Search
from graphchef.workflow import pipeline
from graphchef.workflow.run_folder import RunFolder

QUICK = ("--layers", 1, "--states", 4, "--epochs", 20)
COOK = (*QUICK, "--effort", 0.001)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != ".lock"}


def interrupt(*arguments, **options):
    raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["cook", "train"])
def test_a_run_is_replaced_only_with_force_and_other_files_stay(name, command, refusal, run, data):
    (run / "notes.txt").write_text("mine")
    before = contents(run)
    assert "--force" in refusal(name, data, "-o", run)
    assert contents(run) == before
    assert (
        command(name, data, "-o", run, "--force", "--seed", 1, *(COOK if name == "cook" else QUICK)).status
        == 0
    )
    assert [key for key, value in contents(run).items() if value == before[key]] == ["notes.txt"]


def test_the_old_run_outlives_a_forced_one_that_fails(command, run, data, monkeypatch):
    before = contents(run)
    monkeypatch.setattr(pipeline.Pipeline, "train", interrupt)
    status, _, err = command("cook", data, "-o", run, "--force")
    assert (status, contents(run)) == (130, before)
    assert "Interrupted" in err


def test_running_a_stage_again_drops_what_was_made_from_it(command, run):
    assert command("distill", run).status == 0
    assert not {"pruned.json", "refined.json", "recipe.pdf", "recipe.html"} & set(contents(run))
    assert contents(run)["recipe.json"] == contents(run)["distilled.json"]
    assert list(RunFolder(run).reports()) == ["dish", "distilled"]


def test_prune_remembers_its_options(command, run):
    assert command("prune", run, "--criterion", "training").status == 0
    assert RunFolder(run).settings()[1].criterion == "training"


def test_two_commands_do_not_share_a_run(refusal, run):
    with RunFolder(run).locked():
        assert "Another command is working" in refusal("prune", run)


def interrupting_after(renames):
    left, replace = itertools.count(renames, -1), Path.replace
    return lambda *paths: replace(*paths) if next(left) else interrupt()


def test_an_interruption_at_any_write_leaves_a_run_that_can_be_finished(command, data, tmp_path, monkeypatch):
    monkeypatch.setattr("graphchef.workflow.rendering.content_of", lambda *_: "quicker than drawing")
    assert command("cook", data, "-o", tmp_path / "whole", *COOK).status == 0
    for stop in itertools.count():
        run = tmp_path / str(stop)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupting_after(stop))
            if command("cook", data, "-o", run, *COOK).status == 0:
                break
        assert not list(run.glob("*.partial"))
        if not (run / "dish.safetensors").exists():
            assert command("train", data, "-o", run, *QUICK).status == 0
        if not (run / "distilled.json").exists():
            assert command("distill", run).status == 0
        if not (run / "pruned.json").exists():
            assert command("prune", run).status == 0
        assert command("show", run).status == command("refine", run, *COOK[-2:]).status == 0
        assert contents(run)["recipe.json"] == contents(tmp_path / "whole")["recipe.json"]
    assert stop > 8


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_while_pruning_leaves_the_finished_stages(command, data, cooked, tmp_path):
    script = (
        "import os, sys; from graphchef.workflow.pipeline import Pipeline;"
        "from graphchef_cli.main import main;"
        "Pipeline.prune = lambda *_: os.kill(os.getpid(), 9); main(sys.argv[1:])"
    )
    killed = subprocess.run([sys.executable, "-c", script, "cook", data, "-o", tmp_path, "-q"], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert graphchef.Recipe.load(tmp_path) == graphchef.Recipe.load(cooked / "distilled.json")
    assert command("prune", tmp_path).status == 0
    assert graphchef.Recipe.load(tmp_path) == graphchef.Recipe.load(cooked / "pruned.json")


def test_ctrl_c_says_what_is_saved_and_how_to_go_on(command, data, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline.Pipeline, "prune", interrupt)
    assert (
        f"stages dish, distilled. Next: graphchef prune {tmp_path}"
        in command("cook", data, "-o", tmp_path, *QUICK).err
    )
    monkeypatch.setattr(pipeline.Pipeline, "train", interrupt)
    assert "holds no finished stage" in command("cook", data, "-o", tmp_path / "other").err


def test_ctrl_c_while_refining_delivers_a_recipe(command, run, data, monkeypatch):
    monkeypatch.setattr(Search, "anneal", interrupt)
    status, out, err = command("refine", run)
    assert (status, "Refinement was interrupted" in err, "Test accuracy 1.000" in out) == (0, True, True)
    assert {"refined.json", "recipe.pdf", "recipe.html"} <= set(contents(run))
    assert command("evaluate", data, *QUICK).status == 130


def test_refining_again_forgets_the_limit_and_needs_the_pruned_recipe(command, refusal, run):
    assert "no other is small enough" in command("refine", run, "--max-decisions", 1, "--effort", 0.01).err
    assert graphchef.Recipe.load(run).decisions == 0
    assert "Test accuracy 1.000" in command("refine", run, "--effort", 0.01).out
    assert command("distill", run).status == 0
    assert "Run `graphchef prune" in refusal("refine", run)


def test_an_edited_recipe_is_kept_when_a_stage_replaces_it(command, run):
    assert command("prune", run, "-q").err == ""
    for number in (1, 2):
        edited = (run / "recipe.json").read_text().replace("null", f'"mine {number}"', 1)
        (run / "recipe.json").write_text(edited)
        assert f"kept as {run}/recipe-edited-{number}.json" in command("prune", run).err
        assert (run / f"recipe-edited-{number}.json").read_text() == edited


def test_distilling_with_another_seed_keeps_the_one_that_trained(command, run):
    assert command("distill", run, "--seed", 7).status == 0
    settings = RunFolder(run).settings()[1]
    assert (settings.seed, settings.tree_seed) == (0, 7)


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace("1.0", '"high"', 1)])
@pytest.mark.parametrize("name", ["show", "prune"])
def test_a_damaged_report_stops_nothing(name, damage, command, run):
    (run / "report.json").write_text(damage((run / "report.json").read_text()))
    status, out, err = command(name, run)
    assert (status, "Decoder" in out, "report.json is damaged" in err) == (0, True, True)
