"""Floors on real documents, a little under what the models get, so that a fall in accuracy fails a test."""

import pandas as pd
import pymupdf
import pytest
from fitting import READING, corpus_of, stream_of
from support import SHARED, needs_shared

from docseam.evaluation.protocols import PROTOCOLS, Examiner
from docseam.models.model import GENERAL_FOLDER, load_model
from docseam.pages.reader import read_page

pytestmark = needs_shared
EACH = 10  # documents of a type


@pytest.fixture(scope="module")
def corpus():
    """Short digital documents, which are quick to read. `general` has not learnt from any of them."""
    archive = SHARED / "data/archive"
    rows = pd.read_csv(archive / "manifest.csv").query("scanned == 0 and pages <= 4").sort_values("path")
    rows = rows[rows.groupby("type")["path"].transform("size") >= EACH].groupby("type").head(EACH)
    return corpus_of(
        {
            row.path: (row.type, [read_page(page, READING, whole=False) for page in pymupdf.open(archive / row.path)])
            for row in rows.itertuples()
        }
    )


def test_general_cuts_real_documents_and_is_right_where_it_raises_no_flag(corpus):
    untyped = corpus.documents.assign(type="")
    files = [list(range(first, min(first + 7, len(untyped)))) for first in range(0, len(untyped), 7)]  # mostly one type
    scores = Examiner(load_model(GENERAL_FOLDER), corpus).on_files(untyped, files).summary()
    assert scores["document_accuracy"] > 0.91
    # Some of these files hold attachments with titles of their own, which it cuts off with confidence.
    assert scores["unflagged"] > 0.8 and scores["unflagged_right"] > 0.87


def test_stream_cuts_and_names_real_documents_from_five_of_a_type(corpus, tmp_path):
    model = stream_of(corpus, corpus.documents[::2], tmp_path)
    scores = Examiner(model, corpus).by_protocol(corpus.documents[1::2], PROTOCOLS["same_type"], 3, 0).summary()
    assert scores["split_accuracy"] > 0.95 and scores["document_accuracy"] > 0.85
