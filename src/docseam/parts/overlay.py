"""Lays text layers into copied pages, as text that is found and selected but never drawn."""

import cmath
import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Stream

from docseam.parts.copying import elements
from docseam.parts.invisible_font import ASCENT, DESCENT, WIDTH, InvisibleFont
from docseam.parts.shown_text import remove_hidden_text
from docseam.parts.text_layer import INVISIBLE, PlacedLine, TextLayer

Box = tuple[float, float, float, float]  # left, bottom, right, top

FILL = 0.8  # of a line's box, which has a margin, the share that its print takes
LEAST_SPACE = 0.2  # font sizes between two words, under which some readers join them
# Readers break a tilted word in two. Up to this angle each word is set level, at its own height.
LEVEL = math.radians(6)
LETTER = (0.0, 0.0, 612.0, 792.0)  # what viewers take for a page without a size


def rotation(page: Any) -> int:
    """Return the degrees, clockwise, by which a viewer turns the page."""
    return round(page.get_int("/Rotate", 0) / 90) * 90 % 360


def lay_in(out: pikepdf.Pdf, layers: list[tuple[Any, bytes]], tagged: bool) -> None:
    """Add to each of these pages of `out` its packed text layer. In a `tagged` PDF that is an artifact."""
    font, names = InvisibleFont(), []
    for page, packed in layers:
        layer = TextLayer.unpacked(packed)
        if layer.replaces_hidden:
            remove_hidden_text(out, page)
        if "/Font" not in page.Resources:
            page.Resources.Font = Dictionary()
        names.append(next(name for n in count() if (name := f"/Docseam{n}") not in page.Resources.Font))
        frame = _shown_box(page), rotation(page)
        words = "\n".join(word for line in layer.lines for word in _set_line(line, *frame, font, names[-1]))
        text = f"q BT {INVISIBLE} Tr\n{words}\nET Q\n"
        # It goes first, where the page's own content has not yet moved or scaled anything.
        stream = out.make_stream((f"/Artifact BMC {text}EMC\n" if tagged else text).encode())
        own = elements(page.get("/Contents")) or [page.get("/Contents")]
        page.Contents = Array([stream, *(item for item in own if isinstance(item, Stream))])
    embedded = font.embed(out)
    for (page, _), name in zip(layers, names, strict=True):
        page.Resources.Font[name] = embedded


def _set_line(line: PlacedLine, box: Box, degrees: int, font: InvisibleFont, name: str) -> Iterator[str]:
    """Points and directions are complex numbers, so that multiplying by 1j turns anticlockwise."""
    top_left, top_right, _, bottom_left = (_point(x, y, box, degrees) for x, y in line.corners)
    along, size = top_right - top_left, FILL * abs(top_left - bottom_left)
    if not (along and size):
        return
    middle, angle = (top_left + bottom_left) / 2, cmath.phase(along)
    level = round(angle / (math.pi / 2)) * math.pi / 2
    ahead = cmath.rect(1, level if abs(angle - level) < LEVEL else angle)
    drop = ahead * 1j * size * (ASCENT - DESCENT) / 2  # from the middle of the print to its baseline
    matrix = f"{ahead.real:.4f} {ahead.imag:.4f} {-ahead.imag:.4f} {ahead.real:.4f}"
    least = LEAST_SPACE * size / abs(along)
    following = [start for _, start, _ in line.words[1:]]
    yield f"{name} {size:.2f} Tf"
    for (text, start, end), after in zip(line.words, [*following, None], strict=False):
        end = max(start + least, end if after is None else min(end, after - least))
        width = (end - start) * abs(along)
        space = (least if after is None else max(least, after - end)) * abs(along)
        origin = middle + along * (start + end) / 2 - ahead * width / 2 - drop
        yield f"{matrix} {origin.real:.2f} {origin.imag:.2f} Tm"
        for shown, length in ((_as_seen(text), width), (" ", space)):
            yield f"{100 * length / (len(shown) * WIDTH * size):.2f} Tz {font.encode(shown)} Tj"


def _as_seen(word: str) -> str:
    """A PDF holds Arabic and Hebrew from left to right, as it is seen, and readers turn it round."""
    if not any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in word):
        return word
    return "".join(reversed(re.findall(r"[\dA-Za-z]+(?:[.,:/-]\d+)*|.", word)))


def _point(x: float, y: float, box: Box, degrees: int) -> complex:
    """From shares of the displayed page, counted from its top left, to the page's own coordinates."""
    for _ in range(degrees // 90):
        x, y = y, 1 - x
    left, bottom, right, top = box
    return complex(left + x * (right - left), top - y * (top - bottom))


def _shown_box(page: Any) -> Box:
    media = _box(page.get("/MediaBox")) or LETTER
    crop = _box(page.get("/CropBox")) or media
    return max(media[0], crop[0]), max(media[1], crop[1]), min(media[2], crop[2]), min(media[3], crop[3])


def _box(array: Any) -> Box | None:
    numbers = [float(item) for item in elements(array) if isinstance(item, int | Decimal)]
    if len(numbers) < 4:
        return None
    (left, right), (bottom, top) = sorted(numbers[0:4:2]), sorted(numbers[1:4:2])
    return (left, bottom, right, top) if left < right and bottom < top else None
