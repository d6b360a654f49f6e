"""What engines share that read a whole page at once and give each word an upright box."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from docseam.ocr.engine import OcrLine, Pick, Word
from docseam.ocr.geometry import corners_of


class BoxedWord(NamedTuple):
    text: str
    box: tuple[float, ...]  # left, top, right and bottom, in pixels
    confidence: float = 1.0


class BoxedEngine(ABC):
    device = "cpu"
    for_any_script = None

    @property
    def hasty(self) -> BoxedEngine:
        """Return itself: it has one pace."""
        return self

    @abstractmethod
    def boxed_lines(self, image: np.ndarray) -> list[list[BoxedWord]]:
        """Return the words of a grey image, line by line."""

    def read(self, image: np.ndarray, pick: Pick | None = None, places: np.ndarray | None = None) -> list[OcrLine]:
        """Return every line of a grey image, whatever `pick` and `places` say."""
        return [_line(words) for words in self.boxed_lines(image) if words]


def _line(words: list[BoxedWord]) -> OcrLine:
    boxes = np.array([word.box for word in words])
    whole = np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])
    along = ((boxes[:, ::2] - whole[0]) / max(1, whole[2] - whole[0])).round(4).tolist()
    placed = zip(words, along, strict=True)
    return OcrLine(
        corners_of(whole)[0], tuple(Word(word.text, start, end, word.confidence) for word, (start, end) in placed)
    )
