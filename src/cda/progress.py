"""How long jobs speak to the user: notes go to the `cda` logger, and progress to a bar if one is shown.

The Python API shows neither unless asked; the command line shows both on standard error.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

log = logging.getLogger("cda")
log.addHandler(logging.NullHandler())

_console: ContextVar["Console | None"] = ContextVar("console", default=None)
_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)


class _ConsoleHandler(logging.Handler):
    def __init__(self, console: "Console") -> None:
        super().__init__()
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        self.console.print(record.getMessage(), markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def verbose() -> Iterator[None]:
    """Show notes, and on a terminal progress bars, on standard error."""
    from rich.console import Console

    console = Console(stderr=True)
    handler, level, token = _ConsoleHandler(console), log.level, _console.set(console)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        _console.reset(token)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1)`, which any thread may call. Tasks may nest."""
    console = _console.get()
    if console is None or not console.is_terminal:
        yield lambda steps=1: None
        return
    with _shared_bars(console) as bars:
        bar = bars.add_task(description, total=total)
        try:
            yield lambda steps=1: bars.advance(bar, steps)
        finally:
            bars.remove_task(bar)


@contextmanager
def _shared_bars(console: "Console") -> Iterator["Progress"]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    if (outer := _bars.get()) is not None:
        yield outer
        return
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        token = _bars.set(bars)
        try:
            yield bars
        finally:
            _bars.reset(token)
