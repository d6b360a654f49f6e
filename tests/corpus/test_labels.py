import csv
import io
import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from docseam.corpus.labels import read_labels
from docseam.errors import CheckFailed
from docseam.runtime.spreadsheets import as_text

HEADER = "file,page,starts_document,type\n"
PLAIN = HEADER + "één.pdf,1,1,financiële bijlage\néén.pdf,2,0,financiële bijlage\néén.pdf,3,1,akte\nb.pdf,1,1,akte\n"
SPANS = {"één.pdf": [(1, 2, "financiële bijlage"), (3, 3, "akte")], "b.pdf": [(1, 1, "akte")]}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in (*SPANS, "2021/c.pdf"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()

    def load(text, encoding="utf-8"):
        (folder / "labels.csv").write_bytes(text.encode(encoding))
        return spans_in(folder / "labels.csv")

    return load


def spans_in(table):
    """Each bundle's spans, and the type of each file that is one document."""
    named = {item.path.relative_to(table.parent).as_posix(): item for item in read_labels(table)}
    return {name: list(item.spans) if item.pages else item.type for name, item in named.items()}


RANGES = "file,from,to,type\néén.pdf,1,2,financiële bijlage\néén.pdf,3,3,akte\nb.pdf,1,1,akte\n"
PAGES = "file,pages,type\néén.pdf,1-2,financiële bijlage\néén.pdf,3,akte\nb.pdf,1,akte\n"


def marked(yes, no):
    return PLAIN.replace(",1,f", f",{yes},f").replace(",1,a", f",{yes},a").replace(",0,", f",{no},")


SAVED = {
    "semicolons": PLAIN.replace(",", ";"),
    "Excel's hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "Windows": PLAIN.replace("\n", "\r\n"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "spaces": PLAIN.replace(",", " , ").replace(" bij", "\u00a0 bij"),
    "header in words": PLAIN.replace(HEADER, "File,PAGE,Starts document,Type\n"),
    "title and empty rows": "Dossiers of 2021,,,\n\n" + PLAIN.replace("\n", "\n,,,\n\n"),
    "more columns": PLAIN.replace("\n", ",remark,,\n"),
    "header repeated": PLAIN.replace("b.pdf", HEADER + "b.pdf"),
    "sorted otherwise": HEADER + "".join(reversed(PLAIN.splitlines(True)[1:])),
    "names as typed": PLAIN.replace("één.pdf,2", "ÉÉN.PDF,2").replace("b.pdf", "b").replace("één.pdf,3", "./één.pdf,3"),
    "decimals": PLAIN.replace(",", ";").replace(";2;0", ";2,0;0,0").replace(";3;1", ";3.00;1.0"),
    "yes and no": marked("Yes", "no"),
    "TRUE and FALSE": marked("TRUE", "FALSE"),
    "Dutch Excel": marked("WAAR", "ONWAAR"),
    "only starts marked": marked("x", ""),
    "type on first pages only": PLAIN.replace("0,financiële bijlage", "0"),
    "ranges": RANGES,
    "ranges with no end to one page": RANGES.replace("3,3", "3,"),
    "the columns of an index": RANGES.replace("from,to", "First page,Last page"),
    "pages": PAGES,
    "pages as Word corrects them": PAGES.replace("1-2", "1 \u2013 2"),
    "pages guarded as text": PAGES.replace("1-2", "'1-2"),
}


@pytest.mark.parametrize("form", SAVED)
def test_labels_as_spreadsheets_save_them(load, form):
    assert load(SAVED[form]) == SPANS


def test_a_windows_path_finds_its_file(load):
    assert list(load(HEADER + "2021\\C.PDF,1,1,akte")) == ["2021/c.pdf"]


def test_without_types_only_cuts_are_taught(load):
    assert load("file,page,starts_document\nb.pdf,1,1\nb.pdf,2,0\nb.pdf,3,1") == {"b.pdf": [(1, 2, ""), (3, 3, "")]}
    assert load(HEADER + "b.pdf,1,1,Unknown\nb.pdf,2,1,akte") == {"b.pdf": [(1, 1, ""), (2, 2, "akte")]}


def test_without_starts_a_document_starts_where_the_type_changes(load):
    text = "file,page,type\nb.pdf,1,akte\nb.pdf,2,Akte\nb.pdf,3,brief\nb.pdf,4,akte"
    assert load(text) == {"b.pdf": [(1, 2, "akte"), (3, 3, "brief"), (4, 4, "akte")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row with the columns file"),
        ("bestand,pagina\nb.pdf,1", "no header row"),
        (HEADER, "labels no pages"),
        ("file,page\nb.pdf,1", "needs a column starts_document, a column type, or both"),
        ("file,page,start_document,type\nb.pdf,1,1,a", "'start_document' looks like 'starts_document'"),
        (HEADER + ",1,1,a", "line 2: the file name is empty"),
        (HEADER + "b.pdf,0,1,a", "line 2: page '0' is not a whole number from 1 up"),
        (HEADER + "\nb.pdf,1-3,1,a", "line 3: page '1-3' is not"),
        (HEADER + "b.pdf,1,1,a\nB.pdf,1,0,a", "line 3: overlaps line 2 on page 1 of b.pdf"),
        (HEADER + "b.pdf,1,1,a\nb.pdf,3,0,a", "line 3: no row labels page 2 of b.pdf, between line 2 and this one"),
        ("file,from,to\nb.pdf,4,9\nb.pdf,1,5", "line 2: overlaps line 3 on pages 4-5 of b.pdf"),
        ("file,pages\nb.pdf,1-9\nb.pdf,2\nb.pdf,5-6", "line 4: overlaps line 2 on pages 5-6"),
        ("file,pages\nb.pdf,3-4", "line 2: no row labels pages 1-2 of b.pdf, before this one"),
        ("file,from,to\nb.pdf,2,1", "line 2: the range from page 2 to page 1 runs backwards"),
        ("file,pages\nb.pdf,03-Jul", "line 2: pages is '03-Jul'; .* makes no date of it"),
        ("file,from,type\nb.pdf,1,a", "needs a column page, a column pages, or the columns from and to"),
        ("file,start,end,type\nb.pdf,1,2,a\nb.pdf,3,4,b", "line 2: labels all of b.pdf, which is also on line 3"),
        ("file,from,to,tpye\nb.pdf,1,2,a", "'tpye' looks like 'type'"),
        ("file,type\nb.pdf,#N/A", "line 2: type is #N/A, the error of a formula"),
        (HEADER + "b.pdf,1,maybe,a", "line 2: starts_document is 'maybe'"),
        (HEADER + "b.pdf,1,1,a\nb.pdf,2,0,a\nb.pdf,3,,a", "line 4: starts_document is ''"),
        (HEADER + "b.pdf,1,1,a\nb.pdf,2,0,b", "line 3: the type becomes 'b' on page 2 of b.pdf"),
        ("file,page,type\nb.pdf,1,a\nb.pdf,2,", "line 3: page 2 of b.pdf has no type"),
        (HEADER + "b.pdf,1,1,deed, signed", "line 2: more cells than columns"),
        pytest.param(HEADER + 'b.pdf,1,1,"a\n' + "b.pdf,2,0,a\n" * 12_000, "line 2: a cell does not end", id="quote"),
    ],
)
def test_a_fault_is_named_with_its_place(load, text, message):
    with pytest.raises(CheckFailed, match=rf"labels\.csv.*{message}"):
        load(text)


def test_a_row_for_each_file_may_also_count_its_pages(load):
    whole = {"b.pdf": "akte", "één.pdf": ""}
    assert load("file,type\nb.pdf,akte\néén.pdf,unknown") == load("file,type,pages\nb,akte,3\néén,,1") == whole


def test_a_skipped_document_teaches_nothing_and_leaves_no_gap(load):
    text = "file,page,starts_document,type,skip\nb.pdf,1,1,a,\nb.pdf,2,1,,1\nb.pdf,3,0,,1\nb.pdf,4,1,c,0\néén,1,1,,1"
    assert load(text) == {"b.pdf": [(1, 1, "a"), (4, 4, "c")], "één.pdf": []}
    assert load("file,type,skip\nb.pdf,a,\néén,b,yes") == {"b.pdf": "a"}


def test_the_faults_of_all_files_are_named_at_once(load):
    with pytest.raises(CheckFailed, match=r"line 3: no row labels page 3 .*\n.*line 5: overlaps line 4"):
        load("file,pages\nb.pdf,1-2\nb.pdf,4\néén.pdf,1-2\néén.pdf,2-3")


def workbook(folder, *rows, merged=None):
    book = Workbook()
    book.active.append(["How to fill this in"])
    sheet = book.create_sheet("2021")
    for row in [["Dossiers"], [], *rows]:
        sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(folder / "labels.xlsx")
    return spans_in(folder / "labels.xlsx")


def test_a_workbook_with_a_title_numbers_and_merged_cells(tmp_path):
    rows = [["File", "From", "To", "Type"], ["a.pdf", 1, 2.0, "deed"], [None, "3", 3, 1099]]
    assert workbook(tmp_path, *rows, merged="A4:A5") == {"a.pdf": [(1, 2, "deed"), (3, 3, "1099")]}


@pytest.mark.parametrize(
    ("row", "message"),
    [(["a.pdf", date(2026, 3, 7), "deed"], "makes no date of it"), (["a.pdf", "1-2", "=A1"], "error of a formula")],
)
def test_a_workbooks_fault_is_named_with_its_sheet_and_row(tmp_path, row, message):
    with pytest.raises(CheckFailed, match=f"row 4 of the sheet '2021': .*{message}"):
        workbook(tmp_path, ["file", "pages", "type"], row)


def test_a_csv_file_that_is_named_like_a_workbook_is_refused(tmp_path):
    (tmp_path / "labels.xlsx").write_text(RANGES)
    with pytest.raises(CheckFailed, match="is no Excel workbook"):
        read_labels(tmp_path / "labels.xlsx")


names = st.text("aeknrtéëüßñç€-=;,'\" 019", min_size=1, max_size=12).map(lambda name: " ".join(name.split()))


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 3), names), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    st.sampled_from(["page,starts_document", "from,to", "pages"]),
)
def test_documents_come_back_as_they_were_written(load, documents, separator, encoding, form):
    writer, spans, last = csv.writer(text := io.StringIO(), delimiter=separator), [], 0
    writer.writerow(["file", *form.split(","), "type"])
    for pages, kind in documents:
        rows = {
            "page,starts_document": [(last + 1 + page, int(not page)) for page in range(pages)],
            "from,to": [(last + 1, last + pages)],
            "pages": [(f"{last + 1}-{last + pages}",)],
        }
        writer.writerows(("b.pdf", *row, as_text(kind)) for row in rows[form])
        spans.append((last + 1, last := last + pages, kind))
    assert load(text.getvalue(), encoding) == {"b.pdf": spans}
