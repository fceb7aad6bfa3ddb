"""RG-Explainer (Shan, Shen, Zhang, Li and Li, NeurIPS 2021)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from graphchef import progress
from graphchef.arrays import Array
from graphchef_baselines.explainers.base import Learnt, Scores, require
from graphchef_baselines.explainers.instance import Instance
from graphchef_baselines.explainers.probe import Embed
from graphchef_baselines.explainers.rg.locator import Locator, sampled_nodes
from graphchef_baselines.explainers.rg.policy import Policy, decisions_in, started
from graphchef_baselines.explainers.rg.states import NONE
from graphchef_baselines.explainers.rg.world import Weights, World

DEFAULT_WEIGHTS = {"node": Weights(0.01, 0.1, 1.0), "graph": Weights(0.01, 0.01, 0.01)}
LOCATOR_EVERY, LOCATOR_STEPS, LOCATOR_PRETRAINING = 5, 20, 100  # in steps of the policy, and of its own
# The weight of all other actions' likelihoods, in imitation and in reinforcement. Without it, pre-training
# leaves the policy so sure that it never tries STOP.
SMOOTHING, EXPLORING = 0.2, 0.02


class RGExplainer(Learnt):
    """A policy grows a connected subgraph from a seed, one boundary node at a time, until it chooses STOP.

    It learns by policy gradient, with each action valued by `rollouts` completions, from the reward

        -(cross-entropy + size * directed edges + radius * steps from the seed + similarity * the seed's
        drift)

    where the drift is of the seed's embedding. The weights default to the paper's for the task. The seed is
    the explained node or, in a graph task, what a locator picks, which is trained in turns with the policy.
    Both are first trained on 3-hop neighbourhoods: the policy for `pretraining` epochs on random orders, then
    on its own.

    `members` are the nodes in the order that they joined. An edge's score is how early its later end did.
    """

    def __init__(
        self,
        *,
        steps: int = 30,
        pretraining: tuple[int, int] = (10, 25),
        max_nodes: int = 20,
        rollouts: int = 5,
        batch_size: int = 128,
        learning_rate: float = 0.01,
        size: float | None = None,
        radius: float | None = None,
        similarity: float | None = None,
        embed: Embed | None = None,
        hops: int | None = None,
        seed: int = 0,
        verbose: bool = True,
    ) -> None:
        super().__init__(embed=embed, hops=hops, seed=seed, verbose=verbose)
        require(0, steps=steps, pretraining=min(pretraining))
        require(1, rollouts=rollouts, batch_size=batch_size)
        require(2, max_nodes=max_nodes)
        given = {"size": size, "radius": radius, "similarity": similarity}
        self.weights = {name: value for name, value in given.items() if value is not None}
        require(0.0, learning_rate=learning_rate, **self.weights)
        self.steps, self.pretraining, self.max_nodes = steps, pretraining, max_nodes
        self.rollouts, self.batch_size, self.learning_rate = rollouts, batch_size, learning_rate

    def learn(self, instances: Sequence[Instance], rng: np.random.Generator) -> None:
        world = World(instances)
        attributes = world.attributes()
        self._centre, self._spread = (
            attributes.mean(axis=0),
            attributes.std(axis=0) + 0.1 * attributes.std() + 1e-6,
        )
        self.policy = Policy(attributes.shape[1]).to(world.embeddings)
        self.locator = (
            Locator(world.embeddings.shape[1]).to(world.embeddings) if world.probe.is_graph_task else None
        )
        _Training(self, world, rng).run()

    def score(self, instance: Instance, rng: np.random.Generator) -> Scores:
        world = World([instance])
        self.to(world.embeddings)
        with torch.no_grad():
            fixed = self.policy.of_attributes(self.attributes(world))
        (trail,) = self.policy.grow(world.links, fixed, started(self.seeds(world), self.max_nodes), None)
        members = np.flatnonzero(instance.is_near)[trail[trail != NONE]]
        scores = np.zeros(instance.graph.n_nodes)
        scores[members] = 1 - np.arange(len(members)) / self.max_nodes
        more = {"members": instance.graph.tensor(instance.nodes[members])}
        return Scores(scores, scores[instance.graph.edges].min(axis=0), more)

    def seeds(self, world: World) -> Array:
        return world.targets if self.locator is None else self.locator.seeds(world)

    def attributes(self, world: World) -> Tensor:
        return torch.as_tensor((world.attributes() - self._centre) / self._spread).to(world.embeddings)


class _Training:
    def __init__(self, explainer: RGExplainer, world: World, rng: np.random.Generator) -> None:
        self.settings, self.world, self.rng = explainer, world, rng
        self.policy, self.locator, self.attributes = (
            explainer.policy,
            explainer.locator,
            explainer.attributes(world),
        )
        self.weights = DEFAULT_WEIGHTS["graph" if self.locator else "node"]._replace(**explainer.weights)
        self.optimiser = torch.optim.Adam(explainer.parameters(), explainer.learning_rate)

    def run(self) -> None:
        settings, world = self.settings, self.world
        with progress.bar("Training RG-Explainer", sum(settings.pretraining) + settings.steps) as advance:
            if self.locator:
                nodes = sampled_nodes(world, self._some(4 * settings.batch_size), self.rng)
                rewards = world.rewards(world.neighbourhoods(nodes, settings.max_nodes), self.weights)
                self.locator.learn(world, nodes, rewards, LOCATOR_PRETRAINING, self.optimiser)
            neighbourhoods = world.neighbourhoods(settings.seeds(world), settings.max_nodes)
            for epoch in range(sum(settings.pretraining)):
                self._imitate(
                    neighbourhoods[self._some(settings.batch_size)], epoch < settings.pretraining[0]
                )
                advance(1)
            self.optimiser.state.clear()  # the gradients of imitation have another scale
            for step in range(1, settings.steps + 1):
                self._reinforce(settings.seeds(world)[self._some(settings.batch_size)])
                if self.locator and step % LOCATOR_EVERY == 0 and step < settings.steps:
                    nodes = sampled_nodes(world, self._some(settings.batch_size), self.rng)
                    trails = self.policy.grow(
                        world.links, self._fixed(), started(nodes, settings.max_nodes), None
                    )
                    self.locator.learn(
                        world, nodes, world.rewards(trails, self.weights), LOCATOR_STEPS, self.optimiser
                    )
                advance(1)

    def _some(self, most: int) -> Array:
        return self.rng.permutation(len(self.world.targets))[:most]

    def _fixed(self) -> Tensor:
        fixed: Tensor = self.policy.of_attributes(self.attributes)
        return fixed

    def _imitate(self, wanted: Array, is_random: bool) -> None:
        """Raise the likelihood of these sets, in a random valid order or in the policy's own best."""
        links, fixed, start = self.world.links, self._fixed(), started(wanted[:, 0], wanted.shape[1])
        trails = self.policy.grow(links, fixed, start, self.rng if is_random else None, wanted)
        _, before, actions = decisions_in(trails)
        likelihoods, others = self.policy.log_likelihoods(links, fixed, before, actions)
        self._step(-(likelihoods + SMOOTHING * others).mean())

    def _reinforce(self, seeds: Array) -> None:
        world, fixed, times = self.world, self._fixed(), self.settings.rollouts
        trails = self.policy.grow(world.links, fixed, started(seeds, self.settings.max_nodes), self.rng)
        rows, before, actions = decisions_in(trails)
        completed = self.policy.grow(world.links, fixed, np.repeat(before, times, axis=0), self.rng)
        rewards = world.rewards(np.vstack([trails, completed]), self.weights)
        # A state's value is the baseline of its action, and the Q-value of the action before.
        values = rewards[len(trails) :].reshape(-1, times).mean(axis=1)
        is_last = np.append(rows[1:] != rows[:-1], True)
        advantages = np.where(is_last, rewards[rows], np.roll(values, -1)) - values
        likelihoods, others = self.policy.log_likelihoods(world.links, fixed, before, actions)
        weights = torch.as_tensor(advantages / (advantages.std() + 1e-8)).to(likelihoods)
        self._step(-(weights * likelihoods + EXPLORING * others).mean())

    def _step(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()
