"""The title and the date that a first page gives."""

import datetime

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheets import PROSE, SETTINGS, picture, scanned, typed

from docseam.pages.heading import heading_of
from docseam.pages.reader import look


def heading(source):
    return heading_of(*look(source, SETTINGS, whole=False), SETTINGS)


def letter(*lines, title=None, paper="a4", body=PROSE * 2):
    source = pymupdf.open().new_page(-1, *pymupdf.paper_size(paper))
    typed(["Quay Holdings Ltd", "12 Harbour Street", *lines], source, top=60, size=10)
    if title:
        typed(title, source, top=250, size=17, fontname="hebo")
    return typed(body, source, top=330, size=10)


@pytest.mark.parametrize(
    "line",
    [
        "March 14th, 2024",
        "Date: 14-MAR-24",
        "Amsterdam, 14 maart 2024",
        "Berlin, den 14. März 2024",
        "Paris, le 14 mars 2024",
        "Madrid, 14 de marzo de 2024",
        "Datum: 14.03.2024",
        "Issued 2024/03/14",
        "Sent: Thursday, 3/14/2024 4:46 PM",
        "This agreement is made on the 14th day of March, 2024, by the parties below",
    ],
)
def test_a_date_in_any_spelling(line):
    assert heading(letter(line)).date == "2024-03-14"


@pytest.mark.parametrize(
    ("lines", "paper", "date"),
    [
        (["Date: 03/04/2024", "Amount $ 12.00"], "letter", "2024-03-04"),
        (["Date: 03/04/2024"], "a4", "2024-04-03"),
        (["Due date: 25/04/2024", "Invoice date: 03/04/2024"], "letter", "2024-04-03"),
        (["Date of birth: 1 May 1980", "Period 01-01-2024 to 31-01-2024"], "a4", None),
        (["Date: 31-02-2024", "Account 12.34.56.789", "March 2024"], "a4", None),
    ],
)
def test_only_the_document_s_own_date_is_taken_and_in_the_page_s_order(lines, paper, date):
    assert heading(letter(*lines, paper=paper)).date == date


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    st.dates(datetime.date(1950, 1, 1), datetime.date(2049, 12, 31)),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%d.%m.%y"]),
)
def test_a_printed_date_is_read_back(day, spelling):
    assert heading(letter(f"Date: {day:{spelling}}")).date == day.isoformat()


@pytest.mark.parametrize(
    ("lines", "title", "expected"),
    [
        ([], ["Notice of the annual", "general meeting"], "Notice of the annual general meeting"),
        (["Subject: Moving the meter"], ["MEMORANDUM"], "Moving the meter"),
        (["Betreft: uw verhuizing"], None, "uw verhuizing"),
        (["Dear customer,"], ["CONFIDENTIAL"], None),
        (["14 March 2024"], None, None),
    ],
)
def test_the_title_is_the_subject_or_what_stands_out(lines, title, expected):
    assert heading(letter(*lines, title=title)).title == expected


def test_a_glance_reads_on_for_the_whole_title_and_the_date():
    title = "Settlement of the harbour dues for the past winter season"
    source = letter(*PROSE, *PROSE[:2], "14 March 2024", title=[title], body=PROSE * 4)
    page, image = look(scanned(picture(source, 150)), SETTINGS, whole=False)
    assert title not in page.text and "2024" not in page.text
    assert heading_of(page, image, SETTINGS) == (title, "2024-03-14")
