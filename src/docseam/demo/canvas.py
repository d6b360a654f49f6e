"""Text and shapes on A4 pages, measured in points from the top left.

Operators go straight into the page's content: PyMuPDF's insert_text costs a millisecond a line,
which is more than all the rest of the generator, and it cannot write a euro sign in a built-in font.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import pymupdf

Colour = tuple[float, ...]
Points = Sequence[tuple[float, float]]

WIDTH, HEIGHT = 595, 842
INK, GREY, WHITE = (0.1, 0.1, 0.12), (0.42, 0.42, 0.45), (1.0, 1.0, 1.0)


def tint(colour: Colour, strength: float = 0.12) -> Colour:
    """Return the colour mixed with white."""
    return tuple(1 - strength * (1 - channel) for channel in colour)


_font = cache(pymupdf.Font)


@cache
def _advance(char: str, font: str) -> float:
    return _font(font).glyph_advance(ord(char))


def measure(text: str, font: str, size: float) -> float:
    """Return the width of a text, in points."""
    return size * sum(_advance(char, font) for char in text)


def wrap(text: str, font: str, size: float, width: float) -> Iterator[str]:
    """Yield the lines of a text that is broken to fit a width."""
    line: list[str] = []
    used = 0.0
    for word in text.replace("€ ", "€_").split():  # an amount stays with its sign
        length = measure(f"{word} ", font, size)
        if line and used + length > width:
            yield " ".join(line)
            line, used = [], 0.0
        line.append(word.replace("€_", "€ "))
        used += length
    yield " ".join(line)


def _numbers(values: Sequence[float]) -> str:
    return " ".join(f"{value:.2f}" for value in values)


class Canvas:
    """One page."""

    def __init__(self) -> None:
        self._operators: list[str] = []
        self._fonts: set[str] = set()

    def text(
        self, x: float, y: float, text: str, font: str, size: float, colour: Colour = INK, align: float = 0
    ) -> None:
        """`align` is the share of the text left of x: 0.5 centres it, and 1 ends it there."""
        if align:
            x -= align * measure(text, font, size)
        self._fonts.add(font)
        self._operators.append(
            f"BT /{font} {size} Tf {_numbers(colour)} rg {_numbers((x, HEIGHT - y))} Td "
            f"<{text.encode('cp1252').hex()}> Tj ET"
        )

    def line(self, points: Points, colour: Colour = GREY, width: float = 0.6) -> None:
        self._path(points, f"{_numbers(colour)} RG {width} w", "S")

    def polygon(self, points: Points, fill: Colour, edge: Colour | None = None) -> None:
        self._path(points, f"{_numbers(fill)} rg {_numbers(edge or fill)} RG 0.6 w", "b")

    def box(self, x: float, y: float, w: float, h: float, fill: Colour, edge: Colour | None = None) -> None:
        self.polygon([(x, y), (x + w, y), (x + w, y + h), (x, y + h)], fill, edge)

    def add_to(self, pdf: pymupdf.Document) -> None:
        page = pdf.new_page(width=WIDTH, height=HEIGHT)
        for font in sorted(self._fonts):
            page.insert_font(font)
        xref = pdf.get_new_xref()
        pdf.update_object(xref, "<<>>")
        pdf.update_stream(xref, "\n".join(self._operators).encode())
        page.set_contents(xref)

    def _path(self, points: Points, style: str, paint: str) -> None:
        start, *rest = (_numbers((x, HEIGHT - y)) for x, y in points)
        self._operators.append(f"{style} {start} m {' l '.join(rest)} l {paint}")
