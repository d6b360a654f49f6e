"""Decodes a page that is one picture and nothing else, in a third of the time that drawing it takes."""

import io
import re

import cv2
import numpy as np
import pymupdf
from PIL import Image
from pymupdf import mupdf

from docseam.pages.limits import MAX_IMAGE_PIXELS
from docseam.pages.pixels import as_rgb, halved
from docseam.pages.render import zoom_for

_MATRIX = rb"(?:[-+]?(?:\d+\.?\d*|\.\d+)\s+){6}"
_ONE_PICTURE = re.compile(
    rb"\s*(?:q\s+Q\s+)?(?:q\s+|/\w+\s+ri\s+|[01] g\s+|%scm\s*)+/([\w.-]+)\s+Do(?:\s+Q)*\s*" % _MATRIX
)
_PLAIN_KEYS = ("Width", "Height", "BitsPerComponent", "Filter")
# The keys that change how a picture looks, in full or abbreviated, and their values that change nothing.
_EFFECTS = {"Decode", "D", "ImageMask", "IM", "Mask", "SMask", "SMaskInData", "OC", "F"}
_NO_EFFECT = re.compile(r"false|\[(?:0 1 ?)+\]")
_BROKEN_SCAN = re.compile(rb"\xff[^\0\xc4\xd0-\xda\xdc\xdd\xff]")  # a marker that cannot come among a JPEG's pixels
_COMMENT = re.compile(rb"%[^\r\n]*")
_SLACK = 0.003  # the share of the page by which a picture may miss its edges, and still be stretched to them
_HALVED_FROM = 1.9  # times the wanted size
_OVERHANG = 1.2  # the most that a picture's sides may be of the page's


def decoded(page: pymupdf.Page, dpi: float) -> np.ndarray | None:
    """Return the page in RGB as `draw` would give it, or None if there is more to it than one plain, whole picture."""
    if page.first_annot or page.first_widget:
        return None
    if not (found := _ONE_PICTURE.fullmatch(_COMMENT.sub(b"", page.read_contents()))):
        return None
    place = _displayed(page)
    for numbers in re.findall(rb"(%s)cm" % _MATRIX, found[0]):
        place = pymupdf.Matrix(*map(float, numbers.split())) * place
    a, b, c, d = place.a, place.b, place.c, place.d
    shown, zoom = pymupdf.Rect(0, 0, 1, 1) * place, zoom_for(page.rect, dpi)
    sheet = (page.rect * zoom).irect
    target = sheet if np.allclose(shown, page.rect, atol=_SLACK * page.rect.width) else (shown * zoom).irect
    fits = target.intersects(sheet) and max(target.width / sheet.width, target.height / sheet.height) < _OVERHANG
    if not fits or min(abs(a) + abs(d), abs(b) + abs(c)) > 0.01:
        return None
    sideways = abs(a) < abs(b)
    size = (target.height, target.width) if sideways else (target.width, target.height)
    pixels = _pixels(page, found[1].decode(), size)
    if pixels is None:
        return None
    # A picture's first row lies at the top of its unit square.
    pixels, across, down = _resized(pixels, size), (-c if sideways else a), (b if sideways else -d)
    pixels = cv2.transpose(pixels) if sideways else pixels
    for axis, direction in enumerate((down, across)):
        pixels = cv2.flip(pixels, axis) if direction < 0 else pixels
    return as_rgb(pixels if target == sheet else _on_paper(pixels, target, sheet))


def _displayed(page: pymupdf.Page) -> pymupdf.Matrix:
    """From the page's own space to the displayed one. PyMuPDF's matrix is wrong if a page is turned and cropped."""
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), found := mupdf.FzMatrix())
    return pymupdf.Matrix(found.a, found.b, found.c, found.d, found.e, found.f)


def _on_paper(pixels: np.ndarray, place: pymupdf.IRect, sheet: pymupdf.IRect) -> np.ndarray:
    paper = np.full((sheet.height, sheet.width, *pixels.shape[2:]), 255, np.uint8)
    left, top, right, bottom = place & sheet
    paper[top:bottom, left:right] = pixels[top - place.y0 : bottom - place.y0, left - place.x0 : right - place.x0]
    return paper


def _pixels(page: pymupdf.Page, name: str, size: tuple[int, int]) -> np.ndarray | None:
    document = page.parent
    kind, reference = document.xref_get_key(page.xref, f"Resources/XObject/{name}")
    if kind != "xref" or not 0 < (xref := int(reference.split()[0])) < document.xref_length():
        return None
    effects = _EFFECTS.intersection(document.xref_get_keys(xref))
    if not all(_NO_EFFECT.fullmatch(document.xref_get_key(xref, key)[1]) for key in effects):
        return None
    stated = {key: document.xref_get_key(xref, key)[1].strip("[/ ]") for key in _PLAIN_KEYS}
    if not (stated["Width"] + stated["Height"]).isdecimal():
        return None
    width, height, colours = int(stated["Width"]), int(stated["Height"]), _colours(document, xref)
    if not (colours and 0 < width * height <= MAX_IMAGE_PIXELS // 3):
        return None
    if stated["Filter"] == "DCTDecode":
        return _jpeg(document.xref_stream_raw(xref), size) if "DecodeParms" not in document.xref_object(xref) else None
    if stated["Filter"] == "JPXDecode":
        fine = min(width / size[0], height / size[1]) >= _HALVED_FROM
        return _unpacked(document.xref_stream_raw(xref), "JPEG2000", size) if fine else None
    bits = {"1": 1, "8": 8}.get(stated["BitsPerComponent"])
    if not bits or "JPX" in stated["Filter"] or (bits, colours) == (1, 3):
        return None
    samples, row = np.frombuffer(document.xref_stream(xref) or b"", np.uint8), -(-width * colours * bits // 8)
    if len(samples) < row * height:
        return None
    rows = samples[: row * height].reshape(height, row)
    if bits == 1:
        return np.negative(np.unpackbits(rows, axis=1, count=width))  # as a byte, -1 is white
    return rows.reshape(height, width, 3) if colours == 3 else rows


def _colours(document: pymupdf.Document, xref: int) -> int:
    """1 for grey and 3 for RGB, or 0 if the samples are neither."""
    kind, space = document.xref_get_key(xref, "ColorSpace")
    if kind == "xref":
        space = document.xref_object(int(space.split()[0]))
    if profile := re.match(r"\[\s*/ICCBased\s+(\d+)", space):
        return {"1": 1, "3": 3}.get(document.xref_get_key(int(profile[1]), "N")[1], 0)
    return {"/DeviceGray": 1, "/DeviceRGB": 3}.get(space.strip(), 0)


def _jpeg(data: bytes, size: tuple[int, int]) -> np.ndarray | None:
    """Pillow passes over damage in silence, so what may be damaged is left to MuPDF, which reports it."""
    start = data.rfind(b"\xff\xda")
    if start < 0 or _BROKEN_SCAN.search(data, start) or data.find(bytes(256), start) > 0:
        return None
    return _unpacked(data, "JPEG", size)


def _unpacked(data: bytes, kind: str, size: tuple[int, int]) -> np.ndarray | None:
    """Both kinds of JPEG can leave their finest detail packed, which is most of the work."""
    try:
        with Image.open(io.BytesIO(data), formats=[kind]) as image:
            image.draft(None, size)
            if kind == "JPEG2000":  # Pillow rounds any further halving wrongly
                image.reduce = 1  # type: ignore[method-assign, assignment]
            image.load()
            return np.asarray(image) if image.mode in ("L", "RGB") else None
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        return None


def _resized(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    pixels = halved(pixels, size, _HALVED_FROM)
    # Averaging keeps the thin strokes of a black and white scan. Colour scans are smooth enough without it.
    averaged = pixels.ndim == 2 and min(pixels.shape[1] / size[0], pixels.shape[0] / size[1]) > 1.15
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if averaged else cv2.INTER_LINEAR)
