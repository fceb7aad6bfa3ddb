"""The slow, obvious twins of the fast paths. They share no logic with the library."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from graphchef.recipe.tests import CountAtLeast, FeatureAtMost, FeatureIn
from graphchef.recipe.tree import ClassLeaf, Decision, StateLeaf


def neighbours(graphs, relation):
    """Per node, the set of its neighbours under `relation`."""
    found = [set() for _ in range(graphs.n_nodes)]
    for row, (source, target) in enumerate(graphs.edges.T.tolist()):
        if relation.edge_type is not None:
            column = graphs.edge_columns[0]
            if column.categories[column.values[row]] != relation.edge_type:
                continue
        if relation.direction != "in" or not graphs.directed:
            found[source].add(target)
        if relation.direction != "out" or not graphs.directed:
            found[target].add(source)
    return found


def instance_nodes(graphs):
    if graphs.task == "node":
        return [[node] for node in graphs.targets.tolist()]
    return [np.flatnonzero(graphs.node_graph == graph).tolist() for graph in range(len(graphs))]


def interpret(recipe, graphs):
    """For each tree, the path of each node (the decoder: each instance) as a string of y and n."""
    return _interpreted(recipe, graphs)[0]


def answerer(recipe, graphs):
    """A function that answers any of the recipe's tests, for a list of one node or of a graph's nodes."""
    return _interpreted(recipe, graphs)[1]


def _interpreted(recipe, graphs):
    around = {relation: neighbours(graphs, relation) for relation in recipe.encoding.relations}
    columns = {column.name: column for column in graphs.columns}
    states = []

    def count(counted, nodes):
        if counted.scope == "neighbours":
            nodes = around[counted.relation][nodes[0]]
        return sum(states[counted.layer][node] in counted.states for node in nodes)

    def answer(test, nodes):
        if isinstance(test, FeatureAtMost):
            value = float(columns[test.feature].values[nodes[0]])
            return test.if_missing if math.isnan(value) else value <= test.threshold
        if isinstance(test, FeatureIn):
            code = columns[test.feature].values[nodes[0]]
            return code >= 0 and columns[test.feature].categories[code] in test.categories
        if isinstance(test, CountAtLeast):
            return count(test.count, nodes) >= test.least
        return count(test.count, nodes) > count(test.other, nodes)

    def path_of(tree, nodes):
        path = ""
        while isinstance(tree, Decision):
            path += "y" if answer(tree.test, nodes) else "n"
            tree = at(tree, path[-1])
        return path

    paths = []
    for layer in recipe.layers:
        paths.append([path_of(layer.tree, [node]) for node in range(graphs.n_nodes)])
        states.append([at(layer.tree, path).state for path in paths[-1]])
    return [*paths, [path_of(recipe.decoder, nodes) for nodes in instance_nodes(graphs)]], answer


def states(recipe, graphs):
    """For each layer, each node's state."""
    paths = interpret(recipe, graphs)
    return [
        [at(layer.tree, path).state for path in each]
        for layer, each in zip(recipe.layers, paths, strict=False)
    ]


def probabilities(recipe, graphs):
    counts = np.array([at(recipe.decoder, path).counts for path in interpret(recipe, graphs)[-1]])
    return counts / counts.sum(axis=1, keepdims=True)


def at(tree, path):
    for step in path:
        tree = tree.yes if step == "y" else tree.no
    return tree


def all_paths(tree, path=""):
    yield path
    if isinstance(tree, Decision):
        yield from all_paths(tree.yes, path + "y")
        yield from all_paths(tree.no, path + "n")


def put(tree, path, node):
    if not path:
        return node
    branch = "yes" if path[0] == "y" else "no"
    return replace(tree, **{branch: put(getattr(tree, branch), path[1:], node)})


class SlowPruner:
    """Runs the whole recipe again, node by node, for every question. A site is (tree, node number)."""

    def __init__(self, recipe, examples):
        self.recipe, self.examples = recipe, examples
        self.paths = {
            (number, node): path
            for number, tree in enumerate(recipe.trees)
            for node, path in enumerate(all_paths(tree))
        }

    def training_rows(self, tree):
        graphs, train = self.examples.graphs, self.examples.train.tolist()
        if tree == len(self.recipe.layers):
            return train
        return [n for n in range(graphs.n_nodes) if graphs.task == "node" or graphs.node_graph[n] in train]

    def under(self, site):
        """The paths of the training rows that pass through `site`."""
        paths = interpret(self.recipe, self.examples.graphs)[site[0]]
        return [paths[row] for row in self.training_rows(site[0]) if paths[row].startswith(self.paths[site])]

    def sites(self):
        left = [{p for p in all_paths(t) if isinstance(at(t, p), Decision)} for t in self.recipe.trees]
        return [site for site, path in self.paths.items() if path in left[site[0]]]

    def after_cut(self, site):
        tree, path = self.recipe.trees[site[0]], self.paths[site]
        if site[0] == len(self.recipe.layers):
            return replace(self.recipe, decoder=put(tree, path, ClassLeaf(())))
        votes = Counter(at(tree, reached).state for reached in self.under(site))
        first = at(tree, path)
        while isinstance(first, Decision):
            first = first.yes
        state = min(votes, key=lambda state: (-votes[state], state)) if votes else first.state
        layers = list(self.recipe.layers)
        layers[site[0]] = replace(layers[site[0]], tree=put(tree, path, StateLeaf(state)))
        return replace(self.recipe, layers=tuple(layers))

    def scores(self, recipe):
        examples = self.examples
        paths, labels, weights = (
            interpret(recipe, examples.graphs)[-1],
            examples.graphs.labels,
            examples.class_weights,
        )

        def predicted(path):
            there = [labels[row] for row in examples.train if paths[row].startswith(path)]
            if not there:
                return predicted(path[:-1])
            return np.argmax(np.bincount(there, minlength=len(weights)) / len(there) * weights)

        def score(rows):
            right = [predicted(paths[row]) == labels[row] for row in rows]
            return round(np.average(right, weights=weights[labels[rows]]), 12)

        return score(examples.train), score(examples.validation)

    def cut_losslessly(self, criterion):
        made = []
        for site in sorted(self.sites(), key=lambda site: (len(self.under(site)), -site[0], -site[1])):
            if site not in self.sites():
                continue
            (train, valid), (new_train, new_valid) = (
                self.scores(self.recipe),
                self.scores(self.after_cut(site)),
            )
            if {
                "training": new_train >= train,
                "validation": new_valid >= valid,
                "both": new_valid >= valid and (new_train >= new_valid or new_train >= train),
            }[criterion]:
                self.recipe = self.after_cut(site)
                made.append(site)
        return made

    def cut_cheapest(self):
        best = max(self.sites(), key=lambda site: (*self.scores(self.after_cut(site))[::-1], site))
        self.recipe = self.after_cut(best)
        return best
