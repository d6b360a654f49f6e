"""Makes altered copies of pages: the thesis's augmentations, and an office scanner's."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
import pymupdf

from docseam.ocr.geometry import corners_of
from docseam.pages.glance import glance
from docseam.pages.page import THUMBNAIL, Line, Page
from docseam.pages.pixels import grey_of
from docseam.pages.render import zoom_for

if TYPE_CHECKING:
    import pandas as pd

DPI = 200
MOST_DEGREES, MOST_SHIFT = 5, 150
WHITE = (255, 255, 255)
SCANNER_PIXELS, SCANNER_POINTS = (1240, 1754), (595.0, 842.0)  # A4 at 150 dpi
GLANCE_BUDGET = 150
SLIPS = (0.002, 0.01, 0.04)  # shares of misread letters; on average twice as rough as an office scan


def plan_copies(documents: pd.DataFrame, min_pages: int) -> dict[str, int]:
    """Return how many copies of each document bring every type to `min_pages`, taking its documents in turn."""
    copies: dict[str, int] = {}
    for _, of_type in documents[documents["type"] != ""].sort_values("id").groupby("type"):
        missing = min_pages - of_type["pages"].sum()
        for name, pages in itertools.cycle(zip(of_type["id"], of_type["pages"], strict=True)):
            if missing <= 0:
                break
            copies[name] = copies.get(name, 0) + 1
            missing -= pages
    return copies


class Changes(NamedTuple):
    move: np.ndarray  # an affine map of the page's pixels at DPI
    levels: np.ndarray  # what each of the 256 values of each colour becomes
    noise: bool


def _changes(size: np.ndarray, rng: np.random.Generator) -> Changes:
    """Return one to three of the thesis's changes, for a page of `size` pixels."""
    chosen = rng.choice(["colour", "resize", "rotate", "shift", "noise"], rng.integers(1, 4), replace=False)
    degrees = rng.uniform(-MOST_DEGREES, MOST_DEGREES) if "rotate" in chosen else 0.0
    scale = rng.uniform(0.6, 0.95) if "resize" in chosen else 1.0
    move = cv2.getRotationMatrix2D((size / 2).tolist(), degrees, scale)
    if "shift" in chosen:
        move[:, 2] += rng.integers(-MOST_SHIFT, MOST_SHIFT + 1, 2)
    levels = np.arange(256.0)[:, None].repeat(3, axis=1)
    if "colour" in chosen:
        levels = levels * rng.uniform(0.75, 1.05, 3) + rng.uniform(-10, 35, 3)
    return Changes(move, levels.clip(0, 255).astype(np.uint8)[None], "noise" in chosen)


def augmented(image: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return an RGB page after one to three changes, and where its lines' corners (Nx4x2) are afterwards."""
    size = np.array(image.shape[1::-1])
    move, levels, noise = _changes(size, rng)
    image = cv2.LUT(cv2.warpAffine(image, move, size.tolist(), borderValue=WHITE), levels)
    places = places @ move[:, :2].T + move[:, 2]
    centres = places.mean(axis=1)
    return _noisy(image, rng) if noise else image, places[((centres > 0) & (centres < size)).all(axis=1)]


def copied(page: Page, budget: int, rng: np.random.Generator) -> Page:
    """Return a read page about as a glance would read it after `augmented`, without drawing or reading it again."""
    size = np.array([page.width, page.height]) * zoom_for(pymupdf.Rect(0, 0, page.width, page.height), DPI)
    move, levels, noise = _changes(size, rng)
    shrink = THUMBNAIL / size
    small = move * shrink[:, None] / [*shrink, 1]
    thumbnail = cv2.LUT(cv2.warpAffine(page.thumbnail, small, THUMBNAIL, borderValue=WHITE), levels)
    # Reading straightens a page's lines, so their boxes only shrink and shift.
    scale, middle = math.hypot(*move[0, :2]), move @ [*size / 2, 1] / size
    boxes = (np.array([line[1:5] for line in page.lines]).reshape(-1, 2, 2) - 0.5) * scale + middle
    kept = (np.abs(boxes.mean(axis=1) - 0.5) < 0.5).all(axis=1)
    lines = [Line(line.text, *box) for line, box in zip(page.lines, boxes.reshape(-1, 4).tolist(), strict=True)]
    moved = replace(page, lines=tuple(itertools.compress(lines, kept)), thumbnail=thumbnail, turns=0, structure=())
    return as_if_scanned(moved, rng, budget or math.inf, SLIPS[1:] if noise else SLIPS)


def _noisy(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.5:
        image = image.copy()
        specks = rng.integers(image.size // 3, size=int(image.size // 3 * rng.uniform(0.002, 0.02)))
        image.reshape(-1, 3)[specks] = rng.integers(2, size=(len(specks), 1)) * 255
        return image
    grain = rng.normal(0, rng.uniform(5, 20), 100_003).astype(np.int16)  # repeated: drawing it all is slow
    return cv2.add(image, np.resize(grain, image.shape), dtype=cv2.CV_8U)


def rescanned(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the page printed and scanned on grey A4, so that neither its size nor its colour gives it away."""
    grey = grey_of(image)
    scale = min(np.array(SCANNER_PIXELS) / grey.shape[::-1])
    move = cv2.getRotationMatrix2D((0, 0), rng.uniform(-1, 1), scale)
    move[:, 2] = move[:, 2] + rng.uniform(-10, 10, 2)
    sheet = cv2.warpAffine(grey, move, SCANNER_PIXELS, borderValue=WHITE)
    jpeg = cv2.imencode(".jpg", sheet, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 80))])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def as_if_scanned(
    page: Page, rng: np.random.Generator, budget: float = GLANCE_BUDGET, slip_rates: Sequence[float] = SLIPS
) -> Page:
    """Return a page about as a glance at its scan would read it, in a hundredth of the time."""
    boxes = np.array([line[1:5] for line in page.lines]).reshape(-1, 4)
    heights = (boxes[:, 3:] - boxes[:, 1:2]) * [-1, 1]
    boxes[:, 1::2] += heights * rng.normal(0, 0.04, heights.shape)
    boxes += np.tile(rng.normal(0, 0.004, 2), 2) + rng.normal(0, [0.0012, 0.0002, 0.0012, 0.0002], boxes.shape)
    stretches = glance(budget, corners_of(boxes) * (page.width, page.height) * 2)
    slips, lines = rng.choice(slip_rates), []
    for line, box, (start, end) in zip(page.lines, boxes.round(4).tolist(), stretches.tolist(), strict=True):
        text = line.text[round(start * len(line.text)) : round(end * len(line.text))]
        text = text.partition(" ")[2] or text if start else text.rpartition(" ")[0] or text if end < 1 else text
        for at in np.flatnonzero(rng.random(len(text)) < slips) if text else ():
            text = text[:at] + "eilnrst."[rng.integers(8)] + text[at + 1 :]
        if len(line.text) > 2 or rng.random() > 0.15:  # the detector misses some lone page numbers
            lines.append(Line(text.strip(), box[0], box[1], box[2], box[3]))
    partly = bool((np.ptp(stretches, axis=1) < 0.7).any())
    return replace(page, lines=tuple(lines), ocr=True, glanced=partly)
