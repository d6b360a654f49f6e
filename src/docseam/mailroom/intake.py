"""Splits stored uploads in the background. What a crash interrupts is taken up at the next start."""

import hashlib
import logging
import queue
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from docseam.errors import InputRefused
from docseam.mailroom.champion import Champion
from docseam.mailroom.disk import keep
from docseam.mailroom.store import Bundle, Conflict, Kind, Store
from docseam.pages.opening import Input
from docseam.runtime.workers import Workers
from docseam.splitting.opening import opened

log = logging.getLogger("docseam")
JOB_SECONDS = 24 * 3600


class _Withdrawn(Exception):
    """The file was removed while it was being split."""


class Intake:
    def __init__(self, store: Store, champion: Champion, workers: Workers, password: str | None) -> None:
        self._store, self._champion, self._workers, self._password = store, champion, workers, password
        self._queue: queue.PriorityQueue[tuple[bool, float, str]] = queue.PriorityQueue()
        self._stopping = threading.Event()
        self._passwords: dict[str, str] = {}
        self.progress: dict[str, tuple[int, int]] = {}  # pages done, of how many

    def start(self) -> None:
        for kind in ("job", "review"):
            for row in sorted(self._store.listed(kind), key=lambda row: row["added"]):
                if row["status"] == "waiting":
                    self._enqueue(row["id"], kind)
        # Daemons, since one that waits for a stopped worker would keep the process alive.
        for loop in [self._expire] + [self._work] * (2 * self._workers.count):
            threading.Thread(target=loop, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def add(self, content: BinaryIO, name: str, kind: Kind, password: str | None = None) -> tuple[str, bool]:
        """The id, and whether the file is new. A bundle is known by its bytes, so adding it again loses nothing."""
        id = secrets.token_hex(16) if kind == "job" else _digest(content)
        if not self._store.original(id).exists():
            keep(content, self._store.original(id))
        with self._store.changing() as records:
            known = records.find(id)
            if known and known.status != "refused":
                return id, False
            records.insert(id, kind, name)
        if password:
            self._passwords[id] = password
        self._enqueue(id, kind)
        return id, True

    def split_again(self, ids: list[str]) -> None:
        with self._store.changing() as records:
            for id in ids:
                if (bundle := records.find(id)) and not bundle.touched:
                    records.update(id, status="waiting")
        for id in ids:
            self._enqueue(id, "review")

    def remove(self, id: str) -> None:
        with self._store.changing() as records:
            records.delete(id)
        self.forget(id)

    def forget(self, id: str) -> None:
        """Clear away what a deleted record leaves."""
        self._passwords.pop(id, None)
        self._store.delete_files(id)

    def source(self, bundle: Bundle) -> Input:
        """The bundle's pages, for drawing or copying."""
        if bundle.status in ("waiting", "refused"):
            raise Conflict(f"{bundle.name} {bundle.error or 'is still being split: try again when it is done'}")
        password = self._passwords.get(bundle.id, self._password) if bundle.locked else None
        if bundle.locked and not password:
            raise Conflict(f"{bundle.name} needs a password: start the server with --password-file FILE")
        return Input(self._store.original(bundle.id), self._pdf(bundle.id), bundle.pages, password)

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

    def _settle(self, id: str) -> None:
        self._check_wanted(id)
        try:
            changes = self._split(id)
        except InputRefused as error:
            changes = {"status": "refused", "error": str(error)}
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
        with opened(self._workers, self._store.original(id), self._passwords.get(id, self._password)) as source:
            if source.pdf != source.path:
                with source.pdf.open("rb") as content:
                    keep(content, self._store.working_copy(id))
        found = {"status": "ready", "pages": source.pages, "locked": bool(source.password), "warnings": source.warnings}
        loaded = self._champion.current()
        if not loaded:
            return found | {"documents": [{"first_page": 1, "type": "unknown"}]}

        def count(pages: int, total: int) -> None:
            self._check_wanted(id)
            self.progress[id] = self.progress[id][0] + pages, total

        self.progress[id] = 0, source.pages
        result = loaded.splitter.split(self._pdf(id), source.password, progress=count)
        self._champion.record(loaded, result)
        return found | {
            "model": loaded.id,
            "confidence": min(document.confidence for document in result.documents),
            "flagged": sum(document.needs_review for document in result.documents),
            "documents": [{"first_page": document.first_page, "type": document.type} for document in result.documents],
            "suggested": result.to_json()["documents"],
            "start_chance": result.start_chance,
        }

    def _expire(self) -> None:
        while not self._stopping.is_set():
            before = time.time() - JOB_SECONDS
            try:
                for row in self._store.listed("job"):
                    if row["added"] < before and row["status"] != "waiting":
                        self.remove(row["id"])
                self._store.clear_orphans(before)
            except Exception:
                log.exception("Old jobs could not be cleared.")
            self._stopping.wait(600)


def _digest(content: Any) -> str:
    digest = hashlib.file_digest(content, "sha256").hexdigest()[:16]
    content.seek(0)
    return digest
