"""Measures the time and memory of other processes."""

import resource
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost_of(work: Callable[[], object]) -> Cost:
    """Return what the processes cost that the work starts and ends."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    threading.Thread(target=watch, daemon=True).start()
    start, before = time.perf_counter(), cpu()
    work()
    done.set()
    return Cost(time.perf_counter() - start, cpu() - before, peak / 1e6)
