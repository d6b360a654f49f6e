"""The thesis's three metrics (3.4 to 3.6) and its protocol (5.3.2)."""

import json
import random
import runpy
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheets import SETTINGS
from support import SHARED, needs_shared

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.evaluation.metrics import ANY_TYPE, HEADLINE, Outcome, Truth
from docseam.evaluation.protocols import PROTOCOLS, THESIS, Examiner, draw_set, real_bundles
from docseam.evaluation.scores import best_model, examine, flattened
from docseam.models.model import Calibration, Card, Model, Verdict
from docseam.pages.page import Line, Page
from docseam.pages.table import to_table

quick = settings(derandomize=True, max_examples=40, database=None, deadline=None)


def verdict_of(documents, page_types=None):
    """`documents` holds each one's length and type."""
    lengths, types = map(np.array, zip(*documents, strict=True))
    own = np.repeat(types, lengths) if page_types is None else np.array(page_types)
    return Verdict(np.cumsum(lengths) - lengths, types, np.zeros((len(types), 0)), own, np.zeros(len(own)))


def summary(*files, sets=()):
    """Each file is its real documents, the answer, and perhaps the pages' own types."""
    truths = [Truth(*np.array(real).T, np.array([number])) for number, (real, *_) in enumerate(files)]
    return Outcome(truths, [verdict_of(*answer) for _, *answer in files], Calibration(), sets=sets).summary()


def headline(scores):
    return [scores.get(name) for name in HEADLINE]


REAL = [(2, 0), (3, 1), (1, 2), (2, 0)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((REAL,), (1, 1, 1)),
        (([(2, 0), (4, 1), (2, 0)],), (6 / 7, 7 / 8, 2 / 4)),
        (([(2, 0), (1, 1), (2, 1), (1, 2), (2, 0)],), (6 / 7, 1, 3 / 4)),
        (([(3, 0), (2, 1), (1, 2), (2, 0)],), (5 / 7, 7 / 8, 2 / 4)),
        (([(2, 0), (3, 2), (1, 2), (2, 0)],), (1, 5 / 8, 3 / 4)),
        ((REAL, [0, 0, 1, 2, 1, 2, 0, 0]), (1, 7 / 8, 1)),
        (([(8, 0)],), (4 / 7, 4 / 8, 0)),
    ],
    ids=["right", "cut missed", "cut too many", "cut moved", "wrong type", "one page outvoted", "no cuts"],
)
def test_the_three_equations_by_hand(answer, expected):
    assert headline(summary((REAL, *answer))) == pytest.approx(expected, abs=1e-5)


def test_the_further_metrics_by_hand():
    scores = summary((REAL, [(2, 0), (4, 1), (2, 0)]))
    assert (scores["flawless_files"], scores["boundary_f1"]) == (0, 0.8)
    assert scores["panoptic_quality"] == pytest.approx((1 + 3 / 4 + 1) / 3.5, abs=1e-5)


def test_each_file_counts_the_same_however_long():
    assert headline(summary(([(1, 0)], [(1, 0)]), ([(1, 0)] * 50, [(50, 1)]))) == [0.5, 0.5, 0.5]


def test_cut_only_labels_judge_the_cuts_alone():
    assert headline(summary(([(2, ANY_TYPE), (1, ANY_TYPE)], [(2, 0), (1, 1)]))) == [1, None, 1]


def test_mean_and_deviation_are_of_the_sets_means():
    right, wrong = ([(1, 0)], [(1, 0)]), ([(1, 0)], [(1, 1)])
    scores = summary(right, wrong, right, sets=[0, 0, 1])
    assert (scores["document_accuracy"], scores["document_accuracy_sd"]) == (0.75, 0.25)


def random_documents(pages, rng):
    edges = [0, *(page for page in range(1, pages) if rng.random() < 0.6), pages]
    return [(end - start, rng.randrange(2)) for start, end in pairwise(edges)]


@needs_shared
@pytest.mark.parametrize("typed", [True, False])
def test_the_metrics_agree_with_the_outside_check(tmp_path, typed):
    rng, files, labels, answers = random.Random(0), [], ["file,page,starts_document,type"], []
    for name in range(200):
        pages = rng.randint(1, 8)
        real, given = random_documents(pages, rng), random_documents(pages, rng)
        files.append(([(length, kind if typed else ANY_TYPE) for length, kind in real], given))
        rows = [f"{int(not page)},{kind if typed else ''}" for length, kind in real for page in range(length)]
        labels += [f"{name},{page},{row}" for page, row in enumerate(rows, 1)]
        ends = np.cumsum([length for length, _ in given]).tolist()
        documents = [
            {"first_page": end - length + 1, "last_page": end, "type": str(kind)}
            for (length, kind), end in zip(given, ends, strict=True)
        ]
        answers.append(json.dumps({"file": str(name), "documents": documents}))
    (tmp_path / "labels").write_text("\n".join(labels))
    (tmp_path / "answers").write_text("\n".join(answers))
    theirs = runpy.run_path(SHARED / "tools" / "bundles.py")["score"](tmp_path / "labels", tmp_path / "answers")
    ours = {name: 100 * value for name, value in summary(*files).items()}
    expected = [theirs.get(name) for name in ("split", "type", "documents", "flawless")]
    assert [*headline(ours), ours["flawless_files"]] == pytest.approx(expected, abs=0.051)


@quick
@given(st.lists(st.integers(1, 12), min_size=1, max_size=16), st.sampled_from([0, 0.4]), st.integers(0, 99))
def test_a_set_uses_no_document_twice_and_keeps_types_apart(sizes, same_type, seed):
    types = [str(kind) for kind, size in enumerate(sizes) for _ in range(size)]
    files = draw_set(types, types, same_type, random.Random(seed))
    used = [index for file in files for index in file]
    assert files and len(used) == len(set(used)) and all(0 < len(file) <= 10 for file in files)
    for kinds in ([types[index] for index in file] for file in files if not same_type):
        assert len(set(kinds)) == min(10, len(sizes))
        assert len(sizes) == 1 or all(first != second for first, second in pairwise(kinds))


def test_a_set_has_at_most_a_hundred_files():
    types = list("abcdefghij") * 120
    assert list(map(len, draw_set(types, types, 0, random.Random(0)))) == [10] * 100


def test_a_run_of_one_type_keeps_to_one_issuer():
    types, groups = list("abcdefghijkl") * 40, [str(number // 12 % 2) for number in range(480)]
    pairs = [pair for file in draw_set(types, groups, 0.4, random.Random(0))[:15] for pair in pairwise(file)]
    runs = [groups[first] == groups[second] for first, second in pairs if types[first] == types[second]]
    assert all(runs) and 0.25 < len(runs) / len(pairs) < 0.55


def test_real_bundles_are_put_together_again_once_each():
    documents = pd.DataFrame({"bundle": ["x", "", "y", "x", "x", "x"], "first_page": [3, 1, 1, 1, 3, 1]})
    assert real_bundles(documents) == [[3, 0], [2]]


class ByFirstWord(Model):
    """Takes a page's type from its text, and cuts where the type changes."""

    record, encoded = np.dtype(int), 0

    def _encode(self, pages, records):
        self.encoded += len(pages)
        records[:] = [self.card.types.index(page.text) for page in pages]

    def _decide(self, files):
        runs = [np.split(file, np.flatnonzero(np.diff(file)) + 1) for file in files]
        return [verdict_of([(len(run), run[0]) for run in file]) for file in runs]


TYPES = tuple(f"type{letter}" for letter in "abcdefghijkl")


def examined(copies):
    """A model, and a corpus with so many two-page documents of each type."""
    documents = pd.DataFrame(
        {"id": list(map(str, range(12 * copies))), "type": TYPES * copies, "group": "", "pages": 2}
    )
    rows = documents.loc[documents.index.repeat(2)]
    table = to_table([Page((Line(kind, 0, 0, 1, 1),), np.zeros((90, 60, 3), np.uint8), 1, 1) for kind in rows["type"]])
    table = table.append_column("document", [rows["id"].tolist()]).append_column("version", [[ORIGINAL] * len(rows)])
    return ByFirstWord(Card("svm", TYPES, SETTINGS)), Corpus(documents, table)


def test_a_protocol_with_nothing_to_test_has_no_scores():
    model, corpus = examined(1)
    scores = flattened(examine(Examiner(model, corpus), corpus.documents, 5, 0))
    assert scores["document_accuracy"] == 1 and not [key for key in scores if "/" in key]
    assert headline(summary(([(1, 0)], [(1, 0)]))) == [None, 1, 1]  # one page has no seam


def test_a_flawless_score_is_as_uncertain_as_its_documents_are_few():
    margins = [summary(*[([(2, 0)], [(2, 0)])] * files)["document_accuracy_ci"] for files in (1, 10, 300)]
    assert margins == pytest.approx([1, 0.2589, 0.0099], abs=1e-4)


def test_a_model_is_scored_under_the_new_names_of_its_types():
    model, corpus = examined(1)
    names = {"typea": "merged", "typeb": "merged", "typec": "typed", "typed": "typec"}
    documents = corpus.documents.assign(type=corpus.documents["type"].replace(names))
    for told, expected in ((names, 1), (None, 8 / 12)):
        scores = Examiner(model, corpus, told).on_files(documents, [range(12)]).summary()
        assert headline(scores) == pytest.approx([1, expected, expected], abs=1e-5)


def test_the_best_model_is_chosen_on_all_protocols():
    def scores(different, same):
        return {"validation": {"document_accuracy": different, "same_type/document_accuracy": same}}

    assert best_model({"svm": scores(0.97, 0.42), "rnn-1": scores(0.95, 0.9)}) == "rnn-1"
    assert best_model({"svm": scores(1, 1), "stream": scores(1, 1), "rnn-1": scores(1, 1)}) == "stream"


def test_the_examiner_encodes_each_page_once_and_runs_of_one_type_are_harder():
    model, corpus = examined(3)
    examiner, documents = Examiner(model, corpus), corpus.documents
    outcomes = {name: examiner.by_protocol(documents, protocol, 20, 0) for name, protocol in PROTOCOLS.items()}
    assert headline(outcomes[THESIS].summary()) == [1, 1, 1] and len(set(outcomes[THESIS].sets)) == 20
    split, page, document = headline(outcomes["same_type"].summary())
    assert document < split < page == 1
    assert outcomes["rescanned"] is None and model.encoded == 72
