"""PP-OCRv6 on OpenVINO, tuned for office pages on one core."""

import cv2
import numpy as np

from docseam.ocr.engine import OcrLine, OcrSettings, Pick, Word
from docseam.ocr.geometry import stretch_of
from docseam.ocr.ppocr.detection import find_lines
from docseam.ocr.ppocr.networks import load_networks
from docseam.ocr.ppocr.recognition import read_lines

# The detector's input in pixels: finer when every word is wanted.
WHOLE_PIXELS, PICKED_PIXELS = 600_000, 380_000


class PpOcr:
    def __init__(self, settings: OcrSettings) -> None:
        cv2.setNumThreads(1)  # parallelism comes from one process a core
        self.detector, self.recogniser, self.alphabet = load_networks(settings)

    def read(self, image: np.ndarray, pick: Pick | None = None, places: np.ndarray | None = None) -> list[OcrLine]:
        if places is None:
            places = find_lines(self.detector, image, PICKED_PIXELS if pick else WHOLE_PIXELS)
        stretches = pick(places) if pick else np.tile([0.0, 1.0], (len(places), 1))
        chosen = np.flatnonzero(stretches[:, 1] > stretches[:, 0])
        read = read_lines(self.recogniser, self.alphabet, image, stretch_of(places, stretches)[chosen])
        lines = [OcrLine(corners, ()) for corners in places]
        for index, words in zip(chosen, read, strict=True):
            lines[index] = OcrLine(places[index], _within(words, *stretches[index].tolist()))
        return lines


def _within(words: tuple[Word, ...], start: float, end: float) -> tuple[Word, ...]:
    """Place a stretch's words along the whole line, less those that its ends may have cut in two."""
    if len(words) > 1:
        words = words[int(start > 0) : len(words) - int(end < 1)]
    length = end - start
    return tuple(word._replace(start=start + word.start * length, end=start + word.end * length) for word in words)


load = PpOcr
