"""The work on pages that worker processes do."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from docseam.errors import InputRefused
from docseam.models.model import Model, load_model
from docseam.pages.opening import on_page
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import look_again, read_page
from docseam.parts.part import REOPEN_EVERY
from docseam.runtime.processes import beat
from docseam.splitting.notes import Note, note_of
from docseam.splitting.opening import OpenInput

Reading = Callable[[pymupdf.Page, ReadSettings], Page]


class Saved(NamedTuple):
    """A model as tasks are told of it."""

    folder: Path
    version: int  # changes if the folder's model does

    def load(self) -> Model:
        return _model(self)


def encode_pages(
    source: OpenInput, numbers: Sequence[int], saved: Saved, second_look: bool
) -> tuple[np.ndarray, list[Note]]:
    """Return the pages' records and notes.

    Page by page: sums come out a little different in batches, and how pages are shared out must not matter.
    """
    model = saved.load()
    read: Reading = look_again if second_look else partial(read_page, whole=not model.glances)
    pages = list(read_pages(source, numbers, model.card.reading, read))
    return np.concatenate([model.encode([page]) for page in pages]), [note_of(page) for page in pages]


def page_texts(source: OpenInput, numbers: Sequence[int], settings: ReadSettings) -> list[dict[str, Any]]:
    pages = zip(numbers, read_pages(source, numbers, settings, read_page), strict=True)
    return [{"page": number + 1, "text": page.text, "ocr": page.ocr} for number, page in pages]


def read_pages(source: OpenInput, numbers: Sequence[int], settings: ReadSettings, read: Reading) -> Iterator[Page]:
    source.at_hand()
    for number in numbers:
        beat(f"page {number + 1}")
        try:
            with on_page(number):
                page = read(_opened(source, number // REOPEN_EVERY)[number], settings)
        except (pymupdf.FileDataError, pymupdf.FileNotFoundError):
            raise InputRefused("changed while it was being read: try it again") from None
        if page.ocr:
            pymupdf.TOOLS.store_shrink(100)  # a decoded scan is never needed again
        yield page


@lru_cache(1)  # a long file's index takes tens of megabytes
def _opened(source: OpenInput, _: int) -> pymupdf.Document:
    pymupdf.TOOLS.store_shrink(100)  # the fonts and images of pages that are done
    return source.open()


@lru_cache(2)
def _model(saved: Saved) -> Model:
    return load_model(saved.folder)
