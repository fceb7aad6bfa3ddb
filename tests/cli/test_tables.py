import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from graphchef_cli.main import main


def write_network(folder, seed, n=150):
    """A person is flagged if someone over 60 points at them."""
    rng = np.random.default_rng(seed)
    ids, ages = np.array([f"{number:04}" for number in range(n)]), rng.choice([30, 45, 70], n)
    sources = rng.integers(n, size=2 * n)
    targets = (sources + rng.integers(1, n, size=2 * n)) % n
    risk = np.where(np.isin(np.arange(n), targets[ages[sources] > 60]), 7.5, 0.5)
    people = pd.DataFrame({"person": ids, "age": ages, "town": rng.choice(["Bern", "Chur"], n), "risk": risk})
    folder.mkdir(exist_ok=True)
    people.to_csv(folder / "people.csv", index=False)
    pd.DataFrame({"fan": ids[sources], "idol": ids[targets]}).to_csv(folder / "links.csv", index=False)
    return people


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyst")
    write_network(folder, 0)
    flags = "--target risk --threshold 5 --ignore town --directed --layers 1 --states 4 --effort 0.02 -q"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["cook", "people.csv", "--edges", "links.csv", "-o", "run", *flags.split()]) == 0
    return folder


def test_new_files_need_no_flags_repeated(home, command, tmp_path):
    people = write_network(tmp_path, 1)
    files = (tmp_path / "people.csv", "--edges", tmp_path / "links.csv")
    assert json.loads(command("score", home / "run", *files, "--json").out)["accuracy"] == 1
    people[["age", "person"]].rename(columns=str.upper).to_csv(files[0], sep=";", encoding="utf-16")
    rows = list(csv.DictReader(io.StringIO(command("predict", home / "run", *files).out)))
    assert [row["id"] for row in rows] == people.person.tolist()
    assert [row["prediction"] == "risk > 5" for row in rows] == (people.risk > 5).tolist()


def test_a_run_finds_its_tables_from_another_folder(home, command):
    assert command("distill", home / "run").status == 0
    assert command("prune", home / "run").status == 0


def test_predicting_from_tables_imports_nothing_heavy(home):
    script = (
        "import sys; from graphchef_cli.main import main; "
        "assert main('predict run people.csv --edges links.csv -q'.split()) == 0; "
        "assert not {'torch', 'sklearn', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=home, capture_output=True).stderr == b""


def test_mistakes_name_their_flag(home, refusal, command, monkeypatch):
    monkeypatch.chdir(home)
    files = ("people.csv", "--edges", "links.csv")
    assert "'age', 'town', 'risk'. Name one with --target" in refusal("cook", *files, "-o", "other")
    assert "Name one with --target" in command("inspect", *files).out
    assert "--threshold" in refusal("evaluate", *files, "--target", "risk")
    assert "--edges" in refusal("predict", "run", "people.csv")
    assert "the data itself" in refusal("predict", "run", *files, "-o", "links.csv")
    assert "no_such.csv" in refusal("inspect", "people.csv", "--edges", "no_such.csv")
    assert "(--smiles) does not apply" in refusal("inspect", "ba-shapes", "--smiles", "s")


def test_left_out_rows_are_reported_even_when_quiet(home, command, tmp_path):
    (tmp_path / "n.csv").write_text("person,age\n" + "a,30\n" * 20)
    (tmp_path / "e.csv").write_text("fan,idol\n")
    files = (tmp_path / "n.csv", "--edges", tmp_path / "e.csv")
    result = command("predict", home / "run", *files, "-q")
    assert "Rows left out: 19" in result.err
    assert "row 1 (a): it repeats line 2" in result.err
    assert (len(result.err.splitlines()), len(result.out.splitlines())) == (13, 21)
    found = json.loads(command("inspect", *files, "--id-column", "person", "--json").out)
    assert found["skipped"] == len(found["left_out"]) == 19
