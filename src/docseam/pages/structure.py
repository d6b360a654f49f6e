"""How a PDF stores a page. Pages that one program made together are stored alike.

Traits rest on what objects hold and not on their numbers, so a page keeps them when it is copied to another file.
"""

import re
import zlib

import pymupdf

TRAITS = ("box", "keys", "names", "opening", "codec", "picture")
REFERENCE = re.compile(r"(\d+) \d+ R")
NUMBERS = re.compile(r"[\d.-]+")
CHANGING_KEYS = {"Annots", "Parent", "B", "Thumb"}  # these differ among one document's pages
MOST_FONTS, MOST_REFERENCES, FONT_DEPTH = 16, 4, 4  # a font's program lies up to four references away
OPENING_BYTES = 32


def structure_of(page: pymupdf.Page) -> tuple[int, ...]:
    """Return a 32-bit hash of each of the page's TRAITS, or 0 if it lacks one, and then two for each font.

    These are of the font's name, and of all that the file holds of it, which differs from one export to the next.
    """
    try:
        return _hashes(page) if page.parent.is_pdf else ()
    except RuntimeError, pymupdf.mupdf.FzErrorBase:  # a page with a damaged object may still be legible
        return ()


def _hashes(page: pymupdf.Page) -> tuple[int, ...]:
    document = page.parent
    fonts, pictures = page.get_fonts()[:MOST_FONTS], page.get_images()
    largest = max(pictures, key=lambda picture: picture[2] * picture[3], default=None)
    traits = {
        "box": (*page.mediabox, *page.cropbox, page.rotation),
        "keys": sorted(set(document.xref_get_keys(page.xref)) - CHANGING_KEYS),
        "names": fonts and min(NUMBERS.sub("", font[4])[:2] for font in fonts),
        "opening": _opening(page),
        "codec": largest and (largest[4], largest[5], largest[8]),  # bits, colours and compression
        "picture": largest and largest[2:4],
    }
    hashes = [_hash(traits[name]) if traits[name] else 0 for name in TRAITS]
    known = vars(document).setdefault("docseam_font_hashes", {})  # pages share fonts, and this ends with the file
    for xref, _, _, name, *_ in fonts:
        if xref not in known:
            known[xref] = _hash(_spelt_out(document, xref, FONT_DEPTH))
        hashes += [_hash(name.rpartition("+")[2]), known[xref]]
    return tuple(hashes)


def _opening(page: pymupdf.Page) -> str:
    """Each program starts a page's content with operators of its own."""
    streams = [xref for xref in page.get_contents() if _exists(page.parent, xref)]
    content = (page.parent.xref_stream(streams[0]) or b"") if streams else b""
    return NUMBERS.sub("", content[: 4 * OPENING_BYTES].decode("latin-1"))[:OPENING_BYTES]


def _spelt_out(document: pymupdf.Document, xref: int, depth: int) -> str:
    """An object's source, followed by the objects that it refers to in place of their numbers."""
    if not _exists(document, xref):
        return ""
    source = document.xref_object(xref, compressed=True)
    inner = REFERENCE.findall(source)[:MOST_REFERENCES] if depth else []
    return REFERENCE.sub("", source) + "".join(_spelt_out(document, int(own), depth - 1) for own in inner)


def _exists(document: pymupdf.Document, xref: int) -> bool:
    return 0 < xref < document.xref_length()


def _hash(trait: object) -> int:
    return zlib.crc32(ascii(trait).encode())
