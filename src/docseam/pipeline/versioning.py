"""Makes a folder a git and DVC workspace, and keeps it whole when runs collide or are killed."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from docseam import defaults
from docseam.errors import DocseamError, UsageError
from docseam.runtime.files import replacing, write_text
from docseam.workspace.paths import LAUNCHER, PRIVATE, Workspace

UNFINISHED = PRIVATE / "unfinished"  # there while a run lasts, and after one was killed
GIT_IGNORES = (
    "/.docseam/",
    "/data/ingested/",
    "/data/models/",
    "/data/reviewed/",
    "/dvc_plots/",
    "/mlruns/",
    "/out/",
    "/reports/data_docs/",
    "/reports/errors.html",
    "/review/",
    ".*.tmp",
)
DVC_IGNORES = ("__pycache__", ".*.tmp", "/.docseam/cache", "/.docseam/code/defaults", "/mlruns", "/out", "/review")
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"
VERSIONED = (
    *("params.yaml", "dvc.yaml", "dvc.lock", ".dvcignore", ".dvc/config", "data/ledger.csv", "reports"),
    *(".gitignore", ".dvc/.gitignore", "data/.gitignore"),
)


@contextmanager
def alone_in(workspace: Workspace) -> Iterator[None]:
    """Keeps other runs out, after clearing up behind one that was killed."""
    workspace.private.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(workspace.private / "lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another training run is using {workspace.root}: wait until it ends") from None
    with held:
        if (workspace.root / UNFINISHED).exists():
            _recover(workspace)
        (workspace.root / UNFINISHED).touch()
        try:
            yield
        finally:
            (workspace.root / UNFINISHED).unlink()


def set_up(workspace: Workspace, params: str) -> None:
    """Create what is missing, and point the workspace at this installation."""
    root = workspace.root
    if (root / "dvc.yaml").exists() and str(LAUNCHER) not in (root / "dvc.yaml").read_text(encoding="utf-8"):
        raise UsageError(f"{root} has another project's dvc.yaml: choose another --workspace")
    _write(root / "params.yaml", params)
    _write(root / "dvc.yaml", (defaults.FOLDER / "dvc.yaml").read_text(encoding="utf-8"))
    python = shlex.quote(sys.executable)
    _write(root / LAUNCHER, f'#!/bin/sh\nDOCSEAM_PARENT=$PPID exec {python} -P -m docseam.pipeline.stages "$@"\n')
    (root / LAUNCHER).chmod(0o755)
    with replacing(workspace.private / "code") as link:
        link.symlink_to(defaults.FOLDER.parent)
    workspace.mlruns.mkdir(exist_ok=True)
    _extend(root / ".gitignore", GIT_IGNORES)
    _extend(root / ".dvcignore", DVC_IGNORES)
    if not (root / ".git").exists():
        with TemporaryDirectory(dir=workspace.private) as draft:
            git(Path(draft), "init")
            git(Path(draft), "config", "docseam.commit", "true")
            Path(draft, ".git").rename(root / ".git")
    if not (root / ".dvc/config").exists():
        write_text(root / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
        write_text(root / ".dvc/config", DVC_CONFIG)


def remove_others(folder: Path, names: Iterable[str]) -> None:
    """Drop the outputs of sources or models that are no longer listed. DVC's cache still has them."""
    for stale in set(folder.glob("*/")) - {folder / name for name in names}:
        shutil.rmtree(stale)


def commit(workspace: Workspace, message: str) -> None:
    """Commit what describes a run, and never a document. A repository of the user's own is left alone."""
    root = workspace.root
    if not _commits(workspace):
        return
    new = git(root, "ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", *VERSIONED)
    if ours := [f":(literal){name}" for name in new.split("\0") if name]:
        git(root, "add", "--", *ours)
    staged = git(root, "diff", "-z", "--cached", "--no-renames", "--name-only", "--", *VERSIONED)
    if ours := [f":(literal){name}" for name in staged.split("\0") if name]:
        known = git(root, "config", "user.email", check=False) and git(root, "config", "user.name", check=False)
        who = [] if known else ["-c", "user.name=docseam", "-c", "user.email=docseam@localhost"]
        git(root, *who, "commit", "--no-verify", "--no-gpg-sign", "--message", message, "--", *ours)


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    except FileNotFoundError:
        raise UsageError("training needs git: install it and run again") from None
    if check and done.returncode:
        raise DocseamError(f"git failed in {folder}: {done.stderr.strip()}")
    return "" if done.returncode else done.stdout.strip()


def _commits(workspace: Workspace) -> bool:
    return git(workspace.root, "config", "--local", "--bool", "docseam.commit", check=False) == "true"


def _recover(workspace: Workspace) -> None:
    root = workspace.root
    drafts = f".{'[0-9a-f]' * 32}.tmp*"
    stale = [root / ".dvc/tmp/rwlock", *root.glob(drafts), *workspace.mlruns.glob(drafts)]
    if _commits(workspace):
        stale += [*root.glob(".git/*.lock"), *root.glob(".git/refs/heads/**/*.lock")]
    for path in stale:
        path.unlink(missing_ok=True)


def _write(path: Path, text: str) -> None:
    """A link is replaced, never written through: in docseam's own repository it leads to the defaults."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_text(path, text)


def _extend(path: Path, lines: Sequence[str]) -> None:
    present = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    _write(path, "".join(f"{line}\n" for line in [*present, *(new for new in lines if new not in present)]))
