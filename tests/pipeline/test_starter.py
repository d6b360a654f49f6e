import os
import subprocess
import sys
import time

import psutil
import pytest

from docseam import defaults
from docseam.pipeline.starter import ADDRESS, starter_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stages are forked only on Linux")
STAGE = [sys.executable, "-m", "docseam.pipeline.stages", "link"]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    (tmp_path / ".docseam").mkdir()


def starters():
    return [own for own in psutil.Process().children() if "docseam.pipeline.starter" in own.cmdline()]


def test_a_forked_stage_ends_and_speaks_as_one_that_starts_afresh(tmp_path, capfd):
    def outcomes():
        (tmp_path / "params.yaml").write_text("seed: [")
        refused = subprocess.run(STAGE).returncode
        (tmp_path / "params.yaml").write_bytes((defaults.FOLDER / "params.yaml").read_bytes())
        return refused, subprocess.run(STAGE).returncode, capfd.readouterr().err

    with starter_for(["link", "no_such_stage"]):
        forked, address = outcomes(), os.environ[ADDRESS]
        assert starters()[0].children()
    assert forked[:2] == (2, 0) and not starters()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(ADDRESS, address)  # no one listens there now
        assert outcomes() == forked


@pytest.mark.parametrize("victim", ["asker", "stage"])
def test_a_stage_and_the_process_that_dvc_waits_for_end_together(tmp_path, victim):
    os.mkfifo(tmp_path / "params.yaml")  # reading it holds the stage up
    with starter_for([]), subprocess.Popen(STAGE) as asker, (tmp_path / "params.yaml").open("w"):
        [stage] = starters()[0].children()
        (asker if victim == "asker" else stage).kill()
        assert asker.wait(20) != 0
        deadline = time.monotonic() + 20
        while stage.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)
