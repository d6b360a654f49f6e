"""The inbox of `serve` and of the watch flow: each file is delivered exactly once, and whole."""

import csv
import errno
import itertools
import json
import os
import random
import shutil
import socket
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from bundling import contents, sheets_in, sheets_of, write_bundle, write_model
from packing import zip_of
from serving import serve
from support import docseam, until

import docseam as library
from docseam.mailroom.inbox import Inbox
from docseam.mailroom.outbox import Outbox
from docseam.mailroom.sorting import Sorter
from docseam.models.model import read_card
from docseam.parts.options import PartOptions
from docseam.runtime.files import digest, file_digest

LOCK = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "s3cret", "owner_pw": "o"}


@pytest.fixture(scope="module")
def doubting(tmp_path_factory):
    """A model that flags every document."""
    return write_model(tmp_path_factory.mktemp("doubting"))


@pytest.fixture(scope="module")
def sure(tmp_path_factory):
    card = read_card(folder := write_model(tmp_path_factory.mktemp("sure")))
    replace(card, calibration=replace(card.calibration, review_below=0)).save(folder)
    return folder


@pytest.fixture(scope="module")
def splitter(sure):
    with library.load(sure, workers=1) as splitter:
        yield splitter


@pytest.fixture
def root(tmp_path):
    for name in ("in", "work"):
        (tmp_path / name).mkdir()
    return tmp_path


@pytest.fixture
def look(root, splitter):
    """One look by a new process, as the watch flow takes it."""

    def look(password=None):
        with Outbox(root / "out", root / "work", PartOptions()) as outbox:
            outbox.catch_up()
            inbox = Inbox(root / "in", outbox, password, 0)
            return {Path(one.file).name: one.status for one in Sorter(inbox, splitter).sort(inbox.look())}

    return look


def mailroom(root, model, *options):
    folders = "--inbox", root / "in", "--out", root / "out"
    return serve(root / "work", "--model", model, *folders, "--quiet-seconds", 0.2, *options)


def deliveries(out):
    return sorted(path for path in out.glob("[!.]*/"))


def test_a_file_is_taken_once_and_only_when_it_is_completely_written(root, look):
    whole, path = write_bundle(root / "whole.pdf").read_bytes(), root / "in" / "scan.pdf"
    with path.open("wb", buffering=0) as stalled:
        assert look() == {}
        stalled.write(whole[:999])
        assert look() == {}
    assert look() == {"scan.pdf": "refused"}  # the rest comes from a machine whose processes are unseen
    path.rename(path.with_suffix(".pdf.part")).write_bytes(whole)
    assert look() == {}
    path.with_suffix(".pdf.part").rename(path)
    assert (look(), look()) == ({"scan.pdf": "ok"}, {})
    [folder] = deliveries(root / "out")
    line = json.loads(Path(f"{folder}.json").read_text())
    assert sheets_in(folder) == sheets_of("iillc") and Path(line["documents"][0]["path"]).parent == folder

    shutil.rmtree(root / "out")  # a program downstream takes everything
    os.utime(path, (0, 0))
    assert look() == {}
    write_bundle(path, "cl")  # a scanner uses its names again
    assert look() == {"scan.pdf": "ok"}
    assert [sheets_in(folder) for folder in deliveries(root / "out")] == [sheets_of("cl")]


def test_a_file_that_keeps_changing_is_not_quiet(root):
    inbox = Inbox(root / "in", Outbox(root / "out", root / "work", PartOptions()), None, 0.05)
    for kinds in ("i", "il", "ilc"):
        write_bundle(root / "in" / "a.pdf", kinds)
        assert not inbox.look() and inbox.settling == 1
        time.sleep(0.06)
    assert list(inbox.look()) == [root / "in" / "a.pdf"]


def test_odd_names_jam_nothing_and_a_locked_file_is_taken_once_there_is_a_password(root, look):
    names = ["caf\udce9.pdf", "x" * 245 + ".pdf", "é" * 125 + ".pdf", "plain"]
    for name in names:
        write_bundle(root / "in" / name)
    locked = write_bundle(root / "in" / "locked.pdf", **LOCK)
    (root / "in" / "post.zip").write_bytes(zip_of({"a.pdf": write_bundle(root / "a").read_bytes(), "b.txt": b"hello"}))
    assert Counter(look().values()) == {"ok": 5, "refused": 2}
    assert (look(), look("wrong"), look("wrong")) == ({}, {"locked.pdf": "refused"}, {})
    assert (look("s3cret"), look("s3cret")) == ({"locked.pdf": "ok"}, {})
    line = json.loads((root / "out" / f"locked-{file_digest(locked)[:8]}.json").read_text())
    assert line["status"] == "ok" and len(deliveries(root / "out")) == 6


def test_what_the_first_release_marked_as_done_stays_done(root, look):
    (done := root / "out" / ".done").mkdir(parents=True)
    for path in (write_bundle(root / "in" / "taken.pdf"), write_bundle(root / "in" / "locked.pdf", **LOCK)):
        status = path.stat()
        (done / digest(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)[:32]).touch()
    refusal = {"file": str(path), "status": "refused", "error": "needs a password"}
    (root / "out" / f"locked-{file_digest(path)[:8]}.json").write_text(json.dumps(refusal))
    touched = write_bundle(root / "in" / "touched.pdf")
    result = {"file": str(touched), "status": "ok", "pages": 5, "warnings": [], "documents": []}
    (root / "out" / f"touched-{file_digest(touched)[:8]}.json").write_text(json.dumps(result))
    assert (look(), look("s3cret")) == ({}, {"locked.pdf": "ok"})


@pytest.mark.parametrize("inside", [False, True], ids=["one disk", "two disks"])
def test_a_full_disk_at_any_step_still_gives_one_whole_delivery(root, look, monkeypatch, inside):
    if inside:
        monkeypatch.setattr(Outbox, "_can_rename", lambda _: False)
    for step in itertools.count():
        write_bundle(root / "in" / f"{step}.pdf", "il")
        calls, seen = itertools.count(), []

        def failing(real):
            def call(*arguments, **options):
                if next(calls) >= step:  # noqa: B023
                    raise OSError(errno.ENOSPC, "No space left on device")
                return real(*arguments, **options)

            return call

        outcome = None
        with monkeypatch.context() as patch, suppress(OSError):
            for name in ("rename", "replace"):
                patch.setattr(os, name, failing(getattr(os, name)))
            outcome = look()
        for _ in range(2):
            for folder in deliveries(root / "out"):
                seen.append(sheets_in(folder))
                shutil.rmtree(folder)
            look()
        assert seen == [sheets_of("il")] and len(list((root / "out").glob(f"{step}-*.json"))) == 1
        if outcome == {f"{step}.pdf": "ok"}:
            break
    assert step > 3 and not [name for name in contents(root) if "staged" in name]


def test_a_flagged_file_waits_and_its_correction_is_delivered_and_teaches(root, doubting):
    write_bundle(root / "in" / "a.pdf")
    write_bundle(root / "in" / "locked.pdf", "il", **LOCK)
    (root / "in" / "notes.txt").write_text("hello")
    with mailroom(root, doubting, "--name", "{type}/{pages}", "--index", root / "index.csv") as server:

        def queue():
            bundles = {one["name"]: one for one in server.get("/v1/bundles").json()["bundles"]}
            done = len(bundles) == 3 and all(one["status"] != "waiting" and one["delivery"] for one in bundles.values())
            return done and bundles

        bundles = until(queue)
        assert "not a PDF" in bundles["notes.txt"]["error"] and bundles["locked.pdf"]["locked"]
        assert deliveries(root / "out") == []
        address = f"/v1/bundles/{bundles['locked.pdf']['id']}"
        assert [server.post(f"{address}/password", json={"password": p}).status_code for p in ("no", "s3cret")] == [
            422,
            204,
        ]
        server.decide(server.settled(address), {1: "secret"}, accepted=True).raise_for_status()
        server.decide(bundles["a.pdf"], {1: "memo", 4: "letter"}, accepted=True).raise_for_status()
        bundles = until(
            lambda: (now := queue())["a.pdf"]["delivery"] == now["locked.pdf"]["delivery"] == "done" and now
        )
        delivered, locked = deliveries(root / "out")
        assert list(contents(locked)) == ["secret/1-2.pdf"]
        assert (sheets_in(delivered / "memo"), sheets_in(delivered / "letter")) == ([[1, 2, 3]], [[4, 5]])
        assert "memo" in (root / "work/data/reviewed/labels.csv").read_text()
        until(lambda: (root / "index.csv").read_text().count("\n") == 4)
        assert "another docseam delivers" in docseam(*server.process.args[3:], status=2).stderr
    with (root / "index.csv").open(encoding="utf-8-sig") as file:
        assert all(Path(row["path"]).is_file() for row in csv.DictReader(file))


@contextmanager
def downstream(out, taken):
    """A program that takes each folder away as soon as it sees it."""
    stop, numbers = threading.Event(), itertools.count()

    def take():
        while not stop.wait(0.002):
            for folder in deliveries(out):
                folder.rename(taken / f"{next(numbers)} {folder.name}")

    taken.mkdir()
    (thread := threading.Thread(target=take)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.slow
def test_each_file_is_delivered_exactly_once_however_the_server_is_killed(root, sure):
    chance, sent, taken = random.Random(18), [], root / "taken"

    def send(name):
        kinds = "".join(chance.choices("ilc", k=3)) + "c" * len(sent)
        write_bundle(root / "draft", kinds).replace(root / "in" / name)
        sent.append((Path(name).stem, sheets_of(kinds)))

    def received():
        return sorted((folder.name.split()[1].rpartition("-")[0], sheets_in(folder)) for folder in taken.iterdir())

    with downstream(root / "out", taken):
        for life in range(5):
            for number in range(6):
                send(f"{life}_{number}.pdf")
            with mailroom(root, sure) as server:
                count = len(list(taken.iterdir())) + chance.randint(1, 3)
                until(lambda: len(list(taken.iterdir())) >= count)  # noqa: B023
                time.sleep(chance.uniform(0, 0.02))
                server.crash()
        with mailroom(root, sure) as server:
            for _ in range(2):
                until(lambda: len(list(taken.iterdir())) >= len(sent))
                send("0_0.pdf")
            until(lambda: len(list((root / "out").glob("*.json"))) == len(list(taken.iterdir())) == len(sent))
            assert server.get("/v1/bundles").json()["bundles"] == []
    assert received() == sorted(sent)


def test_an_upload_that_breaks_off_leaves_nothing(root, doubting):
    def held():
        files = (path.readlink() for path in Path(f"/proc/{server.process.pid}/fd").glob("*") if path.exists())
        return [file for file in files if file.is_relative_to(root / "in")] + list(contents(root / "in"))

    head = "POST /v1/bundles HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    start = (
        f'{head}Content-Length: 9000000\r\n\r\n--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    )
    with serve(root / "work", "--model", doubting, env={"TMPDIR": str(root / "in")}) as server:
        with socket.create_connection(("127.0.0.1", server.base_url.port)) as client:
            client.sendall(start.encode() + bytes(3_000_000))
            until(held, 60)
        until(lambda: not held(), 60)
        assert server.get("/v1/bundles").json()["bundles"] == [] and not list(root.rglob("original"))


def test_serve_deletes_and_hides_only_its_own_files(root, doubting):
    review = root / "work" / "review"
    mine = {"files/thesis/original": b"a", "files/0123456789abcdef/notes.txt": b"b", "files/list.txt": b"c"}
    for name, content in (mine | {"files/fedcba9876543210/original": b"left by a crash"}).items():
        (review / name).parent.mkdir(parents=True, exist_ok=True)
        (review / name).write_bytes(content)
    with serve(root / "work", "--model", doubting) as server:
        until(lambda: not (review / "files/fedcba9876543210").exists())
        (scratch,) = review.glob(".docseam-*/*.new")
        (scratch / "upload").write_text("half")
        server.crash()
    with serve(root / "work", "--model", doubting):
        assert not scratch.exists()
    assert mine.items() <= contents(review).items() and "*" not in (review / ".gitignore").read_text().split()

    (review / "review.db").write_bytes(b"")
    with closing(sqlite3.connect(review / "review.db")) as db:
        db.execute("CREATE TABLE mine (a)")
    before = contents(review)
    assert "not docseam's" in docseam("serve", "--workspace", root / "work", "--port", 0, status=2).stderr
    assert contents(review) == before
