"""The font of text layers: one empty glyph that stands for every character, in any script."""

import io
from functools import cache
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name

WIDTH, ASCENT, DESCENT = 0.5, 0.8, 0.2  # shares of the font's size
_NAME = "DocseamInvisible"
_EM = 1000
_WIDTH, _TOP, _BOTTOM = round(WIDTH * _EM), round(ASCENT * _EM), -round(DESCENT * _EM)
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""
_CMAP_BLOCK = 100  # the most entries that a block may have


class InvisibleFont:
    """Gives each character a code when it is first used."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}

    def encode(self, text: str) -> str:
        """Return the text as a string for a content stream."""
        return "<" + "".join(f"{self._codes.setdefault(c, len(self._codes) + 1):04X}" for c in text) + ">"

    def embed(self, out: pikepdf.Pdf) -> Any:
        """Return a font in `out` for all that has been encoded."""
        name, program = Name("/" + _NAME), _program()
        descriptor = Dictionary(Type=Name.FontDescriptor, FontName=name, Flags=5, ItalicAngle=0, StemV=80)
        descriptor.update({"/Ascent": _TOP, "/CapHeight": _TOP, "/Descent": _BOTTOM})
        descriptor.FontBBox = [0, _BOTTOM, _WIDTH, _TOP]
        descriptor.FontFile2 = out.make_stream(program, Length1=len(program))
        glyphs = Dictionary(Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=name, DW=_WIDTH)
        glyphs.CIDSystemInfo = Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0)
        glyphs.CIDToGIDMap = out.make_stream(b"\0\0" + b"\0\1" * len(self._codes))  # PDF/A forbids using glyph 0
        glyphs.FontDescriptor = out.make_indirect(descriptor)
        font = Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=name, Encoding=Name("/Identity-H"))
        font.DescendantFonts, font.ToUnicode = [out.make_indirect(glyphs)], out.make_stream(self._to_unicode())
        return out.make_indirect(font)

    def _to_unicode(self) -> bytes:
        pairs = [f"<{code:04X}> <{c.encode('utf-16-be').hex()}>\n" for c, code in self._codes.items()]
        blocks = (pairs[start : start + _CMAP_BLOCK] for start in range(0, len(pairs), _CMAP_BLOCK))
        return _CMAP.format("\n".join(f"{len(b)} beginbfchar\n{''.join(b)}endbfchar" for b in blocks)).encode()


@cache
def _program() -> bytes:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    # A diagonal has no area to fill, but gives a box to viewers that select by the glyph's outline.
    pen = TTGlyphPen(None)
    pen.moveTo((0, _BOTTOM))
    pen.lineTo((_WIDTH, _TOP))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "any"], pen.glyph())
    builder = FontBuilder(_EM)
    builder.updateHead(created=0, modified=0)  # the same bytes on every run
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (_WIDTH, 0)))
    builder.setupHorizontalHeader(ascent=_TOP, descent=_BOTTOM)
    builder.setupNameTable({"familyName": _NAME, "styleName": "Regular", "psName": _NAME}, mac=False)
    builder.setupPost(keepGlyphNames=False)
    builder.save(file := io.BytesIO())
    return file.getvalue()
