"""A recipe laid out on colours for the evaluator: per tree, a table of all that its tests can count."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from graphchef.arrays import Array, Sparse
from graphchef.colours import Colours
from graphchef.examples import Examples
from graphchef.fit import kernels
from graphchef.fit.columns import decoder_columns, layer_columns
from graphchef.fit.kernels import Program, Readers
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.running import feature_asker, route
from graphchef.recipe.tests import Count, CountAtLeast, CountExceeds, Test
from graphchef.recipe.tree import Decision, StateLeaf, Tree, subtree_ends, tests_of, walk

TRAINING, VALIDATION, STOPPING = range(3)  # the last: validation instances that only stop training
Inequality = tuple[list[tuple[int, int]], int]  # (column, sign) terms, and the least sum that answers yes


@dataclass(eq=False)
class Table:
    """One tree and its rows."""

    nodes: list[Tree]
    program: Program
    counts: Array  # rows x columns
    group: Array  # per row: its column in `tally`
    weight: Array  # per row: what it adds there
    tally: Array  # nodes x groups; only leaves hold any
    leaf: Array  # per row
    stale: Array  # per row: whether its leaf may be out of date
    readers: list[tuple[Readers, Table]] = field(default_factory=list)

    @property
    def states(self) -> Array:
        states: Array = self.program.state[self.leaf]
        return states

    def reroute(self) -> tuple[Array, Array]:
        return kernels.reroute(self.program, self.counts, self.leaf, self.stale)

    def move(self, rows: Array, old: Array, new: Array, *, mark: bool) -> None:
        """Account for `rows` going from the leaves `old` to `new`; `mark` makes those that see them stale."""
        kernels.retally(self.tally, rows, old, new, self.group, self.weight)
        before, after = self.program.state[old], self.program.state[new]
        for readers, reader in self.readers:
            kernels.recount(readers, rows, before, after, reader.counts, reader.stale, mark)


def build_tables(recipe: Recipe, examples: Examples) -> list[Table]:
    colours = _colours_for(recipe, examples)
    n_states = [len(layer.states) for layer in recipe.layers]
    tables = [_encoder_table(recipe, colours)]
    for number, (layer, before) in enumerate(zip(recipe.layers[1:], n_states, strict=False), start=1):
        inequality = _counting(layer_columns(recipe.encoding, number, before))
        counts = colours.view(number, tables[-1].states, before)
        table = _table(layer.tree, inequality, counts, colours[number].cover)
        tables[-1].readers.append((_readers(colours[number].sees, colours.blocks, before, 0), table))
        tables.append(table)

    part = np.full(len(examples.graphs), STOPPING)
    part[examples.train], part[examples.validation] = TRAINING, VALIDATION
    pooled = [colours.pooled(number, table.states, n_states[number]) for number, table in enumerate(tables)]
    decoder = _table(
        recipe.decoder,
        _counting(decoder_columns(recipe.task, n_states)),
        np.hstack(pooled),
        weight=np.ones(len(part)),
        group=part * len(recipe.classes) + examples.graphs.labels,
        n_groups=3 * len(recipe.classes),
    )
    for number, table in enumerate(tables):
        table.readers.append((_readers(colours[number].pool, 1, 0, sum(n_states[:number])), decoder))
    return [*tables, decoder]


def _colours_for(recipe: Recipe, examples: Examples) -> Colours:
    """The examples' colours or, where they are far fewer, colours that start from the encoder's leaves."""
    colours, encoder = examples.colours, recipe.layers[0].tree
    if len(colours[0]) <= 4 * (len(tests_of(encoder)) + 4):
        return colours
    leaf = route(encoder, len(colours[0]), feature_asker(recipe.encoding, colours.features))
    return Colours(colours.graphs, recipe.encoding, colours.training, start=leaf[colours[0].colour_of])


def _encoder_table(recipe: Recipe, colours: Colours) -> Table:
    """Its columns are the answers to its tests, so that it runs as the other trees do."""
    encoder, rows = recipe.layers[0].tree, np.arange(len(colours[0]))
    tests, ask = tests_of(encoder), feature_asker(recipe.encoding, colours.features)
    answers = np.array([ask(test, rows) for test in tests]).reshape(len(tests), len(rows)).T
    return _table(encoder, lambda test: ([(tests.index(test), 1)], 1), answers, colours[0].cover)


def _counting(columns: list[Count]) -> Callable[[Test], Inequality]:
    position = {count: index for index, count in enumerate(columns)}

    def terms(count: Count, sign: int) -> list[tuple[int, int]]:
        return [(position[replace(count, states=frozenset({state}))], sign) for state in count.states]

    def inequality(test: Test) -> Inequality:
        if isinstance(test, CountAtLeast):
            return terms(test.count, 1), test.least
        assert isinstance(test, CountExceeds)
        return terms(test.count, 1) + terms(test.other, -1), 1

    return inequality


def _table(
    tree: Tree,
    inequality: Callable[[Test], Inequality],
    counts: Array,
    weight: Array,
    group: Array | None = None,
    n_groups: int = 1,
) -> Table:
    nodes, n_rows = list(walk(tree)), len(counts)
    tests = [inequality(node.test) if isinstance(node, Decision) else ([], 0) for node in nodes]
    program = Program(
        is_leaf=np.array([not isinstance(node, Decision) for node in nodes]),
        end=_ints(subtree_ends(tree)),
        least=_ints([least for _, least in tests]),
        first_term=_ints(np.cumsum([0, *(len(terms) for terms, _ in tests)])),
        columns=_ints([column for terms, _ in tests for column, _ in terms]),
        signs=_ints([sign for terms, _ in tests for _, sign in terms]),
        state=_ints([node.state if isinstance(node, StateLeaf) else 0 for node in nodes]),
    )
    table = Table(
        nodes,
        program,
        _ints(counts),
        group=_ints(np.zeros(n_rows) if group is None else group),
        weight=_ints(weight),
        tally=np.zeros((len(nodes), n_groups), np.int64),
        leaf=np.zeros(n_rows, np.int32),
        stale=np.ones(n_rows, bool),
    )
    table.reroute()
    np.add.at(table.tally, (table.leaf, table.group), table.weight)
    return table


def _readers(matrix: Sparse, blocks: int, block_width: int, first_column: int) -> Readers:
    by_colour = matrix.tocsc()
    row, block = np.divmod(by_colour.indices, blocks)
    column = first_column + block * block_width
    return Readers(by_colour.indptr.astype(np.int64), _ints(row), _ints(column), _ints(by_colour.data))


def _ints(values: object) -> Array:
    """One type and layout throughout, so that each kernel compiles once."""
    return np.ascontiguousarray(values, dtype=np.int32)
