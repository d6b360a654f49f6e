"""Splitting and reading when processes are killed, pages misbehave, and disk or memory run out."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time

import pikepdf
import psutil
import pymupdf
import pytest
from bundling import (
    contents,
    faulty,
    manifest,
    sheets_in,
    sheets_of,
    started,
    waiting_process,
    write_bundle,
    write_model,
)
from PIL import Image
from support import docseam, json_lines, until

from docseam.errors import DocseamError
from docseam.pages import limits
from docseam.runtime.processes import WorkerLost
from docseam.runtime.workers import Workers

DRAFTS = ".docseam-*/*.draft/*"
KINDS = {f"{number:02}": "il" * (110 if number == 6 else 5) for number in range(14)}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return ["--model", write_model(tmp_path_factory.mktemp("model")), "--json", "--workers", 2]


@pytest.fixture(scope="module")
def batch(tmp_path_factory, options):
    """A folder of inputs, and what an undisturbed run prints and writes."""
    root = tmp_path_factory.mktemp("batch")
    for name, kinds in KINDS.items():
        write_bundle(root / "in" / f"{name}.pdf", kinds, {3: "WAIT"} if name == "09" else None)
    return root / "in", docseam("split", root / "in", *options, cwd=root).stdout, contents(root / "out")


def gone(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(lambda: all(map(ended, processes)))


def test_after_any_kill_a_folder_is_whole_or_absent_and_a_rerun_finishes(batch, options, tmp_path):
    inputs, printed, written = batch
    out = tmp_path / "out"
    # While parts are written, between parts and their row, and in the middle of a file that workers share.
    for turn, moment in enumerate([f"{DRAFTS}/*.pdf", "02", "05", f"{DRAFTS}/1??_*.pdf", "11"]):
        with started("split", inputs, *options, cwd=tmp_path) as run:
            until(lambda: run.poll() is not None or matches(out, moment))  # noqa: B023
            if run.poll() is None:
                workers = psutil.Process(run.pid).children()
                os.kill(-run.pid if turn % 2 else run.pid, signal.SIGKILL)
                gone(workers)
        for folder in out.glob("[0-9]*"):
            assert len(list(folder.iterdir())) == len(KINDS[folder.name])
        assert all((out / row["documents"][0]["path"]).exists() for row in manifest(out))
    assert docseam("split", inputs, *options, cwd=tmp_path).stdout == printed
    assert contents(out) == written and len(manifest(out)) == len(KINDS)


def matches(folder, pattern):
    try:
        return any(folder.glob(pattern))
    except FileNotFoundError:  # renamed meanwhile
        return False


def test_two_runs_into_one_folder_both_succeed(batch, options, tmp_path):
    inputs, printed, written = batch
    with started("split", inputs, *options, cwd=tmp_path) as other:
        assert docseam("split", inputs, *options, cwd=tmp_path).stdout == printed == other.communicate()[0]
    assert contents(tmp_path / "out") == written


def test_ctrl_c_ends_everything_quietly(batch, options, tmp_path):
    env = faulty(tmp_path / "faults")
    (tmp_path / "faults" / "closed").touch()
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background job ignores it
    with started("split", batch[0], *options, cwd=tmp_path, env=env, **heed) as run:
        waiting_process(tmp_path / "faults")
        workers = psutil.Process(run.pid).children()
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=120)[1] and run.returncode == 130
        assert not any(worker.is_running() for worker in workers)
    assert contents(tmp_path / "out").items() < batch[2].items()
    assert {row["status"] for row in manifest(tmp_path / "out")} <= {"ok"}


@pytest.mark.parametrize("command", ["split", "read"])
def test_a_closed_pipe_ends_the_run_quietly(batch, options, tmp_path, command):
    with started(command, batch[0], *(options if command == "split" else []), cwd=tmp_path) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == ("", 1)


def test_a_page_that_crashes_or_hangs_its_worker_costs_only_its_file(options, tmp_path):
    orders = {"a": {2: "CRASH"}, "b": {4: "HANG"}, "c": {1: "STUMBLE"}, "d": {}, "e": {}, "f": {5: "CRASH"}}
    for name, own in orders.items():
        write_bundle(tmp_path / "in" / f"{name}.pdf", orders=own)
    env = faulty(tmp_path / "faults") | {"DOCSEAM_PAGE_SECONDS": "5"}
    lines = json_lines(docseam("split", "in", *options, cwd=tmp_path, env=env, status=3))
    errors = [line.get("error", "")[:16] for line in lines]
    assert errors == ["page 2 crashed t", "page 4 took more", "", "", "", "page 5 crashed t"]
    assert [row["error"] for row in manifest(tmp_path / "out")] == [line.get("error") for line in lines]
    assert [sheets_in(folder) for folder in (tmp_path / "out").glob("?")] == [sheets_of("iillc")] * 3
    read = json_lines(docseam("read", "in/a.pdf", "in/d.pdf", "--json", cwd=tmp_path, env=env, status=3))
    assert read[0]["error"] == lines[0]["error"] and len(read[1]["pages"]) == 5


def test_workers_outlast_idle_deaths_and_errors_and_stop_at_once():
    with Workers(1) as workers:
        first = psutil.Process(workers.submit(os.getpid).result())
        first.kill()
        assert workers.submit(os.getpid).result() != first.pid
        with pytest.raises(WorkerLost, match="crashed"):
            workers.submit(os._exit, 1).result()
        with pytest.raises(ValueError, match="invalid literal"):
            workers.submit(int, "x", pages=limits.MAX_PAGES).result()
        with pytest.raises(TypeError, match="pickle"):
            workers.submit(threading.Lock).result()
        asleep = [workers.submit(time.sleep, 1000) for _ in range(2)]
        until(asleep[0].running)
    assert all(isinstance(future.exception(60), DocseamError) for future in asleep)


def test_a_killed_run_leaves_no_working_copy(options, tmp_path):
    damaged = write_bundle(tmp_path / "a.pdf", orders={3: "WAIT"})
    damaged.write_bytes(damaged.read_bytes().replace(b"startxref\n", b"startxref\n9"))
    env = faulty(tmp_path / "faults") | {"TMPDIR": str(tmp_path / "tmp")}
    (tmp_path / "tmp").mkdir()
    (tmp_path / "faults" / "closed").touch()
    with started("split", damaged, *options, cwd=tmp_path, env=env) as run:
        waiting_process(tmp_path / "faults")
        assert list((tmp_path / "tmp").rglob("*.pdf"))
        workers = psutil.Process(run.pid).children()
        run.kill()
        gone(workers)
    assert not list((tmp_path / "tmp").glob("docseam-*"))


def test_a_full_disk_refuses_what_does_not_fit_and_a_rerun_finishes(options, tmp_path):
    (tmp_path / "disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-ec"]
    small = "mount -t tmpfs -o size=200k none disk"
    if subprocess.run(shlex.join([*mount, small]), shell=True, cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("a small tmpfs cannot be mounted here")
    write_bundle(tmp_path / "in" / "big.pdf", "il" * 110)
    script = f"""{small}; "$@" || test $? = 3; cp -a disk/out full
        mount -t tmpfs -o remount,size=20m none disk; "$@"; cp -a disk/out freed"""
    done = docseam("split", "in", "--out", "disk/out", *options, cwd=tmp_path, prefix=[*mount, script, "sh"])
    refused, finished = json_lines(done)
    assert "No space left on device" in refused["error"] and "free some space" in refused["error"]
    assert [path.name for path in (tmp_path / "full").iterdir()] == ["_manifest"]
    assert finished["status"] == "ok" and sheets_in(tmp_path / "freed" / "big") == sheets_of("il" * 110)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")
def test_limits_hold_under_a_memory_cap(options, tmp_path):
    inputs = write_bundle(tmp_path / "in" / "f_fine.pdf").parent
    with (inputs / "a_bytes.pdf").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pikepdf.open(inputs / "f_fine.pdf") as pdf:
        pages = [pdf.make_indirect(pikepdf.Dictionary(Type=pikepdf.Name.Page)) for _ in range(limits.MAX_PAGES + 1)]
        pdf.Root.Pages.Kids, pdf.Root.Pages.Count = pages, len(pages)
        pdf.save(inputs / "b_pages.pdf", fix_metadata_version=False)
    Image.new("1", (13_000, 13_000)).save(inputs / "c_pixels.png")
    with pikepdf.open(inputs / "f_fine.pdf") as pdf:  # each drawing holds the one before it many times over
        drawing = pdf.make_stream(b"0 0 m " + b"1 2 l 3 4 l " * 20_000 + b"S", Subtype=pikepdf.Name.Form)
        for _ in range(4):
            drawing.BBox = [0, 0, 99, 99]
            inner = {"/XObject": {"/X": drawing}}
            drawing = pdf.make_stream(b"/X Do " * 100, Subtype=pikepdf.Name.Form, Resources=inner)
        pdf.pages[1].Resources, pdf.pages[1].Contents = inner, drawing
        pdf.save(inputs / "d_endless.pdf")
    with pymupdf.open(inputs / "f_fine.pdf") as small, pymupdf.open() as pdf:
        poster = pdf.new_page(width=14_400, height=14_400)
        poster.show_pdf_page(poster.rect, small)
        pdf.save(inputs / "e_poster.pdf")
    capped = ["sh", "-c", 'ulimit -v 700000; exec "$@"', "sh"]
    lines = json_lines(docseam("split", "in", *options, cwd=tmp_path, prefix=capped, status=3))
    for line, cause in zip(lines, ["limit of 8 GB", "limit of 50,000", "150 megapixels", "page 2 "], strict=False):
        assert cause in line["error"]
    assert [line["status"] for line in lines[4:]] == ["ok", "ok"]
