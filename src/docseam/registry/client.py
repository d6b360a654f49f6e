"""The MLflow side: runs, versions of the one registered model, and its champion."""

import logging
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import mlflow
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from sqlalchemy import URL

from docseam.errors import UsageError
from docseam.registry.store import ARTIFACTS, CHAMPION, NAME, STORE, Version, follow_move
from docseam.runtime.files import digest, folder_digest, read_json, replacing
from docseam.workspace.paths import Workspace

DOCUMENTS = "documents.json"  # of a run: the type and partition of each document, by its id
_fetched: dict[tuple[str, str], Path] = {}


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        logging.getLogger("alembic").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module="mlflow")
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")  # or a wrong address takes minutes to show
        self.workspace = workspace
        self.own = not os.environ.get("MLFLOW_TRACKING_URI")
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(workspace.root / STORE)
        if self.own:
            follow_move(workspace)

    @cached_property
    def client(self) -> mlflow.MlflowClient:
        with _explained("open its store"):
            if self.own and not (self.workspace.root / STORE).exists():
                with replacing(self.workspace.root / STORE) as draft:  # MLflow cannot finish a half-made store
                    mlflow.MlflowClient(_sqlite(draft)).search_experiments()
            return mlflow.MlflowClient(self.uri)

    def register(
        self,
        folder: Path,
        scores: Mapping[str, Mapping[str, float]],
        params: Mapping[str, Any],
        tags: Mapping[str, str],
        documents: dict[str, Any],
    ) -> int:
        """Log a trained model as a run and a version, unless it is there already with these scores and documents."""
        key = digest(folder_digest(folder), scores, documents)[:32]
        for version in self.versions():
            if version.tags.get("content_hash") == key:
                return version.number
        tags = {**tags, "architecture": folder.name, "content_hash": key}
        metrics = {f"{part}/{name}": value for part, values in scores.items() for name, value in values.items()}
        source = {"mlflow.source.git.commit": tags["git_commit"], "mlflow.source.name": "docseam train"}
        with _explained(f"register {folder.name}"), self._current():
            experiment = self._experiment()
            for killed in self.client.search_runs([experiment], f"tags.content_hash = '{key}'"):
                self.client.delete_run(killed.info.run_id)
            with mlflow.start_run(experiment_id=experiment, run_name=folder.name, tags=tags | source) as run:
                mlflow.log_params({"model": folder.name, **params})  # the UI compares runs by their parameters
                mlflow.log_metrics(metrics)
                for losses in read_json(folder / "history.json") if (folder / "history.json").exists() else []:
                    epoch = losses.pop("epoch")
                    mlflow.log_metrics(losses, step=epoch)
                mlflow.log_dict(documents, DOCUMENTS)
                logged = mlflow.pyfunc.log_model(
                    name=folder.name,
                    loader_module="docseam.registry.pyfunc",
                    data_path=str(folder / "final"),
                    signature=ModelSignature(Schema([ColSpec("string", "path")])),
                    pip_requirements=[needed for needed in requires("docseam") or [] if "extra" not in needed],
                )
            if not self.client.search_registered_models(f"name = '{NAME}'"):
                self.client.create_registered_model(NAME)
            # Made with its tags in one step, so that a killed run leaves no version that cannot be found.
            made = self.client.create_model_version(
                NAME, logged.model_uri, run.info.run_id, tags, model_id=logged.model_id
            )
        return int(made.version)

    def log_study(self, name: str, metrics: Mapping[str, float], files: list[Path]) -> None:
        """A run that has results but no model."""
        with _explained(f"log the {name}"), self._current():
            experiment = self._experiment()
            with mlflow.start_run(experiment_id=experiment, run_name=name):
                mlflow.log_metrics(dict(metrics))
                for path in files:
                    mlflow.log_artifact(str(path))

    def versions(self) -> list[Version]:
        """Newest first."""
        with _explained("list the registered models"):
            models = self.client.search_registered_models(f"name = '{NAME}'")
            found = self.client.search_model_versions(f"name = '{NAME}'", order_by=["version_number DESC"])
        champion = str(models[0].aliases.get(CHAMPION)) if models else None
        return [Version(int(one.version), one.tags, str(one.version) == champion, one.run_id or "") for one in found]

    def settings(self, version: Version) -> dict[str, str]:
        with _explained(f"fetch the settings of {version}"):
            return dict(self.client.get_run(version.run).data.params) if version.run else {}

    def tag(self, version: Version, **tags: str) -> None:
        with _explained(f"tag {version}"):
            for key, value in tags.items():
                self.client.set_model_version_tag(NAME, str(version.number), key, value)

    def crown(self, version: Version) -> None:
        with _explained(f"make {version} the champion"):
            self.client.set_registered_model_alias(NAME, CHAMPION, str(version.number))

    def attach(self, path: Path, versions: Iterable[int]) -> None:
        """Add a file to the runs of these versions."""
        with _explained(f"log {path}"):
            for number in versions:
                self.client.log_artifact(self.client.get_model_version(NAME, str(number)).run_id, str(path))

    def attached(self, version: Version, name: str) -> dict[str, Any]:
        """A JSON file of its run, or nothing if there is none."""
        with _explained(f"fetch {name} of {version}"), self._current(), TemporaryDirectory() as folder:
            if not version.run or name not in [file.path for file in self.client.list_artifacts(version.run)]:
                return {}
            return dict(read_json(Path(self.client.download_artifacts(version.run, name, folder))))

    def fetch(self, uri: str) -> Path:
        """The folder behind an MLflow model URI. Downloaded once, since a server asks for its model again and again."""
        if self.own and uri.startswith(("models:", "runs:")) and not (self.workspace.root / STORE).exists():
            raise UsageError(f"{self.workspace.root} has no registry to find {uri} in: name another --workspace")
        with _explained(f"fetch {uri}"), self._current():
            if alias := re.fullmatch(r"models:/([^/]+)@([^/]+)", uri):
                uri = f"models:/{alias[1]}/{self.client.get_model_version_by_alias(*alias.groups()).version}"
            if (self.uri, uri) not in _fetched:
                folder = mkdtemp(dir=_downloads().name)
                _fetched[self.uri, uri] = Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder))
        return _fetched[self.uri, uri]

    def _experiment(self) -> str:
        found = self.client.get_experiment_by_name(NAME)
        location = str(self.workspace.root / ARTIFACTS) if self.own else None
        return str(found.experiment_id if found else self.client.create_experiment(NAME, location))

    @contextmanager
    def _current(self) -> Iterator[None]:
        """For MLflow's global functions. It keeps the store in an environment variable, which must not stay."""
        if not self.own:
            yield
            return
        mlflow.set_tracking_uri(self.uri)
        try:
            yield
        finally:
            mlflow.set_tracking_uri(None)


def _sqlite(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


@cache
def _downloads() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix="docseam-models-")


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        hint = " (check MLFLOW_TRACKING_URI)" if os.environ.get("MLFLOW_TRACKING_URI") else ""
        raise UsageError(f"MLflow could not {action}{hint}: {error}") from None
