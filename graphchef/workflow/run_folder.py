"""The run folder: what each stage leaves on disk, and in what order, so that a kill loses no finished stage.

A stage is finished when its own file exists. That file is written after the stage's report, and is removed
only after all that was made from it.
"""

from __future__ import annotations

import hashlib
import itertools
import json
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from graphchef.data.graphs import Graphs
from graphchef.data.loading import load
from graphchef.data.split_files import CSV_FILE, split_csv
from graphchef.data.splits import PARTS, Split
from graphchef.errors import GraphChefError, warn
from graphchef.files import PARTIAL_SUFFIX, write_atomically
from graphchef.recipe.recipe import Recipe
from graphchef.recipe.renaming import without_names
from graphchef.recipe.writing import RECIPE_FILE
from graphchef.settings import Settings
from graphchef.workflow.reports import STAGES, StageReport

FORMAT, VERSION = "graphchef-run", 1
SETTINGS_FILE, SPLIT_FILE, REPORT_FILE = "settings.json", "split.json", "report.json"
DOCUMENTS = ("recipe.pdf", "recipe.html")
STAGE_FILES = {
    "dish": "dish.safetensors",
    "distilled": "distilled.json",
    "pruned": "pruned.json",
    "refined": "refined.json",
}
COMMANDS = {"dish": "train DATA -o", "distilled": "distill", "pruned": "prune", "refined": "refine"}
T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """Where a run's data came from. The data itself is not copied."""

    data: str  # an absolute path, or a dataset's name
    options: dict[str, Any]  # for `load`
    fingerprint: str


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def file_of(self, stage: str) -> Path:
        return self.path / STAGE_FILES[stage]

    def check_free(self, force: bool) -> None:
        """Refuse to start a new run where that would overwrite something without leave."""
        names = [RECIPE_FILE, *DOCUMENTS, *STAGE_FILES.values()]
        if not self.is_run():  # these alone, from a run that died as it began, are worth nothing
            names += [SETTINGS_FILE, SPLIT_FILE, CSV_FILE, REPORT_FILE]
        if self.path.exists() and not self.path.is_dir():
            raise GraphChefError(f"{self.path} is a file, but a run is a folder. Choose another with -o.")
        if not force and (taken := [name for name in names if (self.path / name).exists()]):
            held = "a run" if self.is_run() else taken[0]
            raise GraphChefError(
                f"{self.path} already holds {held}. Choose another with -o, or replace it with --force."
            )

    def is_run(self) -> bool:
        file = self.path / SETTINGS_FILE
        return file.is_file() and f'"{FORMAT}"'.encode() in file.read_bytes()

    def holds(self, name: str) -> bool:
        """Whether a file of this name here belongs to a run."""
        own = (
            RECIPE_FILE,
            *DOCUMENTS,
            SETTINGS_FILE,
            SPLIT_FILE,
            CSV_FILE,
            REPORT_FILE,
            *STAGE_FILES.values(),
        )
        return name in own and self.is_run()

    def require(self, stage: str) -> None:
        """Refuse unless `stage` is finished, naming the first command that has yet to run."""
        if self.file_of(stage).is_file():
            return
        lack = f"has no {STAGE_FILES[stage]}" if self.path.is_dir() else "is not a run folder"
        raise GraphChefError(f"{self.path} {lack}. Run `{self.next_command()}` first.")

    def finished(self) -> list[str]:
        return [stage for stage in STAGES if self.file_of(stage).is_file()]

    def next_command(self) -> str:
        """The one that carries on from the last finished stage."""
        done = self.finished()
        following = (*COMMANDS.values(), "show")[STAGES.index(done[-1]) + 1 if done else 0]
        return f"graphchef {following} {shlex.quote(str(self.path))}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from writing here. The lock ends with the process, however that ends."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise GraphChefError(f"Another command is working in {self.path}. Wait until it ends.") from None
        except OSError as error:
            raise GraphChefError(f"Cannot write in {self.path}: {error.strerror}. Choose another.") from error
        try:
            for leftover in self.path.glob(f".{'[0-9a-f]' * 12}{PARTIAL_SUFFIX}"):
                leftover.unlink()
            yield
        finally:
            lock.release()

    def start(self, source: Source, settings: Settings, split: Split, graphs: Graphs) -> None:
        (self.path / RECIPE_FILE).unlink(missing_ok=True)
        self._drop(STAGES[0])
        self.save_settings(source, settings)
        parts = (f'"{part}": {json.dumps(positions)}' for part, positions in split.to_lists().items())
        write_atomically(self.path / SPLIT_FILE, "{\n  " + ",\n  ".join(parts) + "\n}\n")
        write_atomically(self.path / CSV_FILE, split_csv(graphs, split))

    def save_settings(self, source: Source, settings: Settings) -> None:
        self._write(
            SETTINGS_FILE,
            {"format": FORMAT, "version": VERSION, "source": asdict(source), "settings": asdict(settings)},
        )

    def _drop(self, stage: str) -> None:
        """Remove `stage` and the stages that were made from it, the latest first."""
        later = [STAGE_FILES[each] for each in reversed(STAGES[STAGES.index(stage) :])]
        for name in (*DOCUMENTS, *later):
            (self.path / name).unlink(missing_ok=True)

    def finish(self, stage: str, report: StageReport, save: Callable[[Path], None]) -> None:
        """Store a stage in place of any older one. A recipe also becomes the one delivered."""
        earlier = STAGES[: STAGES.index(stage)]
        reports = {name: asdict(each) for name, each in self.reports().items() if name in earlier}
        self._keep_edits()
        self._drop(stage)
        self._write(REPORT_FILE, {"stages": reports | {stage: asdict(report)}})
        if earlier:
            save(self.path / RECIPE_FILE)
        save(self.file_of(stage))

    def _keep_edits(self) -> None:
        delivered = self.path / RECIPE_FILE
        if not delivered.is_file() or self._is_delivered(self.finished()):
            return
        names = (self.path / f"recipe-edited-{number}.json" for number in itertools.count(1))
        copy = next(name for name in names if not name.exists())
        write_atomically(copy, delivered.read_bytes())
        warn(f"{delivered} had been changed since it was made. That version is kept as {copy}.")

    def _is_delivered(self, stages: list[str]) -> bool:
        """Whether the delivered recipe is still that of the last of `stages`."""
        delivered = self.path / RECIPE_FILE
        return (
            bool(stages)
            and delivered.is_file()
            and self.file_of(stages[-1]).read_bytes() == delivered.read_bytes()
        )

    def delivered_reports(self) -> dict[str, StageReport]:
        """`reports`, unless the delivered recipe differs from the last stage's in more than names."""
        reports = self.reports()
        if len(reports) < 2:
            return {}
        try:
            delivered, made = (
                without_names(Recipe.load(each)) for each in (self.path, self.file_of([*reports][-1]))
            )
        except GraphChefError:
            return {}
        return reports if delivered == made else {}

    def reports(self) -> dict[str, StageReport]:
        """Those of the finished stages. No stage depends on them, so a damaged file only gets a warning."""

        def parse(found: dict[str, Any]) -> dict[str, StageReport]:
            stages = (stage for stage in self.finished() if stage in found["stages"])
            return {stage: StageReport.from_dict(found["stages"][stage]) for stage in stages}

        if not self.finished() or not (self.path / REPORT_FILE).is_file():
            return {}
        try:
            return self._read(REPORT_FILE, parse)
        except GraphChefError:
            warn(f"{self.path / REPORT_FILE} is damaged, so the scores in it are left out.")
            return {}

    def settings(self) -> tuple[Source, Settings]:
        def parse(found: dict[str, Any]) -> tuple[Source, Settings]:
            if found["format"] != FORMAT:
                raise ValueError(found["format"])
            if found["version"] > VERSION:
                raise _Newer(found["version"])
            source = found["source"]
            return Source(str(source["data"]), dict(source["options"]), source["fingerprint"]), Settings(
                **found["settings"]
            )

        try:
            return self._read(SETTINGS_FILE, parse)
        except _Newer as newer:
            raise GraphChefError(
                f"{self.path} is a run of format version {newer}, and this graphchef reads up to version "
                f"{VERSION}. Upgrade graphchef."
            ) from None

    def data(self, source: Source | None = None) -> Graphs:
        """What the run was trained on, from where it was then or from where `source` says."""
        source = source or self.settings()[0]
        if Path(source.data).is_absolute() and not Path(source.data).exists():
            raise GraphChefError(
                f"The run's data is no longer at {source.data}. Say where it is with --data."
            )
        graphs = load(source.data, **source.options)
        if fingerprint(graphs) != source.fingerprint:
            raise GraphChefError(
                f"{source.data} is not the data that {self.path} was trained on. "
                "Give that with --data, or train again."
            )
        return graphs

    def split(self) -> Split:
        return self._read(SPLIT_FILE, lambda found: Split(*(found[part] for part in PARTS)))

    def _read(self, name: str, parse: Callable[[Any], T]) -> T:
        file = self.path / name
        try:
            return parse(json.loads(file.read_bytes()))
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except GraphChefError as error:
            problem = f"is damaged: {str(error).removesuffix('.')}"
        except (ValueError, KeyError, TypeError, RecursionError):
            problem = "is damaged"
        raise GraphChefError(f"{file} {problem}. Restore it, or cook again with --force.")

    def _write(self, name: str, content: object) -> None:
        write_atomically(self.path / name, json.dumps(content, indent=2) + "\n")


class _Newer(Exception):
    pass


def fingerprint(graphs: Graphs) -> str:
    """A digest of all that fitting and scoring read, to notice that a run's data has changed."""
    columns = (*graphs.columns, *graphs.edge_columns)
    names = [graphs.task, graphs.directed, graphs.classes, [(each.name, each.categories) for each in columns]]
    digest = hashlib.sha256(json.dumps(names + [graphs.edge_type] * bool(graphs.edge_type)).encode())
    if graphs.targets is not None and not np.array_equal(graphs.targets, np.arange(graphs.n_nodes)):
        digest.update(np.ascontiguousarray(graphs.targets, "<i4").data)
    for numbers in (graphs.node_graph, graphs.edges, graphs.labels):
        digest.update(np.ascontiguousarray(numbers, "<i4").data)
    for column in columns:
        digest.update(np.ascontiguousarray(column.values, "<f8").data)
    return digest.hexdigest()
