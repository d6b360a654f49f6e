"""A workspace, a model, an output folder and a review queue, as docseam 0.1 (commit 0d8bb70) wrote them."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from bundling import contents, manifest, sheets_in
from serving import serve, unzipped
from support import docseam, json_lines

import docseam as library
from docseam.pipeline import data
from docseam.registry import refs
from docseam.workspace.paths import Workspace

SERVED = Path(__file__).parent / "released" / "served"


@pytest.fixture
def released(tmp_path):
    root = Path(shutil.copytree(SERVED, tmp_path / "released"))
    for version in manifest(root / "out")[0]["parts"]:  # git keeps no times
        name, _, time = version.split()
        os.utime(root / "out" / "a" / name, ns=(int(time), int(time)))
    return root


def test_the_model_gives_its_answers_and_the_output_folder_is_known_as_finished(released):
    [row], before = manifest(released / "out"), contents(released / "out")
    with library.load(released / "model", workers=1) as splitter:
        [fresh] = splitter.split_all([released / "in"], released / "again")
        [skipped] = splitter.split_all([released / "in"], released / "out")
        assert skipped.skipped and contents(released / "out") == before
        [again] = splitter.split_all([released / "in"], released / "out", overwrite=True)
    for result, folder in ((fresh, "again"), (skipped, "out"), (again, "out")):
        for old, new in zip(row["documents"], result.to_json()["documents"], strict=True):
            assert new.items() >= (old | {"path": str(released / folder / old["path"])}).items()
    assert sheets_in(released / "out" / "a") == [[1, 2], [3, 4], [5]] and not (released / "out/_replaced").exists()


def test_the_queue_opens_whole(released):
    with closing(sqlite3.connect(released / "review" / "review.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("UPDATE bundles SET added = unixepoch() WHERE kind = 'job'")  # a job is kept for a day
        db.commit()
        [job] = db.execute("SELECT id FROM bundles WHERE kind = 'job'").fetchone()
    labels = (released / "data/reviewed/labels.csv").read_bytes()
    with serve(released, "--model", released / "model") as server:
        queue = {bundle["name"]: bundle for bundle in server.get("/v1/bundles").json()["bundles"]}
        assert {name: (bundle["status"], server.decided(bundle["id"])) for name, bundle in queue.items()} == {
            "accepted.pdf": ("accepted", {1: "invoice", 2: "memo"}),
            "begun.pdf": ("ready", {1: "letter", 2: "contract", 3: "annex"}),
            "untouched.pdf": ("ready", {1: "contract", 2: "invoice"}),
            "refused.pdf": ("refused", {}),
        }
        parts = unzipped(server.get(f"/v1/bundles/{queue['begun.pdf']['id']}/parts").content)
        assert list(parts) == ["001_letter.pdf", "002_contract.pdf", "003_annex.pdf"]
        result = json.loads(unzipped(server.get(f"/v1/jobs/{job}/parts").content)["result.json"])
        assert [document["last_page"] for document in result["documents"]] == [2, 4, 5]
        assert (released / "data/reviewed/labels.csv").read_bytes() == labels
        server.decide(queue["begun.pdf"], {1: "letter"}, accepted=True).raise_for_status()
    assert (released / "data/reviewed/labels.csv").read_bytes().startswith(labels)


def test_the_workspace_splits_as_before_and_trains_on_with_its_ledger(tmp_path):
    shutil.unpack_archive(SERVED.with_name("workspace.tar.xz"), root := tmp_path / "workspace")
    [line] = json_lines(docseam("split", "dossier.pdf", "--dry-run", "--json", cwd=root))
    for old, new in zip(json.loads((root / "answers.json").read_text())["documents"], line["documents"], strict=True):
        assert new.items() >= old.items()
    ledger = pd.read_csv(root / data.LEDGER)
    assert "replaces svm (version 1)" in docseam("train", "--set", "svm.c=2", cwd=root).stderr
    assert pd.read_csv(root / data.LEDGER)[ledger.columns].equals(ledger)
    assert [version.champion for version in refs.versions(Workspace(root))] == [True, False]
