"""The subcommands that need no training libraries."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import docseam
from docseam.cli import options
from docseam.cli.common import Line, one_thread, password_from, report
from docseam.errors import UsageError
from docseam.runtime.imports import quickly

if TYPE_CHECKING:
    from docseam.splitting.spreading import Progress

_inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")


@click.command()
@_inputs
@options.workspace
@options.model
@click.option("--out", default="out", metavar="DIR", help="Where the parts go: a folder or a URL.")
@click.option("--dry-run", is_flag=True, help="Write nothing.")
@click.option("--overwrite", is_flag=True, help="Skip nothing, and replace the same input's earlier parts.")
@options.parts
@options.as_json
@options.workers
@options.cluster
@options.password_file
def split(
    inputs: Sequence[str],
    workspace: Path,
    model: str | None,
    out: str,
    dry_run: bool,
    overwrite: bool,
    index: Path | None,
    as_json: bool,
    workers: int | None,
    cluster: str | None,
    password_file: Path | None,
    **parts: Any,
) -> None:
    """Cut bundles into their documents, and write a PDF for each.

    An INPUT is a PDF, an image, a ZIP archive or an e-mail; a folder of them; or a URL. A rerun skips what is finished.
    """
    one_thread()
    with quickly():
        from docseam.parts.options import PartOptions
        from docseam.registry import drift
        from docseam.workspace.paths import Workspace

    if Path(out).is_file():
        raise UsageError(f"{out} is a file: give --out a folder")
    if dry_run and index:
        raise UsageError("--dry-run writes nothing, so there are no parts for --index: leave one of them out")
    password, wanted = password_from(password_file), PartOptions(**parts)
    with quickly():
        splitter = docseam.load(model, workspace, workers, cluster)
        if not (dry_run or cluster):
            import docseam.parts.assembly as _  # noqa: F401 - once, and not in each worker
    with splitter:
        splitter.workers.fork()

        def lines(progress: Progress | None) -> Iterator[Line]:
            skipped, folder = 0, None if dry_run else out
            for result in splitter.split_all(
                inputs, folder, password, overwrite, progress, index=index, **vars(wanted)
            ):
                if getattr(result, "skipped", False):
                    skipped += 1
                elif not (dry_run or (model and Path(model).is_dir())):
                    drift.record(Workspace(workspace), splitter.folder, result)
                yield result.to_json()
            if skipped:
                print(f"{skipped} file(s) were finished already; --overwrite splits them again", file=sys.stderr)

        with _progress() as progress:
            report(lines(progress), as_json, describe_split)


@contextmanager
def _progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=" pages", delay=3, leave=False) as bar:
        yield lambda pages, _: bar.update(pages)


def describe_split(line: Line) -> str:
    """Return a result as a small table, with a row for each document."""
    rows = [f"{line['file']}: {line['pages']} pages, {len(line['documents'])} documents, by {line['model']}"]
    labels = [_label(document) for document in line["documents"]]
    width = max(map(len, labels))
    for label, document in zip(labels, line["documents"], strict=True):
        pages = f"{document['first_page']}-{document['last_page']}"
        flag = "review" if document["needs_review"] else ""
        reasons = f"  ({'; '.join(document['review_reasons'])})" if document["review_reasons"] else ""
        rows.append(
            f"{pages:>9}  {label:{width}}  {document['confidence']:.3f} {flag:6}  {document['path'] or ''}".rstrip()
            + reasons
        )
    return "\n".join(rows + _warnings(line))


def _label(document: Line) -> str:
    by_title = document["type"] == "unknown" and document["title"]
    return f'unknown "{document["title"][:40]}"' if by_title else str(document["type"])


def _warnings(line: Line) -> list[str]:
    return [f"  warning: {warning}" for warning in line["warnings"]]


@click.command()
@_inputs
@click.option(
    "--engine", default="ppocr", metavar="NAME", help="ppocr, ppocr:f32, tesseract, doctr or doctr:DETECTOR+RECOGNISER."
)
@click.option("--weights", type=options.EXISTING_FOLDER, metavar="DIR", help="A folder with the engine's weights.")
@options.as_json
@options.workers
@options.password_file
def read(
    inputs: Sequence[str],
    engine: str,
    weights: Path | None,
    as_json: bool,
    workers: int | None,
    password_file: Path | None,
) -> None:
    """Print every page's whole text, by OCR where need be.

    An INPUT is what `split` takes.
    """
    one_thread()
    from docseam.ocr.names import settings_named
    from docseam.runtime.workers import Workers
    from docseam.splitting.texts import read_all

    def describe(line: Line) -> str:
        pages = [f"--- {line['file']}, page {page['page']}\n{page['text']}" for page in line["pages"]]
        return "\n".join(pages + _warnings(line))

    with Workers(workers) as pool:
        pool.fork()
        report(read_all(inputs, pool, settings_named(engine, weights), password_from(password_file)), as_json, describe)


@click.command()
@click.argument("folder", type=options.FOLDER, metavar="DIR")
@options.workspace
@options.model
def export(folder: Path, workspace: Path, model: str | None) -> None:
    """Copy a model to a folder that works with the plain install, anywhere.

    DIR is a new or empty folder.
    """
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
