"""Turns a PDF page into a Page, by its text layer where that will do and by OCR where not."""

from dataclasses import replace

import numpy as np
import pymupdf

from docseam.ocr.engine import mean_confidence
from docseam.pages.compact import drawn_hastily
from docseam.pages.damage import lost_content
from docseam.pages.layer import read_layer, text_of, turned_boxes
from docseam.pages.page import DAMAGED, Line, Page, ReadSettings
from docseam.pages.render import draw
from docseam.pages.separators import is_separator
from docseam.pages.structure import pictures_of, structure_of
from docseam.pages.trust import has_pasted_scan, is_outdone, looks_misread, needs_ocr, shows_more, without_garbage
from docseam.pages.upright import LEGIBLE, turned
from docseam.runtime.steps import Steps, around, finished

WHOLE_DPI, GLANCE_DPI = 200, 150
LARGE_PICTURE = 400  # pixels on its shorter side: a smaller one holds no legible sheet
Look = tuple[Page, np.ndarray | None]


def read_page(source: pymupdf.Page, settings: ReadSettings, whole: bool = True) -> Page:
    """Return the page as read. Unless `whole`, it gets only a glance: few lines of a scan, or a rough thumbnail."""
    return look(source, settings, whole)[0]


def look(source: pymupdf.Page, settings: ReadSettings, whole: bool) -> Look:
    """Return the page as read and, if that took OCR, the picture that it was read from."""
    return finished(looking(source, settings, whole))


def looking(source: pymupdf.Page, settings: ReadSettings, whole: bool) -> Steps[Look]:
    """Return what `look` does, in steps. None follows OCR, so that pages do not wait with their large pictures."""
    pymupdf.TOOLS.mupdf_warnings()  # those of other pages
    drawing = source.get_displaylist()  # the content is parsed once for text and pictures alike
    heard = pymupdf.TOOLS.mupdf_warnings  # empties MuPDF's one list of messages, to which other pages add in between
    messages = [heard()]
    yield
    page, image = yield from around(_read(source, drawing, settings, whole), heard, lambda: messages.append(heard()))

    def grey() -> np.ndarray:
        return turned(draw(drawing, GLANCE_DPI, grey=True) if image is None else image[..., 1], page.turns)

    if lost_content(source, page.text, "\n".join(messages)):
        page = replace(page, fault=DAMAGED)
    elif is_separator(page, grey):
        page = replace(page, separator=True, fault="")
    elif page.wordless and page.inked is None:
        page = replace(page, inked=shows_more(page) and _has_ink(page, grey()))
    if image is None:
        yield
    else:
        pymupdf.TOOLS.store_shrink(100)  # a decoded scan is never needed again
    return replace(page, structure=structure_of(source)), image


def _read(source: pymupdf.Page, drawing: pymupdf.DisplayList, settings: ReadSettings, whole: bool) -> Steps[Look]:
    text = yield from text_of(drawing)
    yield
    layer, doubted, pasted, pictures = None, False, False, pictures_of(source)
    pictured = any(min(picture[2:4]) >= LARGE_PICTURE for picture in pictures)
    if text or not pictures:
        layer = yield from read_layer(drawing, text, rough=not (whole or pictured))
        yield
        layer, lost = without_garbage(layer, drawing, settings.ocr)
        if not ((lost and layer.lines) or needs_ocr(layer, drawing, settings.few_words)):
            doubted = looks_misread(layer, pictured)
            pasted = pictured and not doubted and has_pasted_scan(layer, source, drawing)
            if not (doubted or pasted):
                return layer, None
    from docseam.pages import scan  # digital files need not load OpenCV
    from docseam.pages.pictures import decoded

    dpi, size = WHOLE_DPI if whole else GLANCE_DPI, (source.rect.width, source.rect.height)
    if layer or (image := decoded(source, dpi)) is None:
        image = draw(drawing, dpi) if whole else drawn_hastily(source, drawing, pictures, dpi)
    page = scan.read_scan(scan.erased(image, layer) if layer and pasted else image, size, settings, whole)
    if layer is None or not layer.lines or (looks_misread(layer, pictured) and is_outdone(layer, page)):
        return page, image
    if doubted or (pasted and (page.fault or page.wordless)):
        return layer, None
    exact, added = _merged(layer, page)
    if not pasted and (page.turns != layer.turns or 0 < mean_confidence(added) < LEGIBLE):
        # An upright stamp gets in the way of a scan that lies sideways or upside down.
        bare = scan.read_scan(scan.erased(image, layer), size, settings, whole)
        if bare.turns != layer.turns and mean_confidence(bare.lines) > LEGIBLE:
            page = bare
            exact, added = _merged(layer, page)
    fault = page.fault if any(not line.text for line in added) else ""  # the layer may have what OCR could not read
    lines = scan.in_reading_order(exact + added)
    return replace(page, lines=lines, thumbnail=scan.shrunk(image, page.turns), fault=fault), image


def _has_ink(page: Page, grey: np.ndarray) -> bool:
    from docseam.pages.ink import has_ink
    from docseam.pages.scan import places_of

    return has_ink(grey, places_of(page, grey))


def look_again(source: pymupdf.Page, settings: ReadSettings) -> Page:
    """Return every line of a scan, after a new glance at it."""
    return look_further(source, settings, *look(source, settings, whole=False))


def look_further(
    source: pymupdf.Page, settings: ReadSettings, first: Page, image: np.ndarray | None, whole: Page | None = None
) -> Page:
    """Return every line of a scan after its glance: skimmed or, if it has a fault, read `whole`."""
    if image is None or not first.glanced:
        return first
    if first.fault:
        return whole or read_page(source, settings)
    from docseam.pages.scan import read_further

    return replace(
        read_further(first, image, [line for line in first.lines if line.unfinished], settings), glanced=False
    )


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
