import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
