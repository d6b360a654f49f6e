"""The checks between the stages, and `docseam validate`."""

import re
import shutil
from pathlib import Path
from urllib.request import url2pathname

import pandas as pd
import pytest
from pipelines import PER_TYPE, TYPES, ran
from support import copy_workspace, docseam, json_lines

from docseam.checks.running import run_checks
from docseam.checks.suites import document_checks, page_checks
from docseam.demo.archive import write_dossier
from docseam.runtime.files import folder_digest
from docseam.workspace.settings import Checks


def data_docs(text):
    return Path(url2pathname(re.search(r"file://(\S+)", text)[1]))


def test_a_type_too_small_stops_training_and_is_named(first_run, tmp_path):
    root = copy_workspace(first_run.root, tmp_path / "workspace")
    write_dossier(root / "data/archive/rare/only.pdf", documents=1, scanned=0)
    (root / "data/archive/rare/empty.pdf").touch()
    before = folder_digest(root / "data/archive")
    done = docseam("train", "--workspace", root, status=4)
    assert ran(done.stderr) == ["ingest", "dedupe", "read", "partition"]
    assert "rare/only.pdf (rare)" in done.stderr
    assert re.search(r"unreadable: \S+rare/empty.pdf is an empty file", done.stderr)
    assert "Traceback" not in done.stderr
    assert "rare/only.pdf" in data_docs(done.stderr).read_text()
    assert folder_digest(root / "data/archive") == before


def test_validate_gives_each_source_its_own_faults(first_run, tmp_path):
    good, small = first_run.root / "data/archive", tmp_path / "small"
    write_dossier(small / "rare/only.pdf", documents=1, scanned=0)
    shutil.copyfile(max(good.glob("*/*_001.pdf")), small / "rare/twin.pdf")
    done = docseam("validate", good, small, "--json", cwd=tmp_path, env={"TMPDIR": str(tmp_path)}, status=4)
    first, second = json_lines(done)
    assert (first["status"], first["documents"], first["types"]) == ("ok", TYPES * PER_TYPE + 1, TYPES)
    assert (second["status"], second["conflicts"]) == ("failed", [str(small / "rare/twin.pdf")])
    assert "only.pdf" in second["failures"][0]
    assert data_docs(second["data_docs"]).exists()
    assert not (tmp_path / "params.yaml").exists()


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Each suite's failures on tables with one fault of each kind, and their Data Docs."""
    names = ["<b>a</b>", "b", "c", "d"]
    documents = pd.DataFrame(
        {"id": names, "origin": names, "cluster": list("xxyz"), "partition": ["train", "test", "validation", "train"]}
    ).assign(path="", type="deed", group="", pages=1, reviewed=False)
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
