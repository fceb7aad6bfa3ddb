"""The datasets that graphchef knows by name, and what their codes mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from graphchef.data import store
from graphchef.data.generators import evidence, graph_motifs, node_motifs
from graphchef.data.graphs import Column, Graphs, Task
from graphchef.data.readers.tu import EDGE_LABEL, NODE_LABEL
from graphchef.errors import warn

Availability = Literal["generated", "on disk", "download", "missing"]
_STAY_CODES = "The codes are not {}'s, so they stay codes."


@dataclass(frozen=True)
class Naming:
    """What a column of codes is called, and what each code means."""

    column: str
    categories: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    task: Task
    description: str
    credit: str
    generator: Callable[..., Graphs] | None = None
    host: store.Host | None = None
    aliases: tuple[str, ...] = ()
    classes: Mapping[str, str] = field(default_factory=dict)  # by their code in the published files
    columns: Mapping[str, Naming] = field(default_factory=dict)  # by the reader's name for them


def _from_zero(names: Sequence[str]) -> dict[str, str]:
    return {str(code): name for code, name in enumerate(names)}


_GNN_EXPLAINER = "Ying et al., 2019"
_EVIDENCE = "Faber, Moghaddam and Wattenhofer, 2021"
_SOCIAL = "Yanardag and Vishwanathan, 2015"
_MOLECULENET = "from MoleculeNet (Wu et al., 2018)"
_SENTIMENT = "Yuan, Yu, Gui and Ji, 2020"
_PLANETOID = "files by Yang, Cohen and Salakhutdinov, 2016"

_ENTRIES = (
    Entry("infection", "node", "Distance from an infected node", _EVIDENCE, evidence.infection),
    Entry(
        "negative-evidence",
        "node",
        "More red or more blue neighbours",
        _EVIDENCE,
        evidence.negative_evidence,
        aliases=("saturation",),
    ),
    Entry(
        "ba-shapes",
        "node",
        "Place in a house tied to a scale-free graph",
        _GNN_EXPLAINER,
        node_motifs.ba_shapes,
        classes=_from_zero(node_motifs.HOUSE_CLASSES),
    ),
    Entry(
        "ba-community",
        "node",
        "Place in a house, in one of two communities",
        _GNN_EXPLAINER,
        node_motifs.ba_community,
        classes=_from_zero(node_motifs.COMMUNITY_CLASSES),
    ),
    Entry(
        "tree-cycles",
        "node",
        "In a six-cycle or in the tree",
        _GNN_EXPLAINER,
        node_motifs.tree_cycles,
        classes=_from_zero(node_motifs.CYCLE_CLASSES),
    ),
    Entry(
        "tree-grid",
        "node",
        "In a 3 x 3 grid or in the tree",
        _GNN_EXPLAINER,
        node_motifs.tree_grid,
        classes=_from_zero(node_motifs.GRID_CLASSES),
    ),
    Entry(
        "ba-2motifs",
        "graph",
        "Trees with a five-cycle or a house",
        "Luo et al., 2020",
        graph_motifs.ba_2motifs,
        classes=_from_zero(graph_motifs.TWO_MOTIF_CLASSES),
    ),
    Entry("cycliq", "graph", "Trees with cycles or cliques", "Faber et al., 2020", graph_motifs.cycliq),
    Entry(
        "BAMultiShapes",
        "graph",
        "Trees with exactly two of house, wheel and grid, or not",
        "Azzolin, Longa, Barbiero, Lio and Passerini, 2023",
        classes=_from_zero(("other", "two motifs")),
    ),
    Entry(
        "MUTAG",
        "graph",
        "188 nitro compounds, mutagenic or not",
        "Debnath et al., 1991; graphs by Kriege and Mutzel, 2012",
        host="tu",
        classes={"-1": "non-mutagen", "1": "mutagen"},
        columns={
            NODE_LABEL: Naming("atom", _from_zero(("C", "N", "O", "F", "I", "Cl", "Br"))),
            EDGE_LABEL: Naming("bond", _from_zero(("aromatic", "single", "double", "triple"))),
        },
    ),
    Entry(
        "Mutagenicity",
        "graph",
        "4,337 molecules, mutagenic or not",
        "Kazius, McGuire and Bursi, 2005; Riesen and Bunke, 2008",
        host="tu",
        classes=_from_zero(("mutagen", "non-mutagen")),
        columns={
            NODE_LABEL: Naming(
                "atom",
                _from_zero(("C", "O", "Cl", "H", "N", "F", "Br", "S", "P", "I", "Na", "K", "Li", "Ca")),
            ),
            EDGE_LABEL: Naming("bond", _from_zero(("single", "double", "triple"))),
        },
    ),
    Entry(
        "BBBP",
        "graph",
        "2,039 molecules that cross the blood-brain barrier (1) or not (0)",
        f"Martins et al., 2012; {_MOLECULENET}",
        host="moleculenet",
    ),
    Entry(
        "Tox21",
        "graph",
        "7,823 molecules in 12 toxicity assays; choose one with --target",
        f"Tox21 Data Challenge, NIH NCATS, 2014; {_MOLECULENET}",
        host="moleculenet",
    ),
    Entry(
        "PROTEINS",
        "graph",
        "1,113 proteins, enzymes or not",
        "Borgwardt et al., 2005; Dobson and Doig, 2003",
        host="tu",
        columns={NODE_LABEL: Naming("structure", _from_zero(("0", "1", "2")))},
    ),
    Entry("IMDB-BINARY", "graph", "1,000 actors' networks, from action or romance films", _SOCIAL, host="tu"),
    Entry("REDDIT-BINARY", "graph", "2,000 threads, of questions or of discussion", _SOCIAL, host="tu"),
    Entry("COLLAB", "graph", "5,000 researchers' networks, from three fields of physics", _SOCIAL, host="tu"),
    Entry("Cora", "node", "2,708 papers in 7 topics", f"Sen et al., 2008; {_PLANETOID}", host="planetoid"),
    Entry(
        "CiteSeer", "node", "3,327 papers in 6 topics", f"Sen et al., 2008; {_PLANETOID}", host="planetoid"
    ),
    Entry(
        "PubMed", "node", "19,717 papers in 3 topics", f"Namata et al., 2012; {_PLANETOID}", host="planetoid"
    ),
    Entry("ogbn-arxiv", "node", "169,343 papers in 40 subjects", "Hu et al., 2020"),
    Entry(
        "Twitter", "graph", "692 parsed tweets by sentiment", "Dong et al., 2014; parses by Wang et al., 2020"
    ),
    Entry("Graph-SST2", "graph", "Sentences by sentiment, in two classes", _SENTIMENT),
    Entry("Graph-SST5", "graph", "Sentences by sentiment, in five classes", _SENTIMENT),
    Entry("Graph-Twitter", "graph", "Tweets by sentiment, in three classes", _SENTIMENT),
)


def entries() -> tuple[Entry, ...]:
    return _ENTRIES


def availability(entry: Entry) -> Availability:
    """Where loading the entry by name would get it from."""
    if entry.generator:
        return "generated"
    if store.on_disk(entry.name):
        return "on disk"
    return "download" if entry.host else "missing"


def find(name: str) -> Entry | None:
    """The entry of this name, whatever its letter case, hyphens and underscores."""
    return _by_key().get(_key(name))


def nearest(name: str) -> Entry | None:
    from difflib import get_close_matches

    return next((_by_key()[key] for key in get_close_matches(_key(name), _by_key(), n=1)), None)


def with_known_names(graphs: Graphs) -> Graphs:
    """Put names in place of codes, if `graphs` is called like a known dataset and its codes all fit."""
    entry = find(graphs.name)
    if entry is None or entry.task != graphs.task:
        return graphs
    if not _fits(entry, graphs):
        return replace(graphs, notes=(*graphs.notes, _STAY_CODES.format(entry.name)))
    return replace(_with_names(entry, graphs), name=entry.name if entry.host else graphs.name)


def coded_like(graphs: Graphs, name: str, features: Collection[str]) -> Graphs:
    """For a recipe of the known dataset `name`: bare codes in new data mean what they do there.

    A code that the dataset lacks stays as it is, and so is an unseen category. Data made mostly of such
    codes is another dataset's, and is left for the recipe to refuse.
    """
    entry = find(name)
    if entry is None or entry.task != graphs.task or any(bare in features for bare in entry.columns):
        return graphs
    coded = [column for column in graphs.columns if column.name in entry.columns]
    if not coded or not all(_is_mostly_known(entry, column) for column in coded):
        return graphs
    warn(f"The codes in {graphs.name} are taken to mean what they do in {entry.name}.")
    notes = tuple(note for note in graphs.notes if note != _STAY_CODES.format(entry.name))
    return replace(_with_names(entry, graphs), notes=notes)


def _with_names(entry: Entry, graphs: Graphs) -> Graphs:
    """Classes get names only if all do: one unknown code shows that the labels are coded another way."""
    names = entry.classes if set(graphs.classes) <= set(entry.classes) else {}
    return replace(
        graphs,
        classes=tuple(names.get(code, code) for code in graphs.classes),
        columns=tuple(_named(entry, column) for column in graphs.columns),
        edge_columns=tuple(_named(entry, column) for column in graphs.edge_columns),
    )


def _is_mostly_known(entry: Entry, column: Column) -> bool:
    meanings = entry.columns[column.name].categories
    known = [position for position, code in enumerate(column.categories or ()) if code in meanings]
    return bool(2 * np.isin(column.values, known).sum() >= (column.values >= 0).sum())


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _by_key() -> dict[str, Entry]:
    return {_key(name): entry for entry in _ENTRIES for name in (entry.name, *entry.aliases)}


def _fits(entry: Entry, graphs: Graphs) -> bool:
    coded = [column for column in (*graphs.columns, *graphs.edge_columns) if column.name in entry.columns]
    return (not entry.classes or set(graphs.classes) <= set(entry.classes)) and all(
        set(column.categories or ()) <= set(entry.columns[column.name].categories) for column in coded
    )


def _named(entry: Entry, column: Column) -> Column:
    if (naming := entry.columns.get(column.name)) is None:
        return column
    names = tuple(naming.categories.get(code, code) for code in column.categories or ())
    return Column(naming.column, column.values, names)
