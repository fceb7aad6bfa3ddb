import zipfile

import networkx as nx
import pytest

from graphchef.data import store

TOY = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n6, 7\n7, 6\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "0\n2\n0\n1\n0\n2\n2\n",
    "node_attributes": "1.5, 2\n-2.25, 3\n3.0, 4\n1234.5, 5\n0.5, 6\n6.125, 7\n7.0, 8\n",
    "edge_labels": "0\n0\n1\n1\n1\n1\n2\n2\n",
}


@pytest.fixture(autouse=True)
def no_downloads(request, tmp_path, monkeypatch):
    """Each test has an empty cache, and only those with a server of their own can download."""
    monkeypatch.setenv("GRAPHCHEF_CACHE", str(tmp_path / "cache"))
    if "server" not in request.fixturenames:
        monkeypatch.setattr(store, "download", lambda *_: pytest.fail("tried to download"))


@pytest.fixture
def toy_texts():
    return dict(TOY)


@pytest.fixture(scope="session")
def write_tu():
    """Write three small graphs to a folder or a zip. A part given as None is left out."""

    def write(path, name="TOY", inside="", **changes):
        texts = {part: text for part, text in (TOY | changes).items() if text is not None}
        files = {f"{inside}{name}_{part}.txt": text for part, text in texts.items()}
        if path.suffix == ".zip":
            path.parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(path, "w") as archive:
                for member, text in files.items():
                    archive.writestr(member, text)
            return path
        for member, text in files.items():
            (path / member).parent.mkdir(parents=True, exist_ok=True)
            (path / member).write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture(scope="session")
def content():
    """All that a `Graphs` says about its data, as plain values that compare equal."""

    def plain(column):
        names = column.categories and [*column.categories, None]
        return [names[v] if names else (v if v == v else None) for v in column.values.tolist()]

    def describe(graphs):
        return {
            "task": graphs.task,
            "directed": graphs.directed,
            "n_graphs": graphs.n_graphs,
            "node_graph": graphs.node_graph.tolist(),
            "edges": [tuple(pair) for pair in graphs.edges.T.tolist()],
            "y": graphs.y.tolist(),
            "columns": {column.name: plain(column) for column in graphs.columns},
            "edge_columns": {column.name: plain(column) for column in graphs.edge_columns},
        }

    return describe


@pytest.fixture(scope="session")
def network():
    """A `Graphs`, or the edges of one instance's truth, in networkx."""

    def convert(graphs, truth_of=None):
        result = nx.DiGraph() if graphs.directed else nx.Graph()
        if truth_of is None:
            result.add_nodes_from(range(graphs.n_nodes))
        rows = slice(None) if truth_of is None else graphs.truth.edges[[truth_of]].indices
        result.add_edges_from(graphs.edges[:, rows].T.tolist())
        return result

    return convert
