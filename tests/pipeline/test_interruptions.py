"""Training in a folder of the user's meets a full disk, Ctrl-C, a second run and a kill."""

import shlex
import signal
import subprocess
from functools import partial

import psutil
import pytest
from pipelines import QUICK, tool
from support import DOCSEAM, docseam, until

from docseam.pipeline import data
from docseam.registry import refs
from docseam.workspace.paths import Workspace

MINE = {"data/mine.csv": "a,b", "reports/q3/summary.md": "# Q3", "reports/figures.json": "{}", "notes.txt": "hello"}


def stop_at(command, moment, how, meanwhile=lambda: None):
    """Signal the command itself, once the stage that is named `moment` has a process. All others must follow."""
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert any(line.startswith("[") and moment in line for line in process.stderr), f"it ended before {moment}"
        family = until(lambda: process.children(recursive=True))
        process.suspend()
        meanwhile()
        process.send_signal(how)
        process.resume()
        assert "Traceback" not in process.stderr.read() and process.wait() != 0
    until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family))


def fill_a_small_disk(source, root):
    """Leaves in `root` what the run left on that disk. Does nothing where none can be mounted."""
    (disk := root.with_name("disk")).mkdir()
    mount, small = ["unshare", "-rm", "sh", "-ec"], f"mount -t tmpfs -o size=3m none {shlex.quote(str(disk))}"
    if not subprocess.run(shlex.join([*mount, small]), shell=True, capture_output=True).returncode:
        script = f'{small}; "$@" || test $? = 1; cp -a disk/. {root.name}'
        done = docseam("train", source, "--workspace", disk, *QUICK, cwd=root.parent, prefix=[*mount, script, "sh"])
        assert "the disk is full" in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr


@pytest.mark.slow
def test_runs_that_stop_end_in_the_same_result_and_spare_the_users_files(first_run, tmp_path):
    root, source = tmp_path / "workspace", first_run.root / "data/archive"
    arguments = ["train", source, "--workspace", root, *QUICK]
    for name, text in MINE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)

    def start_another():
        assert "another training run" in docseam(*arguments, "--set", "seed=5", status=2).stderr
        assert "seed: 0" in (root / "params.yaml").read_text()

    fill_a_small_disk(source, root)
    stop_at([*DOCSEAM, *arguments], "vectorize", signal.SIGINT, start_another)
    tool(root, "git", "add", "notes.txt")
    stop_at([*DOCSEAM, *arguments], "register", signal.SIGKILL)
    (root / ".git/index.lock").touch()  # as a kill during a commit leaves it
    (root / ".dvc/tmp/rwlock").write_text('{"write": {"data/read": {"pid": 1, "cmd": "gone"}}}')
    docseam(*arguments)

    assert (root / data.SCORES).read_bytes() == (first_run.root / data.SCORES).read_bytes()
    assert (root / data.LEDGER).read_bytes() == (first_run.root / data.LEDGER).read_bytes()
    [again], [first] = refs.versions(Workspace(root)), refs.versions(Workspace(first_run.root))
    assert again.champion and again.tags["model_hash"] == first.tags["model_hash"]
    assert {name: (root / name).read_text() for name in MINE} == MINE
    left = tool(root, "git", "status", "--porcelain", "--untracked-files=all").splitlines()
    assert sorted(left) == sorted(f"{'A ' if name == 'notes.txt' else '??'} {name}" for name in MINE)
