"""The public datasets against their published figures."""

import networkx as nx
import numpy as np
import pytest

from graphchef.data.loading import load

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("name", "classes", "mean_nodes", "mean_edges"),
    [
        ("MUTAG", {"non-mutagen": 63, "mutagen": 125}, 17.93, 19.79),
        ("Mutagenicity", {"mutagen": 2401, "non-mutagen": 1936}, 30.32, 30.77),
        ("PROTEINS", {"1": 663, "2": 450}, 39.06, 72.82),
        ("IMDB-BINARY", {"0": 500, "1": 500}, 19.77, 96.53),
        ("REDDIT-BINARY", {"-1": 1000, "1": 1000}, 429.63, 497.75),
        ("COLLAB", {"1": 2600, "2": 775, "3": 1625}, 74.49, 2457.22),
        ("BA-2Motifs", {"cycle": 500, "house": 500}, 25, 25.46),
        ("BAMultiShapes", {"other": 500, "two motifs": 500}, 40, 87.49 / 2),
    ],
)
def test_graph_datasets(real_data, name, classes, mean_nodes, mean_edges):
    graphs = load(real_data / name)
    assert dict(zip(graphs.classes, graphs.class_counts, strict=True)) == classes
    means = (graphs.n_nodes / len(graphs), graphs.n_edges / len(graphs))
    assert means == pytest.approx((mean_nodes, mean_edges), abs=0.005)


@pytest.mark.parametrize(
    ("name", "figures", "unlabelled", "training"),
    [
        ("Cora", (2708, 5278, 1433, 7), 0, 140),
        ("CiteSeer", (3327, 4552, 3703, 6), 15, 120),
        ("PubMed", (19717, 44324, 500, 3), 0, 60),
    ],
)
def test_citation_networks(real_data, name, figures, unlabelled, training):
    graphs = load(real_data / name)
    assert (graphs.n_nodes, graphs.n_edges, len(graphs.columns), len(graphs.classes)) == figures
    assert (graphs.labels == -1).sum() == unlabelled
    assert [(graphs.given_split == part).sum() for part in range(3)] == [training, 500, 1000]
    among_test = graphs.edges[:, (graphs.given_split[graphs.edges] == 2).all(axis=0)]
    assert np.equal(*graphs.labels[among_test]).mean() > 0.7, "test rows went to the wrong nodes"


@pytest.mark.parametrize("name", ["BA-Shapes", "BA-Community", "Tree-Cycles", "Tree-Grid", "BA-2Motifs"])
def test_generators_match_the_published_instances(real_data, network, name):
    published, generated = load(real_data / name), load(name)
    assert generated.y.tolist() == published.y.tolist()
    assert generated.classes == published.classes
    assert generated.n_edges == pytest.approx(published.n_edges, rel=0.003)
    assert (generated.truth.nodes != published.truth.nodes).nnz == 0
    assert nx.utils.graphs_equal(
        network(generated, len(generated) - 1), network(published, len(published) - 1)
    )
    degrees = [np.bincount(graphs.edges.ravel()).std() for graphs in (generated, published)]
    assert degrees[0] == pytest.approx(degrees[1], rel=0.15)


def test_mutagenicity_marks_nitro_and_amino_groups(real_data):
    graphs = load(real_data / "Mutagenicity")
    atom = graphs.columns[0]
    marked = graphs.edges[:, graphs.truth.edges.indices]
    assert marked.size == 7352
    assert {"".join(sorted(pair)) for pair in np.array(atom.categories)[atom.values[marked]].T} == {
        "NO",
        "HN",
    }
    assert np.bincount(graphs.labels[graphs.truth.nodes.sum(axis=1) > 0]).tolist() == [1015, 341]
