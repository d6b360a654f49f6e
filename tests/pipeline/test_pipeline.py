"""`docseam train` and the commands around it, on a small archive."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from pipelines import PER_TYPE, TYPES, ran, server, tool
from support import DOCSEAM, copy_workspace, docseam, json_lines, status_as_nobody

from docseam.errors import UsageError
from docseam.evaluation.metrics import HEADLINE
from docseam.pipeline import data
from docseam.registry import refs
from docseam.registry.client import Registry
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace


@pytest.fixture
def moved(first_run, tmp_path):
    return copy_workspace(first_run.root, tmp_path / "moved here")


@pytest.fixture(scope="module")
def pulled(first_run, tmp_path_factory):
    """A fresh clone after `dvc pull`. It has neither the source nor an MLflow store."""
    folder = tmp_path_factory.mktemp("shared")
    origin, clone = copy_workspace(first_run.root, folder / "origin"), folder / "clone"
    tool(origin, "dvc", "remote", "add", "--default", "--local", "store", folder / "remote")
    tool(origin, "dvc", "push")
    tool(folder, "git", "clone", origin, clone)
    shutil.copy(origin / ".dvc/config.local", clone / ".dvc")
    tool(clone, "dvc", "pull")
    return clone


def test_every_stage_runs_and_says_what_went_in_and_out(first_run):
    stages = yaml.safe_load((first_run.root / "dvc.yaml").read_bytes())["stages"]
    assert ran(first_run.stderr) == [name for name in stages if name not in ("link", "train_window", "train_stream")]
    assert f"dedupe: {TYPES * PER_TYPE + 1} documents in, {TYPES * PER_TYPE} out" in first_run.stderr
    assert "Champion: svm (version 1)" in first_run.stdout
    assert all(line.startswith(("[", *stages)) for line in first_run.stderr.splitlines()), "a library chatters"


def test_partitions_are_stratified_and_their_ledger_is_in_git(first_run):
    for partition, count in {"train": 6, "validation": 2, "test": 2}.items():
        manifest = pd.read_csv(first_run.root / data.PARTITIONED / partition / "manifest.csv")
        assert list(manifest) == ["path", "type", "group"]
        assert manifest["type"].value_counts().tolist() == [count] * TYPES
    kept = tool(first_run.root, "git", "ls-files").split()
    assert {"data/ledger.csv", "dvc.lock", "params.yaml", "reports/metrics.json"} <= set(kept)
    assert not [name for name in kept if name.lower().endswith((".pdf", ".parquet", "errors.html", "conflicts.csv"))]


def test_a_second_run_does_no_work_even_after_a_move(moved):
    head = tool(moved, "git", "rev-parse", "HEAD")
    done = docseam("train", "--workspace", moved)
    assert "stages are up to date" in done.stderr
    assert tool(moved, "git", "rev-parse", "HEAD") == head
    assert json.loads(tool(moved, "dvc", "status", "--json")) == {}
    assert "svm.test.document_accuracy" in tool(moved, "dvc", "metrics", "show", "--md")


def test_plain_dvc_repro_reruns_only_what_depends_on_a_changed_setting(moved):
    params = moved / "params.yaml"
    params.write_text(params.read_text().replace("keep_no_cut: 1.0", "keep_no_cut: 0.2"))
    assert ran(tool(moved, "dvc", "repro")) == ["merge"]  # the SVM learns from no windows
    assert "stages are up to date" in docseam("train", cwd=moved).stderr


def test_a_version_has_its_scores_settings_and_origin(moved):
    registry = Registry(Workspace(moved))
    [version] = registry.versions()
    run = registry.client.get_run(version.run).data
    scores = read_json(moved / data.SCORES)["svm"]
    for partition in ("train", "validation", "test"):
        for name in HEADLINE:
            assert 0.5 < run.metrics[f"{partition}/{name}"] == scores[partition][name] <= 1
    assert run.params["augment.min_pages"] == "0"
    assert version.champion
    assert (version.tags["architecture"], version.tags["git_dirty"]) == ("svm", "false")
    assert len(version.tags["test_set_hash"]) == 32
    lock = tool(moved, "git", "show", f"{version.tags['git_commit']}:dvc.lock")
    assert version.tags["dvc.data/ingested/archive"] in lock
    assert version.tags["dvc.data/documents.parquet"] in lock


def test_the_champion_of_a_moved_workspace_loads_through_pyfunc_without_docseam(first_run, tmp_path):
    root = copy_workspace(first_run.root, tmp_path / "first")
    refs.versions(Workspace(root))
    root = root.rename(tmp_path / "second")  # so that the paths in the store lead nowhere
    document = min(root.glob("data/archive/*/*.pdf"))
    docseam("export", tmp_path / "model", "--workspace", root)
    assert docseam("versions", cwd=root).stdout == "svm (version 1): champion\n"  # which mends them
    [line] = json_lines(docseam("split", document, "--model", tmp_path / "model", "--dry-run", "--json"))
    script = """import json, pathlib, sys, mlflow, pandas
sys.path = [entry for entry in sys.path if not pathlib.Path(entry, "docseam").exists()]  # as if it were not installed
model, file = mlflow.pyfunc.load_model("models:/docseam@champion"), pathlib.Path(sys.argv[1])
tables = {"path": [str(file)]}, {"content": [file.read_bytes()], "name": [str(file)]}
print(json.dumps([line for table in tables for line in model.predict(pandas.DataFrame(table))]))
assert "docseam-code-" in sys.modules["docseam"].__file__
sys.modules["mlflow.pyfunc.scoring_server.app"] = mlflow  # as under `mlflow models serve`
model.predict(pandas.DataFrame(tables[0]))"""
    env = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{root}/mlruns/mlflow.db"}
    done = subprocess.run([sys.executable, "-c", script, document], env=env, capture_output=True, text=True)
    assert json.loads(done.stdout or "[]") == [line, line], done.stderr
    assert "a served model opens no `path`" in done.stderr.splitlines()[-1]
    assert line["documents"][0]["type"] == document.parent.name
    assert not list(root.glob("mlruns/**/*.pkl"))


def test_a_clone_and_dvc_pull_reproduce_a_registered_models_scores(moved, pulled, tmp_path):
    registry, clone = Registry(Workspace(moved)), copy_workspace(pulled, tmp_path / "clone")
    [version] = registry.versions()
    tool(clone, "git", "checkout", version.tags["git_commit"], "--", "dvc.lock", "dvc.yaml", "params.yaml")
    tool(clone, "dvc", "pull")

    model = data.MODELS / "svm/final"
    assert refs.model_hash(clone / model) == version.tags["model_hash"]
    [line] = json_lines(docseam("evaluate", "data/partitions/test", "--model", model, "--json", cwd=clone))
    logged = registry.client.get_run(version.run).data.metrics
    names = [*HEADLINE, "same_type/document_accuracy", "same_type/split_accuracy", "calibration_error"]
    assert [line[name] for name in names] == [logged[f"test/{name}"] for name in names]
    assert line["same_type/document_accuracy"] < 1  # or any files would have given the same


@pytest.mark.slow
def test_the_ui_shows_the_workspaces_runs_to_its_user_alone(moved, tmp_path):
    with server([*DOCSEAM, "ui", "--workspace", moved], tmp_path / "log", "") as ui:
        [version] = ui.get("/api/2.0/mlflow/model-versions/search").json()["model_versions"]
        report = ui.get("/get-artifact", params={"run_id": version["run_id"], "path": "report.html"})
        if os.geteuid() == 0:  # only root can give a socket to another user
            with ui.stream("GET", "/") as own:
                host, port = own.extensions["network_stream"].get_extra_info("client_addr")
                assert status_as_nobody(ui, "/", headers=f"X-Forwarded-For: {host}:{port}\r\n") == 403
    assert report.content == (moved / data.REPORT).read_bytes()


@pytest.mark.slow
def test_a_clone_registers_the_pulled_model(pulled, tmp_path):
    clone = copy_workspace(pulled, tmp_path / "clone")
    with pytest.raises(UsageError, match="no champion"):  # it must not split with another model in silence
        refs.resolve(None, Workspace(clone))
    assert ran(docseam("train", cwd=clone).stderr)[-3:] == ["register", "promote", "report"]
    assert refs.model_hash(refs.resolve(None, Workspace(clone))) == refs.model_hash(clone / data.MODELS / "svm/final")


@pytest.mark.slow
def test_experiments_run_in_a_copy_or_a_queue_and_promote_nothing(moved):
    docseam("train", cwd=moved)
    tool(moved, "dvc", "exp", "run", "--temp", "--name", "softer", "-S", "svm.c=0.5")
    tool(moved, "dvc", "exp", "run", "--queue", "--name", "later", "-S", "checks.max_empty_share=0.3")
    tool(moved, "dvc", "exp", "run", "--run-all")
    rows = {row["Experiment"]: row for row in csv.DictReader(io.StringIO(tool(moved, "dvc", "exp", "show", "--csv")))}
    assert (rows["softer"]["svm.c"], rows["later"]["checks.max_empty_share"]) == ("0.5", "0.3")
    assert all(float(rows[name]["svm.test.document_accuracy"]) > 0.5 for name in ("softer", "later"))
    versions = refs.versions(Workspace(moved))
    assert [(one.champion, one.tags.get("experiment")) for one in versions] == [(False, "softer"), (True, None)]
    assert tool(moved, "git", "status", "--porcelain") == ""
