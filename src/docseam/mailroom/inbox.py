"""Splits what arrives in a folder, each file once, when it is completely written. The folder is never changed."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

import docseam
from docseam.errors import InputRefused, UsageError
from docseam.pipeline.dask_runner import Settings, on_dask
from docseam.registry import drift
from docseam.runtime.files import digest, file_digest, read_json, write_json, write_text
from docseam.splitting.batch.inputs import Listed, list_inputs
from docseam.splitting.result import Refusal, Result, folder_name
from docseam.splitting.spreading import map_files
from docseam.workspace.paths import Workspace

DONE = ".done"  # in the output folder: an empty file for each state of an input that has been handled


def split_arrivals(
    inbox: Path, out: Path, workspace: Workspace, quiet_seconds: float, dask: Settings | None = None
) -> Iterator[Result | Refusal]:
    """Each file gets `out`/NAME-HASH/ and then NAME-HASH.json, so a name that a scanner reuses overwrites nothing."""
    if not inbox.is_dir():
        raise UsageError(f"the watched folder {inbox} is not there")
    ready = _complete(inbox, out, quiet_seconds)
    if not ready:
        return
    with on_dask(dask), docseam.load(None, workspace.root) as splitter:
        splitter.workers.require(inbox, out)

        def split_one(file: Listed, _: int) -> Result | Refusal | None:
            try:
                folder = out / file.place.parent / f"{folder_name(file.path)}-{file_digest(file.path)[:8]}"
            except OSError as error:  # tried again next time
                return Refusal(str(file.path), f"cannot be read ({error.strerror})")
            row = folder.with_name(f"{folder.name}.json")
            result: Result | Refusal | None = None
            if not (row.exists() and read_json(row)["status"] == "ok"):  # or it was only touched, or sent twice
                try:
                    result = splitter.split(
                        file.path, os.environ.get("DOCSEAM_PASSWORD"), parts_folder=folder, overwrite=True
                    )
                except InputRefused as error:
                    if isinstance(error.__cause__, OSError):  # such as a full disk: not the file's fault
                        raise
                    result = Refusal(str(file.path), str(error))
                write_json(row, result.to_json())
                drift.record(workspace, splitter.folder, result)
            write_text(out / DONE / ready[file], "")
            return result

        yield from filter(None, map_files(splitter.workers, split_one, ready))


def _complete(inbox: Path, out: Path, quiet_seconds: float) -> dict[Listed, str]:
    """The new files that stay the same for a while, and that no process here is writing. Each with its state."""
    states = ((file, _state(file.path)) for file in list_inputs([inbox], out) if not file.problem)
    new = {file: state for file, state in states if state and not (out / DONE / state).exists()}
    if not new:
        return {}
    time.sleep(quiet_seconds)
    busy = {
        Path(file.path)
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "r") != "r"
    }
    still = {file: state for file, state in new.items() if state == _state(file.path)}
    return {file: state for file, state in still.items() if file.path.resolve() not in busy}


def _state(path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        if status.st_size:  # some scanners create the file long before they fill it
            return digest(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)[:32]
    return ""
