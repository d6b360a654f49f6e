"""Prefect deployments: retrain on a schedule, and split what arrives in a folder. See docs/automation.md."""

import json
import os
from pathlib import Path
from typing import Annotated

import docseam  # noqa: F401 - first, as it switches off Prefect's usage reporting

# isort: split
import typer
from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.settings import get_current_settings
from prefect.states import Completed

from docseam.errors import UsageError
from docseam.pipeline.dask_runner import Settings, dask_runner, on_dask
from docseam.pipeline.scheduling import keep_serving, turn
from docseam.workspace.paths import Workspace

# A run that is due while the last one still works is dropped: the next one finds whatever it would have.
BUSY = {"name": "Skipped", "message": "The last run is still at work."}


@flow(name="docseam-retrain", persist_result=False)
def retrain(workspace: str, dask: Settings | None = None) -> State:
    """Train if the workspace's sources, reviewed bundles or settings have changed, and return the decision."""
    from docseam.pipeline import data, run
    from docseam.runtime.files import read_json

    place = Workspace(workspace)
    with turn(place, "retrain") as mine:
        if not mine:
            return Completed(**BUSY)
        with on_dask(dask):
            trained = run.train(place)
    for warning in trained.drift:
        get_run_logger().warning("Drift: %s", warning)
    for entry in trained.unreadable:
        get_run_logger().warning("Unreadable: %s %s", entry["file"], entry["error"])
    if not trained.worked:
        return Completed(name="Unchanged", message="Nothing has changed since the last run.")
    return Completed(message=read_json(place.root / data.PROMOTION)["why"])


@flow(name="docseam-watch", persist_result=False)
def watch(workspace: str, inbox: str, out: str, quiet_seconds: float = 10, dask: Settings | None = None) -> State:
    """Split the files that have arrived in `inbox` with the workspace's champion, and return the counts."""
    from docseam.mailroom.watching import split_arrivals

    with turn(Workspace(workspace), f"watch {inbox}") as mine:
        if not mine:
            return Completed(**BUSY)
        results = split_arrivals(Path(inbox), Path(out), Workspace(workspace), quiet_seconds, dask)
        lines = [result.to_json() for result in results]
    refused = [line for line in lines if line["status"] == "refused"]
    for line in refused:
        get_run_logger().warning("Refused: %s %s", line["file"], line["error"])
    return Completed(message=f"{len(lines) - len(refused)} split, {len(refused)} refused.")


def main(
    workspace: Annotated[Path, typer.Option(exists=True, file_okay=False, resolve_path=True)],
    cron: Annotated[str, typer.Option(help="When to retrain, in UTC.")] = "0 3 * * *",
    inbox: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, resolve_path=True, help="The folder to watch.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, resolve_path=True, help="[default: WORKSPACE/out]")
    ] = None,
    every: Annotated[int, typer.Option(min=10, help="Seconds between looks at the watched folder.")] = 60,
    quiet_seconds: Annotated[float, typer.Option(min=0, help="How long a new file must stay the same.")] = 10,
    dask: Annotated[
        str | None, typer.Option(metavar="JSON", help="Each run's cluster, as the arguments of a DaskTaskRunner.")
    ] = None,
) -> None:
    """Register the deployments with the server at PREFECT_API_URL, and run them until stopped."""
    if not get_current_settings().api.url:
        raise typer.BadParameter("schedules need a server: run `prefect server start`, and set PREFECT_API_URL")
    try:
        shared = {"workspace": str(workspace), "dask": None if dask is None else json.loads(dask)}
        if dask is not None:
            dask_runner(shared["dask"])
    except (UsageError, ValueError) as error:
        raise typer.BadParameter(str(error), param_hint="--dask") from None
    os.chdir(Path(__file__).resolve().parents[1])  # runs find this file by a relative path
    deployments = [retrain.to_deployment(workspace.name, cron=cron, parameters=shared)]
    if inbox:
        parameters = shared | {
            "inbox": str(inbox),
            "out": str(out or workspace / "out"),
            "quiet_seconds": quiet_seconds,
        }
        deployments.append(watch.to_deployment(workspace.name, interval=every, parameters=parameters))
    keep_serving(deployments)


if __name__ == "__main__":
    typer.run(main)
