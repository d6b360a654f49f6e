"""A page's title and date, for which a glance at a scan may have to read a few more lines."""

from typing import NamedTuple

import numpy as np

from docseam.pages.dates import date_of
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.titles import title_of, title_rows

SHORT_LINE, BUDGET = 16, 60  # in line heights: the most that a dateline has, and that is read in search of one


class Heading(NamedTuple):
    title: str | None = None
    date: str | None = None  # as in 2024-03-31


def heading_of(page: Page, image: np.ndarray | None, settings: ReadSettings) -> Heading:
    """Return the page's heading. `image` is the picture that it was read from, if it is a scan."""
    if page.blank:
        return Heading()
    date = date_of(page.layout)
    if page.glanced and image is not None and (wanted := _wanted(page, date is None)):
        from docseam.pages.scan import read_further

        page = read_further(page, image, wanted, settings)
        date = date or date_of(page.layout)
    return Heading(title_of(page.layout), date)


def _wanted(page: Page, undated: bool) -> list[Line]:
    layout = page.layout
    wanted = [line for row in title_rows(layout) for line in layout.lines[row] if _unfinished(line)]
    if undated and layout.numbers.number < 2:
        upper = [line for line in page.lines if line.top < 0.4 and _unfinished(line) and line not in wanted]
        lengths = np.array([page.length_of(line) for line in upper])
        short = (lengths > 3) & (lengths < SHORT_LINE)
        wanted += [upper[at] for at in np.flatnonzero(short & (np.cumsum(lengths * short) < BUDGET))]
    return wanted


def _unfinished(line: Line) -> bool:
    return not line.text or bool(line.words and line.words[-1].end - line.words[0].start < 0.93)
