from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch
from torch_geometric.explain import Explainer

import graphchef
from graphchef.pyg import GraphChefExplainer, RecipeModule, to_pyg
from randomised import random_graphs, random_recipe

pytestmark = pytest.mark.filterwarnings("ignore::graphchef.GraphChefWarning")


def explainer(model, task, **options):
    config = {"mode": "multiclass_classification", "task_level": task, "return_type": "probs"}
    options = {"explanation_type": "model", "node_mask_type": "object", "edge_mask_type": "object"} | options
    return Explainer(model, GraphChefExplainer(), model_config=config, **options)


@pytest.mark.parametrize("seed", range(16))
def test_pygs_explainer_and_to_pyg_give_the_importances(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, ("graph", "node")[seed % 2])
    if graphs.task == "graph":
        graphs = graphs[np.unique(graphs.node_graph)]
    recipe, data = random_recipe(rng, graphs), to_pyg(graphs)
    data = Batch.from_data_list(data) if graphs.task == "graph" else data
    x, others = (
        data.get("x", torch.ones(graphs.n_nodes, 1)),
        {k: data[k] for k in ("batch", "edge_type") if k in data},
    )
    recipe = replace(recipe, class_weights=(1.0, 3.7, 1.0)[: len(recipe.classes)])
    model, weighted = RecipeModule(recipe, like=graphs), recipe.predict_proba(graphs) * recipe.class_weights
    assert model(x, data.edge_index, **others).numpy() == pytest.approx(
        weighted / weighted.sum(axis=1)[:, None]
    )

    own = graphchef.explain(recipe, graphs, 3)
    theirs, converted = explainer(model, graphs.task)(x, data.edge_index, index=3, **others), own.to_pyg()
    expected = [own.importance.get(node, 0) for node in graphs.node_ids.tolist()]
    assert theirs.node_score[:, 0].tolist() == pytest.approx(expected, abs=1e-6)
    kept = torch.tensor(graphs.nodes_around([3]))
    assert converted.validate()
    assert torch.allclose(converted.node_mask, theirs.node_mask[kept], atol=1e-6)
    assert torch.allclose(converted.edge_mask, theirs.edge_mask[kept[data.edge_index[0]]], atol=1e-6)
    ends = (graphs.node_ids[each].tolist() for each in data.edge_index.T.numpy())
    by_edge = [own.edge_importance.get(tuple(each if graphs.directed else sorted(each)), 0) for each in ends]
    assert np.sign(theirs.edge_score.numpy().round(7)).tolist() == np.sign(np.round(by_edge, 7)).tolist()


def test_a_recipe_cooked_from_pyg_data_needs_no_layout_and_takes_a_target(refused):
    data = to_pyg(graphchef.load("negative-evidence", sizes={"white": 180}))
    recipe = graphchef.GraphChefClassifier(layers=1, states=4, refine=False, random_state=0).fit(data).recipe_
    found = explainer(RecipeModule(recipe), "node", explanation_type="phenomenon", edge_mask_type=None)(
        data.x, data.edge_index, target=data.y, index=30
    )
    assert found.available_explanations == ["node_mask"]
    assert found.node_mask[:20].sum() > 0.9  # the coloured nodes
    with refused("Set task_level to 'node'"):
        explainer(RecipeModule(recipe), "graph")(data.x, data.edge_index)
    with refused("explains only itself"):
        explainer(torch.nn.Identity(), "node", explanation_type="phenomenon")(
            data.x, data.edge_index, target=data.y
        )
    with refused("like=graphs"):
        RecipeModule(recipe)(data.x[:, :1], data.edge_index)
