"""Pages that are not what they seem: backs, separator sheets, other scripts, bad layers and damaged pages."""

import numpy as np
import pymupdf
import pytest
from paper import NOTES, back, note, with_code, with_patch, written_on
from PIL import Image, ImageOps
from sheets import PROSE, SETTINGS, STAMP, encoded, picture, recall, scanned, typed

from docseam.pages.page import DAMAGED, ILLEGIBLE
from docseam.pages.reader import read_page
from docseam.pages.table import from_table, to_table


def glance(page):
    return read_page(page, SETTINGS, whole=False)


def empty():
    return pymupdf.open().new_page()


@pytest.mark.parametrize(
    "marks",
    [
        {"holes": True, "streak": True, "specks": 30},
        {"shows": 0.12, "holes": True},
        {"shows": 0.3, "blur": 0, "streak": True},
        {"shows": 0.25, "blur": 2},
    ],
    ids=str,
)
def test_a_back_is_blank_until_someone_writes_a_line_on_it(marks):
    page = glance(scanned(back(**marks)))
    assert page.blank and not page.text
    assert not glance(scanned(written_on(back(**marks), round(190 - 400 * marks.get("shows", 0))))).blank


def test_faint_print_is_not_taken_for_the_other_side_s():
    page = glance(scanned(picture(typed(PROSE, color=(0.8,) * 3))))
    assert not page.blank and recall(PROSE, page.text) > 0.9


def test_faded_print_is_not_taken_for_the_other_sides():
    faded = back(shows=0.2, blur=1.3, front=ImageOps.mirror(picture(typed(PROSE * 3, size=17))))
    page = glance(scanned(faded))
    assert not page.blank and "electricity" in page.text


def test_a_drawing_or_a_figure_alone_is_not_blank():
    drawn = empty()
    drawn.draw_bezier((200, 400), (230, 370), (240, 430), (280, 400), width=0.6)
    assert not glance(drawn).blank and not glance(typed(["2,450.00"], top=400)).blank
    assert glance(typed(["7"], top=810)).blank


@pytest.mark.parametrize("language", NOTES)
def test_a_scan_in_another_script_is_read_or_said_to_be_unread(language):
    page = glance(scanned(picture(note(NOTES[language]))))
    expected = ("".join(NOTES[language]), "") if language in ("chinese", "japanese") else ("", ILLEGIBLE)
    assert ("".join(page.text.split()), page.fault) == expected and not page.blank


def test_a_latin_letterhead_does_not_hide_an_unread_body():
    source = note(NOTES["russian"][:1] * 5, typed(PROSE[:1], top=80))
    page = read_page(scanned(picture(source)), SETTINGS)
    assert (page.text, page.fault) == (PROSE[0], ILLEGIBLE)
    assert [stored.fault for stored in from_table(to_table([page]))] == [ILLEGIBLE]


def test_a_text_layer_in_another_script_is_kept():
    page = glance(note(NOTES["russian"]))
    assert (page.text.splitlines(), page.fault, page.blank) == (NOTES["russian"], "", False)


SHEETS = {
    "patch T": lambda: with_patch(typed(["PATCH T"]), "wnnw"),
    "bare patch, across": lambda: with_patch(empty(), "wnwn", across=True),
    "QR code": lambda: with_code(empty(), "BATCH-0042"),
    "barcode with caption": lambda: with_code(typed(["DOC-17"], top=500), "DOC-17", "Code128", (150, 380, 450, 470)),
    "instructions": lambda: with_code(typed(["Separator sheet", *PROSE[3:]]), "PATCHT", "Code39", (150, 380, 450, 470)),
}
PAGES = {
    "letter with barcode": lambda: with_code(typed(), "INV-2024-0017", "Code128", (150, 380, 450, 470)),
    "ticket": lambda: with_code(
        typed(["Admit one", "Harbour theatre, row 12, seat 4", "Doors open at eight"]), "T-991"
    ),
    "link": lambda: with_code(typed(["Pay here"]), "https://example.org/pay"),
    "bar chart": lambda: with_patch(typed(["Sales"]), "wwww"),
}


@pytest.mark.parametrize("name", [*SHEETS, *PAGES])
def test_a_code_makes_a_separator_only_of_a_sheet_that_has_little_else(name):
    source = (SHEETS | PAGES)[name]()
    askew = picture(source, 150).rotate(1.5, Image.Resampling.BILINEAR, fillcolor=255)
    for page in (glance(source), glance(scanned(askew, turns=2))):
        assert page.separator == page.blank == (name in SHEETS)


@pytest.mark.parametrize(
    "spoil",
    [
        " ".join,
        lambda line: " ".join(line) if line in PROSE[3:] else line,
        lambda line: line.translate(str.maketrans({"e": "c", "m": "rn", "o": "0", "l": "1", "h": "b"})),
    ],
    ids=["spaced", "partly spaced", "misread"],
)
def test_a_spoilt_ocr_layer_is_read_again(spoil):
    source = typed([spoil(line) for line in PROSE], scanned(), render_mode=3)
    page = glance(source)
    assert page.ocr and recall(PROSE, page.text) > 0.95 and len(page.lines) == len(PROSE)


def test_a_scan_under_a_typed_note_is_read_and_a_photo_is_not():
    def under_note(image):
        source = typed(STAMP * 4, top=40, size=13)
        source.insert_image((130, 340, 470, 820), stream=encoded(image, "JPEG"))
        return read_page(source, SETTINGS)

    page = under_note(picture(typed(PROSE * 2, size=15)))
    assert page.ocr and page.text.splitlines()[:12] == STAMP * 4 and recall(PROSE, page.text) > 0.95
    photo = Image.fromarray(np.random.default_rng(0).integers(0, 256, (14, 10, 3), np.uint8)).resize((500, 700))
    assert not under_note(photo).ocr


def spoilt(source, number, change):
    """The page, with the stored bytes of one of its streams changed."""
    data = source.parent.tobytes(deflate=True)
    with pymupdf.open(stream=data) as saved:
        raw = saved.xref_stream_raw(number)
    return pymupdf.open(stream=data.replace(raw, change(raw)))[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: bytes(len(raw)),
        lambda raw: np.random.default_rng(0).bytes(len(raw)),
        lambda raw: raw[: len(raw) // 5].ljust(len(raw), b"\0"),
    ],
    ids=["zeros", "noise", "cut"],
)
@pytest.mark.parametrize("kind", ["commands", "JPEG"])
def test_a_destroyed_stream_makes_a_page_damaged_and_never_blank(kind, change):
    source = typed(PROSE + STAMP) if kind == "commands" else empty()
    number = (
        source.get_contents()[0]
        if kind == "commands"
        else source.insert_image(source.rect, stream=encoded(picture(), kind))
    )
    page = glance(spoilt(source, number, change))
    assert page.fault == DAMAGED and not page.blank
