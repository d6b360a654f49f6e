"""Mends the store of a workspace that was moved or copied.

MLflow keeps absolute paths and has no call that changes one, so runs and versions are entered anew.
Versions keep their numbers, tags and aliases. Runs get new ids.
"""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Experiment, Metric, Param, Run
from mlflow.entities.model_registry import RegisteredModel

from docseam.registry.store import client_of, drafted, locked
from docseam.workspace.finding import ARTIFACTS, STORE
from docseam.workspace.paths import Workspace


def local_folder(location: str, workspace: Workspace) -> Path | None:
    """Return where artifacts lie today that the store places at `location`, or None if that is in no workspace."""
    _, inside, rest = location.rpartition(f"/{ARTIFACTS.as_posix()}/")
    return workspace.root / ARTIFACTS / rest if inside else None


def follow_move(workspace: Workspace, experiment: str) -> None:
    """Make the store point at the artifacts in this workspace, so that MLflow itself finds them."""
    with locked(workspace):
        with drafted(workspace.root / STORE) as draft:
            client = client_of(draft)
            old = client.get_experiment_by_name(experiment)
            if old.artifact_location == str(workspace.root / ARTIFACTS):  # another process was first
                return
            runs = _copy_experiment(client, old, workspace)
            for model in list(every(client.search_registered_models)):
                _enter_again(client, model, runs, workspace)
        for run in runs:
            shutil.rmtree(workspace.root / ARTIFACTS / run, ignore_errors=True)


def every(search: Callable[..., Any]) -> Iterator[Any]:
    """Yield the results of all pages of an MLflow search."""
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page


def _copy_experiment(client: MlflowClient, old: Experiment, workspace: Workspace) -> dict[str, str]:
    """Return each run's new id. The old experiment is not deleted: `mlflow gc` would then empty the old place."""
    runs = list(every(partial(client.search_runs, [old.experiment_id])))
    client.rename_experiment(old.experiment_id, f"{old.name} before move {old.experiment_id}")
    new = client.create_experiment(old.name, str(workspace.root / ARTIFACTS), old.tags)
    return {run.info.run_id: _copy_run(client, run, new, workspace) for run in runs}


def _copy_run(client: MlflowClient, run: Run, experiment: str, workspace: Workspace) -> str:
    info = run.info
    metrics: list[Metric] = []
    copy: str = client.create_run(experiment, info.start_time, run.data.tags).info.run_id
    for key, value in run.data.metrics.items():
        is_score = "/" in key  # a score, such as test/page_accuracy, has one value, and a loss has many
        metrics += [Metric(key, value, info.start_time, 0)] if is_score else client.get_metric_history(info.run_id, key)
    client.log_batch(copy, metrics, [Param(*pair) for pair in run.data.params.items()])
    if (files := local_folder(info.artifact_uri, workspace)) and files.is_dir():
        client.log_artifacts(copy, str(files))
    client.set_terminated(copy, info.status, info.end_time)
    return copy


def _enter_again(client: MlflowClient, model: RegisteredModel, runs: dict[str, str], workspace: Workspace) -> None:
    name = model.name
    versions = {int(one.version): one for one in every(client.search_model_versions) if one.name == name}
    if not any(version.run_id in runs for version in versions.values()):
        return
    sources = {number: client.get_model_version_download_uri(name, str(number)) for number in versions}
    client.delete_registered_model(name)
    client.create_registered_model(name, model.tags, model.description)
    for number in range(1, max(versions) + 1):
        if not (old := versions.get(number)):  # a deleted version keeps its number taken
            client.delete_model_version(name, client.create_model_version(name, "deleted").version)
            continue
        source = str(local_folder(sources[number], workspace) or sources[number])
        client.create_model_version(name, source, runs.get(old.run_id, old.run_id), old.tags, None, old.description)
        if old.current_stage != "None":
            client.transition_model_version_stage(name, str(number), old.current_stage)
    for alias, number in model.aliases.items():
        client.set_registered_model_alias(name, alias, str(number))
