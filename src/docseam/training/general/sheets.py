"""Makes up the nearly empty pages that offices add to bundles, and that single files seldom have."""

import random
from typing import NamedTuple

import numpy as np

from docseam.models.general import Generalist
from docseam.models.seams.description import describe_all
from docseam.models.seams.tally import Tally
from docseam.models.seams.terms import terms_of
from docseam.pages.page import THUMBNAIL, Line, Page

COUNT = 150  # of each kind
SLIP_WORDS = ("Exhibit", "Exhibit", "Attachment", "Bijlage", "Anlage", "Annexe", "Anexo", "Tab", "Productie")
STAMP_WORDS = ("received", "filed", "copy", "paid", "approved", "scanned", "ontvangen", "ingekomen", "eingegangen")
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


class Sheets(NamedTuple):
    """Descriptions of pages."""

    slips: np.ndarray  # each names the exhibit behind it, and is that document's first page
    backs: np.ndarray  # each has only a stamp or a scribble, and belongs to the page before it


def made_sheets(words: Generalist, rng: random.Random) -> Sheets:
    """Return some of each kind, described with a model's vocabulary."""
    kinds = []
    for make in (_slip, _back):
        layouts = [make(rng).layout for _ in range(COUNT)]
        kinds.append(describe_all(layouts))
        words.complete(kinds[-1], Tally([terms_of(layout) for layout in layouts]))
    return Sheets(*kinds)


def _slip(rng: random.Random) -> Page:
    text = f"{rng.choice(SLIP_WORDS)} {rng.choice([rng.choice('ABCDEFGH'), rng.randint(1, 30)])}"
    height = rng.uniform(0.015, 0.06)
    lines = [_line(rng.choice([text, text.upper()]), 0.5, rng.uniform(0.25, 0.6), height)]
    if rng.random() < 0.4:
        stamp = f"Case {rng.randint(1, 9999)} Document {rng.randint(1, 99)} Filed {_date(rng)}"
        lines.insert(0, _line(stamp, 0.5, 0.02, 0.015))
    return _page(lines, ocr=rng.random() < 0.5)


def _back(rng: random.Random) -> Page:
    scribbles = ["".join(rng.choices("ADEIORST .&1", k=rng.randint(2, 14))).strip() for _ in range(2)]
    texts = [rng.choice(STAMP_WORDS).upper(), _date(rng), *scribbles, str(rng.randint(1, 10**8))]
    middle, top, height = rng.uniform(0.2, 0.8), rng.uniform(0.03, 0.8), rng.uniform(0.012, 0.022)
    shown = [text for text in texts if text and rng.random() < 0.65] or texts[:1]
    return _page([_line(text, middle, top + 1.7 * height * at, height) for at, text in enumerate(shown)], ocr=True)


def _date(rng: random.Random) -> str:
    day = f"{rng.randint(1, 28)}"
    return f"{rng.choice(MONTHS)} {rng.choice([day, ' '.join(day)])} {rng.randint(1960, 2030)}"


def _line(text: str, middle: float, top: float, height: float) -> Line:
    half = min(0.45, 0.38 * height * len(text))
    return Line(text, middle - half, top, middle + half, top + height)


def _page(lines: list[Line], ocr: bool) -> Page:
    width, height = THUMBNAIL
    thumbnail = np.full((height, width, 3), 255, np.uint8)
    for line in lines:
        rows = slice(int(line.top * height), int(line.bottom * height) + 1)
        thumbnail[rows, max(0, int(line.left * width)) : int(line.right * width) + 1] = 205
    return Page(tuple(lines), thumbnail, 612, 792, ocr=ocr)
