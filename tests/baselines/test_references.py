import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.tree import DecisionTreeClassifier

from graphchef import progress
from graphchef.data.build import build_graphs
from graphchef.data.generators.evidence import infection
from graphchef.data.graphs import Column
from graphchef.data.splits import Split, folds_of
from graphchef.settings import Settings
from graphchef_baselines import gin
from graphchef_baselines.fold import Fold
from graphchef_baselines.references import MODELS, evaluate_references
from graphchef_baselines.tree import answers_by_size
from planted import chains
from randomised import random_graphs

SPLIT = Split(np.arange(10, 40), np.arange(40, 50), np.arange(10))
every_model = pytest.mark.parametrize("model", MODELS)


@pytest.fixture(autouse=True)
def few_epochs(monkeypatch):
    monkeypatch.setattr(gin, "EPOCHS", 3)


def accuracy(model, graphs, **settings):
    splits = [Split.random(graphs, test=0.3)]
    figures = evaluate_references(graphs, splits, settings=Settings(**settings), models=[model])
    return figures[model]["accuracy"]


def probabilities(model, graphs, split=SPLIT, **settings):
    return MODELS[model](Fold.of(graphs, split, Settings(**settings))).probabilities


def by_atom():
    """An active chain has an O, and an inactive one has none."""
    graphs = chains()
    atom = graphs.columns[0]
    inactive = graphs.labels[graphs.node_graph] == 1
    return replace(graphs, columns=(replace(atom, values=np.where(inactive, atom.values % 2, atom.values)),))


def by_degree():
    """An active chain is broken, and no atom tells."""
    graphs = chains()
    first = graphs.edges[0]
    broken = (first % 6 == 2) & (graphs.labels[first // 6] == 0)
    return replace(graphs, edges=graphs.edges[:, ~broken], columns=())


def by_cycle_length():
    """One cycle of six or two of three, which colour refinement cannot tell apart."""
    graphs = chains()
    following = np.array([[1, 2, 3, 4, 5, 0], [1, 2, 0, 4, 5, 3]])[graphs.labels].ravel()
    edges = np.sort([np.arange(graphs.n_nodes), 6 * graphs.node_graph + following], axis=0)
    return replace(graphs, edges=edges, columns=())


def by_partner(n=300, noise_columns=2):
    """Nodes come in pairs, and the class is the sign of the partner's first number."""
    x = np.random.default_rng(0).normal(size=(1 + noise_columns, n))
    x[0] += np.sign(x[0])
    return build_graphs(
        name="pairs",
        n_nodes=n,
        edges=np.arange(n).reshape(-1, 2).T,
        directed=False,
        labels=(x[0, np.arange(n) ^ 1] > 0).astype(int),
        classes=("minus", "plus"),
        task="node",
        columns=[Column(f"x{index}", values) for index, values in enumerate(x)],
    )


@pytest.mark.parametrize(
    ("rule", "seen_by"),
    [
        (by_atom, set(MODELS)),
        (by_degree, {"tree_degrees", "colour_logistic", "gin"}),
        (chains, {"colour_logistic", "gin"}),
        (by_partner, {"colour_logistic", "gin"}),
        (by_cycle_length, set()),
    ],
)
@every_model
def test_a_model_learns_the_rules_that_it_can_see_and_no_others(model, rule, seen_by, monkeypatch):
    monkeypatch.setattr(gin, "EPOCHS", 60)
    found = accuracy(model, rule())
    assert found >= 0.95 if model in seen_by else found < 0.7


def test_the_gin_learns_infection_along_directed_edges(monkeypatch):
    monkeypatch.setattr(gin, "EPOCHS", 100)
    assert accuracy("gin", infection(nodes=400, infected=20, probability=0.01, reach=3), epochs=1) >= 0.95


def test_colour_logistic_reads_neighbours_through_many_features(monkeypatch):
    monkeypatch.setattr("graphchef_baselines.colour_logistic.COMPONENTS", 4)
    graphs = by_partner(noise_columns=5)
    copies = tuple(replace(graphs.columns[0], name=f"copy {index}") for index in range(3))
    assert accuracy("colour_logistic", replace(graphs, columns=graphs.columns + copies)) >= 0.95


@pytest.mark.parametrize(("seed", "task"), [(0, "graph"), (1, "node")])
@every_model
def test_a_seed_reproduces_whatever_the_test_labels(model, seed, task):
    graphs = random_graphs(np.random.default_rng(seed), task, 50)
    names = graphs.y.tolist()
    names[:10] = ["a new class"] * 5 + [graphs.classes[0]] * 5
    assert np.array_equal(probabilities(model, graphs.with_labels(names)), probabilities(model, graphs))


@pytest.mark.parametrize("continuous", [False, True])
@every_model
def test_one_test_graph_changes_no_prediction_for_another(model, continuous):
    graphs = chains(n=50)
    size = np.random.default_rng(0).normal(size=graphs.n_nodes) if continuous else np.zeros(graphs.n_nodes)
    before = replace(graphs, columns=(*graphs.columns, Column("size", size)))
    after = replace(
        graphs,
        columns=(*graphs.columns, Column("size", np.where(graphs.node_graph < 5, 1e3, size))),
        edges=graphs.edges[:, graphs.edges[0] >= 30],
    )
    assert probabilities(model, after)[5:] == pytest.approx(probabilities(model, before)[5:], abs=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("task", ["graph", "node"])
@pytest.mark.parametrize("lacks", ["features", "edges", "both", "values and labels"])
@every_model
def test_incomplete_data_gets_probabilities(model, task, lacks):
    rng = np.random.default_rng(3)
    graphs = random_graphs(rng, task, 60)
    gappy = Column("gappy", np.where(rng.random(graphs.n_nodes) < 0.3, np.nan, rng.random(graphs.n_nodes)))
    graphs = replace(graphs, columns=(*graphs.columns, gappy))
    if lacks in ("features", "both"):
        graphs = replace(graphs, columns=())
    if lacks in ("edges", "both"):
        graphs = replace(graphs, edges=graphs.edges[:, :0], edge_columns=(), edge_type=None)
    if lacks == "values and labels":
        graphs = replace(graphs, labels=np.where(np.arange(60) < 50, graphs.labels, -1))
    assert probabilities(model, graphs).sum(axis=1) == pytest.approx(np.ones(10))


@every_model
def test_scoring_weighs_the_classes(model, monkeypatch):
    monkeypatch.setattr(gin, "EPOCHS", 60)
    graphs = replace(chains(share=0.15), columns=())
    split = Split.random(graphs)
    plain, balanced = (
        probabilities(model, graphs, split, scoring=scoring)[:, 0].mean()
        for scoring in ("accuracy", "balanced")
    )
    assert balanced > plain + 0.1


@pytest.mark.parametrize("task", ["graph", "node"])
@pytest.mark.parametrize("seed", range(4))
def test_the_gins_sparse_path_equals_its_pyg_forward(task, seed):
    graphs = random_graphs(np.random.default_rng(seed), task, 50)
    trained = gin.train_gin(Fold.of(graphs, SPLIT, Settings()))
    with torch.no_grad():
        ordinary = trained.network(*trained.inputs(graphs)).softmax(dim=1).numpy()
    assert ordinary == pytest.approx(trained.predict_proba(graphs)[: len(ordinary)], abs=1e-5)


def test_the_gin_follows_its_seed_and_leaves_torch_alone():
    graphs, state, threads = chains(n=50), torch.get_rng_state(), torch.get_num_threads()
    assert not np.array_equal(probabilities("gin", graphs, seed=1), probabilities("gin", graphs))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_one_large_tree_answers_as_each_smaller_one_would():
    rng = np.random.default_rng(0)
    table, labels = rng.normal(size=(200, 4)).astype(np.float32), rng.integers(3, size=100)

    def grown(decisions):
        return DecisionTreeClassifier(max_leaf_nodes=decisions + 1, random_state=0).fit(table[:100], labels)

    for decisions, answers in enumerate(answers_by_size(grown(25), table[100:]), start=1):
        assert np.array_equal(answers, grown(decisions).predict(table[100:]))


def test_the_figures_have_the_shape_of_a_stage(capsys):
    graphs = by_atom()
    with progress.shown():
        figures = evaluate_references(graphs, folds_of(graphs, 2, 0), settings=Settings())
    keys = ("accuracy", "balanced_accuracy", "roc_auc", "majority_rate", "decisions", "layers", "seconds")
    assert list(figures) == ["gin", "tree", "tree_degrees", "colour_logistic"]
    for each in figures.values():
        assert list(each) == [key + suffix for key in keys for suffix in ("", "_std", "_per_fold")]
    assert [each["decisions"] for each in figures.values()] == [None, 1, 1, None]
    assert "Reference tree: test accuracy 1.000" in capsys.readouterr().err


def test_mistakes_are_refused(refused):
    graphs = chains(n=50)
    with refused("Unknown reference model 'forest'. Choose from 'gin'"):
        evaluate_references(graphs, [SPLIT], settings=Settings(), models=["forest"])
    with refused("jobs must be at least 1"):
        evaluate_references(graphs, [SPLIT], settings=Settings(), jobs=0)
    with refused("scored on test data"):
        evaluate_references(graphs, [Split.random(graphs, test=0)], settings=Settings())
    with refused("cannot use the device"):
        evaluate_references(graphs, [SPLIT], settings=Settings(device="abacus"))


def test_importing_the_package_is_light():
    code = "import sys, graphchef_baselines; assert not {'torch', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
