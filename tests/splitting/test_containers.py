"""ZIP archives and e-mails: each file inside is split, or refused with its cause."""

import json
import zipfile
from pathlib import Path

import pytest
from bundling import contents, cuts_of, found_in, sheets_in, sheets_of, write_bundle
from extract_msg.ole_writer import OleWriter
from hypothesis import given, settings
from hypothesis import strategies as st
from packing import mail_of, zip_of
from serving import serve, unzipped
from support import SHARED, docseam, json_lines, needs_shared

import docseam as library
from docseam.splitting.unpacking import MAX_BYTES, MAX_DEPTH, MAX_FILES


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    return lambda kinds: write_bundle(folder / "a.pdf", kinds).read_bytes()


def split(splitter, path, content, out=None):
    path.write_bytes(content)
    return {result.file.removeprefix(f"{path.parent}/"): result for result in splitter.split_all([path], out)}


def outlook_message(path, files):
    writer, properties = OleWriter(), "__properties_version1.0"
    writer.addEntry(properties, bytes(32))
    writer.addEntry("__substg1.0_001A001F", "IPM.Note".encode("utf-16-le"))
    for stream in ("00020102", "00030102", "00040102"):
        writer.addEntry(["__nameid_version1.0", f"__substg1.0_{stream}"], b"")
    for number, (name, data) in enumerate(files.items()):
        folder = f"__attach_version1.0_#{number:08X}"
        by_value = (0x37050003).to_bytes(4, "little") + (6).to_bytes(4, "little") + (1).to_bytes(8, "little")
        writer.addEntry([folder, properties], bytes(8) + by_value)
        writer.addEntry([folder, "__substg1.0_3707001F"], name.encode("utf-16-le"))
        writer.addEntry([folder, "__substg1.0_37010102"], data)
    writer.write(str(path))
    return path.read_bytes()


def test_every_file_of_nested_containers_gets_a_line_and_its_own_parts(model, pdf, tmp_path):
    inner = zip_of({"x/scan.pdf": pdf("il"), "y/scan.pdf": pdf("lc"), "notes.txt": b"hello", "__MACOSX/._a": b"x"})
    outlook = outlook_message(tmp_path / "o", {"brief é.pdf": pdf("cl")})
    mail = mail_of({"scan": pdf("ic"), "more.zip": inner, "fw.eml": mail_of({"o.msg": outlook})})
    (tmp_path / "mail.eml").write_bytes(mail.as_bytes())
    for _ in range(2):  # the second run skips them
        lines = json_lines(done := docseam("split", "mail.eml", "--model", model, "--json", cwd=tmp_path, status=3))
        lines = {line["file"].removeprefix("mail.eml/"): line for line in lines}
        assert "not a PDF" in lines.pop("more.zip/notes.txt")["error"]
        kinds = {
            "scan": "ic",
            "more.zip/x/scan.pdf": "il",
            "more.zip/y/scan.pdf": "lc",
            "fw.eml/o.msg/brief é.pdf": "cl",
        }
        assert {name: found_in(line) for name, line in lines.items()} == {name: cuts_of(k) for name, k in kinds.items()}
        for name, line in lines.items():
            assert sheets_in(tmp_path / Path(line["documents"][0]["path"]).parent) == sheets_of(kinds[name])
    assert "4 file(s) were finished already" in done.stderr


@settings(derandomize=True, max_examples=15, database=None, deadline=None)
@given(st.lists(st.text("./\\aA é:*", max_size=8).map(lambda stem: f"{stem}x.pdf"), min_size=1, max_size=4))
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_members_name_never_decides_where_anything_is_written(splitter, pdf, tmp_path_factory, names):
    root = tmp_path_factory.mktemp("names")
    names = [name for name in ("../../up.pdf", "/etc/x.pdf", *names) if not name.replace("\\", "/").count("/.a")]
    results = split(splitter, root / "a.zip", zip_of(dict.fromkeys(names, pdf("i"))), root / "out")
    paths = {Path(result.documents[0].path).resolve() for result in results.values()}
    assert len(paths) == len(results) >= 2 and all(path.parent.parent == root / "out" / "a" for path in paths)
    assert {root / name for name in contents(root)} == paths | {root / "a.zip"}


def test_damage_and_emptiness_are_named(splitter, pdf, tmp_path):
    whole = zip_of({"a.pdf": pdf("i"), "b.pdf": pdf("l")})
    cases = {
        "cut short": whole[: len(whole) // 2],
        "holds no files": mail_of({}).as_bytes(),
        "office document": zip_of({"[Content_Types].xml": b"", "word/document.xml": b""}),
    }
    for cause, content in cases.items():
        [refusal] = split(splitter, tmp_path / "a", content).values()
        assert cause in refusal.error
    spoilt = split(splitter, tmp_path / "a", whole.replace(b"/Type", b"/Tipe", 1))
    assert "damaged" in spoilt["a/a.pdf"].error and spoilt["a/b.pdf"].status == "ok"
    mail = mail_of({"a.pdf": pdf("i"), "b.pdf": pdf("l")}).as_bytes()
    halved = split(splitter, tmp_path / "a", mail[:-900])
    assert halved["a/a.pdf"].status == "ok" and "cut short" in halved["a/the rest"].error
    with pytest.raises(library.InputRefused, match="split_all"):
        splitter.split(tmp_path / "a")


def test_a_container_past_a_limit_is_refused(splitter, pdf, tmp_path):
    nested = pdf("i")
    for _ in range(MAX_DEPTH):
        nested = zip_of({"in": nested})
    assert [result.status for result in split(splitter, tmp_path / "a", nested).values()] == ["ok"]
    with zipfile.ZipFile(tmp_path / "large", "w") as archive:
        archive.writestr("a.pdf", b"small")
        archive.filelist[0].file_size = MAX_BYTES + 1
    for cause, content in {
        "deeper than the limit": zip_of({"in": nested}),
        "more files than the limit": zip_of(dict.fromkeys(map(str, range(MAX_FILES + 1)), b"")),
        "more than the limit of 4 GB": (tmp_path / "large").read_bytes(),
    }.items():
        [refusal] = split(splitter, tmp_path / "a", content).values()
        assert cause in refusal.error


def test_the_server_takes_containers_and_options(model, pdf, tmp_path):
    content = zip_of({"a.pdf": pdf("il"), "b.txt": b"hello"})
    with serve(tmp_path, "--model", model) as server:
        answer = server.upload("/v1/split", content, "post.zip").json()
        assert [(line["file"], line["status"]) for line in answer["members"]] == [
            *(("post.zip/a.pdf", "ok"), ("post.zip/b.txt", "refused"))
        ]
        assert server.upload("/v1/split", zip_of({"b.txt": b"hello"})).status_code == 422
        files = unzipped(server.upload("/v1/split/parts?index=csv", content, data={"name": "{type}/{source}"}).content)
        assert sorted(files) == ["a/invoice/a.pdf", "a/letter/a.pdf", "index.csv", "result.json"]
        assert json.loads(files["result.json"])["members"][0]["documents"][1]["path"] == "a/letter/a.pdf"
        assert "no field {colour}" in server.upload("/v1/split/parts?name={colour}", content).json()["error"]
        added = server.upload("/v1/bundles", content, "post.zip").json()["files"]
        assert [server.settled(f"/v1/bundles/{file['id']}")["status"] for file in added] == ["ready", "refused"]
        job = server.settled(f"/v1/jobs/{server.upload('/v1/jobs', content).json()['id']}")
        assert "holds 2 file(s)" in job["error"]


@needs_shared
def test_each_file_of_a_real_intake_folder_is_accounted_for(splitter):
    folder = SHARED / "data" / "intake" / "intake_folder"
    results = list(splitter.split_all([folder, folder.with_name("zip_stored_two_statements.zip")]))
    assert [result.file for result in results if result.status != "ok"] == []
    assert all(any(result.file.startswith(str(path)) for result in results) for path in folder.iterdir())
    assert sum("two_statements.zip/" in result.file for result in results) == 2
