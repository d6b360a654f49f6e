"""One single-threaded process a core. A task that crashes or hangs costs only itself."""

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self, TypeVar

import loky
from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from docseam.errors import InputRefused

T = TypeVar("T")
U = TypeVar("U")

SECONDS_A_PAGE = 120


class WorkerLost(InputRefused):
    """A task's process died or ran out of time."""


class Workers:
    def __init__(self, count: int | None = None) -> None:
        self.count = count or loky.cpu_count()
        # Loky's processes neither inherit the caller's threads nor run the caller's script again.
        self._pool = ProcessPool(self.count, initializer=_settle, context=get_context("loky"))
        self.close = weakref.finalize(self, _stop, self._pool)

    def submit(self, task: Callable[..., T], *arguments: Any, pages: int = 1) -> "Future[T]":
        """Start a task whose time limit follows from the pages that it handles."""
        return self._pool.schedule(task, args=list(arguments), timeout=SECONDS_A_PAGE * max(1, pages))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pages_by_size(path: Path) -> int:
    """A generous guess, to set the time limit for a file that is not open yet."""
    return path.stat().st_size // 2_000_000 if path.is_file() else 0


def outcome(future: "Future[T]") -> T:
    """The task's result, or its error, with a lost worker as a refusal."""
    try:
        return future.result()
    except TimeoutError:
        raise WorkerLost(f"took more than {SECONDS_A_PAGE} seconds a page") from None
    except ProcessExpired:
        raise WorkerLost("crashed the reader, or needs more memory than there is") from None


def ahead(start: Callable[[T], U], items: Iterable[T], window: int) -> Iterator[tuple[T, U]]:
    """Yield each item with what `start` made of it, in order, while the next `window` are under way."""
    started: deque[tuple[T, U]] = deque()
    for item in items:
        started.append((item, start(item)))
        if len(started) > window:
            yield started.popleft()
    yield from started


def die_with_parent() -> None:
    """So that a killed run leaves nothing behind that goes on writing."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()


def _settle() -> None:
    die_with_parent()
    os.dup2(2, 1)  # native libraries print, and standard output may be JSON
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
