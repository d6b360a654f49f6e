"""Labels that are probably wrong, the learning curve and the weakest types."""

import random

import pandas as pd
import pytest

from docseam.evaluation import advice
from docseam.evaluation.advice import label_advice


def archive(sizes):
    """Each type has sixty words of its own, of which a document has fourteen among forty common ones."""
    rng, kinds = random.Random(0), [kind for kind, size in sizes.items() for _ in range(size)]
    names = [f"{kind}{number}" for number, kind in enumerate(kinds)]
    texts = [
        " ".join(
            [f"{kind}word{rng.randrange(60)}" for _ in range(14)] + [f"any{rng.randrange(300)}" for _ in range(40)]
        )
        for kind in kinds
    ]
    return pd.DataFrame({"id": names, "type": kinds, "cluster": names}), texts


@pytest.mark.parametrize("most_fitted", [3000, 80])
def test_wrong_labels_come_first_and_a_small_type_is_the_weakest(most_fitted, monkeypatch):
    monkeypatch.setattr(advice, "MOST_FITTED", most_fitted)
    documents, texts = archive({"deed": 50, "letter": 50, "slip": 50, "rare": 3, "lone": 1, "": 5})
    documents.loc[[0, 50, 100], "type"] = ["letter", "slip", "deed"]
    found = label_advice(documents, texts, 0)
    first = {doubt["id"]: doubt["likely"] for doubt in found["doubts"] if not doubt["id"].startswith("rare")}
    assert first == {"deed0": "deed", "letter50": "letter", "slip100": "slip"}
    assert "lone153" not in [doubt["id"] for doubt in found["doubts"]]
    assert {(row["type"], row["documents"]) for row in found["weakest"][:2]} == {("lone", 1), ("rare", 3)}
    least, *_, most = found["curve"]
    assert least["right"] < most["right"] and least["documents"] < 20
    assert most["documents"] == min(most_fitted, round(154 * 4 / 5))


def test_near_duplicates_do_not_vouch_for_each_others_label():
    documents, texts = archive({"deed": 30, "letter": 30})
    documents.loc[:5, ["type", "cluster"]] = ["letter", "twins"]
    texts[:6] = [texts[0]] * 6
    assert {doubt["id"] for doubt in label_advice(documents, texts, 0)["doubts"][:6]} == set(documents["id"][:6])


@pytest.mark.parametrize(
    ("sizes", "text"), [({"deed": 9, "": 9}, None), ({"a": 9, "b": 9}, ""), ({"a": 9, "b": 9}, "?")]
)
def test_there_is_no_advice_without_two_types_and_some_words(sizes, text):
    documents, texts = archive(sizes)
    assert label_advice(documents, texts if text is None else [text] * 18, 0) == {}
