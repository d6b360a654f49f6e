"""What counts as evidence for replacing a champion."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from docseam.registry import comparison


def objections(champion, challenger, types):
    shares = pd.DataFrame({"champion": champion, "challenger": challenger}, dtype=float)
    by_type = shares.groupby(np.array(types))
    old = shares[np.array(types) != "new"]
    compared = {
        "protocols": {"same_type": comparison.paired(shares)},
        "known_types": {"same_type": comparison.paired(old)} if len(old) < len(shares) else {},
        "types": by_type.mean().assign(documents=by_type.size()).to_dict("index"),
    }
    return comparison.objections(compared, 0.5)


def doubts(before, now, lost=()):
    """For an archive of which every fifth document is for testing. A letter is a document's type, and `-` is none."""
    ids = [str(number) for number in range(len(now))]
    partitions = ["train" if number % 5 else "test" for number in range(len(now))]
    documents = pd.DataFrame({"id": ids, "cluster": ids, "type": [kind.strip("-") for kind in now]})
    history = {str(number): [kind.strip("-"), "train" if number % 5 else "test"] for number, kind in enumerate(before)}
    fair, _ = comparison.fair_documents(documents.assign(partition=partitions), history)
    return comparison.doubts(documents, len(fair), history, lost)


def test_the_interval_is_the_paired_t_tests():
    champion, challenger = np.random.default_rng(0).random((2, 30))
    found = comparison.paired(pd.DataFrame({"champion": champion, "challenger": challenger}))
    expected = ttest_rel(challenger, champion).confidence_interval()
    assert [found["low"], found["high"]] == pytest.approx(list(expected), abs=1e-4)


def test_a_mishap_is_no_objection_but_a_loss_or_a_collapse_is():
    assert objections([1] * 100, [1] * 98 + [0] * 2, ["a"] * 100) == []
    assert objections([1] * 100, [1] * 99 + [0], ["a"] * 99 + ["rare"]) == []
    assert objections([1] * 8, [1] * 7 + [0], ["a"] * 8) == []
    [worse] = objections([1] * 100, [1] * 90 + [0] * 10, ["a"] * 100)
    assert "is worse on same-type files (-10.0 points" in worse
    [unsure] = objections([1] * 6, [1, 0] * 3, list("aabbcc"))
    assert "too few test documents to be sure (-50.0 points" in unsure
    [collapse] = objections([0] * 20 + [1] * 80, [1] * 97 + [0] * 3, ["a"] * 97 + ["rare"] * 3)
    assert "rare collapses from 100% to 0%" in collapse


def test_a_new_type_does_not_make_up_for_a_loss_on_the_others():
    types, champion = ["a"] * 100 + ["new"] * 40, [1] * 100 + [0] * 40
    assert objections(champion, [0] * 4 + [1] * 136, types) == []
    [worse] = objections(champion, [0] * 30 + [1] * 110, types)
    assert "worse on the champion's types in same-type files (-30.0 points" in worse


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=5, max_size=30))
def test_a_challenger_that_loses_nothing_passes_and_one_that_loses_much_does_not(pairs):
    low, high = np.sort(pairs).T
    assert objections(low, high, ["a"] * len(pairs)) == []
    assert objections(0.6 + 0.4 * high, 0.15 * low, ["a"] * len(pairs))


def test_documents_that_the_champion_has_seen_or_that_were_relabelled_are_left_out():
    documents = pd.DataFrame(
        {"id": list("abcdef"), "cluster": list("aacdef"), "type": list("xxyxxx"), "partition": ["train"] + ["test"] * 5}
    )
    history = {"a": ["x", "train"], "c": ["x", "test"], "d": ["X", "test"], "e": ["x", "validation"]}
    fair, notes = comparison.fair_documents(documents, history)
    assert (fair["id"].tolist(), [note[0] for note in notes]) == (["d", "f"], ["2", "1"])


def test_growth_and_corrections_leave_no_doubt():
    archive = "a" * 10 + "b" * 10 + "c" * 20
    for now in (archive + "abc" * 30, archive + "d" * 10, "bcc" + archive[3:], archive.upper(), archive[:30]):
        assert doubts(archive, now) == []
    assert doubts("-" * 40, archive) == []  # types at last, for documents that had only cuts


def test_changed_labels_lost_types_and_few_documents_leave_doubt():
    archive = "a" * 5 + "b" * 5 + "cd" * 45
    assert doubts(archive, archive[:60] + "dc" * 20) == ["40 of 100 labels have changed since the champion was trained"]
    assert doubts(archive, "b" * 5 + "a" * 5 + archive[10:]) == ["most documents of a, b now have another label"]
    assert doubts(archive, "b" * 5 + archive[5:], ["a"]) == ["it lacks 1 of the champion's types (a)"]
    assert doubts(archive, archive[:45]) == ["only 9 test document(s) are fair to both, where it takes 10"]
    assert doubts("ab" * 10, "ab" * 10) == ["only 4 test document(s) are fair to both, where it takes 5"]
