import csv
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric import explain
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv, global_add_pool

import graphchef
from documents import AWKWARD, chain_recipe, squeezed, text_in
from graphchef import GraphChefWarning, Split
from graphchef.data.graphs import Column
from graphchef.pyg import to_pyg
from graphchef.settings import Settings
from graphchef_baselines import Comparison, compare, gcn
from graphchef_baselines.comparison import models, pictures, trial
from graphchef_baselines.explainers import RandomExplainer
from graphchef_baselines.fold import Fold
from graphchef_baselines.training import Schedule, untrained
from graphchef_cli.main import main
from motifs import SIZE, PathFinder, dataset
from planted import chains, write_tu
from randomised import random_graphs, random_recipe

pytestmark = pytest.mark.filterwarnings("ignore:.*(mask has collapsed|no more accurate|training data had no)")

GRAPHS = graphchef.load(dataset(40))
TRUTH = pd.DataFrame(
    [(graph, 0, end) for graph in range(0, 40, 2) for end in (1, 2)], columns=["id", "from", "to"]
)
KEYS = [
    "auc",
    "precision",
    "fidelity_plus",
    "fidelity_minus",
    "sparsity",
    "stability",
    "fit_seconds",
    "seconds_per_instance",
]
HASTY = {
    "subgraphx": {"rollouts": 1, "samples": 4},
    "pgexplainer": {"epochs": 2},
    "coge": {"steps": 2},
    "rgexplainer": {"steps": 1, "pretraining": (1, 1), "max_nodes": 4},
    "gnnexplainer": {"epochs": 2},
}


@pytest.fixture(autouse=True)
def _short_training(monkeypatch):
    monkeypatch.setattr(gcn, "SCHEDULES", dict.fromkeys(("node", "graph"), Schedule(0.02, 30, 30)))


class Oracle(explain.ExplainerAlgorithm):
    """A user's explainer, which scores only edges and spoils the model that it is given."""

    def forward(self, model, x, edge_index, *, target, index=None, **kwargs):
        model.gain.data.zero_()
        return explain.Explanation(edge_mask=(edge_index < 3).all(dim=0).float() - 5)

    def supports(self):
        return self.explainer_config.node_mask_type is None


class Broken(Oracle):
    def forward(self, *arguments, **more):
        raise ZeroDivisionError("no luck")


def compared(**choices):
    return compare(
        GRAPHS,
        **{"model": PathFinder(), "truth": TRUTH, "instances": 4, "repeats": 1, "methods": []} | choices,
    )


def figures(result, without=("seconds",)):
    methods = result.to_dict()["methods"]
    return {
        name: {k: v for k, v in each.items() if not any(w in k for w in without)}
        for name, each in methods.items()
    }


@pytest.mark.parametrize("returns", ["logits", "log_probs", "probs", "logit", "probability"])
def test_a_perfect_explanation_of_a_users_model_gets_the_figures_worked_out_by_hand(returns):
    model = PathFinder(returns=returns)
    result = compared(model=model, methods={"mine": Oracle()}, sparsity=0.85).to_dict()
    drop = torch.tensor(3.0).sigmoid().item() * 2 - 1
    expected = {
        "auc": 1,
        "precision": 1,
        "fidelity_plus": drop,
        "fidelity_minus": 0,
        "sparsity": 11 / 13,
        "stability": 1,
    }
    expected |= {
        "fidelity_plus_accuracy": 1,
        "fidelity_minus_accuracy": 0,
        "node_precision": 1,
        "own_sparsity": 11 / 13,
    }
    assert {key: result["methods"]["mine"][key] for key in expected} == pytest.approx(expected, abs=1e-5)
    assert list(result["methods"]) == ["mine", "random", "degree"]
    assert (result["model"]["accuracy"], model.gain.item()) == (1, 6)
    assert result["methods"]["random"]["stability"] < 0.7


def test_a_small_logit_is_not_taken_for_a_probability():
    model = PathFinder(returns="logit")
    model.gain.data.fill_(1.0)
    assert models.own_model(model, GRAPHS[::2], None).config.return_type.value == "raw"


class Weighted(torch.nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        self.conv, self.dropout = GCNConv(4, 2), dropout

    def forward(self, x, edge_index, edge_weight, batch):
        return global_add_pool(
            self.conv(torch.dropout(x, self.dropout, True), edge_index, edge_weight), batch
        )


def test_a_model_that_needs_weights_gets_ones():
    result = compared(model=Weighted(), methods=["gradient"], instances=1)
    assert result.to_dict()["methods"]["gradient"]["status"] == "done"


def test_zeroing_features_selects_nodes():
    found = compared(methods={"mine": Oracle()}, removal="features", sparsity=0.8).to_dict()["methods"][
        "mine"
    ]
    assert (found["sparsity"], found["fidelity_minus"]) == pytest.approx((1 - 3 / SIZE, 0))
    assert found["fidelity_plus"] > 0.9


def test_the_deviation_is_over_seeds():
    found = compared(repeats=3).to_dict()["methods"]
    single = [
        compared(seed=0, methods={"one": RandomExplainer}, settings={"one": {"seed": seed}})
        for seed in range(3)
    ]
    aucs = [each.to_dict()["methods"]["one"]["auc"] for each in single]
    assert (found["random"]["auc"], found["random"]["auc_std"]) == pytest.approx(
        (np.mean(aucs), np.std(aucs, ddof=1))
    )
    assert found["degree"]["auc_std"] == pytest.approx(0)


def test_one_failure_does_not_stop_the_rest_and_their_order_does_not_matter():
    names = ["gnnexplainer", "pgexplainer", "gradient"]
    settings = {name: HASTY[name] for name in names[:2]}
    with pytest.warns(GraphChefWarning, match="mine failed.*ZeroDivisionError: no luck"):
        first = compared(methods={"mine": Broken()} | {name: name for name in names}, settings=settings)
    assert [first.to_dict()["methods"]["mine"][key] for key in ("status", *KEYS)] == [
        "failed",
        *[None] * len(KEYS),
    ]
    assert "mine failed: ZeroDivisionError" in str(first)
    second = figures(compared(methods=names[::-1], settings=settings))
    assert second == {name: each for name, each in figures(first).items() if name != "mine"}


def test_an_interrupted_comparison_resumes(monkeypatch, tmp_path):
    whole, started, run = figures(compared(repeats=2)), [], trial._Trial.run

    def interrupted(self, name):
        started.append(name)
        if len(started) == 3:
            raise KeyboardInterrupt
        return run(self, name)

    monkeypatch.setattr(trial._Trial, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        compared(repeats=2)
    assert figures(compared(repeats=2)) == whole
    assert len(started) == 4 + 1
    compared(repeats=2, sparsity=0.5)
    assert len(started) == 9


@pytest.fixture
def kept_in(monkeypatch, tmp_path):
    monkeypatch.setattr(Comparison, "save", lambda *_: None)
    return tmp_path


def test_kept_jobs_do_not_outlive_a_change_in_the_models_code(kept_in):
    class Halved(PathFinder):
        def forward(self, x, edge_index, batch=None):
            return super().forward(x, edge_index, batch) / 2

    Halved.__name__ = "PathFinder"
    before = figures(compared(folder=kept_in))
    assert figures(compared(model=Halved(), folder=kept_in)) == figures(compared(model=Halved())) != before


def test_kept_jobs_do_not_outlive_a_change_of_the_edge_type(kept_in):
    typed = replace(GRAPHS, edge_columns=(Column("bond", np.zeros(GRAPHS.n_edges, int), ("a",)),))
    for edge_type in (None, "bond"):
        graphs = replace(typed, edge_type=edge_type)
        compare(graphs, model=PathFinder(), methods=[], instances=1, repeats=1, folder=kept_in)
    assert len(list(kept_in.glob("jobs/*"))) == 4


def test_the_defaults_shrink_for_large_instances(monkeypatch):
    monkeypatch.setattr(trial.Arena, "mean_cost", lambda _: 20 * trial.LARGE)
    protocol = compared(instances=None).to_dict()["protocol"]
    assert (len(protocol["instances"]), len(protocol["learnt_from"]), protocol["stability"]) == (2, 10, 1)
    protocol = compared(instances=12, stability=2).to_dict()["protocol"]
    assert (len(protocol["instances"]), len(protocol["learnt_from"]), protocol["stability"]) == (12, 12, 2)


def test_the_gcn_trains_for_fewer_epochs_on_large_data(monkeypatch):
    schedules = []
    monkeypatch.setattr(gcn, "MOST_WORK", 1)
    monkeypatch.setattr(gcn, "LEAST_EPOCHS", 7)
    monkeypatch.setattr(gcn, "train", lambda model, _, schedule: schedules.append(schedule) or model)
    gcn.train_gcn(Fold.of(replace(GRAPHS, columns=()), Split.random(GRAPHS), Settings()))
    assert [each.epochs for each in schedules] == [7]


def test_the_notes_say_only_what_was_done():
    assert "Learnt explainers" not in compared(instances=1).to_markdown()
    notes = compared(methods=["coge"], settings={"coge": HASTY["coge"]}, instances=1).to_markdown()
    assert "CoGE compares with 28 training graphs" in notes


def test_inductive_explainers_never_see_what_they_are_scored_on(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "graphchef_baselines.explainers.PGExplainer.learn",
        lambda _, instances, rng: seen.extend(instances) or 1 / 0,
    )
    with pytest.warns(GraphChefWarning, match="pgexplainer failed"):
        protocol = compared(methods=["pgexplainer"], inductive=0.3, instances=100).to_dict()["protocol"]
    assert (len(protocol["learnt_from"]), len(protocol["instances"]), len(seen)) == (6, 14, 6)
    assert sorted(protocol["learnt_from"] + protocol["instances"]) == list(range(0, 40, 2))
    assert [each.graph.edges.tolist() for each in seen] == [
        each.edge_index.tolist() for each in to_pyg(GRAPHS[protocol["learnt_from"]])
    ]


def test_on_the_recipe_the_methods_that_need_only_predictions_find_its_rule():
    graphs = chains()
    atoms, bonds = graphs.columns[0].values, graphs.edges
    bonded = bonds[:, atoms[bonds].prod(axis=0) == 2]
    truth = pd.DataFrame({"Source": bonded[0], "Target": bonded[1]})
    result = compare(
        graphs,
        model="recipe",
        recipe=chain_recipe(),
        truth=truth,
        instances=3,
        repeats=1,
        effort=0.1,
        sparsity=0.8,
    )
    methods = result.to_dict()["methods"]
    declined = {name for name, each in methods.items() if each["status"] == "declined"}
    assert declined == {"pgexplainer", "coge", "rgexplainer", "gnnexplainer", "gradient"}
    assert [
        methods[name]["fidelity_plus"] for name in ("graphchef", "subgraphx", "occlusion", "pgmexplainer")
    ] == pytest.approx([1] * 4)
    assert "Every method explains that recipe" in str(result)


@pytest.mark.parametrize("seed", range(6))
def test_every_method_runs_on_any_kind_of_data(seed, tmp_path):
    """Directed or not, with edge types, missing values, empty graphs or no features."""
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, ("graph", "node")[seed % 2])
    folder = tmp_path if seed < 2 else None
    result = compare(
        graphs,
        recipe=random_recipe(rng, graphs),
        instances=2,
        repeats=1,
        stability=1,
        settings=HASTY,
        effort=0.1,
        folder=folder,
    )
    for name, each in result.to_dict()["methods"].items():
        assert each["status"] == "done" or (name, each["status"]) == ("coge", "declined"), each["reason"]
        assert each["auc"] is None
    assert "GraphChef explains itself" in str(result)
    assert "cooking" not in str(result)


@pytest.mark.parametrize("kind", [gcn.GCN, gcn.SumGCN])
@pytest.mark.parametrize("seed", range(4))
def test_the_gcn_trains_on_what_its_forward_computes(kind, seed):
    graphs = random_graphs(np.random.default_rng(seed), ("graph", "node")[seed % 2])
    graphs = graphs[graphs.readout.sum(axis=1) > 0]
    model = untrained(kind, Fold.of(graphs, Split.random(graphs), Settings()), 0)
    x, edge_index, batch = model.inputs(graphs)
    assert model.network(x, edge_index, batch).softmax(1).detach().numpy() == pytest.approx(
        model.predict_proba(graphs), abs=1e-5
    )
    is_kept = torch.arange(edge_index.shape[1]) % 3 > 0
    assert torch.allclose(
        model.network(x, edge_index, batch, is_kept.float()),
        model.network(x, edge_index[:, is_kept], batch),
        atol=1e-5,
    )


def test_the_gcn_trains_on_the_parallel_edges_that_it_is_explained_on():
    edges = torch.tensor([[0, 0, *range(1, 19)], [1, 1, *range(2, 20)]])
    data = Data(torch.rand(20, 2), edges, y=torch.arange(20) % 2, edge_type=torch.arange(20) % 2)
    graphs = graphchef.load(data, edge_type="edge_type")
    model = untrained(gcn.GCN, Fold.of(graphs, Split.random(graphs), Settings()), 0)
    found = model.network(model.features(graphs), to_pyg(graphs).edge_index).softmax(1)
    assert found.detach().numpy() == pytest.approx(model.predict_proba(graphs), abs=1e-5)


def test_the_picture_shows_no_edge_that_only_lots_chose(monkeypatch):
    monkeypatch.setattr(pictures, "compile_template", lambda _, data, *more: data)
    result = compared(methods={"mine": Oracle()}, truth=None, instances=[0])
    mine = pictures.instance_picture(result.arena, result.trials, "png")["panels"][0]
    assert mine["svg"].count(f'stroke="{pictures.CHOSEN}"') == 2


def test_the_files_hold_the_figures_and_users_text_stays_text(tmp_path):
    name = "=" + " ".join(AWKWARD) + "_%~^"
    words = np.array([f"<w{node % SIZE}&>" for node in range(GRAPHS.n_nodes)])
    graphs = replace(GRAPHS, name=name, node_ids=words)
    result = compare(
        graphs,
        model=PathFinder(),
        methods={name: Oracle(), "coge": "coge"},
        instances=[0, 2],
        repeats=2,
        folder=tmp_path,
    )
    assert json.loads((tmp_path / "comparison.json").read_text()) == result.to_dict()

    def rows(file):
        return list(csv.DictReader((tmp_path / file).read_text("utf-8").splitlines()))

    assert rows("comparison.csv")[0]["method"] == f"'{name}"
    assert (
        float(rows("comparison.csv")[0]["fidelity_plus"])
        == result.to_dict()["methods"][name]["fidelity_plus"]
    )
    assert len(rows("instances.csv")) == 4 * 2 * 2
    best = {
        (row["item"], row["to"])
        for row in rows("scores.csv")
        if row["kind"] == "edge" and row["score"] == "-4.0"
    }
    assert best == {("<w0&>", "<w1&>"), ("<w0&>", "<w2&>")}
    assert squeezed(f"Explainers on {name}") in text_in(tmp_path / "comparison.md")
    assert squeezed(name[:20]) in text_in(tmp_path / "fidelity.pdf")
    assert all(
        squeezed(each) in text_in(tmp_path / "instance.pdf") for each in (name, "<w13&>", "coge's nearest")
    )
    latex = (tmp_path / "comparison.tex").read_text("utf-8")
    assert r"\$x\$ \#let {*}a{*} \textless{}/script" in latex
    assert {line.replace(r"\&", "").count("&") for line in latex.splitlines() if line.endswith(r"\\")} == {7}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"methods": ["subgraph"]}, "Unknown method 'subgraph'"),
        ({"methods": ["coge"], "settings": {"coge": {"step": 1}}}, "coge has no setting 'step'"),
        ({"model": "mlp"}, "Unknown model 'mlp'"),
        ({"model": PathFinder("node")}, "Check the task level"),
        ({"model": torch.nn.Linear(4, 2)}, "cannot be called as model"),
        ({"model": Weighted(dropout=0.5)}, "changes from call to call"),
        ({"model": "gcn", "embed": gcn.GCN.embeddings}, "embed is for your own model"),
        ({"methods": {"mine": Oracle()}, "settings": {"mine": {"steps": 1}}}, "takes no settings"),
        ({"instances": 2.5}, "instances must be a whole number"),
        ({"truth": TRUTH.rename(columns={"id": "graph"})}, "no column 'id', but has 'graph'"),
        ({"inductive": 1.0}, "inductive must be a share"),
        ({"instances": 0}, "instances must be a whole number"),
        ({"instances": [3, 99]}, "in the rows '99'"),
        ({"of_class": "toxic"}, "no class 'toxic'"),
        ({"truth": TRUTH.assign(to=9)}, "no edge between those nodes"),
        ({"truth": TRUTH.assign(id=77)}, "no graph has the id '77'"),
        ({"truth": TRUTH.drop(columns="id")}, "more than one node has the id '0'"),
        ({"truth": TRUTH.drop(columns="to")}, "needs 'from' and 'to'"),
    ],
)
def test_a_mistake_is_refused(choices, message, refused):
    with refused(message):
        compared(**choices)


def test_ground_truth_may_list_nodes(tmp_path):
    (tmp_path / "truth.csv").write_text(
        "\ufeffID;Node\r\n" + "".join(f"2.0;{node}.0\r\n" for node in range(3)), "utf-8"
    )
    result = compared(truth=tmp_path / "truth.csv", methods={"mine": Oracle()}).to_dict()
    assert (result["protocol"]["instances"], result["methods"]["mine"]["precision"]) == ([2], 1)


def test_the_command_trains_both_models_and_prints_the_fixed_keys(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_method.py").write_text(
        "from graphchef_baselines.explainers import OcclusionExplainer as Mine\n"
    )
    arguments = [
        "compare",
        str(write_tu(chains(), tmp_path / "data")),
        "--methods",
        "graphchef,my_method:Mine",
        "-o",
        "out",
    ]
    assert (
        main([*arguments, "--instances", "3", "--repeats", "1", "--no-refine", "--layers", "1", "--json"])
        == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert {name: each["explains"] for name, each in result["methods"].items()} == {
        "graphchef": "recipe",
        "my_method:Mine": "GCN",
        "random": "GCN",
        "degree": "GCN",
    }
    assert all(set(KEYS) <= set(each) for each in result["methods"].values())
    assert result["recipe"]["accuracy"] == 1
    assert main([*arguments[:3], "nowhere:Mine"]) == 2
    assert "Cannot import nowhere:Mine" in capsys.readouterr().err
