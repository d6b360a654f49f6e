"""A page's title and date, for which a glance at a scan may have to read a few more lines."""

from typing import NamedTuple

import numpy as np

from docseam.pages.dates import date_of
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.titles import title_in, title_rows

SHORT_LINE, BUDGET = 16, 60  # in line heights: the most that a dateline has, and that is read in search of one


class Heading(NamedTuple):
    title: str | None = None
    date: str | None = None  # as in 2024-03-31


def heading_of(page: Page, image: np.ndarray | None, settings: ReadSettings) -> Heading:
    """Return the page's heading. `image` is the picture that it was read from, if it is a scan."""
    if page.blank:
        return Heading()
    date, rows = date_of(page.layout), title_rows(page.layout)
    if page.glanced and not page.fault and image is not None and (wanted := _wanted(page, rows, date is None)):
        from docseam.pages.scan import read_further

        page = read_further(page, image, wanted, settings)
        date, rows = date or date_of(page.layout), title_rows(page.layout)
    return Heading(title_in(page.layout, rows), date)


def _wanted(page: Page, title: list[int], undated: bool) -> list[Line]:
    """The rest of the title. Failing a title or a date, also large or short lines that a glance passed over."""
    layout = page.layout
    wanted = [line for row in title for line in layout.lines[row] if line.unfinished]
    if (undated or not title) and layout.numbers.number < 2:
        upper = [line for line in page.lines if line.top < 0.4 and not line.text]
        tall = [line for line in upper if not title and line.bottom - line.top > 1.2 * layout.line_height]
        short = [line for line in upper if line not in tall and 3 < page.length_of(line) < SHORT_LINE]
        lengths = np.cumsum([page.length_of(line) for line in tall + short])
        wanted += (tall + short)[: lengths.searchsorted(BUDGET)]
    return wanted
