"""The HTTP API for programs."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pymupdf
import pytest
from serving import PATIENCE, numbered, serve, texts, unzipped
from support import docseam, json_lines, status_as_nobody, until

from docseam.demo.archive import write_dossier

WAITING = 6


@pytest.fixture(scope="module")
def server(exported, tmp_path_factory):
    options = "--model", exported, "--workers", 2, "--max-upload", 3, "--max-waiting", WAITING
    with serve(tmp_path_factory.mktemp("served"), *options) as server:
        yield server


@pytest.fixture(scope="module")
def dossier(tmp_path_factory):
    path = tmp_path_factory.mktemp("dossier") / "dossier.pdf"
    write_dossier(path, documents=5, scanned=0)
    return path


def repeated(path, times):
    with pymupdf.open() as pdf, pymupdf.open(path) as once:
        for _ in range(times):
            pdf.insert_pdf(once, final=False)
        return pdf.tobytes(garbage=3, deflate=True)


def test_answers_and_parts_are_the_commands(server, exported, dossier, tmp_path):
    [line] = json_lines(docseam("split", dossier, "--model", exported, "--out", tmp_path, "--json", "--workers", 1))
    parts = {path.name: path.read_bytes() for path in (tmp_path / "dossier").iterdir()}
    named = [document | {"path": name} for document, name in zip(line["documents"], sorted(parts), strict=True)]
    expected = line | {"file": "é.pdf", "documents": [document | {"path": None} for document in named]}

    assert server.upload("/v1/split", dossier.read_bytes(), "é.pdf").json() == expected
    job = server.upload("/v1/jobs", dossier.read_bytes(), "é.pdf").headers["location"]
    assert server.settled(job)["result"] == expected
    for answer in (server.upload("/v1/split/parts", dossier.read_bytes(), "é.pdf"), server.get(f"{job}/parts")):
        files = unzipped(answer.content)
        assert json.loads(files.pop("result.json")) == expected | {"documents": named}
        assert files == parts
        assert answer.headers["content-disposition"] == "attachment; filename*=utf-8''%C3%A9.zip"
    assert server.get("/v1/bundles").json()["bundles"] == []
    assert server.delete(job).status_code == 204
    assert server.get(job).status_code == 404
    assert not (server.workspace / "review" / "files" / job.rpartition("/")[2]).exists()


def test_a_job_shows_progress_and_outlives_a_crash(exported, dossier, tmp_path):
    with serve(tmp_path, "--model", exported) as server:
        job = server.upload("/v1/jobs", repeated(dossier, 40)).headers["location"]
        begun = until(lambda: (state := server.get(job).json())["pages_done"] and state)
        early = server.get(f"{job}/parts")
        server.crash()
    assert (begun["status"], early.status_code) == ("running", 409)
    assert begun["pages_done"] < begun["pages"]
    with serve(tmp_path, "--model", exported) as server:
        done = server.settled(job)
    assert done["pages_done"] == done["result"]["documents"][-1]["last_page"] == begun["pages"]


def test_a_password_opens_a_file_and_is_not_stored(server):
    locked = numbered(2, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open sesame")
    assert server.upload("/v1/split", locked).json()["error"].startswith("needs a password")
    assert server.upload("/v1/split", locked, data={"password": "open sesame"}).json()["pages"] == 2
    job = server.upload("/v1/jobs", locked, data={"password": "open sesame"}).headers["location"]
    assert server.settled(job)["status"] == "ok"
    assert len(unzipped(server.get(f"{job}/parts").content)) > 1
    assert b"open sesame" not in (server.workspace / "review" / "review.db").read_bytes()


def test_bad_requests_get_the_cause(server):
    refused = server.upload("/v1/split", b"<html>Log in</html>", "login.pdf")
    assert (refused.status_code, refused.json()["file"], refused.json()["status"]) == (422, "login.pdf", "refused")
    assert "web page" in refused.json()["error"]
    assert "empty" in server.settled(server.upload("/v1/jobs", b"").headers["location"])["error"]
    assert server.post("/v1/split").json() == {"status": "error", "error": "body.file: Field required"}
    assert server.post("/v1/split", files=[("file", b"1"), ("file", b"2")]).status_code == 400


def test_an_upload_over_the_limit_gets_413_with_or_without_a_stated_size(server):
    chunks = [b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n', *[bytes(10**6)] * 4]
    chunked = server.post(
        "/v1/split", content=iter(chunks), headers={"content-type": "multipart/form-data; boundary=b"}
    )
    for answer in (chunked, server.upload("/v1/split", bytes(4 * 10**6))):
        assert answer.status_code == 413
        assert "--max-upload" in answer.json()["error"]


def test_a_full_server_says_429_and_recovers_when_clients_hang_up(server):
    head = "POST /v1/split HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n"
    with ExitStack() as slow:
        for _ in range(WAITING):
            client = slow.enter_context(socket.create_connection(("127.0.0.1", server.base_url.port)))
            client.sendall(
                f"{head}Content-Type: multipart/form-data; boundary=b\r\nExpect: 100-continue\r\n\r\n".encode()
            )
            assert b" 100 " in client.recv(100)
        full = server.upload("/v1/split", numbered(1))
        assert (full.status_code, full.headers["retry-after"]) == (429, "2")
        assert server.get("/healthz").json()["status"] == "ok"
    until(lambda: server.upload("/v1/split", numbered(1)).status_code == 200)


def test_sixteen_clients_each_get_their_own_answers(server):
    files = [numbered(number % 3 + 1, f"client {number}") for number in range(16)]

    def patiently(path, content):
        while (answer := server.upload(path, content, "same name.pdf")).status_code == 429:
            time.sleep(0.1)
        return answer

    def client(content):
        assert patiently("/v1/split", content[:200]).status_code == 422
        job = patiently("/v1/jobs", content).headers["location"]
        parts = unzipped(patiently("/v1/split/parts", content).content)
        del parts["result.json"]
        return [text for part in parts.values() for text in texts(part)], job

    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(client, files))
    for content, (pages, job) in zip(files, answers, strict=True):
        assert pages == texts(content)
        assert server.settled(job)["result"]["pages"] == len(pages)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "site.example"},
        {"host": "localhost.site.example"},
        {"origin": "http://site.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    assert server.get("/v1/bundles", headers=headers).status_code == 403
    assert server.upload("/v1/bundles", numbered(1), headers=headers).status_code == 403
    assert server.get("/v1/bundles", headers={"origin": server.address}).json()["bundles"] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a socket to another user")
def test_another_user_of_the_machine_is_refused(server):
    assert status_as_nobody(server, "/v1/bundles") == 403
    assert status_as_nobody(server, "/healthz") == 200
    with server.stream("GET", "/v1/bundles") as own:
        host, port = own.extensions["network_stream"].get_extra_info("client_addr")
        assert own.status_code == 200
        assert status_as_nobody(server, "/v1/bundles", headers=f"X-Forwarded-For: {host}:{port}\r\n") == 403
    if Path("/proc/net/tcp6").exists():
        assert status_as_nobody(server, "/v1/bundles", socket.AF_INET6) == 403


def test_a_token_is_needed_once_it_is_set(tmp_path):
    token = "sixteen letters or more"
    with serve(tmp_path, env={"DOCSEAM_TOKEN": token}) as server:
        for path in ("/", "/v1/bundles", "/openapi.json", "/static/js/main.js"):
            assert server.get(path).status_code == 401
            assert server.get(path, headers={"authorization": "Bearer wrong"}).status_code == 401
            assert server.get(path, auth=("anyone", token)).status_code == 200
        bearer = {"authorization": f"Bearer {token}", "host": "office.example"}
        assert server.get("/v1/bundles", headers=bearer).status_code == 200
        assert server.get("/v1/bundles", headers=bearer | {"origin": "http://site.example"}).status_code == 403
        assert server.get("/healthz").json()["model"]["name"] == "general"
        if os.geteuid() == 0:
            assert status_as_nobody(server, "/v1/bundles", headers=f"Authorization: Bearer {token}\r\n") == 200


def test_wrong_usage_stops_it_with_the_remedy(server, tmp_path):
    taken = "--workspace", tmp_path, "--port", server.base_url.port  # so that nothing here can come to listen
    assert "DOCSEAM_TOKEN" in docseam("serve", *taken, "--host", "0.0.0.0", env={"DOCSEAM_TOKEN": ""}, status=2).stderr
    assert "another --port" in docseam("serve", *taken, status=2).stderr


def test_ctrl_c_stops_it_and_its_workers_without_a_traceback(exported, dossier, tmp_path, capfd):
    with serve(tmp_path, "--model", exported) as server:
        job = server.upload("/v1/jobs", repeated(dossier, 40)).headers["location"]
        until(lambda: server.get(job).json()["status"] != "waiting")
        workers = psutil.Process(server.process.pid).children()
        server.process.send_signal(signal.SIGINT)
        server.process.wait(PATIENCE)
    assert workers and not any(worker.is_running() for worker in workers)
    assert "Traceback" not in capfd.readouterr().err


def test_serving_imports_no_training_library():
    code = "import sys, docseam.cli.app, docseam.web.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "mlflow", "pandas", "pyarrow", "sklearn", "scipy", "dvc", "ruamel"} & set(loaded)
