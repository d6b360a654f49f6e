"""Options and output that several subcommands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from docseam.errors import CheckFailed, InputRefused, UsageError, require_extra

WorkspaceOption = Annotated[Path, typer.Option("--workspace", metavar="DIR", help="The workspace.", file_okay=False)]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="REF",
        help="A model's name, an exported folder or an MLflow URI. [default: the champion, or else general]",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON line for each input.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Worker processes. [default: one a core]")]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster whose scheduler has this address.")
]
PasswordOption = Annotated[
    Path | None,
    typer.Option(
        "--password-file",
        metavar="FILE",
        help="A file with the inputs' password; or set DOCSEAM_PASSWORD.",
        exists=True,
        dir_okay=False,
    ),
]
Searchable = Annotated[bool, typer.Option("--searchable", help="Add an invisible text layer to scanned pages.")]
Upright = Annotated[bool, typer.Option("--upright", help="Set turned pages upright, by their rotation flag.")]
DropBlanks = Annotated[bool, typer.Option("--drop-blanks", help="Leave blank pages and separator sheets out.")]
NameOption = Annotated[
    str | None,
    typer.Option(
        metavar="TEMPLATE",
        help="Name parts by {source}, {number}, {type}, {title}, {date} and {pages}. A / makes folders.",
    ),
]
IndexOption = Annotated[
    Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write a row for each part to this .csv or .xlsx.")
]
Line = dict[str, Any]


def require_training() -> None:
    """Raise UsageError unless the `train` extra is installed."""
    require_extra("train", "prefect", "dvc", "mlflow", "great_expectations", "lightning")


def one_thread() -> None:
    """Keep numpy to one thread, before it loads: more would cost start-up time, and bar forking the workers."""
    from docseam.runtime.processes import ONE_THREAD

    os.environ.update(ONE_THREAD)


def password_from(file: Path | None) -> str | None:
    """Return the password in the file, or else that in DOCSEAM_PASSWORD."""
    if file is None:
        return os.environ.get("DOCSEAM_PASSWORD")
    try:
        return file.read_text(encoding="utf-8-sig").rstrip("\n")
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text") from None


def report(lines: Iterable[Line], as_json: bool, describe: Callable[[Line], str]) -> None:
    """Print each input's result as it comes, and exit with the status of the worst."""
    status = 0
    for line in lines:
        if line["status"] == "refused":
            print(_printable(f"{line['file']} {line['error']}"), file=sys.stderr)
        if as_json:
            print(json.dumps(line), flush=True)
        elif line["status"] != "refused":
            print(_printable(describe(line)), flush=True)
        if line["status"] == "failed":
            status = CheckFailed.exit_status
        elif line["status"] == "refused" or line.get("unreadable"):
            status = max(status, InputRefused.exit_status)
    if status:
        raise typer.Exit(status)


def _printable(text: str) -> str:
    """File names and page text must not drive the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "\ufffd" for letter in text)
