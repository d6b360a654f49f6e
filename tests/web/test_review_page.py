"""The review page, in Chromium."""

import base64
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pymupdf
import pytest
from browsing import MARKUP, OUT_OF_REACH, button, give_type, press, shows
from playwright.sync_api import expect
from serving import numbered, serve, texts, unzipped
from support import until

from docseam.demo.archive import write_dossier
from docseam.mailroom.arrivals import Arrival
from docseam.mailroom.champion import FRESH_SECONDS
from docseam.mailroom.store import Store
from docseam.splitting.documents import Document

BETWEEN_CLICKS = 550  # milliseconds, within which a second click on one spot counts as a double click


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("unlabelled")) as server:
        yield server


@pytest.fixture
def server(running):
    for bundle in running.get("/v1/bundles").json()["bundles"]:
        running.delete(f"/v1/bundles/{bundle['id']}?revision={bundle['revision']}")
    return running


def split_as(*documents, chances):
    """The columns of a bundle that a model has split so."""
    starts = [{"first_page": document.first_page, "type": document.type} for document in documents]
    return {"documents": starts, "suggested": [document.to_json() for document in documents], "start_chance": chances}


def test_a_first_archive_is_labelled_from_the_keyboard(server, visit, tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper" / f"{MARKUP}.pdf").write_bytes(numbered(5))
    (tmp_path / "notes.txt").write_text("no document")
    tab = visit(server)
    with tab.expect_file_chooser() as chooser:
        expect(tab.get_by_text("Drop bundles here")).to_be_visible()
        press(tab, "f")
    chooser.value.set_files(tmp_path)
    shows(tab, f"{MARKUP}.pdf")
    server.uncut(next(bundle["id"] for bundle in server.listed() if MARKUP in bundle["name"]))
    server.add(numbered(1, "second"), "second.pdf")
    tab.reload()
    expect(tab.locator("#counts")).to_have_text("5 pages in 1 document")

    press(tab, "ArrowRight", "c", "u", "ArrowRight", "c")
    give_type(tab, MARKUP)
    press(tab, "End", "Space", "c")
    expect(tab.locator("#zoom .between")).to_have_text("New document")
    tab.wait_for_function("() => document.querySelector('#zoom .current img').naturalWidth > 1000")
    give_type(tab, "pay slip")
    press(tab, "Escape", "Home", "r", "Control+z", "Shift+U")
    expect(tab.locator(".run.opens .label")).to_have_text(["pay slip", MARKUP, "pay slip"])
    assert tab.locator("img[src=x]").count() == 0

    with tab.expect_download() as download:
        press(tab, "d")
    parts = unzipped(download.value.path().read_bytes())
    assert [texts(part) for part in parts.values()] == [["page 1", "page 2"], ["page 3", "page 4"], ["page 5"]]
    assert not server.labels()

    press(tab, "a")
    shows(tab, "second.pdf")
    assert list(server.labels().values()) == [[(1, 2, "pay slip"), (3, 4, MARKUP), (5, 5, "pay slip")]]
    press(tab, "u")
    shows(tab, f"{MARKUP}.pdf")
    until(lambda: not server.labels())
    press(tab, "a")
    shows(tab, "second.pdf")
    press(tab, "Home", "a")
    expect(tab.get_by_text("All reviewed")).to_be_visible()
    assert len(server.labels()) == 2


def test_dropped_files_are_accounted_for_and_the_mouse_does_the_rest(server, visit):
    known, locked = numbered(3), numbered(1, "locked", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    id, tab = server.add_uncut(known, "known.pdf")["id"], visit(server)
    shows(tab, "known.pdf")
    files = {"empty.pdf": b"", "again.pdf": known, "locked.pdf": locked, "new.pdf": numbered(1, "new")}
    dropped = tab.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, text] of files) {
                transfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
            }
            return transfer;
        }""",
        [[name, base64.b64encode(content).decode()] for name, content in files.items()],
    )
    tab.dispatch_event("main", "drop", {"dataTransfer": dropped})
    button(tab, "2 refused · 1 added · 1 here already").click()
    summary = tab.locator("#uploads")
    expect(summary).to_contain_text("is an empty file")
    for password, outcome in (("wrong", tab.locator("#notices .bad")), ("secret", summary.get_by_text("2 added"))):
        summary.get_by_label("Password of locked.pdf").fill(password)
        press(tab, "Enter")
        expect(outcome).to_be_visible()
    button(summary, "Close").click()
    tab.locator("#queue").get_by_label("Remove empty.pdf").click()
    expect(tab.locator("#queue .entry")).to_have_count(3)

    tab.get_by_label("Cut before page 3.").dblclick()  # the second click would take the cut away again
    tab.locator(".label").last.click()
    tab.keyboard.insert_text("memo")
    tab.get_by_role("option", name="memo").dblclick()
    until(lambda: server.decided(id) == {1: "unknown", 3: "memo"})
    button(tab, "Accept").dblclick(delay=150)
    expect(tab.locator("#last")).to_contain_text("Accepted known.pdf, with 2 documents.")
    expect(tab.locator("#name")).not_to_have_text("known.pdf")
    assert list(server.labels()) == ["known.pdf"]
    button(tab, "Take it back").click()
    shows(tab, "known.pdf")
    until(lambda: not server.labels())

    with Store(server.workspace / "review").changing() as records:
        records.owe(id, "out", Arrival("known.pdf", "known", "0" * 64))
    expect(tab.locator(".entry.open")).to_contain_text("not delivered yet")
    tab.reload()
    asked = []
    tab.once("dialog", lambda question: (asked.append(question.message), question.accept()))
    tab.locator("#bundle").get_by_role("button", name="Remove", exact=True).click()
    expect(tab.locator("#queue .entry")).to_have_count(2)
    assert "never be delivered" in asked[0]


def test_a_password_is_asked_again_and_a_delivered_bundle_says_so(server, visit):
    id, store = server.add_uncut(numbered(1, "forgotten"), locked=True)["id"], Store(server.workspace / "review")
    store.original(id).write_bytes(numbered(1, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret"))
    tab, arrival = visit(server), Arrival("bundle.pdf", "bundle", "0" * 64)
    tab.locator("#warnings").get_by_label("Password of bundle.pdf").fill("secret")
    press(tab, "Enter")
    expect(tab.locator(".page img.loaded")).to_be_visible()
    with store.changing() as records:
        records.owe(id, "out", arrival)
        records.settle("out", arrival)
    expect(tab.locator("#warnings")).to_have_text(re.compile("^Its parts have been delivered"))

    held_up = server.get("/v1/bundles").json() | {"troubles": ["the disk is full"]}
    tab.route("**/v1/bundles", lambda route: route.fulfill(json=held_up))
    expect(tab.locator("#troubles")).to_have_text("Inbox: the disk is full")


def test_a_typed_name_stays_a_name_and_is_taken_as_typed(server, visit):
    bundle = server.add_uncut(numbered(3))
    bundle |= server.decide(bundle, {1: "Annual Report", 2: "Résumé", 3: "a"}).json()
    tab = visit(server)
    shows(tab, "bundle.pdf")
    press(tab, "End", "t", "R", "e")
    server.decide(bundle, {1: "Report card", 2: "Résumé", 3: "a"}).raise_for_status()  # as another tab would
    expect(tab.locator(".label").first).to_have_text("Report card")
    press(tab, *"port", "Enter", "Home")
    give_type(tab, "resume")
    until(lambda: server.decided(bundle["id"]) == {1: "Résumé", 2: "Résumé", 3: "Report"})


def test_a_tablet_settles_every_doubt_without_keys_and_small_windows_hide_nothing(server, visit):
    documents = (
        Document(1, 2, "nda", 0.5, True, review_reasons=("doubtful cut before page 3",)),
        Document(3, 3, "nda", 0.5, True, review_reasons=("doubtful cut before page 3", "type between nda and memo")),
        Document(4, 5, "unknown", 0.1, True, likely_type="memo", review_reasons=("no known type fits",)),
    )
    id = server.add_uncut(numbered(5), **split_as(*documents, chances=[1, 0, 0.95, 1, 0]))["id"]
    tab = visit(server, touch=True)
    expect(tab.locator("#bundle .why")).to_contain_text("chance of 95%; type between nda and memo")
    for words in ("Keep the cut", "Confirm nda", "Next doubt", "Confirm memo"):
        tab.wait_for_timeout(BETWEEN_CLICKS)
        button(tab.locator("#bundle > footer"), words).tap()
    expect(tab.locator(".run.flagged, .page.doubtful")).to_have_count(0)
    until(lambda: server.decided(id) == {1: "nda", 3: "nda", 4: "memo"})
    tab.reload()
    expect(tab.locator(".run small")).to_have_text(["50%", "confirmed", "confirmed"])

    tab.get_by_alt_text("Page 2", exact=True).tap()
    button(tab, "Zoom").tap()
    button(tab, "Full width").tap()
    expect(button(tab, "Both pages")).to_be_visible()
    button(tab, "Cut here").tap()
    until(lambda: 2 in server.decided(id))
    for zoomed in (True, False):
        for width, height in ((768, 1024), (640, 360), (360, 640), (1024, 768)):
            tab.set_viewport_size({"width": width, "height": height})
            assert tab.evaluate(OUT_OF_REACH) == [], (zoomed, width)
        if zoomed:
            button(tab, "Close").tap()


def test_one_bundle_is_found_among_5000(server, visit):
    id = server.add(numbered(1), "Überweisung März.pdf")["id"]
    store, others = Store(server.workspace / "review"), [f"{number:016x}" for number in range(4999)]
    with store.changing() as records:
        for other in others:
            records.insert(other, "review", f"scan {other}.pdf")
            records.update(other, status="refused", error="is damaged")
    try:
        tab = visit(server)
        shows(tab, "Überweisung März.pdf")
        tab.locator("#filter").select_option("refused")
        expect(button(tab, "Show more (4,949 left)")).to_be_visible()
        tab.locator("#filter").select_option("all")
        tab.locator("#pages").focus()
        press(tab, "/", *"marz uber")
        expect(tab.locator("#queue .entry bdi")).to_have_text(["Überweisung März.pdf"])
        assert server.get(f"/v1/bundles/{id}").json()["status"] == "ready"  # the letters were no commands
    finally:
        with store.changing() as records:
            for other in others:
                records.delete(other)


def test_a_second_tab_cannot_overwrite_and_a_lost_connection_loses_nothing(server, visit):
    id = server.add_uncut(numbered(4))["id"]
    first, second = visit(server), visit(server)
    shows(first, "bundle.pdf")
    shows(second, "bundle.pdf")
    second.route("**/v1/bundles", lambda route: route.abort())  # so that it does not hear of the change in time
    press(first, "ArrowRight", "c")
    until(lambda: server.decided(id).keys() == {1, 2})
    press(second, "End", "c")
    expect(second.locator("#notices")).to_contain_text("changed in another tab")
    expect(second.locator(".page.cut .number")).to_have_text(["1", "2"])
    assert server.decided(id).keys() == {1, 2}

    second.route(f"**/{id}", lambda route: route.abort())
    press(second, "c", "ArrowLeft", "c")
    expect(second.locator("#saved")).to_contain_text("Not saved")
    second.unroute_all()
    expect(second.locator("#saved")).to_have_text("Saved")
    assert server.decided(id).keys() == {1, 2, 3, 4}
    expect(first.locator("#counts")).to_have_text("4 pages in 4 documents")
    press(first, "u")
    expect(first.locator("#notices")).to_contain_text("nothing to undo")

    first.route(f"**/{id}", lambda route: route.abort())
    give_type(first, "kept")
    expect(first.locator("#unsaved")).to_contain_text("Not saved yet")
    first.close()
    visit(server)
    until(lambda: "kept" in server.decided(id).values())


def test_of_2000_pages_only_those_in_view_are_drawn(server, visit):
    documents = [Document(page, page + 1, f"type {page % 7}", 0.99, False) for page in range(1, 2000, 2)]
    chances = [0.3 if page == 1010 else page % 2 for page in range(1, 2001)]
    id = server.add(numbered(1, "long"))["id"]  # splitting so many pages would take long, and prove nothing here
    Store(server.workspace / "review").original(id).write_bytes(numbered(2000))
    bundle = server.uncut(id, pages=2000, **split_as(*documents, chances=chances))
    tab, asked = visit(server), []
    tab.on("request", lambda request: "/pages/" in request.url and asked.append(request.url))
    shows(tab, "bundle.pdf")
    press(tab, "End", "c")
    expect(tab.locator(".page.current img.loaded[alt='Page 2000']")).to_be_in_viewport()
    tab.locator("#overview").click()
    expect(tab.locator(".page.current img.loaded[alt='Page 1010']")).to_be_attached()  # the mark near the click
    assert tab.locator(".page, .run").count() < 100
    assert len(asked) < 150
    until(lambda: len(server.decided(bundle["id"])) == 1001)


def test_the_api_page_works_offline(server, visit):
    expect(visit(server, "/docs").get_by_text("/v1/split/parts")).to_be_visible()


def test_champions_are_picked_up_and_doubts_are_marked(workspace, visit, tmp_path):
    from mlflow import MlflowClient

    with serve(tmp_path) as server:
        for seed in range(3):
            write_dossier(tmp_path / "dossier.pdf", documents=4, scanned=0, seed=seed)
            with pymupdf.open(tmp_path / "dossier.pdf") as pdf:
                pdf.new_page(1)
                pdf.insert_pdf(pymupdf.open(stream=numbered(1, "Dear reader, this is like nothing in the archive")))
                server.add(pdf.tobytes(), f"{seed}.pdf")
        begun = server.add(numbered(2))
        server.decide(begun, {1: "mine"})
        tab = visit(server)
        expect(tab.locator("#model")).to_contain_text("general")

        shutil.copytree(workspace / "mlruns", tmp_path / "arriving").rename(tmp_path / "mlruns")
        tab.get_by_text("Split 3 untouched bundles").click()
        expect(tab.locator("#outdated")).to_be_hidden()
        until(lambda: all(bundle["status"] == "ready" for bundle in server.listed()))
        queue = server.get("/v1/bundles").json()
        split = [bundle for bundle in queue["bundles"] if not bundle["touched"]]
        assert split == sorted(split, key=lambda bundle: (not bundle["flagged"], bundle["confidence"]))
        expect(tab.locator(".entry bdi")).to_have_text([bundle["name"] for bundle in queue["bundles"]])
        assert server.decided(begun["id"]) == {1: "mine"}

        # Which cuts a trained model doubts is its own affair, so the stored chances are set here.
        bundle = server.get(f"/v1/bundles/{split[0]['id']}").json()
        starts = {document["first_page"] for document in bundle["suggested"]}
        chances = [0.5 if page == 3 else float(page in starts) for page in range(1, bundle["pages"] + 1)]
        with Store(tmp_path / "review").changing() as records:
            records.update(bundle["id"], start_chance=chances)
        tab = visit(server, f"/#{bundle['id']}")
        expect(tab.locator(".page.doubtful[data-page='3']")).to_be_visible()
        names = [f"{one['likely_type']}?" if one["type"] == "unknown" else one["type"] for one in bundle["suggested"]]
        expect(tab.locator(".run.opens .label")).to_have_text(names)
        expect(tab.locator(".run.flagged.opens")).to_have_count(bundle["flagged"])
        expect(tab.locator(".page:has(.blank) .number")).to_have_text(["2"])
        press(tab, "Home", "ArrowRight", "n")
        expect(tab.locator(".page.current .number")).to_have_text("3")
        press(tab, "c")
        expect(tab.locator(".page.doubtful[data-page='3']")).to_have_count(0)

        # The second half of a cut gets the model's own type for it, as a proposal.
        (_, _, kind), (start, _, other), *_ = write_dossier(tmp_path / "two.pdf", documents=3, scanned=0, seed=4)
        two = server.add_uncut((tmp_path / "two.pdf").read_bytes(), documents=[{"first_page": 1, "type": kind}])
        tab = visit(server, f"/#{two['id']}")
        shows(tab, "bundle.pdf")
        press(tab, *["ArrowRight"] * (start - 1), "c")
        expect(tab.locator(".run.flagged.opens .label")).to_have_text([f"{other}?"])
        press(tab, "y")
        expect(tab.locator(".run.flagged")).to_have_count(0)
        assert kind != other

        uri = f"sqlite:///{tmp_path}/mlruns/mlflow.db"
        registry = MlflowClient(uri, uri)
        versions = registry.search_model_versions("name = 'docseam'")
        other = next(version for version in versions if version.tags["architecture"] != queue["model"]["name"])
        registry.set_registered_model_alias("docseam", "champion", other.version)
        time.sleep(FRESH_SECONDS)
        with ThreadPoolExecutor(4) as clients:
            names = set(clients.map(lambda _: server.get("/healthz").json()["model"]["name"], range(4)))
        assert names == {other.tags["architecture"]}
        (tmp_path / "mlruns" / "mlflow.db").write_text("spoilt")
        time.sleep(FRESH_SECONDS)
        assert server.upload("/v1/split", numbered(2)).json()["pages"] == 2
