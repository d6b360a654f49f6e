"""Applies a command's sources, models and assignments to a workspace's settings."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from docseam.errors import UsageError
from docseam.workspace.ownership import Ownership
from docseam.workspace.paths import INGESTED, REVIEWED, Workspace
from docseam.workspace.settings import ParamsFile


def configured(
    workspace: Workspace, sources: Sequence[Path], models: str | None, assignments: Sequence[str]
) -> ParamsFile:
    """Return the settings with a command's changes, not yet saved, or raise UsageError if training cannot start."""
    if sys.platform == "win32":
        raise UsageError("training needs Linux or macOS: on Windows, run it in WSL")
    root = workspace.root
    try:
        file = ParamsFile(workspace.params)
    except UsageError as error:
        if Ownership(workspace).trained:
            raise
        raise UsageError(f"{error}\nIf that file is another project's, choose another --workspace.") from None
    for source in sources:
        if not source.is_dir():
            raise UsageError(f"the source {source} is not a folder")
    if sources:
        file.values["sources"] = _named(root, sources)
    if models:
        file.choose_models(models)
    file.assign(assignments)
    params = file.checked()
    if weights := params.ocr.weights:  # a saved model must find them from any folder
        inside = root / weights
        file.values["ocr"]["weights"] = str(inside if inside.exists() else Path(weights).expanduser().resolve())
    if (complete := _with_reviewed(root, params.sources)) != params.sources:
        file.values["sources"] = complete
    _check_sources(root, complete)
    Ownership(workspace).require_room(complete)
    return file


def _named(root: Path, sources: Sequence[Path]) -> dict[str, str]:
    named: dict[str, str] = {}
    for source in dict.fromkeys(source.resolve() for source in sources):
        name = re.sub(r"[^A-Za-z0-9]+", "_", source.name).strip("_") or "source"
        while name in named or name == REVIEWED.name:
            name += "_2"
        named[name] = str(source.relative_to(root) if source.is_relative_to(root) else source)
    return named


def _with_reviewed(root: Path, sources: dict[str, str]) -> dict[str, str]:
    """Reviewed bundles come first, so that a correction wins a tie with the archive's label."""
    others = {name: folder for name, folder in sources.items() if Path(folder) != REVIEWED}
    if (root / REVIEWED / "labels.csv").exists() or _only_versioned(root, REVIEWED.name, str(REVIEWED)):
        return {REVIEWED.name: str(REVIEWED)} | others
    return others


def _check_sources(root: Path, sources: dict[str, str]) -> None:
    if not sources:
        raise UsageError(f"{root} has no sources yet: name at least one folder to train on")
    for name, place in sources.items():
        folder = root / place
        if not folder.is_dir() and not _only_versioned(root, name, place):
            raise UsageError(f"the source {folder} is not a folder: name the sources again, or run `dvc pull`")


def _only_versioned(root: Path, name: str, place: str) -> bool:
    """As in a clone: the source is elsewhere, but its documents are here."""
    return not (root / place).exists() and (root / INGESTED / name / "documents.parquet").exists()
