import re
import shlex
import shutil
from pathlib import Path

import pytest

from graphchef_cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "recipes" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/explaining.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)), {})
    assert re.search(r"rule \d", capsys.readouterr().out)
    assert {file.name for file in tmp_path.iterdir()} & {"recipe.json", "why.svg"}


@pytest.mark.filterwarnings("ignore::graphchef.errors.GraphChefWarning")
@pytest.mark.parametrize(("page", "printed"), [("comparing.md", "mine  "), ("explainers.md", "tensor([")])
def test_the_explainers_examples_run(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("graphchef_baselines.gcn.ATTEMPTS", 1)
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)), {})
    assert printed in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::graphchef.errors.GraphChefWarning")
def test_the_commands_run_on_the_example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "try"))
    blocks = (
        block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)
    )
    lines = (line for block in blocks for line in re.findall(r"^graphchef (.*)", block, re.M))
    # The others read public datasets, or take minutes.
    commands = [
        shlex.split(line, comments=True) for line in lines if re.search(r"people|molecules|newcomers", line)
    ]
    assert len(commands) > 20
    for command in commands:
        assert main(command + ["--effort", "0.1"] * (command[0] in ("cook", "refine"))) == 0, command


def test_links_lead_to_pages_and_headings():
    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"]\(([\w/.-]*)#?([\w-]*)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    for page, file, anchor in links:
        target = page.parent / file if file else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
        assert target.exists(), (page.name, file)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
        ], anchor
