"""Finds the folder of the model that a REF names. For a workspace's own store, that seldom needs MLflow."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docseam.errors import UsageError, require_extra
from docseam.models.model import CARD, FAMILY_OF, GENERAL, GENERAL_FOLDER
from docseam.registry.naming import CHAMPION, server_uri
from docseam.registry.record import read_record
from docseam.runtime.files import folder_digest
from docseam.workspace import finding
from docseam.workspace.finding import ARTIFACTS, MODEL_FILES, Version
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from docseam.registry.client import Registry

log = logging.getLogger("docseam")
Ref = str | os.PathLike[str] | None


def resolve(ref: Ref, workspace: Workspace) -> Path:
    """Return the folder of a model. A name means its newest version, and no REF the champion or else `general`."""
    return fetch(locate(ref, workspace), workspace)


def locate(ref: Ref, workspace: Workspace) -> Path | str:
    """Return a model's folder, or the lasting URI of one that has to be downloaded."""
    name = os.fspath(ref or CHAMPION)
    if ref and (Path(name) / CARD).is_file():
        return Path(name)
    if name == GENERAL:
        return GENERAL_FOLDER
    if re.match(r"[a-z][a-z0-9-]+:/", name):
        return _registry(workspace).locate(name)
    if name != CHAMPION and name not in FAMILY_OF:
        if not Path(name).is_dir():
            names = ", ".join([GENERAL, *FAMILY_OF])
            raise UsageError(f"{name!r} is no exported folder, MLflow model URI or model name ({names})")
        return Path(name)
    if place := _newest(name, workspace):
        return place
    if finding.is_mistyped(workspace):
        raise UsageError(f"{workspace.root} is no workspace: check --workspace, or leave it out")
    if not ref and (lost := finding.last_champion(workspace)):
        raise UsageError(
            f"{workspace.root} was trained, but its MLflow store has no champion (version {lost} was): "
            "run `docseam train` to register it again, or name a --model"
        )
    if not ref:
        return GENERAL_FOLDER
    raise UsageError(
        f"{workspace.root} has no {name} model: run `docseam train`, or name another --workspace or --model"
    )


def fetch(place: Path | str, workspace: Workspace) -> Path:
    """Return the folder of the saved model that `locate` found."""
    folder = place if isinstance(place, Path) else _registry(workspace).download(place)
    return folder / MODEL_FILES if (folder / "MLmodel").exists() else folder


def versions(workspace: Workspace, mend: bool = True) -> list[Version]:
    """Return the registered models, newest first. With `mend`, a store that has moved is mended for MLflow's sake."""
    if server_uri(workspace):
        return _registry(workspace).versions()
    if not finding.has_models(workspace):
        return []
    pointer = finding.settled_pointer(workspace)
    if pointer and (not mend or pointer.artifacts == str(workspace.root / ARTIFACTS) or not find_spec("mlflow")):
        return pointer.versions
    if not find_spec("mlflow") and (pointer := finding.read_pointer(workspace)):
        _warn_unchecked(workspace.root)
        return pointer.versions
    return _registry(workspace, mend).versions()


def champion_of(found: Iterable[Version]) -> Version | None:
    """Return the version that is the champion, if one is."""
    return next((version for version in found if version.champion), None)


def model_hash(folder: Path) -> str:
    """Return a key that is the same for the same model, wherever it lies."""
    return folder_digest(folder)[:32]


def needs_registering(workspace: Workspace, folders: Mapping[str, Path], registered: Mapping[str, int]) -> bool:
    """Return whether the store lacks one of these models under its number, as a clone's or a new server does."""
    there = {(version.number, version.tags.get("model_hash")) for version in versions(workspace)}
    wanted = {(registered.get(name), model_hash(folder)) for name, folder in folders.items()}
    return not (read_record(workspace).identity and wanted <= there)


def needs_judging(workspace: Workspace, decision: Mapping[str, Any]) -> bool:
    """Return whether the store lacks this decision or a champion, as after an experiment or a killed run."""
    found = versions(workspace)
    decided = [version.number for version in found if "decision" in version.tags]
    return "experiment" in decision or decision.get("version") not in decided or not champion_of(found)


def _newest(name: str, workspace: Workspace) -> Path | str | None:
    """Return the place of the champion, or of the newest version of the model with this name."""
    registry = _registry(workspace) if server_uri(workspace) else None
    unreadable = not (registry or finding.read_pointer(workspace) or find_spec("mlflow"))
    if unreadable and finding.has_models(workspace):
        folder = finding.champion_of_last_run(workspace) if name == CHAMPION else finding.last_logged(name, workspace)
        if folder:
            _warn_unchecked(workspace.root)
            return folder
    for version in registry.versions() if registry else versions(workspace, mend=False):
        if version.champion if name == CHAMPION else version.tags.get("architecture") == name:
            return version.folder or (registry or _registry(workspace)).place_of(version)
    return None


@cache
def _warn_unchecked(root: Path) -> None:
    remedy = "run `docseam versions` there once with the 'train' extra"
    log.warning("A change made in MLflow itself would not be seen in %s: %s.", root, remedy)


def _registry(workspace: Workspace, mend: bool = True) -> Registry:
    require_extra("train", "mlflow")
    from docseam.registry.client import Registry

    return Registry(workspace, mend=mend)
