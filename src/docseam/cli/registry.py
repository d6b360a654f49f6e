"""The subcommands that look at the registered models, or choose among them."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docseam.cli.common import WorkspaceOption, require_training
from docseam.errors import UsageError
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from docseam.workspace.finding import Version


def versions(workspace: WorkspaceOption = Path()) -> None:
    """List the registered models, and what was decided about each."""
    from docseam.registry import refs

    if not (workspace.is_dir() or os.environ.get("MLFLOW_TRACKING_URI")):
        raise UsageError(f"{workspace} does not exist: check --workspace")
    found = refs.versions(Workspace(workspace))
    for version in found:
        state = "champion" if version.champion else version.tags.get("decision", "registered")
        print(f"{version}: {state}" + (f" (experiment {name})" if (name := version.tags.get("experiment")) else ""))
    if not refs.champion_of(found):
        print("There is no champion yet.")


def promote(
    version: Annotated[int, typer.Argument(min=1, metavar="VERSION", help="Any version that `versions` lists.")],
    workspace: WorkspaceOption = Path(),
) -> None:
    """Make a version the champion, where the comparison could not decide or you disagree with it."""
    require_training()
    from docseam.registry import promotion

    _announce(*promotion.promote(Workspace(workspace), version))


def rollback(
    workspace: WorkspaceOption = Path(),
    to: Annotated[int | None, typer.Option(min=1, metavar="VERSION", help="Any version that `versions` lists.")] = None,
) -> None:
    """Make the previous champion the champion again."""
    require_training()
    from docseam.registry import promotion

    _announce(*promotion.roll_back(Workspace(workspace), to))


def _announce(old: Version | None, new: Version) -> None:
    print(f"Champion: {new}" + (f", in place of {old}" if old and old.number != new.number else ""))


def ui(workspace: WorkspaceOption = Path(), port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Open MLflow's UI on the workspace's runs."""
    require_training()
    from docseam.registry.client import Registry
    from docseam.workspace.finding import STORE

    place = Workspace(workspace)
    if os.environ.get("MLFLOW_TRACKING_URI", "").startswith("http"):
        raise UsageError("the runs are on the server that MLFLOW_TRACKING_URI names: open that")
    registry = Registry(place)
    if registry.own and not (place.root / STORE).exists():
        raise UsageError(f"{place.root} has no runs yet: run `docseam train`, or name another --workspace")
    command = ["-m", "mlflow", "server", "--backend-store-uri", registry.uri, "--workers", "1"]
    # A request's address says whose it is, so no header may replace it.
    command += ["--app-name", "docseam", "--uvicorn-opts", "--log-level warning --no-proxy-headers"]
    # MLflow's front page is about language models, and shows no runs.
    found = registry.client.get_experiment_by_name(registry.name)
    runs = f"/#/experiments/{found.experiment_id}/runs?workflowType=machine_learning" if found else ""
    print(f"MLflow's UI is starting on http://127.0.0.1:{port}{runs}", flush=True)
    os.chdir(place.root)
    os.environ.update(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false", PYTHONWARNINGS="ignore")
    os.execv(sys.executable, [sys.executable, *command, "--host", "127.0.0.1", "--port", str(port)])
