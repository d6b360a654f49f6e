"""The MLflow side: runs, the versions of a workspace's registered model, and its champion."""

import logging
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import mlflow

from docseam.errors import DocseamError, UsageError
from docseam.registry import moving, packaging, store
from docseam.registry.naming import CHAMPION, NAME, OWNER, name_on_server, own_name, server_uri
from docseam.registry.record import read_record
from docseam.runtime.files import read_json
from docseam.workspace import finding
from docseam.workspace.finding import ARTIFACTS, MODEL_FILES, STORE, Pointer, Version
from docseam.workspace.paths import Workspace

DOCUMENTS = "documents.json"  # of a run: the type and partition of each document, by its id
RENAMES = "renames.json"  # of a run: the setting `rename`, whose keys MLflow would not take for parameters
IN_STORE = ("models:", "runs:")  # the URIs that only a store can answer
_fetched: dict[tuple[str, str], Path] = {}


class Registration(NamedTuple):
    """A trained model, and what its run records."""

    folder: Path
    tags: Mapping[str, str]  # among them `architecture` and `content_hash`
    settings: Mapping[str, Any]
    metrics: Mapping[str, float]
    files: Mapping[str, Any]  # DOCUMENTS and RENAMES
    losses: Sequence[Mapping[str, float]] = ()  # each with its `epoch`


class Registry:
    """With `own`, it is the workspace's store even if a server is set. Without `mend`, a move is left unmended."""

    def __init__(self, workspace: Workspace, own: bool = False, mend: bool = True) -> None:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        logging.getLogger("alembic").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module="mlflow")
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")  # or a wrong address takes minutes to show
        self.workspace, self._mend = workspace, mend
        self._server = "" if own else server_uri(workspace)
        self.own = not self._server
        self._folder = cache(self._find_folder)

    @cached_property
    def uri(self) -> str:
        """Return the address of the store, which is made or migrated first if it is the workspace's own."""
        with self._explained("open its store"):
            return self._server or store.uri_of(store.prepared(self.workspace))

    @cached_property
    def client(self) -> mlflow.MlflowClient:
        """Return MLflow's client of the store."""
        with self._explained("open its store"):
            client = mlflow.MlflowClient(self.uri, self.uri if self.own else None)
            may_mend = self.own and self._mend and store.is_writable(self.workspace)
            if may_mend and self._artifacts(client) != str(self.workspace.root / ARTIFACTS):
                moving.follow_move(self.workspace, NAME)
            return client

    @cached_property
    def name(self) -> str:
        """Return the name of the workspace's registered model, and of its experiment."""
        with self._explained("list the registered models"):
            return NAME if self.own else name_on_server(self.client, self.workspace)

    def claim(self, documents: Collection[str]) -> None:
        """Make sure that the workspace, which has these documents, has a registered model that is its own."""
        identity = read_record(self.workspace).identity
        with self._changing("make the registered model"):
            model = self._model()
            if model and not self.own and OWNER not in model.tags:
                # It is older than the tag, so it belongs to whoever has its champion's documents.
                leading = max(self.versions(), key=lambda version: version.champion, default=None)
                theirs = self.attached(leading, DOCUMENTS).keys() if leading else set()
                if 2 * len(theirs - set(documents)) > len(theirs):
                    self.name, model = own_name(identity), None
            if model is None:
                self.client.create_registered_model(self.name, {OWNER: identity})
            elif model.tags.get(OWNER) != identity:
                self.client.set_registered_model_tag(self.name, OWNER, identity)

    def register(self, model: Registration) -> int:
        """Log a model as a run and a version, unless one has its `content_hash`, and return the version's number."""
        kind, key = model.tags["architecture"], model.tags["content_hash"]
        with self._changing(f"register {kind}"), self._current():
            earlier = self.versions()
            if same := [version for version in earlier if version.tags.get("content_hash") == key]:
                return same[0].number
            experiment = self._experiment()
            for killed in self.client.search_runs([experiment], f"tags.content_hash = '{key}'"):
                self.client.delete_run(killed.info.run_id)
            origin = {"mlflow.source.git.commit": model.tags["git_commit"], "mlflow.source.name": "docseam train"}
            with mlflow.start_run(experiment_id=experiment, run_name=kind, tags={**model.tags, **origin}) as run:
                mlflow.log_params({"model": kind, **model.settings})  # the UI compares runs by their parameters
                mlflow.log_metrics(dict(model.metrics))
                for losses in map(dict, model.losses):
                    mlflow.log_metrics(losses, step=int(losses.pop("epoch")))
                for name, content in model.files.items():
                    mlflow.log_dict(content, name)
                logged = packaging.log_model(model.folder)
            # Made with its tags in one step, so that a killed run leaves no version that cannot be found.
            made = self.client.create_model_version(
                self.name, logged.model_uri, run.info.run_id, dict(model.tags), model_id=logged.model_id
            )
            if earlier and earlier[0].folder and (folder := self._folder(int(made.version))):
                packaging.share_archive(folder, earlier[0].folder)
        return int(made.version)

    def registration(self, version: Version) -> Registration:
        """Return what another store needs to register a version."""
        with self._explained(f"fetch {version}"):
            run = self.client.get_run(version.run).data
        tags = {key: value for key, value in version.tags.items() if key not in ("decision", "replaced", "won")}
        files = {name: self.attached(version, name) for name in (DOCUMENTS, RENAMES)}
        return Registration(self.folder_of(version), tags, run.params, run.metrics, files)

    def log_study(self, name: str, metrics: Mapping[str, float], files: list[Path]) -> None:
        """Log a run that has results but no model."""
        with (
            self._changing(f"log the {name}"),
            self._current(),
            mlflow.start_run(experiment_id=self._experiment(), run_name=name),
        ):
            mlflow.log_metrics(dict(metrics))
            for path in files:
                mlflow.log_artifact(str(path))

    def versions(self) -> list[Version]:
        """Return the versions, newest first. For the workspace's own store, this also renews the pointer."""
        if self.own and not (self.workspace.root / STORE).exists():
            return []
        with self._explained("list the registered models"):
            client = self.client
            stamp = finding.store_stamp(self.workspace.root / STORE) if self.own else ""  # a later write must show
            model = self._model()
            champion = int(model.aliases.get(CHAMPION, 0)) if model else 0
            found = moving.every(partial(client.search_model_versions, f"name = '{self.name}'"))
            versions = [
                Version(number, one.tags, number == champion, one.run_id or "", self._folder(number))
                for number, one in sorted({int(one.version): one for one in found}.items(), reverse=True)
            ]
            if self.own:
                pointer = Pointer(versions, stamp, self._artifacts(client), mlflow.__version__)
                finding.write_pointer(self.workspace, pointer)
        return versions

    def settings(self, version: Version) -> dict[str, str]:
        """Return the settings that a version was trained with."""
        with self._explained(f"fetch the settings of {version}"):
            return dict(self.client.get_run(version.run).data.params) if version.run else {}

    def tag(self, version: Version, **tags: str) -> None:
        """Set tags of a version."""
        with self._changing(f"tag {version}"):
            for key, value in tags.items():
                self.client.set_model_version_tag(self.name, str(version.number), key, value)

    def make_champion(self, version: Version) -> None:
        """Give a version the champion's alias."""
        with self._changing(f"make {version} the champion"):
            self.client.set_registered_model_alias(self.name, CHAMPION, str(version.number))

    def attach(self, path: Path, numbers: Iterable[int]) -> None:
        """Add a file to the runs of these versions."""
        runs = {version.number: version.run for version in self.versions()}
        with self._explained(f"log {path}"):
            for number in numbers:
                self.client.log_artifact(runs[number], str(path))

    def attached(self, version: Version, name: str) -> dict[str, Any]:
        """Return a JSON file of a version's run, or nothing if there is none."""
        with self._explained(f"fetch {name} of {version}"), self._current(), TemporaryDirectory() as folder:
            if not version.run or name not in [file.path for file in self.client.list_artifacts(version.run)]:
                return {}
            return dict(read_json(Path(self.client.download_artifacts(version.run, name, folder))))

    def folder_of(self, version: Version) -> Path:
        """Return the folder of a version's saved model, after downloading it if it is on a server."""
        place = self.place_of(version)
        return place if isinstance(place, Path) else self.download(place)

    def place_of(self, version: Version) -> Path | str:
        """Return the folder or the URI of a version's saved model, without the copy of docseam beside it."""
        return version.folder / MODEL_FILES if version.folder else f"models:/{self.name}/{version.number}/{MODEL_FILES}"

    def locate(self, uri: str) -> Path | str:
        """Return the folder behind an MLflow URI, or a URI that will always mean the model that this one means now."""
        if self.own and uri.startswith(IN_STORE) and not finding.has_models(self.workspace):
            raise UsageError(f"{self.workspace.root} has no registry to find {uri} in: name another --workspace")
        if alias := re.fullmatch(r"models:/([^/]+)@([^/]+)", uri):
            with self._explained(f"fetch {uri}"):
                uri = f"models:/{alias[1]}/{self.client.get_model_version_by_alias(*alias.groups()).version}"
        versions = self.versions() if uri.startswith("models:") else []
        return next((self.place_of(one) for one in versions if uri == f"models:/{self.name}/{one.number}"), uri)

    def download(self, uri: str) -> Path:
        """Return a copy of the folder at a URI. It is made once, since `serve` asks for its model again and again."""
        source = self.uri if uri.startswith(IN_STORE) else ""
        if (source, uri) not in _fetched:
            with (
                self._explained(f"fetch {uri}"),
                self._current() if source else nullcontext(),
                TemporaryDirectory(dir=store.scratch()) as draft,  # a broken download leaves nothing
            ):
                whole = Path(mlflow.artifacts.download_artifacts(uri, dst_path=f"{draft}/model"))
                _fetched[source, uri] = whole.rename(Path(mkdtemp(dir=store.scratch()), "model"))
        return _fetched[source, uri]

    def _model(self) -> Any:
        return next(iter(self.client.search_registered_models(f"name = '{self.name}'")), None)

    def _find_folder(self, number: int) -> Path | None:
        if not self.own:
            return None
        return moving.local_folder(self.client.get_model_version_download_uri(NAME, str(number)), self.workspace)

    def _artifacts(self, client: mlflow.MlflowClient) -> str:
        found = client.get_experiment_by_name(NAME)
        return str(found.artifact_location if found else self.workspace.root / ARTIFACTS)

    def _experiment(self) -> str:
        found = self.client.get_experiment_by_name(self.name)
        location = str(self.workspace.root / ARTIFACTS) if self.own else None
        return str(found.experiment_id if found else self.client.create_experiment(self.name, location))

    @contextmanager
    def _changing(self, action: str) -> Iterator[None]:
        with self._explained(action), store.locked(self.workspace) if self.own else nullcontext():
            yield
            if self.own:
                self.versions()

    @contextmanager
    def _current(self) -> Iterator[None]:
        """For MLflow's global functions. It keeps the store in environment variables, which must not stay changed."""
        if not self.own:
            yield
            return
        setters = {"MLFLOW_TRACKING_URI": mlflow.set_tracking_uri, "MLFLOW_REGISTRY_URI": mlflow.set_registry_uri}
        before = {name: os.environ[name] for name in setters if name in os.environ}
        try:
            for setter in setters.values():
                setter(self.uri)
            yield
        finally:
            for name, setter in setters.items():
                setter(None)
                os.environ.pop(name, None)
            os.environ.update(before)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except DocseamError, OSError:
            raise
        except Exception as error:  # MLflow passes on the errors of each database and artifact store as they are
            hint = "" if self.own else " (check MLFLOW_TRACKING_URI)"
            raise UsageError(f"MLflow could not {action}{hint}: {error}") from error
