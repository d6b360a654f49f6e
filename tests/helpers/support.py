"""Helpers that many test files share."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

DOCSEAM = [sys.executable, "-m", "docseam"]
NOBODY = 65534
SHARED = Path(__file__).resolve().parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real data in ../shared is absent")


def docseam(*arguments, cwd=None, env=None, status=0, prefix=()):
    """Run the real command, and check its exit status."""
    command = [*prefix, *DOCSEAM, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == status, done.stderr[-4000:]
    return done


def until(condition, seconds=600):
    """Its first true value. A cheap condition is looked at often, and a costly one leaves the cores to others."""
    deadline = time.monotonic() + seconds
    while (asked := time.monotonic()) and not (value := condition()):
        assert asked < deadline, "waited in vain"
        time.sleep(min(0.3, 0.005 + 10 * (time.monotonic() - asked)))
    return value


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def status_as_nobody(server, path, family=socket.AF_INET, headers=""):
    """The status of a request from a socket that belongs to another user."""
    with socket.socket(family) as client:
        os.fchown(client.fileno(), NOBODY, NOBODY)
        client.connect(("127.0.0.1" if family == socket.AF_INET else "::ffff:127.0.0.1", server.base_url.port))
        client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        return int(client.recv(64).split()[1])


def copy_workspace(workspace, target):
    """A moved workspace, for a test that changes it."""
    return Path(shutil.copytree(workspace, target, symlinks=True))
