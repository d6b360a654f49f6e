"""Splitting and training on a real Dask cluster, from and to a real S3 server."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, chdir
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd
import psutil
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
)
from clustering import HOST, s3_server, scheduler, unused_port, worker
from distributed import Client
from support import docseam, json_lines

import docseam as library
from docseam.pipeline import data
from docseam.runtime.locations import locate
from docseam.splitting.batch.inputs import list_inputs
from docseam.workspace.configuring import configured
from docseam.workspace.paths import Workspace

LONG = "i" * 100 + "l" * 150 + "ic" * 5
KINDS = {"a": "iillc", "b": "cl", "c": LONG, "d": "lli", "e": "ccii", "f [1]*é": "il"}


@pytest.fixture(scope="module")
def optional_store(tmp_path_factory):
    with ExitStack() as stack:
        yield shutil.which("weed") and stack.enter_context(s3_server(tmp_path_factory.mktemp("s3")))


@pytest.fixture
def store(optional_store):
    return optional_store or pytest.skip("SeaweedFS (`weed`) is not on the PATH; .ci/run shows how to get it")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Of the workers, and of the faults that they show."""
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def client(home, optional_store):
    """Two workers, each of which is started again when it dies."""
    env = faulty(home / "faults")
    with (
        scheduler(home, env={"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}) as (_, address),
        worker(address, home / "one", env=env),
        worker(address, home / "two", env=env),
        Client(address, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2, timeout=180)
    return client.scheduler.address


@pytest.fixture(scope="module")
def batch(tmp_path_factory, model):
    """Inputs, and the folder that one machine makes of them. The long one is damaged, so it needs working copies."""
    root = tmp_path_factory.mktemp("batch")
    orders = {"c": dict.fromkeys(range(1, len(LONG), 10), "WHO"), "d": {2: "WAIT"}}
    for name, kinds in KINDS.items():
        write_bundle(root / "in" / f"{name}.pdf", kinds, orders.get(name))
    long = root / "in" / "c.pdf"
    long.write_bytes(long.read_bytes().replace(b"startxref\n", b"startxref\n9"))
    (root / "in" / "empty.pdf").touch()
    with library.load(model, workers=1) as splitter:
        list(splitter.split_all([root / "in"], root / "out"))
    assert {name: sheets_in(root / "out" / name) for name in KINDS} == {k: sheets_of(v) for k, v in KINDS.items()}
    return root / "in", root / "out"


def assert_same(out, expected):
    def rows(folder):
        kept = ("status", "error", "sha256", "model_version", "pages", "warnings", "documents")
        return [(Path(row["file"]).name, *map(row.get, kept)) for row in manifest(folder)]

    assert contents(out) == contents(expected) and rows(out) == rows(expected)


def sent(store, folder, name):
    store.pipe({f"archive/{name}/{path.name}": path.read_bytes() for path in folder.iterdir()})
    return f"s3://archive/{name}"


def fetched(store, url, folder):
    for key in store.find(url):
        path = folder / f"s3://{key}".removeprefix(f"{url}/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(store.cat_file(key))
    return folder


def readers(home):
    """The Dask workers whose processes have read a WHO page since the last call."""
    marks = list((home / "faults").glob("reader-*"))
    for mark in marks:
        mark.unlink()
    return {int(mark.name.split("-")[1]) for mark in marks}


def test_a_cluster_gives_what_one_machine_gives(address, client, home, model, batch, tmp_path):
    (loads := home / "faults" / "loads").write_text("")
    done = docseam("split", batch[0], "--model", model, "--cluster", address, "--json", cwd=tmp_path, status=3)
    assert [line["status"] for line in json_lines(done)] == [*["ok"] * 5, "refused", "ok"]
    assert len(done.stderr.splitlines()) == 1
    assert_same(tmp_path / "out", batch[1])
    with library.load(model, cluster=address) as splitter:
        again = splitter.split_all([batch[0]], tmp_path / "out")
        assert [result.skipped for result in again if result.status == "ok"] == [True] * len(KINDS)
        readers(home)
        assert splitter.split(batch[0] / "c.pdf").pages == len(LONG)
    assert readers(home) == set(client.run(os.getpid).values()), "the workers did not share the long file"
    assert len(loads.read_text().split()) <= 2, "a worker loaded the model twice"
    assert not list(home.rglob("*.pdf")), "a working copy was left"


def test_inputs_and_parts_in_s3(store, address, model, batch, tmp_path):
    inputs, out = sent(store, batch[0], "in"), "s3://archive/out"
    with library.load(model, cluster=address) as splitter:
        first = list(splitter.split_all([inputs], out))
    assert (first[0].file, first[0].documents[0].path) == (f"{inputs}/a.pdf", f"{out}/a/001_invoice.pdf")
    assert_same(fetched(store, out, tmp_path / "first"), batch[1])

    store.pipe(f"{inputs}/a.pdf", write_bundle(tmp_path / "a.pdf", "cci").read_bytes())
    store.rm_file(f"{out}/b/002_letter.pdf")
    store.pipe({f"{out}/d/notes.txt": b"mine", f"{inputs}/d.pdf": (tmp_path / "a.pdf").read_bytes()})
    with library.load(model, workers=1) as splitter:
        a, b, c, d, e, _, f = splitter.split_all([inputs], out)
    assert [result.skipped for result in (a, b, c, e, f)] == [False, False, True, True, True]
    assert "already holds other files" in d.error
    now = fetched(store, out, tmp_path / "second")
    assert sheets_in(now / "a") == sheets_of("cci") and sheets_in(now / "b") == sheets_of("cl")
    assert len(list(now.glob("_replaced/a/*/*.pdf.old"))) == 3 and (now / "d" / "notes.txt").exists()


def test_a_listing_goes_past_the_first_page_of_keys(store, monkeypatch):
    names, folder = [f"{number:04}.pdf" for number in range(12)], locate("s3://archive/many")
    store.pipe({f"archive/many/{name}": b"x" for name in [*names, "sub/a.pdf", "Thumbs.db"]})
    monkeypatch.setattr(folder.fs, "call_s3", partial(folder.fs.call_s3, MaxKeys=5))
    places = [file.place.as_posix() for file in list_inputs([folder])]
    assert places == [*(name[:4] for name in names), "sub/a"]


def test_odd_keys_are_split_or_named(store, model, tmp_path):
    plain, chained = ["a", "c+d %20#?.pdf", "tab\t.pdf", "税.pdf"], ["a::b.pdf", "a?versionId=1.pdf", "f::g/h.pdf"]
    content = write_bundle(tmp_path / "a::b" / "c::d.pdf", "il").read_bytes()
    for name in [*plain, *chained, "marker/"]:
        store.call_s3("put_object", Bucket="archive", Key=f"odd/{name}", Body=b"" if name[-1] == "/" else content)
    with library.load(model, workers=1) as splitter:
        results = list(splitter.split_all(["s3://archive/odd"], "s3://archive/odd-out"))
        [local] = splitter.split_all([tmp_path / "a::b"], tmp_path / "x::y")
        [unsent] = splitter.split_all([tmp_path / "a::b"], "s3://archive/odd-out")
        with pytest.raises(library.UsageError, match="no URL can lead"):
            splitter.split("s3://archive/odd/a::b.pdf")
    assert [one.file for one in results if one.status == "ok"] == [f"s3://archive/odd/{name}" for name in plain]
    assert [one.error.split("'")[1] for one in results if one.status != "ok"] == [n.split("/")[0] for n in chained]
    assert len(store.glob("archive/odd-out/*/*.pdf")) == 2 * len(plain) and "no URL can lead" in unsent.error
    assert sheets_in(tmp_path / "x::y" / "c::d") == sheets_of("il") and local.status == "ok"


@pytest.mark.slow
def test_a_cluster_behind_tls(model, batch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = ["-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=docseam", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", *options], check=True, capture_output=True)
    files = {
        f"{role}__{kind}": file
        for role in ("SCHEDULER", "WORKER", "CLIENT")
        for kind, file in (("KEY", key), ("CERT", certificate))
    }
    env = {
        f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(file) for name, file in (files | {"CA_FILE": certificate}).items()
    }
    env |= {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True", "DASK_DISTRIBUTED__COMM__DEFAULT_SCHEME": "tls"}
    with scheduler(tmp_path, env=env) as (_, address), worker(address, tmp_path / "worker", "--no-nanny", env=env):
        split = partial(docseam, "split", batch[0] / "a.pdf", "--model", model, "--cluster", address, cwd=tmp_path)
        split(env=env)
        assert "needs certificates" in split(status=2).stderr  # without a certificate
    assert address.startswith("tls://") and sheets_in(tmp_path / "out" / "a") == sheets_of("iillc")


def test_trouble_with_s3_is_named(store, model, batch, tmp_path):
    with library.load(model, workers=1) as splitter:
        [missing] = splitter.split_all(["s3://archive/none.pdf"])
        [unwritten] = splitter.split_all([batch[0] / "a.pdf"], "s3://BAD_NAME/out")
    assert "does not exist" in missing.error and "could not be written to s3://BAD_NAME" in unwritten.error
    wrong = {"AWS_SECRET_ACCESS_KEY": "wrong"}
    done = docseam("split", sent(store, batch[0], "locked"), "--model", model, cwd=tmp_path, env=wrong, status=3)
    assert "cannot be read" in done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def gate(home):
    """While this file exists, a WAIT page holds up its reader."""
    (closed := home / "faults" / "closed").touch()
    yield closed
    closed.unlink(missing_ok=True)


def test_a_run_outlasts_a_killed_worker(address, gate, model, batch, tmp_path):
    with started("split", batch[0], "--model", model, "--cluster", address, cwd=tmp_path) as run:
        psutil.Process(waiting_process(gate.parent)).parent().kill()
        gate.unlink()
        assert run.wait(180) == 3
    assert_same(tmp_path / "out", batch[1])


def test_a_rerun_finishes_what_a_killed_client_began(store, address, gate, model, batch, tmp_path):
    inputs, out = sent(store, batch[0], "killed/in"), "s3://archive/killed/out"
    with started("split", inputs, "--out", out, "--model", model, "--cluster", address) as run:
        waiting_process(gate.parent)
        run.kill()
    gate.unlink()  # the killed run's tasks go on beside the new run's
    with library.load(model, cluster=address) as splitter:
        list(splitter.split_all([inputs], out))
    assert_same(fetched(store, out, tmp_path), batch[1])


def test_a_rerun_finishes_after_the_scheduler_is_killed(address, gate, model, batch, tmp_path):
    command = ["split", batch[0], "--model", model, "--cluster"]
    with (
        scheduler(tmp_path) as (process, doomed),
        started(*command, doomed, cwd=tmp_path) as run,
    ):
        assert run.stderr.readline().startswith("Waiting for a worker")
        with worker(doomed, tmp_path / "worker", "--no-nanny", env=faulty(gate.parent)):
            waiting_process(gate.parent)
            process.send_signal(signal.SIGKILL)
            [said] = run.communicate(timeout=180)[1].splitlines()
    assert run.returncode == 1 and "lost the cluster" in said and "run the same command again" in said
    gate.unlink()
    with library.load(model, cluster=address) as splitter:
        list(splitter.split_all([batch[0]], tmp_path / "out"))
    assert_same(tmp_path / "out", batch[1])


def test_only_the_file_that_kills_workers_is_set_aside(address, model, tmp_path):
    orders = {"a": {1: "MURDER"}, "b": {}, "c": {}, "d": {3: "CRASH"}, "e": {}, "f": {}, "g": {}, "h": {}}
    for name, own in orders.items():
        write_bundle(tmp_path / "in" / f"{name}.pdf", orders=own)
    with library.load(model, cluster=address) as splitter:
        errors = [getattr(result, "error", None) for result in splitter.split_all([tmp_path / "in"], tmp_path / "out")]
    assert "kept killing" in errors[0] and errors[3].startswith("page 3 crashed") and errors.count(None) == 6
    assert [row["error"] for row in manifest(tmp_path / "out")] == errors


def test_no_scheduler_is_wrong_usage(model, batch):
    with unused_port() as port:
        env = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s", "DOCSEAM_CLUSTER": f"tcp://{HOST}:{port}"}
        [said] = docseam("split", batch[0], "--dry-run", "--model", model, env=env, status=2).stderr.splitlines()
    assert "no Dask scheduler answers" in said


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_a_folder_that_workers_cannot_see_is_wrong_usage(address, model, batch):
    with chdir(batch[0].parent), library.load(model, cluster=address) as splitter:  # noqa: SIM117
        with pytest.raises(library.UsageError, match="cannot see"):
            splitter.split_all(["/proc/self/cwd/in"])


def test_training_reads_and_augments_on_the_cluster_with_its_cache_in_s3(store, address, home, tmp_path, monkeypatch):
    for kinds in ("i", "ii", "l", "lll"):
        write_bundle(tmp_path / "source" / kinds[0] / f"{kinds}.pdf", kinds, {1: "WHO"})
    settings = ["augment.min_pages=4", "augment.ocr=true", "partition.validation=0.01", "partition.test=0.01"]
    params = configured(Workspace(tmp_path), [tmp_path / "source"], None, settings).checked()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")

    def run(*stages, **env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        for name, *arguments in map(str.split, stages):
            import_module(f"docseam.pipeline.stages.{name}").run(params, *arguments)
        return [pd.read_parquet(path) for path in (data.PAGES, data.AUGMENTED)]

    local = run("ingest source", "dedupe", "read", "partition", "augment", DOCSEAM_CACHE=str(tmp_path / "cache"))
    readers(home)
    shared = run("read", "augment", DOCSEAM_CLUSTER=address, DOCSEAM_CACHE="s3://archive/cache")
    assert readers(home) and all(len(table) and table.equals(same) for table, same in zip(local, shared, strict=True))
    cached = run("read", "augment")
    assert store.find("archive/cache") and not readers(home) and cached[1].equals(local[1])
