"""Dedupe, partition, augment and merge."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docseam.corpus.augment import augmented, copied, plan_copies
from docseam.corpus.corpus import ORIGINAL, RESCAN, Corpus
from docseam.corpus.dedupe import dedupe, near_duplicates
from docseam.corpus.ledger import LEDGER_COLUMNS, read_ledger
from docseam.corpus.merge import merged_windows
from docseam.corpus.partition import ASIDE, PARTITIONS, extend_ledger
from docseam.models.window import PADDING
from docseam.pages.page import Line, Page

quick = settings(derandomize=True, max_examples=40, database=None, deadline=None)
SHARES = {"train": 0.6, "validation": 0.2, "test": 0.2}
NOTHING = pd.DataFrame(columns=LEDGER_COLUMNS)


def copies(*rows):
    return pd.DataFrame(
        [(name, kind, f"file{n}") for n, (name, kind) in enumerate(rows)], columns=["id", "type", "origin"]
    )


def test_a_repeated_document_is_dropped():
    kept, conflicts = dedupe(copies(("x", "deed"), ("y", "deed"), ("x", "Deed"), ("z", ""), ("z", "")))
    assert kept.values.tolist() == [["x", "deed", "file0"], ["y", "deed", "file1"], ["z", "", "file3"]]
    assert conflicts.empty


def test_conflicting_labels_are_reported_and_the_most_usual_or_the_first_wins():
    rows = [("x", "letter"), ("x", "deed"), ("x", "deed"), ("y", "letter"), ("y", "deed"), ("z", ""), ("z", "deed")]
    kept, conflicts = dedupe(copies(*rows))
    assert kept["type"].tolist() == ["deed", "letter", "deed"]
    assert conflicts["origin"].tolist() == [f"file{n}" for n in range(5)]
    assert conflicts["kept"].tolist() == [False, True, False, True, False]


def prose(seed, length=200):
    return " ".join(f"w{number}" for number in random.Random(seed).choices(range(5000), k=length)) + "\n"


def near(*texts):
    return near_duplicates(texts, ["deed"] * len(texts))


def test_a_misread_or_lengthened_copy_is_a_near_duplicate():
    misread = " ".join("smudge" if place % 25 == 0 else word for place, word in enumerate(prose(0).split()))
    assert near(prose(0), prose(1), misread.upper(), prose(1) + prose(2, 100), prose(3)) == [(0, 2), (1, 3)]


@pytest.mark.parametrize("count", [2, 3, 30])
def test_a_shared_blank_or_boilerplate_page_makes_no_duplicates(count):
    assert near(*(prose(seed) + "This page is left blank\n" + prose("terms", 400) for seed in range(count))) == []


def test_filled_in_templates_are_not_duplicates_but_a_copy_of_one_is():
    forms = [prose("form", 1000) + prose(seed, 20) for seed in range(12)]
    assert near(*forms, forms[5]) == [(5, 12)]


def test_any_number_of_documents_with_one_text_stay_together():
    assert near(*[prose(0)] * 15, prose(1)) == [(0, number) for number in range(1, 15)]


def test_documents_without_text_are_not_duplicates():
    assert near("", "", "1", "two words") == []


def placed(ledger):
    return dict(zip(ledger["id"], ledger["partition"], strict=True))


@quick
@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=80), st.integers(1, 30), st.integers(0, 9))
def test_each_type_is_divided_60_20_20_however_it_arrives(kinds, step, seed):
    types, ledger = {f"d{number}": kind for number, kind in enumerate(kinds)}, NOTHING
    for size in range(step, len(types) + step, step):
        ledger = extend_ledger(ledger, dict(list(types.items())[:size]), [], SHARES, seed)
    counts = Counter((types[name], partition) for name, partition in placed(ledger).items())
    for kind, total in Counter(kinds).items():
        assert all(abs(counts[kind, name] - share * total) <= 1 for name, share in SHARES.items())
        assert all(counts[kind, name] for name in PARTITIONS[:total])


@quick
@given(st.lists(st.sets(st.integers(0, 24), min_size=1), min_size=2, max_size=4), st.randoms(use_true_random=False))
def test_no_document_ever_changes_partition_and_no_newcomer_leaks(archives, rng):
    pairs, ledger = [tuple(map(str, rng.sample(range(25), 2))) for _ in range(8)], NOTHING
    for present in archives:  # documents come, go, come back and are relabelled
        types, before = {str(number): rng.choice("ab") for number in present}, placed(ledger)
        seen = [pair for pair in pairs if set(pair) <= types.keys()]
        ledger = extend_ledger(ledger, types, seen, SHARES, rng.randrange(9))
        after = placed(ledger)
        assert before.items() <= after.items() and types.keys() <= after.keys()
        for pair in (pair for pair in seen if not set(pair) <= before.keys()):
            assert len({after[name] for name in pair} - {ASIDE}) <= 1


def test_a_newcomer_joins_its_like_or_is_set_aside_if_it_bridges(tmp_path):
    (path := tmp_path / "ledger.csv").write_text("id,partition,cluster\n01,train,01\n2e5,test,2e5\n")
    pairs = [("like", "2e5"), ("bridge", "01"), ("bridge", "tail"), ("tail", "2e5")]
    types = dict.fromkeys(["01", "2e5", "like", "bridge", "tail"], "deed")
    ledger = extend_ledger(read_ledger(path), types, pairs, SHARES, 0)
    assert placed(ledger) == {"01": "train", "2e5": "test", "like": "test", "bridge": ASIDE, "tail": ASIDE}


def test_the_seed_decides_the_partition_and_the_order_of_files_does_not():
    def divided(names, seed):
        return placed(extend_ledger(NOTHING, dict.fromkeys(names, "deed"), [], SHARES, seed))

    assert divided("abcdefghij", 0) == divided("jihgfedcba", 0) != divided("abcdefghij", 1)


def table_of(documents):
    return pd.DataFrame([(f"d{n}", *row) for n, row in enumerate(documents)], columns=["id", "type", "pages"])


archives = st.lists(st.tuples(st.sampled_from(["a", "b", "c", ""]), st.integers(1, 6)), min_size=1, max_size=12)


@quick
@given(archives, st.integers(0, 60))
def test_copies_bring_each_type_just_to_the_floor_and_are_spread_evenly(documents, floor):
    table = table_of(documents)
    table["copies"] = table["id"].map(plan_copies(table, floor)).fillna(0)
    for kind, rows in table.groupby("type"):
        if not kind or rows["pages"].sum() >= floor:
            assert not rows["copies"].any()
        else:
            assert floor <= rows["pages"] @ (rows["copies"] + 1) < floor + rows["pages"].max()
            assert np.ptp(rows["copies"]) <= 1


@quick
@given(st.integers(0, 10_000), st.sampled_from([(612, 792), (842, 595), (200, 700)]))
def test_a_copy_of_a_read_page_keeps_its_line_on_its_ink(seed, size):
    thumbnail = np.full((90, 60, 3), 255, np.uint8)
    thumbnail[33:39, 18:36] = 0
    page = Page((Line("Deed of sale and mortgage", 0.3, 33 / 90, 0.6, 39 / 90, "Times 12"),), thumbnail, *size)
    copy = copied(page, 150, np.random.default_rng(seed))
    [line], ink = copy.lines, np.argwhere(copy.thumbnail[..., 0] < 100) + 0.5
    centre = (line.top + line.bottom) / 2, (line.left + line.right) / 2
    assert np.abs(ink.mean(axis=0) / (90, 60) - centre).max() < 0.06
    assert copy.ocr and not line.font and sum(map(str.__eq__, line.text, page.text, strict=False)) >= 20


def test_a_copy_has_one_to_three_changes_within_the_limits_and_its_lines_move_with_it():
    page = np.full((400, 400, 3), 230, np.uint8)
    page[190:210, 160:240] = 30
    line = np.array([[[160, 190], [240, 190], [240, 210], [160, 210]]], float)
    counts, seen = set(), Counter()
    for seed in range(150):
        image, [moved] = augmented(page, line, np.random.default_rng(seed))
        along, centre = moved[1] - moved[0], moved.mean(axis=0)
        degrees, scale, shift = np.degrees(np.arctan2(*along[::-1])), np.hypot(*along) / 80, np.abs(centre - 200).max()
        assert image.shape == page.shape and abs(degrees) <= 5 and 0.6 <= scale < 1.001 and shift < 150.001
        x, y = centre.round().astype(int)
        assert np.median(image[y - 3 : y + 3, x - 20 : x + 20]) < 100
        paper = image[y + 18 : y + 38, x - 40 : x + 40].reshape(-1, 3)
        changes = {
            "rotate": abs(degrees) > 1e-6,
            "resize": scale < 0.99,
            "shift": shift > 0.5,
            "noise": np.ptp(paper, axis=0).any(),
            "colour": np.abs(np.median(paper, axis=0) - 230).max() > 2,
        }
        seen.update(name for name, made in changes.items() if made)
        counts.add(sum(changes.values()))
    assert counts == {1, 2, 3} and len(seen) == 5 and min(seen.values()) > 35


def merged(documents, min_windows, keep_no_cut, versions=(ORIGINAL,), **options):
    """The windows, and what each row of the corpus is."""
    table = table_of(documents)
    pages = pd.DataFrame(
        {"document": row.id, "version": version, "type": row.type, "page": page, "last": page == row.pages - 1}
        for row in table.itertuples()
        for version in versions
        for page in range(row.pages)
    )
    corpus = Corpus(table, pa.Table.from_pandas(pages))
    return merged_windows(corpus, table, min_windows, keep_no_cut, np.random.default_rng(0), **options), pages


@quick
@given(archives, st.integers(1, 80), st.sampled_from([0, 0.1, 1]))
def test_a_window_is_labelled_by_its_middle_and_keeps_documents_whole(documents, min_windows, keep_no_cut):
    windows, pages = merged(documents, min_windows, keep_no_cut)
    rows, last = np.array(windows["rows"].tolist()), pages["last"].to_numpy()
    assert len(windows) >= min_windows and rows.shape[1] == 6
    assert windows[["cut", "type"]].values.tolist() == pages.loc[rows[:, 2], ["last", "type"]].values.tolist()
    before, after = rows[:, :-1], rows[:, 1:]
    inside = (before != PADDING) & ~last[before]
    assert (after[inside] == before[inside] + 1).all()
    assert not pages["page"].to_numpy()[after[~inside & (after != PADDING)]].any()


def test_a_bundle_has_a_document_of_each_type_and_small_types_are_replenished():
    documents = [("big", 1)] * 30 + [(f"small{number}", 1) for number in range(11) for _ in range(2)]
    windows, pages = merged(documents, 12 * 30, 1)
    bundles = windows["type"].to_numpy().reshape(30, 12)
    assert all(len(set(bundle)) == 12 for bundle in bundles) and len(set(map(tuple, bundles))) == 30
    uses = Counter(rows[2] for rows in windows["rows"])
    assert [uses[row] for row in pages.index] == [1] * 30 + [15] * 22


def test_mixing_swaps_only_later_pages_within_a_type_and_copies_can_be_left_out():
    documents = [(kind, pages) for kind in ("a", "b", "") for pages in (1, 2, 3, 4)]
    windows, pages = merged(documents, 600, 1, (ORIGINAL, "copy0"), mix=0.5, copies=False)
    inner = windows[[rows[3] != PADDING for rows in windows["rows"]]].reset_index()
    before, after = (pages.loc[[rows[at] for rows in inner["rows"]]].reset_index() for at in (2, 3))
    assert inner["cut"].equals(after["page"] == 0) and inner["type"].tolist() == before["type"].tolist()
    assert set(before["version"]) == {ORIGINAL}
    swapped = ~inner["cut"] & (before["document"] != after["document"])
    assert set(zip(before["type"][swapped], after["type"][swapped], strict=True)) == {("a", "a"), ("b", "b")}


def test_a_tenth_of_the_no_cut_windows_is_kept_and_copies_are_drawn_but_not_rescans():
    windows, pages = merged([(kind, 11) for kind in "abcdefghij"], 4000, 0.1, (ORIGINAL, "copy0", RESCAN))
    assert (~windows["cut"]).sum() / (10 * windows["cut"].sum()) == pytest.approx(0.1, abs=0.01)
    assert set(pages["version"][[rows[2] for rows in windows["rows"]]]) == {ORIGINAL, "copy0"}
