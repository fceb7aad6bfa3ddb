"""Independent jobs: run here, in other processes or on a Dask cluster, and kept as they finish."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from graphchef import progress
from graphchef.data.store import cache_folder
from graphchef.errors import GraphChefError, GraphChefWarning, warn
from graphchef.files import write_atomically
from graphchef.recipe.text import counted

PACKAGES = ("graphchef", "graphchef_baselines")  # whose code makes the results
RESTARTS = 2  # of the pool of processes, after one of them is killed
CONNECTING = 10  # seconds
# Seeds, thread counts and warning filters belong to the process, so a worker's threads take turns.
_turn = threading.RLock()


class Job(NamedTuple):
    function: Callable[..., Any]  # of what all jobs share, and then `arguments`. It returns JSON.
    arguments: tuple[Any, ...]
    key: Any  # JSON of all that its result depends on, beside the runner's own key. None: never keep it.


@dataclass(frozen=True)
class Workers:
    """Where jobs run: in so many processes, or on the cluster of the scheduler at an address."""

    processes: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.processes, int) or (self.processes < 1 and self.processes != -1):
            raise GraphChefError(
                f"The number of jobs must be at least 1, or -1 for one per core, not {self.processes}."
            )
        if self.scheduler is not None and self.processes != 1:
            raise GraphChefError("A cluster has its own workers. Give only one of --jobs and --scheduler.")


@dataclass(frozen=True)
class Runner:
    folder: Path
    key: Any
    workers: Workers
    _said: set[str] = field(default_factory=set)

    def run(self, title: str, shared: Any, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Any]]:
        """Each job's name and result, in any order. The results do not depend on the workers."""
        files = {
            name: self.folder / f"{digest([self.key, name, job.key])}.json" for name, job in jobs.items()
        }
        kept = {name: found for name in jobs if jobs[name].key is not None and (found := _read(files[name]))}
        if kept:
            progress.say(f"{title}: {counted(len(kept), 'job')} of {len(jobs):,} had finished before")
        yield from ((name, self._unpacked(outcome)) for name, outcome in kept.items())
        waiting = {name: job for name, job in jobs.items() if name not in kept}
        if not waiting:
            return
        scheduler, processes = self.workers.scheduler, self.workers.processes
        outcomes = (
            _on_cluster(scheduler, shared, waiting)
            if scheduler
            else _in_processes(processes, shared, waiting)
        )
        with progress.bar(title, len(waiting)) as advance, closing(outcomes):  # type: ignore[type-var]
            for name, text in outcomes:
                outcome = json.loads(text)
                if jobs[name].key is not None and not _has_failed(outcome["result"]):
                    write_atomically(files[name], text)
                advance(1)
                yield name, self._unpacked(outcome)

    def _unpacked(self, outcome: dict[str, Any]) -> Any:
        for message in outcome["warnings"]:
            if message not in self._said:
                self._said.add(message)
                warn(message)
        return outcome["result"]


@contextmanager
def running(key: Any, workers: Workers, folder: str | os.PathLike[str] | None) -> Iterator[Runner]:
    """Without a `folder`, finished jobs wait in the cache, until all the work for this `key` has ended."""
    key = [_code(), key]
    if folder is not None and Path(folder).exists() and not Path(folder).is_dir():
        raise GraphChefError(f"{folder} is a file, but the results need a folder. Choose another with -o.")
    place = cache_folder() / ".jobs" / digest(key) if folder is None else Path(folder, "jobs")
    yield Runner(place, key, workers)
    if folder is None:
        shutil.rmtree(place, ignore_errors=True)


def digest(key: Any) -> str:
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:24]


@cache
def _code() -> str:
    """A digest of the source. Two installs from git can differ and still have one version number."""
    found = hashlib.sha256()
    for spec in filter(None, map(find_spec, PACKAGES)):
        for file in sorted(Path(spec.origin or "").parent.rglob("*.py")):
            found.update(file.read_bytes())
    return found.hexdigest()


def _has_failed(result: Any) -> bool:
    """A job may report its own failure rather than stop the rest. It is then tried again the next time."""
    return isinstance(result, dict) and result.get("status") == "failed"


def _read(file: Path) -> dict[str, Any] | None:
    try:
        outcome = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None
    return outcome if isinstance(outcome, dict) and {"result", "warnings"} <= set(outcome) else None


def _work(name: str, job: Job, shared: Any) -> tuple[str, str]:
    from threadpoolctl import threadpool_limits

    # Threads change the order of sums, and a worker has another number of them than its parent.
    with _turn, threadpool_limits(1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GraphChefWarning)
        result = job.function(shared, *job.arguments)
    messages = dict.fromkeys(str(each.message) for each in caught if each.category is GraphChefWarning)
    return name, json.dumps({"result": result, "warnings": list(messages)})


def _in_processes(processes: int, shared: Any, jobs: Mapping[str, Job]) -> Iterator[tuple[str, str]]:
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    waiting = dict(jobs)
    for _ in range(1 + RESTARTS):
        try:
            work = [delayed(_work)(name, job, shared) for name, job in waiting.items()]
            for name, text in Parallel(
                processes, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )(work):
                del waiting[name]
                yield name, text
            return
        except TerminatedWorkerError:
            progress.say("A worker was killed, so its job starts again")
    raise GraphChefError(
        "Workers keep being killed, perhaps for want of memory. Run the same again with fewer --jobs: "
        "finished jobs are kept."
    )


def _on_cluster(address: str, shared: Any, jobs: Mapping[str, Job]) -> Iterator[tuple[str, str]]:
    try:
        import cloudpickle
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise GraphChefError(
            "A cluster needs Dask. Install graphchef's extra `cluster`, or run: pip install distributed"
        ) from error
    try:
        client = Client(address, timeout=CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise GraphChefError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, which the scheduler can run again. Scattered data would die with the worker that has it.
        data = client.submit(cloudpickle.loads, cloudpickle.dumps(shared))
        futures = [
            client.submit(_unpickled_work, cloudpickle.dumps(each), data, pure=False) for each in jobs.items()
        ]
        try:
            yield from (future.result() for future in as_completed(futures, loop=client.loop))  # type: ignore[no-untyped-call]
        except (KilledWorker, OSError) as error:
            raise GraphChefError(
                f"The cluster at {address} lost a job for good. Run the same again: finished jobs are kept."
            ) from error


def _unpickled_work(pickled: bytes, shared: Any) -> tuple[str, str]:
    """Dask would look for tasks of its own within a job's arguments, and rebuild its tuples."""
    import cloudpickle

    name, job = cloudpickle.loads(pickled)
    return _work(name, job, shared)
