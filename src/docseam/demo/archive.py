"""Write the demo's synthetic Dutch mortgage archive, and a dossier to split."""

from io import BytesIO
from pathlib import Path
from random import Random

import pymupdf
from PIL import Image

from docseam.demo import blocks, figures
from docseam.demo.canvas import Canvas
from docseam.demo.content import Content, wording
from docseam.demo.stationery import Stationery
from docseam.errors import UsageError

SCAN_DPI = 150


def write_archive(folder: Path, types: int = 28, per_type: int = 8, scanned: float = 0.1, seed: int = 0) -> None:
    """Write folder/<type>/<name>.pdf, a document per file. The same arguments give the same bytes."""
    _check(types, per_type, scanned)
    for row, kind in enumerate(list(wording()["types"])[:types]):
        for number in range(per_type):
            with pymupdf.open() as pdf:
                rng = Random(f"archive {seed} {kind} {number}")
                _add_document(pdf, kind, rng, _is_scan(row * per_type + number, scanned))
                _save(pdf, folder / kind / f"{kind}_{number + 1:03}.pdf")


def write_dossier(
    path: Path, types: int = 28, documents: int = 12, scanned: float = 0.25, seed: int = 1
) -> list[tuple[int, int, str]]:
    """Write one bundle of new documents, two of them a same-type run. Returns each one's pages and type."""
    _check(types, documents, scanned)
    rng = Random(f"dossier {seed}")  # unlike any archive's seed, so no document is a copy
    order = rng.sample(list(wording()["types"])[:types], types)
    kinds = [order[number % types] for number in range(max(documents - 1, 1))]
    if documents > 1:
        repeated = rng.randrange(len(kinds))
        kinds.insert(repeated, kinds[repeated])
    spans = []
    with pymupdf.open() as pdf:
        for number, kind in enumerate(kinds):
            first = len(pdf) + 1
            _add_document(pdf, kind, rng, _is_scan(number, scanned))
            spans.append((first, len(pdf), kind))
        _save(pdf, path)
    return spans


def _check(types: int, documents: int, scanned: float) -> None:
    known = len(wording()["types"])
    if not 1 <= types <= known:
        raise UsageError(f"the demo has {known} types: ask for 1 to {known}, not {types}")
    if documents < 1:
        raise UsageError(f"ask for at least 1 document, not {documents}")
    if not 0 <= scanned <= 1:
        raise UsageError(f"the scanned share must be between 0 and 1, not {scanned}")


def _is_scan(number: int, share: float) -> bool:
    """Spread the scans evenly, so that even a few documents have the share asked for."""
    return int((number + 1) * share + 0.5) > int(number * share + 0.5)


def _compose(kind: str, rng: Random, short: bool) -> list[Canvas]:
    sheet = Stationery(Content(kind, rng))
    for step in wording()["layouts"][sheet.content.spec["layout"]]:
        name, *limits = step.split()
        draw = getattr(figures, name, None) or getattr(blocks, name)
        share = 0.3 if short else rng.uniform(0.55, 1)
        draw(sheet, *(max(1, round(int(limit) * share)) for limit in limits))
    return sheet.finish()


def _add_document(pdf: pymupdf.Document, kind: str, rng: Random, scan: bool) -> None:
    for canvas in _compose(kind, rng, short=scan):  # OCR time grows with the text
        if scan:
            image = _scan(canvas, rng)
            page = pdf.new_page()
            number = page.insert_image(page.rect, stream=image, keep_proportion=False)
            # PyMuPDF names a picture at random, and the seed alone must decide the bytes.
            pdf.xref_set_key(page.xref, "Resources", f"<</XObject<</Scan {number} 0 R>>>>")
            content = f"q {page.rect.width:g} 0 0 {page.rect.height:g} 0 0 cm /Scan Do Q"
            pdf.update_stream(page.get_contents()[0], content.encode())
        else:
            canvas.add_to(pdf)


def _scan(canvas: Canvas, rng: Random) -> bytes:
    """The page as a grey JPEG, slightly askew, on paper that is not quite white."""
    zoom = pymupdf.Matrix(SCAN_DPI / 72, SCAN_DPI / 72)
    with pymupdf.open() as pdf:
        canvas.add_to(pdf)
        width, height = (pdf[0].rect * zoom).irect[2:]
        angle = rng.choice([-1, 1]) * rng.uniform(0.3, 1.2)
        pixels = pdf[0].get_pixmap(matrix=zoom.prerotate(angle), colorspace=pymupdf.csGRAY)
    x, y = (pixels.width - width) // 2, (pixels.height - height) // 2
    image = Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)
    paper, jpeg = rng.uniform(0.94, 0.99), BytesIO()
    image.crop((x, y, x + width, y + height)).point(lambda grey: grey * paper).save(jpeg, "JPEG", quality=60)
    return jpeg.getvalue()


def _save(pdf: pymupdf.Document, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pdf.tobytes(garbage=1, deflate=True, no_new_id=True))
