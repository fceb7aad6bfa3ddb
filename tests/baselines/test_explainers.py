import copy
import itertools
import math

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.metrics import roc_auc_score
from torch import nn
from torch_geometric import explain
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GAT, GATConv, GCNConv, GINEConv, GraphSAGE, RGCNConv, global_mean_pool
from torch_geometric.utils import add_self_loops, sort_edge_index, to_networkx

from graphchef import GraphChefWarning
from graphchef_baselines import explainers
from graphchef_baselines.explainers.base import Learnt
from graphchef_baselines.explainers.inputs import Input
from graphchef_baselines.explainers.instance import Whole
from graphchef_baselines.explainers.pgmexplainer import dependence
from graphchef_baselines.explainers.probe import Probe
from graphchef_baselines.explainers.rg.world import Weights, World
from graphchef_baselines.explainers.shapley import SetShapley
from graphchef_baselines.gcn import GCN, SumGCN
from motifs import SIZE, PathFinder, dataset, planted

pytestmark = pytest.mark.filterwarnings("ignore:.*mask has collapsed")

QUICK = {
    "SubgraphX": {"max_nodes": 3, "rollouts": 3, "samples": 20},
    "PGExplainer": {"learning_rate": 0.01, "size": 0.1},
    "CoGE": {"neighbours": 3, "steps": 15},
    "RGExplainer": {
        "steps": 12,
        "pretraining": (2, 2),
        "max_nodes": 6,
        "batch_size": 12,
        "rollouts": 3,
        "size": 0.1,
    },
    "GNNExplainer": {"epochs": 40, "learning_rate": 0.1},
    "PGMExplainer": {"samples": 200},
    "GradientExplainer": {},
    "OcclusionExplainer": {},
}
BRIEF = {
    "PGExplainer": {"epochs": 2},
    "RGExplainer": {"steps": 1, "pretraining": (1, 1)},
    "GNNExplainer": {"epochs": 3},
}
TASKS = [(name, task) for name in QUICK for task in ("graph", "node") if (name, task) != ("CoGE", "node")]
RETURNS = {
    "logits": ("multiclass_classification", "raw"),
    "log_probs": ("multiclass_classification", "log_probs"),
    "probs": ("multiclass_classification", "probs"),
    "logit": ("binary_classification", "raw"),
    "probability": ("binary_classification", "probs"),
}


def config(task="graph", returns="logits"):
    return explain.ModelConfig(RETURNS[returns][0], task, RETURNS[returns][1])


def explainer_of(name, model, task="graph", returns="logits", *, brief=False, data=None, **settings):
    settings = QUICK.get(name, {}) | (BRIEF.get(name, {}) if brief else {}) | settings
    algorithm = getattr(explainers, name)(**{"hops": 3, "verbose": False} | settings)
    made = explain.Explainer(model, algorithm, "model", config(task, returns), "object", "object")
    if isinstance(algorithm, Learnt) and task == "graph":
        algorithm.fit(model, data or dataset(6 if brief else 24))
    elif isinstance(algorithm, Learnt):
        whole = Batch.from_data_list(dataset())
        algorithm.fit(model, Data(whole.x, whole.edge_index), index=range(0, len(whole.x), 2 * SIZE))
    return made


def masks(explainer, data, **arguments):
    found = explainer(data.x, data.edge_index, index=0, **arguments)
    return torch.cat([found.node_mask.flatten(), found.edge_mask])


def motif_auc(explainer):
    scores, truth = [], []
    for data in map(planted, range(100, 104)):
        scores += explainer(data.x, data.edge_index, index=0).edge_mask.view(2, -1).mean(dim=0).tolist()
        truth += [edge < 2 for edge in range(SIZE - 1)]
    return roc_auc_score(truth, scores)


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_it_finds_the_planted_motif_in_new_graphs(name, task):
    # Reinforcement magnifies rounding, so one seed's run ends elsewhere on another processor.
    seeds = range(5 if name == "RGExplainer" else 1)
    aucs = [motif_auc(explainer_of(name, PathFinder(task), task, seed=seed)) for seed in seeds]
    assert np.median(aucs) > 0.85


def test_the_controls_know_nothing_of_the_model():
    data = planted(0)
    degree = explainer_of("DegreeExplainer", PathFinder())(data.x, data.edge_index)
    assert degree.node_mask.flatten().tolist() == torch.bincount(data.edge_index[0]).tolist()
    random, scores = explainer_of("RandomExplainer", PathFinder()), []
    for data in map(planted, range(60)):
        scores += random(data.x, data.edge_index).edge_mask[: SIZE - 1].tolist()
    assert roc_auc_score(np.tile(np.arange(SIZE - 1) < 2, 60), scores) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("name", [*QUICK, "RandomExplainer"])
def test_a_seed_reproduces_whatever_ran_before_and_the_model_is_untouched(name):
    model, data = PathFinder().train(), planted(0)
    before, random_state = copy.deepcopy(model), torch.get_rng_state()
    first = masks(explainer_of(name, model, brief=True), data)
    assert torch.equal(torch.get_rng_state(), random_state)
    assert (model.training, model.gain.grad, model.gain.requires_grad) == (True, None, True)
    assert dict(model.named_parameters()) == dict(before.named_parameters())
    assert vars(model.conv).keys() == vars(before.conv).keys()
    assert (model.conv._edge_mask, model.conv.explain, model.conv._forward_hooks) == (None, None, {})

    # PyG's own GNNExplainer leaves its mask behind as a parameter of the layers.
    explain.Explainer(model, explain.GNNExplainer(2), "model", config(), None, "object")(
        data.x, data.edge_index
    )
    masks(explainer_of("GNNExplainer", model, brief=True), data)
    again = explainer_of(name, model, brief=True)
    masks(again, planted(1))
    assert torch.equal(masks(again, data), first)
    if name in ("PGExplainer", "GNNExplainer", "PGMExplainer", "RandomExplainer"):
        assert not torch.equal(masks(explainer_of(name, model, brief=True, seed=1), data), first)


def test_the_form_of_the_output_does_not_change_rewards():
    """Reinforcement would magnify rounding errors, so RG-Explainer's masks cannot be compared."""
    data, trails = planted(0), np.array([[0, 1, 2], [0, 1, -1]])
    for returns in RETURNS:
        whole = Whole(
            Probe(PathFinder(returns=returns), config(returns=returns)), Input.of(data.x, data.edge_index, {})
        )
        rewards = World([whole.instance(0)]).rewards(trails, Weights(0, 0, 0))
        assert rewards == pytest.approx([-0.1909, -2.9063], abs=1e-3)  # cross-entropies at logits of 3 and -3


@pytest.mark.parametrize("name", sorted(set(QUICK) - {"RGExplainer"}))
def test_the_form_of_the_output_does_not_matter(name):
    data = planted(0)
    found = [
        masks(explainer_of(name, PathFinder(returns=each), returns=each, brief=True), data)
        for each in RETURNS
    ]
    assert all(torch.allclose(each, found[0], atol=1e-3) for each in found)


class Unbatched(nn.Module):
    """In double precision, with edge features, a cached layer, and no `batch`."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = GINEConv(nn.Linear(4, 4), edge_dim=2), GCNConv(4, 2, cached=True)
        self.double()

    def forward(self, x, edge_index, edge_attr):
        return global_mean_pool(self.second(self.first(x, edge_index, edge_attr).tanh(), edge_index), None)


def with_edge_features(data):
    rows = torch.arange(data.num_edges) % (SIZE - 1)
    return Data(data.x.double(), data.edge_index, edge_attr=torch.stack([rows / 9, rows % 2], 1).double())


@pytest.mark.parametrize("name", sorted(set(QUICK) - {"CoGE"}))
def test_a_users_model_may_take_further_arguments_and_no_batch(name):
    data, model = with_edge_features(planted(0)), Unbatched()
    settings = {"SubgraphX": {"rollouts": 1, "samples": 3}, "PGMExplainer": {"samples": 16}}.get(name, {})
    explainer = explainer_of(
        name, model, brief=True, data=[with_edge_features(each) for each in dataset(2)], **settings
    )
    found = masks(explainer, data, edge_attr=data.edge_attr)
    assert (found.dtype, len(found)) == (torch.float64, SIZE + data.num_edges)
    assert found.std() > 0


@pytest.mark.parametrize("kind", [GAT, GraphSAGE])
def test_a_model_that_ignores_its_edge_weight_has_its_messages_masked(kind):
    torch.manual_seed(0)
    found = masks(explainer_of("GradientExplainer", kind(4, 8, 2, 2), "node"), planted(0))
    assert found[SIZE:].max() == 1


class Attending(nn.Module):
    """It takes `batch` without naming it, and keeps its embeddings."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.conv = GATConv(4, 2)

    def forward(self, x, edge_index, **more):
        self.embeddings = self.conv(x, edge_index)
        return global_mean_pool(self.embeddings.tanh(), more["batch"])


def test_a_model_may_keep_its_embeddings_and_take_a_batch_among_its_keywords():
    both, model = Batch.from_data_list([planted(1), planted(2)]), Attending()
    model(both.x, both.edge_index, batch=both.batch)
    whole = Whole(Probe(model, config()), Input.of(both.x, both.edge_index, {"batch": both.batch}))
    assert len(whole.log_probabilities) == 2


def test_self_loops_among_the_edges_do_not_shift_the_masks():
    data, batch = planted(0), torch.zeros(SIZE, dtype=torch.int64)
    last = add_self_loops(data.edge_index)[0]
    mixed, order = sort_edge_index(last, torch.arange(last.shape[1]))
    gradient = explainer_of("GradientExplainer", Attending())
    expected = gradient(data.x, last, batch=batch).edge_mask[order]
    assert torch.allclose(gradient(data.x, mixed, batch=batch).edge_mask, expected, atol=1e-5)
    found = explainer_of("GNNExplainer", GAT(4, 8, 1, 2), "node", brief=True)(data.x, mixed, index=0)
    assert set(mixed[1, found.edge_mask > 0].tolist()) == {0}


def test_a_layer_that_cannot_be_masked_is_refused(refused):
    data = planted(0)
    with refused("needs gradients for the edges.*FastRGCNConv"):
        explainer = explainer_of("GNNExplainer", RGCNConv(4, 2, 2), "node")
        masks(explainer, data, edge_type=torch.arange(data.num_edges) % 2)


def test_occlusion_equals_deleting_each_node_in_turn():
    data, left = with_edge_features(planted(0)), []
    explainer = explainer_of("OcclusionExplainer", Unbatched())
    found = explainer(data.x, data.edge_index, edge_attr=data.edge_attr)
    for node in range(SIZE):
        rest = data.subgraph(torch.arange(SIZE) != node)
        left.append(Unbatched()(rest.x, rest.edge_index, rest.edge_attr).softmax(1)[0, found.target].item())
    assert found.node_mask.flatten().tolist() == pytest.approx((max(left) - np.array(left)) / np.ptp(left))


def test_one_graph_of_a_batch_is_explained_as_if_it_were_alone():
    both, explainer = (
        Batch.from_data_list([planted(1), planted(2)]),
        explainer_of("OcclusionExplainer", PathFinder()),
    )
    found = explainer(both.x, both.edge_index, index=1, batch=both.batch).node_mask.flatten()
    assert found.tolist() == [0] * SIZE + masks(explainer, planted(2))[:SIZE].tolist()


def random_case(seed, task):
    graph = nx.gnm_random_graph(16, 17, seed=seed)
    edges = torch.tensor(list(graph.edges)).T
    torch.manual_seed(seed)
    return Data(torch.randn(16, 3), torch.cat([edges, edges.flip(0)], 1)), GCN(3, 3, task)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", ["graph", "node"])
@pytest.mark.parametrize("name", ["SubgraphX", "RGExplainer"])
def test_the_set_is_connected_and_holds_the_target(name, task, seed):
    data, model = random_case(seed, task)
    algorithm = getattr(explainers, name)(**QUICK[name] | BRIEF.get(name, {}), verbose=False)
    explainer = explain.Explainer(model, algorithm, "model", config(task), "object", "object")
    if name == "RGExplainer":
        algorithm.fit(model, data)
    for index in (0, 7) if task == "node" else (0,):
        found = explainer(data.x, data.edge_index, index=index)
        sets = [members for members, _ in found.get("best_by_size", {}).values()]
        for members in (each.tolist() for each in (found.members, *sets)):
            assert nx.is_connected(to_networkx(data, to_undirected=True).subgraph(members))
            assert task == "graph" or index in members
        assert len(found.members) <= QUICK[name]["max_nodes"]
        assert set(torch.where(found.node_mask > (0.5 if name == "SubgraphX" else 0))[0].tolist()) == set(
            found.members.tolist()
        )


@pytest.mark.parametrize("budget", [2e6, 4e5])
def test_a_budget_bounds_the_work_on_a_hub(budget):
    model, passed = PathFinder("node"), []
    edges = torch.tensor([[0] * 600, range(1, 601)])
    x, edge_index = torch.eye(4)[[1, 0, 2, *[3] * 598]], torch.cat([edges, edges.flip(0)], 1)
    model.conv.register_forward_hook(lambda _, inputs, output: passed.append(len(output)))
    found = explainer_of("SubgraphX", model, "node", budget=budget, max_nodes=10)(x, edge_index, index=0)
    assert {0, 1, 2} <= set(found.members.tolist())
    assert sum(passed) < budget


@pytest.mark.parametrize("removal", ["edges", "features"])
@pytest.mark.parametrize("task", ["graph", "node"])
def test_sampled_shapley_values_converge_to_enumerated_ones(task, removal):
    graph, chosen = nx.path_graph(9), {0, 1}
    graph.add_edges_from([(1, 3), (0, 5)])
    edges = torch.tensor(list(graph.edges)).T
    torch.manual_seed(1)
    x, edge_index, model = torch.randn(9, 3), torch.cat([edges, edges.flip(0)], 1), SumGCN(3, 2, task)
    model.decoder.weight.data *= 8
    instance = Whole(Probe(model, config(task)), Input.of(x, edge_index, {})).instance(0, hops=9)
    players = set(nx.multi_source_dijkstra_path_length(graph, chosen, cutoff=2)) - chosen
    always = set(graph) - players - chosen | ({0} if task == "node" else set())

    def worth(nodes):
        is_present = torch.tensor([node in nodes | always for node in graph])
        inputs = (
            (x * is_present[:, None], edge_index)
            if removal == "features"
            else (x, edge_index[:, is_present[edge_index].all(0)])
        )
        return model(*inputs).softmax(1)[0, instance.label].item()

    exact = sum(
        (worth({*some, *chosen}) - worth({*some})) / math.comb(len(players), size) / (len(players) + 1)
        for size in range(len(players) + 1)
        for some in itertools.combinations(players, size)
    )
    errors = [
        np.mean(
            [
                abs(
                    SetShapley(instance, n, 2, removal, np.random.default_rng(seed)).values(
                        np.arange(9)[None] < 2
                    )
                    - exact
                )
                for seed in range(5)
            ]
        )
        for n in (10, 10_000)
    ]
    assert abs(exact) > 0.01
    assert errors[1] < min(errors[0] / 5, 0.002)


@pytest.mark.parametrize("seed", range(3))
def test_a_node_is_cut_out_with_all_that_its_prediction_needs(seed):
    data, model = random_case(seed, "node")
    whole = Whole(Probe(model, config("node")), Input.of(data.x, data.edge_index, {}))
    for node, hops in itertools.product(range(16), (1, 3)):
        instance = whole.instance(node, hops)
        near = nx.single_source_shortest_path_length(to_networkx(data), node, hops)
        assert set(instance.nodes[instance.is_near]) == set(near)
        found = instance.predict(edges=np.full((1, instance.graph.n_edges), True))
        assert found[0] == pytest.approx(model(data.x, data.edge_index).softmax(1)[node].tolist(), abs=1e-5)


def test_the_reward_is_the_papers_loss():
    data, model = random_case(0, "node")
    whole = Whole(Probe(model, config("node"), GCN.embeddings), Input.of(data.x, data.edge_index, {}))
    graph = to_networkx(data, to_undirected=True)
    seed = max(graph, key=graph.degree)
    instance = whole.instance(seed, 3)
    members = list(nx.dfs_preorder_nodes(graph, seed, 3))[:5]
    part = data.subgraph(torch.tensor(members))
    with torch.no_grad():
        fit = nn.functional.cross_entropy(
            model(part.x, part.edge_index)[0], model(data.x, data.edge_index)[seed].softmax(0)
        )
        drift = (
            model.embeddings(part.x, part.edge_index)[0] - model.embeddings(data.x, data.edge_index)[seed]
        ).norm()
    expected = fit + 0.3 * part.num_edges + 0.5 * nx.eccentricity(graph.subgraph(members), seed) + 0.7 * drift
    trail = np.array([[*np.searchsorted(instance.narrowed().nodes, members), -1]])
    assert World([instance]).rewards(trail, Weights(0.3, 0.5, 0.7)) == pytest.approx(
        [-expected.item()], abs=1e-5
    )


def test_in_a_graph_task_the_reward_deletes_only_the_other_edges():
    (first, model), (second, _) = random_case(0, "graph"), random_case(1, "graph")
    probe, expected = Probe(model, config()), []
    world = World(
        [Whole(probe, Input.of(each.x, each.edge_index, {})).instance(0) for each in (first, second)]
    )
    trails = np.array([[*second.edge_index[:, 0] + 16, -1], [*first.edge_index[:, 3], -1]])
    for data, edge in ((second, 0), (first, 3)):
        logits = model(data.x, data.edge_index[:, [edge, edge + 17]])
        expected.append(
            -nn.functional.cross_entropy(logits, model(data.x, data.edge_index).softmax(1)).item() - 2
        )
    assert world.rewards(trails, Weights(1, 0, 0)) == pytest.approx(expected, abs=1e-5)


def test_pgmexplainers_statistic_is_pearsons():
    rng = np.random.default_rng(0)
    columns = rng.random((200, 2)) < 0.3
    outcome = columns[:, 0] ^ (rng.random(200) < 0.2)
    tests = (
        stats.chi2_contingency(stats.contingency.crosstab(each, outcome).count, correction=False)
        for each in columns.T
    )
    assert dependence(columns, outcome) ** 2 == pytest.approx([each.statistic for each in tests])


@pytest.mark.parametrize(
    "ablation", [{"terms": ["other"]}, {"terms": ["other", "same"]}, {"distance": "mean"}]
)
def test_coges_ablations_differ_and_name_the_nearest_graphs(ablation):
    data = planted(4)
    found = explainer_of("CoGE", PathFinder(), **ablation)(data.x, data.edge_index)
    assert (found.nearest_same, found.nearest_other % 2) == (4, 1)
    assert (1 - found.node_mask).sum().item() == pytest.approx(1, abs=1e-5)
    assert not torch.allclose(
        found.node_mask.flatten(), masks(explainer_of("CoGE", PathFinder()), data)[:SIZE]
    )


class Blind(nn.Module):
    def forward(self, x, edge_index, batch=None):
        return global_mean_pool(x, batch)


def test_what_cannot_be_explained_is_refused_with_the_reason(refused):
    data = planted(0)
    with refused("CoGE contrasts whole graphs"):
        explainer_of("CoGE", PathFinder("node"), "node")
    with refused("needs gradients for the edges"):
        masks(explainer_of("GNNExplainer", Blind()), data)
    with refused("needs an embedding of each node"):
        explainer_of("RGExplainer", Blind())
    with refused("gives 14 x 2 values for 1 graphs"):
        masks(explainer_of("SubgraphX", PathFinder("node")), data)
    with refused("one prediction at a time"):
        explainer_of("SubgraphX", PathFinder("node"), "node")(data.x, data.edge_index)
    with refused("has to learn first"):
        explain.Explainer(PathFinder(), explainers.PGExplainer(), "model", config(), "object")(
            data.x, data.edge_index
        )
    with refused("not regression"):
        explain.Explainer(
            Blind(), explainers.SubgraphX(), "model", explain.ModelConfig("regression", "graph"), "object"
        )
    with refused("rollouts must be a whole number of at least 1"):
        explainers.SubgraphX(rollouts=0)


def test_a_collapsed_mask_is_warned_of():
    explainer = explainer_of("PGExplainer", PathFinder(), size=100.0, learning_rate=0.1)
    with pytest.warns(GraphChefWarning, match="PGExplainer's mask has collapsed"):
        masks(explainer, planted(0))


def test_progress_is_shown_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    masks(explainer_of("SubgraphX", PathFinder(), verbose=True), planted(0))
    assert "SubgraphX" in capsys.readouterr().err
