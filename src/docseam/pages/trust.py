"""Decides whether a text layer says what the page shows. Good pages leave after the cheap tests."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pymupdf

from docseam.ocr.engine import OcrLine, OcrSettings, load_engine, mean_confidence
from docseam.pages.layer import turned_boxes
from docseam.pages.page import Line, Page, boxes_of
from docseam.pages.render import draw
from docseam.pages.upright import upside_down

UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff]")
# Per cent of a to z, roughly, across western European languages.
LETTER_SHARES = "8 1.5 3.3 4.4 14.5 1.3 2 2.6 7.2 .5 .9 4.4 2.7 7.7 6.5 2.2 .3 6.5 6.3 7.2 3.3 1.5 1.1 .3 .8 .5"
SURPRISE = -np.log(np.array(LETTER_SHARES.split(), float) / 100)
# For each byte: whether it is a plain letter, an accented one or a usual sign, and its surprise.
KINDS = np.zeros((256, 4))
KINDS[97:123, 0] = KINDS[224:, 1] = KINDS[list(b"\n $%(),-./:_0123456789"), 2] = 1
KINDS[97:123, 3] = SURPRISE
PLAUSIBLE = 3.2  # mean surprise a letter: about 2.9 in prose, 3.7 when the letters are shuffled
FULL_PAGE = 0.12  # share of a page under text beyond which the layer is more than a stamp
STRAY_MARKS = 6
WIDEST_MARK = 8  # letters that have run together
PHRASE = 20  # letters: fewer unreadable ones are bullets, tick boxes or a logo
SPACED = 0.25  # the share of single letters among the words of a layer that is spaced letter by letter
PASTED_LETTERS = 150  # a picture with fewer is a logo, a photo or a chart
# The commonest short words in English, Dutch, German, French and Spanish.
_SHORT_WORDS = """
the of and to in is for on be by or as at an it not are any all was has we you our its if no may per so his her but
can had new out us who do one two use up me my he see she own set due day tax law fee act via pay off how now nor de
het een van en te dat die op met aan er om ook bij uit als dan tot zal kan nog wel wij uw ik ze zo al na je der und
das den von zu mit im ist des dem auf ein für sie es am aus bei wir zum zur bis vom vor nur hat la le les et du un une
au aux par sur est que qui ce ces se sa son ne pas ou il el los las del por con una su sus lo
"""
SHORT_WORDS = frozenset(_SHORT_WORDS.split())
MISSHAPEN = re.compile(r"[a-z][A-Z\d|!~^\\{}\[\]<>*;]+[a-z]|[a-z]{2}[A-Z\d|~^\\{}<]|\b[015][a-z]{3}")


def without_garbage(page: Page, drawing: pymupdf.DisplayList, settings: OcrSettings) -> tuple[Page, bool]:
    """Return the page less the lines whose font has no Unicode map or a wrong one, and whether words were lost."""
    lost = False
    if UNMAPPED.search(page.text):
        kept = [line for line in page.lines if len(UNMAPPED.findall(line.text)) < 0.3 * len(line.text)]
        lost = sum(len(line.text) for line in set(page.lines) - set(kept) if len(line.text) > 5) >= PHRASE
        page = replace(page, lines=tuple(line._replace(text=UNMAPPED.sub("", line.text)) for line in kept))
    if not _plausible(page.text) and _contradicted(page, drawing, settings):
        return replace(page, lines=()), True
    # A good stamp or letterhead can hide a bad body. Only sentences are tried: tables of codes look odd too.
    sentences: dict[str, list[Line]] = defaultdict(list)
    for line in page.lines:
        if len(line.text) > 2 * PHRASE:
            sentences[_face(line)].append(line)
    for face, lines in sentences.items():
        text = "\n".join([line.text for line in lines])
        odd = len(lines) > 2 and not _plausible(text) and sum(map(str.isalpha, text)) > len(text) / 2
        if odd and _contradicted(replace(page, lines=tuple(lines)), drawing, settings):
            page, lost = replace(page, lines=tuple(line for line in page.lines if _face(line) != face)), True
    return page, lost


def _face(line: Line) -> str:
    return line.font.rpartition(" ")[0]


def looks_misread(page: Page, pictured: bool) -> bool:
    """Return whether the layer is spaced letter by letter or, over a picture, has the misshapen words of poor OCR."""
    text = page.text
    if not pictured and text.count(" ") < 0.3 * len(text):
        return False
    words = text.split()
    if len(words) > 20 and _lone_letters(words) > (SPACED if pictured else 0.4):
        return True
    short = [word in SHORT_WORDS for word in words if 1 < len(word) < 4 and word.islower() and word.isalnum()]
    unheard_of = len(short) > 9 and sum(short) < 0.7 * len(short)
    return pictured and (unheard_of or len(MISSHAPEN.findall(text)) > max(2, 0.08 * len(words)))


def is_outdone(layer: Page, scan: Page) -> bool:
    """Return whether OCR surely reads many words that the layer lacks, or finds the page blank."""
    known = set(re.findall(r"\w+", layer.text.lower()))
    sure = " ".join(word.text for line in scan.lines for word in line.words if word.confidence > 0.8)
    shared = [word in known for word in re.findall(r"[^\W\d]{3,}", sure.lower())]
    spaced = _lone_letters(layer.text.split()) > _lone_letters(sure.split()) + SPACED  # a heading may still be whole
    return scan.blank or (len(shared) > 2 and (spaced or sum(shared) < 0.7 * len(shared)))


def _lone_letters(words: list[str]) -> float:
    return sum(len(word) == 1 and word.isalpha() for word in words) / max(1, len(words))


def has_pasted_scan(page: Page, source: pymupdf.Page, drawing: pymupdf.DisplayList) -> bool:
    """Return whether a picture beside the layer's text shows paper with print on it."""
    boxes, grey = boxes_of(page), page.thumbnail[..., 1]
    if outside(boxes, grey < 250).mean() < 0.03:
        return False
    size = (source.rect.width, source.rect.height) * 2
    shown = np.array([pymupdf.Rect(found["bbox"]) * source.rotation_matrix for found in source.get_image_info()])
    for box in turned_boxes(shown.reshape(-1, 4) / size, page.turns).clip(0, 1):
        inside = ~outside(box[None], np.ones(grey.shape, bool))
        free = outside(boxes, inside)
        if free.mean() > 0.08 and free.sum() > 0.9 * inside.sum() and _is_paper(page.thumbnail[free]):
            picture = np.rot90(draw(drawing, 100, grey=True), page.turns)
            left, top, right, bottom = (box * (picture.shape[::-1] * 2)).astype(int)
            if _has_letters(np.zeros((0, 4)), picture[top:bottom, left:right], PASTED_LETTERS):
                return True
    return False


def shows_more(page: Page) -> bool:
    """Return whether the thumbnail has anything outside the page's lines, or is dark all over."""
    shades = page.thumbnail.min(axis=2)
    return bool(shades.max() < 80 or outside(boxes_of(page), shades < shades.max() - 2).any())


def _is_paper(colours: np.ndarray) -> bool:
    shades = colours.min(axis=1)
    return bool(np.median(shades) > 150 and np.mean(shades < np.percentile(shades, 90) - 70) < 0.2)


def needs_ocr(page: Page, drawing: pymupdf.DisplayList, few_words: int) -> bool:
    """Return whether the page shows print that its layer lacks: a scan, bare or stamped, or text drawn as curves."""
    boxes, text = boxes_of(page), page.text
    short = len(text.split(maxsplit=few_words)) <= few_words
    if not short and (boxes[:, 2] - boxes[:, 0]) @ (boxes[:, 3] - boxes[:, 1]) > FULL_PAGE:
        return False
    if not page.lines:
        return bool(np.ptp(page.thumbnail) > 2)
    if short and not shows_more(page):
        return False
    grey = page.thumbnail[..., 1]
    ink = grey < min(250, np.percentile(grey, 90) - 4)
    if not short and outside(boxes, ink).sum() < 0.5 * ink.sum():
        return False
    picture = np.rot90(draw(drawing, 100, grey=True), page.turns)
    return _has_letters(boxes, picture, STRAY_MARKS if short else 0.4 * len(text))


def outside(boxes: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Return a mask of the page, cleared inside the boxes."""
    ink = ink.copy()
    for left, top, right, bottom in (boxes * (ink.shape[::-1] * 2)).tolist():
        ink[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = False
    return ink


def _has_letters(boxes: np.ndarray, grey: np.ndarray, more_than: float) -> bool:
    """Whether so many letters lie outside the boxes. Rules, frames and specks are not letters."""
    ink = outside(boxes, grey < math.ceil(0.8 * np.percentile(grey[::8, ::8], 75)))
    # Each mark has an upper left corner, and the rules of a table have few.
    if WIDEST_MARK * np.count_nonzero(ink[1:, 1:] > (ink[:-1, 1:] | ink[1:, :-1])) <= more_than:
        return False
    import cv2

    for axis in (0, 1):  # most of it is empty, and one empty row keeps marks apart as well as many
        used = ink.any(axis=1 - axis)
        ink = ink.compress(used | np.append(True, used[:-1]), axis)
    stats = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink).view(np.uint8))[2][1:]
    width, height, area = stats[:, 2], stats[:, 3], stats[:, 4]
    letters = (height >= 4) & (height <= 90) & (width >= 2) & (width <= WIDEST_MARK * height)
    letters &= area > 0.2 * width * height
    return bool(np.maximum(1, width / height)[letters].sum() > more_than)


def _plausible(text: str) -> bool:
    """Whether the letters occur about as often as in a language in Latin script."""
    coded = text.lower().encode("latin-1", "replace")
    counts = np.bincount(np.frombuffer(coded, np.uint8), minlength=256)
    plain, accented, usual, surprise = (counts @ KINDS).tolist()
    letters = plain + accented
    if len(text) - letters - usual > max(3, letters):
        return False
    limit = PLAUSIBLE if letters >= 2 * PHRASE else PLAUSIBLE + 0.25  # a few words vary more
    return bool(letters < PHRASE or surprise < limit * plain)


def _contradicted(page: Page, drawing: pymupdf.DisplayList, settings: OcrSettings) -> bool:
    """OCR a few lines. Codes, or a script that the engine lacks, are odd too, but not contradicted."""
    from docseam.pages.scan import places_of

    lines = sorted(page.lines, key=lambda line: -len(line.text))[:3]
    grey = np.ascontiguousarray(np.rot90(draw(drawing, 150, grey=True), page.turns))
    places = places_of(replace(page, lines=tuple(lines)), grey)
    engine, claimed = load_engine(settings), ["".join(line.text.lower().split()) for line in lines]
    third = sum(map(len, claimed)) / 3
    # Haste will do to bear a layer out, and spares loading the large networks.
    if engine.hasty is not engine and _agreeing(claimed, _letters(engine.hasty.read(grey, places=places))) >= 2 * third:
        return False
    found = engine.read(grey, places=places)
    if mean_confidence(found) <= 0.75:  # another program's OCR may have read the scan upside down
        grey, places = upside_down(grey, places)
        found = engine.read(grey, places=places)
    seen = _letters(found)
    return mean_confidence(found) > 0.75 and len(seen) > third > _agreeing(claimed, seen)


def _letters(found: list[OcrLine]) -> str:
    return "".join(word.text for line in found for word in line.words).lower()


def _agreeing(claimed: list[str], seen: str) -> int:
    """How many of the claimed letters were seen, in runs of three or more."""
    matchers = (SequenceMatcher(None, text, seen, autojunk=False) for text in claimed)
    return sum(block.size for matcher in matchers for block in matcher.get_matching_blocks() if block.size > 2)
