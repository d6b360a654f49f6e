"""Helpers that many test files share."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

DOCSEAM = [sys.executable, "-m", "docseam"]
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


def copy_workspace(workspace, target):
    """A moved workspace, for a test that changes it."""
    return Path(shutil.copytree(workspace, target, symlinks=True))
