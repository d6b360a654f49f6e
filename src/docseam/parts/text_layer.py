"""Reads the words that make a scanned page searchable. `overlay` lays them into a part."""

import json
import unicodedata
import zlib
from typing import NamedTuple, Self

import numpy as np
import pymupdf

from docseam.ocr.geometry import corners_of, rotated
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.reader import read_page

INVISIBLE = 3  # PDF's rendering mode for text that is not drawn


class PlacedLine(NamedTuple):
    corners: list[list[float]]  # clockwise from its own top left, as shares of the page as it is displayed
    words: list[tuple[str, float, float]]  # each with its start and end along the line, from 0 to 1


class TextLayer(NamedTuple):
    lines: list[PlacedLine]
    replaces_hidden: bool  # the page has hidden text of its own, and the reader believed none of it

    def packed(self) -> bytes:
        """Return the layer in a form that is small enough to hold for every page of a bundle."""
        return zlib.compress(json.dumps(self).encode())

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        """Return the layer that was packed."""
        lines, replaces_hidden = json.loads(zlib.decompress(packed))
        return cls([PlacedLine(*line) for line in lines], replaces_hidden)


def text_layer(page: pymupdf.Page, settings: ReadSettings) -> bytes | None:
    """Return the words that only OCR finds on the page, packed, or None if there are none."""
    read = read_page(page, settings)
    lines = [_placed(line, read) for line in read.lines if line.words]
    return TextLayer(lines, _hidden_text_is_rejected(page, read)).packed() if lines else None


def _placed(line: Line, page: Page) -> PlacedLine:
    """Undo the straightening and the turns by which the page was read."""
    size = np.array([page.width, page.height])
    corners = rotated(corners_of(np.array(line[1:5]))[0] * size, page.tilt, size / 2) / size
    for _ in range(page.turns % 4):
        corners = np.stack([1 - corners[:, 1], corners[:, 0]], axis=1)
    words = [(_plain(word.text), float(word.start), float(word.end)) for word in line.words]
    return PlacedLine(corners.round(5).tolist(), sorted((word for word in words if word[0]), key=lambda word: word[1]))


def _hidden_text_is_rejected(source: pymupdf.Page, page: Page) -> bool:
    texts = {True: "", False: ""}
    for span in source.get_texttrace():
        texts[span["type"] == INVISIBLE] += "".join(chr(max(0, character[0])) for character in span["chars"])
    hidden, drawn = _plain(texts[True]), _plain(texts[False])
    believed = (_plain(line.text) for line in page.lines if not line.words)
    return bool(texts[True]) and not any(text in hidden and text not in drawn for text in believed)


def _plain(text: str) -> str:
    """Spell it as `docseam read` does, without spaces and without the control codes that PDF/A forbids."""
    return "".join(c for c in unicodedata.normalize("NFKC", text) if c.isprintable() and c != " ")
