"""The record of what is in an output folder: a file of one JSON line for each input.

A row is written whole, after the parts, by whoever wrote those. So there is nothing to merge, lock or load.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from docseam.runtime.files import digest
from docseam.runtime.locations import is_remote, read_whole, remove, versions_in, write_whole
from docseam.splitting.batch.inputs import MANIFEST, REPLACED
from docseam.splitting.documents import Document
from docseam.splitting.result import Result, stamp_of
from docseam.splitting.writing import Target


@dataclass(frozen=True)
class Entry:
    """One input's row."""

    out: Path
    overwrite: bool
    model: str
    model_version: str
    path: Path
    place: Path

    @property
    def folder(self) -> Path:
        return self.out / self.place.as_posix()

    def mark(self) -> str:
        """Changes whenever the input may have. Unlike a file's date, the time of its last change cannot be set."""
        _, size, version = stamp_of(self.path)
        return f"{size} {version}" if is_remote(self.path) else f"{size} {version} {self.path.stat().st_ctime_ns}"

    def finished(self, **same: str | None) -> Result | None:
        """The earlier result, if it has these values, came from this model, and its parts are as they were written."""
        row = self._earlier
        if self.overwrite or any(row.get(key) != value for key, value in same.items()):
            return None
        with suppress(OSError, KeyError, TypeError):
            present = versions_in(self.folder).values()
            if row["model_version"] == self.model_version and set(row["parts"]) <= set(present):
                found = (Document.from_json(each) for each in row["documents"])
                stamp = stamp_of(self.path)
                return Result(row["file"], row["pages"], tuple(row["warnings"]), (*found,), stamp=stamp, skipped=True)
        return None

    def target(self) -> Target:
        ours = self._earlier.get("file") == _encoded(str(self.path)).decode()
        attic = self.out / REPLACED / self.place.as_posix() / f"{_now().replace(':', '')}-{os.urandom(3).hex()}"
        return Target(self.folder, self.overwrite, frozenset(self._earlier["parts"] if ours else ()), attic)

    def record(self, result: Result, sha256: str | None, mark: str) -> None:
        names = {part.name for part in result.parts()}
        parts = [version for name, version in versions_in(self.folder).items() if name in names]
        found = result.written(self.place, ()).to_json()
        self._write(self._file(), found | {"sha256": sha256, "mark": mark, "parts": sorted(parts)})
        self.clear_refusal()

    def record_refusal(self, error: str) -> None:
        """In a row of its own, since parts from before may still be there."""
        with suppress(OSError):  # the disk may be the very cause
            self._write(self._file(self.path), {"status": "refused", "error": error})

    def clear_refusal(self) -> None:
        with suppress(OSError):
            remove(self._file(self.path))

    @cached_property
    def _earlier(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            if isinstance(row := json.loads(read_whole(self._file())), dict) and isinstance(row.get("parts"), list):
                return row
        return {}

    def _file(self, *more: Path) -> Path:
        return self.out / MANIFEST / f"{digest(*map(str, (self.place, *more)))[:32]}.jsonl"

    def _write(self, file: Path, values: dict[str, Any]) -> None:
        row: dict[str, Any] = dict.fromkeys(("file", "status", "error", "sha256", "pages"))
        row |= {"warnings": [], "documents": []} | values
        row |= {"file": str(self.path), "model": self.model, "model_version": self.model_version, "time": _now()}
        write_whole(file, _encoded(json.dumps(row, ensure_ascii=False) + "\n"))


def _encoded(text: str) -> bytes:
    """A file name that is not UTF-8 must not spoil the table."""
    return text.encode(errors="replace")


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
