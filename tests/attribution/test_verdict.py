from dataclasses import replace

import networkx as nx
import pytest

import graphchef
from graphchef.data.encoding import Encoding
from graphchef.recipe.recipe import Layer, Recipe
from graphchef.recipe.tree import ClassLeaf, StateLeaf


@pytest.mark.parametrize(
    ("name", "target", "verdict", "importance"),
    [
        ("toxic", "effect", "is toxic", "for toxic"),
        ("Yes", "active", "has active = Yes", "for active = Yes"),
        ("1", "p_np", "has p_np = 1", "for p_np = 1"),
        ("1", None, "is of class 1", "for class 1"),
    ],
)
def test_a_class_that_is_a_number_or_an_answer_comes_with_its_question(name, target, verdict, importance):
    graphs = graphchef.load([nx.path_graph(3), nx.path_graph(4)])
    encoding = replace(Encoding.fit(graphs), reading=(("target", target),) if target else ())
    layers = (Layer(StateLeaf(0, 7), (None,)),)
    recipe = Recipe("graph", (name, "other"), (1.0, 1.0), encoding, layers, ClassLeaf((2, 0), 2))
    text = str(graphchef.explain(recipe, graphs, index=0))
    assert text.startswith(f"Graph 0 {verdict}\n")
    assert f"Importance {importance} (+)" in text
