"""One single-threaded process a core. A task that crashes or hangs costs only itself."""

import os
import pickle
import shutil
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

from docseam.errors import UsageError
from docseam.runtime.cores import usable_cores
from docseam.runtime.processes import ProcessPool, Task, beat, unpack

T = TypeVar("T")
U = TypeVar("U")

SECONDS_A_PAGE = 120
BYTES_A_PAGE = 2_000_000


class Workers:
    """Processes on this machine, started as they are needed. `Cluster` and `InProcess` run the same tasks elsewhere."""

    span = 32  # the most pages worth giving to one task
    remote = False  # whether tasks run on other machines

    def __init__(self, count: int | None = None) -> None:
        if sys.platform == "win32":
            raise UsageError("docseam needs Linux or macOS: on Windows, run it in WSL")
        count = usable_cores() if count is None else count
        if count < 1:
            raise UsageError(f"the number of workers must be at least 1, not {count}")
        self.count: int = count
        self.scratch = Path(tempfile.gettempdir(), f"docseam-{os.urandom(8).hex()}")  # as tasks see it
        self._seconds_a_page = seconds_a_page()
        self._threads = ThreadPoolExecutor(count)
        self._pool = ProcessPool(self.scratch)
        weakref.finalize(self, self._pool.close)

    def submit(self, task: Callable[..., T], *arguments: Any, pages: int = 1) -> Future[T]:
        """Return the future of a task, whose time limit follows from its pages. It may be run more than once.

        If it twice loses its process, its result is WorkerLost, which is a refusal.
        """
        packed = Task(pickle.dumps((task, arguments)), pages, self._seconds_a_page)
        return self._threads.submit(lambda: unpack(self._run(packed)))

    def fork(self) -> None:
        """Start the processes now, with all that this one has imported and loaded. Call it before any thread starts."""
        self._pool.fork(self.count)

    def carry(self, folder: Path) -> Path:
        """Return where tasks find the contents of a small folder."""
        return folder.absolute()

    def require(self, *paths: Path) -> None:
        """Raise UsageError unless tasks can see these."""

    def discard(self, folder: Path) -> None:
        """Remove a folder that tasks made under `scratch`."""
        shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, task: Task) -> bytes:
        return self._pool.run(task)


class InProcess(Workers):
    """Runs each task at once in this process, so that a task can use code that is written for workers."""

    def __init__(self, scratch: Path) -> None:
        self.count, self.scratch = 1, scratch

    def submit(self, task: Callable[..., T], *arguments: Any, pages: int = 1) -> Future[T]:
        """Run a task, and return its finished future."""
        beat(pages=pages)
        future: Future[T] = Future()
        future.set_result(task(*arguments))
        return future

    def close(self) -> None:
        """There is no process to end."""


def seconds_a_page() -> float:
    """Return the time limit for one page."""
    given = os.environ.get("DOCSEAM_PAGE_SECONDS") or str(SECONDS_A_PAGE)
    if not (given.isdecimal() and int(given)):
        raise UsageError(f"DOCSEAM_PAGE_SECONDS must be a whole number above 0, not {given!r}")
    return int(given)


def pages_by_size(path: Path) -> int:
    """Return a generous guess at a file's pages, to set the time limit before it is open."""
    return path.stat().st_size // BYTES_A_PAGE if path.is_file() else 0


def ahead[T, U](start: Callable[[T], U], items: Iterable[T], window: int) -> Generator[tuple[T, U]]:
    """Yield each item with what `start` made of it, in order, while the next `window` are under way."""
    started: deque[tuple[T, U]] = deque()
    try:
        for item in items:
            started.append((item, start(item)))
            if len(started) > window:
                yield started.popleft()
        while started:
            yield started.popleft()
    finally:  # the caller has given up on the rest
        for _, unwanted in started:
            if isinstance(unwanted, Future):
                unwanted.cancel()
