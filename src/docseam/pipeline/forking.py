"""Starts each stage as a fork of one process that keeps the libraries loaded: imports are most of a small run."""

import atexit
import os
import shlex
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn

from docseam.runtime.imports import quickly
from docseam.workspace.paths import LAUNCHER

# What is loaded in place of a stage's own module.
LIBRARIES = {
    "train_window": "lightning",  # its own looks for a GPU, after which a fork could not use one
    "register": "mlflow.store.tracking.sqlalchemy_store",  # MLflow would load it anew in each stage
}


@contextmanager
def forked_stages(expected: Sequence[str]) -> Iterator[None]:
    """DVC still decides what runs and records the result, and each stage still has a process to itself."""
    if sys.platform != "linux":  # elsewhere, system libraries do not survive a fork
        yield
        return
    from dvc.stage import run as commands
    from dvc.stage.exceptions import StageCmdFailedError

    ours, theirs = Pipe()
    with theirs:
        parent = subprocess.Popen([LAUNCHER], stdin=theirs.fileno())
        ours.send([name.partition("@")[0] for name in expected])

    def forked(stage: Any, **_: Any) -> None:
        try:
            ours.send(shlex.split(stage.cmd)[1:])
            status = ours.recv()
        except (EOFError, OSError):
            status = parent.wait()
        if status:
            raise StageCmdFailedError(stage.cmd, status)

    plain, commands.cmd_run = commands.cmd_run, forked
    try:
        yield
    finally:
        commands.cmd_run = plain
        parent.kill()
        parent.wait()


def serve(run_stage: Callable[..., int]) -> None:
    """Run each stage that is named on standard input, and answer with its status."""
    requests = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(EOFError, ConnectionError):
        for name in requests.recv():
            if not requests.poll():  # while Prefect starts
                _load(name)
        while True:
            name, *arguments = requests.recv()
            _load(name)
            if not (child := os.fork()):
                requests.close()
                _end_with(run_stage, name, *arguments)
            requests.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _load(stage: str) -> None:
    with quickly(), suppress(Exception):  # the stage will meet the same error, and report it
        import_module("pyarrow.dataset")  # pandas loads it when it first reads a table
        import_module(LIBRARIES.get(stage, f"docseam.pipeline.stages.{stage}"))


def _end_with(work: Callable[..., int], *arguments: str) -> NoReturn:
    status = 1
    try:
        status = work(*arguments)
    except Exception:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()  # temporary files go, but no time is spent on unloading the libraries
        sys.stdout.flush()
        os._exit(status)
