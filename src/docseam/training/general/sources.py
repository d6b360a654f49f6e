"""Finds and reads the public files that a list of sources names."""

import csv
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pymupdf

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE
from docseam.corpus.reading import each_page
from docseam.errors import InputRefused, UsageError
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import read_page
from docseam.pages.table import from_table, to_table
from docseam.runtime.files import file_digest
from docseam.runtime.workers import Workers, ahead


class Source(NamedTuple):
    organisation: str
    repository: str
    file: str  # the id of a Git object in the repository's clone, or the path of a PDF
    starts: tuple[int, ...] = ()  # the first page of each document after the first, counted from 1
    doubtful: tuple[int, ...] = ()  # pages that may or may not start one
    scored_in: str = ""  # the set of real bundles that it belongs to, if any


def list_sources(table: Path) -> list[Source]:
    """Return the sources in a table, in its order, which is also the order in which each office filed them."""
    with table.open(newline="", encoding="utf-8") as file:
        return [
            Source(
                row["organisation"],
                row["repository"],
                row["file"],
                tuple(map(int, row["starts"].split())),
                tuple(map(int, row["doubtful"].split())),
                row["scored_in"],
            )
            for row in csv.DictReader(file)
        ]


def read_sources(
    sources: Sequence[Source], folder: Path, settings: ReadSettings, cache: Cache, workers: Workers
) -> Iterator[list[Page]]:
    """Yield each source's pages, as splitting first sees them. `folder` holds the clones and the PDFs."""

    def start(source: Source) -> Any:
        return workers.submit(_read, source, folder.absolute(), settings, Cache(cache.folder.absolute()))

    for source, started in ahead(start, sources, 4 * workers.count):
        try:
            yield from_table(started.result())
        except InputRefused as error:
            raise InputRefused(f"{source.file} from {source.repository}: {error}") from error


def content_of(source: Source, folder: Path) -> bytes:
    """Return the bytes of a source."""
    if (folder / source.file).is_file():
        return (folder / source.file).read_bytes()
    command = ["git", "-C", str(folder / source.repository), "cat-file", "blob", source.file]
    found = subprocess.run(command, capture_output=True, check=False)
    if found.returncode:
        raise UsageError(f"{folder} holds neither {source.file} nor a clone of {source.repository} that has it")
    return found.stdout


def _read(source: Source, folder: Path, settings: ReadSettings, cache: Cache) -> pa.Table:
    loose = folder / source.file
    key = (file_digest(loose) if loose.is_file() else source.file, settings, GLANCE)
    if (table := cache.get(key)) is None:
        pymupdf.TOOLS.mupdf_display_errors(False)
        with pymupdf.open(stream=content_of(source, folder), filetype="pdf") as document:
            table = to_table(each_page(document, lambda page: read_page(page, settings, whole=False), 1))
        cache.put(key, table)
    return table
