"""A rough thumbnail of a digital page, in which running text is a shade of grey.

A letter there is smaller than a pixel, yet drawing each one takes as long as parsing the page.
"""

from collections.abc import Sequence

import numpy as np
import pymupdf

from docseam.pages.page import THUMBNAIL
from docseam.pages.render import draw_exactly, size_of

TALLEST = 0.025  # a line of running text, as a share of the page's height
LIGHT = 0xC0C0C0  # bits that a colour lacks if it is about black
FEWEST_LETTERS = 300  # fewer are drawn sooner
INK, BOLD_INK = 0.058, 0.115  # the mean area that a character covers, in squares of its size
MARGIN = 0.2  # the share of a line's height, above and below, that has little ink
ROWS, COLUMNS = (np.arange(pixels, dtype=np.float32) for pixels in THUMBNAIL[::-1])


def shaded(
    drawing: pymupdf.DisplayList, boxes: np.ndarray, letters: Sequence[int], inks: Sequence[float]
) -> np.ndarray:
    """Return an upright page's thumbnail. Each line has a box in shares of the page, a length and an `ink_of`."""
    width, height = size_of(drawing)
    left, top, right, bottom = boxes.T.astype(np.float32, "C")
    ink = np.array(inks, np.float32) * np.array(letters, np.float32) / (width * height)
    middle, tall = (top + bottom) / 2, bottom - top
    stands_out = (ink == 0) | (tall > TALLEST)
    bands = _bands(top[stands_out].tolist(), bottom[stands_out].tolist())
    drawn = draw_exactly(drawing, *THUMBNAIL, [(0, first * height, width, last * height) for first, last in bands])

    inside = np.array(bands).ravel().searchsorted(middle) % 2 == 1
    cover = ink * inside / np.maximum((1 - 2 * MARGIN) * tall * (right - left), 1e-6)
    down = _overlaps(top + MARGIN * tall, bottom - MARGIN * tall, ROWS)
    clear = np.maximum(1 - (down.T * cover) @ _overlaps(left, right, COLUMNS), 0)
    return (drawn * clear.repeat(3).reshape(drawn.shape)).astype(np.uint8)


def ink_of(size: float, bold: bool, colour: int, alpha: int) -> float:
    """Return the area that one character covers, or 0 for print that is coloured, pale or hidden."""
    return 0 if colour & LIGHT or alpha < 255 else size**2 * (BOLD_INK if bold else INK)


def _bands(tops: list[float], bottoms: list[float]) -> list[tuple[float, float]]:
    """The stretches of the page's height that these lines leave free."""
    bands, free = [], 0.0
    for top, bottom in sorted([*zip(tops, bottoms, strict=True), (1, np.inf)]):
        if top > free + TALLEST:
            bands.append((free, top))
        free = max(free, bottom)
    return bands


def _overlaps(starts: np.ndarray, ends: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """For each stretch of a page's side, the share that it takes of each pixel."""
    inside = np.minimum(ends[:, None] * len(pixels), pixels + 1) - np.maximum(starts[:, None] * len(pixels), pixels)
    return np.maximum(inside, 0)
