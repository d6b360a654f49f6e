"""Decides whether a text layer says what the page shows. Good pages leave after the cheap tests."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pymupdf

from docseam.ocr.engine import OcrSettings, load_engine, mean_confidence
from docseam.pages.page import Line, Page
from docseam.pages.render import draw

UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff]")
# Per cent of a to z, roughly, across western European languages.
LETTER_SHARES = "8 1.5 3.3 4.4 14.5 1.3 2 2.6 7.2 .5 .9 4.4 2.7 7.7 6.5 2.2 .3 6.5 6.3 7.2 3.3 1.5 1.1 .3 .8 .5"
SURPRISE = -np.log(np.array(LETTER_SHARES.split(), float) / 100)
PLAUSIBLE = 3.2  # mean surprise a letter: about 2.9 in prose, 3.7 when the letters are shuffled
FULL_PAGE = 0.12  # share of a page under text beyond which the layer is more than a stamp
STRAY_MARKS = 6
PHRASE = 20  # letters: fewer unreadable ones are bullets, tick boxes or a logo


def without_garbage(page: Page, drawing: pymupdf.DisplayList, settings: OcrSettings) -> tuple[Page, bool]:
    """Drop the lines whose font has no Unicode map or a wrong one, and say whether words were lost with them."""
    lost = False
    if UNMAPPED.search(page.text):
        kept = [line for line in page.lines if len(UNMAPPED.findall(line.text)) < 0.3 * len(line.text)]
        lost = sum(len(line.text) for line in set(page.lines) - set(kept) if len(line.text) > 5) >= PHRASE
        page = replace(page, lines=tuple(line._replace(text=UNMAPPED.sub("", line.text)) for line in kept))
    if not _plausible(page.text) and _contradicted(page, drawing, settings):
        return replace(page, lines=()), True
    # A good stamp or letterhead can hide a bad body. Only sentences are tried: tables of codes look odd too.
    sentences = defaultdict(list)
    for line in page.lines:
        if len(line.text) > 2 * PHRASE:
            sentences[_face(line)].append(line)
    for face, lines in sentences.items():
        alone = replace(page, lines=tuple(lines))
        odd = len(lines) > 2 and not _plausible(alone.text) and sum(map(str.isalpha, alone.text)) > len(alone.text) / 2
        if odd and _contradicted(alone, drawing, settings):
            page, lost = replace(page, lines=tuple(line for line in page.lines if _face(line) != face)), True
    return page, lost


def _face(line: Line) -> str:
    return line.font.rpartition(" ")[0]


def needs_ocr(page: Page, drawing: pymupdf.DisplayList, few_words: int) -> bool:
    """Whether the page shows print that its layer lacks: a scan, bare or stamped, or text drawn as curves."""
    boxes = np.array([line[1:5] for line in page.lines if not line.watermark]).reshape(-1, 4).clip(0, 1)
    text = page.text
    short = len(text.split(maxsplit=few_words)) <= few_words
    if not short and np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() > FULL_PAGE:
        return False
    if not page.lines:
        return bool(np.ptp(page.thumbnail) > 2)
    grey = page.thumbnail[..., 1]
    ink = grey < min(250, np.percentile(grey, 90) - 4)
    if not short and _outside(boxes, ink).sum() < 0.5 * ink.sum():
        return False
    return _letter_like(boxes, np.rot90(draw(drawing, 100)[..., 1], page.turns)) > (
        STRAY_MARKS if short else 0.4 * len(text)
    )


def _outside(boxes: np.ndarray, ink: np.ndarray) -> np.ndarray:
    ink = ink.copy()
    for left, top, right, bottom in (boxes * (ink.shape[::-1] * 2)).tolist():
        ink[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = False
    return ink


def _letter_like(boxes: np.ndarray, grey: np.ndarray) -> float:
    """About how many letters lie outside the boxes. Rules, frames and specks are not letters."""
    import cv2

    ink = _outside(boxes, grey < 0.8 * np.percentile(grey[::8, ::8], 75))
    stats = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink).view(np.uint8))[2][1:]
    width, height, area = stats[:, 2], stats[:, 3], stats[:, 4]
    letters = (height >= 4) & (height <= 90) & (width >= 2) & (width <= 8 * height) & (area > 0.2 * width * height)
    return float(np.maximum(1, width / height)[letters].sum())


def _plausible(text: str) -> bool:
    """Whether the letters occur about as often as in a language in Latin script."""
    counts = np.bincount(np.frombuffer(text.lower().encode("latin-1", "replace"), np.uint8), minlength=256)
    letters = counts[97:123].sum() + counts[224:].sum()
    others = len(text) - letters - counts[[10, 32, 36, 37, 40, 41, 44, 45, 46, 47, 58, 95]].sum() - counts[48:58].sum()
    if others > max(3, letters):
        return False
    limit = PLAUSIBLE if letters >= 2 * PHRASE else PLAUSIBLE + 0.25  # a few words vary more
    return bool(letters < PHRASE or counts[97:123] @ SURPRISE < limit * counts[97:123].sum())


def _contradicted(page: Page, drawing: pymupdf.DisplayList, settings: OcrSettings) -> bool:
    """OCR a few lines. Codes, or a script that the engine lacks, are odd too, but not contradicted."""
    from docseam.pages.scan import places_of, upside_down

    lines = sorted(page.lines, key=lambda line: -len(line.text))[:3]
    grey = np.ascontiguousarray(np.rot90(draw(drawing, 150)[..., 1], page.turns))
    places = places_of(replace(page, lines=tuple(lines)), grey)
    found = load_engine(settings).read(grey, places=places)
    if mean_confidence(found) <= 0.75:  # another program's OCR may have read the scan upside down
        grey, places = upside_down(grey, places)
        found = load_engine(settings).read(grey, places=places)
    seen = "".join(word.text for line in found for word in line.words).lower()
    claimed = ["".join(line.text.lower().split()) for line in lines]
    agreeing = sum(
        block.size
        for text in claimed
        for block in SequenceMatcher(None, text, seen, autojunk=False).get_matching_blocks()
        if block.size > 2
    )
    total = sum(map(len, claimed))
    return mean_confidence(found) > 0.75 and len(seen) > total / 3 and agreeing < total / 3
