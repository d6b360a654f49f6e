"""From a folder of labelled files to stored documents and their read pages."""

import os
import sys
from pathlib import Path

import pymupdf
import pytest
from sheets import PROSE, SETTINGS, encoded, picture, recall, scanned, typed

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE, ORIGINAL, RESCAN, Corpus
from docseam.corpus.ingest import ingest
from docseam.corpus.reading import PAGES_A_TASK, Wanted, read_versions
from docseam.corpus.sources import list_source, unlabelled
from docseam.errors import CheckFailed, UsageError
from docseam.pipeline import data, listing
from docseam.pipeline.stages import ingest as ingest_stage
from docseam.runtime.files import write_json, write_text
from docseam.runtime.workers import InProcess, Workers
from docseam.workspace.settings import ParamsFile


def pdf(*texts, **options):
    document = pymupdf.open()
    for text in texts:
        typed([text], document.new_page())
    return document.tobytes(**options)


class Office:
    """A source, and the folders that its documents and their read pages go to."""

    def __init__(self, root):
        self.source, self.stored = root / "source", root / "stored"
        self.cache, self.workers = Cache(root / "cache"), InProcess(root)

    def fill(self, files):
        for name, content in files.items():
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            (self.source / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def listed(self):
        items = list_source(self.source)
        return [(item.path.relative_to(self.source).as_posix(), item.type, item.group) for item in items]

    def unused(self):
        entries = unlabelled(self.source, list_source(self.source))
        return {Path(entry["file"]).relative_to(self.source).as_posix(): entry["reason"] for entry in entries}

    def ingest(self, workers=None):
        table, self.unreadable = ingest(list_source(self.source), self.stored, self.cache, workers or self.workers)
        return table.to_pandas()

    def read(self, documents, *versions, seed=0, ocr=False):
        jobs = [Wanted(row, versions, ocr) for row in documents.itertuples()]
        return Corpus(documents, read_versions(jobs, SETTINGS, seed, self.cache, self.workers)[0])


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


@pytest.fixture(scope="module")
def workers():
    """Unlike the office's own, these go on after a file is refused."""
    with Workers(1) as workers:
        yield workers


def test_a_folder_for_each_type_with_stray_files(office):
    strays = ["readme.pdf", "deed/notes.txt", "deed/Thumbs.db", "deed/._a.PDF", "deed/~$a.pdf", ".git/x.pdf"]
    strays += ["__MACOSX/deed/a.pdf", "deed/@eaDir/a.PDF/thumb.jpg", "$RECYCLE.BIN/old.pdf", "manifest.csv"]
    office.fill(dict.fromkeys(["deed/a.PDF", "deed/2021/b.Tiff", "financie\u0308le  bijlage /c.jpg", *strays], "id,x"))
    assert [entry[:2] for entry in office.listed()] == [
        ("deed/2021/b.Tiff", "deed"),
        ("deed/a.PDF", "deed"),
        ("financie\u0308le  bijlage /c.jpg", "financiële bijlage"),
    ]
    assert list(office.unused()) == ["deed/notes.txt", "manifest.csv", "readme.pdf"]


def test_every_file_is_judged_by_its_content_and_accounted_for(office, workers):
    documents = {"deed/bare": pdf("one"), "deed/a.txt": pdf("two"), "deed/b.pdf.1": encoded(picture(dpi=30), "PNG")}
    others = {"deed/c.docx": b"PK\x03\x04", "deed/README": "Deeds", "top.pdf": pdf("three"), "deed/labels.csv": ""}
    office.fill(documents | others)
    (office.source / "deed/gone.pdf").symlink_to("nowhere")
    (office.source / "deed/loop").symlink_to(office.source)
    assert sorted(office.ingest(workers)["origin"]) == sorted(str(office.source / name) for name in documents)
    causes = {Path(entry["file"]).name: entry["error"] for entry in office.unreadable}
    assert list(causes) == ["c.docx", "gone.pdf", "loop"] and "office document" in causes["c.docx"]
    assert office.unused() == {
        "deed/README": "is a note or a list, not a PDF or a picture",
        "deed/labels.csv": "labels nothing from a subfolder: give that folder as a source of its own",
        "top.pdf": "is in no type's folder",
    }


def test_a_folder_named_unknown_teaches_cuts_only(office):
    office.fill({"Unknown/a.pdf": "", "deed/b.pdf": ""})
    assert [kind for _, kind, _ in office.listed()] == ["", "deed"]


def bookmarked(pages, *outline):
    document = pymupdf.open(stream=pdf(*map(str, range(pages))))
    document.set_toc(list(outline))
    return document.tobytes()


@pytest.mark.parametrize(("kind", "types"), [("", ["", "", ""]), ("bookmarks", ["", "Deed", "Letter"])])
def test_top_level_bookmarks_mark_the_documents_when_the_table_says_so(office, workers, kind, types):
    labels = f"file,pages,type\n*,bookmarks,{kind}\nown.pdf,1-2,memo\n"
    files = {"b.pdf": bookmarked(5, [1, "Letter", 5], [1, "Deed", 2], [2, "Annex", 4]), "plain.pdf": pdf("one")}
    files |= {"own.pdf": bookmarked(2, [1, "a", 1], [1, "b", 2]), "labels.csv": labels}
    documents = office.fill(files).ingest(workers)
    expected = [[1, 2, "memo"], [1, 1, types[0]], [2, 3, types[1]], [5, 1, types[2]]]
    assert documents[["first_page", "pages", "type"]].values.tolist() == expected
    assert [entry["error"].split(":")[0] for entry in office.unreadable] == ["has no bookmarks"]
    assert not office.unused()


def test_a_table_may_label_whole_files_or_skip_every_document(office, workers):
    labels = f"file,type\na.pdf,deed\n{'n' * 300},deed"
    documents = office.fill({"labels.csv": labels, "a.pdf": pdf("one", "two")}).ingest(workers)
    assert documents[["type", "pages", "bundle"]].values.tolist() == [["deed", 2, ""]] and len(office.unreadable) == 1
    assert office.fill({"labels.csv": "file,from,to,skip\na.pdf,1,2,1"}).ingest().empty


def test_a_manifest_gives_groups(office):
    office.fill({"deed/a.pdf": "", "deed/b.pdf": "", "Manifest.CSV": "Path;Type;Group\r\nDeed\\A.pdf;deed;Jansen\r\n"})
    assert office.listed() == [("deed/a.pdf", "deed", "Jansen"), ("deed/b.pdf", "deed", "")]


def test_a_manifest_alone_lists_documents(office):
    office.fill({"manifest.csv": "path,type,group\n../a.pdf,'=deed,Jansen\n,,total\n"})
    assert office.listed() == [("../a.pdf", "=deed", "Jansen")]
    with pytest.raises(CheckFailed, match=r"manifest\.csv has no header row with the columns path and type"):
        office.fill({"manifest.csv": "path,group\n../a.pdf,Jansen\n"}).listed()


def test_what_is_no_source_is_a_usage_error(office):
    with pytest.raises(UsageError, match="is not a folder"):
        office.listed()
    with pytest.raises(UsageError, match=r"no labels\.csv or labels\.xlsx, no subfolder"):
        office.fill({"loose.pdf": ""}).listed()


def test_documents_are_stored_as_pdfs_and_the_source_is_left_alone(office):
    files = {"deed/a.pdf": pdf("one", "two"), "photo/b.png": encoded(picture(dpi=30), "PNG")}
    documents = office.fill(files).ingest()
    assert documents[["type", "pages", "bundle"]].values.tolist() == [["deed", 2, ""], ["photo", 1, ""]]
    assert [len(pymupdf.open(path)) for path in documents["path"]] == [2, 1]
    assert {
        path.relative_to(office.source).as_posix(): path.read_bytes() for path in office.source.glob("*/*")
    } == files


def test_bundles_are_broken_into_their_documents(office):
    labels = "file,page,starts_document,type\nb.pdf,1,1,deed\nb.pdf,2,0,deed\nb.pdf,3,1,letter\n"
    documents = office.fill({"LABELS.csv": labels, "b.pdf": pdf("one", "two", "three"), "stray.pdf": ""}).ingest()
    assert documents[["type", "first_page", "pages"]].values.tolist() == [["deed", 1, 2], ["letter", 3, 1]]
    texts = [[page.get_text().strip() for page in pymupdf.open(path)] for path in documents["path"]]
    assert texts == [["one", "two"], ["three"]]
    assert documents["origin"][0].endswith("b.pdf, pages 1-2") and not office.unreadable
    assert office.unused() == {"stray.pdf": "is not labelled in LABELS.csv"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [(1, "line 2: no row labels page 2 of b.pdf, which has 2"), (4, "line 5: there is no page 4 of b.pdf")],
)
def test_labels_must_cover_the_bundle_exactly(office, rows, message):
    labels = "file,page,type\n" + "".join(f"b.pdf,{page + 1},deed\n" for page in range(rows))
    with pytest.raises(CheckFailed, match=rf"labels\.csv, {message}"):
        office.fill({"labels.csv": labels, "b.pdf": pdf("one", "two")}).ingest()


def test_a_document_is_known_by_its_looks_whatever_its_bytes(office):
    files = {"a/1.pdf": pdf("one", "two"), "a/2.pdf": pdf("one", "two", deflate=True, garbage=4)}
    files |= {"a/3.pdf": pdf("one", "too"), "a/4.pdf": pdf("two", "one"), "a/5.pdf": pdf("one")}
    documents = office.fill(files).ingest()
    assert documents["id"].factorize()[0].tolist() == [0, 0, 1, 2, 3] and documents["content"].is_unique


def test_unreadable_files_are_listed_with_their_cause_and_the_rest_goes_on(office, workers):
    locked = pdf("secret", encryption=pymupdf.PDF_ENCRYPT_AES_128, user_pw="sesame", owner_pw="boss")
    holed = pdf("one", "two").replace(b"/Kids[4 0 R 8 0 R]", b"/Kids[4 0 R 2 0 R]")  # the page tree holds itself
    office.fill({"a/empty.pdf": "", "a/good.pdf": pdf("one"), "a/holed.pdf": holed, "a/locked.pdf": locked})
    assert len(office.ingest(workers)) == 1
    causes = {Path(entry["file"]).stem: entry["error"] for entry in office.unreadable}
    assert list(causes) == ["empty", "holed", "locked"]
    assert "empty" in causes["empty"] and "page 2" in causes["holed"] and "password" in causes["locked"]


def test_a_locked_bundle_is_read_with_its_password(office, monkeypatch):
    monkeypatch.setenv("DOCSEAM_PASSWORD", "sesame")
    locked = pdf("secret", encryption=pymupdf.PDF_ENCRYPT_AES_128, user_pw="sesame", owner_pw="boss")
    documents = office.fill({"labels.csv": "file,page,type\nb.pdf,1,deed", "b.pdf": locked}).ingest()
    assert pymupdf.open(documents["path"][0]).needs_pass
    assert office.read(documents, ORIGINAL).pages(documents["id"][0])[0].text == "secret"


def test_with_a_password_what_training_stores_is_for_its_owner_alone(office, tmp_path, monkeypatch):
    office.fill({"a/1.pdf": pdf("secret", encryption=pymupdf.PDF_ENCRYPT_AES_128, user_pw="sesame", owner_pw="boss")})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCSEAM_PASSWORD", "sesame")
    Path("data").mkdir(0o755)
    settings = ParamsFile(Path("params.yaml"))
    settings.assign(["sources.office=source"])
    assert "1 documents out" in ingest_stage.run(settings.checked(), "office")
    assert {Path(name).stat().st_mode & 0o777 for name in ("data", ".dvc/cache", ".docseam", "reports")} == {0o700}


def test_a_locked_file_is_tried_again_once_there_is_a_password(office, monkeypatch):
    office.fill({"a/1.pdf": pdf("secret", encryption=pymupdf.PDF_ENCRYPT_AES_128, user_pw="sesame", owner_pw="boss")})
    office.stored.mkdir()
    (office.stored / listing.FILE).write_text(listing.listing(office.source, list_source(office.source)))
    write_json(office.stored / data.UNREADABLE, [{"file": "a/1.pdf", "error": "needs a password: give it"}])
    assert not listing.differs(office.source, office.stored)
    monkeypatch.setenv("DOCSEAM_PASSWORD", "sesame")
    assert listing.differs(office.source, office.stored)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_names_that_are_not_utf8_are_ingested(office):
    documents = office.fill({os.fsdecode(b"caf\xe9/caf\xe9.pdf"): pdf("one")}).ingest()
    assert documents["type"].tolist() == ["caf\\xe9"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_source_that_dvc_cannot_hash_is_watched_without_it(office):
    graph, sources = "foreach: ${sources}", {"odd": "source", "plain": "other"}
    office.fill({f"a/{'n' * 241}.pdf": "one"})
    assert listing.graph_for(graph, office.source.parent, sources) == graph
    office.fill({(name := os.fsdecode(b"a/caf\xe9.pdf")): "one"})
    assert (
        listing.graph_for(graph, office.source.parent, sources)
        == 'foreach: {"odd": ".docseam/stage", "plain": "other"}'
    )
    os.utime(office.source / name, (0, 0))
    write_text(office.stored / listing.FILE, listing.listing(office.source, list_source(office.source)))
    assert not listing.differs(office.source, office.stored)
    assert listing.differs(office.fill({name: "two"}).source, office.stored)


def test_new_data_costs_only_its_own_pages(office):
    old = office.fill({"a/1.pdf": pdf("one")}).ingest()
    office.read(old, ORIGINAL)
    documents = office.fill({"a/2.pdf": pdf("two")}).ingest()
    Path(old["path"][0]).unlink()
    assert [page.text for page in office.read(documents, ORIGINAL).every_page()] == ["one", "two"]


@pytest.mark.parametrize("ocr", [False, True])
def test_copies_and_rescans_read_like_scans_and_repeat_with_the_seed(office, tmp_path, ocr):
    # A file's bytes seed its copies, so it must not get a random id.
    documents = office.fill({"a/1.pdf": typed(PROSE[:2], size=16).parent.tobytes(no_new_id=True)}).ingest()
    [name] = documents["id"]
    office.read(documents, "copy1", ocr=not ocr)  # the cache must not mistake these for the other kind
    corpus = office.read(documents, ORIGINAL, GLANCE, RESCAN, "copy0", "copy1", ocr=ocr)
    assert corpus.with_copies(name) == [ORIGINAL, "copy0", "copy1"]
    original, glance, *altered = (corpus.pages(name, v)[0] for v in (ORIGINAL, GLANCE, RESCAN, "copy0", "copy1"))
    assert not original.ocr and glance.lines == original.lines
    assert all(page.ocr and recall(PROSE[:2], page.text) > 0.7 for page in altered)
    assert len({page.thumbnail.tobytes() for page in (original, *altered)}) == 4
    office.cache = Cache(tmp_path / "another")
    again, other = (office.read(documents, "copy1", seed=seed, ocr=ocr).pages(name, "copy1")[0] for seed in (0, 1))
    assert again.lines == altered[-1].lines != other.lines


def test_a_copy_of_a_sideways_scan_is_upright(office):
    documents = office.fill({"a/1.png": encoded(picture().rotate(90, expand=True), "PNG", dpi=(120, 120))}).ingest()
    [page] = office.read(documents, "copy0", ocr=True).pages(documents["id"][0], "copy0")
    assert page.width < page.height and recall(PROSE, page.text) > 0.6


def test_a_long_document_is_read_in_shares_and_a_scan_in_one_gives_all_a_glance(office):
    texts = [f"This is sheet {number}. {PROSE[0]}" for number in range(2 * PAGES_A_TASK + 1)]
    with pymupdf.open(stream=pdf(*texts)) as mixed:
        mixed.insert_pdf(scanned().parent, start_at=PAGES_A_TASK + 1)
        documents = office.fill({"a/digital.pdf": pdf(*texts), "a/mixed.pdf": mixed.tobytes()}).ingest()
    digital, mixed = documents.sort_values("pages")["id"]
    for _ in range(2):  # the second time from the cache
        corpus = office.read(documents, ORIGINAL, GLANCE)
        assert list(corpus.rows[digital]) == [ORIGINAL]
        for version in (ORIGINAL, GLANCE):
            pages = corpus.pages(mixed, version)
            assert pages.pop(PAGES_A_TASK + 1).ocr
            assert [page.text.split(".")[0] for page in pages] == [text.split(".")[0] for text in texts]
