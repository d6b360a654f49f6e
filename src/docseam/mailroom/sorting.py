"""Splits the inbox's files, and hands each to the outbox or to a person."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from docseam.errors import DocseamError, InputRefused, Locked, TryAgain
from docseam.mailroom.arrivals import Arrival, arrival_of
from docseam.mailroom.inbox import Inbox
from docseam.parts.staging import writing_to
from docseam.runtime.files import legible
from docseam.splitting.batch.inputs import Listed
from docseam.splitting.batch.manifest import mark_of
from docseam.splitting.opening import CHANGED, Container, unreadable
from docseam.splitting.result import Refusal, Result
from docseam.splitting.route import NewFolder, Route
from docseam.splitting.splitter import Splitter
from docseam.splitting.spreading import map_files, outcomes_of

log = logging.getLogger("docseam")
Outcome = Result | Refusal
Hold = Callable[[Arrival, Listed, Outcome], bool]  # returns whether it has kept the file for a person


@dataclass(frozen=True)
class Sorter:
    inbox: Inbox
    splitter: Splitter
    hold: Hold = lambda *_: False

    def sort(self, marks: dict[Path, str]) -> Iterator[Outcome]:
        """Deal with the files that a look at the inbox gave, and yield each outcome that is news."""

        def work(file: Listed, spread: int) -> list[Outcome]:
            try:
                outcomes = self._sort(file, marks[file.path], spread)
            except (OSError, InputRefused, sqlite3.Error) as error:
                cause = unreadable(error) if isinstance(error, OSError) else f"could not be taken: {error}"
                outcomes = [Refusal(legible(file.path), str(cause), kind=TryAgain)]
            for passing in _of_kind(outcomes, TryAgain)[:1]:
                self.inbox.postpone(file.path, f"{legible(passing.file)} {passing.error}")
            return outcomes

        for outcomes in map_files(self.splitter.workers, work, (Listed(path, Path()) for path in marks)):
            yield from outcomes if isinstance(outcomes, list) else [outcomes]

    def _sort(self, file: Listed, mark: str, spread: int) -> list[Outcome]:
        whole, outbox = arrival_of(file.path, self.inbox.folder), self.inbox.outbox
        refusals: list[Outcome] = []

        def handle(listed: Listed, spread: int) -> Outcome | Container | None:
            arrival = whole.of(listed)
            with writing_to(outbox.out):
                if outbox.has(arrival):  # it was only touched, or sent twice
                    return None
                try:
                    return self._split(arrival, listed, mark, spread)
                except Exception as error:
                    refusals.append(refusal := _refusal(arrival, error))
                _check_mark(file.path, mark)
                self.hold(arrival, listed, refusal)
                return refusal if outbox.refuse(arrival, refusal) else None

        outcomes = list(filter(None, outcomes_of(self.splitter.workers, handle, file, spread)))
        if not _of_kind(outcomes, TryAgain):
            with writing_to(outbox.out):
                self.inbox.record(file.path, mark, locked=bool(_of_kind(refusals, Locked)))
        return outcomes

    def _split(self, arrival: Arrival, listed: Listed, mark: str, spread: int) -> Result | Container | None:
        found = self.splitter.split_one(listed, self.inbox.password, None, spread)
        if isinstance(found, Container):
            return found
        _check_mark(listed.path, mark)
        if self.hold(arrival, listed, found):
            return found
        return self.inbox.outbox.deliver(arrival, partial(self._write, listed, found, spread))

    def _write(self, listed: Listed, decided: Result, spread: int, output: NewFolder) -> Result:
        route = Route(listed.file, self.inbox.password, output, spread)
        return route.write(self.splitter.workers, decided, self.splitter.model.card.reading)


def _refusal(arrival: Arrival, error: Exception) -> Refusal:
    """Raise the error again unless it is this file's own fault. A bug that one file meets must not jam the rest."""
    if isinstance(error, InputRefused) and not isinstance(error, TryAgain):
        return Refusal(arrival.file, str(error), kind=type(error))
    if isinstance(error, DocseamError | OSError | sqlite3.Error):
        raise error
    log.error("Splitting %s failed.", arrival.file, exc_info=error)
    return Refusal(arrival.file, f"met an unexpected {type(error).__name__}: see the log")


def _check_mark(path: Path, mark: str) -> None:
    """The arrival's hash must be that of the bytes that were split."""
    if mark_of(path) != mark:
        raise TryAgain(CHANGED)


def _of_kind(outcomes: list[Outcome], kind: type[InputRefused]) -> list[Refusal]:
    return [outcome for outcome in outcomes if isinstance(outcome, Refusal) and outcome.kind is kind]
