"""A page once it has been read: all that any model sees of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from docseam.ocr.engine import OcrSettings, Word
from docseam.pages.layout import Layout

THUMBNAIL = (60, 90)  # width, height
LEFT_BLANK = re.compile(r"(?i)(intentional|opzettelijk|bewust|absichtlich|intentionnel).{0,30}(blan|lee[gr]|vide)")


@dataclass(frozen=True)
class ReadSettings:
    few_words: int
    glance: int
    ocr: OcrSettings


def read_settings(saved: dict[str, Any]) -> ReadSettings:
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
        """So tall and wide that other print may lie inside its box."""
        return self.bottom - self.top > 0.15 and self.right - self.left > 0.15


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

    @cached_property
    def layout(self) -> Layout:
        return Layout(self)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines if line.text)

    @property
    def blank(self) -> bool:
        """Nothing on it but a scanner's marks, a page number or a note that it is blank."""
        if len(self.lines) > 3:
            return False
        text = self.text
        if sum(map(str.isalpha, text)) > 2 and not (len(text) < 90 and LEFT_BLANK.search(text)):
            return False
        middle = self.thumbnail[6:-6, 6:-6].min(axis=2)
        return bool(np.mean(middle < np.median(middle) - 16) < 0.015)
