"""Reads the versions of stored documents, in parallel and through the cache."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache as once
from itertools import islice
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

PAGES_A_TASK = 8  # a long scan would keep one core busy and the others waiting
SHARES_AHEAD = 512  # for each worker: a few new documents may lie far apart among those that the cache has


class Wanted(NamedTuple):
    document: Any  # a row of the documents table
    versions: Sequence[str]
    ocr_copies: bool = False  # whether copies are drawn and read, and not made from what was read


class _Share(NamedTuple):
    job: Wanted
    numbers: range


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

    def start(share: _Share) -> Any:
        job, numbers = share
        keys = {
            version: (
                job.document.content,
                numbers,
                replace(settings, glance=0) if version == ORIGINAL else settings,
                reader,
                job.ocr_copies and version.startswith(COPY),
                version,
                None if version in AS_FILED else seed,
            )
            for version in (ORIGINAL, *job.versions)
        }
        found = {version: cache.get(keys[version]) for version in job.versions}
        if all(table is not None for table in found.values()):
            return found
        path, size = Path(job.document.path).absolute(), len(numbers) * len(job.versions)
        return workers.submit(_read, path, numbers, job.ocr_copies, keys, settings, cache, pages=size)

    jobs = list(jobs)
    tables, unreadable = [SCHEMA.empty_table()], []
    labels: dict[str, list[str]] = {"document": [], "version": []}
    with tqdm(
        desc=title,
        total=sum(int(job.document.pages) * len(job.versions) for job in jobs),
        unit="page",
        mininterval=0.5 if sys.stderr.isatty() else 30,
        delay=3,
        smoothing=0.05,
    ) as bar:
        started = ahead(start, (share for job in jobs for share in _shares(job)), SHARES_AHEAD * workers.count)
        for job in jobs:
            found, errors = [], []
            for share, own in islice(started, len(_shares(job))):
                try:
                    found.append(own if isinstance(own, dict) else own.result())
                except InputRefused as error:
                    errors.append({"file": job.document.origin, "error": str(error)})
                bar.update(len(share.numbers) * len(job.versions))
            unreadable += errors[:1]
            for version in () if errors else job.versions:
                for table in _pieces(found, version):
                    labels["document"] += [job.document.id] * len(table)
                    labels["version"] += [version] * len(table)
                    tables.append(table)
    joined = pa.concat_tables(tables)
    for column, values in labels.items():
        joined = joined.append_column(column, pa.array(values, pa.string()))
    return joined, unreadable


def _shares(job: Wanted) -> list[_Share]:
    pages = range(job.document.pages)
    return [_Share(job, pages[first : first + PAGES_A_TASK]) for first in pages[::PAGES_A_TASK]]


def _pieces(shares: Sequence[Mapping[str, pa.Table]], version: str) -> list[pa.Table]:
    """A share without scans keeps no glance of its own. If another has one, its original stands in."""
    if not any(len(share[version]) for share in shares):
        return []
    return [share[version] if len(share[version]) else share[ORIGINAL] for share in shares]


def _read(
    path: Path, numbers: range, ocr_copies: bool, keys: dict[str, tuple], settings: ReadSettings, cache: Cache
) -> dict[str, pa.Table]:
    tables = {version: cache.get(key) for version, key in keys.items()}
    with open_stored(path, path.parent).open() as document:
        if tables[ORIGINAL] is None:
            tables[ORIGINAL] = to_table(each_page(document, lambda page: read_page(page, settings), 1, numbers))
            cache.put(keys[ORIGINAL], tables[ORIGINAL])
        originals = dict(zip(numbers, from_table(tables[ORIGINAL]), strict=True))
        missing = {version: key for version, key in keys.items() if tables[version] is None}

        def versions(page: pymupdf.Page) -> list[Page]:
            return _versions(page, originals[page.number], missing, ocr_copies, settings)

        made = each_page(document, versions, len(keys), numbers)
    for version, pages in zip(missing, zip(*made, strict=True), strict=True):
        tables[version] = to_table(pages if version not in AS_FILED or any(page.ocr for page in pages) else [])
        cache.put(keys[version], tables[version])
    return tables


def each_page[T](
    document: pymupdf.Document, work: Callable[[pymupdf.Page], T], readings: int, numbers: range | None = None
) -> list[T]:
    """Return what `work` makes of each page. The time limit runs page by page, and a page that fails is named."""
    done = []
    for number in numbers or range(document.page_count):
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
