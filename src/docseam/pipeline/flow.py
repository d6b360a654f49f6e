"""The Prefect flow: each stage of `dvc.yaml` is a task that has DVC reproduce it."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

# Prefect reads its settings on import. Its log goes to its server: the stages speak for themselves here.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_ENABLED", "true")
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "180")
os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

import networkx
from dvc.exceptions import DvcException
from dvc.repo import Repo
from filelock import FileLock, Timeout
from prefect import flow, task

from docseam.errors import CheckFailed, DocseamError, UsageError
from docseam.files import read_json
from docseam.pipeline import data
from docseam.pipeline.workspace import FAILURE, Workspace


def train(
    workspace: Workspace,
    sources: Sequence[Path] = (),
    models: str | None = None,
    assignments: Sequence[str] = (),
) -> list[dict[str, str]]:
    """Bring a workspace up to date with its sources. Returns the files that could not be read."""
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    settings = workspace.configured(sources, models, assignments)
    with _alone_in(workspace), chdir(workspace.root):
        workspace.set_up(settings)
        workspace.commit_settings()
        reproduce(str(workspace.root))
        folders = [*(data.INGESTED / name for name in settings.checked().sources), data.READ]
        return [entry for folder in folders for entry in read_json(folder / data.UNREADABLE)]


@flow(name="docseam-train", persist_result=False)
def reproduce(root: str) -> None:
    with Repo(root) as repo:
        # Of the stages that are ready, the first in dvc.yaml goes first.
        order = {stage: position for position, stage in enumerate(repo.index.stages)}
        stages = networkx.lexicographical_topological_sort(repo.index.graph.reverse(), order.get)
        names = [stage.name for stage in stages if stage.relpath == "dvc.yaml"]
    for number, name in enumerate(names, 1):
        data.say(f"[{number}/{len(names)}] {name}")
        with _report_if_refused(root, name):
            if not run_stage.with_options(task_run_name=name)(root, name):
                data.say(f"{name}: up to date")


@contextmanager
def _report_if_refused(root: str, stage: str) -> Iterator[None]:
    """DVC goes no further than a failed gate, which is just when the report is wanted."""
    try:
        yield
    except CheckFailed:
        if stage == "promote":
            from docseam.pipeline.stages import report

            report.run(Workspace(root).params_file().checked(), gate_failed=True)
            data.say(f"Report: {Path(root) / data.REPORT}")
        raise


@task(persist_result=False, cache_policy=None)
def run_stage(root: str, name: str) -> bool:
    """Whether there was anything to do."""
    FAILURE.unlink(missing_ok=True)
    force = name in ("register", "promote") and _registry_lost(Workspace(root), name)
    try:
        with Repo(root) as repo:
            return bool(repo.reproduce(name, single_item=True, force=force))
    except DvcException as error:
        if not FAILURE.exists():
            raise DocseamError(f"the stage {name} failed: {error.__cause__ or error}") from None
        failure: dict[str, Any] = read_json(FAILURE)
        kind = {UsageError.exit_status: UsageError, CheckFailed.exit_status: CheckFailed}.get(
            failure["status"], DocseamError
        )
        raise kind(f"stopped at {name}: {failure['message'].splitlines()[0]}") from None


def _registry_lost(workspace: Workspace, stage: str) -> bool:
    """DVC cannot see into MLflow: a clone has no store yet, and the user may have switched to a server."""
    if not data.REGISTERED.exists():
        return False
    from docseam.pipeline.registry import Registry

    registry = Registry(workspace)
    if stage == "promote":
        return registry.champion() is None
    there = {(version.tags.get("architecture"), int(version.version)) for version in registry.versions()}
    return not there.issuperset(read_json(data.REGISTERED).items())


@contextmanager
def _alone_in(workspace: Workspace) -> Iterator[None]:
    workspace.private.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(workspace.private / "lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another training run is using {workspace.root}: wait until it ends") from None
    with held:
        yield
