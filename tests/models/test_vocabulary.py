import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docseam.models.vocabulary import COUNTINGS, Vocabulary, word_counts
from docseam.ocr.engine import Word
from docseam.pages.page import Line, Page


def page_of(*words, exact=""):
    lines = [Line(exact, 0, 0, 1, 1), Line(" ".join(word.text for word in words), 0, 0, 1, 1, words=words)]
    return Page(tuple(lines), np.zeros((90, 60, 3), np.uint8), 595, 842, ocr=bool(words))


DOUBTED = page_of(
    Word("Lnvoice", 0, 0.4, 0.5, (("Invoice", 0.25), ("lnvoice", 0.125))),
    Word("due-date:", 0.5, 0.8, 0.75),
    Word("smudge", 0.9, 1, 0.0),
    exact="Due today",
)


@pytest.mark.parametrize(
    ("counting", "expected"),
    [
        ("words", {"due": 2, "today": 1, "lnvoice": 1, "date": 1, "smudge": 1}),
        ("confidence", {"due": 1.75, "today": 1, "lnvoice": 0.5, "date": 0.75}),
        ("alternatives", {"due": 1.75, "today": 1, "lnvoice": 0.625, "date": 0.75, "invoice": 0.25}),
    ],
)
def test_each_way_to_count(counting, expected):
    assert word_counts(DOUBTED, counting) == expected


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("abÉ1-., ", min_size=1, max_size=8), max_size=10))
def test_the_ways_agree_on_text_that_is_certain(texts):
    exact = page_of(exact=" ".join(texts))
    read = page_of(*(Word(text, 0, 1, 1.0) for text in texts))
    assert all(word_counts(page, counting) == word_counts(exact) for page in (exact, read) for counting in COUNTINGS)


@pytest.mark.parametrize(("counting", "invoice"), [("words", 0), ("confidence", 0), ("alternatives", 1 / 3)])
def test_a_saved_vocabulary_counts_as_it_was_fitted(counting, invoice, tmp_path):
    Vocabulary.fit([[{"invoice": 1, "date": 1}]] * 2, 10, 2, counting).save(tmp_path)
    loaded = Vocabulary.load(tmp_path)
    assert list(loaded.terms) == ["date", "invoice"]
    (vector,) = loaded.vectors([DOUBTED])
    assert vector[1] / vector[0] == pytest.approx(invoice)


def test_words_of_few_documents_stay_out():
    documents = [[{"loan": 1, "jansen": 9}, {"jansen": 9}], [{"loan": 1}]]
    assert list(Vocabulary.fit(documents, 10, 2).terms) == ["loan"]


def test_an_unknown_way_to_count_is_refused():
    with pytest.raises(ValueError, match="guesses"):
        Vocabulary({}, "guesses")
