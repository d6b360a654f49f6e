"""Opens a file in a worker, in such a way that any other worker can read it too."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from docseam.errors import InputRefused
from docseam.pages.limits import check_bytes
from docseam.pages.opening import Input, prepare
from docseam.runtime.files import file_digest
from docseam.runtime.locations import download, is_remote
from docseam.runtime.processes import beat
from docseam.runtime.workers import BYTES_A_PAGE, Workers
from docseam.splitting.result import Stamp, stamp_of, unreadable


@dataclass(frozen=True, kw_only=True)
class OpenInput(Input):
    """Unless `pdf` is `path`, it is a working copy that each machine makes for itself."""

    stamp: Stamp  # from before anything was read
    sha256: str | None

    @property
    def scratch(self) -> Path | None:
        return None if self.pdf == self.path else self.pdf.parent

    def at_hand(self) -> "OpenInput":
        if self.scratch and not self.pdf.exists():
            with FileLock(self.scratch / "lock"):
                if not self.pdf.exists() and _open(self.path, self.scratch, self.password, False).stamp != self.stamp:
                    raise InputRefused("changed while it was being read: try it again")
        return self


def open_input(workers: Workers, path: Path, password: str | None, hashed: bool = False) -> OpenInput:
    """Opening is a task too, since a file can crash or hang its parser."""
    scratch = workers.scratch / os.urandom(8).hex()
    try:
        return workers.submit(_open, path.absolute(), scratch, password, hashed).result()
    except InputRefused:
        workers.discard(scratch)
        raise


@contextmanager
def using(workers: Workers, source: OpenInput) -> Iterator[OpenInput]:
    try:
        yield source
    finally:
        if source.scratch:
            workers.discard(source.scratch)


@contextmanager
def opened(workers: Workers, path: Path, password: str | None) -> Iterator[OpenInput]:
    with using(workers, open_input(workers, path, password)) as source:
        yield source


def _open(path: Path, scratch: Path, password: str | None, hashed: bool) -> OpenInput:
    stamp, local = stamp_of(path), path
    beat(pages=stamp[1] // BYTES_A_PAGE)
    try:
        if is_remote(path):
            check_bytes(stamp[1])
            scratch.mkdir(0o700, parents=True, exist_ok=True)
            local = download(path, scratch / "fetched")
        found = prepare(local, scratch, password)
        sha256 = file_digest(local) if hashed else None
        pdf = path if found.pdf == path else found.pdf.replace(scratch / "copy.pdf")
    except OSError as error:
        raise unreadable(error) from error
    return OpenInput(path, pdf, found.pages, found.password, found.warnings, stamp=stamp, sha256=sha256)
