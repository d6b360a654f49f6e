"""Takes a PDF page's own text."""

import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
import pymupdf

from docseam.pages.page import THUMBNAIL, Line, Page
from docseam.pages.render import draw_exactly, size_of
from docseam.runtime.steps import Steps

FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
pymupdf.TOOLS.set_subset_fontnames(True)  # a subset's tag tells which pages were made together


def text_of(drawing: pymupdf.DisplayList) -> Steps[list[dict[str, Any]]]:
    """Return the lines of a page's text layer, as PyMuPDF gives them."""
    found = pymupdf.TextPage(drawing.get_textpage(FLAGS))
    yield
    return [line for block in found.extractDICT()["blocks"] for line in block.get("lines", ())]


def read_layer(drawing: pymupdf.DisplayList, text: list[dict[str, Any]]) -> Steps[Page]:
    """Return the page as its text layer has it, turned so that most of that text is upright."""
    size = size_of(drawing)
    texts, fonts, boxes, directions = [], [], [], [0, 0, 0, 0]
    for line in text:
        spans = line["spans"]
        if len(spans) == 1:
            main, words = spans[0], spans[0]["text"].split()
        else:
            pieces = [span["text"] for span in spans]
            main, words = spans and spans[pieces.index(max(pieces, key=len))], "".join(pieces).split()
        if words:
            texts.append(unicodedata.normalize("NFKC", " ".join(words)))
            fonts.append(_font_name(main["font"], main["size"]))
            boxes += line["bbox"]
            x, y = line["dir"]
            directions[(0 if x > 0 else 2) if abs(x) >= abs(y) else (1 if y > 0 else 3)] += len(words)
    turns = directions.index(max(directions))
    shares = turned_boxes(np.array(boxes, float).reshape(-1, 4) / (size * 2), turns).round(4)
    lines = tuple(map(Line, texts, *shares.T.tolist(), fonts, strict=True))
    yield
    step = -1 if turns % 2 else 1
    thumbnail = draw_exactly(drawing, *THUMBNAIL[::step])
    thumbnail = np.ascontiguousarray(np.rot90(thumbnail, turns) if turns else thumbnail)
    width, height = size[::step]
    return Page(lines, thumbnail, width, height, turns=turns)


@lru_cache(256)
def _font_name(font: str, size: float) -> str:
    return f"{font} {size:.0f}"


def turned_boxes(boxes: np.ndarray, turns: int) -> np.ndarray:
    """Return Nx4 shares of a page after so many quarter turns anticlockwise."""
    for _ in range(turns % 4):
        boxes = np.stack([boxes[:, 1], 1 - boxes[:, 2], boxes[:, 3], 1 - boxes[:, 0]], axis=1)
    return boxes
