"""What a stage needs to know of `dvc exp run`, which may run it in a temporary copy of the workspace."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from docseam.workspace.paths import CODE, LAUNCHER, LEDGER, PRIVATE, Workspace

ROOT, NAME = "DVC_ROOT", "DVC_EXP_NAME"  # DVC sets these for a stage


def experiment_name() -> str | None:
    """Return the name of the DVC experiment that runs this stage, if one does."""
    return os.environ.get(NAME)


def real_workspace() -> Workspace:
    """Return the workspace that holds the registry. A stage's own files are always in the current folder."""
    return Workspace(os.environ.get(ROOT, "."))


def complete_copy(sources: Iterable[str]) -> list[Path]:
    """Give the current folder what it lacks of the real workspace, and return the links that this took.

    A temporary copy has only what git holds: no way to start docseam, no read pages and no documents.
    """
    real = real_workspace().root
    if real == Path.cwd():
        return []
    (real / PRIVATE / "cache").mkdir(exist_ok=True)
    wanted = (LAUNCHER, CODE, PRIVATE / "cache", *map(Path, sources))
    links = [path for path in wanted if (real / path).exists() and not path.exists()]
    for path in links:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(real / path)
    for path in (LEDGER, Path(".gitignore"), Path(".dvcignore")):  # in a user's repository, they may be untracked
        if (real / path).exists() and not path.exists():
            path.parent.mkdir(exist_ok=True)
            shutil.copyfile(real / path, path)
    return links
