"""Importances the slow, obvious way: Shapley values by enumeration, and a full vector for every node."""

import math
from itertools import combinations

import numpy as np

import twins
from graphchef.recipe.tests import CountAtLeast, CountExceeds
from graphchef.recipe.tree import Decision, StateLeaf, leaves, tests_of


def quantity(test):
    if isinstance(test, CountAtLeast):
        return ("own", test.count.layer) if test.count.scope == "self" else ("count", test.count)
    return ("delta", test) if isinstance(test, CountExceeds) else ("feature", test.feature)


def enumerated(tree, answer, outcome):
    """Each quantity's Shapley value for the probability of `outcome`."""

    def weight(node):
        return sum(leaf.cover + 1e-6 for leaf in leaves(node))

    def expected(node, known):
        if not isinstance(node, Decision):
            return (
                float(node.state == outcome) if isinstance(node, StateLeaf) else node.probabilities[outcome]
            )
        if quantity(node.test) in known:
            return expected(node.yes if answer(node.test) else node.no, known)
        return sum(weight(each) * expected(each, known) for each in (node.yes, node.no)) / weight(node)

    players = list(dict.fromkeys(map(quantity, tests_of(tree))))
    return {
        player: sum(
            (expected(tree, {*known, player}) - expected(tree, set(known)))
            / math.comb(len(players) - 1, size)
            for size in range(len(players))
            for known in combinations([each for each in players if each != player], size)
        )
        / len(players)
        for player in players
    }


def normalised(scores):
    total = np.abs(scores).sum()
    return scores / total if total > 1e-9 else scores * 0


def importances(recipe, graphs, classes):
    """Per instance, the scores of the nodes, the edges and the features."""
    n, n_edges, features = (
        graphs.n_nodes,
        graphs.edges.shape[1],
        [each.name for each in recipe.encoding.features],
    )
    around = {relation: twins.neighbours(graphs, relation) for relation in recipe.encoding.relations}
    paths, answer = twins.interpret(recipe, graphs), twins.answerer(recipe, graphs)
    states = [
        [twins.at(each.tree, path).state for path in row]
        for each, row in zip(recipe.layers, paths, strict=False)
    ]
    given = [{leaf.state for leaf in leaves(layer.tree)} for layer in recipe.layers]
    unit = np.eye(n + n_edges + len(features))  # an explanation is one vector over all three

    def joining(reader, source, relation):
        ways = {
            "out": [(reader, source)],
            "in": [(source, reader)],
            None: [(reader, source), (source, reader)],
        }
        types = graphs.edge_columns[0] if relation.edge_type else None
        return [
            n + row
            for row, ends in enumerate(map(tuple, graphs.edges.T.tolist()))
            if ends in ways[relation.direction]
            and (not types or types.categories[types.values[row]] == relation.edge_type)
        ]

    def drawn_from(count, nodes):
        """What each counted node brings."""
        found = []
        for node in around[count.relation][nodes[0]] if count.scope == "neighbours" else nodes:
            if states[count.layer][node] in count.states:
                is_degree = count.states >= given[count.layer] and (
                    count.scope != "self" or len(given[count.layer]) == 1
                )
                brought = unit[node] if is_degree else explained[count.layer][node]
                if count.scope == "neighbours":
                    brought = brought + brought[:n].sum() * unit[
                        joining(nodes[0], node, count.relation)
                    ].mean(axis=0)
                found.append(brought)
        return found

    def explanation(tree, nodes, outcome):
        total, itself = 0 * unit[0], unit[nodes].sum(axis=0) / max(len(nodes), 1)
        for (kind, asked), value in enumerated(tree, lambda test: answer(test, nodes), outcome).items():
            if kind == "own":
                parts = [unit[nodes[0]] if len(given[asked]) == 1 else explained[asked][nodes[0]]]
            elif kind == "count":
                parts = drawn_from(asked, nodes)
                if asked.scope == "neighbours" and asked.states >= given[asked.layer]:
                    parts = [(part + itself) / 2 for part in parts]
            else:
                first, second = drawn_from(asked.count, nodes), drawn_from(asked.other, nodes)
                larger, smaller = (first, second) if len(first) > len(second) else (second, first)
                parts = [*larger, *(-part for part in smaller)]
            total = total + value * np.mean(parts or [itself], axis=0)
        return total

    def encoded(node):
        values = enumerated(recipe.layers[0].tree, lambda test: answer(test, [node]), states[0][node])
        shares = normalised(np.array([values.get(("feature", name), 0.0) for name in features]))
        return unit[node] + shares @ unit[n + n_edges :]

    explained = [[encoded(node) for node in range(n)]]
    for layer, own in zip(recipe.layers[1:], states[1:], strict=True):
        explained.append([explanation(layer.tree, [node], own[node]) for node in range(n)])
    for nodes, label in zip(twins.instance_nodes(graphs), classes, strict=True):
        by_node, by_edge, by_feature = map(
            normalised, np.split(explanation(recipe.decoder, nodes, label), [n, n + n_edges])
        )
        yield by_node if by_node.any() else normalised(unit[nodes, :n].sum(axis=0)), by_edge, by_feature
