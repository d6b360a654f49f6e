"""A document keeps its partition, a type its documents, and the cache only what today's readers would read."""

import os
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from sheets import SETTINGS

from docseam.corpus.naming import current_names, renamed
from docseam.corpus.readers import reader_digest
from docseam.pipeline import data
from docseam.pipeline.stages import dedupe, partition
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import ParamsFile


@pytest.fixture
def run(tmp_path):
    """Dedupes and partitions deeds, each given as (look, content), and returns the partition of each content."""

    def run(*files, settings=()):
        file = ParamsFile(Workspace(tmp_path).params)
        file.assign(["sources.made=.", *settings])
        documents = pd.DataFrame(files, columns=["id", "content"]).assign(path="", origin="", type="deed", group="")
        for folder in (data.INGESTED / "made", data.READ):
            folder.mkdir(parents=True, exist_ok=True)
        documents.to_parquet(data.INGESTED / "made/documents.parquet")
        dedupe.run(file.checked())
        names = pd.read_parquet(data.UNIQUE)["id"]
        pd.DataFrame({"document": names, "version": "original", "text": ""}).to_parquet(data.PAGES)
        partition.run(file.checked())
        return pd.read_parquet(data.DOCUMENTS).set_index("content")["partition"].to_dict()

    with chdir(tmp_path):
        yield run


def files(look, content):
    return [(f"{look}{number}", f"{content}{number}") for number in range(20)]


@pytest.mark.parametrize("older_ledger", [False, True])
def test_a_document_keeps_its_partition_when_it_is_drawn_otherwise_and_then_saved_again(run, older_ledger):
    before = run(*files("look", "bytes"))
    if older_ledger:
        pd.read_csv(data.LEDGER).drop(columns="marks").to_csv(data.LEDGER, index=False)
    assert run(*files("redrawn", "bytes"), settings=["seed=1"]) == before
    data.DOCUMENTS.unlink()
    saved_again = run(*files("redrawn", "other"), settings=["seed=2"])
    assert {name.replace("other", "bytes"): place for name, place in saved_again.items()} == before
    assert len(pd.read_csv(data.LEDGER)) == 20


def test_a_new_copy_of_a_redrawn_document_is_a_duplicate(run):
    before = run(*files("look", "bytes"))
    assert run(*files("redrawn", "bytes"), *files("redrawn", "copy")) == before


def test_the_setting_renames_types_and_moves_no_document(run, capsys):
    before = run(*files("look", "bytes"))
    assert run(*files("look", "bytes"), settings=["rename={Deed: akte, lettre: brief}"]) == before
    assert set(pd.read_parquet(data.DOCUMENTS)["type"]) == {"akte"}
    assert capsys.readouterr().err == "  rename: no source has the type 'lettre'\n"


def test_types_are_swapped_merged_or_dropped_in_one_step():
    documents = pd.DataFrame({"type": ["a", "b", "C", "d", "e", ""]})
    renames = {"a": "b", "b": "a", "c": "e", "d": "Unknown"}
    assert renamed(documents, renames)["type"].tolist() == ["b", "a", "e", "", "e", ""]


@pytest.mark.parametrize(
    ("types", "then", "now", "present", "expected"),
    [
        ("abc", {}, {"a": "x", "b": "x"}, "xc", "xxc"),
        ("xc", {"a": "x"}, {"a": "y"}, "yc", "yc"),
        ("xc", {"a": "x"}, {}, "ac", "ac"),
        ("xc", {"a": "x", "b": "x"}, {}, "abc", "xc"),
        ("ab", {"a": "b", "b": "a"}, {"a": "b", "b": "a"}, "ab", "ab"),
        ("ab", {}, {"a": "unknown"}, ["", "b"], ["", "b"]),
    ],
    ids=["merged", "renamed again", "undone", "divided", "swapped before", "cuts only"],
)
def test_an_older_models_types_get_their_names_of_today(types, then, now, present, expected):
    assert current_names(types, then, now, present) == dict(zip(types, expected, strict=True))


@pytest.mark.parametrize(
    ("engine", "library"),
    [("ppocr", "rapidocr"), ("ppocr", "openvino"), ("doctr", "python_doctr"), ("doctr", "pymupdf")],
)
def test_the_cache_key_changes_with_a_library(engine, library, tmp_path, monkeypatch):
    settings = replace(SETTINGS.ocr, engine=engine)
    before = reader_digest(settings)
    (tmp_path / f"{library}-99.dist-info").mkdir()
    (tmp_path / f"{library}-99.dist-info/METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    assert reader_digest(settings) == before
    monkeypatch.syspath_prepend(tmp_path)
    assert reader_digest(settings) != before


@pytest.mark.parametrize("own", [True, False])
def test_the_cache_key_changes_with_the_weights(own, tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "TESSDATA_PREFIX", str(tmp_path))
    settings, digests = replace(SETTINGS.ocr, engine="tesseract", weights=str(tmp_path) if own else None), []
    for content in ("fast", "best", "fast"):
        Path(tmp_path, "eng.traineddata").write_text(content)
        digests.append(reader_digest(settings))
    assert digests[0] == digests[2] != digests[1]
