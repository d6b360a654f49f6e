"""Turns a PDF page into a Page, by its text layer where that will do and by OCR where not."""

from dataclasses import replace

import numpy as np
import pymupdf

from docseam.pages.layer import read_layer, turned_boxes
from docseam.pages.page import Line, Page, ReadSettings
from docseam.pages.render import draw
from docseam.pages.trust import needs_ocr, without_garbage

WHOLE_DPI, GLANCE_DPI = 200, 150


def read_page(source: pymupdf.Page, settings: ReadSettings, whole: bool = True) -> Page:
    """Unless `whole`, a scan gets only a glance."""
    drawing = source.get_displaylist()  # the content is parsed once for text and pictures alike
    layer = None
    if source.get_fonts() or source.first_annot or source.first_widget or not source.get_images():
        layer = without_garbage(read_layer(drawing), drawing, settings.ocr)
        if not needs_ocr(layer, drawing, settings.few_words):
            return layer
    from docseam.pages.scan import in_reading_order, read_scan  # digital files need not load OpenCV

    image = draw(drawing, WHOLE_DPI if whole else GLANCE_DPI)
    page = read_scan(image, (source.rect.width, source.rect.height), settings, whole)
    if layer is None or not layer.lines:
        return page
    boxes = turned_boxes(np.array([line[1:5] for line in layer.lines]), page.turns - layer.turns).tolist()
    exact = [Line(line.text, *box, line.font) for line, box in zip(layer.lines, boxes, strict=True)]  # type: ignore[call-arg]
    added = [line for line in page.lines if not _covered(line, exact)]
    return replace(page, lines=in_reading_order(exact + added))


def _covered(line: Line, others: list[Line]) -> bool:
    middle = (line.top + line.bottom) / 2
    level = [other for other in others if other.top <= middle <= other.bottom]
    shared = sum(max(0.0, min(line.right, other.right) - max(line.left, other.left)) for other in level)
    return shared > 0.7 * (line.right - line.left)
