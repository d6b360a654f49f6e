"""Lists the files to split, each with a place for its parts that no other has."""

import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from docseam.errors import UsageError
from docseam.pages.opening import SUFFIXES
from docseam.runtime.locations import entries, is_remote, reaching
from docseam.splitting.result import folder_name, unreadable

MANIFEST, REPLACED = "_manifest", "_replaced"  # docseam's own, in the output folder
NOTHING = "holds no PDF, TIFF, JPEG or PNG file: check the folder's name"


class Listed(NamedTuple):
    path: Path
    place: Path  # of its parts, relative to the output folder
    problem: str = ""


def list_inputs(paths: Sequence[Path], out: Path | None = None) -> Iterator[Listed]:
    """Folders are walked lazily, in order of name, and mirrored. `out` is skipped."""
    skipped = frozenset([_real(out)] if out else [])
    given = [(path, _is_folder(path)) for path in paths]
    for path, folder in given:
        if folder and _real(path) in skipped:
            raise UsageError(f"parts written to {out} would be taken for inputs: choose another folder with --out")
    if len(given) == 1 and given[0][1]:
        return _or_nothing(paths[0], Path(), _walk(paths[0], Path(), skipped))
    return _given(given, skipped)


def _given(given: Iterable[tuple[Path, bool]], skipped: frozenset[str]) -> Iterator[Listed]:
    with closing(_Names(Path())) as names:
        for path, folder in given:
            if folder:
                place = names.claim(_real(path).rpartition("/")[2] or "files")
                yield from _or_nothing(path, place, _walk(path, place, skipped))
            else:
                yield Listed(path, names.claim(folder_name(path)))


def _or_nothing(folder: Path, place: Path, found: Iterator[Listed]) -> Iterator[Listed]:
    yield next(found, Listed(folder, place, NOTHING))
    yield from found


def _walk(folder: Path, under: Path, skipped: frozenset[str]) -> Iterator[Listed]:
    skipped |= {_real(folder)}  # a link may lead back here
    with closing(_Names(under)) as names:
        try:
            listed = names.sorted(entry for entry in entries(folder) if _wanted(*entry))
        except OSError as error:
            yield Listed(folder, under, str(unreadable(error)))
            return
        for name, is_folder in listed:
            path = folder / name
            if not is_folder:
                yield Listed(path, names.claim(folder_name(path)))
            elif (real := _real(path)) not in skipped and not _real(folder).startswith(f"{real}/"):
                yield from _walk(path, names.claim(name), skipped)


def _wanted(name: str, is_folder: bool) -> bool:
    return name[:1] not in ("", ".") and (is_folder or os.path.splitext(name)[1].lower() in SUFFIXES)  # noqa: PTH122


def _is_folder(path: Path) -> bool:
    try:
        with reaching(path):
            return path.is_dir()
    except OSError:  # opening it will name the cause
        return False


def _real(path: Path) -> str:
    return (str(path) if is_remote(path) else os.path.realpath(path)).rstrip("/")


class _Names:
    """One folder's names, in a temporary database that spills to disk: a million need no more memory than a few."""

    def __init__(self, under: Path) -> None:
        self._under = under
        self._store = sqlite3.connect("", check_same_thread=False)
        self._store.executescript("""
            CREATE TABLE listed (name BLOB, folder, PRIMARY KEY (name, folder)) WITHOUT ROWID;
            CREATE TABLE taken (name BLOB PRIMARY KEY, uses) WITHOUT ROWID""")
        self.close = self._store.close
        for name in (MANIFEST, REPLACED) if under == Path() else ():
            self.claim(name)

    def sorted(self, found: Iterable[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
        rows = ((os.fsencode(name), folder) for name, folder in found)
        self._store.executemany("INSERT OR IGNORE INTO listed VALUES (?, ?)", rows)
        listed = self._store.execute("SELECT * FROM listed ORDER BY name, folder")
        return ((os.fsdecode(name), folder) for name, folder in listed)

    def claim(self, stem: str) -> Path:
        """Names that differ only in case or in how an accent is written are one name on some disks."""
        name = stem
        while self._use(name) > 1:
            name = f"{stem}_{self._use(f'{stem}/') + 1}"  # no name has a slash, so that one counts the tries
        return self._under / name

    def _use(self, name: str) -> int:
        key = os.fsencode(unicodedata.normalize("NFC", name).casefold())
        query = "INSERT INTO taken VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET uses = uses + 1"
        self._store.execute(query, [key])
        return int(self._store.execute("SELECT uses FROM taken WHERE name = ?", [key]).fetchone()[0])
