"""The forecast on an archive: made-up pages whose keywords are known, then the command on the demo's workspace."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pymupdf
import pytest
from support import copy_workspace, docseam, json_lines

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.errors import UsageError
from docseam.forecast.archive import falls_at, forecast_archive
from docseam.forecast.classifier import CrossValidated, Recipe, estimate, typed_pages
from docseam.forecast.counting import compare_countings
from docseam.forecast.scans import with_good_layer, word_error_rate
from docseam.forecast.study import Study
from docseam.forecast.summary import as_text, counting_section, forecast_section
from docseam.ocr.engine import Word
from docseam.pages.page import Line, Page
from docseam.pages.table import to_table
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace

RECIPE = Recipe(words=500, min_documents=2, c=1.0, seed=0)


def page_of(text, words=()):
    return Page((Line(text, 0, 0, 1, 1, words=words),), np.zeros((90, 60, 3), np.uint8), 595, 842, ocr=bool(words))


def pages_of(types, keywords):
    """Thirty documents of each type, in near-duplicate pairs. A type's pages all have its own keywords."""
    names = [f"{kind}-{number}" for kind in range(types) for number in range(30)]
    documents = pd.DataFrame({"id": names, "content": names, "path": "", "type": [name[0] for name in names]})
    documents["cluster"] = documents.index // 2
    documents["partition"] = np.resize(np.repeat(["train", "validation", "test"], 2), len(names))
    texts = ["the page " + " ".join(f"key{kind}x{word}" for word in range(keywords)) for kind in documents["type"]]
    table = to_table([page_of(text) for text in texts]).append_column("document", pa.array(names))
    return typed_pages(Corpus(documents, table.append_column("version", pa.repeat(ORIGINAL, len(names)))), 0)


def forecast_of(pages):
    return forecast_archive(CrossValidated(pages, RECIPE), pages, pages[:0], {}, 0)


def test_test_documents_stay_unseen_and_near_duplicates_share_a_fold():
    pages = pages_of(3, 4)
    assert len(pages) == 60 and not (pages["cluster"] % 3 == 2).any()
    assert (pages.groupby("cluster")["fold"].nunique() == 1).all()
    assert (pages.groupby("fold")["type"].nunique() == 3).all()


def test_a_page_is_never_typed_by_a_fit_that_saw_it():
    pages = pages_of(2, 0)
    pages[ORIGINAL] = [page_of(f"the page only{cluster}") for cluster in pages["cluster"]]
    classifier = CrossValidated(pages, RECIPE)
    assert classifier.right(pages, classifier.count(pages[ORIGINAL])).mean() == 0.5


@pytest.mark.parametrize("types", [2, 4])
def test_more_keywords_are_found_and_put_off_the_fall(types):
    few, many = forecast_of(pages_of(types, 3)), forecast_of(pages_of(types, 20))
    assert (few["keywords"], many["keywords"]) == (6, 40)
    assert few["accuracy"] == 1 and few["curve"][-1]["measured"] == pytest.approx(1 / types)
    for curve in ("measured", "forecast"):
        assert few["falls_at"][curve] < many["falls_at"][curve]
    assert many["mean_gap"]["forecast"] < 0.1 < many["mean_gap"]["paper"]


def test_an_archive_without_text_layers_still_gets_its_curves():
    section = forecast_section(forecast_of(pages_of(2, 3)))
    assert "could not be measured" in as_text(section) and "<svg" in section.figure


def test_one_type_is_refused():
    with pytest.raises(UsageError, match="two types"):
        pages_of(1, 3)


def test_where_a_curve_starts_to_fall():
    rates = np.array([0, 0.5, 1])
    assert falls_at(rates, np.array([0.9, 0.9, 0.8])) == 0.55
    assert falls_at(rates, np.array([0.9, 0.9, 0.9])) is None


def test_near_duplicates_do_not_narrow_an_interval():
    values, pages = np.array([0.0, 1.0] * 50), pd.DataFrame({"cluster": range(100)})
    assert estimate("x", values, pages) == {"x": 0.5, "x_ci": pytest.approx(0.098, abs=0.001)}
    assert estimate("x", np.tile(values, 3), pd.concat([pages] * 3)) == estimate("x", values, pages)


def test_a_sample_without_errors_still_has_an_interval():
    assert estimate("x", np.ones(30, bool), pd.DataFrame({"cluster": range(30)})) == {"x": 1, "x_ci": 0.1}


def test_word_errors_ignore_order_and_case_but_not_repeats():
    assert word_error_rate(page_of("Pay the fee, the rest"), page_of("rest fee PAY the tbe extra")) == 0.2


def test_a_layer_over_a_scan_is_not_a_good_one(tmp_path):
    with pymupdf.open() as document:
        for scan in (True, False, False, False, False):
            page = document.new_page()
            if scan:
                picture = pymupdf.Pixmap(pymupdf.csGRAY, 8, 8, bytes(64), False)
                page.insert_image(page.rect, pixmap=picture, keep_proportion=False)
        document.save(tmp_path / "a.pdf", no_new_id=True)
    full = page_of("word " * 50)
    read = [full, replace(full, ocr=True), page_of("a stamp"), full, full]
    pages = pd.DataFrame({"path": "a.pdf", "number": range(5), ORIGINAL: read})
    assert with_good_layer(pages, tmp_path, 1)["number"].tolist() == [3]


def test_the_comparison_sees_a_gain_where_alternatives_hold_the_keyword():
    pages = pages_of(2, 3)
    poor = [page_of("kev", (Word("kev", 0, 1, 0.5, ((f"key{kind}x0", 0.4),)),)) for kind in pages["type"]]
    comparison = compare_countings(pages, pages, {"fax": poor}, RECIPE)
    rows = {row["scan"]: row for row in comparison["accuracy"]}
    assert [rows["fax"][name]["gain"] for name in ("confidence", "alternatives")] == [0, 0.5]
    assert rows["as filed"]["alternatives"] == rows["as filed"]["words"]
    assert "+50.00 ±" in as_text(counting_section(comparison))


def test_the_forecast_needs_a_trained_workspace(tmp_path):
    with pytest.raises(UsageError, match="docseam train"):
        Study(Workspace(tmp_path), 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_command_measures_the_engine_logs_and_reports(workspace, tmp_path):
    root = copy_workspace(workspace, tmp_path / "moved")
    options = ["--pages", 1, "--engine", "ppocr", "--plot", tmp_path / "curves.svg", "--json"]
    (result,) = json_lines(docseam("forecast", "--workspace", root, *options))
    assert "as words are lost" in (tmp_path / "curves.svg").read_text()
    assert result == read_json(root / "reports/forecast.json")
    readings = {(row["budget"], row["scan"]): row for row in result["readings"]}
    whole, glance = readings["whole", "office"], readings["glance", "office"]
    assert whole["word_error_rate"] < 0.15 < glance["word_error_rate"]
    assert set(readings) == set(product(["whole", "glance"], ["office", "75 dpi", "fax", "noise"]))
    assert readings["glance", "noise"]["doubt"] > glance["doubt"]
    with closing(sqlite3.connect(root / "mlruns/mlflow.db")) as store:
        logged = dict(store.execute("SELECT key, value FROM metrics WHERE key LIKE 'forecast/%'"))
    assert logged["forecast/keywords"] == result["keywords"]
    assert logged["forecast/ppocr_whole_office/word_error_rate"] == whole["word_error_rate"]
    assert list((root / "mlruns").rglob("forecast.svg"))
    report = (root / "reports/report.html").read_text()
    assert "What OCR errors cost" in report and "ppocr, glance, fax" in report and "gate failed" not in report
