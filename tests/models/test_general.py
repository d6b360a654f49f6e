import re
from copy import copy

import numpy as np
import pytest
from writing import BLANK, PAPER, TYPES, document, page_of

from docseam.models.general import LONE, Generalist
from docseam.models.general.features import general_features
from docseam.models.model import GENERAL_FOLDER, UNKNOWN, load_model
from docseam.models.seams.pairs import Pages, feature_rows
from docseam.pages.page import Line, Page


@pytest.fixture(scope="module")
def model():
    return load_model(GENERAL_FOLDER)


def test_it_cuts_letters_and_flags_none_for_having_no_type(model):
    documents = [[*document(kind, seed), BLANK] for seed, kind in enumerate(TYPES)]
    [verdict] = model.decide([model.encode([page for pages in documents for page in pages])])
    assert verdict.starts.tolist() == np.cumsum([0, *map(len, documents[:-1])]).tolist()
    assert (verdict.types == UNKNOWN).all() and not model.card.calibration.flags(verdict).any()


def test_a_slip_sheet_starts_its_exhibit(model):
    slip = Page((Line("EXHIBIT A", 0.4, 0.45, 0.6, 0.48),), PAPER, 595, 842)
    [verdict] = model.decide([model.encode([*document("lease", 2), slip, *document("deed", 1)])])
    assert verdict.starts.tolist() == [0, 3]


def test_another_document_is_likelier_to_be_filed_apart_than_an_exhibit(model):
    exhibit = page_of(["EXHIBIT A", "Description of the premises", *["lot 4 of block 7, with all its buildings"] * 9])
    pages = Pages([model.encode([*document("lease", 2), exhibit, *document("deed", 1)])["page"]])
    apart = model.generalist.odds_apart(pages, feature_rows(general_features(pages), model.generalist.features))
    inside, before_exhibit, before_deed = apart[[1, 3, 4]]
    assert inside < 0 < before_deed and inside < before_exhibit < before_deed


def test_a_file_gets_the_same_answer_alone_as_among_others(model):
    files = [
        model.encode(pages) for pages in ([BLANK], document("lease", 2) * 9, [page_of(["x"])], document("deed", 1))
    ]
    for file, verdict in zip(files, model.decide(files), strict=True):
        assert verdict.start_chance == pytest.approx(model.decide([file])[0].start_chance, abs=0.02)


def test_a_cut_needs_more_evidence_where_no_other_cut_is_near(model):
    pages = document("lease", 2)
    others = [page for seed, kind in enumerate(TYPES) for page in document(kind, seed)]
    lenient = copy(model.generalist)
    lenient.arrays = {name: own for name, own in lenient.arrays.items() if name != LONE}
    alone, bundled = (Pages([model.encode(file)["page"]]) for file in (pages, pages + others))
    assert (lenient.odds(alone) - model.generalist.odds(alone)).min() > 1
    assert lenient.odds(bundled)[: len(pages)] == pytest.approx(model.generalist.odds(bundled)[: len(pages)], abs=0.3)


def test_it_is_small_and_holds_no_number_or_address():
    assert sum(file.stat().st_size for file in GENERAL_FOLDER.iterdir()) < 20e6
    *worded, _ = Generalist.load(GENERAL_FOLDER).idfs  # the last holds the shapes of rows
    assert all(re.fullmatch(r"(?:[^\W\d_]+|0+)(?: (?:[^\W\d_]+|0+))?", term) for terms in worded for term in terms)
