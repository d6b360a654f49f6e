"""Searchable, upright and without blanks; and the index."""

import csv
import io
from datetime import date

import openpyxl
import pikepdf
import pymupdf
import pytest
from bundling import write_bundle
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from printing import printed_page

import docseam
from docseam.parts.index import Index
from docseam.runtime.spreadsheets import from_text


def pages_of(result):
    return [page for document in result.documents for page in pymupdf.open(document.path)]


def pictures(path):
    with pikepdf.open(path) as pdf:
        return [image.read_raw_bytes() for page in pdf.pages for image in page.get_images().values()]


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_scan_becomes_searchable_and_upright_and_keeps_its_picture(splitter, tmp_path, turn):
    pixels, words = printed_page()
    picture = Image.fromarray(pixels).rotate(turn, expand=True)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=90)
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=picture.width, height=picture.height)
        page.insert_image(page.rect, stream=jpeg.getvalue())
        pdf.save(source := tmp_path / "scan.pdf")
    [plain] = splitter.split_all([source], tmp_path / "plain")
    assert plain.documents[0].turned_pages == ((1,) if turn else ())
    assert [(page.rotation, page.get_text()) for page in pages_of(plain)] == [(0, "")]

    [result] = splitter.split_all([source], tmp_path / "out", searchable=True, upright=True)
    [page] = pages_of(result)
    assert page.rotation == turn and pictures(result.documents[0].path) == pictures(source)
    found = [(word[4], pymupdf.Rect(word[:4]) * page.rotation_matrix) for word in page.get_text("words")]
    placed = [
        any(text == word["text"] and (box.tl + box.br) / 2 in pymupdf.Rect(word["box"]) for text, box in found)
        for word in words
    ]
    assert sum(placed) >= 0.95 * len(words)
    plain_page = pages_of(plain)[0]
    plain_page.set_rotation(turn)
    assert page.get_pixmap().samples == plain_page.get_pixmap().samples


def test_a_digital_page_gets_no_second_layer_and_blanks_are_dropped_but_listed(splitter, tmp_path):
    with pymupdf.open(write_bundle(tmp_path / "full.pdf", "iil")) as pdf:
        texts = [page.get_text() for page in pdf]
        for before in (3, 1):
            pdf.new_page(before)
        pdf.save(tmp_path / "a.pdf")
    result = splitter.split(tmp_path / "a.pdf").write(tmp_path / "out", searchable=True, drop_blanks=True)
    assert [(one.first_page, one.last_page, one.blank_pages) for one in result.documents] == [
        (1, 3, (2,)),
        (4, 5, (5,)),
    ]
    assert [page.get_text() for page in pages_of(result)] == texts
    [again] = splitter.split_all([tmp_path / "a.pdf"], tmp_path / "out")
    assert not again.skipped and len(pages_of(again)) == 5


def test_a_file_of_only_blank_pages_keeps_them(splitter, tmp_path):
    with pymupdf.open() as pdf:
        pdf.new_page()
        pdf.save(tmp_path / "a.pdf")
    [result] = splitter.split_all([tmp_path / "a.pdf"], tmp_path / "out", drop_blanks=True)
    assert len(pages_of(result)) == 1 and "keeps them" in result.warnings[0]


@settings(derandomize=True, max_examples=25, database=None, deadline=None)
@given(
    st.lists(
        st.text("=+-@'\",; 0aé税", min_size=1, max_size=5).filter(str.strip) | st.sampled_from(["007", "1-2", "TRUE"]),
        min_size=1,
        max_size=4,
    )
)
def test_text_in_an_index_stays_text(tmp_path_factory, titles):
    folder = tmp_path_factory.mktemp("index")
    for name in ("a.csv", "a.xlsx"):
        with Index(folder / name) as index:
            for title in titles:
                index.add({"title": title, "date": date(2024, 3, 31), "pages": 2})
    _, *rows = openpyxl.load_workbook(folder / "a.xlsx").active.rows
    assert [(row[0].value, row[0].data_type, row[1].value.date(), row[2].value) for row in rows] == [
        (title, "s", date(2024, 3, 31), 2) for title in titles
    ]
    assert (folder / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["title"] for row in csv.DictReader(file)]
    assert list(map(from_text, cells)) == titles
    assert not any(cell.lstrip().startswith(tuple("=+-@")) or cell.isdigit() for cell in cells)


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx", "index.txt"])
def test_an_index_replaces_no_file_of_the_users(splitter, tmp_path, name):
    (tmp_path / name).write_text("path,note\n")
    with pytest.raises(docseam.UsageError, match=name):
        list(splitter.split_all([write_bundle(tmp_path / "a.pdf")], tmp_path / "out", index=tmp_path / name))
    assert (tmp_path / name).read_text() == "path,note\n" and not list(tmp_path.glob("out/*"))
