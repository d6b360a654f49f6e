"""The subcommands that need no training libraries."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import docseam
from docseam.cli.common import (
    ClusterOption,
    JsonOption,
    Line,
    ModelOption,
    PasswordOption,
    WorkersOption,
    WorkspaceOption,
    one_thread,
    password_from,
    report,
)
from docseam.errors import UsageError

if TYPE_CHECKING:
    from docseam.splitting.spreading import Progress

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="PDF, TIFF, JPEG or PNG files, or folders of them; or URLs.")
]


def split(
    inputs: Inputs,
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
    out: Annotated[str, typer.Option(metavar="DIR", help="Where the parts go: a folder or a URL.")] = "out",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write nothing.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Skip nothing, and replace parts from an earlier split.")
    ] = False,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    password_file: PasswordOption = None,
) -> None:
    """Cut bundles into their documents, and write a PDF for each. A rerun skips what is finished."""
    one_thread()
    from docseam.registry import drift
    from docseam.workspace.paths import Workspace

    if Path(out).is_file():
        raise UsageError(f"{out} is a file: give --out a folder")
    password = password_from(password_file)
    with docseam.load(model, workspace, workers, cluster) as splitter:
        if not (dry_run or cluster):
            import docseam.parts.assembly as _  # noqa: F401 - once, and not in each worker
        splitter.workers.fork()

        def lines(progress: "Progress | None") -> Iterator[Line]:
            skipped = 0
            for result in splitter.split_all(inputs, None if dry_run else out, password, overwrite, progress):
                if getattr(result, "skipped", False):
                    skipped += 1
                elif not (model and Path(model).is_dir()):
                    drift.record(Workspace(workspace), splitter.folder, result)
                yield result.to_json()
            if skipped:
                print(f"{skipped} file(s) were finished already; --overwrite splits them again", file=sys.stderr)

        with _progress() as progress:
            report(lines(progress), as_json, describe_split)


@contextmanager
def _progress() -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=" pages", delay=3, leave=False) as bar:
        yield lambda pages, _: bar.update(pages)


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
    engine: Annotated[
        str, typer.Option(metavar="NAME", help="ppocr, ppocr:f32, tesseract, doctr or doctr:DETECTOR+RECOGNISER.")
    ] = "ppocr",
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder with the engine's weights.", exists=True, file_okay=False),
    ] = None,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    password_file: PasswordOption = None,
) -> None:
    """Print every page's whole text, by OCR where need be."""
    one_thread()
    from docseam.ocr.names import settings_named
    from docseam.runtime.workers import Workers
    from docseam.splitting.texts import read_all

    def describe(line: Line) -> str:
        return "\n".join(f"--- {line['file']}, page {page['page']}\n{page['text']}" for page in line["pages"])

    with Workers(workers) as pool:
        pool.fork()
        report(read_all(inputs, pool, settings_named(engine, weights), password_from(password_file)), as_json, describe)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.", file_okay=False)],
    workspace: WorkspaceOption = Path(),
    model: ModelOption = None,
) -> None:
    """Copy a model to a folder that works with the plain install, anywhere."""
    import shutil
    from tempfile import TemporaryDirectory

    from docseam.models.model import load_model
    from docseam.registry.refs import resolve
    from docseam.workspace.paths import Workspace

    source = resolve(model, Workspace(workspace))
    name = load_model(source).card.name
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty: name a new folder")
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.absolute().parent) as draft:
        Path(shutil.copytree(source, Path(draft, "model"))).replace(folder)
    print(f"{name} is in {folder}")
