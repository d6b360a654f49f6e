"""Reads the words that make a scanned page searchable. `overlay` lays them into a part."""

import json
import zlib
from typing import NamedTuple

import numpy as np
import pymupdf

from docseam.ocr.geometry import corners_of, rotated
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.reader import read_page


class PlacedLine(NamedTuple):
    corners: list[list[float]]  # clockwise from its own top left, as shares of the page as it is displayed
    words: list[tuple[str, float, float]]  # each with its start and end along the line, from 0 to 1


def text_layer(page: pymupdf.Page, settings: ReadSettings) -> bytes | None:
    """Return the words that only OCR finds on the page, in a compact form, or None if there are none."""
    read = read_page(page, settings)
    lines = [_placed(line, read) for line in read.lines if line.words]
    return zlib.compress(json.dumps(lines).encode()) if lines else None


def unpacked(layer: bytes) -> list[PlacedLine]:
    """Return the lines of what `text_layer` returned."""
    return [PlacedLine(*line) for line in json.loads(zlib.decompress(layer))]


def _placed(line: Line, page: Page) -> PlacedLine:
    """Undo the straightening and the turns by which the page was read."""
    size = np.array([page.width, page.height])
    corners = rotated(corners_of(np.array(line[1:5]))[0] * size, page.tilt, size / 2) / size
    for _ in range(page.turns % 4):
        corners = np.stack([1 - corners[:, 1], corners[:, 0]], axis=1)
    words = [(word.text, round(float(word.start), 4), round(float(word.end), 4)) for word in line.words]
    return PlacedLine(corners.round(5).tolist(), words)
