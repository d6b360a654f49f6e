"""A page's lines, sorted into the regions where cuts show."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from docseam.pages import lexicon

if TYPE_CHECKING:
    from docseam.pages.page import Line, Page

EDGE = 0.075  # running heads and feet lie within this share of the page, or stand apart


class PrintedNumbers(NamedTuple):
    number: int  # as in "page 2 of 3"; 0 if there is none
    out_of: int
    bare: list[int]  # two lone numbers at the page's edges


class Layout:
    """Rows run from the top down. A row is the lines at one height that nearly touch."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.texts: list[str] = []
        self.lines: list[list[Line]] = []  # of each row
        boxes: list[list[float]] = []
        aspect = page.height / page.width
        for band in _bands(page.lines):
            box = None
            for line in band:
                text, left, top, right, bottom = line[:5]
                if box and left - box[2] < 1.2 * aspect * (bottom - top):
                    self.texts[-1] = f"{self.texts[-1]} {text}".strip()
                    self.lines[-1].append(line)
                    box[2] = max(box[2], right)
                else:
                    self.texts.append(text)
                    self.lines.append([line])
                    boxes.append(box := [left, top, right, bottom])
        self.lower = [text.lower() for text in self.texts]
        self.left, self.top, self.right, self.bottom = np.array(boxes, np.float32).reshape(-1, 4).T.copy()
        self.width, self.height = self.right - self.left, np.maximum(self.bottom - self.top, 1e-3)
        self.count = len(boxes)
        self.line_height = weighted_quantile(self.height, self.width, 0.5) if boxes else 0.015
        self.body = self._body()
        self.head = range(min(12, max(4, self.rows_above(0.3)), self.count))

    def rows_above(self, share: float) -> int:
        """Return the number of rows that start above this share of the page's height."""
        return int(np.count_nonzero(self.top < share))

    def text(self, rows: range | np.ndarray) -> str:
        """Return these rows in lower case, one to a line."""
        return "\n".join([self.lower[row] for row in rows])

    def label_of(self, row: int) -> str:
        """Return the text that a form has to the left of a row or, failing that, right above it."""
        for other in range(row - 1, max(-1, row - 9), -1):
            rise = (self.top[row] - self.top[other]) / self.height[row]
            beside = other == row - 1 and abs(rise) < 0.6 and self.left[row] - self.right[other] < 0.25
            above = 0.6 <= rise < 2.2 and self.left[other] < self.right[row] and self.left[row] < self.right[other]
            if (beside or above) and len(self.lower[other]) < 35:
                return self.lower[other]
        return ""

    def value_of(self, row: int) -> int | None:
        """Return the row that a label stands for."""
        later = range(row + 1, min(self.count, row + 9))
        return next((other for other in later if self.label_of(other) == self.lower[row]), None)

    @cached_property
    def numbers(self) -> PrintedNumbers:
        """Return the page numbers that are printed on the page."""
        return _printed_numbers(self)

    @cached_property
    def words(self) -> Counter[str]:
        """Return how often each word occurs on the page, also in lines that are in no row."""
        return lexicon.words_in(self.page.text)

    @property
    def foot(self) -> range:
        """Return the rows below the body."""
        return range(self.body.stop, self.count)

    @property
    def ending(self) -> range:
        """Return the body's last rows."""
        return range(max(0, self.body.stop - 10), self.body.stop)

    def _body(self) -> range:
        gaps = self.top[1:] - np.maximum.accumulate(self.bottom)[:-1]
        apart = ((gaps > 1.2 * self.line_height).nonzero()[0] + 1).tolist()
        stop = self.rows_above(1 - EDGE + 0.01)
        stop = min([stop, *(row for row in apart if self.count - row <= 8 and self.top[row] > 0.87)])
        start = 0
        for row in range(min(6, stop - 1)):
            text = self.lower[row]
            numbered = self.top[row] < 0.2 and (lexicon.NAMED_NUMBER.search(text) or lexicon.BARE_NUMBER.match(text))
            if numbered or (row + 1 in apart and self.bottom[row] < EDGE):
                start = row + 1
        return range(start, max(start, stop))


def _printed_numbers(layout: Layout) -> PrintedNumbers:
    named, bare = [], []
    edges = ((layout.top < 0.13) | (layout.bottom > 0.86)).tolist()
    for row in {*range(min(14, layout.count)), *range(max(0, layout.count - 8), layout.count)}:
        text, outermost, edge = layout.lower[row], min(row, layout.count - 1 - row), edges[row]
        if (found := lexicon.NAMED_NUMBER.search(text)) and (found[2] or len(text) < 30 or (edge and outermost < 3)):
            named.append((not found[2], outermost, lexicon.SPELT.get(found[1]) or int(found[1]), int(found[2] or 0)))
        elif edge and outermost < 5 and (found := lexicon.OUT_OF.search(text)) and 0 < int(found[1]) <= int(found[2]):
            named.append((True, outermost, int(found[1]), int(found[2])))
        elif edge and (found := lexicon.BARE_NUMBER.search(text)) and _outside_body(layout, row):
            bare.append((outermost, int(found[1] or found[2])))
    _, _, number, out_of = min(named, default=(0, 0, 0, 0))
    lone = [*(number for _, number in sorted(bare)), 0, 0][:2]
    return PrintedNumbers(number, out_of if out_of >= number else 0, lone)


def _outside_body(layout: Layout, row: int) -> bool:
    """A paragraph's number has text right beside it, and a page's number has not."""
    beside = (abs(layout.top - layout.top[row]) < layout.line_height / 2) & (
        abs(layout.left - layout.right[row] - 0.04) < 0.04
    )
    return row not in layout.body or (not beside.any() and min(row, layout.count - 1 - row) < 2)


def _bands(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines at each height, from left to right, less those that run down the page."""
    bands: list[list[Line]] = []
    limit = -1.0
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        top, bottom = line.top, line.bottom
        if not (bottom - top < 0.03 or bottom - top < 1.5 * (line.right - line.left)):
            continue
        if top + bottom < limit:
            bands[-1].append(line)
        else:
            bands.append([line])
            limit = (top + 3 * bottom) / 2
    return [sorted(band, key=attrgetter("left")) if len(band) > 1 else band for band in bands]


def share_of(flags: np.ndarray) -> float:
    """Return the share of the flags that are set. NumPy's own mean takes ten times as long on a small array."""
    return int(np.count_nonzero(flags)) / flags.size


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """Return the value below which that share of the weight lies."""
    order = values.argsort()
    mass = weights[order].cumsum()
    return float(values[order[min(len(order) - 1, mass.searchsorted(share * mass[-1]))]])
