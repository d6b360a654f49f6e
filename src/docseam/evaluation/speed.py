"""Estimates what a page costs each model, without paying for OCR once a model.

A few pages are read from their files, for all models together. Each model is timed on pages that were read before.
"""

import platform
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
import pyarrow as pa

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE, ORIGINAL, Corpus
from docseam.corpus.readers import reader_digest
from docseam.models.model import Model
from docseam.pages.page import ReadSettings

LAYER_PAGES, SCANS, MODEL_PAGES = 12, 3, 150


def reading_seconds(corpus: Corpus, documents: pd.DataFrame, settings: ReadSettings, cache: Cache) -> dict[str, float]:
    """Return the CPU seconds for a text layer and for each way to read a scan, and the share of scans."""
    from docseam.corpus.ingest import open_stored
    from docseam.pages.reader import look_again, read_page

    def read(path: str, number: int, way: Callable[..., object]) -> float:
        with open_stored(Path(path), Path(path).parent).open() as document:
            return _seconds(partial(way, document[int(number)], settings))

    def kept(name: str, chosen: pd.DataFrame, count: int, way: Callable[..., object]) -> float:
        # A machine is timed again only when there are about twice as many such pages.
        key = "seconds", name, len(chosen).bit_length(), settings, reader_digest(settings.ocr), platform.node()
        if (known := cache.get(key)) is None:
            cache.put(key, known := pa.table({"seconds": [mean(chosen, count, way)]}))
        return float(known["seconds"][0].as_py())

    def mean(chosen: pd.DataFrame, count: int, way: Callable[..., object]) -> float:
        if chosen.empty:
            return 0.0
        spread = chosen.iloc[np.unique(((np.arange(count) + 0.5) / count * len(chosen)).astype(int))]
        seconds = [read(row.path, row.number, way) for row in pd.concat([spread[:1], spread]).itertuples()]
        return fmean(seconds[1:])  # the first reading loads libraries and networks

    places = [
        (path, number, row)
        for name, path in zip(documents["id"], documents["path"], strict=True)
        for number, row in enumerate(corpus.rows[name][ORIGINAL])
    ]
    paths, numbers, rows = map(list, zip(*places, strict=True))
    pages = corpus.table.select(["text", "ocr"]).take(rows).to_pandas().assign(path=paths, number=numbers)
    pages = pages.sort_values("text", key=lambda texts: texts.str.len(), kind="stable")  # time goes with length
    scans = pages[pages["ocr"]]
    return {
        "scan_share": len(scans) / len(pages),
        "layer": kept("layer", pages[~pages["ocr"]], LAYER_PAGES, read_page),
        "glance": kept("glance", scans, SCANS, partial(read_page, whole=False)),
        "second_look": kept("second_look", scans, SCANS, look_again),
        "whole": kept("whole", scans, SCANS, read_page),
    }


def model_seconds(model: Model, corpus: Corpus, documents: pd.DataFrame) -> dict[str, float]:
    """Return the CPU seconds a page to encode and decide, and the shares of scans that get each way of reading."""
    some = documents[documents["pages"].cumsum() - documents["pages"] < MODEL_PAGES]
    pages = [page for name in some["id"] for page in corpus.pages(name, GLANCE if model.glances else ORIGINAL)]
    records = model.encode(pages)
    again = len(model.doubtful(records, model.decide([records])[0])) / max(1, sum(page.ocr for page in pages))
    seconds = _seconds(lambda: model.decide([model.encode(pages)])) / len(pages)
    return {"model": seconds, "glance": float(model.glances), "second_look": again, "whole": float(not model.glances)}


def page_seconds(reading: dict[str, float], model: dict[str, float]) -> float:
    """Return the CPU seconds that a mean page costs to read and decide."""
    scan = sum(model[way] * reading[way] for way in ("glance", "second_look", "whole"))
    return model["model"] + reading["scan_share"] * scan + (1 - reading["scan_share"]) * reading["layer"]


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
