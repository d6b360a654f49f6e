"""A page's lines, sorted into the regions where cuts show."""

import numpy as np

from docseam.models.stream import lexicon
from docseam.pages.page import Page

EDGE = 0.075  # running heads and feet lie within this share of the page, or stand apart


class Sheet:
    """Rows run from the top down. A row is the lines at one height that nearly touch."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.texts: list[str] = []
        boxes: list[list[float]] = []
        aspect = page.height / page.width
        level = [line for line in page.lines if line.bottom - line.top < max(0.03, 1.5 * (line.right - line.left))]
        for band in _bands(level):
            for at, line in enumerate(band):
                if at and line.left - boxes[-1][2] < 1.2 * aspect * (line.bottom - line.top):
                    self.texts[-1] = f"{self.texts[-1]} {line.text}".strip()
                    boxes[-1][2] = max(boxes[-1][2], line.right)
                else:
                    self.texts.append(line.text)
                    boxes.append([line.left, line.top, line.right, line.bottom])
        self.lower = [text.lower() for text in self.texts]
        self.left, self.top, self.right, self.bottom = np.array(boxes, np.float32).reshape(-1, 4).T
        self.width, self.height = self.right - self.left, np.maximum(self.bottom - self.top, 1e-3)
        self.count = len(boxes)
        self.line_height = weighted_quantile(self.height, self.width, 0.5) if boxes else 0.015
        self.body = self._body()

    def text(self, rows: range | np.ndarray) -> str:
        return "\n".join([self.lower[row] for row in rows])

    @property
    def head(self) -> range:
        """The first rows."""
        return range(min(12, max(4, int(np.sum(self.top < 0.3))), self.count))

    @property
    def foot(self) -> range:
        return range(self.body.stop, self.count)

    @property
    def ending(self) -> range:
        """The body's last rows."""
        return range(max(0, self.body.stop - 10), self.body.stop)

    def _body(self) -> range:
        gaps = self.top[1:] - np.maximum.accumulate(self.bottom)[:-1]
        apart = np.flatnonzero(gaps > 1.2 * self.line_height) + 1
        stop = int(np.sum(self.top < 1 - EDGE + 0.01))
        stop = min([stop, *(row for row in apart.tolist() if self.top[row] > 0.87 and self.count - row <= 8)])
        start = 0
        for row in range(min(6, stop - 1)):
            numbered = lexicon.NAMED_NUMBER.search(self.lower[row]) or lexicon.BARE_NUMBER.match(self.lower[row])
            if (numbered and self.top[row] < 0.2) or (row + 1 in apart and self.bottom[row] < EDGE):
                start = row + 1
        return range(start, max(start, stop))


def _bands(lines: list) -> list[list]:
    bands: list[list] = []
    limit = -1.0
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if line.top + line.bottom < limit:
            bands[-1].append(line)
        else:
            bands.append([line])
            limit = (line.top + 3 * line.bottom) / 2
    return [sorted(band, key=lambda line: line.left) if len(band) > 1 else band for band in bands]


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = values.argsort()
    mass = weights[order].cumsum()
    return float(values[order[min(len(order) - 1, mass.searchsorted(share * mass[-1]))]])
