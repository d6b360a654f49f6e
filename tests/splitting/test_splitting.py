"""The `split` and `read` commands, and the Python call."""

import hashlib
import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import duckdb
import pandas as pd
import pymupdf
import pytest
from bundling import (
    contents,
    cuts_of,
    faulty,
    found_in,
    manifest,
    sheets_in,
    sheets_of,
    waiting_process,
    write_bundle,
    write_model,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import docseam, json_lines

import docseam as library
from docseam.demo.archive import write_dossier
from docseam.parts.staging import staged
from docseam.runtime.workers import Workers
from docseam.splitting.batch.inputs import Listed, list_inputs
from docseam.splitting.spreading import map_files

LONG = "iiillc" * 40


def test_the_command_prints_a_line_for_each_input_and_goes_on_past_refusals(model, tmp_path):
    write_bundle(tmp_path / "a.pdf")
    write_bundle(tmp_path / "long.pdf", LONG)
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "nothing").mkdir()
    before = contents(tmp_path)
    names = ["a.pdf", "empty.pdf", "missing.pdf", "nothing", "long.pdf"]
    lines = json_lines(docseam("split", *names, "--model", model, "--json", "--workers", 2, cwd=tmp_path, status=3))

    assert [(line["file"], line["status"]) for line in lines] == list(
        zip(names, ["ok", *["refused"] * 3, "ok"], strict=True)
    )
    assert (
        list(lines[0]) == ["file", "status", "model", "pages", "warnings", "documents"] and lines[0]["model"] == "svm"
    )
    assert (
        lines[0]["documents"][1].items()
        >= {
            **{"first_page": 3, "last_page": 4, "type": "letter", "confidence": 0.5, "needs_review": True},
            **{
                "path": "out/a/002_letter.pdf",
                "blank_pages": [],
                "date": None,
                "separator_pages": [],
                "turned_pages": [],
            },
        }.items()
    )
    for line, cause in zip(lines[1:4], ["empty", "does not exist", "holds no PDF"], strict=True):
        assert list(line) == ["file", "status", "error"] and cause in line["error"]
    assert found_in(lines[4]) == cuts_of(LONG)
    assert sheets_in(tmp_path / "out" / "long") == sheets_of(LONG)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_manifest", "a", "long"]
    assert before.items() <= contents(tmp_path).items()


def test_a_dry_run_writes_nothing_and_imports_nothing_heavy(model, tmp_path):
    write_bundle(tmp_path / "a.pdf")
    done = docseam("split", "a.pdf", "--model", model, "--dry-run", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "a.pdf: 5 pages, 3 documents" in done.stdout and os.listdir(tmp_path) == ["a.pdf"]  # noqa: PTH208
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.splitlines()]
    heavy = {"dask", "distributed", "fsspec", "upath", "torch", "pandas", "pyarrow", "mlflow", "cv2", "fastapi"}
    assert not heavy.intersection(imported)
    if sys.platform == "linux":
        assert imported.count("pymupdf") == 1, "the workers were not forked: something starts a thread on import"


@pytest.mark.parametrize(
    ("options", "env", "message"),
    [
        (["--model", "nowhere"], {}, "no exported folder"),
        (["--out", "in/a.pdf"], {}, "is a file"),
        (["--out", "in"], {}, "taken for inputs"),
        (["--out", "nonsense://x"], {}, "not a URL that can be used"),
        ([], {"DOCSEAM_PAGE_SECONDS": "soon"}, "whole number"),
    ],
)
def test_wrong_usage_has_status_2(model, tmp_path, options, env, message):
    write_bundle(tmp_path / "in" / "a.pdf")
    assert message in docseam("split", "in", "--model", model, *options, cwd=tmp_path, env=env, status=2).stderr


def test_read_gives_every_page_in_order(tmp_path):
    write_bundle(tmp_path / "a.pdf", "il" * 20)
    line, refused = json_lines(docseam("read", "a.pdf", "b.pdf", "--json", cwd=tmp_path, status=3))
    assert [(page["page"], page["text"].split()[1], page["ocr"]) for page in line["pages"]] == [
        (number, f"sheet{number}", False) for number in range(1, 41)
    ]
    assert refused["status"] == "refused"


def test_a_script_needs_no_main_guard_and_writes_what_the_command_does(model, tmp_path):
    write_bundle(tmp_path / "a.pdf")
    script = f"import docseam\nprint('once')\nprint(docseam.load({str(model)!r}).split('a.pdf').write('mine').pages)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=180)
    assert (done.stdout, done.stderr) == ("once\n5\n", "")
    docseam("split", "a.pdf", "--model", model, cwd=tmp_path)
    assert contents(tmp_path / "mine") == contents(tmp_path / "out")


def test_threads_share_one_splitter(splitter, tmp_path):
    kinds = ["i" * number + "lc" for number in range(1, 9)]
    paths = [write_bundle(tmp_path / f"{each}.pdf", each) for each in kinds]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda path: splitter.split(path).write(tmp_path / "out"), paths))
    for each, result in zip(kinds, results, strict=True):
        assert found_in(result.to_json()) == cuts_of(each)
        assert sheets_in(Path(result.documents[0].path).parent) == sheets_of(each)


def test_a_trained_model_gives_the_same_result_however_the_pages_are_shared(exported, tmp_path):
    write_dossier(tmp_path / "a.pdf", documents=6, scanned=0)
    runs = (docseam("split", tmp_path, "--model", exported, "--dry-run", "--json", "--workers", n) for n in (1, 3))
    assert len({run.stdout for run in runs}) == 1


def test_a_document_of_no_known_type_is_unknown_and_flagged(exported, tmp_path):
    with pymupdf.open() as pdf:
        text = "Whisk the eggs with sugar, fold in flour and bake until golden, then let the cake cool on a rack.\n"
        pdf.new_page().insert_text((60, 80), text * 30)
        pdf.save(tmp_path / "recipe.pdf")
    [line] = json_lines(docseam("split", tmp_path, "--model", exported, "--dry-run", "--json", "--workers", 1))
    assert [(document["type"], document["needs_review"]) for document in line["documents"]] == [("unknown", True)]


def test_blank_pages_are_marked_and_stay_with_the_document_before_them(splitter, tmp_path):
    with pymupdf.open(write_bundle(tmp_path / "full.pdf", "iil")) as pdf:
        for before in (3, 2, 1, 0):
            pdf.new_page(before)
        pdf.save(tmp_path / "a.pdf")
    [result] = splitter.split_all([tmp_path / "a.pdf"], tmp_path / "out")
    found = [(each["first_page"], each["last_page"], each["blank_pages"]) for each in result.to_json()["documents"]]
    assert found == [(1, 5, [1, 3, 5]), (6, 7, [7])]
    assert [pymupdf.open(document.path).page_count for document in result.documents] == [5, 2]


def test_one_long_file_and_many_short_ones_both_reach_every_worker(model, tmp_path, monkeypatch):
    faulty(faults := tmp_path / "faults")
    monkeypatch.syspath_prepend(faults)
    write_bundle(tmp_path / "long" / "a.pdf", "i" * 40, dict.fromkeys(range(1, 41), "WAIT"))
    for number in range(12):
        write_bundle(tmp_path / "short" / f"{number}.pdf", "i", {1: "WAIT"})
    with library.load(model, workers=2) as splitter, ThreadPoolExecutor(1) as thread:
        for folder, files in (("long", 1), ("short", 12)):
            (faults / "closed").touch()
            results = thread.submit(list, splitter.split_all([tmp_path / folder]))
            busy_at_once = {waiting_process(faults), waiting_process(faults)}
            (faults / "closed").unlink()
            assert len(busy_at_once) == 2 and len(results.result()) == files


def test_write_deletes_nothing_unasked_and_refuses_a_file_that_changed(splitter, tmp_path):
    first = splitter.split(write_bundle(tmp_path / "a.pdf"))
    first.write(tmp_path / "out")
    second = splitter.split(write_bundle(tmp_path / "a.pdf", "cci"))
    with pytest.raises(library.InputRefused, match="changed while"):
        first.write(tmp_path / "other")
    assert "were moved to" in second.write(tmp_path / "out").warnings[0]
    assert len(contents(tmp_path / "out" / "_replaced")) == 3
    assert sheets_in(tmp_path / "out" / "a") == sheets_of("cci") and not (tmp_path / "other").exists()


def test_a_password_reaches_the_parts_but_not_the_manifest(splitter, tmp_path):
    path = write_bundle(tmp_path / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="s3cret", owner_pw="o")
    [refused] = splitter.split_all([path], tmp_path / "out")
    assert "needs a password" in refused.error and manifest(tmp_path / "out")[0]["error"] == refused.error
    [result] = splitter.split_all([path], tmp_path / "out", "s3cret")
    assert sheets_in(tmp_path / "out" / "a", "s3cret") == sheets_of("iillc")
    [row] = manifest(tmp_path / "out")
    assert row["status"] == "ok" and "s3cret" not in f"{row} {result!r}"


def test_type_names_stay_inside_the_folder(tmp_path):
    with library.load(write_model(tmp_path / "model", ("../../up", "=SUM(A1)", "/etc/x")), workers=1) as splitter:
        list(splitter.split_all([write_bundle(tmp_path / "a.pdf")], tmp_path / "out"))
    assert sorted(contents(tmp_path / "out")) == ["a/001_up.pdf", "a/002_SUM_A1.pdf", "a/003_etc_x.pdf"]


def test_inputs_with_one_name_do_not_collide(splitter, tmp_path):
    names = ["A.PDF", "_manifest.pdf", "a/a.pdf", "a.pdf", "a_2.pdf", "caf\udce9.pdf"]
    kinds = ["i" * number + "l" for number in range(1, 7)]
    for name, each in zip(names, kinds, strict=True):
        write_bundle(tmp_path / "in" / name, each)
    (tmp_path / "in" / "Thumbs.db").touch()
    (tmp_path / "in" / "a" / "loop").symlink_to(tmp_path / "in")
    out = tmp_path / "in" / "out"
    for _ in range(2):  # the second run must not take the first one's parts for inputs
        folders = [Path(result.documents[0].path).parent for result in splitter.split_all([tmp_path / "in"], out)]
        assert [str(folder.relative_to(out)) for folder in folders] == [
            *("A", "_manifest_2", "a_2/a", "a_3", "a_2_2", "caf\udce9")
        ]
    assert [sheets_in(folder) for folder in folders] == [sheets_of(each) for each in kinds]
    assert len(manifest(out)) == len(names)


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "A", "a_2", "a_3", "a_2_2", "..", "é", "e\u0301", "_replaced", " "]), max_size=12)
)
def test_every_input_gets_a_place_of_its_own(stems):
    places = [file.place for file in list_inputs([Path(f"/nowhere/{stem}.pdf") for stem in stems])]
    assert len({str(place).casefold().replace("e\u0301", "é") for place in places} - {"_replaced"}) == len(stems)
    assert all(len(place.parts) == 1 and place.name != ".." for place in places)


def test_a_rerun_skips_what_is_finished_and_redoes_what_changed(splitter, tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    for name in ("changed", "deleted", "same", "touched", "x", "y"):
        write_bundle(inputs / f"{name}.pdf")
    first = list(splitter.split_all([inputs], out))
    before, dated = contents(out), (inputs / "changed.pdf").stat()
    write_bundle(inputs / "changed.pdf", "llicc")
    os.utime(inputs / "changed.pdf", ns=(dated.st_atime_ns, dated.st_mtime_ns))
    os.utime(inputs / "touched.pdf", (0, 0))
    shutil.rmtree(out / "deleted")
    (out / "x" / "002_letter.pdf").unlink()

    second = list(splitter.split_all([inputs], out))
    assert [result.skipped for result in second] == [False, False, True, True, False, True]
    assert [second[n].to_json() for n in (1, 2, 3, 5)] == [first[n].to_json() for n in (1, 2, 3, 5)]
    assert sheets_in(out / "changed") == sheets_of("llicc") and sheets_in(out / "x") == sheets_of("iillc")
    [attic] = (out / "_replaced" / "changed").iterdir()
    assert second[0].warnings == (f"the parts of an earlier split were moved to {attic}",)
    assert contents(attic) == {f"{name[8:]}.old": part for name, part in before.items() if name.startswith("changed/")}
    assert all(result.skipped for result in splitter.split_all([inputs], out))
    assert not any(result.skipped for result in splitter.split_all([inputs], out, overwrite=True))

    with library.load(write_model(tmp_path / "model", ("x", "y", "z")), workers=1) as other:
        assert [result.documents[0].type for result in other.split_all([inputs], out)] == list("yxxxxx")
    assert {row["model_version"] for row in manifest(out)} == {other.version}


def test_a_rerun_that_skips_a_file_still_clears_what_a_dead_run_left(splitter, tmp_path):
    inputs, out = [write_bundle(tmp_path / "a.pdf")], tmp_path / "out"
    list(splitter.split_all(inputs, out))
    before = contents(out)
    with staged(out / "a", overwrite=True) as stage:
        shutil.copytree(out / "a", stage, dirs_exist_ok=True)
    shutil.copytree(out / "a", stage)
    [result] = splitter.split_all(inputs, out)
    assert result.skipped and contents(out) == before


def test_a_rerun_leaves_edited_parts_and_those_of_another_input_alone(splitter, tmp_path):
    out = tmp_path / "out"
    list(splitter.split_all([write_bundle(tmp_path / "a.pdf"), write_bundle(tmp_path / "b.pdf")], out))
    with (out / "a" / "001_invoice.pdf").open("ab") as part:
        part.write(b"% my note\n")
    before = contents(out)
    again = [write_bundle(tmp_path / "a.pdf", "cc"), write_bundle(tmp_path / "elsewhere" / "b.pdf", "cc")]
    assert all("already holds other files" in result.error for result in splitter.split_all(again, out))
    assert contents(out) == before


def test_pandas_and_duckdb_query_the_manifest(splitter, tmp_path):
    good = write_bundle(tmp_path / "in" / "a.pdf")
    (tmp_path / "in" / "b.pdf").write_text("not a PDF")
    list(splitter.split_all([tmp_path / "in"], tmp_path / "out"))
    folder = tmp_path / "out" / "_manifest"
    table = pd.concat(pd.read_json(path, lines=True) for path in folder.glob("*.jsonl")).set_index("status")
    assert "not a PDF" in table.loc["refused", "error"]
    query = f"SELECT sha256, model_version, unnest(documents).path FROM '{folder}/*.jsonl' ORDER BY 3"
    digest = hashlib.sha256(good.read_bytes()).hexdigest()
    assert duckdb.sql(query).fetchall() == [
        (digest, splitter.version, name) for name in sorted(contents(folder.parent))
    ]


def test_listing_and_work_in_flight_take_no_more_memory_for_more_files(tmp_path):
    def peak(count):
        (folder := tmp_path / str(count)).mkdir()
        for number in range(count):
            (folder / f"{number}.pdf").touch()
        tracemalloc.start()
        try:
            assert sum(map_files(workers, lambda *_: 1, list_inputs([folder]))) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    with Workers(2) as workers:
        few = peak(500)
        assert peak(5000) < 1.5 * few


def test_only_the_last_files_are_shared_among_workers():
    with Workers(2) as workers:
        spreads = map_files(workers, lambda _, spread: spread, [Listed(Path(), Path())] * 6)
        assert list(spreads) == [1, 1, 1, 2, 2, 4]


def test_the_command_tells_its_version():
    assert docseam("--version").stdout == f"docseam {version('docseam')}\n"
