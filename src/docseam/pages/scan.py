"""Reads a page from its pixels."""

import unicodedata
from functools import partial

import cv2
import numpy as np

from docseam.ocr.engine import Engine, OcrLine, Pick, load_engine, mean_confidence
from docseam.ocr.geometry import corners_of, extents, rotated, straightened, tilt_of
from docseam.pages.glance import glance
from docseam.pages.page import THUMBNAIL, Line, Page, ReadSettings

LEGIBLE = 0.7  # mean word confidence below which the page may be upside down
NOISE = 0.25  # a line with less confidence is a smudge or a signature
SAMPLE = 40  # line heights of text that tell which way is up


def read_scan(
    image: np.ndarray,
    size: tuple[float, float],
    settings: ReadSettings,
    whole: bool,
    places: np.ndarray | None = None,
) -> Page:
    """OCR an RGB picture of a page of `size` points. With `places`, it is upright and its lines are known."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    pick = None if whole or not settings.glance else partial(glance, settings.glance)
    turns, found = 0, []
    if places is not None:
        found = load_engine(settings.ocr).read(grey, pick, places)
    elif np.ptp(grey[::2, ::2]) > 32:
        turns, found = _upright(load_engine(settings.ocr), grey, pick)
    pixels = np.array(np.rot90(grey, turns).shape[::-1])
    corners = np.array([line.corners for line in found]).reshape(-1, 4, 2)
    tilt = tilt_of(corners)
    boxes = (straightened(corners, tilt, pixels / 2) / np.tile(pixels, 2)).round(4).tolist()
    lines = []
    for line, (left, top, right, bottom) in zip(found, boxes, strict=True):
        if not line.words or mean_confidence([line]) > NOISE:
            text = unicodedata.normalize("NFKC", " ".join(word.text for word in line.words))
            lines.append(Line(text, left, top, right, bottom, words=line.words))
    partly = any(not line.words or line.words[-1].end - line.words[0].start < 0.7 for line in found)
    width, height = size[::-1] if turns % 2 else size
    thumbnail = shrunk(image, turns)
    return Page(in_reading_order(lines), thumbnail, width, height, True, bool(pick and partly), turns, tilt)


def shrunk(image: np.ndarray, turns: int) -> np.ndarray:
    """The upright thumbnail."""
    size = THUMBNAIL[::-1] if turns % 2 else THUMBNAIL
    while min(image.shape[0] / size[1], image.shape[1] / size[0]) >= 4:  # halving is the fast path
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(np.rot90(cv2.resize(image, size, interpolation=cv2.INTER_AREA), turns))


def places_of(page: Page, image: np.ndarray) -> np.ndarray:
    """The corners of a read page's lines in an upright picture of it."""
    pixels = np.array(image.shape[1::-1])
    return rotated(corners_of(np.array([line[1:5] for line in page.lines])) * pixels, page.tilt, pixels / 2)


def erased(image: np.ndarray, layer: Page) -> np.ndarray:
    """The picture of a page without the print that its text layer accounts for."""
    image = image.copy()
    upright = np.rot90(image, layer.turns)
    boxes = np.array([line[1:5] for line in layer.lines if not line.watermark]).reshape(-1, 4).clip(0, 1)
    for left, top, right, bottom in (boxes * (upright.shape[1::-1] * 2)).round().astype(int):
        upright[top:bottom, left:right] = 255
    return image


def upside_down(grey: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture and its lines' corners after half a turn."""
    return _turned(grey, 2), grey.shape[::-1] - places[:, [2, 3, 0, 1]]


def in_reading_order(lines: list[Line]) -> tuple[Line, ...]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and (line.top + line.bottom) / 2 < (rows[-1][0].top + 3 * rows[-1][0].bottom) / 4:
            rows[-1].append(line)
        else:
            rows.append([line])
    return tuple(line for row in rows for line in sorted(row, key=lambda line: line.left))


def _upright(engine: Engine, grey: np.ndarray, pick: Pick | None) -> tuple[int, list[OcrLine]]:
    """Read the page, turning it when its lines stand on end or cannot be made out."""
    turns, found = 0, engine.read(grey, pick)
    width, height = extents(np.array([line.corners for line in found]).reshape(-1, 4, 2))
    if height[height > 2 * width].sum() > width[width > 2 * height].sum():
        turns, found = 1, engine.read(_turned(grey, 1), pick)
    if any(line.words for line in found) and mean_confidence(found) < LEGIBLE:
        flipped, places = upside_down(np.rot90(grey, turns), np.array([line.corners for line in found]))
        if mean_confidence(engine.read(flipped, _longest, places)) > mean_confidence(found) + 0.2:
            turns, found = turns + 2, engine.read(flipped, pick, places)
    return turns, found


def _longest(corners: np.ndarray) -> np.ndarray:
    width, height = extents(corners)
    stretches = np.zeros((len(corners), 2))
    longest = np.argsort(-width)[:4]
    stretches[longest, 1] = np.minimum(1, SAMPLE / 4 * height[longest] / width[longest])
    return stretches


def _turned(image: np.ndarray, turns: int) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(image, turns))
