"""The work on pages that worker processes do."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf

from docseam.errors import InputRefused
from docseam.models.model import load_model
from docseam.pages.opening import Input
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import read_page

REOPEN_EVERY = 1000  # pages: MuPDF keeps every object that it has parsed


def encode_pages(source: Input, numbers: Sequence[int], folder: Path, version: int, whole: bool) -> np.ndarray:
    model = _model(folder, version)
    return model.encode(read_pages(source, numbers, model.card.reading, whole or not model.glances))


def page_texts(source: Input, numbers: Sequence[int], settings: ReadSettings) -> list[dict[str, Any]]:
    pages = zip(numbers, read_pages(source, numbers, settings, True), strict=True)
    return [{"page": number + 1, "text": page.text, "ocr": page.ocr} for number, page in pages]


def read_pages(source: Input, numbers: Sequence[int], settings: ReadSettings, whole: bool) -> list[Page]:
    document = _opened(source, source.pdf.stat().st_mtime_ns, numbers[0] // REOPEN_EVERY)
    pages = []
    for number in numbers:
        try:
            pages.append(read_page(document[number], settings, whole))
        except (pymupdf.mupdf.FzErrorBase, MemoryError) as error:
            raise InputRefused(f"page {number + 1} cannot be read ({error}): save or scan it again") from None
        if pages[-1].ocr:
            pymupdf.TOOLS.store_shrink(100)  # a decoded scan is never needed again
    return pages


@lru_cache(2)
def _opened(source: Input, *_: int) -> pymupdf.Document:
    return source.open()


@lru_cache(2)
def _model(folder: Path, _: int) -> Any:
    return load_model(folder)
