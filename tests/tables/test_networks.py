import csv

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphchef
from graphchef import GraphChefWarning

NODES = "id,age,party\na,30,left\nb,40,right\nc,,left\nd,50,\n"
EDGES = "source,target\na,b\nb,c\nd,a\n"
LINKS = {("a", "b"), ("b", "c"), ("d", "a")}


def links(graphs):
    return {tuple(pair) for pair in graphs.node_ids[graphs.edges].T.tolist()}


@pytest.fixture
def load(write):
    def load(nodes=NODES, edges=EDGES, **options):
        options = {"directed": True, **options}
        return graphchef.load(write("nodes.csv", nodes), edges=write("edges.csv", edges), **options)

    return load


def test_two_tables_give_a_node_task(load):
    graphs = load(target="party")
    assert (graphs.task, graphs.ids.tolist(), links(graphs)) == ("node", list("abcd"), LINKS)
    assert graphs.y.tolist() == ["left", "right", "left", None]
    assert [column.name for column in graphs.columns] == ["age"]


def test_dataframes_give_the_same(write):
    nodes, edges = pd.read_csv(write("n.csv", NODES), index_col="id"), pd.read_csv(write("e.csv", EDGES))
    graphs = graphchef.load(nodes, edges=edges, target="party", directed=True)
    assert (links(graphs), graphs.y.tolist()) == (LINKS, ["left", "right", "left", None])


@pytest.mark.parametrize(
    ("edges", "options"),
    [
        ("a b\nb c\nd a\n", {}),
        ("a,b,1\nb,c,2\nd,a,1\n", {}),
        ("Target;Weight;Source\nb;1,5;a\nc;2;b\na;1;d\n", {}),
        ("# a graph\n# FromNodeId\tToNodeId\na\tb\nb\tc\nd\ta\n", {}),
        ("id,fan,idol,since\n1,a,b,2020\n2,b,c,2021\n3,d,a,2020\n", {}),
        ("idol,fan\nb,a\nc,b\na,d\n", {"from_column": "fan"}),
        ("via,idol,fan\nc,b,a\nd,c,b\nb,a,d\n", {"from_column": "fan", "to_column": "idol"}),
        ("'a','b'\n'b','c'\n'd','a'\n", {}),
    ],
)
def test_the_ends_of_the_edges_are_found(load, edges, options):
    assert links(load(edges=edges, **options)) == LINKS


def test_three_columns_of_nodes_need_the_flags(load, refused):
    with refused("any of 'via', 'idol', 'fan'.*--from-column"):
        load(edges="via,idol,fan\nc,b,a\nd,c,b\nb,a,d\n")


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        (NODES, ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "adjacency matrix"),
        ("id,k\n0,x\n1,y\n2,x\n", "0,1,0\n1,0,1\n0,1,0\n", "adjacency matrix"),
        (NODES, "a,b,c,d\nb,c\nc,d\n", "different numbers of nodes"),
        ("a,x\nb,y\nc,y\nd,z\n", EDGES, "'a', which was taken for a heading.*--no-header"),
    ],
)
def test_other_layouts_are_not_misread(load, refused, nodes, edges, message):
    with refused(message):
        load(nodes, edges)


def test_an_edge_table_that_pandas_saved_without_names(load):
    assert links(load("id,k\n0,x\n1,y\n2,x\n", ",0,1\n0,1,2\n1,2,0\n")) == {("1", "2"), ("2", "0")}


def test_ids_stay_text(load):
    graphs = load("id,k\n007,x\n7,y\nNA,x\nNew York,y\n", 'from,to\n"007",7\nNA,"New York"\n')
    assert links(graphs) == {("007", "7"), ("NA", "New York")}
    assert (
        links(load("id,k\n1.0,x\n2.0,y\n", "1,2\n"))
        == links(load("id,k\n1,x\n2,y\n", "1.0,2.0\n"))
        == {("1", "2")}
    )


def test_ids_that_a_spreadsheet_changed_match_with_a_warning(load):
    with pytest.warns(GraphChefWarning, match="'7', taken for '007'"):
        assert links(load("id,k\n007,x\n010,y\n", "7,10\n")) == {("007", "010")}
    with pytest.warns(GraphChefWarning, match="no node of nodes.csv: '7'"):
        assert links(load("id,k\n007,x\n010,y\n", "007,010\n010,7\n")) == {("007", "010")}


def test_the_id_column_is_the_one_that_the_edges_refer_to(load, refused):
    nodes = ",id,login,rank\n0,10,a,3\n1,11,b,1\n2,12,c,2\n3,13,d,4\n"
    assert load(nodes).ids.tolist() == list("abcd")
    assert load(nodes, "10,11\n").ids.tolist() == ["10", "11", "12", "13"]
    assert load(nodes, "0,1\n").ids.tolist() == list("0123")
    with refused("fit the columns 'p', 'q'.*--id-column"):
        load("p,q\n1,2\n2,1\n", "1,2\n")
    assert load("p,q\n1,2\n2,1\n", "1,2\n", id_column="q").ids.tolist() == ["2", "1"]


def test_an_edge_to_an_unknown_node_is_never_dropped_silently(load, refused):
    with pytest.warns(GraphChefWarning, match="2 of the 5 edges, from line 5 of edges.csv on.*'z', ''"):
        assert links(load(edges=EDGES + "a,z\nb,\n")) == LINKS
    with pytest.warns(GraphChefWarning, match="from line 1 .*'z'"):
        load(edges="z,a\na,b\nb,c\n")
    with refused("2 of the 3 edges.*'y', 'z'"):
        load(edges="from,to\na,b\na,y\nb,z\n")
    with refused("No column of nodes.csv has a row for each of the ids in edges.csv"):
        load(edges="from,to\ny,z\n")


def test_repeated_nodes(load, refused):
    graphs = load(NODES + "a,30,left\n,1,left\ne,1,left\n")
    assert [(row.row, row.reason) for row in graphs.left_out] == [
        (4, "it repeats line 2"),
        (5, "its 'id' is empty"),
    ]
    assert (graphs.ids.tolist(), graphs.rows.tolist()) == (list("abcde"), [0, 1, 2, 3, 6])
    with refused("'a' is on line 2 of nodes.csv and again on line 6, with another 'age'"):
        load(NODES + "a,31,left\n")


def test_the_notes_say_what_was_done(load):
    notes = " ".join(load(edges="from,to,w\na,b,1\na,b,2\nb,a,1\nc,c,1\n", directed=None).notes)
    for part in ("weighs the same: 'w'", "undirected", "Self-loops dropped: 1", "merged: 1", "kept once: 1"):
        assert part in notes


def test_an_edge_type_keeps_parallel_edges_apart(load, refused):
    edges = "from,to,Kind,w\na,b,kin,0.5\na,b,work,0.7\na,b,work,0.9\n"
    graphs = load(edges=edges, edge_type="kind")
    assert (graphs.edges.shape[1], graphs.n_edges, graphs.edge_columns[0].categories) == (
        2,
        1,
        ("kin", "work"),
    )
    with refused("'w' .* measurements"):
        load(edges=edges, edge_type="w")


@pytest.mark.parametrize("name", ["bond", "edge_label"])
def test_tu_edge_labels_answer_to_either_name(real_data, name):
    assert graphchef.load(real_data / "MUTAG", edge_type=name).edge_type == "bond"


@pytest.mark.parametrize("text", ["a b\nb c\nd a\n", EDGES, "fan,idol\na,b\nb,c\nd,a\n"])
def test_an_edge_list_alone_gives_unlabelled_nodes(write, refused, text):
    graphs = graphchef.load(write("links.txt", text), directed=True)
    assert links(graphs) == LINKS
    with refused("holds only edges"):
        graphs.check_target()


def test_networkx_edge_lists_are_read(tmp_path):
    club = nx.karate_club_graph()
    nx.write_edgelist(club, tmp_path / "club.edgelist")
    graphs = graphchef.load(tmp_path / "club.edgelist", directed=True)
    assert links(graphs) == {(str(a), str(b)) for a, b in club.edges}


MANY = "graph_id,id,atom,toxic\ng1,1,C,yes\ng2,1,N,\ng1,2,O,yes\ng2,2,C,no\ng2,3,C,no\n"
MANY_EDGES = "graph_id,from,to\ng2,3,1\ng1,1,2\n"


def test_a_graph_id_makes_many_graphs_with_their_own_node_ids(load):
    graphs = load(MANY, MANY_EDGES)
    assert (graphs.task, graphs.ids.tolist(), graphs.y.tolist()) == ("graph", ["g1", "g2"], ["yes", "no"])
    assert [links(graph) for graph in graphs] == [{("1", "2")}, {("3", "1")}]
    assert [column.name for column in graphs.columns] == ["atom"]
    nodes = load(MANY, MANY_EDGES, target="atom")
    assert (nodes.task, nodes.n_graphs, nodes.y.tolist()) == ("node", 2, list("CNOCC"))


def test_graph_labels_may_have_a_table_of_their_own(load, write, refused):
    labels = write("labels.csv", "name,toxic\ng9,yes\ng2,yes\n")
    with pytest.warns(GraphChefWarning, match="graphs that nodes.csv lacks: 'g9'"):
        graphs = load(MANY, MANY_EDGES, graph_labels=labels, target="toxic")
    assert graphs.y.tolist() == [None, "yes"]
    assert [column.name for column in graphs.columns] == ["atom"]
    with refused("'y' differs inside the graph 'g2'"):
        load(MANY, MANY_EDGES, graph_labels=write("labels.csv", "graph_id,y\ng2,1\ng2,0\n"))


def test_graph_labels_may_stand_beside_the_edges(load):
    edges = "graph_id,from,to,y\ng2,3,1,0\ng1,1,2,1\ng2,1,2,0\n"
    assert load(MANY, edges, target="y").y.tolist() == [1, 0]


def test_many_graphs_in_one_edge_table(write):
    text = "thread,from,to,label\nt1,a,b,1\nt2,a,b,0\nt2,b,c,0\n"
    graphs = graphchef.load(write("e.csv", text), graph_id="thread")
    assert ([graph.n_nodes for graph in graphs], graphs.y.tolist()) == ([2, 3], [1, 0])


def test_graphs_must_be_told_apart(load, refused):
    with refused("give edges.csv the --graph-id column too"):
        load(MANY, "from,to\n1,2\n")
    with refused("line 2 of edges.csv joins the graphs 'p' and 'q'"):
        load("graph,id\np,a\nq,b\n", "from,to\na,b\n")
    with refused("'toxic' differs inside the graph 'g2'"):
        load(MANY + "g2,4,C,yes\n", MANY_EDGES, target="toxic", task="graph")


def test_options_that_cannot_apply_are_refused(load, write, refused):
    for options, message in [
        ({"smiles": "id"}, "--smiles.* a node table"),
        ({"sheet": "s"}, "--sheet.* text file"),
    ]:
        with refused(message):
            load(**options)
    with refused("--edges.* generated dataset"):
        graphchef.load("tree-cycles", edges=write("e.csv", EDGES))
    with refused("For a node table add --edges"):
        graphchef.load(write("n.csv", NODES))


def test_positive_and_ignore_apply_to_any_source():
    whole, graphs = (graphchef.load("ba-community", **o) for o in ({}, {"ignore": "x0"}))
    assert [c.name for c in graphs.columns] == [c.name for c in whole.columns][1:]
    tops = graphchef.load("ba-shapes", positive="top")
    assert (tops.classes, tops.class_counts.tolist()) == (("not top", "top"), [620, 80])


IDS = st.lists(
    st.text('ab01 ,;"é-', min_size=1, max_size=4).map(str.strip).filter(bool),
    min_size=2,
    max_size=6,
    unique=True,
)


@settings(max_examples=120)
@given(IDS, st.data(), st.booleans(), st.booleans())
def test_any_network_is_read_as_networkx_builds_it(tmp_path, ids, data, directed, has_header):
    pairs = data.draw(st.lists(st.tuples(*[st.sampled_from(ids)] * 2), min_size=1, max_size=10))
    with (tmp_path / "n.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "size"), *((each, 7.5) for each in ids)])
    with (tmp_path / "e.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL)
        writer.writerows([("from", "to")] * has_header + pairs)
    graphs = graphchef.load(tmp_path / "n.csv", edges=tmp_path / "e.csv", directed=directed)
    kind = nx.DiGraph if directed else nx.Graph
    assert graphs.ids.tolist() == ids
    assert kind(list(links(graphs))).adj == kind([(a, b) for a, b in pairs if a != b]).adj
