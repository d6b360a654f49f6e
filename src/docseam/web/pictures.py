"""Draws pages for the browser. This runs in worker processes, since PyMuPDF is not thread-safe."""

import io
from functools import lru_cache
from typing import Literal

import pymupdf
from PIL import Image

from docseam.errors import InputRefused
from docseam.pages.opening import Input
from docseam.pages.render import draw

Size = Literal["small", "large"]
DPI = {"small": 40, "large": 170}


def picture(source: Input, page: int, size: Size) -> bytes:
    """Return a page as a JPEG."""
    try:
        pixels = draw(_opened(source)[page - 1], DPI[size])
    except (pymupdf.mupdf.FzErrorBase, MemoryError, ZeroDivisionError) as error:
        raise InputRefused(f"page {page} cannot be drawn ({error}): save or scan it again") from None
    pymupdf.TOOLS.store_shrink(100)  # or every decoded scan would stay in memory
    jpeg = io.BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=82)
    return jpeg.getvalue()


@lru_cache(4)
def _opened(source: Input) -> pymupdf.Document:
    return source.open()
