"""What a result says beyond the model's cuts and types: separators, stamps, faults and reasons for review."""

import numpy as np
import pymupdf
import pytest
from bundling import PROSE, WORDS, write_model
from hypothesis import given, settings
from hypothesis import strategies as st
from paper import NOTES, back, note, with_code, with_patch
from sheets import picture, scanned, typed
from support import SHARED, docseam, json_lines, needs_shared

import docseam as library
from docseam.demo.archive import write_dossier
from docseam.models.model import UNKNOWN, Calibration, Card, Verdict
from docseam.splitting.documents import documents_of
from docseam.splitting.notes import Note
from docseam.splitting.reasons import faults_of

INTAKE = SHARED / "data" / "intake"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with library.load(write_model(tmp_path_factory.mktemp("model")), workers=1) as splitter:
        yield splitter


@pytest.fixture(scope="module")
def trained(exported):
    with library.load(exported, workers=1) as splitter:
        yield splitter


def sheet(kind, *foot):
    return typed(list(foot), typed([WORDS[kind], *[PROSE[:70]] * 8]), top=815, size=9)


def saved(path, pages):
    with pymupdf.open() as pdf:
        for page in pages:
            pdf.insert_pdf(page.parent)
        pdf.save(path)
    return path


def spans(result):
    return [(document.first_page, document.last_page) for document in result.documents]


def each(result, field):
    return [getattr(document, field) for document in result.documents]


def test_separators_cut_for_certain_and_are_no_document(plain, tmp_path):
    patch, code = with_patch(typed(["PATCH T"]), "wnnw"), with_code(pymupdf.open().new_page(), "NEXT")
    pages = [code, sheet("i"), patch, scanned(back(holes=True)), sheet("i"), sheet("i"), code, code, sheet("i"), patch]
    result = plain.split(saved(tmp_path / "a.pdf", pages))
    assert spans(result) == [(1, 4), (5, 8), (9, 10)] and each(result, "type") == ["invoice"] * 3
    assert each(result, "separator_pages") == [(1, 3), (7, 8), (10,)] and each(result, "blank_pages") == [(4,), (), ()]
    assert [page for page, chance in enumerate(result.start_chance, 1) if chance == 1] == [1, 5, 9]
    assert each(plain.split(saved(tmp_path / "b.pdf", [patch, code])), "review_reasons") == [("every page is blank",)]


def test_unread_and_destroyed_pages_warn_and_flag_in_a_dry_run_and_in_read(plain, tmp_path):
    destroyed = typed()
    destroyed.parent.update_stream(destroyed.get_contents()[0], bytes(300), compress=False)
    pages = [sheet("i"), destroyed, sheet("l"), scanned(picture(note(NOTES["arabic"]))), scanned(turns=1)]
    result = plain.split(path := saved(tmp_path / "a.pdf", pages))
    assert [warning.partition(":")[0] for warning in result.warnings] == [
        "page 2 is damaged",
        "page 4 could not be read",
    ]
    assert {"page 2 is damaged", "page 4 could not be read"} <= set(sum(each(result, "review_reasons"), ()))
    assert sum(each(result, "blank_pages"), ()) == () and sum(each(result, "turned_pages"), ()) == (5,)
    [line] = json_lines(docseam("read", path, "--json", "--workers", 1))
    assert line["warnings"] == list(result.warnings) and [bool(page["text"]) for page in line["pages"]] == [
        1,
        0,
        1,
        0,
        1,
    ]


def test_a_gap_in_the_printed_numbers_flags_its_document(plain, tmp_path):
    pages = [sheet("i", "1/3"), sheet("i", "3/3"), sheet("l", "Page 1 of 2"), sheet("l", "Page 2 of 2")]
    first, second = each(plain.split(saved(tmp_path / "a.pdf", pages)), "review_reasons")
    assert first[0] == "missing page between printed pages 1 and 3" and "missing" not in str(second)


def numbered(*numbers, out_of=0):
    return [Note(number=number, out_of=out_of) if number else Note() for number in numbers]


@pytest.mark.parametrize(
    ("notes", "start", "end", "reason"),
    [
        (numbered(1, 2, out_of=3), 0, 2, "missing page after printed page 2 of 3"),
        (numbered(2, 3, out_of=3), 0, 2, "missing page before printed page 2 of 3"),
        (numbered(0, 2, 3, 5), 0, 4, "missing page between printed pages 3 and 5"),
        (
            [*numbered(1, out_of=3), Note(counts=False), *numbered(3, out_of=3)],
            0,
            3,
            "missing page between printed pages 1 and 3",
        ),
        (numbered(1, 0, 3, out_of=3), 0, 3, None),
        (numbered(1, 2, 3, 4, out_of=4), 1, 3, None),
        ([Note(), Note(latin=False)], 0, 2, "page 2 is in another script"),
    ],
)
def test_what_is_wrong_with_a_document_s_pages_is_named(notes, start, end, reason):
    assert faults_of(notes, np.zeros(len(notes), bool), start, end) == ([reason] if reason else [])


def reasons_for(chances, odds, kind=0, types=("nda", "lease"), below=0.9):
    """Of the first document, of which the model has these odds."""
    card = Card("stream", types, None, Calibration((1.0,), 0.0, below, bool(types)))
    starts = np.flatnonzero((chances := np.array([1.0, *chances])) > 0.5)
    likely = np.tile([0, 1], (len(starts), 1)) if types else None
    verdict = Verdict(starts, np.full(len(starts), kind), np.full((len(starts), 1), odds), chances * 0, chances, likely)
    first = next(documents_of(card, verdict, [Note()] * len(chances), chances < 0, 0))
    assert first.needs_review == bool(first.review_reasons) == card.calibration.flags(verdict)[0]
    return first.review_reasons


def test_a_flag_says_whether_a_cut_or_the_type_is_in_doubt():
    assert reasons_for([0.01, 0.6], 0.4) == ("doubtful cut before page 3",)
    assert reasons_for([0.4, 0.99], 0.4) == ("possible cut before page 2",)
    assert reasons_for([0.0, 1.0], 0.4) == ("type between nda and lease",)
    assert reasons_for([0.0, 1.0], 5, UNKNOWN) == ("no known type fits",)
    assert reasons_for([0.0, 1.0], 5, UNKNOWN, types=()) == ()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), max_size=4), st.floats(-6, 6), st.booleans(), st.floats(0, 1))
def test_every_flag_has_a_short_reason(chances, odds, typed_, below):
    reasons = reasons_for(chances, odds, 0 if typed_ else UNKNOWN, ("nda", "lease") if typed_ else (), below)
    assert all(len(reason) < 50 for reason in reasons)


STAMPS = {
    "fax": lambda at, total: (f"03/04/2026 10:{12 + at // 3} FROM: Harbour 555 010 0199    P.{at:02}/{total}", 72, 14),
    "bates": lambda at, total: (f"ACME-{at + 4870:06}", 470, 832),
    "named": lambda at, total: (f"Page {at} of {total}", 270, 832),
    "bare": lambda at, total: (str(at + 40), 560, 16),
}


@pytest.mark.parametrize("kind", STAMPS)
def test_a_stamp_through_the_file_changes_no_answer(trained, tmp_path, kind):
    write_dossier(tmp_path / "a.pdf", documents=6, scanned=0)
    with pymupdf.open(tmp_path / "a.pdf") as pdf:
        for at, page in enumerate(pdf, 1):
            text, *place = STAMPS[kind](at, len(pdf))
            page.insert_text(place, text, fontsize=9, fontname="cour")
        pdf.save(tmp_path / "stamped.pdf")
    bare, stamped = trained.split(tmp_path / "a.pdf"), trained.split(tmp_path / "stamped.pdf")
    for field in ("first_page", "type", "title", "date", "needs_review"):
        assert each(stamped, field) == each(bare, field)
    assert each(stamped, "confidence") == pytest.approx(each(bare, "confidence"), abs=0.03)


@needs_shared
def test_the_mailroom_s_odd_files_are_split_as_expected(trained):
    def split(name):
        return trained.split(INTAKE / name)

    def pages(result, field):
        return sum(each(result, field), ())

    six = [
        "belastingaanslag",
        *["werkgeversverklaring"] * 2,
        "hypotheekakte",
        "opstalverzekering",
        "arbeidsovereenkomst",
    ]
    for name, firsts in (("separator_patch_t.pdf", [1, 3, 5, 7, 11, 14]), ("fax_header.tiff", [1, 2, 3, 4, 7, 9])):
        result = split(name)
        assert (each(result, "first_page"), each(result, "type"), pages(result, "review_reasons")) == (firsts, six, ())
        assert pages(result, "separator_pages") == ((2, 4, 6, 10, 13) if "patch" in name else ())
    result = split("duplex_show_through.pdf")
    assert spans(result) == [(1, 2), (3, 4), (5, 8)] and pages(result, "blank_pages") == (2, 4, 6, 8)
    result = split("ocr_layer_letter_spaced.pdf")
    assert spans(result) == [(1, 1), (2, 2), (3, 5)] and each(result, "type") == [six[0], *six[2:4]]
    assert pages(split("turned_pages.pdf"), "turned_pages") == (2, 3, 5, 7, 8, 10)
    assert split("manual_duplex_uncollated.pdf").documents[0].needs_review
    for name, odd in (("non_latin_notes_called_blank.pdf", (2, 4, 6)), ("destroyed_page.pdf", (2,))):
        result = split(name)
        assert result.warnings[0].startswith("page 2 ") and not pages(result, "blank_pages")
        assert all(own.needs_review for own in result.documents for at in odd if own.first_page <= at <= own.last_page)


@needs_shared
def test_the_mailroom_s_odd_files_are_read_as_expected():
    files = ["scan_pasted_under_note.pdf", "seven_languages_scan.pdf"]
    pasted, seven = json_lines(docseam("read", *files, "--json", "--workers", 1, cwd=INTAKE))
    assert all(words in pasted["pages"][0]["text"] for words in ("Beste collega", "aanslag inkomstenbelasting"))
    assert [warning[:6] for warning in seven["warnings"]] == ["page 1", "page 2", "page 4"]
    assert [page["text"][:4] for page in seven["pages"]] == ["", "", "收入证明", "", "Zaśw", "Potv", "Maaş"]
