"""Makes a folder a git and DVC workspace, and commits what describes a run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from docseam import defaults
from docseam.errors import DocseamError, UsageError
from docseam.runtime.files import replacing, write_text
from docseam.workspace import graph_file
from docseam.workspace.ownership import Ownership
from docseam.workspace.paths import CODE, LAUNCHER, Workspace

GIT_IGNORES = (
    *("/.docseam/", "/data/ingested/", "/data/models/", "/data/reviewed/", "/dvc_plots/", "/mlruns/", "/out/"),
    *("/reports/data_docs/", "/reports/conflicts.csv", "/reports/errors.html", "/review/", ".*.tmp"),
)
DVC_IGNORES = ("__pycache__", ".*.tmp", "/.docseam/cache", "/.docseam/code/defaults", "/mlruns", "/out", "/review")
DVC_FILES = {
    ".dvc/.gitignore": ("/config.local", "/tmp", "/cache"),
    ".dvc/config": ("[core]", "    analytics = false", "    check_update = false"),
}


def set_up(workspace: Workspace, params: str, graph: str, sources: Iterable[str]) -> None:
    """Create what is missing, and point the workspace at this installation."""
    root, python = workspace.root, shlex.quote(sys.executable)
    _write(root / LAUNCHER, f'#!/bin/sh\nDOCSEAM_PARENT=$PPID exec {python} -P -m docseam.pipeline.stages "$@"\n')
    (root / LAUNCHER).chmod(0o755)
    with replacing(root / CODE) as link:
        link.symlink_to(defaults.FOLDER.parent)
    _write(root / "params.yaml", params)
    if not ((root / "dvc.yaml").is_symlink() and (root / "dvc.yaml").read_bytes() == graph.encode()):
        _write(root / "dvc.yaml", graph_file.stamped(graph))
    workspace.mlruns.mkdir(exist_ok=True)
    if not (root / ".git").exists():
        with TemporaryDirectory(dir=workspace.private) as draft:
            git(Path(draft), "init")
            git(Path(draft), "config", "docseam.commit", "true")
            Path(draft, ".git").rename(root / ".git")
    for name, lines in _shared_files().items():
        if name not in DVC_FILES or not (root / name).exists():
            _extend(root / name, lines)
    keep_out_of_git(root, map(Path, sources))


def keep_out_of_git(root: Path, folders: Iterable[Path]) -> None:
    """Have git pass over those that it does not track: `dvc exp run` commits every dependency that it can."""
    inside = (folder for folder in folders if not folder.is_absolute() and ".." not in folder.parts)
    untracked = [folder for folder in inside if not git(root, "ls-files", "--", f":(literal){folder}")]
    if patterns := ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", folder.as_posix()) for folder in untracked]:
        _extend(root / git(root, "rev-parse", "--git-path", "info/exclude"), patterns)


def remove_others(folder: Path, names: Iterable[str]) -> None:
    """Drop the outputs of sources or models that are no longer listed. DVC's cache still has them."""
    for stale in set(folder.glob("*/")) - {folder / name for name in names}:
        shutil.rmtree(stale)


def commit(workspace: Workspace, message: str) -> None:
    """Commit what describes a run, and nothing of the user's. A repository of the user's own is left alone."""
    root, ownership, shared = workspace.root, Ownership(workspace), _shared_files()
    if not commits(workspace) or (root / ".git/MERGE_HEAD").exists():
        return

    def ours(*listing: str) -> list[str]:
        names = git(root, *listing, "-z", "--", "params.yaml", "dvc.yaml", "dvc.lock", "data", "reports", *shared)
        return [
            f":(literal){name}"
            for name in filter(None, names.split("\0"))
            if (_holds_only(root / name, shared[name]) if name in shared else ownership.owns(Path(name)))
        ]

    if new := ours("ls-files", "--others", "--modified", "--exclude-standard"):
        git(root, "add", "--", *new)
    if staged := ours("diff", "--cached", "--no-renames", "--name-only"):
        known = git(root, "config", "user.email", check=False) and git(root, "config", "user.name", check=False)
        who = [] if known else ["-c", "user.name=docseam", "-c", "user.email=docseam@localhost"]
        git(root, *who, "commit", "--no-verify", "--no-gpg-sign", "--message", message, "--", *staged)


def commits(workspace: Workspace) -> bool:
    """Return whether docseam made this repository, or was told to commit in it."""
    return git(workspace.root, "config", "--local", "--bool", "docseam.commit", check=False) == "true"


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    """Return what a git command prints. Without `check`, that is nothing if it fails."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    except FileNotFoundError:
        raise UsageError("training needs git: install it and run again") from None
    if check and done.returncode:
        raise DocseamError(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return "" if done.returncode else os.fsdecode(done.stdout).strip()


def _shared_files() -> dict[str, Sequence[str]]:
    """The files that the user may write in too, with docseam's lines."""
    cached = [f"/{path}" for path, kept in graph_file.outputs(graph_file.shipped()).items() if kept]
    # Without these, DVC would add each to a data/.gitignore.
    ignores = [*GIT_IGNORES, *(line for line in cached if f"{line}/" not in GIT_IGNORES)]
    return {".gitignore": ignores, ".dvcignore": DVC_IGNORES, **DVC_FILES}


def _holds_only(path: Path, lines: Sequence[str]) -> bool:
    return path.is_file() and set(path.read_bytes().splitlines()) <= set(map(os.fsencode, lines))


def _write(path: Path, text: str) -> None:
    """A link is replaced, never written through: in docseam's own repository it leads to the defaults."""
    if not path.exists() or path.read_bytes() != text.encode():
        write_text(path, text)


def _extend(path: Path, lines: Sequence[str]) -> None:
    """What is there stays byte for byte."""
    present = path.read_bytes() if path.exists() else b""
    if missing := [line for line in map(os.fsencode, lines) if line not in present.splitlines()]:
        start = present + b"\n" if present and not present.endswith(b"\n") else present
        with replacing(path.resolve()) as draft:
            draft.write_bytes(start + b"".join(line + b"\n" for line in missing))
