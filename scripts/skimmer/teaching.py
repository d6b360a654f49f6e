"""Has docseam read real scans, with PP-OCR for every doubted word, so that the skimmer can learn from them."""

import random
from collections.abc import Iterator
from pathlib import Path

import cv2
import pymupdf
from lines import Specimen, cut_out

from docseam.ocr.engine import load_engine
from docseam.ocr.names import settings_named
from docseam.ocr.ppocr import PICKED_PIXELS
from docseam.ocr.ppocr.detection import find_lines
from docseam.ocr.ppocr.recognition import read_lines
from docseam.ocr.ppocr.skimming import THOROUGH
from docseam.pages.reader import WHOLE_DPI
from docseam.pages.render import draw

PAGES, LINES, EASY = 4, 22, 0.25  # of a file, of a page, and the share of the easy lines that is kept


def specimens(folder: Path, rng: random.Random) -> Iterator[Specimen]:
    """Yield lines of the PDFs below a folder, most of them ones that the installed skimmer finds hard."""
    engine = load_engine(settings_named("ppocr"))
    for path in sorted(folder.rglob("*.pdf")):
        with pymupdf.open(path) as document:
            pages = [draw(page, WHOLE_DPI) for page in document.pages(0, PAGES)]
        for page in (cv2.cvtColor(page, cv2.COLOR_RGB2GRAY) for page in pages):
            places = find_lines(engine.skimmer.detector, page, PICKED_PIXELS)
            places = places[rng.sample(range(len(places)), min(len(places), LINES))]
            hard = [any(map(THOROUGH.doubts, words)) for words in read_lines(engine.skimmer, page, places)]
            for line in engine.read(page, places=places[[doubted or rng.random() < EASY for doubted in hard]]):
                yield cut_out(page, line.corners, " ".join(word.text for word in line.words))
