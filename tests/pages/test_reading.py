"""What a page reads as, for each kind of file that people really have."""

import csv
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps
from sheets import PROSE, SETTINGS, STAMP, encoded, garbled, picture, recall, scanned, shifted, typed, words
from support import SHARED, docseam, json_lines, needs_shared

from docseam.ocr.engine import load_engine
from docseam.ocr.geometry import corners_of
from docseam.pages import scan, trust
from docseam.pages.page import ILLEGIBLE
from docseam.pages.reader import look, look_again, look_further, read_page
from docseam.pages.render import draw
from docseam.pages.table import from_table, to_table


def read(page, whole=True):
    return read_page(page, SETTINGS, whole)


@pytest.fixture
def no_ocr(monkeypatch):
    """A good layer is taken without so much as loading an engine."""
    for module in (scan, trust):
        monkeypatch.setattr(module, "load_engine", lambda _: pytest.fail("OCR was used"))


def stamped(page):
    typed(STAMP[:2], page, top=20, size=9)
    return typed(STAMP[2:], page, top=page.rect.height - 20, size=9)


def watermarked(page):
    corner = pymupdf.Point(60, 600)
    page.insert_text(corner, "CONFIDENTIAL", fontsize=88, morph=(corner, pymupdf.Matrix(45)), fill_opacity=0.2)
    return page


def assert_ocred(page, lines=PROSE, also=()):
    """The lines were read, those of the layer are there to the letter, and nothing is there twice."""
    assert page.ocr and recall(lines, page.text) > 0.9, page.text
    assert set(also) <= set(page.text.splitlines())
    assert len(words(page.text)) < 1.15 * len(words([*lines, *also])), page.text


def test_a_digital_page_gives_its_lines_their_boxes_and_a_thumbnail(no_ocr):
    source = typed()
    source.draw_rect((0, 700, 595, 842), fill=(1, 0, 0))
    page = read(source)
    assert (page.text.splitlines(), page.ocr, page.width, page.height) == (PROSE, False, 595, 842)
    first = page.lines[0]
    assert first.left == pytest.approx(72 / 595, abs=0.001) and first.top < 150 / 842 < first.bottom
    assert page.thumbnail.shape == (90, 60, 3) and page.thumbnail[85, 30].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    "lines",
    [
        ["Appendix seven"],
        ["Uw hypotheek wordt op de eerste werkdag van de maand afgeschreven"] * 4,
        ["12-03-2021 1,024.50 and 310.25 makes a total of 1,334.75"] * 8,
    ],
    ids=["short", "dutch", "figures"],
)
def test_a_good_layer_is_kept(no_ocr, lines):
    source = typed(lines)
    source.draw_rect((50, 100, 545, 400))
    assert read(source).text.splitlines() == lines


def test_a_watermark_on_a_digital_page_costs_no_ocr(no_ocr):
    assert read(watermarked(typed(top=330))).text.splitlines() == [*PROSE, "CONFIDENTIAL"]


def test_a_scan_with_good_text_is_not_read_again(no_ocr):
    assert read(typed(page=scanned(), render_mode=3)).text.splitlines() == PROSE


def test_odd_but_true_text_is_kept():
    codes = ["XQ-ZJ VWX-KQZ JJX-QWV ZZK-XQJ WVZ-QXK"] * 3
    page = read(typed(codes))
    assert (page.text.splitlines(), page.ocr) == (codes, False)


def test_ligatures_become_letters(no_ocr):
    source = pymupdf.open().new_page()
    source.insert_font("serif", fontbuffer=pymupdf.Font("tiro").buffer)
    assert read(typed(["\ufb01lled \ufb02oor"], source, fontname="serif")).text == "filled floor"


def with_field(page, value):
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "name", value
    field.rect, field.text_fontsize = pymupdf.Rect(72, 400, 300, 420), 12
    page.add_widget(field)
    return page


def test_form_values_and_typed_notes_are_read(no_ocr):
    source = with_field(typed(["Name of the applicant"]), "Quillfeather")
    source.add_freetext_annot((72, 500, 300, 520), "Checked by Brambleton")
    assert sorted(read(source).text.splitlines()) == ["Checked by Brambleton", "Name of the applicant", "Quillfeather"]


def test_a_value_that_only_a_viewer_would_draw_is_read(no_ocr):
    document = with_field(typed(["Name"]), "Quillfeather").parent
    document.xref_set_key(document[0].first_widget.xref, "AP", "null")
    assert "Quillfeather" in read(pymupdf.open(stream=document.tobytes())[0]).text


def test_a_filled_field_on_a_scanned_form_is_kept():
    assert_ocred(read(with_field(scanned(), "Quillfeather")), also=["Quillfeather"])


def test_what_is_cropped_or_on_a_hidden_layer_is_not_read(no_ocr):
    source = typed()
    typed(["superseded"], source, top=300, oc=source.parent.add_ocg("old", on=False))
    typed(["offcut"], source, top=700)
    source.set_cropbox(pymupdf.Rect(50, 100, 550, 400))
    page = read(pymupdf.open(stream=source.parent.tobytes())[0])
    assert (page.text.splitlines(), page.width, page.height) == (PROSE, 500, 300)
    assert page.lines[0].left == pytest.approx(22 / 500, abs=0.001)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_digital_page_reads_as_the_upright_one(no_ocr, degrees):
    upright, source = read(typed()), typed()
    source.set_rotation(degrees)
    page = read(source)
    assert (page.text, page.width, page.turns) == (upright.text, 595, degrees // 90)
    assert page.lines[0][1:5] == pytest.approx(upright.lines[0][1:5], abs=0.001)
    assert np.abs(page.thumbnail.astype(int) - upright.thumbnail).mean() < 1


def test_blank_pages_are_known_as_such(no_ocr):
    assert read(pymupdf.open().new_page()).blank
    assert read(scanned(Image.new("L", (400, 560), 240))).blank
    assert read(typed(["This page is intentionally left blank"], size=8)).blank
    assert not read(typed(["Appendix seven"])).blank


@pytest.mark.parametrize(
    "mapping", [None, shifted, lambda letter: chr(0x4E00 + ord(letter))], ids=["none", "latin", "cjk"]
)
def test_a_layer_with_no_unicode_map_or_a_wrong_one_is_replaced(mapping):
    source = garbled(mapping=mapping)
    assert recall(PROSE, source.get_text()) == 0
    assert_ocred(read(source))


def test_a_wrong_map_is_noticed_in_a_title():
    title = ["Orchard insurance renewal"]
    assert_ocred(read(garbled(title, shifted, size=24)), title)


@pytest.mark.parametrize("mapping", [None, shifted], ids=["none", "latin"])
def test_one_bad_font_on_a_full_page_is_replaced_and_the_rest_kept(mapping):
    source = garbled(PROSE[:3], mapping, typed(STAMP * 3, top=300, size=16))
    assert_ocred(read(source), PROSE[:3], also=STAMP * 3)


def test_a_scanner_s_garbage_from_an_upside_down_page_is_replaced():
    source = scanned(turns=2)
    for row, line in enumerate(PROSE):  # where each line lies after half a turn
        junk = "".join(map(shifted, line))
        stretch = pymupdf.get_text_length(line, fontsize=12) / pymupdf.get_text_length(junk, fontsize=12)
        start = pymupdf.Point(523 - pymupdf.get_text_length(line, fontsize=12), 699 - 21.6 * row)
        source.insert_text(start, junk, fontsize=12, render_mode=3, morph=(start, pymupdf.Matrix(stretch, 1)))
    assert_ocred(read(source))


def test_text_drawn_as_curves_is_read():
    drawn = pymupdf.open("svg", typed().get_svg_image(text_as_path=True).encode())
    assert_ocred(read(pymupdf.open(stream=drawn.convert_to_pdf())[0]))


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_scan_under_a_long_stamp_is_read_and_the_stamp_kept(turns):
    page = read(stamped(scanned(turns=turns)))
    assert_ocred(page, also=STAMP)
    assert page.turns == -turns % 4


def test_a_scan_under_a_watermark_is_read():
    assert_ocred(read(watermarked(scanned(picture(typed(top=330))))), also=["CONFIDENTIAL"])


@pytest.mark.parametrize(("turns", "flag"), [(1, 0), (2, 0), (3, 0), (1, 90)])
def test_a_scan_is_set_upright(turns, flag):
    source = scanned(turns=turns)
    source.set_rotation(flag)
    page = read(source)
    assert_ocred(page)
    assert page.turns == (flag // 90 - turns) % 4 and page.width < page.height
    assert page.text.startswith("Harbour") and page.lines[0][1:3] == pytest.approx((0.12, 0.165), abs=0.015)
    assert page.thumbnail[:45].min() < 230 and page.thumbnail[45:].min() > 250


def test_a_title_whose_box_ends_inside_its_last_letter_is_read_whole():
    title = "Clover Ticket Voucher"
    source = typed(PROSE[:2], typed([title], top=100, size=20, fontname="hebo"))
    end = 72 + pymupdf.get_text_length(title, "hebo", 20) - 4.5
    boxes = np.array([[72, 85, end, 101], [72, 141, 400, 153], [72, 162, 400, 174]]) * 200 / 72
    first, *_ = load_engine(SETTINGS.ocr).read(np.array(picture(source, 200)), places=corners_of(boxes))
    assert [word.text for word in first.words] == title.split()


def test_a_glance_finds_every_line_and_reads_the_first_and_the_last():
    page = read(scanned(picture(typed([*PROSE * 3, "Page two of nine"]))), whole=False)
    assert page.glanced and len(page.lines) == 16 and not all(line.text for line in page.lines)
    assert page.text.startswith("Harbour electricity") and page.text.endswith("two of nine")
    [stored] = from_table(to_table([page]))
    assert (stored.lines, stored.glanced, stored.thumbnail.tolist()) == (page.lines, True, page.thumbnail.tolist())


def test_a_second_look_skims_every_line_and_reads_an_illegible_scan_whole():
    source = scanned(picture(typed(PROSE * 3)))
    whole, page = read_page(source, SETTINGS), look_again(source, SETTINGS)
    assert not page.glanced and all(line.text for line in page.lines) and recall(PROSE, page.text) > 0.95
    first, image = look(source, SETTINGS, whole=False)
    assert look_further(source, SETTINGS, first, image, whole).lines == page.lines != whole.lines
    assert look_further(source, SETTINGS, replace(first, fault=ILLEGIBLE), image).lines == whole.lines


@pytest.mark.parametrize("size", [(14_400, 14_400), (14_400, 3), (20, 30)])
def test_a_page_of_any_size_costs_no_more_pixels_than_a_letter(size):
    height, width, _ = draw(pymupdf.open().new_page(-1, *size), 200).shape
    assert height * width < 1.01 * 1700 * 2200 and max(height, width) <= 16_001


def test_the_command_reads_photos_faxes_deep_and_clear_images_and_posters(tmp_path):
    grey, exif = picture(), Image.Exif()
    exif[274] = 6
    clear = Image.new("RGBA", grey.size, "black")
    clear.putalpha(ImageOps.invert(grey))
    fax = picture(dpi=204).resize((1686, 1146), Image.Resampling.BOX).point(lambda level: 255 * (level > 150), "1")
    poster = scanned()
    poster.parent.xref_set_key(poster.xref, "UserUnit", "40")
    files = {
        "photo.JPG": encoded(grey.rotate(90, expand=True), "JPEG", exif=exif),
        "fax.TiF": encoded(fax, "TIFF", compression="group3", dpi=(204, 98), save_all=True, append_images=[fax]),
        "deep.tiff": encoded(Image.fromarray(np.array(grey).astype("u2") * 230 + 4000), "TIFF"),
        "clear.PNG": encoded(clear, "PNG"),
        "poster.PDF": poster.parent.tobytes(),
        "empty.pdf": b"",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    lines = json_lines(docseam("read", *files, "--json", "--workers", 1, cwd=tmp_path, status=3))
    assert [len(line.get("pages", ())) for line in lines] == [1, 2, 1, 1, 1, 0]
    for line in lines[:-1]:
        assert all(page["ocr"] and recall(PROSE, page["text"]) > 0.9 for page in line["pages"]), line


@needs_shared
@pytest.mark.slow
def test_the_awkward_files_read_as_expected():
    folder = SHARED / "data" / "awkward"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    lines = json_lines(docseam("read", *(row["file"] for row in rows), "--json", cwd=folder, status=3))
    for row, line in zip(rows, lines, strict=True):
        assert line["status"] == {"read": "ok", "refuse": "refused"}[row["outcome"]], row["file"]
        if row["outcome"] == "read":
            pages = line["pages"]
            assert (len(pages), pages[0]["ocr"]) == (int(row["pages"]), row["needs_ocr"] == "yes"), row["file"]
            for page in pages if row["kind"] == "physically_rotated" else pages[:1]:
                assert recall(row["words_on_page_1"], page["text"]) == 1, row["file"]
            assert not {"offcut", "superseded"} & set(words(pages[0]["text"])), row["file"]
