"""Decisions, and the training source that they make."""

import csv
import io
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from serving import numbered, serve, texts, unzipped
from support import until

from docseam.corpus.labels import read_labels
from docseam.corpus.sources import list_source
from docseam.errors import UsageError
from docseam.mailroom.arrivals import Arrival
from docseam.mailroom.store import STEPS, Store


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("unlabelled")) as server:
        yield server


def taught(workspace, bundle):
    """What training reads of one bundle: its file and its documents."""
    folder = workspace / "data" / "reviewed"
    items = list_source(folder) if (folder / "labels.csv").exists() else []
    return next(((item.path, list(item.spans)) for item in items if bundle["id"] in item.path.parent.name), None)


def test_only_an_accepted_bundle_teaches(server):
    content = numbered(4, "teaches")
    bundle = server.add(content)
    bundle |= server.decide(bundle, {1: "nda", 3: "Unknown", 4: "nda"}).json()
    assert taught(server.workspace, bundle) is None

    bundle |= server.decide(bundle, {1: "nda", 3: "Unknown", 4: "nda"}, accepted=True).json()
    path, spans = taught(server.workspace, bundle)
    assert (path.read_bytes(), spans) == (content, [(1, 2, "nda"), (3, 3, ""), (4, 4, "nda")])
    again = server.upload("/v1/bundles", content, "again.pdf").json()
    assert (again["id"], again["new"]) == (bundle["id"], False)

    bundle |= server.decide(bundle, {1: "nda"}).json()
    assert (taught(server.workspace, bundle), path.exists()) == (None, False)
    stale, bundle = bundle, bundle | server.decide(bundle, {1: "nda"}, accepted=True).json()
    for version, status in ((stale, 409), (bundle, 204)):
        assert server.delete(f"/v1/bundles/{bundle['id']}?revision={version['revision']}").status_code == status
    assert (taught(server.workspace, bundle), path.exists()) == (None, False)


def test_of_rival_decisions_exactly_one_is_kept(server):
    bundle = server.add(numbered(2, "rivals"))
    with ThreadPoolExecutor(8) as tabs:
        statuses = list(tabs.map(lambda tab: server.decide(bundle, {1: f"t{tab}"}, True).status_code, range(8)))
    assert sorted(statuses) == [200] + [409] * 7
    winner = f"t{statuses.index(200)}"
    assert taught(server.workspace, bundle)[1] == [(1, 2, winner)]
    assert server.decide(bundle, {1: winner}, True).status_code == 200  # as when the first answer got lost


@pytest.mark.parametrize("types", [{}, {2: "a"}, {1: "a", 3: "b"}, {1: "a", 0: "b"}, {1: "a" * 256}])
def test_an_impossible_decision_is_refused(server, types):
    bundle = server.add_uncut(numbered(2, "impossible"))
    assert server.decide(bundle, types, accepted=True).status_code == 422
    assert server.decided(bundle["id"]) == {1: "unknown"}


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.text("=+-@'\",;|/\\. 0aé税<\n", min_size=1, max_size=6), min_size=3, max_size=3))
def test_names_come_back_unchanged_and_are_text_to_a_spreadsheet(server, names):
    bundle = server.add(numbered(3, "names", no_new_id=True), "=1+1; é 'x', .pdf")
    server.decide(bundle, dict(enumerate(names, 1)), accepted=True).raise_for_status()
    path, spans = taught(server.workspace, bundle)
    assert path.name == "=1+1; é 'x', .pdf"
    assert [span.type for span in spans] == [" ".join(name.split()) for name in names]
    with (path.parent.parent / "labels.csv").open(encoding="utf-8-sig") as file:
        cells = [row[column] for row in csv.DictReader(file) for column in ("file", "type")]
    assert not any(cell[0] in "=+-@" or re.fullmatch(r"[0./, ]*0[0./, ]*", cell) for cell in cells)


@pytest.mark.parametrize("name", ["../../up.pdf", ".dvcignore", "é" * 300 + ".pdf"], ids=["path", "hidden", "long"])
def test_any_file_name_gives_a_copy_inside_the_source(server, name):
    bundle = server.add(numbered(1, name[:9]), name)
    server.decide(bundle, {1: "../a"}, accepted=True).raise_for_status()
    path, _ = taught(server.workspace, bundle)
    assert path.resolve().parent.parent == server.workspace / "data" / "reviewed"
    assert (bundle["name"], path.suffix, path.is_file()) == (name, ".pdf", True)
    assert list(unzipped(server.get(f"/v1/bundles/{bundle['id']}/parts").content)) == ["001_a.pdf"]


def test_an_image_has_pictures_and_parts(server):
    scan, frames = io.BytesIO(), [Image.new("L", (400, 600), shade) for shade in (40, 220)]
    frames[0].save(scan, "TIFF", save_all=True, append_images=frames[1:])
    bundle = server.add_uncut(scan.getvalue(), "scan.tif")
    address = f"/v1/bundles/{bundle['id']}"
    pictures = [Image.open(io.BytesIO(server.get(f"{address}/pages/{page}").content)) for page in (1, 2)]
    assert [picture.getpixel((50, 50))[0] for picture in pictures] == pytest.approx([40, 220], abs=3)
    assert server.get(f"{address}/pages/3").status_code == 404
    assert [len(texts(part)) for part in unzipped(server.get(f"{address}/parts").content).values()] == [2]


def test_decisions_outlive_a_crash_and_a_move_and_spare_other_rows(tmp_path):
    labels = tmp_path / "here" / "data" / "reviewed" / "labels.csv"
    labels.parent.mkdir(parents=True)
    labels.write_text("file;page;starts_document;type;note\nother.pdf;1;1;memo;from a colleague\n")
    with serve(tmp_path / "here") as server:
        begun, accepted = server.add(numbered(3, "begun")), server.add(numbered(2, "accepted"))
        server.decide(accepted, {1: "a", 2: "a"}, accepted=True).raise_for_status()
        server.decide(begun, {1: "b", 3: "c"}).raise_for_status()
        server.crash()
    assert "other.pdf,1,1,memo,from a colleague\n" in labels.read_text()
    labels.unlink()
    with serve((tmp_path / "here").rename(tmp_path / "there")) as server:
        parts = unzipped(server.get(f"/v1/bundles/{begun['id']}/parts").content)
        assert {name: texts(part) for name, part in parts.items()} == {
            "001_b.pdf": ["begun 1", "begun 2"],
            "002_c.pdf": ["begun 3"],
        }
        assert taught(server.workspace, accepted)[1] == [(1, 1, "a"), (2, 2, "a")]
        assert taught(server.workspace, begun) is None

        (server.workspace / "data" / "reviewed" / "labels.csv").write_text("spoilt")
        begun = server.get(f"/v1/bundles/{begun['id']}").json()
        assert "labels.csv" in server.decide(begun, {1: "b"}, accepted=True).json()["error"]
        assert server.get(f"/v1/bundles/{begun['id']}").json() == begun


def untyped(*starts):
    return [{"first_page": page, "type": "unknown"} for page in starts]


def name(server, bundle, kind, *spans):
    places = [{"id": bundle["id"], "first_page": first, "last_page": last} for first, last in spans]
    return server.post("/v1/groups/name", json={"documents": places, "type": kind})


def status(server, bundle):
    return server.get(f"/v1/bundles/{bundle['id']}").json()["status"]


def test_of_a_bundle_only_the_named_documents_teach_and_each_name_can_be_undone(server):
    bundle = server.add_uncut(numbered(5, "grouped"), "grouped.pdf", documents=untyped(1, 3, 4))
    assert [name(server, bundle, *wrong).status_code for wrong in (("a", (1, 3)), ("Unknown", (3, 3)))] == [409, 422]
    first = name(server, bundle, "memo", (3, 3)).json()
    assert (server.labels()["grouped.pdf"], status(server, bundle)) == ([(3, 3, "memo")], "ready")
    assert [name(server, bundle, "rival", span).status_code for span in ((3, 3), (1, 5))] == [409, 409]

    second = name(server, bundle, "note", (1, 2), (4, 5)).json()
    assert server.labels()["grouped.pdf"] == [(1, 2, "note"), (3, 3, "memo"), (4, 5, "note")]
    assert status(server, bundle) == "accepted"
    assert [server.post("/v1/groups/undo", json=step).status_code for step in (first, second, first)] == [409, 204, 204]
    assert taught(server.workspace, bundle) is None

    name(server, bundle, "whole", (1, 5)).raise_for_status()  # it is untouched again, so it may count as one document
    assert server.labels()["grouped.pdf"] == [(1, 5, "whole")]


def test_a_name_does_not_deliver_cuts_that_nobody_has_seen(server):
    bundle = server.add_uncut(numbered(2, "owed"), "owed.pdf", documents=untyped(1, 2))
    with Store(server.workspace / "review").changing() as records:
        records.owe(bundle["id"], "out", Arrival("owed.pdf", "owed", "0" * 64))
    name(server, bundle, "memo", (1, 1), (2, 2)).raise_for_status()
    with Store(server.workspace / "review").reading() as records:
        assert (records.deliverable("out"), len(server.labels()["owed.pdf"])) == ({}, 2)


def test_a_document_that_a_person_cuts_out_has_its_title_and_a_locked_file_leaves_no_words(server):
    with pymupdf.open() as pdf:
        for title in ("Lease Agreement", "Notice of Termination"):
            page = pdf.new_page()
            page.insert_text((72, 90), title, fontsize=24)
            page.insert_text((72, 140), "Date: 3 March 2024\n" + "The parties agree to all that follows here.\n" * 12)
        files = pdf.tobytes(), pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    for content in files:
        bundle = server.uncut(server.upload("/v1/bundles", content, data={"password": "secret"}).json()["id"])
        address = f"/v1/bundles/{bundle['id']}"
        assert server.get(f"{address}/type?first_page=2&last_page=2").json()["title"] == "Notice of Termination"
        assert server.get(f"{address}/type?first_page=2&last_page=3").status_code == 404
        server.decide(bundle, {1: "unknown", 2: "unknown"}).raise_for_status()
        parts = unzipped(server.get(f"{address}/parts", params={"name": "{date} {title}"}).content)
        assert sorted(part.replace("_", " ") for part in parts) == [
            "2024-03-03 Lease Agreement.pdf",
            "2024-03-03 Notice of Termination.pdf",
        ]
        until(lambda: not server.get("/v1/groups").json()["unread"])
        kept = len(list((server.workspace / "review" / "files" / bundle["id"]).glob("terms-*")))
        assert kept == (0 if bundle["locked"] else 2)


def test_a_newer_format_is_left_alone(tmp_path):
    Store(tmp_path)
    with closing(sqlite3.connect(tmp_path / "review.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(STEPS),)
        db.execute(f"PRAGMA user_version = {len(STEPS) + 1}")
    with pytest.raises(UsageError, match="newer docseam"):
        Store(tmp_path)


def test_an_empty_or_unknown_type_means_cuts_only(tmp_path):
    rows = "a,1,1,nda\na,2,1,\na,3,0,\na,4,1,UNKNOWN\na,5,0,unknown\na,6,1,'s-Gravenhage\n"
    (tmp_path / "labels.csv").write_text(f"file,page,starts_document,type\n{rows}")
    [item] = read_labels(tmp_path / "labels.csv")
    assert item.spans == ((1, 1, "nda"), (2, 3, ""), (4, 5, ""), (6, 6, "'s-Gravenhage"))
