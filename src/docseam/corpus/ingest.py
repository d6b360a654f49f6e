"""Stores a source's documents as one PDF each, and lists them."""

import hashlib
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from docseam.corpus.cache import Cache
from docseam.corpus.labels import Span, wrong_length
from docseam.corpus.sources import Labelled, legible
from docseam.errors import InputRefused
from docseam.pages.opening import Input, on_page, prepare
from docseam.pages.render import draw
from docseam.parts.part import Part, write_parts
from docseam.runtime.files import digest, file_digest
from docseam.runtime.processes import beat
from docseam.runtime.workers import Workers, ahead, pages_by_size

SCHEMA = pa.schema(
    {
        "id": pa.string(),  # from the look of its pages, so a file saved again keeps it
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
    """The documents, now in `folder`, and the files that could not be read, with the cause."""
    folder.mkdir(parents=True, exist_ok=True)

    def start(item: Labelled) -> Any:
        return workers.submit(_store, item, folder, cache, pages=len(item.spans) + pages_by_size(item.path))

    rows, unreadable = [], []
    for item, future in tqdm(ahead(start, items, 64), "ingest", len(items), unit="file", disable=None):
        try:
            rows += future.result()
        except InputRefused as error:
            unreadable.append({"file": legible(item.path), "error": str(error)})
    return pa.Table.from_pylist(rows, SCHEMA), unreadable


def open_stored(path: Path, scratch: Path) -> Input:
    return prepare(path, scratch, os.environ.get("DOCSEAM_PASSWORD"))


def _store(item: Labelled, folder: Path, cache: Cache) -> list[dict[str, Any]]:
    with TemporaryDirectory() as scratch:
        source = open_stored(item.path, Path(scratch))
        if item.labels and item.spans[-1].last_page != source.pages:
            raise wrong_length(item.labels, item.group, source.pages)
        content = file_digest(item.path)
        looks = _page_hashes(source, content, cache)
        rows, parts = [], []
        for first, last, kind in item.spans or [Span(1, source.pages, item.type)]:
            key = digest(content, first, last)[:20]
            parts.append(Part(first, last, f"{key}.pdf"))
            rows.append(
                {
                    "id": hashlib.sha1("".join(looks[first - 1 : last]).encode()).hexdigest()[:20],
                    "content": key,
                    "path": (folder / parts[-1].name).as_posix(),
                    "origin": legible(item.path) + (f", pages {first}-{last}" if item.spans else ""),
                    "type": kind,
                    "group": item.group,
                    "bundle": content[:20] if item.spans else "",
                    "first_page": first,
                    "pages": last - first + 1,
                }
            )
        beat(pages=source.pages)
        if item.spans:
            write_parts(source, parts, folder)
        else:
            shutil.copyfile(source.pdf, folder / parts[0].name)
        return rows


def _page_hashes(source: Input, content: str, cache: Cache) -> list[str]:
    known = cache.get(("sha1", content))
    if known is None:
        hashes = []
        with source.open() as document:
            for number in range(source.pages):
                beat(f"page {number + 1}")
                with on_page(number):
                    hashes.append(hashlib.sha1(draw(document[number], 72).data).hexdigest())
        known = pa.table({"sha1": hashes})
        cache.put(("sha1", content), known)
    return known["sha1"].to_pylist()
