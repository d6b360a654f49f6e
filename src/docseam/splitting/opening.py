"""Opens an input in a worker, in such a way that any other worker can read it too."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from docseam.errors import InputRefused, TryAgain
from docseam.pages.limits import check_bytes
from docseam.pages.opening import Input, prepare
from docseam.runtime.files import file_digest
from docseam.runtime.locations import download, is_remote, version_of
from docseam.runtime.processes import beat
from docseam.runtime.workers import BYTES_A_PAGE, Workers
from docseam.splitting.unpacking import WHOLE, is_container, unpack

Stamp = tuple[Path, int, str]  # a file, its size and its version
CHANGED = "changed while it was being split: split it again"


class Member(NamedTuple):
    """A file inside a ZIP archive or an e-mail."""

    name: str
    problem: InputRefused | None  # why it could not be unpacked
    unpacked: Path  # where it lies on each machine that has unpacked the container
    stamp: Stamp  # of the container


class Container(NamedTuple):
    members: tuple[Member, ...]
    folder: Path  # holds the members, until it is discarded


class InputFile(NamedTuple):
    path: Path  # of the file, or of the container that holds it
    member: Member | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member.name}" if self.member else str(self.path)

    def absolute(self) -> InputFile:
        """Return the same file by its absolute path."""
        return self._replace(path=self.path.absolute())


@dataclass(frozen=True, kw_only=True)
class OpenInput(Input):
    """Unless `pdf` is `path`, it is a working copy that each machine makes for itself."""

    file: InputFile
    offered: str | None = field(repr=False)  # the password that was given, which only the container may need
    stamp: Stamp  # from before anything was read
    sha256: str | None

    @property
    def scratch(self) -> Path | None:
        """Return the folder of the working copy, if there is one."""
        return None if self.pdf == self.path else self.pdf.parent

    def at_hand(self) -> OpenInput:
        """Return this input once its PDF is on this machine."""
        if self.scratch and not self.pdf.exists():
            with FileLock(self.scratch / "lock"):
                if not self.pdf.exists():
                    _open(self.file, self.scratch, self.offered, False)
                    check_unchanged(self.stamp)
        return self


def open_input(workers: Workers, file: InputFile, password: str | None, hashed: bool = False) -> OpenInput | Container:
    """Return the opened input, or its members. Opening is a task too, since a file can crash or hang its parser."""
    scratch = workers.scratch / os.urandom(8).hex()
    try:
        return workers.submit(_open, file.absolute(), scratch, password, hashed).result()
    except InputRefused:
        workers.discard(scratch)
        raise


@contextmanager
def using(workers: Workers, found: OpenInput | Container) -> Iterator[None]:
    """Remove the working copies afterwards."""
    try:
        yield
    finally:
        if folder := found.folder if isinstance(found, Container) else found.scratch:
            workers.discard(folder)


def stamp_of(path: Path) -> Stamp:
    """Return what tells whether a file has changed, or raise InputRefused."""
    try:
        return path.absolute(), *version_of(path)
    except OSError as error:
        raise unreadable(error) from error


def check_unchanged(stamp: Stamp) -> None:
    """Raise TryAgain if the file is not as it was."""
    if stamp != stamp_of(stamp[0]):
        raise TryAgain(CHANGED)


def unreadable(error: OSError) -> InputRefused:
    """Return the refusal of an input that the system cannot read."""
    if isinstance(error, FileNotFoundError):
        return InputRefused("does not exist: check the name and the folder")
    return TryAgain(f"cannot be read ({error.strerror or error}): check its permissions, and its disk or server")


def _open(file: InputFile, scratch: Path, password: str | None, hashed: bool) -> OpenInput | Container:
    path, member = file
    stamp = member.stamp if member else stamp_of(path)
    beat(pages=stamp[1] // BYTES_A_PAGE)
    try:
        local = _copy_of(member, scratch, password) if member else _fetched(stamp, scratch)
        if not member and is_container(local):
            scratch.mkdir(0o700, parents=True, exist_ok=True)
            listed = enumerate(unpack(local, scratch, password))
            return Container(tuple(Member(*found, scratch / str(number), stamp) for number, found in listed), scratch)
        found = prepare(local, scratch, password)
        sha256 = file_digest(local) if hashed else None
        pdf = path if found.pdf == path else found.pdf.replace(scratch / "copy.pdf")
    except OSError as error:
        raise unreadable(error) from error
    opened = path, pdf, found.pages, found.password, found.warnings
    return OpenInput(*opened, file=file, offered=password, stamp=stamp, sha256=sha256)


def _fetched(stamp: Stamp, scratch: Path) -> Path:
    path, size, _ = stamp
    if not is_remote(path):
        return path
    check_bytes(size)
    scratch.mkdir(0o700, parents=True, exist_ok=True)
    return download(path, scratch / "fetched")


def _copy_of(member: Member, scratch: Path, password: str | None) -> Path:
    """Another machine, or a later call, first unpacks the container for itself."""
    if member.problem:
        raise member.problem
    folder = member.unpacked.parent
    for private in (folder, scratch):
        private.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / WHOLE).exists():
            unpack(_fetched(member.stamp, folder), folder, password)
            check_unchanged(member.stamp)
    return Path(shutil.copyfile(member.unpacked, scratch / "member"))
