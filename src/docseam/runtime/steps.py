"""Takes many items through the same steps together.

One page's way leads through more code than a processor's cache holds. Taking each step for a dozen pages before the
next saves a sixth of the time. The work on one item is a generator that yields between its steps.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice

type Steps[T] = Generator[None, None, T]

TOGETHER = 16
HEAVY = 0.1  # seconds of first steps: what they make takes memory in proportion, so no further item joins


def finished[T](steps: Steps[T]) -> T:
    """Return the value of one item's steps."""
    return next(in_step([steps]))


def around[T](steps: Steps[T], before: Callable[[], object], after: Callable[[], object] = lambda: None) -> Steps[T]:
    """Return the same steps, with a call before and after each."""
    while True:
        before()
        try:
            next(steps)
        except StopIteration as end:
            return end.value
        finally:
            after()
        yield


def in_step[T](items: Iterable[Steps[T]]) -> Iterator[T]:
    """Yield the value of each item's steps, in order."""
    waiting = enumerate(items)
    while True:
        values: dict[int, T] = {}
        running, full = [], time.process_time() + HEAVY
        for item in islice(waiting, TOGETHER):
            running += _advanced([item], values)
            if time.process_time() > full:
                break
        while running:
            running = _advanced(running, values)
        if not values:
            return
        yield from (values[at] for at in sorted(values))


def _advanced[T](running: list[tuple[int, Steps[T]]], values: dict[int, T]) -> list[tuple[int, Steps[T]]]:
    """Those that have a further step after this one. The others' values are noted."""
    for at, steps in running:
        try:
            next(steps)
        except StopIteration as end:
            values[at] = end.value
    return [item for item in running if item[0] not in values]
