"""Laying a recipe out on colours: per tree, a table of all that its tests can count."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.examples import Examples
from graphchef.fit.columns import (
    Columns,
    CountColumns,
    FeatureColumn,
    FeatureColumns,
    decoder_columns,
    layer_columns,
)
from graphchef.fit.growing import feature_candidates
from graphchef.fit.table import Node, Reader, Table
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import feature_asker, route
from graphchef.recipe.tree import Decision, StateLeaf, Tree, subtree_ends, tests_of, walk


def colours_for(recipe: Recipe, examples: Examples) -> Colours:
    """The examples' colours or, where they are far fewer, colours that start from the encoder's leaves."""
    colours, encoder = examples.colours, recipe.layers[0].tree
    if len(colours[0]) <= 4 * (len(tests_of(encoder)) + 4):
        return colours
    leaf = route(encoder, len(colours[0]), feature_asker(recipe.encoding, colours.features))
    return Colours(colours.graphs, recipe.encoding, colours.training, start=leaf[colours[0].colour_of])


def lay_out(recipe: Recipe, colours: Colours, trains: Array, *, all_features: bool) -> list[Table]:
    """`trains` marks the training instances. With `all_features` the encoder can take on new tests."""
    n_states = [len(layer.states) for layer in recipe.layers]
    tables = [_encoder_table(recipe, colours, all_features)]
    for number, (layer, before) in enumerate(zip(recipe.layers[1:], n_states, strict=False), start=1):
        columns = CountColumns(layer_columns(recipe.encoding, number, before))
        table = _table(
            layer.tree, columns, colours.view(number, tables[-1].state, before), colours[number].cover
        )
        tables[-1].readers.append(_reader(colours[number].sees, colours.blocks, before, 0, table))
        tables.append(table)

    pooled = [colours.pooled(number, table.state, n_states[number]) for number, table in enumerate(tables)]
    decoder = _table(
        recipe.decoder, CountColumns(decoder_columns(recipe.task, n_states)), np.hstack(pooled), trains
    )
    for number, table in enumerate(tables):
        table.readers.append(_reader(colours[number].pool, 1, 0, sum(n_states[:number]), decoder))
    return [*tables, decoder]


def _encoder_table(recipe: Recipe, colours: Colours, all_features: bool) -> Table:
    encoder, rows = recipe.layers[0].tree, np.arange(len(colours[0]))
    tests, ask = tests_of(encoder), feature_asker(recipe.encoding, colours.features)
    candidates = feature_candidates(recipe.encoding.features, colours.features) if all_features else ()
    more = [each for each in candidates if each.values.any()]
    values = [*(ask(test, rows) for test in tests), *(each.values for each in more)]
    columns = FeatureColumns(
        tests, [FeatureColumn(each.test, each.yes_above, int(each.values.max())) for each in more]
    )
    return _table(
        encoder, columns, np.array(values, np.int32).reshape(len(values), len(rows)).T, colours[0].cover
    )


def _table(tree: Tree, columns: Columns, counts: Array, cover: Array) -> Table:
    ends = subtree_ends(tree)
    nodes = [
        Node(columns.inequality(node.test), slot + 1, ends[slot + 1])
        if isinstance(node, Decision)
        else Node(state=node.state if isinstance(node, StateLeaf) else 0)
        for slot, node in enumerate(walk(tree))
    ]
    return Table(nodes, columns, counts, cover)


def _reader(matrix: Sparse, blocks: int, block_width: int, first_column: int, table: Table) -> Reader:
    by_colour = matrix.tocsc()
    row, block = np.divmod(by_colour.indices, blocks)
    links = np.column_stack([row, first_column + block * block_width, by_colour.data]).astype(
        np.int32, copy=False
    )
    return Reader(by_colour.indptr.astype(np.int64), links, table)
