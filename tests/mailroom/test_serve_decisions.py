"""Decisions, and the training source that they make."""

import csv
import io
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from serving import numbered, serve, texts, unzipped

from docseam.corpus.labels import read_labels
from docseam.corpus.sources import list_source
from docseam.errors import UsageError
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
    assert server.upload("/v1/split", content).status_code == 503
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
    bundle = server.add(numbered(2, "impossible"))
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
    assert all(cell[0].isalpha() or cell[0] == "'" for cell in cells)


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
    bundle = server.add(scan.getvalue(), "scan.tif")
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
    assert read_labels(tmp_path / "labels.csv") == {
        "a": [(1, 1, "nda"), (2, 3, ""), (4, 5, ""), (6, 6, "'s-Gravenhage")]
    }
