"""Gives PP-OCR's words boxes. Splitting needs none, so the engine only says roughly where along its line each lies."""

import cv2
import numpy as np

from docseam.ocr.boxed import BoxedWord
from docseam.ocr.engine import OcrLine
from docseam.ocr.geometry import extents, stretch_of

# In line heights. Chosen on digital pages against their text layers' boxes, and BEARING on every fourth FUNSD form.
TOP, BOTTOM = 0.1, 0.9  # the detector leaves a margin around the print
REACH = 0.25  # how far beyond its rough place a word's ink is looked for
BEARING = 0.08  # the white beside a word that belongs to it


def word_boxes(image: np.ndarray, line: OcrLine) -> list[BoxedWord]:
    """Return the words of a line that was read, each with its box in the picture."""
    width, height = (max(2, round(side[0])) for side in extents(line.corners[None]))
    inked = _inked_columns(image, line.corners, width, height)
    rough = np.array([(word.start, word.end) for word in line.words]) * width
    between = [0, *(rough[:-1, 1] + rough[1:, 0]) / 2, width]
    stretches = []
    for (start, end), low, high in zip(rough, between, between[1:], strict=False):
        own = inked[(inked >= max(low, start - REACH * height)) & (inked < min(high, end + REACH * height))]
        stretches.append((own[0] - BEARING * height, own[-1] + 1 + BEARING * height) if len(own) else (start, end))
    upper, lower = line.corners[[0, 1, 1, 0]], line.corners[[3, 2, 2, 3]]
    print_only = upper + (lower - upper) * np.array([TOP, TOP, BOTTOM, BOTTOM])[:, None]
    corners = stretch_of(print_only[None], np.array(stretches) / width)
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)]).tolist()
    return [BoxedWord(word.text, tuple(box), word.confidence) for word, box in zip(line.words, boxes, strict=True)]


def _inked_columns(image: np.ndarray, corners: np.ndarray, width: int, height: int) -> np.ndarray:
    level = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    straighten = cv2.getAffineTransform(corners[[0, 1, 3]].astype(np.float32), level)
    line = cv2.warpAffine(image, straighten, (width, height), borderMode=cv2.BORDER_REPLICATE)
    light = cv2.threshold(line, 0, 1, cv2.THRESH_OTSU)[1]
    ink = (light != (light.mean() > 0.5))[height // 4 : height - height // 4]  # clear of other lines
    return np.flatnonzero(ink[ink.mean(axis=1) < 0.9].any(axis=0))  # and of rules
