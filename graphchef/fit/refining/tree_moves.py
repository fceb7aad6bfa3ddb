"""Small edits that suit any tree. A move edits the draft, and returns whether the result is worth scoring."""

from __future__ import annotations

from graphchef.fit.refining.decoder_moves import ask
from graphchef.fit.refining.draft import Draft
from graphchef.fit.refining.splitting import toggled


def hoist(draft: Draft) -> bool:
    """Replace a decision by one of its branches, mostly the larger."""
    if not (site := draft.some_decision(range(draft.last + 1))):
        return False
    tree, slot, _ = site
    table = draft.tables[tree]
    branches = table.nodes[slot].yes, table.nodes[slot].no
    kept = draft.rng.choices(branches, [len(table.slots(branch)) ** 2 for branch in branches])[0]
    draft.edit(tree, slot, {slot: table.nodes[kept]})
    return True


def shift(draft: Draft) -> bool:
    """Move a threshold by up to half."""
    if not (site := draft.some_decision(range(draft.last + 1))):
        return False
    (tree, slot, test), rng = site, draft.rng
    table = draft.tables[tree]
    least = test.least + rng.choice((-1, 1)) * (1 + int(rng.random() ** 2 * test.least / 2))
    if test.minus or not 1 <= least <= table.columns.highest(test.plus[0]):
        return False
    draft.edit(tree, slot, {slot: table.nodes[slot]._replace(test=test._replace(least=least))})
    return True


def toggle(draft: Draft) -> bool:
    """Add a state or a category to a test's set, or take one out."""
    if not (site := draft.some_decision(range(draft.last + 1))):
        return False
    tree, slot, test = site
    group = draft.tables[tree].columns.group[test.plus[0]]
    if tree:
        group = [group[state] for state in draft.states(draft.count_at(tree, group[0]).layer)]
    return ask(draft, tree, slot, toggled(test, draft.rng.choice(group), draft.rng))


def rotate(draft: Draft) -> bool:
    """Ask a decision before its parent."""
    if not (site := draft.some_decision(range(draft.last + 1))):
        return False
    tree, slot, _ = site
    nodes = draft.tables[tree].nodes
    down, across = (draft.rng.choice(("yes", "no")) for _ in range(2))
    below = getattr(nodes[slot], down)
    if not nodes[below].test:
        return False
    lowered = nodes[slot]._replace(**{down: getattr(nodes[below], across)})
    draft.edit(tree, slot, {slot: nodes[below]._replace(**{across: below}), below: lowered})
    return True
