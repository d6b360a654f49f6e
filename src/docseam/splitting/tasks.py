"""The work on pages that worker processes do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pymupdf

from docseam.errors import TryAgain
from docseam.models.model import Model, load_model
from docseam.pages.heading import Heading, heading_of
from docseam.pages.opening import PAGE_ERRORS, on_page
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import look_again, looking
from docseam.pages.render import rough_colours
from docseam.pages.stamps import Stamp, without_stamp
from docseam.pages.structure import forget_objects
from docseam.runtime.processes import beat
from docseam.runtime.steps import Steps, around, in_step
from docseam.splitting.notes import Note, note_of, warning_of
from docseam.splitting.opening import OpenInput

SWEEP_EVERY = 500  # pages


class Saved(NamedTuple):
    """A model as tasks are told of it."""

    folder: Path
    version: int  # changes if the folder's model does

    def load(self) -> Model:
        """Return the model, which each process loads once."""
        return _model(self)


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
    """Return the pages as the model and the result need them."""
    model = saved.load()
    settings = model.card.reading

    def read(source: pymupdf.Page) -> Steps[tuple[Page, Note, tuple[Stamp, Page] | None]]:
        if second_look:
            page, image = look_again(source, settings), None
        else:
            page, image = yield from looking(source, settings, not model.glances)
        if image is None:
            yield
        stamped = without_stamp(page, source.number + 1)
        note = note_of(page, Heading())
        if image is None:
            yield
        heading = heading_of(stamped[1] if stamped else page, image, settings)  # a fax's date is never its document's
        return page, note._replace(heading=heading), stamped

    with rough_colours():
        pages, notes, stamps = zip(*read_pages(source, numbers, read), strict=True)
    bare = {at: stamped for at, stamped in enumerate(stamps) if stamped}
    records = _records(model, [*zip(numbers, pages, strict=True), *((numbers[at], own[1]) for at, own in bare.items())])
    stamped = {
        at: Stamped(stamp, records[row : row + 1], note_of(page, notes[at].heading))
        for row, (at, (stamp, page)) in enumerate(bare.items(), len(pages))
    }
    return Encoded(records[: len(pages)], list(notes), stamped)


def _records(model: Model, numbered: list[tuple[int, Page]]) -> np.ndarray:
    """How pages are shared out must not matter, so most models get them one by one."""
    if model.same_in_batches:
        with suppress(*PAGE_ERRORS):  # the page is found below
            return model.encode([page for _, page in numbered])
    records = []
    for number, page in numbered:
        beat(f"page {number + 1}")
        with on_page(number):
            records.append(model.encode([page]))
    return np.concatenate(records, dtype=records[0].dtype)  # or NumPy would compare each record's many fields


def page_texts(source: OpenInput, numbers: Sequence[int], settings: ReadSettings) -> list[dict[str, Any]]:
    """Return each page's text, with a warning if it could not be read."""

    def read(source: pymupdf.Page) -> Steps[dict[str, Any]]:
        (page, _), number = (yield from looking(source, settings, whole=True)), source.number + 1
        warning = {"warning": warning_of(number, page.fault)} if page.fault else {}
        return {"page": number, "text": page.text, "ocr": page.ocr} | warning

    return list(read_pages(source, numbers, read))


def read_pages[T](source: OpenInput, numbers: Sequence[int], read: Callable[[pymupdf.Page], Steps[T]]) -> Iterator[T]:
    """Yield what `read` makes of each page."""
    source.at_hand()
    pymupdf.TOOLS.glyph_cache_empty()  # so many tiny glyphs fit into it that searching them takes longer than drawing

    def watched(number: int) -> Steps[T]:
        beat(doing := f"page {number + 1}")
        try:
            with on_page(number):
                page = _swept(source, number // SWEEP_EVERY)[number]
                return (yield from around(read(page), before=lambda: beat(doing)))
        except pymupdf.FileDataError, pymupdf.FileNotFoundError:
            raise TryAgain("changed while it was being read: try it again") from None

    return in_step(map(watched, numbers))


@lru_cache(1)
def _swept(source: OpenInput, _: int) -> pymupdf.Document:
    """The open file, less what was kept of earlier pages. Opening it anew would parse every page's entry again."""
    forget_objects(document := kept_open(source))
    return document


@lru_cache(1)  # a long file's index takes tens of megabytes
def kept_open(source: OpenInput) -> pymupdf.Document:
    """Return the input's document, which this process keeps for its next task."""
    return source.open()


@lru_cache(2)
def _model(saved: Saved) -> Model:
    return load_model(saved.folder)
