import html
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import count
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from matplotlib.image import imread
from pypdf import PdfReader

from documents import AWKWARD, MARKDOWN, chain_recipe, one_rule_a_class, recipe_of, squeezed, text_in
from graphchef import Split, render
from graphchef.errors import GraphChefError, GraphChefWarning
from graphchef.recipe.outline import Point
from graphchef.recipe.tests import Count, CountAtLeast
from graphchef.recipe.tree import MAX_DEPTH, ClassLeaf, Decision
from graphchef.report.drawing import draw
from graphchef.report.fonts import width_of
from graphchef.report.palette import FILLS
from graphchef.report.parts import parts_of
from graphchef.report.trees import recipe_dot
from graphchef.report.wording import Wording, spans
from graphchef.workflow.rendering import render_run
from graphchef.workflow.run_folder import fingerprint
from planted import chains
from randomised import random_graphs, random_recipe

pytestmark = pytest.mark.filterwarnings("error::graphchef.errors.GraphChefWarning")


def grown(decisions, yes_share, numbers):
    """A decoder whose every decision has its own bound."""
    if not decisions:
        return ClassLeaf((1, 2), 3)
    test = CountAtLeast(Count("graph", 0, frozenset({0})), next(numbers))
    yes = int((decisions - 1) * yes_share)
    return Decision(test, grown(yes, yes_share, numbers), grown(decisions - 1 - yes, yes_share, numbers))


def test_a_recipe_alone_is_text_and_vectors_with_its_rules_on_page_one(tmp_path):
    render(recipe_of(), tmp_path / "r.pdf")
    first, *others = PdfReader(tmp_path / "r.pdf").pages
    assert not any(page.images for page in (first, *others))
    for expected in (
        "Recipe for molecules Classifies a molecule as safe or toxic",
        "98.0% 82.0% 2 2 0 training accuracy majority rate decisions rules layers No test data",
        "toxic if the molecule has at least 2 O atoms 10 molecules 90% right",
        "O (0a) atom is O",
    ):
        assert squeezed(expected) in squeezed(first.extract_text())
    for expected in (
        "atom is O? 1,230 atoms",
        "rule 1: toxic 10 molecules, 90% right",
        "Rules for safe rule 2 the molecule has at most 1 O atom 40 molecules, 100% right",
    ):
        assert squeezed(expected) in squeezed("".join(page.extract_text() for page in others))
    assert "examples" not in text_in(tmp_path / "r.pdf")


def test_page_one_has_the_scores_on_the_test_part(tmp_path):
    graphs, split = chains(noise=0.3), Split(np.arange(60), np.arange(60, 80), np.arange(80, 120))
    render(chain_recipe(), tmp_path / "r.pdf", data=graphs, split=split)
    truth = graphs.y[80:]
    figures = (chain_recipe().predict(graphs[80:]) == truth).mean(), max(Counter(truth).values()) / 40
    assert figures[0] < 1
    text = squeezed(PdfReader(tmp_path / "r.pdf").pages[0].extract_text())
    assert "{:.1%}{:.1%}".format(*figures) in text
    assert "testaccuracymajorityrate" in text
    assert "40held-outmolecules" in text


def test_data_without_a_split_is_not_called_test_data(tmp_path):
    render(chain_recipe(), tmp_path / "r.md", data=chains())
    assert "testaccuracy" not in text_in(tmp_path / "r.md")
    assert "120moleculesofchains" in text_in(tmp_path / "r.md")
    with pytest.raises(GraphChefError, match="needs the data"):
        render(chain_recipe(), tmp_path / "r.md", split=Split([0], [1]))


def test_the_dot_file_leads_each_answer_to_its_own_branch(tmp_path):
    render(recipe_of(), tmp_path / "r.dot")
    graph = pygraphviz.AGraph(str(tmp_path / "r.dot"))

    def start(node):
        return re.search(r">([^<]+)</font>", node.attr["label"])[1]

    links = {(start(e[0]).split()[0], e.attr["label"], start(e[1])) for e in graph.edges() if e.attr["label"]}
    assert links == {
        ("atom", "yes", "O (0a)"),
        ("atom", "no", "non-O (0b)"),
        ("the", "yes", "rule 1: toxic"),
        ("the", "no", "rule 2: safe"),
    }


def test_the_png_is_a_picture_on_white(tmp_path):
    render(recipe_of(), tmp_path / "r.PNG")
    pixels = imread(tmp_path / "r.PNG", format="png")
    assert pixels.shape[1] > 600
    assert 0.5 < (pixels == 1).all(axis=2).mean() < 0.98


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".dot", ".md"])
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
    render(recipe_of(name, name, name, state=f"s{name}"), path)
    text = text_in(path)
    for expected in (f"Recipe for {seen}", f"atom is {seen}?", f"rule 1: {seen}", f"s{seen} (0a)"):
        assert squeezed(expected) in text


@pytest.mark.parametrize(
    "name", [*AWKWARD, "`a` ``b", "1. x", "- x", "www.a.org http://b.org", "a | b ~~c~~"]
)
def test_users_text_adds_no_markup_to_markdown_or_a_notebook(name, tmp_path):
    def tags(recipe):
        render(recipe, tmp_path / "r.md")
        made = MARKDOWN.render((tmp_path / "r.md").read_text("utf-8")) + recipe._repr_html_()
        return re.findall(r"<(/?\w+)", made)

    assert tags(recipe_of(name, name, name, state=f"{name}.")) == tags(recipe_of(state="plain"))
    assert f"Recipe for {name}" in html.unescape(recipe_of(name)._repr_html_())


def test_a_state_has_one_colour_in_the_trees_and_in_the_words():
    wording = Wording(chain_recipe())
    svg = ElementTree.fromstring(draw(recipe_dot([], wording.sections)).svg)
    fills = Counter(each.get("fill") for each in svg.iter() if each.get("fill") in FILLS)
    in_words = [span["fill"] for span in spans(wording.rules[0][0].parts[0]) if span["code"] == "1a"]
    assert in_words == [wording.fill(1, 0)]
    assert fills == {wording.fill(0, 0): 2, wording.fill(0, 1): 2, wording.fill(1, 0): 2}  # a leaf and a test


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
    links = [
        each.get_object()
        for page in PdfReader(tmp_path / "r.pdf").pages[1:]
        for each in page.annotations or ()
    ]
    assert len(links) == text.count("seepart") > 0


def test_the_deepest_tree_can_be_drawn(tmp_path):
    render(recipe_of(decoder=grown(MAX_DEPTH, 1, count(1))), tmp_path / "r.svg")
    assert text_in(tmp_path / "r.svg").count("themoleculehas") == MAX_DEPTH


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


@pytest.mark.filterwarnings("ignore:The training data had no")
@pytest.mark.parametrize("seed", range(4))
def test_the_pdf_shows_every_node_that_is_printed(seed, tmp_path):
    rng = np.random.default_rng(seed)
    recipe = random_recipe(rng, graphs := random_graphs(rng))
    named = (
        replace(each, states=tuple(f"s{n}{s}" for s in range(len(each.states))))
        for n, each in enumerate(recipe.layers)
    )
    recipe = replace(recipe, layers=tuple(named), class_weights=tuple(range(1, len(recipe.classes) + 1)))
    render(recipe, tmp_path / "r.pdf", data=graphs)
    text = re.sub(r"\(\d[a-z]\)", "", text_in(tmp_path / "r.pdf"))
    printed = re.findall(r"(?:→|yes:|no:) (.*)  \[(.*)\]", str(recipe))
    assert printed
    assert all(squeezed(phrase + detail) in text for phrase, detail in printed)
    assert squeezed(str(recipe).splitlines()[1]) in text


@pytest.mark.parametrize("name", ["r.docx", "r"])
def test_an_unknown_suffix_lists_the_known_ones(name, tmp_path):
    with pytest.raises(GraphChefError, match=r"\.pdf, \.html, \.svg, \.png, \.dot or \.md"):
        render(recipe_of(), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_pdf_needs_no_program_and_is_the_same_each_time(tmp_path):
    recipe_of().save(tmp_path / "r.json")
    render(recipe_of(), tmp_path / "here.pdf")
    script = "import graphchef; graphchef.render(graphchef.Recipe.load('r.json'), 'there.pdf')"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "there.pdf").read_bytes() == (tmp_path / "here.pdf").read_bytes()


@pytest.mark.parametrize("suffix", [".pdf", ".html", ".md"])
def test_data_without_graphs_gives_a_report_without_examples(suffix, tmp_path):
    render(chain_recipe(), tmp_path / f"r{suffix}", data=chains()[:0])
    assert (tmp_path / f"r{suffix}").stat().st_size > 1000


def test_an_edited_recipe_does_not_claim_the_accuracy_that_it_had(tmp_path):
    recipe = chain_recipe()
    flipped = replace(recipe.decoder, yes=recipe.decoder.no, no=recipe.decoder.yes)
    render(replace(recipe, decoder=flipped), tmp_path / "r.md")
    assert "trainingaccuracy" not in text_in(tmp_path / "r.md")
    assert squeezed("before the recipe was edited") in text_in(tmp_path / "r.md")
    render(recipe.renamed({"1a": "nitroso"}), tmp_path / "r.md")
    assert "edited" not in text_in(tmp_path / "r.md")


def test_a_level_without_examples_still_has_its_test_scores(tmp_path):
    graphs, split = chains(), Split(np.arange(60), np.arange(60, 80), np.arange(80, 120))
    chain_recipe().save(tmp_path / "recipe.json")
    settings = [SimpleNamespace(fingerprint=fingerprint(graphs))]
    run = SimpleNamespace(
        path=tmp_path / "recipe.json", data=lambda: graphs, split=lambda: split, settings=lambda: settings
    )
    render_run(run, chain_recipe().level(1), [tmp_path / "r.pdf", tmp_path / "r.html"], examples=False)
    assert "40held-outmolecules" in text_in(tmp_path / "r.pdf")
    assert '"examples":[]' in (tmp_path / "r.html").read_text("utf-8")


def test_long_names_in_the_signs_leave_the_rules_on_page_one(tmp_path):
    recipe, graphs = one_rule_a_class([f"{'very long class name ' * 14}{n}" for n in range(8)])
    render(recipe, tmp_path / "r.pdf", data=graphs)
    assert "ifthenodeis" in squeezed(PdfReader(tmp_path / "r.pdf").pages[0].extract_text())
    assert "Signsofeachclass" in text_in(tmp_path / "r.pdf")


def test_of_many_classes_it_says_which_have_signs_and_sums_up_the_weights(tmp_path):
    recipe, graphs = one_rule_a_class([f"topic {n}" for n in range(10)])
    render(replace(recipe, class_weights=tuple(range(1, 11))), tmp_path / "r.md", data=graphs)
    assert squeezed("Only the 8 commonest classes are shown") in text_in(tmp_path / "r.md")
    assert squeezed("(the weights are from 1 to 10)") in text_in(tmp_path / "r.md")


def test_the_guide_tells_only_of_what_the_recipe_does(tmp_path):
    render(recipe_of(), tmp_path / "r.md")
    assert "nextto" not in text_in(tmp_path / "r.md")
    render(chain_recipe().level(1), tmp_path / "r.md")
    assert squeezed("The rules Every molecule gets the same class.") in text_in(tmp_path / "r.md")


def test_a_leaf_calls_a_numbered_class_what_the_rules_call_it(tmp_path):
    render(recipe_of(label="3"), tmp_path / "r.svg")
    assert "rule1:class3" in text_in(tmp_path / "r.svg")


def test_a_long_word_in_hebrew_is_set_whole_so_that_it_runs_from_right_to_left(tmp_path):
    def runs(name):
        render(recipe_of(name), tmp_path / "r.pdf")
        drawn = PdfReader(tmp_path / "r.pdf").pages[0].get_contents().operations
        return sum(operator == b"BT" for _, operator in drawn)

    assert runs("אבגדהוזחטיכלמנסעפצקרשת") == runs("אבג")


def test_the_fill_of_a_long_name_covers_none_of_its_letters(tmp_path):
    render(recipe_of(state="l" * 30), tmp_path / "r.pdf")
    drawn = PdfReader(tmp_path / "r.pdf").pages[0].get_contents().operations
    assert sum(operator == b"c" for _, operator in drawn) < 30  # no rounded box of its own for each letter
