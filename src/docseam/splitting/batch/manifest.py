"""The record of which inputs are done: a folder with a file of one JSON line for each.

A row is written whole, after the parts, by whoever wrote those. So there is nothing to merge, lock or load.
"""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from docseam.parts.naming import MANIFEST
from docseam.runtime.files import digest
from docseam.runtime.locations import is_remote, read_whole, remove, write_whole
from docseam.splitting.opening import stamp_of

Row = dict[str, Any]
_COLUMNS = ("file", "status", "error", "sha256", "pages")  # in every row, so that all rows make one table


class Manifest(NamedTuple):
    folder: Path  # that holds it

    def read(self, *key: object) -> Row:
        """Return a row, or an empty one if there is none that is whole."""
        return _read(self._file(key))

    def write(self, row: Row, *key: object) -> Path:
        """Write a row, all of it or nothing, and return its file."""
        row = dict.fromkeys(_COLUMNS) | {"warnings": [], "documents": []} | row | {"time": now()}
        write_whole(file := self._file(key), f"{storable(json.dumps(row, ensure_ascii=False))}\n".encode())
        return file

    def remove(self, *key: object) -> None:
        """Remove a row, if it is there."""
        remove(self._file(key))

    def rows(self) -> Iterator[Row]:
        """Yield every row, in no order."""
        return filter(None, map(_read, (self.folder / MANIFEST).glob("*.jsonl")))

    def _file(self, key: tuple[object, ...]) -> Path:
        return self.folder / MANIFEST / f"{digest(*map(str, key))[:32]}.jsonl"


def mark_of(path: Path) -> str:
    """Return what changes whenever an input may have. Unlike a file's date, its time of change cannot be set."""
    _, size, version = stamp_of(path)
    return f"{size} {version}" if is_remote(path) else f"{size} {version} {path.stat().st_ctime_ns}"


def storable(text: str) -> str:
    """Return the text as a row holds it: a file name that is not UTF-8 must not spoil the table."""
    return text.encode(errors="replace").decode()


def now() -> str:
    """Return the time in UTC, as rows give it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _read(file: Path) -> Row:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        if isinstance(row := json.loads(read_whole(file)), dict):
            return row
    return {}
