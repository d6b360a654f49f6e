"""Reads the first pages of documents after a bundle was split. The tasks run in worker processes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pymupdf

from docseam.errors import InputRefused
from docseam.mailroom.clustering import TERMS, terms_in
from docseam.models.model import Model
from docseam.pages.heading import Heading, heading_of
from docseam.pages.opening import Input, on_page
from docseam.pages.page import Page, ReadSettings
from docseam.pages.reader import look
from docseam.runtime.processes import beat
from docseam.runtime.workers import Workers

T = TypeVar("T")
TYPED_FROM = 3  # pages, since a person waits for the proposal


class Proposal(NamedTuple):
    type: str
    likely_type: str | None
    title: str | None


def propose(workers: Workers, model: Model, source: Input, first: int, last: int) -> Proposal:
    """Return what the model makes of a document that a person has cut out."""
    numbers, card = range(first, last + 1)[:TYPED_FROM], model.card
    pages, headings = zip(
        *workers.submit(_read, source, numbers, card.reading, not model.glances).result(), strict=True
    )
    [verdict] = model.decide([model.encode(pages)])
    likely = None if verdict.likely_types is None else card.type_name(verdict.likely_types[0, 0])
    return Proposal(card.type_name(verdict.types[0]), likely, headings[0].title)


def headings_of(source: Input, numbers: Sequence[int], settings: ReadSettings) -> list[Heading]:
    """Return the title and date on each of these pages, which count from 1."""
    return [heading for _, heading in _read(source, numbers, settings, False)]


def terms_on(source: Input, numbers: Sequence[int], settings: ReadSettings) -> list[np.ndarray]:
    """Return the terms of each of these pages. One that cannot be read has none, and so is like no other."""
    try:
        return _each(source, numbers, lambda page: terms_in(look(page, settings, False)[0]))
    except InputRefused:
        if len(numbers) == 1:
            return [np.empty(0, TERMS)]
        return [terms_on(source, [number], settings)[0] for number in numbers]


def _read(source: Input, numbers: Sequence[int], settings: ReadSettings, whole: bool) -> list[tuple[Page, Heading]]:
    def read(drawn: pymupdf.Page) -> tuple[Page, Heading]:
        page, image = look(drawn, settings, whole)
        return page, heading_of(page, image, settings)

    return _each(source, numbers, read)


def _each[T](source: Input, numbers: Sequence[int], read: Callable[[pymupdf.Page], T]) -> list[T]:
    found = []
    with source.open() as pdf:
        for number in numbers:
            beat(f"page {number}")
            with on_page(number - 1):
                found.append(read(pdf[number - 1]))
    return found
