"""The mailroom that `serve` runs: arrivals are delivered at once, or after a person has accepted them."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from docseam.errors import DocseamError, Locked
from docseam.mailroom.arrivals import Arrival
from docseam.mailroom.champion import Champion, Loaded
from docseam.mailroom.inbox import Inbox
from docseam.mailroom.intake import Intake
from docseam.mailroom.settling import Settling
from docseam.mailroom.sorting import Outcome, Sorter
from docseam.mailroom.store import Store
from docseam.splitting.batch.inputs import Listed
from docseam.splitting.opening import check_unchanged
from docseam.splitting.result import Refusal, Result

log = logging.getLogger("docseam")
LOOK_SECONDS = 0.5
IDLE_SHARE = 10  # with a huge inbox, pause this many times as long as a look takes


class Mailroom:
    def __init__(self, inbox: Inbox, store: Store, intake: Intake, champion: Champion) -> None:
        self._inbox, self._outbox = inbox, inbox.outbox
        self._store, self._intake, self._champion = store, intake, champion
        self._accepted = Settling[Arrival](inbox.quiet_seconds)  # leaves time to undo a slip
        self._stopping = threading.Event()
        self._failures: dict[object, str] = {}

    @property
    def troubles(self) -> list[str]:
        """Return what keeps files from being taken or delivered just now."""
        return self._inbox.troubles + list(self._failures.values())

    @contextmanager
    def running(self) -> Iterator[None]:
        """Watch and deliver in the background meanwhile. The outbox must be entered."""
        # Daemons, since a delivery is safe to break off at any moment.
        for step in (self._take_arrivals, self._deliver_accepted):
            threading.Thread(target=self._repeat, args=[step], daemon=True).start()
        try:
            yield
        finally:
            self._stopping.set()

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            with self._reporting(step, "The mailroom is held up:"):
                step()
            self._stopping.wait(LOOK_SECONDS)

    @contextmanager
    def _reporting(self, key: object, subject: str) -> Iterator[None]:
        """A failure is logged once, and shown until the same step succeeds."""
        try:
            yield
        except Exception as error:
            message = f"{subject} {error}"
            if message != self._failures.get(key) and not self._stopping.is_set():
                log.warning("%s", message, exc_info=not isinstance(error, DocseamError | OSError))
            self._failures[key] = message
        else:
            self._failures.pop(key, None)

    def _take_arrivals(self) -> None:
        start = time.thread_time()
        if not (arrived := self._inbox.look()):
            self._stopping.wait(IDLE_SHARE * (time.thread_time() - start))
            return
        if not (loaded := self._champion.current()):
            raise DocseamError("there is no model that can be loaded")
        for outcome in Sorter(self._inbox, loaded.splitter, partial(self._hold, loaded)).sort(arrived):
            if isinstance(outcome, Refusal):
                log.warning("%r %s", outcome.file, outcome.error)
            else:
                self._champion.record(loaded, outcome)
                fate = "delivered" if outcome.documents[0].path else "waiting for review"
                log.info("%r: %d document(s), %s.", outcome.file, len(outcome.documents), fate)

    def _hold(self, loaded: Loaded, arrival: Arrival, listed: Listed, outcome: Outcome) -> bool:
        name = arrival.file.removeprefix(f"{self._inbox.folder}/")
        flagged = isinstance(outcome, Result) and any(document.needs_review for document in outcome.documents)
        with self._store.reading() as records:
            outdated = records.refusal_of(self._outbox.name, arrival)
        if outdated:
            self._intake.remove(outdated)
        if isinstance(outcome, Result) and not flagged:
            return False
        source = listed.member.unpacked if listed.member else listed.path
        if isinstance(outcome, Result):
            id = self._queue(source, name, (loaded, outcome))
        elif outcome.kind is Locked and source.is_file():  # it goes on once a person gives its password
            id = self._queue(source, name, None)
        else:
            id = self._intake.add_refusal(arrival.key[:16], name, outcome.error)
        with self._store.changing() as records:
            records.owe(id, self._outbox.name, arrival)
        return True

    def _queue(self, source: Path, name: str, found: tuple[Loaded, Result] | None) -> str:
        with source.open("rb") as content:
            if found and found[1].stamp:
                check_unchanged(found[1].stamp)  # or this is already the next file of that name
            return self._intake.add(content, name, "review", found=found)[0]

    def _deliver_accepted(self) -> None:
        with self._store.reading() as records:
            owed = records.deliverable(self._outbox.name)
        self._failures = {key: why for key, why in self._failures.items() if key in owed or callable(key)}
        for arrival in self._accepted.settled(owed):
            with self._reporting(arrival, arrival.file):
                self._deliver(arrival, *owed[arrival])
        self._outbox.catch_up()

    def _deliver(self, arrival: Arrival, id: str, revision: int) -> None:
        bundle = self._store.get(id, "review")
        if bundle.revision != revision:
            return
        if not self._outbox.has(arrival) and self._outbox.deliver(arrival, partial(self._intake.write, bundle)):
            log.info("%r: delivered as reviewed.", arrival.file)
        with self._store.changing() as records:
            records.settle(self._outbox.name, arrival)
