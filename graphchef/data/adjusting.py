"""The options that apply to finished `Graphs`, for the sources whose readers do not see them."""

from __future__ import annotations

from dataclasses import replace

from graphchef.data.build import with_edge_type
from graphchef.data.graphs import Graphs
from graphchef.data.names import matching
from graphchef.data.options import Options
from graphchef.data.remembering import BAD_LABELS, classes_in
from graphchef.errors import GraphChefError, listing


def adjusted(graphs: Graphs, options: Options) -> Graphs:
    graphs = with_edge_type(graphs, options.edge_type)
    if options.ignore:
        graphs = _without(graphs, options.ignore)
    positive = options.positive or options.remembered.get("positive")
    if positive is None or BAD_LABELS in graphs.reading or (options.positive is None and not graphs.classes):
        return graphs
    from graphchef.data.tables.classes import find_class, with_positive

    if options.positive is not None:
        positive = find_class(positive, graphs.classes, graphs.name)
    labels, classes = with_positive(graphs.labels, graphs.classes, positive, classes_in(options.remembered))
    reading = {**graphs.reading, "positive": positive}
    return replace(graphs, labels=labels, classes=classes, positive=positive, reading=reading)


def _without(graphs: Graphs, ignore: tuple[str, ...]) -> Graphs:
    names = [column.name for column in graphs.columns]
    found = {name: matching(name, names) for name in ignore}
    if unknown := [name for name in ignore if found[name] is None]:
        raise GraphChefError(
            f"{graphs.name} has no column {listing(unknown)} for --ignore. Choose from {listing(names)}."
        )
    return replace(graphs, columns=tuple(each for each in graphs.columns if each.name not in found.values()))
