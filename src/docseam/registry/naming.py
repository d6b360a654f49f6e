"""Which store a workspace uses, and what its registered model is called there."""

import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from docseam.errors import UsageError
from docseam.registry.record import read_record
from docseam.workspace.finding import STORE, is_mistyped
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient

NAME, CHAMPION = "docseam", "champion"
OWNER = "docseam.workspace"  # the tag of a registered model that holds its workspace's identity


def server_uri(workspace: Workspace) -> str:
    """Return MLFLOW_TRACKING_URI, or nothing if that is unset or names the workspace's own store."""
    uri = os.environ.get("MLFLOW_TRACKING_URI", "")
    file = uri.removeprefix("sqlite:///")
    return "" if file != uri and Path(unquote(file)).resolve() == (workspace.root / STORE).resolve() else uri


def own_name(identity: str) -> str:
    """Return the name of a workspace's registered model on a server where another has taken `docseam`."""
    return f"{NAME}-{identity}"


def name_on_server(client: MlflowClient, workspace: Workspace) -> str:
    """Return the name of the workspace's registered model. A folder that has never trained follows `docseam`."""
    models = client.search_registered_models(f"name LIKE '{NAME}%'", max_results=1000)
    names = {model.tags[OWNER]: str(model.name) for model in models if OWNER in model.tags}
    if identity := read_record(workspace).identity:
        return names.get(identity) or (own_name(identity) if NAME in names.values() else NAME)
    if len(names) > 1 and is_mistyped(workspace):
        raise UsageError(f"{workspace.root} is no workspace, and the MLflow server has several: check --workspace")
    return NAME
