"""Finds the folder of the model that a REF names."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from docseam.errors import UsageError, require_extra
from docseam.models.model import CARD, FAMILY_OF
from docseam.pipeline.workspace import Workspace

NAME, CHAMPION = "docseam", "champion"
STORE = Path("mlruns/mlflow.db")
BY_ALIAS = "SELECT version FROM registered_model_aliases WHERE name = ?1 AND alias = ?2"
BY_ARCHITECTURE = "SELECT version FROM model_version_tags WHERE name = ?1 AND key = 'architecture' AND value = ?2"


def resolve(ref: str | os.PathLike[str] | None, workspace: Workspace) -> Path:
    """A model's name means its newest version, and no REF the champion."""
    name = os.fspath(ref or CHAMPION)
    if (Path(name) / CARD).is_file():
        return Path(name)
    if name == CHAMPION or name in FAMILY_OF:
        folder = (
            _from_server(name, workspace) if os.environ.get("MLFLOW_TRACKING_URI") else _from_store(name, workspace)
        )
        if folder is None:
            raise UsageError(
                f"{workspace.root} has no {name} model: run `docseam train`, or name another --workspace or --model"
            )
    elif re.match(r"[a-z][a-z0-9-]+:/", name):
        folder = _fetch(name, workspace)
    elif Path(name).is_dir():
        folder = Path(name)
    else:
        raise UsageError(f"{name!r} is no exported folder, MLflow model URI or model name ({', '.join(FAMILY_OF)})")
    return folder / "data" / "final" if (folder / "MLmodel").exists() else folder


def _from_store(name: str, workspace: Workspace) -> Path | None:
    """Asks the workspace's own store directly: importing MLflow takes longer than splitting a small file."""
    if not (workspace.root / STORE).exists():
        return None
    query = f"""SELECT storage_location FROM model_versions WHERE name = ?1 AND current_stage != 'Deleted_Internal'
        AND version IN ({BY_ALIAS if name == CHAMPION else BY_ARCHITECTURE}) ORDER BY version DESC"""
    with closing(sqlite3.connect(f"{(workspace.root / STORE).as_uri()}?mode=ro", uri=True, timeout=60)) as store:
        try:
            found = store.execute(query, [NAME, name]).fetchone()
        except sqlite3.OperationalError:  # a first run is still creating the tables
            return None
    return workspace.mlruns / found[0].rpartition("/mlruns/")[2] if found else None


def _from_server(name: str, workspace: Workspace) -> Path | None:
    require_extra("train", "mlflow")
    from docseam.pipeline.registry import Registry

    registry = Registry(workspace)
    named = (int(version.version) for version in registry.versions() if version.tags.get("architecture") == name)
    number = registry.champion() if name == CHAMPION else next(named, None)
    return _fetch(f"models:/{NAME}/{number}", workspace) if number else None


def _fetch(uri: str, workspace: Workspace) -> Path:
    require_extra("train", "mlflow")
    from mlflow.exceptions import MlflowException

    from docseam.pipeline.registry import Registry

    try:
        return Registry(workspace).fetch(uri)
    except (MlflowException, OSError) as error:
        raise UsageError(f"MLflow could not fetch {uri}: {error}") from None
