"""Helpers for the tests of the pipeline. A run costs seconds in imports alone, so each is made to prove much."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import psutil
from support import until

QUICK = ["--models", "svm", "--set=augment.min_pages=0", "--set=rescan.max_pages=0", "--set=evaluate.sets=3"]
TYPES, PER_TYPE = 4, 10


def small_archive(folder):
    """Also holds a repeated document, and a stray file."""
    from docseam.demo.archive import write_archive

    write_archive(folder, TYPES, PER_TYPE, scanned=0)
    first = min(folder.glob("*/*.pdf"))
    shutil.copyfile(first, first.with_name("twice.PDF"))
    first.with_name("Thumbs.db").write_bytes(b"stray")
    return folder


def ran(stderr):
    """The stages that did work: each says what went in and out."""
    return re.findall(r"^(\w+)(?: [\w-]+)?: \d+ [\w ]+ in\b", stderr, re.M)


def tool(folder, *command):
    """The output of git or DVC, which must succeed."""
    start = [sys.executable, "-m"] if command[0] == "dvc" else []
    done = subprocess.run([*start, *map(str, command)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, log, env=None):
    """A process that is ended afterwards, with all that it started."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=log.parent, env=os.environ | (env or {}), stdout=output, stderr=output
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
                with suppress(psutil.NoSuchProcess):
                    child.send_signal(signal.SIGKILL)
        process.kill()
        process.wait()


@contextmanager
def server(command, log, path, env=None, port=None):
    """Yields a client, once the server answers at `path`/health."""
    port = port or free_port()
    with (
        running([*command, "--port", port], log, env) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}{path}", trust_env=False, timeout=120) as client,
    ):

        def answers():
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return client.get("/health").is_success

        until(answers)
        client.process = process
        yield client
