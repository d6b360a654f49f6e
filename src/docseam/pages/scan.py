"""Reads a page from its pixels."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from docseam.ocr.engine import Engine, OcrLine, Pick, corners_in, load_engine, mean_confidence
from docseam.ocr.geometry import corners_of, rotated, straightened, tilt_of
from docseam.pages.backs import without_show_through
from docseam.pages.glance import glance
from docseam.pages.ink import has_ink
from docseam.pages.legibility import Legibility
from docseam.pages.page import BEYOND_LATIN, ILLEGIBLE, THUMBNAIL, Line, Page, ReadSettings, boxes_of
from docseam.pages.pixels import as_rgb, grey_of, halved, plainest
from docseam.pages.upright import LEGIBLE, read_upright, sample, turned, upside_down

NOISE = 0.25  # a line with less confidence is a smudge or a signature
PLAINLY_PRINTED = 12  # letters, surely read, that leave no doubt of ink


def read_scan(
    image: np.ndarray,
    size: tuple[float, float],
    settings: ReadSettings,
    whole: bool,
    places: np.ndarray | None = None,
) -> Page:
    """Return an RGB picture of a page of `size` points as read. With `places`, it is upright and its lines known."""
    grey = grey_of(image)
    pick = None if whole or not settings.glance else partial(glance, settings.glance)
    if places is not None:
        engine = load_engine(settings.ocr)
        return _page(image, size, 0, (engine.hasty if pick else engine).read(grey, pick, places), pick)
    grey = without_show_through(grey, settings.ocr)
    turns, found = _read(load_engine(settings.ocr), grey, pick) if np.ptp(grey[::2, ::2]) > 32 else (0, [])
    page, legibility = _page(image, size, turns, found, pick), Legibility(found)
    if legibility.sure_letters > PLAINLY_PRINTED and not (page.wordless or legibility.fails):
        return page
    upright = turned(grey, turns)
    # A number or a note is all that a blank page may say. The rest of what OCR found must prove to be no ink.
    said = tuple(line for line in page.lines if line.text and (page.wordless or line.numeral) and _is_sure(line))
    if not has_ink(upright, places_of(replace(page, lines=said), upright)):
        bare = replace(page, lines=said) if said else _page(image, size, 0, [], None)
        return replace(bare, glanced=False, inked=False)
    wider = load_engine(settings.ocr).for_any_script if legibility.foreign else None
    if wider and _shows_another_script(wider, upright, corners_in(found)[legibility.doubted]):
        other_turns, other = read_upright(wider, grey, pick)
        if (better := Legibility(other)).sure_letters > 1.5 * legibility.sure_letters + 4:
            turns, found, legibility = other_turns, other, better
    if legibility.foreign:  # what the engine made of these lines is junk
        found = [line._replace(words=()) if bad else line for line, bad in zip(found, legibility.doubted, strict=True)]
    return replace(_page(image, size, turns, found, pick), inked=True, fault=ILLEGIBLE if legibility.fails else "")


def _read(engine: Engine, grey: np.ndarray, pick: Pick | None) -> tuple[int, list[OcrLine]]:
    """A glance is hasty, but haste must not decide that a page is blank or illegible."""
    if pick and (hasty := engine.hasty) is not engine:
        turns, found = read_upright(hasty, grey, pick)
        legibility = Legibility(found)
        if not found or (legibility.sure_letters > PLAINLY_PRINTED and not legibility.fails):
            return turns, found
    return read_upright(engine, grey, pick)


def _is_sure(line: Line) -> bool:
    return mean_confidence([line]) > (LEGIBLE if line.numeral else NOISE) and (line.numeral or len(line.text) > 3)


def _shows_another_script(engine: Engine, upright: np.ndarray, places: np.ndarray) -> bool:
    """Most pages that Latin cannot account for are handwritten or worn, which a few words tell at little cost."""
    return any(
        BEYOND_LATIN.search(word.text) and word.confidence > LEGIBLE ** len(word.text)
        for picture, corners in ((upright, places), upside_down(upright, places))
        for line in engine.read(picture, sample, corners)
        for word in line.words
    )


def read_further(
    page: Page, image: np.ndarray, lines: Sequence[Line], settings: ReadSettings, hasty: bool = True
) -> Page:
    """Return the page with these of its lines read in full."""
    grey = turned(grey_of(image), page.turns)
    places = places_of(replace(page, lines=tuple(lines)), grey)
    engine = load_engine(settings.ocr)
    engine = (not page.latin and engine.for_any_script) or (engine.hasty if hasty else engine)
    found = engine.read(grey, partial(glance, math.inf), places)
    read = {line: line._replace(text=_text(new), words=new.words) for line, new in zip(lines, found, strict=True)}
    return replace(page, lines=tuple(read.get(line, line) for line in page.lines))


def _page(image: np.ndarray, size: tuple[float, float], turns: int, found: list[OcrLine], pick: Pick | None) -> Page:
    pixels = np.array(np.rot90(image, turns).shape[1::-1])
    corners = corners_in(found)
    tilt = tilt_of(corners)
    boxes = (straightened(corners, tilt, pixels / 2) / np.tile(pixels, 2)).round(4).tolist()
    lines = [
        Line(_text(line), left, top, right, bottom, words=line.words)
        for line, (left, top, right, bottom) in zip(found, boxes, strict=True)
        if not line.words or mean_confidence([line]) > NOISE
    ]
    partly = any(not line.words or line.words[-1].end - line.words[0].start < 0.7 for line in found)
    width, height = size[::-1] if turns % 2 else size
    thumbnail = shrunk(image, turns)
    return Page(in_reading_order(lines), thumbnail, width, height, True, bool(pick and partly), turns, tilt)


def _text(line: OcrLine) -> str:
    return unicodedata.normalize("NFKC", " ".join(word.text for word in line.words))


def shrunk(image: np.ndarray, turns: int) -> np.ndarray:
    """Return the upright thumbnail."""
    size = THUMBNAIL[::-1] if turns % 2 else THUMBNAIL
    return turned(as_rgb(cv2.resize(halved(plainest(image), size, 4), size, interpolation=cv2.INTER_AREA)), turns)


def places_of(page: Page, image: np.ndarray) -> np.ndarray:
    """Return the corners of a read page's lines in an upright picture of it."""
    pixels = np.array(image.shape[1::-1])
    return rotated(corners_of(np.array([line[1:5] for line in page.lines])) * pixels, page.tilt, pixels / 2)


def erased(image: np.ndarray, layer: Page) -> np.ndarray:
    """Return the picture of a page without the print that its text layer accounts for."""
    image = image.copy()
    upright = np.rot90(image, layer.turns)
    boxes = boxes_of(layer)
    for left, top, right, bottom in (boxes * (upright.shape[1::-1] * 2)).round().astype(int):
        upright[top:bottom, left:right] = 255
    return image


def in_reading_order(lines: list[Line]) -> tuple[Line, ...]:
    """Return the lines from the top down, and from left to right in each row."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and (line.top + line.bottom) / 2 < (rows[-1][0].top + 3 * rows[-1][0].bottom) / 4:
            rows[-1].append(line)
        else:
            rows.append([line])
    return tuple(line for row in rows for line in sorted(row, key=lambda line: line.left))
