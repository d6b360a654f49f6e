"""What may be replaced in an output folder, parts named by a template, and the index."""

import csv
import shutil
from pathlib import Path

import pymupdf
import pytest
from bundling import contents, sheets_in, sheets_of, write_bundle
from hypothesis import given, settings
from hypothesis import strategies as st
from support import docseam

import docseam as library
from docseam.parts.naming import Fields, templated


@pytest.mark.parametrize("second", ["feb/scan.pdf", "jan/scan.tif"])
def test_overwrite_is_for_the_same_input_only(splitter, tmp_path, second):
    out, first = tmp_path / "out", write_bundle(tmp_path / "jan/scan.pdf")
    list(splitter.split_all([first], out))
    before, other = contents(out), write_bundle(tmp_path / second, "cc")
    [refusal] = splitter.split_all([other], out, overwrite=True)
    assert str(first) in refusal.error
    with pytest.raises(library.InputRefused, match="leaves alone"):
        splitter.split(other).write(out, overwrite=True)
    assert contents(out) == before
    list(splitter.split_all([write_bundle(first, "li")], out, overwrite=True))
    assert sheets_in(out / "scan") == sheets_of("li") and len(contents(out)) == 2


def test_overwrite_sets_aside_parts_whose_input_is_not_on_record(splitter, tmp_path):
    out = tmp_path / "out"
    list(splitter.split_all([write_bundle(tmp_path / "jan/scan.pdf")], out))
    shutil.rmtree(out / "_manifest")
    january = set(contents(out).values())
    [result] = splitter.split_all([write_bundle(tmp_path / "feb/scan.pdf", "cc")], out, overwrite=True)
    assert set(contents(out / "_replaced").values()) == january and "were moved" in result.warnings[0]


def test_each_file_of_a_folder_is_judged_by_its_content(splitter, tmp_path):
    for name in ("scan", "scan.dat", ".hidden.pdf", "Thumbs.db", "x" * 245 + ".pdf"):
        write_bundle(tmp_path / "in" / name, "i")
    (tmp_path / "in" / "notes.txt").write_text("hello")
    results = {Path(one.file).name[:9]: one.status for one in splitter.split_all([tmp_path / "in"], tmp_path / "out")}
    assert results == {"notes.txt": "refused", "scan": "ok", "scan.dat": "ok", "x" * 9: "ok"}


def test_a_template_files_parts_together_and_two_never_share_a_name(model, splitter, tmp_path):
    out, index = tmp_path / "out", tmp_path / "out" / "index.csv"
    for name, kinds in (("a", "ili"), ("=b", "il")):
        write_bundle(tmp_path / "in" / f"{name}.pdf", kinds)
    (out / "invoice").mkdir(parents=True)
    (out / "invoice" / "undated.pdf").write_text("mine")
    for _ in range(2):  # the second run skips both, and still lists their parts
        docseam("split", "in", "--model", model, "--name", "{type}/{date}", "--index", index, cwd=tmp_path)
        with index.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        assert len({row["path"] for row in rows}) == 5 and len(contents(out)) == 7
        for row in rows:
            assert f"sheet{row['first_page']}" in pymupdf.open(tmp_path / row["path"])[0].get_text()
    assert (out / "invoice" / "undated.pdf").read_text() == "mine"

    before = contents(out)
    again = write_bundle(tmp_path / "in" / "a.pdf", "cl")  # a scanner uses its names again
    [result] = splitter.split_all([again], out, overwrite=True, name="{type}/{date}")
    assert before.items() <= contents(out).items() and len(contents(out)) == 7 + len(result.documents)


@pytest.mark.parametrize("template", ["../{type}", "/{type}", "{colour}", "{type", "{title.__class__}", "a\\b", ""])
def test_a_wrong_template_is_refused_before_any_work(splitter, tmp_path, template):
    with pytest.raises(library.UsageError, match="template"):
        splitter.split_all([tmp_path], tmp_path / "out", name=template)
    assert not (tmp_path / "out").exists()


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(
    st.lists(
        st.text("./\\\0\n a税:_", max_size=120) | st.sampled_from(["..", "NUL", "_manifest"]), min_size=3, max_size=3
    )
)
def test_text_from_a_page_stays_inside_the_output_folder(texts):
    source, kind, title = texts
    path = templated("{source}/{type}/{title}", Fields(source, 1, 1, kind, title, None, 1, 1))
    steps = path.split("/")
    assert all(step.strip(". ") and len(step.encode()) < 240 and not step.startswith(".") for step in steps)
    assert len(steps) == 3 + source.count("/") and steps[0] != "_manifest" and not set(path) & set("\\\0\n:")


def test_a_dry_run_feeds_no_drift_record(workspace, tmp_path):
    root = Path(shutil.copytree(workspace, tmp_path / "workspace", symlinks=True))
    record = root / ".docseam" / "incoming.jsonl"
    record.unlink(missing_ok=True)
    write_bundle(tmp_path / "a.pdf")
    for options, kept in ((["--dry-run"], False), ([], True)):
        docseam("split", "a.pdf", "--workspace", root, *options, cwd=tmp_path)
        assert record.exists() == kept
