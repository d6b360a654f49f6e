"""What a result tells of a page, beside what the model makes of it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from docseam.pages.heading import Heading
from docseam.pages.page import DAMAGED, ILLEGIBLE, Page

REMEDIES = {
    DAMAGED: "some or all of it is missing, so get a new copy",
    ILLEGIBLE: "it has handwriting, very poor print or a script that the OCR engine lacks",
}


class Note(NamedTuple):
    separator: bool = False
    scanned: bool = False
    turns: int = 0
    fault: str = ""
    latin: bool = True  # most of its letters are
    number: int = 0  # as in "page 2 of 3"; 0 if there is none
    out_of: int = 0
    counts: bool = True  # in its document's page numbers, which the empty back of a scanned sheet does not
    heading: Heading = Heading()


def note_of(page: Page, heading: Heading) -> Note:
    """Return what is kept of a page until its file is decided."""
    counts = not (page.separator or (page.ocr and not page.lines and page.blank))
    return Note(page.separator, page.ocr, page.turns, page.fault, page.latin, *page.layout.numbers[:2], counts, heading)


def warning_of(page: int, fault: str) -> str:
    """Return the warning for a page with a fault."""
    return f"page {page} {fault}: {REMEDIES[fault]}"


def warnings_of(notes: Sequence[Note]) -> tuple[str, ...]:
    """Return a warning for each run of pages with one fault."""
    warnings = []
    for fault, run in groupby(enumerate(notes, 1), lambda noted: noted[1].fault):
        if fault:
            first, *others = (number for number, _ in run)
            warnings.append(warning_of(first, fault) + (f" (likewise up to page {others[-1]})" if others else ""))
    return tuple(warnings)
