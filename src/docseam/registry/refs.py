"""Finds the folder of the model that a REF names."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from docseam.errors import UsageError, require_extra
from docseam.models.model import CARD, FAMILY_OF
from docseam.registry.store import CHAMPION, NAME, Version, stored_versions
from docseam.runtime.files import folder_digest
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from docseam.registry.client import Registry


def resolve(ref: str | os.PathLike[str] | None, workspace: Workspace) -> Path:
    """A model's name means its newest version, and no REF the champion."""
    name = os.fspath(ref or CHAMPION)
    if (Path(name) / CARD).is_file():
        return Path(name)
    if name == CHAMPION or name in FAMILY_OF:
        for version in versions(workspace):
            if version.champion if name == CHAMPION else version.tags.get("architecture") == name:
                return folder_of(version, workspace)
        raise UsageError(
            f"{workspace.root} has no {name} model: run `docseam train`, or name another --workspace or --model"
        )
    if re.match(r"[a-z][a-z0-9-]+:/", name):
        return _unwrapped(_registry(workspace).fetch(name))
    if Path(name).is_dir():
        return _unwrapped(Path(name))
    raise UsageError(f"{name!r} is no exported folder, MLflow model URI or model name ({', '.join(FAMILY_OF)})")


def versions(workspace: Workspace) -> list[Version]:
    """The registered models, newest first."""
    return _registry(workspace).versions() if os.environ.get("MLFLOW_TRACKING_URI") else stored_versions(workspace)


def folder_of(version: Version, workspace: Workspace) -> Path:
    return _unwrapped(version.folder or _registry(workspace).fetch(f"models:/{NAME}/{version.number}"))


def model_hash(folder: Path) -> str:
    """The same for the same model, wherever it lies."""
    return folder_digest(folder)[:32]


def _unwrapped(folder: Path) -> Path:
    return folder / "data" / "final" if (folder / "MLmodel").exists() else folder


def _registry(workspace: Workspace) -> "Registry":
    require_extra("train", "mlflow")
    from docseam.registry.client import Registry

    return Registry(workspace)
