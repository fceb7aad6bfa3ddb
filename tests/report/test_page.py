"""The HTML page, in a real browser."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import twins
from documents import AWKWARD, chain_recipe, one_rule_a_class, recipe_of
from graphchef import Split, explain, render
from graphchef.recipe.names import code_of
from planted import chains
from randomised import random_graphs, random_recipe

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SPLIT = Split(np.arange(60), np.arange(60, 80), np.arange(80, 120))


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH, such as Debian's package chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Renders and opens a recipe. Any console message, error or request fails the test."""
    page, trouble, requests = browser.new_page(offline=True), [], []
    page.set_default_timeout(10_000)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: requests.append(request.url))

    def open_page(recipe, **data):
        render(recipe, tmp_path / "r.html", **data)
        page.goto((tmp_path / "r.html").as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "r.html").as_uri()]


def ids(page, outcome):
    return {int(text) for text in page.locator(f"[data-outcome={outcome}] button").all_inner_texts()}


def lit(page, tree):
    return page.locator(f"[data-tree='{tree}'] .lit > .point")


def test_the_slider_changes_the_size_the_accuracy_the_trees_and_the_mistakes(opened):
    graphs = chains(noise=0.3)
    page = opened(chain_recipe(), data=graphs, split=SPLIT)
    mistakes = set(np.flatnonzero(chain_recipe().predict(graphs) != graphs.y))
    assert "5 decisions in 1 layer, 100.0% training and 97.5% validation" in page.inner_text("#readout")
    assert page.locator(".point").count() == 13
    assert set() < ids(page, "wrong") <= mistakes & set(SPLIT.test)
    assert set() < ids(page, "right") <= set(SPLIT.test) - mistakes
    page.locator(".node").first.click()
    page.focus("#slider")
    page.keyboard.press("ArrowLeft")
    assert "0 decisions in 0 layers, 55.6% training and 50.0% validation" in page.inner_text("#readout")
    assert page.locator(".point").count() == 1
    assert {graphs.y[each] for each in ids(page, "wrong")} == {"active"}


def test_clicking_an_atom_lights_its_path(opened):
    graphs = chains()
    page = opened(chain_recipe(), data=graphs, split=SPLIT)
    shown = int(page.inner_text("#choices [aria-pressed=true]"))
    assert graphs.y[shown] == "active"
    assert lit(page, 1).count() == 0
    page.locator(".node").nth(graphs[shown].columns[0].names("").index("N")).click()
    assert [text.split("?")[0] for text in lit(page, 0).all_inner_texts()] == [
        "atom is N",
        "yes →N (0a)9 atoms",
    ]
    assert lit(page, 1).last.inner_text().startswith("yes →N next to O")
    assert "has at least 1 O neighbour? yes" in page.inner_text("#inspector")


def test_clicking_a_state_shows_its_definition_and_members(opened):
    graphs = chains()
    page = opened(chain_recipe(), data=graphs, split=SPLIT)
    page.locator("#trees [data-code='1a']").first.click()
    assert page.inner_text("#definition") == "is N and has at least 1 O neighbour"
    members = [int(text.split()[-1]) for text in page.locator(".members button").all_inner_texts()]
    assert set(graphs.y[members]) == {"active"}
    page.locator(".members button").last.click()
    assert f"molecule {members[-1]} gets active" in page.inner_text("#verdict")
    assert lit(page, 1).count() == 3


@pytest.mark.filterwarnings("ignore:The training data had no")
@pytest.mark.parametrize("seed", range(6))
def test_the_page_agrees_with_the_interpreter_and_with_explain(opened, seed):
    rng = np.random.default_rng(seed)
    recipe = random_recipe(rng, graphs := random_graphs(rng, ("graph", "node")[seed % 2]))
    page, states = opened(recipe, data=graphs), twins.states(recipe, graphs)
    page.locator("#choices button").last.click()
    shown = int(page.inner_text("#choices [aria-pressed=true]"))
    assert f"rule {recipe.apply(graphs)[shown] + 1}:" in lit(page, len(recipe.layers)).last.inner_text()
    node = int(page.locator(".node").last.get_attribute("aria-label").split()[1])
    page.locator(".node").last.press("Enter")
    for layer in range(1, len(recipe.layers)):
        code = lit(page, layer).last.locator(".state").get_attribute("data-code")
        assert code == code_of(layer, states[layer][node])
    page.click("#controls >> text=Importance")
    said = float(page.inner_text("#inspector h2").split()[-1])
    assert said == pytest.approx(explain(recipe, graphs, shown).importance.get(node, 0), abs=6e-4)


def test_a_recipe_without_data_has_no_examples(opened):
    page = opened(chain_recipe())
    assert not page.is_visible("#examples")
    page.locator("#rules .state").first.click()
    assert "O neighbour" in page.inner_text("#definition")
    page.locator("#slider").fill("0")
    assert "0 decisions" in page.inner_text("#readout")


def test_users_text_stays_text(opened):
    name = " ".join([*AWKWARD, "$style ${data} <img src=x> 化合物", "w" * 400])
    graphs = chains(n=12)
    column = replace(graphs.columns[0], categories=("C", "C", name))
    ids = np.array([f"{name}{number}" for number in range(graphs.n_nodes)])
    graphs = replace(graphs, columns=(column,), classes=("safe", name), ids=ids[:12], node_ids=ids)
    page = opened(recipe_of(name, name, name, state=f"s{name}"), data=graphs)
    page.locator(".node").first.click()
    assert page.title() == page.inner_text("h1") == f"Recipe for {name}"
    for place in ("#trees", "#rules", "#verdict", "#inspector h2", "#legend"):
        assert name in page.text_content(place)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_keyboard_keeps_its_place(opened):
    page = opened(chain_recipe(), data=chains())
    page.locator("#trees [data-code='1a']").last.press("Enter")
    assert page.locator("#trees [data-code='1a']").last.evaluate("each => each === document.activeElement")
    page.locator(".members button").first.press("Enter")
    assert page.evaluate("document.activeElement.id") == "inspector"
    page.locator(".node").last.press("Enter")
    assert page.locator(".node").last.evaluate("each => each === document.activeElement")


def test_a_name_in_arabic_stays_before_the_count_that_follows_it(opened):
    page = opened(recipe_of(label="مركب سام"))
    leaf = page.locator(".point", has_text="مركب")
    name, count = (leaf.locator(each).bounding_box() for each in (".class", ".aside"))
    assert name["x"] + name["width"] <= count["x"]


def test_long_ids_can_be_told_apart_and_the_legend_of_many_states_is_short(opened):
    recipe, graphs = one_rule_a_class([f"topic {n}" for n in range(13)])
    ids = np.array([f"https://example.org/records/of/this/year/{n}" for n in range(len(graphs))])
    page = opened(recipe, data=replace(graphs, ids=ids))
    assert page.locator("#choices button").evaluate_all(
        "all => all.every(b => b.scrollWidth <= b.clientWidth)"
    )
    assert page.locator("#legend .state").count() == 1
