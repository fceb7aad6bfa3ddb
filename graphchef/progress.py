"""Progress bars on standard error. The library is silent unless the caller asks with `shown`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def shown(enabled: bool = True) -> Iterator[None]:
    """Show the bars and messages of the enclosed work. Off a terminal only the messages appear."""
    if not enabled or _display.get() is not None:
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    token = _display.set(display)
    try:
        with display:
            yield
    finally:
        _display.reset(token)


@contextmanager
def bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar for the enclosed work, and the function that moves it on by a number of steps."""
    display = _display.get()
    if display is None:
        yield lambda steps: None
        return
    task = display.add_task(description, total=total)
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)


def say(message: str) -> None:
    if (display := _display.get()) is not None:
        display.console.print(message, markup=False, highlight=False, emoji=False, soft_wrap=True)
