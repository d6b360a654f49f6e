"""Splits stored uploads in the background. What a crash interrupts is taken up at the next start."""

import logging
import queue
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from docseam.errors import InputRefused, Locked
from docseam.mailroom.champion import Champion, Loaded
from docseam.mailroom.disk import keep
from docseam.mailroom.first_pages import headings_of
from docseam.mailroom.store import UNKNOWN, Bundle, Conflict, Kind, Store
from docseam.mailroom.stored import columns_of, opening_page, result_of, retyped
from docseam.mailroom.type_list import TypeList
from docseam.models.model import Model
from docseam.pages.opening import Input
from docseam.pages.page import ReadSettings
from docseam.runtime.files import file_digest
from docseam.runtime.locations import move
from docseam.runtime.workers import Workers
from docseam.splitting.opening import Container, InputFile, OpenInput, open_input, using
from docseam.splitting.result import Result
from docseam.splitting.route import NewFolder, Route
from docseam.splitting.spreading import map_pages

log = logging.getLogger("docseam")
JOB_SECONDS = 24 * 3600


class _Withdrawn(Exception):
    """The file was removed while it was being split."""


class Intake:
    def __init__(
        self, store: Store, champion: Champion, types: TypeList, workers: Workers, password: str | None, scratch: Path
    ) -> None:
        """`scratch` is on the store's disk, and is cleared after a crash."""
        self._scratch, self._types = scratch, types
        self._store, self._champion, self._workers, self._password = store, champion, workers, password
        self._queue: queue.PriorityQueue[tuple[bool, float, str]] = queue.PriorityQueue()
        self._stopping = threading.Event()
        self._passwords: dict[str, str] = {}
        self._found: dict[str, tuple[Loaded, Result]] = {}
        self.progress: dict[str, tuple[int, int]] = {}  # pages done, of how many

    def start(self) -> None:
        """Start the threads, with whatever was waiting."""
        for kind in ("job", "review"):
            for row in sorted(self._store.listed(kind), key=lambda row: row["added"]):
                if row["status"] == "waiting":
                    self._enqueue(row["id"], kind)
        # Daemons, since one that waits for a stopped worker would keep the process alive.
        for loop in [self._expire] + [self._work] * (2 * self._workers.count):
            threading.Thread(target=loop, daemon=True).start()

    def stop(self) -> None:
        """Store no more outcomes."""
        self._stopping.set()

    def add(
        self,
        content: BinaryIO,
        name: str,
        kind: Kind,
        password: str | None = None,
        found: tuple[Loaded, Result] | None = None,
    ) -> tuple[str, bool]:
        """Return the id, and whether the file is new. A bundle is known by its bytes, so adding it again loses nothing.

        A result that was `found` already spares splitting it.
        """
        with TemporaryDirectory(dir=self._scratch) as own:
            keep(content, copy := Path(own, "copy"))
            id = secrets.token_hex(16) if kind == "job" else file_digest(copy)[:16]
            with self._store.changing() as records:  # which also keeps `clear_orphans` away
                if not (original := self._store.original(id)).exists():
                    move(copy, original)
                known = records.find(id)
                if known and known.status != "refused":
                    return id, False
                records.insert(id, kind, name)
        if password:
            self._passwords[id] = password
        if found:
            self._found[id] = found
        self._enqueue(id, kind)
        return id, True

    def add_refusal(self, id: str, name: str, error: str) -> str:
        """Show a refusal in the queue, without keeping the file. Return its id."""
        with self._store.changing() as records:
            records.insert(id, "review", name)
            records.update(id, status="refused", error=error)
        return id

    def unlock(self, id: str, password: str) -> None:
        """Go on with a locked bundle, or raise Locked if the password is wrong. It is only kept in memory."""
        bundle = self._store.get(id, "review")
        if not bundle.locked:
            raise Conflict(f"{bundle.name} needs no password")
        with using(self._workers, open_input(self._workers, InputFile(self._store.original(id)), password)):
            self._passwords[id] = password
        if bundle.status == "refused":
            self.split_again([id])

    def split_again(self, ids: list[str]) -> None:
        """Have the current model split those of the bundles that nobody has touched."""
        with self._store.changing() as records:
            for id in ids:
                if (bundle := records.find(id)) and not bundle.touched:
                    records.update(id, status="waiting", error=None)
        for id in ids:
            self._enqueue(id, "review")

    def remove(self, id: str) -> None:
        """Delete a record and its files."""
        with self._store.changing() as records:
            records.delete(id)
        self.forget(id)

    def forget(self, id: str) -> None:
        """Clear away what a deleted record leaves."""
        self._passwords.pop(id, None)
        self._store.delete_files(id)

    def source(self, bundle: Bundle) -> Input:
        """Return the bundle's pages, for drawing or copying."""
        if bundle.status in ("waiting", "refused"):
            raise Conflict(f"{bundle.name} {bundle.error or 'is still being split: try again when it is done'}")
        password = self._passwords.get(bundle.id, self._password) if bundle.locked else None
        if self.lacks_password(bundle):
            raise Conflict(
                f"{bundle.name} needs its password again: give it, or start the server with --password-file FILE"
            )
        return Input(self._store.original(bundle.id), self._pdf(bundle.id), bundle.pages, password)

    def lacks_password(self, bundle: Bundle) -> bool:
        """Return whether a bundle cannot be opened until a person gives its password, as after a restart."""
        return bool(bundle.locked) and not self._passwords.get(bundle.id, self._password)

    def model(self) -> Model:
        """Return the model in use, or raise Conflict."""
        if not (loaded := self._champion.current()):
            raise Conflict("there is no model that can be loaded: see the server's log")
        return loaded.splitter.model

    def write(self, bundle: Bundle, output: NewFolder) -> Result:
        """Write a bundle's parts as they are decided so far, and return their result."""
        source, loaded, result = self.source(bundle), self._champion.current(), result_of(bundle)
        reading = loaded and loaded.splitter.model.card.reading
        route = Route(InputFile(source.pdf), source.password, output, 2 * self._workers.count)
        return route.write(self._workers, self._headed(bundle, result, reading) if reading else result, reading)

    def _headed(self, bundle: Bundle, result: Result, reading: ReadSettings) -> Result:
        """The record has no title or date for a document that a person cut out, nor for any of a locked file."""
        known = set() if bundle.locked else {document["first_page"] for document in bundle.suggested}
        lacking, page_of = [one for one in result.documents if one.first_page not in known], opening_page(bundle)
        pages = [page_of(document.first_page, document.last_page) for document in lacking]
        found = chain.from_iterable(map_pages(self._workers, self.source(bundle), pages, headings_of, reading))
        headed = {one: replace(one, **heading._asdict()) for one, heading in zip(lacking, found, strict=True)}
        return replace(result, documents=tuple(headed.get(document, document) for document in result.documents))

    def _pdf(self, id: str) -> Path:
        copy = self._store.working_copy(id)
        return copy if copy.exists() else self._store.original(id)

    def _enqueue(self, id: str, kind: str) -> None:
        self._queue.put((kind != "job", time.monotonic(), id))  # a program waits for a job

    def _work(self) -> None:
        while True:
            *_, id = self._queue.get()
            try:
                with suppress(_Withdrawn):
                    self._settle(id)
            except Exception:  # such as a full disk: it stays waiting, for the next start
                log.exception("The outcome of %s could not be stored.", id)
            self.progress.pop(id, None)
            self._found.pop(id, None)

    def _settle(self, id: str) -> None:
        self._check_wanted(id)
        try:
            changes = self._split(id)
        except InputRefused as error:
            changes = {"status": "refused", "error": str(error), "locked": isinstance(error, Locked)}
        except Exception as error:
            self._check_wanted(id)
            log.exception("Splitting %s failed.", id)
            changes = {"status": "refused", "error": f"met an unexpected {type(error).__name__}: see the server's log"}
        with self._store.changing() as records:
            self._check_wanted(id)
            records.update(id, **changes)

    def _check_wanted(self, id: str) -> None:
        with self._store.reading() as records:
            bundle = records.find(id)
        if self._stopping.is_set() or not bundle or bundle.status != "waiting":
            raise _Withdrawn

    def _split(self, id: str) -> dict[str, Any]:
        source = self._open(id)
        opened = {
            "status": "ready",
            "pages": source.pages,
            "locked": bool(source.password),
            "warnings": source.warnings,
        }
        if id in self._found:
            loaded, result = self._found[id]
        elif current := self._champion.current():
            loaded, result = current, self._find(id, source, current)
        else:
            return opened | {"documents": [{"first_page": 1, "type": UNKNOWN}]}
        warnings = result.warned(*source.warnings).warnings
        columns = columns_of(result)
        return opened | columns | retyped(columns, self._types.former()) | {"model": loaded.id, "warnings": warnings}

    def _open(self, id: str) -> OpenInput:
        source = open_input(self._workers, InputFile(self._store.original(id)), self._passwords.get(id, self._password))
        with using(self._workers, source):
            if isinstance(source, Container):
                raise InputRefused(f"holds {len(source.members)} file(s), and a job takes one: send it to /v1/split")
            if source.pdf != source.path:
                with source.pdf.open("rb") as content:
                    keep(content, self._store.working_copy(id))
        return source

    def _find(self, id: str, source: OpenInput, loaded: Loaded) -> Result:
        def count(pages: int, total: int) -> None:
            self._check_wanted(id)
            self.progress[id] = self.progress[id][0] + pages, total

        self.progress[id] = 0, source.pages
        result = loaded.splitter.split(self._pdf(id), source.password, progress=count)
        self._champion.record(loaded, result)
        return result

    def _expire(self) -> None:
        while not self._stopping.is_set():
            before = time.time() - JOB_SECONDS
            try:
                for row in self._store.listed("job"):
                    if row["added"] < before and row["status"] != "waiting":
                        self.remove(row["id"])
                self._store.clear_orphans()
            except Exception:
                log.exception("Old jobs could not be cleared.")
            self._stopping.wait(600)
