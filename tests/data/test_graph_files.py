"""GraphML and GML, against what networkx writes and against files in other programs' styles."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphchef.data.loading import load
from graphchef.data.readers.gml import parse_gml
from graphchef.data.readers.graphml import parse_graphml
from graphchef.errors import GraphChefError

WRITERS = {".gml": nx.write_gml, ".graphml": nx.write_graphml}
NAMES = ["Ann Lee", "R&D <x>", 'say "hi"', "Zoë", "007", "7", "a]b[", "# one", "back\\", "北京", "&amp;"]


@pytest.fixture
def read(tmp_path):
    def write_and_load(text, suffix=".graphml", **options):
        (path := tmp_path / f"net{suffix}").write_bytes(text.encode() if isinstance(text, str) else text)
        return load(path, **options)

    return write_and_load


def graphml(body, keys="", default="undirected"):
    return f'<graphml>{keys}\n<graph edgedefault="{default}">\n{body}</graph></graphml>'


def random_network(rng, kind):
    network = kind()
    for name in rng.permutation(NAMES).tolist():
        values = {
            "age": int(rng.integers(20, 30)),
            "score": round(rng.normal(), 3),
            "town": f"t{rng.integers(3)}",
        }
        network.add_node(
            name, side=f"s{rng.integers(2)}", **{k: v for k, v in values.items() if rng.random() < 0.9}
        )
    for source, target in rng.choice(NAMES, (30, 2)).tolist():
        network.add_edge(source, target, tie=f"k{rng.integers(2)}", weight=rng.random())
    return network


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("seed", range(4))
def test_what_networkx_writes_reads_back(tmp_path, content, suffix, kind, seed):
    network = random_network(np.random.default_rng(seed), kind)
    WRITERS[suffix](network, path := tmp_path / f"net{suffix}")
    graphs = load(path, target="side", edge_type="tie")
    found, ids = content(graphs), graphs.ids.tolist()
    assert (ids, graphs.directed) == (list(network), network.is_directed())
    assert found["y"] == [side for _, side in network.nodes(data="side")]
    assert found["columns"] == {
        key: [v for _, v in network.nodes(data=key)] for key in ("age", "score", "town")
    }
    ends = tuple if graphs.directed else frozenset
    typed = zip(found["edges"], found["edge_columns"]["tie"], strict=True)
    assert {(ends((ids[a], ids[b])), tie) for (a, b), tie in typed} == {
        (ends((a, b)), tie) for a, b, tie in network.edges(data="tie") if a != b
    }
    assert any("ignored: 'weight'" in note for note in graphs.notes)


@pytest.mark.parametrize("suffix", WRITERS)
def test_packing_and_encodings_change_nothing(tmp_path, read, content, suffix):
    WRITERS[suffix](random_network(np.random.default_rng(0), nx.Graph), path := tmp_path / f"clean{suffix}")
    text, clean = path.read_text("utf-8"), load(path, target="side")
    for saved, ending in (
        (gzip.compress(text.encode()), ".gz"),
        (text.encode("utf-16"), ""),
        (("\n" + text).replace("\n", "\r\n").encode("utf-8-sig"), ""),
    ):
        graphs = read(saved, suffix + ending, target="side")
        assert (content(graphs), graphs.ids.tolist()) == (content(clean), clean.ids.tolist())


def test_a_declared_encoding_is_followed(read):
    text = '<?xml version="1.0" encoding="GBK"?>' + graphml('<node id="北京"/>')
    assert read(text.encode("gbk")).ids.tolist() == ["北京"]


def test_repeated_gml_edges_are_merged_where_networkx_refuses(read, content):
    text = """Creator "someone" graph [ directed 0 # a comment
      node [ id 1 label "A" value 0 ] node [ id 2 label "B" value 1 ] node [id 3 label "C" value 1]
      edge [ source 1 target 2 id 7 ] edge [ source 1 target 2 id 8 ] edge [ source 3 target 3 ] ]"""
    with pytest.raises(nx.NetworkXError, match="duplicated"):
        nx.parse_gml(text)
    graphs = read(text, ".gml", target="value")
    assert (graphs.ids.tolist(), graphs.y.tolist(), content(graphs)["edges"]) == (
        list("ABC"),
        [0, 1, 1],
        [(0, 1)],
    )
    assert {"Repeated edges merged: 1.", "Self-loops dropped: 1."} <= set(graphs.notes)


def test_defaults_and_typed_keys(read, content):
    keys = """<key id="a" for="node" attr.name="town" attr.type="string"><default>Bern</default></key>
      <key id="b" for="node" attr.name="zone" attr.type="string"/>
      <key id="c" for="all" attr.name="member" attr.type="boolean"><default>false</default></key>
      <key id="d" for="node" attr.name="mass" attr.type="double"/>
      <key id="e" for="node" attr.name="mass" attr.type="long"/>
      <key id="f" for="edge" attr.name="tie" attr.type="string"><default>friend</default></key>"""
    body = """<edge source="p" target="q"/><edge source="q" target="r"><data key="f">kin</data></edge>
      <node id="p"><data key="b">3</data><data key="c">True</data><data key="d">1.234</data></node>
      <node id="q"><data key="a"><![CDATA[Chur]]></data><data key="b">12</data><data key="e">2</data></node>
      <node id="r"><data key="b">3</data><data key="d">NaN</data></node>"""
    found = content(read(graphml(body, keys), edge_type="tie", target="town"))
    assert found["y"] == ["Bern", "Chur", "Bern"]
    assert found["columns"] == {"zone": ["3", "12", "3"], "member": [1, 0, 0], "mass": [1.234, 2, None]}
    assert found["edge_columns"] == {"tie": ["friend", "kin"]}


def styled(drawing, node='<node id="n{i}">{data}</node>'):
    """Four people, with the attributes that a program adds to theirs."""
    people = [("Ann", "red", 31), ("Bo", "blue", 45), ("Cy", "red", 28), ("Di", "blue", 45)]
    rows = [{"party": party, "age": age, **drawing(i, name)} for i, (name, party, age) in enumerate(people)]
    keys = "".join(f'<key id="v_{key}" for="node" attr.name="{key}"/>' for key in rows[0])
    cells = ["".join(f'<data key="v_{key}">{value}</data>' for key, value in row.items()) for row in rows]
    nodes = "".join(node.format(i=i, data=cells[i], name=people[i][0]) for i in range(4))
    keys += '<key id="g" for="node" yfiles.type="nodegraphics"/>'
    return graphml(nodes + '<edge source="n0" target="n3"/>', keys)


YED_NODE = """<node id="n{i}">{data}<data key="g"><y:ShapeNode><y:Geometry x="{i}" y="2"/>
  <y:NodeLabel>{name}<y:LabelModel><y:SmartNodeLabelModel/></y:LabelModel></y:NodeLabel>
  </y:ShapeNode></data></node>"""
YED_GML = """graph [ hierarchic 1 label ""
  node [ id 9 label "Team" isGroup 1 graphics [ x 0.0 ] ]
  node [ id 0 label "Ann" party "red" age 31 gid 9
    graphics [ x 1.0 fill "#FFCC00" ] LabelGraphics [ text "Ann" ] ]
  node [ id 1 label "Bo" party "blue" age 45 ] node [ id 2 label "Cy" party "red" age 28 ]
  node [ id 3 label "Di" party "blue" age 45 ]
  edge [ source 0 target 3 graphics [ Line [ point [ x 1 ] point [ x 2 ] ] ] ] ]"""


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (
            styled(lambda i, n: {"label": n, "size": i, "r": i, "g": 0, "b": 9, "x": i / 7, "y": -i / 3}),
            ".graphml",
        ),
        (styled(lambda i, n: {"SUID": 70 + i, "shared name": n, "name": n, "selected": i == 1}), ".graphml"),
        (styled(lambda i, n: {"name": n, "color": f"#00000{i % 2}"}), ".graphml"),
        (styled(lambda i, n: {}, YED_NODE), ".graphml"),
        (YED_GML, ".gml"),
    ],
    ids=["Gephi", "Cytoscape", "igraph", "yEd", "yEd's GML"],
)
def test_drawing_attributes_are_no_features_and_names_are_ids(read, content, text, suffix):
    graphs = read(text, suffix, target="party")
    assert (graphs.ids.tolist(), graphs.y.tolist()) == (["Ann", "Bo", "Cy", "Di"], ["red", "blue"] * 2)
    assert (content(graphs)["columns"], content(graphs)["edges"]) == ({"age": [31, 45, 28, 45]}, [(0, 3)])


def test_x_is_a_feature_where_y_is_the_target(read, content):
    graphs = read(styled(lambda i, n: {"x": i / 4, "y": i % 2}), target="y", ignore=["party", "age"])
    assert content(graphs)["columns"] == {"x": [0, 0.25, 0.5, 0.75]}


def test_mixed_directions_and_nested_graphs(read, content):
    body = """<node id="a"/><node id="box"><graph edgedefault="undirected"><node id="b"/><node id="c"/>
      <edge source="b" target="c"/></graph></node><edge source="b" target="a"/>"""
    graphs = read(graphml(body, default="directed"))
    assert (graphs.ids.tolist(), content(graphs)["edges"]) == (list("abc"), [(1, 0), (1, 2), (2, 1)])
    assert content(read(graphml(body, default="directed"), directed=False))["edges"] == [(0, 1), (1, 2)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_several_graphs_in_a_file(read, content, suffix):
    one = {
        ".gml": 'graph [ name "{}" toxic "{}" node [ id 0 label "C" ] node [ id 1 label "{}" ] '
        "edge [ source 0 target 1 ] ]",
        ".graphml": '<graph id="{}"><data key="toxic">{}</data><node id="0"><data key="label">C</data></node>'
        '<node id="1"><data key="label">{}</data></node><edge source="0" target="1"/></graph>',
    }[suffix]
    text = "".join(
        one.format(*each) for each in (("first", "yes", "N"), ("second", "no", "O"), ("third", "no", "O"))
    )
    text = f"<graphml>{text}</graphml>" if suffix == ".graphml" else text
    graphs = read(text, suffix, target="toxic")
    assert (graphs.ids.tolist(), graphs.y.tolist()) == (["first", "second", "third"], ["yes", "no", "no"])
    assert content(graphs)["columns"] == {"label": list("CNCOCO")}
    assert content(graphs)["edges"] == [(0, 1), (2, 3), (4, 5)]
    assert read(text, suffix, target="label").ids.tolist()[:3] == ["0:0", "0:1", "1:0"]


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        (graphml('<node id="a"/>\n<edge source="a" target="b"/>'), ".graphml", "line 4 .* reaches 'b'"),
        (graphml('<node id="a"/><node id="a"/>'), ".graphml", "repeats the id 'a'"),
        (graphml("<node/>"), ".graphml", "has no id"),
        (graphml("<hyperedge/>"), ".graphml", "<hyperedge>"),
        (graphml('<node id="a"/>')[:-12], ".graphml", "not valid XML on line 3"),
        (graphml(""), ".graphml", "no graph with nodes"),
        ("<graphml><node id='a'/></graphml>", ".graphml", "has a <node>"),
        ("<gexf/>", ".graphml", "not GraphML"),
        ("", ".graphml", "not valid XML"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", ".gml", "line 2 .* reaches '2'"),
        ("graph [\nnode [ id 1 ", ".gml", "Line 2 .* never closes"),
        ('graph [ node [ id 1 label "A ] ]', ".gml", "quote that never closes"),
        ("graph [ node [ id ] ]", ".gml", "no value for 'id'"),
        ("graph [ node [ id 1 id 2 ] ]", ".gml", "a second id"),
        ("graph [ ] ]", ".gml", "not open"),
        ("a [ " * 500, ".gml", "nested over 200 deep"),
        ("<gml:Point> 1 </gml:Point>", ".gml", "where a key should be"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_file_is_refused_with_its_line(read, refused, text, suffix, message):
    with refused(message):
        read(text, suffix)


def test_entities_are_refused(tmp_path, read, refused):
    (tmp_path / "other.txt").write_text("text")
    for entity in ('"aaaa"', f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'):
        with refused("declares XML entities"):
            read(
                f"<!DOCTYPE graphml [<!ENTITY a {entity}>]>" + graphml('<node id="a"><desc>&a;</desc></node>')
            )


def test_a_dtd_is_not_fetched(read):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        doctype = f'<!DOCTYPE graphml SYSTEM "http://127.0.0.1:{http.server_port}/graphml.dtd">'
        try:
            assert read(doctype + graphml('<node id="a"/>')).ids.tolist() == ["a"]
        finally:
            http.shutdown()
    assert asked == []


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=20))
def test_any_text_survives_gml(text):
    network = nx.Graph()
    network.add_node(0, note=text)
    (node,) = parse_gml("net", "\n".join(nx.generate_gml(network))).networks[0].nodes
    assert node.attributes["note"] == text


@pytest.mark.parametrize(
    ("parse", "text"),
    [(parse_gml, YED_GML), (parse_graphml, styled(lambda *_: {}, YED_NODE))],
    ids=["gml", "graphml"],
)
def test_a_file_cut_anywhere_is_never_read_as_a_smaller_graph(parse, text):
    for end in range(1, len(text), 3):
        with pytest.raises(GraphChefError):
            parse("net", text[:end])


@given(
    st.lists(
        st.sampled_from(["graph [", "node [", "edge [", "]", "]", "id 1", "source 1", '"', "x", "\n", "#"])
    )
)
def test_gml_in_any_order_parses_or_is_refused(words):
    try:
        document = parse_gml("net", " ".join(words))
    except GraphChefError:
        return
    assert sum(len(network.nodes) for network in document.networks) <= words.count("node [")
