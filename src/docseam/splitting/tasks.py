"""The work on pages that worker processes do."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pymupdf

from docseam.errors import TryAgain
from docseam.models.model import Model, load_model
from docseam.pages.heading import Heading, heading_of
from docseam.pages.opening import on_page
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import look, look_again, read_page
from docseam.pages.stamps import Stamp, without_stamp
from docseam.parts.part import REOPEN_EVERY
from docseam.runtime.processes import beat
from docseam.splitting.notes import Note, note_of, warning_of
from docseam.splitting.opening import OpenInput


class Saved(NamedTuple):
    """A model as tasks are told of it."""

    folder: Path
    version: int  # changes if the folder's model does

    def load(self) -> Model:
        """Return the model, which each process loads once."""
        return _model(self)


class _Read(NamedTuple):
    page: Page
    stamp: Stamp | None
    bare: Page  # without the stamp
    heading: Heading | None  # only of a scan


class Stamped(NamedTuple):
    """A page less what may be a stamp."""

    stamp: Stamp
    record: np.ndarray
    note: Note


class Encoded(NamedTuple):
    """Some pages, as they return from a worker."""

    records: np.ndarray
    notes: list[Note]
    stamped: dict[int, Stamped]  # by position among these pages

    def unstamped(self) -> Self:
        """Return the pages as they are without their stamps."""
        records, notes = self.records.copy(), self.notes.copy()
        for at, (_, record, note) in self.stamped.items():
            records[at : at + 1], notes[at] = record, note
        return self._replace(records=records, notes=notes, stamped={})


def encode_pages(source: OpenInput, numbers: Sequence[int], saved: Saved, second_look: bool) -> Encoded:
    """Return the pages as the model and the result need them.

    Each step is taken for all the pages before the next, which keeps its code in the processor's cache. The model
    gets them one by one: sums come out a little different in batches, and how pages are shared out must not matter.
    """
    model = saved.load()
    settings = model.card.reading

    def read(source: pymupdf.Page) -> _Read:
        page, image = (look_again(source, settings), None) if second_look else look(source, settings, not model.glances)
        stamp, bare = without_stamp(page, source.number + 1) or (None, page)
        # A fax's date is never its document's. A scan's picture is too large to keep for later.
        return _Read(page, stamp, bare, None if image is None else heading_of(bare, image, settings))

    pages = list(read_pages(source, numbers, read))
    beat(pages=len(numbers))
    headings = _each(numbers, lambda at: pages[at].heading or heading_of(pages[at].bare, None, settings))
    encoded = _each(numbers, lambda at: model.encode([pages[at].page]))
    records = np.concatenate(encoded, dtype=encoded[0].dtype)
    notes, stamped = [], {}
    for at, ((page, stamp, bare, _), heading) in enumerate(zip(pages, headings, strict=True)):
        with on_page(numbers[at]):
            notes.append(note_of(page, heading))
            if stamp:
                stamped[at] = Stamped(stamp, model.encode([bare]), note_of(bare, heading))
    return Encoded(records, notes, stamped)


def _each[T](numbers: Sequence[int], step: Callable[[int], T]) -> list[T]:
    """The step's value for each position among the pages."""
    values = []
    for at, number in enumerate(numbers):
        with on_page(number):
            values.append(step(at))
    return values


def page_texts(source: OpenInput, numbers: Sequence[int], settings: ReadSettings) -> list[dict[str, Any]]:
    """Return each page's text, with a warning if it could not be read."""
    pages = zip(numbers, read_pages(source, numbers, partial(read_page, settings=settings)), strict=True)
    return [
        {"page": number + 1, "text": page.text, "ocr": page.ocr}
        | ({"warning": warning_of(number + 1, page.fault)} if page.fault else {})
        for number, page in pages
    ]


def read_pages[T](source: OpenInput, numbers: Sequence[int], read: Callable[[pymupdf.Page], T]) -> Iterator[T]:
    """Yield what `read` makes of each page."""
    source.at_hand()
    for number in numbers:
        beat(f"page {number + 1}")
        try:
            with on_page(number):
                page = read(_opened(source, number // REOPEN_EVERY)[number])
        except pymupdf.FileDataError, pymupdf.FileNotFoundError:
            raise TryAgain("changed while it was being read: try it again") from None
        yield page


@lru_cache(1)  # a long file's index takes tens of megabytes
def _opened(source: OpenInput, _: int) -> pymupdf.Document:
    pymupdf.TOOLS.store_shrink(100)  # the fonts and images of pages that are done
    return source.open()


@lru_cache(2)
def _model(saved: Saved) -> Model:
    return load_model(saved.folder)
