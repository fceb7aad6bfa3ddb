"""Small recipes to render, and what a reader sees in the files."""

import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pygraphviz
from markdown_it import MarkdownIt
from pypdf import PdfReader

from graphchef.data.encoding import Encoding, Feature
from graphchef.data.graphs import Column
from graphchef.recipe.recipe import Layer, Level, Recipe
from graphchef.recipe.tests import Count, CountAtLeast, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf
from planted import chains

AWKWARD = [
    "<b>&amp;</b>",
    'say "no"',
    "\\N\\l\\",
    "$x$ #let *a*",
    "</script><!--",
    "Жук Ωé",
    "a--b // c",
    "{a|b}]]>",
]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def recipe_of(name="molecules", category="O", label="toxic", decoder=None, state=None):
    encoder = Decision(FeatureIn("atom", frozenset({category})), StateLeaf(0, 30), StateLeaf(1, 1200))
    test = CountAtLeast(Count("graph", 0, frozenset({0})), 2)
    return Recipe(
        task="graph",
        classes=("safe", label),
        class_weights=(1.0, 1.0),
        encoding=Encoding((Feature("atom", "categorical", ("C", category)),)),
        layers=(Layer(encoder, (state, None)),),
        decoder=decoder or Decision(test, ClassLeaf((1, 9), 10), ClassLeaf((40, 0), 40)),
        name=name,
    )


def chain_recipe():
    """The rule of `planted.chains`, with a second level that always answers "inactive"."""

    def atom(symbol):
        return FeatureIn("atom", frozenset({symbol}))

    def any_in(scope, layer, state):
        return CountAtLeast(Count(scope, layer, frozenset({state})), 1)

    encoder = Decision(atom("N"), StateLeaf(0, 9), Decision(atom("O"), StateLeaf(1, 9), StateLeaf(2, 36)))
    bonded = Decision(any_in("neighbours", 0, 1), StateLeaf(0, 4), StateLeaf(1, 5))
    layers = (
        Layer(encoder, (None,) * 3),
        Layer(Decision(any_in("self", 0, 0), bonded, StateLeaf(1, 45)), (None,) * 2),
    )
    decoder = Decision(any_in("graph", 1, 0), ClassLeaf((4, 0), 4), ClassLeaf((0, 5), 5))
    blind = Level((Layer(StateLeaf(0, 54), (None,)),), ClassLeaf((4, 5), 9), 0.556, 0.5)
    return Recipe(
        task="graph",
        classes=("active", "inactive"),
        class_weights=(1.0, 1.0),
        encoding=Encoding((Feature("atom", "categorical", ("C", "N", "O"), True),)),
        layers=layers,
        decoder=decoder,
        levels=(Level(layers, decoder, 1.0, 0.975), blind),
        name="chains",
    )


def one_rule_a_class(names):
    """A node task in which a feature gives the class, and its recipe."""
    n, graphs = len(names), chains(n=len(names))
    labels, nodes = graphs.node_graph, np.arange(graphs.n_nodes)
    columns = (Column("kind", labels, tuple(names)),)
    graphs = replace(graphs, columns=columns, classes=tuple(names), labels=labels, targets=nodes, ids=nodes)
    rules = [ClassLeaf(tuple(row), 6) for row in (6 * np.eye(n, dtype=int)).tolist()]
    encoder, decoder = StateLeaf(n - 1, 6), rules[-1]
    for k in reversed(range(n - 1)):
        encoder = Decision(FeatureIn("kind", frozenset({names[k]})), StateLeaf(k, 6), encoder)
        decoder = Decision(CountAtLeast(Count("self", 0, frozenset({k})), 1), rules[k], decoder)
    layers = (Layer(encoder, (None,) * n),)
    return Recipe("node", graphs.classes, (1.0,) * n, Encoding.fit(graphs), layers, decoder), graphs


def text_in(path):
    """What a reader of the file sees, without white space, which line breaks change."""
    if path.suffix == ".pdf":
        return squeezed("".join(page.extract_text() for page in PdfReader(path).pages))
    if path.suffix == ".md":
        return squeezed(html.unescape(re.sub("<[^>]*>", "", MARKDOWN.render(path.read_text("utf-8")))))
    svg = path.read_bytes()
    if path.suffix == ".dot":
        svg = pygraphviz.AGraph(string=svg.decode()).draw(format="svg", prog="dot")
    return squeezed("".join(element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")))


def squeezed(text):
    return "".join(text.split())
