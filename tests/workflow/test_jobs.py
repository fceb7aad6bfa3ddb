import os
import signal
import socket
import time

import pytest
from distributed import LocalCluster

import graphchef
from graphchef.errors import GraphChefWarning, warn
from graphchef.workflow import jobs
from graphchef.workflow.jobs import Job, Workers, running
from graphchef_baselines import compare
from planted import chains

pytestmark = pytest.mark.filterwarnings("ignore:.*mask has collapsed")


@pytest.fixture(scope="module")
def cluster():
    """A real scheduler and two worker processes, which are restarted if they die."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as made:
        yield made.scheduler_address


def doubling(killer=None):
    """A job that logs each start. Made here, so that a worker need not import this file."""

    def double(log, number):
        with log.open("a") as file:
            file.write(f"{number} ")
        if number == killer and log.read_text().split().count(str(number)) == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.05)
        if number == 0:
            warn("Nothing to double.")
        return 2 * number

    return double


def results(log, workers, folder=None, double=None, key="test"):
    work = {str(number): Job(double or doubling(), (number,), number) for number in range(6)}
    with running(key, workers, folder) as runner, pytest.warns(GraphChefWarning, match="Nothing to double"):
        return dict(runner.run("Doubling", log, work))


def test_jobs_that_other_code_made_are_not_used(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(jobs, "PACKAGES", ("changing",))
    monkeypatch.setattr(jobs, "_code", jobs._code.__wrapped__)
    (tmp_path / "changing").mkdir()
    for source, started in (("a = 1", 6), ("a = 1", 6), ("a = 2", 12)):
        (tmp_path / "changing" / "__init__.py").write_text(source)
        results(tmp_path / "log", Workers(), tmp_path)
        assert len((tmp_path / "log").read_text().split()) == started


def test_a_folder_keeps_jobs_until_their_key_changes_or_their_file_is_damaged(tmp_path):
    log, expected = tmp_path / "log", {str(number): 2 * number for number in range(6)}
    assert results(log, Workers(), tmp_path) == results(log, Workers(), tmp_path) == expected
    assert len(log.read_text().split()) == 6
    next((tmp_path / "jobs").iterdir()).write_text("{")
    assert results(log, Workers(), tmp_path) == expected
    assert len(log.read_text().split()) == 7
    results(log, Workers(), tmp_path, key="other")
    assert len(log.read_text().split()) == 13


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("where", ["processes", "cluster"])
def test_a_killed_worker_loses_nothing(where, request, tmp_path):
    workers = Workers(2) if where == "processes" else Workers(1, request.getfixturevalue("cluster"))
    assert results(tmp_path / "log", workers, double=doubling(killer=4)) == {str(n): 2 * n for n in range(6)}
    assert (tmp_path / "log").read_text().split().count("4") == 2


def without_seconds(result):
    if not isinstance(result, dict):
        return result
    return {key: without_seconds(value) for key, value in result.items() if "seconds" not in key}


def test_processes_and_a_cluster_give_what_a_serial_run_gives(cluster):
    def both(**where):
        folds = graphchef.evaluate(
            chains(noise=0.2), folds=3, layers=1, states=4, epochs=20, refine=False, **where
        )
        methods = ["gnnexplainer", "occlusion"]
        settings = {"gnnexplainer": {"epochs": 3}}
        found = compare(
            chains(n=60), methods=methods, settings=settings, instances=2, repeats=2, stability=1, **where
        )
        return without_seconds(folds), without_seconds(found.to_dict())

    assert both(scheduler=cluster) == both(jobs=2) == both()


def test_an_interrupted_evaluation_resumes_and_then_leaves_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPHCHEF_CACHE", str(tmp_path))
    started, work = [], jobs._work

    def interrupted(name, *rest):
        started.append(name)
        if len(started) == 2:
            raise KeyboardInterrupt
        return work(name, *rest)

    monkeypatch.setattr(jobs, "_work", interrupted)
    choices = {"folds": 3, "layers": 1, "states": 4, "epochs": 5, "refine": False}
    with pytest.raises(KeyboardInterrupt):
        graphchef.evaluate(chains(), **choices)
    assert len(graphchef.evaluate(chains(), **choices)["recipe"]["accuracy_per_fold"]) == 3
    assert started == ["Fold 0", "Fold 1", "Fold 1", "Fold 2"]
    assert not list(tmp_path.rglob("*.json"))


def test_a_scheduler_that_does_not_answer_is_one_clear_error(refused, monkeypatch):
    monkeypatch.setattr(jobs, "CONNECTING", 0.2)
    with socket.socket() as unanswered, refused("No Dask scheduler answers at"):
        unanswered.bind(("127.0.0.1", 0))
        graphchef.evaluate(chains(), scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
    with refused("only one of --jobs and --scheduler"):
        graphchef.evaluate(chains(), jobs=2, scheduler="tcp://127.0.0.1:1")
