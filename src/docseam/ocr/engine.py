"""What every OCR engine offers, and how one is chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple, Protocol

import numpy as np


@dataclass(frozen=True)
class OcrSettings:
    engine: Literal["ppocr", "doctr", "tesseract"]
    weights: str | None
    precision: Literal["auto", "f32"]
    detector: str
    recogniser: str


class Word(NamedTuple):
    text: str
    start: float  # where it lies along its line, from 0 to 1
    end: float
    confidence: float
    alternatives: tuple[tuple[str, float], ...] = ()  # other readings, with their probability


class OcrLine(NamedTuple):
    corners: np.ndarray  # 4x2 pixels, clockwise from the top left
    words: tuple[Word, ...]  # none if it was found but not read
    tried: float = 1.0  # the share of its length that the engine was asked to read


# From every line's corners to the stretch of each that is worth reading: (0, 1) is all, (0, 0) nothing.
Pick = Callable[[np.ndarray], np.ndarray]


class Engine(Protocol):
    @property
    def device(self) -> str:
        """Return where it runs: `cpu`, or a GPU as torch names it."""

    @property
    def hasty(self) -> Engine:
        """Return a faster engine that misreads more words, or itself if it has no such way."""

    @property
    def for_any_script(self) -> Engine | None:
        """Return a slower engine that also reads other scripts than Latin, if the weights have any."""

    def read(self, image: np.ndarray, pick: Pick | None = None, places: np.ndarray | None = None) -> list[OcrLine]:
        """Return a grey image's lines. `pick` and `places` (their known corners) save work, and may be ignored."""


@cache
def load_engine(settings: OcrSettings) -> Engine:
    """Return the engine, which is loaded once a process."""
    engine: Engine = import_module(f"docseam.ocr.{settings.engine}").load(settings)
    return engine


def corners_in(lines: Sequence[OcrLine]) -> np.ndarray:
    """Return the lines' corners as Nx4x2."""
    return np.array([line.corners for line in lines]).reshape(-1, 4, 2)


class Worded(Protocol):
    @property
    def words(self) -> tuple[Word, ...]:
        """Return the line's words."""


def mean_confidence(lines: Sequence[Worded]) -> float:
    """Return the mean confidence over the characters that were read."""
    words = [word for line in lines for word in line.words]
    characters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(1, characters)
