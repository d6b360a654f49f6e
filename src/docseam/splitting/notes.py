"""What a result tells of a page, beside what the model makes of it."""

from typing import NamedTuple

from docseam.pages.page import Page


class Note(NamedTuple):
    blank: bool
    scanned: bool
    turns: int
    number: int  # as in "page 2 of 3"; 0 if there is none
    out_of: int


def note_of(page: Page) -> Note:
    """Return what is kept of a page until its file is decided."""
    return Note(page.blank, page.ocr, page.turns, *page.layout.numbers[:2])
