"""The signs of each class: the few things that move a recipe towards it most, each with a real example.

In a graph task the candidates are functional groups, or else the states that the decoder counts. A
candidate's *effect* is how much of the class's probability goes when its nodes are left out of the
decoder's counts. In a node task, a class's sign is a typical node, with the features that go with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphchef.arrays import Array
from graphchef.data.graphs import UNLABELLED
from graphchef.recipe.conditions import condition_of, is_lack
from graphchef.recipe.running import Run, count_asker, route
from graphchef.recipe.tests import FeatureAtMost, counts_in
from graphchef.recipe.text import counted, percentage
from graphchef.recipe.tree import tests_of
from graphchef.report.chemistry import group_members, molecules_of
from graphchef.report.specimens import Specimen, Specimens

MOST_MOLECULES = 2000  # are searched for groups
MOST_CLASSES, MOST_SIGNS, MOST_FEATURES = 8, 4, 3
FEWEST, RAREST = 5, 0.01  # how many instances must show a sign, and what share
LEAST_EFFECT = 0.02
COMMON = 0.8  # a sign in a larger share of the graphs is told by its number, not by its presence
HIGHLIGHT = "#ffd47f"


class Sign(NamedTuple):
    label: int
    name: str  # with states marked
    facts: list[str]
    specimen: Specimen


class Signs(NamedTuple):
    signs: list[Sign]
    note: str


class Weighed(NamedTuple):
    name: str
    members: Array  # per node
    label: int
    effect: float  # the mean, over the graphs that have it
    strength: float


def signs_of(specimens: Specimens, which: str) -> Signs | None:
    """`which` says what the graphs are, as in "training ". None if they have no labels or show no sign."""
    graphs = specimens.graphs.with_classes(specimens.wording.recipe.classes)
    labelled = np.flatnonzero(graphs.labels != UNLABELLED)
    if len(labelled) < FEWEST:
        return None
    if specimens.are_molecules and len(labelled) > MOST_MOLECULES:
        labelled = np.sort(np.random.default_rng(0).choice(labelled, MOST_MOLECULES, replace=False))
    if len(labelled) < len(graphs):
        specimens = Specimens(specimens.wording, graphs[labelled])
    labels, noun = graphs.labels[labelled], specimens.wording.instance
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:MOST_CLASSES]
    classes = sorted(set(commonest.tolist()) & set(labels.tolist()))
    note = f"Measured on {counted(len(labelled), which + noun)}. "
    note += f"Only the {MOST_CLASSES} commonest classes are shown. " * (len(set(labels)) > MOST_CLASSES)
    if graphs.task == "node":
        signs = [sign for label in classes if (sign := _typical_node(specimens, labels, label))]
        note += "After a feature stands the class's share of the nodes that have it." * any(
            each.facts[1:] for each in signs
        )
        return Signs(signs, note.strip()) if signs else None
    signs = _of_graphs(specimens, labels, classes)
    note += (
        f"The effect is the probability of the class that the recipe would lose, on average, in a {noun} "
        f"with the sign, if it did not count those {specimens.wording.node}s."
    )
    if len(classes) == 2 and len(silent := set(classes) - {each.label for each in signs}) == 1:
        note += f" Nothing speaks for {specimens.wording.class_name(*silent)} but a lack of these signs."
    return Signs(signs, note) if signs else None


def weigh(run: Run, probabilities: Array, labels: Array, name: str, members: Array) -> Weighed | None:
    """For the class that it helps most. None unless the data agrees that it is commoner there.

    `probabilities` is rules x classes.
    """
    readout = run.graphs.readout
    numbers = readout @ members.astype(np.int32)
    if (has := numbers > 0).sum() < max(FEWEST, RAREST * len(labels)):
        return None
    without = route(
        run.trees[-1], len(labels), count_asker(lambda count: readout @ (run.marked(count) * ~members))
    )
    effects = (probabilities[run.fired()] - probabilities[without])[has].mean(axis=0)
    label = int(effects.argmax())
    is_in, amounts = labels == label, numbers if has.mean() > COMMON else has
    if effects[label] < LEAST_EFFECT or is_in.all() or not is_in.any():
        return None
    agreement = np.corrcoef(amounts, is_in)[0, 1] if np.ptp(amounts.astype(int)) else 0
    return (
        Weighed(name, members, label, effects[label], agreement * effects[label]) if agreement > 0 else None
    )


def _of_graphs(specimens: Specimens, labels: Array, classes: list[int]) -> list[Sign]:
    run, wording = specimens.run, specimens.wording
    probabilities = wording.recipe.probabilities_of(np.arange(len(wording.recipe.rules)))
    molecules = molecules_of(specimens.graphs) if specimens.are_molecules else None
    counts = (count for test in tests_of(run.trees[-1]) for count in counts_in(test))
    places = sorted(
        {(count.layer, state) for count in counts for state in count.states & wording.given[count.layer]}
    )
    states = {wording.label(*place): place for place in places}
    of_states = {name: run.states[layer] == state for name, (layer, state) in states.items()}
    found: list[Weighed] = []
    for candidates in (group_members(specimens.graphs, molecules) if molecules else {}, of_states):
        done = {each.label for each in found}  # states only stand in where no group speaks for a class
        weighed = (weigh(run, probabilities, labels, *candidate) for candidate in candidates.items())
        found += [each for each in weighed if each and each.label not in done]
    found.sort(key=lambda each: -each.strength)
    most = max(2 * MOST_SIGNS // max(len(classes), 2), 1)
    signs, used = [], list[int]()
    for label in classes:
        for each in [each for each in found if each.label == label][:most]:
            members = np.flatnonzero(each.members & (labels == label)[specimens.graphs.node_graph])
            if each.name in states:
                layer = states[each.name][0]
                specimen = specimens.around(specimens.typical(members, layer, 1)[0], layer)
            else:
                specimen = _with_group(specimens, members, used)
            signs.append(Sign(label, each.name, _facts(specimens, labels, each), specimen))
    return signs


def _with_group(specimens: Specimens, members: Array, used: list[int]) -> Specimen:
    """A small molecule that has it, which joins those `used`. Hydrogens stay within their atoms' labels."""
    graph_of = specimens.graphs.node_graph[members]
    used.append(graph := graph_of[np.lexsort((specimens.awkwardness[graph_of], np.isin(graph_of, used)))[0]])
    if (sketch := specimens.molecule(graph, [])) is None:
        return specimens.around(members[graph_of == graph][0], 0)
    atoms = np.intersect1d(members, sketch.nodes).tolist()
    found = specimens.in_molecule(dict.fromkeys(atoms, (HIGHLIGHT, "")), atoms[0])
    assert found is not None
    return found


def _facts(specimens: Specimens, labels: Array, sign: Weighed) -> list[str]:
    numbers, is_in = specimens.graphs.readout @ sign.members.astype(np.int32), labels == sign.label
    node, noun = specimens.wording.node, specimens.wording.instance
    if (has := numbers > 0).mean() > COMMON:
        inside, outside = (
            f"{numbers[each].mean():,.{int(numbers.mean() < 30)}f}" for each in (is_in, ~is_in)
        )
        facts = [f"{inside} such {node}s per {noun}", f"in other classes: {outside}"]
    else:
        inside, outside = (percentage(is_in[each].mean()) for each in (has, ~has))
        facts = [
            f"in {counted(has.sum(), noun)}",
            f"{inside} of them are of this class",
            f"without it: {outside}",
        ]
    return [*facts, f"effect: +{100 * sign.effect:.0f} points"]


def _typical_node(specimens: Specimens, labels: Array, label: int) -> Sign | None:
    run, wording, targets = specimens.run, specimens.wording, specimens.graphs.targets
    assert targets is not None
    fired = run.fired()
    is_right = (wording.recipe.labels_of(fired) == label) & (labels == label)
    if not is_right.any():
        return None
    members = targets[is_right & (fired == np.bincount(fired[is_right]).argmax())]
    degrees = np.diff(specimens.links.indptr)[members]
    depth = wording.recipe.depth
    (node,) = specimens.typical(members[degrees == np.sort(degrees)[len(degrees) // 2]], depth, 1)
    facts = [text for _, text in sorted(_features(specimens, labels == label), reverse=True)[:MOST_FEATURES]]
    found = f"{percentage(is_right.sum() / (labels == label).sum())} found"
    return Sign(
        label,
        "",
        [f"{counted((labels == label).sum(), 'node')}, {found}", *facts],
        specimens.around(node, depth, 2),
    )


def _features(specimens: Specimens, is_in: Array) -> Iterator[tuple[float, str]]:
    """The encoder's conditions that most often mean the class, each with how strongly."""
    run, wording, targets = specimens.run, specimens.wording, specimens.graphs.targets
    assert targets is not None
    for test in dict.fromkeys(tests_of(run.trees[0])):
        is_numeric = (
            isinstance(test, FeatureAtMost) and wording.encoding.feature(test.feature).kind == "numeric"
        )
        for answer in (True, False):
            condition, meets = (
                condition_of(test, answer, wording.given),
                run.asker(0)(test, targets) == answer,
            )
            if meets.sum() < FEWEST or (is_lack(condition) and not is_numeric):
                continue
            if (share := is_in[meets].mean()) > (1 + 2 * is_in.mean()) / 3:
                text = f"{wording.condition(condition)}: {percentage(share)} of {meets.sum():,}"
                yield (share - is_in.mean()) * meets.sum() ** 0.5, text
