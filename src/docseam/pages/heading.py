"""A page's title and date, for which a glance at a scan may have to read a few more lines."""

from typing import NamedTuple

import numpy as np

from docseam.pages.dates import date_of
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.titles import title_in, title_rows

SHORT_LINE, BUDGET = 13, 70  # in line heights: the most that a dateline has, and that is read in search of one
SURE = 0.5  # the confidence from which a title's word stands


class Heading(NamedTuple):
    title: str | None = None
    date: str | None = None  # as in 2024-03-31


def heading_of(page: Page, image: np.ndarray | None, settings: ReadSettings) -> Heading:
    """Return the page's heading. `image` is the picture that it was read from, if it is a scan."""
    if page.blank:
        return Heading()
    date, rows = date_of(page.layout), title_rows(page.layout)
    if settings.ocr.engine == "ppocr" and not page.fault and image is not None:  # no other engine reads single lines
        from docseam.pages.scan import read_further

        if page.glanced and (promising := _promising(page, rows, date)):
            page = read_further(page, image, promising, settings)
            date, rows = date or date_of(page.layout), title_rows(page.layout)
        done: list[tuple[float, ...]] = []
        for _ in range(2):  # the first round may bring a subject's label to light
            if title := [line for line in _doubted(page, rows) if line[1:5] not in done]:
                page, done = read_further(page, image, title, settings, hasty=False), [line[1:5] for line in title]
                date, rows = date or date_of(page.layout), title_rows(page.layout)
    return Heading(title_in(page.layout, rows), date)


def _doubted(page: Page, rows: list[int]) -> list[Line]:
    """Return the lines in these rows that a glance cut short, or may have misread."""
    lines = [line for row in rows for line in page.layout.lines[row]]
    return [
        line
        for line in lines
        if (page.glanced and line.unfinished) or any(word.confidence < SURE for word in line.words)
    ]


def _promising(page: Page, title: list[int], date: str | None) -> list[Line]:
    """Large or short lines that a glance passed over, if a likely first page lacks a title or a date."""
    layout = page.layout
    goes_on = layout.numbers.number > 1 or (len(layout.body) and layout.texts[layout.body[0]][:1].islower())
    if (title and date) or goes_on:
        return []
    upper = [line for line in page.lines if line.top < 0.45 and line.bottom - line.top > 0.75 * layout.line_height]
    tall = [
        line for line in upper if not title and line.unfinished and line.bottom - line.top > 1.2 * layout.line_height
    ]
    short = [line for line in upper if not line.text and line not in tall and 2 < page.length_of(line) < SHORT_LINE]
    return (tall + short)[: np.cumsum([page.length_of(line) for line in tall + short]).searchsorted(BUDGET)]
