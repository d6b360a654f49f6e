"""Prints sample pages, scans them well or badly, and has an OCR engine read them."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pandas as pd
from tqdm import tqdm

from docseam.corpus.augment import SCANNER_PIXELS, SCANNER_POINTS, rescanned
from docseam.corpus.cache import Cache
from docseam.corpus.corpus import ORIGINAL
from docseam.corpus.ingest import open_stored
from docseam.models.vocabulary import word_counts
from docseam.pages.page import Page, ReadSettings
from docseam.pages.render import draw
from docseam.pages.scan import read_scan
from docseam.pages.table import from_table, to_table
from docseam.runtime.files import digest, folder_digest
from docseam.runtime.workers import Workers, ahead

OFFICE = "office"
POOR = ("75 dpi", "fax", "noise")
DPI = 150
FAX_DPI = (204, 98)
GRAIN, SPECKS = 40, 0.03  # grey levels; share of pixels
GOOD_LAYER_WORDS = 40


class Reading(NamedTuple):
    settings: ReadSettings
    scan: str
    whole: bool = False


def scanned(image: np.ndarray, scan: str, rng: np.random.Generator) -> np.ndarray:
    """Return an office scan of an RGB page at 150 dpi, or that scan made poor."""
    grey = rescanned(image, rng)[..., 0]
    if scan == "75 dpi":
        grey = cv2.resize(grey, None, fx=75 / DPI, fy=75 / DPI, interpolation=cv2.INTER_AREA)
    elif scan == "fax":
        sent = cv2.resize(grey, None, fx=FAX_DPI[0] / DPI, fy=FAX_DPI[1] / DPI)
        grey = cv2.threshold(sent, 0, 255, cv2.THRESH_OTSU)[1]
    elif scan == "noise":
        grey = (grey + GRAIN * rng.standard_normal(grey.shape, np.float32)).clip(0, 255).astype(np.uint8)
        specks = rng.random(grey.shape, np.float32) < SPECKS
        grey[specks] = rng.integers(2, size=specks.sum()) * 255
    return cv2.cvtColor(cv2.resize(grey, SCANNER_PIXELS), cv2.COLOR_GRAY2RGB)


def with_good_layer(pages: pd.DataFrame, root: Path, count: int) -> pd.DataFrame:
    """Return the first pages whose text is exact. A layer over a picture of the page is some other engine's OCR."""
    chosen: list[int] = []
    for row in pages.itertuples():
        page = getattr(row, ORIGINAL)
        if len(chosen) < count and not page.ocr and sum(word_counts(page).values()) >= GOOD_LAYER_WORDS:
            with _opened(root / row.path) as document:
                source = document[row.number]
                boxes = np.array([picture["bbox"] for picture in source.get_image_info()]).reshape(-1, 4)
                if np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() < source.rect.get_area() / 2:
                    chosen.append(row.Index)
    return pages.loc[chosen]


def word_error_rate(exact: Page, read: Page) -> float:
    """Return the share of the page's words that were misread or passed over, whatever their order."""
    wanted, found = word_counts(exact), word_counts(read)
    return sum(max(0, count - found.get(word, 0)) for word, count in wanted.items()) / sum(wanted.values())


def read_sample(
    pages: pd.DataFrame, readings: Sequence[Reading], root: Path, seed: int, cache: Cache, workers: Workers
) -> dict[Reading, list[Page]]:
    """Return each page in each reading, through the cache."""
    folders = {reading.settings.ocr.weights for reading in readings}
    weights = {folder: folder_digest(Path(folder).expanduser()) if folder else "" for folder in folders}

    def start(job: tuple[Reading, Any]) -> Any:
        reading, row = job
        key = ("forecast", row.content, row.number, seed, reading, weights[reading.settings.ocr.weights])
        if (table := cache.get(key)) is not None:
            return from_table(table)[0]
        lot = int(digest(seed, row.content, row.number), 16)  # every engine gets the same picture
        return workers.submit(
            _read, root / row.path, row.number, getattr(row, ORIGINAL).turns, reading, lot, cache, key
        )

    jobs = [(reading, row) for reading in readings for row in pages.itertuples()]
    read: dict[Reading, list[Page]] = {reading: [] for reading in readings}
    started = ahead(start, jobs, 4 * workers.count)
    pause = 0.5 if sys.stderr.isatty() else 30
    for (reading, _), page in tqdm(started, "forecast", len(jobs), unit="page", mininterval=pause, delay=3):
        read[reading].append(page if isinstance(page, Page) else page.result())
    return read


def _read(path: Path, number: int, turns: int, reading: Reading, lot: int, cache: Cache, key: tuple) -> Page:
    with _opened(path) as document:
        upright = np.ascontiguousarray(np.rot90(draw(document[number], DPI), turns))
    image = scanned(upright, reading.scan, np.random.default_rng(lot))
    page = read_scan(image, SCANNER_POINTS, reading.settings, reading.whole)
    cache.put(key, to_table([page]))
    return page


def _opened(path: Path) -> Any:
    return open_stored(path, path.parent).open()
