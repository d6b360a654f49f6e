"""Spreads files, and the pages of each file, over the workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from docseam.errors import InputRefused
from docseam.pages.opening import Input, prepare
from docseam.splitting.result import Refusal
from docseam.workers import WorkerLost, Workers, ahead, outcome, pages_by_size

T = TypeVar("T")
Progress = Callable[[int, int], None]  # pages just done, and the file's pages
MOST_PAGES_A_TASK = 24


@contextmanager
def opened(workers: Workers, path: Path, password: str | None) -> Iterator[Input]:
    """Opening is a task too, since a file can crash or hang its parser."""
    with TemporaryDirectory(prefix="docseam-") as scratch:
        yield outcome(workers.submit(prepare, path.absolute(), Path(scratch), password, pages=pages_by_size(path)))


def map_pages(
    workers: Workers,
    source: Input,
    numbers: Sequence[int],
    task: Callable[..., T],
    *arguments: Any,
    progress: Progress | None = None,
) -> Iterator[T]:
    """Run `task(source, some numbers, *arguments)` over all the numbers, in order."""

    def start(some: Sequence[int]) -> Any:
        return workers.submit(task, source, some, *arguments, pages=1 + len(some) // 8)

    for some, future in ahead(start, _shares(numbers, workers.count), 4 * workers.count):
        try:
            yield outcome(future)
        except WorkerLost:  # one by one, to get past an accident or else to name the page
            for number in some:
                try:
                    yield outcome(start([number]))
                except WorkerLost as error:
                    raise InputRefused(f"page {number + 1} {error}: save or scan it again") from None
        if progress:
            progress(len(some), source.pages)


def map_files(workers: Workers, work: Callable[..., T], files: Iterable[tuple[Path, Path]]) -> Iterator[T | Refusal]:
    """Run `work(path, place)` on enough files at once to keep every worker busy. Results come in order."""

    def attempt(file: tuple[Path, Path]) -> T | Refusal:
        try:
            return work(*file)
        except InputRefused as error:
            return Refusal(str(file[0]), str(error))

    threads = ThreadPoolExecutor(workers.count + 2)
    try:
        for _, future in ahead(lambda file: threads.submit(attempt, file), files, 32 * workers.count):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _shares(numbers: Sequence[int], workers: int) -> Iterator[Sequence[int]]:
    """Ever smaller, so that the workers finish together."""
    done = 0
    while done < len(numbers):
        size = min(MOST_PAGES_A_TASK, -(-(len(numbers) - done) // (2 * workers)))
        yield numbers[done : done + size]
        done += size
