"""Takes a PDF page's own text."""

import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
import pymupdf

from docseam.pages.page import THUMBNAIL, Line, Page
from docseam.pages.render import draw_exactly

FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
pymupdf.TOOLS.set_subset_fontnames(True)  # a subset's tag tells which pages were made together


def text_of(drawing: pymupdf.DisplayList) -> list[dict[str, Any]]:
    """Return the lines of a page's text layer, as PyMuPDF gives them."""
    blocks = pymupdf.TextPage(drawing.get_textpage(FLAGS)).extractDICT()["blocks"]
    return [line for block in blocks for line in block.get("lines", ())]


def read_layer(drawing: pymupdf.DisplayList, text: list[dict[str, Any]]) -> Page:
    """Return the page as its text layer has it, turned so that most of that text is upright."""
    area = pymupdf.Rect(drawing.rect)
    found, boxes, directions = [], [], [0, 0, 0, 0]
    for line in text:
        spans = line["spans"]
        words = (spans[0]["text"] if len(spans) == 1 else "".join([span["text"] for span in spans])).split()
        if words:
            main = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span["text"]))
            found.append((unicodedata.normalize("NFKC", " ".join(words)), _font_name(main["font"], main["size"])))
            boxes.append(line["bbox"])
            x, y = line["dir"]
            directions[(0 if x > 0 else 2) if abs(x) >= abs(y) else (1 if y > 0 else 3)] += len(words)
    turns = directions.index(max(directions))
    size = (area.width, area.height)
    shares = turned_boxes(np.array(boxes).reshape(-1, 4) / (size * 2), turns).round(4).tolist()
    lines = tuple(Line(words, *box, font) for (words, font), box in zip(found, shares, strict=True))  # type: ignore[call-arg]
    step = -1 if turns % 2 else 1
    thumbnail = np.ascontiguousarray(np.rot90(draw_exactly(drawing, *THUMBNAIL[::step]), turns))
    return Page(lines, thumbnail, *size[::step], turns=turns)  # type: ignore[misc]


@lru_cache(256)
def _font_name(font: str, size: float) -> str:
    return f"{font} {size:.0f}"


def turned_boxes(boxes: np.ndarray, turns: int) -> np.ndarray:
    """Return Nx4 shares of a page after so many quarter turns anticlockwise."""
    for _ in range(turns % 4):
        boxes = np.stack([boxes[:, 1], 1 - boxes[:, 2], boxes[:, 3], 1 - boxes[:, 0]], axis=1)
    return boxes
