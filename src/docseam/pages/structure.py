"""How a PDF stores a page. Pages that one program made together are stored alike.

Traits rest on what objects hold and not on their numbers, so a page keeps them when it is copied to another file.
"""

import re
import zlib
from operator import attrgetter
from typing import Any

import pymupdf
from pymupdf import mupdf

TRAITS = ("box", "keys", "names", "opening", "codec", "picture")
REFERENCE = re.compile(r"(\d++) \d++ R")
NUMBERS = re.compile(r"[\d.-]+")
CHANGING_KEYS = {"Annots", "Parent", "B", "Thumb"}  # these differ among one document's pages
MOST_FONTS, MOST_REFERENCES, FONT_DEPTH = 16, 4, 4  # a font's program lies up to four references away
OPENING_BYTES = 32
NOTES = "docseam_known"  # the attribute of an open document that holds what `_known` notes
CORNERS = attrgetter("x0", "y0", "x1", "y1")


def structure_of(page: pymupdf.Page) -> tuple[int, ...]:
    """Return a 32-bit hash of each of the page's TRAITS, or 0 if it lacks one, and then two for each font.

    These are of the font's name, and of all that the file holds of it, which differs from one export to the next.
    """
    try:
        return _hashes(page) if page.parent.is_pdf else ()
    except RuntimeError, pymupdf.mupdf.FzErrorBase:  # a page with a damaged object may still be legible
        return ()


def pictures_of(page: pymupdf.Page) -> list[tuple]:
    """Return the pictures among the page's resources, as PyMuPDF lists them."""
    return _pictures(page, _known_resources(page)) if page.parent.is_pdf else []


def forget_objects(document: pymupdf.Document) -> None:
    """Free the objects, fonts and images of an open file that no page in use holds. They are read again as needed."""
    vars(document).pop(NOTES, None)
    pymupdf.TOOLS.store_shrink(100)
    if not (document.is_dirty or document.is_repaired):  # what was changed in memory is not in the file
        mupdf.pdf_clear_xref(mupdf.PdfDocument(document.this))


def _known(document: pymupdf.Document, key: object) -> dict[Any, Any]:
    """Pages share fonts and whole tables of resources. What is noted of those lasts until `forget_objects`."""
    return vars(document).setdefault(NOTES, {}).setdefault(key, {})


def _known_resources(page: pymupdf.Page) -> dict[str, Any]:
    document, by_page = page.parent, _known(page.parent, "pages")
    if (xref := page.xref) not in by_page:
        kind, table = document.xref_get_key(xref, "Resources")
        by_page[xref] = _known(document, (kind, document.xref_get_key(xref, "Parent") if kind == "null" else table))
    return by_page[xref]


def _pictures(page: pymupdf.Page, known: dict[str, Any]) -> list[tuple]:
    if "pictures" not in known:
        known["pictures"] = page.get_images()
    return known["pictures"]


def _hashes(page: pymupdf.Page) -> tuple[int, ...]:
    document, known = page.parent, _known_resources(page)
    if "fonts" not in known:
        known["fonts"] = page.get_fonts()[:MOST_FONTS]
    fonts, pictures, objects = known["fonts"], _pictures(page, known), range(1, document.xref_length())
    largest = max(pictures, key=lambda picture: picture[2] * picture[3], default=None)
    traits = {
        "box": (*CORNERS(page.mediabox), *CORNERS(page.cropbox), page.rotation),
        "keys": sorted(set(document.xref_get_keys(page.xref)) - CHANGING_KEYS),
        "names": fonts and min(NUMBERS.sub("", font[4])[:2] for font in fonts),
        "opening": _opening(page, objects),
        "codec": largest and (largest[4], largest[5], largest[8]),  # bits, colours and compression
        "picture": largest and largest[2:4],
    }
    hashes = [_hash(traits[name]) if traits[name] else 0 for name in TRAITS]
    programs = _known(document, "programs")
    for xref, _, _, name, *_ in fonts:
        if xref not in programs:
            programs[xref] = _hash(_spelt_out(document, objects, xref, FONT_DEPTH))
        hashes += [_hash(name.rpartition("+")[2]), programs[xref]]
    return tuple(hashes)


def _opening(page: pymupdf.Page, objects: range) -> str:
    """Each program starts a page's content with operators of its own."""
    first = next((xref for xref in page.get_contents() if xref in objects), None)
    pdf, start = mupdf.PdfDocument(page.parent.this), bytearray(4 * OPENING_BYTES)
    if not (first and mupdf.pdf_obj_num_is_stream(pdf, first)):
        return ""
    # PyMuPDF's own call would inflate all of the stream.
    size = mupdf.fz_read(mupdf.pdf_open_stream_number(pdf, first), mupdf.python_mutable_buffer_data(start), len(start))
    return NUMBERS.sub("", start[:size].decode("latin-1"))[:OPENING_BYTES]


def _spelt_out(document: pymupdf.Document, objects: range, xref: int, depth: int) -> str:
    """An object's source, followed by the objects that it refers to in place of their numbers."""
    if xref not in objects:
        return ""
    source = document.xref_object(xref, compressed=True)
    pieces = REFERENCE.split(source) if " R" in source else [source]
    inner = pieces[1::2][:MOST_REFERENCES] if depth else []
    return "".join(pieces[::2] + [_spelt_out(document, objects, int(own), depth - 1) for own in inner])


def _hash(trait: object) -> int:
    return zlib.crc32(ascii(trait).encode())
