"""Draws PDF pages."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pymupdf
from pymupdf import mupdf

LETTER_INCHES = 8.5 * 11
LONGEST_SIDE = 16_000


@contextmanager
def rough_colours() -> Iterator[None]:
    """Ignore colour profiles meanwhile. Each document brings its own, and preparing them is slow."""
    pymupdf.TOOLS.set_icc(False)
    try:
        yield
    finally:
        pymupdf.TOOLS.set_icc(True)


def draw(
    page: pymupdf.Page | pymupdf.DisplayList,
    dpi: float,
    through: Callable[[mupdf.FzDevice], mupdf.FzDevice] = lambda device: device,
    grey: bool = False,
) -> np.ndarray:
    """Return the page in RGB, or in grey. `through` may put another device before the one that draws."""
    drawing = page.get_displaylist() if isinstance(page, pymupdf.Page) else page
    zoom = zoom_for(pymupdf.Rect(drawing.rect), dpi)
    matrix = mupdf.fz_scale(zoom, zoom)
    box = mupdf.fz_round_rect(mupdf.fz_transform_rect(mupdf.fz_bound_display_list(drawing.this), matrix))
    colours = pymupdf.csGRAY if grey else pymupdf.csRGB
    image = np.full((box.y1 - box.y0, box.x1 - box.x0, colours.n), 255, np.uint8)  # drawn into, which spares a copy
    samples = mupdf.python_mutable_buffer_data(image)
    pixmap = mupdf.fz_new_pixmap_with_bbox_and_data(colours.this, box, mupdf.FzSeparations(), 0, samples)
    device, everywhere = mupdf.fz_new_draw_device(matrix, pixmap), mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
    mupdf.fz_run_display_list(drawing.this, through(device), mupdf.FzMatrix(), everywhere, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return image[..., 0] if grey else image


def zoom_for(area: pymupdf.Rect, dpi: float) -> float:
    """Return the zoom that gives a page the pixels of a letter sheet at `dpi`, so that posters cost no more."""
    return min(dpi * math.sqrt(LETTER_INCHES / area.get_area()), LONGEST_SIDE / max(area.width, area.height))


def draw_exactly(
    drawing: pymupdf.DisplayList, width: int, height: int, without_text: Sequence[tuple[float, ...]] = ()
) -> np.ndarray:
    """Return the page in RGB, stretched to that size, less the letters that lie mostly inside these boxes."""
    across, down = size_of(drawing)
    matrix, rgb = mupdf.FzMatrix(width / across, 0, 0, height / down, 0, 0), pymupdf.csRGB.this
    if without_text:
        boxes = [mupdf.FzRect(*box) for box in without_text]  # they own what MuPDF is given
        plain = [box.internal() for box in boxes]
        pixmap = mupdf.fz_new_pixmap_from_display_list_culling_text2(drawing.this, matrix, rgb, 0, plain)
    else:
        pixmap = mupdf.fz_new_pixmap_from_display_list(drawing.this, matrix, rgb, 0)
    samples = np.frombuffer(pixmap.fz_pixmap_samples_memoryview(), np.uint8)
    return samples.reshape(pixmap.h(), pixmap.w(), 3)[:height, :width].copy()


def size_of(drawing: pymupdf.DisplayList) -> tuple[float, float]:
    """Return the page's width and height in points."""
    area = mupdf.fz_bound_display_list(drawing.this)
    return area.x1 - area.x0, area.y1 - area.y0


def pixels_a_millimetre(image: np.ndarray) -> float:
    """Return the picture's resolution, were it a letter sheet."""
    return math.sqrt(image.shape[0] * image.shape[1] / LETTER_INCHES) / 25.4
