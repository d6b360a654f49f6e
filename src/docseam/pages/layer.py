"""Takes a PDF page's own text."""

import unicodedata
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pymupdf

from docseam.pages.page import THUMBNAIL, Line, Page
from docseam.pages.render import draw_exactly, size_of
from docseam.pages.shading import FEWEST_LETTERS, ink_of, shaded
from docseam.runtime.steps import Steps

FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
STYLE = itemgetter("font", "size", "flags", "color", "alpha")
pymupdf.TOOLS.set_subset_fontnames(True)  # a subset's tag tells which pages were made together


class Text(NamedTuple):
    """A layer's lines. Little is kept of each, so that several pages fit into the processor's cache."""

    texts: list[str]
    fonts: list[str]  # of each line's longest span
    inks: list[float]  # see `ink_of`
    boxes: list[float]  # four for each line, in points
    turns: int  # quarter turns, anticlockwise, that set most of it upright


def text_of(drawing: pymupdf.DisplayList) -> Steps[Text | None]:
    """Return the lines of a page's text layer, or None if it has no layer."""
    found = pymupdf.TextPage(drawing.get_textpage(FLAGS))
    yield
    lines = [line for block in found.extractDICT()["blocks"] for line in block.get("lines", ())]
    texts, styles, boxes, directions = [], [], [], [0, 0, 0, 0]
    for line in lines:
        spans = line["spans"]
        if len(spans) == 1:
            main, words = spans[0], spans[0]["text"].split()
        else:
            pieces = [span["text"] for span in spans]
            main, words = spans and spans[pieces.index(max(pieces, key=len))], "".join(pieces).split()
        if words:
            texts.append(unicodedata.normalize("NFKC", " ".join(words)))
            styles.append(_style(*STYLE(main)))
            boxes += line["bbox"]
            x, y = line["dir"]
            directions[(0 if x > 0 else 2) if abs(x) >= abs(y) else (1 if y > 0 else 3)] += len(words)
    fonts, inks = [font for font, _ in styles], [ink for _, ink in styles]
    return Text(texts, fonts, inks, boxes, directions.index(max(directions))) if lines else None


def read_layer(drawing: pymupdf.DisplayList, text: Text | None, rough: bool = False) -> Steps[Page]:
    """Return the page as its text layer has it, turned so that most of that text is upright.

    If a `rough` thumbnail will do, running text is only shaded in.
    """
    texts, fonts, inks, boxes, turns = text or Text([], [], [], [], 0)
    size = size_of(drawing)
    shares = turned_boxes(np.array(boxes, float).reshape(-1, 4) / (size * 2), turns).round(4)
    lines = tuple(map(Line, texts, *shares.T.tolist(), fonts, strict=True))
    yield
    step = -1 if turns % 2 else 1
    (width, height), (across, down) = size[::step], THUMBNAIL[::step]
    letters = list(map(len, texts))
    if rough and not turns and sum(letters) >= FEWEST_LETTERS:
        thumbnail = shaded(drawing, shares, letters, inks)
    else:
        thumbnail = np.ascontiguousarray(np.rot90(draw_exactly(drawing, across, down), turns))
    return Page(lines, thumbnail, width, height, turns=turns)


@lru_cache(256)
def _style(font: str, size: float, flags: int, colour: int, alpha: int) -> tuple[str, float]:
    return f"{font} {size:.0f}", ink_of(size, bool(flags & pymupdf.TEXT_FONT_BOLD), colour, alpha)


def turned_boxes(boxes: np.ndarray, turns: int) -> np.ndarray:
    """Return Nx4 shares of a page after so many quarter turns anticlockwise."""
    for _ in range(turns % 4):
        boxes = np.stack([boxes[:, 1], 1 - boxes[:, 2], boxes[:, 3], 1 - boxes[:, 0]], axis=1)
    return boxes
