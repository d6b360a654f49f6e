"""Finds the models of a workspace's own MLflow store without MLflow, whose import takes longer than a small split."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from docseam.models.model import CARD, read_card
from docseam.runtime.files import digest, read_json, write_json
from docseam.workspace.paths import Workspace

STORE = Path("mlruns/mlflow.db")
ARTIFACTS = Path("mlruns/artifacts")
POINTER = Path("mlruns/versions.json")
LOCK = Path("mlruns/lock")  # held by whoever changes the store, until the pointer is renewed
PROMOTION = Path("reports/promotion.json")
RECORD = Path("data/registry.json")
MODEL_FILES = "data/final"  # inside the folder of an MLflow model
PROMOTED, REFUSED, ROLLED_BACK = "promoted", "not promoted", "rolled back"  # the values of the tag `decision`
SQLITE_HEADER = 100  # bytes; among them is a count of the transactions that changed the file


class Version(NamedTuple):
    number: int
    tags: dict[str, str]
    champion: bool
    run: str
    folder: Path | None = None  # of the MLflow model, if that lies in the workspace

    def __str__(self) -> str:
        return f"{self.tags.get('architecture', 'model')} (version {self.number})"


class Pointer(NamedTuple):
    """What the store held when MLflow last read it."""

    versions: list[Version]  # newest first
    stamp: str  # of the store at that moment
    artifacts: str  # the absolute path at which the store expects its artifacts
    mlflow: str  # the release that read it


def store_stamp(store: Path) -> str:
    """Return a key that changes with each write to an SQLite file, and stays when the file is copied."""
    with store.open("rb") as file:
        return digest(file.read(SQLITE_HEADER))[:16]


def read_pointer(workspace: Workspace) -> Pointer | None:
    """Return the pointer, or None if it is absent or damaged: MLflow can always make it again."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = read_json(workspace.root / POINTER)
        versions = [
            Version(**row | {"folder": row["folder"] and workspace.root / row["folder"]}) for row in saved["versions"]
        ]
        return Pointer(**saved | {"versions": versions})
    return None


def write_pointer(workspace: Workspace, pointer: Pointer) -> None:
    """Save the pointer with relative paths, so that it moves with the workspace. A read-only one goes without."""
    rows = [
        version._asdict() | {"folder": version.folder and version.folder.relative_to(workspace.root).as_posix()}
        for version in pointer.versions
    ]
    with suppress(OSError):
        if pointer != read_pointer(workspace):
            write_json(workspace.root / POINTER, pointer._asdict() | {"versions": rows})


def is_current(pointer: Pointer, workspace: Workspace) -> bool:
    """Return whether nothing, such as MLflow's UI, has written to the store since the pointer was made."""
    return pointer.stamp == store_stamp(workspace.root / STORE)


def settled_pointer(workspace: Workspace) -> Pointer | None:
    """Return the pointer if it is current, or will be once docseam has finished a change that it is making."""
    pointer = read_pointer(workspace)
    if pointer is None or is_current(pointer, workspace):
        return pointer
    from filelock import FileLock, Timeout  # few splits come this way

    try:
        with FileLock(workspace.root / LOCK, timeout=0):
            pointer = read_pointer(workspace)  # the change may have ended just now
    except Timeout:
        return pointer
    except OSError:  # the workspace is read-only
        return None
    return pointer if pointer and is_current(pointer, workspace) else None


def has_models(workspace: Workspace) -> bool:
    """Return whether the folder has a store of docseam's. Another project's `mlruns` must not be opened."""
    return (workspace.root / STORE).is_file() and ((workspace.root / POINTER).exists() or any(_logged(workspace)))


def is_workspace(workspace: Workspace) -> bool:
    """Return whether docseam has trained or served in this folder, or in the one that it is a clone of."""
    marks = (workspace.private, RECORD, "reports/registered.json", "review/review.db")
    return any((workspace.root / mark).exists() for mark in marks) or has_models(workspace)


def is_mistyped(workspace: Workspace) -> bool:
    """Return whether the workspace is absent, or is a folder of other things that is not the current one."""
    if not workspace.root.is_dir():
        return True
    return workspace.root != Path.cwd() and not is_workspace(workspace) and any(workspace.root.iterdir())


def last_champion(workspace: Workspace) -> int | None:
    """Return the number of the version that was the champion when the last training run ended, if one was."""
    with suppress(FileNotFoundError, ValueError):
        if is_workspace(workspace):
            decision: dict[str, int] = read_json(workspace.root / PROMOTION)
            return decision.get("version" if decision.get("promoted") else "against")
    return None


def champion_of_last_run(workspace: Workspace) -> Path | None:
    """Return the folder of the champion that the last training run left, for a store that has no pointer yet.

    Only the store knows where a rollback led, so there is no answer once its file mentions one.
    """
    if ROLLED_BACK.encode() in (workspace.root / STORE).read_bytes():
        return None
    for folder, description in _described(workspace):
        attached = workspace.root / ARTIFACTS / description["run_id"] / "artifacts" / PROMOTION.name
        if attached.exists() and read_json(attached)["version"] == last_champion(workspace):
            return folder
    return None


def last_logged(name: str, workspace: Workspace) -> Path | None:
    """Return the folder of the model with this name that was logged last, for a store that has no pointer yet."""
    named = (folder for folder, _ in _described(workspace) if read_card(folder / MODEL_FILES).name == name)
    return next(named, None)


def _described(workspace: Workspace) -> list[tuple[Path, dict[str, Any]]]:
    """Return each logged model's folder and MLflow's description of it, newest first."""
    import yaml  # few splits come this way

    found = [(file.parent, yaml.safe_load(file.read_bytes())) for file in _logged(workspace)]
    return sorted(found, key=lambda pair: str(pair[1]["utc_time_created"]), reverse=True)


def _logged(workspace: Workspace) -> Iterator[Path]:
    files = (workspace.root / ARTIFACTS).glob("models/*/*/MLmodel")
    return (file for file in files if (file.parent / MODEL_FILES / CARD).exists())
