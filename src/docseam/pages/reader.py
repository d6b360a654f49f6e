"""Turns a PDF page into a Page, by its text layer where that will do and by OCR where not."""

import sys
from dataclasses import replace

import numpy as np
import pymupdf

from docseam.ocr.engine import mean_confidence
from docseam.pages.layer import read_layer, turned_boxes
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.render import draw
from docseam.pages.structure import structure_of
from docseam.pages.trust import needs_ocr, without_garbage

WHOLE_DPI, GLANCE_DPI = 200, 150
CLEAN = 0.93  # the mean confidence of a glance from which skimming reads as well as the large networks do


def read_page(source: pymupdf.Page, settings: ReadSettings, whole: bool = True) -> Page:
    """Return the page as read. Unless `whole`, a scan gets only a glance."""
    return replace(_read(source, settings, whole), structure=structure_of(source))


def _read(source: pymupdf.Page, settings: ReadSettings, whole: bool) -> Page:
    drawing = source.get_displaylist()  # the content is parsed once for text and pictures alike
    layer = None
    if source.get_fonts() or source.first_annot or source.first_widget or not source.get_images():
        layer, lost = without_garbage(read_layer(drawing), drawing, settings.ocr)
        if not ((lost and layer.lines) or needs_ocr(layer, drawing, settings.few_words)):
            return layer
    from docseam.pages import scan  # digital files need not load OpenCV

    image, size = draw(drawing, WHOLE_DPI if whole else GLANCE_DPI), (source.rect.width, source.rect.height)
    page = scan.read_scan(image, size, settings, whole)
    if layer is None or not layer.lines:
        return page
    exact, added = _merged(layer, page)
    if page.turns != layer.turns or 0 < mean_confidence(added) < scan.LEGIBLE:
        # An upright stamp gets in the way of a scan that lies sideways or upside down.
        bare = scan.read_scan(scan.erased(image, layer), size, settings, whole)
        if bare.turns != layer.turns and mean_confidence(bare.lines) > scan.LEGIBLE:
            page = replace(bare, thumbnail=scan.shrunk(image, bare.turns))
            exact, added = _merged(layer, page)
    return replace(page, lines=scan.in_reading_order(exact + added))


def look_again(source: pymupdf.Page, settings: ReadSettings, whole: Page | None = None) -> Page:
    """Every line of a scan: skimmed if it is clean, and else read whole, unless that is given."""
    first = read_page(source, settings, whole=False)
    if not first.glanced:
        return first
    if mean_confidence(first.lines) >= CLEAN:
        return read_page(source, replace(settings, glance=sys.maxsize), whole=False)
    return whole or read_page(source, settings)


def _merged(layer: Page, page: Page) -> tuple[list[Line], list[Line]]:
    """The layer's lines, turned as the OCRed page is, and the lines that only OCR found."""
    boxes = turned_boxes(np.array([line[1:5] for line in layer.lines]), page.turns - layer.turns).tolist()
    exact = [Line(line.text, *box, line.font) for line, box in zip(layer.lines, boxes, strict=True)]  # type: ignore[call-arg]
    return exact, [line for line in page.lines if not _covered(line, exact)]


def _covered(line: Line, others: list[Line]) -> bool:
    middle = (line.top + line.bottom) / 2
    level = [other for other in others if other.top <= middle <= other.bottom and not _over(other, line)]
    shared = sum(max(0.0, min(line.right, other.right) - max(line.left, other.left)) for other in level)
    return shared > 0.7 * (line.right - line.left)


def _over(mark: Line, line: Line) -> bool:
    """Whether `mark` is a watermark across the line, and not the line itself."""
    return mark.watermark and mark.bottom - mark.top > 4 * (line.bottom - line.top)
