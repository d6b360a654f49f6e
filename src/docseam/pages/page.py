"""A page once it has been read: all that any model sees of it."""

import re
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from docseam.ocr.engine import OcrSettings, Word
from docseam.pages.layout import Layout

THUMBNAIL = (60, 90)  # width, height
LEFT_BLANK = re.compile(r"(?i)(intentional|opzettelijk|bewust|absichtlich|intentionnel).{0,30}(blan|lee[gr]|vide)")
BEYOND_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")
WATERMARK = 0.15  # the share of a page, both across and down, that no line of running text takes
MARGIN = 0.14  # the share of a page, at each side, where its number may stand
# What can keep a page from being read, in words that follow "page 2".
DAMAGED, ILLEGIBLE = "is damaged", "could not be read"


@dataclass(frozen=True)
class ReadSettings:
    few_words: int
    glance: int
    ocr: OcrSettings


def read_settings(saved: dict[str, Any]) -> ReadSettings:
    """Return the settings that were saved as a dictionary."""
    return ReadSettings(saved["few_words"], saved["glance"], OcrSettings(**saved["ocr"]))


class Line(NamedTuple):
    text: str  # empty if a glance passed it over
    left: float  # shares of the upright page
    top: float
    right: float
    bottom: float
    font: str = ""  # text layer only: name and size
    words: tuple[Word, ...] = ()  # OCR only

    @property
    def watermark(self) -> bool:
        """Return whether it is so tall and wide that other print may lie inside its box."""
        return self.bottom - self.top > WATERMARK and self.right - self.left > WATERMARK

    @property
    def unfinished(self) -> bool:
        """Return whether a glance passed it over, or read only a stretch of it."""
        return not self.text or bool(self.words and self.words[-1].end - self.words[0].start < 0.93)

    @property
    def numeral(self) -> bool:
        """Return whether it may be a page's number: it lies in the margin and has hardly a letter."""
        outside = min(self.bottom, self.right, 1 - self.top, 1 - self.left) < MARGIN
        return outside and sum(map(str.isalpha, self.text)) <= 2


@dataclass(frozen=True)
class Page:
    lines: tuple[Line, ...]
    thumbnail: np.ndarray  # 90x60 RGB bytes
    width: float  # points, upright
    height: float
    ocr: bool = False
    glanced: bool = False  # only some of its lines were read
    turns: int = 0  # quarter turns, anticlockwise, that set it upright
    tilt: float = 0.0  # radians by which its lines were straightened
    structure: tuple[int, ...] = ()  # how the PDF stores it; empty for a picture that is in no file
    inked: bool | None = None  # whether a wordless page shows anything else; None if that was not looked for
    separator: bool = False
    fault: str = ""  # DAMAGED or ILLEGIBLE

    @cached_property
    def layout(self) -> Layout:
        """Return its lines, sorted into rows and regions."""
        return Layout(copy(self))  # were they to hold each other, neither would be freed until a collection

    @cached_property
    def text(self) -> str:
        """Return its lines as one text."""
        return "\n".join([line.text for line in self.lines if line.text])

    @property
    def latin(self) -> bool:
        """Return whether most of its first letters are Latin."""
        start = self.text[:400]
        return start.isascii() or 2 * len(BEYOND_LATIN.findall(start)) <= sum(map(str.isalpha, start))

    def length_of(self, line: Line) -> float:
        """Return a line's length in its own heights, each of which holds a little over two characters."""
        return (line.right - line.left) * self.width / (max(line.bottom - line.top, 1e-3) * self.height)

    @property
    def wordless(self) -> bool:
        """Return whether its text is at most a page number and a note that it is blank."""
        if len(self.lines) > 3:
            return False
        noted = len(text := self.text.replace("\n", " ")) < 90 and LEFT_BLANK.search(text)
        return bool(noted) or all(line.numeral or not line.text for line in self.lines)

    @property
    def blank(self) -> bool:
        """Return whether it holds nothing of a document: it is a separator sheet, or wordless and without ink."""
        if self.separator or self.fault or not self.wordless:
            return self.separator
        if self.inked is not None:
            return not self.inked
        middle = self.thumbnail[6:-6, 6:-6].min(axis=2)
        return bool(np.mean(middle < np.median(middle) - 16) < 0.015)


def boxes_of(page: Page) -> np.ndarray:
    """Return the Nx4 boxes of the page's lines, less any watermark."""
    boxes = np.fromiter(chain.from_iterable([line[1:5] for line in page.lines]), float).reshape(-1, 4)
    left, top, right, bottom = boxes.T
    return boxes[(bottom - top <= WATERMARK) | (right - left <= WATERMARK)].clip(0, 1)
