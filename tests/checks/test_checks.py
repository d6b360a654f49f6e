"""The checks between the stages, and `docseam validate`."""

import os
import re
import shutil
import sys
from pathlib import Path
from urllib.request import url2pathname

import pandas as pd
import pytest
from pipelines import PER_TYPE, TYPES, ran
from sheets import typed
from support import copy_workspace, docseam, json_lines

from docseam.checks.running import enforce, run_checks
from docseam.checks.suites import document_checks, gate_checks, page_checks
from docseam.demo.archive import write_dossier
from docseam.errors import CheckFailed
from docseam.models.model import read_card
from docseam.runtime.files import folder_digest
from docseam.workspace.settings import Checks, Gates


def data_docs(text):
    return Path(url2pathname(re.search(r"file://(\S+)", text)[1]))


def write_notes(folder, *names):
    folder.mkdir(parents=True)
    for number, name in enumerate(names):
        (folder / name).write_bytes(typed([f"A {folder.name} note", f"number {number}"]).parent.tobytes(no_new_id=True))


@pytest.mark.slow
def test_training_goes_on_with_a_small_type_and_odd_files_and_accounts_for_them(first_run, tmp_path):
    root = copy_workspace(first_run.root, tmp_path / "workspace")
    source, odd = root / "data/archive", os.fsdecode(b"caf\xe9.pdf") if sys.platform == "linux" else "café.pdf"
    write_notes(source / "rare", odd, "n" * 245)
    write_notes(source / "Unknown", "a.pdf")
    (source / "rare/empty.pdf").touch()
    (source / "README").write_text("Our archive")
    before = folder_digest(source)
    done = docseam("train", "--workspace", root, "--set=rename.rare=note", status=3)
    assert "report" in ran(done.stderr) and "Traceback" not in done.stderr
    assert "the type note has 2 distinct documents: it is learnt, but could not be tested" in done.stderr
    assert re.search(r"unreadable: \S+rare/empty.pdf is an empty file", done.stderr)
    assert re.search(r"not used: \S+README is a note", done.stderr)
    types = read_card(root / "data/models/svm/final").types
    assert len(types) == TYPES + 1 and "note" in types
    assert re.search(r"Learnt but not tested[^<]*: note\.", (root / "reports/report.html").read_text())
    assert folder_digest(source) == before


def test_a_failed_check_stops_the_run_and_links_to_its_documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CheckFailed, match=r"below gates\.min_page_accuracy = 0\.9\n  svm: 0\.5") as raised:
        gates = Gates(min_split_accuracy=0, min_page_accuracy=0.9, min_document_accuracy=0)
        enforce(gate_checks("svm", {"page_accuracy": 0.5}, gates), "gates")
    assert "svm: 0.5" in data_docs(str(raised.value)).read_text()


def test_validate_gives_each_source_its_own_faults(first_run, tmp_path):
    good, small, gap = first_run.root / "data/archive", tmp_path / "small", tmp_path / "gap"
    write_notes(gap, "a.pdf")
    (gap / "labels.csv").write_text("file,from,to\na.pdf,2,2")
    write_notes(small, "loose.pdf")
    write_dossier(small / "rare/only.pdf", documents=1, scanned=0)
    shutil.copyfile(max(good.glob("*/*_001.pdf")), small / "rare/twin.pdf")
    done = docseam("validate", good, small, gap, "--json", cwd=tmp_path, env={"TMPDIR": str(tmp_path)}, status=4)
    first, second, third = json_lines(done)
    assert (first["status"], first["documents"], first["types"]) == ("ok", TYPES * PER_TYPE + 1, TYPES)
    assert (second["status"], second["conflicts"]) == ("ok", [str(small / "rare/twin.pdf")])
    assert second["unused"] == [{"file": str(small / "loose.pdf"), "reason": "is in no type's folder"}]
    assert "the type rare has 1 distinct document: it is learnt, but could not be tested" in second["small_types"]
    assert not first["small_types"]
    assert third["status"] == "failed" and "line 2: no row labels page 1 of a.pdf" in third["failures"][0]
    assert not (tmp_path / "params.yaml").exists()


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Each suite's failures on tables with one fault of each kind, and their Data Docs."""
    names = ["<b>a</b>", "b", "c", "d"]
    documents = pd.DataFrame(
        {"id": names, "origin": names, "cluster": list("xxyz"), "partition": ["train", "test", "validation", "train"]}
    ).assign(path="", type="deed", group="", pages=1)
    pages = pd.DataFrame({"document": names, "empty": [False, False, True, True]})
    copies = pd.DataFrame({"document": ["b"], "version": "copy0", "text": "secret words", "ocr": True})
    checks = document_checks(documents, pages, Checks(min_documents=3, max_empty_share=0.2))
    checks += page_checks(documents, copies, 10)[1:]
    site = tmp_path_factory.mktemp("data_docs") / "site"
    return run_checks(checks, site), site


def test_each_fault_is_found_with_its_documents(faulty):
    found = [(failure.complaint.split()[0], failure.culprits) for failure in faulty[0]]
    assert found == [
        ("near-duplicates", ["<b>a</b>", "b"]),
        ("more", ["c", "d"]),
        ("copies", ["b"]),
        ("these", ["deed"]),
    ]


def test_data_docs_load_nothing_and_hold_no_page_text(faulty):
    site = faulty[1]
    files = [path for path in site.rglob("*") if path.is_file()]
    assert len(files) > 10
    for page in (path.read_text() for path in files):
        assert "default-src 'none'" in page
        assert not re.search(r"<(script|link|img|iframe|object)\b|@import|url\(|secret words|<b>a", page)
    links = re.findall(r'href="([^"]+)"', (site / "index.html").read_text())
    assert links
    assert all((site / url2pathname(link)).is_file() for link in links)
