"""The review page, in Chromium."""

import base64
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pymupdf
import pytest
from playwright.sync_api import expect, sync_playwright
from serving import PATIENCE, numbered, serve, texts, unzipped
from support import until

from docseam.corpus.labels import read_labels
from docseam.demo.archive import write_dossier
from docseam.mailroom.champion import FRESH_SECONDS
from docseam.mailroom.store import Store

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")
expect.set_options(timeout=PATIENCE * 1000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens tabs, none of which may have a script error or ask anything of another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))

    def visit(server, path="/"):
        tab = context.new_page()
        tab.goto(server.address + path)
        return tab

    yield visit
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("unlabelled")) as server:
        yield server


@pytest.fixture
def server(running):
    for bundle in running.get("/v1/bundles").json()["bundles"]:
        running.delete(f"/v1/bundles/{bundle['id']}?revision={bundle['revision']}")
    return running


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def give_type(tab, name):
    press(tab, "t")
    tab.keyboard.insert_text(name)
    press(tab, "Enter")


def shows(tab, name):
    expect(tab.locator("#name:visible")).to_have_text(name)


def test_a_first_archive_is_labelled_from_the_keyboard(server, visit, tmp_path):
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper" / f"{MARKUP}.pdf").write_bytes(numbered(5))
    (tmp_path / "notes.txt").write_text("no document")
    tab, labels = visit(server), server.workspace / "data" / "reviewed" / "labels.csv"
    with tab.expect_file_chooser() as chooser:
        expect(tab.get_by_text("Drop bundles here")).to_be_visible()
        press(tab, "f")
    chooser.value.set_files(tmp_path)
    shows(tab, f"{MARKUP}.pdf")
    server.add(numbered(1, "second"), "second.pdf")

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
    assert not labels.exists()

    press(tab, "a")
    shows(tab, "second.pdf")
    assert list(read_labels(labels).values()) == [[(1, 2, "pay slip"), (3, 4, MARKUP), (5, 5, "pay slip")]]
    press(tab, "u")
    shows(tab, f"{MARKUP}.pdf")
    until(lambda: not labels.exists())
    press(tab, "a")
    shows(tab, "second.pdf")
    press(tab, "a")
    expect(tab.get_by_text("All reviewed")).to_be_visible()
    assert len(read_labels(labels)) == 2


def test_dropped_files_are_added_and_the_mouse_does_the_rest(server, visit):
    tab = visit(server)
    expect(tab.get_by_text("Drop bundles here")).to_be_visible()
    dropped = tab.evaluate_handle(
        """(files) => {
            const transfer = new DataTransfer();
            for (const [name, text] of files) {
                transfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
            }
            return transfer;
        }""",
        [["empty.pdf", ""], ["good.pdf", base64.b64encode(numbered(3)).decode()]],
    )
    tab.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(tab.locator(".entry.refused")).to_contain_text("is an empty file")
    tab.get_by_label("Remove empty.pdf").click()
    tab.get_by_label("Cut before page 3.").click()
    tab.locator(".label").last.click()
    tab.keyboard.insert_text("memo")
    tab.get_by_role("option", name="memo").click()
    [bundle] = until(lambda: len(bundles := server.get("/v1/bundles").json()["bundles"]) == 1 and bundles)
    until(lambda: server.decided(bundle["id"]) == {1: "unknown", 3: "memo"})
    tab.once("dialog", lambda question: question.accept())
    tab.get_by_role("button", name="Remove", exact=True).click()
    expect(tab.get_by_text("Drop bundles here")).to_be_visible()


def test_a_second_tab_cannot_overwrite_and_a_lost_connection_loses_nothing(server, visit):
    id = server.add(numbered(4))["id"]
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


def test_of_2000_pages_only_those_in_view_are_drawn(server, visit):
    bundle = server.add(numbered(2000))
    server.decide(bundle, {page: f"type {page % 7}" for page in range(1, 2000, 2)}).raise_for_status()
    tab, asked = visit(server), []
    tab.on("request", lambda request: "/pages/" in request.url and asked.append(request.url))
    shows(tab, "bundle.pdf")
    press(tab, "End", "c")
    expect(tab.locator(".page.current img.loaded[alt='Page 2000']")).to_be_in_viewport()
    tab.locator("#overview").click()
    expect(tab.locator(".page[data-page='1000'] img.loaded")).to_be_attached()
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
        expect(tab.locator("#model")).to_contain_text("No model yet")

        shutil.copytree(workspace / "mlruns", tmp_path / "arriving").rename(tmp_path / "mlruns")
        tab.get_by_text("Split 3 untouched bundles").click()
        expect(tab.locator(".entry.ready .score")).to_have_count(3)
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
        expect(tab.locator(".page.doubtful .number")).to_have_text(["3"])
        expect(tab.locator(".run.opens .label")).to_have_text([document["type"] for document in bundle["suggested"]])
        expect(tab.locator(".run.flagged.opens")).to_have_count(bundle["flagged"])
        expect(tab.locator(".page:has(.blank) .number")).to_have_text(["2"])
        expect(tab.locator(".run small").first).to_contain_text("%")
        press(tab, "Home", "ArrowRight", "n")
        expect(tab.locator(".page.current .number")).to_have_text("3")
        press(tab, "c")
        expect(tab.locator(".page.doubtful")).to_have_count(0)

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
