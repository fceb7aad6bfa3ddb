"""One method with one seed on all instances: the job that a comparison is made of."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch_geometric.explain import Explainer, ExplainerAlgorithm, Explanation

from graphchef import progress
from graphchef.arrays import Array
from graphchef.data.graphs import Graphs
from graphchef.data.readers.failures import one_line
from graphchef.dish.dish import one_thread
from graphchef.errors import GraphChefError
from graphchef.pyg import GraphChefExplainer
from graphchef_baselines.comparison.methods import made
from graphchef_baselines.comparison.models import Model, input_of
from graphchef_baselines.comparison.protocol import LARGE, SCORED, Chosen, Protocol
from graphchef_baselines.comparison.scoring import Case, Scorer
from graphchef_baselines.comparison.truth import Marks
from graphchef_baselines.explainers import CoGE
from graphchef_baselines.explainers.base import Algorithm, Learnt
from graphchef_baselines.explainers.instance import Whole
from graphchef_baselines.explainers.probe import private_copy
from graphchef_baselines.metrics import pooled_auc

MASK_TYPES = (("object", "object"), (None, "object"), ("object", None), ("attributes", None))


@dataclass(frozen=True, eq=False)
class Arena:
    """All that the trials share."""

    graphs: Graphs
    marks: Marks | None
    chosen: Chosen
    protocol: Protocol
    model: Model
    recipe: Model | None

    def cases(self, model: Model) -> list[Case]:
        graphs, scored = self.graphs, self.chosen.scored
        truths = [self.marks and self.marks.of(position) for position in scored.tolist()]
        if graphs.targets is not None:
            (data,) = model.data(graphs)
            targets = graphs.targets[scored].tolist()
            return [
                Case(data, node, graphs.edges.shape[1], truth, node)
                for node, truth in zip(targets, truths, strict=True)
            ]
        cases = []
        for position, data, truth in zip(scored.tolist(), model.data(graphs[scored]), truths, strict=True):
            own = self.parts_of(position)
            within = truth and tuple(
                np.flatnonzero(np.isin(mine, true)) for mine, true in zip(own, truth, strict=True)
            )
            cases.append(Case(data, 0, len(own[1]), within, position))  # type: ignore[arg-type]
        return cases

    def mean_cost(self) -> float:
        """Of one pass of the model over an instance, judged by the first few."""
        some = replace(self, chosen=self.chosen._replace(scored=self.chosen.scored[:SCORED]))
        probe, cases = self.model.probe(), some.cases(self.model)
        shared = Whole(probe, input_of(cases[0].data)) if self.graphs.task == "node" else None
        instances = (
            (shared or Whole(probe, input_of(case.data))).instance(case.row, self.protocol.hops)
            for case in cases
        )
        return float(np.mean([each.cost for each in instances]))

    def parts_of(self, position: int) -> tuple[Array, Array]:
        """The positions in `graphs` of the nodes and edges of an instance's `Case`."""
        graphs = self.graphs
        is_own = np.full(graphs.n_nodes, True) if graphs.task == "node" else graphs.node_graph == position
        return np.flatnonzero(is_own), np.flatnonzero(is_own[graphs.edges[0]])


def trial(arena: Arena, name: str, method: Any, settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """Its "status" is "done", or else "declined" or "failed", with a "reason"."""
    try:
        with one_thread(), torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)  # for a user's explainer
            return _Trial(arena, method, settings, seed).run(name)
    except _Declined as reason:
        return {"status": "declined", "reason": str(reason)}
    except Exception as error:  # whatever goes wrong in one method, the others go on
        return {"status": "failed", "reason": f"{type(error).__name__}: {one_line(error)}"}


class _Declined(Exception):
    pass


class _Trial:
    def __init__(self, arena: Arena, method: Any, settings: Mapping[str, Any], seed: int) -> None:
        self.arena, self.protocol = arena, arena.protocol
        self.algorithm = made(method, settings, seed, arena.protocol.hops, arena.model.embed)
        self.is_own = isinstance(self.algorithm, GraphChefExplainer)
        self.model = arena.recipe if self.is_own and arena.recipe else arena.model
        self.probe, self.cases = self.model.probe(), arena.cases(self.model)
        self.first = self._scorer(self.cases[0]).instance
        try:
            self.masks = _supported_masks(self.algorithm, self.model)
            if isinstance(self.algorithm, Algorithm):
                self.algorithm.check_model(self.first)
            self.fit_seconds = self.model.seconds if self.is_own else self._fit()
        except GraphChefError as error:
            raise _Declined(error) from error

    def run(self, name: str) -> dict[str, Any]:
        if self.is_own or self.first.cost < LARGE:  # beside a large instance, imports and compiling are small
            self._explain(self.cases[0])
        records, pooled, whole = [], [], None
        with progress.bar(name, len(self.cases)) as advance:
            for number, (position, case) in enumerate(
                zip(self.arena.chosen.scored.tolist(), self.cases, strict=True)
            ):
                start, found = time.perf_counter(), self._explain(case)
                seconds, scorer = time.perf_counter() - start, self._scorer(case, whole)
                whole = scorer.instance.whole if self.arena.graphs.task == "node" else None
                nodes, edges = scorer.scores(found)
                figures = scorer.figures(nodes, edges) | {"seconds_per_instance": seconds, "stability": None}
                if number < self.protocol.stability and (other := scorer.rewired(edges)):
                    figures["stability"] = scorer.overlap(
                        edges, other, other.scores(self._explain(other.case))[1]
                    )
                records.append(figures | self._record(position, scorer, found, nodes, edges))
                if (is_true := scorer.is_true(1)) is not None:
                    pooled.append((edges, is_true))
                advance(1)
        return {
            "status": "done",
            "explains": self.model.name,
            "auc": pooled_auc(pooled),
            "fit_seconds": self.fit_seconds,
            "instances": records,
        }

    def _scorer(self, case: Case, whole: Whole | None = None) -> Scorer:
        return Scorer(whole or Whole(self.probe, input_of(case.data)), case, self.protocol)

    def _fit(self) -> float:
        if not isinstance(self.algorithm, Learnt):
            return 0.0
        graphs, chosen = self.arena.graphs, self.arena.chosen
        positions = chosen.contrasted if isinstance(self.algorithm, CoGE) else chosen.learnt_from
        data = self.model.data(graphs if graphs.task == "node" else graphs[positions])
        start = time.perf_counter()
        self.algorithm.fit(
            self.model.module, data, None if graphs.targets is None else graphs.targets[positions]
        )
        return time.perf_counter() - start

    def _explain(self, case: Case) -> Explanation:
        # Ours make their own copy. A user's explainer gets one, lest it change the model for the others.
        module = (
            self.model.module
            if isinstance(self.algorithm, Algorithm | GraphChefExplainer)
            else private_copy(self.model.module)
        )
        given = self.probe.adopt(input_of(case.data))
        arguments = given.arguments
        if self.probe.is_graph_task and self.probe.takes_batch:
            arguments["batch"] = given.tensor(np.zeros(given.n_nodes, int))
        explainer = Explainer(module, self.algorithm, "model", self.model.config, *self.masks)
        return explainer(given.x, given.edge_index, index=case.row, **arguments)

    def _record(
        self, position: int, scorer: Scorer, found: Explanation, nodes: Array, edges: Array
    ) -> dict[str, Any]:
        """In terms of the whole data."""
        own_nodes, own_edges = self.arena.parts_of(position)
        record = {
            "position": position,
            "prediction": self.model.classes[scorer.instance.label],
            "nodes": own_nodes[scorer.nodes].tolist(),
            "edges": own_edges[scorer.edges].tolist(),
            "node_scores": nodes.tolist(),
            "edge_scores": edges.tolist(),
        }
        if "members" in found:
            record["members"] = own_nodes[found.members.cpu().numpy()].tolist()
        for key in ("nearest_same", "nearest_other"):
            if key in found:
                record[key] = int(self.arena.chosen.contrasted[found[key]])
        return record


def _supported_masks(algorithm: ExplainerAlgorithm, model: Model) -> tuple[str | None, str | None]:
    """Both kinds of mask, or what a user's explainer offers. It is left connected."""
    for node, edge in MASK_TYPES:
        with contextlib.suppress(*() if isinstance(algorithm, Algorithm) else (ValueError,)):
            algorithm.connect(
                {"explanation_type": "model", "node_mask_type": node, "edge_mask_type": edge}, model.config
            )
            return node, edge
    raise GraphChefError(
        f"{type(algorithm).__name__} supports no explanation of this model's own predictions."
    )
