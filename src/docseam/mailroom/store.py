"""The bundles and decisions under WORKSPACE/review/. No path is stored, so the workspace may move."""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from docseam.errors import DocseamError, UsageError
from docseam.mailroom.arrivals import Arrival
from docseam.mailroom.disk import private_folder

# Each step leads to the next format, whose number is the database's `user_version`.
FIRST = """
CREATE TABLE bundles (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    added REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',
    error TEXT,
    pages INTEGER NOT NULL DEFAULT 0,
    locked INTEGER NOT NULL DEFAULT 0,
    model TEXT,
    confidence REAL,
    flagged INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    touched INTEGER NOT NULL DEFAULT 0,
    warnings TEXT NOT NULL DEFAULT '[]',
    documents TEXT NOT NULL DEFAULT '[]',
    suggested TEXT NOT NULL DEFAULT '[]',
    start_chance TEXT NOT NULL DEFAULT '[]'
)"""
SECOND = """
ALTER TABLE bundles ADD COLUMN model_name TEXT;
ALTER TABLE bundles ADD COLUMN checked TEXT NOT NULL DEFAULT '[]';
ALTER TABLE bundles ADD COLUMN turns TEXT NOT NULL DEFAULT '[]';
CREATE TABLE deliveries (
    id TEXT NOT NULL,
    outbox TEXT NOT NULL,
    file TEXT NOT NULL,
    place TEXT NOT NULL,
    content TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (outbox, place, content)
);
CREATE INDEX by_bundle ON deliveries (id);
CREATE INDEX owed ON deliveries (outbox) WHERE NOT done"""
STEPS = (FIRST, SECOND)
DELIVERY = (
    "(SELECT CASE min(done) WHEN 0 THEN 'due' WHEN 1 THEN 'done' END FROM deliveries WHERE id = bundles.id) AS delivery"
)
LISTS = ("warnings", "documents", "suggested", "start_chance", "checked", "turns")
_ID = re.compile(r"[0-9a-f]{16}|[0-9a-f]{32}")
_OWN_FILE = re.compile(r"original|pages\.pdf|terms-\d+\.npy|\.[0-9a-f]{32}\.tmp")
Kind = Literal["review", "job"]
Status = Literal["waiting", "ready", "accepted", "refused"]
# Where a type is from, unless it is as the model split it: the model's proposal after a person's cut, a person's choice
# in the bundle, or the name of a group.
State = Literal["proposed", "confirmed", "group"]
UNKNOWN = "unknown"


class Missing(DocseamError):
    """No such bundle, job or page."""


class Conflict(DocseamError):
    """The request does not fit the state that the bundle is in by now."""


@dataclass(frozen=True)
class Bundle:
    id: str
    kind: Kind
    name: str
    added: float
    status: Status
    error: str | None
    pages: int
    locked: bool  # opens only with a password, which is never stored
    model: str | None  # a hash of its files
    model_name: str | None
    confidence: float | None  # of the least certain document
    flagged: int
    revision: int  # counts the changes, so that a stale tab is noticed
    touched: bool  # by a person
    warnings: list[str]
    documents: list[dict[str, Any]]  # first_page, type and perhaps a State, as decided so far
    suggested: list[dict[str, Any]]  # as the model gave them
    start_chance: list[float]
    checked: list[int]  # pages whose seam a person has confirmed
    turns: list[int]
    delivery: Literal["due", "done"] | None  # only for a file from the inbox

    def spans(self) -> list[tuple[int, int, str]]:
        """Return each document's first page, last page and type, as decided so far."""
        ends = [document["first_page"] - 1 for document in self.documents[1:]] + [self.pages]
        return [
            (document["first_page"], end, document["type"]) for document, end in zip(self.documents, ends, strict=True)
        ]

    def teaching(self) -> list[bool]:
        """Return which of the documents are labels: all once it is accepted, and until then those named in a group."""
        return [self.status == "accepted" or document.get("state") == "group" for document in self.documents]


class Records:
    """The table, through one connection."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, id: str) -> Bundle | None:
        """Return a bundle or a job, or None."""
        row = self._db.execute(f"SELECT *, {DELIVERY} FROM bundles WHERE id = ?", [id]).fetchone()
        return _bundle(row) if row else None

    def opened(self) -> list[Bundle]:
        """Return the bundles that have documents, the oldest first."""
        query = f"SELECT *, {DELIVERY} FROM bundles WHERE kind = 'review' AND status IN ('ready', 'accepted')"
        return [_bundle(row) for row in self._db.execute(f"{query} ORDER BY added")]

    def get(self, id: str, kind: Kind) -> Bundle:
        """Return a bundle or a job, or raise Missing."""
        bundle = self.find(id)
        if not bundle or bundle.kind != kind:
            raise Missing(f"there is no such {'job' if kind == 'job' else 'bundle'}: it may have been removed")
        return bundle

    def insert(self, id: str, kind: Kind, name: str) -> None:
        """Add a record that waits to be split."""
        values = [id, kind, name, time.time()]
        self._db.execute("INSERT OR REPLACE INTO bundles (id, kind, name, added) VALUES (?, ?, ?, ?)", values)

    def update(self, id: str, **changes: Any) -> None:
        """Change some columns, which makes a new revision."""
        values = {name: json.dumps(value) if name in LISTS else value for name, value in changes.items()}
        columns = ", ".join(f"{name} = :{name}" for name in values)
        self._db.execute(f"UPDATE bundles SET {columns}, revision = revision + 1 WHERE id = :id", values | {"id": id})

    def delete(self, id: str) -> None:
        """Remove a record, and any delivery that waits for it."""
        self._db.execute("DELETE FROM bundles WHERE id = ?", [id])
        self._db.execute("DELETE FROM deliveries WHERE id = ?", [id])

    def listed(self, kind: Kind) -> list[dict[str, Any]]:
        """Return all without their long columns. Bundles with flagged documents lead, and then the least certain."""
        query = f"""SELECT id, name, added, status, error, pages, locked, model, confidence, flagged, revision, touched,
            {DELIVERY} FROM bundles WHERE kind = ? ORDER BY flagged = 0, confidence IS NULL, confidence, added"""
        return [dict(row) for row in self._db.execute(query, [kind])]

    def types(self) -> list[str]:
        """Return the types in the bundles that a person has touched."""
        query = "SELECT DISTINCT json_extract(value, '$.type') FROM bundles, json_each(documents) WHERE touched"
        return [row[0] for row in self._db.execute(query)]

    def owe(self, id: str, outbox: str, arrival: Arrival) -> None:
        """Note that a bundle came from the inbox, and is to be delivered."""
        query = "INSERT OR REPLACE INTO deliveries (id, outbox, file, place, content) VALUES (?, ?, ?, ?, ?)"
        self._db.execute(query, [id, outbox, *arrival])

    def deliverable(self, outbox: str) -> dict[Arrival, tuple[str, int]]:
        """Return the arrivals whose bundles need no more review, each with the bundle's id and revision."""
        query = """SELECT file, place, content, id, revision FROM deliveries JOIN bundles USING (id)
            WHERE outbox = ? AND NOT done
            AND (status = 'accepted' OR (status = 'ready' AND model IS NOT NULL AND NOT flagged AND NOT touched))"""
        return {Arrival(*row[:3]): (row["id"], row["revision"]) for row in self._db.execute(query, [outbox])}

    def settle(self, outbox: str, arrival: Arrival) -> None:
        """Note that an arrival is delivered."""
        query = "UPDATE deliveries SET done = 1 WHERE outbox = ? AND place = ? AND content = ?"
        self._db.execute(query, [outbox, arrival.place, arrival.content])

    def refusal_of(self, outbox: str, arrival: Arrival) -> str | None:
        """Return the id under which an arrival's refusal is shown, if it is."""
        query = """SELECT id FROM deliveries JOIN bundles USING (id)
            WHERE outbox = ? AND place = ? AND content = ? AND status = 'refused'"""
        row = self._db.execute(query, [outbox, arrival.place, arrival.content]).fetchone()
        return row["id"] if row else None


def _bundle(row: sqlite3.Row) -> Bundle:
    return Bundle(**dict(row) | {name: json.loads(row[name]) for name in LISTS})


class Store:
    def __init__(self, folder: Path) -> None:
        self._path, self._files = folder / "review.db", folder / "files"
        if not self._path.exists():
            private_folder(folder)
        try:
            with self._connect() as db:
                db.execute("BEGIN IMMEDIATE")
                self._migrate(db)
                db.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{self._path} cannot be used ({error}): restore it, or move {folder} away") from None

    def _migrate(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        tables = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if "bundles" not in tables if version else tables:
            raise UsageError(f"{self._path} is not docseam's, so it is left alone: choose another --workspace")
        if version > len(STEPS):
            raise UsageError(f"{self._path} was written by a newer docseam: upgrade to use it")
        for number, step in enumerate(STEPS[version:], version + 1):
            for statement in (*step.split(";"), f"PRAGMA user_version = {number}"):
                db.execute(statement)

    @contextmanager
    def reading(self) -> Iterator[Records]:
        """Yield the records, to be read only."""
        with self._connect() as db:
            yield Records(db)

    @contextmanager
    def changing(self) -> Iterator[Records]:
        """Yield the records to one writer at a time. On leaving, all is on the disk; after an error, nothing."""
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            yield Records(db)
            db.execute("COMMIT")

    def get(self, id: str, kind: Kind) -> Bundle:
        """Return a bundle or a job, or raise Missing."""
        with self.reading() as records:
            return records.get(id, kind)

    def listed(self, kind: Kind) -> list[dict[str, Any]]:
        """Return the bundles or the jobs, in the queue's order."""
        with self.reading() as records:
            return records.listed(kind)

    def original(self, id: str) -> Path:
        """Return where the file lies, as it was received."""
        return self._files / id / "original"

    def working_copy(self, id: str) -> Path:
        """Return where the PDF lies that was made of an image or a damaged file."""
        return self._files / id / "pages.pdf"

    def terms(self, id: str, page: int) -> Path:
        """Return where the terms lie by which a page is grouped."""
        return self._files / id / f"terms-{page}.npy"

    def clear_orphans(self) -> None:
        """Remove the files that a crash left without a record."""
        with self.changing() as records:
            for folder in self._files.glob("*/"):
                if _ID.fullmatch(folder.name) and not records.find(folder.name):
                    self.delete_files(folder.name)

    def delete_files(self, id: str) -> None:
        """Remove a record's own files, and their folder if it holds no others."""
        with suppress(OSError):
            for file in (self._files / id).iterdir():
                if _OWN_FILE.fullmatch(file.name):
                    file.unlink()
            (self._files / id).rmdir()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=120, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            yield db
