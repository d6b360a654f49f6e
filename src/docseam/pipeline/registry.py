"""The MLflow side: runs, versions of the one registered model, and its champion."""

import logging
import os
import sqlite3
import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from importlib.metadata import requires
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from mlflow.entities.model_registry import ModelVersion
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from docseam.files import digest, folder_digest, read_json
from docseam.pipeline.refs import CHAMPION, NAME, STORE
from docseam.pipeline.workspace import Workspace

# MLflow stores where artifacts lie as absolute paths.
PATH_COLUMNS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        logging.getLogger("alembic").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module="mlflow")
        self.workspace = workspace
        self.own = not os.environ.get("MLFLOW_TRACKING_URI")
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{workspace.root / STORE}"
        if self.own:
            workspace.mlruns.mkdir(parents=True, exist_ok=True)
            self._follow_move()
        self.client = mlflow.MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI") or self.uri)

    def register(
        self,
        folder: Path,
        scores: Mapping[str, Mapping[str, float]],
        params: Mapping[str, Any],
        tags: Mapping[str, str],
    ) -> int:
        """Log a trained model as a run and a version, unless that very model and scores are there already."""
        key = digest(folder_digest(folder), scores)[:32]
        for version in self.versions():
            if version.tags.get("content_hash") == key:
                return int(version.version)
        tags = {**tags, "architecture": folder.name, "content_hash": key}
        metrics = {f"{part}/{name}": value for part, values in scores.items() for name, value in values.items()}
        mlflow.set_tracking_uri(self.uri)
        commit = {"mlflow.source.git.commit": tags["git_commit"]}
        with mlflow.start_run(experiment_id=self._experiment(), run_name=folder.name, tags=tags | commit) as run:
            mlflow.log_params(dict(params))
            mlflow.log_metrics(metrics)
            for losses in read_json(folder / "history.json") if (folder / "history.json").exists() else []:
                epoch = losses.pop("epoch")
                mlflow.log_metrics(losses, step=epoch)
            logged = mlflow.pyfunc.log_model(
                name=folder.name,
                loader_module="docseam.pipeline.pyfunc",
                data_path=str(folder / "final"),
                signature=ModelSignature(Schema([ColSpec("string", "path")])),
                pip_requirements=[needed for needed in requires("docseam") or [] if "extra" not in needed],
            )
        if not self.client.search_registered_models(f"name = '{NAME}'"):
            self.client.create_registered_model(NAME)
        # Made with its tags in one step, so that a killed run leaves no version that cannot be found.
        made = self.client.create_model_version(NAME, logged.model_uri, run.info.run_id, tags, model_id=logged.model_id)
        return int(made.version)

    def log_study(self, name: str, metrics: Mapping[str, float], files: list[Path]) -> None:
        """A run that has results but no model."""
        run = self.client.create_run(self._experiment(), run_name=name).info.run_id
        for key, value in metrics.items():
            self.client.log_metric(run, key, value)
        for path in files:
            self.client.log_artifact(run, str(path))
        self.client.set_terminated(run)

    def attach(self, path: Path, numbers: Iterable[int]) -> None:
        """Log a file in the run of each of these versions."""
        for number in numbers:
            self.client.log_artifact(str(self.client.get_model_version(NAME, str(number)).run_id), str(path))

    def versions(self) -> list[ModelVersion]:
        """Newest first."""
        return list(self.client.search_model_versions(f"name = '{NAME}'", order_by=["version_number DESC"]))

    def champion(self) -> int | None:
        found = self.client.search_registered_models(f"name = '{NAME}'")
        return int(found[0].aliases[CHAMPION]) if found and CHAMPION in found[0].aliases else None

    def crown(self, version: int) -> None:
        self.client.set_registered_model_alias(NAME, CHAMPION, str(version))

    def fetch(self, uri: str) -> Path:
        """The folder of the docseam model behind an MLflow model URI."""
        mlflow.set_tracking_uri(self.uri)
        if self.own:
            os.environ.pop("MLFLOW_TRACKING_URI", None)  # MLflow has just set it, and it would outlive this workspace
        return Path(mlflow.artifacts.download_artifacts(uri))

    def _experiment(self) -> str:
        found = self.client.get_experiment_by_name(NAME)
        location = str(self.workspace.mlruns / "artifacts") if self.own else None
        return str(found.experiment_id if found else self.client.create_experiment(NAME, location))

    def _follow_move(self) -> None:
        path = self.workspace.root / STORE
        if not path.exists():
            return
        with FileLock(path.with_suffix(".lock")), closing(sqlite3.connect(path, timeout=60)) as store, store:
            if not store.execute("SELECT 1 FROM sqlite_master WHERE name = 'logged_models'").fetchone():
                return
            new = str(self.workspace.mlruns / "artifacts")
            for (old,) in store.execute("SELECT artifact_location FROM experiments WHERE name = ?", [NAME]).fetchall():
                for table, columns in PATH_COLUMNS.items() if old != new else ():
                    for column in columns:
                        store.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [old, new])
