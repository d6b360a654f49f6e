"""Spreads files, and the pages of each file, over the workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

from docseam.errors import InputRefused
from docseam.pages.opening import Input
from docseam.runtime.workers import Workers, ahead
from docseam.splitting.batch.inputs import Listed, list_members
from docseam.splitting.opening import Container, using
from docseam.splitting.result import Refusal

T = TypeVar("T")
Progress = Callable[[int, int], None]  # pages just done, and the file's pages
FILES_AHEAD = 128  # for each worker: results wait their turn, and a slow file must not leave the others idle


def map_pages[T](
    workers: Workers,
    bundle: Input,
    numbers: Sequence[int],
    task: Callable[..., T],
    *arguments: Any,
    spread: int | None = None,
    progress: Progress | None = None,
) -> Iterator[T]:
    """Yield `task(bundle, some numbers, *arguments)` over all the numbers, in order. For `spread`, see `map_files`."""

    def start(some: Sequence[int]) -> Future[T]:
        return workers.submit(task, bundle, some, *arguments)

    shares = _shares(numbers, spread or 2 * workers.count, workers.span)
    with closing(ahead(start, shares, 4 * workers.count)) as started:
        for some, future in started:
            yield future.result()
            if progress:
                progress(len(some), bundle.pages)


def map_files[T](
    workers: Workers,
    work: Callable[[Listed, int], T | Container],
    files: Iterable[Listed],
    window: int = FILES_AHEAD,
    most_spread: int | None = None,
) -> Iterator[T | Refusal]:
    """Yield `work(file, spread)` for each file in order, doing enough at once to keep every worker busy.

    `spread` is the least number of tasks that the file should make: 1 until too few files remain to go round. Where
    the work finds a container, its members are worked on in its place.
    """
    busy = 2 * workers.count

    def attempt(file: Listed, remaining: int) -> list[T | Refusal]:
        return outcomes_of(workers, work, file, min(most_spread or busy, spread_among(workers, remaining)))

    threads = ThreadPoolExecutor(busy)
    try:
        counted = _with_remaining(iter(files), busy)
        for _, future in ahead(lambda item: threads.submit(attempt, *item), counted, window * workers.count):
            yield from future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def spread_among(workers: Workers, files: int) -> int:
    """Return the least number of tasks that each of so many files should make, to keep every worker busy."""
    return -(-2 * workers.count // max(1, files)) if workers.count > 1 else 1


def outcomes_of[T](
    workers: Workers, work: Callable[[Listed, int], T | Container], file: Listed, spread: int
) -> list[T | Refusal]:
    """Return what the work makes of one file or of each member, with a refusal for each that it cannot use."""
    try:
        if file.problem:
            raise InputRefused(file.problem)
        found = work(file, spread)
    except InputRefused as error:
        return [Refusal(str(file.file), str(error), kind=type(error))]
    if not isinstance(found, Container):
        return [found]
    with using(workers, found):
        return list(map_files(workers, work, list_members(file, found), most_spread=spread))


def _with_remaining[T](items: Iterator[T], most: int) -> Iterator[tuple[T, int]]:
    """Each item, and how many there are from it on, counting no further than `most`."""
    seen = deque(islice(items, most))
    while remaining := len(seen):
        yield seen.popleft(), remaining
        seen.extend(islice(items, 1))


def _shares(numbers: Sequence[int], spread: int, most: int) -> Iterator[Sequence[int]]:
    """Ever smaller, so that the workers finish together."""
    done = 0
    while done < len(numbers):
        size = min(most, -(-(len(numbers) - done) // spread))
        yield numbers[done : done + size]
        done += size
