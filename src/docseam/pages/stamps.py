"""Fax headers, Bates numbers and a bundle's page numbers. One that runs through a file tells no documents apart."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from docseam.pages import lexicon
from docseam.pages.page import Line, Page
from docseam.pages.trust import shows_more

FAX_EDGE, EDGE = 0.045, 0.09  # shares of the page's height
LONGEST = 50  # characters in a line that holds a number
DIGIT = re.compile(r"\d")
TIME = re.compile(r"\d ?: ?\d\d")
FAX = re.compile(r"(?i)fax|\b(?:from|to|van|aan|von|an|de) ?[:-]|\d{3}[ )-]{0,2}\d{4}|\bp\.? ?\d")
BATES = re.compile(
    r"(?:[A-Z][A-Z._ -]{1,24}|[A-Z][A-Za-z._ -]{1,24}(?=0))?((?<=\D)\d{5,10}|0\d{3,9}|\d{6,10})(?: [A-Z -]{5,30})?"
)
UNNUMBERED = 3  # so many of a bundle's first pages may go uncounted
THROUGHOUT = 0.75  # of a file's pages: OCR misreads some stamps


class Stamp(NamedTuple):
    """What may have been put on a page after its document was made."""

    header: str  # a fax's
    number: int | None  # a Bates number or page number
    plain: bool  # it is a mere page number, which may be the document's own


def without_stamp(page: Page, position: int) -> tuple[Stamp, Page] | None:
    """Return what may be a stamp and the page without it, or None. `position` is the page's in its file, from 1."""
    edge = [line for line in page.lines if line.bottom < EDGE or line.top > 1 - EDGE]
    header = _fax_header(edge)
    others = [line for line in edge if len(line.text) <= LONGEST and DIGIT.search(line.text) and line not in header]
    bates = {line: number for line in others if (number := _bates_number(line))}
    numbers = {line: number for line in others if (number := _page_number(line)) >= max(1, position - UNNUMBERED)}
    counts = bates | ({} if header else numbers)
    if not (header or counts):
        return None
    outermost = sorted(counts, key=lambda line: min(line.top, 1 - line.bottom))[:1]  # a stamp avoids the page's print
    count = counts[outermost[0]] if outermost else None
    plain = not (header or outermost[0] in bates)
    return Stamp(" ".join(line.text for line in header), count, plain), _less(page, header + outermost)


def runs_through(stamps: Mapping[int, Stamp], pages: int) -> bool:
    """Return whether the stamps, by page, count up through a file of so many pages, or are one fax's header."""
    offsets = Counter(stamp.number - page for page, stamp in stamps.items() if stamp.number is not None)
    headers = [stamp.header for stamp in stamps.values() if stamp.header]
    alike = sum(SequenceMatcher(None, *pair).ratio() > 0.6 for pair in pairwise(headers))
    return max([alike + 1, *offsets.values()]) >= max(2, THROUGHOUT * pages)


def _fax_header(edge: list[Line]) -> list[Line]:
    """A page that was sent foot first has the header at its foot."""
    for timed in edge:
        if min(timed.top + timed.bottom, 2 - timed.top - timed.bottom) < 2 * FAX_EDGE and TIME.search(timed.text):
            beside = (line for line in edge if line.top < timed.bottom and line.bottom > timed.top)
            row = [line for line in beside if line.font == timed.font]  # the page's own print may reach as high
            if any(FAX.search(line.text) for line in row):
                return row
    return []


def _bates_number(line: Line) -> int:
    """Bare digits at the head of a page are mostly its own reference, unless zeros pad them."""
    found = BATES.fullmatch(line.text)
    return int(found[1]) if found and (line.top > 0.5 or line.text[0] not in "123456789") else 0


def _page_number(line: Line) -> int:
    text = line.text.lower()
    found = lexicon.NAMED_NUMBER.search(text) or lexicon.OUT_OF.search(text) or lexicon.BARE_NUMBER.match(text)
    return int(found[1]) if found and (found[1] or "").isdecimal() else 0


def _less(page: Page, stamp: list[Line]) -> Page:
    thumbnail = page.thumbnail.copy()
    height, width, _ = thumbnail.shape
    for line in stamp:
        rows = slice(max(0, int(line.top * height)), math.ceil(line.bottom * height))
        if (band := page.thumbnail[rows]).size:
            thumbnail[rows, max(0, int(line.left * width)) : math.ceil(line.right * width)] = band.max(axis=(0, 1))
    bare = replace(page, lines=tuple(line for line in page.lines if line not in stamp), thumbnail=thumbnail)
    return replace(bare, inked=shows_more(bare)) if bare.wordless and not page.blank else bare
