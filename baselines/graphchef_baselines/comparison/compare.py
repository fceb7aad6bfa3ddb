"""`compare`: the models, then every method with every seed, as jobs that are kept."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from torch import nn

from graphchef import progress
from graphchef.data.graphs import Graphs
from graphchef.data.loading import load
from graphchef.data.splits import Split
from graphchef.dish.training import usable_device
from graphchef.errors import GraphChefError, listing, require_type, warn
from graphchef.pyg import RecipeModule
from graphchef.recipe.reading import from_json
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.writing import to_json
from graphchef.settings import Settings
from graphchef.workflow.jobs import Job, Runner, Workers, running
from graphchef.workflow.run_folder import fingerprint
from graphchef_baselines.comparison import models
from graphchef_baselines.comparison.methods import EXPLAINED_CLASS, GRAPHCHEF, chosen_methods, settings_of
from graphchef_baselines.comparison.models import NETWORKS, RECIPE, Model
from graphchef_baselines.comparison.protocol import LARGE, LEAST_HOPS, STABILITY, Protocol, choose
from graphchef_baselines.comparison.result import Comparison
from graphchef_baselines.comparison.trial import Arena, trial
from graphchef_baselines.comparison.truth import marks_of
from graphchef_baselines.explainers.instance import Removal
from graphchef_baselines.explainers.probe import Embed
from graphchef_baselines.fold import Fold


def compare(
    data: Any,
    *,
    methods: str | Iterable[str] | Mapping[str, Any] | None = None,
    model: str | nn.Module = "gcn",
    recipe: Recipe | None = None,
    instances: int | Sequence[int] | None = None,
    repeats: int = 3,
    truth: Any = None,
    of_class: Any = None,
    sparsity: float = 0.7,
    removal: Removal = "edges",
    stability: int | None = None,
    inductive: float | None = None,
    effort: float = 1.0,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    embed: Embed | None = None,
    split: Split | None = None,
    layers: int | None = None,
    states: int | None = None,
    epochs: int | None = None,
    refine: bool = True,
    seed: int = 0,
    device: str = "cpu",
    jobs: int = 1,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] | None = None,
    verbose: bool = False,
) -> Comparison:
    """Run explainers on the same instances, and judge them with one scorer.

    `model` is "gcn", "gcn-sum", "gin" or "recipe", to be trained, or your own, which takes what `to_pyg`
    gives. `methods` are names, or a mapping from names to those or to your own explainers; `settings` has
    further arguments for any of them. `instances` is how many to score, or their rows in the input. By
    default it is 20, and `stability` is measured on 5; on fewer if they are large. `layers`, `states`,
    `epochs` and `refine` are for cooking GraphChef's recipe, unless `recipe` is one. With a `folder`, the
    result is saved there, and so is each job, so that a later call does only what is new.
    """
    cooking = Settings.of(
        layers=layers, states=states, epochs=epochs, refine=refine, seed=seed, device=device
    )
    protocol = Protocol(
        repeats=repeats,
        seed=seed,
        sparsity=sparsity,
        removal=removal,
        stability=STABILITY if stability is None else stability,
        inductive=inductive,
        effort=effort,
    )
    chosen, workers, own_settings = chosen_methods(methods), Workers(jobs, scheduler), settings or {}
    _check(model, embed, recipe, chosen, own_settings)
    usable_device(device)
    graphs = load(data)
    split = Split.random(graphs, seed=seed) if split is None else split
    require_type("split", split, Split, "Make one with Split(train, validation, test).")
    split.check(graphs)
    if not len(split.test):
        raise GraphChefError(
            f"No {graphs.task} of {graphs.name} is left to test the model on. Give more labelled data."
        )
    marks = marks_of(graphs, truth)
    if of_class is None and truth is None and EXPLAINED_CLASS.get(graphs.name.lower()) in graphs.classes:
        of_class = EXPLAINED_CLASS[graphs.name.lower()]
    positions = choose(graphs, split, marks, protocol, instances, of_class)
    arguments = {
        name: settings_of(each, graphs.name, protocol, own) if isinstance(each, str) else dict(own)
        for name, each in chosen.items()
        for own in [own_settings.get(name, {})]
    }
    key = ["compare", fingerprint(graphs), split.to_lists()]
    with progress.shown(verbose), running(key, workers, folder) as runner:
        needs_recipe = model == RECIPE or GRAPHCHEF in chosen.values()
        explained, cooked, keys = _models(
            runner, (graphs, split, cooking), model, recipe, embed, needs_recipe
        )
        figures = _figures(explained, cooked, graphs[split.test])
        protocol = replace(protocol, hops=max(LEAST_HOPS, explained.probe().depth))
        arena = Arena(graphs, marks, positions, protocol, explained, cooked)
        if (scale := LARGE / arena.mean_cost()) < 1:
            if stability is None:
                protocol = replace(protocol, stability=math.ceil(STABILITY * scale))
            positions = choose(graphs, split, marks, protocol, instances, of_class, scale)
            arena = replace(arena, chosen=positions, protocol=protocol)
            if instances is None:
                progress.say(f"The instances are large, so {len(positions.scored)} are scored")
        trials = _trials(runner, arena, chosen, arguments, keys)
        result = Comparison(
            arena, trials, {name: _printable(each) for name, each in arguments.items()}, figures
        )
        if folder is not None:
            result.save(folder)
    return result


def _check(
    model: Any, embed: Any, recipe: Any, chosen: Mapping[str, Any], settings: Mapping[str, Any]
) -> None:
    if not isinstance(model, nn.Module) and model not in (*NETWORKS, RECIPE):
        raise GraphChefError(
            f"Unknown model {model!r}. Choose from {listing([*NETWORKS, RECIPE])}, or give a torch module."
        )
    if embed is not None and not isinstance(model, nn.Module):
        raise GraphChefError("embed is for your own model. Give that as model, or leave embed out.")
    if recipe is not None:
        require_type("recipe", recipe, Recipe, "Give an estimator's recipe_, or use Recipe.load.")
    if unknown := [name for name in settings if name not in chosen]:
        raise GraphChefError(f"There are settings for {listing(unknown)}, which is not among the methods.")
    if ready := [name for name in settings if isinstance(chosen[name], nn.Module)]:
        raise GraphChefError(f"{listing(ready)} is made already, so it takes no settings. Give its class.")


def _models(
    runner: Runner,
    shared: tuple[Graphs, Split, Settings],
    model: str | nn.Module,
    recipe: Recipe | None,
    embed: Embed | None,
    needs_recipe: bool,
) -> tuple[Model, Model | None, dict[str, Any]]:
    """The model that the methods explain, GraphChef's own, and what tells each from another."""
    graphs, _, cooking = shared
    own = models.own_model(model, graphs, embed) if isinstance(model, nn.Module) else None
    if recipe is not None:
        recipe.fitting(graphs)
    jobs = {}
    if needs_recipe and recipe is None:
        jobs[RECIPE] = Job(models.cook_recipe, (), asdict(cooking))
    if isinstance(model, str) and model in NETWORKS:
        jobs[model] = Job(models.train_network, (model,), [cooking.seed, cooking.device])
    made = dict(runner.run("Models", shared, jobs))
    recipe = from_json(made[RECIPE]["recipe"]) if RECIPE in made else recipe
    cooked = (
        models.recipe_model(recipe, graphs, made.get(RECIPE, {}).get("seconds"))
        if recipe and needs_recipe
        else None
    )
    explained = own or (
        cooked if model == RECIPE else models.network_model(str(model), Fold.of(*shared), made[str(model)])
    )
    assert explained is not None
    if own is None:
        explained.module.to(cooking.device)
    keys: dict[str, Any] = {GRAPHCHEF: recipe and to_json(recipe)}
    keys["model"] = keys[GRAPHCHEF] if model == RECIPE else models.fingerprint_of(explained.module)
    if own is not None:
        keys["model"] += models.behaviour_of(own, graphs)
    return explained, cooked, keys


def _figures(explained: Model, cooked: Model | None, test: Graphs) -> dict[str, dict[str, Any] | None]:
    model = explained.figures(test)
    progress.say(f"The {explained.name} has test accuracy {model['accuracy']:.3f}")
    if model["accuracy"] <= model["majority_rate"]:
        warn(
            f"The {explained.name} is no more accurate than always giving the commonest class, so its "
            "explanations mean little. Try another --model."
        )
    if cooked is None:
        return {"model": model, "recipe": None}
    assert isinstance(cooked.module, RecipeModule)
    return {"model": model, "recipe": cooked.figures(test) | {"decisions": cooked.module.recipe.decisions}}


def _trials(
    runner: Runner,
    arena: Arena,
    chosen: Mapping[str, Any],
    arguments: Mapping[str, Any],
    keys: Mapping[str, Any],
) -> dict[str, list[dict[str, Any]]]:
    protocol, marks = arena.protocol, arena.marks
    truths = [
        (found := marks and marks.of(each)) and [part.tolist() for part in found]
        for each in arena.chosen.scored.tolist()
    ]
    shared = [asdict(protocol) | {"repeats": None}, [each.tolist() for each in arena.chosen], truths]
    jobs = {
        f"{name}, seed {seed}": Job(
            trial,
            (name, method, arguments[name], seed),
            # Nothing tells whether a user's code has changed, so its results are not kept.
            [shared, method, arguments[name], keys.get(method, keys["model"])]
            if isinstance(method, str) and _printable(arguments[name]) == arguments[name]
            else None,
        )
        for seed in protocol.seeds
        for name, method in chosen.items()
    }
    results = {}
    for title, result in runner.run("Explainers", arena, jobs):
        results[title] = result
        progress.say(f"{title}: {result['status']}")
    trials = {name: [results[f"{name}, seed {seed}"] for seed in protocol.seeds] for name in chosen}
    for name, each in trials.items():
        if failed := next((result for result in each if result["status"] == "failed"), None):
            warn(f"{name} failed, and has no figures. {failed['reason']}")
    return trials


def _printable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With a function or another object as its description."""
    plain = (bool, int, float, str, tuple, list, type(None))
    return {name: value if isinstance(value, plain) else repr(value) for name, value in settings.items()}
