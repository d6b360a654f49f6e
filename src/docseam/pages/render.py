"""Draws PDF pages."""

import math

import numpy as np
import pymupdf

LETTER_INCHES = 8.5 * 11
LONGEST_SIDE = 16_000


def draw(page: pymupdf.Page | pymupdf.DisplayList, dpi: float) -> np.ndarray:
    """RGB, with as many pixels as a letter sheet has at `dpi`: posters and mis-tagged photos cost no more."""
    area = pymupdf.Rect(page.rect)
    zoom = min(dpi * math.sqrt(LETTER_INCHES / area.get_area()), LONGEST_SIDE / max(area.width, area.height))
    return _pixels(page, pymupdf.Matrix(zoom, zoom))


def draw_exactly(page: pymupdf.Page | pymupdf.DisplayList, width: int, height: int) -> np.ndarray:
    area = pymupdf.Rect(page.rect)
    return _pixels(page, pymupdf.Matrix(width / area.width, height / area.height))[:height, :width]


def pixels_a_millimetre(image: np.ndarray) -> float:
    """Return the picture's resolution, were it a letter sheet."""
    return math.sqrt(image.shape[0] * image.shape[1] / LETTER_INCHES) / 25.4


def _pixels(page: pymupdf.Page | pymupdf.DisplayList, matrix: pymupdf.Matrix) -> np.ndarray:
    pixmap = page.get_pixmap(matrix=matrix, alpha=False)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w, 3)
