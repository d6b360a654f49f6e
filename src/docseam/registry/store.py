"""Reads a workspace's own MLflow store directly: importing MLflow takes longer than splitting a small file."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from docseam.errors import DocseamError
from docseam.workspace.paths import Workspace

NAME, CHAMPION = "docseam", "champion"
STORE = Path("mlruns/mlflow.db")
ARTIFACTS = Path("mlruns/artifacts")
# MLflow stores where artifacts lie as absolute paths.
PATH_COLUMNS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}
VERSIONS = """SELECT version, run_id, storage_location,
        version IN (SELECT version FROM registered_model_aliases WHERE name = ?1 AND alias = ?2)
    FROM model_versions WHERE name = ?1 AND current_stage != 'Deleted_Internal' ORDER BY version DESC"""


class Version(NamedTuple):
    number: int
    tags: dict[str, str]
    champion: bool
    run: str
    folder: Path | None = None  # unless it is on a server

    def __str__(self) -> str:
        return f"{self.tags.get('architecture', 'model')} (version {self.number})"


def stored_versions(workspace: Workspace) -> list[Version]:
    """Newest first."""
    if not (workspace.root / STORE).exists():
        return []
    follow_move(workspace)
    try:
        with _opened(workspace) as store:
            rows = store.execute(VERSIONS, [NAME, CHAMPION]).fetchall()
            tags: dict[int, dict[str, str]] = {row[0]: {} for row in rows}
            for number, key, value in store.execute(
                "SELECT version, key, value FROM model_version_tags WHERE name = ?", [NAME]
            ):
                tags.setdefault(number, {})[key] = value
    except sqlite3.Error as error:
        raise DocseamError(f"{workspace.root / STORE} cannot be read ({error}): restore it from a backup") from None
    return [
        Version(number, tags[number], bool(champion), run, workspace.mlruns / place.rpartition("/mlruns/")[2])
        for number, run, place, champion in rows
    ]


def follow_move(workspace: Workspace) -> None:
    """Mend the paths of a workspace that was moved or copied, so that MLflow itself finds its artifacts."""
    new = str(workspace.root / ARTIFACTS)
    with suppress(sqlite3.Error), _opened(workspace) as store, store:  # a read-only workspace still splits
        query = "SELECT artifact_location FROM experiments WHERE name = ? AND artifact_location != ?"
        if store.execute(query, [NAME, new]).fetchone():
            store.execute("BEGIN IMMEDIATE")  # and ask again: another process may have been first
            for (old,) in store.execute(query, [NAME, new]).fetchall():
                for table, columns in PATH_COLUMNS.items():
                    for column in columns:
                        store.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [old, new])


def _opened(workspace: Workspace) -> "closing[sqlite3.Connection]":
    """Writable where it can be, since a reader must be able to undo a killed writer's transaction."""
    return closing(sqlite3.connect(f"{(workspace.root / STORE).as_uri()}?mode=rw", uri=True, timeout=60))
