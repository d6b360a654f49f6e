import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from bundling import write_model
from enclosure import enclosed
from filelock import FileLock
from pipelines import QUICK, small_archive
from support import DOCSEAM, docseam

from docseam import load
from docseam.privacy import SWITCHES


def pytest_configure():
    for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL", "DOCSEAM_CLUSTER"):  # a developer's own servers
        os.environ.pop(name, None)
    os.environ["PREFECT_PROFILES_PATH"] = os.devnull


def run_once(tmp_path_factory, name, start):
    """The outcome of the command that `start` runs in a new folder. pytest-xdist's processes share it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (outcome := folder / "outcome.json").exists():
            done = start(folder)
            outcome.write_text(json.dumps({"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}))
    return SimpleNamespace(folder=folder, root=folder / "workspace", **json.loads(outcome.read_text()))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A run of the demo, cut off from the network where that is allowed."""
    if os.environ.get("DOCSEAM_TEST_WORKSPACE"):
        pytest.skip("DOCSEAM_TEST_WORKSPACE takes the place of the demo")

    def start(folder):
        # docseam must switch telemetry off by itself, and a proxy on loopback would hide an attempt.
        env = {key: value for key, value in os.environ.items() if key not in SWITCHES and "proxy" not in key.lower()}
        command = [*enclosed(folder / "attempts"), *DOCSEAM, "demo", "--workspace", folder / "workspace"]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    run = run_once(tmp_path_factory, "demo", start)
    assert run.status == 0, run.stderr[-4000:]
    return run


@pytest.fixture(scope="session")
def workspace(request):
    """The demo's trained workspace, with its dossier.pdf. Tests that change it work on a copy."""
    ready = os.environ.get("DOCSEAM_TEST_WORKSPACE")  # saves minutes while working on one test
    return Path(ready) if ready else request.getfixturevalue("demo").root


@pytest.fixture(scope="session")
def exported(workspace, tmp_path_factory):
    """The demo's champion as a folder."""
    folder = tmp_path_factory.mktemp("exported") / "model"
    docseam("export", folder, "--workspace", workspace)
    return folder


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """An `svm` trained on a small archive, which lies in the workspace so that each copy has its own."""

    def start(folder):
        source = small_archive(folder / "workspace/data/archive")
        command = [*DOCSEAM, "train", source, "--workspace", folder / "workspace", *QUICK]
        return subprocess.run(command, capture_output=True, text=True)

    run = run_once(tmp_path_factory, "first_run", start)
    assert run.status == 0, run.stderr[-4000:]
    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of a model that knows each type of `write_bundle` by one word."""
    return write_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def splitter(model):
    with load(model, workers=2) as splitter:
        yield splitter
