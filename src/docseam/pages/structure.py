"""How a PDF stores a page. Pages that one program made together are stored alike."""

import zlib

import pymupdf


def structure_of(page: pymupdf.Page) -> tuple[int, ...]:
    """Return a 32-bit hash of each trait of the page."""
    return (zlib.crc32(str(page.mediabox).encode()),)
