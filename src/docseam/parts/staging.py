"""Make a folder of parts appear all at once or not at all."""

import errno
import filecmp
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock

from docseam.errors import InputRefused, TryAgain

PART_MARK = "/DocseamPart"  # in each part's trailer: a name such as 2024_tax.pdf proves nothing
PART_NAME = re.compile(r"\d{3,}_.+\.pdf")
LITTER = {".DS_Store", "Thumbs.db"}  # left by merely looking at a folder
RETIRED = ".old"  # added to a replaced part's name, so that nothing takes it for a current one
_TRIES = 100  # each one lost means that another run ended at that very moment


@contextmanager
def staged(
    folder: Path, overwrite: bool = False, original: Path | None = None, attic: Callable[[], Path | None] = lambda: None
) -> Iterator[Path]:
    """Yield a hidden folder that becomes `folder` on a clean exit. The input, `original`, is never replaced.

    If `attic` then names a place, other parts that `folder` holds move there.
    """
    with writing_to(folder), hidden_beside(real := Path(os.path.realpath(folder))) as stage:
        yield stage
        with _holding(stage.with_name("publishing.lock")):  # replacing a folder takes two renames
            _publish(stage, real, overwrite, original, attic)


@contextmanager
def hidden_beside(folder: Path) -> Iterator[Path]:
    """Yield a new hidden folder on the same disk. It is removed afterwards, or after a kill by the next run."""
    clear_dead_runs(folder)
    runs = _runs(folder)
    stage = runs / f"{secrets.token_hex(6)}.new"
    try:
        with _holding(stage.with_suffix(".lock")):
            stage.mkdir()
            yield stage
    finally:
        with suppress(OSError):
            runs.rmdir()


@contextmanager
def drafting(stage: Path) -> Iterator[Path]:
    """Yield a folder whose files then move to `stage`. A worker that was given up for dead may still be writing."""
    own = stage.with_suffix(".draft") / secrets.token_hex(6)
    own.mkdir(parents=True)
    yield own
    for path in list(own.iterdir()):
        path.replace(stage / path.name)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a failure to write into a refusal that names the folder."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space" if full else "check that folder"
        raise TryAgain(
            f"its parts could not be written to {folder} ({error.strerror or error}): "
            f"{remedy}, or choose another with --out"
        ) from error


def clear_dead_runs(folder: Path) -> None:
    """Remove what killed runs staged for a folder. A run holds its lock just as long as it lives."""
    runs = _runs(Path(os.path.realpath(folder)))
    with suppress(OSError):
        for lock in {left.with_suffix(".lock") for left in runs.iterdir()}:
            with suppress(OSError), FileLock(lock, timeout=0):
                _clear(lock)
        runs.rmdir()


def _runs(folder: Path) -> Path:
    """One for each folder, so that finding what dead runs left needs no listing of a large batch's folders."""
    return folder.parent / f".docseam-{hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:16]}"


@contextmanager
def _holding(lock: Path) -> Iterator[None]:
    """Hold a lock, and clear it before it is let go: afterwards it may be another run's."""
    with _acquired(lock):
        try:
            yield
        finally:
            _clear(lock)


def _acquired(lock: Path) -> AcquireReturnProxy:
    """Until the lock lies in its folder, another run may find that empty and remove it."""
    for _ in range(_TRIES):
        with suppress(FileNotFoundError, FileExistsError):
            return FileLock(lock).acquire()
    return FileLock(lock).acquire()


def _clear(lock: Path) -> None:
    for suffix in (".draft", ".new", ".old"):
        shutil.rmtree(lock.with_suffix(suffix), ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


def _publish(
    stage: Path, folder: Path, overwrite: bool, original: Path | None, attic_now: Callable[[], Path | None]
) -> None:
    try:
        stage.rename(folder)  # fails if the folder holds anything
        return
    except OSError:
        if not folder.is_dir():
            raise
    present = sorted(path for path in folder.iterdir() if path.name not in LITTER)
    fresh = sorted(stage.iterdir())
    if [path.name for path in present] == [path.name for path in fresh] and all(
        map(same_part, present, fresh, strict=True)
    ):
        return
    attic = attic_now()
    check_replaceable(folder, present, overwrite or attic is not None, original)
    old = attic or stage.with_suffix(".old")
    old.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(old)
    try:
        stage.rename(folder)
    except OSError:
        old.rename(folder)
        raise
    for path in list(old.iterdir()) if attic else ():
        path.rename(f"{path}{RETIRED}")


def check_replaceable(folder: Path, present: list[Path], allowed: bool, original: Path | None = None) -> None:
    """Raise InputRefused unless a folder's files may be replaced and are all untouched parts."""
    if present and not allowed:
        raise InputRefused(
            f"{folder} already holds other files: pass --overwrite to replace earlier parts, "
            "or choose another folder with --out"
        )
    for path in present:
        is_input = original is not None and path.resolve() == original.resolve()
        if is_input or not (PART_NAME.fullmatch(path.name) and _mark(path)):
            what = "the input itself" if is_input else "not a part as docseam wrote it"
            raise InputRefused(
                f"{folder} holds {path.name}, which is {what}, so --overwrite leaves the folder alone: "
                "move that file, or choose another folder with --out"
            )


def same_part(old: Path, new: Path) -> bool:
    """Return whether two files hold the same part."""
    if old.stat().st_size != new.stat().st_size:
        return False
    mark = _mark(new)
    if mark not in (None, b"plain"):  # an encrypted part, marked with a fingerprint of its content
        return mark == _mark(old)
    return filecmp.cmp(old, new, shallow=False)


def _mark(path: Path) -> bytes | None:
    """What PART_MARK is set to, if the file is a part that no other program has saved since."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 64))
        end = re.search(rb"startxref\n(\d{1,15})\n%%EOF\n$", file.read())
        file.seek(int(end[1]) if end else 0)
        found = re.search(PART_MARK.encode() + rb" /(\w+)", file.read(1024))
    return found[1] if end and found else None
