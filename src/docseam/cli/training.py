"""The subcommands of the training pipeline."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from docseam.cli.common import ClusterOption, JsonOption, Line, ModelOption, WorkspaceOption, report, require_training
from docseam.errors import InputRefused, UsageError
from docseam.files import read_json
from docseam.pipeline.workspace import Workspace

SOURCE_HELP = "A folder with a subfolder for each type, or a folder of bundles with a labels.csv."
Sources = Annotated[list[Path], typer.Argument(metavar="SOURCE...", help=SOURCE_HELP)]
COLUMNS = {
    "split": "split_accuracy",
    "page": "page_accuracy",
    "document": "document_accuracy",
    "flawless": "flawless_files",
    "same-type": "same_type/document_accuracy",
    "rescanned": "rescanned/document_accuracy",
}


def train(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE...", help=f"{SOURCE_HELP} [default: the workspace's]"),
    ] = None,
    workspace: WorkspaceOption = Path(),
    models: Annotated[str | None, typer.Option(metavar="NAME,...|all", help="The models to train.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key of params.yaml.")
    ] = None,
    cluster: ClusterOption = None,
) -> None:
    """Train, score and register models, redoing only what has changed."""
    require_training()
    if cluster:
        os.environ["DOCSEAM_CLUSTER"] = cluster  # not a setting: where pages are read changes no result
    from docseam.pipeline import data, flow

    place = Workspace(workspace)
    unreadable = flow.train(place, sources or [], models, assignments or [])
    scores = read_json(place.root / data.SCORES)
    print(score_table({f"{name} {part}": scores[name][part] for part in ("validation", "test") for name in scores}))
    print(f"Report: {place.root / data.REPORT}")
    if unreadable:
        data.say_unreadable(unreadable)
        raise InputRefused(f"trained without {len(unreadable)} unreadable file(s)")


def score_table(rows: dict[str, Line]) -> str:
    width = max(map(len, rows))
    lines = [f"{'per cent':{width}}" + "".join(f"{title:>11}" for title in COLUMNS)]
    for name, scores in rows.items():
        cells = (f"{100 * scores[key]:11.1f}" if key in scores else f"{'-':>11}" for key in COLUMNS.values())
        lines.append(f"{name:{width}}" + "".join(cells))
    return "\n".join(lines)


def validate(sources: Sources, workspace: WorkspaceOption = Path(), as_json: JsonOption = False) -> None:
    """Check sources quickly, without training."""
    require_training()
    from docseam.pipeline import outside

    def describe(line: Line) -> str:
        rows = ["{file}: {status}; {documents} documents, {pages} pages, {types} types".format(**line)]
        rows += (
            _unreadable(line) + [f"conflicting labels: {name}" for name in line.get("conflicts", [])] + line["failures"]
        )
        return "\n".join(
            rows + ([f"Data Docs: {line['data_docs']}"] if line["failures"] and "data_docs" in line else [])
        )

    report(outside.validate(sources, Workspace(workspace)), as_json, describe)


def evaluate(
    sources: Sources,
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled sources."""
    require_training()
    from docseam.pipeline import outside
    from docseam.pipeline.refs import resolve

    def describe(line: Line) -> str:
        return "\n".join([score_table({f"{line['model']} on {line['file']}": line}), *_unreadable(line)])

    place = Workspace(workspace)
    report(outside.evaluate(sources, resolve(model, place), place), as_json, describe)


def _unreadable(line: Line) -> list[str]:
    return [f"unreadable: {entry['file']} {entry['error']}" for entry in line["unreadable"]]


def ui(workspace: WorkspaceOption = Path(), port: Annotated[int, typer.Option(min=1, max=65535)] = 5000) -> None:
    """Open MLflow's UI on the workspace's runs."""
    require_training()
    from docseam.pipeline.refs import STORE
    from docseam.pipeline.registry import Registry

    place = Workspace(workspace)
    if os.environ.get("MLFLOW_TRACKING_URI", "").startswith("http"):
        raise UsageError("the runs are on the server that MLFLOW_TRACKING_URI names: open that")
    if not (place.root / STORE).exists() and "MLFLOW_TRACKING_URI" not in os.environ:
        raise UsageError(f"{place.root} has no runs yet: run `docseam train`, or name another --workspace")
    command = ["-m", "mlflow", "server", "--backend-store-uri", Registry(place).uri, "--workers", "1"]
    print(f"MLflow's UI is starting on http://127.0.0.1:{port}", flush=True)
    os.chdir(place.root)
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.execv(sys.executable, [sys.executable, *command, "--host", "127.0.0.1", "--port", str(port)])
