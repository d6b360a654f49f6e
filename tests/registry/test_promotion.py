"""Which model is the champion: the compared, the GitHub workflow with its gates, and drift."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from pipelines import ran, tool
from scipy.stats import ttest_rel
from support import copy_workspace, docseam

from docseam.pipeline import data
from docseam.registry import comparison, drift, refs
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace

WORKFLOW = Path(__file__).parents[2] / ".github/workflows/retrain.yml"


def objections(champion, challenger, types):
    shares = pd.DataFrame({"champion": champion, "challenger": challenger}, dtype=float)
    by_type = shares.groupby(np.array(types))
    rows = by_type.mean().assign(documents=by_type.size()).to_dict("index")
    return comparison.objections({"protocols": {"same_type": comparison.paired(shares)}, "types": rows}, 0.5)


def test_the_interval_is_the_paired_t_tests():
    champion, challenger = np.random.default_rng(0).random((2, 30))
    found = comparison.paired(pd.DataFrame({"champion": champion, "challenger": challenger}))
    expected = ttest_rel(challenger, champion).confidence_interval()
    assert [found["low"], found["high"]] == pytest.approx(list(expected), abs=1e-4)


def test_only_a_loss_beyond_noise_or_a_collapse_keeps_the_champion():
    assert objections([1] * 100, [1] * 98 + [0] * 2, ["a"] * 100) == []
    assert objections([1] * 100, [1] * 99 + [0], ["a"] * 99 + ["rare"]) == []  # one document proves nothing
    [worse] = objections([1] * 100, [1] * 90 + [0] * 10, ["a"] * 100)
    assert "worse on same-type files (-10.0 points" in worse
    [collapse] = objections([0] * 20 + [1] * 80, [1] * 97 + [0] * 3, ["a"] * 97 + ["rare"] * 3)
    assert "rare collapses from 100% to 0%" in collapse


def test_documents_that_the_champion_has_seen_or_that_were_relabelled_are_left_out():
    documents = pd.DataFrame(
        {"id": list("abcdef"), "cluster": list("aacdef"), "type": list("xxyxxx"), "partition": ["train"] + ["test"] * 5}
    )
    history = {"a": ["x", "train"], "c": ["x", "test"], "d": ["X", "test"], "e": ["x", "validation"]}
    fair, notes = comparison.fair_documents(documents, history)
    assert (fair["id"].tolist(), [note[0] for note in notes]) == (["d", "f"], ["2", "1"])


def run_workflow(root, summary, names):
    """Run the named steps as GitHub would, with no variable or secret set. Returns each one's outcome."""
    job = yaml.safe_load(WORKFLOW.read_bytes())["jobs"]["retrain"]
    defaults = {key: value.split("'")[1] if "'" in value else "" for key, value in job["env"].items()}
    env = os.environ | defaults | {"GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(summary.parent)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    scripts = {step["name"].split()[0]: step["run"] for step in job["steps"] if "run" in step}
    return [
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", scripts[name]], cwd=root, env=env, capture_output=True, text=True
        )
        for name in names
    ]


def test_the_workflow_says_when_there_is_no_champion(tmp_path):
    [named] = run_workflow(tmp_path, tmp_path / "summary", ["Name"])
    assert (named.returncode, (tmp_path / "summary").read_text().splitlines()[-1]) == (0, "There is no champion yet.")
    assert "no registered model" in docseam("rollback", cwd=tmp_path, status=2).stderr


def test_a_poor_model_fails_the_workflows_gate_and_without_gates_loses_to_the_champion(first_run, tmp_path):
    root, summary = copy_workspace(first_run.root, tmp_path / "workspace"), tmp_path / "summary"
    tool(root, "git", "config", "--unset", "docseam.commit")  # as in a checkout
    poor = (root / "params.yaml").read_text().replace("words: 1500", "words: 1")
    (root / "params.yaml").write_text(poor)
    steps = run_workflow(root, summary, ["Name", "Fetch", "Validate", "Train,", "Summarise"])
    assert [step.returncode for step in steps] == [0, 0, 0, 4, 0], [step.stderr for step in steps]
    assert ran(steps[3].stderr) == ["vectorize", "train_svm", "evaluate", "register"]
    assert "below gates.min_" in steps[3].stderr and "Data Docs: file://" in steps[3].stderr
    assert "fails a gate" in (root / data.REPORT).read_text()
    written = summary.read_text()
    assert "svm (version 1): champion" in written and "svm (version 2) fails a gate" in written
    [row] = [line for line in written.splitlines() if "svm.test.document_accuracy" in line]
    assert float(row.split("|")[-2]) < -0.5

    (root / "params.yaml").write_text(poor)
    assert ran(tool(root, "dvc", "repro", "promote")) == ["promote"]
    run_workflow(root, summary, ["Summarise"])
    written = summary.read_text()
    assert "svm (version 2) is not promoted, and svm (version 1) stays the champion: it is worse" in written
    assert "collapses" in written and "document_accuracy: 1.0000 to 0." in written
    assert docseam("versions", cwd=root).stdout == "svm (version 2): not promoted\nsvm (version 1): champion\n"


def test_drift_is_reported_when_types_shift_or_more_needs_review(first_run, tmp_path):
    workspace = Workspace(copy_workspace(first_run.root, tmp_path / "workspace"))
    model, section = refs.resolve(None, workspace), workspace.reports / "sections/drift.json"

    def arrive(bundles, types, flagged):
        documents = [SimpleNamespace(type=kind, needs_review=kind in flagged, last_page=9) for kind in types]
        for _ in range(bundles):
            drift.record(workspace, model, SimpleNamespace(documents=documents))
        return drift.report(workspace)

    assert arrive(2 * drift.RECENT, "aabb", "") == []
    assert arrive(1, "cccc", "c") == []
    found = arrive(drift.RECENT, "aacc", "c")
    assert "50% of the documents in the latest 50 bundle(s) need review, against 1% of the bundles before" in found[0]
    assert [line.split(" are ")[1] for line in found[-2:]] == ["b, against 50% before.", "c, against 1% before."]
    assert read_json(section)["paragraphs"][:-1] == found
    assert arrive(drift.KEPT, "aabb", "") == []
    assert not section.exists()
