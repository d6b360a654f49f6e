"""A scan of stencils over coarse paper is drawn sooner for a glance, with the same print."""

import numpy as np
import pymupdf
import pytest
from PIL import Image
from sheets import PROSE, SETTINGS, encoded, picture

from docseam.pages.compact import drawn_hastily
from docseam.pages.page import DAMAGED
from docseam.pages.reader import read_page
from docseam.pages.render import draw


@pytest.fixture
def compact():
    page = pymupdf.open().new_page()
    grain = np.random.default_rng(0).integers(225, 256, (1100, 780), np.uint8)
    page.insert_image(page.rect, stream=encoded(Image.fromarray(grain), "JPEG"), keep_proportion=False)
    stencil = picture(dpi=300).convert("1", dither=Image.Dither.NONE)
    number = page.parent.get_new_xref()
    keys = f"/Subtype/Image/ImageMask true/Width {stencil.width}/Height {stencil.height}"
    page.parent.update_object(number, f"<<{keys}>>")
    page.parent.update_stream(number, stencil.tobytes())
    page.insert_image(page.rect, xref=number, keep_proportion=False)
    return page


def hasty_and_exact(page):
    return drawn_hastily(page, page.get_displaylist(), page.get_images(), 150), draw(page, 150)


def test_only_the_paper_differs(compact):
    hasty, exact = hasty_and_exact(compact)
    assert 0 < np.abs(hasty.astype(int) - exact).max() < 40 and exact.min() == 0
    assert read_page(compact, SETTINGS, whole=False).text.splitlines() == PROSE


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.insert_text((20, 20), "Received"),
        lambda page: page.draw_rect((20, 20, 90, 40), fill=0),
        lambda page: page.add_redact_annot((20, 20, 90, 40)),
        lambda page: page.show_pdf_page(pymupdf.Rect(20, 20, 90, 40), drawing()),
    ],
    ids=["text", "box", "annotation", "form"],
)
def test_anything_more_is_drawn_exactly(compact, change):
    change(compact)
    assert np.array_equal(*hasty_and_exact(compact))


def drawing():
    (page := pymupdf.open().new_page()).draw_rect(page.rect, fill=0)
    return page.parent


@pytest.mark.parametrize("kept", [0, 0.5])
def test_damage_to_the_paper_is_still_found(compact, kept, capfd):
    document, number = compact.parent, compact.get_images()[0][0]
    data = document.xref_stream_raw(number)
    document.update_stream(number, data[: int(kept * len(data))] or b"no picture", compress=False)
    document.xref_set_key(number, "Filter", "/DCTDecode")
    assert read_page(pymupdf.open(stream=document.tobytes())[0], SETTINGS, whole=False).fault == DAMAGED
    assert "Traceback" not in capfd.readouterr().err
