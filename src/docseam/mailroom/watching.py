"""One look at a watched folder, for the scheduled flow. With nobody to review, flagged files are delivered too."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import docseam
from docseam.mailroom.inbox import Inbox
from docseam.mailroom.outbox import Outbox
from docseam.mailroom.sorting import Outcome, Sorter
from docseam.parts.options import PartOptions
from docseam.pipeline.dask_runner import Settings, on_dask
from docseam.registry import drift
from docseam.workspace.paths import Workspace


def split_arrivals(
    folder: Path, out: Path, workspace: Workspace, quiet_seconds: float, dask: Settings | None = None
) -> Iterator[Outcome]:
    """Yield the outcome of each file that has arrived since the last look."""
    outbox = Outbox(out, workspace.root, PartOptions())
    inbox = Inbox(folder, outbox, os.environ.get("DOCSEAM_PASSWORD"), quiet_seconds)
    with outbox:
        outbox.catch_up()
        arrived = inbox.look()
        if inbox.settling:
            time.sleep(quiet_seconds)
            arrived = inbox.look()
        if not arrived:
            return
        with on_dask(dask), docseam.load(None, workspace.root) as splitter:
            splitter.workers.require(folder, out)
            if splitter.workers.remote:
                outbox.stage_inside()
            for outcome in Sorter(inbox, splitter).sort(arrived):
                drift.record(workspace, splitter.folder, outcome)
                yield outcome
