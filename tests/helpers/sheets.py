"""Pages with known words, typed or scanned, for the tests of reading and of sources."""

import io
import re

import pymupdf
from PIL import Image

from docseam.ocr.names import settings_named
from docseam.pages.page import ReadSettings

SETTINGS = ReadSettings(few_words=30, glance=150, ocr=settings_named("ppocr", None))
PROSE = [
    "Harbour electricity statement for the month of March",
    "Your meter was read by our engineer on the first Monday",
    "The amount shown below will be taken from your account",
    "Please keep this letter together with your other papers",
    "Write to our office when you are moving to another house",
]
STAMP = [
    "Case 4821 Document 17 Filed with the clerk of the district court",
    "This copy was served on all parties by electronic means today",
    "Certified as a true copy of the original that the registry holds",
]


def typed(lines=PROSE, page=None, top=150, size=12, **options):
    """The lines as real text, on a page of a new document unless one is given."""
    page = pymupdf.open().new_page() if page is None else page
    page.insert_text((72, top), lines, fontsize=size, lineheight=1.8, **options)
    return page


def picture(page=None, dpi=120):
    return (typed() if page is None else page).get_pixmap(dpi=dpi, colorspace="gray").pil_image()


def scanned(image=None, turns=0):
    """A page that holds only the picture, which lay on the scanner turned so often anticlockwise."""
    image = (picture() if image is None else image).rotate(90 * turns, expand=True)
    page = pymupdf.open().new_page(width=image.width * 0.6, height=image.height * 0.6)
    page.insert_image(page.rect, stream=encoded(image, "PNG"))
    return page


def encoded(image: Image.Image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def garbled(lines=PROSE, mapping=None, page=None, **options):
    """Text that looks right, in a font whose Unicode map is missing, or gives `mapping` of each letter."""
    font = pymupdf.Font("tiro")
    page = pymupdf.open().new_page() if page is None else page
    document, number = page.parent, page.insert_font("bad", fontbuffer=font.buffer)
    typed(lines, page, fontname="bad", **options)
    pairs = [
        f"<{font.has_glyph(ord(c)):04x}> <{ord(mapping(c)) if mapping else 0xFFFD:04x}>" for c in set("".join(lines))
    ]
    cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar"
    if mapping:
        document.update_stream(int(document.xref_get_key(number, "ToUnicode")[1].split()[0]), cmap.encode())
    else:
        document.xref_set_key(number, "ToUnicode", "null")
    return pymupdf.open(stream=document.tobytes())[page.number]  # MuPDF has the font as it first was


def shifted(letter, by=7):
    return chr((ord(letter.lower()) - 97 + by) % 26 + 97) if letter.isalpha() else letter


def words(text):
    return re.findall(r"\w+", (text if isinstance(text, str) else " ".join(text)).lower())


def recall(lines, text):
    return sum(word in words(text) for word in words(lines)) / len(words(lines))
