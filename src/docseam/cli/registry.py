"""The subcommands that look at the registered models, or choose among them."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from docseam.cli import options
from docseam.cli.common import require_training
from docseam.errors import UsageError
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from docseam.workspace.finding import Version


@click.command()
@options.workspace
def versions(workspace: Path) -> None:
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


@click.command(epilog="VERSION is any that `versions` lists.")
@click.argument("version", type=options.POSITIVE)
@options.workspace
def promote(version: int, workspace: Path) -> None:
    """Make a version the champion, where the comparison could not decide or you disagree with it."""
    require_training()
    from docseam.registry import promotion

    _announce(*promotion.promote(Workspace(workspace), version))


@click.command()
@options.workspace
@click.option("--to", type=options.POSITIVE, metavar="VERSION", help="Any version that `versions` lists.")
def rollback(workspace: Path, to: int | None) -> None:
    """Make the previous champion the champion again."""
    require_training()
    from docseam.registry import promotion

    _announce(*promotion.roll_back(Workspace(workspace), to))


def _announce(old: Version | None, new: Version) -> None:
    print(f"Champion: {new}" + (f", in place of {old}" if old and old.number != new.number else ""))


@click.command()
@options.workspace
@click.option("--port", type=click.IntRange(1, 65535), default=5000, metavar="N")
def ui(workspace: Path, port: int) -> None:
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
