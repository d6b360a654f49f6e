"""A workspace's own MLflow store: makes it, brings its schema up to date, and changes it all at once or not at all."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import mlflow
from filelock import BaseFileLock, FileLock
from sqlalchemy import URL

from docseam.errors import DocseamError
from docseam.runtime.files import replacing
from docseam.workspace.finding import LOCK, STORE, is_current, read_pointer, store_stamp
from docseam.workspace.paths import Workspace

log = logging.getLogger("docseam")


def uri_of(store: Path) -> str:
    """Return the URI by which MLflow opens an SQLite file."""
    return URL.create("sqlite", database=str(store)).render_as_string()


def client_of(store: Path) -> mlflow.MlflowClient:
    """Return a client whose runs and versions are both in this file, whatever MLFLOW_REGISTRY_URI says."""
    return mlflow.MlflowClient(uri_of(store), uri_of(store))


def is_writable(workspace: Workspace) -> bool:
    """Return whether this process may change the store."""
    return all(os.access(path, os.W_OK) for path in (workspace.mlruns, workspace.root / STORE))


def locked(workspace: Workspace) -> BaseFileLock:
    """Return the lock that lets one process at a time rebuild the store or register in it."""
    workspace.mlruns.mkdir(exist_ok=True)
    return FileLock(workspace.root / LOCK, is_singleton=True)


def prepared(workspace: Workspace) -> Path:
    """Return the store's file, in the installed MLflow's schema. For an old read-only store that is a copy."""
    store = workspace.root / STORE
    if not store.exists():
        with locked(workspace):
            if not store.exists():
                with replacing(store) as draft:  # MLflow cannot finish a half-made store
                    client_of(draft).search_experiments()
        return store
    pointer = read_pointer(workspace)
    if pointer and pointer.mlflow == mlflow.__version__ and is_current(pointer, workspace):
        return store
    if not is_writable(workspace):
        copy = _copied(store, Path(mkdtemp(dir=scratch()), store.name))
        return copy if _upgraded(copy, store) else store
    # Left to itself, MLflow refuses an old schema, or migrates it in place without a backup.
    with locked(workspace), drafted(store) as draft:
        if _upgraded(draft, store):
            backup = _copied(store, store.with_name(f"{store.name}.before-{time.strftime('%Y%m%d-%H%M%S')}"))
            log.warning("The store is migrated to MLflow %s. Its backup is %s.", mlflow.__version__, backup)
    return store


@contextmanager
def drafted(store: Path) -> Iterator[Path]:
    """Yield a copy of the store. If the block changes it and ends well, the store takes it over in one transaction."""
    with TemporaryDirectory(prefix="docseam-") as folder:
        draft = _copied(store, Path(folder, store.name))
        before = store_stamp(draft)
        yield draft
        if store_stamp(draft) != before:
            _copied(draft, store)


def scratch() -> Path:
    """Return a folder that lasts as long as this process."""
    return Path(_scratch().name)


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="docseam-models-")


def _copied(source: Path, target: Path) -> Path:
    """SQLite's own copy is whole even during a write, and reaches those who have the target open."""
    try:
        with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
            reading.backup(writing)
    except sqlite3.Error as error:
        raise DocseamError(f"cannot copy {source} ({error}): if it is damaged, restore it from a backup") from None
    return target


def _upgraded(copy: Path, store: Path) -> bool:
    """Run `mlflow db upgrade` on a copy of the store, and return whether that changed it."""
    from mlflow.db import commands

    before = store_stamp(copy)
    try:
        commands.main(["upgrade", uri_of(copy)], standalone_mode=False)
    except Exception as error:  # Alembic, SQLAlchemy and each migration have errors of their own
        remedy = "if a newer MLflow wrote it, upgrade this one"
        raise DocseamError(f"MLflow {mlflow.__version__} cannot migrate {store} ({error}): {remedy}") from None
    return store_stamp(copy) != before
