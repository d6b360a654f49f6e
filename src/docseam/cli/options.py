"""Options that several subcommands share, and the kinds of values that options take."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


class Amount(click.FloatRange):
    """Click lets `nan` through any range."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
POSITIVE = click.IntRange(min=1)

workspace = click.option("--workspace", type=FOLDER, default=Path(), metavar="DIR", help="The workspace.")
model = click.option(
    "--model",
    metavar="REF",
    help="A model's name, an exported folder or an MLflow URI. [default: the champion, or else general]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each input.")
workers = click.option("--workers", type=POSITIVE, metavar="N", help="Worker processes. [default: one a core]")
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Work on the Dask cluster whose scheduler has this address."
)
password_file = click.option(
    "--password-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A file with the inputs' password; or set DOCSEAM_PASSWORD.",
)
_PARTS = (
    click.option("--searchable", is_flag=True, help="Add an invisible text layer to scanned pages."),
    click.option("--upright", is_flag=True, help="Set turned pages upright, by their rotation flag."),
    click.option("--drop-blanks", is_flag=True, help="Leave blank pages and separator sheets out."),
    click.option(
        "--name",
        metavar="TEMPLATE",
        help="Name parts by {source}, {number}, {type}, {title}, {date} and {pages}. A / makes folders.",
    ),
    click.option("--index", type=FILE, metavar="FILE", help="Write a row for each part to this .csv or .xlsx."),
)


def parts[F: Callable[..., Any]](command: F) -> F:
    """Give a command `--index`, and an option for each field of `PartOptions`."""
    for option in reversed(_PARTS):
        command = option(command)
    return command
