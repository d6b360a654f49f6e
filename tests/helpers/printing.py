"""A page with known words, for the tests of OCR."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
PRINTED = [
    "Mortgage offer number 48213 for your house",
    "The notary signed both deeds on Monday",
    "Payment starts after thirty days of March",
    "Keep these pages together with every receipt",
]


def printed_page():
    """A grey picture, and its words as FUNSD lists them."""
    sheet, font, words = Image.new("L", (800, 400), 255), ImageFont.load_default(28), []
    for row, line in enumerate(PRINTED):
        left, top = 60, 60 + 80 * row
        for text in line.split():
            ImageDraw.Draw(sheet).text((left, top), text, 0, font)
            words.append({"text": text, "box": [left, top + 2, left + font.getlength(text), top + 32]})
            left += font.getlength(text) + 12
    return np.array(sheet), words
