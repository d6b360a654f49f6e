"""Make a folder of parts appear all at once or not at all."""

import errno
import filecmp
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from docseam.errors import InputRefused

PART_MARK = "/DocseamPart"  # in each part's trailer: a name such as 2024_tax.pdf proves nothing
_PART_NAME = re.compile(r"\d{3,}_.+\.pdf")
_LITTER = {".DS_Store", "Thumbs.db"}  # left by merely looking at a folder


@contextmanager
def staged(folder: Path, overwrite: bool = False, source: Path | None = None) -> Iterator[Path]:
    """Yield a hidden folder that becomes `folder` on a clean exit. `source` is never replaced."""
    try:
        folder = Path(os.path.realpath(folder))
        folder.parent.mkdir(parents=True, exist_ok=True)
        prefix = f".docseam-{hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:16]}-"
        _clear_dead_runs(folder.parent, prefix)
        lock = folder.parent / f"{prefix}{secrets.token_hex(6)}.lock"
        try:
            with FileLock(lock):
                stage = lock.with_suffix(".new")
                stage.mkdir()
                yield stage
                _publish(stage, folder, overwrite, source)
        finally:
            _clear(lock)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space" if full else "check that folder"
        raise InputRefused(
            f"its parts could not be written to {folder} ({error.strerror or error}): "
            f"{remedy}, or choose another with --out"
        ) from error


def _clear_dead_runs(parent: Path, prefix: str) -> None:
    """A run holds its lock while it lives; the system lets go of it however the run ends."""
    for name in os.listdir(parent):  # noqa: PTH208 - no Path for each of a large batch's folders
        if name.startswith(prefix) and name.endswith(".lock"):
            with suppress(OSError), FileLock(parent / name, timeout=0):
                _clear(parent / name)


def _clear(lock: Path) -> None:
    for suffix in (".new", ".old"):
        shutil.rmtree(lock.with_suffix(suffix), ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


def _publish(stage: Path, folder: Path, overwrite: bool, source: Path | None) -> None:
    try:
        stage.rename(folder)  # fails if the folder holds anything, so two runs cannot both win
        return
    except OSError:
        if not folder.is_dir():
            raise
    present = sorted(path for path in folder.iterdir() if path.name not in _LITTER)
    fresh = sorted(stage.iterdir())
    if len(present) == len(fresh) and all(map(_same, present, fresh)):
        return
    if present and not overwrite:
        raise InputRefused(
            f"{folder} already holds other files: pass --overwrite to replace earlier parts, "
            "or choose another folder with --out"
        )
    for path in present:
        is_input = source is not None and path.resolve() == source.resolve()
        if is_input or not (_PART_NAME.fullmatch(path.name) and _mark(path)):
            what = "the input itself" if is_input else "not a part as docseam wrote it"
            raise InputRefused(
                f"{folder} holds {path.name}, which is {what}, so --overwrite leaves the folder alone: "
                "move that file, or choose another folder with --out"
            )
    old = stage.with_suffix(".old")
    folder.rename(old)
    try:
        stage.rename(folder)
    except OSError:
        old.rename(folder)
        raise


def _same(old: Path, new: Path) -> bool:
    if old.name != new.name or old.stat().st_size != new.stat().st_size:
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
