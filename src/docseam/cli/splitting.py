"""The subcommands that need no training libraries."""

from pathlib import Path
from typing import Annotated

import typer

import docseam
from docseam.cli.common import (
    JsonOption,
    Line,
    ModelOption,
    PasswordOption,
    WorkersOption,
    WorkspaceOption,
    password_from,
    report,
)
from docseam.errors import UsageError

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="PDF, TIFF, JPEG or PNG files, or folders of them.")
]


def split(
    inputs: Inputs,
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the parts go.", file_okay=False)] = Path("out"),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write nothing.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace parts from an earlier split.")] = False,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    password_file: PasswordOption = None,
) -> None:
    """Cut bundles into their documents, and write a PDF for each."""
    from tqdm import tqdm

    from docseam.pipeline import drift
    from docseam.pipeline.workspace import Workspace

    with (
        docseam.load(model, workspace, workers) as splitter,
        tqdm(unit=" pages", delay=3, leave=False, disable=None) as bar,
    ):
        results = splitter.split_all(
            inputs,
            None if dry_run else out,
            password_from(password_file),
            overwrite,
            lambda pages, _: bar.update(pages),
        )
        if not (model and Path(model).is_dir()):
            results = drift.recorded(Workspace(workspace), splitter.folder, results)
        report((result.to_json() for result in results), as_json, describe_split)


def describe_split(line: Line) -> str:
    rows = [f"{line['file']}: {line['pages']} pages, {len(line['documents'])} documents"]
    width = max(len(document["type"]) for document in line["documents"])
    for document in line["documents"]:
        pages = f"{document['first_page']}-{document['last_page']}"
        flag = "review" if document["needs_review"] else ""
        rows.append(
            f"{pages:>9}  {document['type']:{width}}  {document['confidence']:.3f} {flag:6}  {document['path'] or ''}"
        )
    return "\n".join([row.rstrip() for row in rows] + [f"  warning: {warning}" for warning in line["warnings"]])


def read(
    inputs: Inputs,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    password_file: PasswordOption = None,
) -> None:
    """Print every page's whole text, by OCR where need be."""
    from docseam.splitting.texts import read_all
    from docseam.workers import Workers

    def describe(line: Line) -> str:
        return "\n".join(f"--- {line['file']}, page {page['page']}\n{page['text']}" for page in line["pages"])

    with Workers(workers) as pool:
        report(read_all(inputs, pool, password_from(password_file)), as_json, describe)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.", file_okay=False)],
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
) -> None:
    """Copy a model to a folder that works with the plain install, anywhere."""
    import shutil
    from tempfile import TemporaryDirectory

    from docseam.models.model import load_model
    from docseam.pipeline.refs import resolve
    from docseam.pipeline.workspace import Workspace

    source = resolve(model, Workspace(workspace))
    name = load_model(source).card.name
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty: name a new folder")
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.absolute().parent) as draft:
        Path(shutil.copytree(source, Path(draft, "model"))).replace(folder)
    print(f"{name} is in {folder}")
