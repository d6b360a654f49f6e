"""The subcommands of the training pipeline."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from docseam.cli import options
from docseam.cli.common import Line, password_from, report, require_training
from docseam.errors import InputRefused
from docseam.runtime.files import read_json
from docseam.runtime.imports import quickly
from docseam.workspace.paths import Workspace

SOURCE_HELP = "A SOURCE is a folder with a subfolder for each type, or a folder with a labels.csv or labels.xlsx."
_sources = click.argument("sources", nargs=-1, required=True, type=options.PATH, metavar="SOURCE...")
COLUMNS = {
    "split": "split_accuracy",
    "page": "page_accuracy",
    "document": "document_accuracy",
    "flawless": "flawless_files",
    "same-type": "same_type/document_accuracy",
    "rescanned": "rescanned/document_accuracy",
}


@click.command(epilog=f"{SOURCE_HELP} Without any, the workspace's are used.")
@click.argument("sources", nargs=-1, type=options.PATH, metavar="[SOURCE]...")
@options.workspace
@click.option("--models", metavar="NAME,...|all", help="The models to train.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a key of params.yaml.")
@options.cluster
@options.password_file
def train(
    sources: Sequence[Path],
    workspace: Path,
    models: str | None,
    assignments: Sequence[str],
    cluster: str | None,
    password_file: Path | None,
) -> None:
    """Train, score and register models, redoing only what has changed."""
    _start(password_file)
    if cluster:
        os.environ["DOCSEAM_CLUSTER"] = cluster  # not a setting: where pages are read changes no result
    with quickly():
        from docseam.pipeline import data, run
        from docseam.registry import refs

    place = Workspace(workspace)
    trained = run.train(place, list(sources), models, list(assignments))
    scores = read_json(place.root / data.SCORES)
    print(score_table({f"{name} {part}": scores[name][part] for part in ("validation", "test") for name in scores}))
    print(f"Champion: {refs.champion_of(refs.versions(place)) or 'none'}")
    print(f"Report: {place.root / data.REPORT}")
    for warning in trained.drift:
        data.say(f"drift: {warning}")
    if trained.unreadable:
        data.say_unreadable(trained.unreadable)
        raise InputRefused(f"trained without {len(trained.unreadable)} unreadable file(s)")


def score_table(rows: dict[str, Line]) -> str:
    """Return the headline scores as a table, a row for each name."""
    width = max(map(len, rows))
    lines = [f"{'per cent':{width}}" + "".join(f"{title:>11}" for title in COLUMNS)]
    for name, scores in rows.items():
        cells = (f"{100 * scores[key]:11.1f}" if key in scores else f"{'-':>11}" for key in COLUMNS.values())
        lines.append(f"{name:{width}}" + "".join(cells))
    return "\n".join(lines)


@click.command(epilog=SOURCE_HELP)
@_sources
@options.workspace
@options.as_json
@options.password_file
def validate(sources: Sequence[Path], workspace: Path, as_json: bool, password_file: Path | None) -> None:
    """Check sources quickly, without training."""
    _start(password_file)
    with quickly():
        from docseam.checks import validation

    def describe(line: Line) -> str:
        rows = ["{file}: {status}; {documents} documents, {pages} pages, {types} types".format(**line)]
        rows += [*_left_out(line), *(f"conflicting labels: {name}" for name in line["conflicts"])]
        rows += [*line["small_types"], *line["failures"]]
        if line["failures"] and "data_docs" in line:
            rows.append(f"Data Docs: {line['data_docs']}")
        return "\n".join(rows)

    report(validation.validate(sources, Workspace(workspace)), as_json, describe)


@click.command(epilog=SOURCE_HELP)
@_sources
@options.workspace
@options.model
@options.as_json
@options.password_file
def evaluate(
    sources: Sequence[Path], workspace: Path, model: str | None, as_json: bool, password_file: Path | None
) -> None:
    """Score a model on labelled sources."""
    _start(password_file)
    with quickly():
        from docseam.evaluation import scoring
        from docseam.registry.refs import resolve

    def describe(line: Line) -> str:
        if line["status"] == "failed":
            return "\n".join(line["failures"])
        return "\n".join([score_table({f"{line['model']} on {line['file']}": line}), *_left_out(line)])

    place = Workspace(workspace)
    report(scoring.evaluate(sources, resolve(model, place), place), as_json, describe)


def _start(password_file: Path | None) -> None:
    require_training()
    if password := password_from(password_file):
        os.environ["DOCSEAM_PASSWORD"] = password  # stages and workers are processes of their own


def _left_out(line: Line) -> list[str]:
    unused = [f"not used: {entry['file']} {entry['reason']}" for entry in line["unused"]]
    return [*unused, *(f"unreadable: {entry['file']} {entry['error']}" for entry in line["unreadable"])]
