"""What a stage needs to know of `dvc exp run`, which may run it in a temporary copy of the workspace."""

import os

from docseam.workspace.paths import Workspace

ROOT, NAME = "DVC_ROOT", "DVC_EXP_NAME"  # DVC sets these for a stage


def experiment_name() -> str | None:
    """Return the name of the DVC experiment that runs this stage, if one does."""
    return os.environ.get(NAME)


def real_workspace() -> Workspace:
    """Return the workspace that holds the registry. A stage's own files are always in the current folder."""
    return Workspace(os.environ.get(ROOT, "."))
