"""Stores a source's documents as one PDF each, and lists them."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pymupdf
from tqdm import tqdm

from docseam.corpus.bookmarks import bookmarked_spans
from docseam.corpus.cache import Cache
from docseam.corpus.labels import Labelled, Span
from docseam.corpus.walking import is_file
from docseam.errors import CheckFailed, InputRefused
from docseam.pages.opening import Input, on_page, prepare
from docseam.pages.render import draw
from docseam.parts.part import Part, write_parts
from docseam.runtime.files import digest, file_digest, legible
from docseam.runtime.processes import beat
from docseam.runtime.workers import Workers, ahead, pages_by_size

SCHEMA = pa.schema(
    {
        "id": pa.string(),  # from the look of its pages, until the ledger knows it by an older one
        "content": pa.string(),  # from its bytes: the key of the page cache
        "path": pa.string(),
        "origin": pa.string(),
        "type": pa.string(),
        "group": pa.string(),
        "bundle": pa.string(),  # the labelled bundle that it came from, if any
        "first_page": pa.int32(),
        "pages": pa.int32(),
    }
)


def ingest(
    items: list[Labelled], folder: Path, cache: Cache, workers: Workers
) -> tuple[pa.Table, list[dict[str, str]]]:
    """Return the documents, stored in `folder`, and the files that could not be read, with the cause."""
    folder.mkdir(parents=True, exist_ok=True)

    def start(item: Labelled) -> Any:
        guess = pages_by_size(item.path) if is_file(item.path) else 0
        return workers.submit(_store, item, folder, cache, pages=len(item.spans) + guess)

    rows, unreadable = [], []
    for item, future in tqdm(ahead(start, items, 64), "ingest", len(items), unit="file", disable=None):
        try:
            rows += future.result()
        except InputRefused as error:
            unreadable.append({"file": legible(item.path), "error": legible(error)})
    return pa.Table.from_pylist(rows, SCHEMA), unreadable


def open_stored(path: Path, scratch: Path) -> Input:
    """Return a source's file or a stored document, unlocked with the run's password."""
    return prepare(path, scratch, os.environ.get("DOCSEAM_PASSWORD"))


def _store(item: Labelled, folder: Path, cache: Cache) -> list[dict[str, Any]]:
    if os.access(item.path, os.F_OK) and item.path.is_dir():
        raise InputRefused("is a folder that may not be read, or a link to a folder that holds it")
    with TemporaryDirectory() as scratch:
        source = open_stored(item.path, Path(scratch))
        spans, content = _bundle_spans(item, source), file_digest(item.path)
        looks = _page_hashes(source, content, cache)
        rows, parts = [], []
        for first, last, kind in [Span(1, source.pages, item.type)] if spans is None else spans:
            key = digest(content, first, last)[:20]
            parts.append(Part(first, last, f"{key}.pdf"))
            rows.append(
                {
                    "id": hashlib.sha1("".join(looks[first - 1 : last]).encode()).hexdigest()[:20],
                    "content": key,
                    "path": (folder / parts[-1].name).as_posix(),
                    "origin": legible(item.path) + (f", pages {first}-{last}" if spans else ""),
                    "type": kind,
                    "group": legible(item.group or (item.path.name if spans else "")),
                    "bundle": content[:20] if spans else "",
                    "first_page": first,
                    "pages": last - first + 1,
                }
            )
        beat(pages=source.pages)
        if spans is None:
            shutil.copyfile(source.pdf, folder / parts[0].name)
        elif parts:
            write_parts(source, parts, folder)
        return rows


def _bundle_spans(item: Labelled, source: Input) -> Sequence[Span] | None:
    """Return the documents of a bundle, and None for a file that is one document."""
    if item.bookmarked:
        return bookmarked_spans(source, item.type)
    if not item.pages:
        return None
    if (last := item.pages) != source.pages:
        fault = f"no row labels page {last + 1}" if last < source.pages else f"there is no page {last}"
        raise CheckFailed(legible(f"{item.table}, {item.place}: {fault} of {item.group}, which has {source.pages}"))
    return item.spans


def _page_hashes(source: Input, content: str, cache: Cache) -> list[str]:
    key = "sha1", content, pymupdf.VersionBind  # old and new files must be drawn alike to be found equal
    known = cache.get(key)
    if known is None:
        hashes = []
        with source.open() as document:
            for number in range(source.pages):
                beat(f"page {number + 1}")
                with on_page(number):
                    hashes.append(hashlib.sha1(draw(document[number], 72).data).hexdigest())
        known = pa.table({"sha1": hashes})
        cache.put(key, known)
    return known["sha1"].to_pylist()
