"""Keeps a workspace whole when runs collide, are stopped, or fill the disk."""

import errno
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docseam.errors import CheckFailed, DocseamError, UsageError
from docseam.pipeline.versioning import commits
from docseam.runtime.files import replacing
from docseam.workspace.paths import PRIVATE, Workspace

UNFINISHED = PRIVATE / "unfinished"  # there while a run lasts, and after one was killed
LAST_LOCK = PRIVATE / "last.lock"  # there while DVC may be writing dvc.lock
DVC_CLAIMS = Path(".dvc/tmp/rwlock")
NO_ROOM = 1_000_000  # bytes
SAYS_FULL = re.compile(r"No space left on device|disk is full|quota exceeded", re.IGNORECASE)


class DiskFull(DocseamError):
    """There is no room to write."""


@contextmanager
def alone_in(workspace: Workspace) -> Iterator[None]:
    """Keep other runs out, after clearing up behind one that was stopped."""
    from filelock import FileLock, Timeout  # each stage imports this module

    workspace.private.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(workspace.private / "lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another training run is using {workspace.root}: wait until it ends") from None
    with held:
        _release_claims(workspace)
        _restore_lock(workspace)
        if (workspace.root / UNFINISHED).exists():
            _remove_drafts(workspace)
        (workspace.root / UNFINISHED).touch()
        try:
            yield
        finally:
            (workspace.root / UNFINISHED).unlink()


@contextmanager
def whole_lock(workspace: Workspace) -> Iterator[None]:
    """Put dvc.lock back unless the block ends well. DVC writes it in place, so a kill or a full disk leaves half."""
    lock = workspace.root / "dvc.lock"
    with replacing(workspace.root / LAST_LOCK) as draft:
        draft.write_bytes(lock.read_bytes() if lock.exists() else b"")
    try:
        yield
        (workspace.root / LAST_LOCK).unlink()
    finally:
        _restore_lock(workspace)


@contextmanager
def full_disk_named(workspace: Workspace) -> Iterator[None]:
    """Turn whatever a library makes of a full disk into one clear error."""
    try:
        yield
    except CheckFailed, DiskFull:
        raise
    except Exception as error:
        folders = [folder for folder in (workspace.root, Path(tempfile.gettempdir())) if folder.exists()]
        free = {folder: shutil.disk_usage(folder).free for folder in folders}
        fullest = min(free, key=free.__getitem__)
        if _says_full(error) or (free[fullest] < NO_ROOM and not isinstance(error, UsageError)):
            raise DiskFull(
                f"the disk is full ({free[fullest] / 1e6:.0f} MB free at {fullest}): "
                "make room and train again, which goes on from here"
            ) from None
        raise


def _says_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    own = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or SAYS_FULL.search(str(error))
    return bool(own) or _says_full(error.__cause__ or error.__context__)


def _release_claims(workspace: Workspace) -> None:
    """Remove the file in which DVC claims paths, as its own message advises, unless a `dvc` command is at work.

    DVC gives up if the file is half written, or if another process has since been given a number that it lists.
    """
    import psutil

    with suppress(FileNotFoundError):
        for number in set(re.findall(rb'"pid": (\d+)', (workspace.root / DVC_CLAIMS).read_bytes())):
            with suppress(psutil.Error):
                if any(re.search(r"(^|/)dvc(/__main__.py)?$", word) for word in psutil.Process(int(number)).cmdline()):
                    raise UsageError(f"dvc (process {int(number)}) is using {workspace.root}: wait until it ends")
        (workspace.root / DVC_CLAIMS).unlink()


def _restore_lock(workspace: Workspace) -> None:
    last, lock = workspace.root / LAST_LOCK, workspace.root / "dvc.lock"
    if last.exists() and last.replace(lock).stat().st_size == 0:
        lock.unlink()


def _remove_drafts(workspace: Workspace) -> None:
    root, drafts = workspace.root, f".{'[0-9a-f]' * 32}.tmp*"
    stale = [*root.glob(drafts), *workspace.mlruns.glob(drafts)]
    if commits(workspace):
        stale += [*root.glob(".git/*.lock"), *root.glob(".git/refs/heads/**/*.lock")]
    for path in stale:
        path.unlink(missing_ok=True)
