"""Draws a compact scan for a glance.

Office scanners store print as sharp stencils over a coarse picture of the paper. Enlarging that picture smoothly takes
as long as all the stencils, and adds nothing to read.
"""

import re
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from docseam.pages.render import draw, zoom_for

_ONLY_PICTURES = re.compile(rb"(?:[-+\d.\s\0]++|(?:q|Q|cm|r?g|/[\w.-]++\s++Do)(?!\w)|%[^\r\n]*+)*+")


def drawn_hastily(page: pymupdf.Page, drawing: pymupdf.DisplayList, pictures: list[tuple], dpi: float) -> np.ndarray:
    """Return the page as `draw` does, but with the paper of a compact scan left coarse."""
    if _is_compact(page, pictures, dpi):
        painter = _Painter()
        image = draw(drawing, dpi, painter.before)
        if not painter.failed:
            return image
    return draw(drawing, dpi)


def _is_compact(page: pymupdf.Page, pictures: list[tuple], dpi: float) -> bool:
    papers = [width * height for _, _, width, height, _, colours, *_ in pictures if colours]
    return (
        len(papers) == 1 < len(pictures)
        and 0.2 < papers[0] / (page.rect * zoom_for(page.rect, dpi)).get_area() < 0.9
        and not (page.first_annot or page.first_widget or any(picture[1] for picture in pictures))
        and bool(_ONLY_PICTURES.fullmatch(page.read_contents()))
        and not page.get_xobjects()
    )


class _Painter(mupdf.FzDevice2):
    """Passes pictures and stencils on, and nothing else."""

    def __init__(self) -> None:
        super().__init__()
        self.use_virtual_fill_image()
        self.use_virtual_fill_image_mask()
        self.failed = False

    def before(self, device: mupdf.FzDevice) -> mupdf.FzDevice:
        self._device = device
        return self

    def fill_image(self, _: object, *arguments: Any) -> None:
        mupdf.fz_enable_device_hints(self._device, mupdf.FZ_DONT_INTERPOLATE_IMAGES)
        self._paint(mupdf.ll_fz_fill_image, arguments)
        mupdf.fz_disable_device_hints(self._device, mupdf.FZ_DONT_INTERPOLATE_IMAGES)

    def fill_image_mask(self, _: object, *arguments: Any) -> None:
        self._paint(mupdf.ll_fz_fill_image_mask, arguments)

    def _paint(self, paint: Any, arguments: tuple) -> None:
        try:
            paint(self._device.m_internal, *arguments)
        except mupdf.FzErrorBase:  # MuPDF reports damage in its own words when it draws the page itself
            self.failed = True
