"""The thesis's table 4.1, for each engine on each benchmark folder."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from docseam.bench.readers import Reading, check_engine, timed_reading
from docseam.bench.scoring import score
from docseam.bench.truth import LabelledPicture, read_sheets
from docseam.errors import UsageError
from docseam.ocr.engine import OcrSettings
from docseam.ocr.names import settings_named
from docseam.runtime.workers import Workers

T = TypeVar("T")
STOCK = "rapidocr"
DETECTORS = ("db_resnet50", "db_mobilenet_v3_large")
RECOGNISERS = ("crnn_vgg16_bn", "crnn_mobilenet_v3_small", "crnn_mobilenet_v3_large")
THESIS_DOCTR = [f"doctr:{detector}+{recogniser}" for detector, recogniser in product(DETECTORS, RECOGNISERS)]
EVERY_ENGINE = ["ppocr", "ppocr:f32", "tesseract", STOCK, *THESIS_DOCTR]


def bench_ocr(
    folders: Sequence[Path],
    names: Sequence[str],
    weights: Path | None,
    sample: int | None,
    min_confidence: float,
    workers: int | None,
) -> Iterator[dict[str, Any]]:
    """Yield each engine's scores. One that was named must run; another is skipped if it cannot without a download."""
    benchmarks = [(folder, spread(read_sheets(folder), sample)) for folder in folders]
    engines = {name: _settings(name, weights) for name in names or EVERY_ENGINE}
    for name, settings in engines.items():
        if not names and name in THESIS_DOCTR and not weights:
            yield {"engine": name, "status": "skipped", "reason": "give --weights, or name it to download its own"}
            continue
        with Workers(workers) as pool:  # new processes, so that no engine's memory or threads burden the next
            try:
                pool.submit(check_engine, settings, pages=10).result()
            except UsageError as error:
                if names:
                    raise
                yield {"engine": name, "status": "skipped", "reason": str(error)}
                continue
            for folder, sheets in benchmarks:
                pictures, boxes = [sheet.picture for sheet in sheets], bool(sheets[0].words[0].box)
                readings = read_pictures(pool, settings, pictures, boxes)
                yield {"engine": name, "status": "ok", "folder": str(folder)} | _summary(
                    sheets, readings, min_confidence
                )


def read_pictures(pool: Workers, settings: OcrSettings | None, pictures: Sequence[Path], boxes: bool) -> list[Reading]:
    """Return what an engine reads in each picture, and how long that took."""
    futures = [pool.submit(timed_reading, settings, picture, boxes, pages=2) for picture in pictures]
    return [future.result() for future in tqdm(futures, unit=" pages", delay=3, leave=False, disable=None)]


def spread[T](items: Sequence[T], count: int | None) -> list[T]:
    """Return at most `count` items, evenly spaced from the first."""
    count = min(count or len(items), len(items))
    return [items[number * len(items) // count] for number in range(count)]


def _settings(name: str, weights: Path | None) -> OcrSettings | None:
    return None if name == STOCK else settings_named(name, weights if name.startswith("doctr") else None)


def _summary(sheets: Sequence[LabelledPicture], readings: Sequence[Reading], min_confidence: float) -> dict[str, Any]:
    """Means over pages, each with its deviation, as in the thesis."""
    pages = {
        sheet.picture.name: score(sheet.words, [word for word in reading.words if word.confidence >= min_confidence])
        | {"seconds": reading.seconds, "cpu_seconds": reading.cpu_seconds}
        for sheet, reading in zip(sheets, readings, strict=True)
    }
    summary: dict[str, Any] = {"device": readings[0].device, "pages": len(pages)}
    for key in pages[sheets[0].picture.name]:
        values = [page[key] for page in pages.values()]
        summary |= {key: float(np.mean(values)), f"{key}_sd": float(np.std(values))}
    return summary | {"by_page": pages}
