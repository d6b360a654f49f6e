"""`docseam bench`, at sizes far too small to time anything."""

import json
from dataclasses import replace
from shutil import copytree

import numpy as np
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from printing import PRINTED, needs_tesseract, printed_page
from support import docseam, json_lines

from docseam.bench.boxes import word_boxes
from docseam.bench.figures import Unavailable
from docseam.bench.inputs import DIGITAL, SCANNED, Supply
from docseam.bench.learning import accuracy, retraining
from docseam.bench.machine import run_python
from docseam.bench.ocr import THESIS_DOCTR, bench_ocr, spread
from docseam.bench.scoring import overlaps, score
from docseam.bench.truth import read_sheets
from docseam.demo.archive import write_dossier
from docseam.errors import DocseamError, UsageError
from docseam.models.model import read_card
from docseam.ocr.boxed import BoxedWord
from docseam.ocr.engine import load_engine
from docseam.ocr.names import settings_named
from docseam.pages.page import ReadSettings
from docseam.runtime.workers import Workers

PAGE, WORDS = printed_page()
TRUTH = [BoxedWord(word["text"], tuple(word["box"])) for word in WORDS]


def benchmark(folder, picture, label, content):
    for name in (picture, label):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(PAGE).save(folder / picture)
    (folder / label).write_text(content)
    return folder


@pytest.fixture
def funsd(tmp_path):
    form = [{"words": [*WORDS, {"text": "", "box": [0, 0, 9, 9]}]}]
    return benchmark(tmp_path / "funsd", "images/a.png", "annotations/a.json", json.dumps({"form": form}))


@pytest.fixture
def sroie(tmp_path):
    rows = [f"0,0,9,0,9,9,0,9,{line.upper().replace(' ', ', ')}\n" for line in PRINTED]
    return benchmark(tmp_path / "sroie", "a.jpg", "a.csv", "".join(rows))


@pytest.fixture
def inputs(tmp_path):
    """Two digital pages around a scan, and a file that cannot be read."""
    Image.fromarray(PAGE).save(tmp_path / "scan.png")
    (folder := tmp_path / "inputs").mkdir()
    (folder / "broken.pdf").write_text("no PDF")
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), ["first", *PRINTED * 2])
        document.new_page().insert_image((0, 0, 595, 297), filename=tmp_path / "scan.png")
        document.new_page().insert_text((72, 72), ["second", *PRINTED * 2])
        document.save(folder / "mixed.pdf")
    return folder


def test_a_word_needs_both_its_place_and_its_exact_text():
    truth = [BoxedWord(text, (20 * at, 0, 20 * at + 10, 10)) for at, text in enumerate(["One", "two", "six", "ten,"])]
    found = [
        BoxedWord("One", (0, 0, 10, 20)),  # an overlap of just one half
        BoxedWord("One", (0, 0, 10, 20)),  # but it counts once
        BoxedWord("Two", truth[1].box),
        BoxedWord("six", (44, 0, 54, 10)),
        BoxedWord("tan,", truth[3].box),
    ]
    assert score(truth, found) == {"recall": 1 / 4, "precision": 1 / 5, "position_free_recall": 3 / 4}
    assert set(score(truth, []).values()) == {0}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 5), st.integers(-9, 9)), min_size=1, unique=True))
def test_scores_are_those_of_doctr_which_the_thesis_used(words):
    from doctr.utils.metrics import OCRMetric

    truth = [BoxedWord("a", (60 * at, 0, 60 * at + 20, 10)) for at in range(5)]
    found = [BoxedWord(text, (60 * at + shift, 0, 60 * at + 20, 10 + shift)) for text, at, shift in words]
    found = list({word.box[2:]: word for word in found if word.box[3] >= 10}.values()) or truth  # no ties
    metric = OCRMetric(iou_thresh=0.5)
    sides = truth, found
    metric.update(
        *(np.array([word.box for word in side], float) for side in sides),
        *([word.text for word in side] for side in sides),
    )
    recall, precision, _ = metric.summary()
    scores = score(truth, found)
    assert (scores["recall"], scores["precision"]) == pytest.approx((recall["raw"], precision["raw"]))


@pytest.mark.parametrize("page", [PAGE, 255 - PAGE], ids=["plain", "inverse"])
def test_word_boxes_fit_the_print(page):
    found = [word for line in load_engine(settings_named("ppocr")).read(page) for word in word_boxes(page, line)]
    assert overlaps(TRUTH, found).max(axis=1).min() > 0.65


def test_layouts(funsd, sroie, tmp_path):
    def quad(left, top, right, bottom):
        return {"x1": left, "y1": top, "x2": right, "y2": top + 1, "x3": right, "y3": bottom, "x4": left, "y4": bottom}

    lines = [{"words": [{"text": word.text, "quad": quad(*word.box)} for word in TRUTH]}]
    cord = benchmark(tmp_path / "cord", "image/a.png", "json/a.json", json.dumps({"valid_line": lines}))
    assert read_sheets(cord)[0].words == read_sheets(funsd)[0].words == TRUTH
    assert read_sheets(sroie)[0].words[0].text.startswith("MORTGAGE, OFFER,")
    with pytest.raises(UsageError, match="no labelled pictures"):
        read_sheets(tmp_path)
    (cord / "json" / "a.json").write_text("{}")
    with pytest.raises(UsageError, match=r"a\.json is not a FUNSD"):
        read_sheets(cord)
    assert (spread(range(10), 3), spread(range(2), 5), spread(range(2), None)) == ([0, 3, 6], [0, 1], [0, 1])


def test_bench_ocr_scores_every_available_engine(funsd):
    hardware, *lines = json_lines(docseam("bench", "ocr", funsd, "--workers", 1, "--json"))
    assert hardware["cores"] >= 1
    assert {line["engine"] for line in lines if line["status"] == "skipped"} - {"tesseract"} == set(THESIS_DOCTR)
    for engine in ("ppocr", "ppocr:f32", "rapidocr"):
        [line] = (line for line in lines if line["engine"] == engine)
        assert min(line["recall"], line["precision"], line["position_free_recall"]) > 0.8
        assert list(line["by_page"]) == ["a.png"]


def test_bench_ocr_without_word_boxes_and_with_a_wrong_engine(sroie):
    assert "\n  position-free recall 100.0 ± 0.0\n" in docseam("bench", "ocr", sroie, "--engines", "ppocr").stdout
    with pytest.raises(UsageError, match="is no engine"):
        next(bench_ocr([sroie], ["ppocr", "other"], None, None, 0, 1))


def test_bundles_are_built_from_pages_of_one_kind(inputs, tmp_path, capsys):
    reading = ReadSettings(30, 0, settings_named("ppocr"))
    with Workers(1) as workers:
        supply = Supply([inputs], reading, tmp_path, workers)
        digital, scanned = supply.bundle(DIGITAL, 5), supply.bundle(SCANNED, 2)
        with pytest.raises(Unavailable, match="no digital pages"):
            Supply([tmp_path / "scan.png"], reading, tmp_path, workers).bundle(DIGITAL, 1)
    assert [page.get_text().split()[0] for page in digital.source.open()] == ["first", "second"] * 2 + ["first"]
    pictures = [page.get_images()[0][0] for page in scanned.source.open()]
    assert len(set(pictures)) == 2  # a shared picture would be decoded only once
    assert (digital.distinct_pages, scanned.distinct_pages) == (2, 1)
    assert "broken.pdf" in capsys.readouterr().err


def test_a_run_notes_its_workers_memory_and_its_failure():
    worker = "import time; held = b'x' * 200_000_000; time.sleep(0.5)"
    run = run_python("-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {worker!r}])", watch=True)
    assert 2e8 < run.worker_bytes < run.total_bytes < 3e8
    with pytest.raises(DocseamError, match="the cause"):
        run_python("-c", "raise SystemExit('the cause')")


@needs_tesseract
@pytest.mark.slow
def test_bench_speed_runs_each_row_that_it_can(inputs, workspace, tmp_path):
    sizes = "--scan-pages 1 --rapidocr-pages 1 --digital-pages 3 --memory-pages 20 --repeats 1 --f32 --json"
    model = copytree(workspace / "data/models/stream/final", tmp_path / "model")
    card = read_card(model)
    hardware, *lines = json_lines(docseam("bench", "speed", inputs, "--model", model, *sizes.split()))
    assert read_card(model) == card
    assert [line["row"] for line in lines if line["status"] == "skipped"] == ["accuracy", "retrain"]
    figures = [line for line in lines if line["status"] == "ok"]
    assert [line["row"] for line in figures] == ["tesseract", *["rapidocr"] * 2, "digital", "start", *["memory"] * 3]
    for line in figures:
        assert line["ratio"] == pytest.approx(line["docseam"] / line["peer"], rel=0.05, abs=0.001)
    hours = 1e6 / 3600 / figures[0]["docseam"]
    assert figures[0]["core_hours_a_million_pages"] == pytest.approx(hours * hardware["cores"], rel=0.05)
    assert sorted(path.name for path in inputs.iterdir()) == ["broken.pdf", "mixed.pdf"]


def test_a_glance_is_scored_against_reading_everything(workspace, tmp_path):
    model, inputs = copytree(workspace / "data/models/stream/final", tmp_path / "model"), tmp_path / "labelled"
    truth = write_dossier(inputs / "a.pdf", documents=3, scanned=1)
    (inputs / "labels.csv").write_text(
        "file,from,to,type\n" + "".join("a.pdf,{},{},{}\n".format(*row) for row in truth)
    )
    card = read_card(model)
    replace(card, reading=replace(card.reading, glance=1)).save(model)  # too little to tell a page by
    [line] = accuracy([inputs], model, tmp_path)
    assert (line["documents"], line["peer"]) == (3, 100)
    assert line["docseam"] < 100 and line["points"] == pytest.approx(line["docseam"] - 100, abs=0.01)
    with pytest.raises(Unavailable, match="svm always reads everything"):
        next(accuracy([inputs], workspace / "data/models/svm/final", tmp_path))


def test_a_named_row_must_be_able_to_run(inputs, tmp_path):
    assert "--train" in docseam("bench", "speed", "--rows", "retrain", status=2).stderr
    assert "is no row" in docseam("bench", "speed", "--rows", "quick", status=2).stderr
    (inputs / "labels.csv").write_text("file,page,type\nmixed.pdf,1,a\n")
    with pytest.raises(UsageError, match="subfolder for each type"):
        next(retraining(inputs, [], tmp_path))
