"""Training is killed, and started twice."""

import subprocess

import psutil
from pipelines import QUICK, tool
from support import DOCSEAM, docseam, until

from docseam.pipeline import data
from docseam.registry import refs
from docseam.workspace.paths import Workspace


def kill_at(command, moment, meanwhile=lambda: None):
    """Kill the command itself, once the stage that is named `moment` has a process. All others must follow."""
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("[") and moment in line for line in process.stderr), f"it ended before {moment}"
        family = until(lambda: len(children := process.children(recursive=True)) > 1 and children)
        process.suspend()
        meanwhile()
        process.kill()
    until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family))


def test_killed_runs_end_in_the_same_result_and_a_second_run_is_kept_out(first_run, tmp_path):
    root = tmp_path / "workspace"
    arguments = ["train", first_run.root / "data/archive", "--workspace", root, *QUICK]

    def start_another():
        assert "another training run" in docseam(*arguments, "--set", "seed=5", status=2).stderr
        assert "seed: 0" in (root / "params.yaml").read_text()

    kill_at([*DOCSEAM, *arguments], "ingest", start_another)
    kill_at([*DOCSEAM, *arguments], "register")
    (root / ".git/index.lock").touch()  # as a kill during a commit leaves it
    docseam(*arguments)

    for path in (data.LEDGER, data.SCORES):
        assert (root / path).read_bytes() == (first_run.root / path).read_bytes()
    [again], [first] = refs.versions(Workspace(root)), refs.versions(Workspace(first_run.root))
    assert again.champion
    assert refs.model_hash(again.folder / "data") == refs.model_hash(first.folder / "data")
    assert tool(root, "git", "status", "--porcelain") == ""
