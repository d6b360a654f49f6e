"""Lists the files to split, each with a place for its parts that no other has."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from docseam.errors import UsageError
from docseam.parts.naming import MANIFEST, REPLACED, folded, safe_name, shortened
from docseam.runtime.files import is_litter
from docseam.runtime.locations import entries, is_remote, reaching, unaddressable
from docseam.splitting.opening import Container, InputFile, Member, unreadable

_RECORDS = re.compile(rf"/{MANIFEST}/[0-9a-f]{{32}}\.\w+$|/{REPLACED}/.+\.pdf\.old$")  # in an earlier output folder
NOTHING = "holds no PDF or other file: check the folder's name"


class Listed(NamedTuple):
    path: Path
    place: Path  # of its parts, relative to the output folder
    problem: str = ""
    member: Member | None = None

    @property
    def file(self) -> InputFile:
        """Return the file, or the member of it, that is listed."""
        return InputFile(self.path, self.member)


def list_inputs(paths: Sequence[Path], out: Path | None = None, *written: Path) -> Iterator[Listed]:
    """Yield every file that is not litter, `out` or otherwise `written`. Folders are walked lazily, and mirrored."""
    skipped = frozenset(map(_real, [out, *written] if out else written))
    given = [(path, _is_folder(path)) for path in paths]
    for path, folder in given:
        if folder and _real(path) in skipped:
            raise UsageError(f"parts written to {out} would be taken for inputs: choose another folder with --out")
    if len(given) == 1 and given[0][1]:
        return _or_nothing(paths[0], Path(), _walk(paths[0], Path(), skipped))
    return _given(given, skipped)


def list_members(listed: Listed, container: Container) -> list[Listed]:
    """Return a container's members, each with a place directly below the container's."""
    with closing(_Names(listed.place)) as names:
        return [Listed(listed.path, names.claim(_stem(member)), "", member) for member in container.members]


def folder_name(path: Path) -> str:
    """Return the name of the folder for a file's parts."""
    return path.stem.strip(". ") or "file"


def _stem(member: Member) -> str:
    return safe_name(re.sub(r"\.\w{1,5}$", "", member.name), 120) or "file"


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
    skipped |= {here := _real(folder)}  # a link may lead back here
    with closing(_Names(under)) as names:
        try:
            listed = names.sorted(filter(_is_input, entries(folder)))
        except OSError as error:
            yield Listed(folder, under, str(unreadable(error)))
            return
        for name, is_folder in listed:
            path = folder / name
            if is_remote(folder) and (fault := unaddressable(name)):
                yield Listed(folder, names.claim("unaddressable"), f"holds a key that is left out: {fault}")
            elif not is_folder:
                if f"{here}/{name}" not in skipped and not _RECORDS.search(f"{here}/{name}"):
                    yield Listed(path, names.claim(folder_name(path)))
            elif (real := _real(path)) not in skipped and not here.startswith(f"{real}/"):
                yield from _walk(path, names.claim(name), skipped)


def _is_input(entry: tuple[str, bool]) -> bool:
    """An object store also lists a folder's own marker, and takes keys such as a//b and a/../b."""
    name, is_folder = entry
    return is_folder if name in ("", ".", "..") else not is_litter(name)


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
        """Return a place with this name, or with a number after it if the name is taken."""
        name = stem
        while self._use(name) > 1:
            name = f"{shortened(stem)}_{self._use(f'{stem}/') + 1}"  # no name has a slash, so that one counts the tries
        return self._under / name

    def _use(self, name: str) -> int:
        key = os.fsencode(folded(name))
        query = "INSERT INTO taken VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET uses = uses + 1"
        self._store.execute(query, [key])
        return int(self._store.execute("SELECT uses FROM taken WHERE name = ?", [key]).fetchone()[0])
