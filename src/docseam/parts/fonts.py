"""Trims a font that is embedded whole, which would otherwise weigh on every part that uses it.

A simple font has 256 codes. Keeping every glyph that any of them can reach is safe whatever the pages say, and
whatever is typed into a form later.
"""

import io
import logging
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Dictionary, Name, Stream

LEAST_BYTES = 200_000  # a smaller font does not repay the time
_SYMBOLIC, _NO_SUBSETTING = 4, 0x100
_STANDARD_GLYPHS = 258  # a viewer that finds no mapping takes a code for a glyph's number
_UNUSED_TABLES = ["GDEF", "GPOS", "GSUB", "kern", "hdmx", "VDMX"]  # a PDF places each glyph itself


class Program(NamedTuple):
    deflated: bytes
    size: int


def trimmed(font: Any, above: float) -> Program | None:
    """Return the font's program without the glyphs that it cannot show, if it takes more than `above` bytes."""
    descriptor = font.get("/FontDescriptor")
    if font.get("/Subtype") != Name.TrueType or not isinstance(descriptor, Dictionary):
        return None
    program = descriptor.get("/FontFile2")
    if (
        not isinstance(program, Stream)
        or program.stream_dict.get_int("/Length", 0) <= max(above, LEAST_BYTES)
        or font.get("/Encoding") not in (Name.WinAnsiEncoding, Name.MacRomanEncoding)
        or descriptor.get_int("/Flags", _SYMBOLIC) & _SYMBOLIC
    ):
        return None
    try:
        return _subset(program.read_bytes())
    except pikepdf.PdfError, pikepdf.DataDecodingError:
        return None


@lru_cache(8)  # an office's files share the same few fonts
def _subset(program: bytes) -> Program | None:
    from fontTools import subset, ttLib

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    options = subset.Options(retain_gids=True, glyph_names=True, notdef_outline=True, name_IDs=["*"])
    options.set(legacy_cmap=True, symbol_cmap=True, name_legacy=True, name_languages=["*"])
    options.drop_tables += _UNUSED_TABLES
    every = bytes(range(256))
    letters = every.decode("cp1252", "ignore") + every.decode("mac_roman") + "\u03a9\u2126\u03bc\u2219"  # and twins
    codes = {*every, *map(ord, letters), *range(0xF000, 0xF100)}
    try:
        font = ttLib.TTFont(io.BytesIO(program), recalcBBoxes=False, recalcTimestamp=False)
        if font["OS/2"].fsType & _NO_SUBSETTING or not font["cmap"].getcmap(3, 1):
            return None
        reached = {table.cmap[code] for table in font["cmap"].tables for code in codes & table.cmap.keys()}
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=codes, glyphs=reached.union(font.getGlyphOrder()[:_STANDARD_GLYPHS]))
        subsetter.subset(font)
        font.save(file := io.BytesIO())
    except Exception:  # fontTools fails in many ways on a font that viewers still draw
        return None
    return Program(zlib.compress(file.getvalue()), len(file.getvalue()))
