import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docseam.corpus.labels import as_text, read_labels
from docseam.errors import CheckFailed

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
        return read_labels(folder / "labels.csv")

    return load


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
        ("", "no header row with the columns file and page"),
        ("bestand,pagina\nb.pdf,1", "no header row"),
        (HEADER, "labels no pages"),
        ("file,page\nb.pdf,1", "needs a column starts_document, a column type, or both"),
        ("file,page,start_document,type\nb.pdf,1,1,a", "'start_document' looks like 'starts_document'"),
        (HEADER + ",1,1,a", "line 2: the file name is empty"),
        (HEADER + "b.pdf,0,1,a", "line 2: page '0' is not a whole number from 1 up"),
        (HEADER + "\nb.pdf,1-3,1,a", "line 3: page '1-3' is not"),
        (HEADER + "b.pdf,1,1,a\nB.pdf,1,0,a", "line 3: page 1 of b.pdf is also on line 2"),
        (HEADER + "b.pdf,1,1,a\nb.pdf,3,0,a", "line 3: b.pdf has a row for page 3 but none for page 2"),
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


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_is_not_guessed_at(load, encoding, line):
    with pytest.raises(CheckFailed, match=f"line {line}: .*save it as 'CSV UTF-8'"):
        load(PLAIN, encoding)


names = st.text("aeknrtéëüßñç€-=;,'\" 019", min_size=1, max_size=12).map(lambda name: " ".join(name.split()))


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 3), names), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_documents_come_back_as_they_were_written(load, documents, separator, encoding):
    writer, spans, last = csv.writer(text := io.StringIO(), delimiter=separator), [], 0
    writer.writerow(HEADER.strip().split(","))
    for pages, kind in documents:
        writer.writerows(("b.pdf", last + 1 + page, int(not page), as_text(kind)) for page in range(pages))
        spans.append((last + 1, last := last + pages, kind))
    assert load(text.getvalue(), encoding) == {"b.pdf": spans}
