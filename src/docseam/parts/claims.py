"""Reads which standards, such as PDF/A and PDF/UA, a file claims to meet."""

import re
from dataclasses import dataclass
from typing import Any, Self

from pikepdf import Dictionary

from docseam.parts.xmp import Xmp

PDFA = "{http://www.aiim.org/pdfa/ns/id/}"
_CUSTOM = "{http://ns.adobe.com/pdfx/1.3/}"  # where XMP repeats the document information's own keys
# What starts the names by which each other standard is claimed, in XMP or in the document information.
_MARKS = {
    "PDF/UA": ("{http://www.aiim.org/pdfua/ns/id/}",),
    "PDF/X": ("{http://www.npes.org/pdfx/ns/id/}", f"{_CUSTOM}GTS_PDFX", "/GTS_PDFX"),
    "PDF/E": ("{http://www.aiim.org/pdfe/ns/id/}", f"{_CUSTOM}ISO_PDFE", "/ISO_PDFE"),
    "PDF/VT": ("{http://www.npes.org/pdfvt/ns/id/}", f"{_CUSTOM}GTS_PDFVT", "/GTS_PDFVT"),
    "PDF Declarations": ("{http://pdfa.org/declarations/}",),
}
_ANY_MARK = re.compile(rb"aiim\.org/pdf|npes\.org/pdf|GTS_PDF|ISO_PDFE|pdfa\.org/decl|\0")  # NUL: it may be UTF-16


@dataclass(frozen=True)
class Claims:
    pdfa: str  # part and level, such as "2u", or empty
    others: frozenset[str]

    @classmethod
    def of(cls, packet: bytes, information: Any) -> Self:
        """Return what a file claims in its XMP and its document information."""
        names, pdfa = list(information.keys()) if isinstance(information, Dictionary) else [], ""
        if _ANY_MARK.search(packet):
            xmp = Xmp(packet)
            names += xmp.names()
            if part := xmp.get(f"{PDFA}part"):
                pdfa = part + xmp.get(f"{PDFA}conformance").lower()
        return cls(pdfa, frozenset(filter(None, map(other_standard, names))))

    @property
    def need_tags(self) -> bool:
        """Return whether a standard that is claimed asks for accessibility tags."""
        return self.pdfa.endswith("a") or "PDF/UA" in self.others


def other_standard(name: str) -> str | None:
    """Return the standard, other than PDF/A, that is claimed by an XMP property or a key of the information."""
    return next((standard for standard, marks in _MARKS.items() if name.startswith(marks)), None)
