"""The bundles and decisions under WORKSPACE/review/. No path is stored, so the workspace may move."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from docseam.errors import DocseamError, UsageError
from docseam.runtime.files import write_text

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS bundles (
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
LISTS = ("warnings", "documents", "suggested", "start_chance")
Kind = Literal["review", "job"]
Status = Literal["waiting", "ready", "accepted", "refused"]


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
    model: str | None
    confidence: float | None  # of the least certain document
    flagged: int
    revision: int  # counts the changes, so that a stale tab is noticed
    touched: bool  # by a person
    warnings: list[str]
    documents: list[dict[str, Any]]  # first_page and type, as decided so far
    suggested: list[dict[str, Any]]  # as the model gave them
    start_chance: list[float]

    def spans(self) -> list[tuple[int, int, str]]:
        ends = [document["first_page"] - 1 for document in self.documents[1:]] + [self.pages]
        return [
            (document["first_page"], end, document["type"]) for document, end in zip(self.documents, ends, strict=True)
        ]


class Records:
    """The table, through one connection."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, id: str) -> Bundle | None:
        row = self._db.execute("SELECT * FROM bundles WHERE id = ?", [id]).fetchone()
        return Bundle(**dict(row) | {name: json.loads(row[name]) for name in LISTS}) if row else None

    def get(self, id: str, kind: Kind) -> Bundle:
        bundle = self.find(id)
        if not bundle or bundle.kind != kind:
            raise Missing(f"there is no such {'job' if kind == 'job' else 'bundle'}: it may have been removed")
        return bundle

    def insert(self, id: str, kind: Kind, name: str) -> None:
        values = [id, kind, name, time.time()]
        self._db.execute("INSERT OR REPLACE INTO bundles (id, kind, name, added) VALUES (?, ?, ?, ?)", values)

    def update(self, id: str, **changes: Any) -> None:
        values = {name: json.dumps(value) if name in LISTS else value for name, value in changes.items()}
        columns = ", ".join(f"{name} = :{name}" for name in values)
        self._db.execute(f"UPDATE bundles SET {columns}, revision = revision + 1 WHERE id = :id", values | {"id": id})

    def delete(self, id: str) -> None:
        self._db.execute("DELETE FROM bundles WHERE id = ?", [id])

    def listed(self, kind: Kind) -> list[dict[str, Any]]:
        """Without the long columns. Bundles with flagged documents lead, and then the least certain."""
        query = """SELECT id, name, added, status, error, pages, model, confidence, flagged, revision, touched
            FROM bundles WHERE kind = ? ORDER BY flagged = 0, confidence IS NULL, confidence, added"""
        return [dict(row) for row in self._db.execute(query, [kind])]

    def types(self) -> list[str]:
        query = "SELECT DISTINCT json_extract(value, '$.type') FROM bundles, json_each(documents) WHERE touched"
        return [row[0] for row in self._db.execute(query)]


class Store:
    def __init__(self, folder: Path) -> None:
        self._path, self._files = folder / "review.db", folder / "files"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._files.mkdir(exist_ok=True)
        if not (folder / ".gitignore").exists():
            write_text(folder / ".gitignore", "*\n")
        try:
            with self._connect() as db:
                if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                    raise UsageError(f"{folder} was written by a newer docseam: upgrade to use it")
                db.executescript(f"BEGIN IMMEDIATE; {SCHEMA}; PRAGMA user_version = {FORMAT}; COMMIT")
        except sqlite3.DatabaseError as error:
            raise UsageError(f"{self._path} cannot be used ({error}): restore it, or move {folder} away") from None

    @contextmanager
    def reading(self) -> Iterator[Records]:
        with self._connect() as db:
            yield Records(db)

    @contextmanager
    def changing(self) -> Iterator[Records]:
        """One writer at a time, across processes. On leaving, all is on the disk; after an error, nothing."""
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            yield Records(db)
            db.execute("COMMIT")

    def get(self, id: str, kind: Kind) -> Bundle:
        with self.reading() as records:
            return records.get(id, kind)

    def listed(self, kind: Kind) -> list[dict[str, Any]]:
        with self.reading() as records:
            return records.listed(kind)

    def original(self, id: str) -> Path:
        return self._files / id / "original"

    def working_copy(self, id: str) -> Path:
        """Exists only for an image or a repaired PDF."""
        return self._files / id / "pages.pdf"

    def clear_orphans(self, before: float) -> None:
        """The files of uploads that a crash cut short."""
        with self.changing() as records:
            for folder in self._files.iterdir():
                if folder.stat().st_mtime < before and not records.find(folder.name):
                    self.delete_files(folder.name)

    def delete_files(self, id: str) -> None:
        shutil.rmtree(self._files / id, ignore_errors=True)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=120, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            yield db
