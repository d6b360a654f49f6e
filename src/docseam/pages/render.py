"""Draws PDF pages."""

import math

import numpy as np
import pymupdf

LETTER_INCHES = 8.5 * 11
LONGEST_SIDE = 16_000


def draw(page: pymupdf.Page | pymupdf.DisplayList, dpi: float) -> np.ndarray:
    """Return the page in RGB."""
    zoom = zoom_for(pymupdf.Rect(page.rect), dpi)
    return _pixels(page, pymupdf.Matrix(zoom, zoom))


def zoom_for(area: pymupdf.Rect, dpi: float) -> float:
    """Return the zoom that gives a page the pixels of a letter sheet at `dpi`, so that posters cost no more."""
    return min(dpi * math.sqrt(LETTER_INCHES / area.get_area()), LONGEST_SIDE / max(area.width, area.height))


def draw_exactly(page: pymupdf.Page | pymupdf.DisplayList, width: int, height: int) -> np.ndarray:
    """Return the page in RGB, stretched to that size."""
    across, down = size_of(page)
    return _pixels(page, pymupdf.Matrix(width / across, height / down))[:height, :width]


def size_of(page: pymupdf.Page | pymupdf.DisplayList) -> tuple[float, float]:
    """Return the page's width and height in points."""
    area = page.rect
    return area.width, area.height


def pixels_a_millimetre(image: np.ndarray) -> float:
    """Return the picture's resolution, were it a letter sheet."""
    return math.sqrt(image.shape[0] * image.shape[1] / LETTER_INCHES) / 25.4


def _pixels(page: pymupdf.Page | pymupdf.DisplayList, matrix: pymupdf.Matrix) -> np.ndarray:
    pixmap = page.get_pixmap(matrix=matrix, alpha=False)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w, 3)
