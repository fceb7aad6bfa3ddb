import re

import numpy as np
import pytest

import graphchef
import twins
from english import Reader, choices, is_within
from graphchef.recipe.words import describe
from randomised import random_graphs, random_recipe


def check(fact, groups, reader, heading=""):
    """`groups` has a list of one for each node of a reason, or all the instance's nodes."""
    assert all(reader.holds(fact.condition, nodes, heading) for nodes in groups)
    for tally in fact.tallies:
        counted = [reader.counted(tally.what, nodes) for nodes in groups]
        assert (tally.least, tally.most) == (min(map(len, counted)), max(map(len, counted)))
        assert set(tally.nodes) == set().union(*counted)
    if fact.found and not heading:
        assert all(reader.is_among(node, fact.found) for (node,) in groups)
        assert all(reader.members[name] & {node for (node,) in groups} for name in choices(fact.found))
    elif fact.found:
        column = reader.columns[re.match(r"(?:is (?:not )?)?(\w+)", fact.condition)[1]]
        values = column.values[[node for (node,) in groups]]
        if column.categories:
            assert set(fact.found.split(", ")) == {[*column.categories, "missing"][code] for code in values}
        else:
            known = sorted(values[~np.isnan(values)])
            assert {float(each) for each in re.findall(r"[\d.]+", fact.found)} == {*known[:1], *known[-1:]}
            assert ("missing" in fact.found) == np.isnan(values).any()


@pytest.mark.filterwarnings("ignore::graphchef.GraphChefWarning")
@pytest.mark.parametrize("seed", range(60))
def test_every_statement_is_true_and_every_counted_node_is_explained(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, instances=24)
    recipe = random_recipe(rng, graphs, height=3 + seed % 2)
    reader = Reader(graphs).read(describe(recipe, trees=False))
    for index, nodes in list(enumerate(twins.instance_nodes(graphs)))[:4]:
        found = graphchef.explain(recipe, graphs, index)
        trace, (name, instances) = found.trace, reader.rules[found.trace.rule]
        assert (found.prediction, index in instances) == (name, True)
        for fact, line in zip(trace.facts, trace.rule_lines(), strict=False):
            check(fact, [nodes], reader)
            if said := re.fullmatch(
                r"the graph has (\d+) (.*nodes?)(?: \(.*\))?, and the rule needs (.*)", line
            ):
                assert int(said[1]) == len(reader.counted(said[2], nodes))
                assert is_within(int(said[1]), said[3])
                assert f"has {said[3].replace('none', 'no')} " in fact.condition
            else:
                assert line.startswith(fact.condition)
        for reason in trace.reasons:
            assert set(reason.nodes) <= reader.members[reason.state]
            for fact in reason.facts:
                check(
                    fact, [[node] for node in reason.nodes], reader, "Encoder" * reason.code.startswith("0")
                )

        explained = [(reason.code, node) for reason in trace.reasons for node in reason.nodes]
        assert len(explained) == len(set(explained))
        for tally in (
            each for part in (trace, *trace.reasons) for fact in part.facts for each in fact.tallies
        ):
            if not re.match("(incoming |outgoing )?(neighbour|node)", tally.what):  # a degree needs no states
                assert set(tally.nodes) <= {node for _, node in explained}
