import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import count
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from matplotlib.image import imread
from pypdf import PdfReader

from graphchef.data.encoding import Encoding, Feature
from graphchef.errors import GraphChefError, GraphChefWarning
from graphchef.recipe.outline import Point
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import MAX_DEPTH, ClassLeaf, Decision, StateLeaf
from graphchef.report.fonts import width_of
from graphchef.report.parts import parts_of
from graphchef.report.render import render
from randomised import random_graphs, random_recipe

pytestmark = pytest.mark.filterwarnings("error::graphchef.errors.GraphChefWarning")

AWKWARD = [
    "<b>&amp;</b>",
    'say "no"',
    "\\N\\l\\",
    "$x$ #let *a*",
    "</script>",
    "Жук Ωé",
    "a--b // c",
    "{a|b}",
]


def recipe_of(name="molecules", category="O", label="toxic", decoder=None):
    encoder = Decision(FeatureIn("atom", frozenset({category})), StateLeaf(0, 30), StateLeaf(1, 1200))
    test = CountAtLeast(Count("graph", 0, frozenset({0})), 2)
    return Recipe(
        task="graph",
        classes=("safe", label),
        class_weights=(1.0, 1.0),
        encoding=Encoding((Feature("atom", "categorical", ("C", category)),)),
        layers=(Layer(encoder, (None, None)),),
        decoder=decoder or Decision(test, ClassLeaf((1, 9), 10), ClassLeaf((40, 0), 40)),
        name=name,
    )


def grown(decisions, yes_share, numbers):
    """A decoder whose every decision has its own bound."""
    if not decisions:
        return ClassLeaf((1, 2), 3)
    test = CountAtLeast(Count("graph", 0, frozenset({0})), next(numbers))
    yes = int((decisions - 1) * yes_share)
    return Decision(test, grown(yes, yes_share, numbers), grown(decisions - 1 - yes, yes_share, numbers))


def text_in(path):
    """What a reader of the file sees, without white space, which line breaks change."""
    if path.suffix == ".pdf":
        return squeezed("".join(page.extract_text() for page in PdfReader(path).pages))
    svg = path.read_bytes()
    if path.suffix == ".dot":
        svg = pygraphviz.AGraph(string=svg.decode()).draw(format="svg", prog="dot")
    return squeezed("".join(element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")))


def squeezed(text):
    return "".join(text.split())


def test_the_pdf_is_text_and_vectors_with_the_scores_on_page_one(tmp_path):
    render(recipe_of(), tmp_path / "r.pdf", scores=[["stage", "accuracy"], ["pruned", "0.812"], ["#short"]])
    (page,) = PdfReader(tmp_path / "r.pdf").pages
    assert not page.images
    for expected in (
        "Recipe for molecules Graph classification, 0 layers, 2 decisions",
        "stage accuracy pruned 0.812 #short",
        "atom is O? 1,230 atoms",
        "the graph has at least 2 O atoms? 50 graphs",
        "rule 1: toxic 10 graphs, 90% right",
        "O (0a) atom is O 30 atoms",
        "Rules for safe rule 2 the graph has at most 1 O atom 40 graphs, 100% right",
    ):
        assert squeezed(expected) in squeezed(page.extract_text())


def test_the_dot_file_leads_each_answer_to_its_own_branch(tmp_path):
    render(recipe_of(), tmp_path / "r.dot")
    graph = pygraphviz.AGraph(str(tmp_path / "r.dot"))
    links = {
        (edge[0].attr["label"].split()[0], edge.attr["label"], edge[1].attr["label"].split("\\n")[0])
        for edge in graph.edges()
        if edge.attr["label"]
    }
    assert links == {
        ("atom", "yes", "O"),
        ("atom", "no", "non-O"),
        ("the", "yes", "rule 1: toxic"),
        ("the", "no", "rule 2: safe"),
    }


def test_the_png_is_a_picture_on_white(tmp_path):
    render(recipe_of(), tmp_path / "r.PNG")
    pixels = imread(tmp_path / "r.PNG", format="png")
    assert pixels.shape[1] > 600
    assert 0.5 < (pixels == 1).all(axis=2).mean() < 0.98


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".dot"])
@pytest.mark.parametrize(
    ("name", "seen"),
    [
        *zip(AWKWARD, AWKWARD, strict=True),
        ("a\x1b[2J\n\x00\udce9", r"a\x1b[2J\n\x00\udce9"),
        ("w" * 400,) * 2,
    ],
    ids=lambda name: ascii(name[:12]),
)
def test_users_text_stays_text(name, seen, suffix, tmp_path):
    path = tmp_path / f"r{suffix}"
    render(recipe_of(name, name, name), path, scores=[["score"], [name]])
    text = text_in(path)
    for expected in (f"Recipe for {seen}", f"atom is {seen}?", f"rule 1: {seen} 10 graphs"):
        assert squeezed(expected) in text
    assert (squeezed(f"score{seen}") in text) == (suffix == ".pdf")


@pytest.mark.parametrize("suffix", [".pdf", ".png"])
def test_a_character_that_no_font_has_is_warned_of(suffix, tmp_path):
    with pytest.warns(GraphChefWarning, match="No installed font has '\U00018b00',"):
        render(recipe_of(label="Ж\U00018b00"), tmp_path / f"r{suffix}")
    assert (tmp_path / f"r{suffix}").stat().st_size > 1000


def test_widths_are_those_of_dejavu_sans():
    assert width_of("0W") == pytest.approx((1303 + 2025) / 2048, abs=0.01)


@pytest.mark.parametrize(("decisions", "yes_share"), [(49, 0.5), (49, 0)])
def test_a_large_tree_is_whole_and_legible(decisions, yes_share, tmp_path):
    render(recipe_of(decoder=grown(decisions, yes_share, count(1))), tmp_path / "r.pdf")
    text, sizes = text_in(tmp_path / "r.pdf"), []

    def measure(shown, page_matrix, text_matrix, font, size):
        if shown.strip():
            sizes.append(size * abs(page_matrix[0] * text_matrix[0]))

    for page in PdfReader(tmp_path / "r.pdf").pages:
        page.extract_text(visitor_text=measure)
    assert min(sizes) > 6
    assert sorted(map(int, re.findall(r"atleast(\d+)Oatoms?\?", text))) == list(range(1, decisions + 1))
    assert sorted(map(int, re.findall(r"rule(\d+):", text))) == list(range(1, decisions + 2))


def test_the_deepest_tree_can_be_drawn(tmp_path):
    render(recipe_of(decoder=grown(MAX_DEPTH, 1, count(1))), tmp_path / "r.svg")
    assert text_in(tmp_path / "r.svg").count("thegraphhas") == MAX_DEPTH


@pytest.mark.parametrize("seed", range(20))
def test_following_the_links_between_parts_gives_the_tree_back(seed):
    rng, numbers = np.random.default_rng(seed), count()

    def grow(decisions):
        yes = rng.integers(max(decisions, 1))
        return Point(str(next(numbers)), "", (grow(yes), grow(decisions - 1 - yes)) if decisions else ())

    def height(point):
        return 1 + max(map(height, point.branches), default=0)

    def joined(point):
        if link := re.fullmatch(r"see part (\d+)", point.text):
            followed[int(link[1])] += 1
            return joined(parts[int(link[1]) - 1])
        return (point.text, *map(joined, point.branches))

    tree, followed = grow(30), Counter()
    parts = parts_of(tree, lambda part: height(part) <= 4)
    assert joined(parts[0]) == joined(tree)
    assert followed == Counter(range(2, len(parts) + 1))
    assert max(map(height, parts)) == 4


@pytest.mark.parametrize("seed", range(4))
def test_the_pdf_shows_every_node_that_is_printed(seed, tmp_path):
    rng = np.random.default_rng(seed)
    recipe = random_recipe(rng, random_graphs(rng))
    recipe = replace(recipe, class_weights=tuple(range(1, len(recipe.classes) + 1)))
    render(recipe, tmp_path / "r.pdf")
    text = text_in(tmp_path / "r.pdf")
    printed = re.findall(r"(?:→|yes:|no:) (.*)  \[(.*)\]", str(recipe))
    assert printed
    assert all(squeezed(phrase + detail) in text for phrase, detail in printed)
    assert squeezed(str(recipe).splitlines()[1]) in text


@pytest.mark.parametrize("name", ["r.docx", "r"])
def test_an_unknown_suffix_lists_the_known_ones(name, tmp_path):
    with pytest.raises(GraphChefError, match=r"\.pdf, \.svg, \.png or \.dot"):
        render(recipe_of(), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_pdf_needs_no_program_and_is_the_same_each_time(tmp_path):
    recipe_of().save(tmp_path / "r.json")
    render(recipe_of(), tmp_path / "here.pdf")
    script = (
        "from graphchef.recipe.reading import read_recipe; from graphchef.report.render import render;"
        "render(read_recipe('r.json'), 'there.pdf')"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "there.pdf").read_bytes() == (tmp_path / "here.pdf").read_bytes()
