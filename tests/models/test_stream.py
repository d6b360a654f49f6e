import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from fitting import corpus_of, stream_of
from hypothesis import given, settings
from hypothesis import strategies as st
from writing import BLANK, PAPER, TYPES, document, page_of, varied_files

from docseam.models.general.network import network_odds
from docseam.models.model import GENERAL_FOLDER, UNKNOWN, load_model
from docseam.models.seams.description import describe_all
from docseam.models.seams.pairs import feature_rows
from docseam.models.seams.terms import terms_of
from docseam.models.stream.features import TypedPages, cut_features
from docseam.models.stream.habits import LONGEST, Habits
from docseam.models.stream.naming import Naming
from docseam.pages.page import Line, Page
from docseam.training.seam_network import Schedule


def train(folder, labels, count):
    """`labels` maps the kind of document to the type that it is labelled with."""
    made = {f"{kind}{seed}": (label, document(kind, seed)) for kind, label in labels.items() for seed in range(count)}
    corpus = corpus_of(made)
    return stream_of(corpus, corpus.documents, folder)


def split(model, documents):
    """Whether the cuts are right, the types, and the verdict."""
    [verdict] = model.decide([model.encode([page for pages in documents for page in pages])])
    right = verdict.starts.tolist() == np.cumsum([0, *map(len, documents[:-1])]).tolist()
    return right, [model.card.type_name(kind) for kind in verdict.types], verdict


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stream")


@pytest.fixture(scope="module")
def model(folder):
    return train(folder, {kind: kind for kind in TYPES}, 12)


def test_it_cuts_between_documents_of_one_type(model):
    kinds = ["lease", "lease", "invoice", "invoice", "invoice", "minutes"]
    assert split(model, [document(kind, 100 + seed) for seed, kind in enumerate(kinds)])[:2] == (True, kinds)


def test_a_stranger_is_cut_out_called_unknown_and_flagged(model):
    right, types, verdict = split(model, [document("lease", 100), document("deed", 101), document("invoice", 102)])
    assert (right, types) == (True, ["lease", "unknown", "invoice"])
    assert model.card.calibration.flags(verdict)[1]
    best, second = verdict.likely_types.T
    assert best[[0, 2]].tolist() == verdict.types[[0, 2]].tolist()
    assert best[1] != UNKNOWN and (best != second).all()


def test_a_page_is_near_the_exemplars_of_its_own_type_only(model):
    firsts = model.encode([document(kind, 100)[0] for kind in (*model.card.types, "deed")])["page"]
    own = np.eye(len(TYPES) + 1, len(TYPES), dtype=bool)
    assert firsts["nearest"][own].min() > -2 > firsts["nearest"][~own].max()


def test_a_title_names_a_type_by_the_words_that_only_its_name_has():
    naming = Naming(["meeting_agenda", "Meeting minutes", "invoices"])

    def named(title):
        return naming(terms_of(page_of([title, *["some running text"] * 20], "").layout)).tolist()

    assert named("Minutes of the meeting") == [0.5, 3, 0]
    assert named("Your invoice") == [0, 0, 1]
    assert named("Deed of sale") == [0, 0, 0]


def test_a_doubtful_cut_is_settled_by_the_lengths_of_the_type_and_by_the_file_s_other_runs(model):
    def odds(kinds, likely_length):
        """Of the last cut, which the scorers leave even."""
        pages = TypedPages([model.encode([document(kind, 100)[0] for kind in kinds])["page"]], None)
        lengths = np.full((len(TYPES), LONGEST), 0.1)
        lengths[:, likely_length - 1] = 0.9
        scorers = SimpleNamespace(odds=lambda *_: np.array([9.0] * (len(kinds) - 1) + [0]))
        return Habits(lengths, np.array([0.4])).odds(pages, scorers)[-1]

    assert odds(["lease"] * 2, 1) > 0 > odds(["lease"] * 2, 2)
    assert odds(["lease"] * 8, 1) > odds(["lease"] * 2, 1) + 0.5
    assert odds(["invoice", "minutes"] * 3 + ["lease"] * 2, 1) < odds(["lease"] * 2, 1) - 0.5


def test_strangers_in_a_file_make_its_other_documents_less_sure(model):
    def confidence(*others):
        verdict = split(model, [document("lease", 100), *(document(kind, 101) for kind in others)])[2]
        return model.card.calibration(verdict.evidence)[0]

    assert confidence("invoice", "minutes", "invoice") > confidence("invoice", "deed", "will")


def test_a_page_s_record_does_not_depend_on_the_pages_encoded_with_it(model):
    pages = varied_files()[0]
    assert model.encode(pages).tobytes() == b"".join(model.encode([page]).tobytes() for page in pages)


def test_a_doubtful_cut_lowers_confidence(model):
    verdict = split(model, [document("lease", 100), document("invoice", 101)])[2]
    doubtful = verdict._replace(evidence=verdict.evidence * [0, 0, *[1] * (verdict.evidence.shape[1] - 2)])
    assert (model.card.calibration(doubtful.evidence) < 0.9).all()
    assert (model.card.calibration(verdict.evidence) > 0.9).all()
    assert model.card.calibration.flags(doubtful).all()


def test_blank_backs_stay_with_the_document_before_them(model):
    duplex = [[side for page in document(kind, 100) for side in (page, BLANK)] for kind in TYPES]
    assert split(model, duplex)[:2] == (True, list(TYPES))


def test_only_glanced_pages_beside_a_doubtful_cut_or_opening_a_doubtful_type_are_read_again(model):
    file = model.encode([replace(page, glanced=number != 2) for number, page in enumerate(document("lease", 101) * 2)])
    verdict = model.decide([file])[0]._replace(start_chance=np.array([1, 0, 0, 0.5, 0, 0.01]))
    assert model.doubtful(file, verdict).tolist() == [3]
    assert model.doubtful(file, verdict._replace(evidence=verdict.evidence / 100)).tolist() == [0, 3]


@pytest.mark.parametrize(
    ("labels", "count", "types"),
    [
        ({"lease": "lease"}, 8, ["lease", "lease", "unknown"]),
        ({"lease": "", "invoice": ""}, 8, ["unknown"] * 3),
        ({"lease": "lease", "invoice": "invoice", "minutes": ""}, 8, ["lease", "lease", "invoice"]),
        ({kind: kind for kind in TYPES}, 3, ["lease", "lease", "invoice"]),
    ],
    ids=["one type", "cuts only", "mixed", "three documents a type"],
)
def test_it_learns_from_any_kind_of_source(tmp_path, labels, count, types):
    model = train(tmp_path, labels, count)
    assert split(model, [document("lease", 100), document("lease", 101), document("invoice", 102)])[:2] == (True, types)
    assert model.card.calibration.review_unknown == any(labels.values())


def test_a_large_archive_also_teaches_networks_that_know_its_own_conventions(tmp_path, monkeypatch):
    monkeypatch.setattr("docseam.training.stream.cuts.NETWORK_PAGES", 0)
    monkeypatch.setattr("docseam.training.stream.network.SCHEDULE", Schedule(60, 0.002, 0.2))

    def lease(seed):
        """Here a lease has a deed as its annex, which `general` would cut off."""
        return document("lease", seed) + document("deed", seed + 50)

    made = {f"lease{seed}": ("lease", lease(seed)) for seed in range(8)}
    corpus = corpus_of(made | {f"invoice{seed}": ("invoice", document("invoice", seed)) for seed in range(8)})
    model, file = stream_of(corpus, corpus.documents, tmp_path), [lease(100), document("invoice", 101), lease(102)]
    assert split(model, file)[0] and not split(load_model(GENERAL_FOLDER), file)[0]
    records = model.encode([page for pages in file for page in pages])["page"]
    pages = TypedPages([records], model.generalist)
    odds = network_odds(model.scorers.networks, feature_rows(cut_features(pages), model.scorers.features), pages)
    assert (np.flatnonzero(odds[1:] > 0) + 1).tolist() == np.cumsum([len(own) for own in file[:-1]]).tolist()


def test_training_is_repeatable_and_keeps_no_name(model, folder, tmp_path):
    train(tmp_path, {kind: kind for kind in TYPES}, 12)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        file.name: file.read_bytes() for file in folder.iterdir()
    }
    name = document("lease", 0)[0].lines[2].text[5:-1]
    assert name not in (folder / "stream.json").read_text()
    assert "lease" in (folder / "stream.json").read_text()


@pytest.mark.parametrize(
    "footer", ["Page 2 of 5", "Pagina 2 van 5", "Seite 2 von 5", "Page 2 sur 5", "blz. 2/5", "2 / 5"]
)
def test_page_numbers_are_read_in_several_languages(footer):
    assert describe_all([page_of(["Some running text"] * 5, footer).layout])[["number", "out_of"]].item() == (2, 5)


def test_a_page_leaves_a_small_record(model):
    assert len(pickle.dumps(model.encode(document("lease", 101)))) < 3 * 4500


@pytest.mark.parametrize("name", ["stream", "stream_2", "stream_3"], ids=["format 1", "format 2", "format 3"])
def test_a_stored_model_gives_the_answers_of_the_version_that_trained_it(name):
    released = Path(__file__).parents[1] / "released" / name
    model = load_model(released / "model")
    verdicts = model.decide([model.encode(pages) for pages in varied_files()])
    for verdict, answer in zip(verdicts, json.loads((released / "answers.json").read_text()), strict=True):
        assert (verdict.starts.tolist(), verdict.types.tolist()) == (answer["starts"], answer["types"])
        assert verdict.start_chance == pytest.approx(answer["start_chance"], abs=2e-4)
        assert model.card.calibration(verdict.evidence) == pytest.approx(answer["confidence"], abs=2e-4)
        assert model.card.calibration.flags(verdict).tolist() == answer["flags"]


SHARE = st.floats(-0.2, 1.2)
ANY_LINE = st.builds(Line, st.text(max_size=40), SHARE, SHARE, SHARE, SHARE).map(
    lambda line: line._replace(right=max(line.left, line.right), bottom=max(line.top, line.bottom))
)
ANY_PAGE = st.one_of(
    st.just(BLANK),
    st.sampled_from(document("lease", 101) + document("deed", 101)),
    st.lists(ANY_LINE, max_size=6).map(lambda lines: Page(tuple(lines), PAPER, 595, 842)),
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(ANY_PAGE, min_size=1, max_size=6), min_size=1, max_size=3))
def test_any_pages_are_covered_once_whatever_files_share_the_batch(model, files):
    records = [model.encode(pages) for pages in files]
    for file, verdict in zip(records, model.decide(records), strict=True):
        [alone] = model.decide([file])
        assert verdict.starts[0] == 0 and (np.diff([*verdict.starts, len(file)]) > 0).all()
        assert not file["blank"][verdict.starts[1:]].any()
        assert ((verdict.types >= UNKNOWN) & (verdict.types < len(TYPES))).all()
        assert np.isfinite(verdict.evidence).all()
        assert verdict.start_chance == pytest.approx(alone.start_chance, abs=0.02)
