"""Finds which way up a scan lies."""

import numpy as np

from docseam.ocr.engine import Engine, OcrLine, Pick, corners_in, mean_confidence
from docseam.ocr.geometry import extents

LEGIBLE = 0.7  # mean word confidence below which the page may be upside down
SAMPLE = 40  # line heights of text that tell which way is up


def read_upright(engine: Engine, grey: np.ndarray, pick: Pick | None) -> tuple[int, list[OcrLine]]:
    """Return the quarter turns that set the page upright, and its lines as read that way."""
    turns, found = 0, engine.read(grey, pick)
    width, height = extents(corners_in(found))
    if height[height > 2 * width].sum() > width[width > 2 * height].sum():
        turns, found = 1, engine.read(turned(grey, 1), pick)
    if any(line.words for line in found) and mean_confidence(found) < LEGIBLE:
        flipped, places = upside_down(np.rot90(grey, turns), corners_in(found))
        if mean_confidence(engine.read(flipped, sample, places)) > mean_confidence(found) + 0.2:
            turns, found = turns + 2, engine.read(flipped, pick)  # lines are found more exactly when upright
    return turns, found


def sample(corners: np.ndarray) -> np.ndarray:
    """Return the starts of the longest lines, as stretches to read."""
    width, height = extents(corners)
    stretches = np.zeros((len(corners), 2))
    longest = np.argsort(-width)[:4]
    stretches[longest, 1] = np.minimum(1, SAMPLE / 4 * height[longest] / width[longest])
    return stretches


def upside_down(grey: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the picture and its lines' corners after half a turn."""
    return turned(grey, 2), grey.shape[::-1] - places[:, [2, 3, 0, 1]]


def turned(image: np.ndarray, turns: int) -> np.ndarray:
    """Return the picture after so many quarter turns anticlockwise."""
    return np.ascontiguousarray(np.rot90(image, turns))
