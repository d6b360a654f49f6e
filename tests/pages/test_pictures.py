"""A page that is one picture decodes as it is drawn."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image
from sheets import encoded

from docseam.pages.opening import prepare
from docseam.pages.pictures import decoded
from docseam.pages.render import draw

KINDS = [("1", "TIFF"), ("L", "PNG"), ("RGB", "PNG"), ("L", "JPEG"), ("RGB", "JPEG")]


@pytest.fixture
def scan(tmp_path):
    def scan(mode="L", kind="JPEG", orientation=1, size=(301, 420)):
        blocks = np.random.default_rng(0).integers(0, 256, (5, 4, 3), np.uint8)
        image = Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST).convert(mode, dither=Image.Dither.NONE)
        (exif := Image.Exif())[274] = orientation
        (tmp_path / "in").write_bytes(encoded(image, kind, exif=exif))
        return prepare(tmp_path / "in", tmp_path).open()[0]

    return scan


def difference(page, dpi):
    return np.abs(decoded(page, dpi).astype(int) - draw(page, dpi)).mean()


@pytest.mark.parametrize(("mode", "kind"), KINDS)
@pytest.mark.parametrize("dpi", [15, 28, 50])
def test_every_kind_of_picture_at_any_scale(scan, mode, kind, dpi):
    assert difference(scan(mode, kind), dpi) < 2


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("size", [(800, 1120), (1001, 1403), (1700, 2380)])
def test_jpeg_2000_is_unpacked_only_as_far_as_needed_and_only_if_whole(scan, mode, size):
    page, file = scan(mode, size=size), io.BytesIO()
    document, number = page.parent, page.get_images()[0][0]
    Image.open(io.BytesIO(document.xref_stream_raw(number))).save(file, "JPEG2000")
    for data in (file.getvalue()[: file.tell() // 2], file.getvalue()):
        document.update_stream(number, data, compress=False)
        document.xref_set_key(number, "Filter", "/JPXDecode")
        assert difference(page, 28) < 2 if data == file.getvalue() else decoded(page, 28) is None


def test_keys_that_change_nothing_are_passed_over(scan):
    page = scan()
    for key, value in {"Decode": "[0 1]", "ImageMask": "false", "Scanner": "200"}.items():
        page.parent.xref_set_key(page.get_images()[0][0], key, value)
    assert difference(page, 28) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("flag", [0, 90, 180])
def test_however_it_is_turned_or_mirrored(scan, orientation, flag):
    page = scan(orientation=orientation)
    page.set_rotation(flag)
    assert difference(page, 28) < 2


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("flag", [0, 90])
@pytest.mark.parametrize("move", ["0.8 0 0 0.7 20 30", "1.1 0 0 1.1 -15 -20", "1 0 0 1 40 -30"])
def test_wherever_it_lies_on_its_page(scan, mode, flag, move):
    page = scan(mode)
    page.set_rotation(flag)
    page.parent.update_stream(page.get_contents()[0], f"% 2 0 0 2 0 0 cm\n{move} cm ".encode() + page.read_contents())
    assert difference(page, 50) < 2


@pytest.mark.parametrize("flag", [0, 90, 180, 270])
@pytest.mark.parametrize("box", ["CropBox", "MediaBox"])
@pytest.mark.parametrize("unit", ["1", "1.1"])
def test_wherever_the_page_starts(scan, flag, box, unit):
    page = scan()
    area = f"[{page.rect.width / 12} {page.rect.height / 10} {page.rect.width} {page.rect.height}]"
    for key, value in {box: area, "Rotate": str(flag), "UserUnit": unit}.items():
        page.parent.xref_set_key(page.xref, key, value)
    assert difference(pymupdf.open(stream=page.parent.tobytes())[0], 50) < 2


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.insert_text((20, 20), "Received"),
        lambda page: page.draw_rect((20, 20, 90, 40), fill=0),
        lambda page: page.add_redact_annot((20, 20, 90, 40)),
        lambda page: page.set_cropbox(pymupdf.Rect(0, 0, 200, 200)),
        lambda page: page.parent.xref_set_key(page.get_images()[0][0], "Decode", "[1 0]"),
    ],
    ids=["text", "box", "annotation", "cropped", "inverted"],
)
def test_anything_more_is_left_to_be_drawn(scan, change):
    change(page := scan())
    assert decoded(page, 28) is None
