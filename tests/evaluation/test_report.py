"""The training report, its private companion and the details behind them."""

import base64
import re
from contextlib import chdir
from html import unescape

import numpy as np
import pandas as pd
import pyarrow as pa
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score

from docseam.corpus.corpus import ORIGINAL
from docseam.evaluation.details import leads, macro_scores, page_table
from docseam.evaluation.metrics import Outcome, Truth
from docseam.evaluation.report.sections import Section
from docseam.evaluation.scores import mean_accuracy
from docseam.models.model import Calibration, Verdict
from docseam.pages.reader import read_page
from docseam.pages.table import to_table
from docseam.pipeline import data
from docseam.pipeline.stages import evaluate, merge, report, train_svm, train_window, vectorize
from docseam.pipeline.versioning import git
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import ParamsFile

HOSTILE = '<script>alert("$x^$")</script>'


def outcome_of(files):
    """A file is a list of pages: (really starts, real type, is given a start, given type)."""
    truths, verdicts, names = [], [], []
    for number, pages in enumerate(files):
        real, kinds, cuts, answers = map(np.array, zip(*pages, strict=True))
        starts, cuts = (np.flatnonzero([True, *flags[1:]]) for flags in (real, cuts))
        truths.append(Truth(np.diff(starts, append=len(pages)), kinds[starts], np.array([number])))
        verdicts.append(Verdict(cuts, answers[cuts], np.zeros((len(cuts), 1)), answers, np.zeros(len(pages))))
        names.append([f"{number}-{start}" for start in starts])
    return Outcome(truths, verdicts, Calibration(), names)


PAGE = st.tuples(st.booleans(), st.integers(0, 2), st.booleans(), st.integers(0, 2))


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(st.lists(PAGE, min_size=2, max_size=8), min_size=1, max_size=3))
def test_the_details_agree_with_the_headline_scores_and_with_scikit_learn(files):
    outcome = outcome_of(files)
    pages, scores = page_table(outcome), macro_scores(outcome)
    for task, rows, headline in (("cut", pages[pages["decided"]], "split_accuracy"), ("type", pages, "page_accuracy")):
        pairs = [(file[f"real_{task}"], file[f"given_{task}"]) for _, file in rows.groupby("file")]
        assert [(real == said).mean() for real, said in pairs] == pytest.approx(outcome.files[headline].tolist())
        for name, metric, side in (("recall", recall_score, 0), ("precision", precision_score, 1)):
            theirs = [metric(*pair, labels=pair[side].unique(), average="macro") for pair in pairs]
            assert scores[f"{task}_macro_{name}"] == pytest.approx(np.mean(theirs), abs=1e-5)


@pytest.mark.parametrize(("more_errors", "beyond_noise"), [(1, False), (8, True)])
def test_a_lead_is_judged_on_the_same_files(more_errors, beyond_noise):
    def missing(count):
        return {"any": outcome_of([[(True, 0, True, int(number < count))] for number in range(100)])}

    gap = leads(missing(40), missing(40 + more_errors))["any"]
    assert gap["lead"] == pytest.approx(more_errors / 100)
    assert (gap["lead"] > gap["ci"]) == beyond_noise  # each model's own interval is ten points wide


def reported(root, types, models, gate_failed=False):
    """Both pages, after the stages from vectorize on. Of twelve documents a type, the first reads like another."""
    file = ParamsFile(Workspace(root).params)
    file.values["sources"] = {"made": "."}
    file.assign([f"models={models}", "merge.min_windows=40", "window.max_epochs=2", "evaluate.sets=2"])
    params, rows, tables = file.checked(), [], []
    with chdir(root):
        for number in range(12 * len(types)):
            name, kind = f"{number:02}", number % len(types)
            with pymupdf.open() as document:
                for _ in range(1 + number % 3):
                    document.new_page().insert_textbox(
                        (50, 50, 500, 700), f"confidential subject{kind if number else 1} " * 30
                    )
                document.save(f"{name}.pdf")
                table = to_table([read_page(page, params.reading) for page in document])
            for column, value in (("document", name), ("version", ORIGINAL)):
                table = table.append_column(column, pa.repeat(value, len(table)))
            tables.append(table)
            partition = ("train", "validation", "test")[number // (4 * len(types))]
            rows.append((name, f"{name}.pdf", f"client-{name}.pdf", types[kind], name, "", 1, len(table), partition))
        columns = ["id", "path", "origin", "type", "group", "bundle", "first_page", "pages", "partition"]
        data.save_pages(pa.concat_tables(tables), data.PAGES)
        for path in (data.AUGMENTED, data.RESCANNED):
            data.save_pages(table[:0], path)
        (data.INGESTED / "made").mkdir(parents=True)
        pd.DataFrame([*rows, rows[0]], columns=columns).to_parquet(data.INGESTED / "made" / "documents.parquet")
        pd.DataFrame(rows, columns=columns).eval("cluster = id").to_parquet(data.DOCUMENTS)
        vectorize.run(params), merge.run(params)
        evaluate.corpus.cache_clear()
        scored = {}
        for name in params.model_names:
            (train_svm if name == "svm" else train_window).run(params, name)
            scored[name] = {part: evaluate.score(name, part, params) for part in evaluate.PARTITIONS}
        evaluate.save_results(scored, evaluate.time_reading(params), evaluate.advise(params), params)
        report.write_pages(params, {}, gate_failed)
        return data.REPORT.read_text("utf-8"), report.ERRORS.read_text("utf-8")


def visible(page):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split())


def test_two_models_are_compared_and_names_stay_text(tmp_path):
    added = Section(HOSTILE, [HOSTILE], {"Drift": "none"}, {"Changes": [{"Type": HOSTILE}]}, "<svg/>", "Scores fell.")
    added.save("other", tmp_path / "reports/sections")
    main, private = reported(tmp_path, [HOSTILE, "deed"], "svm,cnn-1", gate_failed=True)
    text, scores = visible(main), read_json(tmp_path / data.SCORES)
    first, second = re.search(r"(\S+) is the best of 2 models .* Lead over (\S+)", text).groups()
    lead = scores[first]["test"]["document_accuracy"] - scores[second]["test"]["document_accuracy"]
    assert mean_accuracy(scores[first]["validation"]) >= mean_accuracy(scores[second]["validation"])
    assert f"Lead over {second} {100 * lead:+.1f} points".replace("-", "−") in text.replace("-", "−")
    assert "Of 25 documents, 1 were dropped" in text
    assert text.index("A quality gate failed") < text.index("Scores fell.") < text.index("The models side by side")
    assert "Drift none" in text
    assert "It doubts 1 label:" in text
    assert f"Mostly taken for {HOSTILE} 12 92" in text
    assert re.search(r'<li><img src="data:image/jpeg[^>]+>\s*Labelled', private)
    assert f"Labelled {HOSTILE} , reads like deed" in visible(private) and "client-00.pdf" in private
    for page in (main, private):
        assert HOSTILE in visible(page)
        assert "<script" not in page
        assert all(re.match(r"data:|#|\w+\.html(#\w+)?$", link) for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    figures = "".join(base64.b64decode(code).decode() for code in re.findall(r'base64,([^"]*)', main))
    assert not re.search("confidential|client-|image/(jpeg|png)", main + figures)
    assert "client-" in private
    assert "What cnn-1 looks at" in private
    assert "Block 4" in private


def test_one_type_and_one_model(tmp_path):
    main, private = map(visible, reported(tmp_path, ["deed"], "svm"))
    assert "svm is the only model trained" in main
    assert "Lead over" not in main and "Where labels would help" not in main
    assert "deed: joined to a neighbour" in private  # the SVM cuts only where the type changes
    assert "missed cut" in private
    assert read_json(tmp_path / evaluate.PLOTS / "loss/no_network.json") == []  # `dvc plots` warns of an absent file


def test_cuts_only(tmp_path):
    main, private = map(visible, reported(tmp_path, [""], "svm,hybrid-1"))
    assert "cuts only" in main
    assert "Cuts, recall" in main
    assert "Page type" not in main
    assert "Cut: the page after" in private
    assert "Type of the page" not in private


def test_every_run_in_mlflow_has_the_report_and_none_the_private_page(workspace):
    logged = list(workspace.glob("mlruns/**/*.html"))
    assert len(logged) == len(read_json(workspace / data.REGISTERED))
    assert {path.read_bytes() for path in logged} == {(workspace / data.REPORT).read_bytes()}
    assert git(workspace, "check-ignore", str(report.ERRORS))
