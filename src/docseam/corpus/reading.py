"""Reads the versions of stored documents, in parallel and through the cache."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache as once
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pymupdf
from tqdm import tqdm

from docseam.corpus import augment
from docseam.corpus.cache import Cache
from docseam.corpus.corpus import AS_FILED, COPY, GLANCE, ORIGINAL, RESCAN, SECOND_LOOK
from docseam.corpus.ingest import open_stored
from docseam.corpus.readers import reader_digest
from docseam.errors import InputRefused
from docseam.pages.opening import on_page
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import look, look_further, read_page
from docseam.pages.render import draw
from docseam.pages.scan import places_of, read_scan
from docseam.pages.table import SCHEMA, from_table, to_table
from docseam.runtime.files import digest
from docseam.runtime.processes import beat
from docseam.runtime.workers import Workers, ahead


class Wanted(NamedTuple):
    document: Any  # a row of the documents table
    versions: Sequence[str]
    ocr_copies: bool = False  # whether copies are drawn and read, and not made from what was read


def read_versions(
    jobs: Iterable[Wanted],
    settings: ReadSettings,
    seed: int,
    cache: Cache,
    workers: Workers,
    title: str = "read",
) -> tuple[pa.Table, list[dict[str, str]]]:
    """Return a row for each page of each version, and the documents that could not be read, with the cause."""
    reader = reader_digest(settings.ocr)

    def start(job: Wanted) -> Any:
        row = job.document
        keys = {
            version: (
                row.content,
                replace(settings, glance=0) if version == ORIGINAL else settings,
                reader,
                job.ocr_copies and version.startswith(COPY),
                version,
                None if version in AS_FILED else seed,
            )
            for version in (ORIGINAL, *job.versions)
        }
        found = [cache.get(keys[version]) for version in job.versions]
        if all(table is not None for table in found):
            return found
        path = Path(row.path).absolute()
        return workers.submit(_read, path, job.versions, job.ocr_copies, keys, settings, cache, pages=size(job))

    def size(job: Wanted) -> int:
        return int(job.document.pages) * len(job.versions)

    jobs = list(jobs)
    tables, unreadable = [SCHEMA.empty_table()], []
    labels: dict[str, list[str]] = {"document": [], "version": []}
    with tqdm(
        desc=title,
        total=sum(map(size, jobs)),
        unit="page",
        mininterval=0.5 if sys.stderr.isatty() else 30,
        delay=3,
        smoothing=0.05,
    ) as bar:
        for job, started in ahead(start, jobs, 16 * workers.count):
            try:
                found = started if isinstance(started, list) else started.result()
            except InputRefused as error:
                unreadable.append({"file": job.document.origin, "error": str(error)})
                continue
            for version, table in zip(job.versions, found, strict=True):
                labels["document"] += [job.document.id] * len(table)
                labels["version"] += [version] * len(table)
                tables.append(table)
            bar.update(size(job))
    joined = pa.concat_tables(tables)
    for column, values in labels.items():
        joined = joined.append_column(column, pa.array(values, pa.string()))
    return joined, unreadable


def _read(
    path: Path, versions: Sequence[str], ocr_copies: bool, keys: dict[str, tuple], settings: ReadSettings, cache: Cache
) -> list[pa.Table]:
    tables = {version: cache.get(key) for version, key in keys.items()}
    with open_stored(path, path.parent).open() as document:
        if tables[ORIGINAL] is None:
            tables[ORIGINAL] = to_table(each_page(document, lambda page: read_page(page, settings), 1))
            cache.put(keys[ORIGINAL], tables[ORIGINAL])
        originals = from_table(tables[ORIGINAL])
        missing = {version: keys[version] for version in versions if tables[version] is None}
        made = each_page(
            document, lambda page: _versions(page, originals[page.number], missing, ocr_copies, settings), len(keys)
        )
    for version, pages in zip(missing, zip(*made, strict=True), strict=True):
        tables[version] = to_table(pages if version not in AS_FILED or any(page.ocr for page in pages) else [])
        cache.put(keys[version], tables[version])
    return [tables[version] for version in versions]


def each_page[T](document: pymupdf.Document, work: Callable[[pymupdf.Page], T], readings: int) -> list[T]:
    """Return what `work` makes of each page. The time limit runs page by page, and a page that fails is named."""
    done = []
    for number in range(document.page_count):
        beat(f"page {number + 1}", readings)
        with on_page(number):
            done.append(work(document[number]))
    return done


def _versions(
    source: pymupdf.Page, original: Page, keys: dict[str, tuple], ocr_copies: bool, settings: ReadSettings
) -> list[Page]:
    glanced = once(lambda: look(source, settings, whole=False))
    upright = once(lambda: np.ascontiguousarray(np.rot90(draw(source, augment.DPI), original.turns)))
    pages = []
    for version, (content, *_, seed) in keys.items():
        rng = np.random.default_rng(int(digest(seed, content, version, source.number), 16))
        if version == GLANCE:
            pages.append(glanced()[0] if original.ocr else original)
        elif version == SECOND_LOOK:
            pages.append(look_further(source, settings, *glanced(), original) if original.ocr else original)
        elif version == RESCAN:
            image = augment.rescanned(draw(source, 150), rng)
            pages.append(read_scan(image, augment.SCANNER_POINTS, settings, whole=False))
        elif ocr_copies:
            image, places = augment.augmented(upright(), places_of(original, upright()), rng)
            pages.append(read_scan(image, (original.width, original.height), settings, False, places))
        else:
            budget = settings.glance if settings.ocr.engine == "ppocr" else 0  # the other engines read every line
            pages.append(augment.copied(original, budget, rng))
    return pages
